//! What `prove` answers, with the real E.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::{PATIENT, PREMISA, Sandbox};

/// The lines of `results.jsonl` in the folder `run`, by problem.
pub fn results(sandbox: &Sandbox) -> BTreeMap<String, Value> {
    let text = std::fs::read_to_string(sandbox.path("run/results.jsonl")).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["problem"].as_str().unwrap().to_owned(), line)).collect()
}

pub fn summary(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&std::fs::read(sandbox.path("run/summary.json")).unwrap()).unwrap()
}

fn statuses(sandbox: &Sandbox) -> String {
    let status =
        |(name, line): (String, Value)| format!("{name} {}", line["status"].as_str().unwrap());
    results(sandbox).into_iter().map(status).collect::<Vec<_>>().join(", ")
}

/// What premisa prints for one problem file, and to standard error.
fn answer(problem: &str) -> (String, String) {
    let sandbox = Sandbox::with(&[("it.p", problem)]);
    let printed = sandbox.run(&format!("prove it.p {PATIENT}"), 0);
    assert!(!sandbox.path("premisa-out").exists());
    printed
}

fn status(problem: &str) -> String {
    answer(problem).0.split_whitespace().nth(3).unwrap().into()
}

#[test]
fn a_library_is_proved_from_earlier_premises_with_a_proof_file_for_each_theorem() {
    let sandbox = Sandbox::with(&[]);
    let prove = "prove --library problems/library.p --provers e --out run";
    // The run is over once these easy theorems are proved. The recheck then lists all the others too.
    let easy = "--only subset_* --only union_upper_* --only intersection_lower_* --only *_within --only empty_subset";
    sandbox.run(&format!("{prove} {easy} --only union_least --cpu 1h"), 0);
    sandbox.run(&format!("{prove} --recheck"), 0);
    let (library, _) = sandbox.run("normalize problems/library.p", 0);
    let place = |name: &str| library.find(&format!("fof({name},")).unwrap();
    let results = results(&sandbox);
    let proved: Vec<_> = results.iter().filter(|(_, line)| line["status"] == "Theorem").collect();
    assert!(results.len() >= 150 && proved.len() >= 10, "{} of {}", proved.len(), results.len());
    assert_eq!(summary(&sandbox)["proved"], proved.len());
    for (goal, line) in proved {
        let proof =
            std::fs::read_to_string(sandbox.path("run").join(line["proof"].as_str().unwrap()))
                .unwrap();
        assert!(proof.starts_with(&format!("% SZS status Theorem for {goal}\n% SZS output start")));
        for premise in line["premises"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
            assert!(place(premise) < place(goal), "{goal} uses {premise}");
            assert!(proof.contains(&format!("',{premise}))")), "{premise} is no leaf of {proof}");
        }
    }
}

#[test]
fn a_theorem_is_a_premise_at_once_and_a_conjecture_only_when_proved() {
    let library = "fof(a_early, theorem, late). fof(b_guess, conjecture, p). fof(c_needs_guess, theorem, p | q).
                   fof(d_claim, lemma, r). fof(e_needs_claim, corollary, r | s). fof(fact, axiom, late).";
    let sandbox = Sandbox::with(&[("library.p", library)]);
    sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
    assert_eq!(
        statuses(&sandbox),
        "a_early CounterSatisfiable, b_guess CounterSatisfiable, c_needs_guess CounterSatisfiable, \
         d_claim CounterSatisfiable, e_needs_claim Theorem"
    );
}

#[test]
fn a_known_proof_is_never_a_result() {
    let sandbox = Sandbox::with(&[
        (
            "library.p",
            "fof(fact, axiom, p). fof(other, axiom, r). fof(wrong, conjecture, q). fof(right, theorem, p | q).",
        ),
        ("known", "wrong:fact\nright:other\n"),
    ]);
    sandbox.run(&format!("prove --library library.p --proofs known {PATIENT} --out run"), 0);
    assert_eq!(statuses(&sandbox), "right Theorem, wrong CounterSatisfiable");
    assert_eq!(results(&sandbox)["right"]["premises"], serde_json::json!(["fact"]));
}

