//! What a changed library does to stored results.

use std::fs;

use premisa_proof::{Problem, Status};
use premisa_store::Change::{Lost, New, Repaired};
use premisa_store::{Ending, InconsistentSet, Stop};
use premisa_tptp::FormulaId;

use crate::{LIBRARY, Project, attempt, files_in};

fn broken() -> String {
    LIBRARY.replace("q => r", "(q & p) => r")
}

#[test]
fn proofs_follow_renamed_formulas() {
    let project = Project::proved();
    let morning = project.night(&LIBRARY.replace("fof(", "\r\nfof(new_")).finish();
    assert_eq!((morning.summary.proved, morning.changes()), (3, vec![None; 3]));
    assert_eq!(morning.of("new_r").premises, ["new_c", "new_q"]);
    assert_eq!(files_in(&project.path("out/proofs")), ["new_q.tstp", "new_r.tstp", "new_s.tstp"]);
    assert!(
        fs::read_to_string(project.path("out/proofs/new_r.tstp"))
            .unwrap()
            .contains("library.p',new_c)")
    );
}

#[test]
fn an_invalidated_proof_is_a_hint_and_comes_back_with_a_revert() {
    let project = Project::proved();
    let night = project.night(&broken());
    assert!(night.standing("r").verdict.is_none());
    assert_eq!(night.standing("r").hint, night.formulas("c q"));
    let morning = night.finish();
    assert_eq!(morning.changes(), [None, Some(Lost), None]);
    assert_eq!((morning.of("r").status, &morning.of("r").proof), (Status::NotTried, &None));
    assert_eq!(morning.of("s").rests_on, ["r"]);
    assert_eq!(files_in(&project.path("out/proofs")), ["q.tstp", "s.tstp"]);

    let night = project.night(&broken());
    assert_eq!(night.standing("r").hint, night.formulas("c q"));
    assert_eq!(
        night.finish().summary.to_string().lines().next(),
        Some("Proved 2 of 3: 0 new, 0 repaired, 0 lost, 1 still open.")
    );

    let morning = project.night(LIBRARY).finish();
    assert_eq!(
        (morning.changes(), morning.summary.resting_on_open),
        (vec![None, Some(Repaired), None], 0)
    );
}

#[test]
fn a_repair_keeps_the_old_proof_for_a_revert() {
    let project = Project::proved();
    let mut night = project.night(&broken());
    night.prove("r", "a c q");
    assert_eq!(night.finish().changes(), [None, Some(Repaired), None]);
    let morning = project.night(LIBRARY).finish();
    assert_eq!(
        (morning.changes(), &morning.of("r").premises),
        (vec![None; 3], &vec!["c".into(), "q".into()])
    );
}

#[test]
fn a_changed_goal_gets_its_old_proof_as_a_hint() {
    let night = Project::proved().night(&LIBRARY.replace("theorem, s", "theorem, s | t"));
    assert_eq!(night.standing("s").hint, night.formulas("d r"));
}

#[test]
fn a_premise_that_moves_behind_its_goal_is_no_longer_allowed() {
    let project = Project::proved();
    let moved = LIBRARY.replace("fof(c, axiom, q => r).", "") + "fof(c, axiom, q => r).";
    let night = project.night(&moved);
    assert_eq!(night.standing("r").hint, night.formulas("q"));
    assert_eq!(night.finish().summary.lost, 1);
}

#[test]
fn a_proof_is_invalidated_with_the_conjecture_that_it_used() {
    let project = Project::proved();
    let conjectured = LIBRARY.replace("theorem", "conjecture");
    assert_eq!(project.night(&conjectured).finish().summary.proved, 3);
    assert_eq!(
        project.night(&conjectured.replace("p => q", "q <= p")).finish().changes(),
        [Some(Lost); 3]
    );
}

#[test]
fn an_invalidated_proof_is_kept_while_its_goal_has_no_other() {
    let project = Project::proved();
    for _ in 0..33 {
        project.night(&broken()).finish();
        project.wait(10);
    }
    assert_eq!(project.night(LIBRARY).finish().summary.proved, 3);
}

#[test]
fn a_replaced_proof_is_kept_for_thirty_searching_runs_and_ninety_days() {
    let cases = [
        (40, Stop::Done, 89, 3),
        (30, Stop::Done, 91, 3),
        (40, Stop::Rechecked, 91, 3),
        (31, Stop::Done, 91, 2),
    ];
    let without_c = LIBRARY.replace("fof(c, axiom, q => r)", "fof(c, axiom, r & r)");
    for (nights, stop, days, proved) in cases {
        let project = Project::proved();
        let mut night = project.night(&without_c);
        night.prove("r", "c");
        night.finish();
        project.wait(days);
        (0..nights).for_each(|_| drop(project.night(&without_c).finish_as(stop)));
        assert_eq!(project.night(LIBRARY).finish().summary.proved, proved, "{nights} {days}");
    }
}

