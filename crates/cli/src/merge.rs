//! `premisa merge`: adds the results of other runs to a run's folder.
//!
//! Nothing is taken on trust. A derivation is taken only if it fits today's input and the checker passes all its steps.
//! Any other result, such as a disproof or a higher-order proof, is only a hint, and a prover must find it again.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use premisa_checker::Outcome as Check;
use premisa_proof::{Checked, Rejection, Status, Verdict, audit};
use premisa_scheduler::{Session, Solution, Stop, check_verdict};
use premisa_store::{OtherStore, ProblemResult, SUMMARY, Summary};
use premisa_tptp::{KnownProof, ProblemId, Theory};
use rayon::prelude::*;

use crate::input::{Input, InputOptions, Purpose};
use crate::observer::Observer;
use crate::options::{RunOptions, parse_time};
use crate::recorded_input::RecordedRun;
use crate::run::{block_on, enter, finish, interruptibly, search};

/// How many problems have their proofs checked together.
const BATCH: usize = 64;
const DEFAULT_PROBLEM_WALL: Duration = Duration::from_secs(10);
/// How many names of one list are displayed.
const SHOWN_NAMES: usize = 5;

/// What to merge, and how.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The output folder that takes the results in. If it is new, its input is that of the first other folder
    #[arg(value_name = "DIR")]
    pub out: PathBuf,
    /// The output folders of other runs. They are only read
    #[arg(value_name = "OTHER_DIR", required = true)]
    pub others: Vec<PathBuf>,
    /// The library, if it is not where the run had it
    #[arg(long, value_name = "FILE")]
    pub library: Option<PathBuf>,
    /// The budget and the provers for the results that must be found again. The store is that of DIR
    #[command(flatten)]
    pub run: RunOptions,
    /// The time for each result that must be found again, as the sum of its attempts' times [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub problem_wall: Option<Duration>,
}

/// What a merge did. Displayed, it names each rejected proof, and ends with the summary.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How many derivations were checked step by step, and taken.
    pub taken: usize,
    /// How many results could not be checked, and were found again.
    pub found_again: usize,
    /// The proofs that are wrong: each one's folder, its problem and the reason.
    pub rejected: Vec<(PathBuf, String, String)>,
    /// The problems that another run has solved and this folder has not, as when that run had another library.
    pub left_out: Vec<String>,
    /// The folder's counts after the merge.
    pub summary: Summary,
    /// Whether a proof was rejected, a problem could not be read, or a prover was broken.
    pub had_errors: bool,
}

/// Merges the folders.
pub fn run(options: &Options, observer: &mut dyn Observer) -> anyhow::Result<Outcome> {
    let Options { out, others, .. } = options;
    let own =
        out.join(SUMMARY).exists().then(|| RecordedRun::read(out, options.run.store.as_deref()));
    let own = own.transpose()?;
    let others: Vec<_> =
        others.iter().map(|it| RecordedRun::read(it, None)).collect::<Result<_, _>>()?;
    let runs = Vec::from_iter(own.iter().chain(&others));
    let (mut offered, mut further_goals) = (Vec::new(), Vec::new());
    others.iter().try_for_each(|it| it.results().map(|it| offered.extend(it)))?;
    runs.iter().try_for_each(|it| it.listed_goals().map(|it| further_goals.extend(it)))?;
    let input = joint_input(&runs, options)?;
    let stores = others.iter().map(|it| Ok((it.out.clone(), OtherStore::read(&it.store)?)));
    let mut merger = Merger::new(stores.collect::<anyhow::Result<_>>()?);
    let store = own.as_ref().map(|it| it.store.clone()).or(options.run.store.clone());
    let run = RunOptions { store, ..options.run.clone() };
    let mut preparation = run.prepare(Some(out.clone()))?;
    if let Some(own) = own.as_ref().filter(|_| options.library.is_some()) {
        preparation.store.continue_from(&own.summary)?;
    }
    let whole = InputOptions { goals: None, only: Vec::new(), proofs: Vec::new(), ..input.clone() };
    let Input { theory, mut problems, failures, .. } =
        whole.load_with(Purpose::Solving, &further_goals)?;
    ensure!(!problems.is_empty(), "the input has no problem");
    block_on(async {
        let library = input.library.as_deref();
        let mut session = run.start(preparation, theory, library, input.record()).await?;
        let names = HashSet::<_>::from_iter(offered.iter().map(|it| &*it.problem));
        let (theory, report) = (session.theory(), &session.store().report);
        problems
            .retain(|&it| names.contains(theory.problem_name(it)) || report.was_listed(theory, it));
        for (name, error) in &failures {
            let report = &mut session.store_mut().report;
            report.note_unreadable(name, Status::InputError, &error.to_string());
        }
        let stop = interruptibly(observer, async |observer| {
            enter(&mut session, &problems, &[])?;
            merger.take_in(&mut session, &problems).await?;
            let wall = options.problem_wall.or(Some(DEFAULT_PROBLEM_WALL));
            if !merger.hinted.is_empty() {
                search(&mut session, &merger.hinted, wall, false, observer).await?;
            }
            Ok(Stop::Merged)
        });
        let stop = stop.await;
        let closing = finish(&mut session, stop).await?;
        crate::report::write_after_run(out, run.store.as_deref())?;
        let Merger { outcome, hinted, .. } = merger;
        Ok(Outcome {
            found_again: hinted.iter().filter(|&&it| session.verdict(it).is_some()).count(),
            left_out: left_out(&session, &offered),
            had_errors: closing.had_errors || !failures.is_empty() || !outcome.rejected.is_empty(),
            summary: closing.summary,
            ..outcome
        })
    })
}

