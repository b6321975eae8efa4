//! What `gate` makes of a change, and its summary in Markdown.

use std::fmt;

use premisa_proof::{Status, one_line};
use premisa_store::{InconsistentSet, ProblemRecord, Stop, Summary};
use premisa_tptp::ProblemId;
use serde::Serialize;

use super::Change;
use crate::report::diagnosis::circumstances;

/// The Markdown summary has this many failures, and this many names in a list. The JSON has all.
const SHOWN_FAILURES: usize = 30;
const SHOWN_NAMES: usize = 20;

/// Whether a change may go in. Displayed, it is a summary in Markdown.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Judgement {
    /// Whether there is no failure.
    pub passed: bool,
    /// What is wrong, with the causes of other failures first.
    pub failures: Vec<Failure>,
    /// The new and changed theorems that are proved.
    pub proved: Vec<String>,
    /// Those of them whose proofs rest on an open theorem.
    pub resting_on_open: Vec<String>,
    /// The other theorems whose proofs were invalidated, and that have been proved again.
    pub repaired: Vec<String>,
    /// How many proved theorems have left the library.
    pub removed: usize,
    /// Up to 100 of those.
    pub removed_names: Vec<String>,
    /// The CPU time that the judgement took.
    pub cpu_seconds: f64,
}

/// One reason for which a change does not pass.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// What is wrong.
    pub kind: FailureKind,
    /// The formula that it is wrong with.
    pub name: String,
    /// Its status, if it fails as a goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// The cause, in sentences.
    pub cause: String,
}

/// What can be wrong with a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// A new formula is the newest member of an inconsistent set.
    Inconsistent,
    /// A theorem is false, and it or a premise of its refutation is new.
    Refuted,
    /// A new or changed theorem has no proof.
    Open,
    /// A theorem that had a proof has none.
    Lost,
    /// The budget ran out before a new formula was checked for a contradiction.
    Unchecked,
}

impl Judgement {
    pub(super) fn new(change: &Change<'_>, problems: &[ProblemId], summary: &Summary) -> Self {
        let mut judgement = Self {
            failures: inconsistencies(change, summary),
            removed: summary.removed,
            removed_names: summary.removed_names.clone(),
            cpu_seconds: summary.facts.cpu_seconds,
            ..Self::default()
        };
        problems.iter().for_each(|&problem| judgement.judge(change, problem));
        if judgement.failures.is_empty() {
            judgement.failures = unchecked(change, summary);
        }
        judgement.failures.sort_by_key(|it| it.kind);
        Self { passed: judgement.failures.is_empty(), ..judgement }
    }

    fn judge(&mut self, change: &Change<'_>, problem: ProblemId) {
        let (record, is_new) = (change.record(problem), change.is_new(problem));
        let (name, status) = (&record.result.problem, record.result.status);
        let refutation = change.session.verdict(problem).filter(|it| it.is_refutation());
        let is_refuted_by_change =
            refutation.is_some_and(|it| it.premises().iter().any(|&it| change.is_new_formula(it)));
        if change.owes(problem) || is_refuted_by_change {
            let kind = match refutation {
                Some(_) => FailureKind::Refuted,
                None if is_new => FailureKind::Open,
                None => FailureKind::Lost,
            };
            let cause = cause(record);
            // A culprit is reported once.
            match self.failures.iter_mut().find(|it| it.status.is_none() && it.name == *name) {
                Some(inconsistency) => inconsistency.status = Some(status),
                None => self.failures.push(Failure {
                    kind,
                    name: name.clone(),
                    status: Some(status),
                    cause,
                }),
            }
        } else if is_new {
            self.proved.push(name.clone());
            self.resting_on_open.extend(record.result.rests_on.first().map(|_| name.clone()));
        } else if change.was_proved(problem) && change.has_new_proof(problem) {
            self.repaired.push(name.clone());
        }
    }
}

impl Change<'_> {
    /// Whether its proof is another than the baseline's.
    fn has_new_proof(&self, problem: ProblemId) -> bool {
        let earlier = self.session.store().report.earlier_record(problem);
        let (earlier, today) = (earlier.map(|it| &it.origin), &self.record(problem).origin);
        self.record(problem).result.change.is_some() && earlier != Some(today)
    }
}