#[test]
fn the_status_comes_from_the_leaves() {
    assert_eq!(
        status("fof(a, axiom, p). fof(g, conjecture, p). fof(h, conjecture, q)."),
        "CounterSatisfiable"
    );
    assert_eq!(
        status("fof(a, axiom, p & q). fof(g, conjecture, p). fof(h, conjecture, q)."),
        "Theorem"
    );
    assert_eq!(status("cnf(a, axiom, p(X)). cnf(b, axiom, ~p(c))."), "Unsatisfiable");
    assert_eq!(status("cnf(a, axiom, p(X))."), "Satisfiable");
    let (out, error) = answer("fof(yes, axiom, p). fof(no, axiom, ~p). fof(g, conjecture, q).");
    assert!(out.starts_with("% SZS status ContradictoryAxioms for it.p"), "{out}");
    assert!(error.contains("contradict each other: yes, no"), "{error}");
}

#[test]
fn a_clause_may_lose_its_false_literals_in_a_proof() {
    assert_eq!(status("cnf(g, negated_conjecture, a != a)."), "Unsatisfiable");
    assert_eq!(
        status("cnf(a, axiom, p | f(X) != f(X)). cnf(g, negated_conjecture, ~p | ~$true)."),
        "Unsatisfiable"
    );
}

#[test]
fn an_emptied_library_is_refused() {
    let sandbox = Sandbox::with(&[("library.p", "% nothing")]);
    assert!(
        sandbox
            .run("prove --library library.p --provers e --out run", 1)
            .1
            .contains("has no theorem")
    );
    assert!(!sandbox.path("run/results.jsonl").exists());
}

#[test]
fn a_lack_of_memory_is_an_error_and_spoils_no_later_run() {
    let sandbox = Sandbox::with(&[]);
    let prove = "prove problems/examples/no_cycle.p --provers e --out run";
    let (out, error) = sandbox.run(&format!("{prove} --memory 4 --jobs 1"), 1);
    assert!(out.starts_with("% SZS status Error") && error.contains("memory"), "{out}{error}");
    assert!(sandbox.run(prove, 0).0.starts_with("% SZS status Theorem"));
    assert!(sandbox.run(&format!("{prove} --recheck"), 0).0.starts_with("% SZS status Theorem"));
}

