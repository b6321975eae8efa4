//! Proves variants of a theorem with the built-in prover, and believes a proof only once the checker has passed it.
//!
//! The limits are counted work, so the findings do not depend on the machine.

use premisa_checker::{Options, check_text};
use premisa_saturation::{Input, Limits, Outcome, Prover, Report, Strategy};
use premisa_tptp::{
    Language, Naming, ProblemId, Role, Term, Theory, UnitId, quote_name, write_term,
};

/// The most work for one attempt, which is about 20 ms.
pub(super) const MOST_WORK: u64 = 20_000_000;

#[derive(Default)]
pub(super) struct CheckedProver(Prover);

/// A library's theorem, and the premises from which its variants are to be proved.
pub(super) struct Question<'a> {
    pub theory: &'a Theory,
    pub problem: ProblemId,
    pub premises: &'a [UnitId],
}

pub(super) struct Proof {
    /// The names of the premises that it uses.
    pub premises: Vec<String>,
    pub text: String,
}

impl Question<'_> {
    /// The units of a TPTP problem with `goal` in the place of the theorem, which comes last.
    fn units(&self, goal: Term<'_>) -> Vec<(Option<UnitId>, String)> {
        let Self { theory, problem, premises } = *self;
        let formulas = premises.iter().map(|&it| theory.unit(it).formula);
        let declarations =
            theory.declarations(problem, formulas.chain(theory.goal_formulas(problem)));
        let declarations = declarations.into_iter().map(|it| (it, Role::Type));
        let mut units = Vec::new();
        for (unit, role) in declarations.chain(premises.iter().map(|&it| (it, Role::Axiom))) {
            let mut text = String::new();
            theory.write_unit(&mut text, unit, role);
            units.push((Some(unit), text));
        }
        let language = theory.language(theory.unit(theory.goals(problem)[0]).formula);
        let language = match language {
            Language::Cnf => Language::Fof,
            Language::Tcf => Language::Tff,
            other => other,
        };
        let name = quote_name(theory.problem_name(problem));
        let mut text = format!("{}({name}, conjecture, ", language.keyword());
        write_term(&mut text, theory.symbols(), goal, language, Naming::User);
        units.push((None, text + ").\n"));
        units
    }
}

impl CheckedProver {
    fn attempt(&mut self, units: &[(Option<UnitId>, String)], work: u64) -> Report {
        let inputs = units
            .iter()
            .map(|(unit, text)| Input { key: unit.map(|it| it.0.into()), ..Input::certain(text) });
        let limits = Limits { work, ..Limits::default() };
        self.0.prove(&Vec::from_iter(inputs), &Strategy::default(), &limits)
    }

    /// The work that a proof of `goal` takes, if one is found.
    pub fn work_for(&mut self, question: &Question<'_>, goal: Term<'_>) -> Option<u64> {
        let Report { outcome, statistics } = self.attempt(&question.units(goal), MOST_WORK);
        matches!(outcome, Outcome::Refutation(_)).then_some(statistics.work)
    }

    /// A proof that uses `goal`, and all of whose steps have been checked.
    pub fn prove(&mut self, question: &Question<'_>, goal: Term<'_>, work: u64) -> Option<Proof> {
        let (units, theory) = (question.units(goal), question.theory);
        let Outcome::Refutation(text) = self.attempt(&units, work).outcome else { return None };
        let is_cited = |name: &&str| text.contains(&format!("file('input',{})", quote_name(name)));
        let problem = String::from_iter(units.into_iter().map(|(_, text)| text));
        if !is_cited(&theory.problem_name(question.problem))
            || check_text(&problem, &text, Options::default()) != premisa_checker::Outcome::Checked
        {
            return None;
        }
        let names = question.premises.iter().map(|&it| theory.name(it));
        Some(Proof { premises: names.filter(is_cited).map(Into::into).collect(), text })
    }
}
