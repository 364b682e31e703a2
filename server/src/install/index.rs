//! mip's package index: `package/py/NAME/VERSION.json` lists files, each kept under the start of its SHA-256.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};
use ureq::http::Uri;
use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Proxy};

pub const LATEST: &str = "latest";
const TIMEOUT: Duration = Duration::from_secs(30);
/// In all. It is more than any board's flash.
const MOST_BYTES: u64 = 32 << 20;
const MOST_REQUESTS: u32 = 2000;

pub struct Index {
    url: String,
    agent: Agent,
    bytes: Cell<u64>,
    requests: Cell<u32>,
}

/// With all that it needs.
pub struct Package {
    /// Its name and version.
    pub title: String,
    /// Each file's hash, by a path that cannot lead out of its folder.
    pub files: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    version: String,
    hashes: Vec<(String, String)>,
    urls: Vec<IgnoredAny>,
    deps: Vec<(String, Option<String>)>,
}

/// Whether it means the same, and only itself, as a part of a URL and of a path on any system.
fn is_plain(word: &str) -> bool {
    !word.is_empty()
        && !word.starts_with('.')
        && !word.ends_with('.')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte))
}

fn hash_of(contents: &[u8]) -> String {
    Sha256::digest(contents).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_short_hash(text: &str) -> bool {
    (4..=64).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Index {
    pub fn at(url: &str) -> anyhow::Result<Self> {
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.with_context(|| format!("the index {url:?} is not an http or https URL"))?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, and packages are no secret")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            // No redirect may give up the encryption.
            .https_only(uri.scheme_str() == Some("https"))
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .timeout_global(Some(TIMEOUT));
        Ok(Self {
            url: url.trim_end_matches('/').into(),
            agent: config.build().into(),
            bytes: Cell::default(),
            requests: Cell::default(),
        })
    }

    /// Where two packages have the same file, the later wins, as with mip.
    pub fn resolve(&self, name: &str, version: &str) -> anyhow::Result<Package> {
        let (mut title, mut files, mut seen) = (None, BTreeMap::new(), BTreeSet::new());
        let mut wanted = vec![(name.to_owned(), Some(version.to_owned()))];
        while let Some((name, version)) = wanted.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let listing =
                self.listing(&name, version.as_deref().filter(|it| !it.is_empty()).unwrap_or(LATEST))?;
            title.get_or_insert_with(|| {
                format!("{name} {}", listing.version.escape_debug()).trim_end().into()
            });
            files.extend(listing.hashes);
            wanted.extend(listing.deps.into_iter().rev());
        }
        for path in files.keys() {
            let clash =
                path.match_indices('/').map(|(end, _)| &path[..end]).find(|it| files.contains_key(*it));
            ensure!(clash.is_none(), "the index lists a folder of {path} as a file too");
        }
        Ok(Package { title: title.unwrap_or_default(), files })
    }

    fn listing(&self, name: &str, version: &str) -> anyhow::Result<Listing> {
        ensure!(is_plain(name), "{name:?} is not the name of a package in an index");
        ensure!(is_plain(version), "{version:?} is not a version");
        let json =
            self.get(&format!("package/py/{name}/{version}.json"))?.with_context(|| match version {
                LATEST => format!("{} has no package {name}", self.url),
                _ => format!("{} has no version {version} of {name}", self.url),
            })?;
        let listing: Listing = serde_json::from_slice(&json)
            .with_context(|| format!("the index's entry for {name} is malformed"))?;
        ensure!(listing.urls.is_empty(), "{name} has files from outside the index, with no hash to check");
        ensure!(listing.hashes.len() + listing.deps.len() > 0, "the index lists no files for {name}");
        for (path, hash) in &listing.hashes {
            ensure!(
                path.split('/').all(is_plain),
                "{name} has a file {path:?}, which is no plain path in lib/"
            );
            ensure!(is_short_hash(hash), "{name} has no valid hash for {path}");
        }
        Ok(listing)
    }

    pub fn file(&self, hash: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let contents = self.get(&format!("file/{}/{hash}", &hash[..2]))?;
        let is_intact = contents.as_ref().is_none_or(|contents| hash_of(contents).starts_with(hash));
        ensure!(is_intact, "the download of {hash} does not match its hash");
        Ok(contents)
    }

    /// An index keeps every file that it ever had, so one that it lacks is somebody's own work.
    pub fn has_published(&self, contents: &[u8], hash_len: usize) -> anyhow::Result<bool> {
        Ok(self.file(&hash_of(contents)[..hash_len])?.is_some_and(|published| published == contents))
    }

    fn get(&self, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        self.requests.update(|count| count + 1);
        ensure!(self.requests.get() <= MOST_REQUESTS, "it takes more than {MOST_REQUESTS} downloads");
        let url = format!("{}/{path}", self.url);
        let room = MOST_BYTES.saturating_sub(self.bytes.get());
        let response = self.agent.get(&url).call();
        match response.and_then(|mut response| response.body_mut().with_config().limit(room).read_to_vec()) {
            Ok(body) => {
                self.bytes.update(|bytes| bytes + body.len() as u64);
                Ok(Some(body))
            }
            Err(Error::StatusCode(404)) => Ok(None),
            Err(Error::BodyExceedsLimit(_)) => anyhow::bail!("it is larger than {} MiB", MOST_BYTES >> 20),
            Err(error) => Err(error).with_context(|| format!("cannot get {url}")),
        }
    }
}
