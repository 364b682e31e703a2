//! The functions of the `math` module. The last bit may differ from a board's own routines.

use std::f64::consts::PI;

use crate::{ArithmeticError, FloatWidth};

/// Declares a function of one argument by its 32-bit and its 64-bit routine.
macro_rules! unary_functions {
    ($($variant:ident: $single:expr, $double:expr;)*) => {
        /// A `math` function from one float to a float.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum UnaryFunction {
            $($variant,)*
        }

        impl UnaryFunction {
            #[inline]
            pub(crate) fn unchecked(self, width: FloatWidth, x: f64) -> f64 {
                match (self, width) {
                    $((Self::$variant, FloatWidth::Single) => width.round(($single)(x as f32).into()),
                    (Self::$variant, FloatWidth::Double) => ($double)(x),)*
                }
            }
        }
    };
}

unary_functions! {
    Acos: libm::acosf, libm::acos;
    Acosh: |x| from_one(x, libm::acoshf), |x| from_one(x, libm::acosh);
    Asin: libm::asinf, libm::asin;
    Asinh: libm::asinhf, libm::asinh;
    Atan: libm::atanf, libm::atan;
    Atanh: libm::atanhf, libm::atanh;
    Cos: libm::cosf, libm::cos;
    Cosh: libm::coshf, libm::cosh;
    Erf: libm::erff, libm::erf;
    Erfc: libm::erfcf, libm::erfc;
    Exp: libm::expf, libm::exp;
    Expm1: libm::expm1f, libm::expm1;
    Fabs: f32::abs, f64::abs;
    Gamma: gamma_single, libm::tgamma;
    Lgamma: libm::lgammaf, libm::lgamma;
    Log: libm::logf, libm::log;
    Log2: log2_single, libm::log2;
    Log10: log10_single, libm::log10;
    Sin: libm::sinf, libm::sin;
    Sinh: libm::sinhf, libm::sinh;
    Sqrt: f32::sqrt, f64::sqrt;
    Tan: libm::tanf, libm::tan;
    Tanh: tanh_single, libm::tanh;
}

/// libm's `acosh` returns a number for some negative arguments.
fn from_one<T: num_traits::Float>(x: T, function: fn(T) -> T) -> T {
    if x < T::one() { T::nan() } else { function(x) }
}

// The boards derive these four from other functions, which costs them accuracy that programs can see.

fn log2_single(x: f32) -> f32 {
    libm::logf(x) * std::f32::consts::LOG2_E
}

fn log10_single(x: f32) -> f32 {
    libm::logf(x) / std::f32::consts::LN_10
}

fn tanh_single(x: f32) -> f32 {
    let decay = libm::expm1f(-2.0 * x.abs());
    (decay / (decay + 2.0)).copysign(x)
}

fn gamma_single(x: f32) -> f32 {
    if x == f32::NEG_INFINITY {
        return f32::NAN;
    }
    let (logarithm, sign) = libm::lgammaf_r(x);
    libm::expf(logarithm).copysign(sign as f32)
}

impl UnaryFunction {
    #[inline]
    pub fn apply(self, width: FloatWidth, x: f64) -> Result<f64, ArithmeticError> {
        check_domain(self.unchecked(width, x), &[x])
    }
}

/// A `math` function from two floats to a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryFunction {
    Atan2,
    Copysign,
    Fmod,
    Pow,
}

impl BinaryFunction {
    #[inline]
    pub fn apply(self, width: FloatWidth, x: f64, y: f64) -> Result<f64, ArithmeticError> {
        check_domain(self.unchecked(width, x, y), &[x, y])
    }

    #[inline]
    pub(crate) fn unchecked(self, width: FloatWidth, x: f64, y: f64) -> f64 {
        width.round(match (self, width) {
            (Self::Atan2, FloatWidth::Single) => libm::atan2f(x as f32, y as f32).into(),
            (Self::Atan2, FloatWidth::Double) => libm::atan2(x, y),
            (Self::Copysign, _) => x.copysign(y),
            (Self::Fmod, _) => x % y,
            (Self::Pow, _) => width.real_pow(x, y),
        })
    }
}

/// A result may be NaN or infinite only if an argument was.
#[inline]
fn check_domain(result: f64, arguments: &[f64]) -> Result<f64, ArithmeticError> {
    let arose = |is: fn(f64) -> bool| is(result) && !arguments.iter().copied().any(is);
    if arose(f64::is_nan) || arose(f64::is_infinite) { Err(ArithmeticError::Domain) } else { Ok(result) }
}

impl FloatWidth {
    /// `math.log(x, base)`.
    pub fn log_base(self, x: f64, base: f64) -> Result<f64, ArithmeticError> {
        self.div(UnaryFunction::Log.apply(self, x)?, UnaryFunction::Log.apply(self, base)?)
    }

    pub fn degrees(self, radians: f64) -> f64 {
        self.mul(radians, self.quotient(180.0, self.round(PI)))
    }

    pub fn radians(self, degrees: f64) -> f64 {
        self.mul(degrees, self.quotient(self.round(PI), 180.0))
    }

    pub fn ldexp(self, x: f64, exponent: i32) -> f64 {
        self.round(libm::ldexp(x, exponent))
    }

    /// `math.isclose`, whose default tolerances are `1e-9` and `0`.
    pub fn is_close(self, a: f64, b: f64, relative: f64, absolute: f64) -> Result<bool, ArithmeticError> {
        if relative < 0.0 || absolute < 0.0 {
            return Err(ArithmeticError::Domain);
        }
        let gap = self.sub(a, b).abs();
        let tolerances = [absolute, self.mul(relative, a).abs(), self.mul(relative, b).abs()];
        Ok(a == b || (gap.is_finite() && tolerances.iter().any(|&tolerance| gap <= tolerance)))
    }
}

/// `math.frexp(x)`, which is exact at either width.
pub fn frexp(x: f64) -> (f64, i32) {
    libm::frexp(x)
}

/// `math.modf(x)`, which is exact at either width: the fraction, then the whole part.
pub fn modf(x: f64) -> (f64, f64) {
    libm::modf(x)
}
