//! `premisa explain`: what a run knows of one formula or problem.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::bail;
use premisa_store::{ProblemRecord, ProblemResult, Snapshot, statement};
use premisa_tptp::nearest_name;

use crate::goals::names_of_file;
use crate::recorded_input::RecordedInput;
use crate::report::Source;
use crate::report::diagnosis::Advisor;
pub use crate::report::diagnosis::Diagnosis;
use crate::report::effort::Effort;

/// How many names of one list are displayed.
const SHOWN_NAMES: usize = 20;

/// What to explain.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The output folder of a run
    #[arg(value_name = "DIR")]
    pub out: PathBuf,
    /// The name of a theorem, a premise or a problem file
    pub name: String,
    /// The store, if the run was given one
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
}

/// All that a run knows of one name.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The name that was asked for.
    pub name: String,
    /// The problems that have this name, or whose goal has it.
    pub problems: Vec<ExplainedProblem>,
    /// The statements of the premises that have this name, if no problem has it.
    pub statements: Vec<String>,
    /// The problems whose proofs use it, and would be lost without it.
    pub users: Vec<String>,
    /// The further problems whose proofs rest on it by way of other theorems.
    pub dependents: Vec<String>,
    /// The problems without a proof whose last proof used it.
    pub former_users: Vec<String>,
    /// Whether it is a proved theorem that has left the library since the last run.
    pub is_removed: bool,
}

/// One problem's result, with its proof or the reason why it has none.
#[derive(Clone, Debug)]
pub struct ExplainedProblem {
    /// Its line of `results.jsonl`.
    pub result: ProblemResult,
    /// Its goal.
    pub statement: String,
    /// The prover and the strategy that solved it, in words.
    pub strategy: Option<String>,
    /// The text of its proof file.
    pub proof: Option<String>,
    /// Why its goal is not proved.
    pub diagnosis: Option<Diagnosis>,
    /// The shell commands that try it again, one a line.
    pub commands: Option<String>,
    /// Its best-ranked premises, if it is open.
    pub best_premises: Vec<String>,
}

/// Explains a name from the store, which is only read. A run may be going on.
pub fn run(Options { out, name, store }: &Options) -> anyhow::Result<Explanation> {
    let snapshot = Source { out: Some(out.clone()), store: store.clone() }.snapshot()?;
    let (effort, advisor) = (Effort::new(&snapshot)?, Advisor::new(&snapshot.summary));
    let mut explanation = Explanation {
        name: name.clone(),
        is_removed: snapshot.summary.removed_names.contains(name),
        ..Explanation::default()
    };
    let strategies = snapshot.strategies()?;
    let has_files = snapshot.summary.facts.input["library"].is_null();
    let mut formula_names = HashSet::from([name.as_str()]);
    for ((record, statement), tried) in snapshot.problems.iter().zip(&effort.tried) {
        let result = &record.result;
        if goal_name(record) == name
            || has_files && names_of_file(&result.problem).any(|it| it == name)
        {
            formula_names.insert(goal_name(record));
            let diagnosis = advisor.diagnose(record, tried);
            explanation.problems.push(ExplainedProblem {
                result: result.clone(),
                statement: statement.clone(),
                strategy: result
                    .strategy
                    .as_ref()
                    .map(|it| strategies.get(it).unwrap_or(it).clone()),
                proof: result
                    .proof
                    .as_ref()
                    .and_then(|it| std::fs::read_to_string(out.join(it)).ok()),
                commands: diagnosis.as_ref().and_then(|it| advisor.commands(it)),
                diagnosis,
                best_premises: record.best_premises.clone(),
            });
        }
        if !result.status.is_proof() && record.former_premises.iter().flatten().any(|it| it == name)
        {
            explanation.former_users.push(result.problem.clone());
        }
    }
    (explanation.users, explanation.dependents) = dependents(&snapshot, formula_names);
    if explanation.problems.is_empty() {
        let Explanation { users, former_users, is_removed, .. } = &explanation;
        let is_known = *is_removed || !users.is_empty() || !former_users.is_empty();
        explanation.statements = statements(&snapshot, out, name, is_known)?;
    }
    Ok(explanation)
}

/// The name by which other proofs use a problem's goal.
fn goal_name(record: &ProblemRecord) -> &str {
    record.learned_goal.as_ref().unwrap_or(&record.result.problem)
}

