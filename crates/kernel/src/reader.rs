//! Reads parsed TPTP into the bank: CNF, FOF, TF0, and THF that is TF0 in another notation.
//!
//! Anything else, and anything ill-sorted, gives `None`. Arithmetic is read, as if it were uninterpreted.

use std::borrow::Cow;

use premisa_tptp::{
    Binder, FormulaId, Language, Numeral, Operator, SymbolKind, Term, Theory, with_stack,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::bank::{Bank, Head, Id, Ids, Meaning, Sort, Symbol};

type Sorts = SmallVec<[Sort; 4]>;
type Syntax = premisa_tptp::Head;

const BUILT_IN_SORTS: [&str; 5] = ["$o", "$i", "$int", "$rat", "$real"];
const INTEGER: Sort = Sort(2);
const RATIONAL: Sort = Sort(3);
const REAL: Sort = Sort(4);

/// Knows which symbol and sort each spelling stands for, across theories.
pub struct Reader<'a> {
    sorts: FxHashMap<&'a str, Sort>,
    /// The sorts of a symbol's arguments and then of its result, or `None` for a type outside TF0.
    declarations: FxHashMap<&'a str, Option<Sorts>>,
    /// By spelling and the sorts of the arguments, followed by that of the result where its use tells it.
    symbols: FxHashMap<(Cow<'a, str>, Sorts), Symbol>,
    spellings: FxHashMap<Symbol, &'a str>,
    /// The spellings of the problem's symbols.
    pub(crate) given: FxHashSet<&'a str>,
}

impl Default for Reader<'_> {
    fn default() -> Self {
        Self {
            sorts: BUILT_IN_SORTS.into_iter().zip((0..).map(Sort)).collect(),
            declarations: FxHashMap::default(),
            symbols: FxHashMap::default(),
            spellings: FxHashMap::default(),
            given: FxHashSet::default(),
        }
    }
}

impl<'a> Reader<'a> {
    /// Makes a spelling stand for a sort.
    pub fn name_sort(&mut self, spelling: &'a str, sort: Sort) {
        self.sorts.insert(spelling, sort);
    }

    /// Makes a spelling stand for a symbol.
    pub fn name_symbol(&mut self, bank: &Bank, spelling: &'a str, symbol: Symbol) {
        let signature = bank.signature(symbol);
        let mut usage = signature.arguments.clone();
        usage.extend((signature.result == Sort::FORMULA).then_some(Sort::FORMULA));
        self.symbols.insert((spelling.into(), usage), symbol);
    }

    /// The spelling of a symbol that has been read.
    pub fn spelling(&self, symbol: Symbol) -> Option<&'a str> {
        self.spellings.get(&symbol).copied()
    }

    /// The spelling of a sort.
    pub fn sort_spelling(&self, sort: Sort) -> Option<&'a str> {
        self.sorts.iter().find(|it| *it.1 == sort).map(|it| *it.0)
    }

    /// Whether a sort is one of TPTP's sorts of numbers.
    pub fn is_arithmetic(sort: Sort) -> bool {
        (INTEGER..=REAL).contains(&sort)
    }

    /// Takes note of a type declaration, unless its symbol has one.
    pub fn declare(&mut self, theory: &'a Theory, declaration: FormulaId) {
        let term = theory.term(declaration);
        if term.head() == Syntax::Operator(Operator::Typing)
            && let Some(symbol) = term.symbols().next()
        {
            let sorts = self.function_type(theory, term.last_child());
            self.declarations.entry(theory.symbols().spelling(symbol)).or_insert(sorts);
        }
    }

    fn function_type(&mut self, theory: &'a Theory, mut rest: Term<'_>) -> Option<Sorts> {
        let mut sorts = Vec::new();
        while rest.head() == Syntax::Operator(Operator::Arrow) {
            match rest.children().next()? {
                all if all.head() == Syntax::Operator(Operator::Product) => {
                    sorts.extend(all.children());
                }
                one => sorts.push(one),
            }
            rest = rest.last_child();
        }
        sorts.into_iter().chain([rest]).map(|sort| self.sort(theory, sort)).collect()
    }

    fn sort(&mut self, theory: &'a Theory, term: Term<'_>) -> Option<Sort> {
        let (Syntax::Symbol(symbol), 1) = (term.head(), term.nodes().len()) else { return None };
        let (spelling, next) = (theory.symbols().spelling(symbol), Sort(self.sorts.len() as u32));
        (!spelling.starts_with('$') || BUILT_IN_SORTS.contains(&spelling))
            .then(|| *self.sorts.entry(spelling).or_insert(next))
    }

    /// Reads a closed formula.
    pub fn read(&mut self, bank: &mut Bank, theory: &'a Theory, formula: FormulaId) -> Option<Id> {
        self.read_term(bank, theory, theory.term(formula), theory.language(formula))
    }

    /// Reads a closed formula over the symbols of `theory`.
    pub fn read_term(
        &mut self,
        bank: &mut Bank,
        theory: &'a Theory,
        term: Term<'_>,
        language: Language,
    ) -> Option<Id> {
        let is_typed = language.is_typed();
        // E declares no Skolem symbols. A first reading learns their sorts from their places, and a second guesses.
        [None, None, Some(Sort::INDIVIDUAL)].into_iter().skip(2 * usize::from(!is_typed)).find_map(
            |guess| {
                let scope = Vec::new();
                let mut reading = Reading { reader: self, bank, theory, is_typed, guess, scope };
                reading.read(term, Some(Sort::FORMULA))
            },
        )
    }
}

