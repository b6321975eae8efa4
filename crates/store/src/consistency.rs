//! What is known of a library's consistency: its inconsistent sets, and which formulas have not been checked.
//!
//! One false statement makes everything after it provable. The likeliest culprit in an inconsistent set is its newest
//! member: the one that was added or changed in the latest run, and among those the last in the library. So the store
//! keeps each formula's age, which is the run in which it first appeared.

use premisa_proof::{Verdict, is_plain_first_order};
use premisa_tptp::{ContentHash, FormulaId, Theory, UnitId};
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
    warnings: usize,
    /// The formulas of today's library. It is empty for problem files, and when nothing is stored.
    ages: Ages,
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

    /// Keeps the premises of a verdict that refutes them alone, and warns of the first few such sets. Returns whether
    /// the set is new.
    pub fn note_inconsistent(&mut self, theory: &Theory, verdict: &Verdict) -> bool {
        let is_new = verdict.is_inconsistent_set() && self.insert(hashes(theory, verdict));
        if is_new && self.warnings < SHOWN {
            self.warnings += 1;
            let names: Vec<_> = verdict.premise_units().iter().map(|&it| theory.name(it)).collect();
            tracing::warn!("these premises contradict each other: {}", names.join(", "));
        }
        is_new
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

    /// Today's sets by name, and their newest members.
    pub(crate) fn named_sets(&self, theory: &Theory) -> (Vec<InconsistentSet>, Vec<FormulaId>) {
        let named = |units: Vec<UnitId>| {
            let premises = units.iter().map(|&unit| theory.name(unit).to_owned()).collect();
            let newest = *units.last()?;
            let set = InconsistentSet { premises, newest: theory.name(newest).to_owned() };
            Some((set, theory.unit(newest).formula))
        };
        self.sets_as_units(theory).into_iter().filter_map(named).unzip()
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
        let (mut unchecked, oldest) = (Unchecked::default(), self.ages.iter().map(|it| it.1).min());
        for formula in theory.formulas().filter(|_| oldest.is_some()) {
            let hash = theory.content_hash(formula);
            if self.unchecked.contains(&hash) {
                let Unchecked { original, later } = &mut unchecked;
                if age_in(&self.ages, hash) == oldest { original } else { later }.push(formula);
            }
        }
        unchecked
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
