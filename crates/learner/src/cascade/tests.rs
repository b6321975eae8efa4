//! What the inputs are made from, on libraries small enough to work out by hand.

use premisa_tptp::{FormulaId, Theory};

use super::analogy::analogous_premises;
use super::analysis::GoalAnalysis;
use super::inputs::Inputs;
use super::lookahead::Lookahead;
use super::matching::Match;
use super::statistics::Statistics;
use crate::library::goal::Goal;
use crate::trees::forest::WIDTH;
use crate::{Config, Learner, Query};

fn id(index: usize) -> FormulaId {
    FormulaId::from_index(index)
}

fn match_of(analysis: &GoalAnalysis, premise: usize) -> Match {
    Match::new(analysis.goal.knowledge.canonical_outline(id(premise)), &analysis.targets)
}

/// Examines the last formula as a goal that may use all others.
fn examine(formulas: &[&str], proofs: &[(usize, &[usize])], test: impl FnOnce(&GoalAnalysis)) {
    let mut theory = Theory::new();
    let text: String =
        formulas.iter().map(|formula| format!("fof(a, axiom, {formula}).")).collect();
    theory.load_query("test".as_ref(), text.as_bytes()).unwrap();
    let mut learner = Learner::new(Config::default(), 0);
    learner.sync(&theory);
    for &(goal, premises) in proofs {
        learner.learn(id(goal), &Vec::from_iter(premises.iter().copied().map(id)));
    }
    let mut statistics = Statistics::default();
    statistics.update(learner.knowledge());
    let last = formulas.len() - 1;
    let query = Query { goal: &[id(last)], allowed: &(0..last).collect(), hide_own_proof: true };
    test(&GoalAnalysis::new(&statistics, &Goal::new(learner.knowledge(), query)));
}

#[test]
fn the_premises_of_an_analogue_are_renamed_with_it() {
    let formulas = [
        "![X, Y]: join(X, Y) = join(Y, X)",
        "![X]: join(X, bottom) = X",
        "![X, Y]: meet(X, Y) = meet(Y, X)",
        "![X]: meet(X, top) = X",
        "![X]: meet(X, other) = X",
        "![X]: join(bottom, X) = X",
        "![X]: meet(top, X) = X",
    ];
    examine(&formulas, &[(5, &[0, 1])], |analysis| {
        let images = analogous_premises(analysis.goal, analysis.profiles);
        let sure = images.iter().filter(|(_, confidence)| *confidence == 1.0);
        assert_eq!(Vec::from_iter(sure.map(|it| it.0)), [id(2), id(3)]);
    });
}

#[test]
fn the_rules_that_meet_a_premises_guard_are_in_demand() {
    let formulas = [
        "![X]: (nat(X) => int(X))",
        "![X]: (int(X) => real(X))",
        "![X]: (real(X) => real(sin(X)))",
        "![X]: (nat(X) => finite(X))",
        "![X]: (list(X) => finite(X))",
        "![X, Y]: ((int(X) & list(Y)) => (in(X, Y) | out(Y, X)))",
        "![X]: (real(X) => ![Y]: (real(Y) => (le(zero, abs(X)) | le(Y, X))))",
        "![X]: (nat(X) => le(zero, abs(sin(X))))",
    ];
    examine(&formulas, &[], |analysis| {
        let mut wanted = vec![0.0; analysis.targets.count.into()];
        let found = match_of(analysis, 6);
        found.facts.iter().for_each(|&fact| wanted[usize::from(fact)] = 1.0);
        let mut rules = Vec::from_iter(analysis.typing.demand(wanted).into_keys());
        rules.sort_unstable();
        assert_eq!(rules, [id(0), id(1), id(2)]);
        assert!(
            analysis.typing.firings.contains_key(&id(3))
                && !analysis.typing.firings.contains_key(&id(4))
        );
    });
}

#[test]
fn matching_respects_repeated_variables_and_looks_through_synonyms() {
    let formulas = [
        "![X, Y]: p(plus(X, Y))",
        "![X]: q(plus(X, X))",
        "![T, X, Y]: typed_plus(T, Y, X) = plus(X, Y)",
        "![X]: r(plus(one, X))",
        "![X]: r(plus(X, one))",
        "![X]: s(typed_plus(nat, X, one))",
    ];
    examine(&formulas, &[], |analysis| {
        let matches = |premise| match_of(analysis, premise).matched_targets.count_ones();
        // The constant `one` is a target of its own.
        assert_eq!([0, 1, 3, 4].map(matches), [1, 0, 2, 1]);
    });
}

#[test]
fn the_lookahead_finds_the_premise_that_applies_after_a_rewrite() {
    let formulas = ["![X]: f(X) = g(h(X))", "![X]: p(g(X))", "![X]: p(k(X))", "p(f(a))"];
    examine(&formulas, &[], |analysis| {
        let first_step = match_of(analysis, 0);
        let lookahead = Lookahead::new(analysis, [(id(0), &first_step, 0.9)].into_iter());
        let responds = |premise| {
            let mut row = [0; WIDTH];
            lookahead.describe(id(premise)).write_to(&mut row);
            row != [0; WIDTH]
        };
        assert_eq!([0, 1, 2].map(responds), [false, true, false]);
    });
}
