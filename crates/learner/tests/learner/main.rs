//! The rankers against their formulas and against thresholds of recall, and the experiments that compare them.

mod countermodels;
mod default_ranker;
mod evaluation;
mod formulas;
mod layers;
mod model_file;
mod mor;
mod naive;
mod quality;
mod topics;

use std::path::Path;

use premisa_learner::{Config, Learner, Query, Ranking};
use premisa_tptp::{FixedBitSet, FormulaId, KnownProof, Theory, read_proofs};

/// Formulas, numbered in library order, with proofs.
struct Library {
    theory: Theory,
    proofs: Vec<KnownProof>,
}

impl Library {
    fn new(formulas: &[String], proofs: Vec<KnownProof>) -> Self {
        Self { theory: Bench::new(Config::default(), formulas).theory, proofs }
    }

    /// The project's own library, on which the shipped model was not trained.
    fn load() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../problems");
        let mut theory = Theory::new();
        theory.load_library(&folder.join("library.p"), |_| false).unwrap();
        let mut proofs = read_proofs(&folder.join("library.deps")).unwrap().bind(&theory);
        proofs.retain(|proof| !proof.premises.is_empty() && !proof.premises.contains(&proof.goal));
        Self { theory, proofs }
    }

    fn learner(&self, knows: impl Fn(&KnownProof) -> bool) -> Learner {
        self.learner_with(Config::default(), knows)
    }

    fn learner_with(&self, config: Config, knows: impl Fn(&KnownProof) -> bool) -> Learner {
        let mut learner = Learner::new(config, 0);
        learner.sync(&self.theory);
        for proof in self.proofs.iter().filter(|proof| knows(proof)) {
            learner.learn(proof.goal, &proof.premises);
        }
        learner
    }
}

/// Ranks all the formulas before a goal, without its own proof.
fn rank(learner: &Learner, ranker: &str, goal: FormulaId) -> Ranking {
    let query =
        Query { goal: &[goal], allowed: &(0..goal.index()).collect(), hide_own_proof: true };
    learner.rank(&ranker.parse().unwrap(), query, usize::MAX)
}

/// A learner over some different formulas, which are numbered as they are given.
struct Bench {
    theory: Theory,
    learner: Learner,
}

fn id(index: usize) -> FormulaId {
    FormulaId::from_index(index)
}

/// A formula with each symbol as often as `counts` says. `variant` changes only its connectives.
fn formula_with(counts: &[usize], variant: usize) -> String {
    let atoms =
        counts.iter().enumerate().flat_map(|(symbol, &count)| vec![format!("s{symbol}"); count]);
    format!("{}({})", "~ ".repeat(variant), atoms.collect::<Vec<_>>().join(" & "))
}

impl Bench {
    fn new(config: Config, formulas: &[impl AsRef<str>]) -> Self {
        let mut bench = Self { theory: Theory::new(), learner: Learner::new(config, 0) };
        bench.add(formulas);
        bench
    }

    fn add(&mut self, formulas: &[impl AsRef<str>]) {
        let expected = self.theory.formula_count() + formulas.len();
        let text: String =
            formulas.iter().map(|it| format!("fof(a, axiom, {}).\n", it.as_ref())).collect();
        self.theory.load_query("test".as_ref(), text.as_bytes()).unwrap();
        assert_eq!(self.theory.formula_count(), expected);
        self.learner.sync(&self.theory);
    }

    /// The score of every formula for a goal whose own proof is hidden.
    fn scores(&self, ranker: &str, goal: usize) -> Vec<f64> {
        let mut allowed = FixedBitSet::with_capacity(self.theory.formula_count());
        allowed.insert_range(..);
        let query = Query { goal: &[id(goal)], allowed: &allowed, hide_own_proof: true };
        let mut ranking = self.learner.rank(&ranker.parse().unwrap(), query, allowed.len());
        ranking.sort_by_key(|&(formula, _)| formula);
        ranking.into_iter().map(|(_, score)| score.into()).collect()
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let scale = expected.iter().fold(0.0_f64, |largest, value| largest.max(value.abs()));
    assert!(found.len() == expected.len() && scale > 0.0);
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4 * scale),
        "{found:?} is not {expected:?}"
    );
}
