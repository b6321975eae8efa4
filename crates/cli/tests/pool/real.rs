//! Real provers. E is required, and the test of any other is ignored unless it is asked for.

use std::collections::BTreeSet;
use std::time::Duration;

use premisa_provers::{Backend, Ending, Limits, shipped_strategies};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::{AMPLE, PREMISA, backend, ending};

pub const THEOREM: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
                       fof(idle, axiom, r(b)). fof(goal, conjecture, q(a)).";
const NON_THEOREM: &str = "fof(fact, axiom, p(a)). fof(goal, conjecture, q(a)).";
/// Peirce's law does not follow from these axioms, and no prover saturates them.
pub const ENDLESS: &str = "fof(one, axiom, ![X,Y]: t(i(X,i(Y,X)))).
    fof(two, axiom, ![X,Y,Z]: t(i(i(X,i(Y,Z)),i(i(X,Y),i(X,Z))))).
    fof(detach, axiom, ![X,Y]: ((t(X) & t(i(X,Y))) => t(Y))).
    fof(peirce, conjecture, t(i(i(i(a,b),a),a))).";

/// What every backend must do.
async fn behaves(name: &str) {
    let backend = &*backend(name);
    proofs_name_the_premises_that_they_use(backend).await;
    only_a_complete_strategy_must_saturate(backend).await;
    time_and_syntax_errors_are_told_apart(backend).await;
    let own = shipped_strategies().iter().filter(|it| it.prover == backend.family());
    for strategy in own.filter(|it| it.point.is_none()) {
        assert!(backend.check(strategy).is_ok() && backend.accepts(strategy), "{}", strategy.name);
    }
    accepts_every_value_of_its_space(backend);
}

#[tokio::test]
async fn builtin_behaves() {
    behaves("builtin").await;
}

#[tokio::test]
async fn e_behaves() {
    behaves("e").await;
}

#[tokio::test]
#[ignore = "needs eprover-ho"]
async fn higher_order_e_behaves() {
    behaves("e-ho").await;
}

#[tokio::test]
#[ignore = "needs vampire"]
async fn vampire_behaves() {
    behaves("vampire").await;
}

#[tokio::test]
#[ignore = "needs SPASS"]
async fn spass_behaves() {
    behaves("spass").await;
}

#[tokio::test]
#[ignore = "needs cvc5"]
async fn cvc5_behaves() {
    behaves("cvc5").await;
}

#[tokio::test]
#[ignore = "needs z3"]
async fn z3_behaves() {
    behaves("z3").await;
}

async fn proofs_name_the_premises_that_they_use(backend: &dyn Backend) {
    let strategy = backend.automatic_strategy();
    let used = match ending(backend, &strategy, THEOREM, Limits::for_cpu(AMPLE)).await {
        Ending::Proof { text, .. } => text,
        Ending::ForeignProof { used: Some(used), .. } => used.join(" "),
        other => panic!("{other:?}"),
    };
    assert!(["rule", "fact", "goal"].iter().all(|name| used.contains(name)), "{used}");
    assert!(!used.contains("idle"), "{used}");
}

async fn only_a_complete_strategy_must_saturate(backend: &dyn Backend) {
    let limits = Limits::for_cpu(AMPLE);
    let Some(strategy) = backend.complete_strategy() else {
        let ending = ending(backend, &backend.automatic_strategy(), NON_THEOREM, limits).await;
        return assert!(matches!(ending, Ending::Saturated { .. } | Ending::GaveUp), "{ending:?}");
    };
    let saturated = ending(backend, &strategy, NON_THEOREM, limits).await;
    assert_eq!(saturated, Ending::Saturated { model: None });

    // The proof needs axioms that share no symbol with the goal, which a filter would drop.
    let padding: String = (0..3000).map(|n| format!("fof(a{n}, axiom, r{n}(c{n})).\n")).collect();
    let inconsistent = format!("{padding}fof(opposite, axiom, ~r5(c5)). {NON_THEOREM}");
    assert!(matches!(
        ending(backend, &strategy, &inconsistent, limits).await,
        Ending::Proof { .. }
    ));

    let scarce = Limits { memory: Some(40 << 20), ..limits };
    assert_eq!(ending(backend, &strategy, ENDLESS, scarce).await, Ending::MemoryOut);
}

