//! Provers as data. Those that ship are in `strategies/provers.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Construct, Language, ProofFormat};

static SHIPPED: LazyLock<BTreeMap<String, Definition>> = LazyLock::new(|| {
    toml::from_str(include_str!("../strategies/provers.toml"))
        .expect("the shipped definitions are valid")
});

/// How to call a prover that reads TPTP from its standard input.
///
/// In any argument, `{seconds}`, `{deciseconds}` and `{milliseconds}` stand for the CPU limit,
/// rounded up, `{megabytes}` for the memory limit, and `{seed}` for the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    /// A path, or a name to look for on `PATH`. The default is the prover's name.
    pub program: Option<String>,
    /// Arguments for every run, before the strategy's.
    pub arguments: Option<Vec<String>>,
    /// Groups of arguments that only some versions know. Each is used if a toy proof works with it.
    pub optional_arguments: Option<Vec<Vec<String>>>,
    /// Arguments for a seed other than 0.
    pub seed_arguments: Option<Vec<String>>,
    /// Arguments for every run, after the strategy's, such as `/dev/stdin`.
    pub last_arguments: Option<Vec<String>>,
    /// Arguments that make it print its version.
    pub version_arguments: Option<Vec<String>>,
    /// Variables to add to its environment.
    pub environment: Option<BTreeMap<String, String>>,
    /// What its proofs look like. The default is TSTP.
    pub proofs: Option<ProofFormat>,
    /// The languages that some version of it reads. The default is CNF and FOF.
    pub languages: Option<Vec<Language>>,
    /// The constructs of those languages that it skips or refuses.
    pub unsupported: Option<Vec<Construct>>,
    /// Another prover whose strategies it also runs.
    pub family: Option<String>,
    /// The strategy in which it chooses for itself.
    pub automatic: Option<Vec<String>>,
    /// A strategy whose saturation shows that there is a model. With none, it confirms nothing.
    pub complete: Option<Vec<String>>,
    /// A strategy that prints finite models as Vampire does.
    pub model_finding: Option<Vec<String>>,
    /// How to install it.
    pub install: Option<String>,
}

impl Definition {
    /// The shipped definitions, by name, with the user's laid over them key by key.
    pub fn all(configured: &BTreeMap<String, Self>) -> BTreeMap<String, Self> {
        let mut all = SHIPPED.clone();
        for (name, changes) in configured {
            let definition = all.entry(name.clone()).or_default();
            let table = |source| toml::Table::try_from(source).expect("a definition is a table");
            let mut keys = table(&*definition);
            keys.extend(table(changes));
            *definition = keys.try_into().expect("the keys come from definitions");
        }
        all
    }

    /// A new prover that does not work may have been meant as a change to a shipped one.
    pub(crate) fn warn_if_mistyped(name: &str, definition: &Self) {
        let is_new = !SHIPPED.contains_key(name) && definition.family.is_none();
        let nearest = premisa_tptp::nearest_name(name, SHIPPED.keys().map(String::as_str));
        if let Some(known) = nearest.filter(|_| is_new && definition.arguments.is_none()) {
            tracing::warn!("`[provers.{name}]` defines a new prover. Did you mean `{known}`?");
        }
    }
}
