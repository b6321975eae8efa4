//! What the rest of premisa knows of a prover or solver.

mod builtin;
mod external;
mod kind;
mod smt;
mod tptp;
mod vampire;

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

pub(crate) use self::kind::{Dialect, Execution, Kind};
use crate::{
    Command, Construct, Definition, Failure, Language, ProofFormat, Role, Space, Strategy,
};

/// Something that takes a problem and a strategy, and yields an outcome.
///
/// A backend describes itself and says how a worker runs each strategy. It runs no attempt itself, so a simulated
/// backend needs only [`name`](Self::name) and [`reads`](Self::reads).
pub trait Backend: fmt::Debug + Send + Sync {
    /// The name that `--provers` and the results use.
    fn name(&self) -> &str;

    /// Whether it proves problems in a language. The first call may run a toy problem.
    fn reads(&self, language: Language) -> bool;

    /// Its table in `provers.toml` or in the configuration, from which most of the methods below take their defaults.
    fn definition(&self) -> &Definition {
        static EMPTY: LazyLock<Definition> = LazyLock::new(Definition::default);
        &EMPTY
    }

    /// The constructs of its languages that it skips or refuses. A problem must be rewritten to avoid them.
    fn unsupported(&self) -> &[Construct] {
        self.definition().unsupported.as_deref().unwrap_or_default()
    }

    /// The backend whose strategies it also runs, or else its own name.
    fn family(&self) -> &str {
        self.definition().family.as_deref().unwrap_or(self.name())
    }

    /// Its version, which is part of cache keys. The first call may run the program.
    fn version(&self) -> &str {
        "unknown"
    }

    /// The absolute path of the executable that every worker needs, if it needs one.
    fn program(&self) -> Option<&str> {
        None
    }

    /// How it prints proofs.
    fn proof_format(&self) -> ProofFormat {
        self.definition().proofs.unwrap_or_default()
    }

    /// Whether it knows that distinct objects are unequal. Otherwise it is given their disequations.
    fn knows_distinct_objects(&self) -> bool {
        self.unsupported().is_empty()
    }

    /// Whether its proof of a `question` comes with the answer.
    fn gives_answers(&self) -> bool {
        false
    }

    /// The strategy in which it chooses for itself.
    fn automatic_strategy(&self) -> Strategy {
        Strategy::own(
            self.name(),
            Role::Search,
            self.definition().automatic.clone().unwrap_or_default(),
        )
    }

    /// The strategy whose saturation shows that a first-order problem is satisfiable, if it has one.
    fn complete_strategy(&self) -> Option<Strategy> {
        Some(Strategy::own(self.name(), Role::Complete, self.definition().complete.clone()?))
    }

    /// The strategy that prints finite models, if it has one.
    fn model_strategy(&self) -> Option<Strategy> {
        Some(Strategy::own(
            self.name(),
            Role::ModelFinding,
            self.definition().model_finding.clone()?,
        ))
    }

    /// The strategies that tuning may try.
    fn space(&self) -> Option<&'static Space> {
        Space::of_family(self.family())
    }

    /// How a worker runs a strategy.
    fn command(&self, strategy: &Strategy) -> Command {
        let (arguments, proofs) = (strategy.arguments.clone(), self.proof_format());
        Command { program: self.name().into(), arguments, proofs, ..Command::default() }
    }

    /// Fails with the cause if a strategy is known to be invalid or unsound. This runs nothing.
    fn check(&self, _strategy: &Strategy) -> Result<(), String> {
        Ok(())
    }

    /// Whether this version takes a strategy's arguments. It may run a toy problem to find out.
    fn accepts(&self, _strategy: &Strategy) -> bool {
        true
    }

    /// Proves a toy problem, and returns the CPU time that it took.
    fn self_test(&self) -> Result<Duration, Failure> {
        Ok(Duration::ZERO)
    }
}

/// Why a backend cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the prover {name} was not found: no executable `{program}`. {install}")]
pub struct BackendError {
    /// The backend's name.
    pub name: String,
    /// What was looked for.
    pub program: String,
    /// How to install it.
    pub install: String,
}

/// Finds the backend of a definition, without running it. `premisa` is the program whose worker runs its toy problems.
pub fn find_backend(
    name: &str,
    definition: &Definition,
    premisa: &Path,
) -> Result<Box<dyn Backend>, BackendError> {
    (Kind::named(definition.kind.as_deref()).find)(name, definition, premisa)
}
