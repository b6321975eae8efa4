//! Problems as data: a goal, ranked premises, and the transforms that apply to them.

use std::sync::Arc;

use premisa_tptp::{ContentHash, FormulaId, Language, ProblemId, Role, Theory, UnitId};

use crate::input::Input;
use crate::logic::Logic;
use crate::transform::{ADAPTATIONS, Fidelity, Reader, Transform};
use crate::verdict::Verdict;

/// Part of every cache key. It changes whenever provers would get other text for the same formulas.
const TEXT_VERSION: u32 = 1;

/// A premise of a problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Premise {
    /// What it says.
    pub formula: FormulaId,
    /// The probability that a proof uses it.
    pub probability: f32,
}

impl From<FormulaId> for Premise {
    fn from(formula: FormulaId) -> Self {
        Self { formula, probability: 1.0 }
    }
}

impl From<(FormulaId, f32)> for Premise {
    fn from((formula, probability): (FormulaId, f32)) -> Self {
        Self { formula, probability }
    }
}

/// What one attempt asks of a backend.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The theory's problem whose goal and declarations are sent.
    pub id: ProblemId,
    /// Without the goal, the attempt looks for a contradiction among the premises.
    pub has_goal: bool,
    /// Whether the goal is sent as one more axiom instead, so that the attempt may refute it.
    pub(crate) assumes_goal: bool,
    /// The premises, best first and each once.
    pub premises: Vec<Premise>,
    /// The transforms that were asked for, in order.
    requested: Vec<Arc<dyn Transform>>,
    /// The transforms that the backend needs, which follow them.
    adaptations: Vec<Arc<dyn Transform>>,
}

impl Problem {
    /// The goal of `id` with these premises, and no transform.
    pub fn new(id: ProblemId, premises: impl IntoIterator<Item = impl Into<Premise>>) -> Self {
        let premises = premises.into_iter().map(Into::into).collect();
        let (requested, adaptations) = Default::default();
        Self { id, has_goal: true, assumes_goal: false, premises, requested, adaptations }
    }

    /// Asks whether the library's theorem `id` contradicts these premises.
    pub fn refuting(id: ProblemId, premises: impl IntoIterator<Item = impl Into<Premise>>) -> Self {
        Self { has_goal: false, assumes_goal: true, ..Self::new(id, premises) }
    }

    /// The same question with only these premises, and without the transforms whose proofs do not count.
    pub fn restricted_to(&self, formulas: &[FormulaId]) -> Self {
        let mut formulas = formulas.to_vec();
        formulas.sort_unstable();
        let kept = self.formulas().filter(|it| formulas.binary_search(it).is_ok());
        let sound = self.requested.iter().filter(|it| it.fidelity() >= Fidelity::Sound);
        Self {
            has_goal: self.has_goal,
            assumes_goal: self.assumes_goal,
            requested: sound.cloned().collect(),
            ..Self::new(self.id, kept)
        }
    }

    /// The formulas of the premises.
    pub fn formulas(&self) -> impl ExactSizeIterator<Item = FormulaId> + Clone {
        self.premises.iter().map(|premise| premise.formula)
    }

    /// Whether a proof may use the formula: it is a premise, or a transform has applied it.
    pub fn uses(&self, formula: FormulaId) -> bool {
        self.formulas().any(|it| it == formula)
            || self.transforms().any(|it| it.premises().contains(&formula))
    }

    /// Whether one of its premises has been refuted or retracted since it was made, so that its proof may not count.
    pub fn is_outdated(&self, theory: &Theory) -> bool {
        theory
            .refuted_units()
            .chain(theory.retracted_units())
            .any(|unit| self.uses(theory.unit(unit).formula))
    }

    /// Removes a premise, and any transform that has applied it.
    pub fn leave_out(&mut self, formula: FormulaId) {
        self.premises.retain(|premise| premise.formula != formula);
        self.requested.retain(|transform| !transform.premises().contains(&formula));
    }

    /// Adds a transform that the search asks for.
    pub fn apply(&mut self, transform: impl Transform + 'static) {
        self.requested.push(Arc::new(transform));
    }

