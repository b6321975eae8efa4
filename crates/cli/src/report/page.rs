//! What the report shows. Users' text reaches the page through askama's escaping, or as JSON that the page's script
//! only ever sets as text.

use std::collections::HashMap;
use std::path::Path;

use askama::Template;
use premisa_store::{Change, Snapshot, Summary};

use super::chart::Chart;
use super::data::Data;
use super::effort::{Effort, Payoff};
use super::totals::Totals;
use crate::lint::Lint;

const LISTED_CHANGES: usize = 10;
const LISTED_FINDINGS: usize = 200;
const LISTED_PREMISES: usize = 15;
const LISTED_RUNS: usize = 7;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page<'a> {
    summary: &'a Summary,
    stop_reason: Option<&'static str>,
    totals: Totals,
    /// The latest runs, newest first.
    runs: Vec<&'a Summary>,
    /// The run that the chart and the payoffs are of.
    busy_run: u32,
    chart: Chart,
    changes: Vec<Changed<'a>>,
    payoffs: Vec<Payoff>,
    most_used: Vec<(&'a str, usize)>,
    /// What `premisa lint` last found, if it has been run.
    lint: Option<Lint>,
    data: Data<'a>,
}

/// The problems with one kind of change.
struct Changed<'a> {
    kind: &'static str,
    count: usize,
    /// The names of the first few.
    first: Vec<&'a str>,
}

impl<'a> Page<'a> {
    pub fn new(snapshot: &'a Snapshot, out: &'a Path) -> anyhow::Result<Self> {
        let effort = Effort::new(snapshot)?;
        let runs: Vec<_> = snapshot.earlier.iter().chain([&snapshot.summary]).rev().collect();
        let end =
            runs.iter().find(|it| it.run == effort.run).map_or(0.0, |it| it.facts.cpu_seconds);
        let proofs = (snapshot.problems.iter())
            .filter(|(record, _)| record.result.status.is_proof())
            .filter_map(|(record, _)| record.origin.as_ref());
        let (fresh, older): (Vec<_>, Vec<_>) = proofs.partition(|origin| origin.run == effort.run);
        let moments = fresh.iter().map(|origin| origin.first.elapsed_cpu_s).collect();
        let totals = Totals::new(snapshot);
        Ok(Self {
            summary: &snapshot.summary,
            stop_reason: snapshot.summary.facts.stop_reason.map(crate::prove::reason),
            runs: runs.into_iter().take(LISTED_RUNS).collect(),
            busy_run: effort.run,
            chart: Chart::new(older.len(), moments, end),
            changes: changes(snapshot),
            payoffs: effort.payoffs(snapshot.strategies()?),
            most_used: most_used(snapshot),
            lint: Lint::saved_in(out),
            data: Data::new(snapshot, effort, &totals, out)?,
            totals,
        })
    }
}

fn changes(snapshot: &Snapshot) -> Vec<Changed<'_>> {
    let changed = |(change, kind)| {
        let results = snapshot.problems.iter().map(|(record, _)| &record.result);
        let all = results.filter(move |result| result.change == Some(change));
        let first = all.clone().take(LISTED_CHANGES).map(|it| &*it.problem);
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
