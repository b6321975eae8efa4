//! The data that the page's script shows. It is most of a large report, so it is written a problem at a time.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::path::Path;

use premisa_store::{Change, PremiseStatements, ProblemResult, Snapshot};
use serde::Serialize;

use super::diagnosis::{Advisor, Diagnosis};
use super::effort::Effort;
use super::totals::{Totals, group};

/// How much proof text the page holds, and how much of that one proof may take. Other proofs are only linked.
const PROOF_BYTES: [u64; 2] = [16 << 20, 256 << 10];

/// Displays as a JSON object that is safe inside a `script` element.
pub struct Data<'a> {
    snapshot: &'a Snapshot,
    effort: Effort,
    out: &'a Path,
    advisor: Advisor,
    /// For each problem, whether the page holds its proof.
    has_text: Vec<bool>,
    premises: PremiseStatements,
    strategies: BTreeMap<String, String>,
    /// The key and the title of each group of problems.
    groups: Vec<(String, String)>,
}

/// A row of the table, and what opens when it is chosen.
#[derive(Serialize)]
struct Problem<'a> {
    #[serde(flatten)]
    result: &'a ProblemResult,
    statement: &'a str,
    group: String,
    /// The name of a problem file's goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<Diagnosis>,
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

impl<'a> Data<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        effort: Effort,
        totals: &Totals,
        out: &'a Path,
    ) -> anyhow::Result<Self> {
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
        let (advisor, premises) = (Advisor::new(&snapshot.summary), snapshot.premise_statements()?);
        let groups = totals.cards.iter().map(|it| (it.key.clone(), it.title.clone())).collect();
        Ok(Self {
            snapshot,
            effort,
            out,
            advisor,
            has_text,
            premises,
            strategies: snapshot.strategies()?,
            groups,
        })
    }

    fn problem(&self, place: usize) -> Problem<'_> {
        let (record, statement) = &self.snapshot.problems[place];
        let file = record.result.proof.as_ref().filter(|_| self.has_text[place]);
        Problem {
            result: &record.result,
            statement,
            group: group(&record.result),
            goal: record.learned_goal.as_deref().filter(|&it| it != record.result.problem),
            diagnosis: self.advisor.diagnose(record, &self.effort.tried[place]),
            solved: record.origin.as_ref().map(|it| (it.run, it.first.elapsed_cpu_s as f32)),
            text: file.and_then(|file| fs::read_to_string(self.out.join(file)).ok()),
            former: record.former_premises.as_deref(),
            best: &record.best_premises,
            tried: (self.effort.tried[place].iter())
                .map(|(&bound, it)| {
                    (bound, it.timeouts, it.saturations, it.others, it.longest_ms, it.cpu_ms)
                })
                .collect(),
        }
    }
}

impl fmt::Display for Data<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Snapshot { summary, problems, .. } = self.snapshot;
        write!(out, r#"{{"prove":{},"#, json(&self.advisor.command)?)?;
        write!(
            out,
            r#""groups":{},"removed":{},"#,
            json(&self.groups)?,
            json(&summary.removed_names)?
        )?;
        write!(
            out,
            r#""strategies":{},"premises":{},"problems":["#,
            json(&self.strategies)?,
            json(&self.premises)?
        )?;
        for place in 0..problems.len() {
            write!(out, "{}\n{}", if place == 0 { "" } else { "," }, json(&self.problem(place))?)?;
        }
        out.write_str("]}")
    }
}

/// With no `<` left in it, no text can close the element that holds it.
fn json(value: &impl Serialize) -> Result<String, fmt::Error> {
    Ok(serde_json::to_string(value).map_err(|_| fmt::Error)?.replace('<', "\\u003c"))
}
