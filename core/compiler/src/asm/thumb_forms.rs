//! Each Thumb instruction that MicroPython has: its operands, and where their bits go.

use std::sync::LazyLock;

use super::ThumbLevel::{self, V6M, V7M, V7MWithFloat};

/// In the order of their codes.
pub(super) const CONDITIONS: [&str; 14] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

/// Moves an operand's bits to their places in the instruction.
type Place = fn(u64) -> u64;

#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A core register, and the highest that may stand there.
    Register(u32, Place),
    /// Any core register, or `APSR_nzcv`.
    RegisterOrFlags(Place),
    Float(Place),
    Special,
    FloatStatus,
    /// An integer with no bits outside this mask.
    Integer(u32, Place),
    /// `[base, offset]`: the highest base, the offset's mask, and their places.
    Address(u32, u32, Place, Place),
    /// A label, and how many bits its distance may have.
    Label(u32, Place),
    /// `{r0, …}`: the one high register that the short encoding has room for, and the long encoding.
    List(u32, u64),
    /// That of an `it`, and the bits that an odd condition inverts.
    Condition(u64),
    /// The `i` of `cpsid(i)`. The board takes anything.
    Ignored,
}

pub(super) struct Form {
    pub(super) name: String,
    pub(super) level: ThumbLevel,
    pub(super) fields: Vec<Field>,
    /// The halfwords without their operands, the first highest.
    pub(super) bits: u64,
}

pub(super) static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut forms = Forms(Vec::new());
    forms.narrow();
    forms.branches();
    forms.wide();
    forms.floating_point();
    forms.0
});

const LOW_0: Field = Field::Register(7, |r| r);
const LOW_3: Field = Field::Register(7, |r| r << 3);
const LOW_6: Field = Field::Register(7, |r| r << 6);
const LOW_8: Field = Field::Register(7, |r| r << 8);
const ANY_0: Field = Field::Register(15, |r| r);
const ANY_3: Field = Field::Register(15, |r| r << 3);
const ANY_8: Field = Field::Register(15, |r| r << 8);
const ANY_12: Field = Field::Register(15, |r| r << 12);
const ANY_16: Field = Field::Register(15, |r| r << 16);
const FLOAT_D: Field = Field::Float(|s| (s >> 1) << 12 | (s & 1) << 22);
const FLOAT_N: Field = Field::Float(|s| (s >> 1) << 16 | (s & 1) << 7);
const FLOAT_M: Field = Field::Float(|s| s >> 1 | (s & 1) << 5);

/// The 16 bits of a `movw` or `movt`.
fn scatter(value: u64) -> u64 {
    (value >> 12 & 0xf) << 16 | (value >> 11 & 1) << 26 | (value >> 8 & 7) << 12 | value & 0xff
}

struct Forms(Vec<Form>);

impl Forms {
    fn add(&mut self, level: ThumbLevel, fields: &[Field], rows: &[(&str, u64)]) {
        let form =
            |&(name, bits): &(&str, u64)| Form { name: name.into(), level, fields: fields.into(), bits };
        self.0.extend(rows.iter().map(form));
    }

    fn narrow(&mut self) {
        use Field::{Address, Ignored, Integer, List, Register};
        self.add(V6M, &[], &[("nop", 0xbf00), ("wfi", 0xbf30)]);
        self.add(V6M, &[Ignored], &[("cpsid", 0xb672), ("cpsie", 0xb662)]);
        self.add(V6M, &[List(14, 0xe92d_0000)], &[("push", 0xb400)]);
        self.add(V6M, &[List(15, 0xe8bd_0000)], &[("pop", 0xbc00)]);
        self.add(V6M, &[Register(15, |r| (r & 8) << 4 | r & 7), ANY_3], &[("mov", 0x4600)]);
        let arithmetic = "and_ eor lsl lsr asr adc sbc ror tst neg cmp cmn orr mul bic mvn";
        for (name, code) in arithmetic.split(' ').zip(0..) {
            self.add(V6M, &[LOW_0, LOW_3], &[(name, 0x4000 | code << 6)]);
        }
        let with_byte = [("mov", 0x2000), ("cmp", 0x2800), ("add", 0x3000), ("sub", 0x3800)];
        self.add(V6M, &[LOW_8, Integer(0xff, |n| n)], &with_byte);
        let shifts = [("lsl", 0x0000), ("lsr", 0x0800), ("asr", 0x1000)];
        self.add(V6M, &[LOW_0, LOW_3, Integer(0x1f, |n| n << 6)], &shifts);
        self.add(V6M, &[LOW_0, LOW_3, LOW_6], &[("add", 0x1800), ("sub", 0x1a00)]);
        self.add(V6M, &[LOW_0, LOW_3, Integer(7, |n| n << 6)], &[("add", 0x1c00), ("sub", 0x1e00)]);
        let item = |mask, place| [LOW_0, Address(7, mask, |r| r << 3, place)];
        self.add(V6M, &item(0x7c, |n| n << 4), &[("str", 0x6000), ("ldr", 0x6800)]);
        self.add(V6M, &item(0x3e, |n| n << 5), &[("strh", 0x8000), ("ldrh", 0x8800)]);
        self.add(V6M, &item(0x1f, |n| n << 6), &[("strb", 0x7000), ("ldrb", 0x7800)]);
    }

