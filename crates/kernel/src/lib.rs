//! The trusted core of the proof checker. It does no search.
//!
//! A [`Derivation`] turns each step of a TSTP refutation into [`Obligation`]s: premises that must entail a conclusion.
//! The [`Kernel`] assumes an obligation's premises and the negation of its conclusion, and applies the rules that its
//! caller names, until they give the empty clause. That sequence of calls is the step's certificate.
//!
//! Why this is sound: take a model of the problem's premises and its negated goal. Each symbol that the kernel defines
//! is not in those formulas, and does not depend on itself, so the model extends to all definitions. Each rule holds in
//! that extension. If every obligation is discharged, each step holds there after its parents, and one step is
//! `$false`. So there is no such model.

#![forbid(unsafe_code)]

mod bank;
mod congruence;
mod derivation;
mod reader;
mod record;
mod rules;
mod substitution;

pub use bank::{Bank, Head, Id, Ids, Meaning, Signature, Sort, Symbol};
pub use derivation::{Derivation, Flaw, Obligation, Problem, Step};
pub use reader::Reader;
pub use record::{Record, Records};
pub use rules::{Fact, Kernel};
