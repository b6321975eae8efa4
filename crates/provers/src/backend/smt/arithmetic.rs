//! TPTP's arithmetic in SMT-LIB.
//!
//! TPTP has three quotients and remainders, and SMT-LIB has only the Euclidean ones. Each may have any value at a
//! divisor of zero, unrelated to the others'. So each gets an uninterpreted function of its own for that case.
//!
//! The rationals and the reals satisfy the same first-order formulas of linear arithmetic with floor, but only the
//! reals have a root of 2. So rationals are written as reals, and any product or quotient of them that is not by a
//! numeral is left uninterpreted. In a problem that is in THF or also has reals, formulas with rationals are left out.

use premisa_tptp::{Symbol, Symbols};

use super::signature::{Signature, Sort, sort_of_numeral};

/// A numeral with a larger exponent is not written out.
const LARGEST_EXPONENT: usize = 4096;

/// A numeral as an SMT-LIB term, and its sort.
pub fn numeral(symbols: &Symbols, symbol: Symbol) -> Option<(String, Sort)> {
    let (value, sort) =
        (symbols.numeral(symbol)?.to_string(), sort_of_numeral(symbols.spelling(symbol)));
    let magnitude = value.trim_start_matches('-');
    let (above, below) = match (magnitude.split_once('/'), magnitude.split_once('E')) {
        (Some((above, below)), _) => (above.into(), below.into()),
        (_, Some((digits, exponent))) => {
            let zeros = exponent.trim_start_matches('-').parse().ok();
            let zeros = "0".repeat(zeros.filter(|&it| it <= LARGEST_EXPONENT)?);
            match exponent.starts_with('-') {
                true => (digits.into(), format!("1{zeros}")),
                false => (format!("{digits}{zeros}"), "1".into()),
            }
        }
        _ => (String::from(magnitude), String::from("1")),
    };
    let text = match sort {
        Sort::Int => above,
        _ if below == "1" => format!("{above}.0"),
        _ => format!("(/ {above}.0 {below}.0)"),
    };
    Some((if value.starts_with('-') { format!("(- {text})") } else { text }, sort))
}

/// The SMT-LIB function for a TPTP word on operands of this sort, and the sort of its result. `numerals` says of each
/// operand whether it is a numeral.
pub fn operation(
    signature: &mut Signature<'_>,
    word: &str,
    sort: Sort,
    numerals: &[bool],
) -> Option<(String, Sort)> {
    let tag = match sort {
        Sort::Int => "int",
        Sort::Rat => "rat",
        Sort::Real => "real",
        _ => return None,
    };
    let name = format!("{}_{tag}", word.strip_prefix('$')?);
    let native = match (word, numerals) {
        ("$less", [_, _]) => return Some(("<".into(), Sort::Bool)),
        ("$lesseq", [_, _]) => return Some(("<=".into(), Sort::Bool)),
        ("$greater", [_, _]) => return Some((">".into(), Sort::Bool)),
        ("$greatereq", [_, _]) => return Some((">=".into(), Sort::Bool)),
        ("$sum", [_, _]) => "+".into(),
        ("$difference", [_, _]) | ("$uminus", [_]) => "-".into(),
        ("$product", [false, false]) if sort == Sort::Rat => nonlinear(signature, &name),
        ("$product", [_, _]) => "*".into(),
        (_, &[_, by_numeral]) => {
            let (value, zero) = (division(word, &sort)?, zero(&sort));
            if sort == Sort::Rat && !by_numeral {
                return Some((nonlinear(signature, &name), sort));
            }
            signature.define(format!("(declare-fun open_{name} ({sort}) {sort})"));
            signature.define(format!(
                "(define-fun {name} ((x {sort}) (y {sort})) {sort} (ite (= y {zero}) (open_{name} x) {value}))"
            ));
            name
        }
        (_, [_]) => {
            let (value, result) = unary(signature, word, &sort, &name)?;
            signature.define(format!("(define-fun {name} ((x {sort})) {result} {value})"));
            return Some((name, result));
        }
        _ => return None,
    };
    Some((native, sort))
}

