//! Verdicts by content, which outlive the names and places of formulas.

use std::sync::Arc;

use premisa_tptp::{ContentHash, FormulaId, ProblemId, Role, Theory, UnitId};
use serde::{Deserialize, Serialize};

use crate::format1;
use crate::input::Label;
use crate::problem::Problem;
use crate::rejection::Rejection;
use crate::verdict::{Body, Checked, Leaves, Verdict};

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
    body: StoredBody,
}

/// The first three variants are those of format 1, whose checks were weaker than today's.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum StoredBody {
    Steps(Arc<str>),
    Foreign(Arc<str>),
    Saturation,
    Current(Body, Checked),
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
    hash_of_tagged(tagged.map(|(unit, tag)| (hash_of(theory, unit), tag)).collect())
}

fn hash_of_tagged(mut members: Vec<(ContentHash, u8)>) -> ContentHash {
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
            body: StoredBody::Current(self.body.clone(), self.checked()),
        }
    }

    fn declarations_hash(&self, theory: &Theory, problem: ProblemId) -> ContentHash {
        if self.status().has_derivation() {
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
        if let (Body::Saturation, _) = self.body() { &[] } else { &self.premises }
    }

    /// Whether it is a proof or a refutation, and not a disproof.
    pub fn is_proof(&self) -> bool {
        !matches!(self.body().0, Body::Saturation)
    }

    /// Whether the proof is in a prover's own words, and so is no derivation.
    pub fn is_foreign(&self) -> bool {
        matches!(self.body().0, Body::Foreign(_))
    }

    /// How far the proof has been checked.
    pub fn checked(&self) -> Checked {
        self.body().1
    }

    /// Whether it was stored in format 1, and has not been stored again since it passed [`Self::recheck`].
    pub fn is_suspect(&self) -> bool {
        !matches!(self.body, StoredBody::Current(..))
    }

    fn body(&self) -> (Body, Checked) {
        match self.body.clone() {
            StoredBody::Steps(steps) => (Body::Format1(steps), Checked::Leaves),
            StoredBody::Foreign(text) => (Body::Foreign(text), Checked::Leaves),
            StoredBody::Saturation => (Body::Saturation, Checked::Leaves),
            StoredBody::Current(body, checked) => (body, checked),
        }
    }

    /// Whether it is a proof that uses a goal.
    pub fn proves_goal(&self) -> bool {
        !matches!(self.body, StoredBody::Saturation)
            && (self.has_conjecture || !self.assumed.is_empty())
            && !self.is_refutation()
    }

    /// Whether it shows a library's theorem false, which it does if it assumes a goal that is to be proved.
    pub fn is_refutation(&self) -> bool {
        matches!(self.assumed[..], [only] if self.goal == hash_of_tagged(vec![(only, 0)]))
    }

    /// The verdict for one of today's problems, if it still holds. A proof needs the same goal, and its premises
    /// unchanged and allowed. A disproof needs that no premise is new. Both must pass [`Self::recheck`]. `find` gives
    /// today's formula for a hash.
    pub fn bind(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Option<Verdict> {
        self.bind_checked(theory, problem, find)?.ok()
    }

    /// Why a verdict cannot be believed although it fits today's problem, if that is so.
    pub fn recheck(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Result<(), Rejection> {
        self.bind_checked(theory, problem, find).transpose().map(drop)
    }

    /// `None` if the verdict does not fit the problem.
    fn bind_checked(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Option<Result<Verdict, Rejection>> {
        (self.goal == goal_hash(theory, problem)).then_some(())?;
        let find = |hash| find(hash).filter(|&formula| theory.content_hash(formula) == hash);
        let (body, checked) = self.body();
        let mut verdict = match body {
            Body::Saturation => {
                if let Some(omission) = theory.omission(problem) {
                    return Some(Err(Rejection::Incomplete(omission.to_string())));
                }
                let saturated = self.premises.iter().filter_map(|&it| find(it));
                Problem::new(problem, saturated).disproof(theory)?
            }
            Body::Proof(proof) if !proof.is_intact() => return Some(Err(Rejection::Damaged)),
            body => {
                let labels: Vec<_> = (self.premises.iter().map(|&it| find(it).map(Label::Premise)))
                    .chain(self.assumed.iter().map(|&it| find(it).map(Label::Assumed)))
                    .chain(self.has_conjecture.then_some(Some(Label::Conjecture)))
                    .collect::<Option<_>>()?;
                let leaves = Leaves::find(theory, problem, &labels).ok()?;
                Verdict::of_proof(theory, problem, leaves, body, self.answers.clone())
            }
        };
        (verdict.declarations_hash(theory, problem) == self.declarations).then_some(())?;
        verdict.raise(checked);
        let passed =
            if self.is_suspect() { format1::recheck(theory, problem, &verdict) } else { Ok(()) };
        Some(passed.map(|()| verdict))
    }
}