async fn time_and_syntax_errors_are_told_apart(backend: &dyn Backend) {
    let strategy = backend.automatic_strategy();
    let brief = Limits { wall: AMPLE, ..Limits::for_cpu(Duration::from_millis(50)) };
    assert_eq!(ending(backend, &strategy, ENDLESS, brief).await, Ending::Timeout);
    let refused = ending(backend, &strategy, "fof(a, axiom, p(.", Limits::for_cpu(AMPLE)).await;
    assert!(matches!(&refused, Ending::Failed(why) if !why.stderr.is_empty()), "{refused:?}");
}

fn accepts_every_value_of_its_space(backend: &dyn Backend) {
    let (mut rng, mut tried) = (StdRng::seed_from_u64(2), BTreeSet::new());
    for space in backend.space().into_iter().cycle().take(5000) {
        let (point, before) = (space.random(&mut rng), tried.len());
        let unscoped = |key: &str| key.split(':').next().unwrap().to_owned();
        tried.extend(point.iter().map(|(key, value)| (unscoped(key), value.clone())));
        if tried.len() > before {
            let strategy = space.strategy(&point);
            let is_fit = backend.check(&strategy).is_ok() && backend.accepts(&strategy);
            assert!(is_fit, "{}", strategy.arguments.join(" "));
        }
    }
}

#[tokio::test]
async fn a_filter_that_drops_axioms_gives_no_disproof() {
    let e = &*backend("e");
    let mut strategy = e.complete_strategy().unwrap();
    strategy.arguments.push("--sine=GSinE(CountFormulas,hypos,1.0,,1,10,1.0)".into());
    let problem = format!("fof(far, axiom, r(b)). {NON_THEOREM}");
    assert_eq!(ending(e, &strategy, &problem, Limits::for_cpu(AMPLE)).await, Ending::GaveUp);
}

#[tokio::test]
#[ignore = "needs vampire"]
async fn vampire_reads_tuples_and_its_unsound_options_have_no_effect() {
    let vampire = &*backend("vampire");
    let lets = "tff(q, type, q: $o). tff(goal, conjecture,
        $let(b: $o, b := (q | ~q), b) & $let(d: $o, d := (q | ~q), d)).";
    // The axiom holds if `f @ X @ Y` tells only whether X is Y, and then the goal does not.
    let not_injective = "thf(f, type, f: $i > $i > $i). thf(a, type, a: $i).
        thf(weak, axiom, ![X: $i, Y: $i]: (((f @ X @ Y) = (f @ Y @ Y)) => (X = Y))).
        thf(goal, conjecture, ![X: $i, Y: $i]: (((f @ X @ a) = (f @ Y @ a)) => (X = Y))).";
    let tuples = "tff(a, type, a: [$i, $i]). tff(goal, conjecture, ![X: $i, Y: $i]: ((a = [X, Y]) => ([X, Y] = a))).";
    for (arguments, problem, is_theorem) in
        [("-newcnf on", lets, true), ("-inj on", not_injective, false), ("", tuples, true)]
    {
        let mut strategy = vampire.automatic_strategy();
        strategy.arguments = arguments.split_whitespace().map(String::from).collect();
        let cpu = if is_theorem { AMPLE } else { Duration::from_millis(300) };
        let ending = ending(vampire, &strategy, problem, Limits::for_cpu(cpu)).await;
        assert!(!matches!(ending, Ending::Failed(_)), "{ending:?}");
        assert_eq!(matches!(ending, Ending::Proof { .. }), is_theorem, "{problem}: {ending:?}");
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
    let nothing = printed(doctor().env("PATH", folder.path()).assert().success()).unwrap();
    assert!(nothing.contains("builtin: works") && nothing.contains("It adds arithmetic"));
    assert!(nothing.contains("e: not found") && nothing.contains("apt install eprover"));

    std::os::unix::fs::symlink("/bin/false", folder.path().join("eprover")).unwrap();
    let broken = printed(doctor().env("PATH", folder.path()).assert().failure()).unwrap();
    assert!(broken.contains("e: BROKEN") && broken.contains("exit status: 1"), "{broken}");
}
