//! The findings that need only counting: duplicates, symbols of a single formula, and what rests on open theorems.

use std::cmp::Reverse;

use premisa_store::{Snapshot, near_miss};
use premisa_tptp::{FormulaId, Role, Symbol, SymbolKind, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::{Finding, Kind};

/// Each look for a near miss goes through all symbols, so only this many get one, from the end of the library.
const MOST_SEARCHES: usize = 500;

/// The library's units that state something, in order.
pub(super) fn statements(theory: &Theory) -> impl Iterator<Item = UnitId> {
    let is_statement = |role: Role| role.is_premise() || role.is_claim();
    theory.library_units().filter(move |&unit| is_statement(theory.unit(unit).role))
}

fn finding(name: &str, kind: Kind) -> Finding {
    Finding { kind, name: name.into(), proof: None }
}

pub(super) fn duplicates(theory: &Theory) -> Vec<Finding> {
    let mut first = FxHashMap::default();
    let repeats = |unit| {
        let earlier = *first.entry(theory.unit(unit).formula).or_insert(unit);
        let kind = || Kind::Duplicate { of: theory.name(earlier).into() };
        (earlier != unit).then(|| finding(theory.name(unit), kind()))
    };
    statements(theory).filter_map(repeats).collect()
}

/// The symbols that occur in only one formula. Their declarations do not count.
pub(super) fn lone_symbols(theory: &Theory) -> Vec<Finding> {
    let symbols = theory.symbols();
    let mut only_in = FxHashMap::<Symbol, Option<FormulaId>>::default();
    let mut firsts = Vec::new();
    for unit in statements(theory) {
        let formula = theory.unit(unit).formula;
        for symbol in theory.term(formula).symbols() {
            let first = || {
                firsts.push((symbol, unit));
                Some(formula)
            };
            only_in.entry(symbol).or_insert_with(first).take_if(|it| *it != formula);
        }
    }
    firsts.retain(|&(symbol, _)| symbols.kind(symbol) == SymbolKind::Plain);
    let lone = Vec::from_iter(firsts.iter().filter(|(symbol, _)| only_in[symbol].is_some()));
    let describe = |(place, &&(symbol, unit)): (usize, &&(Symbol, UnitId))| {
        let others = firsts.iter().filter(|it| only_in[&it.0].is_none() || it.1 != unit);
        let (typed, others) = (symbols.spelling(symbol), others.map(|it| symbols.spelling(it.0)));
        let near_miss = (lone.len() - place <= MOST_SEARCHES).then(|| near_miss(typed, others));
        let near_miss = near_miss.flatten().map(Into::into);
        finding(theory.name(unit), Kind::UnknownSymbol { symbol: typed.into(), near_miss })
    };
    lone.iter().enumerate().map(describe).collect()
}

/// The theorems without a proof on which proofs rest, those with the most proofs first.
pub(super) fn blockers(snapshot: &Snapshot) -> Vec<Finding> {
    let records = Vec::from_iter(snapshot.problems.iter().map(|(record, _)| record));
    // For each problem, the earlier ones that its proof uses.
    let (mut places, mut uses) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
    let mut direct = vec![0; records.len()];
    for (place, record) in records.iter().enumerate() {
        let premises = record.result.premises.iter().filter(|_| record.has_real_proof());
        uses.push(premises.filter_map(|name| places.get(name)).copied().collect());
        uses[place].iter().for_each(|&used| direct[used] += 1);
        places.insert(&record.result.problem, place);
    }
    let is_blocker = |&place: &usize| direct[place] > 0 && !records[place].has_real_proof();
    let (open, mut counted) = (Vec::from_iter((0..records.len()).filter(is_blocker)), Vec::new());
    // One pass over the library follows 64 open theorems, with a bit for each.
    for some in open.chunks(u64::BITS as usize) {
        let (mut rests_on, mut counts) = (vec![0_u64; records.len()], vec![0; some.len()]);
        some.iter().enumerate().for_each(|(bit, &place)| rests_on[place] = 1 << bit);
        for place in some[0]..records.len() {
            let mut bits = uses[place].iter().fold(0, |bits, &used| bits | rests_on[used]);
            rests_on[place] |= bits;
            while bits != 0 {
                counts[bits.trailing_zeros() as usize] += 1;
                bits &= bits - 1;
            }
        }
        counted.extend(counts.into_iter().zip(some.iter().copied()));
    }
    counted.sort_by_key(|&(proofs, _)| Reverse(proofs));
    let describe = |(proofs, place): (usize, usize)| {
        finding(&records[place].result.problem, Kind::Blocker { proofs, direct: direct[place] })
    };
    counted.into_iter().map(describe).collect()
}
