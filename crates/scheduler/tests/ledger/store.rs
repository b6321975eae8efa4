//! Stores that are old, too new or damaged.

use std::fs;

use premisa_scheduler::ledger::{Ending, Ledger, RunFacts, Snapshot};
use premisa_tptp::Theory;
use rusqlite::Connection;

use crate::{LIBRARY, Project, attempt};

/// Never renew this file: it is what users have on disk.
const FORMAT_1: &str = include_str!("format-1.sql");

fn edit(project: &Project, script: &str) {
    fs::create_dir_all(project.path("out")).unwrap();
    Connection::open(project.path("out/store.db")).unwrap().execute_batch(script).unwrap();
}

#[test]
fn a_store_of_format_1_opens_with_all_that_it_held() {
    let project = Project::new();
    edit(&project, FORMAT_1);
    let mut night = project.night(LIBRARY);
    assert_eq!(night.ledger.previous_provers(), ["e"]);
    assert_eq!(night.ledger.blob("policy"), Some(vec![1, 2, 3]));
    assert_eq!(night.standing("s").attempts, [attempt(1, 50, Ending::Timeout)]);
    assert_eq!(night.ledger.clashes(&night.theory), [night.formulas("c d")]);
    assert_eq!(night.ledger.unchecked_formulas(&night.theory).later, []);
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
        (|it| edit(it, "PRAGMA user_version = 99"), "has store format 99"),
        (|it| edit(it, "PRAGMA application_id = 7"), "another program's"),
        (|it| edit(it, "DROP TABLE problems"), "damaged"),
        (|it| edit(it, "UPDATE problems SET record = '{'"), "damaged"),
        (|it| edit(it, "INSERT INTO attempts VALUES (1, 1, x'ff')"), "damaged"),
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
        let refusal = Ledger::open(project.location()).err().expect(message).to_string();
        assert!(refusal.contains(message) && refusal.contains("store.db"), "{refusal}");
        assert!(contents() == before, "{message}");
    }
}

#[test]
fn a_damaged_proof_stops_the_run_before_anything_is_changed() {
    let project = Project::proved();
    edit(&project, "UPDATE proofs SET verdict = x'00' WHERE id = 1");
    let files = ["out/store.db", "out/results.jsonl", "out/proofs/s.tstp"];
    let contents = || files.map(|it| fs::read(project.path(it)).unwrap());
    let (before, mut theory) = (contents(), Theory::new());
    let goals = theory.load_library(&project.path("library.p"), |_| false).unwrap();
    let mut ledger = Ledger::open(project.location()).unwrap();
    assert!(ledger.enter(&theory, goals[0]).unwrap_err().to_string().contains("damaged"));
    assert!(ledger.publish(&theory, &RunFacts::default()).is_err());
    drop(ledger);
    assert!(contents() == before);
}

#[test]
fn opening_changes_nothing_and_is_no_run() {
    let project = Project::proved();
    let before = fs::read(project.path("out/store.db")).unwrap();
    assert_eq!(Ledger::open(project.location()).unwrap().run(), 2);
    assert!(fs::read(project.path("out/store.db")).unwrap() == before);
}

#[test]
fn a_verdict_can_be_read_as_soon_as_it_is_settled() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    night.prove("r", "q c");
    let snapshot = Snapshot::read(&project.path("out/store.db")).unwrap();
    assert_eq!((snapshot.summary.proved, &*snapshot.problems[0].1), (1, "r"));
    assert!(project.path("out/proofs/r.tstp").is_file());
}
