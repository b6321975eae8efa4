//! Proofs that go missing, are refuted, or come back.

use std::fs;

use premisa_proof::{Checked, Status};
use premisa_store::Change::{Lost, New, Repaired};
use premisa_store::{Credit, Refutation, Refutations, Settlement, Stop, stored_proofs};

use crate::{LIBRARY, Night, Project, files_in};

fn refutation(premises_are_insufficient: bool) -> Refutation {
    Refutation { cause: "e says no".into(), premises_are_insufficient }
}

fn offer(night: &mut Night, goal: &str, premises: &str) -> Settlement {
    let (problem, credit) = (night.problem(goal), Credit::default());
    let verdict = night.verdict(problem, premises, true);
    night.store.settle(&night.theory, problem, &verdict, &credit)
}

#[test]
fn a_proof_is_missing_until_it_is_back_or_its_loss_is_accepted() {
    let changed = LIBRARY.replace("q => r", "(q & p) => r");
    let deleted = LIBRARY
        .replace("fof(r, theorem, r).", "fof(r2, axiom, r & r).")
        .replace("fof(s, theorem, s).", "");
    for (library, missing) in [(&changed, &["r"][..]), (&deleted, &["r", "s"])] {
        for is_goal in [|_: &str| true, |name: &str| name == "q"] {
            let project = Project::proved();
            let night = || project.night_with(library, is_goal);
            for _ in 0..2 {
                for stop in [Stop::Rechecked, Stop::Done, Stop::Done] {
                    assert_eq!(night().finish_as(stop).summary.missing_names, missing);
                }
                let mut accepting = night();
                accepting.store.report.accept_losses();
                assert_eq!(accepting.finish_as(Stop::Rechecked).summary.missing, 0);
                assert_eq!(night().finish().summary.missing, 0);
                // Once the proofs are back, the next loss counts again.
                assert_eq!(project.night_with(LIBRARY, is_goal).finish().summary.missing, 0);
            }
        }
    }
}

#[test]
fn a_renamed_theorem_or_problem_file_is_not_missing() {
    let project = Project::proved();
    let renamed = LIBRARY.replace("fof(s, theorem", "fof(last, theorem");
    assert_eq!(project.night(&renamed).finish().summary.missing, 0);
    let mut night = project.night(&renamed.replace("theorem, s", "theorem, s | s"));
    night.prove("last", "r d");
    assert_eq!(night.finish().summary.missing, 0);

    fs::write(project.path("x.p"), "fof(a, axiom, p). fof(g, conjecture, p).").unwrap();
    let mut night = project.problem_files(&["x.p"]);
    night.prove(project.path("x.p").to_str().unwrap(), "a");
    night.finish();
    fs::rename(project.path("x.p"), project.path("y.p")).unwrap();
    let summary = project.problem_files(&["y.p"]).finish().summary;
    assert_eq!((summary.proved, summary.missing), (1, 0));
}

#[test]
fn a_refuted_proof_is_hidden_at_once_and_withdrawn_by_the_next_run() {
    let project = Project::proved();
    let mut night = project.night(LIBRARY);
    night.store.learned.posterior.insert("bias".into(), 1.0);
    night.store.publish(&night.theory, &Default::default()).unwrap();
    let refutations = Refutations::open(&project.path("out/store.db")).unwrap();
    let premises = night.formulas("q c");
    assert!(
        refutations
            .record(&night.theory, night.problem("r"), &premises, &refutation(true))
            .unwrap()
    );
    refutations.commit().unwrap();
    assert_eq!(stored_proofs(&project.path("out/store.db"), &mut night.theory).unwrap().len(), 2);
    night.finish();
    let snapshot = project.snapshot();
    let [_, (r, _), (s, _)] = &snapshot.problems[..] else { panic!() };
    assert_eq!((snapshot.summary.proved, &r.learned_goal, &r.result.proof), (2, &None, &None));
    assert_eq!(s.result.rests_on, ["r"]);
    assert_eq!(files_in(&project.path("out/proofs")).len(), 3);

    let mut night = project.night(LIBRARY);
    assert!(night.standing("r").verdict.is_none() && night.store.learned.posterior.is_empty());
    for premises in ["q c", "c"] {
        assert_eq!(offer(&mut night, "r", premises), Settlement::Refuted("e says no".into()));
    }
    let morning = night.finish();
    assert_eq!(morning.changes(), [None, Some(Lost), None]);
    assert_eq!(morning.of("r").invalidated.as_deref(), Some("e says no"));
    assert_eq!(files_in(&project.path("out/proofs")), ["q.tstp", "s.tstp"]);

    let mut night = project.night(LIBRARY);
    assert_eq!(offer(&mut night, "r", "a b c"), Settlement::Kept);
    let morning = night.finish();
    assert_eq!((morning.of("r").change, &morning.of("r").invalidated), (Some(Repaired), &None));
}

