//! Stores and folders that several inputs, names or hosts share.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use premisa_store::{Change, Location, Snapshot, Stop, StoreError, stored_proofs};
use premisa_tptp::Theory;

use crate::{LIBRARY, Night, Project, contents_of, files_in};

/// The goals of [`LIBRARY`] under the same names, from other axioms.
const OTHER: &str =
    "fof(a, axiom, q & u). fof(b, axiom, r & u). fof(c, axiom, v). fof(d, axiom, w).
                     fof(q, theorem, q). fof(r, theorem, r). fof(s, theorem, s & u).";

fn shared(project: &Project, out: &str) -> Location {
    Location {
        out: Some(project.path(out)),
        store: Some(project.path("out/store.db")),
        read_only: false,
    }
}

fn other_night(project: &Project, out: &str) -> Night {
    project.night_at(shared(project, out), "other.p", OTHER, |_| true)
}

#[test]
fn two_libraries_keep_their_own_results_in_one_store_and_even_in_one_folder() {
    for out in ["second", "out"] {
        let project = Project::proved();
        let mut night = other_night(&project, out);
        night.prove("q", "a");
        let summary = night.finish().summary;
        assert_eq!((summary.new, summary.lost, summary.removed, summary.missing), (1, 0, 0, 0));
        assert_eq!(summary.other_proofs.len(), if out == "out" { 3 } else { 0 });
        for _ in 0..32 {
            other_night(&project, out).finish();
            project.wait(10);
        }
        assert_eq!(files_in(&project.path("out/proofs")).len(), if out == "out" { 4 } else { 3 });
        assert_eq!(project.snapshot().summary.proved, if out == "out" { 1 } else { 3 });
        let morning = project.night(LIBRARY).finish();
        assert_eq!((morning.summary.proved, morning.changes()), (3, vec![None; 3]));
        let morning = other_night(&project, out).finish();
        assert_eq!((morning.summary.proved, morning.changes()), (1, vec![None; 3]));
    }
}

#[test]
fn a_library_under_another_path_goes_on_from_its_results() {
    let broken = LIBRARY.replace("q => r", "(q & p) => r");
    for is_moved in [true, false] {
        let project = Project::proved();
        is_moved.then(|| fs::remove_file(project.path("library.p")).unwrap());
        let morning = project.night_at(project.location(), "next.p", &broken, |_| true).finish();
        assert_eq!(morning.changes(), [None, Some(Change::Lost), None]);
        let back = project.night(LIBRARY).finish();
        assert_eq!(back.changes(), [None, is_moved.then_some(Change::Repaired), None]);
    }
}

#[test]
fn a_new_folder_on_the_same_store_still_sees_a_loss() {
    let project = Project::proved();
    let cut = LIBRARY.replace("fof(s, theorem, s).", "");
    let night = project.night_at(shared(&project, "tuesday"), "library.p", &cut, |_| true);
    assert_eq!(night.finish().summary.missing_names, ["s"]);
}

#[test]
fn a_run_on_one_problem_file_leaves_the_other_proofs_in_the_folder() {
    let project = Project::proved();
    for name in ["x.p", "y.p"] {
        fs::write(
            project.path(name),
            format!("fof(a, axiom, '{name}'). fof(g, conjecture, '{name}')."),
        )
        .unwrap();
        let mut night = project.problem_files(&[name]);
        night.prove(project.path(name).to_str().unwrap(), "a");
        assert_eq!(night.finish().summary.missing, 0);
    }
    let all = ["q.tstp", "r.tstp", "s.tstp", "x.tstp", "y.tstp"];
    assert_eq!(files_in(&project.path("out/proofs")), all);
    assert_eq!(project.problem_files(&["out/../x.p"]).finish().summary.proved, 1);
    assert_eq!(files_in(&project.path("out/proofs")), all);
}

#[test]
fn no_link_gets_round_the_lock() {
    let project = Project::proved();
    symlink("out/store.db", project.path("soft.db")).unwrap();
    fs::hard_link(project.path("out/store.db"), project.path("hard.db")).unwrap();
    let reserve =
        |store| Location { store: Some(project.path(store)), ..Location::default() }.reserve();
    let mut night = project.night(LIBRARY);
    night.store.commit(&night.theory).unwrap();
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let holder = format!("process {} on {}, started", std::process::id(), host.trim());
    for link in ["soft.db", "hard.db"] {
        let refusal = reserve(link).err().unwrap().to_string();
        assert!(refusal.contains("in use") && refusal.contains(&holder), "{refusal}");
    }
    drop(night);
    assert!(reserve("soft.db").is_ok());
}

