//! The operands and sizes of the Xtensa instructions that MicroPython has.

use ferrule_syntax::DeviceError;

use super::body::Call;
use super::operand::{Operand, Span};
use super::pass::{Pass, Target};
use super::{Mnemonic, Row, find_row, numbered, numbered_names};

#[derive(Clone, Copy)]
enum Field {
    Register,
    Integer(Span),
    /// A byte that is scaled to this span. The board checks it before the registers, and drops low bits.
    Scaled(Span),
    /// A label at any distance.
    Jump,
    /// A label, the board's name for the branch, and the bits of its short form.
    /// The long form, for any other label, is the opposite branch over a jump.
    Branch(&'static str, u32),
    BitBranch,
    Call,
    Literal,
}

use Field::{BitBranch, Branch, Integer, Jump, Literal, Register as R, Scaled};

const FORMS: &[Row<Field>] = &[
    ("nop", &[], 3),
    ("nop_n ret ret_n", &[], 2),
    ("callx0 jx ssa8b ssa8l ssl ssr", &[R], 3),
    ("abs_ neg nsa nsau sll sra srl", &[R, R], 3),
    ("mov mov_n", &[R, R], 2),
    ("add addx2 addx4 addx8 sub subx2 subx4 subx8 and_ or_ xor mull src", &[R, R, R], 3),
    ("add_n", &[R, R, R], 2),
    ("ssai", &[Integer(Span::new(0, 31))], 3),
    ("movi", &[R, Integer(Span::ANY)], 3),
    ("movi_n", &[R, Integer(Span::new(-32, 95))], 2),
    ("addi", &[R, R, Scaled(Span::signed(8))], 3),
    ("addi_n", &[R, R, Integer(Span::new(-1, 15))], 2),
    ("addmi", &[R, R, Integer(Span::signed(16).by(256))], 3),
    ("slli", &[R, R, Integer(Span::new(1, 31))], 3),
    ("srai", &[R, R, Integer(Span::new(0, 31))], 3),
    ("srli", &[R, R, Integer(Span::new(0, 15))], 3),
    ("l8ui s8i", &[R, R, Scaled(Span::new(0, 255))], 3),
    ("l16si l16ui s16i", &[R, R, Scaled(Span::new(0, 510))], 3),
    ("l32i s32i", &[R, R, Scaled(Span::new(0, 1020))], 3),
    ("l32i_n s32i_n", &[R, R, Integer(Span::new(0, 60).by(4))], 2),
    ("l32r", &[R, Literal], 3),
    ("j", &[Jump], 3),
    ("call0", &[Field::Call], 3),
    ("beqz bnez bltz bgez beqz_n bnez_n", &[R, Branch("bccz", 12)], 3),
    ("beq bne blt bltu bge bgeu ball bnall bany bnone bbc bbs", &[R, R, Branch("bcc", 8)], 3),
    ("bbci bbsi", &[R, Integer(Span::new(0, 31)), BitBranch], 3),
];

const JUMP_SIZE: usize = 3;
const JUMP_REACH: Span = Span::signed(18);

pub(super) fn mnemonics() -> Vec<Mnemonic> {
    let describe = |field: &Field| match field {
        R => "a0-a15".to_owned(),
        Integer(span) | Scaled(span) => span.to_string(),
        _ => "label".to_owned(),
    };
    Mnemonic::of_rows(FORMS, describe)
}

pub(super) fn registers() -> Vec<String> {
    numbered_names('a', 16).collect()
}

/// The bytes before the body: a jump over a table with a word for each `movi`, and the saving of registers.
pub(super) fn entry_size(windowed: bool, calls: &[Call<'_>]) -> usize {
    let constants = calls.iter().filter(|call| call.name == "movi").count();
    (if constants > 0 { 4 + 4 * constants } else { 0 }) + if windowed { 5 } else { 13 }
}

pub(super) fn check(pass: &mut Pass<'_>, call: &Call<'_>) {
    let form = find_row(FORMS, call.name);
    let Some((fields, size)) = form.filter(|(fields, _)| fields.len() == call.operands.len()) else {
        return pass.unsupported(call, pass.unsupported_text(call));
    };
    let mut operands: Vec<_> = fields.iter().zip(&call.operands).collect();
    operands.sort_by_key(|(field, _)| !matches!(field, Scaled(_)));
    for (&field, &operand) in operands {
        match field {
            R if operand.name().and_then(|name| numbered(name, 'a', 16)).is_some() => {}
            R => pass.not_a_register(operand, format!("'{}' expects a register", call.name), "`a0` to `a15`"),
            Integer(span) | Scaled(span) => integer(pass, call.name, operand, span),
            _ => pass.branch_target(call, operand).into_iter().for_each(|target| label(pass, field, target)),
        }
    }
    pass.skip(size);
}

fn integer(pass: &mut Pass<'_>, name: &str, operand: Operand<'_>, span: Span) {
    let Some(value) = operand.integer() else {
        return pass.not_an_integer(operand, format!("'{name}' expects an integer"));
    };
    let text = match span.encloses(value) {
        _ if span.contains(value) => return,
        true => format!("{value} is not a multiple of {}", span.step),
        false => format!("'{name}' integer {value} isn't within range {}..{}", span.min, span.max),
    };
    pass.fail(operand.range, text, span.excludes(name, value));
}

/// The board raises these errors at once, with no line.
fn raised(text: String) -> DeviceError {
    DeviceError::new("RuntimeError", format!("ERROR: {text}"), 0)
}

fn label(pass: &mut Pass<'_>, field: Field, target: Target) {
    let out_of_range = |name| raised(format!("xtensa {name} out of range"));
    let (name, bias, reach) = match field {
        Branch(name, bits) => {
            let backwards = Span { max: -1, ..Span::signed(bits) };
            if pass.is_short(target, |distance| backwards.contains(distance - 4)) {
                return;
            }
            pass.require_reach(target, 10, JUMP_REACH, out_of_range(name));
            return pass.skip(JUMP_SIZE);
        }
        BitBranch => return pass.require_reach(target, 4, Span::signed(8), out_of_range("bit_branch")),
        Field::Call => ("call0", 3, JUMP_REACH),
        Literal => ("l32r", 0, Span::new(JUMP_REACH.min, -1)),
        _ => return,
    };
    let (what, message) = if target.offset % 4 != 0 {
        ("target", "this label must be at a multiple of 4 bytes: put `align(4)` before it".to_owned())
    } else if (target.distance - bias) % 4 != 0 {
        let edge = if bias == 0 { "start" } else { "end" };
        ("location", format!("MicroPython needs this `{name}` to {edge} at a multiple of 4 bytes"))
    } else {
        return pass.require_reach(target, bias, reach, out_of_range(name));
    };
    pass.misplaced(target, raised(format!("{name} {what} not word-aligned")), message);
}
