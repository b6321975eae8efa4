//! How a command that runs provers reports to its caller, and how the caller stops it.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use premisa_proof::{Checked, Status, one_line, status_line};
use premisa_scheduler::Session;
use premisa_tptp::ProblemId;

/// Completes when the caller wants the run to stop.
pub type Interruption = Pin<Box<dyn Future<Output = ()>>>;

/// The caller's side of a run. `()` is an observer that ignores everything and never interrupts.
pub trait Observer {
    /// Called a few times a second while provers search.
    fn progress(&mut self, _progress: &Progress) {}

    /// Called with the answer to a single problem file or to a query, as soon as it is known.
    fn answer(&mut self, _answer: &Answer) -> io::Result<()> {
        Ok(())
    }

    /// Called once, inside a tokio runtime, when the run first has work that is worth saving. An interrupted run
    /// ends its provers and writes its results.
    fn interruption(&mut self) -> io::Result<Interruption> {
        Ok(Box::pin(std::future::pending()))
    }
}

impl Observer for () {}

/// What a prover would answer to one problem.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The SZS status.
    pub status: Status,
    /// The SZS status line, followed by the proof if there is one.
    pub text: String,
    /// Up to 8 unproved or disproved theorems of the library that the proof rests on. The text names them too.
    pub rests_on: Vec<String>,
    /// The names of the premises that the proof uses.
    pub premises: Vec<String>,
    /// How far the proof has been checked, if there is one.
    pub checked: Option<Checked>,
}

impl Answer {
    pub(crate) fn of(session: &Session, problem: ProblemId, status: Status) -> Self {
        let (theory, proofs) = (session.theory(), &session.store().proofs);
        let Some(verdict) = proofs.verdict(problem) else {
            return Self::without_proof(status, theory.problem_name(problem));
        };
        let (mut text, mut rests_on) = (verdict.render(theory, problem), Vec::new());
        let mut warnings = String::new();
        for theorem in proofs.open_theorems_under(theory, verdict) {
            let is_disproved = proofs.verdict(theorem).is_some_and(|it| !it.status().is_proof());
            let state = if is_disproved { "disproved" } else { "unproved" };
            let name = theory.problem_name(theorem);
            warnings += &format!("% This proof rests on the {state} theorem {}.\n", one_line(name));
            rests_on.push(name.to_owned());
        }
        // After the status line, so that a client which reads to the end of the proof has them.
        text.insert_str(text.find('\n').map_or(0, |end| end + 1), &warnings);
        let premises = verdict.premise_units().iter().map(|&it| theory.name(it).into()).collect();
        let checked = status.is_proof().then(|| verdict.checked());
        Self { status, text, rests_on, premises, checked }
    }

    pub(crate) fn without_proof(status: Status, name: &str) -> Self {
        let text = status_line(status, name);
        Self { status, text, rests_on: Vec::new(), premises: Vec::new(), checked: None }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The number of problems.
    pub problems: usize,
    /// How many are solved, by this run or an earlier one.
    pub solved: usize,
    /// How many this run has solved in each CPU second.
    pub rate: f64,
    /// The wall-clock time since the start.
    pub elapsed: Duration,
    /// The share of the budget that is used or, without a budget, the share of the problems that have ended.
    pub done: f64,
}

/// Counts what [`Progress`] needs.
pub(crate) struct Meter {
    problems: usize,
    solved_before: usize,
    pub ended: usize,
}

impl Meter {
    pub fn new(problems: usize, solved_before: usize) -> Self {
        Self { problems, solved_before, ended: 0 }
    }

    pub fn read(&self, session: &Session, solved: usize) -> Progress {
        let (budget, cpu) = (session.budget(), session.usage().total());
        let elapsed = budget.start.elapsed();
        let by_cpu = budget.cpu.map(|limit| cpu.div_duration_f64(limit));
        let by_wall = budget.wall.map(|limit| elapsed.div_duration_f64(limit));
        let by_count = self.ended as f64 / self.problems.max(1) as f64;
        Progress {
            problems: self.problems,
            solved,
            rate: solved.saturating_sub(self.solved_before) as f64 / cpu.as_secs_f64(),
            elapsed,
            done: by_cpu.into_iter().chain(by_wall).reduce(f64::max).unwrap_or(by_count).min(1.0),
        }
    }
}