fn nonlinear(signature: &mut Signature<'_>, name: &str) -> String {
    signature.define(format!("(declare-fun nonlinear_{name} (Real Real) Real)"));
    format!("nonlinear_{name}")
}

/// The quotient or remainder of `x` by a `y` that is not zero.
fn division(word: &str, sort: &Sort) -> Option<String> {
    let quotient = |rounding| {
        Some(match (sort, rounding) {
            (Sort::Int, "e") => "(div x y)".into(),
            (Sort::Int, "f") => "(ite (> y 0) (div x y) (div (- x) (- y)))".into(),
            (Sort::Int, "t") => "(ite (>= x 0) (div x y) (- (div (- x) y)))".into(),
            (_, "e") => format!("(ite (> y 0.0) {} {})", floor("(/ x y)"), ceiling("(/ x y)")),
            (_, "f") => floor("(/ x y)"),
            (_, "t") => truncation("(/ x y)"),
            _ => return None,
        })
    };
    match word.split_once('_') {
        None if word == "$quotient" && *sort != Sort::Int => Some("(/ x y)".into()),
        Some(("$quotient", rounding)) => quotient(rounding),
        Some(("$remainder", "e")) if *sort == Sort::Int => Some("(mod x y)".into()),
        Some(("$remainder", rounding)) => Some(format!("(- x (* y {}))", quotient(rounding)?)),
        _ => None,
    }
}

/// The value of a unary operation at `x`, and its sort.
fn unary(
    signature: &mut Signature<'_>,
    word: &str,
    sort: &Sort,
    name: &str,
) -> Option<(String, Sort)> {
    let mut unspecified = |result: &Sort| {
        signature.define(format!("(declare-fun open_{name} ({sort}) {result})"));
        format!("(open_{name} x)")
    };
    let (value, result) = match (word, sort) {
        ("$abs", _) => (format!("(ite (< x {}) (- x) x)", zero(sort)), sort.clone()),
        ("$floor" | "$ceiling" | "$truncate" | "$round" | "$to_int", Sort::Int)
        | ("$to_rat", Sort::Rat)
        | ("$to_real", Sort::Real) => ("x".into(), sort.clone()),
        ("$is_int", Sort::Int) | ("$is_rat", Sort::Int | Sort::Rat) => ("true".into(), Sort::Bool),
        ("$is_int", _) => ("(is_int x)".into(), Sort::Bool),
        ("$is_rat", _) => (unspecified(&Sort::Bool), Sort::Bool),
        ("$floor", _) => (floor("x"), sort.clone()),
        ("$ceiling", _) => (ceiling("x"), sort.clone()),
        ("$truncate", _) => (truncation("x"), sort.clone()),
        // Systems disagree on halves, so nothing is assumed of them.
        ("$round", _) => {
            let (half, nearest) = (unspecified(sort), floor("(+ x 0.5)"));
            (format!("(ite (is_int (+ x 0.5)) {half} {nearest})"), sort.clone())
        }
        ("$to_int", _) => ("(to_int x)".into(), Sort::Int),
        ("$to_rat", Sort::Int) => ("(to_real x)".into(), signature.number(Sort::Rat)?),
        ("$to_real", Sort::Int) => ("(to_real x)".into(), Sort::Real),
        _ => return None,
    };
    Some((value, result))
}

fn zero(sort: &Sort) -> &'static str {
    if *sort == Sort::Int { "0" } else { "0.0" }
}

fn floor(real: &str) -> String {
    format!("(to_real (to_int {real}))")
}

fn ceiling(real: &str) -> String {
    format!("(- {})", floor(&format!("(- {real})")))
}

fn truncation(real: &str) -> String {
    format!("(ite (< {real} 0.0) {} {})", ceiling(real), floor(real))
}
