//! Decides whether two formulas have the same normal form, up to the names of their variables.
//!
//! Operands and the variables of a block have no order, so the search backtracks. Only forms of the same shape are
//! paired, which leaves hardly any choice in real formulas.

use premisa_tptp::{Term, with_stack};

use super::normal_form::{Form, Kind, NormalForms, OUTERMOST};
use crate::signature::Signature;

/// The search gives up after this many pairings, and this many more for each node of the formulas.
const PAIRINGS: (usize, usize) = (1_000_000, 50);

/// Whether the formulas are equivalent by the rules of the normal form.
pub(crate) fn are_equivalent(left: Term<'_>, right: Term<'_>, signature: &Signature<'_>) -> bool {
    left == right || are_variants(left, right, signature, Sorts::Compared)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sorts {
    Compared,
    Ignored,
}

pub(super) fn are_variants(
    left: Term<'_>,
    right: Term<'_>,
    signature: &Signature<'_>,
    sorts: Sorts,
) -> bool {
    let mut forms = NormalForms::new(signature);
    let pair = (forms.add(left), forms.add(right));
    let size = left.nodes().len() + right.nodes().len();
    let mut occurrences = vec![0; forms.variables.len()];
    for part in forms.parts(pair.0).chain(forms.parts(pair.1)) {
        if let Kind::Variable(variable) = forms.kind(part) {
            occurrences[variable] += 1;
        }
    }
    let mut matcher = Matcher {
        occurrences,
        partners: vec![None; forms.variables.len()],
        blocks: vec![OUTERMOST; forms.variables.len() + 1],
        pairings_left: PAIRINGS.0 + PAIRINGS.1 * size,
        forms: &forms,
        sorts,
    };
    matcher.pair(pair.0, pair.1, &mut |_| true)
}

struct Matcher<'a> {
    forms: &'a NormalForms<'a>,
    sorts: Sorts,
    /// How often each variable occurs, which rules out most wrong pairs at once.
    occurrences: Vec<usize>,
    /// For each variable of either formula, the one that it has been paired with.
    partners: Vec<Option<usize>>,
    /// For each block of the left formula, that of the right.
    blocks: Vec<usize>,
    pairings_left: usize,
}

/// The rest of the search. A choice is undone if this returns `false`.
type Rest<'r, 'a> = &'r mut dyn FnMut(&mut Matcher<'a>) -> bool;

impl<'a> Matcher<'a> {
    fn pair(&mut self, left: Form, right: Form, rest: Rest<'_, 'a>) -> bool {
        let forms = self.forms;
        let (lefts, rights) = (forms.children(left), forms.children(right));
        if forms.shape(left) != forms.shape(right) || lefts.len() != rights.len() {
            return false;
        }
        let Some(pairings_left) = self.pairings_left.checked_sub(1) else { return false };
        self.pairings_left = pairings_left;
        with_stack(|| match (forms.kind(left), forms.kind(right)) {
            _ if forms.is_ground(left) => left == right && rest(self),
            (Kind::Variable(one), Kind::Variable(other)) => self.pair_variables(one, other, rest),
            (Kind::Binder(binder, block), Kind::Binder(other, partner)) if binder == other => {
                self.blocks[block] = partner;
                self.pair_in_order(lefts, rights, rest)
            }
            (kind, other) if kind != other => false,
            (kind, _) if kind.is_unordered() => {
                let by_shape = |operands: &[Form]| {
                    let mut sorted = operands.to_vec();
                    sorted.sort_by_key(|&it| forms.shape(it));
                    sorted
                };
                self.pair_in_any_order(&by_shape(lefts), &mut by_shape(rights), rest)
            }
            _ => self.pair_in_order(lefts, rights, rest),
        })
    }

    fn pair_variables(&mut self, left: usize, right: usize, rest: Rest<'_, 'a>) -> bool {
        if self.partners[left].is_some() || self.partners[right].is_some() {
            return self.partners[left] == Some(right) && rest(self);
        }
        let (one, other) = (self.forms.variables[left], self.forms.variables[right]);
        (self.partners[left], self.partners[right]) = (Some(right), Some(left));
        let is_found = self.blocks[one.block] == other.block
            && self.occurrences[left] == self.occurrences[right]
            && match (one.sort, other.sort) {
                _ if self.sorts == Sorts::Ignored => rest(self),
                (Some(one), Some(other)) => self.pair(one, other, rest),
                (one, other) => one == other && rest(self),
            };
        (self.partners[left], self.partners[right]) = (None, None);
        is_found
    }

    fn pair_in_order(&mut self, lefts: &[Form], rights: &[Form], rest: Rest<'_, 'a>) -> bool {
        let Some((&left, lefts)) = lefts.split_first() else { return with_stack(|| rest(self)) };
        self.pair(left, rights[0], &mut |this| this.pair_in_order(lefts, &rights[1..], rest))
    }

    /// Both lists are sorted by shape.
    fn pair_in_any_order(
        &mut self,
        lefts: &[Form],
        rights: &mut [Form],
        rest: Rest<'_, 'a>,
    ) -> bool {
        let Some((&left, lefts)) = lefts.split_first() else { return with_stack(|| rest(self)) };
        for choice in 0..rights.len() {
            if self.forms.shape(rights[choice]) != self.forms.shape(left) {
                break;
            }
            rights.swap(0, choice);
            let (&mut right, others) = rights.split_first_mut().expect("there is a choice");
            if self.pair(left, right, &mut |this| this.pair_in_any_order(lefts, others, rest)) {
                return true;
            }
            rights.swap(0, choice);
        }
        false
    }
}
