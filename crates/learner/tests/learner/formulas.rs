//! The analysis of formulas: features that are named by content, definitions and naked variables.

use premisa_learner::{Config, FeatureKind, has_naked_variable};

use crate::{Bench, id};

fn have_same_features(bench: &Bench, first: usize, second: usize) -> bool {
    let features = bench.learner.knowledge().features();
    features.features(id(first)) == features.features(id(second))
}

#[test]
fn symbols_with_the_same_definition_are_one_feature() {
    let formulas = [
        "![X]: (set(X) | in(X, X))",
        "![A, B]: (sub(A, B) <=> ![X]: (in(X, A) => in(X, B)))",
        "![A, B]: (part(A, B) <=> ![X]: (in(X, A) => in(X, B)))",
        "![A, B]: (super(A, B) <=> ![X]: (in(X, B) => in(X, A)))",
        "![A, B]: (set(A) => (B = power(A) <=> ![X]: (in(X, B) <=> sub(X, A))))",
        "![A, B]: (set(A) => (B = parts(A) <=> ![X]: (in(X, B) <=> part(X, A))))",
        "![A]: sub(A, power(A))",
        "![A]: part(A, parts(A))",
        "![A]: super(A, parts(A))",
    ];
    let bench = Bench::new(Config { content_names: true, ..Config::default() }, &formulas);
    assert!(have_same_features(&bench, 6, 7));
    assert!(!have_same_features(&bench, 7, 8));
    assert!(!have_same_features(&Bench::new(Config::default(), &formulas), 6, 7));
}

#[test]
fn a_conjunct_has_one_name_wherever_it_stands() {
    let formulas = [
        "![X, Y]: (p(X) & (r(Y) => (q(Y) & s(Y))))",
        "(![Z]: (r(Z) => s(Z))) & (![Z]: (r(Z) => q(Z))) & ![Z]: p(Z)",
        "![X]: (p(X) & q(X) & s(X) & r(X))",
    ];
    let features = vec![FeatureKind::Symbols];
    let bench =
        Bench::new(Config { features, split_conjunctions: true, ..Config::default() }, &formulas);
    assert!(have_same_features(&bench, 0, 1));
    // Four symbols and `p(X)` are shared, out of these and five more conjuncts.
    assert_eq!(bench.scores("jaccard", 0)[2], 0.5);
}

#[test]
fn definitions_are_followed_down_and_nothing_else_is() {
    let formulas = [
        "![A,B]: (less(A,B) <=> ?[C]: plus(A,C) = B)",
        "![A]: (least(A) => less(A,A))",
        "![A]: (most(A) <=> ![B]: less(B,A))",
        "![A]: (number(A) => (least(A) <=> ![B]: less(A,B)))",
        "![A,B]: plus(A,B) = plus(B,A)",
        "least(zero)",
    ];
    let Bench { theory, learner } = Bench::new(Config::default(), &formulas);
    assert_eq!(
        learner.knowledge().unfolding(&theory, [id(5)], &(0..5).collect(), 9),
        [id(3), id(0)]
    );
}

#[test]
fn a_naked_variable_is_not_confused_with_its_sibling() {
    let formulas = ["(![X]: (X = t | X = f)) & (![Y]: p(Y))", "![X]: (X = t | p(X))"];
    let theory = Bench::new(Config::default(), &formulas).theory;
    assert_eq!([0, 1].map(|it| has_naked_variable(theory.term(id(it)))), [true, false]);
}
