//! Names for subformulas, wherever distribution would otherwise multiply the clauses past a threshold.

use super::formula::{Formula, Local, Variable, introduce};
use super::profile::Polarity;
use crate::signature::Sort;

/// Copying a literal into more clauses than this is avoided even where a name saves no clause.
const MOST_COPIES: u64 = 32;

pub(super) struct Definition {
    pub variables: Vec<Variable>,
    pub name: Formula,
    pub body: Formula,
    /// How the name occurs, and so which directions of the definition are needed.
    pub polarity: Polarity,
}

pub(super) struct Namer<'a> {
    pub threshold: u64,
    pub locals: &'a mut Vec<Local>,
    pub definitions: Vec<Definition>,
    /// The sorts of the variables in scope.
    pub sorts: Vec<Sort>,
}

/// How many clauses the negation of a formula gives, and how many the formula gives.
type Sizes = [u64; 2];

impl Namer<'_> {
    /// Puts names in the place of subformulas, innermost first.
    pub fn name_within(&mut self, formula: &mut Formula, polarity: Polarity) -> Sizes {
        match formula {
            Formula::Truth(_) | Formula::Atom(_) => [1, 1],
            Formula::Not(body) => {
                let [negative, positive] = self.name_within(body, polarity.flipped());
                [positive, negative]
            }
            Formula::Quantified { variables, body, .. } => {
                self.sorts.extend(variables.iter().map(|it| it.1));
                let sizes = self.name_within(body, polarity);
                self.sorts.truncate(self.sorts.len() - variables.len());
                sizes
            }
            Formula::Junction { all, parts } => self.name_parts(!*all, parts, polarity),
            Formula::Iff(sides) => {
                let mut sizes = sides.each_mut().map(|it| self.name_within(it, Polarity::BOTH));
                loop {
                    let [[n, p], [m, q]] = sizes;
                    let products = |a: u64, b, c: u64, d| {
                        a.saturating_mul(b).saturating_add(c.saturating_mul(d))
                    };
                    let whole = [products(p, q, n, m), products(n, q, p, m)];
                    let larger = usize::from(m.saturating_add(q) > n.saturating_add(p));
                    if whole[0].max(whole[1]) <= self.threshold || sizes[larger] == [1, 1] {
                        return whole;
                    }
                    sizes[larger] = self.name(&mut sides[larger], Polarity::BOTH);
                }
            }
        }
    }

    /// The sizes of the parts multiply when the junction has the sign `sign`, and add up when it has the other.
    fn name_parts(&mut self, sign: bool, parts: &mut [Formula], polarity: Polarity) -> Sizes {
        let mut parts: Vec<_> =
            parts.iter_mut().map(|part| (self.name_within(part, polarity), part)).collect();
        let (multiplied, added) = (usize::from(sign), usize::from(!sign));
        parts.sort_by_key(|(sizes, _)| sizes[multiplied]);
        let (mut product, mut sum) = (1u64, 0u64);
        for (mut sizes, part) in parts {
            let size = sizes[multiplied];
            let is_too_many = product.saturating_mul(size) > self.threshold;
            if polarity.has(sign) && size > 1 && is_too_many && (product > 1 || size > MOST_COPIES)
            {
                sizes = self.name(part, polarity);
            }
            product = product.saturating_mul(sizes[multiplied]);
            sum = sum.saturating_add(sizes[added]);
        }
        if sign { [sum, product] } else { [product, sum] }
    }

    fn name(&mut self, formula: &mut Formula, polarity: Polarity) -> Sizes {
        let (free, _) = formula.variables_below(self.sorts.len() as u32);
        let variables: Vec<_> = free.into_iter().map(|it| (it, self.sorts[it as usize])).collect();
        let name = Formula::Atom(introduce(self.locals, &variables, Sort::Boolean));
        let body = std::mem::replace(formula, name.clone());
        self.definitions.push(Definition { variables, name, body, polarity });
        [1, 1]
    }
}
