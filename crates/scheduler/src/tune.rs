//! Tuning on the user's own problems: strategies by BliStr, and an ensemble by greedy cover.
//!
//! Only problems with a known proof are used, each with a slice that holds that proof. Every attempt can then
//! succeed, so few attempts tell good strategies from bad. A quarter of the problems is held out.

mod blistr;
mod cover;
mod output;
mod tasks;

use std::time::Duration;

use premisa_provers::Space;
use premisa_tptp::ProblemId;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use tokio::time::Instant;

use self::blistr::Evolution;
pub use self::output::{Check, Tuning};
use self::tasks::Tasks;
use crate::session::{self, Session};

/// Tuning needs at least this many problems with a known proof.
pub const FEWEST_TASKS: usize = 12;
/// The part of the budget that evolves strategies. The rest builds the ensemble and checks it.
const EVOLUTION_PART: f64 = 0.8;

/// How to tune.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The CPU limit of each attempt.
    pub limit: Duration,
    /// The most problems to use.
    pub tasks: usize,
    /// The most strategies to keep for each prover.
    pub strategies: usize,
    /// The most members of the ensemble.
    pub members: usize,
    /// Fixes the choice of problems and candidates.
    pub seed: u64,
}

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
    #[error("only E and Vampire can be tuned, and neither is among the provers")]
    NoSpace,
    /// The provers or the store failed.
    #[error(transparent)]
    Session(#[from] session::Error),
}

/// How many of these problems have a known proof.
pub fn proved_among(session: &mut Session, problems: &[ProblemId]) -> usize {
    let (learner, trials) = session.trials();
    problems.iter().filter(|&&it| tasks::proof_of(learner, trials.corpus(), it).is_some()).count()
}

/// Tunes with what is left of the session's budget. Started again on the same store, it finds its earlier attempts
/// in the cache, and so soon goes on where it stopped.
pub async fn tune(
    session: &mut Session,
    problems: &[ProblemId],
    settings: &Settings,
) -> Result<Tuning, Error> {
    let (config, prior) = (session.config().clone(), session.beliefs());
    let (cpu_left, wall_left) = (session.cpu_left(), session.wall_left());
    let (start, cpu_start) = (Instant::now(), session.usage().total());
    let (learner, mut trials) = session.trials();
    // The share of the budget that has been used.
    let progress = move |cpu: Duration| {
        let by_cpu = cpu_left.map_or(0.0, |left| (cpu - cpu_start).div_duration_f64(left));
        by_cpu.max(wall_left.map_or(0.0, |left| start.elapsed().div_duration_f64(left)))
    };
    let mut rng = SmallRng::seed_from_u64(settings.seed);
    let tasks = Tasks::draw(learner, trials.corpus(), problems, &config.search, settings, &mut rng);
    if tasks.len() < FEWEST_TASKS {
        return Err(Error::TooFewTasks(tasks.len()));
    }
    let spaces: Vec<_> = trials.toolkit().provers().iter().map(Space::for_prover).collect();
    if spaces.iter().all(Option::is_none) {
        return Err(Error::NoSpace);
    }
    let original = trials.toolkit().searching(&tasks.languages);
    let mut evolution = Evolution::new(&tasks, spaces, rng);
    for &tool in &original {
        if progress(trials.usage().total()) < EVOLUTION_PART / 2.0 {
            evolution.admit(&mut trials, tool).await?;
        }
    }
    while progress(trials.usage().total()) < EVOLUTION_PART && evolution.step(&mut trials).await? {}
    let chosen = evolution.choose(trials.toolkit(), settings.strategies);
    let before = evolution.choose_among(&original, chosen.len());
    let strategies = Check {
        before: tasks.solved_when_held_out(&mut trials, &before).await?,
        after: tasks.solved_when_held_out(&mut trials, &chosen).await?,
        of: tasks.held_out.len(),
    };
    let has_time = |cpu| progress(cpu) < 1.0;
    let search = &config.search;
    let ensemble =
        cover::ensemble(&mut trials, learner, &tasks, &chosen, search, settings, has_time).await?;
    Ok(Tuning::new(trials.toolkit(), &chosen, strategies, ensemble, prior))
}
