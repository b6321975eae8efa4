//! Unification with backtracking, and the sketch of a certificate that the searches leave behind.
//!
//! The unknowns of a search are the bank's variables, used outside any quantifier. When a search succeeds, each
//! [`Lemma`] that it noted is grounded and handed to the kernel.

use std::ops::Range;

use premisa_kernel::{Bank, Fact, Head, Id, Ids, Kernel, Meaning, Sort, Symbol};
use premisa_tptp::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many pairs of unified witnesses are looked at.
const RECENT: usize = 32;

/// A use of a kernel rule, whose terms may hold unknowns.
#[derive(Clone)]
pub(crate) enum Lemma {
    /// An instance of a universal formula. `values` are for its free variables, and `terms` for its quantifiers.
    Instance { formula: Id, values: Ids, terms: Ids },
    /// A universal formula follows from its instance at the witnesses.
    Witness { formula: Id, values: Ids },
    /// A clause that the laws of equality make valid.
    Congruence(Ids),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    trail: usize,
    unknowns: usize,
    unified: usize,
    skolem_terms: usize,
}

pub(crate) struct Unifier {
    values: Vec<Option<Id>>,
    trail: Vec<u32>,
    /// Witnesses that have been unified, and need not be compared again.
    unified: Vec<(Id, Id)>,
    /// The unknowns that may be bound. Narrowing it turns unification into matching.
    pub bindable: Range<u32>,
    /// Symbols whose terms unify with any one witness.
    pub skolem_symbols: Vec<Symbol>,
    /// The terms of those symbols that have been met, each with its witness.
    pub skolem_terms: Vec<(Id, Id)>,
    unknowns_at_last_claim: u32,
    /// While those are sought, the free symbols from this one on stand for the conclusion's variables.
    pub first_constant: Symbol,
    /// For each sort, the constant that stands for unknowns whose value does not matter.
    arbitrary: FxHashMap<Sort, Symbol>,
}

impl Unifier {
    pub const ALL: Range<u32> = 0..u32::MAX;

    pub fn new() -> Self {
        Self {
            values: Vec::new(),
            trail: Vec::new(),
            unified: Vec::new(),
            bindable: Self::ALL,
            skolem_symbols: Vec::new(),
            skolem_terms: Vec::new(),
            unknowns_at_last_claim: 0,
            first_constant: Symbol(0),
            arbitrary: FxHashMap::default(),
        }
    }

    /// Forgets all unknowns.
    pub fn clear(&mut self) {
        self.values.clear();
        self.trail.clear();
        self.unified.clear();
        self.skolem_symbols.clear();
        self.skolem_terms.clear();
        self.bindable = Self::ALL;
    }

    pub fn unknown_count(&self) -> u32 {
        self.values.len() as u32
    }

    pub fn mark(&self) -> Mark {
        let (trail, unknowns) = (self.trail.len(), self.values.len());
        Mark { trail, unknowns, unified: self.unified.len(), skolem_terms: self.skolem_terms.len() }
    }

    pub fn undo(&mut self, mark: Mark) {
        self.trail.drain(mark.trail..).for_each(|it| self.values[it as usize] = None);
        self.skolem_terms.truncate(mark.skolem_terms);
        self.unified.truncate(mark.unified);
    }

    /// Whether nothing that was there at `mark` has been constrained since.
    pub fn is_unchanged_since(&self, mark: Mark) -> bool {
        self.skolem_terms.len() == mark.skolem_terms
            && self.trail[mark.trail..].iter().all(|&it| it as usize >= mark.unknowns)
    }

    /// The Skolem terms that are new since `mark`, or whose witnesses may have changed.
    pub fn skolem_terms_changed_since(&self, mark: Mark) -> &[(Id, Id)] {
        let is_old = |&it: &u32| it < self.unknowns_at_last_claim;
        let first = if self.trail[mark.trail..].iter().any(is_old) { 0 } else { mark.skolem_terms };
        &self.skolem_terms[first..]
    }

