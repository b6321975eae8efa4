//! Real provers. E is required, and the others are tested when they are on `PATH`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use premisa_provers::{
    Attempt, Backend, Definition, Ending, Limits, Piece, Strategy, StrategyId, find_backend,
};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::{AMPLE, PREMISA, run};

const THEOREM: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
                       fof(idle, axiom, r(b)). fof(goal, conjecture, q(a)).";
const NON_THEOREM: &str = "fof(fact, axiom, p(a)). fof(goal, conjecture, q(a)).";
/// Peirce's law does not follow from these axioms, and no prover saturates them.
const ENDLESS: &str = "fof(one, axiom, ![X,Y]: t(i(X,i(Y,X)))).
    fof(two, axiom, ![X,Y,Z]: t(i(i(X,i(Y,Z)),i(i(X,Y),i(X,Z))))).
    fof(detach, axiom, ![X,Y]: ((t(X) & t(i(X,Y))) => t(Y))).
    fof(peirce, conjecture, t(i(i(i(a,b),a),a))).";

fn installed() -> Vec<Box<dyn Backend>> {
    let definitions = Definition::all(&BTreeMap::new());
    find_backend("e", &definitions["e"], PREMISA.as_ref()).expect("the tests need E");
    definitions
        .iter()
        .filter_map(|(name, definition)| find_backend(name, definition, PREMISA.as_ref()).ok())
        .collect()
}

async fn ending(
    prover: &dyn Backend,
    strategy: &Strategy,
    problem: &str,
    limits: Limits,
) -> Ending {
    let command = prover.command(strategy).into();
    run(Attempt {
        id: 0,
        strategy: StrategyId::default(),
        seed: 7,
        command,
        pieces: vec![Piece::inline(problem)],
        limits,
    })
    .await
    .ending
}

#[tokio::test]
async fn proofs_name_the_premises_that_they_use() {
    for prover in installed() {
        let strategy = prover.automatic_strategy();
        let used = match ending(&*prover, &strategy, THEOREM, Limits::for_cpu(AMPLE)).await {
            Ending::Proof { text, .. } => text,
            Ending::ForeignProof { used: Some(used), .. } => used.join(" "),
            other => panic!("{}: {other:?}", prover.name()),
        };
        assert!(["rule", "fact", "goal"].iter().all(|name| used.contains(name)), "{used}");
        assert!(!used.contains("idle"), "{used}");
    }
}

#[tokio::test]
async fn complete_strategies_saturate_only_non_theorems() {
    // The proof needs axioms that share no symbol with the goal, which a filter would drop.
    let padding: String = (0..3000).map(|n| format!("fof(a{n}, axiom, r{n}(c{n})).\n")).collect();
    let clash = format!("{padding}fof(clash, axiom, ~r5(c5)). {NON_THEOREM}");
    let limits = Limits::for_cpu(AMPLE);
    for prover in installed() {
        let Some(strategy) = prover.complete_strategy() else { continue };
        let saturated = ending(&*prover, &strategy, NON_THEOREM, limits).await;
        assert_eq!(saturated, Ending::Saturated { model: None }, "{}", prover.name());
        assert!(matches!(ending(&*prover, &strategy, &clash, limits).await, Ending::Proof { .. }));
    }
}

#[tokio::test]
async fn a_filter_that_drops_axioms_gives_no_disproof() {
    let prover = &*installed().swap_remove(0);
    let mut strategy = prover.complete_strategy().unwrap();
    strategy.arguments.push("--sine=GSinE(CountFormulas,hypos,1.0,,1,10,1.0)".into());
    let problem = format!("fof(far, axiom, r(b)). {NON_THEOREM}");
    assert_eq!(ending(prover, &strategy, &problem, Limits::for_cpu(AMPLE)).await, Ending::GaveUp);
}

#[tokio::test]
async fn time_and_syntax_errors_are_told_apart() {
    let limits = Limits::for_cpu(Duration::from_millis(50));
    for prover in installed() {
        let strategy = prover.automatic_strategy();
        assert_eq!(ending(&*prover, &strategy, ENDLESS, limits).await, Ending::Timeout);
        let refused =
            ending(&*prover, &strategy, "fof(a, axiom, p(.", Limits::for_cpu(AMPLE)).await;
        assert!(matches!(&refused, Ending::Failed(why) if !why.stderr.is_empty()), "{refused:?}");
    }
}

#[tokio::test]
async fn running_out_of_memory_is_no_timeout() {
    let limits = Limits { memory: 40 << 20, ..Limits::for_cpu(AMPLE) };
    for prover in installed() {
        let Some(strategy) = prover.complete_strategy() else { continue };
        let ending = ending(&*prover, &strategy, ENDLESS, limits).await;
        assert_eq!(ending, Ending::MemoryOut, "{}", prover.name());
    }
}

#[test]
fn doctor_proves_with_what_it_finds_and_says_how_to_get_the_rest() {
    let doctor = || {
        let mut command = assert_cmd::Command::new(PREMISA);
        command.arg("doctor");
        command
    };
    let printed =
        |run: assert_cmd::assert::Assert| String::from_utf8(run.get_output().stdout.clone());
    assert!(printed(doctor().assert().success()).unwrap().starts_with("e: works"));

    let folder = tempfile::tempdir().unwrap();
    let nothing = printed(doctor().env("PATH", folder.path()).assert().failure()).unwrap();
    assert!(nothing.contains("e: not found") && nothing.contains("apt install eprover"));

    std::os::unix::fs::symlink("/bin/false", folder.path().join("eprover")).unwrap();
    let broken = printed(doctor().env("PATH", folder.path()).assert().failure()).unwrap();
    assert!(broken.contains("e: BROKEN") && broken.contains("exit status: 1"), "{broken}");
}

#[test]
fn installed_provers_accept_every_value_of_their_spaces() {
    let mut rng = StdRng::seed_from_u64(2);
    for prover in installed() {
        let Some(space) = prover.space() else { continue };
        let mut tried = BTreeSet::new();
        for point in (0..5000).map(|_| space.random(&mut rng)) {
            let before = tried.len();
            tried.extend(
                point
                    .iter()
                    .map(|(key, value)| (key.split(':').next().unwrap().to_owned(), value.clone())),
            );
            if tried.len() > before {
                let strategy = space.strategy(&point);
                assert!(prover.accepts(&strategy), "{}", strategy.arguments.join(" "));
            }
        }
    }
}
