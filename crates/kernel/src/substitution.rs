//! Substitution, unfolding and miniscoping: the operations that rebuild a formula.
//!
//! A list of values for variables has the outermost variable first, so its last item is the value of variable 0.

use premisa_tptp::with_stack;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bank::{Bank, Head, Id, Ids, Meaning, Sort, Symbol};

/// Gives the value of a variable from its index and sort.
type Value<'a> = &'a mut dyn FnMut(&mut Bank, u32, Sort) -> Option<Id>;

impl Bank {
    /// The same root and sign over changed children.
    pub fn map_children(
        &mut self,
        id: Id,
        mut change: impl FnMut(&mut Self, Id) -> Option<Id>,
    ) -> Option<Id> {
        self.spend(1)?;
        let mut children = Ids::from_slice(self.children(id));
        with_stack(|| {
            children.iter_mut().try_for_each(|child| change(self, *child).map(|it| *child = it))
        })?;
        if *children == *self.children(id) {
            return Some(id);
        }
        Some(self.make(self.head(id), children)?.negated_if(id.is_negated()))
    }

    /// Whether a term is a witness with arguments. Nested witnesses repeat each other, so that as trees they grow
    /// exponentially, and a traversal must remember them.
    pub fn is_shared(&self, id: Id) -> bool {
        matches!(self.head(id), Head::Apply(it) if matches!(self.signature(it).meaning, Meaning::Witness(_)))
            && self.children(id).len() > 1
    }

    /// Replaces each free variable by what `value` gives for its index and sort.
    pub fn map_variables(&mut self, id: Id, value: Value<'_>) -> Option<Id> {
        self.map_variables_under(id, 0, value, &mut FxHashMap::default())
    }

    fn map_variables_under(
        &mut self,
        id: Id,
        depth: u32,
        value: Value<'_>,
        known: &mut FxHashMap<(Id, u32), Id>,
    ) -> Option<Id> {
        match self.head(id) {
            _ if self.reach(id) <= depth => Some(id),
            Head::Variable(index, sort) => {
                let term = value(self, index - depth, sort)?;
                (self.sort(term) == sort && !term.is_negated()).then_some(())?;
                self.shift(term, depth)
            }
            _ if let Some(&result) = known.get(&(id, depth)) => Some(result),
            head => {
                let inner = depth + u32::from(matches!(head, Head::Forall(_)));
                let result = self.map_children(id, |bank, it| {
                    bank.map_variables_under(it, inner, value, known)
                })?;
                if self.is_shared(id) {
                    known.insert((id, depth), result);
                }
                Some(result)
            }
        }
    }

    /// The same term or formula under `by` more quantifiers.
    pub fn shift(&mut self, id: Id, by: u32) -> Option<Id> {
        if by == 0 {
            return Some(id);
        }
        self.map_variables(id, &mut |bank, index, sort| bank.variable(index.checked_add(by)?, sort))
    }

    /// Replaces all free variables. `None` if one has no value.
    pub fn substitute(&mut self, id: Id, values: &[Id]) -> Option<Id> {
        self.map_variables(id, &mut |_, index, _| values.iter().nth_back(index as usize).copied())
    }

    /// The free variables, outermost first.
    pub fn free_variables(&mut self, id: Id) -> Option<Ids> {
        let mut found = Vec::new();
        self.map_variables(id, &mut |bank, index, sort| {
            found.push((index, sort));
            bank.variable(index, sort)
        })?;
        found.sort_unstable();
        found.dedup();
        found.iter().rev().map(|&(index, sort)| self.variable(index, sort)).collect()
    }

    /// The sorts of a formula's leading universal quantifiers, and what they govern.
    pub fn prefix(&self, mut formula: Id) -> (SmallVec<[Sort; 4]>, Id) {
        let mut sorts = SmallVec::new();
        while let (Head::Forall(sort), false) = (self.head(formula), formula.is_negated()) {
            sorts.push(sort);
            formula = self.children(formula)[0];
        }
        (sorts, formula)
    }

