//! The learner's settings.

use serde::{Deserialize, Serialize};

use crate::features::FeatureKind;
use crate::proofs::ProofChoice;

/// The `[learner]` table of a configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// What describes a formula. Default: symbols, generic subterms and walks, on which the shipped trees were trained.
    pub features: Vec<FeatureKind>,
    /// What to learn from when a goal has several proofs. Default: the shortest.
    pub several_proofs: ProofChoice,
    /// Whether to detect type tags and guards, and look through them. Default: yes.
    pub detect_encodings: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            features: vec![FeatureKind::Symbols, FeatureKind::GenericSubterms, FeatureKind::Walks],
            several_proofs: ProofChoice::default(),
            detect_encodings: true,
        }
    }
}
