//! What is known of a library, and a goal prepared against it. All rankers read this, and none is known here.

pub mod goal;
pub mod index;
pub mod knowledge;
pub mod proofs;
