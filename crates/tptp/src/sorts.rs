//! Checks the sorts of problems, libraries and queries when they are read.
//!
//! Problem files share most of their formulas, each problem under its own declarations. So a formula is checked
//! once, and what it requires of a signature is remembered. The requirements of a whole included file are
//! remembered too, and a further problem pays only for the file's symbols. Input without types costs nothing.

mod checker;
mod declarations;
mod interpreted;
mod message;
mod signature;
mod types;
mod unit;

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use self::interpreted::needs_types;
use self::signature::{Requirement, Signature, Typing};
use self::types::Types;
use self::unit::check_unit;
use crate::error::Error;
use crate::formula::FormulaId;
use crate::omission::Omission;
use crate::sources::{Expansion, length, ranges_of};
use crate::symbol::Symbol;
use crate::theory::{Theory, units_of};
use crate::unit::{Role, Unit, UnitId};

/// Shorter ranges of units are not remembered as a whole, since their formulas are as quick to go through.
const LONG_RANGE: usize = 32;

/// What is kept from one check to the next.
#[derive(Clone, Default)]
pub(crate) struct Sorts {
    /// Whether an ill-typed premise is left out, where otherwise it is an error.
    skips_ill_typed: bool,
    types: Types,
    typed: TypedFormulas,
    /// The signature of problem files. It is empty between two of them.
    scratch: Signature,
    by_formula: FxHashMap<FormulaId, Box<[Requirement]>>,
    /// A range that has been met only once has no summary yet, since most are never met again.
    by_range: FxHashMap<(Range<u32>, Pass), Option<Summary>>,
    /// The unit that stands for a written one, for each formula that this has been read as.
    stand_ins: FxHashMap<(UnitId, FormulaId), UnitId>,
    warned: FxHashSet<UnitId>,
}

/// The signature of the first `length` units of a library. It is brought up to date when it is needed.
#[derive(Clone, Default)]
pub(crate) struct LibrarySignature {
    signature: Signature,
    length: usize,
}

impl LibrarySignature {
    /// The units that gave the symbols their types.
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.signature.units()
    }
}

/// Units whose sorts are right.
pub(crate) struct WellSorted {
    pub expansion: Expansion,
    /// The first premise that was left out because it is ill typed.
    pub skipped: Option<Omission>,
}

/// Which units a walk looks at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Declarations,
    Formulas,
    Both,
}

/// The outcome of a pass over a range of units.
#[derive(Clone)]
struct Summary {
    requirements: Box<[Requirement]>,
    changes: Box<[Change]>,
}

/// A written unit, and the one that stands for it. There is none if it is left out.
type Change = (UnitId, Option<UnitId>);

impl Theory {
    /// From now on an ill-typed premise is left out with a warning, where otherwise it is an error. Its problem
    /// can still be proved, but has an [`Theory::omission`]. An ill-typed conjecture or declaration stays an error.
    pub fn skip_ill_typed_premises(&mut self) {
        self.sorts.skips_ill_typed = true;
    }

    /// Checks a problem file. Its declarations hold throughout, wherever they stand.
    pub(crate) fn check_problem_sorts(
        &mut self,
        expansion: Expansion,
    ) -> Result<WellSorted, Error> {
        let mut signature = std::mem::take(&mut self.sorts.scratch);
        let checked = match self.has_types(&expansion) {
            true => self.check_sorts(
                &mut signature,
                &expansion,
                &[Pass::Declarations, Pass::Formulas],
                true,
            ),
            false => Ok(WellSorted { expansion, skipped: None }),
        };
        signature.return_to(0);
        self.sorts.scratch = signature;
        checked
    }

    /// Checks a library. Its goals see only what precedes them, so a declaration must precede the symbol's uses.
    pub(crate) fn check_library_sorts(
        &mut self,
        expansion: Expansion,
    ) -> Result<(WellSorted, LibrarySignature), Error> {
        let mut signature = Signature::default();
        if !self.has_types(&expansion) {
            return Ok((WellSorted { expansion, skipped: None }, LibrarySignature::default()));
        }
        let checked = self.check_sorts(&mut signature, &expansion, &[Pass::Both], false)?;
        let length = length(&checked.expansion);
        Ok((checked, LibrarySignature { signature, length }))
    }

