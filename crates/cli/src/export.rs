//! `premisa export`: prints which premises proved which goal.

use premisa_tptp::write_proof_line;
use rustc_hash::FxHashMap;

use crate::report::Source;

/// The proofs of the latest run as `goal:premise premise` lines, without those from contradictory premises.
pub fn run(source: &Source) -> anyhow::Result<String> {
    let (mut lines, snapshot) = (String::new(), source.snapshot()?);
    let proofs = snapshot
        .problems
        .iter()
        .filter_map(|(it, _)| Some((it.learned_goal.as_ref()?, &it.result)));
    let mut uses = FxHashMap::<_, usize>::default();
    proofs.clone().for_each(|(goal, _)| *uses.entry(goal).or_default() += 1);
    for (goal, result) in proofs {
        let is_shared = uses[goal] > 1 && result.problem != *goal;
        write_proof_line(&mut lines, goal, &result.premises, is_shared.then_some(&result.problem));
    }
    Ok(lines)
}