struct Reading<'r, 'a> {
    reader: &'r mut Reader<'a>,
    bank: &'r mut Bank,
    theory: &'a Theory,
    is_typed: bool,
    /// The sort of an undeclared function whose place does not tell.
    guess: Option<Sort>,
    /// The sorts of the bound variables, outermost first.
    scope: Vec<Sort>,
}

impl<'a> Reading<'_, 'a> {
    /// Reads operands, also those after one that fails. Where `wanted` does not tell an operand's sort, it is taken to
    /// be that of another.
    fn all<'t>(
        &mut self,
        terms: impl Iterator<Item = Term<'t>> + Clone,
        wanted: impl Fn(usize) -> Option<Sort>,
    ) -> Option<Ids> {
        let read = terms.clone().enumerate().map(|(at, term)| self.read(term, wanted(at)));
        let read: SmallVec<[_; 4]> = with_stack(|| read.collect());
        let other = read.iter().flatten().next().map(|&it| self.bank.sort(it));
        let is_flat = |term: Term<'_>| term.children().all(|it| it.nodes().len() == 1);
        let again = |(id, term): (Option<Id>, _)| {
            id.or_else(|| {
                self.read(term, Some(other.filter(|&it| it != Sort::FORMULA && is_flat(term))?))
            })
        };
        read.into_iter().zip(terms).map(again).collect()
    }

    fn read(&mut self, term: Term<'_>, wanted: Option<Sort>) -> Option<Id> {
        let id = match term.head() {
            Syntax::Variable(level) if term.nodes().len() == 1 => {
                let sort = *self.scope.get(level as usize)?;
                self.bank.variable(self.scope.len() as u32 - 1 - level, sort)?
            }
            Syntax::Symbol(symbol) => self.application(symbol, term.children(), wanted)?,
            Syntax::Operator(Operator::Apply) => {
                let function = term.children().next().filter(|it| it.nodes().len() == 1)?;
                let Syntax::Symbol(symbol) = function.head() else { return None };
                self.application(symbol, term.children().skip(1), wanted)?
            }
            Syntax::Operator(operator) => {
                let wanted = (operator != Operator::Equal).then_some(Sort::FORMULA);
                let operands = self.all(term.children(), |_| wanted)?;
                self.connect(operator, operands)?
            }
            Syntax::Binder(binder @ (Binder::Forall | Binder::Implicit | Binder::Exists)) => {
                let sort = match term.children().count() {
                    1 => Sort::INDIVIDUAL,
                    _ => self.reader.sort(self.theory, term.children().next()?)?,
                };
                self.scope.push(sort);
                let body = with_stack(|| self.read(term.last_child(), Some(Sort::FORMULA)));
                self.scope.pop();
                let is_dual = binder == Binder::Exists;
                self.bank.forall(sort, body?.negated_if(is_dual))?.negated_if(is_dual)
            }
            _ => return None,
        };
        ((wanted == Some(Sort::FORMULA)) == (self.bank.sort(id) == Sort::FORMULA)).then_some(id)
    }

    fn connect(&mut self, operator: Operator, operands: Ids) -> Option<Id> {
        let bank = &mut *self.bank;
        Some(match (operator, &*operands) {
            (Operator::True, []) => Id::TRUE,
            (Operator::False, []) => Id::FALSE,
            (Operator::Not, &[operand]) => !operand,
            (Operator::And, _) => bank.and(operands)?,
            (Operator::Nand, _) => !bank.and(operands)?,
            (Operator::Or, _) => bank.or(operands)?,
            (Operator::Nor, _) => !bank.or(operands)?,
            (Operator::Implies, &[left, right]) => bank.or([!left, right])?,
            (Operator::ImpliedBy, &[left, right]) => bank.or([left, !right])?,
            (Operator::Iff, _) => bank.make(Head::Iff, operands)?,
            (Operator::Xor, _) => !bank.make(Head::Iff, operands)?,
            (Operator::Equal, _) => bank.make(Head::Equal, operands)?,
            _ => return None,
        })
    }

    fn application<'t>(
        &mut self,
        symbol: premisa_tptp::Symbol,
        arguments: impl Iterator<Item = Term<'t>> + Clone,
        wanted: Option<Sort>,
    ) -> Option<Id> {
        let symbols = self.theory.symbols();
        let (spelling, kind) = (symbols.spelling(symbol), symbols.kind(symbol));
        let declared = self.reader.declarations.get(spelling).cloned().flatten();
        let arguments = self.all(arguments, |at| declared.as_ref()?.get(at).copied())?;
        let mut usage: Sorts = arguments.iter().map(|&it| self.bank.sort(it)).collect();
        usage.extend(wanted.filter(|&it| it == Sort::FORMULA));
        let key = match (kind, spelling) {
            (SymbolKind::Defined, "$distinct") => return self.pairwise_different(&arguments),
            // A prover adds these literals to track answers, and counts a clause of them as empty.
            (SymbolKind::Defined, "$answer") if !self.reader.given.contains(spelling) => {
                return Some(Id::FALSE);
            }
            (SymbolKind::Number, _) => {
                let sort = match spelling {
                    _ if !self.is_typed => Sort::INDIVIDUAL,
                    _ if spelling.contains('/') => RATIONAL,
                    _ if spelling.contains(['.', 'e', 'E']) => REAL,
                    _ => INTEGER,
                };
                (Numeral::parse(spelling)?.to_string().into(), smallvec![sort])
            }
            _ => (spelling.into(), usage),
        };
        let symbol = match self.reader.symbols.get(&key) {
            Some(&known) => known,
            None => {
                let new = self.new_symbol(spelling, kind, key.1.clone(), wanted)?;
                self.reader.spellings.insert(new, spelling);
                *self.reader.symbols.entry(key).or_insert(new)
            }
        };
        self.bank.make(Head::Apply(symbol), arguments)
    }

    fn new_symbol(
        &mut self,
        spelling: &str,
        kind: SymbolKind,
        mut sorts: Sorts,
        wanted: Option<Sort>,
    ) -> Option<Symbol> {
        let meaning = match kind {
            SymbolKind::Plain if self.reader.given.contains(spelling) => Meaning::Given,
            SymbolKind::Plain => Meaning::Free,
            SymbolKind::Number => Meaning::Numeral,
            SymbolKind::DistinctObject => Meaning::Object,
            SymbolKind::Defined | SymbolKind::System => Meaning::Interpreted,
        };
        match (self.reader.declarations.get(spelling), meaning, spelling) {
            (Some(declared), Meaning::Given | Meaning::Free, _) => sorts = declared.clone()?,
            (_, Meaning::Numeral, _) => {}
            _ if wanted == Some(Sort::FORMULA) => {}
            (_, Meaning::Free, _) => sorts.push(wanted.or(self.guess)?),
            (_, Meaning::Given | Meaning::Object, _) => sorts.push(Sort::INDIVIDUAL),
            (.., "$to_int") => sorts.push(INTEGER),
            (.., "$to_real") => sorts.push(REAL),
            (.., "$to_rat") => sorts.push(RATIONAL),
            (.., "$quotient") if sorts.first() == Some(&INTEGER) => sorts.push(RATIONAL),
            _ => sorts.push(*sorts.first()?),
        }
        let (&result, arguments) = sorts.split_last()?;
        Some(self.bank.add_symbol(arguments, result, meaning))
    }

    fn pairwise_different(&mut self, terms: &[Id]) -> Option<Id> {
        let mut pairs = Ids::new();
        for (position, &left) in terms.iter().enumerate() {
            for &right in &terms[..position] {
                self.bank.spend(1)?;
                pairs.push(!self.bank.equal(left, right)?);
            }
        }
        self.bank.and(pairs)
    }
}
