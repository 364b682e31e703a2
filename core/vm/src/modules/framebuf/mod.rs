//! The `framebuf` module.

mod canvas;
mod font;
mod shapes;

use self::canvas::{Canvas, Format, OWNER};
use self::shapes::{Ellipse, Point};
use crate::heap::Span;
use crate::native::{Member, Members};
use crate::objects::array::{ByteOrder, Item};
use crate::types::{self, Buffer, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(FrameBuffer), types::FRAME_BUFFER),
    Member::function(q!(FrameBuffer1), 3..=4, |vm, args| {
        let format = Value::small(Format::MonoVlsb as i32);
        construct(vm, &[args[0], args[1], args[2], format, *args.get(3).unwrap_or(&args[1])])
    }),
    Member::constant(q!(MVLSB), Value::small(Format::MonoVlsb as i32)),
    Member::constant(q!(MONO_VLSB), Value::small(Format::MonoVlsb as i32)),
    Member::constant(q!(RGB565), Value::small(Format::Rgb565 as i32)),
    Member::constant(q!(GS2_HMSB), Value::small(Format::Gs2Hmsb as i32)),
    Member::constant(q!(GS4_HMSB), Value::small(Format::Gs4Hmsb as i32)),
    Member::constant(q!(GS8), Value::small(Format::Gs8 as i32)),
    Member::constant(q!(MONO_HLSB), Value::small(Format::MonoHlsb as i32)),
    Member::constant(q!(MONO_HMSB), Value::small(Format::MonoHmsb as i32)),
]];

pub(crate) const FRAME_BUFFER: TypeDef = TypeDef {
    construct: Some(|vm, _, args| args.only_positional(vm, 4..=5).and_then(|args| construct(vm, args))),
    buffer: Some(|vm, this| {
        let owner = Some(vm.mem.field(this, OWNER)).filter(|&owner| !is_frame_buffer(vm, owner));
        let nothing = Buffer { span: Span::default(), typecode: b'B', writable: false };
        owner.and_then(|owner| vm.buffer_of(owner)).unwrap_or(nothing)
    }),
    members: &[&[
        Member::function(q!(fill), 2..=2, |vm, args| {
            let ([color], canvas) = (numbers(vm, args)?, Canvas::of(vm, args[0]));
            canvas.fill(vm, [0, 0, canvas.width, canvas.height], color).map(none)
        }),
        Member::function(q!(fill_rect), 6..=6, |vm, args| {
            let [rectangle @ .., color] = numbers::<5>(vm, args)?;
            Canvas::of(vm, args[0]).fill(vm, rectangle, color).map(none)
        }),
        Member::function(q!(pixel), 3..=4, pixel),
        Member::function(q!(hline), 5..=5, |vm, args| {
            let [x, y, width, color] = numbers(vm, args)?;
            Canvas::of(vm, args[0]).fill(vm, [x, y, width, 1], color).map(none)
        }),
        Member::function(q!(vline), 5..=5, |vm, args| {
            let [x, y, height, color] = numbers(vm, args)?;
            Canvas::of(vm, args[0]).fill(vm, [x, y, 1, height], color).map(none)
        }),
        Member::function(q!(rect), 6..=7, rect),
        Member::function(q!(line), 6..=6, |vm, args| {
            let [x1, y1, x2, y2, color] = numbers(vm, args)?;
            shapes::line(vm, Canvas::of(vm, args[0]), [x1, y1], [x2, y2], color).map(none)
        }),
        Member::function(q!(ellipse), 6..=8, ellipse),
        Member::function(q!(poly), 5..=6, poly),
        Member::function(q!(blit), 4..=6, blit),
        Member::function(q!(scroll), 3..=3, scroll),
        Member::function(q!(text), 4..=5, text),
    ]],
    ..TypeDef::named(q!(FrameBuffer))
};

fn none((): ()) -> Value {
    Value::NONE
}

/// The integers that follow the first argument.
#[inline]
fn numbers<const N: usize>(vm: &mut Vm, args: &[Value]) -> Res<[i64; N]> {
    let mut numbers = [0; N];
    for (number, &argument) in numbers.iter_mut().zip(&args[1..]) {
        *number = vm.to_int(argument)?.into();
    }
    Ok(numbers)
}

fn flag(vm: &mut Vm, args: &[Value], place: usize) -> Res<bool> {
    args.get(place).map_or(Ok(false), |&flag| vm.truth(flag))
}

fn is_frame_buffer(vm: &Vm, value: Value) -> bool {
    std::ptr::eq(vm.slots_of(vm.native_part(value)), types::def(types::FRAME_BUFFER))
}

fn construct(vm: &mut Vm, args: &[Value]) -> Res {
    // An owner is never a frame buffer itself, so finding the bytes takes one step.
    let owner =
        if is_frame_buffer(vm, args[0]) { vm.mem.field(vm.native_part(args[0]), OWNER) } else { args[0] };
    Canvas::parse(vm, args, Vm::to_writable)?.to_object(vm, owner)
}

fn pixel(vm: &mut Vm, args: &[Value]) -> Res {
    let ([x, y], canvas) = (numbers(vm, args)?, Canvas::of(vm, args[0]));
    match args.get(3) {
        _ if !canvas.contains(x, y) => Ok(Value::NONE),
        Some(&color) => vm.to_int(color).map(|color| canvas.plot(vm, x, y, color.into())).map(none),
        None => Ok(Value::small(canvas.get(vm, x, y) as i32)),
    }
}

