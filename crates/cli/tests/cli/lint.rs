//! `premisa lint`, on a library with one fault of each kind, and with formulas that only look faulty.

use serde_json::{Value, json};

use crate::refuted::night;
use crate::sandbox::Sandbox;

const LIBRARY: &str = "
fof(mortal, axiom, ![X]: (human(X) => mortal(X))).
fof(gods, axiom, ![X]: (god(X) => ~ mortal(X))).
fof(kin, axiom, ![X,Y]: (parent(X,Y) => older(X,Y))).
fof(again, theorem, ![Y]: (human(Y) => mortal(Y))).
fof(special, theorem, ![X]: (parent(father(X),X) => older(father(X),X))).
fof(wordy, theorem, ![X]: ((human(X) & ?[Y]: parent(X,Y)) => ![Z]: (god(Z) => mortal(X)))).
fof(vacuous, theorem, ![X]: ((human(X) & god(X)) => older(X,X))).
fof(tight, theorem, ![X,Y]: ((human(X) & parent(X,Y)) => (mortal(X) & older(X,Y)))).
fof(either, theorem, ![X]: ((human(X) & mortal(X)) => ~ god(X))).
fof(denial, theorem, ![X]: ((mortal(X) & god(X)) => $false)).
fof(typo, conjecture, ?[X]: mortl(father(X))).
fof(guess, theorem, u & v).
fof(step, theorem, ![X]: (u | older(X,X))).
fof(aside, theorem, v).
fof(small, theorem, w & x).
fof(user, theorem, w | x).
";

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    let lines = sandbox.run("lint out --json --cpu 1h", 0).0;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_fault_is_found_with_its_evidence_and_nothing_else_is() {
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    night(&sandbox, "");
    let mut findings = findings(&sandbox);
    for finding in &mut findings {
        let fields = finding.as_object_mut().unwrap();
        let is_counted =
            ["duplicate", "unknown-symbol", "blocker"].map(Value::from).contains(&fields["kind"]);
        let proof = fields.remove("proof");
        assert_eq!(proof.is_some_and(|it| it.as_str().unwrap().contains("$false")), !is_counted);
        fields.remove("premises");
    }
    let unused = |name, it| json!({"kind": "unused-hypothesis", "name": name, "hypothesis": it});
    let (either, others): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| it["name"] == "either");
    let expected = [
        json!({"kind": "contradictory-hypotheses", "name": "vacuous"}),
        json!({"kind": "unknown-symbol", "name": "typo", "symbol": "mortl", "near_miss": "mortal"}),
        json!({"kind": "duplicate", "name": "again", "of": "mortal"}),
        json!({"kind": "instance", "name": "special", "of": "kin"}),
        unused("wordy", "?[X1]: parent(X0,X1)"),
        unused("wordy", "god(X1)"),
        json!({"kind": "blocker", "name": "guess", "proofs": 2, "direct": 2}),
        json!({"kind": "blocker", "name": "small", "proofs": 1, "direct": 1}),
    ];
    assert_eq!(others, expected);
    // Either hypothesis would do, but not both can go.
    assert_eq!(either, [unused("either", "human(X0)")]);

    assert!(
        sandbox.run("lint out", 0).0.contains("Duplicates (1):\n  again: It repeats mortal.\n")
    );
    assert!(sandbox.read("out/report.html").contains("again</a> It repeats mortal."));
    night(&sandbox, "--recheck");
    assert!(sandbox.read("out/report.html").contains("These are from run 1"));
}

#[test]
fn typed_theorems_are_examined_and_proofs_count_through_other_proofs() {
    let library = "tff(t, type, t: $tType). tff(p, type, p: t > $o). tff(q, type, q: t > $o).
        tff(guess, theorem, ![X: t]: (p(X) & q(X))).
        tff(middle, theorem, ![X: t]: (q(X) => p(X))).
        tff(top, theorem, ![X: t]: (~ p(X) => ~ q(X))).";
    let only_hints = "[search]\npolicy = 'ensemble'\nensemble = [{ ranker = 'default', count = 1, limit-ms = 30000 }]";
    let sandbox =
        Sandbox::with(&[("lib.p", library), ("hints", "top:middle"), ("one.toml", only_hints)]);
    sandbox.run(
        "prove --library lib.p --out out --provers e --cpu 1h --proofs hints --config one.toml",
        0,
    );
    let findings = findings(&sandbox);
    assert_eq!(findings[0]["hypothesis"], "q(X0)");
    assert_eq!(findings[0]["premises"], json!(["guess"]));
    assert_eq!(
        findings[1..],
        [json!({"kind": "blocker", "name": "guess", "proofs": 2, "direct": 1})]
    );
}

#[test]
fn a_file_of_the_users_is_not_replaced() {
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY), ("out/lint.json", "mine")]);
    night(&sandbox, "--recheck");
    let (text, warnings) = sandbox.run("lint out", 0);
    assert!(text.contains("It repeats mortal") && warnings.contains("lint.json"), "{warnings}");
    assert_eq!(sandbox.read("out/lint.json"), "mine");
}
