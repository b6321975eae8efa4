//! The k-NN family, naive Bayes, overlap and the combinations, against their formulas written out.

use premisa_learner::{Config, FeatureKind, ProofChoice};

use crate::{Bench, assert_close, formula_with, id};

const FORMULAS: usize = 24;
const SYMBOLS: usize = 9;
const GOAL: usize = 21;

fn has(formula: usize, symbol: usize) -> bool {
    symbol == 0 || ((formula + 1) * (37 + 2 * formula)) >> symbol & 1 == 1
}

fn idf(symbol: usize) -> f64 {
    ((FORMULAS + 1) as f64 / frequency(symbol)).ln()
}

fn frequency(symbol: usize) -> f64 {
    (0..FORMULAS).filter(|&formula| has(formula, symbol)).count() as f64
}

fn shared(first: usize, second: usize, weight: impl Fn(usize) -> f64) -> f64 {
    (0..SYMBOLS).filter(|&symbol| has(first, symbol) && has(second, symbol)).map(weight).sum()
}

/// The goals that a ranking for [`GOAL`] may learn from.
fn proved() -> impl Iterator<Item = usize> {
    (8..FORMULAS).filter(|&goal| goal != GOAL)
}

fn proof(goal: usize) -> Vec<usize> {
    (0..8)
        .filter(|premise| (goal + premise * premise).is_multiple_of(3) || *premise == goal % 8)
        .collect()
}

fn bench() -> Bench {
    let formula = |formula| {
        formula_with(
            &Vec::from_iter((0..SYMBOLS).map(|symbol| usize::from(has(formula, symbol)))),
            formula,
        )
    };
    let config = Config { features: vec![FeatureKind::Symbols], ..Config::default() };
    let mut bench = Bench::new(config, &Vec::from_iter((0..FORMULAS).map(formula)));
    for goal in 8..FORMULAS {
        // A longer proof first, and a ranking in between, so that models have something to take back.
        bench.learner.learn(id(goal), &Vec::from_iter((0..8).map(id)));
        bench.scores("bayes", 0);
        bench.learner.learn(id(goal), &Vec::from_iter(proof(goal).into_iter().map(id)));
    }
    bench
}

fn for_each_formula(score: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..FORMULAS).map(score).collect()
}

#[test]
fn each_of_the_32_knn_rankers_follows_its_formula() {
    let bench = bench();
    let family =
        ["idf", "idf-normalised", "inverse", "inverse-normalised"].iter().flat_map(|name| {
            [5, 10, 20, 40, 80, 120, 160, 240].map(|count| format!("knn-{name}-{count}"))
        });
    let squares = |first, second| shared(first, second, |symbol| idf(symbol).powi(2));
    let inverse = |other| shared(GOAL, other, |symbol| frequency(symbol).powf(-0.5)).powi(2);
    for name in family {
        let (subfamily, count) = name.rsplit_once('-').unwrap();
        let similarity = |other| match subfamily {
            "knn-idf" => squares(GOAL, other).powi(2),
            "knn-idf-normalised" => (squares(GOAL, other)
                / (squares(GOAL, GOAL) * squares(other, other)).sqrt())
            .powi(3),
            "knn-inverse" => inverse(other),
            _ => inverse(other) / shared(other, other, |_| 1.0),
        };
        let mut neighbours: Vec<usize> = proved().collect();
        neighbours.sort_by(|&a, &b| similarity(b).total_cmp(&similarity(a)).then(b.cmp(&a)));
        neighbours.truncate(count.parse().unwrap());
        let expected = for_each_formula(|premise| {
            let voters = neighbours.iter().filter(|&&goal| proof(goal).contains(&premise));
            similarity(premise)
                + voters
                    .map(|&goal| similarity(goal) / (proof(goal).len() as f64).sqrt())
                    .sum::<f64>()
        });
        assert_close(&bench.scores(&name, GOAL), &expected);
    }
}

#[test]
fn naive_bayes_follows_its_formula() {
    let expected = for_each_formula(|premise| {
        let users = || proved().filter(|&goal| proof(goal).contains(&premise));
        let uses = 1000.0 + users().count() as f64;
        let evidence = |symbol| {
            let with = 1000.0 * f64::from(has(premise, symbol))
                + users().filter(|&goal| has(goal, symbol)).count() as f64;
            match (has(GOAL, symbol), with > 0.0) {
                (true, true) => (5.0 * with / uses).ln(),
                (true, false) => -18.0,
                (false, true) => 0.2 * (1.0 - (with - 1.0) / uses).ln(),
                (false, false) => 0.0,
            }
        };
        30.0 * uses.ln() + (0..SYMBOLS).map(|symbol| idf(symbol) * evidence(symbol)).sum::<f64>()
    });
    assert_close(&bench().scores("bayes", GOAL), &expected);
}

