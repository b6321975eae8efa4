//! Rankings must be good, not only well formed. Each test sets a threshold of recall on goals whose proofs the ranker
//! has not seen, and shows that baselines and broken rankers miss that threshold.

use premisa_learner::{Config, Learner, Model, ModelFile, training};
use premisa_tptp::{FormulaId, KnownProof};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use crate::model_file::FORESTS;
use crate::{Library, id, rank};

const LEARNING: [&str; 7] = ["default", "knn", "bayes", "mor", "mor-allpairs", "lsa", "fusion"];
/// Prime to the four topics of the generated library.
const HOLD_OUT_EVERY: usize = 5;

impl Library {
    fn held_out(&self) -> impl Iterator<Item = &KnownProof> {
        self.proofs.iter().step_by(HOLD_OUT_EVERY)
    }

    /// A learner that knows all proofs but those held out.
    fn trained(&self, config: Config) -> Learner {
        self.learner_with(config, |proof| self.held_out().all(|it| it.goal != proof.goal))
    }

    /// The mean share of a held-out proof's premises that are among the first `top`.
    fn recall(&self, top: usize, mut order: impl FnMut(FormulaId) -> Vec<FormulaId>) -> f64 {
        let shares = self.held_out().map(|proof| {
            let found =
                order(proof.goal).into_iter().take(top).filter(|it| proof.premises.contains(it));
            found.count() as f64 / proof.premises.len() as f64
        });
        shares.sum::<f64>() / self.held_out().count() as f64
    }

    fn recall_of(&self, top: usize, learner: &Learner, ranker: &str) -> f64 {
        self.recall(top, |goal| order(learner, ranker, goal))
    }

    /// The best recall of the orders that look at no formula: the latest premises first, and a random one.
    fn baseline(&self, top: usize) -> f64 {
        let mut random = SmallRng::seed_from_u64(0);
        let latest_first = |goal: FormulaId| Vec::from_iter((0..goal.index()).rev().map(id));
        let shuffled = |goal| {
            let mut premises = latest_first(goal);
            premises.shuffle(&mut random);
            premises
        };
        self.recall(top, shuffled).max(self.recall(top, latest_first))
    }

    /// Each goal is about one of four topics, and needs that topic's two lemmas. They share no symbol with it, so
    /// only the proofs of similar goals can reveal them.
    fn with_hidden_lemmas() -> Self {
        const AXIOMS: usize = 60;
        let mut random = SmallRng::seed_from_u64(0);
        let all = Vec::from_iter(0..AXIOMS);
        let lemmas = Vec::from_iter(all.choose_multiple(&mut random, 8).copied().map(id));
        let mut formulas = Vec::from_iter(all.iter().map(|n| format!("lemma{n}(c{n})")));
        let mut proofs = Vec::new();
        for (n, topic) in (0..4).cycle().take(60).enumerate() {
            let [term, noise] = [2, 5].map(|count| random.random_range(0..count));
            proofs.push(KnownProof {
                goal: id(formulas.len()),
                premises: lemmas[2 * topic..][..2].to_vec(),
            });
            formulas.push(format!("topic{topic}(f{topic}_{term}(g{topic}(d{n}))) | noise{noise}"));
        }
        Self::new(&formulas, proofs)
    }
}

fn order(learner: &Learner, ranker: &str, goal: FormulaId) -> Vec<FormulaId> {
    rank(learner, ranker, goal).into_iter().map(|(premise, _)| premise).collect()
}

fn using(model: &[u8]) -> Config {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, model).unwrap();
    Config {
        model: Some(ModelFile::try_from(file.path().to_owned()).unwrap()),
        ..Config::default()
    }
}

#[test]
fn every_ranker_finds_the_premises_of_our_own_library() {
    const TOP: usize = 16;
    let library = Library::load();
    let learner = library.trained(Config::default());
    let thresholds = [
        (&["default"][..], 0.92),
        (&LEARNING[1..], 0.84),
        (&["similarity", "jaccard", "sine"], 0.84),
        (&["aprils"], 0.72),
    ];
    let baseline = library.baseline(TOP);
    for (rankers, threshold) in thresholds {
        for ranker in rankers {
            let recall = library.recall_of(TOP, &learner, ranker);
            let reversed = library
                .recall(TOP, |goal| order(&learner, ranker, goal).into_iter().rev().collect());
            assert!(recall >= threshold, "{ranker} has a recall of {recall}");
            assert!(
                baseline.max(reversed) < threshold,
                "{baseline} and {reversed} pass for {ranker}"
            );
        }
    }
}

