//! The files in `tests/recorded` are real output, and each is named for what it should be read as.

use super::*;

fn recordings() -> Vec<(String, String, ProofFormat)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recorded");
    let recording = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap().to_string();
        let format = if name.contains("spass") { ProofFormat::Spass } else { ProofFormat::Tstp };
        (name, std::fs::read_to_string(path).unwrap(), format)
    };
    let recordings: Vec<_> = std::fs::read_dir(folder).unwrap().map(recording).collect();
    assert!(!recordings.is_empty());
    recordings
}

#[test]
fn each_version_of_each_prover_is_understood() {
    for (name, output, format) in recordings() {
        let reading = read(&output, format);
        let (Reading::Answer(ending) | Reading::NoAnswer(ending)) = &reading else {
            panic!("{name}: {reading:?}");
        };
        let is_right = match (name.split('.').next().unwrap(), ending) {
            ("theorem" | "contradictory", Ending::Proof { text, answers }) => {
                text.contains("$false") && !text.contains("SZS") && answers.is_empty()
            }
            ("theorem", Ending::ForeignProof { used: Some(used), .. }) => {
                used.contains(&"ada_is_grandparent".into())
            }
            ("answer", Ending::Proof { answers, .. }) => answers[0].contains("a]|_]"),
            ("model", Ending::Saturated { model: Some(model) }) => model.contains("finite_domain"),
            ("saturated", Ending::Saturated { model: None }) | ("gave-up", Ending::GaveUp) => true,
            _ => false,
        };
        assert!(is_right, "{name}: {ending:?}");
        assert_eq!(read(&output.replace('\n', "\r\n"), format), reading, "{name}");
    }
}

#[test]
fn output_that_is_cut_anywhere_gives_the_whole_proof_or_none() {
    for (name, output, format) in recordings() {
        let whole = read(&output, format);
        for end in 0..output.len() {
            if let cut @ Reading::Answer(Ending::Proof { .. } | Ending::ForeignProof { .. }) =
                read(&output[..end], format)
            {
                // Vampire prints its answers after the proof.
                let lacks_only_answers = matches!((&cut, &whole),
                    (Reading::Answer(Ending::Proof { text, answers }), Reading::Answer(Ending::Proof { text: all, .. }))
                    if text == all && answers.is_empty());
                assert!(cut == whole || lacks_only_answers, "{name} cut at {end}");
            }
        }
    }
}

#[test]
fn only_a_success_with_its_proof_or_a_saturation_is_an_answer() {
    let status = |status| read(&format!("% SZS status {status} for x\n"), ProofFormat::Tstp);
    assert_eq!(status("Theorem"), Reading::UnfinishedProof);
    assert_eq!(status("ResourceOut"), Reading::NoAnswer(Ending::Timeout));
    assert_eq!(status("MemoryOut"), Reading::NoAnswer(Ending::MemoryOut));
    assert!(matches!(status("SyntaxError"), Reading::Error(_)));
    assert!(matches!(status("Theorem\n% SZS status Satisfiable"), Reading::Error(_)));
    for other in ["Unknown", "Inappropriate", "CounterTheorem", "Theorems"] {
        assert_eq!(status(other), Reading::NoAnswer(Ending::GaveUp));
    }
    let echo = "fof('% SZS status Satisfiable', axiom, p).\n";
    assert_eq!(read(echo, ProofFormat::Tstp), Reading::Nothing);
}