    pub fn bindings_since(&self, mark: Mark) -> impl Iterator<Item = (u32, Id)> {
        self.trail[mark.trail..].iter().filter_map(|&it| Some((it, self.values[it as usize]?)))
    }

    pub fn bind(&mut self, unknown: u32, value: Id) {
        self.values[unknown as usize] = Some(value);
        self.trail.push(unknown);
    }

    /// Takes the leading quantifiers off a formula that is assumed, and gives the values of its body's variables.
    pub fn open(
        &mut self,
        bank: &mut Bank,
        formula: Id,
        values: &[Id],
    ) -> Option<(Id, Ids, Lemma)> {
        let (sorts, body) = bank.prefix(formula.positive());
        let (is_existential, values) = (formula.is_negated(), Ids::from_slice(values));
        let (formula, mut inner) = (formula.positive(), values.clone());
        let lemma = if is_existential {
            for witness in bank.witnesses(formula)? {
                inner.push(bank.substitute(witness, &values)?);
            }
            Lemma::Witness { formula, values }
        } else {
            for sort in sorts {
                inner.push(bank.variable(self.unknown_count(), sort)?);
                self.values.push(None);
            }
            Lemma::Instance { formula, terms: inner[values.len()..].into(), values }
        };
        Some((body.negated_if(is_existential), inner, lemma))
    }

    /// The value of an unknown that is bound, or else the term itself.
    pub fn walk(&self, bank: &Bank, mut term: Id) -> Id {
        while let Head::Variable(unknown, _) = bank.head(term)
            && let Some(value) = self.values[unknown as usize]
        {
            term = value;
        }
        term
    }

    /// Unifies two terms. After a failure, the caller must undo.
    pub fn unify(&mut self, bank: &mut Bank, left: Id, right: Id) -> bool {
        let (left, right) = (self.walk(bank, left), self.walk(bank, right));
        if left == right {
            return true;
        }
        if bank.spend(1).is_none() || bank.sort(left) != bank.sort(right) {
            return false;
        }
        let unknown = |term: Id, value: Id| match bank.head(term) {
            Head::Variable(it, _) if self.bindable.contains(&it) => Some((it, value)),
            _ => None,
        };
        // The younger of two unknowns is bound, so that the older counts as unchanged.
        if let Some((unknown, value)) = unknown(left, right).max(unknown(right, left)) {
            let is_cyclic = self.occurs(bank, unknown, value);
            if !is_cyclic {
                self.bind(unknown, value);
            }
            return !is_cyclic;
        }
        match (bank.head(left), bank.head(right)) {
            (Head::Apply(one), Head::Apply(other)) if one == other => {
                let is_shared = bank.is_shared(left);
                if is_shared
                    && self.unified.iter().rev().take(RECENT).any(|&it| it == (left, right))
                {
                    return true;
                }
                let is_unified = self.unify_children(bank, left, right, false);
                self.unified.extend((is_unified && is_shared).then_some((left, right)));
                is_unified
            }
            (Head::Apply(one), Head::Apply(other)) if !self.skolem_symbols.is_empty() => {
                self.claim(bank, (one, left), (other, right))
                    || self.claim(bank, (other, right), (one, left))
            }
            _ => false,
        }
    }

    fn claim(&mut self, bank: &mut Bank, skolem: (Symbol, Id), witness: (Symbol, Id)) -> bool {
        if !self.skolem_symbols.contains(&skolem.0)
            || !matches!(bank.signature(witness.0).meaning, Meaning::Witness(_))
        {
            return false;
        }
        match self.skolem_terms.iter().find(|it| it.0 == skolem.1) {
            Some(&(_, known)) => with_stack(|| self.unify(bank, known, witness.1)),
            None => {
                self.skolem_terms.push((skolem.1, witness.1));
                self.unknowns_at_last_claim = self.unknown_count();
                true
            }
        }
    }

