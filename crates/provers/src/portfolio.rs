//! The backends of a run, and the strategies that each of them runs.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use premisa_tptp::{ContentHash, nearest_name};

use crate::{
    Attempt, Backend, BackendError, Command, Definition, Language, Limits, OWN_EXECUTABLE, Piece,
    ProofFormat, Role, Strategy, find_backend,
};

const BUILTIN: &str = "builtin";

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);

        impl $name {
            /// The id at a place in the portfolio's order.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in the portfolio's order, for dense tables.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A backend of a [`Portfolio`].
    BackendId
}

id! {
    /// A strategy on one particular backend of a [`Portfolio`].
    StrategyId
}

/// Why a run has no portfolio to work with.
#[derive(Debug, thiserror::Error)]
pub enum PortfolioError {
    /// A name is that of no shipped or configured prover or strategy.
    #[error("unknown {kind} `{name}`{}", .nearest.iter().map(|it| format!(". Did you mean `{it}`?")).collect::<String>())]
    Unknown {
        /// What the name should stand for.
        kind: &'static str,
        /// The name.
        name: String,
        /// The nearest known name.
        nearest: Option<String>,
    },
    /// A configured strategy would pass for another.
    #[error("the name `{0}` is taken by another strategy")]
    NameTaken(String),
    /// A strategy is invalid or unsound.
    #[error("the strategy `{name}` cannot be used: {cause}")]
    Refused {
        /// The strategy's name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A backend that was asked for is missing.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// Semantic guidance is on, but cannot work.
    #[error("`models = true` needs a prover that finds models, such as Vampire")]
    NoModelFinder,
}

/// Backends with their strategies.
#[derive(Debug, Default)]
pub struct Portfolio {
    backends: Vec<Box<dyn Backend>>,
    /// How many of the backends take part in the search. A further one only checks.
    members: usize,
    entries: Vec<Entry>,
    /// Whether fingerprints leave versions out. Asking for a version costs a run of the prover.
    is_unversioned: bool,
}

#[derive(Debug)]
struct Entry {
    name: String,
    backend: BackendId,
    strategy: Strategy,
    command: OnceLock<Arc<Command>>,
    fingerprint: OnceLock<ContentHash>,
}

impl Portfolio {
    /// The portfolio of these backends. Each gets those of the `strategies` that are written for it or its family,
    /// then its automatic strategy, and then its complete one. This starts no process.
    pub fn new<'a>(
        backends: Vec<Box<dyn Backend>>,
        strategies: impl IntoIterator<Item = &'a Strategy>,
    ) -> Result<Self, PortfolioError> {
        let strategies: Vec<_> = strategies.into_iter().collect();
        require_own_names(&strategies, &backends)?;
        let mut portfolio = Self { members: backends.len(), backends, ..Self::default() };
        for id in (0..portfolio.backends.len()).map(BackendId::new) {
            let backend = portfolio.backend(id);
            let written_for = [backend.name(), backend.family()];
            let given = strategies.iter().filter(|it| written_for.contains(&&*it.prover));
            let all = (given.map(|&it| it.clone()))
                .chain([backend.automatic_strategy()])
                .chain(backend.complete_strategy());
            all.collect::<Vec<_>>()
                .into_iter()
                .for_each(|strategy| _ = portfolio.add(id, strategy));
        }
        for Entry { name, backend, strategy, .. } in &portfolio.entries {
            let checked = portfolio.backend(*backend).check(strategy);
            checked.map_err(|cause| PortfolioError::Refused { name: name.clone(), cause })?;
        }
        Ok(portfolio)
    }

