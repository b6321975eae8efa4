//! What is known of a library's consistency: its inconsistent sets, and which formulas have not been checked.
//!
//! One false statement makes everything after it provable. The likeliest culprit in an inconsistent set is its newest
//! member: the one that was added or changed in the latest run, and among those the last in the library. So the store
//! keeps each formula's age, which is the run in which it first appeared.

use premisa_proof::{Verdict, is_plain_first_order};
use premisa_tptp::{ContentHash, FormulaId, ProblemId, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::{ALL_INPUTS, Database, to_bytes};
use crate::error::Result;
use crate::proof_store::hashes;
use crate::summary::{InconsistentSet, SHOWN};

const SETS: &str = "inconsistent sets";
const OLD_SETS: &str = "inconsistent sets of format 1";
const AGES: &str = "ages";
const UNCHECKED: &str = "unchecked";
/// A false statement is a member of endless inconsistent sets, and the first few are enough to find it.
const KEPT_SETS: usize = 1000;

/// Formulas with the run in which each first appeared, sorted by hash.
pub(crate) type Ages = Vec<(ContentHash, u32)>;

pub(crate) fn read_ages(database: &Database, input: i64) -> Result<Ages> {
    database.list(input, AGES)
}

/// The inconsistent sets of premises, and the progress of the search for more.
#[derive(Default)]
pub struct Consistency {
    /// Oldest first. None contains another.
    sets: Vec<Vec<ContentHash>>,
    /// Sets from a store of format 1 that no input has matched so far, so that they could not be reviewed.
    old_sets: Vec<Vec<ContentHash>>,
    revision: u64,
    committed_revision: u64,
    /// The newest members of the sets that have been warned of.
    warned: Vec<FormulaId>,
    /// The formulas of today's library. It is empty for problem files, and when nothing is stored.
    ages: Ages,
    /// The least of those ages, and the age of what is new in this run.
    oldest: u32,
    run: u32,
    has_stored_ages: bool,
    unchecked: FxHashSet<ContentHash>,
}

/// The formulas that no run has yet tried to refute.
#[derive(Default)]
pub struct Unchecked {
    /// Those that are as old as any in the library.
    pub original: Vec<FormulaId>,
    /// Those that have been added or changed since.
    pub later: Vec<FormulaId>,
}

impl Consistency {
    /// Reads what earlier runs found, and dates the formulas of `library`, if the input is one.
    pub(crate) fn read(
        database: &Database,
        input: i64,
        run: u32,
        library: Option<&Theory>,
    ) -> Result<Self> {
        let stored_ages = read_ages(database, input)?;
        let was_unchecked = FxHashSet::<ContentHash>::from_iter(database.list(input, UNCHECKED)?);
        let mut consistency = Self {
            sets: database.list(ALL_INPUTS, SETS)?,
            old_sets: database.list(ALL_INPUTS, OLD_SETS)?,
            run,
            has_stored_ages: !stored_ages.is_empty(),
            ..Self::default()
        };
        for hash in library.iter().flat_map(|it| it.formulas().map(|f| it.content_hash(f))) {
            let age = age_in(&stored_ages, hash);
            consistency.ages.push((hash, age.unwrap_or(run)));
            if age.is_none() || was_unchecked.contains(&hash) {
                consistency.unchecked.insert(hash);
            }
        }
        consistency.ages.sort_unstable();
        consistency.oldest = consistency.ages.iter().map(|it| it.1).min().unwrap_or(run);
        Ok(consistency)
    }

    /// Takes over the sets of a format-1 store that cannot come from a misreading. No derivation was kept of them, so
    /// the members of the others are checked again.
    pub(crate) fn review_old_sets(&mut self, theory: &Theory) {
        if self.old_sets.is_empty() {
            return;
        }
        let formulas: FxHashMap<_, _> =
            theory.formulas().map(|it| (theory.content_hash(it), it)).collect();
        for set in std::mem::take(&mut self.old_sets) {
            match set.iter().map(|hash| formulas.get(hash).copied()).collect::<Option<Vec<_>>>() {
                Some(members) if members.iter().all(|&it| is_plain_first_order(theory, it)) => {
                    self.insert(set);
                }
                Some(_) => self.unchecked.extend(set),
                None => self.old_sets.push(set),
            }
        }
        self.revision += 1;
    }

    /// Keeps the formulas that a verdict on `problem` shows to contradict each other, if it does. The first few such
    /// sets of premises get a warning. Returns whether the set is new.
    pub fn note_inconsistent(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
    ) -> bool {
        if verdict.is_refutation() {
            let goal = theory.goal_formulas(problem).map(|it| theory.content_hash(it));
            return self.insert(hashes(theory, verdict).into_iter().chain(goal).collect());
        }
        let is_new = verdict.is_inconsistent_set() && self.insert(hashes(theory, verdict));
        let newness = |&it: &FormulaId| (age_in(&self.ages, theory.content_hash(it)), it);
        if is_new
            && self.warned.len() < SHOWN
            && !verdict.premises().iter().any(|it| self.warned.contains(it))
        {
            self.warned.extend(verdict.premises().iter().copied().max_by_key(newness));
            let names: Vec<_> = verdict.premise_units().iter().map(|&it| theory.name(it)).collect();
            tracing::warn!("these premises contradict each other: {}", names.join(", "));
        }
        is_new
    }

    /// Why a refutation says nothing of its theorem, if that is so.
    pub(crate) fn objection(&self, theory: &Theory, verdict: &Verdict) -> Option<String> {
        let premises = verdict.is_refutation().then(|| hashes(theory, verdict))?;
        (self.sets.iter().any(|set| is_subset(set, &premises)))
            .then(|| "the premises of its refutation contradict each other".into())
    }

    /// Adds a set in place of its supersets, unless one of its subsets is known.
    fn insert(&mut self, set: Vec<ContentHash>) -> bool {
        if set.is_empty() || self.sets.iter().any(|known| is_subset(known, &set)) {
            return false;
        }
        self.sets.retain(|known| !is_subset(&set, known));
        self.sets.push(set);
        self.sets.drain(..self.sets.len().saturating_sub(KEPT_SETS));
        self.revision += 1;
        true
    }

    /// Forgets the sets among the premises of a proof that was wrong, and has their members checked again.
    pub(crate) fn withdraw(&mut self, premises: &[ContentHash]) {
        for set in self.sets.extract_if(.., |set| is_subset(set, premises)) {
            self.unchecked.extend(set);
            self.revision += 1;
        }
    }

    /// A number that changes whenever the sets do.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The known sets whose members are all premises of today's input, each with its newest member last.
    pub fn inconsistent_sets(&self, theory: &Theory) -> Vec<Vec<FormulaId>> {
        let formulas =
            |units: Vec<UnitId>| units.iter().map(|&it| theory.unit(it).formula).collect();
        self.sets_as_units(theory).into_iter().map(formulas).collect()
    }

    /// For each formula that is the newest member of one of today's sets, the smallest such set by name. Also returns
    /// these formulas.
    pub(crate) fn named_sets(&self, theory: &Theory) -> (Vec<InconsistentSet>, Vec<FormulaId>) {
        let named = |units: Vec<UnitId>| {
            let premises = units.iter().map(|&unit| theory.name(unit).to_owned()).collect();
            let newest = *units.last()?;
            let set = InconsistentSet { premises, newest: theory.name(newest).to_owned() };
            Some((set, theory.unit(newest).formula))
        };
        let (mut sets, mut culprits) = (self.sets_as_units(theory), FxHashSet::default());
        sets.sort_by_key(Vec::len);
        sets.into_iter().filter_map(named).filter(|&(_, newest)| culprits.insert(newest)).unzip()
    }

    fn sets_as_units(&self, theory: &Theory) -> Vec<Vec<UnitId>> {
        let mut members: FxHashMap<_, Option<UnitId>> =
            self.sets.iter().flatten().map(|&hash| (hash, None)).collect();
        if members.is_empty() {
            return Vec::new();
        }
        let hash = |unit| theory.content_hash(theory.unit(unit).formula);
        for unit in theory.units().filter(|&unit| theory.is_usable(unit)) {
            if let Some(member) = members.get_mut(&hash(unit)) {
                member.get_or_insert(unit);
            }
        }
        // A file's own units are numbered before those of its includes, so numbers do not give the order.
        let order: FxHashMap<UnitId, usize> = theory
            .library_units()
            .zip(0..)
            .filter(|&(unit, _)| members.get(&hash(unit)) == Some(&Some(unit)))
            .collect();
        let newness = |&unit: &UnitId| {
            let first_run = age_in(&self.ages, hash(unit)).unwrap_or(u32::MAX);
            (first_run, order.get(&unit).copied().unwrap_or(usize::MAX), unit)
        };
        let present = |set: &Vec<ContentHash>| {
            let mut units: Vec<_> = set.iter().map(|it| members[it]).collect::<Option<_>>()?;
            units.sort_by_key(newness);
            Some(units)
        };
        self.sets.iter().filter_map(present).collect()
    }

    /// The library's formulas that have not been [checked](Consistency::note_checked).
    pub fn unchecked_formulas(&self, theory: &Theory) -> Unchecked {
        let mut unchecked = Unchecked::default();
        for formula in theory.formulas().filter(|_| !self.ages.is_empty()) {
            if self.unchecked.contains(&theory.content_hash(formula)) {
                let Unchecked { original, later } = &mut unchecked;
                if self.is_later(theory, formula) { later } else { original }.push(formula);
            }
        }
        unchecked
    }

    /// Whether a library's formula has been added or changed since the first run.
    pub fn is_later(&self, theory: &Theory, formula: FormulaId) -> bool {
        age_in(&self.ages, theory.content_hash(formula)).is_some_and(|age| age > self.oldest)
    }

    /// Whether a library's formula is one that the last finished run did not have.
    pub fn is_new(&self, theory: &Theory, formula: FormulaId) -> bool {
        age_in(&self.ages, theory.content_hash(formula)) == Some(self.run)
    }

    /// Whether refuting a library's formula has been tried.
    pub fn is_checked(&self, theory: &Theory, formula: FormulaId) -> bool {
        !self.unchecked.contains(&theory.content_hash(formula))
    }

    /// Notes that refuting a formula has been tried.
    pub fn note_checked(&mut self, theory: &Theory, formula: FormulaId) {
        self.unchecked.remove(&theory.content_hash(formula));
    }

    /// Writes the sets if they have changed. The ages are written by a library's first run and then only when a run
    /// `is_final`, so that a change which is rechecked and undone leaves no trace.
    pub(crate) fn write(&self, database: &Database, input: i64, is_final: bool) -> Result<()> {
        if self.revision != self.committed_revision {
            database.set_state(ALL_INPUTS, SETS, &to_bytes(&self.sets))?;
            database.set_state(ALL_INPUTS, OLD_SETS, &to_bytes(&self.old_sets))?;
        }
        if !self.ages.is_empty() && (is_final || !self.has_stored_ages) {
            database.set_state(input, AGES, &to_bytes(&self.ages))?;
        } else if self.ages.is_empty() || self.revision == self.committed_revision {
            return Ok(());
        }
        let mut unchecked = Vec::from_iter(self.unchecked.iter().copied());
        unchecked.sort_unstable();
        database.set_state(input, UNCHECKED, &to_bytes(&unchecked))
    }

    pub(crate) fn note_committed(&mut self) {
        (self.committed_revision, self.has_stored_ages) = (self.revision, true);
    }
}

fn age_in(ages: &Ages, hash: ContentHash) -> Option<u32> {
    Some(ages[ages.binary_search_by_key(&hash, |&(known, _)| known).ok()?].1)
}

pub(crate) fn is_subset(part: &[ContentHash], whole: &[ContentHash]) -> bool {
    part.iter().all(|member| whole.contains(member))
}
