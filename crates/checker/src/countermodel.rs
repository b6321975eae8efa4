//! Shows a step false by a small finite model of its premises in which its conclusion fails.
//!
//! If the step introduces symbols, the conclusion must fail whatever they mean. So two searches take turns: one for a
//! model that defeats all meanings found so far, and one for a meaning that makes the conclusion true in that model.

use premisa_kernel::{Bank, Head, Id, Ids, Kernel, Meaning, Reader, Sort, Symbol};
use premisa_tptp::with_stack;
use rustc_hash::FxHashMap;

use crate::sat::{Answer, Solver};
use crate::shape::{parts, symbol};

/// The most elements that each sort gets.
const LARGEST_SIZE: usize = 6;

/// The values of symbols at tuples of elements. For a predicate, 1 is true. A tuple that is left out has 0.
type Table = FxHashMap<Id, usize>;

/// The size of a countermodel, if one is found. There is never one where a symbol or sort has a fixed meaning that
/// the kernel does not know.
pub(crate) fn find(
    kernel: &mut Kernel,
    solver: &mut Solver,
    (premises, conclusion): (&[Id], Id),
    introduced: &[Symbol],
) -> Option<usize> {
    let bank = &mut kernel.bank;
    let premise = bank.and(premises.iter().copied())?;
    let mut values = Vec::new();
    for part in parts(bank, &[premises, &[conclusion]].concat())? {
        match symbol(bank, part).map(|it| bank.signature(it).meaning) {
            _ if Reader::is_arithmetic(bank.sort(part)) => return None,
            Some(Meaning::Interpreted) => return None,
            Some(Meaning::Numeral | Meaning::Object) => values.push(part),
            _ => {}
        }
    }
    // With all its quantifiers in front, a conjunction of clauses would have far too many instances.
    let (premise, conclusion) = (bank.miniscope(premise, true)?, bank.miniscope(conclusion, true)?);
    let is_new = |symbol: Symbol| introduced.contains(&symbol);
    // A premise such as `1 != 2` has been simplified to `$true`, but its values must still exist.
    for size in bank.value_count().max(1)..=LARGEST_SIZE {
        let mut domain =
            Domain { size, elements: FxHashMap::default(), cells: FxHashMap::default() };
        let mut grounder = domain.grounder(&mut kernel.bank, &|_| false, None);
        let mut wanted = vec![grounder.formula(premise, &[])?];
        for (element, &value) in values.iter().enumerate() {
            wanted.push(grounder.term(value)?[element]);
        }
        let mut meaning = Table::default();
        loop {
            let mut grounder = domain.grounder(&mut kernel.bank, &is_new, Some(&meaning));
            wanted.push(!grounder.formula(conclusion, &[])?);
            let Some(model) = domain.satisfy(kernel, solver, &wanted)? else { break };
            let is_old = |symbol| !is_new(symbol);
            let mut grounder = domain.grounder(&mut kernel.bank, &is_old, Some(&model));
            // Evaluating the premises confirms the solver's answer.
            (grounder.formula(premise, &[])? == Id::TRUE).then_some(())?;
            let rescued = grounder.formula(conclusion, &[])?;
            match domain.satisfy(kernel, solver, &[rescued])? {
                Some(table) => meaning = table,
                None => return Some(size),
            }
        }
    }
    None
}

struct Domain {
    size: usize,
    elements: FxHashMap<Sort, Ids>,
    /// For each symbol at a tuple of elements, the atoms which say that it has each value.
    cells: FxHashMap<Id, Ids>,
}

impl Domain {
    fn grounder<'a>(
        &'a mut self,
        bank: &'a mut Bank,
        is_fixed: &'a dyn Fn(Symbol) -> bool,
        table: Option<&'a Table>,
    ) -> Grounder<'a> {
        Grounder { domain: self, bank, is_fixed, table, known: FxHashMap::default() }
    }

    /// A table under which all `formulas` hold, if there is one.
    fn satisfy(
        &self,
        kernel: &mut Kernel,
        solver: &mut Solver,
        formulas: &[Id],
    ) -> Option<Option<Table>> {
        let (bank, mut all) = (&mut kernel.bank, formulas.to_vec());
        for atoms in self.cells.values() {
            all.push(bank.or(atoms.iter().copied())?);
            for (position, &one) in atoms.iter().enumerate() {
                for &other in &atoms[..position] {
                    all.push(bank.or([!one, !other])?);
                }
            }
        }
        let all = bank.and(all)?;
        if let Answer::Proved(_) = solver.solve(kernel, &[], !all)? {
            return Some(None);
        }
        let holds = |atom: &Id| solver.is_true(atom.positive()) != atom.is_negated();
        let values = self.cells.iter().map(|(&cell, atoms)| (cell, atoms.iter().position(holds)));
        Some(Some(values.map(|(cell, value)| (cell, value.unwrap_or(0))).collect()))
    }
}

