//! `lsa` and `aprils`.

use std::num::NonZeroUsize;

use premisa_learner::{Config, FeatureKind};

use crate::{Bench, assert_close, formula_with, id};

const BAGS: [[usize; 5]; 9] = [
    [1, 1, 0, 0, 0],
    [2, 1, 0, 0, 0],
    [1, 0, 0, 0, 0],
    [0, 1, 0, 0, 0],
    [0, 0, 1, 1, 0],
    [0, 0, 1, 3, 1],
    [0, 0, 0, 1, 1],
    [0, 0, 1, 1, 1],
    [1, 2, 0, 0, 0],
];

fn bench(topics: usize) -> Bench {
    let lsa_topics = NonZeroUsize::new(topics).unwrap();
    let config = Config { features: vec![FeatureKind::Symbols], lsa_topics, ..Config::default() };
    Bench::new(config, &BAGS.map(|bag| formula_with(&bag, 0)))
}

#[test]
fn with_a_topic_for_each_feature_lsa_is_knn_on_cosines() {
    let mut bench = bench(400);
    bench.learner.learn(id(6), &[id(0), id(2)]);
    bench.learner.learn(id(5), &[id(1)]);
    let mut expected: Vec<f64> =
        bench.scores("similarity", 5).iter().map(|cosine| cosine.powi(4)).collect();
    for premise in [0, 2] {
        expected[premise] += expected[6] / 2.0_f64.sqrt();
    }
    assert_close(&bench.scores("lsa", 5), &expected);
}

#[test]
fn few_topics_join_formulas_that_share_no_symbol() {
    let mut bench = bench(2);
    let scores = bench.scores("lsa", 2);
    assert!(scores[3] > 0.9 && scores[7] < 0.01, "{scores:?}");
    bench.add(&["s1 | new"]);
    assert!(bench.scores("lsa", 9)[2] > 0.9);
}

#[test]
fn aprils_follows_its_dense_formula_as_formulas_arrive() {
    let mut bench = bench(1);
    bench.scores("aprils", 0);
    let bags = [&BAGS[..], &[[0, 1, 2, 0, 0]]].concat();
    bench.add(&[formula_with(&bags[9], 0)]);

    let sum = |term: &dyn Fn(usize) -> f64| (0..5).map(term).sum::<f64>();
    let together =
        |s: usize, t: usize| bags.iter().filter(|bag| bag[s] * bag[t] > 0).count() as f64;
    let degree = |s| sum(&|t| together(s, t));
    let first = |s, t| together(s, t) / degree(s) / degree(t);
    let second = |s, t| sum(&|u| first(s, u) * degree(u) * first(u, t));
    let third = |s, t| sum(&|u| second(s, u) * degree(u) * first(u, t));
    let strengths: Vec<Vec<f64>> = (0..5)
        .map(|s| (0..5).map(|t| first(s, t) + second(s, t) + third(s, t)).collect())
        .collect();
    let vector = |bag: &[usize; 5], s: usize| sum(&|t| strengths[s][t] * bag[t] as f64);
    let expected: Vec<f64> = bags
        .iter()
        .map(|bag| sum(&|s| vector(&bags[1], s) * vector(bag, s)) / sum(&|s| vector(bag, s)))
        .collect();
    assert_close(&bench.scores("aprils", 1), &expected);
}
