//! Strategies, and their reading from arguments such as `--ordering=lpo`.

use std::str::FromStr;

/// An enum whose values are read from the given words.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($(#[$value_doc])* $value,)+ }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$value),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }
        }
    };
}

choice!(TermOrdering {
    Kbo = "kbo",
    Lpo = "lpo",
});

choice!(
    /// Which symbols are the greater ones.
    Precedence {
        Rarity = "rarity",
        Frequency = "frequency",
        Arity = "arity",
        ReverseArity = "reverse-arity",
        ConstantsLow = "constants-low",
        UnaryHigh = "unary-high",
        /// Those that first occur far down the ranking.
        Remoteness = "remoteness",
    }
);

choice!(Boost {
    Low = "low",
    Plain = "plain",
    High = "high",
});

choice!(
    /// Which symbols weigh more in the Knuth-Bendix ordering. A constant always weighs 1.
    Weights {
        One = "one",
        Arity = "arity",
        Rarity = "rarity",
        Remoteness = "remoteness",
    }
);

choice!(
    /// How equations compare with other literals.
    Equations {
        Lowest = "lowest",
        BySides = "by-sides",
    }
);

choice!(
    /// When a clause's inferences are confined to one literal, in place of all its maximal ones.
    Selection {
        Never = "never",
        /// Whenever it has a negative literal.
        Negative = "negative",
        /// The same, unless its only positive literal is its only maximal one.
        UnlessRule = "unless-rule",
        /// Whenever a negative literal is preferred to the maximal positive ones.
        Best = "best",
        /// Always, but a positive literal only if it is no equation or the clause has no negative one. Incomplete.
Atoms = "atoms",
/// Always, even if the preferred literal is positive. This is incomplete.
        Always = "always",
    }
);

choice!(
    /// Which literal is selected.
    Preference {
        Maximal = "maximal",
        Large = "large",
        Specific = "specific",
        Ground = "ground",
        Precedence = "precedence",
        FewPartners = "few-partners",
    }
);

choice!(
    /// Which clauses are split.
    Splitting {
        Off = "off",
        Given = "given",
        /// Given clauses that come from the goal.
        Goal = "goal",
        /// Given clauses that have two components with a positive literal.
        Cases = "cases",
    }
);

choice!(Switch {
    Off = "off",
    On = "on",
});

choice!(
    /// Which clauses a queue takes before all others.
    Priority {
        None = "none",
        Goal = "goal",
        Ground = "ground",
        Unit = "unit",
        Positive = "positive",
        Negative = "negative",
        Horn = "horn",
    }
);

/// A clause's weight. A symbol weighs 1, unless it is in the goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weight {
    pub variable: f32,
    pub goal_symbol: f32,
    /// Added for each subterm that the goal lacks.
    pub novel: f32,
    /// Added for each symbol, times its remoteness.
    pub remote: f32,
    /// Added for each literal, and for each level of the derivation.
    pub literal: f32,
    pub depth: f32,
    /// Factors: for a positive literal, and for a clause that does not come from the goal.
    pub positive: f32,
    pub unrelated: f32,
    /// The whole grows by this share for each doubling of the rank of the clause's worst premise.
    pub doubt: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Age,
    Weight(Weight),
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Queue {
    pub turns: u32,
    pub measure: Measure,
    pub priority: Priority,
}

/// How an attempt searches. docs/builtin-prover.md lists the arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    pub(crate) ordering: TermOrdering,
    pub(crate) precedence: Precedence,
    pub(crate) goal_symbols: Boost,
    pub(crate) introduced_symbols: Boost,
    pub(crate) weights: Weights,
    /// Whether defined symbols are the greatest and heaviest, so that definitions are used from left to right.
    pub(crate) unfolding: bool,
    pub(crate) equations: Equations,
    pub(crate) selection: Selection,
    pub(crate) preference: Preference,
    pub(crate) splitting: Splitting,
    pub(crate) backward_subsumption: bool,
    pub(crate) naming: u32,
    pub(crate) tolerance: f32,
    /// How many premises enter at the start, and how many more for each derived clause that becomes active.
    pub(crate) first: u32,
    pub(crate) pace: f32,
    pub(crate) inputs_first: bool,
    pub(crate) queues: Vec<Queue>,
}

const DEFAULT_QUEUES: [&str; 3] = [
    "12:model",
    "3:weight,goal-symbol=0.3,variable=0.5,positive=1.5,novel=1,unrelated=3,doubt=0.2,depth=1",
    "1:age",
];

/// An argument that is no part of any strategy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StrategyError {
    argument: String,
    cause: String,
}

impl std::fmt::Display for StrategyError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "the built-in prover does not take `{}`: {}", self.argument, self.cause)
    }
}

impl std::error::Error for StrategyError {}