/// The inconsistent sets that the change has brought in.
fn inconsistencies(change: &Change<'_>, summary: &Summary) -> Vec<Failure> {
    let theory = change.session.theory();
    let is_brought_in = |set: &&InconsistentSet| {
        let mut named = theory.library_units().filter(|&it| theory.name(it) == set.newest);
        !change.baseline.summary.inconsistent_sets.contains(set)
            && named.any(|it| change.is_new_formula(theory.unit(it).formula))
    };
    let failure = |InconsistentSet { premises, newest }: &InconsistentSet| Failure {
        kind: FailureKind::Inconsistent,
        name: newest.clone(),
        status: None,
        cause: contradicts(&premises[..premises.len() - 1]),
    };
    summary.inconsistent_sets.iter().filter(is_brought_in).map(failure).collect()
}

/// The new premises that the budget has left unchecked. One that no prover could check gets only a warning.
fn unchecked(change: &Change<'_>, summary: &Summary) -> Vec<Failure> {
    let (theory, consistency) = (change.session.theory(), &change.session.store().consistency);
    let units = theory.library_units().filter(|&unit| {
        let formula = theory.unit(unit).formula;
        theory.is_usable(unit)
            && change.is_new_formula(formula)
            && !consistency.is_checked(theory, formula)
    });
    let names = Vec::from_iter(units.map(|it| theory.name(it)));
    if summary.facts.stop_reason == Some(Stop::Done) {
        crate::goals::warn_of_names("no prover has checked these for a contradiction", &names);
        return Vec::new();
    }
    let cause = "The budget ran out before it was checked for a contradiction.";
    let failure = |name: &str| Failure {
        kind: FailureKind::Unchecked,
        name: name.into(),
        status: None,
        cause: cause.into(),
    };
    names.into_iter().map(failure).collect()
}

fn contradicts(others: &[String]) -> String {
    match others {
        [] => "It contradicts itself.".into(),
        _ => format!("It contradicts {}.", others.join(", ")),
    }
}

fn cause(record: &ProblemRecord) -> String {
    let (result, mut sentences) = (&record.result, circumstances(record));
    sentences.push(match result.status {
        Status::CounterTheorem => return contradicts(&result.premises),
        Status::ContradictoryAxioms => format!(
            "It follows only from premises that contradict each other: {}.",
            result.premises.join(", ")
        ),
        Status::CounterSatisfiable => "It does not follow from the formulas before it.".into(),
        Status::Timeout => "No proof was found in the time that it had.".into(),
        Status::NotTried => "The budget ran out before it was tried.".into(),
        _ => match &result.error {
            Some(error) => format!("It cannot be tried: {error}."),
            None => "The provers gave up on it.".into(),
        },
    });
    sentences.join(" ")
}

/// Text that Markdown shows as it is, also in a table. An underscore inside a word needs no escape.
fn escaped(text: &str) -> String {
    let (mut out, mut previous) = (String::new(), ' ');
    for letter in one_line(text).chars() {
        if "\\`*[]<>|&~$@".contains(letter) || letter == '_' && !previous.is_alphanumeric() {
            out.push('\\');
        }
        out.push(letter);
        previous = letter;
    }
    out
}

/// Writes an item with `count` names, of which `names` are known, unless there is none.
fn write_item(
    out: &mut fmt::Formatter<'_>,
    title: &str,
    count: usize,
    names: &[String],
) -> fmt::Result {
    let shown = Vec::from_iter(names.iter().take(SHOWN_NAMES).map(|it| escaped(it)));
    let more = if count > shown.len() { ", and more" } else { "" };
    match count {
        0 => Ok(()),
        _ => writeln!(out, "- {title} ({count}): {}{more}", shown.join(", ")),
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "## The change {}\n", if self.passed { "passes" } else { "fails" })?;
        if !self.passed {
            writeln!(out, "| Formula | Problem | Cause |\n|---|---|---|")?;
            for Failure { kind, name, cause, .. } in self.failures.iter().take(SHOWN_FAILURES) {
                let kind = format!("{kind:?}").to_lowercase();
                writeln!(out, "| {} | {kind} | {} |", escaped(name), escaped(cause))?;
            }
            match self.failures.len().saturating_sub(SHOWN_FAILURES) {
                0 => writeln!(out)?,
                more => writeln!(out, "\nFurther failures, which `--json` lists: {more}.\n")?,
            }
        }
        let lists = [
            ("New or changed, and proved", &self.proved),
            ("Of these, resting on an open theorem", &self.resting_on_open),
            ("Repaired", &self.repaired),
        ];
        lists.iter().try_for_each(|(title, names)| write_item(out, title, names.len(), names))?;
        write_item(out, "Proved theorems that were deleted", self.removed, &self.removed_names)?;
        if self.passed && self.proved.len() + self.repaired.len() + self.removed == 0 {
            writeln!(out, "No theorem is new or changed, and every proof still holds.")?;
        }
        Ok(())
    }
}
