//! `premisa eval`.

use serde_json::Value;

use crate::browser::{Browser, WIDTHS};
use crate::sandbox::Sandbox;

const OWN_LIBRARY: &str = "eval --library problems/library.p --proofs problems/library.deps";
/// By overlap, `goal` ranks its three premises as `near`, `middle`, `far`.
const LIBRARY: &str = "fof(far, axiom, z). fof(middle, axiom, a & y). fof(near, axiom, a & b).
    fof(goal, theorem, a | b). fof(later, axiom, a => b). fof(other, axiom, y | z).";

fn json_lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_figures_of_a_known_ranking_are_right() {
    let sandbox = Sandbox::with(&[("l.p", LIBRARY), ("deps", "goal:near far\nother:later\n")]);
    let (output, _) = sandbox
        .run("eval --library l.p --proofs deps --only goal --ranker jaccard --at 2,3 --json", 0);
    let line = &json_lines(&output)[0];
    assert_eq!((&line["ranker"], &line["goals"]), (&"jaccard".into(), &1.into()));
    let figures = [
        &line["auc"],
        &line["last_rank"],
        &line["recall"]["2"],
        &line["full_recall"]["2"],
        &line["full_recall"]["3"],
    ];
    assert_eq!(figures.map(|figure| figure.as_f64().unwrap()), [0.5, 3.0, 0.5, 0.0, 1.0]);
}

#[test]
fn the_papers_candidates_are_all_used_premises_even_later_and_unstated_ones() {
    let sandbox =
        Sandbox::with(&[("l.p", LIBRARY), ("deps", "goal:later unstated\nother:middle\n")]);
    let (output, warnings) = sandbox.run(
        "eval --library l.p --proofs deps --only goal --protocol mor-paper --ranker jaccard --json",
        0,
    );
    let line = &json_lines(&output)[0];
    assert_eq!(
        (&line["splits"], &line["auc"], &line["last_rank"]),
        (&100.into(), &0.5.into(), &3.0.into())
    );
    assert!(warnings.contains("known only by name (1): unstated"), "{warnings}");
    assert!(
        sandbox
            .run("eval --library l.p --proofs deps --only goal", 1)
            .1
            .contains("no goal to score")
    );
}

#[test]
fn results_repeat_exactly_and_do_not_depend_on_the_other_rankers() {
    let sandbox = Sandbox::with(&[]);
    let run = |rankers| {
        json_lines(&sandbox.run(&format!("{OWN_LIBRARY} --splits 3 --json {rankers}"), 0).0)
    };
    let both = run("--ranker bayes --ranker knn");
    assert_eq!(both, run("--ranker bayes --ranker knn"));
    assert_eq!(both[1]["auc"], run("--ranker knn")[0]["auc"]);
    assert!(both[1]["auc"].as_f64() > Some(0.85) && both[1]["auc_sd"].as_f64() > Some(0.0));
    assert_eq!(both[0]["wilcoxon"]["knn"], both[1]["wilcoxon"]["bayes"]);
}

#[test]
fn the_page_has_a_plot_for_each_pair_and_keeps_names_as_text() {
    let deps = include_str!("../../../../problems/library.deps");
    let sandbox = Sandbox::with(&[("<b>", deps)]);
    sandbox.run("eval --library problems/library.p --proofs <b> --protocol chronological --ranker knn --ranker sine --html page", 0);
    let page = std::fs::read_to_string(sandbox.path("page")).unwrap();
    assert_eq!(page.matches("<svg viewBox").count(), 4);
    assert_eq!(page.matches("r=\"1.4\"").count(), 2 * 10);
    assert!(!page.contains("<b>") && !page.contains("NaN"));
}

#[test]
fn a_goal_is_proved_only_from_enough_premises() {
    let library =
        "fof(rule, axiom, p => q). fof(fact, axiom, p). fof(far, axiom, z). fof(goal, theorem, q).";
    let sandbox = Sandbox::with(&[("l.p", library), ("deps", "goal:rule fact\n")]);
    let command = "eval --library l.p --proofs deps --ranker sine --at 1,2 --prove --provers e --limit 10m --json";
    let line = &json_lines(&sandbox.run(&format!("{command} --strategy e-automatic"), 0).0)[0];
    assert_eq!(line["proved"], serde_json::json!({ "1": 0, "2": 1, "any": 1 }));
    assert!(sandbox.run(&format!("{command} --strategy lost"), 1).1.contains("e-automatic"));
    assert!(
        sandbox.run(&format!("{command} --protocol mor-paper"), 1).1.contains("after the goal")
    );
}