    fn branches(&mut self) {
        use Field::{Condition, Label};
        self.add(V6M, &[ANY_3], &[("bx", 0x4700)]);
        self.add(V6M, &[Label(12, |d| d >> 1 & 0x7ff)], &[("b", 0xe000)]);
        self.add(V6M, &[Label(23, |d| (d >> 12 & 0x7ff) << 16 | d >> 1 & 0x7ff)], &[("bl", 0xf000_f800)]);
        let far: Place = |d| {
            let signs = (d >> 20 & 1) << 26 | (d >> 19 & 1) << 11 | (d >> 18 & 1) << 13;
            signs | (d >> 12 & 0x3f) << 16 | d >> 1 & 0x7ff
        };
        for (condition, code) in CONDITIONS.into_iter().zip(0..) {
            let [plain, narrow, wide] = ["", "_n", "_w"].map(|suffix| format!("b{condition}{suffix}"));
            let near = 0xd000 | code << 8;
            self.add(V6M, &[Label(9, |d| d >> 1 & 0xff)], &[(&plain, near), (&narrow, near)]);
            self.add(V7M, &[Label(21, far)], &[(&wide, 0xf000_8000 | code << 22)]);
        }
        // The mask of an `it` has a bit for each further instruction, set for an `e`, and then a closing 1.
        for mask in 1..16_u64 {
            let letter_bits = || (mask.trailing_zeros() + 1..4).rev().map(|bit| 1 << bit);
            let letters: String = letter_bits().map(|bit| if mask & bit == 0 { 't' } else { 'e' }).collect();
            self.add(V7M, &[Condition(letter_bits().sum())], &[(&format!("it{letters}"), 0xbf00 | mask)]);
        }
    }

    fn wide(&mut self) {
        use Field::{Address, Integer, Register, Special};
        self.add(
            V7M,
            &[ANY_8, Register(15, |r| r << 16 | r)],
            &[("clz", 0xfab0_f080), ("rbit", 0xfa90_f0a0)],
        );
        self.add(V7M, &[Register(12, |r| r << 8), Special], &[("mrs", 0xf3ef_8000)]);
        self.add(V7M, &[ANY_8, Integer(0xffff, scatter)], &[("movw", 0xf240_0000), ("movt", 0xf2c0_0000)]);
        let both =
            [Register(15, |r| r << 40 | r << 8), Integer(u32::MAX, |n| scatter(n) << 32 | scatter(n >> 16))];
        self.add(V7M, &both, &[("movwt", 0xf240_0000_f2c0_0000)]);
        self.add(V7M, &[ANY_8, ANY_16, ANY_0], &[("sdiv", 0xfb90_f0f0), ("udiv", 0xfbb0_f0f0)]);
        let word = Address(15, 0xff, |r| r << 16, |n| n >> 2);
        self.add(V7M, &[ANY_12, word], &[("ldrex", 0xe850_0f00)]);
        self.add(V7M, &[ANY_8, ANY_12, word], &[("strex", 0xe840_0000)]);
    }

    fn floating_point(&mut self) {
        use Field::{Address, FloatStatus, RegisterOrFlags};
        let binary =
            [("vadd", 0xee30_0a00), ("vsub", 0xee30_0a40), ("vmul", 0xee20_0a00), ("vdiv", 0xee80_0a00)];
        self.add(V7MWithFloat, &[FLOAT_D, FLOAT_N, FLOAT_M], &binary);
        let unary = [
            ("vcmp", 0xeeb4_0ac0),
            ("vsqrt", 0xeeb1_0ac0),
            ("vneg", 0xeeb1_0a40),
            ("vcvt_f32_s32", 0xeeb8_0ac0),
            ("vcvt_s32_f32", 0xeebd_0ac0),
        ];
        self.add(V7MWithFloat, &[FLOAT_D, FLOAT_M], &unary);
        self.add(V7MWithFloat, &[RegisterOrFlags(|r| r << 12), FloatStatus], &[("vmrs", 0xeef1_0a10)]);
        self.add(V7MWithFloat, &[ANY_12, FLOAT_N], &[("vmov", 0xee10_0a10)]);
        self.add(V7MWithFloat, &[FLOAT_N, ANY_12], &[("vmov", 0xee00_0a10)]);
        let word = Address(7, 0x3fc, |r| r << 16, |n| n >> 2);
        self.add(V7MWithFloat, &[FLOAT_D, word], &[("vldr", 0xed90_0a00), ("vstr", 0xed80_0a00)]);
    }
}
