//! `premisa gate`: judges the next version of a library against a nightly run, which it never changes.
//!
//! It is a run on a private copy of the nightly store. The run works only on the new and changed theorems, the
//! invalidated proofs, and the consistency of the new formulas.

mod judgement;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use premisa_scheduler::{Session, Stop};
use premisa_store::ProblemRecord;
use premisa_tptp::{FormulaId, ProblemId};

pub use self::judgement::{Failure, FailureKind, Judgement};
use crate::input::{Input, InputOptions, Purpose};
use crate::observer::Observer;
use crate::options::{RunOptions, parse_time};
use crate::recorded_input::RecordedRun;
use crate::run::{block_on, enter, finish, interruptibly, search};

/// If no limit is given, the theorems share this much prover time, but each gets at least the second.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
const LEAST_TIME: Duration = Duration::from_secs(1);

/// What to judge, and how.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The changed library. It counts as the next version of the baseline's library, whatever its path
    #[arg(long, value_name = "FILE")]
    pub library: PathBuf,
    /// The output folder of a run on the library before the change. It is only read
    #[arg(long, value_name = "DIR")]
    pub baseline: PathBuf,
    /// Known proofs to learn from, as for prove. Repeatable
    #[arg(long, value_name = "PATH")]
    pub proofs: Vec<PathBuf>,
    /// The budget and the provers. The store is the baseline's
    #[command(flatten)]
    pub run: RunOptions,
    /// The time for each theorem, as the sum of its attempts' times [default without another limit: 10 s for all
    /// together, and at least 1 s for each]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub problem_wall: Option<Duration>,
}

/// Judges the change. The result is an error if the library does not load, a prover is broken, or the run is interrupted.
pub fn run(options: &Options, observer: &mut dyn Observer) -> anyhow::Result<Judgement> {
    let baseline = RecordedRun::read(&options.baseline, options.run.store.as_deref())?;
    ensure!(
        baseline.input.library.is_some(),
        "{} is not the folder of a run with --library",
        options.baseline.display()
    );
    let run = RunOptions { store: Some(baseline.store.clone()), ..options.run.clone() };
    let mut preparation = run.prepare_read_only()?;
    preparation.store.continue_from(&baseline.summary)?;
    let input = InputOptions {
        library: Some(options.library.clone()),
        proofs: options.proofs.clone(),
        skip_ill_typed: baseline.input.skip_ill_typed,
        ..InputOptions::default()
    };
    let Input { theory, problems, proofs, .. } =
        input.load_with(Purpose::Solving, &baseline.listed_goals()?)?;
    ensure!(!problems.is_empty(), "the library has no theorem, lemma, corollary or conjecture");
    block_on(async {
        let library = input.library.as_deref();
        let mut session = run.start(preparation, theory, library, input.record()).await?;
        let stop = interruptibly(observer, async |observer| {
            enter(&mut session, &problems, &proofs)?;
            let change = Change { session: &session, baseline: &baseline };
            let goals = Vec::from_iter(problems.iter().copied().filter(|&it| change.owes(it)));
            let share = LEAST_TIME.max(DEFAULT_TIME / goals.len().max(1) as u32);
            let has_no_limit = run.cpu.is_none() && run.wall.is_none();
            let problem_wall = options.problem_wall.or(has_no_limit.then_some(share));
            session.check_new_formulas();
            search(&mut session, &goals, problem_wall, false, observer).await
        });
        let stop = stop.await;
        let closing = finish(&mut session, stop).await?;
        let is_interrupted = closing.summary.facts.stop_reason == Some(Stop::Interrupted);
        ensure!(!is_interrupted, "interrupted before the change was judged");
        ensure!(!closing.had_errors, "the change cannot be judged, since a prover has failed");
        let change = Change { session: &session, baseline: &baseline };
        Ok(Judgement::new(&change, &problems, &closing.summary))
    })
}

/// Today's library beside the baseline's.
struct Change<'a> {
    session: &'a Session,
    baseline: &'a RecordedRun,
}

impl Change<'_> {
    fn record(&self, problem: ProblemId) -> &ProblemRecord {
        self.session.store().report.record(problem)
    }

    fn is_new_formula(&self, formula: FormulaId) -> bool {
        self.session.store().consistency.is_new(self.session.theory(), formula)
    }

    /// Whether the change adds or alters this theorem. A new name or place does not count.
    fn is_new(&self, problem: ProblemId) -> bool {
        let InputOptions { only, goals, .. } = &self.baseline.input;
        match self.session.store().report.earlier_record(problem) {
            // As a theorem, it is a premise even without a proof.
            Some(earlier) => earlier.is_conjecture && !self.record(problem).is_conjecture,
            None if only.is_empty() && goals.is_none() => true,
            // The baseline did not list all its theorems.
            None => self.session.theory().goal_formulas(problem).any(|it| self.is_new_formula(it)),
        }
    }

    /// Whether the baseline has a proof of this theorem. One that was wrong to begin with is not the change's loss.
    fn was_proved(&self, problem: ProblemId) -> bool {
        let earlier = self.session.store().report.earlier_record(problem);
        earlier.is_some_and(ProblemRecord::has_real_proof)
            && self.record(problem).result.invalidated.is_none()
    }

    /// Whether the change passes only with a proof of this theorem, and there is none so far.
    fn owes(&self, problem: ProblemId) -> bool {
        !self.record(problem).has_real_proof() && (self.is_new(problem) || self.was_proved(problem))
    }
}
