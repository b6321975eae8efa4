//! Backends that fail.
//!
//! A failure is never taken for "unproved". It bans a strategy or a backend that cannot work, and it is the error of a
//! problem on which no attempt ended properly.

use premisa_provers::{BackendId, Portfolio, Role, StrategyId};
use premisa_tptp::ProblemId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attempt::{Finished, Outcome};

/// A problem is given up after this many failures without one proper answer.
const MOST_FAILURES: usize = 12;
/// A backend is banned after this many hangs in a row, if another can take its cores.
const MOST_HANGS: usize = 3;
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
pub(crate) struct Faults {
    /// Whether the run should end with an error status.
    pub had_errors: bool,
    /// The strategies that have been banned since the policy was last told.
    pub newly_banned: Vec<StrategyId>,
    /// Each banned strategy, with the reason.
    banned: FxHashMap<StrategyId, String>,
    /// The problems on which some attempt ended properly.
    answered: FxHashSet<ProblemId>,
    /// For other problems, the number of failures and the cause of the first.
    failures: FxHashMap<ProblemId, (usize, String)>,
    /// The strategies that have been tried on a toy problem.
    diagnosed: FxHashSet<StrategyId>,
    /// For each backend, how many of its latest attempts hung.
    hangs: FxHashMap<BackendId, usize>,
    warnings: usize,
}

impl Faults {
    pub fn is_banned(&self, strategy: StrategyId) -> bool {
        self.banned.contains_key(&strategy)
    }

    /// Shows a warning, unless there have been many. `results.jsonl` has the rest.
    pub fn warn(&mut self, message: std::fmt::Arguments<'_>) {
        self.warnings += 1;
        if self.warnings <= MOST_WARNINGS {
            tracing::warn!("{message}");
        } else if self.warnings == MOST_WARNINGS + 1 {
            tracing::warn!("further warnings are not shown");
        }
    }

    /// Notes that failures on this problem are no longer its error.
    pub fn note_answer(&mut self, problem: ProblemId) {
        self.answered.insert(problem);
        self.failures.remove(&problem);
    }

    /// Counts a failure against its problem, and returns whether to give the problem up.
    pub fn note_failure(
        &mut self,
        problem: ProblemId,
        strategy: StrategyId,
        cause: String,
    ) -> bool {
        if self.is_banned(strategy) || self.answered.contains(&problem) {
            return false;
        }
        let (count, _) = self.failures.entry(problem).or_insert((0, cause));
        *count += 1;
        *count >= MOST_FAILURES
    }

    /// Why a problem with these strategies could not be tried, if it could not.
    pub fn take_cause(&mut self, problem: ProblemId, strategies: &[StrategyId]) -> Option<String> {
        let own = self.failures.remove(&problem).map(|(_, cause)| cause);
        let are_all_banned = strategies.iter().all(|&it| self.is_banned(it));
        own.or_else(|| self.banned.get(strategies.first()?).filter(|_| are_all_banned).cloned())
    }

    /// At a strategy's first failure, runs toy problems to find out whether the fault is with the problem, the
    /// strategy or the backend. Returns the cause, with the strategy's name.
    pub fn diagnose(
        &mut self,
        portfolio: &Portfolio,
        strategy: StrategyId,
        problem_name: &str,
        cause: &str,
    ) -> String {
        let (name, description) =
            (portfolio.name(strategy), portfolio.strategy(strategy).description());
        let cause = format!("{name} failed: {cause}\n  strategy: {description}");
        if !self.diagnosed.insert(strategy) || self.is_banned(strategy) {
            return cause;
        }
        let backend = portfolio.backend_of(strategy);
        if backend.accepts(portfolio.strategy(strategy)) {
            self.warn(format_args!("{problem_name}: {cause}"));
        } else if backend.accepts(&backend.automatic_strategy()) {
            tracing::warn!("a strategy is left out, since {cause}");
            self.ban(strategy, &cause);
        } else {
            tracing::error!("the prover {} does not work: {cause}", backend.name());
            self.ban_backend(portfolio, portfolio.backend_id(strategy), &cause);
        }
        cause
    }

    /// Bans a backend that keeps hanging. Sleep costs no CPU time, so the policy would let it hold the cores for ever.
    pub fn watch_for_hangs(&mut self, portfolio: &Portfolio, finished: &Finished) {
        let strategy = finished.attempt.strategy;
        let backend = portfolio.backend_id(strategy);
        let hangs = self.hangs.entry(backend).or_default();
        match finished.outcome {
            _ if finished.has_hung => *hangs += 1,
            Outcome::Cancelled => return,
            _ => *hangs = 0,
        }
        if *hangs < MOST_HANGS || self.is_banned(strategy) {
            return;
        }
        let works = |other: StrategyId| {
            let hangs = self.hangs.get(&portfolio.backend_id(other));
            hangs.is_none_or(|&hangs| hangs == 0) && !self.is_banned(other)
        };
        if portfolio.with_role(Role::Search).any(works) {
            let cause = format!("the prover {} hangs", portfolio.backend(backend).name());
            tracing::error!("{cause}, and is left out");
            self.ban_backend(portfolio, backend, &cause);
        }
    }

    /// Leaves out all strategies of a backend, and makes the run end with an error.
    pub fn ban_backend(&mut self, portfolio: &Portfolio, backend: BackendId, cause: &str) {
        self.had_errors = true;
        portfolio.strategies_of(backend).for_each(|strategy| self.ban(strategy, cause));
    }

    fn ban(&mut self, strategy: StrategyId, cause: &str) {
        self.banned.insert(strategy, cause.into());
        self.newly_banned.push(strategy);
    }
}
