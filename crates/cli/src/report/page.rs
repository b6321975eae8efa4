//! What the report shows. Users' text reaches the page through askama's escaping, or as JSON that the page's script
//! only ever sets as text.

use std::collections::HashMap;
use std::path::Path;

use askama::Template;
use premisa_scheduler::ledger::{Change, ProblemResult, Snapshot, Summary};
use serde::Serialize;

use super::chart::Chart;
use super::effort::{Effort, Payoff};

/// How much proof text the page holds. The other proofs are links to their files.
const PROOF_BYTES: usize = 16 << 20;
const LISTED_CHANGES: usize = 24;
const LISTED_PREMISES: usize = 15;
const LISTED_RUNS: usize = 7;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page<'a> {
    summary: &'a Summary,
    /// The latest runs, newest first.
    runs: Vec<&'a Summary>,
    /// The run that the chart and the payoffs are of.
    busy_run: u32,
    chart: Chart,
    changes: Vec<Changed<'a>>,
    payoffs: Vec<Payoff>,
    most_used: Vec<(&'a str, usize)>,
    problems: String,
}

/// The problems with one kind of change.
struct Changed<'a> {
    kind: &'static str,
    count: usize,
    /// The first few, each with its place.
    first: Vec<(usize, &'a str)>,
}

/// A row of the table, and what opens when it is chosen.
#[derive(Serialize)]
struct Problem<'a> {
    #[serde(flatten)]
    result: &'a ProblemResult,
    statement: &'a str,
    /// The run that solved it, and that run's CPU seconds by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    solved: Option<(u32, f32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    former: Option<&'a [String]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    best: &'a [String],
    /// Premises at most, timeouts, saturations, other failures, the longest limit and all CPU time in milliseconds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tried: Vec<(u32, u32, u32, u32, u32, u64)>,
}

impl<'a> Page<'a> {
    pub fn new(snapshot: &'a Snapshot, out: &Path) -> anyhow::Result<Self> {
        let effort = Effort::new(snapshot)?;
        let runs: Vec<_> = snapshot.earlier.iter().chain([&snapshot.summary]).rev().collect();
        let end =
            runs.iter().find(|it| it.run == effort.run).map_or(0.0, |it| it.facts.cpu_seconds);
        let proofs = (snapshot.problems.iter())
            .filter(|(record, _)| record.result.status.is_proof())
            .filter_map(|(record, _)| record.origin.as_ref());
        let (fresh, older): (Vec<_>, Vec<_>) = proofs.partition(|origin| origin.run == effort.run);
        let moments = fresh.iter().map(|origin| origin.first.elapsed_cpu_s).collect();
        let mut problems = problems(snapshot, &effort);
        add_proof_texts(&mut problems, out);
        Ok(Self {
            summary: &snapshot.summary,
            runs: runs.into_iter().take(LISTED_RUNS).collect(),
            busy_run: effort.run,
            chart: Chart::new(older.len(), moments, end),
            changes: changes(snapshot),
            payoffs: effort.payoffs(),
            most_used: most_used(snapshot),
            // With no `<` left, no text can close the element that holds it.
            problems: serde_json::to_string(&problems)?.replace('<', "\\u003c"),
        })
    }
}

fn problems<'a>(snapshot: &'a Snapshot, effort: &Effort) -> Vec<Problem<'a>> {
    (snapshot.problems.iter().zip(&effort.tried))
        .map(|((record, statement), tried)| Problem {
            result: &record.result,
            statement,
            solved: record.origin.as_ref().map(|it| (it.run, it.first.elapsed_cpu_s as f32)),
            text: None,
            former: record.former_premises.as_deref(),
            best: &record.best_premises,
            tried: (tried.iter())
                .map(|(&bound, it)| {
                    (bound, it.timeouts, it.saturations, it.surrenders, it.longest_ms, it.cpu_ms)
                })
                .collect(),
        })
        .collect()
}

/// The proofs that a reader is likeliest to open go in first.
fn add_proof_texts(problems: &mut [Problem<'_>], out: &Path) {
    let mut by_interest: Vec<_> =
        problems.iter_mut().filter(|it| it.result.proof.is_some()).collect();
    by_interest.sort_by_key(|it| {
        (
            it.result.suspect.is_empty(),
            it.result.change != Some(Change::Repaired),
            it.result.change.is_none(),
        )
    });
    let mut room = PROOF_BYTES;
    for problem in by_interest {
        let text =
            problem.result.proof.as_ref().and_then(|it| std::fs::read_to_string(out.join(it)).ok());
        problem.text = text.filter(|text| text.len() <= PROOF_BYTES / 64);
        room = room.saturating_sub(problem.text.as_ref().map_or(0, String::len));
        if room == 0 {
            break;
        }
    }
}

fn changes(snapshot: &Snapshot) -> Vec<Changed<'_>> {
    let changed = |(change, kind)| {
        let results = snapshot.problems.iter().map(|(record, _)| &record.result).enumerate();
        let all = results.filter(move |(_, result)| result.change == Some(change));
        let first = all.clone().take(LISTED_CHANGES).map(|(place, it)| (place, &*it.problem));
        Changed { kind, count: all.count(), first: first.collect() }
    };
    let kinds = [(Change::Lost, "lost"), (Change::Repaired, "repaired"), (Change::New, "new")];
    kinds.into_iter().map(changed).filter(|changed| changed.count > 0).collect()
}

fn most_used(snapshot: &Snapshot) -> Vec<(&str, usize)> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for premise in snapshot.problems.iter().flat_map(|(record, _)| &record.result.premises) {
        *uses.entry(premise).or_default() += 1;
    }
    let mut uses: Vec<_> = uses.into_iter().collect();
    uses.sort_unstable_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    uses.truncate(LISTED_PREMISES);
    uses
}