/// The input of the first run. If that is problem files, those of the others are added as far as they are here.
fn joint_input(runs: &[&RecordedRun], options: &Options) -> anyhow::Result<InputOptions> {
    let [first, others @ ..] = runs else { anyhow::bail!("name a folder to take results from") };
    let (mut input, here) = (first.input.clone(), std::env::current_dir()?.canonicalize()?);
    let is_here = first.directory.as_os_str().is_empty()
        || first.directory.canonicalize().is_ok_and(|it| it == here);
    for run in runs {
        let InputOptions { library, problems, inputs, .. } = &run.input;
        ensure!(
            library.is_some() == input.library.is_some()
                && (library.is_some() || problems.is_some() || !inputs.is_empty()),
            "{} cannot be merged: all runs must be of `prove`, and either all or none on a library",
            run.out.display()
        );
    }
    if let Some(library) = &mut input.library {
        let recorded = if is_here { library.clone() } else { first.directory.join(&library) };
        *library = options.library.clone().unwrap_or(recorded);
        return Ok(input);
    }
    // Problem files are known by their paths from the working directory.
    ensure!(is_here, "run this in {}, where the problem files are", first.directory.display());
    for other in others {
        let paths = match other.input.problems.is_some() && other.input.problems != input.problems {
            true => other.results()?.into_iter().map(|it| it.problem.into()).collect(),
            false => other.input.inputs.clone(),
        };
        let known = HashSet::<PathBuf>::from_iter(input.inputs.clone());
        input.inputs.extend(paths.into_iter().filter(|it| it.exists() && !known.contains(it)));
    }
    Ok(input)
}

/// The problems that are solved among the `offered` results, and not in the session.
fn left_out(session: &Session, offered: &[ProblemResult]) -> Vec<String> {
    let solved = session.store().report.results().filter(|it| it.status.is_solved());
    let mut known = HashSet::<_>::from_iter(solved.map(|it| &it.problem));
    let missing = offered.iter().filter(|it| it.status.is_solved() && known.insert(&it.problem));
    missing.map(|it| it.problem.clone()).collect()
}

/// Goes through the problems, and takes the best of what the other stores have for each.
struct Merger {
    stores: Vec<(PathBuf, OtherStore)>,
    /// The problems whose results must be found again.
    hinted: Vec<ProblemId>,
    outcome: Outcome,
}

/// A solution that would improve on a problem's own, and the store that has it.
struct Offer {
    store: usize,
    solution: Solution,
}

impl Merger {
    fn new(stores: Vec<(PathBuf, OtherStore)>) -> Self {
        Self { stores, hinted: Vec::new(), outcome: Outcome::default() }
    }

    async fn take_in(
        &mut self,
        session: &mut Session,
        problems: &[ProblemId],
    ) -> anyhow::Result<()> {
        // A proof may use a conjecture only once that has been taken in.
        let is_conjecture = |&it: &ProblemId| session.store().report.record(it).is_conjecture;
        let batches = problems.split_inclusive(is_conjecture).flat_map(|it| it.chunks(BATCH));
        for batch in Vec::from_iter(batches) {
            let offers = batch.iter().map(|&it| Ok((it, self.offers(session, it)?)));
            let offers: Vec<_> = offers.collect::<anyhow::Result<_>>()?;
            let theory = session.theory();
            let checked: Vec<_> =
                offers.into_par_iter().map(|(it, all)| (it, check_best(theory, it, all))).collect();
            for (problem, offers) in checked {
                self.decide(session, problem, offers)?;
            }
            tokio::task::yield_now().await;
        }
        self.hinted.retain(|&it| session.verdict(it).is_none());
        Ok(())
    }

