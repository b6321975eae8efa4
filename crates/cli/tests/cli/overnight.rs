//! A library that is proved night after night, and runs that end badly.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{PREMISA, Sandbox};

pub const LIBRARY: &str = "
fof(base, axiom, p(c)).
fof(p_q, axiom, ![X]: (p(X) => q(X))).
fof(first, theorem, q(c)).
fof(q_r, axiom, ![X]: (q(X) => r(X))).
fof(second, theorem, ![X]: (p(X) => r(X))).
fof(other, axiom, ![X]: s(X,X)).
fof('the third', theorem, ?[X]: s(X,c)).
";
pub const PROVE: &str = "prove --library lib.p --out out --provers e --jobs 1 --cpu 20";

const ONE_PREMISE: &str =
    "[search]\npolicy = 'ensemble'\nensemble = [{ ranker = 'default', count = 1, limit-ms = 500 }]";

/// A sandbox in which all of `library` has been tried.
pub fn proved(library: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("lib.p", library)]);
    sandbox.run(PROVE, 0);
    sandbox
}

pub fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(sandbox.path(file)).unwrap();
    assert!(text.contains(old), "{file} lacks {old}");
    fs::write(sandbox.path(file), text.replace(old, new)).unwrap();
}

fn summary(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path("out/summary.json")).unwrap()).unwrap()
}

#[test]
fn a_renaming_and_a_revert_need_no_prover() {
    let sandbox = proved(LIBRARY);
    edit(&sandbox, "lib.p", "fof(p_q", "\r\nfof(renamed");
    assert_eq!(
        sandbox.run(PROVE, 0).0,
        "Proved 3 of 3: 0 new, 0 repaired, 0 lost, 0 still open.\n"
    );
    assert_eq!(summary(&sandbox)["attempts"], 0);
    assert_eq!(
        sandbox.run("export out", 0).0,
        "first:base renamed\nsecond:renamed q_r\n'the third':other\n"
    );

    edit(&sandbox, "lib.p", "s(X,X)", "s(X,d)");
    let (report, _) = sandbox.run(&format!("{PROVE} --recheck --fail-on-lost"), 3);
    assert!(report.starts_with("Proved 2 of 3: 0 new, 0 repaired, 1 lost"), "{report}");
    assert!(!sandbox.path("out/proofs/the_third.tstp").exists());

    edit(&sandbox, "lib.p", "s(X,d)", "s(X,X)");
    assert!(sandbox.run(&format!("{PROVE} --fail-on-lost"), 0).0.contains("1 repaired"));
    assert_eq!(summary(&sandbox)["attempts"], 0);
}

#[test]
fn a_generalised_premise_gets_its_proofs_repaired() {
    let sandbox = proved(LIBRARY);
    edit(&sandbox, "lib.p", "(p(X) => q(X))", "((p(X) | t(X)) => q(X))");
    assert_eq!(
        sandbox.run(PROVE, 0).0,
        "Proved 3 of 3: 0 new, 2 repaired, 0 lost, 0 still open.\n"
    );
    sandbox.verify("out");
}

#[test]
fn a_false_statement_is_caught_although_no_proof_needs_it() {
    let sandbox = proved(LIBRARY);
    edit(&sandbox, "lib.p", "fof(other", "fof(oops, axiom, ![X]: ~p(X)). fof(other");
    let (report, _) = sandbox.run(PROVE, 0);
    assert!(
        report.contains("Contradictory premises: ") && report.contains("(newest: oops)"),
        "{report}"
    );
}

#[test]
fn in_the_first_run_a_false_statement_is_caught_once_a_proof_uses_it() {
    let library = "fof(base, axiom, p(c)). fof(oops, axiom, ![X]: (p(X) => q(X)) & ~ q(c) & r).
                   fof(user, theorem, r).";
    let sandbox =
        Sandbox::with(&[("lib.p", library), ("hint", "user:oops"), ("one.toml", ONE_PREMISE)]);
    let (report, _) =
        sandbox.run(&format!("{PROVE} --only user --proofs hint --config one.toml"), 0);
    assert!(report.contains("Contradictory premises: base, oops (newest: oops)"), "{report}");
    assert!(report.contains("Proofs that use the newest of contradictory premises: 1"), "{report}");

    edit(&sandbox, "lib.p", "oops, axiom", "oops, theorem");
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let (report, _) =
        sandbox.run(&format!("{PROVE} --only user --proofs hint --config one.toml"), 0);
    assert!(report.starts_with("Proved 0 of 1") && report.contains("premises: oops."), "{report}");
}