    /// Skolem terms, over a formula's free variables, at which it fails if it fails anywhere. There is one for each
    /// quantifier of its [`Bank::prefix`].
    pub fn witnesses(&mut self, formula: Id) -> Option<Ids> {
        if let Some(known) = self.witnesses.get(&formula) {
            return Some(known.clone());
        }
        let variables = self.free_variables(formula)?;
        let sorts: Vec<_> = variables.iter().map(|&it| self.sort(it)).collect();
        let mut terms = Ids::new();
        for sort in self.prefix(formula).0 {
            let symbol = self.add_symbol(&sorts, sort, Meaning::Witness(formula));
            terms.push(self.make(Head::Apply(symbol), variables.clone())?);
        }
        self.witnesses.insert(formula, terms.clone());
        Some(terms)
    }

    /// Replaces those of `symbols` that are defined by their definitions, until none is left.
    pub fn unfold(&mut self, id: Id, symbols: &[Symbol]) -> Option<Id> {
        self.unfold_remembering(id, symbols, &mut FxHashMap::default())
    }

    fn unfold_remembering(
        &mut self,
        id: Id,
        symbols: &[Symbol],
        known: &mut FxHashMap<Id, Id>,
    ) -> Option<Id> {
        if let Some(&result) = known.get(&id) {
            return Some(result);
        }
        let mut result =
            self.map_children(id, |bank, it| bank.unfold_remembering(it, symbols, known))?;
        if let Head::Apply(symbol) = self.head(id)
            && let Meaning::Defined(body) = self.signature(symbol).meaning
            && symbols.contains(&symbol)
        {
            let arguments = Ids::from_slice(self.children(result));
            let body = with_stack(|| self.unfold_remembering(body, symbols, known))?;
            result = self.substitute(body, &arguments)?.negated_if(id.is_negated());
        }
        known.insert(id, result);
        Some(result)
    }

    /// An equivalence, or a negated one, as a conjunction of two implications.
    pub fn implications(&mut self, equivalence: Id) -> Option<Id> {
        let (Head::Iff, &[left, right]) = (self.head(equivalence), self.children(equivalence))
        else {
            return None;
        };
        let right = right.negated_if(equivalence.is_negated());
        let both = [self.or([!left, right])?, self.or([left, !right])?];
        self.and(both)
    }

    /// An equivalent formula without `<=>`, whose quantifiers are moved inwards. An existential quantifier is
    /// distributed over a disjunction only if `split` is set.
    pub fn miniscope(&mut self, formula: Id, split: bool) -> Option<Id> {
        let sign = formula.is_negated();
        let inside = |bank: &mut Self, child: Id| {
            Some(bank.miniscope(child.negated_if(sign), split)?.negated_if(sign))
        };
        match self.head(formula) {
            Head::Iff => self.implications(formula).and_then(|it| self.miniscope(it, split)),
            Head::And => self.map_children(formula, inside),
            Head::Forall(sort) => {
                let body = with_stack(|| inside(self, self.children(formula)[0]))?;
                Some(self.narrow_forall(sort, body, split || !sign)?.negated_if(sign))
            }
            _ => Some(formula),
        }
    }

    fn narrow_forall(&mut self, sort: Sort, body: Id, split: bool) -> Option<Id> {
        let (is_junction, sign) = (self.head(body) == Head::And, body.is_negated());
        let operands = match is_junction {
            true => self.children(body).iter().map(|it| it.negated_if(sign)).collect(),
            false => vec![body],
        };
        let (mut outside, mut inside) = (Ids::new(), Ids::new());
        for operand in operands {
            // This fails where the variable occurs. To keep any operand inside is sound.
            let lowered = self.map_variables(operand, &mut |bank, index, sort| {
                bank.variable(index.checked_sub(1)?, sort)
            });
            match lowered {
                Some(lowered) => outside.push(lowered),
                None => inside.push(operand),
            }
        }
        let join = |bank: &mut Self, all: Ids| if sign { bank.or(all) } else { bank.and(all) };
        if is_junction && (inside.len() == 1 || !sign && split) {
            for operand in inside {
                outside.push(with_stack(|| self.narrow_forall(sort, operand, split))?);
            }
        } else {
            let rest = join(self, inside)?;
            outside.push(self.forall(sort, rest)?);
        }
        join(self, outside)
    }
}
