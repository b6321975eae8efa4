//! The library of a theory: formulas in order, of which each goal may use those before it.
//!
//! Snapshots of its premises are kept at intervals, so finding a goal's premises costs a copy and a short walk.

use std::path::Path;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::formula::FormulaId;
use crate::names::nearest_name;
use crate::occurrence::Occurrences;
use crate::omission::Omission;
use crate::problem::{Origin, Problem, ProblemId, Shared};
use crate::sorts::{LibrarySignature, WellSorted};
use crate::sources::{Expansion, length, without_repeats};
use crate::theory::{Theory, units_of};
use crate::unit::{Role, UnitId};

/// A fixed number keeps memory linear in the size of the library.
const SNAPSHOTS: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Library {
    pub expansion: Expansion,
    pub occurrences: Occurrences,
    pub signature: LibrarySignature,
    /// The first premise that was left out because it is ill typed.
    pub skipped: Option<Omission>,
    snapshots: Snapshots,
}

/// For each `index`, the formulas of the premises among the first `step * index` units. Units that are added to
/// the library later are not covered.
#[derive(Clone, Default)]
struct Snapshots {
    step: usize,
    sets: Vec<FixedBitSet>,
}

impl Library {
    /// The premises among the first units, and how many units that covers: at most `length`.
    pub fn snapshot(&self, length: usize) -> (FixedBitSet, usize) {
        let Snapshots { step, sets } = &self.snapshots;
        let Some(last) = sets.len().checked_sub(1) else { return Default::default() };
        let index = (length / step).min(last);
        (sets[index].clone(), index * step)
    }

    fn admit(&mut self, formula: FormulaId, position: usize) {
        let Snapshots { step, sets } = &mut self.snapshots;
        sets.iter_mut().skip(position / *step + 1).for_each(|set| set.insert(formula.index()));
    }
}

impl Theory {
    /// Reads an ordered library. Each theorem, lemma, corollary and conjecture becomes a problem with the units
    /// before it. So does any other premise for whose name `is_extra_goal` holds.
    pub fn load_library(
        &mut self,
        path: &Path,
        is_extra_goal: impl Fn(&str) -> bool,
    ) -> Result<Vec<ProblemId>, Error> {
        let written = self.read(path, None)?;
        let (WellSorted { expansion, skipped }, signature) = self.check_library_sorts(written)?;
        self.check_arities(&expansion)?;
        if let Some(&negated) =
            self.goals_among(&expansion)?.iter().find(|&&goal| self.is_negated(goal))
        {
            let message = "a library cannot hold a `negated_conjecture`, which would be assumed for all later goals";
            return Err(self.error_at(negated, message.into()));
        }
        let (library, mut problems) = (self.libraries.len(), Vec::new());
        for (length, unit) in units_of(&expansion).enumerate() {
            let role = self.unit(unit).role;
            if role.is_claim() || role.is_premise() && is_extra_goal(self.name(unit)) {
                let mut problem = Problem::new(
                    Origin::Library,
                    self.name(unit).into(),
                    vec![unit],
                    expansion.clone(),
                );
                (problem.length, problem.shared) = (length, Some(Shared { library, length }));
                problems.push(self.push(problem));
            }
        }
        self.libraries.push(Library { expansion, signature, skipped, ..Library::default() });
        self.take_snapshots(library);
        Ok(problems)
    }

    /// Appends the units of `text` to the library, or makes a library of them if there is none. They are premises
    /// and declarations for later queries, and never goals. `origin` stands for their file. After an error, nothing
    /// has been added.
    pub fn add_premises(&mut self, origin: &Path, text: &[u8]) -> Result<Vec<UnitId>, Error> {
        let written = self.read(origin, Some(text))?;
        let WellSorted { expansion: added, skipped } = self.check_sorts_after_library(written)?;
        if let Some(&goal) = self.goals_among(&added)?.first() {
            let (name, role) = (self.name(goal), self.unit(goal).role.name());
            return Err(self.error_at(
                goal,
                format!("`{name}` is a `{role}`, but only premises and types can be added"),
            ));
        }
        let expansion = self.after_library(&added);
        self.check_arities(&expansion)?;
        if self.libraries.is_empty() {
            self.libraries.push(Library::default());
        }
        let library = self.libraries.len() - 1;
        let grown = &mut self.libraries[library];
        (grown.expansion, grown.skipped) = (expansion, grown.skipped.take().or(skipped));
        // A file that is included again brings back the units that were retracted from it.
        let restored = Vec::from_iter(units_of(&added).filter(|&unit| self.is_retracted(unit)));
        if !restored.is_empty() {
            restored.iter().for_each(|unit| self.retracted.remove(unit.0 as usize));
            self.libraries[library].signature = LibrarySignature::default();
            self.take_snapshots(library);
        }
        Ok(units_of(&added).collect())
    }

