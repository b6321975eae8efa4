//! Splits, and what a scored ranking may see.

use std::path::Path;

use premisa_learner::evaluation::{Dataset, Splitting};
use premisa_learner::{Config, Learner};
use premisa_tptp::{KnownProof, ProblemId, Theory, read_proofs};

fn library() -> (Theory, Vec<KnownProof>, Vec<ProblemId>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../problems");
    let mut theory = Theory::new();
    let problems = theory.load_library(&folder.join("library.p"), |_| false).unwrap();
    let proofs = read_proofs(&folder.join("library.deps")).unwrap().bind(&theory);
    (theory, proofs, problems)
}

#[test]
fn a_scored_ranking_sees_neither_its_own_proof_nor_a_later_premise() {
    let (theory, proofs, problems) = library();
    let dataset = Dataset::new(&theory, &proofs, &problems[50..]);
    let (mut learner, knn) = (Learner::new(Config::default(), 0), "knn".parse().unwrap());
    learner.sync(&theory);
    let goals = problems.len() - 50;
    for (splitting, expected) in [
        (Splitting::Random, goals / 10 * 3),
        (Splitting::Chronological, goals),
        (Splitting::HeldOut, goals),
    ] {
        let mut scored = 0;
        for round in dataset.rounds(splitting, 3, 0) {
            dataset.learn(&round, &mut learner, &knn);
            let knowledge = learner.knowledge();
            let learned = match splitting {
                Splitting::Chronological => round.scored[0],
                _ => proofs.len() - round.scored.len(),
            };
            assert_eq!(knowledge.proofs().goals().len(), learned);
            for example in round.scored.iter().map(|&place| &dataset.examples()[place]) {
                assert!(knowledge.proofs().of(example.goal).is_empty());
                let (ranking, _) = dataset.score(example, &learner, &knn, usize::MAX).unwrap();
                assert_eq!(ranking.len(), knowledge.position(example.goal));
                assert!(
                    ranking.iter().all(|&(premise, _)| knowledge.position(premise) < ranking.len())
                );
                scored += 1;
            }
        }
        assert_eq!(scored, expected);
    }
}

#[test]
fn random_splits_differ_from_each_other_and_repeat_with_their_seed() {
    let (theory, proofs, problems) = library();
    let dataset = Dataset::new(&theory, &proofs, &problems);
    let rounds = |seed| dataset.rounds(Splitting::Random, 2, seed).collect::<Vec<_>>();
    assert_eq!(rounds(1), rounds(1));
    assert_ne!(rounds(1), rounds(2));
    assert_ne!(rounds(1)[0].scored, rounds(1)[1].scored);
}
