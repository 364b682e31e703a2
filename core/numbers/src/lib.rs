//! Numbers read, printed and computed as MicroPython does it.

/// The precision of a firmware's `float`. Values travel as `f64`, rounded to this width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatWidth {
    Single,
    Double,
}
