//! The second and third passes: one finds where the labels are, and the other can then check the branches.

use ferrule_syntax::{DeviceError, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Call};
use super::operand::{Operand, Span};
use super::{Assembler, rv32, thumb, xtensa};
use crate::CompileError;
use crate::bytecode::LineStart;

/// More than any board has memory for.
const MAX_BYTES: i64 = 1 << 20;

pub(super) struct Pass<'a> {
    assembler: Assembler,
    /// Zeros, but for Thumb.
    pub(super) bytes: Vec<u8>,
    pub(super) lines: Vec<LineStart>,
    defined: FxHashSet<&'a str>,
    /// The offsets of the labels so far.
    placed: FxHashMap<&'a str, i32>,
    /// The offsets of all labels, in the last pass.
    known: Option<FxHashMap<&'a str, i32>>,
    /// The board aims a branch to a missing label at this one.
    first_label: Option<&'a str>,
    /// The first branch that the board has given the wrong size.
    missized: Option<TextRange>,
    function_line: u32,
    /// The index of the call at hand, and its line.
    at: (usize, u32),
    problems: Vec<Problem>,
}

struct Problem {
    error: CompileError,
    call: usize,
    /// Whether the board finds it only in the last pass.
    late: bool,
}

/// Where a branch goes.
#[derive(Clone, Copy)]
pub(super) struct Target {
    range: TextRange,
    /// From the start of the function.
    pub(super) offset: i32,
    /// From the start of the instruction.
    pub(super) distance: i32,
    pub(super) is_behind: bool,
    pub(super) is_defined: bool,
}

impl<'a> Pass<'a> {
    pub(super) fn run(assembler: Assembler, body: &Body<'a>, line: u32, sizing: Option<Self>) -> Self {
        let labels = || {
            let calls = body.calls.iter().filter(|call| call.name == "label");
            calls.filter_map(|call| call.operands[0].name())
        };
        let mut pass = Self {
            assembler,
            bytes: Vec::new(),
            lines: vec![LineStart { offset: 0, line }],
            defined: labels().collect(),
            placed: FxHashMap::default(),
            missized: sizing.as_ref().and_then(|sizing| sizing.missized),
            known: sizing.map(|sizing| sizing.placed),
            first_label: labels().next(),
            function_line: line,
            at: (0, line),
            problems: Vec::new(),
        };
        match assembler {
            Assembler::Thumb(_) => pass.bytes.extend(thumb::ENTRY.to_le_bytes()),
            Assembler::Xtensa { windowed } => pass.skip(xtensa::entry_size(windowed, &body.calls)),
            Assembler::Rv32 => {}
        }
        for (index, call) in body.calls.iter().enumerate() {
            let offset = pass.bytes.len() as u32;
            pass.call(index, call);
            if pass.bytes.len() as u32 > offset {
                pass.lines.push(LineStart { offset, line: call.line });
            }
        }
        if let Assembler::Thumb(_) = assembler {
            pass.lines.push(LineStart { offset: pass.bytes.len() as u32, line });
            pass.bytes.extend(thumb::EXIT.to_le_bytes());
        }
        pass
    }

    fn call(&mut self, index: usize, call: &Call<'a>) {
        self.at = (index, call.line);
        match call.name {
            "label" => self.label(call.operands[0]),
            "align" => {
                let Some(size) = self.size(call.operands[0], 1, 1) else { return };
                self.bytes.resize((self.bytes.len() + size - 1) & !(size - 1), 0);
            }
            "data" => self.data(call.operands[0], &call.operands[1..]),
            _ => {
                self.at.1 = call.operands_line;
                match self.assembler {
                    Assembler::Thumb(level) => thumb::assemble(self, call, level),
                    Assembler::Xtensa { .. } => xtensa::check(self, call),
                    Assembler::Rv32 => rv32::check(self, call),
                }
            }
        }
    }

