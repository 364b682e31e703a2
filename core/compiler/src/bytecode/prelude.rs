//! The header of a function's bytecode: its signature, names, line table and cells.

use super::{DecodeError, Reader, write_uint};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prelude {
    /// Slots for the locals and the value stack together.
    pub n_state: u32,
    pub n_exc_stack: u32,
    pub flags: ScopeFlags,
    /// Includes the closed-over cells, which come first and are named `*`.
    pub n_pos_args: u32,
    pub n_kwonly_args: u32,
    pub n_def_pos_args: u32,
    /// A QSTR index, as the argument names are.
    pub name: u32,
    /// Positional, then keyword-only. The slots of `*args` and then `**kwargs` follow theirs.
    pub arg_names: Vec<u32>,
    /// Code before the first entry is on line 1.
    pub lines: Vec<LineStart>,
    /// Locals to wrap in a cell on entry.
    pub cells: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScopeFlags {
    pub generator: bool,
    pub var_keywords: bool,
    pub var_args: bool,
    pub default_keywords: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineStart {
    pub offset: u32,
    pub line: u32,
}

/// The signature's numbers are interleaved: `xSSSSEAA`, then `xFSSKAED` while `x` is set.
/// For each of S, E, F, A, K and D: its position and width in the first byte, and in the later ones.
const SIGNATURE: [[(u32, u32); 2]; 6] = [
    [(3, 4), (4, 2)],
    [(2, 1), (1, 1)],
    [(0, 0), (6, 1)],
    [(0, 2), (2, 1)],
    [(0, 0), (3, 1)],
    [(0, 0), (0, 1)],
];
/// The sizes of the names and lines, and of the cells: `xIIIIIIC`.
const SIZES: [[(u32, u32); 2]; 2] = [[(1, 6); 2], [(0, 1); 2]];

fn read_interleaved<const N: usize>(
    reader: &mut Reader<'_>,
    layout: [[(u32, u32); 2]; N],
) -> Result<[u32; N], DecodeError> {
    let (mut values, mut filled) = ([0; N], [0u32; N]);
    let mut later = false;
    loop {
        let byte = u32::from(reader.byte()?);
        for field in 0..N {
            let (position, width) = layout[field][usize::from(later)];
            let bits = u64::from(byte >> position & ((1 << width) - 1)) << filled[field];
            values[field] |= i32::try_from(bits).map_err(|_| DecodeError::BadOperand)? as u32;
            filled[field] = (filled[field] + width).min(32);
        }
        if byte < 0x80 {
            return Ok(values);
        }
        later = true;
    }
}

fn write_interleaved<const N: usize>(out: &mut Vec<u8>, mut values: [u32; N], layout: [[(u32, u32); 2]; N]) {
    let mut later = false;
    loop {
        let mut byte = 0;
        for (value, places) in values.iter_mut().zip(layout) {
            let (position, width) = places[usize::from(later)];
            byte |= ((*value & ((1 << width) - 1)) << position) as u8;
            *value >>= width;
        }
        if values == [0; N] {
            return out.push(byte);
        }
        out.push(byte | 0x80);
        later = true;
    }
}

fn write_lines(out: &mut Vec<u8>, lines: &[LineStart]) {
    let mut at = LineStart { offset: 0, line: 1 };
    for &start in lines {
        while at != start {
            let (bytes, lines) = (start.offset - at.offset, start.line - at.line);
            if lines > 6 && bytes <= 0xf {
                let lines = lines.min(0x7ff);
                out.extend([(0x80 | (lines >> 8) << 4 | bytes) as u8, lines as u8]);
                at = LineStart { offset: start.offset, line: at.line + lines };
            } else {
                let (bytes, lines) = if bytes > 0x1f { (0x1f, 0) } else { (bytes, lines.min(3)) };
                out.push((lines << 5 | bytes) as u8);
                at = LineStart { offset: at.offset + bytes, line: at.line + lines };
            }
        }
    }
}

/// An entry adds bytes and lines: `0LLBBBBB`, or `1LLLBBBB LLLLLLLL`.
fn read_lines(reader: &mut Reader<'_>) -> Result<Vec<LineStart>, DecodeError> {
    let mut lines = Vec::new();
    let mut at = LineStart { offset: 0, line: 1 };
    while let Ok(first) = reader.byte().map(u32::from) {
        let (bytes, added) = if first < 0x80 {
            (first & 0x1f, first >> 5)
        } else {
            (first & 0xf, (first & 0x70) << 4 | u32::from(reader.byte()?))
        };
        at = LineStart { offset: at.offset.saturating_add(bytes), line: at.line.saturating_add(added) };
        if added > 0 {
            lines.pop_if(|last: &mut LineStart| last.offset == at.offset);
            lines.push(at);
        }
    }
    Ok(lines)
}

impl Prelude {
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        let ScopeFlags { generator, var_keywords, var_args, default_keywords } = self.flags;
        let flags = [default_keywords, var_args, var_keywords, generator];
        let flags = flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag));
        let signature = [
            self.n_state - 1,
            self.n_exc_stack,
            flags,
            self.n_pos_args,
            self.n_kwonly_args,
            self.n_def_pos_args,
        ];
        write_interleaved(out, signature, SIGNATURE);
        let mut info = Vec::with_capacity(8 + self.arg_names.len() + self.lines.len());
        [self.name].iter().chain(&self.arg_names).for_each(|&name| write_uint(&mut info, name));
        write_lines(&mut info, &self.lines);
        write_interleaved(out, [info.len() as u32, self.cells.len() as u32], SIZES);
        out.extend(info);
        out.extend(&self.cells);
    }

    /// Splits a function's bytecode into its prelude and its instructions.
    pub fn decode(bytecode: &[u8]) -> Result<(Self, &[u8]), DecodeError> {
        let mut reader = Reader::new(bytecode);
        let [last_slot, n_exc_stack, flags, n_pos_args, n_kwonly_args, n_def_pos_args] =
            read_interleaved(&mut reader, SIGNATURE)?;
        let [info_size, cell_count] = read_interleaved(&mut reader, SIZES)?;
        let mut info = Reader::new(reader.take(info_size as usize)?);
        let prelude = Self {
            n_state: last_slot + 1,
            n_exc_stack,
            flags: ScopeFlags {
                generator: flags & 1 != 0,
                var_keywords: flags & 2 != 0,
                var_args: flags & 4 != 0,
                default_keywords: flags & 8 != 0,
            },
            n_pos_args,
            n_kwonly_args,
            n_def_pos_args,
            name: info.uint()?,
            arg_names: (0..n_pos_args + n_kwonly_args).map(|_| info.uint()).collect::<Result<_, _>>()?,
            lines: read_lines(&mut info)?,
            cells: reader.take(cell_count as usize)?.to_vec(),
        };
        Ok((prelude, reader.rest()))
    }
}
