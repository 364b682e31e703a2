//! Choosing a Thumb instruction's form, and encoding its operands.

use super::body::Call;
use super::operand::{Operand, Span};
use super::pass::Pass;
use super::thumb_forms::{CONDITIONS, FORMS, Field, Form};
use super::{Mnemonic, ThumbLevel, numbered, numbered_names};

/// `push({r1, r4, r5, r6, r7, lr})`
pub(super) const ENTRY: u16 = 0xb5f2;
/// `pop({r1, r4, r5, r6, r7, pc})`
pub(super) const EXIT: u16 = 0xbdf2;

const ALIASES: [(&str, u32); 5] = [("sl", 10), ("fp", 11), ("sp", 13), ("lr", 14), ("pc", 15)];
const SPECIAL: [(&str, u32); 2] = [("IPSR", 5), ("BASEPRI", 17)];
const FLAGS: &str = "APSR_nzcv";
const FLOAT_STATUS: &str = "FPSCR";

/// A branch counts from so many bytes after its start.
const PREFETCH: i32 = 4;

pub(super) fn mnemonics(level: ThumbLevel) -> Vec<Mnemonic> {
    let describe = |field: &Field| match *field {
        Field::Register(highest, _) => format!("r0-r{highest}"),
        Field::RegisterOrFlags(_) => format!("r0-r15 or {FLAGS}"),
        Field::Float(_) => "s0-s31".to_owned(),
        Field::Special => "IPSR or BASEPRI".to_owned(),
        Field::FloatStatus => FLOAT_STATUS.to_owned(),
        Field::Integer(mask, _) => span(mask).to_string(),
        Field::Address(highest, mask, ..) => format!("[r0-r{highest}, {}]", span(mask)),
        Field::Label(..) => "label".to_owned(),
        Field::List(..) => "{r0, r1, …}".to_owned(),
        Field::Condition(_) => "condition".to_owned(),
        Field::Ignored => "i".to_owned(),
    };
    let forms = FORMS.iter().filter(|form| form.level <= level);
    forms
        .map(|it| Mnemonic { name: it.name.clone(), operands: it.fields.iter().map(describe).collect() })
        .collect()
}

pub(super) fn registers(level: ThumbLevel) -> Vec<String> {
    let mut names: Vec<_> = numbered_names('r', 16).chain(ALIASES.map(|(name, _)| name.into())).collect();
    if level >= ThumbLevel::V7M {
        names.extend(SPECIAL.map(|(name, _)| name.into()));
    }
    if level == ThumbLevel::V7MWithFloat {
        names.extend(numbered_names('s', 32).chain([FLAGS.into(), FLOAT_STATUS.into()]));
    }
    names
}

fn span(mask: u32) -> Span {
    i32::try_from(mask).map_or(Span::ANY, |max| Span::new(0, max).by(1 << mask.trailing_zeros()))
}

fn look_up(table: &[(&str, u32)], name: &str) -> Option<u32> {
    table.iter().find(|&&(it, _)| it == name).map(|&(_, number)| number)
}

