//! A formula's clauses, in a form that depends on no attempt and that an attempt loads in one pass.
//!
//! The formulas on the way to the clauses are not kept. A proof that needs them makes them again.

use premisa_tptp::Theory;
use premisa_tptp::limits::MAX_NESTING;

use super::Statement;
use super::formula::{Cell, Formula, Local, Reader};
use super::naming::{Definition, Namer};
use super::normal_form::{Allowance, Skolemizer, distribute, negation_normal};
use super::profile::Polarity;
use crate::clause::Literal;
use crate::table::{Table, hash};
use crate::terms::Term;

/// A formula is too large if its clausification takes this many nodes, plus `GROWTH` for each of its own.
const ALLOWANCE: usize = 4_000_000;
const GROWTH: usize = 16;
const STACK_BYTES_A_LEVEL: usize = 4096;

/// The statement itself, which is part 0, or the definition of a name.
pub(crate) struct Part {
    /// The statement with names in the place of subformulas, or the definition.
    pub start: Formula,
    /// The symbol that it defines.
    pub defines: Option<u32>,
    pub negation_normal: Formula,
    pub skolemized: Formula,
    pub skolem_symbols: std::ops::Range<u32>,
}

/// The formulas between a statement and its clauses.
pub(crate) struct Stages {
    pub locals: Vec<Local>,
    /// The statement with fewer connectives and no truth values, if any subformula has been named.
    pub simplified: Option<Formula>,
    pub parts: Vec<Part>,
    allowance: Allowance,
}

/// Calls `use_them` on a stack that lets it recurse over the stages. `None` means that they are too large.
pub(crate) fn with_stages<T>(
    theory: &Theory,
    statement: &Statement,
    naming: u32,
    use_them: impl FnOnce(Stages) -> Option<T>,
) -> Option<T> {
    let size: usize = statement.formulas.iter().map(|&it| theory.term(it).nodes().len()).sum();
    let stack = (size.min(2 * MAX_NESTING) + 32) * STACK_BYTES_A_LEVEL;
    stacker::maybe_grow(stack, stack, || use_them(Stages::of(theory, statement, naming, size)?))
}

impl Stages {
    fn of(theory: &Theory, statement: &Statement, naming: u32, size: usize) -> Option<Self> {
        let mut reader = Reader::new(theory.symbols());
        let formulas = statement.formulas.iter().map(|&it| reader.formula(theory.term(it)));
        let formula = Formula::junction(true, formulas);
        let simplified = if statement.negated { formula.negated() } else { formula };
        let (mut locals, mut named) = (reader.locals, simplified.clone());
        let (threshold, definitions, sorts) = (u64::from(naming), Vec::new(), Vec::new());
        let mut namer = Namer { threshold, locals: &mut locals, definitions, sorts };
        let first_name = namer.locals.len() as u32;
        namer.name_within(&mut named, Polarity::POSITIVE);
        let definitions = namer.definitions;
        let simplified = (!definitions.is_empty()).then_some(simplified);
        let allowance = Allowance(ALLOWANCE + GROWTH * size);
        let mut stages = Self { locals, simplified, parts: Vec::new(), allowance };
        stages.add_part(negation_normal(&named, true), named, None)?;
        for (symbol, Definition { variables, name, body, polarity }) in
            (first_name..).zip(definitions)
        {
            let direction = |sign: bool| {
                Formula::junction(
                    false,
                    [negation_normal(&name, !sign), negation_normal(&body, sign)],
                )
            };
            let needed =
                [true, false].into_iter().filter(|&sign| polarity.has(sign)).map(direction);
            let needed =
                Formula::quantified(true, variables.clone(), Formula::junction(true, needed));
            let definition = Formula::quantified(true, variables, Formula::iff(name, body));
            stages.add_part(needed, definition, Some(symbol))?;
        }
        Some(stages)
    }