#[test]
fn a_run_that_only_reads_changes_nothing_and_goes_on_beside_one_that_writes() {
    let project = Project::proved();
    let mut writer = project.night(LIBRARY);
    writer.store.commit(&writer.theory).unwrap();
    let before = contents_of(&project.path("out"));
    let location =
        Location { store: Some(project.path("out/store.db")), read_only: true, out: None };
    let mut reader =
        project
            .night_at(location, "library.p", &format!("{LIBRARY} fof(t, theorem, t)."), |_| true);
    reader.prove("t", "a");
    assert_eq!(reader.store.publish(&reader.theory, &Default::default()).unwrap().proved, 4);
    assert!(contents_of(&project.path("out")) == before);
    assert_eq!(writer.finish_as(Stop::Done).summary.proved, 3);
}

#[test]
fn a_store_has_no_write_ahead_log_and_an_old_one_gives_its_up() {
    let project = Project::proved();
    let has_log = || fs::read(project.path("out/store.db")).unwrap()[18] == 2;
    assert!(!has_log());
    project.edit("PRAGMA journal_mode = WAL");
    assert!(has_log());
    let mut night = project.night(LIBRARY);
    night.store.commit(&night.theory).unwrap();
    assert!(!has_log() && !project.path("out/store.db-shm").exists());
}

#[test]
fn reading_writes_nothing_in_the_folder_whatever_a_killed_run_left() {
    let spill = "PRAGMA cache_size = 1; BEGIN; DELETE FROM problems; INSERT INTO attempts VALUES (9, 9, zeroblob(900000))";
    for (script, ending) in [
        ("", ""),
        (
            "PRAGMA journal_mode = WAL; UPDATE runs SET format = 2; UPDATE inputs SET last_used = 1",
            "-wal",
        ),
        (spill, "-journal"),
    ] {
        let project = Project::proved();
        let killed = rusqlite::Connection::open(project.path("out/store.db")).unwrap();
        killed.execute_batch(script).unwrap();
        let (copy, store) = (project.path("copy"), project.path("copy/store.db"));
        fs::create_dir(&copy).unwrap();
        for file in ["store.db".into(), format!("store.db{ending}")] {
            fs::copy(project.path("out").join(&file), copy.join(&file)).unwrap();
        }
        fs::set_permissions(&copy, PermissionsExt::from_mode(0o555)).unwrap();
        let (before, mut theory) = (contents_of(&copy), Theory::new());
        theory.load_library(&project.path("library.p"), |_| false).unwrap();
        assert_eq!(Snapshot::read(&store, None).unwrap().summary.proved, 3, "{ending}");
        assert_eq!(stored_proofs(&store, &mut theory).unwrap().len(), 3);
        assert!(contents_of(&copy) == before, "{ending}");
        fs::set_permissions(&copy, PermissionsExt::from_mode(0o755)).unwrap();
    }
}

#[test]
fn a_folder_without_its_store_is_refused() {
    let project = Project::new();
    let elsewhere = Location { store: Some(project.path("kept.db")), ..project.location() };
    let mut night = project.night_at(elsewhere, "library.p", LIBRARY, |_| true);
    night.prove("q", "a b");
    night.finish();
    let before = contents_of(&project.path("out"));
    let refusal = project.location().reserve().err().unwrap();
    assert!(
        matches!(refusal, StoreError::Missing { .. }) && refusal.to_string().contains("kept.db")
    );
    assert!(contents_of(&project.path("out")) == before);

    fs::rename(project.path("out/proofs"), project.path("old")).unwrap();
    assert_eq!(project.night(LIBRARY).finish().summary.proved, 0);
}

#[test]
fn a_store_from_a_backup_removes_no_proof_that_it_does_not_know() {
    let project = Project::new();
    let mut night = project.night(LIBRARY);
    night.prove("q", "a b");
    night.finish();
    let backup = fs::read(project.path("out/store.db")).unwrap();
    let mut night = project.night(LIBRARY);
    night.prove("r", "q c");
    night.finish();
    fs::write(project.path("out/store.db"), backup).unwrap();
    assert_eq!(project.night(LIBRARY).finish().summary.proved, 1);
    assert_eq!(files_in(&project.path("out/proofs")), ["q.tstp", "r.tstp"]);
}

#[test]
fn a_link_that_is_pointed_at_the_next_version_is_the_same_library() {
    let project = Project::new();
    for (version, library, missing) in [("v1", LIBRARY, 0), ("v2", "fof(z, theorem, z).", 1)] {
        let _ = fs::remove_file(project.path("current.p"));
        symlink(format!("{version}.p"), project.path("current.p")).unwrap();
        let location = shared(&project, version);
        let mut night = project.night_at(location, "current.p", library, |_| true);
        (missing == 0).then(|| night.prove("q", "a b"));
        assert_eq!(night.finish().summary.missing, missing);
    }
}
