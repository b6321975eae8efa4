//! The analysis of formulas: their literals, type encodings, synonyms, definitions and features.

pub mod content_names;
pub mod definitions;
pub mod encoding;
pub mod features;
pub mod outline;
pub mod synonyms;
pub mod wrappers;
