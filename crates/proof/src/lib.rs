//! Checks provers' derivations against a problem, and gives the verdict.
//!
//! A [`Translation`] prints formulas under generated names. [`check`] reads the derivation that a prover made of
//! them, and is the way to a [`Verdict`]: its leaves must be formulas that were given and that the problem allows,
//! every step must lead back to them, and it must end in `$false`. Single inferences are not replayed.
//!
//! ```
//! use premisa_proof::{Status, Translation, check};
//! use premisa_tptp::Theory;
//!
//! let mut theory = Theory::new();
//! let problem = theory.load_query("rain.p".as_ref(), b"fof(a, axiom, ![X]: wet(X)). fof(b, conjecture, wet(me)).")?;
//! let given = [theory.unit(theory.premises(problem).next().unwrap()).formula];
//! assert_eq!(&*Translation::default().premise(&theory, given[0]), "fof(p0,axiom,![X0]: s0(X0)).\n");
//!
//! let proof = "fof(f1, axiom, ![X]: s0(X), file('<stdin>', p0)).
//!              fof(f2, conjecture, s0(s1), file('<stdin>', goal)).
//!              fof(f3, plain, $false, inference(resolve, [], [f1, inference(negate, [status(cth)], [f2])])).";
//! let verdict = check(&theory, problem, &given, proof, &[])?;
//! assert_eq!(verdict.status(), Status::Theorem);
//! assert!(verdict.render(&theory, problem).contains("fof(a, axiom, ![X0]: wet(X0), file('rain.p',a))."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod check;
mod derivation;
mod draft;
mod first_order;
mod given;
mod reduction;
mod rejection;
mod render;
mod rule;
mod status;
mod stored;
mod template;
mod translation;
mod vampire;
mod verdict;

pub use audit::{Audit, audit, problem_named_in};
pub use check::{check, check_foreign, check_reduced};
pub use draft::{draft_premises, draft_text};
pub use first_order::first_order_text;
pub use reduction::Reduction;
pub use rejection::Rejection;
pub use render::{one_line, status_line};
pub use rule::Rule;
pub use status::Status;
pub use stored::{StoredVerdict, goal_hash};
pub use translation::{Translation, plain_goal};
pub use verdict::{Verdict, disproof, is_plain_first_order, may_disprove};
