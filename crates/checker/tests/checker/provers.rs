//! Real provers' proofs of the problems in `problems/`: recorded ones of Vampire 5.1 and E 3.5, and those of the E on
//! `PATH`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use premisa_checker::{Options, Outcome, check_text};

/// A name, a problem and a refutation of it.
pub type Sample = (String, String, String);

fn files(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checker").join(folder);
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    files
}

/// `recorded/NAME.PROVER.tstp` refutes `problems/NAME.p`.
pub fn recorded() -> Vec<Sample> {
    let sample = |path: PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        let problem =
            path.with_file_name(format!("../problems/{}.p", name.split('.').next().unwrap()));
        (name, fs::read_to_string(problem).unwrap(), fs::read_to_string(path).unwrap())
    };
    files("recorded").into_iter().map(sample).collect()
}

/// What E prints for a problem. Its limit counts clauses, so the answer does not depend on the machine.
pub fn e(problem: &str, arguments: &[&str]) -> String {
    let mut command = Command::new("eprover");
    command.args([
        "--silent",
        "--proof-object",
        "--tstp-format",
        "--processed-clauses-limit=5000",
        "--cpu-limit=60",
    ]);
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("E is on PATH");
    child.stdin.take().unwrap().write_all(problem.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

fn by_e(arguments: &[&str]) -> Vec<Sample> {
    let sample = |path: PathBuf| {
        let problem = fs::read_to_string(&path).unwrap();
        let proof = e(&problem, arguments);
        proof
            .contains("CNFRefutation")
            .then(|| (format!("{} {arguments:?}", path.display()), problem, proof))
    };
    files("problems").into_iter().filter_map(sample).collect()
}

fn assert_checked(samples: Vec<Sample>, at_least: usize) {
    assert!(samples.len() >= at_least, "only {} proofs", samples.len());
    for (name, problem, proof) in samples {
        for proover in [false, true] {
            let outcome = check_text(&problem, &proof, Options { proover, ..Options::default() });
            assert_eq!(outcome, Outcome::Checked, "{name}");
        }
    }
}

#[test]
fn recorded_proofs_are_checked() {
    assert_checked(recorded(), 10);
}

#[test]
fn proofs_of_e_are_checked() {
    assert_checked(by_e(&["--auto"]), 5);
    assert_checked(by_e(&["--auto", "--definitional-cnf=3"]), 4);
    assert_checked(by_e(&["--split-clauses=7", "--split-aggressive", "-WSelectComplexG"]), 3);
}
