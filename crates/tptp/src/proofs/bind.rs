//! Finds the formulas that the names in known proofs stand for, while a theory is being loaded.
//!
//! One name can stand for several formulas, which are called its meanings: each encoding of an LTB problem has its
//! own, for example. A proof is bound once for each meaning of its goal's name. If a premise's name has several
//! meanings, the one in the goal's own problem is taken. If the goal has no problem, the one in a problem that has the
//! goal as a premise is taken.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{NamedProof, problem_of};
use crate::formula::FormulaId;
use crate::problem::ProblemId;
use crate::theory::{Theory, units_of};
use crate::unit::UnitId;
use crate::variant::family;

/// A proof whose names have been found in a theory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownProof {
    /// What was proved.
    pub goal: FormulaId,
    /// What it was proved from, each formula once.
    pub premises: Vec<FormulaId>,
}

/// Proofs by name, and how far they are bound to one theory.
#[derive(Default)]
pub struct NamedProofs {
    proofs: Vec<NamedProof>,
    names: IndexMap<String, Name, FxBuildHasher>,
    /// For each name of the theory, its place in `names`.
    places: Vec<Option<u32>>,
    units_seen: usize,
    problems_seen: usize,
    /// Whether a name has got its first meaning since [`NamedProofs::bind_with_statements`] last ran.
    has_new_names: bool,
    bound: FxHashSet<Pairing>,
    /// The goals that were read from the proofs' own statements.
    stated: FxHashSet<FormulaId>,
}

/// A proof's number, and one meaning of its goal.
type Pairing = (usize, FormulaId);

#[derive(Default)]
struct Name {
    meanings: IndexMap<FormulaId, Meaning, FxBuildHasher>,
    /// The proofs whose goal has this name, grouped by the problem that each proof's file is named after.
    proofs: FxHashMap<String, Vec<usize>>,
    /// The proofs that wait for this name, and are tried again when it gets a meaning.
    waiting: Vec<Pairing>,
}

impl Name {
    /// Whether the proofs of different problems have this goal, as when every goal is called `goal`.
    fn is_generic(&self) -> bool {
        self.proofs.len() > 1
    }

    /// The proofs whose goal has this name in `problem`. `None` asks about a formula that is only a premise, which
    /// has no proofs if the name is generic.
    fn proofs_in(&self, problem: Option<&str>) -> &[usize] {
        let proofs = match self.is_generic() {
            true => problem.and_then(|path| self.proofs.get(family(&problem_of(path.as_ref())))),
            false => self.proofs.values().next(),
        };
        proofs.map_or(&[], Vec::as_slice)
    }
}

struct Meaning {
    unit: UnitId,
    /// The first problem that has it as a goal.
    problem: Option<ProblemId>,
    /// The first problem that was loaded together with it, or after it.
    arrival: usize,
}

impl NamedProofs {
    /// Proofs that are not bound yet.
    pub fn new(proofs: Vec<NamedProof>) -> Self {
        let mut names = IndexMap::<String, Name, _>::default();
        for (index, proof) in proofs.iter().enumerate() {
            let goal = names.entry(proof.goal.clone()).or_default();
            let family = family(proof.problem.as_deref().unwrap_or_default());
            goal.proofs.entry(family.into()).or_default().push(index);
            for premise in &proof.premises {
                if !names.contains_key(premise) {
                    names.insert(premise.clone(), Name::default());
                }
            }
        }
        Self { proofs, names, has_new_names: true, ..Self::default() }
    }

    /// The proofs as they were read, in order.
    pub fn named(&self) -> &[NamedProof] {
        &self.proofs
    }

    /// The names that no unit had at the last [`NamedProofs::bind`], in order of first mention.
    pub fn unknown_names(&self) -> Vec<&str> {
        let unknown = self.names.iter().filter(|(_, name)| name.meanings.is_empty());
        unknown.map(|(name, _)| name.as_str()).collect()
    }

    /// Returns the proofs that can be bound now and could not at the last call, in the order of reading. Always pass
    /// the same theory. A proof waits until all its names are in the theory. Once its goal's own problem has been
    /// loaded, no further premise can arrive, so the proof is bound with those that were found, if there are any.
    pub fn bind(&mut self, theory: &Theory) -> Vec<KnownProof> {
        let mut due = self.note_arrivals(theory);
        due.sort_unstable();
        due.dedup();
        let mut contexts = Contexts { theory, homes: FxHashMap::default(), last: None };
        let mut known = Vec::new();
        for pairing @ (index, formula) in due {
            if self.bound.contains(&pairing) {
                continue;
            }
            let proof = &self.proofs[index];
            let goal = &self.names[&proof.goal];
            let (meaning, is_sole) = (&goal.meanings[&formula], goal.meanings.len() == 1);
            let is_final = meaning.problem.is_some() || self.stated.contains(&formula);
            let missing = proof.premises.iter().find(|&it| self.names[it].meanings.is_empty());
            if let Some(missing) = missing.filter(|_| !is_final) {
                self.names[missing].waiting.push(pairing);
                continue;
            }
            let resolve = |name| contexts.resolve(&self.names[name], meaning, is_sole);
            let found: Vec<_> = proof.premises.iter().filter_map(resolve).collect();
            let may_lack = is_final && (is_sole || goal.is_generic()) && !found.is_empty();
            if found.len() == proof.premises.len() || may_lack {
                self.bound.insert(pairing);
                let premises = IndexSet::<_, FxBuildHasher>::from_iter(found);
                known.push(KnownProof { goal: formula, premises: Vec::from_iter(premises) });
            }
        }
        known
    }

