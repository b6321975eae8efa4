//! Writes each attempt that has run as one line of JSON.

use std::io::{self, Write};

use premisa_tptp::FormulaId;
use serde_json::json;

use crate::attempt::{Attempt, Finished, Origin, Outcome};
use crate::state::State;

pub(crate) struct AttemptLog {
    out: Box<dyn Write>,
    /// The first error, until a flush reports it.
    written: io::Result<()>,
}

impl AttemptLog {
    pub fn new(out: Box<dyn Write>) -> Self {
        Self { out, written: Ok(()) }
    }

    pub fn note(&mut self, finished: &Finished, state: &State) {
        let Finished { attempt: Attempt { problem, strategy, limit, seed, origin }, .. } = finished;
        let (theory, portfolio) = (&state.theory, state.portfolio());
        let names = |formulas: &[FormulaId]| {
            let units = theory.premise_units(problem.id, formulas).into_iter();
            Vec::from_iter(units.map(|unit| unit.map(|it| theory.name(it))))
        };
        let (kind, ranker) = match origin {
            Origin::Policy { arm, .. } => ("search", Some(&state.selection.names[arm.selector])),
            Origin::FollowUp => ("follow-up", None),
            Origin::Background => ("background", None),
        };
        let (outcome, used, error) = match &finished.outcome {
            Outcome::Solved(solution) => ("proof", Some(solution.verdict.premises()), None),
            Outcome::Suggested(premises) => ("suggestion", Some(&premises[..]), None),
            Outcome::Saturated(_) => ("saturated", None, None),
            Outcome::GaveUp => ("gave-up", None, None),
            Outcome::Timeout => ("timeout", None, None),
            Outcome::Cancelled => ("cancelled", None, None),
            Outcome::Failed(cause) => ("failed", None, Some(cause)),
        };
        let line = json!({
            "problem": theory.problem_name(problem.id),
            "kind": kind,
            "has_goal": problem.has_goal,
            "ranker": ranker,
            "premises": names(&Vec::from_iter(problem.formulas())),
            "prover": portfolio.backend_of(*strategy).name(),
            "strategy": portfolio.name(*strategy),
            "seed": seed,
            "limit_seconds": limit.as_secs_f64(),
            "cpu_seconds": finished.cpu.as_secs_f64(),
            "outcome": outcome,
            "used": used.map(names),
            "error": error,
        });
        if self.written.is_ok() {
            self.written = self.out.write_all(format!("{line}\n").as_bytes());
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.written, Ok(())).and_then(|()| self.out.flush())
    }
}
