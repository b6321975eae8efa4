//! What a prover keeps from one attempt to the next: parsed units, profiles and clausal forms.

use std::path::Path;
use std::sync::Arc;

use premisa_tptp::{FormulaId, Theory, UnitId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clausal::Clausal;
use super::profile::Profile;
use crate::Input;

/// What is assumed: one formula, or the negation of the conjunction of some.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Statement {
    pub formulas: SmallVec<[FormulaId; 2]>,
    pub negated: bool,
}

#[derive(Default)]
pub(crate) struct Cache {
    pub theory: Theory,
    units: FxHashMap<u128, Arc<[UnitId]>>,
    profiles: FxHashMap<Statement, Arc<Profile>>,
    clausal: FxHashMap<(Statement, u32), Arc<Clausal>>,
    /// An estimate of the memory that all this takes.
    pub bytes: usize,
}

/// What an entry takes beyond its contents.
const ENTRY_BYTES: usize = 200;

impl Cache {
    pub fn units(&mut self, input: &Input<'_>) -> Result<Arc<[UnitId]>, String> {
        if let Some(known) = input.key.and_then(|key| self.units.get(&key)) {
            return Ok(known.clone());
        }
        self.bytes += 3 * input.text.len() + 2 * ENTRY_BYTES;
        let units = self.theory.parse_units(Path::new("input"), input.text.as_bytes());
        let units: Arc<[UnitId]> = units.map_err(|error| error.to_string())?.into();
        self.units.extend(input.key.map(|key| (key, units.clone())));
        Ok(units)
    }

    pub fn profile(&mut self, statement: &Statement) -> Result<Arc<Profile>, String> {
        if let Some(known) = self.profiles.get(statement) {
            return Ok(known.clone());
        }
        let profile = Arc::new(Profile::of(&self.theory, statement)?);
        self.bytes += size_of_val(&profile.uses[..]) + ENTRY_BYTES;
        self.profiles.insert(statement.clone(), profile.clone());
        Ok(profile)
    }

    /// The statement's clauses, if they are not too large. `naming` is the strategy's threshold for naming.
    pub fn clausal(&mut self, statement: &Statement, naming: u32) -> Option<Arc<Clausal>> {
        let key = (statement.clone(), naming);
        if let Some(known) = self.clausal.get(&key) {
            return Some(known.clone());
        }
        let clausal = Arc::new(Clausal::of(&self.theory, statement, naming)?);
        self.bytes += clausal.bytes() + 2 * ENTRY_BYTES;
        self.clausal.insert(key, clausal.clone());
        Some(clausal)
    }
}