    /// Like [`NamedProofs::bind`], but also binds proofs whose goals the theory lacks. Once the theory has three
    /// quarters of such a proof's premises, the goal is copied into it from the solution or its problem file. The new
    /// unit belongs to no problem.
    pub fn bind_with_statements(&mut self, theory: &mut Theory) -> Vec<KnownProof> {
        let mut known = self.bind(theory);
        if self.units_seen == 0 || !std::mem::take(&mut self.has_new_names) {
            return known;
        }
        let mut added = FxHashSet::default();
        for proof in self.proofs.iter_mut().filter(|proof| proof.statement.is_some()) {
            let is_missing = |name: &&String| self.names[*name].meanings.is_empty();
            let goal = &self.names[&proof.goal];
            if !goal.meanings.is_empty() || goal.is_generic() {
                proof.statement = None;
            } else if 4 * proof.premises.iter().filter(is_missing).count() <= proof.premises.len()
                && added.insert(&proof.goal)
                && let Ok(unit) =
                    theory.expand("training".as_ref(), proof.statement.take().as_deref())
            {
                self.stated.extend(units_of(&unit).map(|unit| theory.unit(unit).formula));
            }
        }
        known.extend(self.bind(theory));
        known
    }

    /// Records the new units and problems, and gives the proofs that they bear on.
    fn note_arrivals(&mut self, theory: &Theory) -> Vec<Pairing> {
        let new_names = &theory.sources.tables.names.as_slice()[self.places.len()..];
        let place = |name: &str| self.names.get_index_of(name).map(|index| index as u32);
        self.places.extend(new_names.iter().map(|name| place(name)));
        let mut due = Vec::new();
        for id in (self.units_seen..theory.units().len()).map(|index| UnitId(index as u32)) {
            let unit = theory.unit(id);
            let Some(place) = self.places[unit.name as usize] else { continue };
            let name = &mut self.names[place as usize];
            if !name.meanings.contains_key(&unit.formula) {
                let meaning = Meaning { unit: id, problem: None, arrival: self.problems_seen };
                self.has_new_names |= name.meanings.is_empty();
                name.meanings.insert(unit.formula, meaning);
                due.extend(name.proofs_in(None).iter().map(|&proof| (proof, unit.formula)));
                due.append(&mut name.waiting);
            }
        }
        for problem in (self.problems_seen..theory.problems().len()).map(|it| ProblemId(it as u32))
        {
            for goal in theory.goals(problem).iter().map(|&goal| theory.unit(goal)) {
                let Some(place) = self.places[goal.name as usize] else { continue };
                let name = &mut self.names[place as usize];
                name.meanings[&goal.formula].problem.get_or_insert(problem);
                let proofs = name.proofs_in(Some(theory.problem_name(problem)));
                due.extend(proofs.iter().map(|&proof| (proof, goal.formula)));
            }
        }
        (self.units_seen, self.problems_seen) = (theory.units().len(), theory.problems().len());
        due
    }
}

/// Chooses among the meanings of a name by looking at the problem of the goal.
struct Contexts<'a> {
    theory: &'a Theory,
    homes: FxHashMap<UnitId, Option<ProblemId>>,
    last: Option<(ProblemId, FixedBitSet)>,
}

impl Contexts<'_> {
    fn resolve(&mut self, name: &Name, goal: &Meaning, is_sole_goal: bool) -> Option<FormulaId> {
        let theory = self.theory;
        let (&first, _) = name.meanings.first()?;
        if name.meanings.len() == 1 && is_sole_goal {
            return Some(first);
        }
        let home = || {
            let mut later = theory.problems().skip(goal.arrival);
            later.find(|&problem| theory.contains(problem, goal.unit))
        };
        let Some(problem) =
            goal.problem.or_else(|| *self.homes.entry(goal.unit).or_insert_with(home))
        else {
            let language = theory.language(theory.unit(goal.unit).formula);
            let mut alike = name.meanings.keys().filter(|&&it| theory.language(it) == language);
            return alike.next().copied().filter(|_| alike.next().is_none());
        };
        self.last.take_if(|(last, _)| *last != problem);
        let (_, allowed) = self.last.get_or_insert_with(|| (problem, theory.allowed(problem)));
        // In a library, the latest meaning before the goal hides the earlier ones.
        name.meanings.keys().rev().copied().find(|formula| allowed.contains(formula.index()))
    }
}
