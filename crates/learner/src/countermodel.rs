//! Finite countermodels for semantic guidance, as in MaLARea SG1.

pub mod index;
pub mod interpretation;
pub mod read;
