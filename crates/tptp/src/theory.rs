//! The theory: every formula, unit and problem that has been read.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::arity::Arities;
use crate::declarations::Declarers;
use crate::error::Error;
use crate::formula::{ContentHash, Formula, FormulaId, Language, Traits};
use crate::library::Library;
use crate::print::{Naming, write_term};
use crate::problem::Problem;
use crate::sorts::Sorts;
use crate::sources::{Expansion, Sources};
use crate::symbol::{Symbols, quote_name};
use crate::term::Term;
use crate::unit::{Role, Unit, UnitId};

/// Formulas with names, roles, types and order, and the problems that they pose.
///
/// It is filled from problem files ([`Theory::load_problem`]) or from a library ([`Theory::load_library`]). The
/// library can then grow ([`Theory::add_premises`]) and shrink ([`Theory::retract`]), and be asked further questions
/// ([`Theory::load_query`]). Formulas are shared by content. The number of a formula, unit, symbol or problem stays
/// valid as long as the theory lives.
#[derive(Clone, Default)]
pub struct Theory {
    pub(crate) sources: Sources,
    pub(crate) problems: Vec<Problem>,
    pub(crate) libraries: Vec<Library>,
    pub(crate) declarers: Declarers,
    /// The library's conjectures that have been proved.
    pub(crate) admitted: FixedBitSet,
    /// The units that have been withdrawn from the library.
    pub(crate) retracted: FixedBitSet,
    /// The library's theorems that have been shown false.
    pub(crate) refuted: FixedBitSet,
    pub(crate) sorts: Sorts,
    arities: Arities,
    derived: Vec<Derived>,
}

/// What is worked out for a formula only when someone asks.
#[derive(Clone, Default)]
struct Derived {
    hash: OnceLock<ContentHash>,
    traits: OnceLock<Traits>,
}

impl Theory {
    /// An empty theory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for includes in `root` too: after the including file's folder, and before `$TPTP`.
    pub fn add_include_root(&mut self, root: PathBuf) {
        self.sources.add_include_root(root);
    }

    /// Reads the units of a file and of its includes, without making a problem of them. Sorts are not checked,
    /// since a file of axioms may rely on the declarations of another.
    pub fn load_units(&mut self, path: &Path) -> Result<Vec<UnitId>, Error> {
        let expansion = self.expand(path, None)?;
        self.check_arities(&expansion)?;
        Ok(units_of(&expansion).collect())
    }

    /// Parses `text` and its includes, and checks only the syntax. This suits the output of provers and single
    /// formulas, whose symbols are declared elsewhere. `origin` stands for the file. No problem is made.
    pub fn parse_units(&mut self, origin: &Path, text: &[u8]) -> Result<Vec<UnitId>, Error> {
        Ok(units_of(&self.expand(origin, Some(text))?).collect())
    }

    /// Like [`Theory::expand`] for the user's input, so it warns of what will be ignored.
    pub(crate) fn read(&mut self, path: &Path, text: Option<&[u8]>) -> Result<Expansion, Error> {
        let first_new = self.units().len();
        let expansion = self.expand(path, text)?;
        self.warn_of_omission(&expansion, first_new);
        // TPTP allows an empty file, but it is more often what a failed export leaves.
        if text.is_none() && expansion.is_empty() {
            tracing::warn!("{}: the file holds no formula", path.display());
        }
        Ok(expansion)
    }

    /// Parses `text`, or else the file at `path`, with its includes.
    pub(crate) fn expand(&mut self, path: &Path, text: Option<&[u8]>) -> Result<Expansion, Error> {
        let known_units = self.units().len();
        let expansion = match text {
            Some(text) => self.sources.expand_text(path, text),
            None => self.sources.expand_file(path),
        };
        self.note_new_formulas();
        for (index, unit) in self.sources.units.iter().enumerate().skip(known_units) {
            let declared = || self.term(unit.formula).symbols().next();
            if let Some(declared) = (unit.role == Role::Type).then(declared).flatten() {
                self.declarers.entry(declared).or_default().push(index as u32);
            }
        }
        expansion
    }

    pub(crate) fn note_new_formulas(&mut self) {
        self.derived.resize_with(self.formula_count(), Derived::default);
    }

    pub(crate) fn check_arities(&mut self, expansion: &Expansion) -> Result<(), Error> {
        let mut arities = std::mem::take(&mut self.arities);
        let checked =
            arities.check(self, units_of(expansion).filter(|&unit| !self.is_retracted(unit)));
        self.arities = arities;
        checked
    }

