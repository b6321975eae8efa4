//! Provers as data. Those that ship are in `strategies/provers.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize};

use crate::backend::Kind;
use crate::{Construct, Language, ProofFormat};

static SHIPPED: LazyLock<BTreeMap<String, Definition>> = LazyLock::new(|| {
    toml::from_str(include_str!("../strategies/provers.toml"))
        .expect("the shipped definitions are valid")
});

/// How to call a prover or solver, which reads each problem from its standard input.
///
/// In any argument, `{seconds}`, `{deciseconds}` and `{milliseconds}` stand for the CPU limit,
/// rounded up, `{megabytes}` for the memory limit, and `{seed}` for the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    /// How premisa talks to it, such as `tptp` or `smt-lib`. The default is its family's kind, or else `tptp`.
    #[serde(deserialize_with = "known_kind")]
    pub kind: Option<String>,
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
    /// What it would add to a run, which `doctor` says if it is missing.
    pub adds: Option<String>,
    /// How to install it.
    pub install: Option<String>,
}

impl Definition {
    /// The shipped definitions, by name, with the user's laid over them key by key.
    pub fn all(configured: &BTreeMap<String, Self>) -> BTreeMap<String, Self> {
        let mut all = SHIPPED.clone();
        for (name, changes) in configured {
            let definition = all.entry(name.clone()).or_default();
            // A table that says how to pass TPTP to an SMT solver describes that interface in full.
            let passes_tptp = changes.arguments.iter().flatten().any(|it| it.contains("tptp"))
                || changes.proofs.is_some();
            if definition.kind.as_deref() == Some("smt-lib")
                && changes.kind.is_none()
                && passes_tptp
            {
                *definition = Self::default();
            }
            let table = |source| toml::Table::try_from(source).expect("a definition is a table");
            let mut keys = table(&*definition);
            keys.extend(table(changes));
            *definition = keys.try_into().expect("the keys come from definitions");
            if definition.kind.is_none() {
                // Vampire's unsound options must be caught under any name.
                let program = definition.program.as_deref().unwrap_or(name).rsplit('/').next();
                let is_vampire = program.is_some_and(|file| file.starts_with("vampire"));
                let family = definition.family.as_deref().or(is_vampire.then_some("vampire"));
                definition.kind = family.and_then(|it| SHIPPED.get(it)?.kind.clone());
            }
        }
        all
    }

    /// Like [`Self::all`], in the order in which portfolios and `doctor` list them.
    pub fn in_order(configured: &BTreeMap<String, Self>) -> Vec<(String, Self)> {
        let mut all = Vec::from_iter(Self::all(configured));
        all.sort_by_key(|(_, it)| {
            Kind::names().position(|kind| it.kind.as_deref() == Some(kind)).unwrap_or(0)
        });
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

fn known_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    if Kind::names().any(|known| known == name) {
        return Ok(Some(name));
    }
    let known: Vec<_> = Kind::names().map(|it| format!("`{it}`")).collect();
    Err(serde::de::Error::custom(format!(
        "unknown kind `{name}`, expected one of {}",
        known.join(", ")
    )))
}
