//! Says why a problem has no proof, and what to do next. The report and `premisa explain` show the same words.

use std::collections::BTreeMap;
use std::path::Path;

use premisa_proof::Status;
use premisa_store::{ProblemRecord, STORE, Summary, UnknownSymbol};
use serde::{Deserialize, Serialize};

use super::effort::Tried;
use crate::input::InputOptions;

/// The CPU time that is suggested for one more try: at least this, and ten times what the problem has had.
const LEAST_MINUTES: u64 = 2;

/// Why a problem has no proof of its goal, and what may help.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// The cause, in one or more sentences.
    pub cause: String,
    /// The next step, as a sentence.
    pub advice: &'static str,
    /// The options with which `prove` tries it again, if that may help.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry: Option<String>,
}

/// Knows how to run premisa again on the input of a run.
pub struct Advisor {
    /// The shell commands that a diagnosis's `retry` completes, or `None` for a batch.
    pub command: Option<String>,
}

/// The text as one more word of a shell command.
fn word(text: impl AsRef<Path>) -> String {
    format!(" {}", shlex::try_quote(&text.as_ref().to_string_lossy()).unwrap_or_default())
}

fn option(name: &str, values: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    values.into_iter().map(|value| format!(" --{name}{}", word(value))).collect()
}

impl Advisor {
    pub fn new(summary: &Summary) -> Self {
        let Summary { directory, folder, store, facts, .. } = summary;
        let options = InputOptions::deserialize(&facts.input).unwrap_or_default();
        let input = String::from_iter(options.inputs.iter().map(word))
            + &option("library", &options.library)
            + &option("problems", &options.problems)
            + if options.skip_ill_typed { " --skip-ill-typed" } else { "" };
        let path = |name, path: &Path| {
            let short = path.strip_prefix(directory).ok().filter(|it| *it != "");
            option(name, (path != "").then(|| short.unwrap_or(path)))
        };
        let own_store =
            if *store == folder.join(STORE) { String::new() } else { path("store", store) };
        let (proofs, out) = (option("proofs", &options.proofs), path("out", folder));
        let prove = format!("premisa prove{input}{proofs}{out}{own_store}");
        // Without its list of goals, a run would lose those that are axioms.
        let command = format!("cd{}\n{prove}{}", word(directory), option("goals", &options.goals));
        Self { command: (!input.is_empty()).then_some(command) }
    }

    /// `tried` holds the failed attempts of all runs. A problem with a proof of its goal gets no diagnosis.
    pub fn diagnose(
        &self,
        record: &ProblemRecord,
        tried: &BTreeMap<u32, Tried>,
    ) -> Option<Diagnosis> {
        let (result, tried) = (&record.result, Tried::sum(tried.values()));
        let error = result.error.as_deref().unwrap_or("no cause was recorded");
        let minutes = LEAST_MINUTES.max(tried.cpu_ms / 6000);
        let retry =
            || Some(format!(" --only{} --cpu {minutes}m", word(globset::escape(&result.problem))));
        let (state, mut advice, retry) = match result.status {
            Status::Theorem | Status::Unsatisfiable => return None,
            Status::ContradictoryAxioms if record.learned_goal.is_some() => return None,
            Status::ContradictoryAxioms => (
                "The premises of its proof contradict each other, so the proof says nothing of the goal.".into(),
                "Correct or remove one of these premises.",
                None,
            ),
            Status::CounterTheorem => (
                "It is false: its negation follows from the premises of its refutation. Later goals cannot use it.".into(),
                "Correct the statement, or one of these premises.",
                None,
            ),
            Status::CounterSatisfiable | Status::Satisfiable => (
                "A complete strategy saturated the whole problem, so the goal does not follow from its premises.".into(),
                "Correct the statement, or add the premise that it lacks.",
                None,
            ),
            Status::NotTried => ("No attempt has been made on it as it now stands.".into(), "Give it time of its own.", retry()),
            Status::Timeout => (
                format!(
                    "It ran out of time. So far it has had {} {} with {:.2} s of CPU time, and the longest limit was {} s.",
                    tried.failures(),
                    if tried.failures() == 1 { "attempt" } else { "attempts" },
                    tried.cpu_ms as f64 / 1000.0,
                    f64::from(tried.longest_ms) / 1000.0
                ),
                "Give it more time.",
                retry(),
            ),
            Status::GaveUp => (
                "The provers stopped without a proof before their time was up.".into(),
                "Check that its premises suffice. Then try again, with more provers if there are any.",
                retry(),
            ),
            Status::InputError => (format!("It cannot be read: {error}"), "Correct the file, and run again.", None),
            Status::Inappropriate => (format!("It cannot be tried: {error}"), "Install a prover that reads its language. `premisa doctor` says how.", None),
            Status::Error => (format!("The provers failed on it: {error}"), "Check the provers with `premisa doctor`.", None),
        };
        let mut sentences = circumstances(record);
        if record.unknown_symbols.iter().any(|it| it.near_miss.is_some()) {
            advice = "Check the spelling, and try again.";
        } else if result.invalidated.is_none() && result.cause.is_some() && result.status.is_open()
        {
            advice = "Undo that change, or give it more time to find another proof.";
        }
        sentences.push(state);
        Some(Diagnosis { cause: sentences.join(" "), advice, retry })
    }

    /// The shell commands for a diagnosis's next step, one a line.
    pub fn commands(&self, diagnosis: &Diagnosis) -> Option<String> {
        Some(self.command.clone()? + diagnosis.retry.as_ref()?)
    }
}

/// What is known of why a problem has no proof, apart from its status, in sentences.
pub fn circumstances(record: &ProblemRecord) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(cause) = &record.result.invalidated {
        sentences.push(format!("Its last result was found to be wrong: {cause}."));
    } else if let Some(cause) = &record.result.cause {
        sentences.push(format!("It lost its proof because {cause}."));
    }
    for UnknownSymbol { symbol, near_miss } in &record.unknown_symbols {
        sentences.push(format!("No premise has the symbol {symbol}."));
        sentences.extend(near_miss.iter().map(|it| format!("It may be a misspelling of {it}.")));
    }
    sentences
}
