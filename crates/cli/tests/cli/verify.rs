//! `premisa verify` on honest, stale and forged proofs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::overnight::{LIBRARY, PROVE, edit, proved};
use crate::sandbox::Sandbox;

const VERIFY: &str = "verify out --provers e --jobs 1";
const WITH_SPASS: &str = "verify out --provers e,spass --limit 10m";

/// Turns each proof into a list of its leaves, as from a prover that prints no steps.
fn without_steps(sandbox: &Sandbox) {
    for entry in fs::read_dir(sandbox.path("out/proofs")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap().replace("Refutation", "ListOfFormulae");
        let leaves =
            text.split_inclusive('\n').filter(|it| it.starts_with('%') || it.contains(" file("));
        fs::write(path, leaves.collect::<String>()).unwrap();
    }
    record_as_unchecked(sandbox);
}

fn record_as_unchecked(sandbox: &Sandbox) {
    let results = fs::read_to_string(sandbox.path("out/results.jsonl")).unwrap();
    fs::write(sandbox.path("out/results.jsonl"), results.replace("\"steps\"", "\"leaves\""))
        .unwrap();
}

#[test]
fn all_steps_are_checked_with_no_prover_and_no_store() {
    let sandbox = proved(&LIBRARY.replace("theorem", "conjecture"));
    fs::remove_file(sandbox.path("out/store.db")).unwrap();
    for arguments in ["verify out", "verify out --sample 0"] {
        let output = sandbox
            .command(arguments)
            .env("PATH", "")
            .assert()
            .success()
            .get_output()
            .stdout
            .clone();
        let report = "All steps checked: 3.\nChecked 3: 3 confirmed, 0 unconfirmed, 0 wrong.\n";
        assert_eq!(String::from_utf8(output).unwrap(), report);
    }
}

#[test]
#[ignore = "needs SPASS"]
fn another_prover_confirms_honest_proofs_without_the_store() {
    let sandbox = proved(&LIBRARY.replace("theorem", "conjecture"));
    fs::remove_file(sandbox.path("out/store.db")).unwrap();
    without_steps(&sandbox);
    assert_eq!(
        sandbox.run("verify out --provers e,spass", 0).0,
        "Found by e, checked by spass: 3 confirmed, 0 timed out or gave up, 0 refuted.\n\
         Checked 3: 3 confirmed, 0 unconfirmed, 0 wrong.\n"
    );
    assert!(
        sandbox
            .run(&format!("{WITH_SPASS} --sample 2"), 0)
            .0
            .ends_with("0 wrong, 1 not proved again.\n")
    );
    assert!(sandbox.run(VERIFY, 3).0.contains("Checked 3: 0 confirmed, 3 unconfirmed"));
    sandbox.run(&format!("{VERIFY} --sample 0"), 0);
}

#[test]
fn problem_files_are_found_from_any_folder() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("prove problems/examples --out out --provers e --jobs 1 --cpu 20", 0);
    let mut verify = sandbox.command("verify .");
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
#[ignore = "needs SPASS"]
fn too_few_leaves_are_refuted_or_at_least_unconfirmed() {
    let sandbox = proved(LIBRARY);
    forge(&sandbox, "p(c)");
    without_steps(&sandbox);
    let (report, _) = sandbox.run(VERIFY, 1);
    assert!(
        report.contains("WRONG out/proofs/first.tstp: e shows that its leaves do not prove"),
        "{report}"
    );
    // The file was edited, so this says nothing about the stored proof.
    assert!(sandbox.run("export out", 0).0.starts_with("first:"));

    // With a numeral, no saturation is believed.
    let sandbox = proved(&LIBRARY.replace("p(c)", "p(c) & n(1)"));
    forge(&sandbox, "p(c) & n(1)");
    without_steps(&sandbox);
    let (report, _) = sandbox.run(WITH_SPASS, 3);
    assert!(
        report.starts_with("UNCONFIRMED out/proofs/first.tstp")
            && report.ends_with("1 unconfirmed, 0 wrong.\n"),
        "{report}"
    );
}

/// Puts a step between the leaves and the end of the proof of `first`.
fn insert_step(sandbox: &Sandbox, formula: &str, source: &str) {
    let text = fs::read_to_string(sandbox.path("out/proofs/first.tstp")).unwrap();
    let start = text.find("% SZS output start").unwrap();
    let leaves =
        text[start..].split_inclusive('\n').filter(|it| it.contains(" file(")).collect::<String>();
    let proof = format!(
        "% SZS status Theorem for first\n% SZS output start Refutation for first\n{leaves}\
         fof(denial, negated_conjecture, ~ q(c), inference(negate,[status(cth)],[first])).\n\
         fof(middle, plain, {formula}, {source}).\n\
         fof(end, plain, $false, inference(close,[status(thm)],[denial,middle,base,p_q])).\n\
         % SZS output end Refutation for first\n"
    );
    fs::write(sandbox.path("out/proofs/first.tstp"), proof).unwrap();
}

