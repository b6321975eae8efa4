//! Rankers from a file or a program, in `select`, `eval` and `prove`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::sandbox::{PATIENT, PREMISA, Sandbox, json_lines, python_in};

const LIBRARY: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
    fof('other fact', axiom, r(b)). fof(first, conjecture, q(a)). fof(second, theorem, q(a) & r(b)).";
const DEPS: &str = "first:rule fact\nsecond:'other fact' rule fact\n";
/// One attempt for each goal, so that nothing but the ranking decides what is proved.
const ONE_ATTEMPT: &str =
    "[search]\npolicy = 'ensemble'\nensemble = [{ ranker = 'knn', count = 2, limit-ms = 60000 }]";

/// Logs what it is told, and gives each goal the answer in the file `answer`.
const SCRIPT: &str = r#"while read -r line; do
    printf '%s\n' "$line" >> told
    case $line in *'"type":"rank"'*) for _ in $(echo "$line" | grep -o '"allowed"'); do . ./answer; done;; esac
done"#;

#[test]
fn a_file_is_selected_from_scored_combined_and_proved_with() {
    let sandbox = Sandbox::with(&[
        ("l.p", LIBRARY),
        ("deps", DEPS),
        ("one.toml", ONE_ATTEMPT),
        (
            "good",
            "\u{feff}first: fact fact rule\r\nsecond:first 'other fact' fact rule\nstranger:x\n",
        ),
        ("bad", "first:'other fact' fact rule\n"),
    ]);
    let select = |ranker| sandbox.run(&format!("select --library l.p --ranker {ranker}"), 0);
    assert_eq!(select("file:good").0, "first:fact rule\nsecond:'other fact' fact rule\n");
    let (out, warning) = select("file:bad");
    assert!(out.ends_with("\nsecond:\n") && warning.contains("1, such as second"), "{warning}");
    assert!(select("harmonic(99*file:bad,knn)").0.starts_with("first:'other fact' fact rule\n"));

    let eval = "eval --library l.p --proofs deps --only first --at 2 --json";
    let scores =
        json_lines(&sandbox.run(&format!("{eval} --ranker file:good --ranker file:bad"), 0).0);
    assert_eq!([&scores[0]["auc"], &scores[1]["auc"]], [1.0, 0.0]);
    assert_eq!(scores[1]["ranker"], "file:bad");

    for (file, proved) in [("good", "Proved 1 of 1"), ("bad", "Proved 0 of 1")] {
        let prove = "prove --library l.p --only first --provers e --config one.toml --cpu 1h";
        let (out, _) = sandbox.run(&format!("{prove} --ranker file:{file} --out {file}-run"), 0);
        assert!(out.starts_with(proved), "{out}");
        assert!(sandbox.read(&format!("{file}-run/report.html")).contains(&format!("file:{file}")));
    }
}

#[test]
fn a_forbidden_or_unknown_premise_in_a_file_is_an_error_with_its_line() {
    for (premise, cause) in
        [("second", "may not use"), ("first", "may not use"), ("fakt", "not in the input")]
    {
        let ranks = format!("second:rule\nfirst:fact {premise}\n");
        let sandbox = Sandbox::with(&[("l.p", LIBRARY), ("deps", DEPS), ("ranks", &ranks)]);
        for command in ["select", "eval --proofs deps", "prove --provers e"] {
            let (_, error) =
                sandbox.run(&format!("{command} --library l.p --ranker file:ranks"), 1);
            let parts = ["ranks:2", &format!("`{premise}`"), cause];
            assert!(parts.iter().all(|it| error.contains(it)), "{error}");
        }
    }
}

fn with_program(library: &str, answer: &str) -> Sandbox {
    Sandbox::with(&[("l.p", library), ("deps", DEPS), ("ranker", SCRIPT), ("answer", answer)])
}

