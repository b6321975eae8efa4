//! The provers of a run, and the strategies that each can run.

use std::sync::OnceLock;
use std::time::Duration;

use premisa_provers::{
    Command, Definition, Language, Limits, OWN_EXECUTABLE, ProofFormat, Prover, ProverError,
    Strategy,
};
use premisa_tptp::ContentHash;
use rustc_hash::FxHashMap;

use crate::config::{Config, suggestion};

/// A strategy on a particular prover.
#[derive(Debug)]
pub struct Tool {
    /// What records and reports call it.
    pub name: String,
    /// The prover's place in [`Toolkit::provers`].
    pub prover: usize,
    /// What the prover is told.
    pub strategy: Strategy,
    /// Whether this is the prover's complete strategy, which only confirms saturations.
    pub is_complete: bool,
    fingerprint: OnceLock<ContentHash>,
}

/// Why a run has no provers to work with.
#[derive(Debug, thiserror::Error)]
pub enum ToolkitError {
    /// A name is that of no built-in or configured prover or strategy.
    #[error("unknown {kind} `{name}`{suggestion}")]
    Unknown {
        /// What the name should stand for.
        kind: &'static str,
        /// The name.
        name: String,
        /// The nearest known name, as a sentence.
        suggestion: String,
    },
    /// A configured strategy would pass for another.
    #[error("the name `{0}` is taken by another strategy")]
    NameTaken(String),
    /// A prover that was asked for is missing.
    #[error(transparent)]
    Prover(#[from] ProverError),
    /// No prover is installed.
    #[error("no prover was found on PATH. `premisa doctor` says how to install one")]
    NoProver,
    /// Semantic guidance is on, but cannot work.
    #[error("`models = true` needs a prover that finds models, such as Vampire")]
    NoModelFinder,
}

/// The provers that were found, with their tools.
#[derive(Debug, Default)]
pub struct Toolkit {
    provers: Vec<Prover>,
    tools: Vec<Tool>,
    model_finder: Option<usize>,
    /// Whether cache keys end with the run, and so need no versions. Asking for one costs a run of the prover.
    has_passing_keys: bool,
}

impl Toolkit {
    /// Finds the `wanted` provers, or all that are installed if none is named.
    pub fn find(config: &Config, wanted: &[String]) -> Result<Self, ToolkitError> {
        let definitions = Definition::all(&config.provers);
        let named = wanted.iter().chain(config.strategies.iter().map(|strategy| &strategy.prover));
        require_known("prover", named, definitions.keys())?;
        let mut toolkit = Self::default();
        for (name, definition) in &definitions {
            if wanted.is_empty() || wanted.contains(name) {
                let is_asked_for = !wanted.is_empty() || config.provers.contains_key(name);
                match Prover::find(name, definition, OWN_EXECUTABLE.as_ref()) {
                    Ok(prover) => toolkit.provers.push(prover),
                    Err(missing) if is_asked_for => return Err(missing.into()),
                    Err(_) => {}
                }
            }
        }
        if toolkit.provers.is_empty() {
            return Err(ToolkitError::NoProver);
        }
        let strategies: Vec<_> = config.all_strategies().collect();
        require_own_names(&strategies, &toolkit.provers)?;
        for number in 0..toolkit.provers.len() {
            let prover = toolkit.provers[number].clone();
            for &strategy in strategies.iter().filter(|strategy| prover.runs(strategy)) {
                toolkit.add(number, strategy.clone());
            }
            toolkit.add(number, prover.automatic_strategy());
            if let Some(complete) = prover.complete_strategy() {
                let tool = toolkit.add(number, complete);
                toolkit.tools[tool].is_complete = true;
            }
        }
        if config.search.models {
            let mut provers = toolkit.provers.iter().enumerate();
            let finder = provers.find_map(|(number, it)| Some((number, it.model_strategy()?)));
            let (prover, strategy) = finder.ok_or(ToolkitError::NoModelFinder)?;
            toolkit.model_finder = Some(toolkit.add(prover, strategy));
        }
        let members = config.search.members().iter().filter_map(|member| member.strategy.as_ref());
        let tools = toolkit.tools.iter().map(|tool| &tool.name);
        require_known("strategy", members, tools.chain(strategies.iter().map(|it| &it.name)))?;
        Ok(toolkit)
    }

    /// The same tools, for a run whose cache is not kept.
    pub fn with_passing_keys(self) -> Self {
        Self { has_passing_keys: true, ..self }
    }

    /// Adds a strategy for a prover, unless it has one of that name, and returns the tool's number.
    pub fn add(&mut self, prover: usize, strategy: Strategy) -> usize {
        let owner = self.provers[prover].name();
        let name = if strategy.prover == owner {
            strategy.name.clone()
        } else {
            format!("{owner}:{}", strategy.name)
        };
        self.tools.iter().position(|tool| tool.name == name).unwrap_or_else(|| {
            let fingerprint = OnceLock::new();
            self.tools.push(Tool { name, prover, strategy, is_complete: false, fingerprint });
            self.tools.len() - 1
        })
    }

