//! The settings of Multi-Output Ranking.

use std::num::NonZeroUsize;

use serde::{Deserialize, Deserializer, Serialize};

/// The `[learner.mor]` table of a configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct MorConfig {
    /// The regularisation. Default: chosen by cross-validation.
    pub lambda: Option<Positive>,
    /// The width of the Gaussian kernel. Default: chosen by cross-validation.
    pub sigma: Option<Positive>,
    /// Cross-validation samples at most this many proofs. Its time is cubic in them.
    pub validation_proofs: NonZeroUsize,
    /// What cross-validation optimises.
    pub validation_measure: Measure,
    /// Up to this many proofs the model is exact.
    pub exact_proofs: usize,
    /// With more proofs, this is the rank of the kernel matrix.
    pub landmarks: NonZeroUsize,
    /// An exact model of this many nearest proofs corrects the low-rank one.
    pub neighbours: usize,
    /// Whether the kernel compares IDF-weighted unit vectors, or else plain counts.
    pub weigh_features: bool,
    /// The weight of a premise's own similarity to the goal.
    #[serde(deserialize_with = "weight")]
    pub own_features: f64,
    /// If set, `mor-allpairs` relates only goals that are at most this far apart in the library.
    pub pair_window: Option<NonZeroUsize>,
}

impl Default for MorConfig {
    fn default() -> Self {
        Self {
            lambda: None,
            sigma: None,
            validation_proofs: const { NonZeroUsize::new(320).unwrap() },
            validation_measure: Measure::LogRank,
            exact_proofs: 1536,
            landmarks: const { NonZeroUsize::new(512).unwrap() },
            neighbours: 128,
            weigh_features: true,
            own_features: 1.0,
            pair_window: None,
        }
    }
}

fn weight<'de, Source: Deserializer<'de>>(source: Source) -> Result<f64, Source::Error> {
    match f64::deserialize(source)? {
        0.0 => Ok(0.0),
        number => Positive::try_from(number).map(Positive::get).map_err(serde::de::Error::custom),
    }
}

/// A measure of a ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The area under the ROC curve, which depends mostly on the worst-ranked needed premises.
    Auc,
    /// The mean logarithm of the needed premises' ranks, which depends mostly on the top of the ranking.
    LogRank,
}

/// A number that is far enough from zero and from infinity to divide by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(f64);

impl Positive {
    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Positive {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (1e-6..=1e9)
            .contains(&number)
            .then_some(Self(number))
            .ok_or("expected a number from 1e-6 to 1e9")
    }
}
