//! Verdicts by content, which outlive the names and places of formulas.

use premisa_tptp::{ContentHash, FormulaId, ProblemId, Role, Theory, UnitId};
use serde::{Deserialize, Serialize};

use crate::template::Body;
use crate::translation::Label;
use crate::verdict::{Leaves, Verdict, disproof};

/// A verdict that belongs to no theory. Stores keep it, so a change of its fields needs a migration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredVerdict {
    goal: ContentHash,
    /// What a proof uses, or all that a disproof saturated.
    premises: Vec<ContentHash>,
    assumed: Vec<ContentHash>,
    has_conjecture: bool,
    /// A formula's hash does not cover the types of its symbols.
    declarations: ContentHash,
    answers: Vec<String>,
    body: Body,
}

/// Identifies what a problem asks: the content and the polarity of its goals, in any order.
pub fn goal_hash(theory: &Theory, problem: ProblemId) -> ContentHash {
    let polarity = |goal| match theory.unit(goal).role {
        Role::NegatedConjecture => 1,
        Role::Question => 2,
        _ => 0,
    };
    hash_of_set(theory, theory.goals(problem).iter().map(|&goal| (goal, polarity(goal))))
}

fn hash_of_set(theory: &Theory, tagged: impl Iterator<Item = (UnitId, u8)>) -> ContentHash {
    let mut members: Vec<_> = tagged.map(|(unit, tag)| (hash_of(theory, unit), tag)).collect();
    members.sort_unstable();
    members.dedup();
    let bytes = members.into_iter().flat_map(|(hash, tag)| hash.0.into_iter().chain([tag]));
    ContentHash::of(&bytes.collect::<Vec<_>>())
}

fn hash_of(theory: &Theory, unit: UnitId) -> ContentHash {
    theory.content_hash(theory.unit(unit).formula)
}

impl Verdict {
    /// The form in which a store keeps this verdict.
    pub fn to_stored(&self, theory: &Theory, problem: ProblemId) -> StoredVerdict {
        let hash = |unit| hash_of(theory, unit);
        StoredVerdict {
            goal: goal_hash(theory, problem),
            premises: match self.body {
                Body::Saturation => theory.premises(problem).map(hash).collect(),
                _ => self.leaves.premises.iter().copied().map(hash).collect(),
            },
            assumed: self.leaves.assumed.iter().copied().map(hash).collect(),
            has_conjecture: self.leaves.has_conjecture,
            declarations: self.declarations_hash(theory, problem),
            answers: self.answers.clone(),
            body: self.body.clone(),
        }
    }

    fn declarations_hash(&self, theory: &Theory, problem: ProblemId) -> ContentHash {
        if self.status().is_proof() {
            return hash_of_set(theory, self.leaves.declarations.iter().map(|&unit| (unit, 0)));
        }
        let all =
            theory.problem_units(problem).filter(|&unit| theory.unit(unit).role == Role::Type);
        hash_of_set(theory, all.map(|unit| (unit, 0)))
    }
}

impl StoredVerdict {
    /// The premises of a proof, in the order of [`Verdict::premises`]. A disproof has none.
    pub fn premises(&self) -> &[ContentHash] {
        match self.body {
            Body::Saturation => &[],
            _ => &self.premises,
        }
    }

    /// The verdict for one of today's problems, if it still holds. A proof needs the same goal, and its premises
    /// unchanged and allowed. A disproof needs that no premise is new. `find` gives today's formula for a hash.
    pub fn bind(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Option<Verdict> {
        if self.goal != goal_hash(theory, problem) {
            return None;
        }
        let find = |hash| find(hash).filter(|&formula| theory.content_hash(formula) == hash);
        let verdict = if let Body::Saturation = self.body {
            let saturated: Vec<_> = self.premises.iter().filter_map(|&it| find(it)).collect();
            disproof(theory, problem, &saturated)?
        } else {
            let labels: Vec<_> = (self.premises.iter().map(|&it| find(it).map(Label::Premise)))
                .chain(self.assumed.iter().map(|&it| find(it).map(Label::Assumed)))
                .chain(self.has_conjecture.then_some(Some(Label::Conjecture)))
                .collect::<Option<_>>()?;
            let leaves = Leaves::find(theory, problem, &labels).ok()?;
            Verdict::of_proof(theory, problem, leaves, self.body.clone(), self.answers.clone())
        };
        (verdict.declarations_hash(theory, problem) == self.declarations).then_some(verdict)
    }
}
