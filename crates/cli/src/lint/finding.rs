//! The kinds of finding, as data and in words.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that a maintainer may want to change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What was found. Displayed, it is a sentence on the formula.
    #[serde(flatten)]
    pub kind: Kind,
    /// The formula that it is about.
    pub name: String,
    /// A TSTP derivation that shows it, unless a count does. All its steps have been checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
}

/// What can be found of a formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Kind {
    /// Nothing can satisfy all its hypotheses, so it says nothing.
    ContradictoryHypotheses {
        /// The premises that show this.
        premises: Vec<String>,
    },
    /// One of its symbols occurs in no other formula.
    UnknownSymbol {
        /// The symbol.
        symbol: String,
        /// A symbol of other formulas that is spelt almost the same.
        near_miss: Option<String>,
    },
    /// It repeats an earlier formula, up to the names of variables.
    Duplicate {
        /// The first formula that states it.
        of: String,
    },
    /// It is an earlier formula with terms in place of variables.
    Instance {
        /// That formula.
        of: String,
    },
    /// It holds without one of its hypotheses, and without those of its earlier findings too.
    UnusedHypothesis {
        /// The hypothesis.
        hypothesis: String,
        /// The premises that prove it without.
        premises: Vec<String>,
    },
    /// It is a theorem without a proof, and proofs rest on it.
    Blocker {
        /// How many do, directly or through other proofs.
        proofs: usize,
        /// How many of them use it directly.
        direct: usize,
    },
}

impl Kind {
    /// The place of this kind in a list of findings, and its heading there.
    fn section(&self) -> (u8, &'static str) {
        match self {
            Self::ContradictoryHypotheses { .. } => (0, "Contradictory hypotheses"),
            Self::UnknownSymbol { .. } => (1, "Symbols that occur in one formula"),
            Self::Duplicate { .. } => (2, "Duplicates"),
            Self::Instance { .. } => (3, "Instances of earlier formulas"),
            Self::UnusedHypothesis { .. } => (4, "Unused hypotheses"),
            Self::Blocker { .. } => (5, "Open theorems that proofs rest on"),
        }
    }

    pub(crate) fn rank(&self) -> u8 {
        self.section().0
    }

    pub(crate) fn title(&self) -> &'static str {
        self.section().1
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = |premises: &[String]| match premises {
            [] => String::new(),
            _ => format!(", given {}", premises.join(", ")),
        };
        match self {
            Self::ContradictoryHypotheses { premises } => {
                write!(out, "Its hypotheses cannot all hold{}.", given(premises))
            }
            Self::UnknownSymbol { symbol, near_miss } => {
                write!(out, "No other formula has the symbol {symbol}.")?;
                near_miss.iter().try_for_each(|it| write!(out, " It may be a misspelling of {it}."))
            }
            Self::Duplicate { of } => write!(out, "It repeats {of}."),
            Self::Instance { of } => write!(out, "It is an instance of {of}."),
            Self::UnusedHypothesis { hypothesis, premises } => {
                write!(out, "It holds without the hypothesis {hypothesis}{}.", given(premises))
            }
            Self::Blocker { proofs, direct } => {
                write!(out, "Proofs that rest on it: {proofs}, of which {direct} directly.")
            }
        }
    }
}
