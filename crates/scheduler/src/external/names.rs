//! Finds the premises that an external ranker names, and refuses those that its goal may not use.

use fixedbitset::FixedBitSet;
use premisa_learner::Ranking;
use premisa_tptp::{FormulaId, ProblemId, Role, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

/// A premise, by its formula's number or by its name.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Premise {
    Number(u32),
    Name(String),
}

#[derive(Default)]
pub struct Names {
    /// Problem files may give one name to different formulas.
    units: FxHashMap<String, Vec<UnitId>>,
    formulas: FxHashMap<String, Vec<FormulaId>>,
    units_read: usize,
}

impl Names {
    /// Takes in the theory's new units.
    pub fn read(&mut self, theory: &Theory) {
        let mut seen = FxHashSet::default();
        for unit in (self.units_read..theory.units().len()).map(|it| UnitId(it as u32)) {
            let (name, formula) = (theory.name(unit), theory.unit(unit).formula);
            self.units.entry(name.into()).or_default().push(unit);
            if seen.insert((name, formula)) {
                self.formulas.entry(name.into()).or_default().push(formula);
            }
        }
        self.units_read = theory.units().len();
    }

    /// The ranking of these premises, for a problem whose premises are `allowed`. Without scores, each gets 1 over its
    /// rank.
    pub fn ranking(
        &self,
        theory: &Theory,
        (problem, allowed): (ProblemId, &FixedBitSet),
        premises: impl IntoIterator<Item = Premise>,
        scores: &[f32],
    ) -> Result<Ranking, String> {
        let mut ranking = Ranking::new();
        for (place, premise) in premises.into_iter().enumerate() {
            let formula = self.find(theory, problem, allowed, &premise).map_err(|cause| {
                format!("its ranking for {} has {cause}", theory.problem_name(problem))
            })?;
            ranking.push((formula, scores.get(place).copied().unwrap_or(1.0 / (place + 1) as f32)));
        }
        Ok(ranking)
    }

    fn find(
        &self,
        theory: &Theory,
        problem: ProblemId,
        allowed: &FixedBitSet,
        premise: &Premise,
    ) -> Result<FormulaId, String> {
        let forbidden = |name: &str| format!("`{name}`, which that goal may not use");
        let name = match *premise {
            Premise::Name(ref name) => name,
            Premise::Number(number) if allowed.contains(number as usize) => {
                return Ok(FormulaId(number));
            }
            Premise::Number(number) => {
                let unit = theory.units().find(|&it| theory.unit(it).formula == FormulaId(number));
                let unknown = || format!("the number {number}, which no formula has");
                return Err(unit.map_or_else(unknown, |it| forbidden(theory.name(it))));
            }
        };
        let formulas = self
            .formulas
            .get(name)
            .ok_or_else(|| format!("`{name}`, which is not in the input"))?;
        // An earlier conjecture of a library is no mistake: it counts once it is proved.
        let may_become_premise = |&&unit: &&UnitId| {
            theory.contains(problem, unit)
                && !theory.goals(problem).contains(&unit)
                && theory.unit(unit).role != Role::Type
        };
        (formulas.iter().copied().find(|it| allowed.contains(it.index())))
            .or_else(|| {
                Some(theory.unit(*self.units[name].iter().find(may_become_premise)?).formula)
            })
            .ok_or_else(|| forbidden(name))
    }
}
