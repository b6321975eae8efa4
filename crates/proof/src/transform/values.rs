//! Tells provers which numerals are unequal, in FOF and CNF.
//!
//! There a numeral is an individual like any other, and is sent as a plain constant: E would give it the sort `$int`.
//! Numerals with different values are unequal. Two of the same kind and value, such as `1/2` and `2/4`, are equal.
//! Nothing is claimed of `1` and `1.0`. A backend without distinct objects gets the disequations between those too.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use premisa_tptp::{Head, Language, Node, Numeral, Operator, Symbol, SymbolKind, Term, Theory};

use super::distinct::expand_all;
use super::{Fidelity, Reader, Transform};
use crate::formula::{Formula, write_equation};
use crate::input::Input;
use crate::logic::Logic;
use crate::problem::Problem;
use crate::signature::NumberKind;

const RULE: &str = "distinct_values";
/// Up to this many values, each disequation is an axiom of its own. More are listed in one `$distinct`.
const SINGLY: usize = 8;

/// The constants of one kind in a problem that has equations.
#[derive(Debug)]
struct Values {
    numerals: Vec<Symbol>,
    objects: Vec<Symbol>,
}

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let theory = reader.theory;
    let (mut numerals, mut objects) = (IndexSet::new(), IndexSet::new());
    for formula in problem.statements(theory).filter(|&it| theory.traits(it).interpreted) {
        for symbol in theory.term(formula).symbols() {
            match theory.symbols().kind(symbol) {
                SymbolKind::Number if !theory.language(formula).is_typed() => {
                    numerals.insert(symbol)
                }
                SymbolKind::DistinctObject => objects.insert(symbol),
                _ => false,
            };
        }
    }
    if objects.len() < 2 || (reader.reads)(Logic::FullSyntax) {
        objects.clear();
    }
    // Without equations, a model in which two constants are the same gives one in which they differ.
    let distinct = theory.symbols().find("$distinct").map(Head::Symbol);
    let compares = |node: &Node| {
        node.head() == Head::Operator(Operator::Equal) || Some(node.head()) == distinct
    };
    let is_needed = numerals.len().max(objects.len()) > 1
        && problem.statements(theory).any(|it| theory.term(it).nodes().iter().any(compares));
    let (numerals, objects) = (numerals.into_iter().collect(), objects.into_iter().collect());
    is_needed.then(|| Arc::new(Values { numerals, objects }) as _)
}

impl Transform for Values {
    fn rewrite(&self, input: &mut Input<'_>) {
        let symbols = input.theory.symbols();
        let mut by_value = IndexMap::<Numeral, Vec<(NumberKind, Symbol)>>::new();
        for &numeral in &self.numerals {
            let Some(value) = symbols.numeral(numeral) else { continue };
            let (kind, spellings) =
                (NumberKind::of(symbols.spelling(numeral)), by_value.entry(value).or_default());
            match spellings.iter().find(|it| it.0 == kind) {
                Some(&(_, first)) => introduce_equation(input, true, first, numeral),
                None => spellings.push((kind, numeral)),
            }
        }
        let groups: Vec<Vec<_>> =
            by_value.values().map(|it| it.iter().map(|it| it.1).collect()).collect();
        separate(input, &groups);
        separate(input, &self.objects.iter().map(|&object| vec![object]).collect::<Vec<_>>());
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(RULE.as_bytes());
    }
}

/// Adds axioms by which constants of different groups are unequal. Of many groups, only the first and the last
/// members are compared.
fn separate(input: &mut Input<'_>, groups: &[Vec<Symbol>]) {
    if groups.len() <= SINGLY {
        for (place, group) in groups.iter().enumerate() {
            for (&left, &right) in groups[place + 1..]
                .iter()
                .flatten()
                .flat_map(|right| group.iter().map(move |left| (left, right)))
            {
                introduce_equation(input, false, left, right);
            }
        }
        return;
    }
    let mut lists = vec![
        groups.iter().map(|it| it[0]).collect::<Vec<_>>(),
        groups.iter().map(|it| it[it.len() - 1]).collect(),
    ];
    lists.dedup();
    for list in lists {
        let mut nodes =
            vec![Node::new(Head::Symbol(input.signature.intern("$distinct")), 1 + list.len())];
        nodes.extend(list.into_iter().map(constant));
        input.introduce(RULE, Formula::closed(Term::new(&nodes), Language::Fof));
    }
    expand_all(input);
}

fn introduce_equation(input: &mut Input<'_>, is_positive: bool, left: Symbol, right: Symbol) {
    let mut nodes = Vec::new();
    write_equation(&mut nodes, is_positive, &[constant(left)], &[constant(right)]);
    input.introduce(RULE, Formula { language: Language::Fof, nodes });
}

fn constant(symbol: Symbol) -> Node {
    Node::new(Head::Symbol(symbol), 1)
}
