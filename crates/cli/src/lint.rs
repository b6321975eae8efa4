//! `premisa lint`: finds what a library's maintainer could tidy up. A count or a checked proof backs each finding.

mod counts;
mod finding;
mod hypotheses;
mod instances;
mod prover;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use premisa_proof::Status;
use premisa_provers::own_cpu;
use premisa_store::{DRAFT, ProblemRecord, Snapshot, check_replaceable, replace_file};
use premisa_tptp::{FormulaId, ProblemId, Theory, UnitId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::finding::{Finding, Kind};
use self::prover::CheckedProver;
use crate::options::parse_time;
use crate::recorded_input::RecordedInput;
use crate::report::Source;

/// The file in which the output folder keeps the findings for the report.
const SAVED: &str = "lint.json";
const DEFAULT_CPU: Duration = Duration::from_secs(60);
/// How many theorems are examined between two looks at the clock.
const BATCH: usize = 128;
/// How many open theorems are displayed. The JSON has all.
const SHOWN_BLOCKERS: usize = 10;

/// What to lint.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The output folder of a run on a library
    #[arg(value_name = "DIR")]
    pub out: PathBuf,
    /// The library, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    pub library: Option<PathBuf>,
    /// The store, if the run was given one
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// The CPU time for examining hypotheses, from the last theorem backwards [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub cpu: Option<Duration>,
}

/// All findings on a library. Displayed, it has a line for each, and ends with their counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lint {
    /// The run whose proofs were used.
    #[serde(rename = "lint_of_run")]
    pub run: u32,
    /// How many theorems the budget has left unexamined for their hypotheses.
    pub unexamined: usize,
    /// By kind, and then in the order of the library. Open theorems are in the order of their counts.
    pub findings: Vec<Finding>,
}

/// Lints today's version of a run's library, and adds the findings to the run's report. A run may be going on.
pub fn run(options: &Options) -> anyhow::Result<Lint> {
    let source = Source { out: Some(options.out.clone()), store: options.store.clone() };
    let snapshot = source.snapshot()?;
    ensure!(
        !snapshot.summary.facts.input["library"].is_null(),
        "{} is not the folder of a run with --library",
        options.out.display()
    );
    let mut names = Vec::from_iter(snapshot.problems.iter().map(|it| &*it.0.result.problem));
    names.sort_unstable();
    let mut theory =
        RecordedInput::load(&snapshot.summary, &options.out, options.library.as_deref(), &names)?
            .theory;
    let goals = recorded_goals(&mut theory, &snapshot);

    let mut lint = Lint { run: snapshot.summary.run, ..Lint::default() };
    lint.findings.extend(counts::duplicates(&theory));
    lint.findings.extend(instances::find(&theory));
    lint.examine_hypotheses(&theory, &goals, options.cpu.unwrap_or(DEFAULT_CPU));
    lint.findings.extend(counts::lone_symbols(&theory));
    lint.findings.extend(counts::blockers(&snapshot));
    lint.findings.sort_by_key(|it| it.kind.rank());
    if lint.unexamined > 0 {
        let count = lint.unexamined;
        tracing::warn!(
            "the hypotheses of the first {count} theorems are not examined: raise --cpu"
        );
    }
    if let Err(error) = lint.save(&options.out).and_then(|()| crate::report::run(&source)) {
        tracing::warn!("the report does not have these findings: {error:#}");
    }
    Ok(lint)
}

/// Today's goals that the run has a record of. The theory is told which of them are proved or refuted.
fn recorded_goals<'a>(
    theory: &mut Theory,
    snapshot: &'a Snapshot,
) -> Vec<(ProblemId, &'a ProblemRecord)> {
    let records: HashMap<_, _> =
        snapshot.problems.iter().map(|(record, _)| (&*record.result.problem, record)).collect();
    let recorded = |problem| Some((problem, *records.get(theory.problem_name(problem))?));
    let goals = Vec::from_iter(theory.library_goals().filter_map(recorded));
    for &(problem, record) in &goals {
        if record.has_real_proof() {
            theory.admit(problem);
        }
        theory.set_refuted(problem, record.result.status == Status::CounterTheorem);
    }
    goals
}

impl Lint {
    fn examine_hypotheses(
        &mut self,
        theory: &Theory,
        goals: &[(ProblemId, &ProblemRecord)],
        budget: Duration,
    ) {
        let mut named = HashMap::<&str, Vec<FormulaId>>::new();
        for unit in theory.library_units() {
            named.entry(theory.name(unit)).or_default().push(theory.unit(unit).formula);
        }
        let premises = |problem, names: &[String]| -> Vec<UnitId> {
            let formulas = names.iter().flat_map(|it| named.get(&**it)).flatten();
            let units = theory.premise_units(problem, &Vec::from_iter(formulas.copied()));
            units.into_iter().flatten().collect()
        };
        let examine = |prover: &mut CheckedProver, &(problem, record): &(_, &ProblemRecord)| {
            let is_proved = record.has_real_proof();
            let names = if is_proved { &record.result.premises } else { &record.best_premises };
            hypotheses::examine(prover, theory, problem, &premises(problem, names), is_proved)
        };
        let (end, mut batches) = (own_cpu() + budget, Vec::new());
        for batch in goals.rchunks(BATCH) {
            if own_cpu() >= end {
                self.unexamined += batch.len();
                continue;
            }
            let found = batch.par_iter().map_init(CheckedProver::default, examine);
            batches.push(found.flatten().collect::<Vec<_>>());
        }
        self.findings.extend(batches.into_iter().rev().flatten());
    }

    /// One JSON object a line for each finding.
    pub fn json_lines(&self) -> String {
        let line = |it| serde_json::to_string(it).expect("a finding is plain data") + "\n";
        self.findings.iter().map(line).collect()
    }

    /// The findings of each kind that has any.
    pub(crate) fn by_kind(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|left, right| left.kind.rank() == right.kind.rank())
    }

    /// The findings that were last saved in an output folder.
    pub(crate) fn saved_in(out: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(out.join(SAVED)).ok()?).ok()
    }

    fn save(&self, out: &Path) -> anyhow::Result<()> {
        let (mut short, path) = (self.clone(), out.join(SAVED));
        short.findings.iter_mut().for_each(|it| it.proof = None);
        check_replaceable(&path, |start| start.starts_with(r#"{"lint_of_run":"#))?;
        let draft = out.join(format!("{DRAFT}-{}", std::process::id()));
        Ok(replace_file(&path, &draft, &serde_json::to_vec(&short)?)?)
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for findings in self.by_kind() {
            let is_ranking = matches!(findings[0].kind, Kind::Blocker { .. });
            writeln!(out, "{} ({}):", findings[0].kind.title(), findings.len())?;
            for finding in
                findings.iter().take(if is_ranking { SHOWN_BLOCKERS } else { usize::MAX })
            {
                writeln!(out, "  {}: {}", finding.name, finding.kind)?;
            }
        }
        write!(out, "Findings: {}.", self.findings.len())
    }
}
