//! Premises that contradict each other, and which of them came last.
//!
//! One false statement makes everything after it provable. The likeliest culprit of a clash is its newest member:
//! the one that was added or changed in the latest run, and among those the last in the input.

use premisa_tptp::{ContentHash, FormulaId, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::Ledger;
use super::records::{Clash, to_bytes};

pub(super) const CLASHES: &str = "ledger/clashes";
/// A false statement clashes in endless ways, and the first few tell the story.
const KEPT_CLASHES: usize = 1000;

impl Ledger {
    /// Keeps a set of premises that has been refuted by itself. It replaces its supersets. Returns whether it is news.
    pub fn note_clash(&mut self, theory: &Theory, premises: &[FormulaId]) -> bool {
        let clash: Vec<_> = premises.iter().map(|&formula| theory.content_hash(formula)).collect();
        let within =
            |part: &[ContentHash], whole: &[ContentHash]| part.iter().all(|it| whole.contains(it));
        let known = &mut self.clashes;
        if clash.is_empty() || known.iter().any(|smaller| within(smaller, &clash)) {
            return false;
        }
        known.retain(|larger| !within(&clash, larger));
        known.push(clash);
        known.drain(..known.len().saturating_sub(KEPT_CLASHES));
        let bytes = to_bytes(known);
        self.set_blob(CLASHES, &bytes);
        true
    }

    /// The known clashes whose members are all premises of today's input, each with its newest member last.
    pub fn clashes(&self, theory: &Theory) -> Vec<Vec<FormulaId>> {
        let formulas =
            |units: Vec<UnitId>| units.iter().map(|&it| theory.unit(it).formula).collect();
        self.clash_units(theory).into_iter().map(formulas).collect()
    }

    fn clash_units(&self, theory: &Theory) -> Vec<Vec<UnitId>> {
        let mut members: FxHashMap<_, Option<UnitId>> =
            self.clashes.iter().flatten().map(|&hash| (hash, None)).collect();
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
        let order: FxHashMap<UnitId, usize> =
            (theory.problems().filter(|&it| theory.is_in_library(it)).last())
                .into_iter()
                .flat_map(|last| {
                    theory.problem_units(last).chain(theory.goals(last).iter().copied()).zip(0..)
                })
                .filter(|&(unit, _)| members.get(&hash(unit)) == Some(&Some(unit)))
                .collect();
        let age = |&unit: &UnitId| {
            let first_run = self.ages.first_run(hash(unit)).unwrap_or(self.run);
            (first_run, order.get(&unit).copied().unwrap_or(usize::MAX), unit)
        };
        let present = |clash: &Vec<ContentHash>| {
            let mut units: Vec<_> = clash.iter().map(|it| members[it]).collect::<Option<_>>()?;
            units.sort_by_key(age);
            Some(units)
        };
        self.clashes.iter().filter_map(present).collect()
    }

    /// Today's clashes by name, and their newest members.
    pub(super) fn named_clashes(&self, theory: &Theory) -> (Vec<Clash>, Vec<FormulaId>) {
        let named = |units: Vec<UnitId>| {
            let premises = units.iter().map(|&unit| theory.name(unit).to_owned()).collect();
            let newest = *units.last()?;
            let clash = Clash { premises, newest: theory.name(newest).to_owned() };
            Some((clash, theory.unit(newest).formula))
        };
        self.clash_units(theory).into_iter().filter_map(named).unzip()
    }
}
