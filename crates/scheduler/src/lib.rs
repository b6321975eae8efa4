//! The learn-select-prove loop of premisa, its policies and its tuning.
//!
//! A [`Session`] is the loop. [`Agenda`] feeds it a run's problems, all at once or in order. [`Trials`] runs
//! fixed jobs on the same provers and cache, and [`tune`] evolves strategies with them.

mod agenda;
mod config;
mod dispatcher;
mod job;
mod languages;
mod pace;
mod policy;
mod question;
mod selection;
mod session;
mod transforms;
mod trials;
pub mod tune;

pub use agenda::Agenda;
pub use config::{Config, ConfigError, Member, PolicyKind, Search, Selector, suggestion};
pub use dispatcher::Dispatcher;
pub use job::Job;
pub use languages::{adapt, languages};
pub use pace::Pace;
pub use premisa_provers::Usage;
pub use premisa_store::Stop;
pub use question::Question;
pub use session::{Budget, Closing, Error, Event, Session, Terms};
pub use trials::{Trial, Trials};
