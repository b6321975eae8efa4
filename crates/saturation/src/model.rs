//! The learned measure of clauses: a network with one hidden layer, over [`Features`].

use std::sync::LazyLock;

use crate::features::{FEATURES, Features};

/// The number of hidden units.
pub(crate) const HIDDEN: usize = 32;

/// Scores clauses. One with a higher score is more likely to be in the proof.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// For each feature, its weight in each hidden unit.
    pub(crate) inputs: [[f32; HIDDEN]; FEATURES.len()],
    /// The bias of each hidden unit.
    pub(crate) biases: [f32; HIDDEN],
    /// The weight of each hidden unit in the score.
    pub(crate) outputs: [f32; HIDDEN],
}

impl Model {
    /// The model that ships.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
            include_str!("../clause-model.txt")
                .parse()
                .expect("the shipped model fits the features")
        });
        &SHIPPED
    }

    /// The values of the hidden units.
    #[inline]
    pub(crate) fn hidden(&self, features: &Features) -> [f32; HIDDEN] {
        let mut sums = self.biases;
        for (feature, weights) in features.iter().zip(&self.inputs) {
            for (sum, weight) in sums.iter_mut().zip(weights) {
                *sum += feature * weight;
            }
        }
        sums.map(|sum| if sum > 0.0 { sum } else { 0.0 })
    }

    /// The score of a clause.
    #[inline]
    pub fn score(&self, features: &Features) -> f32 {
        self.output(&self.hidden(features))
    }

    #[inline]
    pub(crate) fn output(&self, hidden: &[f32; HIDDEN]) -> f32 {
        let mut sums = [0.0; 4];
        for (index, (value, weight)) in hidden.iter().zip(&self.outputs).enumerate() {
            sums[index % 4] += value * weight;
        }
        sums.iter().sum()
    }

    fn row_names() -> impl Iterator<Item = &'static str> {
        FEATURES.into_iter().chain(["bias", "output"])
    }
}

impl std::fmt::Display for Model {
    /// A line for each feature, then for the biases and the outputs: its name, and a number for each hidden unit.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rows = self.inputs.iter().chain([&self.biases, &self.outputs]);
        Self::row_names().zip(rows).try_for_each(|(name, row)| {
            write!(out, "{name}")?;
            row.iter().try_for_each(|weight| write!(out, " {weight:.4}"))?;
            writeln!(out)
        })
    }
}

impl std::str::FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut model = Self::zero();
        let rows = model.inputs.iter_mut().chain([&mut model.biases, &mut model.outputs]);
        let mut lines = text.lines();
        for (name, row) in Self::row_names().zip(rows) {
            let numbers = lines.next().and_then(|line| line.strip_prefix(name)?.strip_prefix(' '));
            let finite = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
            let numbers: Option<Vec<f32>> =
                numbers.and_then(|it| it.split(' ').map(finite).collect());
            *row = (numbers.and_then(|numbers| numbers.try_into().ok()))
                .ok_or_else(|| format!("expected a line with `{name}` and {HIDDEN} numbers"))?;
        }
        Ok(model)
    }
}