#[test]
fn a_killed_run_leaves_its_proofs_and_its_news_to_the_next() {
    let project = Project::proved();
    let library = broken() + "fof(t, theorem, p | q).";
    let mut night = project.night(&library);
    night.store.commit(&night.theory).unwrap();
    night.prove("t", "a");
    drop(night);
    assert_eq!(project.night(&library).finish().changes(), [None, Some(Lost), None, Some(New)]);
}

#[test]
fn a_run_on_some_goals_keeps_the_others_results() {
    let project = Project::proved();
    for _ in 0..35 {
        let morning = project.night_with(LIBRARY, |name| name == "s").finish();
        assert_eq!((morning.results.len(), morning.summary.resting_on_open), (1, 0));
    }
    assert_eq!(files_in(&project.path("out/proofs")).len(), 3);
    assert_eq!(project.night(&broken()).finish().changes(), [None, Some(Lost), None]);
    assert_eq!(project.night(LIBRARY).finish().summary.proved, 3);
}

#[test]
fn the_proof_of_a_deleted_theorem_is_reported_once_and_kept_until_its_loss_is_accepted() {
    let shorter = LIBRARY.replace("fof(s, theorem, s).", "");
    for (accepts, proved) in [(false, 3), (true, 2)] {
        let project = Project::proved();
        for number in 0..64 {
            let mut night = project.night(&shorter);
            accepts.then(|| night.store.report.accept_losses());
            let summary = night.finish().summary;
            assert_eq!(
                (summary.removed, summary.missing),
                ((number == 0).into(), (!accepts).into())
            );
            project.wait(10);
        }
        assert_eq!(project.night(LIBRARY).finish().summary.proved, proved);
    }
}

#[test]
fn a_goal_that_many_runs_leave_out_has_its_news_told_once() {
    let project = Project::proved();
    let renamed = LIBRARY.replace("fof(r, theorem", "fof(other, theorem");
    for _ in 0..33 {
        project.night_with(&renamed, |name| name == "q").finish();
    }
    let library = broken().replace("fof(r, theorem", "fof(other, theorem");
    assert_eq!(project.night(&library).finish().changes(), [None, Some(Lost), None]);
    for _ in 0..33 {
        let mut night = project.night_with(&library, |name| name == "q");
        night.store.commit(&night.theory).unwrap();
    }
    assert_eq!(project.night(&library).finish().changes(), [None, None, None]);
    project.night_with(&library, |name| name == "q").finish();
    let shorter = library.replace("fof(s, theorem, s).", "");
    assert_eq!(project.night(&shorter).finish().summary.removed, 1);
}

#[test]
fn a_proof_from_an_inconsistent_set_makes_good_no_loss() {
    let project = Project::proved();
    let library = format!("fof(oops, axiom, ~p). {}", broken());
    let mut night = project.night(&library);
    night.settle(night.problem("r"), &night.verdict(night.problem("r"), "oops a", false));
    assert_eq!(night.finish().changes(), [None, Some(Lost), None]);
    let mut night = project.night(&library);
    night.prove("r", "a c q");
    assert_eq!(night.finish().changes(), [None, Some(Repaired), None]);
}

#[test]
fn a_new_formula_waits_until_it_has_been_checked() {
    let project = Project::new();
    let longer = format!("{LIBRARY} fof(new, axiom, t).");
    for (library, unchecked) in [(LIBRARY, ""), (&longer, "new"), (&longer, "new")] {
        let night = project.night(library);
        let found = night.store.consistency.unchecked_formulas(&night.theory);
        assert_eq!(found.later, night.formulas(unchecked));
        assert_eq!(found.original.len() + found.later.len(), night.theory.formula_count());
        night.finish();
    }
}

#[test]
fn resting_on_an_open_theorem_is_inherited() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    night.prove("r", "q c");
    night.prove("s", "r d");
    let morning = night.finish();
    assert_eq!([&morning.of("r").rests_on, &morning.of("s").rests_on], [&["q"]; 2]);
}

#[test]
fn only_a_better_verdict_replaces_one() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    let goal = night.problem("s");
    night.prove("s", "a b c d");
    night.prove("s", "r d");
    night.prove("s", "q c d");
    night.settle(goal, &night.verdict(goal, "a", false));
    let all: Vec<_> = night.theory.formulas().collect();
    night.settle(goal, &Problem::new(goal, all).disproof(&night.theory).unwrap());
    night.store.record(goal, attempt(1, 50, Ending::Timeout));
    night.store.report.note_unreadable("s", Status::Error, "the prover crashed");
    for morning in [night.finish(), project.night(LIBRARY).finish()] {
        assert_eq!(
            (morning.of("s").status, &morning.of("s").premises),
            (Status::Theorem, &vec!["d".into(), "r".into()])
        );
    }
}

