//! Feeds libFuzzer's inputs to the reader that `$READER` names. None may panic, hang or exhaust memory.

#![no_main]

use std::sync::LazyLock;

use premisa_proof::{Finding, Output, Problem, audit};
use premisa_provers::{Ending, ProofFormat, Reading, read_output};
use premisa_tptp::{BatchFile, FormulaId, Naming, ProblemId, Theory, read_names, read_proofs};
use tempfile::NamedTempFile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or_default());
    match READER.as_str() {
        "tptp" => tptp(input),
        "output" => output(&String::from_utf8_lossy(input)),
        "batch" => drop(BatchFile::parse("batch".as_ref(), input).map_err(|it| it.to_string())),
        "proofs" => proofs(input),
        other => panic!("there is no reader `{other}`"),
    }
});

fn load(text: &[u8]) -> Result<(Theory, ProblemId), String> {
    let mut theory = Theory::new();
    let problem = theory.load_query("input".as_ref(), text).map_err(|it| it.to_string())?;
    Ok((theory, problem))
}

/// Whatever is read must print as text that reads back the same, with the same sorts.
fn tptp(input: &[u8]) {
    let print = |theory: &Theory, problem| {
        let mut text = String::new();
        theory.problem_units(problem).for_each(|unit| theory.write_whole_unit(&mut text, unit));
        text
    };
    // An include would read whatever file the input names.
    if input.windows(7).all(|word| word != b"include")
        && let Ok((theory, problem)) = load(input)
    {
        let text = print(&theory, problem);
        let (again, same) = load(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(print(&again, same), text);
        assert_eq!(again.omission(same).is_some(), theory.omission(problem).is_some());
        theory.declarations(problem, theory.formulas());
        for formula in theory.formulas() {
            theory.traits(formula);
            theory.write_formula(&mut String::new(), formula, Naming::Generated);
            let numerals =
                theory.term(formula).symbols().filter_map(|it| theory.symbols().numeral(it));
            numerals.for_each(|numeral| drop(numeral.to_string()));
        }
    }
}

fn example() -> (Theory, ProblemId) {
    let text =
        "fof(a, axiom, ![X]: (p(X) => q(X))). fof(b, axiom, p(c)). fof(g, conjecture, q(c)).";
    load(text.as_bytes()).expect("the example is TPTP")
}

/// Whatever proof is accepted must pass the audit once it is printed.
fn output(text: &str) {
    static EXAMPLE: LazyLock<(Theory, ProblemId)> = LazyLock::new(example);
    let (theory, id) = (&EXAMPLE.0, EXAMPLE.1);
    let mut problem = Problem::new(id, [FormulaId(0), FormulaId(1)]);
    problem.adapt(theory, &|_| true);
    let _ = audit(theory, id, text);
    for format in [ProofFormat::Tstp, ProofFormat::Spass, ProofFormat::Other] {
        let reading = read_output(text, format);
        let output = match &reading {
            Reading::Answer(Ending::Proof { text, answers }) => {
                Output::Derivation { text, answers }
            }
            Reading::Answer(Ending::ForeignProof { used, text }) => {
                Output::Foreign { used: used.as_deref(), text }
            }
            _ => continue,
        };
        if let Ok(Finding::Verdict(verdict)) = problem.judge(theory, output) {
            let proof = verdict.render(theory, id);
            audit(theory, id, &proof).unwrap_or_else(|error| panic!("{error}\n{proof}"));
        }
    }
}

fn proofs(input: &[u8]) {
    static FILE: LazyLock<NamedTempFile> =
        LazyLock::new(|| NamedTempFile::new_in(".").expect("the folder can be written"));
    if input.windows(7).all(|word| word != b"include") {
        std::fs::write(FILE.path(), input).expect("the file can be written");
        let _ = read_names(FILE.path());
        if let Ok(mut proofs) = read_proofs(FILE.path()) {
            proofs.bind_with_statements(&mut example().0);
        }
    }
}