impl Default for Strategy {
    /// A complete strategy.
    fn default() -> Self {
        Self {
            ordering: TermOrdering::Kbo,
            precedence: Precedence::Rarity,
            goal_symbols: Boost::Plain,
            introduced_symbols: Boost::Plain,
            weights: Weights::One,
            unfolding: false,
            equations: Equations::Lowest,
            selection: Selection::Best,
            preference: Preference::Large,
            splitting: Splitting::Goal,
            backward_subsumption: true,
            naming: 12,
            tolerance: 1.0,
            first: 64,
            pace: 0.3,
            inputs_first: false,
            queues: DEFAULT_QUEUES.iter().flat_map(|it| it.parse()).collect(),
        }
    }
}

impl Strategy {
    /// The default strategy, changed by each argument in turn. Any `--queue` replaces all the default queues.
    pub fn parse(arguments: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, StrategyError> {
        let mut strategy = Self::default();
        let default_queues = std::mem::take(&mut strategy.queues);
        for argument in arguments {
            let argument = argument.as_ref();
            let error = |cause| StrategyError { argument: argument.into(), cause };
            strategy.set(argument).map_err(error)?;
        }
        if strategy.queues.is_empty() {
            strategy.queues = default_queues;
        }
        Ok(strategy)
    }

    /// Whether a search that runs out of clauses shows its problem satisfiable.
    pub fn is_complete(&self) -> bool {
        !matches!(self.selection, Selection::Atoms | Selection::Always)
    }

    fn set(&mut self, argument: &str) -> Result<(), String> {
        let (name, value) = argument.split_once('=').ok_or("expected `--name=value`")?;
        let is_on = || value.parse().map(|switch: Switch| switch == Switch::On);
        match name {
            "--ordering" => self.ordering = value.parse()?,
            "--precedence" => self.precedence = value.parse()?,
            "--goal-symbols" => self.goal_symbols = value.parse()?,
            "--introduced-symbols" => self.introduced_symbols = value.parse()?,
            "--weights" => self.weights = value.parse()?,
            "--equations" => self.equations = value.parse()?,
            "--selection" => self.selection = value.parse()?,
            "--prefer" => self.preference = value.parse()?,
            "--splitting" => self.splitting = value.parse()?,
            "--backward-subsumption" => self.backward_subsumption = is_on()?,
            "--unfolding" => self.unfolding = is_on()?,
            "--naming" => self.naming = number(value, 2, 200)?,
            "--tolerance" => self.tolerance = number(value, 0.01, 100.0)?,
            "--first" => self.first = number(value, 0, u32::MAX)?,
            "--pace" => self.pace = number(value, 0.0, 1000.0)?,
            "--inputs-first" => self.inputs_first = is_on()?,
            "--queue" => self.queues.push(value.parse()?),
            _ => return Err("there is no such option".into()),
        }
        Ok(())
    }
}

fn number<T: FromStr + PartialOrd + std::fmt::Display>(
    text: &str,
    least: T,
    most: T,
) -> Result<T, String> {
    let number = text.parse().ok().filter(|number| &least <= number && number <= &most);
    number.ok_or_else(|| format!("expected a number from {least} to {most}, not `{text}`"))
}

impl FromStr for Queue {
    type Err = String;

    /// `TURNS:MEASURE`, and then any number of `,NAME=VALUE`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (turns, rest) = text.split_once(':').ok_or("expected `TURNS:MEASURE`")?;
        let mut settings = rest.split(',');
        let measure = match settings.next() {
            Some("age") => Measure::Age,
            Some("model") => Measure::Model,
            Some("weight") => Measure::Weight(Weight {
                variable: 1.0,
                goal_symbol: 1.0,
                novel: 0.0,
                remote: 0.0,
                literal: 0.0,
                depth: 0.0,
                positive: 1.0,
                unrelated: 1.0,
                doubt: 0.0,
            }),
            _ => return Err("expected one of age, weight, model".into()),
        };
        let mut queue = Self { turns: number(turns, 1, 1000)?, measure, priority: Priority::None };
        for setting in settings {
            let (name, value) = setting.split_once('=').ok_or("expected `NAME=VALUE`")?;
            let field = match (name, &mut queue.measure) {
                ("first", _) => {
                    queue.priority = value.parse()?;
                    continue;
                }
                ("variable", Measure::Weight(weight)) => &mut weight.variable,
                ("goal-symbol", Measure::Weight(weight)) => &mut weight.goal_symbol,
                ("novel", Measure::Weight(weight)) => &mut weight.novel,
                ("remote", Measure::Weight(weight)) => &mut weight.remote,
                ("literal", Measure::Weight(weight)) => &mut weight.literal,
                ("depth", Measure::Weight(weight)) => &mut weight.depth,
                ("positive", Measure::Weight(weight)) => &mut weight.positive,
                ("unrelated", Measure::Weight(weight)) => &mut weight.unrelated,
                ("doubt", Measure::Weight(weight)) => &mut weight.doubt,
                _ => return Err(format!("this queue has no setting `{name}`")),
            };
            *field = number(value, 0.0, 100.0)?;
        }
        Ok(queue)
    }
}
