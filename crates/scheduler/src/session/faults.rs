//! Provers that fail. A failure is never taken for "unproved": it bans a strategy or a prover that cannot work,
//! and is the error of a problem on which nothing else happened.

use premisa_provers::{Ending, Outcome, StrategyId};
use premisa_tptp::ProblemId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::job::Job;

/// A problem is given up after this many failures without one proper answer.
const PATIENCE: usize = 12;
/// A prover is left out after so many hangs in a row, if another can take its cores.
const MOST_HANGS: usize = 3;
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
pub(super) struct Faults {
    pub had_errors: bool,
    /// The problems on which some attempt ended properly.
    answered: FxHashSet<ProblemId>,
    /// For other problems, the number of failures and the cause of the first.
    failures: FxHashMap<ProblemId, (usize, String)>,
    /// The tools that have been tried on a toy problem.
    examined: FxHashSet<StrategyId>,
    banned: FxHashMap<StrategyId, String>,
    /// For each prover, how many of its latest attempts hung.
    hangs: FxHashMap<premisa_provers::BackendId, usize>,
    warnings: usize,
}

impl Faults {
    pub fn note_answer(&mut self, problem: ProblemId) {
        self.answered.insert(problem);
        self.failures.remove(&problem);
    }

    pub fn is_banned(&self, tool: StrategyId) -> bool {
        self.banned.contains_key(&tool)
    }

    /// Why a problem with these tools could not be tried, if that is so.
    pub fn take_cause(&mut self, problem: ProblemId, tools: &[StrategyId]) -> Option<String> {
        let own = self.failures.remove(&problem).map(|(_, cause)| cause);
        let has_no_tool = tools.iter().all(|&tool| self.is_banned(tool));
        own.or_else(|| self.banned.get(tools.first()?).filter(|_| has_no_tool).cloned())
    }

    /// Whether there is room for another warning. `results.jsonl` has the rest.
    pub fn may_warn(&mut self) -> bool {
        self.warnings += 1;
        if self.warnings == MOST_WARNINGS + 1 {
            tracing::warn!("further warnings are not shown");
        }
        self.warnings <= MOST_WARNINGS
    }
}

impl Session {
    /// At a tool's first failure, finds out whether the fault is its own. Returns the cause, with the tool's name.
    pub(super) fn examine_tool(&mut self, job: &Job, cause: &str) -> String {
        let portfolio = self.dispatcher.portfolio();
        let (tool, prover) = (job.tool, portfolio.backend_of(job.tool));
        let cause = format!("{} failed: {cause}", portfolio.name(tool));
        if self.faults.examined.insert(job.tool) && !self.faults.is_banned(job.tool) {
            let mut unfit = Vec::new();
            if prover.accepts(portfolio.strategy(tool)) {
                if self.faults.may_warn() {
                    tracing::warn!("{}: {cause}", self.theory.problem_name(job.problem.id));
                }
            } else if prover.accepts(&prover.automatic_strategy()) {
                tracing::warn!("a strategy is left out, since {cause}");
                unfit.push(job.tool);
            } else {
                tracing::error!("the prover {} does not work: {cause}", prover.name());
                self.faults.had_errors = true;
                unfit.extend(portfolio.strategies_of(portfolio.backend_id(tool)));
            }
            self.ban(unfit, &cause);
        }
        cause
    }

    fn ban(&mut self, tools: Vec<StrategyId>, cause: &str) {
        for tool in tools {
            self.policy.ban(tool.index());
            self.faults.banned.insert(tool, cause.into());
        }
    }

    /// A prover that sleeps costs no CPU time, so the policy would let it hold the cores for ever.
    pub(super) fn watch_for_hangs(&mut self, job: &Job, outcome: &Outcome) {
        let (portfolio, faults) = (self.dispatcher.portfolio(), &mut self.faults);
        let prover = portfolio.backend_id(job.tool);
        let hangs = faults.hangs.entry(prover).or_default();
        match outcome.ending {
            _ if outcome.has_hung => *hangs += 1,
            Ending::Cancelled => return,
            _ => *hangs = 0,
        }
        let is_due = *hangs >= MOST_HANGS && !faults.is_banned(job.tool);
        let works = |other| {
            faults.hangs.get(&other).is_none_or(|&hangs| hangs == 0)
                && portfolio.strategies_of(other).any(|tool| !faults.is_banned(tool))
        };
        if is_due && portfolio.backends().any(|(id, _)| works(id)) {
            let cause = format!("the prover {} hangs", portfolio.backend(prover).name());
            tracing::error!("{cause}, and is left out");
            faults.had_errors = true;
            self.ban(portfolio.strategies_of(prover).collect(), &cause);
        }
    }

    pub(super) fn note_fault(&mut self, job: &Job, cause: &str) {
        let cause = self.examine_tool(job, cause);
        if !self.faults.is_banned(job.tool) && !self.faults.answered.contains(&job.problem.id) {
            let (count, _) = self.faults.failures.entry(job.problem.id).or_insert((0, cause));
            *count += 1;
            if *count >= PATIENCE {
                self.retire(job.problem.id);
            }
        }
    }
}
