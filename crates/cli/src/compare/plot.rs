//! The plot of each run's proofs against CPU time.

use std::collections::BTreeSet;

use anyhow::Context;
use askama::Template;

use super::{Key, Run, keys};
use crate::recorded_input::store_of;
use crate::report::Source;
use crate::report::chart::Chart;

/// Okabe and Ito's colours, which the colour-blind can tell apart. Further runs get dashes.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

#[derive(Template)]
#[template(path = "compare.svg", escape = "html")]
struct Plot<'a> {
    curves: Vec<Curve<'a>>,
}

struct Curve<'a> {
    name: &'a str,
    chart: Chart,
    colour: &'static str,
    gap: usize,
}

/// The plot as SVG. `proved` has the problems to show of each run.
pub(super) fn draw(runs: &[Run], proved: &[BTreeSet<&Key>]) -> anyhow::Result<String> {
    let end = runs.iter().map(|it| it.summary.facts.search_seconds()).fold(0.0, f64::max);
    let most = proved.iter().map(BTreeSet::len).max().unwrap_or(0);
    let mut curves = Vec::new();
    for (place, (run, proved)) in runs.iter().zip(proved).enumerate() {
        let moments = moments(run, proved)
            .with_context(|| format!("the plot needs the store of {}", run.name))?;
        let mut chart =
            Chart::on_axes(proved.len().saturating_sub(moments.len()), moments, end, most);
        chart.end_at(run.summary.facts.search_seconds() / end);
        let (colour, gap) = (COLOURS[place % COLOURS.len()], 3 * (place / COLOURS.len()));
        curves.push(Curve { name: &run.name, chart, colour, gap });
    }
    Ok(Plot { curves }.render()?)
}

/// When the run found each of these proofs. Those of earlier runs are left out.
fn moments(run: &Run, proved: &BTreeSet<&Key>) -> anyhow::Result<Vec<f64>> {
    let store = store_of(&run.summary, &run.folder, &run.summary.directory);
    let snapshot = Source { out: Some(run.folder.clone()), store: Some(store) }.snapshot()?;
    let mut key = keys();
    let records = snapshot.problems.iter().filter(|it| proved.contains(&key(&it.0.result.problem)));
    let origins = records.filter_map(|it| it.0.origin.as_ref());
    Ok(origins.filter(|it| it.run == run.summary.run).map(|it| it.first.elapsed_cpu_s).collect())
}
