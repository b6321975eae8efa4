//! Strategies: named arguments for a backend, kept in TOML files of `[[strategy]]` tables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Language, Space};

/// A description that is made of arguments is cut to this many characters.
const LONGEST_DESCRIPTION: usize = 80;

/// A value for each parameter of a backend's [`Space`] that matters for a strategy.
pub type Point = BTreeMap<String, String>;

/// What a strategy is used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It searches for proofs of any problem that its backend reads.
    #[default]
    Search,
    /// It searches for proofs of THF problems only.
    HigherOrder,
    /// It searches for proofs of problems with arithmetic only.
    Arithmetic,
    /// It confirms saturations. Only its saturation shows that a problem is satisfiable.
    Complete,
    /// It prints finite models.
    ModelFinding,
    /// It turns the claims of backends that print no TSTP into derivations, and makes no other attempts.
    Checking,
}

impl Role {
    /// Whether a saturation by a strategy of this role shows that a first-order problem is satisfiable.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Complete | Self::Checking)
    }

    /// Whether a strategy of this role searches for proofs of a problem in these languages.
    pub fn searches(self, languages: &[Language]) -> bool {
        match self {
            Self::Search => true,
            Self::HigherOrder => languages.contains(&Language::Th0),
            Self::Arithmetic => languages.contains(&Language::Arithmetic),
            Self::Complete | Self::ModelFinding | Self::Checking => false,
        }
    }
}

/// A way to run a backend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Table", into = "Table")]
pub struct Strategy {
    /// What results, priors and ensembles call it.
    pub name: String,
    /// The backend, or the family of backends, that it is written for.
    pub prover: String,
    /// The arguments that steer the search. Those for input, output and limits are the backend's.
    pub arguments: Vec<String>,
    /// What it is used for.
    pub role: Role,
    /// Where in the backend's space the arguments come from, so that tuning can go on from there.
    pub point: Option<Point>,
}

impl Strategy {
    /// A backend's own automatic, complete, model-finding or checking strategy.
    pub fn own(backend: &str, role: Role, arguments: Vec<String>) -> Self {
        let kind = match role {
            Role::Complete => "complete",
            Role::ModelFinding => "models",
            Role::Checking => "checking",
            Role::Search | Role::HigherOrder | Role::Arithmetic => "automatic",
        };
        let name = format!("{backend}-{kind}");
        Self { name, prover: backend.into(), arguments, role, point: None }
    }

    /// A few words by which a person can recognise it, such as `LPO, NoSelection, splitting`. A strategy without a
    /// point is described by its arguments.
    pub fn description(&self) -> String {
        if let (Some(point), Some(space)) = (&self.point, Space::of_family(&self.prover)) {
            return space.describe(point);
        }
        let arguments = self.arguments.join(" ");
        match arguments.char_indices().nth(LONGEST_DESCRIPTION) {
            Some((end, _)) => format!("{}…", &arguments[..end]),
            None if arguments.is_empty() => "default options".into(),
            None => arguments,
        }
    }
}

/// A `[[strategy]]` table. It gives arguments or a point. If it gives both, the arguments are what runs.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    name: String,
    prover: String,
    arguments: Option<Vec<String>>,
    point: Option<Point>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    higher_order: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    arithmetic: bool,
}

impl TryFrom<Table> for Strategy {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let Table { name, prover, arguments, point, higher_order, arithmetic } = table;
        let mistake = |what: &str| format!("the strategy `{name}` {what}");
        let role = match (higher_order, arithmetic) {
            (false, false) => Role::Search,
            (true, false) => Role::HigherOrder,
            (false, true) => Role::Arithmetic,
            (true, true) => return Err(mistake("sets both `higher-order` and `arithmetic`")),
        };
        let arguments = match (arguments, &point, Space::of_family(&prover)) {
            (Some(arguments), ..) => arguments,
            (None, Some(point), Some(space)) => {
                space.check(point).map_err(|cause| mistake(&cause))?;
                space.strategy(point).arguments
            }
            (None, ..) => return Err(mistake("needs `arguments`")),
        };
        Ok(Self { name, prover, arguments, role, point })
    }
}

impl From<Strategy> for Table {
    fn from(Strategy { name, prover, arguments, role, point }: Strategy) -> Self {
        let follow_from_point =
            (point.as_ref().zip(Space::of_family(&prover))).is_some_and(|(point, space)| {
                space.check(point).is_ok() && space.strategy(point).arguments == arguments
            });
        Self {
            name,
            prover,
            arguments: (!follow_from_point).then_some(arguments),
            point,
            higher_order: role == Role::HigherOrder,
            arithmetic: role == Role::Arithmetic,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shipped_strategies;

    fn parse(keys: &str) -> Result<Strategy, String> {
        toml::from_str(&format!("name = 'mine'\nprover = 'e'\n{keys}")).map_err(|it| it.to_string())
    }

    #[test]
    fn a_point_gives_the_arguments_unless_the_table_has_its_own() {
        let point = "point = { ordering = 'lpo' }";
        let derived = parse(point).unwrap();
        assert!(derived.arguments.contains(&"-tLPO4".into()));
        assert!(!toml::to_string(&derived).unwrap().contains("arguments"));
        let stated = parse(&format!("{point}\narguments = ['--auto']")).unwrap();
        assert_eq!(stated.arguments, ["--auto"]);
        for strategy in [derived, stated] {
            assert_eq!(toml::from_str(&toml::to_string(&strategy).unwrap()), Ok(strategy));
        }
    }

    #[test]
    fn a_mistake_names_the_strategy_and_the_cause() {
        assert!(parse("").unwrap_err().contains("`mine` needs `arguments`"));
        assert!(parse("point = { ordering = 'lop' }").unwrap_err().contains("`ordering = lop`"));
    }

    /// Stores and priors know a tuned strategy by the hash of its arguments.
    #[test]
    fn the_shipped_points_still_give_the_arguments_that_their_names_stand_for() {
        let tuned = shipped_strategies().iter().filter_map(|it| Some((it, it.point.as_ref()?)));
        let tuned: Vec<_> = tuned.collect();
        assert!(!tuned.is_empty());
        for (strategy, point) in tuned {
            let space = Space::of_family(&strategy.prover).unwrap();
            assert_eq!(space.strategy(point).name, strategy.name);
            assert!(strategy.description().contains(", "), "{}", strategy.name);
        }
    }
}
