//! Premises that contradict each other, and which of them came last.
//!
//! One false statement makes everything after it provable. The likeliest culprit of a clash is its newest member:
//! the one that was added or changed in the latest run, and among those the last in the input.

use premisa_tptp::{ContentHash, Corpus, FormulaId, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::Ledger;
use super::records::Clash;

const CLASHES: &str = "ledger/clashes";
const AGES: &str = "ledger/ages";
const UNCHECKED: &str = "ledger/unchecked";
/// A false statement clashes in endless ways, and the first few tell the story.
const KEPT_CLASHES: usize = 1000;

#[derive(Default)]
pub(super) struct Clashes {
    /// Oldest first. None contains another.
    known: Vec<Vec<ContentHash>>,
    /// The run in which each formula of the last run's input first appeared, sorted.
    ages: Vec<(ContentHash, u32)>,
    /// The same for today's input, once it has been compared.
    todays_ages: Option<Vec<(ContentHash, u32)>>,
    /// The formulas that no run has yet tried to refute.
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

impl Clashes {
    pub fn read(blobs: &FxHashMap<String, Vec<u8>>) -> postcard::Result<Self> {
        fn list<T: DeserializeOwned>(blob: Option<&Vec<u8>>) -> postcard::Result<Vec<T>> {
            blob.map_or(Ok(Vec::new()), |bytes| postcard::from_bytes(bytes))
        }
        Ok(Self {
            known: list(blobs.get(CLASHES))?,
            ages: list(blobs.get(AGES))?,
            todays_ages: None,
            unchecked: list(blobs.get(UNCHECKED))?.into_iter().collect(),
        })
    }

    fn first_run(&self, hash: ContentHash) -> Option<u32> {
        Some(self.ages[self.ages.binary_search_by_key(&hash, |&(known, _)| known).ok()?].1)
    }
}

impl Ledger {
    /// Keeps a set of premises that has been refuted by itself. It replaces its supersets. Returns whether it is news.
    pub fn note_clash(&mut self, corpus: &Corpus, premises: &[FormulaId]) -> bool {
        let clash: Vec<_> = premises.iter().map(|&formula| corpus.content_hash(formula)).collect();
        let within =
            |part: &[ContentHash], whole: &[ContentHash]| part.iter().all(|it| whole.contains(it));
        let known = &mut self.clashes.known;
        if clash.is_empty() || known.iter().any(|smaller| within(smaller, &clash)) {
            return false;
        }
        known.retain(|larger| !within(&clash, larger));
        known.push(clash);
        known.drain(..known.len().saturating_sub(KEPT_CLASHES));
        let bytes = postcard::to_stdvec(known).expect("plain data serialises");
        self.set_blob(CLASHES, &bytes);
        true
    }

    /// The known clashes whose members are all premises of today's input, each with its newest member last.
    pub fn clashes(&self, corpus: &Corpus) -> Vec<Vec<FormulaId>> {
        let formulas =
            |units: Vec<UnitId>| units.iter().map(|&it| corpus.unit(it).formula).collect();
        self.clash_units(corpus).into_iter().map(formulas).collect()
    }

    fn clash_units(&self, corpus: &Corpus) -> Vec<Vec<UnitId>> {
        let mut members: FxHashMap<_, Option<UnitId>> =
            self.clashes.known.iter().flatten().map(|&hash| (hash, None)).collect();
        if members.is_empty() {
            return Vec::new();
        }
        let hash = |unit| corpus.content_hash(corpus.unit(unit).formula);
        for unit in corpus.units().filter(|&unit| corpus.is_usable(unit)) {
            if let Some(member) = members.get_mut(&hash(unit)) {
                member.get_or_insert(unit);
            }
        }
        // A file's own units are numbered before those of its includes, so numbers do not give the order.
        let order: FxHashMap<UnitId, usize> =
            (corpus.problems().filter(|&it| corpus.is_in_library(it)).last())
                .into_iter()
                .flat_map(|last| {
                    corpus.problem_units(last).chain(corpus.goals(last).iter().copied()).zip(0..)
                })
                .filter(|&(unit, _)| members.get(&hash(unit)) == Some(&Some(unit)))
                .collect();
        let age = |&unit: &UnitId| {
            let first_run = self.clashes.first_run(hash(unit)).unwrap_or(self.run);
            (first_run, order.get(&unit).copied().unwrap_or(usize::MAX), unit)
        };
        let present = |clash: &Vec<ContentHash>| {
            let mut units: Vec<_> = clash.iter().map(|it| members[it]).collect::<Option<_>>()?;
            units.sort_by_key(age);
            Some(units)
        };
        self.clashes.known.iter().filter_map(present).collect()
    }

    /// Today's clashes by name, and their newest members.
    pub(super) fn named_clashes(&self, corpus: &Corpus) -> (Vec<Clash>, Vec<FormulaId>) {
        let named = |units: Vec<UnitId>| {
            let premises = units.iter().map(|&unit| corpus.name(unit).to_owned()).collect();
            let newest = *units.last()?;
            let clash = Clash { premises, newest: corpus.name(newest).to_owned() };
            Some((clash, corpus.unit(newest).formula))
        };
        self.clash_units(corpus).into_iter().filter_map(named).unzip()
    }

    /// The formulas that have not been [checked](Ledger::note_checked).
    pub fn unchecked_formulas(&mut self, corpus: &Corpus) -> Unchecked {
        let (clashes, mut unchecked) = (&mut self.clashes, Unchecked::default());
        if self.store.is_none() {
            return unchecked;
        }
        let age = |hash| (hash, clashes.first_run(hash).unwrap_or(self.run));
        let mut ages: Vec<_> = corpus.formulas().map(|it| age(corpus.content_hash(it))).collect();
        let oldest = ages.iter().map(|&(_, run)| run).min();
        let waiting = std::mem::take(&mut clashes.unchecked);
        for (formula, &(hash, run)) in corpus.formulas().zip(&ages) {
            if run == self.run || waiting.contains(&hash) {
                let Unchecked { original, later } = &mut unchecked;
                if Some(run) == oldest { original } else { later }.push(formula);
                clashes.unchecked.insert(hash);
            }
        }
        ages.sort_unstable();
        clashes.todays_ages = Some(ages);
        unchecked
    }

    /// Notes that refuting a formula has been tried.
    pub fn note_checked(&mut self, corpus: &Corpus, formula: FormulaId) {
        self.clashes.unchecked.remove(&corpus.content_hash(formula));
    }

    /// Keeps the formulas' ages, and which of them are left for the next run to check. Only the first are kept before
    /// the run `is_final`, so that a change which is rechecked and undone leaves no trace.
    pub(super) fn keep_ages(&mut self, is_final: bool) {
        let is_due = is_final || !self.blobs.contains_key(AGES);
        if let Some(ages) = self.clashes.todays_ages.as_ref().filter(|_| is_due) {
            let ages = postcard::to_stdvec(ages).expect("plain data serialises");
            let mut unchecked = Vec::from_iter(self.clashes.unchecked.iter().copied());
            unchecked.sort_unstable();
            self.set_blob(AGES, &ages);
            self.set_blob(
                UNCHECKED,
                &postcard::to_stdvec(&unchecked).expect("plain data serialises"),
            );
        }
    }
}