#[test]
fn the_shipped_trees_beat_knn_and_damaged_ones_do_not() {
    const TOP: usize = 8;
    let library = Library::load();
    let threshold = library.recall_of(TOP, &library.trained(Config::default()), "knn") + 0.05;
    let recall = |model: &[u8]| library.recall_of(TOP, &library.trained(using(model)), "default");
    let shipped = Model::shipped().to_bytes();
    assert!(recall(&shipped) >= threshold);
    assert!(recall(&with_shifted_inputs(shipped)) < threshold);
}

/// A model file in which each test reads the input before its own, as if the code had lost a column.
fn with_shifted_inputs(mut model: Vec<u8>) -> Vec<u8> {
    const TREE_BYTES: usize = 2 * 7 + 2 * 128;
    let mut rest = &mut model[FORESTS + 1..];
    while let Some(&mut [low, high]) = rest.split_off_mut(..2) {
        let forest =
            rest.split_off_mut(..usize::from(u16::from_le_bytes([low, high])) * TREE_BYTES);
        let tests = forest.unwrap().chunks_mut(TREE_BYTES).flat_map(|tree| &mut tree[..2 * 7]);
        tests.step_by(2).for_each(|input| *input = input.saturating_sub(1));
    }
    model
}

#[test]
fn rankers_that_learn_find_the_lemmas_that_only_proofs_reveal() {
    const TOP: usize = 4;
    let library = Library::with_hidden_lemmas();
    let (trained, ignorant) = (library.trained(Config::default()), library.learner(|_| false));
    assert!(library.baseline(TOP) <= 0.1);
    for ranker in LEARNING {
        // One part of `fusion` is plain similarity, which these proofs cannot help.
        let threshold = if ranker == "fusion" { 0.6 } else { 0.9 };
        let [with, without] = [&trained, &ignorant].map(|it| library.recall_of(TOP, it, ranker));
        assert!(
            with >= threshold && without <= 0.1,
            "{ranker} has {with} with proofs and {without} without"
        );
    }
}

#[test]
fn a_model_trained_from_scratch_ranks_held_out_goals_well() {
    const TOP: usize = 4;
    let library = Library::with_hidden_lemmas();
    let model = training::train(&[library.trained(Config::default()).knowledge()], 100, 0).unwrap();
    let recall =
        |model: Vec<u8>| library.recall_of(TOP, &library.trained(using(&model)), "default");
    let without_trees = [&model.to_bytes()[..FORESTS], &[3], &[0; 6]].concat();
    let (trained, untrained) = (recall(model.to_bytes()), recall(without_trees));
    assert!(trained >= 0.9 && untrained <= 0.1, "{trained} with trees and {untrained} without");
}

#[test]
fn a_withdrawn_proof_leaves_no_trace_in_any_ranker() {
    let library = Library::with_hidden_lemmas();
    // These two goals have the same topic.
    let [.., first, _, _, _, last] = &library.proofs[..] else { panic!("the library has proofs") };
    let rankings = |learner: &Learner| LEARNING.map(|ranker| rank(learner, ranker, last.goal));
    let mut learner = library.learner(|_| true);
    let before = rankings(&learner);
    assert!(learner.forget(first.goal) && !learner.forget(first.goal));
    let after = rankings(&learner);
    assert_eq!(after, rankings(&library.learner(|proof| proof.goal != first.goal)));
    // The scores of `fusion`, the last, are ranks, which one proof need not change.
    assert!(before.iter().zip(&after).rev().skip(1).all(|(before, after)| before != after));
    // The withdrawn proof no longer stands in the way of a longer one.
    assert!(learner.learn(first.goal, &[0, 1, 2].map(id)));
}
