//! The curve of proofs against CPU time. Coordinates are percentages of the plot, from its top left corner.

use std::fmt::Write;

pub struct Chart {
    /// The curve, as an SVG path.
    pub path: String,
    /// The coordinate and the value of each mark on the horizontal axis.
    pub times: Vec<(f64, f64)>,
    /// The same for the vertical axis.
    pub proofs: Vec<(f64, f64)>,
}

impl Chart {
    /// The curve starts at `before` proofs, and rises by one at each of `moments`.
    pub fn new(before: usize, moments: Vec<f64>, end: f64) -> Self {
        let most = before + moments.len();
        Self::on_axes(before, moments, end, most)
    }

    /// The same on axes that reach up to `most` proofs, so that several curves can share them.
    pub fn on_axes(before: usize, mut moments: Vec<f64>, end: f64, most: usize) -> Self {
        moments.sort_by(f64::total_cmp);
        let end = moments.last().map_or(end, |last| last.max(end)).max(0.01);
        let most = most.max(5) as f64;
        // Rounding keeps the path short, however many proofs there are.
        let percent = |share: f64| (share * 500.0).round() / 5.0;
        let x = |time: f64| percent(time / end);
        let y = |proofs: f64| percent(1.0 - proofs / most);
        let mut path = format!("M0 {}", y(before as f64));
        let mut count = before;
        for column in moments.chunk_by(|&left, &right| x(left) == x(right)) {
            count += column.len();
            let _ = write!(path, "H{}V{}", x(column[0]), y(count as f64));
        }
        path.push_str("H100");
        Self {
            path,
            times: marks(end).map(|time| (x(time), time)).collect(),
            proofs: marks(most).map(|proofs| (y(proofs), proofs)).collect(),
        }
    }

    /// Ends the curve at this share of the plot's width.
    pub fn end_at(&mut self, share: f64) {
        self.path.truncate(self.path.len() - "100".len());
        let _ = write!(self.path, "{:.1}", 100.0 * share.min(1.0));
    }
}

/// A few round values from zero up to `most`.
fn marks(most: f64) -> impl Iterator<Item = f64> {
    let unit = 10_f64.powf((most / 6.0).log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * unit).into_iter().find(|step| most / step <= 6.0);
    let step = step.unwrap_or(10.0 * unit);
    (0..=(most / step) as u32).map(move |index| (f64::from(index) * step * 1e4).round() / 1e4)
}
