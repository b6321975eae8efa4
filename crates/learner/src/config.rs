//! The learner's settings.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::cascade::model::{Model, ModelFile};
use crate::formula::features::{FeatureConfig, FeatureKind};
use crate::library::proofs::ProofChoice;
use crate::rankers::mor::config::{Measure, MorConfig};

/// The `[learner]` table of a configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// What describes a formula. Default: symbols, generic subterms, walks and synonyms, on which the shipped trees were trained.
    pub features: Vec<FeatureKind>,
    /// What to learn from when a goal has several proofs. Default: the shortest.
    pub several_proofs: ProofChoice,
    /// Whether to detect type tags, guards and synonyms, and allow for them in features. Default: yes.
    pub detect_encodings: bool,
    /// The path of a model that `premisa train` wrote, for the default ranker. Default: the one that is built in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelFile>,
    /// Whether each conjunct of a formula, named by its content, is a feature too. Default: no.
    pub split_conjunctions: bool,
    /// Whether features name each defined symbol by the content of its definition. Default: no.
    pub content_names: bool,
    /// The number of latent topics of `lsa`. Default: 400.
    pub lsa_topics: NonZeroUsize,
    /// The settings of `mor` and `mor-allpairs`.
    pub mor: MorConfig,
}

impl Config {
    pub(crate) fn for_features(&self) -> FeatureConfig {
        let &Self { detect_encodings, split_conjunctions, content_names, .. } = self;
        FeatureConfig {
            kinds: self.features.clone(),
            detect_encodings,
            split_conjunctions,
            content_names,
        }
    }

    pub(crate) fn cascade_model(&self) -> Model {
        self.model.as_ref().map_or_else(|| Model::shipped(), |file| &file.model).clone()
    }

    /// These settings with the features and the kernel of the Multi-Output Ranking paper.
    pub fn for_mor_paper(&self) -> Self {
        let mor = MorConfig {
            validation_measure: Measure::Auc,
            neighbours: 0,
            weigh_features: false,
            own_features: 0.0,
            ..self.mor.clone()
        };
        Self {
            features: vec![FeatureKind::SymbolBag],
            split_conjunctions: false,
            content_names: false,
            mor,
            ..self.clone()
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            features: vec![
                FeatureKind::Symbols,
                FeatureKind::GenericSubterms,
                FeatureKind::Walks,
                FeatureKind::Synonyms,
            ],
            several_proofs: ProofChoice::default(),
            detect_encodings: true,
            split_conjunctions: false,
            content_names: false,
            lsa_topics: const { NonZeroUsize::new(400).unwrap() },
            mor: MorConfig::default(),
            model: None,
        }
    }
}