#[test]
fn a_twins_shorter_proof_does_not_take_the_first_ones_away() {
    let project = Project::proved();
    let library = format!("{LIBRARY} fof(q, theorem, q).");
    let mut night = project.night(&library);
    let twin = night.theory.problems().last().unwrap();
    night.settle(twin, &night.verdict(twin, "q", true));
    night.finish();
    let morning = project.night(&library).finish();
    let premises: Vec<_> = morning.results.iter().map(|result| result.premises.join(" ")).collect();
    assert_eq!(premises, ["a b", "c q", "d r", "q"]);
    assert_eq!(files_in(&project.path("out/proofs")).len(), 4);
}

#[test]
fn a_disproof_is_invalidated_by_a_new_premise_and_is_no_loss() {
    let project = Project::new();
    let library = "fof(a, axiom, p). fof(q, conjecture, q).";
    let mut night = project.night(library);
    let goal = night.problem("q");
    night.settle(goal, &Problem::new(goal, [FormulaId(0)]).disproof(&night.theory).unwrap());
    let morning = night.finish();
    assert_eq!((&morning.of("q").proof, morning.summary.new), (&None, 0));
    assert_eq!(project.night(library).finish().of("q").status, Status::CounterSatisfiable);
    let morning = project.night(&format!("fof(b, axiom, p => q). {library}")).finish();
    assert_eq!((morning.of("q").status, morning.summary.lost), (Status::NotTried, 0));
}

#[test]
fn attempts_stay_while_their_problem_is_open() {
    let project = Project::new();
    let failures = [
        attempt(1, 50, Ending::Timeout),
        attempt(2, 50, Ending::Saturated),
        attempt(1, 20, Ending::Timeout),
    ];
    let mut night = project.night(LIBRARY);
    failures.iter().for_each(|failure| night.store.record(night.problem("s"), failure.clone()));
    night.store.record(night.problem("q"), attempt(3, 50, Ending::GaveUp));
    night.store.attempts.insert(attempt(4, 50, Ending::Proof));
    night.prove("q", "a b");
    night.finish();
    let renamed = LIBRARY.replace("fof(s,", "fof(last,");
    for run in 2..=32 {
        let night = project.night(&renamed);
        assert_eq!(night.standing("last").attempts, failures);
        let cached = |key, limit_ms| {
            night.store.attempts.get(&[key; 16], std::time::Duration::from_millis(limit_ms))
        };
        assert_eq!(
            cached(1, 50),
            Some(premisa_store::CachedOutcome { ending: Ending::Timeout, limit_ms: 50, cpu_ms: 9 })
        );
        assert_eq!(cached(1, 51), None);
        assert_eq!([3, 4].map(|key| cached(key, 0).is_some()), [run <= 31; 2]);
        assert_eq!(night.finish().of("last").status, Status::Timeout);
    }
    let mut night = project.night(&renamed);
    night.store.attempts.insert(attempt(5, 50, Ending::Timeout));
    night.finish();
    let mut kept = 0;
    project.snapshot().visit_attempts(|_, _, _| kept += 1).unwrap();
    assert_eq!(kept, failures.len());
}

#[test]
fn an_inconsistent_set_blames_its_newest_member_until_that_changes() {
    let project = Project::new();
    let night = project.night(LIBRARY);
    assert_eq!(night.store.consistency.unchecked_formulas(&night.theory).later, []);
    night.finish();

    let wrong = format!("fof(oops, axiom, ~q). {LIBRARY}");
    let mut night = project.night(&wrong);
    assert_eq!(
        night.store.consistency.unchecked_formulas(&night.theory).later,
        night.formulas("oops")
    );
    night.store.consistency.note_checked(&night.theory, night.formulas("oops")[0]);
    for set in ["oops a b c", "oops a b"] {
        let problem = night.problem("s");
        let verdict = night.verdict(problem, set, false);
        assert!(night.store.consistency.note_inconsistent(&night.theory, problem, &verdict));
    }
    night.settle(night.problem("s"), &night.verdict(night.problem("s"), "oops a b", false));
    night.prove("r", "oops q");
    night.prove("q", "a b");
    night.finish();

    let night = project.night(&wrong);
    assert_eq!(night.store.consistency.unchecked_formulas(&night.theory).later, []);
    assert_eq!(
        night.store.consistency.inconsistent_sets(&night.theory),
        [night.formulas("a b oops")]
    );
    let morning = night.finish();
    let premises = ["a", "b", "oops"].map(String::from).into();
    assert_eq!(
        morning.summary.inconsistent_sets,
        [InconsistentSet { premises, newest: "oops".into() }]
    );
    let suspects: Vec<_> = morning.results.iter().map(|result| result.suspect.join(" ")).collect();
    assert_eq!(suspects, ["", "oops", "oops"]);
    assert_eq!(
        project
            .night(&wrong.replace("oops, axiom", "oops, conjecture"))
            .finish()
            .summary
            .inconsistent_sets,
        []
    );
}
