use ferrule_numbers::FloatWidth::{Double, Single};
use ferrule_numbers::*;
use num_bigint::BigInt;

use crate::{complex_repr, read, repr};

#[test]
fn a_pico_flushes_denormals_and_keeps_their_sign() {
    let tiny = read("1.2e-38", Single);
    assert_eq!(repr(Single.mul(tiny, 0.25), Single), "0.0");
    assert_eq!(Single.add(read("-1.3e-38", Single), tiny).to_bits(), (-0f64).to_bits());
    assert_eq!(Single.mul(read("1e38", Single), 10.0), f64::INFINITY);
}

#[test]
fn rounding_errors_gather_as_on_a_pico() {
    let total = (0..1000).fold(0.0, |total, _| Single.add(total, read("0.1", Single)));
    assert_eq!(repr(total, Single), "99.99905");
}

#[test]
fn division_rounds_down() {
    assert_eq!(Single.divmod(-7.5, 2.0), Ok((-4.0, 0.5)));
    assert_eq!(Double.floor_div(1.0, 0.1), Ok(9.0));
    assert_eq!(Double.modulo(4.0, -2.0).map(f64::to_bits), Ok((-0f64).to_bits()));
    assert_eq!(Double.modulo(1.0, 0.0), Err(ArithmeticError::DivideByZero));
    assert_eq!((floor_div(-7, 2), floor_mod(-7, 2), floor_mod(7, -2)), (Some(-4), Some(1), Some(-1)));
    assert_eq!((floor_div(1, 0), floor_mod(1, 0)), (None, None));
    assert_eq!((floor_div(i64::MIN, -1), floor_mod(i64::MIN, -1)), (None, Some(0)));
}

#[test]
fn powers_may_fail_or_turn_complex() {
    assert_eq!(Double.pow(-2.0, 3.0), Ok(Number::Float(-8.0)));
    assert_eq!(Double.pow(0.0, -1.0), Err(ArithmeticError::DivideByZero));
    assert_eq!(Double.pow(0.0, f64::NEG_INFINITY), Ok(Number::Float(f64::INFINITY)));
    assert_eq!(Double.pow(-1.0, 0.5), Ok(Number::Complex(Complex::new(6.123233995736766e-17, 1.0))));
    assert_eq!(
        Double.complex_pow(0.0.into(), Complex::new(0.0, 1.0)),
        Err(ArithmeticError::ZeroToComplexPower)
    );
}

#[test]
fn multiplies_and_divides_complex_numbers() {
    let (a, b) = (Complex::new(1.0, 2.0), Complex::new(3.0, -4.0));
    assert_eq!(Double.complex_mul(a, b), Complex::new(11.0, 2.0));
    assert_eq!(complex_repr(Double.complex_div(a, b).unwrap(), Double), "(-0.2+0.4j)");
    assert_eq!(Double.complex_div(a, Complex::new(0.0, 2.0)), Ok(Complex::new(1.0, -0.5)));
    assert_eq!(Double.complex_div(a, 0.0.into()), Err(ArithmeticError::ComplexDivideByZero));
}

#[test]
fn hashes_as_a_pico_does() {
    assert_eq!([1.0, 0.5, -2.75, 1000.9].map(float_hash), [1, 0, -2, 1000]);
    assert_eq!(complex_hash(Complex::new(6.5, 3.0)), 5);
}

#[test]
fn converts_between_ints_and_floats() {
    assert_eq!(repr(Single.int_to_float(123456789), Single), "123456790.0");
    assert_eq!(Single.big_to_float(&(BigInt::from(-1) << 200)), f64::NEG_INFINITY);
    assert_eq!(float_to_int(-2.9), Ok(Int::Small(-2)));
    assert_eq!(float_to_int(i64::MIN as f64), Ok(Int::Small(i64::MIN)));
    assert_eq!(float_to_int(i64::MAX as f64), Ok(Int::Big(BigInt::from(1) << 63)));
    assert_eq!(float_to_int(f64::NAN), Err(ArithmeticError::NanToInt));
    assert_eq!(float_to_int(f64::INFINITY), Err(ArithmeticError::InfinityToInt));
}