    /// Unifies the arguments of two atoms or terms with the same head. `crosswise` is for equations.
    pub fn unify_children(
        &mut self,
        bank: &mut Bank,
        left: Id,
        right: Id,
        crosswise: bool,
    ) -> bool {
        let count = bank.children(left).len();
        count == 0
            || with_stack(|| {
                (0..count).all(|position| {
                    let other = bank.children(right)[position ^ usize::from(crosswise)];
                    self.unify(bank, bank.children(left)[position], other)
                })
            })
    }

    fn occurs(&self, bank: &mut Bank, unknown: u32, term: Id) -> bool {
        let (mut pending, mut seen) = (Ids::from_slice(&[term]), FxHashSet::default());
        while let Some(term) = pending.pop().map(|it| self.walk(bank, it)) {
            if bank.reach(term) > 0 && (!bank.is_shared(term) || seen.insert(term)) {
                let is_it = matches!(bank.head(term), Head::Variable(it, _) if it == unknown);
                if is_it || bank.spend(1).is_none() {
                    return true;
                }
                pending.extend_from_slice(bank.children(term));
            }
        }
        false
    }

    /// A term or literal with the values of its unknowns.
    pub fn resolve(&self, bank: &mut Bank, id: Id) -> Option<Id> {
        bank.map_variables(id, &mut |bank, unknown, sort| match self.values[unknown as usize] {
            Some(value) => with_stack(|| self.resolve(bank, value)),
            None => bank.variable(unknown, sort),
        })
    }

    /// The same, with an arbitrary constant for each unknown that has no value.
    pub fn ground(&mut self, bank: &mut Bank, id: Id) -> Option<Id> {
        bank.map_variables(id, &mut |bank, unknown, sort| match self.values[unknown as usize] {
            Some(value) => {
                let ground = with_stack(|| self.ground(bank, value))?;
                self.values[unknown as usize] = Some(ground);
                Some(ground)
            }
            None => {
                let constant = self.arbitrary.entry(sort);
                let constant = *constant.or_insert_with(|| bank.free_symbol(&[], sort));
                bank.make(Head::Apply(constant), Ids::new())
            }
        })
    }

    fn ground_all(&mut self, bank: &mut Bank, ids: &[Id]) -> Option<Ids> {
        ids.iter().map(|&it| self.ground(bank, it)).collect()
    }

    /// Turns lemmas into facts.
    pub fn certify(&mut self, kernel: &mut Kernel, lemmas: &[Lemma]) -> Option<Vec<Fact>> {
        let (mut facts, mut seen) = (Vec::new(), FxHashSet::default());
        for lemma in lemmas {
            let bank = &mut kernel.bank;
            match lemma {
                Lemma::Instance { formula, values, terms } => {
                    let values = self.ground_all(bank, values)?;
                    let formula = bank.substitute(*formula, &values)?;
                    let terms = self.ground_all(bank, terms)?;
                    // With these values the formula may have lost its quantifiers, and then needs no instance.
                    let is_needed = bank.prefix(formula).0.len() >= terms.len();
                    if is_needed && seen.insert((formula, terms.clone())) {
                        facts.extend(kernel.instantiate(formula, &terms));
                    }
                }
                Lemma::Witness { formula, values } => {
                    let values = self.ground_all(bank, values)?;
                    if seen.insert((!*formula, values.clone())) {
                        facts.push(kernel.generalise(*formula, &values)?);
                    }
                }
                Lemma::Congruence(clause) => {
                    let clause = self.ground_all(bank, clause)?;
                    facts.push(kernel.congruence(&clause)?);
                }
            }
        }
        Some(facts)
    }
}

/// The ways round in which two literals' arguments may be unified: none, straight, or also crosswise.
pub(crate) fn orientations(bank: &Bank, left: Id, right: Id) -> &'static [bool] {
    match bank.head(left) {
        _ if left.is_negated() != right.is_negated() => &[],
        head if head != bank.head(right) => &[],
        Head::Equal => &[false, true],
        _ => &[false],
    }
}
