//! Pixels in each of the formats.

use std::ops::Range;

use crate::heap::Span;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// In the order of the module's numbers for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    MonoVlsb,
    Rgb565,
    Gs4Hmsb,
    MonoHlsb,
    MonoHmsb,
    Gs2Hmsb,
    Gs8,
}

impl Format {
    fn numbered(number: u32) -> Option<Self> {
        use Format::*;
        [MonoVlsb, Rgb565, Gs4Hmsb, MonoHlsb, MonoHmsb, Gs2Hmsb, Gs8].get(number as usize).copied()
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        match self {
            Self::MonoVlsb | Self::MonoHlsb | Self::MonoHmsb => 1,
            Self::Gs2Hmsb => 2,
            Self::Gs4Hmsb => 4,
            Self::Gs8 => 8,
            Self::Rgb565 => 16,
        }
    }
}

/// The object whose bytes hold the pixels.
pub(super) const OWNER: u8 = 1;
const ADDRESS: u8 = 2;
/// Each of these has two 16-bit halves.
const WIDTH_AND_HEIGHT: u8 = 3;
const STRIDE_AND_FORMAT: u8 = 4;

#[derive(Clone, Copy)]
pub(super) struct Canvas {
    address: u32,
    pub(super) width: i64,
    pub(super) height: i64,
    /// Pixels from one row to the next.
    stride: u32,
    format: Format,
}

impl Canvas {
    #[inline]
    pub(super) fn of(vm: &Vm, this: Value) -> Self {
        let this = vm.native_part(this);
        let [size, layout] = [WIDTH_AND_HEIGHT, STRIDE_AND_FORMAT].map(|field| vm.mem.word(this, field));
        Self {
            address: vm.mem.word(this, ADDRESS),
            width: (size & 0xffff).into(),
            height: (size >> 16).into(),
            stride: layout & 0xffff,
            format: Format::numbered(layout >> 16).unwrap_or(Format::MonoVlsb),
        }
    }

    /// From four or five arguments: the buffer, which `bytes_of` opens, width, height, format and stride.
    pub(super) fn parse(vm: &mut Vm, args: &[Value], bytes_of: fn(&mut Vm, Value) -> Res<Span>) -> Res<Self> {
        let [width, height, format] = super::numbers(vm, args)?;
        let stride = args.get(4).map_or(Ok(width), |&stride| vm.to_int(stride).map(i64::from))?;
        if !(1..=0xffff).contains(&height) || !(1..=stride).contains(&width) || stride > 0xffff {
            return Err(vm.bare_error(types::VALUE_ERROR));
        }
        let format = Format::numbered(format as u32).ok_or_else(|| vm.value_error("invalid format"))?;
        // A line is a row of pixels, or a band of eight rows. The last needs no padding up to the stride.
        let (lines, bits) = match format {
            Format::MonoVlsb => ((height as u64).div_ceil(8), 8),
            _ => (height as u64, u64::from(format.bits())),
        };
        let [line_bytes, last_bytes] = [stride, width].map(|pixels| (pixels as u64 * bits).div_ceil(8));
        let bytes = bytes_of(vm, args[0])?;
        if (lines - 1) * line_bytes + last_bytes > bytes.len.into() {
            return Err(vm.bare_error(types::VALUE_ERROR));
        }
        Ok(Self {
            address: bytes.address,
            width,
            height,
            stride: (line_bytes * 8 / bits) as u32 & 0xffff,
            format,
        })
    }

    pub(super) fn to_object(self, vm: &mut Vm, owner: Value) -> Res {
        let size = Value((self.width | self.height << 16) as u32);
        let layout = Value(self.stride | (self.format as u32) << 16);
        vm.new_object([types::FRAME_BUFFER, owner, Value(self.address), size, layout])
    }

    #[inline(always)]
    pub(super) fn contains(self, x: i64, y: i64) -> bool {
        (0..self.width).contains(&x) && (0..self.height).contains(&y)
    }

    /// The address of a pixel's first byte, and of its lowest bit in that.
    #[inline(always)]
    fn locate(self, x: i64, y: i64) -> (u32, u32) {
        let (x, y) = (x as u32, y as u32);
        let index = y.wrapping_mul(self.stride).wrapping_add(x);
        let (offset, shift) = match self.format {
            Format::MonoVlsb => ((y / 8).wrapping_mul(self.stride).wrapping_add(x), y % 8),
            Format::MonoHlsb => (index / 8, 7 - x % 8),
            Format::MonoHmsb => (index / 8, x % 8),
            Format::Gs2Hmsb => (index / 4, x % 4 * 2),
            Format::Gs4Hmsb => (index / 2, 4 - x % 2 * 4),
            Format::Gs8 => (index, 0),
            Format::Rgb565 => (index.wrapping_mul(2), 0),
        };
        (self.address.wrapping_add(offset), shift)
    }

    /// The pixel need not be on the canvas: the board does not check a palette's.
    #[inline(always)]
    pub(super) fn get(self, vm: &Vm, x: i64, y: i64) -> i64 {
        let (address, shift) = self.locate(x, y);
        let first = vm.mem.byte(address);
        match self.format.bits() {
            16 => u16::from_le_bytes([first, vm.mem.byte(address.wrapping_add(1))]).into(),
            bits => i64::from(first >> shift) & ((1 << bits) - 1),
        }
    }

    /// Does nothing off the canvas.
    #[inline(always)]
    pub(super) fn plot(self, vm: &mut Vm, x: i64, y: i64, color: i64) {
        if !self.contains(x, y) {
            return;
        }
        let (address, shift) = self.locate(x, y);
        let (mask, color) = match self.format.bits() {
            16 => return vm.mem.write_bytes(address, &(color as u16).to_le_bytes()),
            1 => (1, u8::from(color != 0)),
            bits => (0xff >> (8 - bits), color as u8),
        };
        vm.mem.set_byte(address, vm.mem.byte(address) & !(mask << shift) | (color & mask) << shift);
    }

    /// The columns and rows of a rectangle that are on the canvas.
    pub(super) fn clip(self, [x, y, width, height]: [i64; 4]) -> [Range<i64>; 2] {
        [x.max(0)..(x + width).min(self.width), y.max(0)..(y + height).min(self.height)]
    }

    pub(super) fn fill(self, vm: &mut Vm, rectangle: [i64; 4], color: i64) -> Res<()> {
        let [columns, rows] = self.clip(rectangle);
        if columns.is_empty() {
            return Ok(());
        }
        let count = (columns.end - columns.start) as usize;
        for y in rows {
            let (address, shift) = self.locate(columns.start, y);
            match self.format {
                Format::MonoVlsb => {
                    let (kept, bit) = (!(1 << shift), u8::from(color != 0) << shift);
                    vm.mem
                        .bytes_mut(Span::new(address, count))
                        .iter_mut()
                        .for_each(|byte| *byte = *byte & kept | bit);
                }
                Format::Gs8 => vm.mem.bytes_mut(Span::new(address, count)).fill(color as u8),
                Format::Rgb565 => {
                    vm.mem
                        .bytes_mut(Span::new(address, 2 * count))
                        .as_chunks_mut()
                        .0
                        .fill((color as u16).to_le_bytes());
                }
                _ => columns.clone().for_each(|x| self.plot(vm, x, y, color)),
            }
            vm.charge_bytes(count)?;
        }
        Ok(())
    }
}