#[test]
fn rounds_to_digits() {
    for (value, digits, shown) in [("2.675", 2, "2.68"), ("21.456", 1, "21.5"), ("1234.5678", 3, "1234.568")]
    {
        assert_eq!(repr(Single.round_to_digits(read(value, Single), digits), Single), shown);
    }
}

#[test]
fn math_functions_print_as_on_a_pico() {
    use UnaryFunction::*;
    for (function, shown) in [
        (Sqrt, ["0.707106736", "1.4142135", "3.2015622"]),
        (Sin, ["0.47942556", "0.9092974", "-0.7346984"]),
        (Cos, ["0.87758252", "-0.41614684", "-0.67839384"]),
        (Tan, ["0.5463025", "-2.1850398", "1.0829968"]),
        (Atan, ["0.4636476", "1.1071488", "1.4735432"]),
        (Exp, ["1.6487212", "7.389056", "28282.542"]),
        (Log, ["-0.6931472", "0.6931472", "2.3272776"]),
        (Log2, ["-1.0", "1.0", "3.3575518"]),
        (Log10, ["-0.30102998", "0.30102998", "1.0107238"]),
        (Tanh, ["0.46211716", "0.9640277", "1.0"]),
        (Gamma, ["1.7724538", "1.0", "639232.1"]),
    ] {
        assert_eq!([0.5, 2.0, 10.25].map(|x| repr(function.apply(Single, x).unwrap(), Single)), shown);
    }
    let pi = Single.round(std::f64::consts::PI);
    for (value, shown) in [
        (pi, "3.1415928"),
        (Sin.apply(Single, pi).unwrap(), "-8.742278e-08"),
        (Cos.apply(Single, pi / 2.0).unwrap(), "-4.371139e-08"),
        (BinaryFunction::Atan2.apply(Single, 1.0, -2.0).unwrap(), "2.6779452"),
        (BinaryFunction::Pow.apply(Single, read("1.1", Single), 10.0).unwrap(), "2.593743"),
        (Single.degrees(1.0), "57.295776"),
        (Single.radians(45.0), "0.7853982"),
        (modf(read("3.7", Single)).0, "0.700000036"),
    ] {
        assert_eq!(repr(value, Single), shown);
    }
}

#[test]
fn only_new_infinities_and_nans_are_domain_errors() {
    use UnaryFunction::*;
    for (function, x) in [(Exp, 100.0), (Sqrt, -1.0), (Log, 0.0), (Sin, f64::INFINITY)] {
        assert_eq!(function.apply(Single, x), Err(ArithmeticError::Domain), "{function:?}");
    }
    assert_eq!(Acosh.apply(Double, -250000.0), Err(ArithmeticError::Domain));
    assert_eq!(Exp.apply(Single, f64::INFINITY), Ok(f64::INFINITY));
    assert_eq!(BinaryFunction::Fmod.apply(Double, 1.0, 0.0), Err(ArithmeticError::Domain));
    assert_eq!(Double.log_base(2.0, 1.0), Err(ArithmeticError::DivideByZero));
}

#[test]
fn closeness_is_relative_or_absolute() {
    assert_eq!(Double.is_close(100.0, 101.0, 0.01, 0.0), Ok(true));
    assert_eq!(Double.is_close(0.0, 0.1, 0.5, 0.0), Ok(false));
    assert_eq!(Double.is_close(0.0, 0.1, 0.0, 0.1), Ok(true));
    assert_eq!(Double.is_close(1.0, f64::INFINITY, 1.0, 0.0), Ok(false));
    assert_eq!(Double.is_close(1.0, 1.0, -1.0, 0.0), Err(ArithmeticError::Domain));
}
