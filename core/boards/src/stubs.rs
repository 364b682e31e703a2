//! Cuts a file of `stubs/` down to what one board has.
//!
//! The files are as ruff formats them, with one-line docstrings and one name to an import, so lines are enough
//! to go by. `docs/boards.md` lists the comments that steer the cut.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Lines;

use crate::Board;

const KEYWORDS: [&str; 3] = ["def ", "async def ", "class "];

pub(crate) fn cut(source: &str, board: &Board) -> String {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.lines().peekable();
    // The latest function, and the latest docstring with the name of what it describes.
    let (mut function, mut described, mut docstring) = ("", "", "");
    let mut class_docstring = "";
    let mut follows_class = false;
    while let Some(line) = lines.next() {
        let code = line.trim_start();
        let indent = &line[..line.len() - code.len()];
        if let Some((features, wanted)) = condition(code) {
            if board.has_any(features) != wanted {
                skip_item(&mut lines, indent.len());
            }
            continue;
        }
        if expand(&mut out, indent, code, board) {
            continue;
        }
        if code.starts_with("def ") || code.starts_with("async def ") {
            function = defined_name(code).unwrap_or_default();
        } else if is_docstring(code) {
            (described, docstring) = (function, code);
            if follows_class {
                class_docstring = code;
            }
        }
        follows_class = code.starts_with("class ");
        // A constructor has its class's docstring, and an overload that of the first.
        let inherited = match function {
            "__init__" => Some(class_docstring),
            _ => (function == described).then_some(docstring),
        };
        match line.strip_suffix(": ...").zip(inherited) {
            Some((header, docstring)) => _ = writeln!(out, "{header}:\n{indent}    {docstring}"),
            None => out.extend([line, "\n"]),
        }
    }
    out
}

/// The features that a comment names, and whether a board must have one of them or none.
pub(crate) fn condition(code: &str) -> Option<(&str, bool)> {
    let wanted = code.strip_prefix("# only: ").map(|features| (features, true));
    wanted.or_else(|| code.strip_prefix("# not: ").map(|features| (features, false)))
}

/// Passes one import, parameter, definition, or run of annotated names with its docstring.
fn skip_item(lines: &mut Peekable<Lines<'_>>, indent: usize) {
    let Some(first) = lines.map(str::trim_start).find(|code| !code.starts_with(['#', '@'])) else { return };
    if first.starts_with("from ") || first.ends_with(',') {
        return;
    }
    if KEYWORDS.iter().any(|keyword| first.starts_with(keyword)) {
        let is_inside = |line: &&str| {
            let code = line.trim_start();
            code.is_empty() || code.starts_with(')') || line.len() - code.len() > indent
        };
        while lines.next_if(is_inside).is_some() {}
    } else {
        lines.find(|line| is_docstring(line.trim_start()));
    }
}

/// Writes the names that a line stands for, if it is one that stands for many.
fn expand(out: &mut String, indent: &str, code: &str, board: &Board) -> bool {
    if let Some(owner) = code.strip_prefix("# pins: ") {
        let names = if owner == "cpu" { board.cpu_pin_names() } else { board.board_pin_names() };
        for (name, pin) in names {
            _ = writeln!(out, "{indent}{name}: Pin\n{indent}\"\"\"{}\"\"\"", board.describe_pin(pin));
        }
    } else if let Some(module) = code.strip_prefix("# constants: ") {
        for &(name, value) in board.constants(module) {
            let meaning =
                if value < 0x1000 { "The offset of a register." } else { "The address of a peripheral." };
            _ = writeln!(out, "{name}: int = {value:#x}\n\"\"\"{meaning}\"\"\"");
        }
    } else if let Some(module) = code.strip_prefix("from ").and_then(|rest| rest.strip_suffix(" import *")) {
        for name in board.module(module).iter().flat_map(|module| module.members()) {
            _ = writeln!(out, "from {module} import {name} as {name}");
        }
    } else {
        return false;
    }
    true
}

pub(crate) fn is_docstring(code: &str) -> bool {
    code.starts_with("\"\"\"")
}

/// The name that a line defines or passes on, if the line is not indented.
pub(crate) fn defined_name(line: &str) -> Option<&str> {
    if line.starts_with("from ") {
        return line.rsplit_once(" as ").map(|(_, name)| name);
    }
    let rest = KEYWORDS.iter().find_map(|keyword| line.strip_prefix(keyword)).unwrap_or(line);
    let end = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')?;
    (end > 0 && rest[end..].starts_with(['(', ':'])).then(|| &rest[..end])
}

#[cfg(test)]
mod tests {
    use crate::PICO;

    #[test]
    fn a_condition_covers_one_item() {
        let source = r#"# only: esp32
from a import b as b
# not: rp2
A: int
B: int
"""Both go."""
class C:
    """A class."""
    # only: unix
    @overload
    def gone(
        self,
    ) -> None:
        """It goes."""

    def __init__(
        self,
        # only: esp32 rp2
        kept: int,
        # only: rp2
        # not: rp2
        gone: int,
    ) -> None: ...
    # only: unix
    def last(self) -> None: ...
def f() -> int:
    """Shared."""
def f(x) -> None: ...
"#;
        let expected = r#"class C:
    """A class."""
    def __init__(
        self,
        kept: int,
    ) -> None:
        """A class."""
def f() -> int:
    """Shared."""
def f(x) -> None:
    """Shared."""
"#;
        assert_eq!(super::cut(source, &PICO), expected);
        assert_eq!(super::cut(&source.replace('\n', "\r\n"), &PICO), expected);
    }
}
