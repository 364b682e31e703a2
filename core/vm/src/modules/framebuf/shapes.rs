//! Lines, ellipses and polygons, which must light the very pixels that the firmware's do.

use std::num::Wrapping;

use super::canvas::Canvas;
use crate::value::Res;
use crate::vm::Vm;

pub(super) type Point = [i64; 2];

/// Bresenham's line, in which a tie steps aside early.
pub(super) fn line(vm: &mut Vm, canvas: Canvas, from: Point, to: Point, color: i64) -> Res<()> {
    let [lengths, steps] = [i64::abs, i64::signum].map(|part| [0, 1].map(|axis| part(to[axis] - from[axis])));
    let (major, minor) = if lengths[1] > lengths[0] { (1, 0) } else { (0, 1) };
    let (mut point, mut error) = (from, -lengths[major]);
    for _ in 0..=lengths[major] {
        canvas.plot(vm, point[0], point[1], color);
        point[major] += steps[major];
        error += 2 * lengths[minor];
        if error >= 0 {
            point[minor] += steps[minor];
            error -= 2 * lengths[major];
        }
        vm.tick()?;
    }
    Ok(())
}

pub(super) struct Ellipse {
    pub(super) center: Point,
    pub(super) radii: Point,
    pub(super) is_filled: bool,
    /// A bit for each, anticlockwise from the upper right.
    pub(super) quadrants: i32,
}

impl Ellipse {
    pub(super) fn draw(&self, vm: &mut Vm, canvas: Canvas, color: i64) -> Res<()> {
        if self.radii == [0, 0] {
            return self.mirror(vm, canvas, [0, 0], color);
        }
        let [wide, tall] = self.radii;
        arc(wide, tall, |x, y| self.mirror(vm, canvas, [x, y], color))?;
        arc(tall, wide, |y, x| self.mirror(vm, canvas, [x, y], color))
    }

    fn mirror(&self, vm: &mut Vm, canvas: Canvas, [x, y]: Point, color: i64) -> Res<()> {
        let [center_x, center_y] = self.center;
        for (quadrant, [right, down]) in [[1, -1], [-1, -1], [-1, 1], [1, 1]].into_iter().enumerate() {
            let (edge, row) = (center_x + right * x, center_y + down * y);
            match (self.quadrants >> quadrant & 1, self.is_filled) {
                (0, _) => {}
                (_, true) => {
                    canvas.fill(vm, [if right > 0 { center_x } else { edge }, row, x + 1, 1], color)?
                }
                (_, false) => canvas.plot(vm, edge, row, color),
            }
        }
        vm.tick()
    }
}

/// Kennedy's walk from the end of the radius `a`, sideways until the slope passes one, in the board's 32 bits.
fn arc(a: i64, b: i64, mut visit: impl FnMut(i64, i64) -> Res<()>) -> Res<()> {
    let [a, b, zero, one, two] = [a, b, 0, 1, 2].map(|number| Wrapping(number as i32));
    let (mut along, mut across, mut error) = (a, zero, zero);
    while two * b * b * along >= two * a * a * across {
        visit(along.0.into(), across.0.into())?;
        error += a * a * (two * across + one);
        across += one;
        let inward = b * b * (one - two * along);
        if two * error + inward > zero {
            error += inward;
            along -= one;
        }
    }
    Ok(())
}

/// From the first corner to the last and then backwards, which decides the ties in each line.
fn edges(corners: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let backwards = corners.iter().rev().copied();
    corners.first().copied().into_iter().chain(backwards.clone()).zip(backwards)
}

fn shifted([x, y]: Point, origin: Point) -> Point {
    [origin[0] + x, origin[1] + y]
}

pub(super) fn outline(vm: &mut Vm, canvas: Canvas, origin: Point, corners: &[Point], color: i64) -> Res<()> {
    edges(corners)
        .try_for_each(|(from, to)| line(vm, canvas, shifted(from, origin), shifted(to, origin), color))
}

/// Fills between pairs of crossings on each row. An edge does not cross the row of its lower end, which is drawn apart.
pub(super) fn fill(vm: &mut Vm, canvas: Canvas, origin: Point, corners: &[Point], color: i64) -> Res<()> {
    const SUBPIXELS: i128 = 32;
    let heights = corners.iter().map(|corner| corner[1]);
    let (Some(top), Some(bottom)) = (heights.clone().min(), heights.max()) else { return Ok(()) };
    let mut crossings = Vec::new();
    for row in top.max(-origin[1])..=bottom.min(canvas.height - origin[1]) {
        for (from @ [x1, y1], to @ [x2, y2]) in edges(corners) {
            if (y1.min(y2)..y1.max(y2)).contains(&row) {
                let run = SUBPIXELS * i128::from(x2 - x1) * i128::from(row - y1) / i128::from(y2 - y1);
                crossings.push(((SUBPIXELS * i128::from(x1) + run + SUBPIXELS / 2) / SUBPIXELS) as i64);
            } else if row == y1.max(y2) {
                let [from, to] =
                    [(from, to), (to, from)].map(|(end, other)| if end[1] == row { end } else { other });
                line(vm, canvas, shifted(from, origin), shifted(to, origin), color)?;
            }
            vm.tick()?;
        }
        crossings.sort_unstable();
        for &[left, right] in crossings.as_chunks().0 {
            canvas.fill(vm, [origin[0] + left, origin[1] + row, right - left + 1, 1], color)?;
        }
        crossings.clear();
    }
    Ok(())
}