    /// The offers for a problem, best first.
    fn offers(&mut self, session: &Session, problem: ProblemId) -> anyhow::Result<Vec<Offer>> {
        let (theory, own) = (session.theory(), session.verdict(problem));
        let mut all = Vec::<Offer>::new();
        for (store, (folder, other)) in self.stores.iter_mut().enumerate() {
            let offers = other.offers(theory, problem)?;
            if offers.has_damaged {
                let name = theory.problem_name(problem).into();
                self.outcome.rejected.push((folder.clone(), name, Rejection::Damaged.to_string()));
            }
            for (verdict, credit) in offers.verdicts {
                if own.is_none_or(|own| verdict.is_better_than(own)) {
                    let place =
                        all.partition_point(|it| !verdict.is_better_than(&it.solution.verdict));
                    all.insert(place, Offer { store, solution: Solution { verdict, credit } });
                }
            }
        }
        Ok(all)
    }

    fn decide(
        &mut self,
        session: &mut Session,
        problem: ProblemId,
        offers: Vec<(Offer, Result<(), String>)>,
    ) -> anyhow::Result<()> {
        for (Offer { store, solution }, check) in offers {
            let verdict = &solution.verdict;
            if let Err(reason) = check {
                let name = session.theory().problem_name(problem).into();
                self.outcome.rejected.push((self.stores[store].0.clone(), name, reason));
            } else if verdict.checked() == Checked::Steps {
                self.outcome.taken += usize::from(session.adopt(problem, &solution)?);
            } else if session.verdict(problem).is_none() && self.hinted.last() != Some(&problem) {
                self.hinted.push(problem);
                let goal = session.theory().goal_formulas(problem).next();
                if let Some(goal) = goal.filter(|_| verdict.is_learnable()) {
                    session.learn(&KnownProof { goal, premises: verdict.premises().to_vec() });
                }
            }
        }
        Ok(())
    }
}

/// Checks the offers in order, up to the first whose steps all pass. Each comes back with why it is wrong, if it is.
fn check_best(
    theory: &Theory,
    problem: ProblemId,
    offers: Vec<Offer>,
) -> Vec<(Offer, Result<(), String>)> {
    let mut checked = Vec::new();
    for mut offer in offers {
        let result = check(theory, problem, &mut offer.solution.verdict);
        let has_passed = offer.solution.verdict.checked() == Checked::Steps;
        checked.push((offer, result));
        if has_passed {
            break;
        }
    }
    checked
}

/// Leaves a verdict marked as [`Checked::Steps`] only if it passes here.
fn check(theory: &Theory, problem: ProblemId, verdict: &mut Verdict) -> Result<(), String> {
    verdict.distrust();
    if !verdict.status().has_derivation() || verdict.is_foreign() {
        return Ok(());
    }
    let text = verdict.render(theory, problem);
    audit(theory, problem, &text).map_err(|it| it.to_string())?;
    match check_verdict(theory, problem, verdict, &text) {
        Check::Checked => verdict.raise(Checked::Steps),
        Check::False(it) => return Err(format!("the step {} is false: {}", it.step, it.reason)),
        Check::Undecided(_) | Check::Unreadable(_) => {}
    }
    Ok(())
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { taken, found_again, rejected, left_out, summary, .. } = self;
        for (folder, name, reason) in rejected {
            writeln!(out, "WRONG {name} in {}: {reason}", folder.display())?;
        }
        let wrong = rejected.len();
        writeln!(
            out,
            "Merged: {taken} checked and taken, {found_again} found again, {wrong} wrong."
        )?;
        if !left_out.is_empty() {
            let (count, names) = (left_out.len(), &left_out[..left_out.len().min(SHOWN_NAMES)]);
            let more = if count > SHOWN_NAMES { ", and more" } else { "" };
            writeln!(out, "Solved elsewhere, but not here: {count} ({}{more}).", names.join(", "))?;
        }
        write!(out, "{summary}")
    }
}
