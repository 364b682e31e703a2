//! Byte offsets as lines and columns. A line ends at LF, CRLF or CR, as on the board and in LSP.

use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Char,
}

impl Unit {
    fn count_before(self, text: &Rope, char_index: usize) -> usize {
        match self {
            Unit::Utf8 => text.char_to_byte(char_index),
            Unit::Utf16 => text.char_to_utf16_cu(char_index),
            Unit::Char => char_index,
        }
    }

    fn char_at(self, text: &Rope, count: usize) -> usize {
        match self {
            Unit::Utf8 => text.byte_to_char(count),
            Unit::Utf16 => text.utf16_cu_to_char(count),
            Unit::Char => count,
        }
    }
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

/// Where a byte offset is. An offset past the end means the end.
pub fn locate(text: &Rope, offset: usize, unit: Unit) -> LineColumn {
    let index = text.byte_to_char(offset.min(text.len_bytes()));
    let line = text.char_to_line(index);
    let column = unit.count_before(text, index) - unit.count_before(text, text.line_to_char(line));
    LineColumn { line, column }
}

/// Does what [`locate`] does, faster for offsets that each come a little after the last.
pub fn walker(text: &Rope, unit: Unit) -> impl FnMut(usize) -> LineColumn {
    /// Past this many bytes, a search of the rope is quicker.
    const NEAR: usize = 256;

    let (mut at, mut place, mut bytes) = (0, LineColumn { line: 0, column: 0 }, text.bytes().peekable());
    move |offset| {
        let offset = offset.min(text.len_bytes());
        if !(at..at + NEAR).contains(&offset) {
            (at, place, bytes) = (offset, locate(text, offset, unit), text.bytes_at(offset).peekable());
        }
        for _ in std::mem::replace(&mut at, offset)..offset {
            match (bytes.next(), unit) {
                (Some(b'\r'), _) if bytes.peek() == Some(&b'\n') => place.column += 1,
                (Some(b'\r' | b'\n'), _) => place = LineColumn { line: place.line + 1, column: 0 },
                (Some(0x80..0xC0), Unit::Utf16 | Unit::Char) => {}
                (Some(0xF0..), Unit::Utf16) => place.column += 2,
                _ => place.column += 1,
            }
        }
        place
    }
}

/// The index of the character at a place. A place past the end of its line, or of the text, means that end.
pub fn char_index(text: &Rope, place: LineColumn, unit: Unit) -> usize {
    if place.line >= text.len_lines() {
        return text.len_chars();
    }
    let start = unit.count_before(text, text.line_to_char(place.line));
    let end = unit.count_before(text, line_end(text, place.line));
    unit.char_at(text, start.saturating_add(place.column).min(end))
}

/// The character index at which a line's content ends, before its line break.
pub fn line_end(text: &Rope, line: usize) -> usize {
    let content = text.line(line);
    let breaks = content.chars_at(content.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n'));
    text.line_to_char(line) + content.len_chars() - breaks.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lf_crlf_and_cr_end_a_line() {
        let text = Rope::from_str("a\nb\r\nc\rd\x0c\x0b\u{85}\u{2028}\u{2029}e");
        assert_eq!(locate(&text, text.len_bytes(), Unit::Char), LineColumn { line: 3, column: 7 });
    }

    #[test]
    fn columns_count_the_chosen_unit() {
        let text = Rope::from_str("\né😀x");
        for (unit, column) in [(Unit::Utf8, 6), (Unit::Utf16, 3), (Unit::Char, 2)] {
            let place = LineColumn { line: 1, column };
            assert_eq!(locate(&text, 7, unit), place);
            assert_eq!(char_index(&text, place, unit), 3);
        }
    }

    #[test]
    fn walking_agrees_with_searching() {
        let source = "a\r\né😀\r\r\n\nx€ ".repeat(30);
        let (text, offsets) = (Rope::from_str(&source), Vec::from_iter(source.char_indices().map(|it| it.0)));
        for unit in [Unit::Utf8, Unit::Utf16, Unit::Char] {
            let mut walk = walker(&text, unit);
            for &offset in [1, 7, 200].iter().flat_map(|&step| offsets.iter().step_by(step)).chain(&[9999]) {
                assert_eq!(walk(offset), locate(&text, offset, unit));
            }
        }
    }

    #[test]
    fn places_out_of_range_are_clamped() {
        let text = Rope::from_str("a😀\r\nb");
        let index = |line, column| char_index(&text, LineColumn { line, column }, Unit::Utf16);
        assert_eq!(index(0, 2), 1, "the middle of a surrogate pair");
        assert_eq!(index(0, usize::MAX), 2, "never between CR and LF");
        assert_eq!(index(9, 0), 5);
    }
}