#[test]
fn a_configuration_sets_the_rankers_and_their_features() {
    let config =
        "search.selectors = [{ ranker = 'linear(2*knn,sine)' }]\nlearner.features = ['subterms']";
    let sandbox = Sandbox::with(&[("c.toml", config), ("bad.toml", "learner.mor.sigma = 0")]);
    let run =
        |more| json_lines(&sandbox.run(&format!("{OWN_LIBRARY} --splits 2 --json {more}"), 0).0);
    let (configured, plain) = (run("--config c.toml"), run("--ranker linear(2*knn,sine)"));
    assert!(
        configured[0]["ranker"] == plain[0]["ranker"] && configured[0]["auc"] != plain[0]["auc"]
    );
    assert!(
        sandbox.run(&format!("{OWN_LIBRARY} --config bad.toml"), 1).1.contains("learner.mor.sigma")
    );
}

#[test]
fn the_order_of_the_proofs_does_not_place_the_unstated_premises() {
    let sandbox = Sandbox::with(&[
        ("l.p", "fof(first, theorem, p). fof(second, theorem, q). fof(third, theorem, r)."),
        ("forward", "first:x\nsecond:y\nthird:z\n"),
        ("backward", "third:z\nsecond:y\nfirst:x\n"),
    ]);
    let eval = "eval --library l.p --only first --protocol mor-paper --ranker jaccard --proofs";
    assert_eq!(
        sandbox.run(&format!("{eval} forward"), 0).0,
        sandbox.run(&format!("{eval} backward"), 0).0
    );
}

/// A library of 60 theorems on 10 topics, as `l.p` and `deps`. Each theorem needs its topic's key, with which it shares
/// no symbol, and its own lemma, which no other proof uses. So only a ranker that both learns from proofs and compares
/// symbols can find both.
pub fn with_topics() -> Sandbox {
    let (mut library, mut deps) = (String::new(), String::new());
    for topic in 0..10 {
        library += &format!("fof(key{topic}, axiom, hidden{topic}(k{topic})).\n");
    }
    for it in 0..60 {
        library += &format!("fof(lemma{it}, axiom, ![X]: own{it}(X, c{it})).\n");
    }
    for it in 0..60 {
        // The step is prime to 60, so that a theorem's place says nothing about that of its lemma.
        let (lemma, topic) = (it * 37 % 60, it % 10);
        library += &format!(
            "fof(goal{it}, theorem, own{lemma}(about{topic}, c{lemma}) & topic{topic}).\n"
        );
        deps += &format!("goal{it}:key{topic} lemma{lemma}\n");
    }
    Sandbox::with(&[("l.p", &library), ("deps", &deps)])
}

/// The share of the last ten theorems' premises that a ranker puts among its best `top`.
pub fn recall_on_topics(sandbox: &Sandbox, top: &str, options: &str) -> f64 {
    let eval = "eval --library l.p --proofs deps --only goal5? --json --at";
    json_lines(&sandbox.run(&format!("{eval} {top} {options}"), 0).0)[0]["recall"][top]
        .as_f64()
        .unwrap()
}

#[test]
fn rankers_that_learn_find_the_premises_that_symbols_alone_do_not_show() {
    let sandbox = with_topics();
    let recall = |ranker| recall_on_topics(&sandbox, "8", &format!("--ranker {ranker}"));
    assert_eq!(recall("jaccard"), 0.5);
    for learner in ["knn", "bayes", "mor", "default"] {
        assert!(recall(learner) >= 0.9, "{learner}: {}", recall(learner));
    }
}

/// Compares a ranker that finds both premises with one that misses the keys, on five splits.
const FIVE_SPLITS: &str = "eval --library l.p --proofs deps --ranker jaccard --ranker default --splits 5 --html page.html";

#[test]
fn five_splits_are_enough_to_name_the_best_ranker() {
    let sandbox = with_topics();
    for text in [sandbox.run(FIVE_SPLITS, 0).0, sandbox.read("page.html")] {
        assert!(text.contains("The best ranker is default,"), "{text}");
        assert!(text.contains("It differs significantly from every other ranker."), "{text}");
    }
    let (text, _) = sandbox.run(&format!("{FIVE_SPLITS} --only goal5[0-2] --protocol random"), 0);
    assert!(text.contains("needs at least 6 goals"), "{text}");
}

#[test]
#[ignore = "needs chromium"]
fn the_page_of_an_evaluation_fits_the_screen_and_its_axes_have_titles() {
    let sandbox = with_topics();
    sandbox.run(FIVE_SPLITS, 0);
    let mut browser = Browser::start(&sandbox);
    for width in WIDTHS {
        browser.open(&sandbox.path("page.html"), "", width);
        assert!(browser.fits_width() && browser.is_on_screen("#conclusion"));
        assert_eq!(browser.texts(".standings .axis"), ["Mean AUC"]);
        assert_eq!(
            browser.texts(".matrix tr:first-child .axis"),
            ["AUC of jaccard", "Number of goals", "AUC of default", "AUC of jaccard"]
        );
    }
}
