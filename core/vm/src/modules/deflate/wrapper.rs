//! What zlib (RFC 1950) and gzip (RFC 1952) put before and after compressed data.

use super::Source;
use crate::value::Res;
use crate::vm::Vm;

const METHOD_DEFLATE: u8 = 8;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const GZIP_HAS_CRC: u8 = 2;
const GZIP_HAS_EXTRA: u8 = 4;
const GZIP_HAS_NAME: u8 = 8;
const GZIP_HAS_COMMENT: u8 = 16;
const GZIP_RESERVED: u8 = 0xe0;
const ZLIB_HAS_DICTIONARY: u8 = 0x20;
pub(super) const MAX_WINDOW_BITS: u32 = 15;

/// With the module's numbers for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Raw = 1,
    Zlib,
    Gzip,
}

/// The format and the bits of its window's size, or `None` for a header that is neither zlib's nor gzip's.
pub(super) fn read_header(vm: &mut Vm, source: Source) -> Res<Option<(Format, u32)>> {
    let start @ [method, flags] = source.bytes(vm)?;
    if start == GZIP_MAGIC {
        return Ok(skip_gzip_header(vm, source)?.then_some((Format::Gzip, MAX_WINDOW_BITS)));
    }
    let window_bits = u32::from(method >> 4) + 8;
    let is_zlib = u16::from_be_bytes(start).is_multiple_of(31)
        && method & 0xf == METHOD_DEFLATE
        && window_bits <= MAX_WINDOW_BITS
        && flags & ZLIB_HAS_DICTIONARY == 0;
    Ok(is_zlib.then_some((Format::Zlib, window_bits)))
}

fn skip_gzip_header(vm: &mut Vm, source: Source) -> Res<bool> {
    if source.byte(vm)? != METHOD_DEFLATE {
        return Ok(false);
    }
    let flags = source.byte(vm)?;
    if flags & GZIP_RESERVED != 0 {
        return Ok(false);
    }
    let _time_and_origin: [u8; 6] = source.bytes(vm)?;
    if flags & GZIP_HAS_EXTRA != 0 {
        for _ in 0..u16::from_le_bytes(source.bytes(vm)?) {
            source.byte(vm)?;
        }
    }
    for text in [GZIP_HAS_NAME, GZIP_HAS_COMMENT] {
        while flags & text != 0 && source.byte(vm)? != 0 {}
    }
    if flags & GZIP_HAS_CRC != 0 {
        source.bytes::<2>(vm)?;
    }
    Ok(true)
}

impl Format {
    pub(super) fn first_checksum(self) -> u32 {
        (self == Self::Zlib).into()
    }

    pub(super) fn checksum(self, so_far: u32, bytes: &[u8]) -> u32 {
        match self {
            Self::Raw => so_far,
            Self::Zlib => {
                let mut adler = adler2::Adler32::from_checksum(so_far);
                adler.write_slice(bytes);
                adler.checksum()
            }
            Self::Gzip => {
                let mut crc = crc32fast::Hasher::new_with_initial(so_far);
                crc.update(bytes);
                crc.finalize()
            }
        }
    }

    /// Whether the trailer has this checksum. The board reads gzip's length, and does not check it.
    pub(super) fn read_trailer(self, vm: &mut Vm, source: Source, checksum: u32) -> Res<bool> {
        Ok(match self {
            Self::Raw => true,
            Self::Zlib => source.bytes(vm)? == checksum.to_be_bytes(),
            Self::Gzip => {
                source.bytes(vm)? == checksum.to_le_bytes() && source.bytes::<4>(vm).map(|_| true)?
            }
        })
    }
}
