//! The rules of a certificate. Each adds facts: clauses whose literals are closed formulas of any shape.

use std::ops::Range;

use premisa_tptp::Theory;
use rustc_hash::FxHashSet;

use crate::bank::{Bank, Head, Id, Ids, Meaning, Sort, Symbol};
use crate::derivation::{Derivation, Flaw, Problem};
use crate::record::Records;

/// The number of a clause that follows from the assumptions of the obligation at hand.
pub type Fact = usize;

/// Checks certificates for the obligations of one derivation. A rule that does not apply gives `None`.
pub struct Kernel {
    /// All terms and formulas.
    pub bank: Bank,
    /// For each step, the premises and the negated conclusion of each obligation that is left. `None` if the step is
    /// outside the kernel's logic.
    left: Vec<Option<Vec<Ids>>>,
    current: usize,
    facts: Vec<Ids>,
    assumed: FxHashSet<Id>,
}

impl Kernel {
    /// Reads a refutation of `problem`, whose units are all those of `proof` and have the sources in `records`.
    pub fn new<'a>(
        problem: Problem<'a>,
        proof: &'a Theory,
        records: &'a Records<'a>,
        work_limit: u64,
    ) -> Result<(Self, Derivation<'a>), Flaw> {
        let mut bank = Bank::new(work_limit);
        let derivation = Derivation::read(&mut bank, problem, proof, records)?;
        let left = derivation.steps.iter().map(|step| {
            let obligations = step.obligations.as_ref()?.iter().rev();
            let assumptions =
                obligations.map(|it| it.premises.iter().copied().chain([!it.conclusion]).collect());
            Some(assumptions.collect())
        });
        let (left, assumed) = (left.collect(), FxHashSet::default());
        Ok((Self { bank, left, current: 0, facts: Vec::new(), assumed }, derivation))
    }

    /// Forgets all facts, and starts on a step's next obligation. The first facts are then its premises and its
    /// negated conclusion.
    pub fn begin(&mut self, step: usize) -> Option<Range<Fact>> {
        let assumptions = self.left[step].as_ref()?.last()?;
        self.facts = assumptions.iter().map(|&it| Ids::from_slice(&[it])).collect();
        self.current = step;
        Some(0..self.facts.len())
    }

    /// Discharges the obligation at hand, given the empty clause.
    pub fn finish(&mut self, empty: Fact) -> Option<()> {
        self.facts.get(empty)?.iter().all(|&it| it == Id::FALSE).then_some(())?;
        self.facts.clear();
        self.left[self.current].as_mut()?.pop().map(drop)
    }

    /// Whether all obligations of a step are discharged. If that holds for each step, the refutation is right.
    pub fn is_checked(&self, step: usize) -> bool {
        self.left[step].as_ref().is_some_and(Vec::is_empty)
    }

    /// A fact's literals.
    pub fn clause(&self, fact: Fact) -> &[Id] {
        &self.facts[fact]
    }

    fn add(&mut self, clause: &[Id]) -> Option<Fact> {
        self.bank.spend(2 + clause.len())?;
        let is_sentence =
            |&it: &Id| self.bank.sort(it) == Sort::FORMULA && self.bank.reach(it) == 0;
        clause.iter().all(is_sentence).then_some(())?;
        self.facts.push(Ids::from_slice(clause));
        Some(self.facts.len() - 1)
    }

    /// The clauses which say what a conjunction, a disjunction or an equivalence implies of its operands.
    pub fn unpack(&mut self, formula: Id) -> Option<Range<Fact>> {
        let (first, operands) = (self.facts.len(), Ids::from_slice(self.bank.children(formula)));
        match self.bank.head(formula) {
            Head::And if formula.is_negated() => {
                self.add(&[formula].iter().chain(&operands).map(|&it| !it).collect::<Ids>())?;
            }
            Head::And => operands.iter().try_for_each(|&it| self.add(&[!formula, it]).map(drop))?,
            Head::Iff => {
                let (left, right) = (operands[0], operands[1].negated_if(formula.is_negated()));
                self.add(&[!formula, !left, right])?;
                self.add(&[!formula, left, !right])?;
            }
            _ => {}
        }
        Some(first..self.facts.len())
    }

    /// `(![Xs]: F) => F[Xs := terms]`.
    pub fn instantiate(&mut self, formula: Id, terms: &[Id]) -> Option<Fact> {
        let mut body = formula;
        for &term in terms {
            let fits = self.bank.head(body) == Head::Forall(self.bank.sort(term));
            body = (fits && !body.is_negated()).then(|| self.bank.children(body)[0])?;
        }
        let instance = self.bank.substitute(body, terms)?;
        self.add(&[!formula, instance])
    }

    /// `F[Xs := witnesses] => ![Xs]: F`, where the formula's free variables have `values`.
    pub fn generalise(&mut self, formula: Id, values: &[Id]) -> Option<Fact> {
        let mut inner = Ids::from_slice(values);
        for witness in self.bank.witnesses(formula)? {
            inner.push(self.bank.substitute(witness, values)?);
        }
        let instance = self.bank.substitute(self.bank.prefix(formula).1, &inner)?;
        let closed = self.bank.substitute(formula, values)?;
        self.add(&[closed, !instance])
    }

    /// A clause that is valid by the laws of equality.
    pub fn congruence(&mut self, clause: &[Id]) -> Option<Fact> {
        self.bank.is_congruence_tautology(clause)?.then(|| self.add(clause))?
    }

    /// A formula implies [`Bank::unfold`] of itself.
    pub fn unfold(&mut self, formula: Id, symbols: &[Symbol]) -> Option<(Id, Fact)> {
        let unfolded = self.bank.unfold(formula, symbols)?;
        Some((unfolded, self.add(&[!formula, unfolded])?))
    }

    /// A formula implies [`Bank::miniscope`] of itself.
    pub fn miniscope(&mut self, formula: Id, split: bool) -> Option<(Id, Fact)> {
        let narrowed = self.bank.miniscope(formula, split)?;
        Some((narrowed, self.add(&[!formula, narrowed])?))
    }

    /// A clause whose negation contradicts some facts by unit propagation: each of them, in order, has just one
    /// literal that is not yet false, until one has none.
    pub fn resolve(&mut self, clause: &[Id], facts: &[Fact]) -> Option<Fact> {
        self.assumed.clear();
        self.assumed.extend(clause.iter().map(|&it| !it).chain([Id::TRUE]));
        if self.assumed.contains(&Id::FALSE) {
            return self.add(clause);
        }
        for &fact in facts {
            let literals = self.facts.get(fact)?;
            self.bank.spend(literals.len())?;
            let mut open = literals.iter().filter(|&&it| !self.assumed.contains(&!it));
            let Some(&unit) = open.next() else { return self.add(clause) };
            open.all(|&it| it == unit).then_some(())?;
            self.assumed.insert(unit);
        }
        None
    }

    /// Makes a free symbol stand for `body`, whose free variables are its arguments. The body may not depend on the
    /// symbol, even through other definitions and witnesses.
    pub fn define(&mut self, symbol: Symbol, body: Id) -> Option<()> {
        let signature = self.bank.signature(symbol);
        let fits = self.bank.sort(body) == signature.result
            && (signature.result == Sort::FORMULA || !body.is_negated())
            && self.bank.reach(body) as usize <= signature.arguments.len();
        (fits && signature.meaning == Meaning::Free).then_some(())?;
        (!self.bank.depends_on(body, symbol)?).then_some(())?;
        self.bank.symbols[symbol.0 as usize].meaning = Meaning::Defined(body);
        Some(())
    }
}

impl Bank {
    /// Whether a symbol occurs in a term or formula, or in the meaning of a symbol on which that depends.
    pub fn depends_on(&mut self, id: Id, symbol: Symbol) -> Option<bool> {
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(id) = pending.pop() {
            self.spend(1)?;
            if !seen.insert(id.positive()) {
                continue;
            }
            if let Head::Apply(used) = self.head(id) {
                match self.signature(used).meaning {
                    _ if used == symbol => return Some(true),
                    Meaning::Defined(body) | Meaning::Witness(body) => pending.push(body),
                    _ => {}
                }
            }
            pending.extend(self.children(id));
        }
        Some(false)
    }
}
