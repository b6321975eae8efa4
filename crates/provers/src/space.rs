//! The strategies that tuning may try, as a weighted grammar in `strategies/spaces/`.
//!
//! A template names parameters as `<name>`. Each value of a parameter has a weight and stands for a
//! template in turn, so a parameter matters only where the chosen values lead to it.
//! `<name:scope>` gives the parameter, and all below it, values of their own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde::Deserialize;

use crate::{Point, Strategy};

static SPACES: [(&str, LazyLock<Space>); 3] = [
    (
        "builtin",
        LazyLock::new(|| {
            Space::parse("builtin", include_str!("../strategies/spaces/builtin.toml"))
        }),
    ),
    ("e", LazyLock::new(|| Space::parse("e", include_str!("../strategies/spaces/e.toml")))),
    (
        "vampire",
        LazyLock::new(|| {
            Space::parse("vampire", include_str!("../strategies/spaces/vampire.toml"))
        }),
    ),
];

/// A prover's strategies, with a prior over them. All are sound, but not all are complete.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Space {
    #[serde(skip)]
    prover: String,
    arguments: String,
    /// How points are described: `["ordering=lpo", "LPO"]` labels one value, and `["selection", "selection {}"]` any.
    labels: Vec<(String, String)>,
    parameters: BTreeMap<String, Values>,
}

type Values = BTreeMap<String, Value>;

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Value {
    /// Stands for its own name.
    Literal(u32),
    Template(u32, String),
}

impl Value {
    fn weight(&self) -> u32 {
        let (Self::Literal(weight) | Self::Template(weight, _)) = self;
        *weight
    }
}

/// The arguments for a point, and the parameters that led to them.
#[derive(Default)]
struct Expansion {
    text: String,
    point: Point,
}

impl Space {
    /// The space of a family of backends, if it has one.
    pub fn of_family(family: &str) -> Option<&'static Self> {
        SPACES.iter().find(|(name, _)| *name == family).map(|(_, space)| &**space)
    }

    fn parse(family: &str, text: &str) -> Self {
        Self {
            prover: family.into(),
            ..toml::from_str(text).expect("the shipped spaces are valid")
        }
    }

    /// Fails if a point has a parameter or a value that the space lacks.
    pub(crate) fn check(&self, point: &Point) -> Result<(), String> {
        let is_unknown = |(key, value): &(&String, &String)| {
            let name = key.split_once(':').map_or(key.as_str(), |(name, _)| name);
            self.parameters.get(name).is_none_or(|values| !values.contains_key(*value))
        };
        point.iter().find(is_unknown).map_or(Ok(()), |(key, value)| {
            Err(format!("has `{key} = {value}`, which is not in the space of {}", self.prover))
        })
    }

    /// The labels that apply to a point, such as `LPO, NoSelection, splitting`.
    pub(crate) fn describe(&self, point: &Point) -> String {
        let point = self.expand(point, &mut likeliest).point;
        let label = |(condition, label): &(String, String)| match condition.split_once('=') {
            Some((key, value)) => (point.get(key)? == value).then(|| label.clone()),
            None => Some(label.replace("{}", point.get(condition)?)),
        };
        self.labels.iter().filter_map(label).collect::<Vec<_>>().join(", ")
    }

    /// Draws a point from the prior.
    pub fn random(&self, rng: &mut impl Rng) -> Point {
        self.expand(&Point::new(), &mut |values| draw(values, rng)).point
    }

    /// Changes one parameter, so that the arguments differ. Parameters that only matter after the
    /// change are drawn from the prior.
    pub fn mutate(&self, point: &Point, rng: &mut impl Rng) -> Point {
        let before = self.expand(point, &mut likeliest);
        loop {
            // Drawing afresh changes a parameter the more often, the less sure the prior is of it.
            let mut kept = before.point.clone();
            kept.remove(before.point.keys().choose(rng).expect("a space has parameters"));
            let after = self.expand(&kept, &mut |values| draw(values, rng));
            if after.text != before.text {
                return after.point;
            }
        }
    }

    /// The strategy at a point. A parameter that the point lacks has its likeliest value.
    pub fn strategy(&self, point: &Point) -> Strategy {
        let Expansion { text, point } = self.expand(point, &mut likeliest);
        let arguments: Vec<String> = text.split_whitespace().map(String::from).collect();
        let hash = blake3::hash(arguments.join(" ").as_bytes()).to_hex();
        let name = format!("{}-{}", self.prover, &hash[..8]);
        Strategy {
            name,
            prover: self.prover.clone(),
            arguments,
            point: Some(point),
            ..Strategy::default()
        }
    }

    fn expand(&self, given: &Point, choose: &mut dyn FnMut(&Values) -> String) -> Expansion {
        let mut expansion = Expansion::default();
        self.expand_into(&mut expansion, &self.arguments, "", given, choose);
        expansion
    }

    fn expand_into(
        &self,
        expansion: &mut Expansion,
        mut template: &str,
        scope: &str,
        given: &Point,
        choose: &mut dyn FnMut(&Values) -> String,
    ) {
        while let Some((text, rest)) = template.split_once('<') {
            let (reference, rest) = rest.split_once('>').expect("each `<` is closed");
            expansion.text.push_str(text);
            template = rest;

            let (name, scope) = reference.split_once(':').unwrap_or((reference, scope));
            let key = if scope.is_empty() { name.into() } else { format!("{name}:{scope}") };
            let values = &self.parameters[name];
            let known = expansion.point.get(&key).or(given.get(&key));
            let known = known.filter(|value| values.contains_key(*value)).cloned();
            let value = known.unwrap_or_else(|| choose(values));
            if values.len() > 1 {
                expansion.point.insert(key, value.clone());
            }
            match &values[&value] {
                Value::Literal(_) => expansion.text.push_str(&value),
                Value::Template(_, inner) => {
                    self.expand_into(expansion, inner, scope, given, choose);
                }
            }
        }
        expansion.text.push_str(template);
    }
}

