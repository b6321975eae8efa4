//! `premisa verify` on honest, stale and forged proofs.

use std::fs;

use crate::overnight::{LIBRARY, PROVE, edit, proved};
use crate::sandbox::Sandbox;

const VERIFY: &str = "verify out --provers e --jobs 1";

#[test]
fn another_prover_confirms_honest_proofs_without_the_store() {
    let sandbox = proved(&LIBRARY.replace("theorem", "conjecture"));
    fs::remove_file(sandbox.path("out/store.db")).unwrap();
    assert_eq!(
        sandbox.run("verify out --provers e,spass", 0).0,
        "Found by e, checked by spass: 3 confirmed, 0 timed out or gave up, 0 refuted.\n\
         Checked 3: 3 confirmed, 0 unconfirmed, 0 wrong.\n"
    );
    assert!(
        sandbox
            .run(&format!("{VERIFY} --sample 2"), 0)
            .0
            .ends_with("0 wrong, 1 not proved again.\n")
    );
}

#[test]
fn problem_files_are_found_from_any_folder() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("prove problems/examples --out out --provers e --jobs 1 --cpu 20", 0);
    let mut verify = sandbox.command("verify . --provers e");
    let report =
        verify.current_dir(sandbox.path("out")).assert().success().get_output().stdout.clone();
    assert!(report.ends_with(b"Checked 4: 4 confirmed, 0 unconfirmed, 0 wrong.\n"));
    assert!(sandbox.run("verify problems", 1).1.contains("no output folder"));
}

#[test]
fn each_stale_or_edited_file_is_wrong() {
    let sandbox = proved(LIBRARY);
    let (first, second) = ("fof(first, theorem, q(c)).", "fof(base, axiom, p(c)).");
    for (file, old, new, reason) in [
        ("lib.p", "p(c)", "p(d)", "first.tstp: the leaf `base` differs"),
        ("lib.p", first, "", "first.tstp: today's input has no problem `first`"),
        (
            "lib.p",
            second,
            "fof(base, conjecture, p(c)).",
            "uses `base`, which the problem does not allow",
        ),
        ("out/proofs/first.tstp", "$false", "$true", "does not end in `$false`"),
        ("out/results.jsonl", "\"base\",", "", "not those in results.jsonl"),
        ("out/results.jsonl", "\"proofs/first.tstp\"", "null", "`first` has no proof file"),
        ("out/results.jsonl", "first.tstp", "gone.tstp", "gone.tstp: No such file"),
    ] {
        let original = fs::read(sandbox.path(file)).unwrap();
        edit(&sandbox, file, old, new);
        let (report, _) = sandbox.run(&format!("{VERIFY} --sample 0"), 1);
        assert!(report.starts_with("WRONG ") && report.contains(reason), "{report}");
        fs::write(sandbox.path(file), original).unwrap();
    }
}

/// Replaces the proof of `first` by a well-formed one that leaves out a premise.
fn forge(sandbox: &Sandbox, base: &str) {
    let proof = format!(
        "% SZS status Theorem for first\n% SZS output start Refutation for first\n\
         fof(base, axiom, {base}, file('lib.p',base)). fof(first, conjecture, q(c), file('lib.p',first)).\n\
         cnf(end, plain, $false, inference(trust_me,[],[base,first])).\n% SZS output end Refutation for first\n"
    );
    fs::write(sandbox.path("out/proofs/first.tstp"), proof).unwrap();
    edit(sandbox, "out/results.jsonl", "[\"base\",\"p_q\"]", "[\"base\"]");
}

#[test]
fn a_wrong_inference_is_refuted_or_at_least_unconfirmed() {
    let sandbox = proved(LIBRARY);
    forge(&sandbox, "p(c)");
    let (report, _) = sandbox.run(VERIFY, 1);
    assert!(
        report.starts_with("WRONG out/proofs/first.tstp: e shows that its leaves do not prove"),
        "{report}"
    );

    // With a numeral, no saturation is believed.
    let sandbox = proved(&LIBRARY.replace("p(c)", "p(c) & n(1)"));
    forge(&sandbox, "p(c) & n(1)");
    let (report, _) = sandbox.run(VERIFY, 3);
    assert!(
        report.starts_with("UNCONFIRMED out/proofs/first.tstp")
            && report.ends_with("1 unconfirmed, 0 wrong.\n")
    );
}

#[test]
fn proofs_that_the_last_run_did_not_list_are_checked_too() {
    let sandbox = proved(LIBRARY);
    sandbox.run(&format!("{PROVE} --only second"), 0);
    assert!(sandbox.run(VERIFY, 0).0.contains("Checked 3: 3 confirmed"));
    fs::rename(sandbox.path("lib.p"), sandbox.path("moved.p")).unwrap();
    edit(&sandbox, "moved.p", "s(X,X)", "s(X,d)");
    assert!(sandbox.run(&format!("{VERIFY} --library moved.p"), 1).0.contains("the_third.tstp"));
}

#[test]
fn a_prover_without_arithmetic_confirms_a_proof_that_needs_none() {
    let (fact, goal) = ("![X: $int]: $less(X, $sum(X,1))", "$less(2, $sum(2,1))");
    let library = format!("tff(a, axiom, {fact}). tff(g, theorem, {goal}).");
    let proof = format!(
        "% SZS status Theorem for g\n% SZS output start Refutation for g\n\
         tff(a, axiom, {fact}, file('lib.p',a)). tff(g, conjecture, {goal}, file('lib.p',g)).\n\
         cnf(end, plain, $false, inference(instance,[],[a,g])).\n% SZS output end Refutation for g\n"
    );
    let sandbox = Sandbox::with(&[("lib.p", &library), ("out/proofs/g.tstp", &proof)]);
    sandbox.run(&format!("{PROVE} --recheck"), 0);
    assert!(sandbox.run(VERIFY, 0).0.contains("Checked 1: 1 confirmed"));
}