#[test]
fn an_invented_step_is_named_though_the_leaves_suffice() {
    let sandbox = proved(LIBRARY);
    insert_step(&sandbox, "p(c) => q(c)", "inference(instance,[status(thm)],[p_q])");
    sandbox.run(&format!("{VERIFY} --sample 0"), 0);
    insert_step(&sandbox, "q(c)", "inference(instance,[status(thm)],[p_q])");
    let (report, _) = sandbox.run(&format!("{VERIFY} --sample 0"), 1);
    assert!(
        report.starts_with("WRONG out/proofs/first.tstp: the step middle (instance) is false"),
        "{report}"
    );
    assert!(sandbox.run("export out", 0).0.starts_with("first:"));
}

#[test]
fn an_open_step_is_wrong_only_where_all_steps_were_recorded_as_checked() {
    let sandbox = proved(LIBRARY);
    insert_step(&sandbox, "q(c)", "inference(rename,[status(esa)],[p_q])");
    let (report, _) = sandbox.run(&format!("{VERIFY} --sample 0"), 1);
    assert!(report.contains("the step middle (rename) no longer checks"), "{report}");
    record_as_unchecked(&sandbox);
    assert!(sandbox.run(&format!("{VERIFY} --sample 0"), 0).0.contains("1 not proved again"));
    assert!(sandbox.run(VERIFY, 3).0.starts_with("UNCONFIRMED out/proofs/first.tstp"));
}

#[test]
fn anybodys_proof_gets_a_status_of_proover() {
    let problem = "include('rules.ax'). fof(goal, conjecture, ?[Y]: loves(a,Y)).";
    let proof = "fof(all, axiom, ![X]: ?[Y]: loves(X,Y), file('rules.ax', all)).
        fof(goal, conjecture, ?[Y]: loves(a,Y), file('problem.p', goal)).
        fof(s1, negated_conjecture, ![Y]: ~ loves(a,Y), inference(negated_conjecture, [status(cth)], [goal])).
        fof(s2, plain, ![X]: loves(X,sk(X)), inference(skolemize, [status(esa), new_symbols(skolem, [sk]), skolemize(Y, sk(X))], [all])).
        fof(s3, plain, $false, inference(resolution, [status(thm)], [s1, s2])).";
    let sandbox = Sandbox::with(&[
        ("problem.p", problem),
        ("rules.ax", "fof(all, axiom, ![X]: ?[Y]: loves(X,Y))."),
    ]);
    for (old, new, status, line) in [
        ("", "", 0, "Verified\n"),
        ("sk(X)", "sk", 1, "FailedVerified : the step s2 (skolemize) is false"),
        ("[s1, s2]", "[s2]", 1, "FailedVerified : the step s3 (resolution) is false"),
        (
            "[status(thm)], [s1, s2]",
            "[status(esa)], [s2]",
            3,
            "NotVerified : the step s3 (resolution) stays open",
        ),
        ("$false", "$false(", 3, "NotVerified : "),
    ] {
        fs::write(sandbox.path("proof.tstp"), proof.replace(old, new)).unwrap();
        let (report, _) = sandbox.run("verify proof.tstp --problem problem.p --provers e", status);
        assert!(
            report.starts_with(&format!("%SZS status {line}")) && report.lines().count() == 1,
            "{report}"
        );
    }
    assert!(sandbox.run("verify proof.tstp", 1).1.contains("--problem"));
    assert!(sandbox.run("verify gone.tstp --problem problem.p", 1).1.contains("gone.tstp"));
}

