//! Tells provers which numerals are unequal, in FOF and CNF.
//!
//! There a numeral is an individual like any other, and is sent as a plain constant: E would give it the sort `$int`.
//! Numerals with different values are unequal. Two of the same kind and value, such as `1/2` and `2/4`, are equal.
//! Nothing is claimed of `1` and `1.0`. A backend without distinct objects gets the disequations between those too.
//!
//! Hundreds of constants would swamp a prover with disequations. So only the first are all compared with each other,
//! in the order of the goal and the ranked premises. Any later one is compared with the first few of the goal.

use std::sync::Arc;

use indexmap::IndexSet;
use premisa_tptp::{Head, Language, Node, Operator, Symbol, SymbolKind, Theory};

use super::{Fidelity, Reader, Transform};
use crate::formula::{Formula, write_equation};
use crate::input::Input;
use crate::logic::Logic;
use crate::problem::Problem;
use crate::signature::NumberKind;

const RULE: &str = "distinct_values";
/// How many constants are all compared with each other.
const PAIRWISE: usize = 24;
/// How many constants of the goal are compared with all others.
const OF_THE_GOAL: usize = 4;

/// The constants, and how many of the first ones are in the goal.
#[derive(Debug)]
struct Values(Vec<Symbol>, usize);

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let (theory, symbols) = (reader.theory, reader.theory.symbols());
    let (mut constants, mut in_goal) = (IndexSet::new(), 0);
    for (place, formula) in
        problem.statements(theory).enumerate().filter(|it| theory.traits(it.1).interpreted)
    {
        constants.extend(theory.term(formula).symbols().filter(
            |&symbol| match symbols.kind(symbol) {
                SymbolKind::Number => !theory.language(formula).is_typed(),
                SymbolKind::DistinctObject => !(reader.reads)(Logic::DistinctObjects),
                _ => false,
            },
        ));
        if place < problem.goals(theory).len() {
            in_goal = constants.len();
        }
    }
    // Without equations, a model in which two constants are the same gives one in which they differ.
    let comparisons =
        [Some(Head::Operator(Operator::Equal)), symbols.find("$distinct").map(Head::Symbol)];
    let compares =
        |it| theory.term(it).nodes().iter().any(|node| comparisons.contains(&Some(node.head())));
    let is_needed = constants.len() > 1 && problem.statements(theory).any(compares);
    is_needed.then(|| Arc::new(Values(constants.into_iter().collect(), in_goal)) as _)
}

impl Transform for Values {
    fn rewrite(&self, input: &mut Input<'_>) {
        let (Self(constants, in_goal), symbols) = (self, input.theory.symbols());
        let values: Vec<_> = constants.iter().map(|&it| symbols.numeral(it)).collect();
        let kind = |place: usize| NumberKind::of(symbols.spelling(constants[place]));
        let is_object = |place: usize| symbols.kind(constants[place]) == SymbolKind::DistinctObject;
        for right in 0..constants.len() {
            for left in 0..if right < PAIRWISE { right } else { OF_THE_GOAL.min(*in_goal) } {
                let is_equal = match (&values[left], &values[right]) {
                    (Some(one), Some(other)) if one != other || kind(left) == kind(right) => {
                        one == other
                    }
                    _ if is_object(left) && is_object(right) => false,
                    _ => continue,
                };
                let [left, right] =
                    [left, right].map(|it| [Node::new(Head::Symbol(constants[it]), 1)]);
                let mut nodes = Vec::new();
                write_equation(&mut nodes, is_equal, &left, &right);
                input.introduce(RULE, Formula { language: Language::Fof, nodes });
            }
        }
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(RULE.as_bytes());
    }
}
