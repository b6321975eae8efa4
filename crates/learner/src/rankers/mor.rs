//! Multi-Output Ranking: kernel regression from a goal's features to the premises that its proof uses.
//!
//! The regression gives each proved goal a weight. A premise scores the weights of the goals that use it, plus a
//! multiple of its own squared similarity to the goal. A new proof updates the factorisation. Only when the proofs
//! have doubled are λ and σ chosen again and the model fitted anew.
//!
//! With many proofs the kernel matrix is replaced by one of low rank, which cannot tell the nearest proofs apart. An
//! exact model of just those proofs then predicts the low-rank model's errors on them.

pub mod config;
mod kernel;
pub mod objective;
pub mod ranker;
mod validation;
