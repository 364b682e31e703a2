//! One function's part of a listing.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{Source, Tables, text};
use crate::bytecode::{self, Decoded, Instruction, Located, Prelude, Reference};
use crate::scope::{NameKind, Scope};
use crate::{CodeKind, RawCode};

const DECODES: &str = "the compiler and the reader give only code that decodes";

pub(super) struct Function<'a> {
    code: &'a RawCode,
    decoded: Decoded,
    parent: Option<&'a str>,
    tables: &'a Tables,
    source: Option<(&'a Source, &'a Scope)>,
    child_names: Vec<&'a str>,
    slots: BTreeMap<u32, Variable>,
    /// Those that live in a dict.
    others: Vec<Variable>,
}

/// A row of the scope table.
struct Variable {
    name: String,
    kind: &'static str,
}

fn slot_kind(is_parameter: bool, is_cell: bool) -> &'static str {
    match (is_parameter, is_cell) {
        (true, true) => "parameter, cell",
        (true, false) => "parameter",
        (false, true) => "cell",
        (false, false) => "local",
    }
}

impl<'a> Function<'a> {
    pub(super) fn new(
        code: &'a RawCode,
        parent: Option<&'a str>,
        tables: &'a Tables,
        source: Option<(&'a Source, &'a Scope)>,
    ) -> Self {
        let name_of = |child: &RawCode| Prelude::decode(&child.bytecode).expect(DECODES).0.name as usize;
        let child_names = code.children.iter().map(|child| tables.names[name_of(child)].as_str()).collect();
        let (decoded, (slots, others)) = (bytecode::decode(code).expect(DECODES), Default::default());
        let mut function = Self { code, decoded, parent, tables, source, child_names, slots, others };
        match source {
            Some((source, scope)) => function.take_variables(source, scope),
            None => function.recover_variables(),
        }
        function
    }

