//! A run's configuration: the defaults, with a preset or a user's TOML file laid over them.

use std::collections::BTreeMap;
use std::time::Duration;

use premisa_learner::RankerName;
use premisa_provers::{
    Definition, Portfolio, PortfolioError, Strategy, shipped_settings, shipped_strategies,
};
use serde::{Deserialize, Serialize};

use crate::budget::SHORTEST_ATTEMPT;

const DEFAULTS: &str = include_str!("../configs/default.toml");
const PRESETS: [(&str, &str); 3] = [
    ("default", ""),
    ("malarea-0.4", include_str!("../configs/malarea-0.4.toml")),
    ("malarea-0.5", include_str!("../configs/malarea-0.5.toml")),
];
/// A larger file is no configuration.
const LARGEST_FILE: u64 = 16 << 20;
/// The adaptive policy weighs every combination of count and limit for each attempt.
const MOST_LEVELS: usize = 32;

/// Everything that a configuration file can set.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// How attempts are chosen.
    pub search: Search,
    /// How premises are ranked.
    #[serde(default)]
    pub learner: premisa_learner::Config,
    /// Further provers, and changes to the built-in ones.
    #[serde(default)]
    pub provers: BTreeMap<String, Definition>,
    /// Further strategies.
    #[serde(default, rename = "strategy")]
    pub strategies: Vec<Strategy>,
    /// What the adaptive policy believes before its first attempt: a weight for each named feature.
    pub prior: BTreeMap<String, f32>,
}

/// The `[search]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Search {
    /// What chooses the next attempt.
    pub policy: PolicyKind,
    /// Whether to take the problems one after another, and never return to one.
    pub ordered: bool,
    /// The ways to pick premises. The first is the main one, whose rankings are kept.
    pub selectors: Vec<Selector>,
    /// How many premises an attempt may get, ascending. Outside an ensemble, the whole problem is a further choice.
    pub premise_counts: Vec<usize>,
    /// The CPU limits of attempts, ascending.
    pub time_limits_ms: Vec<u64>,
    /// A ranking is out of date once the number of known proofs has grown by this share.
    pub relearn_growth: f64,
    /// The share of the run's CPU time that ranking again and retraining may take.
    pub learning_share: f64,
    /// Whether to prove each theorem again from the premises that its proof used.
    pub minimise: bool,
    /// Whether finite countermodels of saturated slices guide the choice of premises.
    pub models: bool,
    /// Whether the strategies that ship are used beside the configured ones.
    pub builtin_strategies: bool,
    /// The attempts of the `ensemble` policy, in order.
    #[serde(default)]
    pub ensemble: Vec<Member>,
}

/// The policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PolicyKind {
    /// Whatever promises most proofs per CPU second, by a model that learns from each attempt.
    Adaptive,
    /// Passes over all open problems with growing counts and limits, as in MaLARea 0.4.
    Passes,
    /// A fixed list of attempts for each problem, as in MaLARea 0.5.
    Ensemble,
}

/// A way to pick premises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selector {
    /// Whose ranking to take.
    pub ranker: RankerName,
    /// The deviation of the random shift of each premise's log rank. With 0, a prefix is taken.
    #[serde(default)]
    pub noise: f32,
    /// Whether to search with type tags erased. Such a selector is used only where there are tags.
    #[serde(default)]
    pub erase: bool,
    /// Whether to reduce the goal by extensionality, and put the definitions of its symbols first.
    #[serde(default)]
    pub unfold: bool,
}

impl Selector {
    /// What records and reports call it.
    pub fn name(&self) -> String {
        let noise = if self.noise > 0.0 { format!("~{}", self.noise) } else { String::new() };
        let [unfolded, erased] = [(self.unfold, " unfolded"), (self.erase, " erased")]
            .map(|(is_on, word)| if is_on { word } else { "" });
        format!("{}{noise}{unfolded}{erased}", self.ranker)
    }

    /// The selector that takes a prefix of a ranking as it is.
    pub(crate) fn plain(ranker: RankerName) -> Self {
        Self { ranker, noise: 0.0, erase: false, unfold: false }
    }
}

/// One attempt of an ensemble.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Member {
    /// Who ranks the premises.
    pub ranker: RankerName,
    /// How many of them are taken.
    pub count: usize,
    /// The strategy's name. Members without one take turns through all strategies.
    pub strategy: Option<String>,
    /// The CPU limit. The default is the first of `time-limits-ms`.
    pub limit_ms: Option<u64>,
}

