//! What is asked of a prover, and what its answer shows.

use std::time::Duration;

use premisa_proof::{Finding, Output, Problem, Verdict};
use premisa_provers::{Ending, StrategyId};
use premisa_tptp::{FormulaId, ProblemId, Theory};

/// One prover run on some of a problem's premises.
#[derive(Clone, Debug)]
pub struct Job {
    /// The goal, the premises and the transforms.
    pub problem: Problem,
    /// The strategy.
    pub tool: StrategyId,
    /// The CPU limit.
    pub limit: Duration,
    /// 0, or the seed of the prover's own shuffling.
    pub seed: u32,
}

impl Job {
    /// A job with the goal and no shuffling.
    pub fn new(id: ProblemId, premises: Vec<FormulaId>, tool: StrategyId, limit: Duration) -> Self {
        Self { problem: Problem::new(id, premises), tool, limit, seed: 0 }
    }

    /// The same job with only these premises, another limit and no shuffling.
    pub(crate) fn restricted_to(&self, premises: &[FormulaId], limit: Duration) -> Self {
        Self { problem: self.problem.restricted_to(premises), tool: self.tool, limit, seed: 0 }
    }

    /// The verdict, if the prover has a proof, or else why it cannot be believed.
    pub fn judge(&self, theory: &Theory, ending: &Ending) -> Result<Option<Verdict>, String> {
        self.finding(theory, ending).map(Finding::verdict)
    }

    pub(crate) fn finding(&self, theory: &Theory, ending: &Ending) -> Result<Finding, String> {
        let output = match ending {
            Ending::Proof { text, answers } => Output::Derivation { text, answers },
            Ending::ForeignProof { used, text } => Output::Foreign { used: used.as_deref(), text },
            Ending::Failed(failure) => {
                return Err(self.problem.in_user_names(theory, &failure.to_string()));
            }
            Ending::MemoryOut => return Err("it ran out of memory. --memory sets the limit".into()),
            Ending::OutputLimit => return Err("its output passed the limit of 64 MiB".into()),
            _ => return Ok(Finding::Nothing),
        };
        self.problem
            .judge(theory, output)
            .map_err(|cause| format!("its proof was rejected: {cause}"))
    }
}
