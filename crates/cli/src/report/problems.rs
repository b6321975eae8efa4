//! The data behind the table of problems. It is most of a large report, so it is written a problem at a time.

use std::fmt;
use std::fs;
use std::path::Path;

use premisa_store::{Change, ProblemResult, Snapshot};
use serde::Serialize;

use super::effort::Effort;

/// How much proof text the page holds, and how much of that one proof may take. Other proofs are only linked.
const PROOF_BYTES: [u64; 2] = [16 << 20, 256 << 10];

/// Displays as a JSON array that is safe inside a `script` element.
pub struct Problems<'a> {
    snapshot: &'a Snapshot,
    effort: Effort,
    out: &'a Path,
    has_text: Vec<bool>,
}

/// A row of the table, and what opens when it is chosen.
#[derive(Serialize)]
struct Problem<'a> {
    #[serde(flatten)]
    result: &'a ProblemResult,
    statement: &'a str,
    /// The run that solved it, and that run's CPU seconds by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    solved: Option<(u32, f32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    former: Option<&'a [String]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    best: &'a [String],
    /// Premises at most, timeouts, saturations, other failures, the longest limit and all CPU time in milliseconds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tried: Vec<(u32, u32, u32, u32, u32, u64)>,
}

impl<'a> Problems<'a> {
    pub fn new(snapshot: &'a Snapshot, effort: Effort, out: &'a Path) -> Self {
        let results = snapshot.problems.iter().map(|(record, _)| &record.result).enumerate();
        let mut proved: Vec<_> =
            results.filter_map(|(place, it)| Some((place, it, it.proof.as_ref()?))).collect();
        // The proofs that a reader is likeliest to open go in first.
        proved.sort_by_key(|(_, it, _)| {
            (it.suspect.is_empty(), it.change != Some(Change::Repaired), it.change.is_none())
        });
        let (mut has_text, [mut room, most]) = (vec![false; snapshot.problems.len()], PROOF_BYTES);
        for (place, _, file) in proved {
            let size = fs::metadata(out.join(file)).map_or(u64::MAX, |file| file.len());
            if size <= most {
                let Some(left) = room.checked_sub(size) else { break };
                (has_text[place], room) = (true, left);
            }
        }
        Self { snapshot, effort, out, has_text }
    }

    fn problem(&self, place: usize) -> Problem<'_> {
        let (record, statement) = &self.snapshot.problems[place];
        let file = record.result.proof.as_ref().filter(|_| self.has_text[place]);
        Problem {
            result: &record.result,
            statement,
            solved: record.origin.as_ref().map(|it| (it.run, it.first.elapsed_cpu_s as f32)),
            text: file.and_then(|file| fs::read_to_string(self.out.join(file)).ok()),
            former: record.former_premises.as_deref(),
            best: &record.best_premises,
            tried: (self.effort.tried[place].iter())
                .map(|(&bound, it)| {
                    (bound, it.timeouts, it.saturations, it.surrenders, it.longest_ms, it.cpu_ms)
                })
                .collect(),
        }
    }
}

impl fmt::Display for Problems<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("[")?;
        for place in 0..self.snapshot.problems.len() {
            let json = serde_json::to_string(&self.problem(place)).map_err(|_| fmt::Error)?;
            // With no `<` left, no text can close the element that holds it.
            write!(out, "{}{}", if place == 0 { "" } else { ",\n" }, json.replace('<', "\\u003c"))?;
        }
        out.write_str("]")
    }
}
