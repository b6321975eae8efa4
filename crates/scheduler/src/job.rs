//! What is asked of a prover, and what its answer shows.

use std::sync::Arc;
use std::time::Duration;

use premisa_proof::{Reduction, Verdict, check, check_foreign, check_reduced};
use premisa_provers::{Ending, StrategyId};
use premisa_tptp::{FormulaId, ProblemId, Theory, UnitId};

/// One prover run on some of a problem's premises.
#[derive(Clone, Debug)]
pub struct Job {
    /// Whose goal and declarations are sent.
    pub problem: ProblemId,
    /// The premises, each once.
    pub premises: Vec<FormulaId>,
    /// The strategy.
    pub tool: StrategyId,
    /// The CPU limit.
    pub limit: Duration,
    /// 0, or the seed of the prover's own shuffling.
    pub seed: u32,
    /// Without the goal, the job looks for a contradiction among the premises.
    pub has_goal: bool,
    /// What is sent in place of the goal.
    pub reduction: Option<Arc<Reduction>>,
}

impl Job {
    /// A job with the goal and no shuffling.
    pub fn new(
        problem: ProblemId,
        premises: Vec<FormulaId>,
        tool: StrategyId,
        limit: Duration,
    ) -> Self {
        Self { problem, premises, tool, limit, seed: 0, has_goal: true, reduction: None }
    }

    /// The premises that have been applied to the goal.
    pub(crate) fn rules(&self) -> &[FormulaId] {
        self.reduction.as_deref().map_or(&[], Reduction::rules)
    }

    pub(crate) fn goals<'a>(&self, theory: &'a Theory) -> &'a [UnitId] {
        if self.has_goal { theory.goals(self.problem) } else { &[] }
    }

    /// The declarations that it needs, and its premises.
    pub fn formulas(&self, theory: &Theory) -> impl Iterator<Item = FormulaId> {
        let goals = self.goals(theory).iter().map(|&goal| theory.unit(goal).formula);
        let units = theory.declarations(self.problem, goals.chain(self.premises.iter().copied()));
        let declarations = units.into_iter().map(|unit| theory.unit(unit).formula);
        declarations.chain(self.premises.iter().copied())
    }

    /// The verdict, if the prover has a proof, or else why it cannot be believed.
    pub fn judge(&self, theory: &Theory, ending: &Ending) -> Result<Option<Verdict>, String> {
        let (problem, given) = (self.problem, &self.premises);
        let checked = match (ending, &self.reduction) {
            (Ending::Proof { text, .. }, Some(reduction)) => {
                check_reduced(theory, problem, given, reduction, text)
            }
            (Ending::Proof { text, answers }, None) => check(theory, problem, given, text, answers),
            (Ending::ForeignProof { used, text }, _) => {
                check_foreign(theory, problem, given, used.as_deref(), text)
            }
            (Ending::Failed(failure), _) => return Err(failure.to_string()),
            (Ending::MemoryOut, _) => {
                return Err("it ran out of memory. --memory sets the limit".into());
            }
            (Ending::OutputLimit, _) => return Err("its output passed the limit of 64 MiB".into()),
            _ => return Ok(None),
        };
        checked.map(Some).map_err(|rejection| format!("its proof was rejected: {rejection}"))
    }
}
