//! Tuning on the user's own problems: strategies by BliStr, and an ensemble by greedy cover.
//!
//! Only problems with a known proof are used, each with a selection of premises that holds that proof. Every attempt can then
//! succeed, so few attempts tell good strategies from bad. A quarter of the problems is held out.

mod blistr;
mod cover;
mod output;
mod settings;
mod tasks;
#[cfg(test)]
mod tests;

use std::time::Duration;

use premisa_provers::{Portfolio, Strategy, StrategyId};
use premisa_tptp::ProblemId;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use self::blistr::Evolution;
pub use self::output::{Check, Tuning};
use self::settings::Allowance;
pub use self::settings::Settings;
use self::tasks::Tasks;
use crate::config::Config;
use crate::logics::interleaved;
use crate::session::Session;
use crate::trials::Trials;

/// Tuning needs at least this many problems with a known proof.
pub const FEWEST_TASKS: usize = 12;
/// One part in this many of the budget builds the ensemble.
const ENSEMBLE_PARTS: u32 = 5;
/// The least budget for each task, in limits of an attempt.
const LIMITS_PER_TASK: u32 = 3;

/// Why there is no tuning.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is too little to tune on.
    #[error(
        "tuning needs {FEWEST_TASKS} problems with a proof, and there are {0}: give more time, more problems \
         or --proofs"
    )]
    TooFewTasks(usize),
    /// No prover has parameters to tune.
    #[error("none of these provers has parameters that can be tuned")]
    NoSpace,
    /// The provers or the store failed.
    #[error(transparent)]
    Session(#[from] crate::error::Error),
}

/// How many of these problems have a known proof.
pub fn proved_among(session: &mut Session, problems: &[ProblemId]) -> usize {
    let (learner, trials) = session.trials();
    problems.iter().filter(|&&it| tasks::proof_of(learner, trials.theory(), it).is_some()).count()
}

/// Tunes with what is left of the session's budget. Started again on the same store, it finds its earlier attempts
/// in the cache, and so soon goes on where it stopped.
pub async fn tune(
    session: &mut Session,
    problems: &[ProblemId],
    settings: &Settings,
) -> Result<Tuning, Error> {
    let (config, prior) = (session.config().clone(), session.posterior());
    let allowance = Allowance::of(session);
    let settings = &Settings { tasks: affordable_tasks(&allowance, settings), ..settings.clone() };
    let (learner, mut trials) = session.trials();
    let mut rng = SmallRng::seed_from_u64(settings.seed);
    let tasks = Tasks::draw(learner, trials.theory(), problems, &config.search, settings, &mut rng);
    if tasks.len() < FEWEST_TASKS {
        return Err(Error::TooFewTasks(tasks.len()));
    }
    let spaces: Vec<_> = trials.portfolio().backends().map(|(_, it)| it.space()).collect();
    if spaces.iter().all(Option::is_none) {
        return Err(Error::NoSpace);
    }
    let original = trials.portfolio().searching(&tasks.languages);
    let original = interleaved(trials.portfolio(), &original);
    let mut evolution = Evolution::new(&tasks, spaces, rng);
    let whole = allowance.left(&trials);
    let for_ensemble = if settings.members > 0 { whole / ENSEMBLE_PARTS } else { Duration::ZERO };
    let most_kept = settings.strategies * trials.portfolio().backends().len();
    // Work starts only if it and the checks fit even when most attempts run to their limits.
    let fits = |attempts: usize, evolution: &Evolution, trials: &Trials| {
        // An easy task is solved by one of the first strategies, and then costs no more.
        let hard = tasks.held_out.len() as f32 * evolution.hard_share();
        let checks = (hard * (evolution.pool_size() + 1).min(most_kept) as f32) as usize;
        allowance.left(trials) > for_ensemble + settings.limit * (attempts + checks) as u32
    };
    let mut examined = Vec::new();
    for &strategy in &original {
        let is_early = allowance.left(&trials) > whole / 2;
        if evolution.pool_size() == 0 || is_early && fits(tasks.training.len(), &evolution, &trials)
        {
            evolution.admit(&mut trials, strategy).await?;
            examined.push(strategy);
        }
    }
    while fits(evolution.attempts_per_step(), &evolution, &trials)
        && evolution.step(&mut trials).await?
    {}
    let chosen = evolution.choose(trials.portfolio(), settings.strategies);
    let chosen = interleaved(trials.portfolio(), &chosen);
    let before = evolution.choose_among(&original, chosen.len());
    let strategy_check = Check {
        before: tasks.solved_when_held_out(&mut trials, &before).await?,
        after: tasks.solved_when_held_out(&mut trials, &chosen).await?,
        of: tasks.held_out.len(),
    };
    let search = &config.search;
    let (ensemble, ensemble_check) =
        cover::ensemble(&mut trials, learner, &tasks, &chosen, search, settings, &allowance)
            .await?;
    let strategies = kept_strategies(&config, trials.portfolio(), &chosen, &examined);
    let portfolio = trials.portfolio();
    let is_chosen =
        |it: &Strategy| chosen.iter().any(|&strategy| portfolio.strategy(strategy) == it);
    let new = strategies
        .iter()
        .filter(|it| config.all_strategies().all(|old| old.name != it.name))
        .count();
    let untried = strategies.iter().filter(|it| !is_chosen(it)).count();
    Ok(Tuning {
        origins: (new, untried),
        strategies,
        ensemble,
        prior,
        strategy_check,
        ensemble_check,
    })
}

/// One strategy and the checks run even if no time is left, so there are no more tasks than the budget allows for them.
fn affordable_tasks(allowance: &Allowance, settings: &Settings) -> usize {
    (allowance.total().div_duration_f64(settings.limit * LIMITS_PER_TASK) as usize)
        .max(FEWEST_TASKS)
        .min(settings.tasks)
}

/// The chosen strategies, and those of the configuration that had no chance to be chosen.
fn kept_strategies(
    config: &Config,
    portfolio: &Portfolio,
    chosen: &[StrategyId],
    examined: &[StrategyId],
) -> Vec<Strategy> {
    let strategy = |&id: &StrategyId| portfolio.strategy(id);
    // Each prover brings its automatic strategy along.
    let is_own = |&&strategy: &&StrategyId| !portfolio.is_automatic(strategy);
    let is_unexamined = |it: &&Strategy| examined.iter().all(|id| strategy(id).name != it.name);
    let all = chosen.iter().filter(is_own).map(strategy);
    let all = all.chain(config.all_strategies().filter(is_unexamined));
    let mut names = rustc_hash::FxHashSet::default();
    all.filter(|it| names.insert(&it.name)).cloned().collect()
}
