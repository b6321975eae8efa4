//! A store that version 0.1.0 wrote, with the false results that it could give.

use std::fs;

use serde_json::Value;

use crate::sandbox::Sandbox;

const DISTINCT: &str =
    "tff(k1,type,k1:$i). tff(k2,type,k2:$i). tff(k3,type,k3:$i). tff(k4,type,k4:$i).
                        tff(k5,type,k5:$i). tff(g, conjecture, $distinct(k1,k2,k3,k4,k5)).";
const LIBRARY: &str =
    "fof(a, axiom, p). fof(t, theorem, p | z). fof(h, hypothesis, ~p). fof(u, conjecture, r).";

/// The project as it was after the run with this number.
fn project_after(run: u32) -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("p/sound.p", "fof(a, axiom, p & q). fof(g, conjecture, p)."),
        ("p/word.p", "fof(a, axiom, r & s). fof(g, conjecture, r)."),
        ("p/open.p", "fof(a, axiom, p). fof(g, conjecture, t)."),
        ("p/role.p", "fof(a, fi_predicates, u). fof(g, conjecture, u)."),
        ("p/distinct.p", DISTINCT),
        ("lib.p", LIBRARY),
        ("out/store.db", ""),
    ]);
    let folder = sandbox.path("").canonicalize().unwrap();
    let script = include_str!("old-results.sql").replace("/project", folder.to_str().unwrap());
    let undo = format!(
        "DELETE FROM runs WHERE id > {run}; DELETE FROM problems WHERE run > {run};
         UPDATE problems SET record = json_remove(record, '$.is_gone') WHERE run = {run}"
    );
    let store = rusqlite::Connection::open(sandbox.path("out/store.db")).unwrap();
    store.execute_batch(&(script + &undo)).unwrap();
    sandbox
}

fn result(sandbox: &Sandbox, problem: &str) -> Value {
    let lines = fs::read_to_string(sandbox.path("out/results.jsonl")).unwrap();
    let mut results = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    results.find(|result| result["problem"] == problem).unwrap()
}

#[test]
fn commands_that_only_read_hide_the_false_results_and_leave_the_store_as_it_is() {
    for (run, input, export) in [(2, "p", "g:a\n"), (3, "lib.p", "t:a\n")] {
        let sandbox = project_after(run);
        let before = fs::read(sandbox.path("out/store.db")).unwrap();
        let (lines, warning) = sandbox.run("export out", 0);
        assert!(lines == export && !warning.contains("not all can be checked"), "{lines}{warning}");
        fs::rename(sandbox.path(input), sandbox.path("away")).unwrap();
        let (lines, warning) = sandbox.run("export out", 0);
        assert!(lines == export && warning.contains("not all can be checked"), "{lines}{warning}");
        assert!(fs::read(sandbox.path("out/store.db")).unwrap() == before);
        assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
    }
}

#[test]
fn the_first_run_invalidates_the_false_results_with_their_causes_and_tries_them_again() {
    let sandbox = project_after(2);
    sandbox.run("prove p --out out --recheck --fail-on-lost", 3);
    for (problem, cause) in
        [("distinct", "$distinct"), ("word", "without TSTP"), ("role", "ignores a part")]
    {
        let result = result(&sandbox, &format!("p/{problem}.p"));
        let is_open = result["status"] == "NotTried";
        assert!(is_open && result["invalidated"].as_str().unwrap().contains(cause), "{result}");
    }
    assert_eq!(result(&sandbox, "p/sound.p")["status"], "Theorem");
    assert_eq!(result(&sandbox, "p/open.p")["status"], "CounterSatisfiable");

    sandbox.run("prove p/word.p --out out --provers e", 0);
    let repaired = result(&sandbox, "p/word.p");
    assert!(repaired["change"] == "repaired" && repaired["invalidated"].is_null(), "{repaired}");
}

#[test]
fn a_contradiction_with_a_hypothesis_is_no_proof_any_more() {
    let sandbox = project_after(3);
    let (summary, _) = sandbox.run("prove --library lib.p --out out --recheck", 0);
    assert!(summary.contains("Contradictory premises: a, h (newest: h)"), "{summary}");
    assert!(result(&sandbox, "u")["invalidated"].as_str().unwrap().contains("contradict"));
    assert_eq!(sandbox.run("export out", 0).0, "t:a\n");
}

#[test]
fn a_proof_from_an_altered_leaf_is_invalidated_and_a_true_one_by_the_same_prover_stays() {
    let sandbox = Sandbox::with(&[
        ("p/n.p", "fof(a,axiom,p(c)). fof(g,conjecture,~p(c))."),
        ("p/true.p", "fof(a,axiom,p(c)). fof(g,conjecture,p(c))."),
        ("out/store.db", ""),
    ]);
    let folder = sandbox.path("").canonicalize().unwrap();
    let script = include_str!("old-altered-leaf.sql").replace("/project", folder.to_str().unwrap());
    rusqlite::Connection::open(sandbox.path("out/store.db"))
        .unwrap()
        .execute_batch(&script)
        .unwrap();
    assert_eq!(sandbox.run("export out", 0).0.lines().count(), 1);
    sandbox.run("prove p --out out --recheck", 0);
    assert!(result(&sandbox, "p/n.p")["invalidated"].as_str().unwrap().contains("is false"));
    assert_eq!(result(&sandbox, "p/true.p")["status"], "Theorem");
}