    /// Fits the problem to a backend, in place of any earlier one. Premises that it cannot read are removed.
    /// `reads` is asked only about what the problem holds, so it may be costly.
    pub fn adapt(&mut self, theory: &Theory, reads: &dyn Fn(Logic) -> bool) {
        self.adaptations.clear();
        let is_plain = |formula| {
            theory.language(formula) == Language::Fof && !theory.traits(formula).interpreted
        };
        let is_plain_goal = |&goal: &UnitId| {
            !matches!(theory.unit(goal).role, Role::NegatedConjecture | Role::Question)
        };
        if self.goals(theory).iter().all(is_plain_goal) && self.statements(theory).all(is_plain) {
            return;
        }
        for adaptation in ADAPTATIONS {
            let transform = adaptation(self, &Reader { theory, reads });
            self.adaptations.extend(transform);
        }
    }

    pub(crate) fn transforms(&self) -> impl DoubleEndedIterator<Item = &dyn Transform> {
        self.requested.iter().chain(&self.adaptations).map(|transform| &**transform)
    }

    fn fidelity(&self) -> Fidelity {
        self.transforms().map(Transform::fidelity).min().unwrap_or(Fidelity::Exact)
    }

    /// Whether the search has asked for no transform. If such a problem saturates, the same strategy need not be
    /// tried on fewer premises.
    pub fn is_as_stated(&self) -> bool {
        self.requested.is_empty()
    }

    /// Whether a proof of what is sent is a proof of the goal. Otherwise it only suggests premises.
    pub fn proofs_count(&self) -> bool {
        self.fidelity() >= Fidelity::Sound
    }

    /// Whether a model of what is sent is a model of the premises and the negated goal.
    pub fn preserves_disproofs(&self) -> bool {
        self.fidelity() == Fidelity::Exact
    }

    /// The verdict after a complete strategy has saturated this problem. There is none unless the problem is whole,
    /// nothing in it was weakened, and [`crate::may_disprove`] holds.
    pub fn disproof(&self, theory: &Theory) -> Option<Verdict> {
        let mut missing = theory.allowed(self.id);
        self.formulas().for_each(|formula| missing.remove(formula.index()));
        (self.has_goal && self.preserves_disproofs() && missing.is_clear()).then_some(())?;
        Verdict::of_saturation(theory, self.id)
    }

    pub(crate) fn goals<'a>(&self, theory: &'a Theory) -> &'a [UnitId] {
        if self.has_goal || self.assumes_goal { theory.goals(self.id) } else { &[] }
    }

    /// The formulas of the goals and of the premises.
    pub fn statements(&self, theory: &Theory) -> impl Iterator<Item = FormulaId> + Clone {
        self.goals(theory).iter().map(|&goal| theory.unit(goal).formula).chain(self.formulas())
    }

    /// The type declarations that the goals and the premises need.
    pub fn declarations(&self, theory: &Theory) -> impl Iterator<Item = FormulaId> {
        let units = theory.declarations(self.id, self.statements(theory));
        units.into_iter().map(|unit| theory.unit(unit).formula)
    }

    /// The identity of an attempt in the cache. It leaves out the order and the probabilities of the premises.
    /// Stores keep these keys, so the encoding must not change.
    pub fn key(&self, theory: &Theory, strategy: ContentHash, seed: u32) -> [u8; 16] {
        let formulas = self.declarations(theory).chain(self.formulas());
        let hashes = formulas.map(|formula| u128::from_le_bytes(theory.content_hash(formula).0));
        let mut bytes = Vec::with_capacity(128);
        bytes.extend(hashes.fold(0, u128::wrapping_add).to_le_bytes());
        bytes.extend(strategy.0);
        bytes.extend(seed.to_le_bytes());
        bytes.extend(TEXT_VERSION.to_le_bytes());
        for &goal in self.goals(theory) {
            bytes.extend(theory.content_hash(theory.unit(goal).formula).0);
            bytes.push((self.assumes_goal || theory.is_negated(goal)).into());
        }
        self.transforms().for_each(|transform| transform.extend_key(theory, &mut bytes));
        ContentHash::of(&bytes).0
    }

    /// What the backend gets. It is made for sending, and made again to judge a proof.
    pub(crate) fn input<'a>(&self, theory: &'a Theory) -> Input<'a> {
        let mut input = Input::new(theory, self);
        self.transforms().for_each(|transform| transform.rewrite(&mut input));
        input
    }
}
