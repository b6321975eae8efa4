//! `premisa explain`, and the causes that it shares with the report and `results.jsonl`.

use std::path::Path;
use std::process::Command;

use crate::overnight::{LIBRARY, edit};
use crate::report::{prove, second_night};
use crate::sandbox::{PATIENT, PREMISA, Sandbox};

#[track_caller]
fn assert_explains(sandbox: &Sandbox, name: &str, parts: &[&str]) -> String {
    let output = sandbox.command("explain out").arg(name).assert().success();
    let text = String::from_utf8(output.get_output().stdout.clone()).unwrap();
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part} in {text}"));
    text
}

#[test]
fn a_formula_is_shown_with_its_proof_and_all_that_rests_on_it() {
    let library = "fof(idle, axiom, z). fof(claim, lemma, p(c)). fof(rule, conjecture, ?[X]: p(X)).
                   fof(fact, axiom, a). fof(step, lemma, a & b). fof(top, theorem, b | z2).";
    let sandbox = Sandbox::with(&[("lib.p", library)]);
    prove(&sandbox, "");
    let parts = [
        "rule: Theorem",
        "Premises (1): claim",
        "rests on (1): claim",
        "No proof uses it",
        "SZS output end",
    ];
    assert_explains(&sandbox, "rule", &parts);
    assert_explains(&sandbox, "step", &["does not follow", "would be lost without it (1): top"]);
    assert_explains(&sandbox, "idle", &["idle: a premise\nStatement: z\nNo proof uses it."]);
    assert!(sandbox.run("explain out clam", 1).1.contains("The nearest is `claim`"));
}

#[test]
fn a_lost_proof_names_its_cause_until_it_is_back() {
    let cause = |sandbox: &Sandbox| {
        let results = sandbox.read("out/results.jsonl");
        let line = results.lines().find(|it| it.starts_with(r#"{"problem":"first""#)).unwrap();
        serde_json::from_str::<serde_json::Value>(line).unwrap()["cause"].as_str().map(String::from)
    };
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    prove(&sandbox, "");
    let base = "fof(base, axiom, p(c)).";
    for (library, expected) in [
        (LIBRARY.replace(base, ""), "the premise base was deleted"),
        (LIBRARY.replace("p(c)", "p(d)"), "the premise base has changed"),
        (
            LIBRARY.replace(base, "") + base,
            "the premise base now stands after it, or is an unproved conjecture",
        ),
        (LIBRARY.replace("q(c)", "q(d)"), "its statement has changed"),
    ] {
        std::fs::write(sandbox.path("lib.p"), library).unwrap();
        prove(&sandbox, "--recheck");
        assert_eq!(cause(&sandbox).unwrap(), expected);
    }
    // The first of these runs disproves the goal, and the second finds that disproof in the store.
    for _ in 0..2 {
        prove(&sandbox, "");
        assert_eq!(cause(&sandbox).unwrap(), "its statement has changed");
    }
    std::fs::write(sandbox.path("lib.p"), LIBRARY).unwrap();
    prove(&sandbox, "--recheck");
    assert_eq!(cause(&sandbox), None);
}

#[test]
fn deleted_and_misspelt_names_are_explained() {
    let sandbox = second_night();
    assert_explains(
        &sandbox,
        "helper",
        &["no longer in the input", "Lost proofs that used it (1): user"],
    );
    assert_explains(&sandbox, "lemma", &["has left the library"]);
    let parts = [
        "No premise has the symbol smal. It may be a misspelling of small.",
        "No attempt has been made",
    ];
    assert_explains(&sandbox, "typo", &parts);
    assert!(!assert_explains(&sandbox, "the third", &["has changed"]).contains("No premise has"));
}

#[test]
fn the_suggested_commands_prove_an_open_theorem_and_keep_the_other_results() {
    let name = "it's [odd] *";
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    prove(&sandbox, "");
    edit(&sandbox, "lib.p", "fof(other", "fof('it\\'s [odd] *', theorem, r(c)). fof(other");
    prove(&sandbox, "--recheck");
    let text = assert_explains(&sandbox, name, &["NotTried"]);
    let script = Vec::from_iter(text.lines().filter(|it| it.starts_with("  "))).join("\n");
    let folder = Path::new(PREMISA).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    assert!(shell.args(["-ec", &script]).output().unwrap().status.success(), "{script}");
    assert_eq!(sandbox.read("out/results.jsonl").matches(r#""status":"Theorem""#).count(), 4);
}

#[test]
fn a_problem_file_goes_by_its_path_its_stem_and_its_goal() {
    let sandbox = Sandbox::with(&[
        ("in/one.p", "fof(fact, axiom, p(c)). fof(some, conjecture, ?[X]: p(X))."),
        ("in/two.p", "fof(some, axiom, ?[X]: p(X)). fof(top, conjecture, z | ?[X]: p(X))."),
    ]);
    sandbox.run(&format!("prove in --out out {PATIENT}"), 0);
    for name in ["in/one.p", "one", "some"] {
        assert_explains(&sandbox, name, &["in/one.p: Theorem", "lost without it (1): in/two.p"]);
    }
    assert_explains(
        &sandbox,
        "fact",
        &["Statement: p(c)", "without it (1): in/one.p", "through those (1): in/two.p"],
    );
}

#[test]
fn a_symbol_of_an_included_premise_is_not_called_unknown() {
    let sandbox = Sandbox::with(&[
        (
            "lib.p",
            "include('a.ax'). fof(goal, theorem, subset(a,b) & subest(a,b) & later). fof(c, axiom, later).",
        ),
        ("a.ax", "fof(fact, axiom, subset(b,a))."),
    ]);
    prove(&sandbox, "--recheck");
    let cause = "Cause: No premise has the symbol subest. It may be a misspelling of subset. \
                 No premise has the symbol later. No attempt";
    assert_explains(&sandbox, "goal", &[cause]);
}
