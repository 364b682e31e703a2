//! The buffers of `ws2812.newBuffer`.

use super::modules::Module;
use crate::heap::{Gc, Userdata};
use crate::value::Value;
use crate::vm::{Res, Vm};

const LOGICAL: i32 = 0;
const CIRCULAR: i32 = 1;

pub(super) const COMMON: &[Module] = &[
    Module {
        path: "ws2812",
        functions: &[("newBuffer", new_buffer)],
        constants: &[("SHIFT_LOGICAL", LOGICAL), ("SHIFT_CIRCULAR", CIRCULAR)],
    },
    Module {
        path: "Pixels",
        functions: &[
            ("size", |vm| this(vm).and_then(|(_, count, _)| vm.give(count))),
            ("dump", |vm| this(vm).and_then(|(this, ..)| vm.give_string(&this.held::<Pixels>().bytes))),
            ("get", get),
            ("set", set),
            ("fill", fill),
            ("fade", fade),
            ("shift", shift),
        ],
        constants: &[],
    },
];

struct Pixels {
    bytes: Vec<u8>,
    /// The bytes of one pixel.
    width: usize,
}

/// The bytes of a string or a buffer.
pub(super) fn colors(value: Value) -> Option<Vec<u8>> {
    let of_buffer = || Some(value.get::<Userdata>()?.data::<Pixels>()?.bytes.clone());
    value.string().map(|text| text.bytes().to_vec()).or_else(of_buffer)
}

fn new_buffer(vm: &mut Vm) -> Res<usize> {
    let (count, width) = (vm.int_arg(1)?, vm.int_arg(2)?);
    vm.require(count > 0, 1, "should be a positive integer")?;
    vm.require(width > 0, 2, "should be a positive integer")?;
    let length = (count as usize).saturating_mul(width as usize);
    vm.make_room(length)?;
    let buffer = vm.new_object("Pixels", Pixels { bytes: vec![0; length], width: width as usize });
    // The heap does not count what is inside a userdata, so an empty list takes about that room.
    let room = vm.heap.table(length / 10, 0).into();
    vm.attach(buffer, room);
    vm.give(buffer)
}

/// With the count of its pixels and their width.
fn this(vm: &mut Vm) -> Res<(Gc<Userdata>, usize, usize)> {
    let this = vm.userdata_arg::<Pixels>(1, "pixbuf.buf")?;
    let Pixels { bytes, width } = &*this.held();
    Ok((this, bytes.len() / width, *width))
}

/// From 0.
fn index(vm: &mut Vm, count: usize) -> Res<usize> {
    let index = (vm.int_arg(2)? as usize).wrapping_sub(1);
    vm.require(index < count, 2, "index out of range").map(|()| index)
}

fn color_arguments(vm: &mut Vm, first: usize, width: usize) -> Res<Vec<u8>> {
    (first..first + width).map(|position| Ok(vm.int_arg(position)? as u8)).collect()
}

fn get(vm: &mut Vm) -> Res<usize> {
    let (this, count, width) = this(vm)?;
    let start = index(vm, count)? * width;
    vm.require(vm.has_room_for(width), 1, "too many colors")?;
    vm.give_each(this.held::<Pixels>().bytes[start..][..width].iter().map(|&byte| byte.into()))
}

fn set(vm: &mut Vm) -> Res<usize> {
    let (this, count, width) = this(vm)?;
    let start = index(vm, count)? * width;
    let bytes = match (vm.arg(3).table(), vm.arg(3).string()) {
        (Some(list), _) => (1..=width)
            .map(|place| list.get(place.into()).number().unwrap_or_default() as i64 as u8)
            .collect(),
        (_, Some(text)) => text.bytes().to_vec(),
        _ => color_arguments(vm, 3, width)?,
    };
    if start + bytes.len() > count * width {
        return Err(vm.error("string size will exceed strip length"));
    } else if !bytes.len().is_multiple_of(width) {
        return Err(vm.error("string does not contain whole LEDs"));
    }
    this.held::<Pixels>().bytes[start..][..bytes.len()].copy_from_slice(&bytes);
    vm.give(this)
}

fn fill(vm: &mut Vm) -> Res<usize> {
    let (this, count, width) = this(vm)?;
    vm.require(vm.args().len() == 1 + width, 1, "need as many values as colors per pixel")?;
    this.held::<Pixels>().bytes = color_arguments(vm, 2, width)?.repeat(count);
    vm.give(this)
}

fn fade(vm: &mut Vm) -> Res<usize> {
    // The two firmwares number the directions the other way round.
    let out = vm.is_esp8266().into();
    let ((this, ..), factor, dims) = (this(vm)?, vm.int_arg(2)?, vm.int_or(3, out)? == out);
    vm.require(factor > 0, 2, "fade value should be a strictly positive int")?;
    for byte in &mut this.held::<Pixels>().bytes {
        let level = i32::from(*byte);
        *byte = if dims { level / factor } else { level.saturating_mul(factor).min(255) } as u8;
    }
    Ok(0)
}

fn shift(vm: &mut Vm) -> Res<usize> {
    let ((this, count, width), by, kind) = (this(vm)?, vm.int_arg(2)?, vm.int_or(3, LOGICAL)?);
    let place = |given: i32| {
        if given < 0 { (count + 1).saturating_add_signed(given as isize) } else { given as usize }
    };
    let (first, last) = (place(vm.int_or(4, 1)?), place(vm.int_or(5, -1)?).min(count));
    vm.require(matches!(kind, LOGICAL | CIRCULAR), 3, "invalid shift type")?;
    vm.require(first >= 1, 4, "start position must be >= 1")?;
    vm.require(last >= first, 5, "end position must be >= start")?;
    vm.require(by.unsigned_abs() as usize <= last - first + 1, 2, "shifting more than sliced window")?;
    let bytes = &mut this.held::<Pixels>().bytes[(first - 1) * width..last * width];
    let (moved, length) = (by.unsigned_abs() as usize * width, bytes.len());
    bytes.rotate_right(if by < 0 { length - moved } else { moved });
    if kind == LOGICAL {
        bytes[if by < 0 { length - moved..length } else { 0..moved }].fill(0);
    }
    Ok(0)
}
