//! Reads what a prover printed: SZS lines, or SPASS's own words.
//!
//! The status precedes the proof, so a killed prover can leave `Theorem` with half a proof. Only a
//! block with its end line counts.

#[cfg(test)]
mod tests;

use memchr::{memchr, memmem, memrchr};

use crate::{Ending, ProofFormat};

/// What the output alone says.
#[derive(Debug, PartialEq, Eq)]
pub enum Reading {
    /// A whole proof, or a saturation.
    Answer(Ending),
    /// The prover said why it has no answer.
    NoAnswer(Ending),
    /// A proof is announced, but not all there.
    UnfinishedProof,
    /// The prover reported an error, or contradicted itself.
    Error(String),
    /// There is no status.
    Nothing,
}

/// What Vampire says in place of a status, outside its portfolio mode.
const GAVE_UP_PHRASES: [&str; 3] =
    ["Refutation not found", "inappropriate strategy", "Activation limit reached"];
/// E's status is `ResourceOut` for both time and memory, and others print no status at all.
const MEMORY_OUT_PHRASES: [&str; 8] = [
    "limit exceeded (memory)",
    "Out of Memory",
    "Memory limit exceeded",
    "Insufficient system memory",
    "bad_alloc",
    "memory allocation of",
    "out of memory",
    "Terminated by user given memory restriction",
];

/// Reads all that a prover printed.
pub fn read(output: &str, format: ProofFormat) -> Reading {
    match format {
        ProofFormat::Spass => read_spass(output),
        ProofFormat::Tstp | ProofFormat::Other => read_szs(output, format),
    }
}

pub fn tells_of_memory_out(output: &str) -> bool {
    MEMORY_OUT_PHRASES.iter().any(|phrase| output.contains(phrase))
}

/// The SZS lines of an output.
#[derive(Default)]
struct Szs<'a> {
    statuses: Vec<&'a str>,
    answers: Vec<String>,
    /// The form and the text of each whole block.
    blocks: Vec<(&'a str, &'a str)>,
    ends_inside_block: bool,
}

impl<'a> Szs<'a> {
    fn scan(output: &'a str) -> Self {
        let mut szs = Self::default();
        let mut open = None;
        let (bytes, finder) = (output.as_bytes(), memmem::Finder::new("SZS "));
        let mut end = 0;
        // Jumping from mark to mark keeps a flood of short lines from stalling the worker.
        while let Some(mark) = finder.find(&bytes[end..]).map(|offset| end + offset) {
            let start = memrchr(b'\n', &bytes[..mark]).map_or(0, |before| before + 1);
            end = memchr(b'\n', &bytes[mark..]).map_or(bytes.len(), |offset| mark + offset + 1);
            let line = &output[start..end];
            let Some(rest) = line.trim_start_matches(['%', '#', ' ']).strip_prefix("SZS ") else {
                continue;
            };
            let mut words = rest.split_whitespace().map(|word| word.trim_end_matches('.'));
            match (words.next(), words.next(), words.next()) {
                (Some("status"), Some(status), _) => szs.statuses.push(status),
                (Some("output"), Some("start"), Some(form)) => open = Some((form, end)),
                (Some("output"), Some("end"), _) => {
                    szs.blocks.extend(open.take().map(|(form, from)| (form, &output[from..start])));
                }
                (Some("answers"), ..) if line.ends_with('\n') => {
                    szs.answers.push(rest.trim_start().trim_start_matches("answers").trim().into());
                }
                _ => {}
            }
        }
        szs.ends_inside_block = open.is_some();
        szs
    }

    fn says(&self, statuses: &[&str]) -> bool {
        self.statuses.iter().any(|status| statuses.contains(status))
    }

    fn block(&self, forms: &[&str]) -> Option<String> {
        let wanted = |(form, text): &&(&str, &str)| forms.contains(form) && !text.trim().is_empty();
        self.blocks.iter().find(wanted).map(|(_, text)| text.replace("\r\n", "\n"))
    }
}

fn read_szs(output: &str, format: ProofFormat) -> Reading {
    let szs = Szs::scan(output);
    let proved = szs.says(&["Theorem", "Unsatisfiable", "ContradictoryAxioms"]);
    let saturated = szs.says(&["Satisfiable", "CounterSatisfiable"]);
    if proved && saturated {
        return Reading::Error("the prover reported both a proof and a model".into());
    }
    if proved {
        return match (format, szs.block(&["Proof", "Refutation", "CNFRefutation"])) {
            (ProofFormat::Tstp, Some(text)) => {
                Reading::Answer(Ending::Proof { text, answers: szs.answers })
            }
            (ProofFormat::Other, block) if !szs.ends_inside_block => {
                let text = block.unwrap_or_else(|| output.into());
                Reading::Answer(Ending::ForeignProof { used: None, text })
            }
            _ => Reading::UnfinishedProof,
        };
    }
    if saturated {
        let model = szs.block(&["FiniteModel", "InfiniteModel", "Model"]);
        return Reading::Answer(Ending::Saturated { model });
    }
    Reading::NoAnswer(match szs.statuses.last() {
        Some(&("Timeout" | "CPUTimeout" | "WCTimeout" | "ResourceOut" | "InstrOut")) => {
            Ending::Timeout
        }
        Some(&"MemoryOut") => Ending::MemoryOut,
        Some(status) if status.ends_with("Error") => {
            return Reading::Error(format!("the prover reported {status}"));
        }
        Some(_) => Ending::GaveUp,
        None if output.contains("Time limit reached") => Ending::Timeout,
        None if GAVE_UP_PHRASES.iter().any(|phrase| output.contains(phrase)) => Ending::GaveUp,
        None => return Reading::Nothing,
    })
}

fn read_spass(output: &str) -> Reading {
    match output.lines().find_map(|line| line.strip_prefix("SPASS beiseite:")).map(str::trim) {
        Some("Proof found.") => {
            spass_proof(output).map_or(Reading::UnfinishedProof, Reading::Answer)
        }
        Some("Completion found.") => Reading::Answer(Ending::Saturated { model: None }),
        Some(verdict) if verdict.starts_with("Ran out of time") => {
            Reading::NoAnswer(Ending::Timeout)
        }
        Some(_) => Reading::NoAnswer(Ending::GaveUp),
        None => Reading::Nothing,
    }
}

fn spass_proof(output: &str) -> Option<Ending> {
    let proof = &output[output.find("Here is a proof")?..];
    let (steps, rest) = proof.split_once("Formulae used in the proof :")?;
    // Without its line end, the list may have been cut short.
    let (names, _) = rest.split_once('\n')?;
    let used = Some(names.split_whitespace().map(String::from).collect());
    Some(Ending::ForeignProof { used, text: steps.replace("\r\n", "\n") })
}
