//! Finds *synonyms*, symbols that merely rename older ones, and rewrites outlines without them.
//!
//! A library often gives an old function a new name for a narrower type: `plus_nat(X, Y) = plus(X, Y)`. A goal about
//! the one needs the theorems about the other, with which it shares no symbol. The same holds for
//! `odd(X) <=> ~ even(X)`, which counts as a synonym too, since an outline drops the signs inside an equivalence.

use premisa_tptp::{Head, Node, Operator, Symbol, Term, with_stack};
use rustc_hash::FxHashMap;

use super::outline::{Outline, Polarity};
use crate::util::sorted_set;

/// An equation under guards defines a synonym only among this many first formulas with the new symbol. A later one is
/// a theorem about a special case.
const LATEST_DEFINITION: u32 = 6;
const MOST_ARGUMENTS: usize = 32;

/// The older head, and for each of its arguments the position of that argument under the new symbol.
#[derive(Clone, Debug)]
struct Original {
    head: Head,
    positions: Vec<usize>,
    arity: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Synonyms {
    originals: FxHashMap<Symbol, Original>,
    /// For each symbol, how many others were seen before it, and the number of formulas that have it.
    seen: FxHashMap<Symbol, (usize, u32)>,
}

/// The two sides of an outline that says just that they are equal, or equivalent.
fn sides(outline: &Outline) -> Option<[Term<'_>; 2]> {
    let mut core = outline.core();
    match (core.next()?, core.next(), core.next()) {
        (only, None, _) if only.polarity == Polarity::Positive => {
            let mut sides = only.atom.children();
            (only.atom.head() == Head::Operator(Operator::Equal))
                .then_some([sides.next()?, sides.next()?])
        }
        (left, Some(right), None) if [left.polarity, right.polarity] == [Polarity::Both; 2] => {
            Some([left.atom, right.atom])
        }
        _ => None,
    }
}

impl Synonyms {
    /// Reads the next formula of the library. Returns whether it defines a synonym.
    pub fn read(&mut self, outline: &Outline) -> bool {
        for symbol in sorted_set(outline.symbols()) {
            let next = self.seen.len();
            self.seen.entry(symbol).or_insert((next, 0)).1 += 1;
        }
        let found =
            sides(outline).and_then(|sides| self.renaming(sides, outline.guards().count() > 0));
        found.map(|(symbol, original)| self.originals.insert(symbol, original)).is_some()
    }

    fn renaming(&self, mut sides: [Term; 2], is_guarded: bool) -> Option<(Symbol, Original)> {
        sides.sort_by_key(|side| match side.head() {
            Head::Symbol(symbol) => Some(self.seen[&symbol].0),
            _ => None,
        });
        let [old, new] = sides;
        let Head::Symbol(symbol) = new.head() else { return None };
        let variables = &new.nodes()[1..];
        let is_fresh = |at: usize| {
            matches!(variables[at].head(), Head::Variable(_))
                && !variables[..at].contains(&variables[at])
        };
        let is_definition = (!is_guarded || self.seen[&symbol].1 <= LATEST_DEFINITION)
            && !self.originals.contains_key(&symbol)
            && old.head() != new.head()
            && !matches!(old.head(), Head::Variable(_) | Head::Binder(_))
            && variables.len() <= MOST_ARGUMENTS
            && (0..variables.len()).all(is_fresh);
        if !is_definition {
            return None;
        }
        let mut nodes = Vec::new();
        self.rewrite(old, &mut nodes);
        let positions =
            nodes[1..].iter().map(|argument| variables.iter().position(|it| it == argument));
        let positions: Vec<usize> = positions.collect::<Option<_>>()?;
        // Rewriting with `new(X) = old(X, X)` would double a term at each level.
        let repeats = (0..positions.len()).any(|at| positions[..at].contains(&positions[at]));
        (!repeats).then(|| {
            (symbol, Original { head: nodes[0].head(), positions, arity: variables.len() })
        })
    }

    /// The outline with each synonym replaced by its original, if it has any.
    pub fn remove_from(&self, outline: &Outline) -> Option<Outline> {
        let has_synonym = outline.symbols().any(|it| self.originals.contains_key(&it));
        has_synonym.then(|| outline.map_atoms(|atom, out| self.rewrite(atom, out)))
    }

    fn rewrite(&self, term: Term, out: &mut Vec<Node>) {
        let original = match term.head() {
            Head::Symbol(symbol) => {
                self.originals.get(&symbol).filter(|it| it.arity == term.children().count())
            }
            _ => None,
        };
        Node::write(out, original.map_or(term.head(), |original| original.head), |out| {
            if term.nodes().len() > 1 {
                with_stack(|| match original {
                    Some(original) => {
                        let arguments =
                            original.positions.iter().filter_map(|&at| term.children().nth(at));
                        arguments.for_each(|argument| self.rewrite(argument, out));
                    }
                    None => term.children().for_each(|argument| self.rewrite(argument, out)),
                });
            }
        });
    }
}