    /// The symbol table.
    pub fn symbols(&self) -> &Symbols {
        &self.sources.tables.symbols
    }

    /// The number of different formulas.
    pub fn formula_count(&self) -> usize {
        self.sources.tables.formulas.len()
    }

    /// Every formula.
    pub fn formulas(&self) -> impl ExactSizeIterator<Item = FormulaId> + use<> {
        (0..self.formula_count() as u32).map(FormulaId)
    }

    fn formula(&self, formula: FormulaId) -> &Formula {
        &self.sources.tables.formulas[formula.index()]
    }

    /// The formula with this structure, if one has been read.
    pub fn find_formula(&self, language: Language, term: Term<'_>) -> Option<FormulaId> {
        let formula = Formula { language, nodes: term.nodes().into() };
        self.sources.tables.formulas.get_index_of(&formula).map(FormulaId::from_index)
    }

    /// The formula's structure.
    pub fn term(&self, formula: FormulaId) -> Term<'_> {
        self.formula(formula).term()
    }

    /// The language that the formula was written in.
    pub fn language(&self, formula: FormulaId) -> Language {
        self.formula(formula).language
    }

    /// The formula's identity across runs.
    pub fn content_hash(&self, formula: FormulaId) -> ContentHash {
        *self.derived[formula.index()]
            .hash
            .get_or_init(|| self.formula(formula).content_hash(self.symbols()))
    }

    /// What the formula asks of a prover.
    pub fn traits(&self, formula: FormulaId) -> Traits {
        *self.derived[formula.index()]
            .traits
            .get_or_init(|| self.formula(formula).traits(self.symbols()))
    }

    /// Appends the formula's text, in its own language.
    pub fn write_formula(&self, out: &mut String, formula: FormulaId, naming: Naming) {
        write_term(out, self.symbols(), self.term(formula), self.language(formula), naming);
    }

    /// Every unit, in the order of reading.
    pub fn units(&self) -> impl ExactSizeIterator<Item = UnitId> + use<> {
        (0..self.sources.units.len() as u32).map(UnitId)
    }

    /// A unit's formula, role and line.
    #[inline]
    pub fn unit(&self, unit: UnitId) -> Unit {
        self.sources.units[unit.0 as usize]
    }

    /// A unit's name, without TPTP's quotes.
    pub fn name(&self, unit: UnitId) -> &str {
        &self.sources.tables.names[self.unit(unit).name as usize]
    }

    /// What follows the hyphen in a role such as `type-datatype`.
    pub fn subrole(&self, unit: UnitId) -> Option<&str> {
        Some(&self.sources.tables.subroles[self.unit(unit).subrole?.get() as usize - 1])
    }

    /// The file in which a unit stands.
    pub fn path(&self, unit: UnitId) -> &Path {
        &self.sources.paths[self.unit(unit).source as usize]
    }

    /// Appends a unit as one line, with the user's names and the given role.
    pub fn write_unit(&self, out: &mut String, unit: UnitId, role: Role) {
        self.write_unit_as(out, unit, role.name());
    }

    /// Appends a unit as one line, with the user's names and its own role and sub-role.
    pub fn write_whole_unit(&self, out: &mut String, unit: UnitId) {
        let role = self.unit(unit).role;
        match self.subrole(unit) {
            Some(subrole) => self.write_unit_as(out, unit, &format!("{}-{subrole}", role.name())),
            None => self.write_unit(out, unit, role),
        }
    }

    fn write_unit_as(&self, out: &mut String, unit: UnitId, role: &str) {
        let formula = self.unit(unit).formula;
        out.extend([
            self.language(formula).keyword(),
            "(",
            &quote_name(self.name(unit)),
            ", ",
            role,
            ", ",
        ]);
        self.write_formula(out, formula, Naming::User);
        out.push_str(").\n");
    }

    /// A unit's name and place, for a message about another unit.
    pub(crate) fn cite(&self, unit: UnitId) -> String {
        format!("`{}` ({}:{})", self.name(unit), self.path(unit).display(), self.unit(unit).line)
    }

    pub(crate) fn error_at(&self, unit: UnitId, message: String) -> Error {
        Error::on_line(self.path(unit), self.unit(unit).line as usize, message)
    }
}

pub(crate) fn units_of(expansion: &Expansion) -> impl Iterator<Item = UnitId> + Clone {
    expansion.iter().cloned().flatten().map(UnitId)
}
