//! Reads, normalises and prints TPTP problems and libraries: CNF, FOF, TFF (with TF1 and TXF) and THF.
//!
//! A [`Theory`] stores each formula once, whatever it is named and however its variables are spelled.
//!
//! ```
//! use premisa_tptp::{Theory, Naming};
//!
//! let mut theory = Theory::new();
//! let text = "fof(mortal, axiom, ![Man]: (man(Man) => mortal(Man))).
//!             fof(again, axiom, ![X]: ('man'(X) => mortal(X))).
//!             fof(goal, conjecture, man(socrates) => mortal(socrates)).";
//! let problem = theory.load_query("example.p".as_ref(), text.as_bytes())?;
//! assert_eq!(theory.premises(problem).count(), 2);
//! assert_eq!(theory.allowed(problem).count_ones(..), 1);
//!
//! let (goal, mut printed) = (theory.goal_formulas(problem).next().unwrap(), String::new());
//! theory.write_formula(&mut printed, goal, Naming::User);
//! assert_eq!(printed, "man(socrates) => mortal(socrates)");
//! # Ok::<(), premisa_tptp::Error>(())
//! ```

mod arity;
mod batch;
mod compaction;
mod declarations;
mod error;
mod formula;
mod fragment;
pub mod lexer;
mod library;
pub mod limits;
mod names;
mod numeral;
mod occurrence;
mod omission;
mod order;
mod parser;
mod print;
mod problem;
mod proofs;
mod sorts;
mod sources;
mod symbol;
mod term;
mod theory;
mod unit;
mod variant;

pub use batch::{Batch, BatchFile, BatchProblem};
pub use error::Error;
pub use fixedbitset::FixedBitSet;
pub use formula::{ContentHash, FormulaId, Language, Traits};
pub use fragment::Fragment;
pub use library::UnknownName;
pub use names::{nearest_name, read_names};
pub use numeral::Numeral;
pub use omission::Omission;
pub use parser::parse_formula;
pub use print::{Naming, Word, write_spelled, write_term};
pub use problem::ProblemId;
pub use proofs::{
    KnownProof, NamedProof, NamedProofs, read_proofs, read_training, visit_rankings,
    write_proof_line,
};
pub use sources::file_identity;
pub use symbol::{Symbol, SymbolKind, Symbols, quote, quote_name, unquote};
pub use term::{Binder, Head, Node, Operator, Term, with_stack};
pub use theory::Theory;
pub use unit::{Role, Unit, UnitId};
pub use variant::{Variant, VariantFinder};
