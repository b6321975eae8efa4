//! Drafts: searches on altered formulas. Their proofs name premises to try, and are never checked or reported.

use std::collections::BTreeSet;

use premisa_tptp::{FormulaId, Language, Naming, Node, Term, Theory, write_term};

use crate::check::cited_labels;
use crate::translation::Label;

/// The text for a prover, from an altered first-order goal and premises.
pub fn draft_text(theory: &Theory, premises: &[(FormulaId, Vec<Node>)], goal: &[Node]) -> String {
    let premises =
        premises.iter().map(|(formula, nodes)| (Label::Premise(*formula), "axiom", &nodes[..]));
    let mut text = String::new();
    for (label, role, nodes) in premises.chain([(Label::Conjecture, "conjecture", goal)]) {
        text += &format!("fof({label},{role},");
        write_term(&mut text, theory.symbols(), Term::new(nodes), Language::Fof, Naming::Generated);
        text += ").\n";
    }
    text
}

/// The premises that a draft's proof cites, unless it does without the goal.
pub fn draft_premises(proof_text: &str) -> Option<Vec<FormulaId>> {
    let labels: BTreeSet<_> = cited_labels(proof_text).collect();
    let premise = |&label| if let Label::Premise(formula) = label { Some(formula) } else { None };
    labels.contains(&Label::Conjecture).then(|| labels.iter().filter_map(premise).collect())
}
