//! The results of an experiment as tables, plain text and JSON.

use std::io::{self, Write};

use premisa_learner::evaluation::{Score, Spread};
use premisa_tptp::Theory;
use serde_json::{Map, Value, json};

use super::measurement::{Measurement, SIGNIFICANCE};

/// A table with a row for each ranker, whose name is in the first column.
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new(
        title: String,
        columns: impl IntoIterator<Item = String>,
        measurements: &[Measurement],
        cells: impl Fn(&Measurement) -> Vec<String>,
    ) -> Self {
        let row = |it: &Measurement| [vec![it.ranker.to_string()], cells(it)].concat();
        let header = std::iter::once("ranker".into()).chain(columns).collect();
        Self { title, header, rows: measurements.iter().map(row).collect() }
    }

    pub fn text(&self) -> String {
        let rows = || std::iter::once(&self.header).chain(&self.rows);
        let width =
            |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}   "));
            format!("{}\n", cells.collect::<String>().trim_end())
        };
        format!("{}\n{}", self.title, rows().map(line).collect::<String>())
    }
}

fn cell(spread: Spread, digits: usize) -> String {
    let deviation = spread.deviation.map(|deviation| format!(" ± {deviation:.digits$}"));
    format!("{:.digits$}{}", spread.mean, deviation.unwrap_or_default())
}

pub fn tables(measurements: &[Measurement], counts: &[usize]) -> Vec<Table> {
    let first = &measurements[0];
    let title = match first.splits.len() {
        1 => format!("Means over {} goals", first.goal_count()),
        splits => format!(
            "Means and standard deviations over {splits} splits, {} goals in all",
            first.goal_count()
        ),
    };
    let by_count = |title: &str, metric: fn(&Score, usize) -> f64| {
        Table::new(
            title.into(),
            counts.iter().map(|count| format!("top {count}")),
            measurements,
            |it| {
                counts
                    .iter()
                    .map(|&count| cell(it.spread(|score| metric(score, count)), 3))
                    .collect()
            },
        )
    };
    let mut tables = vec![
        Table::new(
            title,
            ["AUC".into(), "rank of the last needed premise".into()],
            measurements,
            |it| vec![cell(it.spread(Score::auc), 4), cell(it.spread(Score::last_rank), 1)],
        ),
        by_count("Recall: the share of a goal's needed premises", Score::recall),
        by_count(
            "Full recall: the share of goals with all their needed premises",
            Score::full_recall,
        ),
    ];
    if let Some(proved) = &first.proved {
        let title = format!("Goals proved by {}, out of {}", proved.method, first.goal_count());
        let columns = counts.iter().map(|count| format!("top {count}")).chain(["any".into()]);
        tables.push(Table::new(title, columns, measurements, |it| {
            let figures =
                it.proved.iter().flat_map(|it| it.by_count.iter().chain([&it.at_any_count]));
            figures.map(usize::to_string).collect()
        }));
    }
    if measurements.len() > 1 {
        let title = format!(
            "Wilcoxon signed-rank tests on the AUC of each {}: p-values, * if below {SIGNIFICANCE}",
            first.sample_unit()
        );
        let columns = measurements.iter().map(|it| it.ranker.to_string());
        tables.push(Table::new(title, columns, measurements, |it| {
            let test = |other: &Measurement| match it.p_value(other) {
                _ if std::ptr::eq(it, other) => "-".into(),
                ..0.0001 => "<0.0001 *".into(),
                p @ ..SIGNIFICANCE => format!("{p:.4} *"),
                p => format!("{p:.4}"),
            };
            measurements.iter().map(test).collect()
        }));
    }
    tables
}

pub fn json_lines(measurements: &[Measurement], counts: &[usize]) -> String {
    let line = |it: &Measurement| {
        let others = measurements.iter().filter(|other| other.ranker != it.ranker);
        let tests: Map<_, _> =
            others.map(|other| (other.ranker.to_string(), it.p_value(other).into())).collect();
        let mut line = json!({
            "ranker": it.ranker, "splits": it.splits.len(), "goals": it.goal_count(), "wilcoxon": tests,
        });
        for (name, metric) in
            [("auc", Score::auc as fn(&Score) -> f64), ("last_rank", Score::last_rank)]
        {
            let spread = it.spread(metric);
            line[name] = spread.mean.into();
            line[format!("{name}_sd")] = spread.deviation.into();
        }
        for &count in counts {
            for (name, metric) in [
                ("recall", Score::recall as fn(&Score, usize) -> f64),
                ("full_recall", Score::full_recall),
            ] {
                let spread = it.spread(|score| metric(score, count));
                line[name][count.to_string()] = spread.mean.into();
                line[format!("{name}_sd")][count.to_string()] = Value::from(spread.deviation);
            }
        }
        if let Some(proved) = &it.proved {
            let by_count = counts.iter().map(usize::to_string).zip(proved.by_count.iter().copied());
            line["proved"] = by_count.chain([("any".into(), proved.at_any_count)]).collect();
        }
        format!("{line}\n")
    };
    measurements.iter().map(line).collect()
}

/// Writes a line of JSON for each time that a ranker was scored on a goal.
pub fn write_rows(
    mut out: impl Write,
    theory: &Theory,
    measurements: &[Measurement],
    counts: &[usize],
) -> io::Result<()> {
    for it in measurements {
        let splits = it.splits.iter().enumerate();
        let scores = splits.flat_map(|(split, scores)| scores.iter().map(move |it| (split, it)));
        for (place, (split, score)) in scores.enumerate() {
            let recall = counts.iter().map(|&count| (count.to_string(), score.recall(count)));
            let mut row = json!({
                "ranker": it.ranker,
                "split": split,
                "problem": theory.problem_name(it.selections[place].0),
                "candidates": score.candidates,
                "needed": score.needed,
                "ranks": score.ranks,
                "auc": score.auc(),
                "last_rank": score.last_rank(),
                "recall": Value::from_iter(recall),
            });
            if let Some(proved) = &it.proved {
                row["proved"] = json!(proved.by_goal[place]);
            }
            writeln!(out, "{row}")?;
        }
    }
    out.flush()
}