#[test]
fn a_false_statement_at_the_end_is_caught_once_a_goal_can_use_it_and_the_goal_is_not_misled() {
    let sandbox = proved(LIBRARY);
    let library = format!("{LIBRARY} fof(oops, axiom, ![X]: ~q(X)).");
    fs::write(sandbox.path("lib.p"), &library).unwrap();
    sandbox.run(PROVE, 0);
    fs::write(sandbox.path("lib.p"), library + "fof(late, theorem, r(c) & s(c,c)).").unwrap();
    let (report, _) = sandbox.run(PROVE, 0);
    assert!(
        report.contains("(newest: oops)") && !report.contains("ContradictoryAxioms"),
        "{report}"
    );
}

#[test]
fn a_recheck_needs_no_prover_and_leaves_its_news_to_the_night_too() {
    let sandbox = proved(LIBRARY);
    edit(&sandbox, "lib.p", "s(X,X)", "s(X,d)");
    let recheck = "prove --library lib.p --out out --recheck --fail-on-lost";
    sandbox.command(recheck).env("PATH", "").assert().code(3);
    sandbox.run(&format!("{PROVE} --fail-on-lost"), 3);
    sandbox.run(&format!("{PROVE} --fail-on-lost"), 3);
    sandbox.run(&format!("{PROVE} --fail-on-lost --accept-lost"), 0);
    sandbox.run(&format!("{PROVE} --fail-on-lost"), 0);
}

#[test]
fn a_copied_project_is_verified_against_its_own_library() {
    let sandbox = proved(LIBRARY);
    let copy = "mkdir copy && cp -r lib.p out copy";
    assert!(
        Command::new("sh")
            .current_dir(sandbox.path(""))
            .args(["-c", copy])
            .status()
            .unwrap()
            .success()
    );
    edit(&sandbox, "copy/lib.p", "s(X,X)", "s(X,d)");
    sandbox.run("verify copy/out --sample 0", 1);
    sandbox.run("verify out --sample 0", 0);
}

#[test]
fn the_export_is_read_back_as_known_proofs() {
    let sandbox = proved(LIBRARY);
    fs::write(sandbox.path("deps"), sandbox.run("export out", 0).0).unwrap();
    assert_eq!(sandbox.run("select --library lib.p --proofs deps", 0).1, "");
    assert!(sandbox.run("export nowhere", 1).1.contains("there is no store"));
}

#[test]
fn the_export_tells_apart_problem_files_whose_goals_share_a_name() {
    let sandbox = Sandbox::with(&[
        ("p/a.p", "fof(one, axiom, pa). fof(two, axiom, qa). fof(goal, conjecture, pa)."),
        ("p/b.p", "fof(one, axiom, pb). fof(two, axiom, qb). fof(goal, conjecture, qb)."),
    ]);
    sandbox.run("prove p --out out --provers e", 0);
    let lines = sandbox.run("export out", 0).0;
    assert_eq!(lines, "goal:one % in p/a.p\ngoal:two % in p/b.p\n");
    fs::write(sandbox.path("deps"), lines).unwrap();
    assert!(sandbox.run("check p --proofs deps", 0).0.contains("known proofs: 2"));
}

#[test]
fn an_emptied_store_is_refused_and_the_proofs_stay() {
    let sandbox = proved(LIBRARY);
    fs::write(sandbox.path("out/store.db"), "").unwrap();
    assert!(sandbox.run(PROVE, 1).1.contains("is empty"));
    assert_eq!(proof_files(&sandbox).len(), 3);
}

#[test]
fn a_first_run_that_only_rechecks_still_dates_the_formulas() {
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    sandbox.run(&format!("{PROVE} --recheck"), 0);
    edit(&sandbox, "lib.p", "fof(base", "fof(oops, axiom, ![X]: ~q(X)). fof(base");
    let (report, _) = sandbox.run(PROVE, 0);
    let blamed: BTreeSet<_> =
        report.lines().filter_map(|it| Some(it.split_once("newest: ")?.1)).collect();
    assert_eq!(blamed, ["oops)."].into());
}

#[test]
fn the_proof_of_an_axiom_that_was_once_a_goal_outlasts_runs_on_others() {
    let library = LIBRARY.replace("theorem", "axiom");
    let sandbox = Sandbox::with(&[("lib.p", &library), ("one", "first"), ("two", "second")]);
    sandbox.run(&format!("{PROVE} --goals one"), 0);
    (0..64).for_each(|_| drop(sandbox.run(&format!("{PROVE} --goals two --recheck"), 0)));
    assert!(
        sandbox
            .run(&format!("{PROVE} --goals one --recheck"), 0)
            .0
            .starts_with("Proved 1 of 1: 0 new")
    );
}

