//! Offsets to lines and back. A line ends at LF, CRLF or a lone CR, as on the board and in LSP.

use text_size::TextSize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineIndex {
    starts: Vec<TextSize>,
}

impl LineIndex {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        Self { starts: [0].into_iter().chain(ends.map(|at| at as u32 + 1)).map(TextSize::new).collect() }
    }

    pub fn line_count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line(&self, offset: TextSize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// Where a line, counted from 0, starts.
    pub fn line_start(&self, line: u32) -> Option<TextSize> {
        self.starts.get(line as usize).copied()
    }
}
