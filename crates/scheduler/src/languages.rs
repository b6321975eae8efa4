//! Which languages a prover must read to be given a problem.

use premisa_provers::Language;
use premisa_tptp::{Binder, FormulaId, Fragment, Head, Node, ProblemId, Theory};

/// Finds the languages of problems. Those of a library share their prefixes, which are walked once.
#[derive(Default)]
pub struct Languages {
    /// How many of the theory's formulas have been looked at, and whether any of them is typed.
    scanned: (usize, bool),
    /// For each length of a prefix of the library, less one, a bit for each language that it needs.
    prefixes: Vec<u8>,
}

impl Languages {
    /// The languages of a problem's formulas.
    pub fn of(&mut self, theory: &Theory, problem: ProblemId) -> Vec<Language> {
        among(self.bits_of(theory, problem))
    }

    /// The languages of all these problems together.
    pub fn of_all(theory: &Theory, problems: impl IntoIterator<Item = ProblemId>) -> Vec<Language> {
        let mut languages = Self::default();
        among(problems.into_iter().fold(0, |all, problem| all | languages.bits_of(theory, problem)))
    }

    fn bits_of(&mut self, theory: &Theory, problem: ProblemId) -> u8 {
        let mut unseen = theory.formulas().skip(self.scanned.0);
        let has_types = self.scanned.1 || unseen.any(|it| theory.language(it).is_typed());
        self.scanned = (theory.formula_count(), has_types);
        if !has_types {
            return bit(Language::Fof);
        }
        let of_unit = |unit| bits(theory, theory.unit(unit).formula);
        let mut needed = theory.goals(problem).iter().fold(0, |all, &goal| all | of_unit(goal));
        if theory.is_in_library(problem) {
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

/// The languages that a prover must read to be given these formulas.
pub fn languages_of(theory: &Theory, formulas: impl Iterator<Item = FormulaId>) -> Vec<Language> {
    among(formulas.fold(0, |all, formula| all | bits(theory, formula)))
}

/// Whether a problem has parts of THF that a prover may refuse although it reads THF: arithmetic, choice, and
/// quantifiers as terms.
pub(crate) fn has_rare_features(theory: &Theory, problem: ProblemId) -> bool {
    let is_choice =
        |node: &Node| matches!(node.head(), Head::Binder(Binder::Choice | Binder::Description));
    theory
        .goal_formulas(problem)
        .chain(theory.premises(problem).map(|it| theory.unit(it).formula))
        .any(|it| {
            theory.language(it) == premisa_tptp::Language::Thf
                && (theory.traits(it).interpreted || theory.term(it).nodes().iter().any(is_choice))
        })
}

/// Keeps the formulas that a prover of plain TF0 can be given, whatever their language.
pub(crate) fn keep_first_order(theory: &Theory, problem: ProblemId, formulas: &mut Vec<FormulaId>) {
    let declarations = theory.declarations(problem, formulas.iter().copied());
    let fragment = Fragment::new(theory, declarations.iter().map(|&it| theory.unit(it).formula));
    formulas.retain(|&formula| fragment.contains(formula));
}

fn among(bits: u8) -> Vec<Language> {
    Language::ALL.into_iter().filter(|&language| bits & bit(language) != 0).collect()
}

fn bit(language: Language) -> u8 {
    1 << language as u8
}

fn bits(theory: &Theory, formula: FormulaId) -> u8 {
    let language = theory.language(formula);
    if !language.is_typed() {
        return bit(Language::Fof);
    }
    let traits = theory.traits(formula);
    let only_if = |holds: bool, language| if holds { bit(language) } else { 0 };
    let own = if language == premisa_tptp::Language::Thf {
        bit(Language::Th0) | only_if(traits.polymorphic, Language::Th1)
    } else {
        bit(Language::Tf0)
            | only_if(traits.polymorphic, Language::Tf1)
            | only_if(traits.extended, Language::Txf)
    };
    own | only_if(traits.arithmetic, Language::Arithmetic)
}
