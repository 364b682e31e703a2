//! Makes the static QSTR pool: every `q!(name)` and `q!("text")` in the source gets an index.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn collect(folder: &Path, spellings: &mut BTreeSet<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, spellings)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&path)?;
            let uses = source.match_indices("q!(").filter(|&(at, _)| !source[..at].ends_with(is_name_part));
            spellings
                .extend(uses.filter_map(|(at, call)| spelling(&source[at + call.len()..])).map(String::from));
        }
    }
    Ok(())
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The identifier or string literal at the start of `text`.
fn spelling(text: &str) -> Option<&str> {
    let end = match text.strip_prefix('"') {
        Some(literal) => literal.find('"')? + 2,
        None => text.find(|c| !is_name_part(c))?,
    };
    (end > 0).then(|| &text[..end])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src");
    let mut spellings = BTreeSet::from([r#""""#.to_owned()]);
    collect(Path::new("src"), &mut spellings)?;
    let texts: BTreeSet<&str> = spellings.iter().map(|spelling| spelling.trim_matches('"')).collect();
    let texts = Vec::from_iter(texts);

    let mut names = String::from("macro_rules! q {\n");
    for spelling in &spellings {
        let index = texts.partition_point(|text| *text < spelling.trim_matches('"'));
        writeln!(names, "    ({spelling}) => {{ $crate::qstr::Qstr({index}) }};")?;
    }
    names.push_str("}\n");
    let pool: String = texts.iter().map(|text| format!("StaticQstr::new(\"{text}\"),\n")).collect();

    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("names.rs"), names)?;
    fs::write(Path::new(&out).join("pool.rs"), format!("[{pool}]"))?;
    Ok(())
}
