//! Checks the shape and the leaves of a derivation, for a prover's output and for a proof file alike.

mod equivalence;
mod evaluation;
mod introduced;
mod normal_form;

use premisa_tptp::{Role, Term};

pub(crate) use self::equivalence::are_equivalent;
use self::introduced::check_introduced;
use crate::proof::Parent;
use crate::rejection::Rejection;
use crate::signature::Signature;
use crate::tstp::{Annotated, Origin};

/// A derivation that ends in `$false`, and that assumes nothing but its leaves.
pub(crate) struct Refutation<T> {
    /// The places of the final `$false` and of its ancestors, parents first.
    pub order: Vec<usize>,
    /// For each unit that is a leaf, what it stands for.
    pub leaves: Vec<Option<T>>,
}

/// Checks a derivation. `identify` says what a leaf stands for, given the name that it cites, or else rejects it.
pub(crate) fn check<T>(
    units: &[Annotated<'_>],
    signature: &Signature<'_>,
    identify: impl FnMut(&Annotated<'_>, &str) -> Result<T, Rejection>,
) -> Result<Refutation<T>, Rejection> {
    let order = refutation(units)?;
    let leaves = identify_leaves(units, identify)?;
    check_introduced(units, &order, signature)?;
    Ok(Refutation { order, leaves })
}

pub(crate) fn identify_leaves<T>(
    units: &[Annotated<'_>],
    mut identify: impl FnMut(&Annotated<'_>, &str) -> Result<T, Rejection>,
) -> Result<Vec<Option<T>>, Rejection> {
    let leaf = |unit: &Annotated<'_>| match &unit.origin {
        Origin::Leaf(name) => identify(unit, name).map(Some),
        _ => Ok(None),
    };
    units.iter().map(leaf).collect()
}

/// Whether a leaf says what `formula` says in this role. A conjecture must not pass for an axiom, nor the reverse.
pub(crate) fn states(
    leaf: &Annotated<'_>,
    role: Role,
    formula: Term<'_>,
    signature: &Signature<'_>,
) -> bool {
    leaf.is_readable
        && matches!(leaf.role, "conjecture" | "question") == role.is_conjecture()
        && are_equivalent(leaf.step.formula.term(), formula, signature)
}

/// The places of a unit's parents.
pub(crate) fn parents<'a>(unit: &'a Annotated<'_>) -> impl Iterator<Item = usize> + use<'a> {
    unit.step.parents.iter().map(|&(Parent::Step(place) | Parent::Leaf(place))| place as usize)
}

/// The final `$false` and its ancestors, parents first. Units may be printed in any order, and a proof may be far
/// deeper than the stack.
fn refutation(units: &[Annotated<'_>]) -> Result<Vec<usize>, Rejection> {
    #[derive(Clone, Copy)]
    enum Visit {
        Never,
        Open,
        Done,
    }
    let mut is_parent = vec![false; units.len()];
    units.iter().flat_map(parents).for_each(|parent| is_parent[parent] = true);
    let is_root = |&place: &usize| {
        let unit = &units[place];
        !is_parent[place] && unit.origin != Origin::Declaration && unit.step.formula.is_false()
    };
    let root = (0..units.len()).rfind(is_root).ok_or(Rejection::NoRefutation)?;
    let (mut visits, mut order) = (vec![Visit::Never; units.len()], Vec::new());
    let mut path = vec![(root, parents(&units[root]))];
    while let Some((place, unvisited)) = path.last_mut() {
        let Some(parent) = unvisited.next() else {
            visits[*place] = Visit::Done;
            order.push(*place);
            path.pop();
            continue;
        };
        match visits[parent] {
            Visit::Never => {
                visits[parent] = Visit::Open;
                path.push((parent, parents(&units[parent])));
            }
            Visit::Open => return Err(Rejection::Circular(units[parent].name.to_string())),
            Visit::Done => {}
        }
    }
    Ok(order)
}
