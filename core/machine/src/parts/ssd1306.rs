//! The SSD1306 OLED controller, on a module whose picture is upright after the commands `A1` and `C8`.

const COLUMNS: u8 = 128;
const PAGES: u8 = 8;
/// In a control byte: another one follows the next byte.
const CONTINUES: u8 = 0x80;
const IS_DATA: u8 = 0x40;

const HORIZONTAL: u8 = 0;
const VERTICAL: u8 = 1;
const BY_PAGE: u8 = 2;

/// A place that moves within a window.
#[derive(Clone, Copy, Debug)]
struct Pointer {
    at: u8,
    first: u8,
    last: u8,
}

impl Pointer {
    fn over(first: u8, last: u8) -> Self {
        Self { at: first, first, last }
    }

    /// Says whether it went back to the start.
    fn step(&mut self, size: u8) -> bool {
        let wraps = self.at == self.last;
        self.at = if wraps { self.first } else { (self.at + 1) % size };
        wraps
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ssd1306 {
    width: u8,
    height: u8,
    /// By page and then from the left. A byte is eight pixels, the lowest bit on top.
    memory: Vec<[u8; COLUMNS as usize]>,
    control: Option<u8>,
    /// A command whose arguments may be still to come.
    command: Vec<u8>,
    addressing: u8,
    column: Pointer,
    page: Pointer,
    start_line: u8,
    offset: u8,
    lines: u8,
    is_on: bool,
    is_all_lit: bool,
    is_inverted: bool,
    is_mirrored: bool,
    is_upside_down: bool,
}

impl Ssd1306 {
    pub fn new(width: u8, height: u8) -> Self {
        Self {
            width: width.min(COLUMNS),
            height,
            memory: vec![[0; COLUMNS as usize]; PAGES.into()],
            control: None,
            command: Vec::new(),
            addressing: BY_PAGE,
            column: Pointer::over(0, COLUMNS - 1),
            page: Pointer::over(0, PAGES - 1),
            start_line: 0,
            offset: 0,
            lines: 64,
            is_on: false,
            is_all_lit: false,
            is_inverted: false,
            is_mirrored: true,
            is_upside_down: true,
        }
    }

    pub fn write(&mut self, byte: u8, is_first: bool) {
        let Some(control) = self.control.filter(|_| !is_first) else {
            self.control = Some(byte);
            return;
        };
        self.control.take_if(|_| control & CONTINUES != 0);
        if control & IS_DATA != 0 { self.store(byte) } else { self.obey(byte) }
    }

    pub fn status(&self) -> u8 {
        u8::from(!self.is_on) << 6
    }

    fn store(&mut self, byte: u8) {
        let x = if self.is_mirrored { COLUMNS - 1 - self.column.at } else { self.column.at };
        self.memory[usize::from(self.page.at)][usize::from(x)] = byte;
        _ = match self.addressing {
            HORIZONTAL => self.column.step(COLUMNS) && self.page.step(PAGES),
            VERTICAL => self.page.step(PAGES) && self.column.step(COLUMNS),
            _ => self.column.step(COLUMNS),
        };
    }

    fn obey(&mut self, byte: u8) {
        self.command.push(byte);
        let arguments = match self.command[0] {
            0x20 | 0x23 | 0x81 | 0x8d | 0xa8 | 0xad | 0xd3 | 0xd5 | 0xd6 | 0xd9 | 0xda | 0xdb => 1,
            0x21 | 0x22 | 0xa3 => 2,
            0x29 | 0x2a => 5,
            0x26 | 0x27 => 6,
            _ => 0,
        };
        if self.command.len() <= arguments {
            return;
        }
        match self.command[..] {
            [low @ 0x00..=0x0f] => self.column.at = self.column.at & 0x70 | low,
            [high @ 0x10..=0x1f] => self.column.at = self.column.at & 0x0f | (high & 7) << 4,
            [0x20, mode] => self.addressing = mode & 3,
            [0x21, first, last] => self.column = Pointer::over(first % COLUMNS, last % COLUMNS),
            [0x22, first, last] => self.page = Pointer::over(first % PAGES, last % PAGES),
            [line @ 0x40..=0x7f] => self.start_line = line % 64,
            [0xa0 | 0xa1] => self.is_mirrored = byte == 0xa0,
            [0xa4 | 0xa5] => self.is_all_lit = byte == 0xa5,
            [0xa6 | 0xa7] => self.is_inverted = byte == 0xa7,
            [0xa8, last] => self.lines = last % 64 + 1,
            [0xae | 0xaf] => self.is_on = byte == 0xaf,
            [page @ 0xb0..=0xb7] => self.page.at = page % PAGES,
            [0xc0..=0xcf] => self.is_upside_down = byte & 8 == 0,
            [0xd3, offset] => self.offset = offset % 64,
            // Contrast, voltages, clocks and scrolling.
            _ => {}
        }
        self.command.clear();
    }

    /// A narrow panel shows the middle columns.
    fn is_lit(&self, x: u8, y: u8) -> bool {
        if !self.is_on || y >= self.lines {
            return false;
        }
        let y = if self.is_upside_down { self.lines - 1 - y } else { y };
        let (column, line) = (x + (COLUMNS - self.width) / 2, (y + self.start_line + self.offset) % 64);
        let is_set = self.memory[usize::from(line / 8)][usize::from(column)] >> (line % 8) & 1 != 0;
        self.is_all_lit || is_set != self.is_inverted
    }

    pub fn pixels(&self) -> Vec<String> {
        let row = |y| (0..self.width).map(|x| if self.is_lit(x, y) { '#' } else { '.' }).collect();
        (0..self.height).map(row).collect()
    }
}
