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

#[test]
fn a_folder_with_a_file_of_the_users_under_one_of_our_names_is_refused() {
    let cases = [
        ("summary.json", r#"{"version": 3, "problems": 7}"#),
        ("summary.json", "{}"),
        ("results.jsonl", r#"{"problem": "mine"}"#),
        ("report.html", "<title>My report</title>"),
        ("proofs", "a list"),
        (".lock", "mine"),
        ("store.db", "notes"),
    ];
    for (file, text) in cases {
        let project = Project::new();
        fs::create_dir(project.path("out")).unwrap();
        fs::write(project.path("out").join(file), text).unwrap();
        let refusal = project.location().reserve().err().expect(file).to_string();
        assert!(refusal.contains(file), "{refusal}");
        assert_eq!(fs::read_to_string(project.path("out").join(file)).unwrap(), text);
    }
}

#[test]
fn a_proof_gets_another_name_than_a_file_of_the_users() {
    let project = Project::new();
    fs::create_dir_all(project.path("out/proofs")).unwrap();
    fs::write(project.path("out/proofs/q.tstp"), "% SZS status Theorem for q\n").unwrap();
    let mut night = project.night(LIBRARY);
    night.prove("q", "a b");
    for morning in [night.finish(), project.night(LIBRARY).finish()] {
        assert_eq!(morning.of("q").proof.as_deref(), Some("proofs/q~2.tstp"));
        assert_eq!(
            fs::read(project.path("out/proofs/q.tstp")).unwrap(),
            b"% SZS status Theorem for q\n"
        );
    }
}

#[test]
fn copies_and_annotations_of_proofs_are_never_lost() {
    for is_old in [false, true] {
        let project = Project::proved();
        let path = |file: &str| project.path("out/proofs").join(file);
        let read = |file| fs::read_to_string(path(file)).unwrap();
        for file in ["q.tstp", "r.tstp", "s.tstp"].into_iter().filter(|_| is_old) {
            let is_kept =
                |line: &&str| !line.starts_with("% Checksum") && !line.starts_with("% Found by");
            fs::write(
                path(file),
                String::from_iter(read(file).split_inclusive('\n').filter(is_kept)),
            )
            .unwrap();
        }
        let annotated = |file| read(file).replace("\nfof(", "\n% My note.\nfof(");
        let files = [
            ("s-copy.tstp", read("s.tstp")),
            ("r.tstp", annotated("r.tstp")),
            ("q.tstp", annotated("q.tstp")),
        ];
        files.iter().for_each(|(file, text)| fs::write(path(file), text).unwrap());
        project.night(&LIBRARY.replace("fof(r, theorem, r). fof(s, theorem, s).", "")).finish();
        assert_eq!(files_in(&path("")), ["q.tstp", "q.tstp.edited", "r.tstp", "s-copy.tstp"]);
        assert_eq!(["s-copy.tstp", "r.tstp", "q.tstp.edited"].map(read), files.map(|it| it.1));
        assert!(!read("q.tstp").contains("My note"));
    }
}

#[test]
fn a_proof_file_appears_only_with_its_commit() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    night.store.commit(&night.theory).unwrap();
    for (goal, premises) in [("q", "a b"), ("r", "q c")] {
        let verdict = night.verdict(night.problem(goal), premises, true);
        night.store.settle(&night.theory, night.problem(goal), &verdict, &Default::default());
    }
    assert!(!project.path("out/proofs").exists() && project.snapshot().summary.proved == 0);
    night.store.commit(&night.theory).unwrap();
    assert_eq!(
        (files_in(&project.path("out/proofs")).len(), project.snapshot().summary.proved),
        (2, 2)
    );
}

#[test]
fn each_rejected_derivation_is_kept_with_its_cause() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    let paths = ["first", "second"]
        .map(|text| night.store.report.keep_rejected("../q", "step 3\nis false", text));
    assert_eq!(files_in(&project.path("out/rejected")), ["q.tstp", "q~2.tstp"]);
    let text = fs::read_to_string(paths[1].as_ref().unwrap()).unwrap();
    assert_eq!(text, "% Rejected for ../q: step 3 is false\nsecond");
}
