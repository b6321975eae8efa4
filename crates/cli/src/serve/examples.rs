//! Carries what a server has learned over to a compacted theory.

use premisa_learner::Proofs;
use premisa_tptp::{FormulaId, KnownProof, Naming, Theory};
use rustc_hash::FxHashMap;

/// How many proofs of goals that are not in the library are kept, newest first.
const KEPT_QUERIES: usize = 1000;

/// The `proofs` about the `old` theory, as proofs about the `new` one, which gains the goals that it lacks. Premises
/// that it lacks are left out. The first `shared` formulas are the same in both.
pub fn carry_over(
    proofs: &Proofs,
    old: &Theory,
    new: &mut Theory,
    shared: usize,
) -> Vec<KnownProof> {
    let later = new.formulas().skip(shared).map(|it| (new.content_hash(it), it));
    let by_hash = FxHashMap::from_iter(later);
    let find = |formula: FormulaId| match formula.index() < shared {
        true => Some(formula),
        false => by_hash.get(&old.content_hash(formula)).copied(),
    };
    let lacking = proofs.goals().iter().filter(|&&goal| find(goal).is_none()).count();
    let (mut to_drop, mut carried) = (lacking.saturating_sub(KEPT_QUERIES), Vec::new());
    for &old_goal in proofs.goals() {
        if to_drop > 0 && find(old_goal).is_none() {
            to_drop -= 1;
        } else if let Some(goal) = find(old_goal).or_else(|| copy(old, old_goal, new)) {
            carried.extend(proofs.of(old_goal).iter().map(|premises| KnownProof {
                goal,
                premises: premises.iter().copied().filter_map(find).collect(),
            }));
        }
    }
    carried
}

/// The copy belongs to no problem, so it is never a premise.
fn copy(old: &Theory, goal: FormulaId, new: &mut Theory) -> Option<FormulaId> {
    let mut text = format!("{}(query, conjecture, ", old.language(goal).keyword());
    old.write_formula(&mut text, goal, Naming::User);
    let units = new.parse_units("an earlier query".as_ref(), (text + ").").as_bytes()).ok()?;
    Some(new.unit(*units.first()?).formula)
}
