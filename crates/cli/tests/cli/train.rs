//! `premisa train`, and the key that loads its model.

use crate::eval::{recall_on_topics, with_topics};
use crate::sandbox::Sandbox;

const TRAIN: &str = "train --data problems/library.p problems/library.deps --rehearsals 30";
const SELECT: &str = "select --library problems/library.p --goals checked --ranker default --top 8";

/// The names of two theorems, as a file saved on Windows would have them.
fn goal_list() -> String {
    let proofs = include_str!("../../../../problems/library.deps").lines();
    let names = proofs.skip(30).take(2).map(|line| line.split(':').next().unwrap());
    format!("\u{feff}{}", names.collect::<Vec<_>>().join(" \r\n\r\n"))
}

#[test]
fn a_trained_model_is_checked_and_can_replace_the_shipped_one() {
    let sandbox =
        Sandbox::with(&[("checked", &goal_list()), ("own.toml", "[learner]\nmodel = 'own.model'")]);
    let count = |log: &str| log.split(' ').find_map(|word| word.parse::<usize>().ok()).unwrap();
    let (table, log) = sandbox.run(&format!("{TRAIN} --check checked --out own.model"), 0);
    assert!(table.contains("whole, all other proofs"), "{table}");
    let (_, refusal) =
        sandbox.run(&format!("{TRAIN} --goals checked --exclude checked --out none"), 1);
    assert!(
        count(&log) > 150 && count(&refusal) == 0 && refusal.contains("no goal has a known proof")
    );
    assert!(!sandbox.path("none").exists());

    let (own, _) = sandbox.run(&format!("{SELECT} --config own.toml"), 0);
    assert_eq!(own.split_whitespace().count(), 16);
    assert_ne!(own, sandbox.run(SELECT, 0).0);

    let model = std::fs::read(sandbox.path("own.model")).unwrap();
    for (bytes, cause) in
        [(&model[..model.len() - 1], "cut short"), (b"fof(a, axiom, p).", "not a model")]
    {
        std::fs::write(sandbox.path("own.model"), bytes).unwrap();
        let (_, error) = sandbox.run(&format!("{SELECT} --config own.toml"), 1);
        assert!(error.contains("own.model") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_model_ranks_well_only_if_it_was_trained_on_true_proofs() {
    let sandbox = with_topics();
    let write = |name, text: String| std::fs::write(sandbox.path(name), text).unwrap();
    write("held-out", (50..60).map(|it| format!("goal{it}\n")).collect());
    write("own.toml", "learner.model = 'own.model'".into());
    // These say that each theorem needs some lemma that has nothing to do with it.
    write("false", (0..60).map(|it| format!("goal{it}:lemma{}\n", (it * 37 + 29) % 60)).collect());
    let recall = |proofs| {
        let train = "--exclude held-out --rehearsals 200 --out own.model";
        sandbox.run(&format!("train --data l.p {proofs} {train}"), 0);
        recall_on_topics(&sandbox, "4", "--ranker default --config own.toml")
    };
    let (trained, misled) = (recall("deps"), recall("false"));
    assert!(trained >= 0.9 && misled <= 0.5, "{trained} and {misled}");
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_training() {
    let (_, error) = Sandbox::with(&[]).run(&format!("{TRAIN} --out missing/own.model"), 1);
    assert!(error.starts_with("error: cannot write missing/own.model"), "{error}");
}

#[test]
fn a_goal_is_excluded_from_every_library_and_a_list_that_excludes_nothing_is_an_error() {
    let sandbox = Sandbox::with(&[
        ("a.p", "fof(fact, axiom, p(a)). fof(goal, theorem, ?[X]: p(X))."),
        ("a.deps", "goal:fact"),
        ("b.p", "fof(other, axiom, p(b)). fof(twin, theorem, ?[Y]: p(Y))."),
        ("b.deps", "twin:other"),
        ("reported", "goal\nlost\n"),
        ("mistyped", "gaol\n"),
    ]);
    let train = "train --data a.p a.deps --data b.p b.deps --rehearsals 1 --out m --exclude";
    let (_, log) = sandbox.run(&format!("{train} reported"), 1);
    assert!(log.contains("reported: unknown names (1): lost"), "{log}");
    assert!(log.contains("b.p: training on 0 proofs"), "{log}");
    let (_, log) = sandbox.run(&format!("{train} mistyped"), 1);
    assert!(log.contains("error: mistyped: it names no goal"), "{log}");
}