    /// The portfolio of the `wanted` backends, or of all that are installed if none is named. `configured` holds the
    /// user's `[provers]` tables. The built-in prover is its [checker](Self::with_checker), whether it is wanted or not.
    pub fn find<'a>(
        configured: &BTreeMap<String, Definition>,
        wanted: &[String],
        strategies: impl IntoIterator<Item = &'a Strategy>,
    ) -> Result<Self, PortfolioError> {
        let definitions = Definition::in_order(configured);
        let strategies: Vec<_> = strategies.into_iter().collect();
        let named = wanted.iter().chain(strategies.iter().map(|strategy| &strategy.prover));
        require_known(
            "prover",
            named.map(String::as_str),
            definitions.iter().map(|(name, _)| name.as_str()),
        )?;
        let mut backends = Vec::new();
        for (name, definition) in &definitions {
            if wanted.is_empty() || wanted.contains(name) {
                let is_asked_for = !wanted.is_empty() || configured.contains_key(name);
                match find_backend(name, definition, OWN_EXECUTABLE.as_ref()) {
                    Ok(backend) => backends.push(backend),
                    Err(missing) if is_asked_for => return Err(missing.into()),
                    Err(_) => {}
                }
            }
        }
        let checker = find_backend(
            BUILTIN,
            &Definition::all(&BTreeMap::new())[BUILTIN],
            OWN_EXECUTABLE.as_ref(),
        )?;
        Ok(Self::new(backends, strategies)?.with_checker(checker))
    }

    /// The same portfolio, with a strategy of [`Role::Checking`] on this backend. Unless the portfolio already has a
    /// backend of that name, the backend gets no other strategy, and is not among [`Self::backends`].
    pub fn with_checker(mut self, checker: Box<dyn Backend>) -> Self {
        let strategy =
            Strategy::own(checker.name(), Role::Checking, checker.automatic_strategy().arguments);
        let member = self.backends().find(|(_, it)| it.name() == checker.name()).map(|(id, _)| id);
        let backend = member.unwrap_or_else(|| {
            self.backends.push(checker);
            BackendId::new(self.backends.len() - 1)
        });
        self.add(backend, strategy);
        self
    }

    /// The same portfolio, with the model-finding strategy of the first backend that has one.
    pub fn with_model_finder(mut self) -> Result<Self, PortfolioError> {
        let finder = self.backends().find_map(|(id, it)| Some((id, it.model_strategy()?)));
        let (backend, strategy) = finder.ok_or(PortfolioError::NoModelFinder)?;
        self.add(backend, strategy);
        Ok(self)
    }

    /// The same portfolio for a run whose cache is not kept, so that its fingerprints need no versions.
    pub fn unversioned(self) -> Self {
        Self { is_unversioned: true, ..self }
    }

    /// Fails unless each of the `names` is that of a strategy here, or of one of the `others`.
    pub fn require_strategies<'a>(
        &'a self,
        names: impl Iterator<Item = &'a str>,
        others: impl Iterator<Item = &'a Strategy>,
    ) -> Result<(), PortfolioError> {
        let known = self.strategies().map(|it| self.name(it)).chain(others.map(|it| &*it.name));
        require_known("strategy", names, known.collect::<Vec<_>>().into_iter())
    }

    /// Adds a strategy for a backend, unless it already has one of that name.
    pub fn add(&mut self, backend: BackendId, strategy: Strategy) -> StrategyId {
        let owner = self.backend(backend).name();
        let name = if strategy.prover == owner {
            strategy.name.clone()
        } else {
            format!("{owner}:{}", strategy.name)
        };
        self.named(&name).unwrap_or_else(|| {
            let (command, fingerprint) = Default::default();
            self.entries.push(Entry { name, backend, strategy, command, fingerprint });
            StrategyId::new(self.entries.len() - 1)
        })
    }

    /// The backends that take part in the search.
    pub fn backends(&self) -> impl ExactSizeIterator<Item = (BackendId, &dyn Backend)> + Clone {
        self.backends[..self.members]
            .iter()
            .enumerate()
            .map(|(index, it)| (BackendId::new(index), &**it))
    }

    /// The backend with this id.
    pub fn backend(&self, id: BackendId) -> &dyn Backend {
        &*self.backends[id.index()]
    }

    /// The executables that every worker needs.
    pub fn programs(&self) -> Vec<String> {
        self.backends.iter().filter_map(|it| Some(it.program()?.into())).collect()
    }

    /// All strategies, in the order of their ids.
    pub fn strategies(&self) -> impl ExactSizeIterator<Item = StrategyId> + Clone + use<> {
        (0..self.entries.len()).map(StrategyId::new)
    }

    /// The strategies of one backend.
    pub fn strategies_of(&self, backend: BackendId) -> impl Iterator<Item = StrategyId> {
        self.strategies().filter(move |&id| self.backend_id(id) == backend)
    }

    /// The strategies that search for proofs of problems in these languages, on backends that read them all.
    pub fn searching(&self, languages: &[Language]) -> Vec<StrategyId> {
        let reads = |id| languages.iter().all(|&language| self.backend_of(id).reads(language));
        self.strategies().filter(|&id| self.role(id).searches(languages) && reads(id)).collect()
    }

    /// The strategies of one role.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = StrategyId> {
        self.strategies().filter(move |&id| self.role(id) == role)
    }

    /// The strategy that results call by this name.
    pub fn named(&self, name: &str) -> Option<StrategyId> {
        self.entries.iter().position(|entry| entry.name == name).map(StrategyId::new)
    }

    /// What results call a strategy. One that a backend has from its family is called `BACKEND:NAME`.
    pub fn name(&self, id: StrategyId) -> &str {
        &self.entries[id.index()].name
    }

    /// The strategy with this id.
    pub fn strategy(&self, id: StrategyId) -> &Strategy {
        &self.entries[id.index()].strategy
    }

    /// What a strategy is used for.
    pub fn role(&self, id: StrategyId) -> Role {
        self.strategy(id).role
    }

    /// The id of the backend that runs a strategy.
    pub fn backend_id(&self, id: StrategyId) -> BackendId {
        self.entries[id.index()].backend
    }

    /// The backend that runs a strategy.
    pub fn backend_of(&self, id: StrategyId) -> &dyn Backend {
        self.backend(self.backend_id(id))
    }

    /// Whether a strategy's proofs are TSTP derivations.
    pub fn writes_tstp(&self, id: StrategyId) -> bool {
        self.backend_of(id).proof_format() == ProofFormat::Tstp
    }

    /// Whether a strategy leaves all choices to its backend.
    pub fn is_automatic(&self, id: StrategyId) -> bool {
        *self.strategy(id) == self.backend_of(id).automatic_strategy()
    }

    /// The attempt with this `id` of a strategy on a problem. Seed 0 keeps the backend's own order, and other seeds
    /// shuffle it if the backend can.
    pub fn attempt(
        &self,
        id: u64,
        strategy: StrategyId,
        pieces: Vec<Piece>,
        limits: Limits,
        seed: u32,
    ) -> Attempt {
        Attempt { id, strategy, command: self.command(strategy).clone(), pieces, limits, seed }
    }

    /// Stands for the backend's version and the strategy's arguments in cache keys.
    pub fn fingerprint(&self, id: StrategyId) -> ContentHash {
        *self.entries[id.index()].fingerprint.get_or_init(|| {
            let limits = Limits::for_cpu(Duration::ZERO);
            let mut words = self.command(id).instantiate(&limits, 0).arguments;
            let backend = self.backend_of(id);
            let version = if self.is_unversioned { "" } else { backend.version() };
            words.extend([backend.name().into(), version.into()]);
            ContentHash::of(words.join("\0").as_bytes())
        })
    }

    fn command(&self, id: StrategyId) -> &Arc<Command> {
        let entry = &self.entries[id.index()];
        entry.command.get_or_init(|| self.backend(entry.backend).command(&entry.strategy).into())
    }
}