    /// Checks units that follow the library, and leaves the library's signature as it was.
    pub(crate) fn check_sorts_after_library(
        &mut self,
        own: Expansion,
    ) -> Result<WellSorted, Error> {
        let Some(last) = self.libraries.len().checked_sub(1) else {
            return self.check_problem_sorts(own);
        };
        let library = self.libraries[last].expansion.clone();
        if !self.has_types(&library) && !self.has_types(&own) {
            return Ok(WellSorted { expansion: own, skipped: None });
        }
        let LibrarySignature { mut signature, length: known } =
            std::mem::take(&mut self.libraries[last].signature);
        let added = library
            .iter()
            .cloned()
            .flatten()
            .skip(known)
            .filter(|&unit| !self.is_retracted(UnitId(unit)));
        let added = ranges_of(added);
        let passes = [Pass::Declarations, Pass::Formulas];
        self.check_sorts(&mut signature, &added, &passes, false)?;
        let mark = signature.mark();
        let checked = self.check_sorts(&mut signature, &own, &passes, false);
        signature.return_to(mark);
        self.libraries[last].signature = LibrarySignature { signature, length: length(&library) };
        checked
    }

    fn has_types(&mut self, expansion: &Expansion) -> bool {
        let mut typed = std::mem::take(&mut self.sorts.typed);
        typed.update(self);
        let has_types = typed.has_any
            && units_of(expansion)
                .any(|unit| typed.formulas.contains(self.unit(unit).formula.index()));
        self.sorts.typed = typed;
        has_types
    }

    fn check_sorts(
        &mut self,
        signature: &mut Signature,
        expansion: &Expansion,
        passes: &[Pass],
        remembers: bool,
    ) -> Result<WellSorted, Error> {
        let mut sorts = std::mem::take(&mut self.sorts);
        let mut walk = Walk {
            theory: self,
            sorts: &mut sorts,
            signature,
            remembers,
            requirements: Vec::new(),
            changes: Vec::new(),
            skipped: None,
        };
        let ending = (passes.iter())
            .try_for_each(|&pass| expansion.iter().try_for_each(|range| walk.range(range, pass)));
        let Walk { changes, skipped, .. } = walk;
        self.sorts = sorts;
        ending.map(|()| WellSorted { expansion: with_changes(expansion, changes), skipped })
    }
}

/// The formulas that make a check necessary: the typed ones, and those with arithmetic or `$ite`.
#[derive(Clone, Default)]
struct TypedFormulas {
    symbols: FixedBitSet,
    formulas: FixedBitSet,
    has_any_symbol: bool,
    has_any: bool,
}

impl TypedFormulas {
    fn update(&mut self, theory: &Theory) {
        let (symbols, formulas) = (
            self.symbols.len()..theory.symbols().count(),
            self.formulas.len()..theory.formula_count(),
        );
        self.symbols.grow(symbols.end);
        self.formulas.grow(formulas.end);
        for index in
            symbols.filter(|&index| needs_types(theory.symbols().spelling(Symbol(index as u32))))
        {
            self.symbols.insert(index);
            self.has_any_symbol = true;
        }
        for formula in formulas.map(FormulaId::from_index) {
            let mut symbols = theory.term(formula).symbols();
            if theory.language(formula).is_typed()
                || self.has_any_symbol && symbols.any(|it| self.symbols.contains(it.index()))
            {
                self.formulas.insert(formula.index());
                self.has_any = true;
            }
        }
    }
}

/// One check of some units.
struct Walk<'a> {
    theory: &'a mut Theory,
    sorts: &'a mut Sorts,
    signature: &'a mut Signature,
    /// Whether these units may be met again, so that remembering them pays.
    remembers: bool,
    /// The requirements of the last unit.
    requirements: Vec<Requirement>,
    changes: Vec<Change>,
    skipped: Option<Omission>,
}

