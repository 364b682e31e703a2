use ferrule_numbers::FloatWidth::{Double, Single};
use ferrule_numbers::*;
use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{read, repr, text};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn doubles_read_back_exactly(value: f64) {
        prop_assert_eq!(read(&repr(value, Double), Double), value);
    }

    #[test]
    fn singles_print_close_to_their_value(value in 1f32..10.0, power in -30..30) {
        let value = Single.round(f64::from(value) * 10f64.powi(power));
        let printed: f64 = repr(value, Single).parse().unwrap();
        prop_assert!((printed / value - 1.0).abs() < 1e-6);
    }

    #[test]
    fn words_print_and_read_back(value: i64, shift in 0..64) {
        let value = value >> shift;
        prop_assert_eq!(text(|out| write_int(out, value)), value.to_string());
        for format in ["#_b", "#o", "+_d", "#X"] {
            let spec = Spec::parse(format.as_bytes(), true).unwrap();
            let shown = text(|out| format_int(out, value, &spec, 100).unwrap());
            prop_assert_eq!(parse_int(shown.as_bytes(), 0), Ok(Int::Small(value)));
        }
    }

    #[test]
    fn words_divide_as_big_integers_do(x: i32, y in -9..9i32) {
        let expected = (y != 0).then(|| BigInt::from(x).div_mod_floor(&y.into()));
        prop_assert_eq!(floor_div(x, y).map(BigInt::from).zip(floor_mod(x, y).map(BigInt::from)), expected);
    }

    #[test]
    fn what_float_reads_complex_reads_too(source in "[-+ 0-9._ejinfa]{0,12}") {
        for width in [Single, Double] {
            let complex = parse_complex(source.as_bytes(), width);
            if let Ok(value) = parse_float(source.as_bytes(), width) {
                prop_assert_eq!(complex.map(|z| z.re.to_bits()), Ok(value.to_bits()));
            }
        }
    }

    #[test]
    fn any_float_fills_its_field(bits: u64, format in "([*0]?[<>=^])?[+ ]?[0-9]{0,2},?(\\.[0-9]{1,3})?[efgG%]") {
        let spec = Spec::parse(format.as_bytes(), true).unwrap();
        for (width, value) in [(Double, f64::from_bits(bits)), (Single, f32::from_bits(bits as u32).into())] {
            let length = text(|out| format_float(out, value, width, &spec, 200).unwrap()).len();
            prop_assert!((spec.width.max(1)..=spec.width.max(34) + 1).contains(&length));
        }
    }
}

/// With many limbs of all zeros or all ones, where carries run far.
fn big() -> impl Strategy<Value = BigInt> {
    let words = prop::collection::vec(prop_oneof![Just(0), Just(u32::MAX), any::<u32>()], 0..24);
    (words, prop_oneof![Just(Sign::Plus), Just(Sign::Minus)])
        .prop_map(|(words, sign)| BigInt::new(sign, words))
}

fn to_limbs(value: &BigUint) -> Vec<limbs::Limb> {
    value.iter_u64_digits().map(u64::to_le_bytes).collect()
}

fn computed(compute: impl FnOnce(&mut Vec<limbs::Limb>)) -> BigUint {
    let mut out = vec![[9; 8]];
    compute(&mut out);
    BigUint::from_bytes_le(out.as_flattened())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn limbs_compute_as_big_integers_do(a in big(), b in big(), word in 1u64..) {
        let (x, y) = (a.magnitude().max(b.magnitude()), a.magnitude().min(b.magnitude()));
        let (long, short) = (to_limbs(x), to_limbs(y));
        prop_assert_eq!(limbs::compare(&short, &long), y.cmp(x));
        prop_assert_eq!(computed(|out| limbs::add(out, &long, &short)), x + y);
        prop_assert_eq!(computed(|out| limbs::subtract(out, &long, &short)), x - y);
        prop_assert_eq!(computed(|out| limbs::multiply_by_word(out, &long, word)), x * word);
        for (x, y) in [(x, y), (y, x), (x, &word.into()), (&(x * y), &(y + 1u8))] {
            let (mut out, divisor) = (Vec::new(), to_limbs(y));
            let halves = limbs::divide(&mut out, &to_limbs(x), &divisor).map(|()| out.split_at(divisor.len()));
            let read = |half: &[limbs::Limb]| BigUint::from_bytes_le(half.as_flattened());
            let expected = (*y != BigUint::ZERO).then(|| x.div_rem(y));
            prop_assert_eq!(halves.map(|(rest, quotient)| (read(quotient), read(rest))), expected);
        }
    }

    #[test]
    fn the_size_of_a_step_changes_no_result(a in big(), b in big(), exponent in 0..6u32, step in 1..40u64) {
        let mut paced = Paced { step, pace: |work| if work <= step { Ok(()) } else { Err(work) } };
        prop_assert_eq!(paced.multiply(&a, &b), Ok(&a * &b));
        prop_assert_eq!(paced.power(&a, &exponent.into(), None), Ok(a.pow(exponent)));
        prop_assert_eq!(text(|out| paced.write(out, &a).unwrap()), a.to_string());
        if b != BigInt::ZERO {
            prop_assert_eq!(paced.divide(&a, &b), Ok(a.div_mod_floor(&b)));
            prop_assert_eq!(paced.power(&a, &exponent.into(), Some(&b)), Ok(a.pow(exponent).mod_floor(&b)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn long_integers_read_back(source in "-?[1-9][0-9]{20,6000}") {
        let value = BigInt::from(parse_int(source.as_bytes(), 10).unwrap());
        prop_assert_eq!(text(|out| write_big(out, &value)), source);
    }
}
