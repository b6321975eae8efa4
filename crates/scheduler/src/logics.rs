//! Matches the logics of problems with the languages that backends read.

use premisa_proof::{Logic, Problem, has_first_order_goal, is_first_order};
use premisa_provers::{Backend, Language, Portfolio, StrategyId};
use premisa_tptp::{FormulaId, ProblemId, Role, Theory};

/// The languages that a backend must read for these logics.
pub fn languages(logics: &[Logic]) -> Vec<Language> {
    logics.iter().filter_map(|&logic| language(logic)).collect()
}

/// The strategies that can work on a problem in these logics, or why none can. If its goal is first-order, they
/// include those that read only its first-order premises. A question goes only to backends that answer it, if there are any.
pub(crate) fn strategies_for(
    theory: &Theory,
    problem: ProblemId,
    logics: &[Logic],
    portfolio: &Portfolio,
) -> Result<Vec<StrategyId>, String> {
    let languages = languages(logics);
    let mut strategies = portfolio.searching(&languages);
    let whole = || Problem::new(problem, theory.allowed(problem).ones().map(FormulaId::from_index));
    let is_readable = !strategies.is_empty() || is_first_order(theory, &whole());
    // Finding out who reads TF0 costs a run of each prover.
    if is_readable && languages != [Language::Fof] && has_first_order_goal(theory, problem) {
        let mut partial = portfolio.searching(&[Language::Fof, Language::Tf0]);
        partial.retain(|it| !strategies.contains(it));
        strategies.extend(partial);
    }
    if strategies.is_empty() {
        let names: Vec<_> = languages.iter().map(|it| it.to_string().to_uppercase()).collect();
        return Err(format!("no prover of this run reads {}", names.join(" with ")));
    }
    let gives_answers = |&strategy: &StrategyId| portfolio.backend_of(strategy).gives_answers();
    let is_question =
        theory.goals(problem).iter().any(|&it| theory.unit(it).role == Role::Question);
    if is_question && strategies.iter().any(gives_answers) {
        strategies.retain(gives_answers);
    }
    Ok(strategies)
}

/// Applies the transforms that a backend needs for a problem.
pub(crate) fn adapt(problem: &mut Problem, theory: &Theory, backend: &dyn Backend) {
    problem.adapt(theory, &|logic| match language(logic) {
        Some(language) => backend.reads(language),
        None if logic == Logic::DistinctObjects => backend.knows_distinct_objects(),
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
        Logic::FullSyntax | Logic::DistinctObjects => return None,
    })
}

/// The strategies in an order in which their backends take turns, for when there may be no time to try them all.
pub(crate) fn interleaved(portfolio: &Portfolio, strategies: &[StrategyId]) -> Vec<StrategyId> {
    let (mut turns, mut strategies) = (vec![0; portfolio.backends().len()], strategies.to_vec());
    strategies.sort_by_cached_key(|&strategy| {
        let turn = &mut turns[portfolio.backend_id(strategy).index()];
        *turn += 1;
        *turn
    });
    strategies
}