    /// Withdraws the library's formulas with these names from every problem, also from those that exist already.
    /// A formula that another name states too stays a premise under that name. After an error, nothing has changed.
    pub fn retract(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<UnitId>, UnknownName> {
        let is_formula =
            |&unit: &UnitId| self.unit(unit).role != Role::Type && !self.is_retracted(unit);
        let formulas = || self.library_units().filter(is_formula);
        let mut found: FxHashMap<_, _> = names.iter().map(|name| (name.as_ref(), false)).collect();
        let is_named =
            |&unit: &UnitId| found.get_mut(self.name(unit)).map(|it| *it = true).is_some();
        let units = Vec::from_iter(formulas().filter(is_named));
        if let Some(name) = names.iter().map(AsRef::as_ref).find(|name| !found[name]) {
            let nearest =
                nearest_name(name, formulas().map(|unit| self.name(unit))).map(String::from);
            return Err(UnknownName { name: name.into(), nearest });
        }
        self.retracted.extend(units.iter().map(|unit| unit.0 as usize));
        for library in 0..self.libraries.len() {
            // A retracted formula no longer decides the type of an undeclared symbol.
            if self.libraries[library].signature.units().any(|unit| self.is_retracted(unit)) {
                self.libraries[library].signature = LibrarySignature::default();
            }
            self.take_snapshots(library);
        }
        Ok(units)
    }

    /// The units that have been [retracted](Theory::retract).
    pub fn retracted_units(&self) -> impl Iterator<Item = UnitId> {
        self.retracted.ones().map(|unit| UnitId(unit as u32))
    }

    pub(crate) fn is_retracted(&self, unit: UnitId) -> bool {
        self.retracted.contains(unit.0 as usize)
    }

    /// Notes that a problem is proved. If it is a library's `conjecture`, later goals may now use it, and the
    /// result is `true`.
    pub fn admit(&mut self, proved: ProblemId) -> bool {
        let is_waiting =
            |&goal: &UnitId| self.unit(goal).role.is_conjecture() && !self.is_retracted(goal);
        let (Some(goal), Some(Shared { library, length })) =
            (self.claim(proved).filter(is_waiting), self.problems[proved.index()].shared)
        else {
            return false;
        };
        let formula = self.unit(goal).formula;
        self.admitted.grow_and_insert(goal.0 as usize);
        self.libraries[library].admit(formula, length);
        true
    }

    /// Says whether a library's goal has been shown false. While it has, no problem may use it. Returns whether that
    /// is a change.
    pub fn set_refuted(&mut self, problem: ProblemId, is_refuted: bool) -> bool {
        let (Some(goal), Some(Shared { library, .. })) =
            (self.claim(problem), self.problems[problem.index()].shared)
        else {
            return false;
        };
        let is_change = self.refuted.contains(goal.0 as usize) != is_refuted;
        if is_change {
            self.refuted.grow(goal.0 as usize + 1);
            self.refuted.toggle(goal.0 as usize);
            self.take_snapshots(library);
        }
        is_change
    }

    /// The library's theorems that have been [shown false](Theory::set_refuted).
    pub fn refuted_units(&self) -> impl Iterator<Item = UnitId> {
        self.refuted.ones().map(|unit| UnitId(unit as u32))
    }

    /// The problems that the library's own formulas pose, in order. Problem files and queries are not among them.
    pub fn library_goals(&self) -> impl DoubleEndedIterator<Item = ProblemId> + Clone {
        let problems = (0..self.problems.len() as u32).map(ProblemId);
        problems.filter(|&problem| self.claim(problem).is_some())
    }

    /// The library's units of any role, in order. There are none if only problem files were read.
    pub fn library_units(&self) -> impl Iterator<Item = UnitId> + Clone {
        self.libraries.last().into_iter().flat_map(|library| units_of(&library.expansion))
    }

    /// The library's units, followed by those of `own` that are not among them.
    pub(crate) fn after_library(&self, own: &Expansion) -> Expansion {
        let before = self.libraries.last().map_or(&[][..], |library| &library.expansion);
        without_repeats([before, own].concat())
    }

    pub(crate) fn take_snapshots(&mut self, library: usize) {
        let expansion = &self.libraries[library].expansion;
        let step = 1 + length(expansion) / SNAPSHOTS;
        let mut premises = FixedBitSet::with_capacity(self.formula_count());
        let mut sets = vec![premises.clone()];
        for (count, unit) in (1..).zip(units_of(expansion)) {
            if self.is_usable(unit) {
                premises.insert(self.unit(unit).formula.index());
            }
            if count % step == 0 {
                sets.push(premises.clone());
            }
        }
        self.libraries[library].snapshots = Snapshots { step, sets };
    }
}

/// A name that [`Theory::retract`] did not find.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the library has no formula named `{name}`{}", nearest.iter().map(|it| format!(". The nearest is `{it}`")).collect::<String>())]
pub struct UnknownName {
    /// The name as it was given.
    pub name: String,
    /// The most similar name that the library has.
    pub nearest: Option<String>,
}