#[test]
fn nothing_with_numerals_or_distinct_objects_is_disproved() {
    assert_eq!(status("fof(g, conjecture, 1 != 2)."), "Theorem");
    assert!(["GaveUp", "Timeout"].contains(&&*status("fof(g, conjecture, p(1) => p(2)).")));
    assert_ne!(
        status(r#"fof(a, axiom, x = "a" & y = "b"). fof(g, conjecture, x != y)."#),
        "CounterSatisfiable"
    );
}

#[test]
fn a_proof_without_type_tags_counts_only_if_it_can_be_reconstructed() {
    let fact = |it| {
        format!(
            "fof(a{it}, axiom, ![T, X]: tag(T, f{it}(tag(T, X))) = tag(T, g{it}(tag(T, X)))).\n"
        )
    };
    let library = (0..30).map(fact).collect::<String>()
        + "fof(for_lists, axiom, ![X]: tag(list, h(tag(list, X))) = tag(list, X)).
           fof(for_sets, conjecture, ![X]: tag(set, h(tag(set, X))) = tag(set, X)).
           fof(twice, conjecture, ![X]: tag(list, h(tag(list, h(tag(list, X))))) = tag(list, X)).";
    let config = "search.premise-counts = [4]\nsearch.time-limits-ms = [2000]\nprior.'selector default erased' = 9";
    let sandbox = Sandbox::with(&[("library.p", &library), ("erased.toml", config)]);
    sandbox.run(
        "prove --library library.p --provers e --config erased.toml --jobs 1 --cpu 1h --out run",
        0,
    );
    let results = results(&sandbox);
    assert_ne!(results["for_sets"]["status"], "Theorem");
    assert_eq!(results["twice"]["premises"], serde_json::json!(["for_lists"]));
    assert!(
        std::fs::read_to_string(sandbox.path("run/report.html"))
            .unwrap()
            .contains("default erased")
    );
    sandbox.verify("run");
}

#[test]
fn a_goal_that_needs_extensionality_is_reduced_proved_and_verified() {
    let others: String = (0..30).map(|it| format!("fof(a{it}, axiom, p{it}(c)).")).collect();
    let library = others
        + "fof(sets, axiom, ![A,B]: ((![X]: (in(X,A) <=> in(X,B))) => A = B)).
           fof(union, axiom, ![A,B,X]: (in(X,cup(A,B)) <=> (in(X,A) | in(X,B)))).
           fof(goal, theorem, ![A,B,C]: cup(A,cup(B,C)) = cup(cup(C,A),B)).";
    let config = "[search]\npremise-counts = [16]\ntime-limits-ms = [2000]\n\
                  selectors = [{ ranker = 'knn', unfold = true }]\n[prior]\n'count all' = -9";
    let sandbox = Sandbox::with(&[("library.p", &library), ("unfold.toml", config)]);
    sandbox.run("prove --library library.p --provers e --config unfold.toml --jobs 1 --out run", 0);
    assert_eq!(results(&sandbox)["goal"]["premises"], serde_json::json!(["sets", "union"]));
    let proof = std::fs::read_to_string(sandbox.path("run/proofs/goal.tstp")).unwrap();
    assert!(proof.contains("reduce_goal"), "{proof}");
    sandbox.verify("run");
}

#[test]
fn another_systems_symbols_can_be_proved_about_but_not_disproved() {
    let library = "fof(a, axiom, ![X]: $$big($$next(X))).
                   fof(yes, conjecture, $$big($$next(c))). fof(maybe, conjecture, $$big(c)).";
    let sandbox = Sandbox::with(&[("library.p", library)]);
    sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
    assert_eq!(results(&sandbox)["yes"]["status"], "Theorem");
    assert_eq!(results(&sandbox)["maybe"]["status"], "GaveUp");
    sandbox.verify("run");
}

#[test]
fn a_saturated_slice_is_no_disproof() {
    // No ranker can tell the one premise that matters from the others.
    let noise: String = (0..60).map(|it| format!("fof(n{it}, axiom, goal | n{it}).\n")).collect();
    let links: String =
        (0..40).map(|it| format!("fof(l{it}, axiom, s{it} => s{}).\n", it + 1)).collect();
    let problem = format!(
        "fof(start, axiom, s0). {links} fof(end, axiom, s40 => goal). {noise} fof(g, conjecture, goal)."
    );
    assert_eq!(status(&problem), "Theorem");
}

#[test]
fn an_unreadable_problem_is_an_error_and_the_others_go_on() {
    let sandbox = Sandbox::with(&[
        ("in/broken.p", "fof(a, axiom, p).\nfof(g, conjecture, p &)."),
        ("in/lonely.p", "include('nowhere.ax')."),
        ("in/good.p", "\u{feff}fof(a, axiom, f(a) = a).\r\nfof(g, conjecture, f(f(a)) = a)."),
        ("in/other arity.p", "fof(a, axiom, f(a, a) = a). fof(g, conjecture, a = f(a, a))."),
        ("in/typed.p", "thf(g, conjecture, ?[F: $i > $i]: (F = F))."),
    ]);
    let (_, error) = sandbox.run("prove in --provers e --out run", 1);
    assert!(
        error.contains("broken.p:2") && error.contains("p &)") && error.contains("nowhere.ax"),
        "{error}"
    );
    assert_eq!(
        statuses(&sandbox),
        "in/broken.p InputError, in/good.p Theorem, in/lonely.p InputError, in/other arity.p Theorem, \
         in/typed.p Inappropriate"
    );
}

#[test]
fn a_library_that_does_not_load_leaves_the_results_untouched() {
    let sandbox = Sandbox::with(&[("library.p", "fof(a, axiom, p). fof(t, theorem, p | q).")]);
    sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
    let files = || {
        ["results.jsonl", "summary.json", "store.db"]
            .map(|it| std::fs::read(sandbox.path("run").join(it)).unwrap())
    };
    let before = files();
    std::fs::write(sandbox.path("library.p"), "fof(a, axiom, p). fof(t, theo").unwrap();
    sandbox.run("prove --library library.p --provers e --out run", 1);
    assert!(files() == before);
}

#[test]
fn a_proof_in_another_format_is_redone_in_tstp() {
    let sandbox = Sandbox::with(&[(
        "spass-first.toml",
        "search.policy = 'ensemble'\nsearch.ensemble = [{ ranker = 'knn', count = 64, strategy = 'spass-automatic', limit-ms = 60000 }]",
    )]);
    let prove =
        "prove problems/examples/grandparent.p --config spass-first.toml --jobs 1 --provers";
    let (redone, _) = sandbox.run(&format!("{prove} spass,e"), 0);
    assert!(
        redone.contains("SZS output start Refutation") && redone.contains("ada_bore_ben"),
        "{redone}"
    );
    // The built-in prover serves the check even where it may not search.
    let (alone, _) = sandbox.run(&format!("{prove} spass"), 0);
    assert!(
        alone.starts_with("% SZS status Theorem") && alone.contains("start Refutation"),
        "{alone}"
    );
}

#[test]
fn every_preset_and_ranker_proves() {
    let sandbox = Sandbox::with(&[]);
    let presets = ["malarea-0.4", "malarea-0.5"].map(|it| format!("--config {it}"));
    let rankers = ["knn", "bayes", "mor", "mor-allpairs", "lsa", "aprils", "sine"]
        .map(|it| format!("--ranker {it}"));
    for (number, option) in presets.iter().chain(&rankers).enumerate() {
        let (out, _) = sandbox.run(
            &format!("prove problems/examples --provers e --cpu 1h --out {number} {option}"),
            0,
        );
        assert!(out.starts_with("Proved 4 of 5"), "{option}: {out}");
    }
}

#[test]
fn conjectures_from_standard_input_are_answered_one_by_one() {
    let sandbox = Sandbox::with(&[(
        "library.p",
        "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).",
    )]);
    let mut child = Command::new(PREMISA)
        .current_dir(sandbox.path(""))
        .args("prove --library library.p --stdin --provers e --problem-wall 1h".split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (query, expected) in [
        ("fof(first, conjecture, q(a)).", "Theorem for first"),
        ("fof(typo, conjecture, q(a) &).", "InputError for stdin"),
        ("fof(local, axiom, p(b)). fof(second, conjecture, q(b)).", "Theorem for second"),
        ("fof(third, conjecture, q(b)).", "CounterSatisfiable for third"),
    ] {
        input.write_all(query.as_bytes()).unwrap();
        let status =
            lines.by_ref().map(Result::unwrap).find(|line| line.starts_with("% SZS status"));
        assert_eq!(status.unwrap(), format!("% SZS status {expected}"));
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn tuning_writes_a_configuration_that_proves() {
    // Each theorem takes milliseconds, so every attempt ends far within its limit.
    let theorem = |it| format!("fof(a{it}, axiom, ![X]: p{it}(X)). fof(t{it}, theorem, p{it}(c)).");
    let sandbox = Sandbox::with(&[
        ("few.toml", "search.builtin-strategies = false"),
        ("library.p", &String::from_iter((0..12).map(theorem))),
        ("deps", &String::from_iter((0..12).map(|it| format!("t{it}:a{it}\n")))),
    ]);
    let (out, _) = sandbox.run(
        "tune --library library.p --proofs deps --provers e --config few.toml \
         --tasks 12 --members 2 --limit 20s --cpu 3m --out run",
        0,
    );
    assert!(out.contains("Of 3 held-out problems"), "{out}");
    let (out, _) = sandbox.run("prove problems/examples --provers e --config run/tuned.toml", 0);
    assert!(out.starts_with("Proved 4 of 5"), "{out}");
}

#[test]
fn a_refusal_goes_to_its_own_goal_when_a_name_is_repeated() {
    let library = "fof(a, axiom, p). fof(t, conjecture, p | q). thf(t, conjecture, ![T: $tType, X: T]: (X = X)).";
    let sandbox = Sandbox::with(&[("library.p", library)]);
    sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
    assert_eq!(
        summary(&sandbox)["statuses"],
        serde_json::json!({"Theorem": 1, "Inappropriate": 1})
    );
}

#[test]
fn a_conjecture_that_follows_only_from_contradictory_premises_is_no_premise() {
    let library =
        "fof(a, axiom, p). fof(b, axiom, ~p). fof(t, conjecture, q). fof(u, conjecture, q | r).";
    let sandbox = Sandbox::with(&[("library.p", library)]);
    for _ in 0..2 {
        sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
        assert_eq!(results(&sandbox)["t"]["status"], "ContradictoryAxioms");
        assert_ne!(results(&sandbox)["u"]["status"], "Theorem");
    }
}

#[test]
fn linked_folders_are_searched_and_any_path_is_cited_in_ascii() {
    let problem = "fof(a, axiom, p). fof(goal, conjecture, p).";
    let sandbox = Sandbox::with(&[("in/a.p", problem), ("real/é|.p", problem)]);
    for (target, link) in [("../real", "in/linked"), (".", "in/loop"), ("nowhere", "in/broken")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("prove in --provers e --out run", 0);
    assert_eq!(statuses(&sandbox), "in/a.p Theorem, in/linked/é|.p Theorem");
    let file = format!("run/{}", results(&sandbox)["in/linked/é|.p"]["proof"].as_str().unwrap());
    let proof = std::fs::read_to_string(sandbox.path(&file)).unwrap();
    assert!(proof.contains("file('in/linked/%C3%A9|.p',a)"), "{proof}");
    sandbox.verify("run");
}

#[test]
fn a_folder_does_not_report_the_run_of_another_that_shares_its_store() {
    let sandbox = Sandbox::with(&[]);
    for (problem, out) in [("grandparent", "first"), ("selection", "second")] {
        sandbox.run(
            &format!("prove problems/examples/{problem}.p --provers e --out {out} --store s.db"),
            0,
        );
    }
    assert!(sandbox.run("export first --store s.db", 1).1.contains("latest run is that of"));
    assert_eq!(sandbox.run("export second --store s.db", 0).0.lines().count(), 1);
}

#[test]
fn a_library_given_as_a_problem_gets_a_hint() {
    let sandbox = Sandbox::with(&[("library.p", "fof(a, axiom, p). fof(t, theorem, p | q).")]);
    assert!(sandbox.run(&format!("prove library.p {PATIENT}"), 0).1.contains("use --library"));
}

#[test]
fn a_run_ends_by_telling_its_time_why_it_stopped_and_where_the_report_is() {
    let sandbox = Sandbox::with(&[("library.p", "fof(a, axiom, p). fof(t, theorem, p | q).")]);
    let (_, log) = sandbox.run(&format!("prove --library library.p {PATIENT} --out run"), 0);
    let cpu = summary(&sandbox)["cpu_seconds"].as_f64().unwrap();
    assert!(log.starts_with(&format!("The run took {cpu:.1} s of CPU time in ")), "{log}");
    assert!(log.ends_with("because nothing was left to try.\nReport: run/report.html\n"), "{log}");
}

#[test]
fn a_hangup_ends_a_run_unless_it_was_ignored() {
    let sandbox = Sandbox::with(&[("library.p", "fof(fact, axiom, p).")]);
    for is_ignored in [true, false] {
        let mut child = Command::new(if is_ignored { "nohup" } else { "env" })
            .current_dir(sandbox.path(""))
            // Whatever runs the tests may itself ignore the signal.
            .args((!is_ignored).then_some("--default-signal=HUP"))
            .arg(PREMISA)
            .args("prove --library library.p --stdin --provers e --problem-wall 1h".split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut is_answered = |name| {
            writeln!(input, "fof({name}, conjecture, p | {name}).").unwrap();
            lines.any(|line| line == format!("% SZS status Theorem for {name}"))
        };
        assert!(is_answered("before"));
        Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]).status().unwrap();
        if is_ignored {
            assert!(is_answered("after") && is_answered("later"));
            drop(input);
        }
        assert!(child.wait().unwrap().success());
    }
}
