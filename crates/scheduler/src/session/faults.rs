//! Provers that fail. A failure is never taken for "unproved": it bans a strategy or a prover that cannot work,
//! and is the error of a problem on which nothing else happened.

use premisa_tptp::ProblemId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::job::Job;

/// A problem is given up after this many failures without one proper answer.
const PATIENCE: usize = 12;
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
pub(super) struct Faults {
    pub had_errors: bool,
    /// The problems on which some attempt ended properly.
    answered: FxHashSet<ProblemId>,
    /// For other problems, the number of failures and the cause of the first.
    failures: FxHashMap<ProblemId, (usize, String)>,
    /// The tools that have been tried on a toy problem.
    examined: FxHashSet<usize>,
    banned: FxHashMap<usize, String>,
    warnings: usize,
}

impl Faults {
    pub fn note_answer(&mut self, problem: ProblemId) {
        self.answered.insert(problem);
        self.failures.remove(&problem);
    }

    pub fn is_banned(&self, tool: usize) -> bool {
        self.banned.contains_key(&tool)
    }

    /// Why a problem with these tools could not be tried, if that is so.
    pub fn take_cause(&mut self, problem: ProblemId, tools: &[usize]) -> Option<String> {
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
    pub(super) fn note_fault(&mut self, job: &Job, cause: String) {
        let toolkit = self.dispatcher.toolkit();
        let (tool, prover) = (&toolkit.tools()[job.tool], toolkit.prover_of(job.tool));
        let cause = format!("{} failed: {cause}", tool.name);
        if self.faults.examined.insert(job.tool) && !self.faults.is_banned(job.tool) {
            let mut unfit = Vec::new();
            if prover.accepts(&tool.strategy) {
                if self.faults.may_warn() {
                    tracing::warn!("{}: {cause}", self.corpus.problem_name(job.problem));
                }
            } else if prover.accepts(&prover.automatic_strategy()) {
                tracing::warn!("a strategy is left out, since {cause}");
                unfit.push(job.tool);
            } else {
                tracing::error!("the prover {} does not work: {cause}", prover.name());
                self.faults.had_errors = true;
                let tools = toolkit.tools();
                unfit.extend((0..tools.len()).filter(|&it| tools[it].prover == tool.prover));
            }
            for tool in unfit {
                self.policy.ban(tool);
                self.faults.banned.insert(tool, cause.clone());
            }
        }
        if !self.faults.is_banned(job.tool) && !self.faults.answered.contains(&job.problem) {
            let (count, _) = self.faults.failures.entry(job.problem).or_insert((0, cause));
            *count += 1;
            if *count >= PATIENCE {
                self.retire(job.problem);
            }
        }
    }
}
