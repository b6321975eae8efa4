//! Theorems that are false, and runs on a few goals.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::overnight::{LIBRARY, edit};
use crate::sandbox::{PATIENT, Sandbox};

/// Proves `lib.p` until nothing is left to try, and returns the summary.
pub fn night(sandbox: &Sandbox, options: &str) -> String {
    sandbox.run(&format!("prove --library lib.p --out out {PATIENT} {options}"), 0).0
}

pub fn results(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Value> {
    let lines = sandbox.read(&format!("{folder}/results.jsonl"));
    let results = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    results.map(|it| (it["problem"].as_str().unwrap().into(), it)).collect()
}

fn first_night(library: &str) -> (Sandbox, String, BTreeMap<String, Value>) {
    let sandbox = Sandbox::with(&[("lib.p", library)]);
    let (summary, results) = (night(&sandbox, ""), results(&sandbox, "out"));
    (sandbox, summary, results)
}

#[test]
fn a_false_theorem_is_refuted_once_and_proves_nothing() {
    let false_part = "fof(oops, theorem, ~ q(c) & w). fof(user, theorem, w).
                      fof(last, conjecture, ![X]: ~ s(X,c)). fof(absurd, lemma, c != c).";
    let (sandbox, summary, first) = first_night(&format!("{LIBRARY}{false_part}"));
    assert!(summary.starts_with("Proved 3 of 7: 3 new, 0 repaired, 0 lost"), "{summary}");
    assert!(summary.contains("no longer premises: oops, last, absurd."), "{summary}");
    assert!(!summary.contains("Contradictory"), "{summary}");
    for name in ["oops", "last", "absurd"] {
        assert_eq!([&first[name]["status"], &first[name]["checked"]], ["CounterTheorem", "steps"]);
    }
    assert_eq!(first["user"]["status"], "CounterSatisfiable");
    assert!(sandbox.read("out/proofs/oops.tstp").contains("fof(oops, axiom,"));
    assert!(!sandbox.path("out/proofs/user.tstp").exists());
    assert!(!sandbox.run("export out", 0).0.contains("oops"));
    assert!(sandbox.run("explain out oops", 0).0.contains("It is false"));
    sandbox.verify("out");

    night(&sandbox, "--recheck");
    let statuses = |all: BTreeMap<_, Value>| all.into_values().map(|it| it["status"].clone());
    assert!(statuses(results(&sandbox, "out")).eq(statuses(first)));

    edit(&sandbox, "out/proofs/oops.tstp", "status CounterTheorem", "status Theorem");
    assert!(sandbox.run("verify out --sample 0", 1).0.contains("oops.tstp"));
}

#[test]
fn the_proofs_that_used_a_refuted_theorem_are_lost_until_it_is_a_premise_again() {
    let library = "fof(a, axiom, p). fof(guess, theorem, u & w). fof(user, theorem, w | v).";
    let (sandbox, _, first) = first_night(library);
    assert_eq!(first["user"]["rests_on"], json!(["guess"]));

    edit(&sandbox, "lib.p", "fof(guess", "fof(b, axiom, p => ~ u). fof(guess");
    for change in [json!("lost"), Value::Null] {
        night(&sandbox, "");
        let results = results(&sandbox, "out");
        assert_eq!(results["guess"]["status"], "CounterTheorem");
        assert_eq!(results["guess"]["premises"], json!(["a", "b"]));
        assert_eq!(results["user"]["change"], change);
        assert_eq!(results["user"]["cause"], "the premise guess has been refuted");
    }

    fs::write(sandbox.path("lib.p"), library).unwrap();
    assert!(night(&sandbox, "--recheck").starts_with("Proved 1 of 2: 0 new, 1 repaired"));
    assert!(!sandbox.path("out/proofs/guess.tstp").exists());
}

#[test]
fn a_theorem_is_not_blamed_for_an_open_theorem_or_for_contradictory_axioms() {
    for (library, culprit) in [
        ("fof(guess, theorem, p). fof(other, theorem, ~ p). fof(end, theorem, $true).", "other"),
        (
            "fof(a, axiom, p). fof(b, axiom, ~ p & q). fof(t, theorem, ~ q). fof(u, theorem, r).",
            "b",
        ),
    ] {
        let (_, summary, _) = first_night(library);
        assert!(!summary.contains("CounterTheorem"), "{summary}");
        assert!(summary.contains(&format!("(newest: {culprit})")), "{summary}");
    }
}

#[test]
fn a_refutation_counts_only_while_the_theorems_under_it_are_proved() {
    let (sandbox, summary, _) = first_night(
        "fof(a, axiom, p & z). fof(lemma, theorem, p). fof(oops, theorem, ~ p). fof(end, theorem, $true).",
    );
    assert!(summary.contains("no longer premises: oops."), "{summary}");
    edit(&sandbox, "lib.p", "p & z", "z");
    assert!(!night(&sandbox, "--recheck").contains("CounterTheorem"));
    let summary = night(&sandbox, "");
    assert!(!summary.contains("CounterTheorem"), "{summary}");
    assert!(summary.contains("Contradictory premises: lemma, oops"), "{summary}");
}

#[test]
fn a_false_axiom_is_named_once_however_many_sets_it_is_in() {
    let facts = String::from_iter((0..6).map(|it| format!("fof(f{it}, axiom, p(c{it})).\n")));
    let (sandbox, ..) = first_night(&format!("{facts} fof(t, theorem, p(c0))."));
    edit(&sandbox, "lib.p", "fof(t,", "fof(oops, axiom, ![X]: ~ p(X)). fof(u, theorem, z). fof(t,");
    let summary = night(&sandbox, "");
    assert_eq!(summary.matches("ontradictory premises: f").count(), 1, "{summary}");
    assert!(summary.contains("(newest: oops)") && !summary.contains("More sets"), "{summary}");
}

#[test]
fn a_run_on_a_few_goals_adds_to_the_results_of_its_folder() {
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    assert!(night(&sandbox, "--only second").starts_with("Proved 1 of 1: 1 new"));
    assert!(night(&sandbox, "--only first").starts_with("Proved 2 of 2: 1 new"));
    assert!(night(&sandbox, "--recheck").starts_with("Proved 2 of 3: 0 new"));
    assert!(night(&sandbox, "--only first").starts_with("Proved 2 of 3: 0 new"));
    assert_eq!(results(&sandbox, "out")["the third"]["status"], "NotTried");
    assert!(night(&sandbox, "--only the*").starts_with("Proved 3 of 3: 1 new"));
    assert_eq!(sandbox.run("export out", 0).0.lines().count(), 3);

    let apart =
        format!("prove --library lib.p --out few --store out/store.db --only first {PATIENT}");
    assert!(sandbox.run(&apart, 0).0.starts_with("Proved 1 of 1"));
}
