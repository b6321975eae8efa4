//! Says which change of the input has invalidated a proof.

use premisa_proof::goal_hash;
use premisa_tptp::{FormulaId, Language, Naming, ProblemId, Theory};

use super::StoredProof;
use super::refuted::IS_REFUTED;
use crate::formula_index::FormulaIndex;

/// How many causes of one loss are named.
const NAMED: usize = 5;

impl StoredProof {
    /// The fault of a proof from a store of format 1, if it took a `fof` formula with typed symbols for an untyped one.
    /// Such a formula is read as `tff` today, so it would otherwise seem to have changed.
    pub(super) fn misreading(
        &self,
        theory: &Theory,
        problem: ProblemId,
        names: &[String],
        formulas: &mut FormulaIndex,
    ) -> Option<String> {
        self.verdict.is_suspect().then_some(())?;
        let mut candidates = Vec::from_iter(theory.goal_formulas(problem));
        names.iter().for_each(|name| candidates.extend(formulas.named(theory, name)));
        let was_read_untyped = |formula: FormulaId| {
            let (mut text, mut untyped) = (String::from("fof(f, conjecture, "), Theory::new());
            theory.write_formula(&mut text, formula, Naming::User);
            let problem = untyped.load_query("f".as_ref(), (text + ").").as_bytes()).ok()?;
            let hash = untyped.content_hash(untyped.goal_formulas(problem).next()?);
            (goal_hash(&untyped, problem) == self.goal || self.verdict.premises().contains(&hash))
                .then_some(())
        };
        candidates
            .into_iter()
            .filter(|&it| theory.language(it) == Language::Tff)
            .find_map(was_read_untyped)?;
        Some("it ignores the declared types of the symbols in a fof formula".into())
    }

    /// Why this proof, which is not wrong, no longer holds for a problem. `names` are those that its premises had.
    pub(super) fn cause_of_loss(
        &self,
        theory: &Theory,
        problem: ProblemId,
        names: &[String],
        formulas: &mut FormulaIndex,
    ) -> String {
        let mut causes = Vec::new();
        if self.goal != goal_hash(theory, problem) {
            causes.push("its statement has changed".into());
        }
        for (&hash, name) in self.verdict.premises().iter().zip(names) {
            let same = formulas.finder(theory)(hash);
            let named = formulas.named(theory, name);
            let is_allowed = |formulas: &[_]| {
                theory.premise_units(problem, formulas).iter().any(Option::is_some)
            };
            let change = match same {
                Some(same) if is_allowed(&[same]) => continue,
                Some(same) if theory.refuted_units().any(|it| theory.unit(it).formula == same) => {
                    IS_REFUTED
                }
                _ if is_allowed(named) => "has changed",
                _ if named.is_empty() => "was deleted",
                _ if theory.claim(problem).is_none() => "is no longer among its premises",
                _ => "now stands after it, or is an unproved conjecture",
            };
            causes.push(format!("the premise {name} {change}"));
        }
        match causes.len() {
            0 => "the types of its symbols have changed".into(),
            1..=NAMED => causes.join("; "),
            count => format!("{}; and {} more", causes[..NAMED].join("; "), count - NAMED),
        }
    }
}