/// The board goes by the number of operands, and then by whether the last is a name.
fn choose(call: &Call<'_>) -> Option<&'static Form> {
    let mut forms = FORMS.iter().filter(|it| it.name == call.name && it.fields.len() == call.operands.len());
    let first = forms.clone().next()?;
    let takes_name = |form: &Form| matches!(form.fields.last(), Some(Field::Register(..) | Field::Special));
    let agrees =
        |form: &&Form| takes_name(form) == call.operands.last().is_some_and(|it| it.name().is_some());
    match call.operands[..] {
        [to, _] if call.name == "vmov" => {
            if to.name().is_some_and(|name| name.starts_with('r')) {
                Some(first)
            } else {
                forms.next_back()
            }
        }
        [_, _] if first.level != ThumbLevel::V7MWithFloat => forms.find(agrees),
        _ => forms.find(agrees).or(Some(first)),
    }
}

pub(super) fn assemble(pass: &mut Pass<'_>, call: &Call<'_>, level: ThumbLevel) {
    let form = match choose(call) {
        Some(form) if form.level <= level => form,
        _ => return unsupported(pass, call, level),
    };
    let mut encoder = Encoder { pass, call, level, bits: form.bits };
    form.fields.iter().zip(&call.operands).for_each(|(&field, &operand)| encoder.field(field, operand));
    let bits = encoder.bits;
    let halfwords = (u64::BITS - bits.leading_zeros()).div_ceil(16).max(1);
    pass.bytes.extend((0..halfwords).rev().flat_map(|index| ((bits >> (16 * index)) as u16).to_le_bytes()));
}

fn unsupported(pass: &mut Pass<'_>, call: &Call<'_>, level: ThumbLevel) {
    let text = pass.unsupported_text(call);
    let needs = match FORMS.iter().find(|form| form.name == call.name && form.level > level) {
        Some(form) if form.level == ThumbLevel::V7M => "an ARMv7-M processor, and this one is ARMv6-M",
        Some(_) => "a floating-point unit, which this processor lacks",
        None => return pass.unsupported(call, text),
    };
    pass.fail(call.name_range, text, format!("`{}` needs {needs}", call.name));
}

/// An operand with an error counts as 0.
struct Encoder<'e, 'a> {
    pass: &'e mut Pass<'a>,
    call: &'e Call<'e>,
    level: ThumbLevel,
    bits: u64,
}

impl Encoder<'_, '_> {
    fn field(&mut self, field: Field, operand: Operand<'_>) {
        let name = operand.name().unwrap_or_default();
        let bits = match field {
            Field::Register(highest, place) => place(self.register(operand, highest)),
            Field::RegisterOrFlags(place) => {
                place(if name == FLAGS { 15 } else { self.register(operand, 15) })
            }
            Field::Float(place) => place(self.float_register(operand)),
            Field::Special => match look_up(&SPECIAL, name) {
                Some(number) => number.into(),
                None => self.not_a_register(operand, "a special register", "`IPSR` or `BASEPRI`"),
            },
            Field::FloatStatus if name != FLOAT_STATUS => self.unsupported(operand, "`FPSCR` belongs here"),
            Field::FloatStatus | Field::Ignored => 0,
            Field::Integer(mask, place) => place(self.integer(operand, mask)),
            Field::Address(highest, mask, place_base, place_offset) => match operand.address() {
                Some((base, offset)) => {
                    place_base(self.register(base, highest)) | place_offset(self.integer(offset, mask))
                }
                None => self.not_an_address(operand),
            },
            Field::Label(bits, place) => place(self.distance(operand, bits) as u64),
            Field::List(extra, long) => self.list(operand, extra, long),
            Field::Condition(inverted) => match CONDITIONS.iter().position(|&it| it == name) {
                Some(code) => {
                    self.bits ^= inverted * (code as u64 & 1);
                    (code as u64) << 4
                }
                None => self.unsupported(operand, &format!("use one of {}", CONDITIONS.join(", "))),
            },
        };
        self.bits |= bits;
    }

    fn expects(&self, what: &str) -> String {
        format!("'{}' expects {what}", self.call.name)
    }

    fn unsupported(&mut self, operand: Operand<'_>, message: &str) -> u64 {
        self.pass.fail(operand.range, self.pass.unsupported_text(self.call), message.to_owned());
        0
    }

    fn not_a_register(&mut self, operand: Operand<'_>, expected: &str, choices: &str) -> u64 {
        self.pass.not_a_register(operand, self.expects(expected), choices);
        0
    }

    fn not_an_address(&mut self, operand: Operand<'_>) -> u64 {
        let message = "an address belongs here, written as `[register, offset]`";
        if self.bits <= u16::MAX.into() {
            return self.unsupported(operand, message);
        }
        self.pass.fail(operand.range, self.expects("an address of the form [a, b]"), message.to_owned());
        0
    }

    fn register(&mut self, operand: Operand<'_>, highest: u32) -> u64 {
        let choices = || format!("`r0` to `r{highest}`");
        match operand.name().and_then(|name| numbered(name, 'r', 16).or_else(|| look_up(&ALIASES, name))) {
            Some(number) if number <= highest => number.into(),
            Some(_) => self.not_a_register(operand, &format!("at most r{highest}"), &choices()),
            None => self.not_a_register(operand, "a register", &choices()),
        }
    }

    fn float_register(&mut self, operand: Operand<'_>) -> u64 {
        let digits = operand.name().and_then(|name| name.strip_prefix('s')).unwrap_or_default();
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let expected = if is_number { "at most r31" } else { "an FPU register" };
        let number = digits.parse().ok().filter(|&number| number < 32);
        number.unwrap_or_else(|| self.not_a_register(operand, expected, "`s0` to `s31`"))
    }

    fn integer(&mut self, operand: Operand<'_>, mask: u32) -> u64 {
        let name = self.call.name;
        match operand.integer() {
            Some(value) if value as u32 & !mask == 0 => return (value as u32).into(),
            Some(value) => {
                let text = format!("'{name}' integer {value:#x} doesn't fit in mask {mask:#x}");
                self.pass.fail(operand.range, text, span(mask).excludes(name, value));
            }
            None => self.pass.not_an_integer(operand, self.expects("an integer")),
        }
        0
    }

    fn distance(&mut self, operand: Operand<'_>, bits: u32) -> i32 {
        let Some(target) = self.pass.branch_target(self.call, operand) else { return 0 };
        self.pass.require_reach(
            target,
            PREFETCH,
            Span::signed(bits),
            self.pass.syntax_error("branch not in range"),
        );
        target.distance - PREFETCH
    }

    fn list(&mut self, operand: Operand<'_>, extra: u32, long: u64) -> u64 {
        let Some(items) = operand.set() else {
            let message = "registers belong here, in braces, as in `{r4, r5}`".to_owned();
            self.pass.fail(operand.range, self.expects("{r0, r1, ...}"), message);
            return 0;
        };
        let set = items.into_iter().fold(0, |set, item| set | 1 << self.register(item, 15));
        if set & !(0xff | 1 << extra) == 0 {
            return set & 0xff | (set >> extra) << 8;
        } else if self.level == ThumbLevel::V6M {
            let high = if extra == 14 { "lr" } else { "pc" };
            return self
                .unsupported(operand, &format!("on ARMv6-M this can hold only `r0` to `r7` and `{high}`"));
        }
        self.bits = long;
        set
    }
}