fn run_with_program(sandbox: &Sandbox, arguments: &str, status: i32) -> (String, String) {
    let mut command = sandbox.command(&format!("{arguments} --library l.p --ranker"));
    let output = command.arg("command:sh ranker").assert().code(status).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_program_that_fails_or_cheats_is_an_error_with_its_cause() {
    for (answer, cause) in [
        ("exit 7", "exit status: 7"),
        ("echo loading", "It begins `loading`"),
        (r#"echo '{"premises": [4]}'"#, "`second`, which that goal may not use"),
        (r#"echo '{"premises": ["second"]}'"#, "`second`, which that goal may not use"),
        (r#"echo '{"premises": [99]}'"#, "the number 99"),
        (r#"echo '{"premises": [0], "scores": []}'"#, "one score for each"),
    ] {
        let sandbox = with_program(LIBRARY, answer);
        for command in ["select", "eval --proofs deps", "prove --provers e"] {
            let (_, error) = run_with_program(&sandbox, command, 1);
            assert!(
                error.contains("the ranker command:sh ranker") && error.contains(cause),
                "{error}"
            );
        }
    }
    let sandbox = with_program(LIBRARY, "");
    assert!(
        sandbox
            .run("select --library l.p --ranker command:./none", 1)
            .1
            .contains("cannot be started")
    );
    assert!(run_with_program(&sandbox, "serve --provers e", 1).1.contains("only `select`"));
}

#[test]
fn in_eval_a_program_never_knows_the_proof_that_it_is_scored_on() {
    let sandbox = with_program(LIBRARY, r#"echo '{"premises": ["rule", 1]}'"#);
    run_with_program(&sandbox, "eval --proofs deps --splits 8", 0);
    let (mut known, mut asked) = (Vec::new(), 0);
    for message in json_lines(&sandbox.read("told")) {
        match message["type"].as_str().unwrap() {
            "proof" => known.push(message["goal"].clone()),
            "forget" => known.clear(),
            "rank" => {
                assert!(known.len() == 1 && known[0] != message["goals"][0]["formulas"][0]);
                asked += 1;
            }
            _ => {}
        }
    }
    assert_eq!(asked, 8);
}

#[test]
fn provers_work_while_a_program_ranks_and_it_hears_of_their_proofs() {
    let goals = (0..70).map(|it| format!("fof(g{it}, conjecture, p | q{it})."));
    let library = format!("fof(fact, axiom, p). {}", String::from_iter(goals));
    // It holds back the last answer of its first batch until some goal is proved.
    let answer = r#"count=$((count + 1))
        while [ $count = 64 ] && [ -z "$(ls run/proofs 2>/dev/null)" ]; do sleep 0.1; done
        echo '{"premises": ["fact"]}'"#;
    let sandbox = with_program(&library, answer);
    let (out, _) = run_with_program(&sandbox, &format!("prove {PATIENT} --out run"), 0);
    assert!(out.starts_with("Proved 70 of 70"), "{out}");
    let told = json_lines(&sandbox.read("told"));
    let of_type = |kind: &str| Vec::from_iter(told.iter().filter(|it| it["type"] == kind));
    assert_eq!(of_type("formula").len(), 71);
    assert_eq!(of_type("proof")[0]["premises"], json!([0]));
    assert_eq!(of_type("rank")[0]["goals"].as_array().unwrap().len(), 64);
}

/// The program shares premisa's standard error, so that closes only when both are gone.
#[test]
fn a_program_that_never_answers_counts_towards_the_budget_and_does_not_outlive_premisa() {
    let sandbox = with_program(LIBRARY, "echo busy >&2; while :; do :; done");
    let (out, log) = run_with_program(&sandbox, "prove --provers e --cpu 1", 0);
    assert!(
        out.starts_with("Proved 0 of 2") && log.contains("the CPU budget was used up"),
        "{log}"
    );
    let mut child = Command::new(PREMISA)
        .current_dir(sandbox.path(""))
        .args(["select", "--library", "l.p", "--ranker", "command:sh ranker"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(log.next().unwrap().unwrap(), "busy");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(log.next().is_none());
}

#[test]
#[ignore = "needs python3"]
fn the_manuals_ranker_works() {
    let program = python_in(include_str!("../../../../docs/external-rankers.md"));
    let sandbox = Sandbox::with(&[
        ("l.p", LIBRARY),
        ("deps", DEPS),
        ("r.py", program),
        ("ranker", "python3 r.py"),
    ]);
    let (out, _) = run_with_program(&sandbox, "select --proofs deps --format json --top 2", 0);
    let first = &json_lines(&out)[0];
    assert_eq!(first["premises"], json!(["rule", "fact"]));
    assert!((first["scores"][0].as_f64().unwrap() - (1.0 / 3.0 + 0.01)).abs() < 1e-6);
    assert!(run_with_program(&sandbox, "eval --proofs deps", 0).0.contains("command:sh ranker"));
    assert!(
        run_with_program(&sandbox, &format!("prove {PATIENT}"), 0).0.starts_with("Proved 2 of 2")
    );
}
