//! The learn-select-prove loop of premisa, its policies and its tuning.

pub mod ledger;