/// A strategy may replace another of its own backend, but not one whose saturations or models are believed.
fn require_own_names(
    strategies: &[&Strategy],
    backends: &[Box<dyn Backend>],
) -> Result<(), PortfolioError> {
    let trusted = backends.iter().flat_map(|it| [it.complete_strategy(), it.model_strategy()]);
    let trusted: Vec<_> = trusted.flatten().map(|strategy| strategy.name).collect();
    let mut owners = HashMap::new();
    for Strategy { name, prover, .. } in strategies {
        if trusted.contains(name) || *owners.entry(name).or_insert(prover) != prover {
            return Err(PortfolioError::NameTaken(name.clone()));
        }
    }
    Ok(())
}

fn require_known<'a>(
    kind: &'static str,
    mut names: impl Iterator<Item = &'a str>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), PortfolioError> {
    let Some(name) = names.find(|&name| known.clone().all(|other| other != name)) else {
        return Ok(());
    };
    // The prover `e` is often asked for by the name of its program.
    let nearest = nearest_name(&name.replace("eprover", "e"), known).map(String::from);
    Err(PortfolioError::Unknown { kind, name: name.into(), nearest })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A backend that reads everything.
    #[derive(Debug)]
    struct Simulated;

    impl Backend for Simulated {
        fn name(&self) -> &str {
            "e"
        }

        fn reads(&self, _: Language) -> bool {
            true
        }

        fn complete_strategy(&self) -> Option<Strategy> {
            Some(Strategy::own("e", Role::Complete, Vec::new()))
        }
    }

    fn strategy(name: &str, prover: &str, role: Role) -> Strategy {
        Strategy { name: name.into(), prover: prover.into(), role, ..Strategy::default() }
    }

    #[test]
    fn a_strategy_cannot_take_the_name_of_a_trusted_one_or_of_another_backends() {
        let named = |name, prover| strategy(name, prover, Role::Search);
        for strategies in
            [vec![named("e-complete", "e")], vec![named("mine", "e"), named("mine", "spass")]]
        {
            let built = Portfolio::new(vec![Box::new(Simulated)], &strategies);
            assert!(matches!(built, Err(PortfolioError::NameTaken(_))), "{strategies:?}");
        }
    }

    #[test]
    fn a_checker_that_is_no_member_does_nothing_but_check() {
        let portfolio = Portfolio::default().with_checker(Box::new(Simulated));
        assert_eq!((portfolio.backends().len(), portfolio.searching(&[])), (0, vec![]));
        let roles: Vec<_> = portfolio.strategies().map(|id| portfolio.role(id)).collect();
        assert_eq!(roles, [Role::Checking]);
    }

    #[test]
    fn a_strategy_searches_only_where_its_role_says() {
        let strategies = [
            strategy("lambdas", "e", Role::HigherOrder),
            strategy("numbers", "e", Role::Arithmetic),
            strategy("foreign", "spass", Role::Search),
        ];
        let portfolio = Portfolio::new(vec![Box::new(Simulated)], &strategies).unwrap();
        let searching = |language| -> Vec<_> {
            portfolio.searching(&[language]).into_iter().map(|id| portfolio.name(id)).collect()
        };
        assert_eq!(searching(Language::Fof), ["e-automatic"]);
        assert_eq!(searching(Language::Th0), ["lambdas", "e-automatic"]);
        assert_eq!(searching(Language::Arithmetic), ["numbers", "e-automatic"]);
    }
}
