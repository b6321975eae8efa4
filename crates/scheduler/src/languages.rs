//! Matches the logics of problems with the languages that backends read.

use premisa_proof::{Logic, Problem};
use premisa_provers::{Backend, Language};
use premisa_tptp::Theory;

/// The languages that a backend must read for these logics.
pub fn languages(logics: &[Logic]) -> Vec<Language> {
    logics.iter().filter_map(|&logic| language(logic)).collect()
}

/// Applies the transforms that a backend needs for a problem.
pub fn adapt(problem: &mut Problem, theory: &Theory, backend: &dyn Backend) {
    problem.adapt(theory, &|logic| match language(logic) {
        Some(language) => backend.reads(language),
        None => backend.unsupported().is_empty(),
    });
}

fn language(logic: Logic) -> Option<Language> {
    Some(match logic {
        Logic::Fof => Language::Fof,
        Logic::Tf0 => Language::Tf0,
        Logic::Arithmetic => Language::Arithmetic,
        Logic::Tf1 => Language::Tf1,
        Logic::Txf => Language::Txf,
        Logic::Th0 => Language::Th0,
        Logic::Th1 => Language::Th1,
        Logic::FullSyntax => return None,
    })
}
