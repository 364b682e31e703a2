//! How a value is to be presented, and the `str.format` mini-language that says so.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    Center,
}

/// A format specification. For `%` formatting, start from the default and call [`Spec::set_flag`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub fill: u8,
    pub align: Align,
    /// The sign and base prefix go before the padding: `=` alignment, or the `0` flag.
    pub sign_first: bool,
    /// What stands before a number that is not negative: `+` or a space.
    pub positive_sign: Option<u8>,
    /// `#`: integers get their base prefix. The firmware ignores it for floats.
    pub alternate: bool,
    pub width: usize,
    /// The separator, `,` or `_`. The firmware groups only the zero padding of floats, not their digits.
    pub grouping: Option<u8>,
    /// `str.format` ignores it for integers, so clear it before presenting one.
    pub precision: Option<usize>,
    /// The presentation letter, or `%`.
    pub kind: Option<u8>,
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            fill: b' ',
            align: Align::Right,
            sign_first: false,
            positive_sign: None,
            alternate: false,
            width: 0,
            grouping: None,
            precision: None,
            kind: None,
        }
    }
}

/// Why a format specification is refused. It displays as the text of the firmware's `ValueError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpecError {
    #[error("invalid format specifier")]
    Invalid,
    #[error("sign not allowed in string format specifier")]
    SignOnString,
    #[error("sign not allowed with integer format specifier 'c'")]
    SignOnCharacter,
    #[error("'=' alignment not allowed in string format specifier")]
    SignFirstOnString,
}

impl Spec {
    /// Reads what follows the colon of a replacement field. `numeric` says that the value is a
    /// bool, int or float. Whether `kind` suits the value is for the caller to check, and a field
    /// with nothing after its colon prints `str(value)` instead.
    pub fn parse(text: &[u8], numeric: bool) -> Result<Self, SpecError> {
        const ALIGNMENTS: &[u8] = b"<>=^";
        // The firmware reads a C string.
        let mut rest = text.split(|&byte| byte == 0).next().unwrap_or(text);
        let fill = match rest {
            [fill, align, ..] if !ALIGNMENTS.contains(fill) && ALIGNMENTS.contains(align) => {
                rest.split_off_first().copied()
            }
            _ => None,
        };
        let align = take_one_of(&mut rest, ALIGNMENTS);
        let positive_sign = take_one_of(&mut rest, b"+- ").filter(|&sign| sign != b'-');
        let alternate = take_one_of(&mut rest, b"#").is_some();
        let zero = rest.starts_with(b"0");
        let width = take_count(&mut rest).unwrap_or(0);
        let grouping = take_one_of(&mut rest, b",_");
        let precision = take_one_of(&mut rest, b".").and_then(|_| take_count(&mut rest));
        let kind = take_one_of(&mut rest, b"bcdeEfFgGnosxX%");
        let sign_first = align.map_or(zero && numeric, |align| align == b'=');
        match kind {
            _ if !rest.is_empty() => Err(SpecError::Invalid),
            Some(b's') if positive_sign.is_some() => Err(SpecError::SignOnString),
            Some(b'c') if positive_sign.is_some() => Err(SpecError::SignOnCharacter),
            _ if sign_first && !numeric => Err(SpecError::SignFirstOnString),
            _ => {
                let fill = fill.unwrap_or(if zero { b'0' } else { b' ' });
                // Grouped zeros fill an empty string even to a width of `0`.
                let width = width.max(usize::from(zero && fill == b'0' && grouping.is_some()));
                let align = match align {
                    Some(b'^') => Align::Center,
                    Some(b'<') => Align::Left,
                    None if !numeric => Align::Left,
                    _ => Align::Right,
                };
                Ok(Self {
                    fill,
                    align,
                    sign_first,
                    positive_sign,
                    alternate,
                    width,
                    grouping,
                    precision,
                    kind,
                })
            }
        }
    }

    /// Applies a flag of `%` formatting, and says whether `byte` was one.
    /// `%s`, `%r` and `%c` pad with spaces whatever the flags, so reset `fill` for them.
    pub fn set_flag(&mut self, byte: u8) -> bool {
        match byte {
            b'-' => self.align = Align::Left,
            b'+' => self.positive_sign = Some(b'+'),
            b' ' => self.positive_sign = self.positive_sign.or(Some(b' ')),
            b'#' => self.alternate = true,
            b'0' => (self.fill, self.sign_first) = (b'0', true),
            _ => return false,
        }
        true
    }
}

fn take_one_of(text: &mut &[u8], choices: &[u8]) -> Option<u8> {
    text.first().filter(|byte| choices.contains(byte))?;
    text.split_off_first().copied()
}

/// Takes the digits of a width or precision off the start of `text`. Counts stop growing at `i32::MAX`.
pub fn take_count(text: &mut &[u8]) -> Option<usize> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let digits = text.split_off(..length).filter(|digits| !digits.is_empty())?;
    let push = |count: i32, digit: &u8| count.saturating_mul(10).saturating_add((digit - b'0').into());
    Some(digits.iter().fold(0, push) as usize)
}
