//! The HD44780 character display behind a PCF8574, wired as on the common backpack.

// The expander's pins. The upper four are the display's D4 to D7.
const IS_DATA: u8 = 1;
const READS: u8 = 2;
const ENABLE: u8 = 4;
const BACKLIGHT: u8 = 8;

const SECOND_LINE: u8 = 0x40;

#[derive(Clone, Debug)]
pub(super) struct Hd44780 {
    columns: u8,
    rows: u8,
    port: u8,
    is_four_bit: bool,
    /// The upper half of a byte, until the lower one comes.
    half: Option<u8>,
    /// The characters, and from 128 on the patterns of a program's own.
    memory: Vec<u8>,
    address: u8,
    is_in_patterns: bool,
    has_two_lines: bool,
    is_on: bool,
    moves_right: bool,
    shifts_on_write: bool,
    /// How far the text has moved to the left.
    shift: u8,
}

impl Hd44780 {
    pub fn new(columns: u8, rows: u8) -> Self {
        Self {
            columns: columns.min(40),
            rows: rows.min(4),
            port: 0xff,
            is_four_bit: false,
            half: None,
            memory: vec![b' '; 192],
            address: 0,
            is_in_patterns: false,
            has_two_lines: false,
            is_on: false,
            moves_right: true,
            shifts_on_write: false,
            shift: 0,
        }
    }

    /// The display acts when its enable line falls.
    pub fn write(&mut self, port: u8) {
        let held = std::mem::replace(&mut self.port, port);
        if held & !port & ENABLE == 0 {
            return;
        }
        let byte = match self.half.take() {
            Some(upper) => upper | held >> 4,
            None if self.is_four_bit => return self.half = Some(held & 0xf0),
            None => held & 0xf0,
        };
        match (held & IS_DATA != 0, held & READS != 0) {
            (false, false) => self.obey(byte),
            (false, true) => {}
            (true, false) => self.store(byte),
            (true, true) => self.move_cursor(self.moves_right),
        }
    }

    /// The display is never busy.
    pub fn read(&self) -> u8 {
        if self.port & (READS | ENABLE) != READS | ENABLE {
            return self.port;
        }
        let byte = if self.port & IS_DATA != 0 { self.memory[self.place()] } else { self.address };
        self.port & (if self.half.is_some() { byte << 4 } else { byte } | 0x0f)
    }

    fn place(&self) -> usize {
        usize::from(if self.is_in_patterns { 128 + self.address % 64 } else { self.address })
    }

    fn store(&mut self, byte: u8) {
        let place = self.place();
        self.memory[place] = byte;
        self.move_cursor(self.moves_right);
        if self.shifts_on_write && !self.is_in_patterns {
            self.shift_text(self.moves_right);
        }
    }

    fn move_cursor(&mut self, right: bool) {
        let last = if self.has_two_lines { 0x67 } else { 0x4f };
        self.address = match (self.address, right) {
            (address, _) if self.is_in_patterns => (address + if right { 1 } else { 63 }) % 64,
            (0x27, true) if self.has_two_lines => SECOND_LINE,
            (SECOND_LINE, false) if self.has_two_lines => 0x27,
            (address, true) if address >= last => 0,
            (0, false) => last,
            (address, true) => address + 1,
            (address, false) => address - 1,
        };
    }

    fn shift_text(&mut self, left: bool) {
        self.shift = (self.shift + if left { 1 } else { 79 }) % 80;
    }

    fn obey(&mut self, command: u8) {
        let bit = |number: u8| command >> number & 1 != 0;
        match command {
            0 => {}
            1..=3 => {
                if command == 1 {
                    self.memory[..128].fill(b' ');
                    self.moves_right = true;
                }
                (self.address, self.is_in_patterns, self.shift) = (0, false, 0);
            }
            0x04..=0x07 => (self.moves_right, self.shifts_on_write) = (bit(1), bit(0)),
            0x08..=0x0f => self.is_on = bit(2),
            0x10..=0x17 => self.move_cursor(bit(2)),
            0x18..=0x1f => self.shift_text(!bit(2)),
            0x20..=0x3f => (self.is_four_bit, self.has_two_lines) = (!bit(4), bit(3)),
            0x40..=0x7f => (self.address, self.is_in_patterns) = (command & 0x3f, true),
            0x80.. => (self.address, self.is_in_patterns) = (command & 0x7f, false),
        }
    }

    pub fn has_backlight(&self) -> bool {
        self.port & BACKLIGHT != 0
    }

    /// The third and fourth rows go on from the first and second.
    pub fn text(&self) -> Vec<String> {
        let line_len = if self.has_two_lines { 40 } else { 80 };
        let at = |row: u8, column: u8| {
            let address = row % 2 * SECOND_LINE + (row / 2 * self.columns + column + self.shift) % line_len;
            let shows = self.is_on && (self.has_two_lines || row.is_multiple_of(2));
            if shows { character(self.memory[usize::from(address)]) } else { ' ' }
        };
        (0..self.rows).map(|row| (0..self.columns).map(|column| at(row, column)).collect()).collect()
    }
}

/// In the usual font, A00. A program's own characters, and the rarer symbols, show as a shaded box.
fn character(code: u8) -> char {
    match code {
        0x5c => '¥',
        0x20..=0x7d => code.into(),
        0x7e => '→',
        0x7f => '←',
        0xdf => '°',
        0xe4 => 'µ',
        0xf4 => 'Ω',
        0xff => '█',
        _ => '▒',
    }
}
