//! `str.format`, which f-strings compile to.

use ferrule_numbers::{Spec, TooLong, format_float, format_int, format_str, take_count};
use smallvec::SmallVec;

use super::{Text, utf8};
use crate::native::Args;
use crate::protocol::Style;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// A copy that stays as it is while the values print themselves.
pub(super) type Pattern = SmallVec<[u8; 128]>;

pub(super) fn format(vm: &mut Vm, args: Args<'_>) -> Res {
    let text = Text::of(vm, args.positional[0]);
    let pattern = Pattern::from_slice(text.bytes(vm));
    let mut arguments = Arguments { args: args.skip(1), next: Some(0) };
    vm.build_text(text.of_type, |vm, out| arguments.expand(vm, out, &pattern))
}

/// `{name!conversion:spec}`.
struct Field<'a> {
    name: &'a [u8],
    conversion: Option<Style>,
    spec: &'a [u8],
}

impl<'a> Field<'a> {
    /// Takes a field, from after its `{`, off the start of `rest`.
    #[inline]
    fn take(vm: &mut Vm, rest: &mut &'a [u8]) -> Res<Self> {
        let name = take_until(rest, |byte| matches!(byte, b'}' | b'!' | b':'));
        let conversion = match take_if(rest, b'!').then(|| rest.split_off_first()) {
            None => None,
            Some(Some(b's')) => Some(Style::Str),
            Some(Some(b'r')) => Some(Style::Repr),
            Some(other) => return Err(bad_conversion(vm, other.copied())),
        };
        let mut depth = 1;
        let closes = |byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        };
        let spec = if take_if(rest, b':') { take_until(rest, closes) } else { &[] };
        match rest.split_off_first() {
            Some(b'}') => Ok(Self { name, conversion, spec }),
            Some(_) => Err(vm.value_error("expected ':' after format specifier")),
            None => Err(vm.value_error("unmatched '{' in format")),
        }
    }
}

#[cold]
fn bad_conversion(vm: &mut Vm, letter: Option<u8>) -> Raised {
    match letter {
        _ if !vm.has_detailed_errors() => vm.value_error("bad conversion specifier"),
        Some(letter) => vm.value_error(format!("unknown conversion specifier {}", char::from(letter))),
        None => vm.value_error("end of format while looking for conversion specifier"),
    }
}

#[inline]
pub(super) fn take_until<'a>(rest: &mut &'a [u8], mut ends: impl FnMut(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().position(|&byte| ends(byte)).unwrap_or(rest.len()));
    taken
}

#[inline]
pub(super) fn take_if(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && rest.split_off_first().is_some()
}

struct Arguments<'a> {
    args: Args<'a>,
    /// The argument for the next field without a name, or `None` once a field has had a number.
    next: Option<usize>,
}

impl Arguments<'_> {
    fn expand(&mut self, vm: &mut Vm, out: &mut Vec<u8>, mut rest: &[u8]) -> Res<()> {
        loop {
            out.extend_from_slice(take_until(&mut rest, |byte| matches!(byte, b'{' | b'}')));
            match rest.split_off_first() {
                None => return Ok(()),
                Some(&brace) if take_if(&mut rest, brace) => out.push(brace),
                Some(b'}') => return Err(vm.value_error("single '}' encountered in format string")),
                Some(_) => {
                    let field = Field::take(vm, &mut rest)?;
                    vm.scoped(|vm| self.print_field(vm, out, &field))?;
                }
            }
        }
    }

    fn print_field(&mut self, vm: &mut Vm, out: &mut Vec<u8>, field: &Field<'_>) -> Res<()> {
        vm.tick()?;
        let mut value = self.named(vm, field.name)?;
        if field.conversion.is_some() || field.spec.is_empty() {
            let start = out.len();
            let style = field.conversion.unwrap_or(Style::Str);
            vm.print_directly(out, value, style)?;
            if style == Style::Repr || value.as_qstr().is_none() {
                // The board makes a str of each converted value, so that costs heap here too.
                let converted = vm.place_text(&out[start..])?;
                value = vm.finish_text(types::STR, converted)?;
            }
            if field.spec.is_empty() {
                return vm.check_text_size(out);
            }
            out.truncate(start);
        }
        if !field.spec.contains(&b'{') {
            return vm.format_value(out, value, field.spec);
        }
        let mut spec = Vec::new();
        vm.nested(|vm| self.expand(vm, &mut spec, field.spec))?;
        vm.format_value(out, value, &spec)
    }

    #[inline]
    fn named(&mut self, vm: &mut Vm, mut name: &[u8]) -> Res {
        let value = if name.is_empty() {
            let message = "can't switch from manual field specification to automatic field numbering";
            let index = self.next.ok_or_else(|| vm.value_error(message))?;
            self.next = Some(index + 1);
            self.positional(vm, index)?
        } else if let Some(index) = take_count(&mut name) {
            if self.next.take().is_some_and(|next| next > 0) {
                let message = "can't switch from automatic field numbering to manual field specification";
                return Err(vm.value_error(message));
            }
            self.positional(vm, index)?
        } else {
            let key = vm.intern(take_until(&mut name, |byte| matches!(byte, b'.' | b'[')))?;
            self.args.keyword(key).ok_or_else(|| vm.error_with(types::KEY_ERROR, key.into()))?
        };
        if name.is_empty() {
            Ok(value)
        } else {
            Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "attributes not supported"))
        }
    }

    fn positional(&self, vm: &mut Vm, index: usize) -> Res {
        let value = self.args.positional.get(index).copied();
        value.ok_or_else(|| vm.error(types::INDEX_ERROR, "tuple index out of range"))
    }
}