#[test]
fn a_proof_that_is_withdrawn_during_a_run_takes_the_users_of_its_conjecture_along() {
    let project = Project::proved();
    let conjectured = LIBRARY.replace("theorem", "conjecture");
    let mut night = project.night(&conjectured);
    let [r, s] = ["r", "s"].map(|name| night.problem(name));
    assert_eq!(night.store.withdraw(&night.theory, r, &refutation(false)), [r, s]);
    assert!(
        matches!(offer(&mut night, "s", "r d"), Settlement::Refuted(cause) if cause.contains("conjecture r"))
    );
    assert_eq!(night.finish().changes(), [None, Some(Lost), Some(Lost)]);
    assert_eq!(files_in(&project.path("out/proofs")), ["q.tstp"]);

    // Only the derivation was wrong, so another from the same premises will do, and it brings back the later proof.
    let mut night = project.night(&conjectured);
    assert!(night.standing("r").verdict.is_none());
    night.prove("r", "q c");
    assert_eq!(night.store.next_implied(&night.theory).unwrap(), Some(s));
    assert_eq!(night.finish().changes(), [None, Some(Repaired), Some(Repaired)]);
    assert_eq!(project.night(&conjectured).finish().summary.proved, 3);
}

#[test]
fn a_withdrawn_proof_of_the_same_run_is_no_loss_and_leaves_no_inconsistent_set() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    let [q, s] = ["q", "s"].map(|name| night.problem(name));
    night.prove("q", "b");
    night.settle(s, &night.verdict(s, "c d", false));
    for problem in [q, s] {
        night.store.withdraw(&night.theory, problem, &refutation(true));
    }
    for morning in [night.finish(), project.night(LIBRARY).finish()] {
        let summary = &morning.summary;
        assert_eq!((summary.proved, summary.missing, summary.invalidated), (0, 0, 2));
        assert_eq!(summary.inconsistent_sets, []);
    }
}

#[test]
fn a_goal_that_repeats_another_is_proved_with_it_if_it_may_use_the_same_premises() {
    let project = Project::new();
    let library = format!("fof(early, conjecture, q). {LIBRARY} fof(again, theorem, q).");
    let mut night = project.night(&library);
    night.prove("q", "a b");
    let implied = std::iter::from_fn(|| night.store.next_implied(&night.theory).unwrap());
    assert_eq!(Vec::from_iter(implied), [night.problem("again")]);
    let morning = night.finish();
    assert_eq!(
        (morning.of("again").change, morning.of("early").status),
        (Some(New), Status::NotTried)
    );
    assert_eq!(files_in(&project.path("out/proofs")), ["again.tstp", "q.tstp"]);
}

#[test]
fn a_better_checked_verdict_replaces_a_weaker_one_and_is_no_news() {
    let project = Project::proved();
    let mut night = project.night(LIBRARY);
    let r = night.problem("r");
    let mut verdict = night.store.full_verdict(&night.theory, r).unwrap().unwrap();
    verdict.raise(Checked::Steps);
    assert_eq!(
        night.store.settle(&night.theory, r, &verdict, &Credit::default()),
        Settlement::Kept
    );
    assert_eq!(offer(&mut night, "r", "c"), Settlement::NotBetter);
    for morning in [night.finish(), project.night(LIBRARY).finish()] {
        let result = morning.of("r");
        assert_eq!(
            (result.checked, result.change, result.prover.as_deref()),
            (Some(Checked::Steps), None, Some("e"))
        );
        assert_eq!(morning.summary.checked, [(Checked::Leaves, 2), (Checked::Steps, 1)].into());
    }
    let lines = fs::read_to_string(project.path("out/results.jsonl")).unwrap();
    assert!(lines.contains(r#""checked":"steps""#) && lines.contains(r#""checked":"leaves""#));
}
