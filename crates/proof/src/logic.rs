//! The logics that a backend must read to be given a problem.

use std::fmt;

use premisa_tptp::{Binder, FormulaId, Head, Language, Node, ProblemId, Theory};

/// A logic, or a feature of TPTP that not every backend has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// Untyped first-order logic.
    Fof,
    /// Monomorphic typed first-order logic.
    Tf0,
    /// Interpreted numbers.
    Arithmetic,
    /// Polymorphic typed first-order logic.
    Tf1,
    /// Typed first-order logic with Boolean terms, `$ite`, `$let` and tuples.
    Txf,
    /// Monomorphic higher-order logic.
    Th0,
    /// Polymorphic higher-order logic.
    Th1,
    /// Clauses beside formulas, negated conjectures, questions and distinct objects. No problem requires this,
    /// since a transform removes them for a backend that lacks it.
    FullSyntax,
    /// The inequality of distinct objects. A transform states it for a backend that lacks it.
    DistinctObjects,
}

impl Logic {
    /// The logics that a backend must read to be given these formulas as they are.
    pub fn of_formulas(theory: &Theory, formulas: impl Iterator<Item = FormulaId>) -> Vec<Self> {
        Self::among(formulas.fold(0, |all, formula| all | bits(theory, formula)))
    }

    fn among(bits: u8) -> Vec<Self> {
        use Logic::*;
        let all = [Fof, Tf0, Arithmetic, Tf1, Txf, Th0, Th1];
        all.into_iter().filter(|logic| bits & logic.bit() != 0).collect()
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Logic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_uppercase())
    }
}

fn bits(theory: &Theory, formula: FormulaId) -> u8 {
    let language = theory.language(formula);
    if !language.is_typed() {
        return Logic::Fof.bit();
    }
    let traits = theory.traits(formula);
    let only_if = |holds: bool, logic: Logic| if holds { logic.bit() } else { 0 };
    let own = if language == Language::Thf {
        Logic::Th0.bit() | only_if(traits.polymorphic, Logic::Th1)
    } else {
        Logic::Tf0.bit()
            | only_if(traits.polymorphic, Logic::Tf1)
            | only_if(traits.extended, Logic::Txf)
    };
    own | only_if(traits.arithmetic, Logic::Arithmetic)
}

/// Finds the logics of whole problems. Those of a library share their prefixes, which are walked once.
#[derive(Default)]
pub struct Logics {
    /// How many of the theory's formulas have been looked at, and whether any of them is typed.
    scanned: (usize, bool),
    /// For each length of a prefix of the library, less one, a bit for each logic that it needs.
    prefixes: Vec<u8>,
}

impl Logics {
    /// The logics of a problem's formulas.
    pub fn of(&mut self, theory: &Theory, problem: ProblemId) -> Vec<Logic> {
        Logic::among(self.bits_of(theory, problem))
    }

    /// The logics of all these problems together.
    pub fn of_all(theory: &Theory, problems: impl IntoIterator<Item = ProblemId>) -> Vec<Logic> {
        let mut logics = Self::default();
        Logic::among(problems.into_iter().fold(0, |all, it| all | logics.bits_of(theory, it)))
    }

    fn bits_of(&mut self, theory: &Theory, problem: ProblemId) -> u8 {
        let mut unseen = theory.formulas().skip(self.scanned.0);
        let has_types = self.scanned.1 || unseen.any(|it| theory.language(it).is_typed());
        self.scanned = (theory.formula_count(), has_types);
        if !has_types {
            return Logic::Fof.bit();
        }
        let of_unit = |unit| bits(theory, theory.unit(unit).formula);
        let mut needed = theory.goals(problem).iter().fold(0, |all, &goal| all | of_unit(goal));
        if theory.claim(problem).is_some() {
            for unit in theory.problem_units(problem).skip(self.prefixes.len()) {
                self.prefixes.push(self.prefixes.last().unwrap_or(&0) | of_unit(unit));
            }
            needed |= self.prefixes[..theory.problem_size(problem)].last().unwrap_or(&0);
        } else {
            needed = theory.problem_units(problem).fold(needed, |all, unit| all | of_unit(unit));
        }
        needed
    }
}

/// Whether a problem has parts of THF that a prover may refuse although it reads THF: arithmetic, choice, and
/// quantifiers as terms.
pub fn has_rare_features(theory: &Theory, problem: ProblemId) -> bool {
    let is_choice =
        |node: &Node| matches!(node.head(), Head::Binder(Binder::Choice | Binder::Description));
    theory
        .goal_formulas(problem)
        .chain(theory.premises(problem).map(|it| theory.unit(it).formula))
        .any(|it| {
            theory.language(it) == Language::Thf
                && (theory.traits(it).interpreted || theory.term(it).nodes().iter().any(is_choice))
        })
}
