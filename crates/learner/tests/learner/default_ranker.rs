//! The default ranker, on the project's own library, which it was not trained on.

use premisa_learner::{Config, Learner, Query, RankerName, Ranking};
use premisa_tptp::{FixedBitSet, FormulaId, Theory};

use crate::{Library, id, rank};

fn place_of(premise: FormulaId, ranking: &Ranking) -> usize {
    ranking.iter().position(|&(ranked, _)| ranked == premise).unwrap()
}

/// Ranks the premises of a problem, and gives their names.
fn names_ranked(problem: &str) -> Vec<(String, f32)> {
    let mut theory = Theory::new();
    let problem = theory.load_query("test".as_ref(), problem.as_bytes()).unwrap();
    let mut learner = Learner::new(Config::default(), 0);
    learner.sync(&theory);
    let goal = Vec::from_iter(theory.goals(problem).iter().map(|&goal| theory.unit(goal).formula));
    let query = Query { goal: &goal, allowed: &theory.allowed(problem), hide_own_proof: false };
    let name = |formula| {
        theory
            .name(theory.premises(problem).find(|&it| theory.unit(it).formula == formula).unwrap())
    };
    let ranking = learner.rank(&RankerName::default(), query, 100);
    ranking.into_iter().map(|(formula, score)| (name(formula).to_owned(), score)).collect()
}

#[test]
fn it_beats_knn_with_and_without_proofs_and_its_scores_are_probabilities() {
    let library = Library::load();
    for knows_proofs in [false, true] {
        let learner = library.learner(|_| knows_proofs);
        let (mut log_ranks, mut mass, mut used) = ([0.0; 2], 0.0, 0.0);
        for proof in library.proofs.iter().step_by(3) {
            let rankings = ["default", "knn"].map(|ranker| rank(&learner, ranker, proof.goal));
            for (sum, ranking) in log_ranks.iter_mut().zip(&rankings) {
                *sum += proof
                    .premises
                    .iter()
                    .map(|&it| (place_of(it, ranking) as f32).ln_1p())
                    .sum::<f32>();
            }
            assert!(rankings[0].is_sorted_by(|a, b| 1.0 >= a.1 && a.1 >= b.1 && b.1 > 0.0));
            mass += rankings[0].iter().map(|it| it.1).sum::<f32>();
            used += proof.premises.len() as f32;
        }
        assert!(log_ranks[0] < log_ranks[1], "{log_ranks:?}");
        assert!((0.5..2.0).contains(&(mass / used)), "{mass} for {used}");
    }
}

#[test]
fn a_hidden_proof_counts_as_never_learned_and_just_the_allowed_premises_are_ranked() {
    let library = Library::load();
    let informed = library.learner(|_| true);
    for proof in library.proofs.iter().step_by(29) {
        let ignorant = library.learner(|other| other.goal != proof.goal);
        for ranker in ["default", "knn", "sine"] {
            let mut ranking = rank(&informed, ranker, proof.goal);
            assert_eq!(ranking, rank(&ignorant, ranker, proof.goal), "{ranker}");
            ranking.sort_by_key(|it| it.0);
            assert!(ranking.iter().map(|it| it.0.index()).eq(0..proof.goal.index()), "{ranker}");
        }
    }
}

#[test]
fn a_replaced_proof_leaves_no_trace() {
    let library = Library::load();
    let [.., replaced, asked] = &library.proofs[..] else { panic!("the library has proofs") };
    let mut learner = library.learner(|proof| proof.goal != replaced.goal);
    let longer = (replaced.goal.index() - 20..replaced.goal.index()).map(FormulaId::from_index);
    learner.learn(replaced.goal, &longer.collect::<Vec<_>>());
    let before = rank(&learner, "default", asked.goal);
    learner.learn(replaced.goal, &replaced.premises);
    let mut direct = library.learner(|proof| proof.goal != replaced.goal);
    direct.learn(replaced.goal, &replaced.premises);
    assert_eq!(rank(&learner, "default", asked.goal), rank(&direct, "default", asked.goal));
    assert_ne!(rank(&learner, "default", asked.goal), before);
}

