//! Runs that repeat exactly, what a summary records, `premisa compare`, and data as JSON Lines.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sandbox::{PATIENT, Sandbox, json_lines};

const LIBRARY: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
    fof(idle, axiom, r(b)). fof(goal, theorem, q(a)).";

fn summary(sandbox: &Sandbox, run: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("{run}/summary.json"))).unwrap()
}

#[test]
fn runs_on_counted_work_are_the_same_to_the_last_attempt_and_another_seed_differs() {
    let sandbox = Sandbox::with(&[]);
    let files = |(run, options, threads): (&str, &str, &str)| {
        let arguments = format!(
            "prove --library problems/library.p --provers builtin --effort 0.4 --jobs 3 {options} --out {run} \
             --attempts {run}.jsonl"
        );
        sandbox.command(&arguments).env("RAYON_NUM_THREADS", threads).assert().success();
        let proofs = std::fs::read_dir(sandbox.path(run).join("proofs")).unwrap().flatten();
        let names = proofs.map(|it| format!("/proofs/{}", it.file_name().display()));
        let names = names.chain(["/results.jsonl".into(), ".jsonl".into()]);
        BTreeMap::from_iter(names.map(|name| (name.clone(), sandbox.read(&format!("{run}{name}")))))
    };
    let alone = files(("alone", "--seed 1", "1"));
    // These two are each other's load.
    let (loaded, other) = std::thread::scope(|scope| {
        let other = scope.spawn(|| files(("other", "--seed 2", "1")));
        (files(("loaded", "--seed 1", "5")), other.join().unwrap())
    });
    assert!(alone.len() > 10 && alone[".jsonl"].contains("\"timeout\""));
    assert!(alone == loaded && alone != other);
    assert!(files(("ordered", "--ordered", "1")) == files(("again", "--ordered", "2")));
    let summary = summary(&sandbox, "alone");
    assert!(summary["stop_reason"] == "cpu" && summary["options"]["effort"] == 0.4);
    assert!((0.3..=0.42).contains(&summary["effort_seconds"].as_f64().unwrap()), "{summary}");
    let (_, error) = sandbox.run("prove problems/examples --provers e,builtin --effort 1", 1);
    assert!(error.contains("--provers builtin"), "{error}");
}

#[test]
fn a_summary_has_the_configuration_and_a_hash_that_follows_only_the_content() {
    let sandbox = Sandbox::with(&[
        ("a.p", LIBRARY),
        ("moved/b.p", &format!("% A remark.\r\n{}", LIBRARY.replace('X', "Y"))),
        ("changed.p", &LIBRARY.replace("r(b)", "r(c)")),
        ("deps", "goal:fact"),
    ]);
    let inputs = ["a.p", "moved/b.p", "changed.p", "a.p --proofs deps"];
    let summaries = Vec::from_iter(inputs.iter().zip(0..).map(|(input, run)| {
        sandbox.run(
            &format!("prove --library {input} {PATIENT} --ranker knn --jobs 1 --out {run}"),
            0,
        );
        summary(&sandbox, &run.to_string())
    }));
    let is_same = summaries.iter().map(|it| it["input_hash"] == summaries[0]["input_hash"]);
    assert_eq!(Vec::from_iter(is_same), [true, true, false, false]);
    let (search, options) = (&summaries[0]["config"]["search"], &summaries[0]["options"]);
    assert_eq!(search["time-limits-ms"], json!([30000]));
    assert!(search["selectors"][0]["ranker"] == "knn" && search["minimise"] == true);
    assert!(options["cpu"] == 3600.0 && options["jobs"] == 1);
}

