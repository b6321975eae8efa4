//! Names for a proof's steps and new symbols that clash with none of the attempt's own.
//!
//! A Skolem symbol is named after its formula's content, so that it is the same in every proof.

use premisa_tptp::Theory;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assumptions::Assumption;
use crate::input::Statement;
use crate::input::formula::Local;
use crate::search::Search;
use crate::signature::Sort;

pub(super) struct Names {
    step_prefix: String,
    /// It follows `sk`, `def` or `spl` in each new symbol.
    marker: String,
    digests: FxHashSet<u32>,
    /// For each premise of the proof, the symbols of its clausal form and their names.
    pub locals: FxHashMap<u32, Vec<(Local, String)>>,
}

/// The shortest run of underscores that follows `prefix` in none of `taken`.
fn free_marker<'a>(prefixes: &[&str], taken: impl Iterator<Item = &'a str>) -> String {
    let run = |name: &str| {
        let rest = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))?;
        Some(rest.len() - rest.trim_start_matches('_').len())
    };
    "_".repeat(1 + taken.filter_map(run).max().unwrap_or(0))
}

impl Names {
    pub fn new(search: &Search<'_>) -> Self {
        let (theory, problem) = (&search.cache.theory, &search.problem);
        let declared = problem.declarations.units.iter().chain(&problem.declarations.sorts);
        let units =
            problem.premises.iter().flat_map(|it| &it.units).chain(declared.clone().map(|it| it.1));
        let step_prefix = format!("c{}", free_marker(&["c"], units.map(|&it| theory.name(it))));
        let symbols = problem.numbers.keys().chain(declared.map(|it| it.0));
        let marker =
            free_marker(&["sk", "def", "spl"], symbols.map(|&it| theory.symbols().spelling(it)));
        Self { step_prefix, marker, digests: FxHashSet::default(), locals: FxHashMap::default() }
    }

    pub fn step(&self, number: usize) -> String {
        format!("{}{number}", self.step_prefix)
    }

    pub fn declaration(&self, symbol: &str) -> String {
        format!("{}{symbol}", self.step_prefix)
    }

    pub fn split(&self, assumption: Assumption) -> String {
        format!("spl{}{}", self.marker, assumption.name())
    }

    pub fn add_premise(
        &mut self,
        theory: &Theory,
        index: u32,
        statement: &Statement,
        locals: &[Local],
    ) {
        let [a, b, c, d, ..] = theory.content_hash(statement.formulas[0]).0;
        let mut digest = u32::from_be_bytes([a, b, c, d]) ^ u32::from(statement.negated);
        while !self.digests.insert(digest) {
            digest = digest.wrapping_add(2);
        }
        let mut count = 0;
        let named = locals.iter().map(|local| {
            let name = match *local {
                Local::Input { symbol, .. } => theory.symbols().spelling(symbol).to_owned(),
                Local::Equality(_) => String::new(),
                Local::Introduced { result, .. } => {
                    count += 1;
                    let kind = if result == Sort::Boolean { "def" } else { "sk" };
                    format!("{kind}{}{digest:08x}_{count}", self.marker)
                }
            };
            (local.clone(), name)
        });
        self.locals.insert(index, named.collect());
    }
}