    /// The provers, by name.
    pub fn provers(&self) -> &[Prover] {
        &self.provers
    }

    /// All tools. A tool's number is its place here.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// The prover that runs a tool.
    pub fn prover_of(&self, tool: usize) -> &Prover {
        &self.provers[self.tools[tool].prover]
    }

    pub(crate) fn tools_of(&self, prover: usize) -> impl Iterator<Item = usize> {
        (0..self.tools.len()).filter(move |&tool| self.tools[tool].prover == prover)
    }

    pub(crate) fn writes_tstp(&self, tool: usize) -> bool {
        self.prover_of(tool).proof_format() == ProofFormat::Tstp
    }

    /// Whether a tool leaves the strategy to its prover.
    pub fn is_automatic(&self, tool: usize) -> bool {
        self.tools[tool].strategy == self.prover_of(tool).automatic_strategy()
    }

    /// The tools that search for proofs and whose provers read all these languages.
    pub fn searching(&self, languages: &[Language]) -> Vec<usize> {
        let reads = |tool| languages.iter().all(|&language| self.prover_of(tool).reads(language));
        let searches =
            |tool: usize| !self.tools[tool].is_complete && self.model_finder != Some(tool);
        let suits = |tool: usize| {
            !self.tools[tool].strategy.is_higher_order || languages.contains(&Language::Th0)
        };
        (0..self.tools.len()).filter(|&tool| searches(tool) && suits(tool) && reads(tool)).collect()
    }

    /// The tool that finds finite models, if semantic guidance is on.
    pub(crate) fn model_finder(&self) -> Option<usize> {
        self.model_finder
    }

    pub(crate) fn command(&self, tool: usize, limits: &Limits, seed: u32) -> Command {
        self.prover_of(tool).command(&self.tools[tool].strategy, limits, seed)
    }

    /// Stands for the prover's version and arguments in cache keys.
    pub(crate) fn fingerprint(&self, tool: usize) -> ContentHash {
        *self.tools[tool].fingerprint.get_or_init(|| {
            let mut words = self.command(tool, &Limits::for_cpu(Duration::ZERO), 0).arguments;
            let prover = self.prover_of(tool);
            let version = if self.has_passing_keys { "" } else { prover.version() };
            words.extend([prover.name().into(), version.into()]);
            ContentHash::of(words.join("\0").as_bytes())
        })
    }
}

/// A strategy may replace one of its own prover, but not those whose saturations and models are believed.
fn require_own_names(strategies: &[&Strategy], provers: &[Prover]) -> Result<(), ToolkitError> {
    let trusted = provers.iter().flat_map(|it| [it.complete_strategy(), it.model_strategy()]);
    let trusted: Vec<_> = trusted.flatten().map(|strategy| strategy.name).collect();
    let mut owners = FxHashMap::default();
    for Strategy { name, prover, .. } in strategies {
        if trusted.contains(name) || *owners.entry(name).or_insert(prover) != prover {
            return Err(ToolkitError::NameTaken(name.clone()));
        }
    }
    Ok(())
}

fn require_known<'a>(
    kind: &'static str,
    mut names: impl Iterator<Item = &'a String>,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<(), ToolkitError> {
    let Some(name) = names.find(|&name| known.clone().all(|other| other != name)) else {
        return Ok(());
    };
    // The prover `e` is often asked for by the name of its program.
    let suggestion = suggestion(&name.replace("eprover", "e"), known.map(String::as_str));
    Err(ToolkitError::Unknown { kind, name: name.clone(), suggestion })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strategy_cannot_take_the_name_of_a_trusted_one_or_of_another_provers() {
        let strategy = |name, prover| {
            format!("[[strategy]]\nname = '{name}'\nprover = '{prover}'\narguments = []\n")
        };
        for text in
            [strategy("e-complete", "e"), strategy("mine", "e") + &strategy("mine", "spass")]
        {
            let found = Toolkit::find(&Config::parse(&text).unwrap(), &["e".into()]);
            assert!(matches!(found, Err(ToolkitError::NameTaken(_))), "{text}");
        }
    }

    #[test]
    fn a_higher_order_strategy_gets_no_first_order_problem() {
        let text =
            "[[strategy]]\nname = 'special'\nprover = 'e'\nhigher-order = true\narguments = []";
        let toolkit = Toolkit::find(&Config::parse(text).unwrap(), &["e".into()]).unwrap();
        let special = toolkit.tools().iter().position(|tool| tool.name == "special").unwrap();
        let tools = toolkit.searching(&[Language::Fof]);
        assert!(!tools.is_empty() && !tools.contains(&special));
    }
}