/// Why a configuration cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("configuration `{name}`: {cause}")]
pub struct ConfigError {
    name: String,
    cause: String,
}

impl Default for Config {
    fn default() -> Self {
        Self::parse("").expect("the defaults are valid")
    }
}

impl Config {
    /// The defaults, with a preset or the file of this name laid over them.
    pub fn load(name: Option<&str>) -> Result<Self, ConfigError> {
        let name = name.unwrap_or("default");
        let text = match PRESETS.iter().find(|&&(preset, _)| preset == name) {
            Some(&(_, text)) => Ok(text.into()),
            None if std::fs::metadata(name).is_ok_and(|file| file.len() > LARGEST_FILE) => {
                Err(format!("it may have at most {LARGEST_FILE} bytes"))
            }
            None => std::fs::read_to_string(name).map_err(|error| {
                let presets = PRESETS.map(|(preset, _)| preset);
                format!("not a preset, and as a file: {error}{}", suggestion(name, presets))
            }),
        };
        let config = text.and_then(|text| Self::parse(&text));
        config.map_err(|cause| ConfigError { name: name.into(), cause })
    }

    /// The defaults, with this TOML laid over them.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut table = shipped_settings();
        let own: toml::Table = text.parse().map_err(|error| format!("{error}"))?;
        let sets_limits = own.get("search").is_some_and(|it| it.get("time-limits-ms").is_some());
        overlay(&mut table, DEFAULTS.parse().expect("the defaults are TOML"));
        overlay(&mut table, own);
        let mut config: Self = table.try_into().map_err(|error| explain(&error))?;
        // Only the adaptive policy keeps the shortest default limits for the built-in prover.
        if !sets_limits && config.search.policy != PolicyKind::Adaptive {
            config
                .search
                .time_limits_ms
                .retain(|&it| Duration::from_millis(it) >= SHORTEST_ATTEMPT);
        }
        config.search.check()?;
        if config.learner.features.is_empty() {
            return Err("`learner.features` must not be empty".into());
        }
        config.search.add_ensemble_selectors();
        Ok(config)
    }

    /// The configured strategies, and the built-in ones unless they are turned off.
    pub(crate) fn all_strategies(&self) -> impl Iterator<Item = &Strategy> {
        self.strategies
            .iter()
            .chain(shipped_strategies().iter().filter(|_| self.search.builtin_strategies))
    }

    /// The portfolio of the `wanted` provers, or of all that are installed if none is named.
    pub fn portfolio(&self, wanted: &[String]) -> Result<Portfolio, PortfolioError> {
        let mut portfolio = Portfolio::find(&self.provers, wanted, self.all_strategies())?;
        if self.search.models {
            portfolio = portfolio.with_model_finder()?;
        }
        let members = self.search.members().iter().filter_map(|it| it.strategy.as_deref());
        portfolio.require_strategies(members, self.all_strategies())?;
        Ok(portfolio)
    }
}

impl Search {
    /// The CPU limits of attempts, ascending.
    pub fn time_limits(&self) -> Vec<Duration> {
        self.time_limits_ms.iter().map(|&limit| Duration::from_millis(limit)).collect()
    }

    /// The ranker of each selector.
    pub fn rankers(&self) -> impl Iterator<Item = &RankerName> {
        self.selectors.iter().map(|selector| &selector.ranker)
    }

    /// Makes every attempt use this ranker.
    pub fn use_only(&mut self, ranker: &RankerName) {
        let main = self.selectors[0].ranker.clone();
        self.selectors.retain(|selector| selector.ranker == main);
        self.selectors.iter_mut().for_each(|selector| selector.ranker = ranker.clone());
        self.ensemble.iter_mut().for_each(|member| member.ranker = ranker.clone());
        self.add_ensemble_selectors();
    }

    /// The ensemble, if the policy runs it.
    pub(crate) fn members(&self) -> &[Member] {
        if self.policy == PolicyKind::Ensemble { &self.ensemble } else { &[] }
    }