fn rect(vm: &mut Vm, args: &[Value]) -> Res {
    let ([x, y, width, height, color], canvas) = (numbers(vm, args)?, Canvas::of(vm, args[0]));
    let sides =
        [[x, y, width, 1], [x, y + height - 1, width, 1], [x, y, 1, height], [x + width - 1, y, 1, height]];
    let parts = if flag(vm, args, 6)? { &[[x, y, width, height]][..] } else { &sides };
    parts.iter().try_for_each(|&part| canvas.fill(vm, part, color)).map(none)
}

fn ellipse(vm: &mut Vm, args: &[Value]) -> Res {
    let [x, y, x_radius, y_radius, color] = numbers(vm, args)?;
    let is_filled = flag(vm, args, 6)?;
    let quadrants = args.get(7).map_or(Ok(0xf), |&quadrants| vm.to_int(quadrants))?;
    let ellipse = Ellipse { center: [x, y], radii: [x_radius, y_radius], is_filled, quadrants };
    ellipse.draw(vm, Canvas::of(vm, args[0]), color).map(none)
}

fn poly(vm: &mut Vm, args: &[Value]) -> Res {
    let origin = numbers(vm, args)?;
    let corners = corners(vm, args[3])?;
    if corners.is_empty() {
        return Ok(Value::NONE);
    }
    let color = vm.to_int(args[4])?.into();
    let draw = if flag(vm, args, 5)? { shapes::fill } else { shapes::outline };
    draw(vm, Canvas::of(vm, args[0]), origin, &corners, color).map(none)
}

fn corners(vm: &mut Vm, array: Value) -> Res<Vec<Point>> {
    let Buffer { span, typecode, .. } = vm.to_buffer(array)?;
    let item = Item::of(typecode).ok_or_else(|| vm.bad_typecode())?;
    let (size, count) = (item.size() as u32, span.len as usize / item.size() / 2);
    if count * size_of::<Point>() > vm.text_limit() {
        return Err(vm.out_of_memory(count * size_of::<Point>()));
    }
    let mut coordinate = |place: u32| {
        vm.scoped(|vm| {
            let number = item.read(vm, span.address.wrapping_add(place * size), ByteOrder::Little)?;
            vm.to_int(number).map(i64::from)
        })
    };
    (0..count as u32).map(|corner| Ok([coordinate(2 * corner)?, coordinate(2 * corner + 1)?])).collect()
}

/// A frame buffer, or a tuple or list of the arguments for one, whose bytes may be read-only.
fn readable(vm: &mut Vm, source: Value) -> Res<Canvas> {
    if is_frame_buffer(vm, source) {
        return Ok(Canvas::of(vm, source));
    }
    let args = vm.to_items(source)?;
    if !(4..=5).contains(&args.len) {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    let args = [0, 1, 2, 3, if args.len == 5 { 4 } else { 1 }].map(|place| vm.mem.item(args.address, place));
    Canvas::parse(vm, &args, |vm, bytes| Ok(vm.to_buffer(bytes)?.span))
}

fn blit(vm: &mut Vm, args: &[Value]) -> Res {
    let (canvas, source) = (Canvas::of(vm, args[0]), readable(vm, args[1])?);
    let [left, top] = numbers(vm, &args[1..])?;
    let key = args.get(4).map_or(Ok(-1), |&key| vm.to_int(key))?.into();
    let palette = args.get(5).and_then(|palette| palette.given()).map(|it| readable(vm, it)).transpose()?;
    let [columns, rows] = canvas.clip([left, top, source.width, source.height]);
    for y in rows {
        for x in columns.clone() {
            let color = source.get(vm, x - left, y - top);
            let color = palette.map_or(color, |palette| palette.get(vm, color, 0));
            if color != key {
                canvas.plot(vm, x, y, color);
            }
        }
        vm.charge_bytes(columns.clone().count())?;
    }
    Ok(Value::NONE)
}

/// What is uncovered keeps its old pixels.
fn scroll(vm: &mut Vm, args: &[Value]) -> Res {
    let ([right, down], canvas) = (numbers(vm, args)?, Canvas::of(vm, args[0]));
    let [columns, rows] = canvas.clip([right, down, canvas.width, canvas.height]);
    // Going against the movement reads each pixel before it is overwritten.
    let against = |range: std::ops::Range<i64>, step: i64| {
        range.clone().map(move |place| if step < 0 { place } else { range.start + range.end - 1 - place })
    };
    for y in against(rows, down) {
        for x in against(columns.clone(), right) {
            canvas.plot(vm, x, y, canvas.get(vm, x - right, y - down));
        }
        vm.charge_bytes(columns.clone().count())?;
    }
    Ok(Value::NONE)
}

/// Draws a glyph for each byte, up to the first zero.
fn text(vm: &mut Vm, args: &[Value]) -> Res {
    let (canvas, text) = (Canvas::of(vm, args[0]), vm.to_text(args[1])?);
    let [left, top] = numbers(vm, &args[1..])?;
    let color = args.get(4).map_or(Ok(1), |&color| vm.to_int(color))?.into();
    for (place, left) in (0..text.len).zip((left..canvas.width).step_by(8)) {
        let byte @ 1.. = vm.mem.byte(text.address.wrapping_add(place)) else { break };
        for (x, column) in (left..).zip(font::columns(byte)) {
            (0..8).filter(|row| column >> row & 1 != 0).for_each(|row| canvas.plot(vm, x, top + row, color));
        }
        vm.tick()?;
    }
    Ok(Value::NONE)
}
