//! Premise selection for large theories: features, rankers and their metrics.
