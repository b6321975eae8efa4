//! Shares the cores among the queries of a server, so that an easy query never waits for a hard one.
//!
//! The workers have more slots than there are cores, and no attempt is ever queued behind another. Each active problem
//! gets its share of the cores, and at least one attempt, whatever else is running. The operating system divides the
//! time among those attempts, so no work is thrown away.

use premisa_tptp::ProblemId;

use super::Session;
use crate::budget::TimeLeft;

pub(super) struct Sharing {
    cores: usize,
    /// The problems that the policy has released for a turn, in that order.
    ready: Vec<ProblemId>,
}

impl Session {
    /// From now on the active problems get equal shares of this many cores, and the policy chooses only their arms.
    pub fn share_cores(&mut self, cores: usize) {
        self.sharing = Some(Sharing { cores, ready: Vec::new() });
    }

    /// In place of [`Session::launch`].
    pub(super) fn launch_in_shares(&mut self, left: TimeLeft) -> bool {
        let has_slot = self.state.executor.outstanding() < self.slots();
        let Some(longest) = self.longest_attempt(left).filter(|_| has_slot) else { return false };
        if let Some((id, attempt)) = self.state.requested.pop_front() {
            self.launch_requested(id, attempt, longest);
            return true;
        }
        let Some(problem) = self.next_in_shares() else { return false };
        let may_rank_again = self.state.selection.is_within_share(1.0, self.usage().total());
        if self.state.selection.is_due(problem, may_rank_again) {
            self.state.selection.refresh(&self.state.theory, &[problem]);
        }
        self.give_turn(problem, left);
        true
    }

    /// The problem with the fewest attempts, if it is below its share or a core is free.
    fn next_in_shares(&mut self) -> Option<ProblemId> {
        let (Sharing { cores, ready }, active) = (self.sharing.as_mut()?, &self.state.active);
        ready.retain(|&problem| active.contains(problem));
        while let Some(problem) = self.policy.next_problem() {
            if !ready.contains(&problem) {
                ready.push(problem);
            }
        }
        let attempts = ready.iter().map(|&it| active.get(it).map_or(0, |it| it.pending.len()));
        let (fewest, place) = attempts.zip(0..).min()?;
        let share = (*cores / ready.len()).max(1);
        (fewest < share || self.state.executor.outstanding() < *cores).then(|| ready.remove(place))
    }
}