    fn add_part(
        &mut self,
        negation_normal: Formula,
        start: Formula,
        defines: Option<u32>,
    ) -> Option<()> {
        let first = self.locals.len() as u32;
        let (locals, allowance) = (&mut self.locals, &mut self.allowance);
        let skolemized =
            Skolemizer { locals, allowance, values: Vec::new(), universals: Vec::new() }
                .skolemize(&negation_normal)?;
        let skolem_symbols = first..self.locals.len() as u32;
        self.parts.push(Part { start, defines, negation_normal, skolemized, skolem_symbols });
        Some(())
    }
}

/// Terms and literals are as in a search, except that a term's number is its place in `nodes`.
#[derive(Default)]
pub(crate) struct Clausal {
    pub locals: Vec<Local>,
    /// Each different subterm, after its arguments: its symbol, and where its arguments start.
    nodes: Vec<(u32, u32)>,
    arguments: Vec<Term>,
    literals: Vec<Literal>,
    /// Each clause's part, and where its literals end.
    clauses: Vec<(u32, u32)>,
}

impl Clausal {
    pub fn of(theory: &Theory, statement: &Statement, naming: u32) -> Option<Self> {
        with_stages(theory, statement, naming, |Stages { locals, parts, mut allowance, .. }| {
            let mut clausal = Self { locals, ..Self::default() };
            let mut shared = Table::with_slots(256);
            let (mut stack, mut numbers, mut numbered) = (Vec::new(), Vec::new(), Vec::new());
            for (index, part) in (0..).zip(&parts) {
                for clause in distribute(&part.skolemized, &mut allowance)? {
                    numbered.drain(..).for_each(|old: usize| numbers[old] = Term::NONE);
                    for (is_positive, atom) in clause {
                        allowance.spend(atom.len())?;
                        for cell in atom.iter().rev() {
                            let term = match *cell {
                                Cell::Symbol(symbol) => {
                                    clausal.node(symbol, &mut stack, &mut shared)
                                }
                                Cell::Variable(old) => {
                                    let old = old as usize;
                                    numbers.resize(numbers.len().max(old + 1), Term::NONE);
                                    if numbers[old] == Term::NONE {
                                        numbers[old] = Term::variable(numbered.len() as u32);
                                        numbered.push(old);
                                    }
                                    numbers[old]
                                }
                            };
                            stack.push(term);
                        }
                        clausal
                            .literals
                            .extend(stack.pop().map(|it| Literal::new(it, is_positive)));
                    }
                    clausal.clauses.push((index, clausal.literals.len() as u32));
                }
            }
            Some(clausal)
        })
    }

    /// Takes the arguments off `stack`, where the first is on top.
    fn node(&mut self, symbol: u32, stack: &mut Vec<Term>, shared: &mut Table) -> Term {
        let start = stack.len() - self.locals[symbol as usize].arity();
        stack[start..].reverse();
        let (arguments, new) = (&stack[start..], self.nodes.len() as u32);
        let is_it = |known: u32| self.node_at(known as usize) == (symbol, arguments);
        let known = shared.find_or_add(hash(symbol, arguments.iter().map(|it| it.0)), new, is_it);
        if known.is_none() {
            self.nodes.push((symbol, self.arguments.len() as u32));
            self.arguments.extend_from_slice(arguments);
        }
        stack.truncate(start);
        Term(known.unwrap_or(new))
    }

    #[inline]
    fn node_at(&self, place: usize) -> (u32, &[Term]) {
        let (symbol, start) = self.nodes[place];
        let end = self.nodes.get(place + 1).map_or(self.arguments.len(), |next| next.1 as usize);
        (symbol, &self.arguments[start as usize..end])
    }

    pub fn nodes(&self) -> impl Iterator<Item = (u32, &[Term])> {
        (0..self.nodes.len()).map(|place| self.node_at(place))
    }

    /// Each clause with the part that it comes from.
    pub fn clauses(&self) -> impl Iterator<Item = (u32, &[Literal])> {
        self.clauses.iter().scan(0, |start, &(part, end)| {
            Some((part, &self.literals[std::mem::replace(start, end as usize)..end as usize]))
        })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Local>() * self.locals.capacity()
            + 8 * (self.nodes.capacity() + self.clauses.capacity())
            + 4 * (self.arguments.capacity() + self.literals.capacity())
    }
}