#[test]
fn compare_counts_covers_tests_and_plots() {
    // A goal is proved exactly if its axiom is there.
    let library = |axioms: &[usize]| {
        let axioms = axioms.iter().map(|it| format!("fof(a{it}, axiom, p{it})."));
        String::from_iter(axioms.chain((0..9).map(|it| format!("fof(g{it}, conjecture, p{it})."))))
    };
    let sandbox = Sandbox::with(&[
        ("few.p", &library(&[0])),
        ("many.p", &library(&[0, 1, 2, 3, 4, 5, 6])),
        ("a&b.p", &library(&[6, 7])),
    ]);
    for run in ["few", "many", "a&b"] {
        sandbox.run(&format!("prove --library {run}.p {PATIENT} --out {run}"), 0);
    }
    let (out, warning) = sandbox.run("compare few many a&b --json --plot plot.svg", 0);
    assert!(warning.contains("differ in their formulas"), "{warning}");
    let all = &json_lines(&out)[0];
    assert!(all["problems"] == 9 && all["union"] == 8 && all["runs"][1]["proved"] == 7, "{all}");
    assert_eq!(
        [&all["runs"][0]["unique"], &all["runs"][2]["unique"]],
        [&json!([]), &json!(["g7"])]
    );
    assert_eq!(all["cover"], json!([{ "run": "many", "adds": 7 }, { "run": "a&b", "adds": 1 }]));
    for (pair, only, p_value) in
        [(0, [0, 6], 2.0 / 64.0), (1, [1, 2], 1.0), (2, [6, 1], 16.0 / 128.0)]
    {
        assert_eq!(all["pairs"][pair]["only"], json!(only));
        assert!((all["pairs"][pair]["p_value"].as_f64().unwrap() - p_value).abs() < 1e-9);
    }
    let plot = sandbox.read("plot.svg");
    assert!(plot.matches("non-scaling-stroke").count() == 3 && !plot.contains("a&b"), "{plot}");
    let (text, _) = sandbox.run("compare many many", 0);
    assert!(text.contains("Union       7  of 9") && text.ends_with("0  1.0000\n"), "{text}");
    assert!(sandbox.run("compare many nowhere", 1).1.contains("nowhere has no summary.json"));
}

#[test]
fn rankings_examples_rows_and_attempts_come_out_as_json_lines() {
    let sandbox = Sandbox::with(&[
        ("l.p", LIBRARY),
        ("deps", "goal:rule fact"),
        ("ranks", "goal:fact idle rule"),
    ]);
    let input = "--library l.p --proofs deps --ranker file:ranks";
    let select = |format| {
        json_lines(&sandbox.run(&format!("select {input} --top 2 --format {format}"), 0).0)
    };
    let ranking = json!({ "problem": "goal", "goal": "goal", "premises": ["fact", "idle"], "scores": [1.0, 0.5] });
    assert_eq!(select("json"), [ranking]);
    let examples = json!({ "problem": "goal", "goal": "goal", "positives": ["rule", "fact"], "negatives": ["idle"] });
    assert_eq!(select("examples"), [examples]);

    sandbox.run(
        &format!("eval {input} --splits 1 --at 2,3 --rows rows --prove --provers e --limit 1m"),
        0,
    );
    let row = json!({
        "ranker": "file:ranks", "split": 0, "problem": "goal", "candidates": 3, "needed": 2, "ranks": [1, 3],
        "auc": 0.5, "last_rank": 3.0, "recall": { "2": 0.5, "3": 1.0 }, "proved": [3],
    });
    assert_eq!(json_lines(&sandbox.read("rows")), [row]);

    sandbox.run(&format!("prove {input} {PATIENT} --out run --attempts attempts"), 0);
    let attempts = json_lines(&sandbox.read("attempts"));
    assert_eq!(summary(&sandbox, "run")["attempts"], attempts.len());
    let proof = attempts.iter().find(|it| it["outcome"] == "proof").unwrap();
    assert!(
        proof["kind"] == "search" && proof["prover"] == "e" && proof["limit_seconds"] == 30.0,
        "{proof}"
    );
    assert!(proof["ranker"].as_str().unwrap().starts_with("file:ranks"));
    assert_eq!(proof["used"].as_array().unwrap().len(), 2);
}

#[test]
fn clauses_come_out_with_both_labels_and_only_for_proved_goals() {
    let sandbox = Sandbox::with(&[("l.p", &LIBRARY.replace("q(a)", "q(b)"))]);
    assert_eq!(sandbox.run("select --library l.p --format clauses", 0).0, "");
    let command = "select --library problems/library.p --only subset_* --top 16 --format clauses";
    let (mut labels, lines) = ([0, 0], json_lines(&sandbox.run(command, 0).0));
    for line in &lines {
        for clause in line["clauses"].as_array().unwrap() {
            let [values, names] =
                [&clause["values"], &line["features"]].map(|it| it.as_array().unwrap());
            assert!(values.len() == names.len() && values.iter().all(Value::is_f64));
            labels[usize::from(clause["in_proof"] == true)] += 1;
        }
    }
    assert!(labels[0] > 0 && labels[1] > 0, "{labels:?}");
}