impl Vm {
    /// Prints a number or text as the `spec` after a field's colon asks.
    fn format_value(&mut self, out: &mut Vec<u8>, value: Value, spec: &[u8]) -> Res<()> {
        let is_integer = self.is_int_or_bool(value);
        let is_number = is_integer || self.is_object(value, types::FLOAT);
        let spec = Spec::parse(spec, is_number).map_err(|error| self.value_error(error.to_string()))?;
        match spec.kind {
            Some(b'c') if is_integer => self.present_character(out, value, &spec),
            None | Some(b'b' | b'd' | b'n' | b'o' | b'x' | b'X') if is_integer => {
                self.present_int(out, value, &Spec { precision: None, ..spec })
            }
            None | Some(b'e'..=b'g' | b'E'..=b'G' | b'n' | b'%') if is_number => {
                self.present_float(out, value, &spec)
            }
            None | Some(b's') if !is_number => {
                let text = self.to_text(value)?;
                self.fitted(format_str(out, self.mem.bytes(text), &spec, self.text_limit()))
            }
            kind => Err(self.value_error(format!(
                "unknown format code '{}' for object of type '{}'",
                char::from(kind.unwrap_or_default()),
                self.type_name(value)
            ))),
        }
    }

    pub(super) fn is_int_or_bool(&self, value: Value) -> bool {
        matches!(self.type_of(value), types::INT | types::BOOL)
    }

    pub(super) fn present_int(&mut self, out: &mut Vec<u8>, value: Value, spec: &Spec) -> Res<()> {
        let limit = self.text_limit();
        let is_word = self.wide_of(value).is_some_and(|wide| i64::try_from(wide).is_ok());
        let outcome = match (!is_word).then(|| self.big_int_of(value)).flatten() {
            Some(big) => self.paced().format(out, &big, spec, limit)?,
            None => format_int(out, self.to_wrapped_i64(value)?, spec, limit),
        };
        self.fitted(outcome)
    }

    pub(super) fn present_float(&mut self, out: &mut Vec<u8>, value: Value, spec: &Spec) -> Res<()> {
        let number = self.to_float(value)?;
        self.fitted(format_float(out, number, self.float, spec, self.text_limit()))
    }

    pub(super) fn present_character(&mut self, out: &mut Vec<u8>, code: Value, spec: &Spec) -> Res<()> {
        let code @ 0..0x11_0000 = self.to_int(code)? as u32 else {
            return Err(self.error(types::OVERFLOW_ERROR, "char not in range(0x110000)"));
        };
        let start = out.len();
        utf8::encode(out, code);
        self.present_end(out, start, &Spec { precision: None, ..*spec })
    }

    /// Cuts and pads what was printed from `start` on.
    pub(super) fn present_end(&mut self, out: &mut Vec<u8>, start: usize, spec: &Spec) -> Res<()> {
        if spec.width == 0 && spec.precision.is_none() {
            return self.check_text_size(out);
        }
        let text = Pattern::from_slice(&out[start..]);
        out.truncate(start);
        self.fitted(format_str(out, &text, spec, self.text_limit()))
    }

    fn fitted(&mut self, outcome: Result<(), TooLong>) -> Res<()> {
        outcome.map_err(|TooLong { size }| self.out_of_memory(size))
    }

    /// Refuses text that was gathered outside the heap once it has outgrown the limit.
    #[inline]
    pub(crate) fn check_text_size(&mut self, text: &[u8]) -> Res<()> {
        if text.len() > self.text_limit() { Err(self.out_of_memory(text.len())) } else { Ok(()) }
    }
}
