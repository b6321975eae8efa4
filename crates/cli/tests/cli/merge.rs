//! `premisa merge`, on honest runs and on a store with a false proof.

use premisa_proof::{Checked, Output, Problem, Translation};
use premisa_store::{Credit, Location, RunFacts, Stop};
use premisa_tptp::Theory;

use crate::overnight::LIBRARY;
use crate::refuted::results;
use crate::sandbox::{PATIENT, Sandbox};

fn prove(sandbox: &Sandbox, options: &str) {
    sandbox.run(&format!("prove {options} {PATIENT}"), 0);
}

fn merge(sandbox: &Sandbox, folders: &str, status: i32) -> String {
    sandbox.run(&format!("merge {folders} {PATIENT}"), status).0
}

#[test]
fn the_runs_of_several_machines_add_up() {
    let library = format!(
        "{LIBRARY} fof(guess, theorem, w). fof(oops, theorem, ~ s(c,c)).
         fof(step, conjecture, r(c) & q(c))."
    );
    let stale = library.replace("fof(guess", "fof(extra, axiom, w). fof(guess");
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY), ("stale.p", &stale)]);
    prove(&sandbox, "--library lib.p --out one --only first");
    std::fs::write(sandbox.path("lib.p"), library).unwrap();
    prove(&sandbox, "--library lib.p --out two --only s* --only oops");
    prove(&sandbox, "--library stale.p --out three --only guess --only the*");
    let before = std::fs::read(sandbox.path("two/store.db")).unwrap();

    let report = merge(&sandbox, "one two three", 0);
    let expected = "Merged: 4 checked and taken, 0 found again, 0 wrong.\n\
                    Solved elsewhere, but not here: 1 (guess).\nProved 4 of 6: 3 new";
    assert!(report.starts_with(expected), "{report}");
    assert_eq!(results(&sandbox, "one")["oops"]["status"], "CounterTheorem");
    assert_eq!(std::fs::read(sandbox.path("two/store.db")).unwrap(), before);
    sandbox.verify("one");
    assert!(merge(&sandbox, "one two", 0).starts_with("Merged: 0 checked"));

    prove(&sandbox, "--library lib.p --out four --only guess");
    let report = merge(&sandbox, "all one four", 0);
    assert!(report.starts_with("Merged: 5 checked and taken, 1 found again"), "{report}");
    assert_eq!(results(&sandbox, "all")["guess"]["status"], "CounterSatisfiable");
}

#[test]
fn runs_on_different_problem_files_add_up() {
    let sandbox = Sandbox::with(&[
        ("a/one.p", "fof(a, axiom, p). fof(goal, conjecture, p | q)."),
        ("b/two.p", "fof(a, axiom, q). fof(goal, conjecture, p | q)."),
        ("lib.p", LIBRARY),
    ]);
    prove(&sandbox, "a --out first");
    prove(&sandbox, "b --out second");
    assert!(merge(&sandbox, "first second", 0).contains("Proved 2 of 2: 1 new"));
    sandbox.verify("first");
    prove(&sandbox, "--library lib.p --out third");
    merge(&sandbox, "first third", 1);
    merge(&sandbox, "first nowhere", 1);
}

#[test]
fn a_false_proof_is_not_taken_although_its_store_calls_it_checked() {
    let sandbox = Sandbox::with(&[("lib.p", "fof(a, axiom, p). fof(wrong, theorem, q).")]);
    sandbox.run("prove --library lib.p --out out --recheck", 0);

    let (mut theory, library) = (Theory::new(), sandbox.path("lib.p"));
    let goal = theory.load_library(&library, |_| false).unwrap()[0];
    let problem = Problem::new(goal, theory.premises(goal).map(|it| theory.unit(it).formula));
    let units = Translation::default().units(&theory, &problem);
    let text = String::from_iter(units.iter().map(|it| &*it.text))
        + "fof(n, negated_conjecture, ~ s1, inference(negate, [status(cth)], [goal])).
           fof(end, plain, $false, inference(magic, [status(thm)], [n, p0])).";
    let finding = problem.judge(&theory, Output::Derivation { text: &text, answers: &[] });
    let mut verdict = finding.unwrap().verdict().unwrap();
    verdict.raise(Checked::Steps);
    let location = Location { out: Some(sandbox.path("forged")), ..Location::default() };
    let mut store = location.reserve().unwrap().open(&theory, Some(&library)).unwrap();
    store.enter(&theory, goal).unwrap();
    store.settle(&theory, goal, &verdict, &Credit::default());
    let input = serde_json::json!({ "library": library });
    let facts = RunFacts { stop_reason: Some(Stop::Done), input, ..RunFacts::default() };
    assert_eq!(store.publish(&theory, &facts).unwrap().proved, 1);
    drop(store);

    let report = merge(&sandbox, "out forged", 1);
    assert!(report.starts_with("WRONG wrong in forged: the step"), "{report}");
    assert!(report.contains("Proved 0 of 1"), "{report}");
}
