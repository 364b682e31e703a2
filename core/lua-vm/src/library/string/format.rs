//! `string.format`, with the conversions of the GNU C library.

use ferrule_lua::before_nul;
use ferrule_lua::number::{Notation, format_magnitude};

use crate::number::{truncate, write_digits, write_fixed};
use crate::vm::{Res, Vm};

#[derive(Default)]
struct Spec {
    is_left: bool,
    pads_with_zeros: bool,
    is_alternate: bool,
    /// What comes before a number that is not negative.
    plus: Option<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Spec {
    /// Leaves `rest` at the conversion's letter.
    fn parse(rest: &mut &[u8]) -> Result<Self, &'static str> {
        let mut spec = Self::default();
        for count in 0.. {
            match rest.first() {
                Some(b'-') => spec.is_left = true,
                Some(b'0') => spec.pads_with_zeros = true,
                Some(b'#') => spec.is_alternate = true,
                Some(b'+') => spec.plus = Some(b'+'),
                Some(b' ') => spec.plus = spec.plus.or(Some(b' ')),
                _ if count > 5 => return Err("invalid format (repeated flags)"),
                _ => break,
            }
            *rest = &rest[1..];
        }
        let number = |rest: &mut &[u8]| {
            let digits;
            (digits, *rest) =
                rest.split_at(rest.iter().take(2).take_while(|byte| byte.is_ascii_digit()).count());
            digits.iter().fold(0, |number, digit| number * 10 + usize::from(digit - b'0'))
        };
        spec.width = number(rest);
        if let [b'.', after @ ..] = rest {
            *rest = after;
            spec.precision = Some(number(rest));
        }
        if rest.first().is_some_and(u8::is_ascii_digit) {
            Err("invalid format (width or precision too long)")
        } else {
            Ok(spec)
        }
    }

    /// Pads what was written from `start` on. Zeros go at `digits`, if it has any.
    #[inline]
    fn pad(&self, out: &mut Vec<u8>, start: usize, digits: Option<usize>) {
        let (at, filler) = match digits {
            _ if out.len() - start >= self.width => return,
            _ if self.is_left => (out.len(), b' '),
            Some(digits) if self.pads_with_zeros => (digits, b'0'),
            _ => (start, b' '),
        };
        let missing = self.width - (out.len() - start);
        out.resize(out.len() + missing, filler);
        out[at..].rotate_right(missing);
    }

    /// Each of these gives where zeros may go.
    fn integer(&self, out: &mut Vec<u8>, number: f64, letter: u8) -> Option<usize> {
        let (signed, start) = (truncate(number), out.len());
        let magnitude = match letter {
            b'd' | b'i' => {
                out.extend(if signed < 0 { Some(b'-') } else { self.plus });
                signed.unsigned_abs()
            }
            _ if number >= i64::MAX as f64 => truncate(number - i64::MAX as f64) as u64 ^ 1 << 63,
            _ => signed as u64,
        };
        if self.is_alternate && magnitude != 0 && letter | 32 == b'x' {
            out.extend([b'0', letter]);
        }
        let (digits, least) = (out.len(), self.precision.unwrap_or(1));
        if let Some(bits) = match letter {
            b'o' => Some(3),
            b'x' | b'X' => Some(4),
            _ => None,
        } {
            let count = (magnitude.checked_ilog2().map_or(0, |top| top / bits + 1)).max(least as u32);
            let digit = |place: u32| {
                b"0123456789abcdef"[(magnitude.unbounded_shr(place * bits) & ((1 << bits) - 1)) as usize]
            };
            out.extend((0..count).rev().map(digit));
        } else if magnitude != 0 || least > 0 {
            write_digits(out, magnitude, least);
        }
        if self.is_alternate && letter == b'o' && out.get(start) != Some(&b'0') {
            out.insert(start, b'0');
        }
        self.precision.is_none().then_some(digits)
    }

    fn float(&self, out: &mut Vec<u8>, number: f64, notation: Notation) -> Option<usize> {
        out.extend(if number.is_sign_negative() { Some(b'-') } else { self.plus });
        let (digits, precision) = (out.len(), self.precision.unwrap_or(6));
        if notation != Notation::Fixed || self.is_alternate || write_fixed(out, number, precision).is_none() {
            out.extend_from_slice(
                format_magnitude(number, notation, precision, self.is_alternate).as_bytes(),
            );
        }
        number.is_finite().then_some(digits)
    }
}

fn quote(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\n' => out.extend([b'\\', byte]),
            b'\r' => out.extend(b"\\r"),
            0 => out.extend(b"\\000"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

fn convert(vm: &mut Vm, out: &mut Vec<u8>, position: usize, spec: &Spec, letter: u8) -> Res<()> {
    let start = out.len();
    let digits = match letter {
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => spec.integer(out, vm.number_arg(position)?, letter),
        b'e' | b'E' => spec.float(out, vm.number_arg(position)?, Notation::Exponent),
        b'f' => spec.float(out, vm.number_arg(position)?, Notation::Fixed),
        b'g' | b'G' => spec.float(out, vm.number_arg(position)?, Notation::General),
        b'c' => {
            out.push(i32::try_from(vm.integer_arg(position)?).unwrap_or(i32::MIN) as u8);
            spec.pad(out, start, None);
            out.truncate(start + before_nul(&out[start..]).len());
            return Ok(());
        }
        b'q' => return vm.string_arg(position).map(|text| quote(out, text.bytes())),
        b's' => {
            let text = vm.string_arg(position)?.bytes();
            // Only a long string gets past C's `sprintf`, and so keeps its zero bytes.
            let text = if spec.precision.is_none() && text.len() >= 100 { text } else { before_nul(text) };
            out.extend_from_slice(&text[..text.len().min(spec.precision.unwrap_or(usize::MAX))]);
            None
        }
        _ => return Err(vm.error([b"invalid option '%", before_nul(&[letter]), b"' to 'format'"].concat())),
    };
    if letter.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
    spec.pad(out, start, digits);
    Ok(())
}

pub(super) fn format(vm: &mut Vm) -> Res<usize> {
    let (mut rest, mut position) = (vm.string_arg(1)?.bytes(), 1);
    vm.give_built(|vm, out| {
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' || rest.first() == Some(&b'%') && rest.split_off_first().is_some() {
                out.push(byte);
                continue;
            }
            position += 1;
            if position > vm.args().len() {
                return Err(vm.argument_error(position, "no value"));
            }
            let spec = Spec::parse(&mut rest).map_err(|fault| vm.error(fault))?;
            convert(vm, out, position, &spec, rest.split_off_first().copied().unwrap_or(0))?;
            vm.check_length(out)?;
        }
        Ok(())
    })
}