#[test]
fn the_needed_premises_lead_in_every_language() {
    let problem = |noise: fn(usize) -> String, needed: &str, goal: &str| {
        [
            (0..20).map(noise).collect(),
            needed.to_owned(),
            (20..40).map(noise).collect(),
            goal.to_owned(),
        ]
        .concat()
    };
    let problems = [
        problem(
            |n| format!("cnf(noise, axiom, ~ p{n}(X) | p{}(f{n}(X))).", n + 1),
            "cnf(needed, axiom, ~ man(X) | mortal(X)). cnf(needed, axiom, ~ mortal(X) | dies(X)).",
            "cnf(g, negated_conjecture, man(sk)). cnf(g, negated_conjecture, ~ dies(sk)).",
        ),
        problem(
            |n| format!("tff(t, type, f{n}: $int > $int). tff(noise, axiom, ![X: $int]: $less(f{n}(X), {n}))."),
            "tff(t, type, up: $int > $int). tff(t, type, two: $int > $int).
             tff(needed, axiom, ![X: $int]: two(X) = up(up(X))). tff(needed, axiom, ![X: $int]: $less(X, up(X))).",
            "tff(g, conjecture, ![X: $int]: $less(X, two(X))).",
        ),
        problem(
            |n| format!("thf(t, type, p{n}: ($i > $o) > $o). thf(noise, axiom, ![P: $i > $o]: (p{n} @ P))."),
            "thf(t, type, all: $i > $o). thf(t, type, full: ($i > $o) > $o).
             thf(needed, axiom, all = (^[X: $i]: $true)). thf(needed, axiom, full = (^[P: $i > $o]: ![X: $i]: (P @ X))).",
            "thf(g, conjecture, full @ all).",
        ),
    ];
    for problem in problems {
        let ranking = names_ranked(&problem);
        assert!(
            ranking.len() == 42 && ranking[..2].iter().all(|it| it.0 == "needed"),
            "{ranking:?}"
        );
    }
}

#[test]
fn odd_problems_are_ranked() {
    assert_eq!(names_ranked("fof(g, conjecture, p)."), []);
    assert_eq!(names_ranked("fof(a, axiom, p). fof(b, axiom, ![X]: X = X).").len(), 2);
    let copy = names_ranked("fof(a, axiom, p | q). fof(copy, axiom, p). fof(g, conjecture, p).");
    assert_eq!(copy[0], ("copy".into(), 1.0));
    let deep = format!("{}a{}", "f(".repeat(3000), ")".repeat(3000));
    let wide = Vec::from_iter((0..3000).map(|n| format!("p(c{n})"))).join(" & ");
    let large = format!(
        "fof(a, axiom, ![X]: g(X) = f(X)). fof(b, axiom, {wide} & q(g({deep}))). fof(g, conjecture, ({wide}) | q({deep}))."
    );
    assert_eq!(names_ranked(&large).len(), 2);
    let doubling = format!(
        "fof(a, axiom, ![X]: p(g(X, X))). fof(b, axiom, ![X]: f(X) = g(X, X)). fof(g, conjecture, p({deep}))."
    );
    assert_eq!(names_ranked(&doubling).len(), 2);
}

/// In this library each goal needs the axiom that stands five before it, which nothing else hints at.
#[test]
fn retraining_learns_the_habits_of_a_library() {
    const GOALS: usize = 200;
    let section = |n| format!("fof(a, axiom, a{n}). fof(g, axiom, g{n} | h{n}).");
    let mut theory = Theory::new();
    theory
        .load_query("test".as_ref(), String::from_iter((0..GOALS + 3).map(section)).as_bytes())
        .unwrap();
    let mut learner = Learner::new(Config::default(), 0);
    learner.sync(&theory);
    for n in 2..GOALS + 2 {
        assert!(learner.retraining().is_none());
        learner.learn(id(2 * n + 1), &[id(2 * n - 4)]);
    }
    let last = 2 * GOALS + 5;
    let probability = |learner: &Learner| {
        let allowed: FixedBitSet = (0..last).collect();
        let query = Query { goal: &[id(last)], allowed: &allowed, hide_own_proof: false };
        let ranking = learner.rank(&RankerName::default(), query, last);
        ranking[place_of(id(last - 5), &ranking)].1
    };
    let (before, job) = (probability(&learner), learner.retraining().unwrap());
    learner.apply(std::thread::spawn(|| job.run()).join().unwrap());
    assert!(probability(&learner) > before + 0.2, "{before} and then {}", probability(&learner));
    assert!(learner.retraining().is_none());

    // A withdrawal drops the adaptation, and also one that was being fitted at the time.
    learner.learn(id(3), &[id(0)]);
    learner.forget(id(3));
    assert_eq!(probability(&learner), before);
    let job = learner.retraining().unwrap();
    learner.learn(id(3), &[id(0)]);
    learner.forget(id(3));
    learner.apply(job.run());
    assert_eq!(probability(&learner), before);
}

#[test]
fn a_conjecture_is_claimed_even_if_an_earlier_query_assumed_it() {
    let (mut theory, mut learner) = (Theory::new(), Learner::new(Config::default(), 0));
    for (role, is_assumed) in [("hypothesis", true), ("conjecture", false), ("hypothesis", true)] {
        theory.load_query("test".as_ref(), format!("fof(a, {role}, p => q).").as_bytes()).unwrap();
        learner.sync(&theory);
        assert_eq!(learner.knowledge().is_assumed(FormulaId::from_index(0)), is_assumed, "{role}");
    }
}