#[test]
fn jaccard_is_the_intersection_over_the_union() {
    let union = |other| (0..SYMBOLS).filter(|&it| has(GOAL, it) || has(other, it)).count() as f64;
    assert_close(
        &bench().scores("jaccard", GOAL),
        &for_each_formula(|other| shared(GOAL, other, |_| 1.0) / union(other)),
    );
}

#[test]
fn combinations_are_weighted_means_of_ranks() {
    let bench = bench();
    let [first, second] = ["bayes", "jaccard"].map(|ranker| {
        let scores = bench.scores(ranker, GOAL);
        for_each_formula(|a| {
            (0..FORMULAS).filter(|&b| (scores[b], b) >= (scores[a], a)).count() as f64
        })
    });
    let check = |mean: &str, of: fn(f64, f64) -> f64| {
        let expected = for_each_formula(|premise| of(first[premise], second[premise]).recip());
        assert_close(&bench.scores(&format!("{mean}(3*bayes, jaccard)"), GOAL), &expected);
    };
    check("linear", |a, b| 0.75 * a + 0.25 * b);
    check("geometric", |a, b| a.powf(0.75) * b.powf(0.25));
    check("harmonic", |a, b| (0.75 / a + 0.25 / b).recip());
}

#[test]
fn sine_follows_triggers_from_the_goal_by_level() {
    // `common` is too general to trigger anything before the higher tolerances.
    let formulas =
        ["r0 & common", "r1 | r2", "r0 | r1", "r3 | common", "r4 | common", "r2 & r2", "r5"];
    let scores = Bench::new(Config::default(), &formulas).scores("sine", 0);
    assert!([2, 1, 3, 6].map(|premise| scores[premise]).is_sorted_by(|a, b| a > b), "{scores:?}");
}

#[test]
fn sine_sorts_by_tolerance_then_level_then_similarity() {
    const COUNT: usize = 40;
    let symbols = |formula: usize| [formula % 3, 3 + formula * formula % 11, 14 + formula / 2 % 13];
    let formula = |formula| {
        let counts = (0..27).map(|symbol| usize::from(symbols(formula).contains(&symbol)));
        formula_with(&Vec::from_iter(counts), formula)
    };
    let bench = Bench::new(Config::default(), &Vec::from_iter((0..COUNT).map(formula)));
    let generality = |symbol| (0..COUNT).filter(|&it| symbols(it).contains(&symbol)).count() as f64;
    let level = |goal, premise, tolerance: f64| {
        let mut reached = symbols(goal).to_vec();
        (0..COUNT).find(|_| {
            let is_triggered = |&other: &usize| {
                let least = symbols(other).map(generality).into_iter().fold(f64::MAX, f64::min);
                let triggers = |&it| reached.contains(&it) && generality(it) <= tolerance * least;
                symbols(other).iter().any(triggers)
            };
            let triggered = Vec::from_iter((0..COUNT).filter(is_triggered));
            reached.extend(triggered.iter().flat_map(|&other| symbols(other)));
            triggered.contains(&premise)
        })
    };
    for goal in [0, 17] {
        let [scores, similarities] = ["sine", "similarity"].map(|it| bench.scores(it, goal));
        let tiers = Vec::from_iter((0..COUNT).map(|premise| {
            let reach = |tolerance| Some((tolerance, level(goal, premise, tolerance)?));
            [1.2, 2.0, 5.0].into_iter().find_map(reach).unwrap_or((f64::MAX, 0))
        }));
        assert!(tiers.iter().any(|tier| tier.0 > 1.2) && tiers.iter().any(|tier| tier.1 > 0));
        for (a, b) in (0..COUNT).flat_map(|a| (0..COUNT).map(move |b| (a, b))) {
            let leads = (tiers[a], 1e-4 - similarities[a]) < (tiers[b], -similarities[b]);
            assert!(!leads || scores[a] > scores[b], "{a} and {b} for {goal}");
        }
    }
}

#[test]
fn of_several_proofs_the_shortest_their_union_or_all_are_learned() {
    let learned = |several_proofs| {
        let mut bench =
            Bench::new(Config { several_proofs, ..Config::default() }, &["a", "b", "c", "d"]);
        for proof in [&[id(1), id(0)][..], &[id(2)], &[id(0), id(1)]] {
            bench.learner.learn(id(3), proof);
        }
        bench.learner.knowledge().proofs().of(id(3)).to_vec()
    };
    assert_eq!(learned(ProofChoice::Shortest), [[id(2)]]);
    assert_eq!(learned(ProofChoice::Union), [[id(0), id(1), id(2)]]);
    assert_eq!(learned(ProofChoice::All), [vec![id(0), id(1)], vec![id(2)]]);
}
