//! The edits that several checks offer.

use ferrule_syntax::ast::{Block, Function, Stmt, StmtKind};
use ferrule_syntax::{TextRange, TextSize};

use crate::code::Code;
use crate::diagnostic::{Fix, TextEdit};

pub fn replace(title: String, range: TextRange, text: impl Into<String>) -> Fix {
    Fix { title, edits: vec![TextEdit { range, text: text.into() }] }
}

pub fn change_to(range: TextRange, text: &str) -> Fix {
    replace(format!("Change to `{text}`"), range, text)
}

pub fn insert(at: TextSize, text: impl Into<String>) -> TextEdit {
    TextEdit { range: TextRange::empty(at), text: text.into() }
}

/// `import module`, or `from module import member`, for a use at `needed_at`.
pub fn import(code: &Code<'_>, module: &str, member: Option<&str>, needed_at: TextSize) -> Fix {
    let statement = match member {
        Some(member) => format!("from {module} import {member}"),
        None => format!("import {module}"),
    };
    let body = past_docstring(code, code.tree.body);
    let is_import = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Import(_) | StmtKind::ImportFrom { .. });
    let above = || body.iter().take_while(|stmt| stmt.range.end() <= needed_at);
    let extended = above().find_map(|stmt| match stmt.kind {
        StmtKind::ImportFrom { level: 0, module: from, names, .. }
            if code.tree.text(from.whole) == module =>
        {
            let last = code.tree[names].last()?;
            Some(insert(last.alias.unwrap_or(last.name).range.end(), format!(", {}", member?)))
        }
        _ => None,
    });
    let edit = extended.unwrap_or_else(|| {
        let imports = above().take_while(is_import).count();
        let next = body.get(imports).map_or(needed_at, |stmt| stmt.range.start());
        let after_imports = imports.checked_sub(1).map(|last| line_end(code, body[last].range.end()));
        match after_imports.filter(|&end| end < next) {
            Some(end) => insert(end, format!("{}{statement}", line_break(code))),
            None => statement_before(code, next, &statement),
        }
    });
    Fix { title: format!("Add `{statement}`"), edits: vec![edit] }
}

/// Puts `global name` or `nonlocal name` at the top of a function.
pub fn declare(code: &Code<'_>, function: &Function, keyword: &str, name: &str) -> Option<Fix> {
    let statement = format!("{keyword} {name}");
    let first = past_docstring(code, function.body).first()?;
    let edit = statement_before(code, first.range.start(), &statement);
    Some(Fix { title: format!("Add `{statement}`"), edits: vec![edit] })
}

fn past_docstring<'db>(code: &Code<'db>, body: Block) -> &'db [Stmt] {
    &code.tree[body][usize::from(code.tree.docstring(body).is_some())..]
}

/// On a line of its own, unless the statement at `start` shares its line.
fn statement_before(code: &Code<'_>, start: TextSize, statement: &str) -> TextEdit {
    match indentation(code, start) {
        Some(margin) => insert(start, format!("{statement}{}{margin}", line_break(code))),
        None => insert(start, format!("{statement}; ")),
    }
}

/// What is before `offset` on its line, if that is blank.
pub fn indentation<'db>(code: &Code<'db>, offset: TextSize) -> Option<&'db str> {
    margin(code.source, offset)
}

/// The same, in a source of any language.
pub fn margin(source: &[u8], offset: TextSize) -> Option<&str> {
    let before = &source[..usize::from(offset)];
    let width = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let (earlier, margin) = before.split_at(before.len() - width);
    earlier.last().is_none_or(is_line_break).then(|| str::from_utf8(margin).ok())?
}

pub fn line_end(code: &Code<'_>, offset: TextSize) -> TextSize {
    let rest = &code.source[usize::from(offset)..];
    offset + TextSize::new(rest.iter().position(is_line_break).unwrap_or(rest.len()) as u32)
}

/// The kind that ends the file's first line.
fn line_break(code: &Code<'_>) -> &'static str {
    match code.source[line_end(code, TextSize::default()).into()..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// How code at `needed_at` can name a member of the firmware's `module`, and the import that it takes, if any.
pub fn spell(code: &Code<'_>, module: &str, member: &str, needed_at: TextSize) -> (String, Vec<TextEdit>) {
    let tree = code.tree;
    let is_module = |name| [Some(tree.text(name)), tree.text(name).strip_prefix('u')].contains(&Some(module));
    let mut imports_members = false;
    for stmt in tree[tree.body].iter().take_while(|stmt| stmt.range.end() <= needed_at) {
        match stmt.kind {
            StmtKind::Import(modules) => {
                if let Some(it) = tree[modules].iter().find(|it| is_module(it.module.whole)) {
                    let name = it.alias.map_or(it.module.whole, |alias| alias.name);
                    return (format!("{}.{member}", tree.text(name)), Vec::new());
                }
            }
            StmtKind::ImportFrom { level: 0, module: from, names, .. } if is_module(from.whole) => {
                if let Some(it) = tree[names].iter().find(|it| tree.text(it.name.name) == member) {
                    return (tree.text(it.alias.unwrap_or(it.name).name).to_owned(), Vec::new());
                }
                imports_members = true;
            }
            _ => {}
        }
    }
    match imports_members && tree.symbols.find(member).is_none() {
        true => (member.to_owned(), import(code, module, Some(member), needed_at).edits),
        false => (format!("{module}.{member}"), import(code, module, None, needed_at).edits),
    }
}
