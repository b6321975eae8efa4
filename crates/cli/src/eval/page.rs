//! The results of an experiment as one HTML page, with the plots of the Multi-Output Ranking paper.
//!
//! This module places things on a scale from 0 to 100, and the template draws them.

use askama::Template;

use super::measurement::{Measurement, SIGNIFICANCE, best_first, conclusion};
use super::table::Table;

/// The matrix of plots grows with the square of the rankers, so it shows only the first ones.
const MOST_PLOTTED_RANKERS: usize = 8;
const MOST_POINTS: usize = 400;
const BINS: usize = 20;

#[derive(Template)]
#[template(path = "eval.html")]
struct Page<'a> {
    subject: &'a str,
    conclusion: Option<String>,
    tables: &'a [Table],
    sample_unit: &'static str,
    significance: f64,
    /// The AUCs at the ends of every axis.
    axis: Axis,
    standings: Vec<Standing>,
    names: Vec<String>,
    panels: Vec<Vec<Panel>>,
}

#[derive(Clone, Copy)]
struct Axis {
    low: f64,
    high: f64,
}

/// A ranker's line in the diagram of significance, in which the best comes first.
struct Standing {
    name: String,
    auc: f64,
    place: f64,
    /// The lines further down, with their places, that do not differ significantly from this one.
    ties: Vec<(usize, f64)>,
}

enum Panel {
    /// The left edge and the height of each bar.
    Histogram(Vec<(f64, f64)>),
    Scatter(Vec<(f64, f64)>),
}

impl Axis {
    /// The shortest axis between multiples of 0.05 that holds the values.
    fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let high = (values.clone().fold(0.05, f64::max) * 20.0).ceil() / 20.0;
        Self { low: (values.fold(high - 0.025, f64::min) * 20.0).floor() / 20.0, high }
    }

    fn place(self, value: f64) -> f64 {
        100.0 * (value - self.low) / (self.high - self.low)
    }

    fn histogram(self, values: &[f64]) -> Panel {
        let width = 100.0 / BINS as f64;
        let mut counts = [0.0; BINS];
        values
            .iter()
            .for_each(|&value| counts[((self.place(value) / width) as usize).min(BINS - 1)] += 1.0);
        let tallest = counts.into_iter().fold(1.0, f64::max);
        Panel::Histogram(
            (0..BINS).map(|bin| (bin as f64 * width, 90.0 * counts[bin] / tallest)).collect(),
        )
    }

    fn scatter(self, across: &[f64], up: &[f64]) -> Panel {
        let pairs = std::iter::zip(across, up).step_by(across.len().div_ceil(MOST_POINTS));
        Panel::Scatter(pairs.map(|(&across, &up)| (self.place(across), self.place(up))).collect())
    }

    fn standings(self, measurements: &[Measurement]) -> Vec<Standing> {
        let sorted = best_first(measurements);
        let standing = |(line, &(auc, measurement)): (usize, &(f64, &Measurement))| {
            let below = sorted.iter().enumerate().skip(line + 1);
            let tied = below.filter(|(_, (_, other))| measurement.p_value(other) >= SIGNIFICANCE);
            let ties = tied.map(|(line, &(auc, _))| (line, self.place(auc))).collect();
            Standing { name: measurement.ranker.to_string(), auc, place: self.place(auc), ties }
        };
        sorted.iter().enumerate().map(standing).collect()
    }
}

pub fn render(
    subject: &str,
    measurements: &[Measurement],
    tables: &[Table],
) -> askama::Result<String> {
    let samples: Vec<Vec<f64>> = measurements.iter().map(Measurement::aucs).collect();
    let axis = Axis::around(samples.iter().flatten().copied());
    let plotted = samples.len().min(MOST_PLOTTED_RANKERS);
    let panel = |row: usize, column: usize| match row == column {
        true => axis.histogram(&samples[row]),
        false => axis.scatter(&samples[column], &samples[row]),
    };
    let page = Page {
        subject,
        conclusion: conclusion(measurements),
        tables,
        sample_unit: measurements[0].sample_unit(),
        significance: SIGNIFICANCE,
        axis,
        standings: axis.standings(measurements),
        names: measurements[..plotted].iter().map(|it| it.ranker.to_string()).collect(),
        panels: (0..plotted)
            .map(|row| (0..plotted).map(|column| panel(row, column)).collect())
            .collect(),
    };
    page.render()
}
