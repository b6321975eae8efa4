//! How well one ranking serves one goal.

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use crate::ranking::Ranking;

/// Where a ranking put the premises of a proof.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The ranks of the needed premises, from 1 and ascending. Those past the ranking's end are left out.
    pub ranks: Vec<usize>,
    /// How many premises the proof has.
    pub needed: usize,
    ranked: usize,
    /// How many premises could have been ranked.
    pub candidates: usize,
}

impl Score {
    /// The score of the proof that `ranking` completes first, if there is any proof. Each proof is a non-empty set
    /// of candidates. The candidates that the ranking leaves out count as standing after it, in random order.
    pub fn of_best_proof<'a>(
        ranking: &Ranking,
        candidates: usize,
        proofs: impl Iterator<Item = &'a Vec<FormulaId>> + Clone,
    ) -> Option<Self> {
        let mut ranks: FxHashMap<FormulaId, Option<usize>> =
            proofs.clone().flatten().map(|&premise| (premise, None)).collect();
        for (rank, (premise, _)) in (1..).zip(ranking) {
            if let Some(entry) = ranks.get_mut(premise) {
                *entry = Some(rank);
            }
        }
        let scores = proofs.map(|proof| {
            let mut ranks: Vec<usize> = proof.iter().filter_map(|premise| ranks[premise]).collect();
            ranks.sort_unstable();
            Self { ranks, needed: proof.len(), ranked: ranking.len(), candidates }
        });
        scores.min_by(|a, b| a.last_rank().total_cmp(&b.last_rank()))
    }

    fn missed(&self) -> usize {
        self.needed - self.ranks.len()
    }

    /// The probability that a needed premise stands before one that is not needed.
    pub fn auc(&self) -> f64 {
        let others = self.candidates - self.needed;
        let ranked_others = self.ranked - self.ranks.len();
        let before_ranked: usize = (1..).zip(&self.ranks).map(|(ideal, rank)| rank - ideal).sum();
        let before_missed = (self.missed() * (ranked_others + others)) as f64 / 2.0;
        1.0 - (before_ranked as f64 + before_missed) / (self.needed * others).max(1) as f64
    }

    /// The share of the needed premises that are among the first `count`.
    pub fn recall(&self, count: usize) -> f64 {
        self.ranks.partition_point(|&rank| rank <= count) as f64 / self.needed as f64
    }

    /// 1 if all needed premises are among the first `count`, and otherwise 0.
    pub fn full_recall(&self, count: usize) -> f64 {
        self.recall(count).floor()
    }

    /// The rank of the last needed premise, or its expected value if that is past the ranking's end.
    pub fn last_rank(&self) -> f64 {
        match self.missed() as f64 {
            0.0 => self.ranks.last().map_or(0.0, |&rank| rank as f64),
            missed => {
                let unranked = (self.candidates - self.ranked) as f64;
                self.ranked as f64 + (unranked + 1.0) * missed / (missed + 1.0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(ranked: usize, candidates: usize, proofs: &[&[usize]]) -> Score {
        let ranking: Ranking = (1..=ranked).map(|id| (FormulaId::from_index(id), 0.0)).collect();
        let ids = |proof: &&[usize]| proof.iter().copied().map(FormulaId::from_index).collect();
        let proofs: Vec<Vec<FormulaId>> = proofs.iter().map(ids).collect();
        Score::of_best_proof(&ranking, candidates, proofs.iter()).unwrap()
    }

    #[test]
    fn auc_counts_the_pairs_in_the_right_order() {
        let needed = [2, 5, 6, 9];
        for ranked in 0..=10 {
            let place = |id: usize| id.min(ranked + 1);
            let others = || (1..=10).filter(|id| !needed.contains(id));
            let pairs = needed.iter().flat_map(|&good| others().map(move |bad| (good, bad)));
            let halves: i32 =
                pairs.map(|(good, bad)| place(bad).cmp(&place(good)) as i32 + 1).sum();
            assert!((score(ranked, 10, &[&needed]).auc() - f64::from(halves) / 48.0).abs() < 1e-12);
        }
    }

    #[test]
    fn the_proof_that_is_completed_first_counts() {
        let best = score(10, 10, &[&[1, 9], &[2, 3, 4, 5]]);
        assert_eq!((best.last_rank(), best.recall(3)), (5.0, 0.5));
        assert_eq!((best.full_recall(4), best.full_recall(5)), (0.0, 1.0));
    }

    #[test]
    fn a_missed_premise_stands_in_the_middle_of_the_rest() {
        let missed = score(5, 10, &[&[1, 7]]);
        assert_eq!((missed.last_rank(), missed.full_recall(10)), (8.0, 0.0));
    }
}
