//! The 32-bit encodings of loads and stores.

use super::Bits;
use crate::Width::{Byte, Half, Word};
use crate::instruction::{Block, Instruction as I, Offset, Place};

const WIDTHS: [crate::Width; 3] = [Byte, Half, Word];

fn indexed(is_before: bool, moves_base: bool, distance: i16) -> Option<Offset> {
    match (is_before, moves_base) {
        (true, false) => Some(Offset::Plain(distance)),
        (true, true) => Some(Offset::Before(distance)),
        (false, true) => Some(Offset::After(distance)),
        (false, false) => None,
    }
}

pub(super) fn single(bits: Bits) -> Option<I> {
    let (base, t, is_signed, loads) = (bits.reg(16), bits.reg(12), bits.has(24), bits.has(20));
    let width = *WIDTHS.get(bits.at(22, 21) as usize)?;
    let offset = if base == 15 || bits.has(23) {
        Offset::Plain(bits.toward(23, bits.at(11, 0)))
    } else if bits.has(11) {
        indexed(bits.has(10), bits.has(8), bits.toward(9, bits.at(7, 0)))?
    } else {
        (bits.at(10, 6) == 0).then(|| Offset::Index(bits.reg(0), bits.at(5, 4) as u8))?
    };
    let at = Place { base, offset };
    match (loads, width) {
        (false, _) => (!is_signed && base != 15).then_some(I::Store { width, t, at }),
        (true, Word) if is_signed => None,
        // A hint to preload.
        (true, Byte | Half) if t == 15 => Some(I::Nop),
        (true, _) => Some(I::Load { width, is_signed, t, at }),
    }
}

/// Also the exclusive accesses and the table branches, which share their first bits.
pub(super) fn several(bits: Bits) -> Option<I> {
    let (base, t, loads, words) = (bits.reg(16), bits.reg(12), bits.has(20), bits.at(7, 0) * 4);
    if !bits.has(22) {
        let block = Block { base, is_below: bits.has(24), moves_base: bits.has(21) };
        let list = bits.0 as u16;
        return (bits.has(24) != bits.has(23) && list != 0).then_some(I::Multiple { loads, list, block });
    }
    if let Some(offset) = indexed(bits.has(24), bits.has(21), bits.toward(23, words)) {
        return Some(I::Pair { loads, t: [t, bits.reg(8)], at: Place { base, offset } });
    }
    let (width, status, distance) = match bits.at(7, 4) {
        _ if !bits.has(23) => (Word, bits.reg(8), words as i16),
        size @ (0 | 1) if loads => {
            return Some(I::Table { width: WIDTHS[size as usize], n: base, m: bits.reg(0) });
        }
        size @ (4 | 5) => (WIDTHS[size as usize - 4], bits.reg(0), 0),
        _ => return None,
    };
    let at = Place { base, offset: Offset::Plain(distance) };
    Some(if loads { I::LoadExclusive { width, t, at } } else { I::StoreExclusive { width, status, t, at } })
}