    pub(super) fn name(&self) -> &'a str {
        &self.tables.names[self.decoded.prelude.name as usize]
    }

    fn take_variables(&mut self, source: &Source, scope: &Scope) {
        for entry in &scope.names {
            let name = text::plain(source.tree.symbols.bytes(entry.symbol));
            let (has_slot, kind) = match entry.kind {
                // A class's `__class__` gets a slot only by becoming a cell.
                NameKind::Local if !scope.kind.has_locals() => continue,
                NameKind::Local if name.is_empty() => (true, "the iterable"),
                NameKind::Local | NameKind::Cell => {
                    (true, slot_kind(entry.param.is_some(), entry.kind == NameKind::Cell))
                }
                NameKind::Free => (true, "free"),
                NameKind::Member if scope.parent.is_some() => (false, "class member"),
                NameKind::Global | NameKind::Member => (false, "global"),
                NameKind::Lookup => (false, "looked up"),
            };
            if has_slot {
                self.slots.insert(entry.slot, Variable { name, kind });
            } else {
                self.others.push(Variable { name, kind });
            }
        }
    }

    /// A `.mpy` file names its plain parameters, and shows which other slots are in use.
    fn recover_variables(&mut self) {
        let Decoded { prelude, instructions, .. } = &self.decoded;
        let starred = usize::from(prelude.flags.var_args) + usize::from(prelude.flags.var_keywords);
        let parameters = (prelude.arg_names.len() + starred) as u32;
        let mut is_cell = [false; 256];
        prelude.cells.iter().for_each(|&slot| is_cell[usize::from(slot)] = true);
        let used = instructions.iter().filter_map(|located| match located.instruction.reference() {
            Some(Reference::Slot(slot)) => Some(slot),
            _ => None,
        });
        for slot in (0..parameters).chain(used) {
            let name = prelude.arg_names.get(slot as usize).map(|&name| &*self.tables.names[name as usize]);
            let variable = || match name {
                Some("*") => Variable { name: String::new(), kind: "free, or a comprehension's iterable" },
                _ => Variable {
                    name: name.unwrap_or_default().to_owned(),
                    kind: slot_kind(slot < parameters, is_cell.get(slot as usize) == Some(&true)),
                },
            };
            self.slots.entry(slot).or_insert_with(variable);
        }
    }

    fn write_heading(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Decoded { prelude, code_size, .. } = &self.decoded;
        write!(out, "== {}", self.name())?;
        if let Some(parent) = self.parent {
            write!(out, ", in {parent}")?;
        }
        writeln!(out, "{}", if prelude.flags.generator { ", a generator" } else { "" })?;
        match self.code.kind {
            CodeKind::Bytecode => {}
            CodeKind::Assembler => return writeln!(out, "Inline assembler, which has no bytecode"),
            _ => writeln!(out, "The board makes machine code of this function. Its bytecode would be:")?,
        }
        let (slots, blocks) = (prelude.n_state, prelude.n_exc_stack);
        writeln!(out, "Stack size: {slots} with the locals; exception blocks: {blocks}")?;
        let total = self.code.bytecode.len();
        writeln!(out, "Code size: {total} bytes, of which {} are the prelude", total - *code_size as usize)
    }

    fn write_scope(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let slots = self.slots.iter().map(|(slot, variable)| (slot.to_string(), variable));
        let rows: Vec<_> =
            slots.chain(self.others.iter().map(|variable| (String::new(), variable))).collect();
        writeln!(out, "Scope:{}", if rows.is_empty() { " empty" } else { "" })?;
        let width = rows.iter().map(|(_, variable)| variable.name.chars().count()).max().unwrap_or(0);
        rows.iter()
            .try_for_each(|(slot, Variable { name, kind })| writeln!(out, "{slot:>6}  {name:width$}  {kind}"))
    }

    fn write_instructions(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let instructions = &self.decoded.instructions;
        let mut targets: Vec<_> = instructions.iter().filter_map(|it| it.instruction.target()).collect();
        targets.sort_unstable();
        let mut shown_line = None;
        for &Located { offset, line, instruction } in instructions {
            if shown_line.replace(line) != Some(line) {
                // Code before the line table's first entry counts as line 1, wherever it is.
                let source = self.source.filter(|(_, scope)| line > 1 || scope.line <= 1);
                let text = source.and_then(|(source, _)| source.lines.get(line as usize - 1));
                match text.filter(|text| !text.is_empty()) {
                    Some(text) => writeln!(out, "Line {line}: {text}"),
                    None => writeln!(out, "Line {line}:"),
                }?;
            }
            let mark = if targets.binary_search(&offset).is_ok() { '>' } else { ' ' };
            let row = format!(
                "{mark}{offset:5}  {:22} {}",
                text::mnemonic(instruction),
                self.operands(instruction)
            );
            writeln!(out, "{}", row.trim_end())?;
        }
        Ok(())
    }

    fn operands(&self, instruction: Instruction) -> String {
        use Instruction::*;
        let first = match instruction.reference() {
            Some(Reference::Qstr(index)) => self.tables.names[index as usize].clone(),
            Some(Reference::Constant(index)) => self.tables.constants[index as usize].clone(),
            Some(Reference::Child(index)) => self.child_names[index as usize].to_owned(),
            Some(Reference::Slot(slot)) => match self.slots.get(&slot).filter(|it| !it.name.is_empty()) {
                Some(variable) => format!("{slot} ({})", variable.name),
                None => slot.to_string(),
            },
            Some(Reference::Target(offset)) => format!("to {offset}"),
            None => String::new(),
        };
        match instruction {
            LoadConstString(index) => self.tables.strings[index as usize].clone(),
            LoadConstSmallInt(value) => value.to_string(),
            Unary(op) => text::mnemonic(op).to_lowercase(),
            Binary(op) => text::mnemonic(op).to_lowercase(),
            BuildTuple(count)
            | BuildList(count)
            | BuildMap(count)
            | BuildSet(count)
            | BuildSlice(count)
            | UnpackSequence(count) => count.to_string(),
            UnpackEx((before, after)) => format!("{before} before, {after} after"),
            StoreComp((kind, depth)) => format!("{} at depth {depth}", text::mnemonic(kind).to_lowercase()),
            CallFunction(args) | CallFunctionVarKw(args) | CallMethod(args) | CallMethodVarKw(args) => {
                match args.keyword {
                    0 => args.positional.to_string(),
                    keyword => format!("{} and {keyword} by keyword", args.positional),
                }
            }
            MakeClosure(_, cells) | MakeClosureDefArgs(_, cells) => format!("{first}, cells: {cells}"),
            UnwindJump(_, unwind) => {
                format!(
                    "{first}, blocks: {}{}",
                    unwind & 0x7f,
                    if unwind < 0x80 { "" } else { ", and an iterator" }
                )
            }
            _ => first,
        }
    }
}

impl Display for Function<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(out)?;
        if self.code.kind == CodeKind::Assembler {
            return Ok(());
        }
        self.write_scope(out)?;
        self.write_instructions(out)
    }
}
