//! Lets a session work with a live ranker. A problem reaches the policy only with its first ranking, so the cores work
//! on the problems that have one while the ranker is busy with the rest. Later rankings are taken whenever they come.

use std::time::Duration;

use premisa_tptp::ProblemId;

use super::Session;
use crate::error::Error;
use crate::external::ExternalRankers;
use crate::policy::{Feedback, Profile};

/// While a ranker owes an answer, the loop looks for it this often.
pub(super) const RANKER_POLL: Duration = Duration::from_millis(5);

impl Session {
    /// Gives the session the external rankers that its configuration names. It must not have learned anything yet.
    pub fn use_rankers(&mut self, rankers: ExternalRankers) {
        self.state.selection.external = rankers;
    }

    /// Hands a problem to the policy, at once or when its ranking has come.
    pub(super) fn queue(&mut self, problem: ProblemId, profile: Profile, past: Vec<Feedback>) {
        let external = &mut self.state.selection.external;
        if external.has_ranked(problem) {
            return self.policy.open(problem, profile, &past);
        }
        external.ask(problem);
        // This keeps its place among its neighbours.
        self.policy.note_solved(problem, false);
        self.unranked.insert(problem, (profile, past));
    }

    pub(super) fn hear_rankers(&mut self) -> Result<(), Error> {
        for problem in self.state.selection.poll_external(&self.state.theory)? {
            if let Some((profile, past)) = self.unranked.remove(&problem) {
                self.policy.open(problem, profile, &past);
            }
        }
        Ok(())
    }
}
