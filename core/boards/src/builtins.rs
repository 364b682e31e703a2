//! The names that every program can use without an import, in brief. They are read from the stub.

use std::sync::LazyLock;

use crate::stubs::{defined_name, is_docstring};
use crate::{Board, PICO};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    Function,
    Class,
    Value,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Builtin {
    pub name: &'static str,
    pub kind: BuiltinKind,
    /// A function's, with their brackets and without their types. Empty for anything else.
    pub parameters: String,
    /// A sentence or two of Markdown.
    pub summary: &'static str,
}

/// Those of every firmware with MicroPython's "extra features".
pub(crate) static EXTRA_FEATURES: LazyLock<Vec<Builtin>> = LazyLock::new(|| read(&PICO));

impl Board {
    pub fn builtin(&self, name: &str) -> Option<&'static Builtin> {
        let builtins: &'static [Builtin] = self.builtins;
        builtins.binary_search_by_key(&name, |builtin| builtin.name).ok().map(|at| &builtins[at])
    }
}

pub(crate) fn read(board: &Board) -> Vec<Builtin> {
    let mut builtins = Vec::new();
    let mut lines = board.module("builtins").map_or("", |module| module.stub()).lines();
    while let Some(line) = lines.next() {
        let is_helper = |name: &&str| name.starts_with('_') && !name.starts_with("__");
        let Some(name) = defined_name(line).filter(|name| !is_helper(name)) else { continue };
        let mut header = line.to_owned();
        let docstring = lines.by_ref().map(str::trim_start).find(|code| {
            header.push_str(if is_docstring(code) { "" } else { code });
            is_docstring(code)
        });
        let (kind, parameters) = match line.split_once(' ') {
            Some(("def", _)) => (BuiltinKind::Function, parameters(&header)),
            Some(("class", _)) => (BuiltinKind::Class, String::new()),
            _ => (BuiltinKind::Value, String::new()),
        };
        let summary = docstring.unwrap_or_default().trim_matches('"');
        builtins.push(Builtin { name, kind, parameters, summary });
    }
    builtins.sort_by_key(|builtin| builtin.name);
    builtins.dedup_by_key(|builtin| builtin.name);
    builtins
}

/// No type or default among the built-in functions' parameters holds a comma.
fn parameters(header: &str) -> String {
    let inside = header.split_once('(').and_then(|(_, rest)| rest.rsplit_once(") ->")).unwrap_or_default().0;
    let written = inside.split(',').map(str::trim).filter(|parameter| !["", "/"].contains(parameter));
    let plain = written.map(|parameter| match (parameter.split_once(':'), parameter.split_once(" = ")) {
        (Some((name, _)), Some((_, default))) => format!("{name}={default}"),
        (Some((name, _)), None) => name.to_owned(),
        (None, _) => parameter.to_owned(),
    });
    format!("({})", Vec::from_iter(plain).join(", "))
}
