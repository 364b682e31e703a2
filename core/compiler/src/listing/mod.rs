//! A module's tables and bytecode, as text for people to read.

mod function;
mod text;

use std::fmt::{self, Display, Formatter};

use ferrule_syntax::{Mode, Tree};

use self::function::Function;
use crate::fold::Folded;
use crate::mpy::{self, NativeCode, ReadError};
use crate::scope::{Scope, ScopeId, Scopes};
use crate::unit::Unit;
use crate::{CompileError, CompiledModule, Profile, RawCode, qstr};

/// Its `Display` is the listing. No control character of the input reaches it.
pub struct Listing {
    module: CompiledModule,
    size: Size,
    source: Option<Source>,
}

/// What the module takes as a `.mpy` file.
enum Size {
    Bytes(usize),
    Native(NativeCode),
    /// Only the board's own compiler takes the source.
    NotPortable,
}

/// What a `.mpy` file does not keep.
struct Source {
    tree: Tree,
    /// Empty if the code has no line numbers.
    lines: Vec<String>,
    scopes: Scopes,
    /// The scope of each function, parents before children.
    order: Vec<ScopeId>,
}

impl Listing {
    pub fn of_source(source: &[u8], name: &str, profile: &Profile<'_>) -> Result<Self, CompileError> {
        let tree = ferrule_syntax::parse(source, profile.parse_options(Mode::File));
        let folded = Folded::new(&tree, name, profile);
        let mut unit = Unit::new(&tree, &folded, name, profile);
        let module = unit.compile()?;
        let Unit { scopes, order, .. } = unit;
        let size = match mpy::write(&module, profile) {
            Ok(bytes) if profile.cross => Size::Bytes(bytes.len()),
            Ok(_) => Size::NotPortable,
            Err(native) => Size::Native(native),
        };
        let lines = if profile.optimize < 3 { text::lines(source) } else { Vec::new() };
        Ok(Self { module, size, source: Some(Source { tree, lines, scopes, order }) })
    }

    /// Takes a file for any board.
    pub fn of_mpy(bytes: &[u8]) -> Result<Self, ReadError> {
        let module = mpy::read(bytes, &Profile { small_int_bits: 63, ..Profile::mpy_cross() })?;
        Ok(Self { module, size: Size::Bytes(bytes.len()), source: None })
    }
}

impl Source {
    fn scope(&self, function: usize) -> &Scope {
        &self.scopes[self.order[function]]
    }
}

/// The module's tables, with each entry as it is shown beside an instruction.
struct Tables {
    names: Vec<String>,
    /// The same QSTRs, in quotes.
    strings: Vec<String>,
    constants: Vec<String>,
}

impl Display for Listing {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let CompiledModule { qstrs, constants, root } = &self.module;
        let names = qstrs.iter().map(|name| text::plain(name)).collect();
        let mut tables = Tables { names, strings: Vec::new(), constants: Vec::new() };
        write!(out, "{}: ", tables.names[0])?;
        match &self.size {
            Size::Bytes(bytes) => writeln!(out, "{bytes} bytes as a .mpy file"),
            Size::Native(NativeCode { function }) => {
                writeln!(out, "no .mpy size, since `{}` is machine code", text::plain(function.as_bytes()))
            }
            Size::NotPortable => writeln!(out, "no .mpy size, since only the board itself can compile it"),
        }?;

        writeln!(out, "\nQSTRs: {}", qstrs.len())?;
        for (index, name) in qstrs.iter().enumerate() {
            let note = if qstr::static_number(name).is_some() { " (built in)" } else { "" };
            let shown = text::quoted(name);
            writeln!(out, "{index:6}  {shown}{note}")?;
            tables.strings.push(text::shortened(&shown));
        }
        writeln!(out, "\nConstants: {}", constants.len())?;
        for (index, constant) in constants.iter().enumerate() {
            let shown = text::constant(constant);
            writeln!(out, "{index:6}  {shown}")?;
            tables.constants.push(text::shortened(&shown));
        }

        let mut waiting: Vec<(&RawCode, Option<&str>)> = vec![(root, None)];
        for number in 0.. {
            let Some((code, parent)) = waiting.pop() else { break };
            let source = self.source.as_ref().map(|source| (source, source.scope(number)));
            let function = Function::new(code, parent, &tables, source);
            write!(out, "\n{function}")?;
            waiting.extend(code.children.iter().rev().map(|child| (child, Some(function.name()))));
        }
        Ok(())
    }
}
