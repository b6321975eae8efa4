//! No mutant of a real proof passes, unless E confirms that it is right too.

use premisa_checker::{Options, Outcome, check_text};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::mutator::{MUTATIONS, Proof};
use crate::provers::{e, recorded};

/// How often each mutation is tried on each proof.
const ROUNDS: usize = 4;

#[test]
fn mutants_pass_only_if_they_are_right() {
    let (mut random, samples) = (StdRng::seed_from_u64(18), recorded());
    let options = Options { work: 1_000_000, ..Options::default() };
    let (mut rejected, mut open) = (0, 0);
    for mutation in MUTATIONS {
        let before = rejected;
        for (name, problem, text) in &samples {
            let proof = Proof::parse(text);
            assert_eq!(check_text(problem, &proof.text(), options), Outcome::Checked, "{name}");
            for mutant in (0..ROUNDS).filter_map(|_| proof.mutate(mutation, &mut random)) {
                match check_text(problem, &mutant.text(), options) {
                    Outcome::Checked => {
                        for obligation in proof.obligations(&mutant) {
                            let is_confirmed = e(&obligation, &["--auto"]).contains("Proof found");
                            assert!(
                                is_confirmed,
                                "{mutation:?} of {name} passes, but E cannot prove\n{obligation}"
                            );
                        }
                    }
                    Outcome::False(_) => rejected += 1,
                    Outcome::Undecided(_) => open += 1,
                    Outcome::Unreadable(reason) => panic!("{mutation:?} of {name}: {reason}"),
                }
            }
        }
        assert!(rejected >= before + ROUNDS, "{mutation:?} is seldom shown false");
    }
    assert!(rejected > 5 * open, "{rejected} mutants are shown false, and {open} stay open");
}
