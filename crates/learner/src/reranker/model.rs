//! The trained forests of the default ranker, and their file format.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::trees::Forest;

/// The number changes whenever the inputs or the trees' layout do.
const HEADER: &[u8] = b"premisa ranker 1\n";
const LEAST_STAGES: usize = 3;

/// What [`train`](super::train) makes: a forest for each stage of the default ranker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub(super) stages: Vec<Forest>,
}

/// Why a model cannot be read.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ModelError {
    /// The header is wrong.
    #[error("it is not a model that this version's `premisa train` wrote")]
    Foreign,
    /// The rest is wrong.
    #[error("it is cut short or damaged")]
    Damaged,
}

impl Model {
    /// The model that is compiled in.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
            Model::from_bytes(include_bytes!("../../default.model"))
                .expect("the shipped model is current")
        });
        &SHIPPED
    }

    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [HEADER, &[self.stages.len() as u8]].concat();
        self.stages.iter().for_each(|forest| forest.write(&mut bytes));
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let mut rest = bytes.strip_prefix(HEADER).ok_or(ModelError::Foreign)?;
        let count = *rest.split_off_first().ok_or(ModelError::Damaged)?;
        let stages: Option<Vec<Forest>> = (0..count).map(|_| Forest::read(&mut rest)).collect();
        let stages = stages.filter(|stages| stages.len() >= LEAST_STAGES && rest.is_empty());
        Ok(Self { stages: stages.ok_or(ModelError::Damaged)? })
    }
}

/// A model that a configuration names by its path. It is read with the configuration, so that a bad one fails early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "PathBuf", into = "PathBuf")]
pub struct ModelFile {
    path: PathBuf,
    pub(super) model: Arc<Model>,
}

impl TryFrom<PathBuf> for ModelFile {
    type Error = String;

    fn try_from(path: PathBuf) -> Result<Self, String> {
        let failure = |cause: &dyn std::error::Error| {
            format!("cannot read the model {}: {cause}", path.display())
        };
        let bytes = std::fs::read(&path).map_err(|error| failure(&error))?;
        let model = Model::from_bytes(&bytes).map_err(|error| failure(&error))?;
        Ok(Self { path, model: Arc::new(model) })
    }
}

impl From<ModelFile> for PathBuf {
    fn from(file: ModelFile) -> Self {
        file.path
    }
}