/// Turns first-order formulas into propositional ones about the cells.
struct Grounder<'a> {
    domain: &'a mut Domain,
    bank: &'a mut Bank,
    /// The symbols whose values come from `table`.
    is_fixed: &'a dyn Fn(Symbol) -> bool,
    table: Option<&'a Table>,
    known: FxHashMap<Id, Ids>,
}

impl Grounder<'_> {
    fn elements(&mut self, sort: Sort) -> Option<Ids> {
        if !self.domain.elements.contains_key(&sort) {
            let mut elements = Ids::new();
            for _ in 0..self.domain.size {
                let constant = self.bank.free_symbol(&[], sort);
                elements.push(self.bank.make(Head::Apply(constant), Ids::new())?);
            }
            self.domain.elements.insert(sort, elements);
        }
        self.domain.elements.get(&sort).cloned()
    }

    fn formula(&mut self, formula: Id, values: &[Id]) -> Option<Id> {
        self.bank.spend(1 + values.len() / 8)?;
        let (head, children) =
            (self.bank.head(formula), Ids::from_slice(self.bank.children(formula)));
        let positive = with_stack(|| match head {
            Head::And | Head::Iff => {
                let operands = children.iter().map(|&it| self.formula(it, values));
                let operands = operands.collect::<Option<_>>()?;
                self.bank.make(head, operands)
            }
            Head::Forall(sort) => {
                let elements = self.elements(sort)?.into_iter();
                let cases = elements.map(|it| self.formula(children[0], &[values, &[it]].concat()));
                let cases: Ids = cases.collect::<Option<_>>()?;
                self.bank.and(cases)
            }
            Head::Equal => {
                let mut side = |at: usize| {
                    self.bank.substitute(children[at], values).and_then(|it| self.term(it))
                };
                let pairs = side(0)?.into_iter().zip(side(1)?);
                let cases: Ids =
                    pairs.map(|it| self.bank.and([it.0, it.1])).collect::<Option<_>>()?;
                self.bank.or(cases)
            }
            _ => {
                let atom = self.bank.substitute(formula.positive(), values)?;
                Some(self.term(atom)?[1])
            }
        })?;
        Some(positive.negated_if(formula.is_negated()))
    }

    /// For each value, when a closed term or atom has it.
    fn term(&mut self, term: Id) -> Option<Ids> {
        if let Some(known) = self.known.get(&term) {
            return Some(known.clone());
        }
        let (sort, head) = (self.bank.sort(term), self.bank.head(term));
        if sort != Sort::FORMULA && self.elements(sort)?.contains(&term) {
            let elements = self.elements(sort)?.into_iter();
            return Some(elements.map(|it| Id::TRUE.negated_if(it != term)).collect());
        }
        let mut tuples = vec![(Id::TRUE, Ids::new())];
        for argument in Ids::from_slice(self.bank.children(term)) {
            let cases = with_stack(|| self.term(argument))?;
            let elements = self.elements(self.bank.sort(argument))?;
            for (condition, tuple) in std::mem::take(&mut tuples) {
                for (&case, &element) in cases.iter().zip(&elements).filter(|it| *it.0 != Id::FALSE)
                {
                    self.bank.spend(1 + tuple.len())?;
                    let longer = tuple.iter().copied().chain([element]).collect();
                    tuples.push((self.bank.and([condition, case])?, longer));
                }
            }
        }
        let mut ways = vec![Ids::new(); if sort == Sort::FORMULA { 2 } else { self.domain.size }];
        for (condition, tuple) in tuples {
            let cell = self.bank.make(head, tuple)?;
            for (way, atom) in ways.iter_mut().zip(self.cell(cell)?) {
                way.push(self.bank.and([condition, atom])?);
            }
        }
        let cases: Ids = ways.into_iter().map(|it| self.bank.or(it)).collect::<Option<_>>()?;
        self.known.insert(term, cases.clone());
        Some(cases)
    }

    fn cell(&mut self, cell: Id) -> Option<Ids> {
        let atoms: Ids = match self.bank.sort(cell) {
            Sort::FORMULA => Ids::from_slice(&[!cell, cell]),
            sort => (self.elements(sort)?.iter().map(|&it| self.bank.equal(cell, it)))
                .collect::<Option<_>>()?,
        };
        if let Some(table) =
            self.table.filter(|_| symbol(self.bank, cell).is_some_and(self.is_fixed))
        {
            let value = table.get(&cell).copied().unwrap_or(0);
            return Some((0..atoms.len()).map(|it| Id::TRUE.negated_if(it != value)).collect());
        }
        self.domain.cells.insert(cell, atoms.clone());
        Some(atoms)
    }
}
