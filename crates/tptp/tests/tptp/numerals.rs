//! The values of numerals, against cross-multiplication.

use premisa_tptp::Numeral;
use proptest::prelude::*;

#[test]
fn equal_values_have_one_form() {
    for (canonical, spellings) in [
        ("0", "-0 +0 0/7 0.000 0E99"),
        ("1", "+1 01 2/2 1.0 0.1E1 10e-1"),
        ("-5E-1", "-1/2 -0.50"),
        ("1/6", "2/12"),
        ("100/3", "200/6"),
        ("18446744073709551617", "1.8446744073709551617E+19"),
        ("1E999999999", "10.0E999999998"),
    ] {
        for spelling in spellings.split(' ').chain([canonical]) {
            assert_eq!(Numeral::parse(spelling).unwrap().to_string(), canonical, "{spelling}");
        }
    }
    for other in ["", "a", "1/0", "1.", " 1", "1_0", "'1'", "1E99999999999", &"1".repeat(10_001)] {
        assert_eq!(Numeral::parse(other), None, "{other}");
    }
}

/// A spelling, with its numerator and denominator.
fn numerals() -> impl Strategy<Value = (String, i64, i64)> {
    prop_oneof![
        (-12..12_i64, 1..12_i64).prop_map(|(above, below)| (
            format!("{above}/{below}"),
            above,
            below
        )),
        (0..3_i64, 0..10_i64, 0..2_u32).prop_map(|(whole, tenths, shift)| {
            (format!("{whole}.{tenths}E-{shift}"), 10 * whole + tenths, 10_i64.pow(shift + 1))
        }),
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn numerals_are_equal_exactly_if_their_values_are(all in prop::collection::vec(numerals(), 12)) {
        for (left, a, b) in &all {
            let value = Numeral::parse(left).unwrap();
            prop_assert_eq!(Numeral::parse(&value.to_string()), Some(value.clone()));
            for (right, c, d) in &all {
                prop_assert_eq!(value == Numeral::parse(right).unwrap(), a * d == c * b);
            }
        }
    }
}
