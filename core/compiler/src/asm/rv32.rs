//! The operands and sizes of the RV32IMC instructions that MicroPython has.

use super::body::Call;
use super::operand::{Operand, Span};
use super::pass::Pass;
use super::{Mnemonic, Row, find_row, numbered, numbered_names};

/// In the order of their numbers.
const NAMES: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 \
    s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";

/// A bit for each register that is allowed, and the same in words.
#[derive(Clone, Copy)]
struct Registers(u32, &'static str);

const ALL: Registers = Registers(!0, "x0-x31");
const COMPRESSED: Registers = Registers(0xff00, "x8-x15");

#[derive(Clone, Copy)]
enum Field {
    Register(Registers),
    Integer(Span),
    NonZero(Span),
    /// `offset(base)`
    Address(Span, Registers),
    Label(Span),
}

use Field::{Address, Integer, Label, NonZero, Register};

const R: Field = Register(ALL);
const C: Field = Register(COMPRESSED);
const NOT_X0: Field = Register(Registers(!1, "x1-x31"));
const UNSIGNED_5: Field = Integer(Span::new(0, 31));
const UNSIGNED_12: Field = Integer(Span::new(0, 4095));

/// The size of `li` depends on the value.
const FORMS: &[Row<Field>] = &[
    ("ebreak ecall", &[], 4),
    ("add sub and_ or_ xor sll srl sra slt sltu mul mulh mulhsu mulhu div divu rem remu", &[R, R, R], 4),
    ("addi andi ori xori slti sltiu jalr", &[R, R, Integer(Span::signed(12))], 4),
    ("slli srli srai", &[R, R, UNSIGNED_5], 4),
    ("csrrc csrrs csrrw", &[R, R, UNSIGNED_12], 4),
    ("csrrci csrrsi csrrwi", &[R, UNSIGNED_12, UNSIGNED_5], 4),
    ("auipc lui li", &[R, Integer(Span::ANY)], 4),
    ("lb lbu lh lhu lw sb sh sw", &[R, Address(Span::signed(12), ALL)], 4),
    ("beq bne blt bltu bge bgeu", &[R, R, Label(Span::signed(13).by(2))], 4),
    ("jal", &[R, Label(Span::signed(21).by(2))], 4),
    ("la", &[R, Label(Span::ANY)], 8),
    ("mv", &[R, R], 2),
    ("c_ebreak c_nop", &[], 2),
    ("c_add c_mv", &[NOT_X0, NOT_X0], 2),
    ("c_and c_or c_sub c_xor", &[C, C], 2),
    ("c_addi", &[NOT_X0, NonZero(Span::signed(6))], 2),
    ("c_addi4spn", &[C, NonZero(Span::new(0, 1020).by(4))], 2),
    ("c_andi", &[C, Integer(Span::signed(6))], 2),
    ("c_li", &[NOT_X0, Integer(Span::signed(6))], 2),
    ("c_lui", &[Register(Registers(!5, "x1 or x3-x31")), NonZero(Span::new(0, 31))], 2),
    ("c_slli", &[NOT_X0, UNSIGNED_5], 2),
    ("c_srai c_srli", &[C, UNSIGNED_5], 2),
    ("c_lw c_sw", &[C, Address(Span::signed(7).by(4), COMPRESSED)], 2),
    ("c_lwsp", &[NOT_X0, Integer(Span::signed(8).by(4))], 2),
    ("c_swsp", &[R, Integer(Span::signed(8).by(4))], 2),
    ("c_beqz c_bnez", &[C, Label(Span::signed(9).by(2))], 2),
    ("c_j c_jal", &[Label(Span::signed(12).by(2))], 2),
    ("c_jalr c_jr", &[NOT_X0], 2),
];

pub(super) fn mnemonics() -> Vec<Mnemonic> {
    let describe = |field: &Field| match field {
        Register(Registers(_, names)) => (*names).to_owned(),
        Integer(span) => span.to_string(),
        NonZero(span) => format!("{span} but not 0"),
        Address(span, Registers(_, names)) => format!("{span}({names})"),
        Label(_) => "label".to_owned(),
    };
    Mnemonic::of_rows(FORMS, describe)
}

pub(super) fn registers() -> Vec<String> {
    NAMES.split(' ').map(str::to_owned).chain(numbered_names('x', 32)).collect()
}

pub(super) fn register(name: &str) -> Option<u32> {
    numbered(name, 'x', 32).or_else(|| NAMES.split(' ').position(|it| it == name).map(|number| number as u32))
}

pub(super) fn check(pass: &mut Pass<'_>, call: &Call<'_>) {
    let Some((fields, size)) = find_row(FORMS, call.name) else {
        return pass.unsupported(call, format!("invalid RV32 instruction '{}'", call.name));
    };
    if fields.len() != call.operands.len() {
        return pass
            .unsupported(call, format!("opcode '{}': expecting {} arguments", call.name, fields.len()));
    }
    let mut checker = Checker { pass, name: call.name, position: 0 };
    let sound = fields.iter().zip(&call.operands).all(|(&field, &operand)| checker.field(field, operand));
    let loaded = (sound && call.name == "li").then(|| call.operands[1].integer()).flatten();
    pass.skip(loaded.map_or(size, load_size));
}

/// `li` is one instruction for a small value, else one for the upper 20 bits and one for any lower bits.
fn load_size(value: i32) -> usize {
    let size = |bits, value| if Span::signed(bits).contains(value) { 2 } else { 4 };
    if Span::signed(12).contains(value) {
        return size(6, value);
    }
    let lower = value & 0xfff;
    size(17, value.wrapping_add(0x800) & !0xfff) + if lower == 0 { 0 } else { size(6, lower) }
}

/// The board stops at an instruction's first wrong operand. Each check tells whether to go on.
struct Checker<'c, 'a> {
    pass: &'c mut Pass<'a>,
    name: &'c str,
    /// Counts from 1. An address counts as two operands.
    position: usize,
}

impl Checker<'_, '_> {
    fn text(&self, what: &str) -> String {
        format!("opcode '{}' argument {}: {what}", self.name, self.position)
    }

    fn field(&mut self, field: Field, operand: Operand<'_>) -> bool {
        self.position += 1;
        match field {
            Register(Registers(allowed, names)) => {
                let what = match operand.name().and_then(register) {
                    Some(number) if allowed >> number & 1 != 0 => return true,
                    Some(_) => "unknown register",
                    None => "expecting register",
                };
                self.pass.not_a_register(operand, self.text(what), names);
            }
            NonZero(_) if operand.integer() == Some(0) => {
                let message = format!("`{}` has no encoding for 0", self.name);
                self.pass.fail(operand.range, self.text("must not be zero"), message);
            }
            Integer(span) | NonZero(span) => return self.integer(operand, false, span),
            Address(span, registers) => match operand.displaced() {
                Some((negative, offset, base)) => {
                    return self.integer(offset, negative, span) && self.field(Register(registers), base);
                }
                None => {
                    let message = "an address belongs here, written as `offset(register)`".to_owned();
                    self.pass.fail(operand.range, self.text("expecting offset"), message);
                }
            },
            Label(reach) => return self.label(operand, reach),
        }
        false
    }

    fn label(&mut self, operand: Operand<'_>, reach: Span) -> bool {
        let (start, out_of_range) = (self.text(""), self.text("out of range"));
        let target = self.pass.target(operand, |name| match name {
            Some(name) => format!("{start}undefined label '{name}'"),
            None => format!("{start}expecting label"),
        });
        let Some(target) = target else { return false };
        // While it sizes the code, the board takes a label ahead to be at the start of the function.
        let offset = self.pass.bytes.len() as i32;
        if !target.is_behind && !reach.contains(-offset) {
            let message = format!(
                "this is at byte {offset}, and MicroPython lets `{}` go forwards only from an even byte up to {}",
                self.name, -reach.min
            );
            self.pass.fail(operand.range, out_of_range, message);
        } else if target.is_defined {
            self.pass.require_reach(target, 0, reach, self.pass.syntax_error(out_of_range));
        }
        true
    }

    fn integer(&mut self, operand: Operand<'_>, negative: bool, span: Span) -> bool {
        match operand.integer().map(|value| if negative { value.wrapping_neg() } else { value }) {
            Some(value) if span.contains(value) => return true,
            Some(value) => {
                self.pass.fail(operand.range, self.text("out of range"), span.excludes(self.name, value))
            }
            None => self.pass.not_an_integer(operand, self.text("expecting integer")),
        }
        false
    }
}
