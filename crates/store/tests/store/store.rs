//! Stores that are old, too new or damaged.

use std::fs;

use premisa_store::{Ending, RunFacts};
use premisa_tptp::Theory;

use crate::{LIBRARY, Project, attempt};

/// Never renew this file: it is what users have on disk.
const FORMAT_1: &str = include_str!("format-1.sql");

#[test]
fn a_store_of_format_1_opens_with_all_that_it_held() {
    let project = Project::new();
    project.edit(FORMAT_1);
    project.edit(
        r#"INSERT INTO blobs VALUES ('prior', CAST('{"bias":0.5}' AS BLOB)), ('tuning', x'')"#,
    );
    assert_eq!(project.location().reserve().unwrap().previous_provers(), ["e"]);
    let night = project.night(LIBRARY);
    assert_eq!(night.store.learned.posterior, [("bias".into(), 0.5)].into());
    assert!(night.store.learned.has_started_tuning);
    assert_eq!(night.standing("s").attempts, [attempt(1, 50, Ending::Timeout)]);
    assert_eq!(night.store.consistency.inconsistent_sets(&night.theory), [night.formulas("c d")]);
    assert_eq!(night.store.consistency.unchecked_formulas(&night.theory).later, []);
    let morning = night.finish();
    assert_eq!((morning.summary.run, morning.summary.proved, morning.summary.new), (2, 2, 0));
    let proof = fs::read_to_string(project.path("out/proofs/r.tstp")).unwrap();
    assert!(proof.contains("cnf(step_1, plain, $false, inference(all,[],[q,c,r]))."), "{proof}");
}

#[test]
fn a_newer_or_damaged_store_is_refused_and_left_untouched() {
    fn rewrite(project: &Project, change: fn(&mut Vec<u8>)) {
        let mut bytes = fs::read(project.path("out/store.db")).unwrap();
        change(&mut bytes);
        fs::write(project.path("out/store.db"), bytes).unwrap();
    }
    let cases: [(fn(&Project), _); 8] = [
        (|it| it.edit("PRAGMA user_version = 99"), "has store format 99"),
        (|it| it.edit("PRAGMA application_id = 7"), "another program's"),
        (|it| it.edit("DROP TABLE problems"), "damaged"),
        (|it| it.edit("UPDATE problems SET record = '{'"), "damaged"),
        (|it| it.edit("INSERT INTO attempts VALUES (1, 1, x'ff')"), "damaged"),
        (|it| rewrite(it, |bytes| bytes.truncate(bytes.len() / 2)), "damaged"),
        (|it| rewrite(it, |bytes| bytes[8192..12288].fill(0xAA)), "damaged"),
        (|it| rewrite(it, |bytes| *bytes = b"my notes, which are no database".into()), "damaged"),
    ];
    for (spoil, message) in cases {
        let project = Project::proved();
        spoil(&project);
        let contents =
            || ["out/store.db", "out/results.jsonl"].map(|it| fs::read(project.path(it)).unwrap());
        let before = contents();
        let library = project.path("library.p");
        let opened =
            project.location().reserve().and_then(|it| it.open(&Theory::new(), Some(&library)));
        let refusal = opened.err().expect(message).to_string();
        assert!(refusal.contains(message) && refusal.contains("store.db"), "{refusal}");
        assert!(contents() == before, "{message}");
    }
}

#[test]
fn a_damaged_proof_stops_the_run_before_anything_is_changed() {
    let project = Project::proved();
    project.edit("UPDATE proofs SET verdict = x'00' WHERE id = 1");
    let files = ["out/store.db", "out/results.jsonl", "out/proofs/s.tstp"];
    let contents = || files.map(|it| fs::read(project.path(it)).unwrap());
    let (before, mut theory) = (contents(), Theory::new());
    let goals = theory.load_library(&project.path("library.p"), |_| false).unwrap();
    let library = project.path("library.p");
    let mut store = project.location().reserve().unwrap().open(&theory, Some(&library)).unwrap();
    assert!(store.enter(&theory, goals[0]).unwrap_err().to_string().contains("damaged"));
    assert!(store.publish(&theory, &RunFacts::default()).is_err());
    drop(store);
    assert!(contents() == before);
}

#[test]
fn opening_changes_nothing_and_is_no_run() {
    let project = Project::proved();
    let before = fs::read(project.path("out/store.db")).unwrap();
    drop(project.night(LIBRARY));
    assert!(fs::read(project.path("out/store.db")).unwrap() == before);
    assert_eq!(project.night(LIBRARY).finish().summary.run, 2);
}

#[test]
fn a_verdict_can_be_read_as_soon_as_it_is_committed() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    night.prove("r", "q c");
    let snapshot = project.snapshot();
    assert_eq!((snapshot.summary.proved, &*snapshot.problems[1].1), (1, "r"));
    assert!(project.path("out/proofs/r.tstp").is_file());
}

#[test]
fn a_proof_of_format_1_that_ignored_declared_types_is_invalidated_for_that() {
    let project = Project::new();
    project.edit(FORMAT_1);
    // This is how the reader takes a `fof` formula with a typed symbol.
    let typed = LIBRARY.replace("fof(a,", "tff(a,");
    let morning = project.night(&typed).finish();
    assert!(morning.of("q").invalidated.as_ref().unwrap().contains("declared types"));
    assert_eq!((morning.summary.proved, &morning.of("r").invalidated), (1, &None));
}

#[test]
fn an_emptied_store_is_not_read_as_a_run_without_problems() {
    let project = Project::proved();
    fs::write(project.path("out/store.db"), "").unwrap();
    let refusal = premisa_store::Snapshot::read(&project.path("out/store.db"), None).err();
    assert!(refusal.unwrap().to_string().contains("is empty"));
}
