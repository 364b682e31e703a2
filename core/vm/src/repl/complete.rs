//! What Tab does: completes a global, an attribute or an import, from the live objects.

use ferrule_compiler::qstr::static_number;

use crate::qstr::Qstr;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const IMPORT: &[u8] = b"import ";
const COLUMN_WIDTH: usize = 16;
const TABLE_WIDTH: usize = 4 * COLUMN_WIDTH;
const LEAST_GAP: usize = 2;

pub(super) enum Completion {
    /// What every match goes on with. It is empty if there is no match.
    Rest(Vec<u8>),
    /// The matches in columns, on lines of their own.
    Choices(Vec<u8>),
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Private names are offered only once their underscore is typed.
fn is_match(name: &[u8], typed: &[u8]) -> bool {
    !name.is_empty() && name.starts_with(typed) && !(typed.is_empty() && name.starts_with(b"_"))
}

impl Vm {
    /// `line` ends at the cursor.
    pub(super) fn completion_of(&mut self, line: &[u8]) -> Res<Completion> {
        let chain = line.rsplit(|&byte| !is_name_byte(byte) && byte != b'.').next().unwrap_or_default();
        let mut path = Vec::from_iter(chain.split(|&byte| byte == b'.'));
        let typed = path.pop().unwrap_or_default();
        let names = if line.starts_with(IMPORT) && path.is_empty() {
            let modules = self.board.modules().map(|module| module.name.as_bytes().to_vec());
            modules.filter(|name| !name.contains(&b'.') && is_match(name, typed)).collect()
        } else {
            self.matching_attributes(&path, typed)?
        };
        let Some(first) = names.first() else {
            let rest = IMPORT.strip_prefix(line).filter(|_| !line.is_empty());
            return Ok(Completion::Rest(rest.unwrap_or_default().to_vec()));
        };
        let shared_with = |name: &Vec<u8>| first.iter().zip(name).take_while(|(a, b)| a == b).count();
        let rest = &first[typed.len()..names.iter().map(shared_with).min().unwrap_or(typed.len())];
        Ok(if rest.is_empty() && names.len() > 1 {
            Completion::Choices(tabulate(&names))
        } else {
            Completion::Rest(rest.to_vec())
        })
    }

    /// Of the object that `path` leads to from the globals, in the order of `dir`.
    fn matching_attributes(&mut self, path: &[&[u8]], typed: &[u8]) -> Res<Vec<Vec<u8>>> {
        let mut object = self.built_in_module("__main__")?;
        for step in path {
            let Some(name) = self.find_qstr(step) else { return Ok(Vec::new()) };
            let Some(inner) = self.readable_attribute(object, name)? else { return Ok(Vec::new()) };
            object = self.keep(inner);
        }
        let mut names = Vec::new();
        for name in (0..self.qstrs.count()).map(Qstr) {
            if is_match(self.qstr_bytes(name), typed) && self.readable_attribute(object, name)?.is_some() {
                names.push(self.qstr_bytes(name).to_vec());
            }
        }
        names.sort_by_key(|name| static_number(name).unwrap_or(u32::MAX));
        Ok(names)
    }

    /// An attribute that raises counts as missing.
    fn readable_attribute(&mut self, object: Value, name: Qstr) -> Res<Option<Value>> {
        match self.scoped(|vm| vm.probe_attribute(object, name)) {
            Err(Raised::HALT) => Err(Raised::HALT),
            found => Ok(found.ok().flatten().map(|attribute| attribute.value)),
        }
    }
}

fn tabulate(names: &[Vec<u8>]) -> Vec<u8> {
    let mut table = Vec::new();
    let mut column = TABLE_WIDTH;
    for name in names {
        let start = (column + LEAST_GAP).next_multiple_of(COLUMN_WIDTH);
        if start + name.len() <= TABLE_WIDTH {
            table.resize(table.len() + start - column, b' ');
            column = start + name.len();
        } else {
            table.push(b'\n');
            column = name.len();
        }
        table.extend_from_slice(name);
    }
    table.push(b'\n');
    table
}
