//! Multi-Output Ranking. Goal i is proved from premise i alone, so that the premises' scores are the goals' weights.

use std::num::NonZeroUsize;

use premisa_learner::Config;

use crate::{Bench, assert_close, formula_with, id};

const GOALS: usize = 14;
const LAMBDA: f64 = 0.25;
const SIGMA: f64 = 1.5;

/// There are six different bags, so some goals look alike.
fn bag(goal: usize) -> [usize; 3] {
    [1 + goal % 2, goal % 3, 1]
}

fn kernel(first: usize, second: usize) -> f64 {
    let distance: usize =
        bag(first).iter().zip(bag(second)).map(|(a, b)| a.abs_diff(b).pow(2)).sum();
    (-(distance as f64) / (2.0 * SIGMA * SIGMA)).exp()
}

fn config() -> Config {
    let mut config = Config::default().for_mor_paper();
    (config.mor.lambda, config.mor.sigma) = (LAMBDA.try_into().ok(), SIGMA.try_into().ok());
    config
}

fn bench(config: Config) -> Bench {
    let goals = (0..GOALS).map(|goal| formula_with(&bag(goal), goal));
    Bench::new(
        config,
        &goals.chain((0..GOALS).map(|it| format!("premise{it}"))).collect::<Vec<_>>(),
    )
}

/// The weights are w = L (KL + λI)⁻¹ k, which is to say that (LK + λI) w = L k.
#[track_caller]
fn assert_closed_form(
    bench: &Bench,
    ranker: &str,
    goal: usize,
    proved: &[usize],
    pair_weight: Option<&dyn Fn(usize, usize) -> f64>,
) {
    let scores = bench.scores(ranker, goal);
    let weight = |goal: usize| scores[GOALS + goal];
    let error =
        |i: usize| kernel(i, goal) - proved.iter().map(|&j| kernel(i, j) * weight(j)).sum::<f64>();
    let related = |&i: &usize| match pair_weight {
        None => error(i),
        Some(pair_weight) => {
            proved.iter().map(|&j| pair_weight(i, j) * (error(i) - error(j))).sum()
        }
    };
    let found: Vec<f64> = proved.iter().map(|&goal| LAMBDA * weight(goal)).collect();
    assert_close(&found, &proved.iter().map(related).collect::<Vec<_>>());
    assert!((0..GOALS).all(|goal| proved.contains(&goal) || weight(goal) == 0.0));
}

fn assert_both(bench: &Bench, goal: usize, proved: &[usize]) {
    assert_closed_form(bench, "mor", goal, proved, None);
    assert_closed_form(
        bench,
        "mor-allpairs",
        goal,
        proved,
        Some(&|_, _| 1.0 / proved.len() as f64),
    );
}

#[test]
fn each_new_proof_keeps_the_closed_form() {
    let mut bench = bench(config());
    assert!(bench.scores("mor", 0).iter().all(|&score| score == 0.0));
    bench.learner.learn(id(0), &[id(GOALS)]);
    for goal in 1..GOALS - 1 {
        bench.learner.learn(id(goal), &[id(GOALS + goal)]);
        assert_both(&bench, GOALS - 1, &Vec::from_iter(0..=goal));
    }
}

#[test]
fn a_hidden_or_replaced_proof_plays_no_part() {
    let mut bench = bench(config());
    (0..8).for_each(|goal| _ = bench.learner.learn(id(goal), &[id(GOALS + 10), id(GOALS + 11)]));
    bench.scores("mor", 9);
    (0..8).for_each(|goal| _ = bench.learner.learn(id(goal), &[id(GOALS + goal)]));
    assert_both(&bench, 3, &[0, 1, 2, 4, 5, 6, 7]);
}

#[test]
fn a_window_relates_only_goals_that_stand_close() {
    let mut config = config();
    config.mor.pair_window = NonZeroUsize::new(2);
    let mut bench = bench(config);
    let proved = [7, 0, 1, 4, 5, 2, 9];
    for goal in proved {
        bench.learner.learn(id(goal), &[id(GOALS + goal)]);
        bench.scores("mor-allpairs", 10);
    }
    assert_closed_form(
        &bench,
        "mor-allpairs",
        10,
        &proved,
        Some(&|i, j| f64::from(i.abs_diff(j) <= 2)),
    );
}

#[test]
fn the_low_rank_form_is_exact_once_its_landmarks_span_the_goals() {
    let mut config = config();
    (config.mor.exact_proofs, config.mor.landmarks) = (0, NonZeroUsize::new(6).unwrap());
    let mut bench = bench(config);
    for count in [6, 11] {
        (0..count).for_each(|goal| _ = bench.learner.learn(id(goal), &[id(GOALS + goal)]));
        assert_both(&bench, GOALS - 1, &Vec::from_iter(0..count));
    }
}

#[test]
fn the_nearest_proofs_make_up_for_too_low_a_rank() {
    let error = |neighbours| {
        let mut config = config();
        config.mor.lambda = 1e-4.try_into().ok();
        (config.mor.exact_proofs, config.mor.landmarks) = (4, NonZeroUsize::MIN);
        config.mor.neighbours = neighbours;
        let mut bench = bench(config);
        (0..6).for_each(|goal| _ = bench.learner.learn(id(goal), &[id(GOALS + goal)]));
        // Goal 11 looks just like goal 5, so an exact model would give that all the weight.
        let scores = bench.scores("mor", 11);
        (0..6).map(|goal| (scores[GOALS + goal] - f64::from(goal == 5)).abs()).sum::<f64>()
    };
    assert!(error(0) > 0.5 && error(3) < 0.01);
}

#[test]
fn cross_validation_finds_a_kernel_narrow_enough_for_the_data() {
    // The use of a premise alternates along a line, which the first, wide kernel smooths away.
    let goals = (0..40).map(|goal| formula_with(&[1 + goal / 4, 1], goal % 4));
    let formulas: Vec<_> = goals.chain(["even".into(), "odd".into()]).collect();
    let mut bench = Bench::new(Config::default().for_mor_paper(), &formulas);
    (0..40)
        .filter(|goal| goal % 4 > 0)
        .for_each(|goal| _ = bench.learner.learn(id(goal), &[id(40 + goal / 4 % 2)]));
    for goal in (0..40).step_by(4) {
        let scores = bench.scores("mor", goal);
        assert_eq!(scores[41] > scores[40], goal / 4 % 2 == 1, "{goal}");
    }
}

#[test]
fn own_features_rank_a_premise_that_no_proof_uses() {
    let mut bench = Bench::new(Config::default(), &["p(a)", "q(b)", "r", "r & s", "p(a) | t"]);
    bench.learner.learn(id(3), &[id(2)]);
    let scores = bench.scores("mor", 4);
    assert!(scores[0] > scores[1]);
}
