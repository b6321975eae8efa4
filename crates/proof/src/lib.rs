//! Problems for provers, the transforms that rewrite them, and the proofs and verdicts that come back.
//!
//! A [`Problem`] is a goal with ranked premises. [`Transform`]s rewrite it, and a [`Translation`] prints it under
//! generated names. [`Problem::judge`] reads the prover's derivation, and is the only way to a proof's [`Verdict`]:
//! each leaf must be equivalent to a formula that was sent, each introduced formula must be harmless, and the last
//! step must be `$false`. Single inferences are not replayed here.
//!
//! ```
//! use premisa_proof::{Output, Problem, Status, Translation};
//! use premisa_tptp::Theory;
//!
//! let mut theory = Theory::new();
//! let id = theory.load_query("rain.p".as_ref(), b"fof(a, axiom, ![X]: wet(X)). fof(b, conjecture, wet(me)).")?;
//! let mut problem = Problem::new(id, theory.premises(id).map(|unit| theory.unit(unit).formula));
//! problem.adapt(&theory, &|_logic| true);
//! assert_eq!(&*Translation::default().units(&theory, &problem)[0].text, "fof(p0,axiom,![X0]: s0(X0)).\n");
//!
//! let text = "fof(f1, axiom, ![X]: s0(X), file('<stdin>', p0)).
//!             fof(f2, conjecture, s0(s1), file('<stdin>', goal)).
//!             fof(f3, plain, $false, inference(resolve, [], [f1, inference(negate, [status(cth)], [f2])])).";
//! let verdict = problem.judge(&theory, Output::Derivation { text, answers: &[] })?.verdict().unwrap();
//! assert_eq!(verdict.status(), Status::Theorem);
//! assert!(verdict.render(&theory, id).contains("fof(a, axiom, ![X0]: wet(X0), file('rain.p',a))."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod check;
mod format1;
mod formula;
mod input;
mod judge;
mod logic;
mod misprints;
mod problem;
mod proof;
mod rejection;
mod render;
mod signature;
mod status;
mod stored;
mod transform;
mod translation;
mod tstp;
mod verdict;

pub use audit::{Audit, audit, problem_named_in};
pub use formula::Formula;
pub use input::{Input, Label, Unit, plain_goal};
pub use judge::{Finding, Output};
pub use logic::{Logic, Logics, has_rare_features};
pub use problem::{Premise, Problem};
pub use rejection::Rejection;
pub use render::{one_line, status_line};
pub use signature::Signature;
pub use status::Status;
pub use stored::{StoredVerdict, goal_hash};
pub use transform::{Fidelity, Reduction, Rule, Transform, has_first_order_goal, is_first_order};
pub use translation::{Translation, UnitText};
pub use verdict::{Checked, Verdict, is_plain_first_order, may_disprove};
