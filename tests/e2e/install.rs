//! `ferrule install` and its quick fix, against an index on this computer.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Client, Project, range};

struct Index {
    url: String,
    pages: Arc<Mutex<HashMap<String, String>>>,
}

impl Index {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let index = Self { url: format!("http://{}", listener.local_addr().unwrap()), pages: Arc::default() };
        let pages = index.pages.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let page = pages.lock().unwrap().get(head[0].split(' ').nth(1).unwrap()).cloned();
                let (status, body) = page.map_or(("404 Not Found", String::new()), |body| ("200 OK", body));
                let length = body.len();
                _ = write!(
                    client,
                    "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
                );
            }
        });
        index
    }

    fn put(&self, path: String, body: &str) {
        self.pages.lock().unwrap().insert(path, body.into());
    }

    /// Serves `body` under the hash of `text`, and gives that hash.
    fn put_file(&self, text: &str, body: &str) -> String {
        let hash: String = Sha256::digest(text)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        self.put(format!("/file/{}/{hash}", &hash[..2]), body);
        hash
    }

    fn publish(&self, name: &str, version: &str, files: &[(&str, &str)], deps: Value) {
        let hashes: Vec<_> = files.iter().map(|(path, text)| (path, self.put_file(text, text))).collect();
        let listing = json!({ "v": 1, "version": version, "hashes": hashes, "deps": deps }).to_string();
        for version in [version, "latest"] {
            self.put(format!("/package/py/{name}/{version}.json"), &listing);
        }
    }

    fn install(&self, project: &Project, package: &str) -> Result<String, String> {
        let outcome = project.ferrule(&["install", package, "--index", &self.url]);
        match outcome.code {
            Some(0) => Ok(outcome.stdout),
            Some(2) => Err(outcome.stderr),
            _ => panic!("{outcome:?}"),
        }
    }

    #[track_caller]
    fn refuses(&self, project: &Project, package: &str, reason: &str) {
        let error = self.install(project, package).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

fn text(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

#[test]
fn installs_a_package_with_what_it_needs() {
    let (index, project) = (Index::start(), Project::new(&[("main.py", "import lamp.glow")]));
    index.publish("lamp", "1.0", &[("lamp/glow.py", "import wick\n")], json!([["wick", "0.1"]]));
    index.publish("wick", "0.1", &[("wick.py", "print('lit')\n")], json!([["lamp", "latest"]]));
    index.publish("wick", "0.2", &[("wick.py", "print('too new')\n")], json!([]));
    let report = index.install(&project, "lamp").unwrap();
    assert_eq!(report, "Installed lamp 1.0\n  lib/lamp/glow.py\n  lib/wick.py\n");
    assert_eq!(project.ferrule(&["run", "--fast", "main.py"]).stdout, "lit\n");
    assert_eq!(index.install(&project, "lamp").unwrap(), "lamp 1.0 is already in lib/\n");
    assert_eq!(fs::read_dir(project.path("lib")).unwrap().count(), 2);
}

#[test]
fn replaces_another_version_but_no_edited_file() {
    let (index, project) = (Index::start(), Project::new(&[]));
    index.publish("lamp", "1", &[("a.py", "a = 1\n"), ("b.py", "b = 1\n")], json!([]));
    index.publish("lamp", "2", &[("a.py", "a = 2\n"), ("b.py", "b = 2\n")], json!([]));
    index.install(&project, "lamp@1").unwrap();

    project.write("lib/b.py", "b = 'mine'\n");
    index.refuses(&project, "lamp", "what you wrote in lib/b.py");
    assert_eq!([text(&project, "lib/a.py"), text(&project, "lib/b.py")], ["a = 1\n", "b = 'mine'\n"]);

    project.write("lib/b.py", "b = 1\r\n");
    index.install(&project, "lamp").unwrap();
    assert_eq!([text(&project, "lib/a.py"), text(&project, "lib/b.py")], ["a = 2\n", "b = 2\n"]);
}

#[test]
fn writes_nothing_unless_all_is_well() {
    let (index, project) = (Index::start(), Project::new(&[]));
    let good = ("a.py", "a = 1\n");
    index.refuses(&project, "lamp", "has no package lamp");
    index.refuses(&project, "lamp@9", "has no version 9 of lamp");
    index.refuses(&project, "../lamp", "is not the name of a package");

    index.publish("lamp", "1", &[good], json!([["wick", null]]));
    index.refuses(&project, "lamp", "has no package wick");
    index.publish("lamp", "1", &[good, ("z.py", "z = 1\n")], json!([]));
    index.put_file("z = 1\n", "z = 2\n");
    index.refuses(&project, "lamp", "does not match its hash");
    index.publish("lamp", "1", &[good, ("a.py/b.py", "")], json!([]));
    index.refuses(&project, "lamp", "as a file too");

    let absolute = project.path("out.py");
    for path in
        ["../out.py", "a/../../out.py", absolute.to_str().unwrap(), "..\\out.py", "C:out.py", "a//b", ""]
    {
        index.publish("lamp", "1", &[good, (path, "")], json!([]));
        index.refuses(&project, "lamp", "no plain path in lib/");
    }
    for (listing, reason) in [
        ("<html>", "malformed"),
        ("{}", "lists no files"),
        (r#"{"hashes": [["a.py", ""]]}"#, "no valid hash"),
        (r#"{"hashes": [["a.py", "00000000"]]}"#, "lacks its file a.py"),
        (r#"{"urls": [["a.py", "a.py"]]}"#, "no hash to check"),
    ] {
        index.put("/package/py/lamp/latest.json".into(), listing);
        index.refuses(&project, "lamp", reason);
    }
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn follows_no_link() {
    let index = Index::start();
    index.publish("lamp", "1", &[("lamp/glow.py", "")], json!([]));
    for (link, target) in [("lib", "out"), ("lib/lamp", "out"), ("lib/lamp/glow.py", "out/glow.py")] {
        let project = Project::new(&[]);
        fs::create_dir(project.path("out")).unwrap();
        fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(project.path(target), project.path(link)).unwrap();
        index.refuses(&project, "lamp", "is a link");
        assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 0);
    }
}

#[test]
fn the_quick_fix_installs_a_missing_import() {
    let (index, project) = (Index::start(), Project::new(&[("main.py", "")]));
    index.publish("umqtt.simple", "1", &[("umqtt/simple.py", "class MQTTClient: pass\n")], json!([]));
    let (mut client, main) = (Client::start(&project), project.uri("main.py"));
    assert_eq!(client.open(&main, "from umqtt.simple import MQTTClient\nMQTTClient()\n").len(), 1);
    let place = json!({
        "textDocument": { "uri": main }, "range": range((0, 6), (0, 6)), "context": { "diagnostics": [] },
    });
    let mut command = client.request("textDocument/codeAction", place.clone())[0]["command"].take();
    assert_eq!(command["arguments"], json!([main, "umqtt.simple"]));
    assert!(!project.path("lib").exists());

    command["arguments"].as_array_mut().unwrap().push(json!(index.url));
    client.request("workspace/executeCommand", command);
    assert_eq!(text(&project, "lib/umqtt/simple.py"), "class MQTTClient: pass\n");
    assert_eq!(client.request("textDocument/codeAction", place), json!([]));
}
