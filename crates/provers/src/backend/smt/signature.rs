//! The sorts and symbols of a problem, and their declarations in SMT-LIB.

use std::fmt::{self, Write};

use indexmap::{IndexMap, IndexSet};
use premisa_tptp::{Head, Language, Operator, Symbol, SymbolKind, Term, Theory};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A type that is nested more deeply is not translated, so that sorts can be handled by plain recursion.
const DEEPEST_SORT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    Bool,
    Int,
    /// SMT-LIB has no rationals, so they are written as reals. The module `arithmetic` says when that is sound.
    Rat,
    Real,
    Individual,
    Declared(Symbol),
    /// The arguments and the result, which is no function.
    Function(Vec<Sort>, Box<Sort>),
}

impl Sort {
    pub fn function(mut arguments: Vec<Self>, result: Self) -> Self {
        match result {
            _ if arguments.is_empty() => result,
            Self::Function(further, result) => {
                arguments.extend(further);
                Self::Function(arguments, result)
            }
            _ => Self::Function(arguments, result.into()),
        }
    }

    /// The arguments, which are none unless it is a function, and the result.
    pub fn split(&self) -> (&[Self], &Self) {
        match self {
            Self::Function(arguments, result) => (arguments, result),
            _ => (&[], self),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => out.write_str("Bool"),
            Self::Int => out.write_str("Int"),
            Self::Rat | Self::Real => out.write_str("Real"),
            Self::Individual => out.write_str("Individual"),
            Self::Declared(symbol) => write!(out, "Sort{}", symbol.0),
            Self::Function(arguments, result) => write!(out, "(-> {} {result})", list(arguments)),
        }
    }
}

fn list(sorts: &[Sort]) -> String {
    sorts.iter().map(Sort::to_string).collect::<Vec<_>>().join(" ")
}

/// Collects declarations as the translation comes across symbols.
pub struct Signature<'a> {
    theory: &'a Theory,
    /// The types that the problem states.
    types: FxHashMap<Symbol, Term<'a>>,
    sorts: IndexSet<Symbol, FxBuildHasher>,
    symbols: IndexMap<Symbol, Sort, FxBuildHasher>,
    /// The commands that define arithmetic operations, in the order in which they are needed.
    definitions: IndexSet<String, FxBuildHasher>,
    has_numbers: bool,
    /// Whether the problem is in THF, where functions may be values.
    pub is_higher_order: bool,
    /// Whether the rationals may be taken for reals.
    admits_rationals: bool,
}

impl<'a> Signature<'a> {
    /// The signature of a theory that holds just one problem.
    pub fn of(theory: &'a Theory) -> Self {
        let typings = theory.formulas().map(|formula| theory.term(formula));
        let typings = typings.filter(|term| term.head() == Head::Operator(Operator::Typing));
        let is_higher_order = theory.formulas().any(|it| theory.language(it) == Language::Thf);
        let symbols = theory.symbols();
        let is_real = |symbol| match (symbols.kind(symbol), symbols.spelling(symbol)) {
            (SymbolKind::Number, numeral) => sort_of_numeral(numeral) == Sort::Real,
            (_, word) => matches!(word, "$real" | "$to_real"),
        };
        let has_reals = theory.formulas().any(|it| theory.term(it).symbols().any(is_real));
        Self {
            theory,
            types: typings.filter_map(|it| Some((it.symbols().next()?, it.last_child()))).collect(),
            sorts: IndexSet::default(),
            symbols: IndexMap::default(),
            definitions: IndexSet::default(),
            has_numbers: false,
            is_higher_order,
            admits_rationals: !has_reals && !is_higher_order,
        }
    }

    /// The sort for a TPTP type, unless the type is polymorphic or otherwise beyond SMT-LIB.
    pub fn sort(&mut self, tptp_type: Term<'_>) -> Option<Sort> {
        self.sort_within(tptp_type, DEEPEST_SORT)
    }

    fn sort_within(&mut self, mut tptp_type: Term<'_>, depth: usize) -> Option<Sort> {
        let (depth, mut arguments) = (depth.checked_sub(1)?, Vec::new());
        while tptp_type.head() == Head::Operator(Operator::Arrow) {
            let left = tptp_type.children().next()?;
            let is_product = left.head() == Head::Operator(Operator::Product);
            for argument in if is_product { left.children().collect() } else { vec![left] } {
                arguments.push(self.sort_within(argument, depth)?);
            }
            tptp_type = tptp_type.last_child();
        }
        let (Head::Symbol(symbol), [_]) = (tptp_type.head(), tptp_type.nodes()) else {
            return None;
        };
        let result = match self.theory.symbols().spelling(symbol) {
            "$o" => Sort::Bool,
            "$i" => Sort::Individual,
            "$int" => self.number(Sort::Int)?,
            "$rat" => self.number(Sort::Rat)?,
            "$real" => self.number(Sort::Real)?,
            defined if defined.starts_with('$') => return None,
            _ => {
                self.sorts.insert(symbol);
                Sort::Declared(symbol)
            }
        };
        Some(Sort::function(arguments, result))
    }

    /// Notes that a sort of numbers is used, unless it may not be.
    pub fn number(&mut self, sort: Sort) -> Option<Sort> {
        self.has_numbers = true;
        (sort != Sort::Rat || self.admits_rationals).then_some(sort)
    }

    /// The sort of an uninterpreted symbol. Without a declaration it takes individuals, and yields `result`.
    pub fn symbol(&mut self, symbol: Symbol, arity: usize, result: Sort) -> Option<Sort> {
        if !self.symbols.contains_key(&symbol) {
            let sort = match self.types.get(&symbol) {
                Some(&declared) => self.sort(declared)?,
                None => Sort::function(vec![Sort::Individual; arity], result),
            };
            self.symbols.insert(symbol, sort);
        }
        Some(self.symbols[&symbol].clone())
    }

    /// Adds a command to the preamble, unless it is there already.
    pub fn define(&mut self, command: String) {
        self.definitions.insert(command);
    }

    /// The logic, and all that must be declared before the assertions.
    pub fn preamble(&self) -> String {
        let order = if self.is_higher_order { "HO_" } else { "" };
        let theories = if self.has_numbers { "ALL" } else { "UF" };
        let mut out = format!("(set-logic {order}{theories})\n");
        for sort in self.sorts.iter().map(|&it| Sort::Declared(it)).chain([Sort::Individual]) {
            _ = writeln!(out, "(declare-sort {sort} 0)");
        }
        for (&symbol, sort) in &self.symbols {
            let (arguments, result) = sort.split();
            _ = writeln!(out, "(declare-fun {} ({}) {result})", Name(symbol), list(arguments));
        }
        let is_object =
            |it: &&Symbol| self.theory.symbols().kind(**it) == SymbolKind::DistinctObject;
        let objects: Vec<_> =
            self.symbols.keys().filter(is_object).map(|&it| Name(it).to_string()).collect();
        if objects.len() > 1 {
            _ = writeln!(out, "(assert (distinct {}))", objects.join(" "));
        }
        self.definitions.iter().for_each(|command| out.extend([command, "\n"]));
        out
    }
}

/// An uninterpreted symbol's name in SMT-LIB.
pub struct Name(pub Symbol);

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "f{}", self.0.0)
    }
}

pub fn sort_of_numeral(spelling: &str) -> Sort {
    match (spelling.contains('/'), spelling.contains(['.', 'e', 'E'])) {
        (true, _) => Sort::Rat,
        (_, true) => Sort::Real,
        _ => Sort::Int,
    }
}