/// The problems whose proofs use one of the names, and those whose proofs rest on one through other theorems.
fn dependents<'a>(snapshot: &'a Snapshot, names: HashSet<&'a str>) -> (Vec<String>, Vec<String>) {
    let mut users = HashMap::<&str, Vec<usize>>::new();
    for (place, (record, _)) in snapshot.problems.iter().enumerate() {
        record.result.premises.iter().for_each(|it| users.entry(it).or_default().push(place));
    }
    // For each problem that rests on one of the names, whether it does so directly.
    let mut is_direct = vec![None; snapshot.problems.len()];
    let mut waiting = Vec::from_iter(names.iter().copied());
    while let Some(name) = waiting.pop() {
        for place in users.remove(name).into_iter().flatten() {
            *is_direct[place].get_or_insert(false) |= names.contains(name);
            waiting.push(goal_name(&snapshot.problems[place].0));
        }
    }
    let those = |wanted| {
        let chosen =
            snapshot.problems.iter().zip(&is_direct).filter(|(_, it)| **it == Some(wanted));
        chosen.map(|((record, _), _)| record.result.problem.clone()).collect()
    };
    (those(true), those(false))
}

/// The statements of a premise. The store has those that the results name, and any other is looked for in the input.
fn statements(
    snapshot: &Snapshot,
    out: &Path,
    name: &str,
    is_known: bool,
) -> anyhow::Result<Vec<String>> {
    let stored = snapshot.premise_statements()?.into_iter().find(|(other, _)| other == name);
    if stored.is_some() || is_known {
        return Ok(stored.map(|(_, statements)| statements).unwrap_or_default());
    }
    let mut problems = Vec::from_iter(snapshot.problems.iter().map(|it| &*it.0.result.problem));
    problems.sort_unstable();
    let theory = RecordedInput::load(&snapshot.summary, out, None, &problems)?.theory;
    let named = theory.units().filter(|&unit| theory.name(unit) == name);
    let formulas: indexmap::IndexSet<_> = named.map(|unit| theory.unit(unit).formula).collect();
    if formulas.is_empty() {
        let names = theory.units().map(|unit| theory.name(unit));
        let nearest = nearest_name(name, names).map(|it| format!(". The nearest is `{it}`"));
        bail!("the run has no problem or formula named `{name}`{}", nearest.unwrap_or_default());
    }
    Ok(formulas.into_iter().map(|formula| statement(&theory, formula)).collect())
}

/// Writes a line with a list of names, unless it is empty.
fn write_names(out: &mut fmt::Formatter<'_>, title: &str, names: &[String]) -> fmt::Result {
    match names.len() {
        0 => Ok(()),
        count @ ..=SHOWN_NAMES => writeln!(out, "{title} ({count}): {}", names.join(", ")),
        count => writeln!(out, "{title} ({count}): {}, ...", names[..SHOWN_NAMES].join(", ")),
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ExplainedProblem {
            result,
            statement,
            strategy,
            diagnosis,
            commands,
            best_premises,
            ..
        } in &self.problems
        {
            writeln!(out, "{}: {}\nStatement: {statement}", result.problem, result.status)?;
            if let Some(strategy) = strategy {
                writeln!(out, "Found by: {strategy}")?;
            }
            if let Some(checked) = result.checked {
                writeln!(
                    out,
                    "Checked: {}",
                    serde_json::json!(checked).as_str().unwrap_or_default()
                )?;
            }
            write_names(out, "Premises", &result.premises)?;
            write_names(out, "Open theorems that it rests on", &result.rests_on)?;
            write_names(out, "Premises that may be false", &result.suspect)?;
            write_names(out, "Best-ranked premises", best_premises)?;
            if let Some(Diagnosis { cause, advice, .. }) = diagnosis {
                writeln!(out, "Cause: {cause}\nNext step: {advice}")?;
                commands
                    .iter()
                    .flat_map(|it| it.lines())
                    .try_for_each(|it| writeln!(out, "  {it}"))?;
            }
        }
        if self.problems.is_empty() {
            let kind = match () {
                () if self.is_removed => {
                    "a proved theorem that has left the library since the last run"
                }
                () if self.statements.is_empty() && self.users.is_empty() => {
                    "no longer in the input"
                }
                () => "a premise",
            };
            writeln!(out, "{}: {kind}", self.name)?;
            self.statements.iter().try_for_each(|it| writeln!(out, "Statement: {it}"))?;
        }
        if self.users.is_empty() {
            writeln!(out, "No proof uses it.")?;
        }
        write_names(out, "Proofs that use it, and would be lost without it", &self.users)?;
        write_names(out, "Further proofs that rest on it through those", &self.dependents)?;
        write_names(out, "Lost proofs that used it", &self.former_users)?;
        self.problems.iter().flat_map(|it| &it.proof).try_for_each(|proof| write!(out, "\n{proof}"))
    }
}
