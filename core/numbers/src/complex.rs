//! Complex arithmetic, by the textbook formulas that the firmware uses, rounded after each step.

use crate::{ArithmeticError, BinaryFunction, FloatWidth, UnaryFunction};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Complex {
    pub re: f64,
    pub im: f64,
}

impl Complex {
    #[inline]
    pub const fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }
}

impl From<f64> for Complex {
    #[inline]
    fn from(re: f64) -> Self {
        Self { re, im: 0.0 }
    }
}

impl FloatWidth {
    #[inline]
    pub fn complex_add(self, a: Complex, b: Complex) -> Complex {
        Complex::new(self.add(a.re, b.re), self.add(a.im, b.im))
    }

    #[inline]
    pub fn complex_sub(self, a: Complex, b: Complex) -> Complex {
        Complex::new(self.sub(a.re, b.re), self.sub(a.im, b.im))
    }

    #[inline]
    pub fn complex_mul(self, a: Complex, b: Complex) -> Complex {
        Complex::new(
            self.sub(self.mul(a.re, b.re), self.mul(a.im, b.im)),
            self.add(self.mul(a.re, b.im), self.mul(a.im, b.re)),
        )
    }

    pub fn complex_div(self, a: Complex, b: Complex) -> Result<Complex, ArithmeticError> {
        let shrink = |re, im, by| Complex::new(self.quotient(re, by), self.quotient(im, by));
        match (b.re == 0.0, b.im == 0.0) {
            (true, true) => Err(ArithmeticError::ComplexDivideByZero),
            (false, true) => Ok(shrink(a.re, a.im, b.re)),
            (true, false) => Ok(shrink(a.im, -a.re, b.im)),
            (false, false) => Ok(self.complex_mul(a, shrink(b.re, -b.im, self.norm(b)))),
        }
    }

    pub fn complex_pow(self, base: Complex, power: Complex) -> Result<Complex, ArithmeticError> {
        let length = self.complex_abs(base);
        if length != 0.0 {
            let log = Complex::new(UnaryFunction::Log.unchecked(self, length), self.complex_phase(base));
            Ok(self.complex_exp(self.complex_mul(power, log)))
        } else if power.im == 0.0 && power.re >= 0.0 {
            Ok(Complex::new(f64::from(power.re == 0.0), base.im))
        } else {
            Err(ArithmeticError::ZeroToComplexPower)
        }
    }

    /// `abs(z)`.
    pub fn complex_abs(self, z: Complex) -> f64 {
        self.round(self.norm(z).sqrt())
    }

    /// `cmath.phase(z)`.
    pub fn complex_phase(self, z: Complex) -> f64 {
        BinaryFunction::Atan2.unchecked(self, z.im, z.re)
    }

    /// `cmath.rect(length, angle)`.
    pub fn complex_rect(self, length: f64, angle: f64) -> Complex {
        let part = |function: UnaryFunction| self.mul(length, function.unchecked(self, angle));
        Complex::new(part(UnaryFunction::Cos), part(UnaryFunction::Sin))
    }

    /// `cmath.exp(z)`.
    pub fn complex_exp(self, z: Complex) -> Complex {
        self.complex_rect(UnaryFunction::Exp.unchecked(self, z.re), z.im)
    }

    /// `cmath.log(z)`.
    pub fn complex_log(self, z: Complex) -> Complex {
        Complex::new(self.mul(0.5, UnaryFunction::Log.unchecked(self, self.norm(z))), self.complex_phase(z))
    }

    /// `cmath.log10(z)`.
    pub fn complex_log10(self, z: Complex) -> Complex {
        Complex::new(
            self.mul(0.5, UnaryFunction::Log10.unchecked(self, self.norm(z))),
            self.mul(self.round(std::f64::consts::LOG10_E), self.complex_phase(z)),
        )
    }

    /// `cmath.sqrt(z)`.
    pub fn complex_sqrt(self, z: Complex) -> Complex {
        self.complex_rect(self.real_pow(self.norm(z), 0.25), self.mul(0.5, self.complex_phase(z)))
    }

    /// `cmath.cos(z)`.
    pub fn complex_cos(self, z: Complex) -> Complex {
        let turned = self.complex_rect(1.0, z.re);
        self.stretch(turned.re, -turned.im, z.im)
    }

    /// `cmath.sin(z)`.
    pub fn complex_sin(self, z: Complex) -> Complex {
        let turned = self.complex_rect(1.0, z.re);
        self.stretch(turned.im, turned.re, z.im)
    }

    fn stretch(self, re: f64, im: f64, by: f64) -> Complex {
        Complex::new(
            self.mul(re, UnaryFunction::Cosh.unchecked(self, by)),
            self.mul(im, UnaryFunction::Sinh.unchecked(self, by)),
        )
    }

    /// The square of the length.
    fn norm(self, z: Complex) -> f64 {
        self.add(self.mul(z.re, z.re), self.mul(z.im, z.im))
    }
}