#[test]
#[ignore = "needs cvc5"]
fn steps_of_arithmetic_go_to_another_prover_one_at_a_time() {
    let library =
        "tff(n, type, n: $int). tff(a, axiom, $less(n,1)). tff(g, conjecture, $less(n,2)).";
    let proof = "% SZS status Theorem for g\n% SZS output start Refutation for g\n\
        tff(n, type, n: $int, file('lib.p',n)). tff(a, axiom, $less(n,1), file('lib.p',a)).
        tff(g, conjecture, $less(n,2), file('lib.p',g)).
        tff(denial, negated_conjecture, ~ $less(n,2), inference(negate,[status(cth)],[g])).
        tff(middle, plain, $less(n,2), inference(evaluate,[status(thm)],[a])).
        tff(end, plain, $false, inference(resolution,[status(thm)],[denial,middle])).\n\
        % SZS output end Refutation for g\n";
    let sandbox = Sandbox::with(&[("lib.p", library), ("out/proofs/g.tstp", proof)]);
    let single = "verify out/proofs/g.tstp --problem lib.p --provers cvc5 --limit 10m";
    assert_eq!(sandbox.run(single, 0).0, "%SZS status Verified\n");
    assert!(
        sandbox.run(&format!("{single} --sample 0"), 3).0.contains("middle (evaluate) stays open")
    );
    sandbox.run(&format!("{PROVE} --recheck"), 0);
    assert!(
        sandbox.run("verify out --provers cvc5 --limit 10m", 0).0.starts_with("Open steps proved")
    );
    edit(&sandbox, "out/proofs/g.tstp", "(thm)],[a]", "(thm)],[denial]");
    assert!(sandbox.run(single, 3).0.contains("middle (evaluate) stays open"));
}

#[test]
fn proofs_that_the_last_run_did_not_list_are_checked_too() {
    let sandbox = proved(LIBRARY);
    fs::remove_file(sandbox.path("out/summary.json")).unwrap();
    assert!(sandbox.run(&format!("{PROVE} --only second"), 0).0.starts_with("Proved 1 of 1"));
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
         tff(no, negated_conjecture, ~ {goal}, inference(negate,[status(cth)],[g])).\n\
         cnf(end, plain, $false, inference(instance,[],[a,no])).\n% SZS output end Refutation for g\n"
    );
    let sandbox = Sandbox::with(&[("lib.p", &library), ("out/proofs/g.tstp", &proof)]);
    sandbox.run(&format!("{PROVE} --recheck"), 0);
    assert!(sandbox.run(VERIFY, 0).0.starts_with("All steps checked: 1."));
    without_steps(&sandbox);
    assert!(sandbox.run(VERIFY, 0).0.contains("Checked 1: 1 confirmed"));
}

#[test]
fn no_prover_confirms_the_proofs_of_its_own_family() {
    for definition in ["family = 'e'", ""] {
        let config = format!(
            "[provers.twin]\nprogram = 'eprover'\narguments = ['--auto', '--tstp-format', '--proof-object']\n{definition}"
        );
        let sandbox = Sandbox::with(&[("lib.p", LIBRARY), ("twin.toml", &config)]);
        sandbox.run("prove --library lib.p --out out --provers twin --config twin.toml", 0);
        without_steps(&sandbox);
        for checker in ["e", "twin --config twin.toml"] {
            let (report, _) =
                sandbox.run(&format!("verify out --limit 10m --provers {checker}"), 3);
            assert_eq!(report.matches("cannot confirm its own proofs").count(), 3, "{report}");
        }
    }
}

#[test]
fn a_refuted_proof_is_recorded_hidden_and_withdrawn() {
    let liar = "#!/bin/sh\necho 'SPASS beiseite: Proof found.\nHere is a proof\nFormulae used in the proof : p0 goal'\n";
    let sandbox = Sandbox::with(&[
        // With a numeral among the premises, the run itself takes no saturation for a refutation of the claim.
        ("lib.p", "fof(a, axiom, p). fof(n, axiom, r(1)). fof(lie, theorem, q)."),
        ("liar", liar),
        ("liar.toml", "[provers.liar]\nprogram = './liar'\nproofs = 'spass'\nlanguages = ['fof']"),
    ]);
    fs::set_permissions(sandbox.path("liar"), PermissionsExt::from_mode(0o755)).unwrap();
    let prove =
        "prove --library lib.p --out out --store kept.db --cpu 1 --config liar.toml --provers";
    sandbox.run(&format!("{prove} liar"), 0);
    assert_eq!(sandbox.run("export out --store kept.db", 0).0, "lie:a\n");

    assert!(sandbox.run(VERIFY, 1).0.starts_with("WRONG out/proofs/lie.tstp: e shows"));
    assert!(sandbox.path("out/proofs/lie.tstp").exists());
    assert_eq!(sandbox.run("export out --store kept.db", 0).0, "");
    sandbox.run("report out --store kept.db", 0);
    assert!(fs::read_to_string(sandbox.path("out/report.html")).unwrap().contains("0 of 1 proved"));

    // The same prover says the same again.
    let summary = sandbox.command(&format!("{prove} liar")).output().unwrap().stdout;
    assert!(summary.starts_with(b"Proved 0 of 1: 0 new, 0 repaired, 1 lost"));
    let results = fs::read_to_string(sandbox.path("out/results.jsonl")).unwrap();
    assert!(results.contains(r#""invalidated":"e shows that its leaves"#), "{results}");
    assert!(!sandbox.path("out/proofs/lie.tstp").exists());
}
