//! Means, deviations and tests on paired samples.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};
use statrs::statistics::Statistics;

/// Up to this many pairs, the test counts every assignment of signs. Above it, the normal law is close enough.
const MOST_EXACT_PAIRS: usize = 50;

/// The mean of a sample, and its standard deviation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, if there are at least two values.
    pub deviation: Option<f64>,
}

impl Spread {
    /// The spread of a sample that is not empty.
    pub fn of(sample: &[f64]) -> Self {
        Self { mean: sample.mean(), deviation: (sample.len() > 1).then(|| sample.std_dev()) }
    }
}

/// The two-sided p-value of the Wilcoxon signed-rank test on paired samples.
///
/// Equal differences share their mean rank, and the rank of a zero difference goes half to each side.
pub fn wilcoxon(first: &[f64], second: &[f64]) -> f64 {
    let mut differences: Vec<f64> = std::iter::zip(first, second).map(|(a, b)| a - b).collect();
    differences.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Doubled ranks are whole numbers. Zero differences add the same to both sides, so they only raise the others.
    let (mut ranks, mut positive, mut below) = (Vec::new(), 0, 0);
    for tied in differences.chunk_by(|a, b| a.abs() == b.abs()) {
        let rank = 2 * below + tied.len() + 1;
        ranks.extend(tied.iter().filter(|&&difference| difference != 0.0).map(|_| rank));
        positive += rank * tied.iter().filter(|&&difference| difference > 0.0).count();
        below += tied.len();
    }
    let total: usize = ranks.iter().sum();
    let smaller = positive.min(total - positive);
    let tail = if ranks.len() <= MOST_EXACT_PAIRS {
        let mut chances = vec![0.0; smaller + 1];
        chances[0] = 1.0;
        for &rank in &ranks {
            for sum in (0..=smaller).rev() {
                chances[sum] =
                    (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
            }
        }
        chances.iter().sum()
    } else {
        let variance: f64 = ranks.iter().map(|&rank| (rank as f64).powi(2) / 4.0).sum();
        Normal::standard().cdf((smaller as f64 - total as f64 / 2.0) / variance.sqrt())
    };
    (2.0 * tail).min(1.0)
}

/// The exact two-sided p-value of so many wins and losses between equals. On the problems that only one of two systems
/// solves, this is McNemar's test.
pub fn sign_test(wins: usize, losses: usize) -> f64 {
    let chance = Binomial::new(0.5, (wins + losses) as u64).expect("a half is a probability");
    (2.0 * chance.cdf(wins.min(losses) as u64)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn p_value(differences: &[f64]) -> f64 {
        wilcoxon(differences, &vec![0.0; differences.len()])
    }

    #[test]
    fn small_samples_get_exact_p_values() {
        assert_eq!(p_value(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), 2.0 / 64.0);
        // Three of the 32 assignments of signs have a negative sum of at most 2.
        assert_eq!(p_value(&[1.0, -2.0, 3.0, 4.0, 5.0]), 6.0 / 32.0);
        // The ranks are 1, 2.5, 2.5 and 4, and three of the eight assignments give at most 2.5.
        assert_eq!(p_value(&[0.0, -1.0, 1.0, 3.0]), 6.0 / 8.0);
        assert_eq!(p_value(&[0.0; 100]), 1.0);
    }

    #[test]
    fn large_samples_follow_the_formula_of_the_paper() {
        let differences: Vec<f64> =
            (1..=100).map(|rank| f64::from(if rank <= 62 { -rank } else { rank })).collect();
        let z = (1953.0 - 100.0 * 101.0 / 4.0) / (100.0 * 101.0 * 201.0 / 24.0_f64).sqrt();
        assert!((p_value(&differences) - 2.0 * Normal::standard().cdf(z)).abs() < 1e-12);
        assert!(z < -1.96 && p_value(&differences) < 0.05);
    }
}
