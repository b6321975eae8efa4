//! Random formulas, and their values in small models.

use premisa_tptp::{Binder, Head, Operator, Symbol, Term};
use rand::Rng;
use rand::rngs::StdRng;

pub fn random_formula(depth: usize, scope: usize, rng: &mut StdRng) -> String {
    let mut term = || match rng.random_range(0..=scope) {
        0 => ["a", "f(a)"][rng.random_range(0..2)].into(),
        level => format!("X{level}"),
    };
    let (left, right): (String, String) = (term(), term());
    match if depth == 0 { rng.random_range(0..3) } else { rng.random_range(3..14) } {
        0 => format!("in({left},{right})"),
        1 | 2 => format!("{left} = {right}"),
        3 => format!("~ ({})", random_formula(depth - 1, scope, rng)),
        kind @ (4 | 5) => {
            let body = random_formula(depth - 1, scope + 1, rng);
            format!("({}[X{}]: ({body}))", ["!", "?"][kind - 4], scope + 1)
        }
        kind => {
            let [left, right] = [(); 2].map(|()| random_formula(depth - 1, scope, rng));
            let connective = ["&", "|", "=>", "<=", "<=>", "<~>", "~|", "~&"][kind - 6];
            format!("({left} {connective} {right})")
        }
    }
}

/// The value of a term or a formula over three elements. Symbols with two arguments are predicates.
pub fn value(term: Term<'_>, meaning: &impl Fn(Symbol, &[u8]) -> u8, bound: &[u8]) -> u8 {
    let operands = || term.children().map(|it| value(it, meaning, bound)).collect::<Vec<_>>();
    let instances = (0..3).map(|it| value(term.last_child(), meaning, &[bound, &[it]].concat()));
    match term.head() {
        Head::Variable(level) => bound[level as usize],
        Head::Symbol(symbol) => meaning(symbol, &operands()),
        Head::Binder(Binder::Forall) => instances.min().unwrap(),
        Head::Binder(_) => instances.max().unwrap(),
        Head::Operator(operator) => u8::from(match (operator, &operands()[..]) {
            (Operator::And, all) => !all.contains(&0),
            (Operator::Nand, all) => all.contains(&0),
            (Operator::Or, all) => all.contains(&1),
            (Operator::Nor | Operator::Not, all) => !all.contains(&1),
            (Operator::Implies, [left, right]) => left <= right,
            (Operator::ImpliedBy, [left, right]) => left >= right,
            (Operator::Iff | Operator::Equal, [left, right]) => left == right,
            (Operator::Xor, [left, right]) => left != right,
            other => panic!("{other:?}"),
        }),
    }
}

/// A model for [`value`], in which all symbols of one arity mean the same.
pub fn random_model(rng: &mut StdRng) -> impl Fn(Symbol, &[u8]) -> u8 + use<> {
    let tables: [[u8; 9]; 3] = rng.random();
    move |_, arguments| {
        let row = arguments.iter().fold(0, |row, &it| 3 * row + usize::from(it));
        tables[arguments.len()][row] % if arguments.len() == 2 { 2 } else { 3 }
    }
}
