//! The table of all rankers, and their names as users write them: `knn`, `knn-idf-40`, `harmonic(2*knn,sine)`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::cascade::ranker::DefaultRanker;
use crate::config::Config;
use crate::rankers::aprils::Aprils;
use crate::rankers::bayes::Bayes;
use crate::rankers::combination::{LEAST_DEPTH, Mean};
use crate::rankers::knn::Knn;
use crate::rankers::lsa::Lsa;
use crate::rankers::mor::objective::Loss;
use crate::rankers::mor::ranker::Mor;
use crate::rankers::overlap::{Jaccard, Similarity};
use crate::rankers::ranker::Ranker;
use crate::rankers::sine::Sine;

/// Makes a ranker from the settings and the seed.
type Constructor = fn(&Config, u64) -> Box<dyn Ranker>;

/// A new ranker needs a file that implements [`Ranker`], and a line here.
pub const RANKERS: &[(&str, Constructor)] = &[
    ("default", |config, _| Box::new(DefaultRanker::new(config.cascade_model()))),
    ("knn", |_, _| Box::new(Knn::STANDARD)),
    ("bayes", |_, _| Box::<Bayes>::default()),
    ("mor", |config, seed| Box::new(Mor::new(config.mor.clone(), Loss::Regression, seed))),
    ("mor-allpairs", |config, seed| Box::new(Mor::new(config.mor.clone(), Loss::Pairs, seed))),
    ("lsa", |config, seed| Box::new(Lsa::new(config.lsa_topics.get(), seed))),
    ("aprils", |_, _| Box::<Aprils>::default()),
    ("sine", |_, _| Box::new(Sine)),
    ("similarity", |_, _| Box::new(Similarity)),
    ("jaccard", |_, _| Box::new(Jaccard)),
];

const FUSION: &str = "geometric(2*knn,similarity,bayes)";
const LONGEST_NAME: usize = 2000;

/// A valid name of a ranker or of a combination of rankers. It parses from, and prints as, a string.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RankerName {
    text: String,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// An index into [`RANKERS`].
    Registered(usize),
    Knn(Knn),
    Combination(Mean, Vec<(f32, RankerName)>),
    External(Source),
}

/// Where the rankings of a ranker that is not part of premisa come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// `file:PATH`.
    File(PathBuf),
    /// `command:PROGRAM`, with any arguments.
    Command(String),
}

impl Source {
    fn parse(text: &str) -> Option<Self> {
        match text.split_once(':').filter(|(_, rest)| !rest.is_empty())? {
            ("file", path) => Some(Self::File(path.into())),
            ("command", line) => Some(Self::Command(line.into())),
            _ => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => write!(formatter, "file:{}", path.display()),
            Self::Command(line) => write!(formatter, "command:{line}"),
        }
    }
}

impl RankerName {
    /// How many premises it needs of each ranker that it is made of, in order to rank `top`.
    pub fn depth_of_parts(&self, top: usize) -> usize {
        if matches!(self.kind, Kind::Combination(..)) { top.max(LEAST_DEPTH) } else { top }
    }

    /// The external rankers that it is, or combines.
    pub fn sources(&self) -> Vec<&Source> {
        match &self.kind {
            Kind::External(source) => vec![source],
            Kind::Combination(_, parts) => parts.iter().flat_map(|it| it.1.sources()).collect(),
            Kind::Registered(_) | Kind::Knn(_) => Vec::new(),
        }
    }
}

/// Why a string names no ranker.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum NameError {
    /// No ranker has this name.
    #[error(
        "unknown ranker `{0}`. Did you mean `{nearest}`? Use {names}, fusion, {family}, file:PATH, command:PROGRAM, or a linear, geometric or harmonic mean such \
         as harmonic(2*knn,sine)",
        names = RANKERS.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", "),
        family = Knn::name_pattern(),
        nearest = nearest(.0)
    )]
    Unknown(String),
    /// A weight in a combination is not a positive number.
    #[error("the weight `{0}` of a ranker is not a positive number")]
    Weight(String),
    /// The name is past the limit.
    #[error("a ranker's name may have at most {LONGEST_NAME} characters")]
    TooLong,
}

fn nearest(typed: &str) -> String {
    let mut names: Vec<_> =
        RANKERS.iter().map(|&(name, _)| name).chain(["fusion"]).map(String::from).collect();
    names.extend(Knn::family().map(Knn::name));
    // The user may have misspelt a mean, or written a list without one.
    let parts = typed
        .split_once('(')
        .map(|it| it.1.to_owned())
        .or(typed.contains(',').then(|| format!("{typed})")));
    names.extend(
        parts.iter().flat_map(|parts| Mean::ALL.map(|mean| format!("{}({parts}", mean.name()))),
    );
    names.retain(|name| name != typed && name.contains(',') == typed.contains(','));
    premisa_tptp::nearest_name(typed, names.iter().map(String::as_str)).unwrap_or("default").into()
}

impl Default for RankerName {
    fn default() -> Self {
        "default".parse().expect("a registered name")
    }
}

impl FromStr for RankerName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        if text.len() > LONGEST_NAME {
            return Err(NameError::TooLong);
        }
        // Blanks matter only in a path or a command.
        let text: String =
            if text.contains(':') { text.trim().into() } else { text.split_whitespace().collect() };
        let parts_of = |mean: Mean| {
            Some((mean, text.strip_prefix(mean.name())?.strip_prefix('(')?.strip_suffix(')')?))
        };
        let kind = if text == "fusion" {
            FUSION.parse::<Self>()?.kind
        } else if let Some(source) = Source::parse(&text) {
            Kind::External(source)
        } else if let Some(index) = RANKERS.iter().position(|&(name, _)| name == text) {
            Kind::Registered(index)
        } else if let Some(member) = Knn::family().find(|member| member.name() == text) {
            Kind::Knn(member)
        } else if let Some((mean, parts)) = Mean::ALL.into_iter().find_map(parts_of) {
            Kind::Combination(mean, split_parts(parts).map(parse_part).collect::<Result<_, _>>()?)
        } else {
            return Err(NameError::Unknown(text));
        };
        Ok(Self { text, kind })
    }
}

/// Splits at the commas outside brackets.
fn split_parts(parts: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    parts.split(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    })
}

fn parse_part(part: &str) -> Result<(f32, RankerName), NameError> {
    let (weight, name) = part
        .split_once('*')
        .filter(|(weight, _)| !weight.contains(['(', ':']))
        .unwrap_or(("1", part));
    let number =
        weight.trim().parse::<f32>().ok().filter(|&number| number.is_finite() && number > 0.0);
    Ok((number.ok_or_else(|| NameError::Weight(weight.into()))?, name.parse()?))
}

impl fmt::Display for RankerName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl PartialEq for RankerName {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for RankerName {}

impl Hash for RankerName {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.text.hash(state);
    }
}

impl TryFrom<String> for RankerName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl From<RankerName> for String {
    fn from(name: RankerName) -> Self {
        name.text
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_knn_family_has_32_members() {
        assert_eq!(super::Knn::family().count(), 32);
    }

    #[test]
    fn a_mistyped_name_gets_the_nearest_of_its_kind() {
        let typed = ["baeys", "knn-idf-normalized-80", "harmonc(knn,bayes)"];
        assert_eq!(
            typed.map(super::nearest),
            ["bayes", "knn-idf-normalised-80", "harmonic(knn,bayes)"]
        );
    }
}
