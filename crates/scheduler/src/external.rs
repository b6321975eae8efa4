//! Rankers that are not part of premisa: a [file](file) of rankings, or a live [program](program).
//!
//! A program is asked for a batch of goals, and answers in its own time. So the caller first [asks](ExternalRankers::ask),
//! and then [polls](ExternalRankers::poll) or [waits](ExternalRankers::fetch). Only then does the learner rank, with these
//! answers in the place of the external parts of a ranker's name.

mod file;
mod names;
mod program;

use std::time::Duration;

use premisa_learner::{Learner, Query, RankerName, Ranking, Source};
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::FxHashMap;

use self::names::Names;
use self::program::Program;

/// An external ranker has failed, or has given a ranking that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the ranker {ranker}: {cause}")]
pub struct RankerError {
    ranker: String,
    cause: String,
}

/// The external rankers of a command, with the latest ranking that each has given for each problem.
#[derive(Default)]
pub struct ExternalRankers {
    rankers: Vec<External>,
    names: Names,
}

struct External {
    source: Source,
    /// A file has none, and all its rankings from the start.
    program: Option<Program>,
    rankings: FxHashMap<ProblemId, Ranking>,
}

fn failure(source: &Source) -> impl FnOnce(String) -> RankerError {
    move |cause| RankerError { ranker: source.to_string(), cause }
}

impl ExternalRankers {
    /// Reads the files and starts the programs that `rankers` name. `wanted` are the problems that will be ranked.
    pub fn start<'a>(
        rankers: impl IntoIterator<Item = &'a RankerName>,
        theory: &Theory,
        wanted: &[ProblemId],
    ) -> Result<Self, RankerError> {
        let mut all = Self::default();
        for source in rankers.into_iter().flat_map(RankerName::sources) {
            if all.rankers.iter().any(|it| it.source == *source) {
                continue;
            }
            all.names.read(theory);
            let started = match source {
                Source::File(path) => {
                    file::read(path, theory, &all.names, wanted).map(|it| (None, it))
                }
                Source::Command(line) => Program::start(line).map(|it| (Some(it), <_>::default())),
            };
            let (program, rankings) = started.map_err(failure(source))?;
            all.rankers.push(External { source: source.clone(), program, rankings });
        }
        Ok(all)
    }

    fn programs(&mut self) -> impl Iterator<Item = &mut Program> {
        self.rankers.iter_mut().filter_map(|it| it.program.as_mut())
    }

    /// Tells the programs of a proof, before they are next asked.
    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) {
        self.programs().for_each(|it| it.learn(goal, premises));
    }

    /// Has them forget the proofs of one goal, or else of all.
    pub fn forget(&mut self, goal: Option<FormulaId>) {
        self.programs().for_each(|it| it.forget(goal));
    }

    /// Asks the programs to rank a problem, unless they are about to.
    pub(crate) fn ask(&mut self, problem: ProblemId) {
        self.programs().for_each(|it| it.enqueue(problem));
    }

    /// Takes the answers that have come, and sends the next batch to each program that is free. Returns the problems
    /// that have a new ranking.
    pub(crate) fn poll(
        &mut self,
        theory: &Theory,
        top: usize,
    ) -> Result<Vec<ProblemId>, RankerError> {
        self.exchange(theory, (top, false), false)
    }

    /// Waits for rankings of these problems, in place of all that the programs gave before.
    pub fn fetch(
        &mut self,
        theory: &Theory,
        problems: &[ProblemId],
        top: usize,
        hide_own_proof: bool,
    ) -> Result<(), RankerError> {
        self.rankers
            .iter_mut()
            .filter(|it| it.program.is_some())
            .for_each(|it| it.rankings.clear());
        problems.iter().for_each(|&problem| self.ask(problem));
        while self.is_busy() {
            self.exchange(theory, (top.min(theory.formula_count()), hide_own_proof), true)?;
        }
        Ok(())
    }

    fn exchange(
        &mut self,
        theory: &Theory,
        (top, hide_own_proof): (usize, bool),
        waits: bool,
    ) -> Result<Vec<ProblemId>, RankerError> {
        let mut answered = Vec::new();
        for External { source, program, rankings } in &mut self.rankers {
            let Some(program) = program else { continue };
            self.names.read(theory);
            while let Some((problem, ranking)) =
                program.receive(theory, &self.names, waits).map_err(failure(source))?
            {
                answered.push(problem);
                rankings.insert(problem, ranking);
            }
            program.send_batch(theory, top, hide_own_proof);
        }
        Ok(answered)
    }

    /// Whether a program has yet to answer.
    pub(crate) fn is_busy(&self) -> bool {
        self.rankers.iter().filter_map(|it| it.program.as_ref()).any(Program::is_busy)
    }

    /// Whether every program has ranked the problem.
    pub(crate) fn has_ranked(&self, problem: ProblemId) -> bool {
        self.rankers.iter().all(|it| it.program.is_none() || it.rankings.contains_key(&problem))
    }

    /// Frees the programs' rankings of a problem, and spares them the work if they have not been asked yet.
    pub(crate) fn close(&mut self, problem: ProblemId) {
        for External { program, rankings, .. } in &mut self.rankers {
            if let Some(program) = program {
                program.dequeue(problem);
                rankings.remove(&problem);
            }
        }
    }

    /// The CPU time of the programs and their descendants, as of the last [`Self::read_clocks`].
    pub(crate) fn cpu(&self) -> Duration {
        self.rankers.iter().filter_map(|it| it.program.as_ref()).map(|it| it.cpu).sum()
    }

    pub(crate) fn read_clocks(&mut self) {
        self.programs().for_each(Program::read_clock);
    }

    /// As [`Learner::rank`], with the rankings that there are for `problem`.
    pub fn rank(
        &self,
        learner: &Learner,
        ranker: &RankerName,
        problem: ProblemId,
        query: Query,
        top: usize,
    ) -> Ranking {
        let given = |source: &Source| {
            let external = self.rankers.iter().find(|it| it.source == *source)?;
            Some(external.rankings.get(&problem).map_or(&[][..], Vec::as_slice))
        };
        learner.rank_with(ranker, query, top, &given)
    }
}