    fn label(&mut self, operand: Operand<'a>) {
        let name = operand.name().unwrap_or_default();
        let offset = self.bytes.len() as i32;
        let has_moved = self.known.as_ref().is_some_and(|known| known.get(name) != Some(&offset));
        if let Some(branch) = self.missized.take_if(|_| has_moved) {
            let message = "MicroPython gives a forward branch after a label the wrong size, and so misses \
                its target: branch backwards to a `j` that goes there";
            self.add(CompileError::new(branch, message.to_owned(), None), true);
        }
        if self.placed.insert(name, offset).is_some() {
            self.fail(operand.range, "label redefined", format!("there is already a label `{name}`"));
        }
    }

    fn data(&mut self, size: Operand<'_>, values: &[Operand<'_>]) {
        let size = self.size(size, 0, values.len()).unwrap_or(0);
        for value in values {
            let word = value.integer().unwrap_or_else(|| {
                self.not_an_integer(*value, "'data' requires integer arguments".to_owned());
                0
            });
            self.bytes.extend(word.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(size));
        }
    }

    /// The size in an `align` or a `data`, unless the board would crash or run out of memory with it.
    fn size(&mut self, operand: Operand<'_>, min: i64, times: usize) -> Option<usize> {
        let size = operand.small_int()?;
        let message = if size < min {
            format!("this size must be at least {min}")
        } else if size.saturating_mul(times as i64) > MAX_BYTES - self.bytes.len() as i64 {
            "this would make the function larger than 1 MiB".to_owned()
        } else {
            return Some(size as usize);
        };
        self.add(CompileError::new(operand.range, message, None), false);
        None
    }

    pub(super) fn skip(&mut self, size: usize) {
        self.bytes.resize(self.bytes.len() + size, 0);
    }

    fn add(&mut self, error: CompileError, late: bool) {
        self.problems.push(Problem { error, call: self.at.0, late });
    }

    pub(super) fn syntax_error(&self, text: impl Into<String>) -> DeviceError {
        DeviceError::syntax(text, self.at.1)
    }

    pub(super) fn fail(&mut self, range: TextRange, text: impl Into<String>, message: String) {
        self.add(CompileError::new(range, message, Some(self.syntax_error(text))), false);
    }

    pub(super) fn not_an_integer(&mut self, operand: Operand<'_>, text: String) {
        let message = match operand.name() {
            Some(name) => {
                format!("an integer belongs here, and `{name}` is not declared with `const()` above")
            }
            None => "an integer belongs here, and it must be known when the file is compiled".to_owned(),
        };
        self.fail(operand.range, text, message);
    }

    pub(super) fn not_a_register(&mut self, operand: Operand<'_>, text: String, choices: &str) {
        let message = match operand.name() {
            Some(name) => format!("`{name}` is not a register that can stand here: use {choices}"),
            None => format!("a register belongs here: use {choices}"),
        };
        self.fail(operand.range, text, message);
    }

    /// The board's text for a call that fits no instruction.
    pub(super) fn unsupported_text(&self, call: &Call<'_>) -> String {
        let (title, count) = (self.assembler.title(), call.operands.len());
        format!("unsupported {title} instruction '{}' with {count} arguments", call.name)
    }

    /// Reports a call that fits no instruction, with the ways to write it if there are any.
    pub(super) fn unsupported(&mut self, call: &Call<'_>, text: String) {
        let mnemonics = self.assembler.mnemonics();
        let forms: Vec<_> =
            mnemonics.iter().filter(|it| it.name == call.name).map(|form| format!("`{form}`")).collect();
        if !forms.is_empty() {
            return self.fail(call.range, text, format!("write this as {}", forms.join(" or ")));
        }
        let lower = call.name.to_ascii_lowercase();
        let spellings = [lower.as_str(), lower.trim_end_matches('_'), lower.strip_suffix('s').unwrap_or("")];
        let hint = match mnemonics.iter().find(|it| spellings.contains(&it.name.as_str())) {
            Some(similar) => format!("did you mean `{}`?", similar.name),
            None => "`data(…)` can hold the encoding of any other instruction".to_owned(),
        };
        let message =
            format!("MicroPython's {} assembler has no `{}`: {hint}", self.assembler.title(), call.name);
        self.fail(call.name_range, text, message);
    }

    /// Resolves a label. `texts` gives the board's text for one that is no name, and for an undefined name.
    pub(super) fn target(
        &mut self,
        operand: Operand<'_>,
        texts: impl Fn(Option<&str>) -> String,
    ) -> Option<Target> {
        let Some(name) = operand.name() else {
            self.fail(operand.range, texts(None), "the name of a label belongs here".to_owned());
            return None;
        };
        let is_defined = self.defined.contains(name);
        if !is_defined {
            let message = format!("this function has no `label({name})`");
            self.add(
                CompileError::new(operand.range, message, Some(self.syntax_error(texts(Some(name))))),
                true,
            );
        }
        let label = if is_defined { Some(name) } else { self.first_label };
        let labels = self.known.as_ref().unwrap_or(&self.placed);
        let offset = label.and_then(|label| labels.get(label)).map_or(-1, |&offset| offset);
        let (distance, is_behind) = (offset - self.bytes.len() as i32, self.placed.contains_key(name));
        Some(Target { range: operand.range, offset, distance, is_behind, is_defined })
    }

    /// Resolves a label, with the texts that Thumb and Xtensa share.
    pub(super) fn branch_target(&mut self, call: &Call<'_>, operand: Operand<'_>) -> Option<Target> {
        self.target(operand, |name| match name {
            Some(name) => format!("label '{name}' not defined"),
            None => format!("'{}' expects a label", call.name),
        })
    }

    /// Reports a label that lies where the instruction cannot use it. Only the last pass can tell,
    /// but for a RISC-V branch backwards.
    pub(super) fn misplaced(&mut self, target: Target, device: DeviceError, message: String) {
        let late = !(self.assembler == Assembler::Rv32 && target.is_behind);
        if late && self.known.is_none() {
            return;
        } else if target.is_defined {
            return self.add(CompileError::new(target.range, message, Some(device)), late);
        }
        self.problems.last_mut().into_iter().for_each(|missing| missing.error.device = Some(device.clone()));
    }

    /// Whether a branch takes its short form, which reaches backwards only.
    /// While it sizes the code, the board takes any label ahead for the function's first label.
    pub(super) fn is_short(&mut self, target: Target, reaches: impl Fn(i32) -> bool) -> bool {
        if target.is_behind || self.known.is_some() {
            return reaches(target.distance);
        }
        let first = self.first_label.and_then(|label| self.placed.get(label));
        let is_short = first.is_some_and(|first| reaches(first - self.bytes.len() as i32));
        self.missized = self.missized.or(Some(target.range).filter(|_| is_short && target.is_defined));
        is_short
    }

    /// Checks a branch whose encoding counts from `bias` bytes after its start.
    pub(super) fn require_reach(&mut self, target: Target, bias: i32, reach: Span, device: DeviceError) {
        let distance = target.distance - bias;
        if !reach.contains(distance) {
            let message = match reach.encloses(distance) {
                true => format!("this label is not aligned: put `align({})` before it", reach.step),
                false => format!("this label is {distance} bytes away, and the instruction reaches {reach}"),
            };
            self.misplaced(target, device, message);
        }
    }

    /// Whether every instruction has its size, so that the labels are right.
    pub(super) fn has_sizes(&self) -> bool {
        self.problems.iter().all(|problem| problem.late)
    }

    /// The board stops after the first call that has an error, and shows that call's last.
    pub(super) fn take_errors(&mut self) -> Vec<CompileError> {
        let problems = std::mem::take(&mut self.problems);
        let known_to_board = problems.iter().enumerate().filter(|(_, it)| it.error.device.is_some());
        let stop = known_to_board.rev().min_by_key(|(_, it)| (it.late, it.call)).map(|(index, _)| index);
        // Xtensa sizes its code twice, and meets the first round's error again at the `def`.
        let sized_twice = matches!(self.assembler, Assembler::Xtensa { .. });
        let finish = |(index, Problem { mut error, late, .. })| {
            error.device = error.device.filter(|_| Some(index) == stop);
            if let Some(device) = error.device.as_mut().filter(|_| sized_twice && !late) {
                device.line = self.function_line;
            }
            error
        };
        problems.into_iter().enumerate().map(finish).collect()
    }
}
