//! The exact values of numerals.
//!
//! A value is kept as `n / d * 10^e`, where `n` is no multiple of 10 and `d` has no factor in common with `10 * n`.
//! Each rational has one such form, and `1E999999999` costs no more than `1`.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;

use crate::lexer::{Token, tokens};
use crate::limits::MAX_NUMERAL_BYTES;

/// The value of an integer, rational or real numeral. `1`, `+1`, `2/2` and `0.1E1` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Numeral {
    numerator: BigInt,
    denominator: BigInt,
    exponent: i64,
}

/// Integers with more trailing zeros than this are displayed with an exponent.
const WRITTEN_ZEROS: i64 = 64;

impl Numeral {
    /// The value of a TPTP numeral. There is none if `spelling` is no numeral, divides by zero, is longer than
    /// [`MAX_NUMERAL_BYTES`], or has an exponent that does not fit in 32 bits.
    pub fn parse(spelling: &str) -> Option<Self> {
        let mut lexer = tokens(spelling.as_bytes());
        let is_numeral =
            lexer.next() == Some(Ok(Token::Number)) && lexer.span().len() == spelling.len();
        if !is_numeral || spelling.len() > MAX_NUMERAL_BYTES {
            return None;
        }
        let (decimal, denominator) = spelling.split_once('/').unwrap_or((spelling, "1"));
        let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
        let denominator = denominator.parse().ok().filter(|it| *it != BigInt::ZERO)?;
        Some(Self::new([whole, fraction].concat().parse().ok()?, denominator, exponent))
    }

    fn new(mut numerator: BigInt, mut denominator: BigInt, mut exponent: i64) -> Self {
        if numerator == BigInt::ZERO {
            return Self { numerator, denominator: 1.into(), exponent: 0 };
        }
        let common = numerator.gcd(&denominator);
        numerator /= &common;
        denominator /= &common;
        for (factor, cofactor) in [(2, 5), (5, 2)] {
            while &denominator % factor == BigInt::ZERO {
                denominator /= factor;
                numerator *= cofactor;
                exponent -= 1;
            }
        }
        while &numerator % 10 == BigInt::ZERO {
            numerator /= 10;
            exponent += 1;
        }
        Self { numerator, denominator, exponent }
    }
}

/// A TPTP numeral with this value, and the same one for equal values: `100`, `5E-1` or `-1/3`.
impl fmt::Display for Numeral {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { numerator, denominator, exponent } = self;
        let power = |exponent: i64| BigInt::from(10).pow(exponent.max(0) as u32);
        if *denominator != BigInt::from(1) {
            // Only a rational numeral leaves a denominator, so its length bounds the exponent.
            let (above, below) = (numerator * power(*exponent), denominator * power(-exponent));
            let common = above.gcd(&below);
            write!(out, "{}/{}", above / &common, below / &common)
        } else if (0..=WRITTEN_ZEROS).contains(exponent) {
            write!(out, "{}", numerator * power(*exponent))
        } else {
            write!(out, "{numerator}E{exponent}")
        }
    }
}