#[test]
fn a_library_that_does_not_load_leaves_everything_as_it_was() {
    let sandbox = proved(LIBRARY);
    let files = ["store.db", "results.jsonl", "summary.json", "report.html", "proofs/first.tstp"];
    let contents = || files.map(|file| fs::read(sandbox.path("out").join(file)).unwrap());
    let before = contents();
    edit(&sandbox, "lib.p", "s(X,c)", "s(X,c");
    assert!(sandbox.run(PROVE, 1).1.contains("lib.p:8"));
    assert!(contents() == before);
}

#[test]
fn a_prover_of_the_last_run_may_not_go_missing_unnoticed() {
    let sandbox = Sandbox::with(&[
        ("lib.p", LIBRARY),
        (
            "more.toml",
            "[provers.twin]\nprogram = 'eprover'\nfamily = 'e'\narguments = ['--tstp-format', '--proof-object']",
        ),
    ]);
    sandbox.run("prove --library lib.p --out out --provers e,twin --config more.toml", 0);
    assert!(
        sandbox
            .run("prove --library lib.p --out out", 1)
            .1
            .contains("the last run used the prover twin")
    );
    sandbox.run(PROVE, 0);
}

const PROVE_LIBRARY: &str =
    "prove --library problems/library.p --out out --provers e --jobs 1 --cpu 20";

fn proof_files(sandbox: &Sandbox) -> BTreeSet<std::ffi::OsString> {
    let files = fs::read_dir(sandbox.path("out/proofs")).into_iter().flatten();
    files.map(|file| file.unwrap().file_name()).collect()
}

/// Starts a long run, and returns when it has written a new proof.
fn start(sandbox: &Sandbox) -> Child {
    let known = proof_files(sandbox).len();
    let mut command = Command::new(PREMISA);
    command.current_dir(sandbox.path("")).args(PROVE_LIBRARY.split(' ')).stderr(Stdio::null());
    let mut run = command.stdout(Stdio::null()).spawn().unwrap();
    while proof_files(sandbox).len() <= known {
        assert!(run.try_wait().unwrap().is_none(), "the run ended with no new proof");
        std::thread::sleep(Duration::from_millis(5));
    }
    run
}

/// Each proof file must be among the results of a recheck, which come from the store alone.
fn assert_nothing_is_lost(sandbox: &Sandbox) {
    let announced = proof_files(sandbox);
    sandbox.run(&format!("{PROVE_LIBRARY} --recheck"), 0);
    assert!(proof_files(sandbox).is_superset(&announced));
    assert_eq!(summary(sandbox)["proved"], proof_files(sandbox).len());
    sandbox.run("verify out --sample 0", 0);
}

#[test]
fn killed_runs_lose_no_proof() {
    let sandbox = Sandbox::with(&[]);
    for pause in [0, 3, 17, 41, 90] {
        let mut run = start(&sandbox);
        std::thread::sleep(Duration::from_millis(pause));
        run.kill().unwrap();
        run.wait().unwrap();
        assert_nothing_is_lost(&sandbox);
    }
}

#[test]
fn during_a_run_a_second_is_refused_but_a_report_is_written_and_a_query_answered() {
    let sandbox = Sandbox::with(&[]);
    let mut run = start(&sandbox);
    let refusals = ["--out out", "--out out --store other.db", "--out other --store out/store.db"]
        .map(|place| {
            sandbox.command(&format!("prove problems/examples {place}")).output().unwrap()
        });
    let report = sandbox.command("report out").output().unwrap();
    let mut query = sandbox
        .command("prove --library problems/library.p --stdin --store out/store.db --provers e");
    let answer = query.write_stdin("fof(g, conjecture, $true).").output().unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    for refusal in refusals {
        let message = String::from_utf8(refusal.stderr).unwrap();
        assert!(
            !refusal.status.success() && message.contains(&format!("process {} on ", run.id())),
            "{message}"
        );
    }
    assert!(answer.status.success() && answer.stdout.starts_with(b"% SZS status "));
    assert_eq!(report.stdout, b"out/report.html\n");
    assert!(fs::read_to_string(sandbox.path("out/report.html")).unwrap().contains("not finished"));
}