    fn add_ensemble_selectors(&mut self) {
        for member in self.members().to_vec() {
            let selector = Selector::plain(member.ranker);
            if !self.selectors.contains(&selector) {
                self.selectors.push(selector);
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        fn ascends<T: Ord + Default>(levels: &[T]) -> bool {
            levels.len() <= MOST_LEVELS
                && levels.first().is_some_and(|first| *first > T::default())
                && levels.is_sorted_by(|left, right| left < right)
        }
        let levels = format!("must be 1 to {MOST_LEVELS} positive numbers in ascending order");
        let is_share = |share: f64| (0.0..=1.0).contains(&share);
        let is_whole = |member: &Member| member.count > 0 && member.limit_ms != Some(0);
        let rules = [
            (ascends(&self.premise_counts), "premise-counts", levels.as_str()),
            (ascends(&self.time_limits_ms), "time-limits-ms", &levels),
            (
                self.selectors.first().is_some_and(|it| !it.erase),
                "selectors",
                "must start with one that does not erase",
            ),
            (
                self.selectors.iter().all(|selector| (0.0..=100.0).contains(&selector.noise)),
                "selectors",
                "must each have a noise from 0 to 100",
            ),
            (is_share(self.learning_share), "learning-share", "must be from 0 to 1"),
            (is_share(self.relearn_growth), "relearn-growth", "must be from 0 to 1"),
            (
                self.policy != PolicyKind::Ensemble || !self.ensemble.is_empty(),
                "ensemble",
                "must not be empty under the policy `ensemble`",
            ),
            (self.ensemble.iter().all(is_whole), "ensemble", "must have no count or limit of 0"),
        ];
        match rules.iter().find(|(holds, ..)| !holds) {
            Some((_, key, rule)) => Err(format!("`search.{key}` {rule}")),
            None => Ok(()),
        }
    }
}

fn overlay(base: &mut toml::Table, changes: toml::Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(toml::Value::Table(base)), toml::Value::Table(change)) => overlay(base, change),
            (_, change) => _ = base.insert(key, change),
        }
    }
}

/// Serde says "unknown field `a`, expected one of `b`, `c`". This adds which of them is nearest.
fn explain(error: &toml::de::Error) -> String {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted
        .next()
        .filter(|_| message.starts_with("unknown") && !message.contains("Did you mean"));
    let hint = typed.map(|typed| suggestion(typed, quoted)).unwrap_or_default();
    format!("{}{hint}", error.to_string().trim_end().replace('\n', " "))
}

/// The end of a message that names the choice nearest to what was typed, if there is any choice.
pub fn suggestion<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = premisa_tptp::nearest_name(typed, choices);
    nearest.map(|nearest| format!(". Did you mean `{nearest}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_policy_gets_limits_too_short_for_other_provers_only_if_it_asks_for_them() {
        let first = |text| Config::parse(text).unwrap().search.time_limits_ms[0];
        assert_eq!((first(""), first("search.policy = 'passes'")), (3, 12));
        assert_eq!(first("search = { policy = 'passes', time-limits-ms = [5, 50] }"), 5);
    }

    #[test]
    fn presets_load() {
        let policy = |name| Config::load(Some(name)).unwrap().search.policy;
        assert_eq!(policy("default"), PolicyKind::Adaptive);
        assert_eq!(policy("malarea-0.4"), PolicyKind::Passes);
        let search = Config::load(Some("malarea-0.5")).unwrap().search;
        assert!(search.ordered);
        assert_eq!(search.ensemble.len(), 40);
    }

    #[test]
    fn a_file_changes_only_its_own_keys_however_it_was_saved() {
        let config = Config::parse("\u{feff}[search]  \r\n\r\npremise-counts = [3, 5]").unwrap();
        assert_eq!(config.search.premise_counts, [3, 5]);
        assert_eq!(config.search.time_limits_ms, Config::default().search.time_limits_ms);
    }

    #[test]
    fn mistakes_name_the_key_and_the_nearest_right_one() {
        let error = |text| Config::parse(text).unwrap_err();
        assert!(error("[search]\nminimize = true").contains("Did you mean `minimise`?"));
        assert!(error("[search]\npolicy = 'pases'").contains("Did you mean `passes`?"));
        assert!(error("[search]\npremise-counts = [8, 4]").contains("search.premise-counts"));
        assert!(error("[search]\ntime-limits-ms = []").contains("search.time-limits-ms"));
        assert!(error("[learner]\nfeatures = []").contains("learner.features"));
        let preset = Config::load(Some("malarea0.5")).unwrap_err().to_string();
        assert!(preset.contains("Did you mean `malarea-0.5`?"), "{preset}");
    }
}
