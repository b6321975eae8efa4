//! The output folder.

use std::fs;

use premisa_proof::Status;
use premisa_store::{Change, Location, RunFacts};
use premisa_tptp::quote;

use crate::{LIBRARY, Project, files_in};

#[test]
fn no_name_leads_out_of_the_folder_or_onto_another_proof() {
    let long = "é".repeat(300);
    let names =
        ["../../up", "/abs", "..", "a/b", "a_b", "A_b", "a_b~2", "-rf", &long, "same", "same"];
    let theorem = |(number, name)| format!("fof({}, theorem, p | q{number}).", quote(name));
    let library =
        "fof(a, axiom, p).".to_owned() + &(0..).zip(names).map(theorem).collect::<String>();
    let project = Project::new();
    let mut night = project.night(&library);
    night.theory.problems().for_each(|it| night.settle(it, &night.verdict(it, "a", true)));
    for morning in [night.finish(), project.night(&library).finish()] {
        assert_eq!(files_in(project.0.path()), ["library.p", "out"]);
        assert_eq!(files_in(&project.path("out/proofs")).len(), names.len());
        for (number, result) in morning.results.iter().enumerate() {
            let proof =
                fs::read_to_string(project.path("out").join(result.proof.as_ref().unwrap()));
            assert!(proof.unwrap().contains(&format!("p | q{number},")));
        }
    }
}

#[test]
fn problem_files_of_one_name_and_goal_stay_apart() {
    let project = Project::new();
    for (folder, premise) in [("x", "fof(a, axiom, p)."), ("y", "fof(b, axiom, p & q).")] {
        fs::create_dir(project.path(folder)).unwrap();
        fs::write(project.path(folder).join("t.p"), format!("{premise} fof(g, conjecture, p)."))
            .unwrap();
    }
    let name = |file| project.path(file).to_str().unwrap().to_owned();
    let mut night = project.problem_files(&["x/t.p"]);
    night.prove(&name("x/t.p"), "a");
    night.finish();
    let mut night = project.problem_files(&["y/t.p", "x/t.p"]);
    assert!(night.standings[0].verdict.is_none() && night.standings[0].hint.is_empty());
    night.prove(&name("y/t.p"), "b");
    assert_eq!(night.finish().changes(), [Some(Change::New), None]);
    assert_eq!(files_in(&project.path("out/proofs")), ["t.tstp", "t~2.tstp"]);

    let mut night = project.problem_files(&["y/t.p"]);
    night.store.report.note_unreadable(&name("x/t.p"), Status::InputError, "a typo");
    let morning = night.finish();
    let unreadable = morning.of(&name("x/t.p"));
    assert_eq!(
        (unreadable.error.as_deref(), unreadable.change),
        (Some("a typo"), Some(Change::Lost))
    );
    assert_eq!(project.problem_files(&["x/t.p"]).finish().changes(), [Some(Change::Repaired)]);
}

#[test]
fn the_proof_of_a_problem_file_that_is_gone_is_pruned_in_the_end() {
    for (days, proved) in [(89, 1), (91, 0)] {
        let project = Project::new();
        for name in ["p", "q"] {
            let text = format!("fof(a, axiom, {name}). fof(g, conjecture, {name}).");
            fs::write(project.path(name), text).unwrap();
        }
        let mut night = project.problem_files(&["p"]);
        night.prove(project.path("p").to_str().unwrap(), "a");
        night.finish();
        fs::rename(project.path("p"), project.path("away")).unwrap();
        for night in 0..64 {
            let mut run = project.problem_files(&["q"]);
            run.store.report.accept_losses();
            run.finish();
            project.wait(if night == 62 { days } else { 0 });
        }
        fs::rename(project.path("away"), project.path("p")).unwrap();
        assert_eq!(project.problem_files(&["p"]).finish().summary.proved, proved);
    }
}

#[test]
fn proof_files_are_mended_and_the_users_own_are_left_alone() {
    let project = Project::proved();
    let proof = fs::read(project.path("out/proofs/q.tstp")).unwrap();
    fs::write(project.path("out/proofs/q.tstp"), "cut").unwrap();
    fs::write(project.path("out/proofs/mine.tstp"), "% SZS status Theorem for mine\n").unwrap();
    project.night(&LIBRARY.replace("fof(s, theorem, s).", "")).finish();
    assert_eq!(
        files_in(&project.path("out/proofs")),
        ["mine.tstp", "q.tstp", "q.tstp.edited", "r.tstp"]
    );
    assert_eq!(fs::read(project.path("out/proofs/q.tstp.edited")).unwrap(), b"cut");
    assert_eq!(fs::read(project.path("out/proofs/q.tstp")).unwrap(), proof);
}

#[test]
fn a_line_of_the_results_has_the_agreed_keys() {
    let project = Project::new();
    project.night(LIBRARY).finish();
    let results = fs::read_to_string(project.path("out/results.jsonl")).unwrap();
    assert!(results.starts_with(
        "{\"problem\":\"q\",\"status\":\"NotTried\",\"premises\":[],\"proof\":null}\n"
    ));
}

#[test]
fn with_no_location_the_results_are_kept_in_memory() {
    let mut night = Project::new().night(LIBRARY);
    night.store = Location::default().reserve().unwrap().open(&night.theory, None).unwrap();
    night.store.enter(&night.theory, night.problem("q")).unwrap();
    night.prove("q", "a b");
    assert_eq!(night.store.publish(&night.theory, &RunFacts::default()).unwrap().proved, 1);
}