impl Walk<'_> {
    fn range(&mut self, range: &Range<u32>, pass: Pass) -> Result<(), Error> {
        let (key, mut gathered) = ((range.clone(), pass), None);
        if self.remembers && range.len() >= LONG_RANGE {
            match self.sorts.by_range.get(&key) {
                Some(Some(summary))
                    if self.signature.meet(summary.requirements.iter().copied()) =>
                {
                    self.changes.extend(&summary.changes);
                    return Ok(());
                }
                Some(_) => gathered = Some(Vec::new()),
                None => drop(self.sorts.by_range.insert(key.clone(), None)),
            }
        }
        let earlier_changes = self.changes.len();
        for unit in range.clone().map(UnitId) {
            let role = self.theory.unit(unit).role;
            let other_pass = if role == Role::Type { Pass::Formulas } else { Pass::Declarations };
            if pass != other_pass && role != Role::Interpretation {
                self.unit(unit)?;
                gathered.iter_mut().for_each(|gathered| gathered.extend(&self.requirements));
            }
        }
        // A unit that was left out might be well typed in another problem.
        let changes = &self.changes[earlier_changes..];
        if let Some(gathered) = gathered.filter(|_| changes.iter().all(|(_, new)| new.is_some())) {
            self.sorts.by_range.insert(
                key,
                Some(Summary { requirements: distinct(gathered), changes: changes.into() }),
            );
        }
        Ok(())
    }

    fn unit(&mut self, id: UnitId) -> Result<(), Error> {
        let unit = self.theory.unit(id);
        self.requirements.clear();
        if let Some(known) = self.sorts.by_formula.get(&unit.formula) {
            let own =
                |it: &Requirement| Requirement { typing: Typing { unit: id, ..it.typing }, ..*it };
            self.requirements.extend(known.iter().map(own));
            if self.signature.meet(self.requirements.iter().copied()) {
                return Ok(());
            }
            self.requirements.clear();
        }
        let mark = self.signature.mark();
        match check_unit(
            self.theory,
            &mut self.sorts.types,
            self.signature,
            id,
            &mut self.requirements,
        ) {
            Ok(None) if self.remembers => drop(
                self.sorts.by_formula.insert(unit.formula, distinct(self.requirements.clone())),
            ),
            Ok(None) => {}
            Ok(Some(formula)) => {
                let units = &mut self.theory.sources.units;
                let stand_in = self.sorts.stand_ins.entry((id, formula)).or_insert_with(|| {
                    units.push(Unit { formula, ..unit });
                    UnitId(units.len() as u32 - 1)
                });
                self.changes.push((id, Some(*stand_in)));
                self.theory.note_new_formulas();
            }
            Err(cause) => {
                self.signature.return_to(mark);
                self.refuse(id, &cause)?;
            }
        }
        Ok(())
    }

    fn refuse(&mut self, unit: UnitId, cause: &str) -> Result<(), Error> {
        let error = self
            .theory
            .error_at(unit, format!("type error in `{}`: {cause}", self.theory.name(unit)));
        if !self.sorts.skips_ill_typed || !self.theory.unit(unit).role.is_premise() {
            return Err(error);
        }
        let omission = Omission::new(unit, format!("{error}. The formula is left out"));
        if self.sorts.warned.insert(unit) {
            omission.warn();
        }
        self.skipped.get_or_insert(omission);
        self.changes.push((unit, None));
        Ok(())
    }
}

/// One requirement for each name: the first that asks for a declaration, or else the first. Those of well-typed units
/// agree on the type.
fn distinct(mut requirements: Vec<Requirement>) -> Box<[Requirement]> {
    requirements.sort_by_key(|it| (it.name, !it.typing.is_declared));
    requirements.dedup_by_key(|it| it.name);
    requirements.into()
}

fn with_changes(expansion: &Expansion, changes: Vec<Change>) -> Expansion {
    if changes.is_empty() {
        return expansion.clone();
    }
    let changes = FxHashMap::from_iter(changes);
    let units =
        units_of(expansion).filter_map(|unit| changes.get(&unit).copied().unwrap_or(Some(unit)));
    ranges_of(units.map(|unit| unit.0))
}