fn draw(values: &Values, rng: &mut impl Rng) -> String {
    let values = Vec::from_iter(values);
    let drawn = values.choose_weighted(rng, |(_, value)| value.weight());
    drawn.expect("a parameter has a value of some weight").0.clone()
}

fn likeliest(values: &Values) -> String {
    let best = values.iter().max_by_key(|(_, value)| value.weight());
    best.expect("a parameter has a value").0.clone()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    fn spaces() -> impl Iterator<Item = &'static Space> {
        SPACES.iter().map(|(_, space)| &**space)
    }

    #[test]
    fn a_mutation_changes_one_parameter_and_the_arguments() {
        let mut rng = StdRng::seed_from_u64(1);
        for space in spaces() {
            let mut point = space.random(&mut rng);
            for _ in 0..100 {
                let next = space.mutate(&point, &mut rng);
                let changed =
                    next.iter().filter(|(key, new)| point.get(*key).is_some_and(|old| old != *new));
                assert_eq!(changed.count(), 1);
                let strategy = space.strategy(&next);
                assert_ne!(strategy.arguments, space.strategy(&point).arguments);
                assert_eq!(strategy.point.as_ref(), Some(&next));
                point = next;
            }
        }
    }

    #[test]
    fn a_point_from_another_version_of_the_space_still_gives_a_strategy() {
        for space in spaces() {
            let old = [("selection", "gone"), ("gone", "on")];
            let old = Point::from(old.map(|(key, value)| (key.into(), value.into())));
            assert_eq!(space.strategy(&old), space.strategy(&Point::new()));
        }
    }

    #[test]
    fn the_built_in_prover_takes_every_strategy_of_its_space() {
        let (space, mut rng) = (Space::of_family("builtin").unwrap(), StdRng::seed_from_u64(3));
        for _ in 0..500 {
            premisa_saturation::Strategy::parse(space.strategy(&space.random(&mut rng)).arguments)
                .unwrap();
        }
    }

    #[test]
    fn every_value_can_be_drawn() {
        let mut rng = StdRng::seed_from_u64(2);
        for space in spaces() {
            let mut untried: BTreeSet<(&str, &str)> = (space.parameters.iter())
                .filter(|(_, values)| values.len() > 1)
                .flat_map(|(name, values)| values.keys().map(move |value| (&**name, &**value)))
                .collect();
            for _ in 0..5000 {
                let point = space.random(&mut rng);
                for (key, value) in &point {
                    let name = key.split(':').next().unwrap();
                    untried.retain(|pair| *pair != (name, value));
                }
                if untried.is_empty() {
                    break;
                }
            }
            assert_eq!(untried, BTreeSet::new(), "values that nothing leads to");
        }
    }
}