#[test]
fn a_full_disk_is_an_error_and_loses_no_proof() {
    // In blocks of 512 bytes: too small for a store, and large enough for a few proofs.
    for (blocks, has_proofs) in [(10, false), (500, true)] {
        let sandbox = Sandbox::with(&[]);
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {PROVE_LIBRARY}");
        let run = Command::new("sh")
            .current_dir(sandbox.path(""))
            .args(["-c", &script, PREMISA])
            .output()
            .unwrap();
        let message = String::from_utf8(run.stderr).unwrap();
        assert!(
            run.status.code() == Some(1) && message.contains("cannot use the store"),
            "{message}"
        );
        assert_eq!(!proof_files(&sandbox).is_empty(), has_proofs);
        assert_nothing_is_lost(&sandbox);
    }
}

#[test]
fn a_library_that_is_cut_down_fails_until_that_is_accepted() {
    let sandbox = proved(LIBRARY);
    fs::write(sandbox.path("lib.p"), LIBRARY.split("fof(q_r").next().unwrap()).unwrap();
    let gate = format!("{PROVE} --fail-on-lost");
    assert!(sandbox.run(&gate, 3).0.contains("have left the library: 2"));
    assert!(sandbox.run(&gate, 3).0.contains("2 (second, the third)"));
    sandbox.run(&format!("{PROVE} --recheck --accept-lost"), 0);
    sandbox.run(&gate, 0);
}

#[test]
fn a_forgotten_or_deleted_store_is_refused_and_the_proofs_stay() {
    let sandbox = Sandbox::with(&[("lib.p", LIBRARY)]);
    sandbox.run(&format!("{PROVE} --store kept.db"), 0);
    assert!(sandbox.run(PROVE, 1).1.contains("kept.db"));
    fs::remove_file(sandbox.path("kept.db")).unwrap();
    assert!(sandbox.run(&format!("{PROVE} --store kept.db"), 1).1.contains("is missing"));
    assert_eq!(proof_files(&sandbox).len(), 3);
}

#[test]
fn no_command_replaces_a_file_of_the_users() {
    let sandbox = proved(LIBRARY);
    let batch = "% SZS start BatchConfiguration\nlimit.time.problem.wc 60\n% SZS end BatchConfiguration\n\
                 % SZS start BatchProblems\nproblems/examples/grandparent.p notes\n% SZS end BatchProblems\n";
    fs::write(sandbox.path("batch"), batch).unwrap();
    for (file, command) in [
        ("out/tuned.toml", "tune --library lib.p --out out --provers e"),
        ("out/notes", "ltb batch out --provers e"),
        ("out/report.html", "report out"),
        ("out/report.html", PROVE),
    ] {
        fs::write(sandbox.path(file), "mine").unwrap();
        assert!(sandbox.run(command, 1).1.contains(file), "{command}");
        assert_eq!(fs::read_to_string(sandbox.path(file)).unwrap(), "mine");
    }
}

#[test]
fn a_query_only_reads_the_store_and_names_the_open_theorems_that_it_rests_on() {
    let sandbox = proved(&format!("{LIBRARY} fof(wrong, theorem, w). fof(user, theorem, w | v)."));
    let files = ["out/store.db", "out/results.jsonl"];
    let contents = || files.map(|file| fs::read(sandbox.path(file)).unwrap());
    let before = contents();
    let answer = |store: &str, goal: &str| {
        let mut command = sandbox.command(&format!(
            "prove --library lib.p --stdin --provers e --problem-wall 10m {store}"
        ));
        let assert =
            command.write_stdin(format!("fof(query, conjecture, {goal}).\n")).assert().success();
        String::from_utf8(assert.get_output().stdout.clone()).unwrap()
    };
    let warning = |state| {
        format!(
            "% SZS status Theorem for query\n% This proof rests on the {state} theorem wrong.\n"
        )
    };
    assert!(answer("--store out/store.db", "w & w").starts_with(&warning("disproved")));
    assert!(answer("", "w & w").starts_with(&warning("unproved")));
    let sound = answer("--store out/store.db", "q(c) | u");
    assert!(sound.starts_with("% SZS status Theorem") && !sound.contains("rests on"), "{sound}");
    assert!(contents() == before);
}

#[test]
fn a_goal_that_repeats_a_proved_one_is_counted_by_the_same_run() {
    let sandbox = Sandbox::with(&[("lib.p", &format!("{LIBRARY} fof(again, theorem, q(c))."))]);
    assert!(sandbox.run(PROVE, 0).0.starts_with("Proved 4 of 4: 4 new"));
    assert_eq!(proof_files(&sandbox).len(), 4);
}
