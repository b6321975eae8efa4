//! `premisa gate`, on changes that should pass and on changes that should not.

use std::fs;

use serde_json::{Value, json};

use crate::overnight::LIBRARY;
use crate::refuted::night;
use crate::sandbox::{PATIENT, Sandbox};

/// The nightly library also has a theorem that is open, and a proof that rests on it.
fn library() -> String {
    format!("{LIBRARY}fof(guess, theorem, green & small(c)).\nfof(user, theorem, green).\n")
}

fn baseline() -> Sandbox {
    let sandbox = Sandbox::with(&[("lib.p", &library())]);
    night(&sandbox, "");
    sandbox
}

#[track_caller]
fn gate(sandbox: &Sandbox, changed: &str, options: &str, status: i32) -> String {
    fs::write(sandbox.path("changed.p"), changed).unwrap();
    sandbox.run(&format!("gate --library changed.p --baseline out {PATIENT} {options}"), status).0
}

/// The kind, the name and the cause of each failure.
#[track_caller]
fn failures(sandbox: &Sandbox, changed: &str) -> Vec<String> {
    let judgement: Value = serde_json::from_str(&gate(sandbox, changed, "--json", 3)).unwrap();
    assert_eq!(judgement["passed"], false);
    let line =
        |it: &Value| ["kind", "name", "cause"].map(|key| it[key].as_str().unwrap()).join(" ");
    judgement["failures"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_harmless_change_passes_wherever_it_is_and_leaves_the_baseline_as_it_was() {
    let sandbox = baseline();
    fs::remove_file(sandbox.path("lib.p")).unwrap();
    let files = ["store.db", "results.jsonl", "summary.json", "report.html"];
    let contents = || files.map(|file| fs::read(sandbox.path("out").join(file)).unwrap());
    let before = contents();
    assert_eq!(
        gate(&sandbox, &library().replace("fof(guess", "fof(renamed").replace("p_q", "pq"), "", 0),
        "## The change passes\n\nNo theorem is new or changed, and every proof still holds.\n"
    );

    let changed = library()
        .replace("(q(X) => r(X))", "((q(X) | t(X)) => r(X))")
        .replace("fof('the third', theorem, ?[X]: s(X,c)).", "")
        + "fof(fresh, theorem, r(c)). fof('a|b', lemma, small(c)).";
    let mut judgement: Value =
        serde_json::from_str(&gate(&sandbox, &changed, "--json", 0)).unwrap();
    judgement["cpu_seconds"].take();
    let expected = json!({
        "passed": true, "failures": [], "proved": ["fresh", "a|b"], "resting_on_open": ["a|b"],
        "repaired": ["second"], "removed": 1, "removed_names": ["the third"], "cpu_seconds": null,
    });
    assert_eq!(judgement, expected);
    assert!(gate(&sandbox, &changed, "", 0).contains("and proved (2): fresh, a\\|b\n"));
    assert!(contents() == before);
}

#[test]
fn each_failure_is_named_once_with_its_cause() {
    let (sandbox, library) = (baseline(), library());
    let disproved = "It does not follow from the formulas before it.";
    assert_eq!(
        failures(&sandbox, &library.replace("fof(base, axiom, p(c)).", "")),
        [format!(
            "lost first It lost its proof because the premise base was deleted. No premise has the symbol c. {disproved}"
        )]
    );
    let changed = format!(
        "{library} fof(oops, theorem, ~ s(c,c) & big(c)). fof(typo, theorem, smal(c)). fof(victim, theorem, big(c))."
    );
    assert_eq!(
        failures(&sandbox, &changed),
        [
            "refuted oops It contradicts other.".into(),
            format!(
                "open typo No premise has the symbol smal. It may be a misspelling of small. {disproved}"
            ),
            format!("open victim {disproved}"),
        ]
    );
    assert!(
        gate(&sandbox, &changed, "", 3).contains("| oops | refuted | It contradicts other. |\n")
    );
    assert_eq!(
        failures(&sandbox, &format!("{library} fof(last, axiom, ~ s(d,d)).")),
        ["inconsistent last It contradicts other."]
    );
    assert_eq!(
        failures(&sandbox, &library.replace("fof(guess", "fof(no, axiom, ~ small(c)). fof(guess"))
            [0],
        "refuted guess It contradicts no."
    );
    let promoted = failures(&sandbox, &library.replace("other, axiom", "other, theorem"));
    assert!(matches!(&promoted[..], [only] if only.starts_with("open other")), "{promoted:?}");
}

#[test]
fn what_was_wrong_before_the_change_does_not_fail_it() {
    let sandbox = baseline();
    let broken = library().replace("fof(base, axiom, p(c)).", "")
        + "fof(oops, theorem, ~ s(c,c)). fof(yes, axiom, y). fof(no, axiom, ~ y).";
    fs::write(sandbox.path("lib.p"), &broken).unwrap();
    assert!(night(&sandbox, "--recheck").contains("1 lost"));
    assert!(night(&sandbox, "").contains("(newest: no)"));
    gate(&sandbox, &broken, "", 0);

    let partial = Sandbox::with(&[("lib.p", &library())]);
    night(&partial, "--only first");
    gate(&partial, &library(), "", 0);
}

#[test]
fn a_change_that_there_was_no_time_to_check_does_not_pass() {
    let sandbox = baseline();
    fs::write(sandbox.path("changed.p"), library() + "fof(late, axiom, z).").unwrap();
    let gate = "gate --library changed.p --baseline out --provers e --cpu 1ms";
    assert!(sandbox.run(gate, 3).0.contains("| late | unchecked |"));
}

#[test]
fn a_missing_baseline_and_a_broken_library_are_errors() {
    let sandbox = baseline();
    assert!(sandbox.run("gate --library lib.p --baseline no", 1).1.contains("no output folder"));
    gate(&sandbox, "fof(broken", "", 1);
    fs::remove_file(sandbox.path("out/store.db")).unwrap();
    gate(&sandbox, &library(), "", 1);
}
