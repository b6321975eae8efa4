//! The trait of all rankers, and the rankers from the literature.

pub mod aprils;
pub mod bayes;
pub mod combination;
pub mod knn;
pub mod lsa;
pub mod mor;
pub mod overlap;
pub mod ranker;
pub mod sine;
