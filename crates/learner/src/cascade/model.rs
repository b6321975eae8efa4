//! The trained forests of the default ranker, and their file format.
//!
//! A file holds [`HEADER`], the number of inputs in one byte, the hash of their names in eight (little-endian), the
//! number of stages in one, and then each stage's forest.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::inputs;
use crate::trees::forest::Forest;

const HEADER: &[u8] = b"premisa ranker 2\n";
/// Format 1 does not state its inputs, since they were always these.
const FORMAT_1_HEADER: &[u8] = b"premisa ranker 1\n";
const FORMAT_1_INPUTS: (u8, u64) = (172, 0xbc12_6840_5605_7518);
const LEAST_STAGES: usize = 3;

/// What [`train`](crate::training::train) makes: a forest for each stage of the default ranker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub(crate) stages: Arc<[Forest]>,
}

/// Why a model cannot be read.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ModelError {
    /// The header is unknown.
    #[error("it is not a model in a format that this version of premisa reads")]
    Foreign,
    /// The hash of the inputs' names differs.
    #[error(
        "it was trained on other inputs than this version computes: make it again with `premisa train`"
    )]
    OtherInputs,
    /// The forests are incomplete or invalid.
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
        let hash = inputs::hash_of_names(inputs::COUNT).to_le_bytes();
        let mut bytes =
            [HEADER, &[inputs::COUNT as u8], &hash, &[self.stages.len() as u8]].concat();
        self.stages.iter().for_each(|forest| forest.write(&mut bytes));
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote, in this version or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let ((count, hash), mut rest) = read_header(bytes)?;
        if usize::from(count) > inputs::COUNT || hash != inputs::hash_of_names(count.into()) {
            return Err(ModelError::OtherInputs);
        }
        let stages = 0..*rest.split_off_first().ok_or(ModelError::Damaged)?;
        let stages: Option<Arc<[_]>> = stages.map(|_| Forest::read(&mut rest)).collect();
        let stages = stages.filter(|stages| stages.len() >= LEAST_STAGES && rest.is_empty());
        Ok(Self { stages: stages.ok_or(ModelError::Damaged)? })
    }
}

/// The number of inputs with the hash of their names, and the rest of the file.
fn read_header(bytes: &[u8]) -> Result<((u8, u64), &[u8]), ModelError> {
    if let Some(rest) = bytes.strip_prefix(FORMAT_1_HEADER) {
        return Ok((FORMAT_1_INPUTS, rest));
    }
    let rest = bytes.strip_prefix(HEADER).ok_or(ModelError::Foreign)?;
    let (&[count, hash @ ..], rest) = rest.split_first_chunk::<9>().ok_or(ModelError::Damaged)?;
    Ok(((count, u64::from_le_bytes(hash)), rest))
}

/// A model that a configuration names by its path. It is read with the configuration, so that a bad one fails early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "PathBuf", into = "PathBuf")]
pub struct ModelFile {
    path: PathBuf,
    pub(crate) model: Model,
}

impl TryFrom<PathBuf> for ModelFile {
    type Error = String;

    fn try_from(path: PathBuf) -> Result<Self, String> {
        let failure = |cause: &dyn std::error::Error| {
            format!("cannot read the model {}: {cause}", path.display())
        };
        let bytes = std::fs::read(&path).map_err(|error| failure(&error))?;
        let model = Model::from_bytes(&bytes).map_err(|error| failure(&error))?;
        Ok(Self { path, model })
    }
}

impl From<ModelFile> for PathBuf {
    fn from(file: ModelFile) -> Self {
        file.path
    }
}
