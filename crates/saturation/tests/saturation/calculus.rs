//! Each inference and simplification, on a problem that needs it, and what each must not do.

use premisa_saturation::Outcome;

use crate::{attempt, outcome, proof};

const PLAIN: &str = "--splitting=off --selection=never --inputs-first=on --queue=1:weight";

fn clauses(clauses: &[&str]) -> String {
    clauses.iter().enumerate().map(|(index, it)| format!("cnf(a{index},axiom,{it}).\n")).collect()
}

/// The formulas of the steps with this rule.
fn conclusions(proof: &str, rule: &str) -> Vec<String> {
    let source = format!(",inference({rule},");
    let steps = proof.lines().filter_map(|line| line.split_once(&source));
    steps.map(|(start, _)| start.splitn(3, ',').nth(2).unwrap().to_owned()).collect()
}

#[test]
fn each_inference_draws_its_conclusion() {
    let cases: [(&str, &[&str], &str); 8] = [
        ("resolution", &["p(X,a)", "~p(b,Y)"], "$false"),
        ("factoring", &["p(X) | p(Y)", "~p(X) | ~p(Y)"], "p(X0)"),
        ("superposition", &["f(X,a) = c", "p(f(b,Y))", "~p(c)"], "p(c)"),
        ("equality_resolution", &["f(X,a) != f(b,Y)"], "$false"),
        ("equality_resolution", &["X != f(Y) | p(X)", "~p(f(a))"], "p(f(X0))"),
        ("rewriting", &["f(X) = X", "p(f(a),f(a))", "~p(a,a)"], "p(a,a)"),
        ("subsumption_resolution", &["p(X) | q(X)", "~p(a) | q(a)", "~q(a)"], "q(a)"),
        ("trivial_inequality_removal", &["f(X) = X", "f(a) != a"], "$false"),
    ];
    for (rule, problem, conclusion) in cases {
        let proof = proof(&clauses(problem), PLAIN);
        assert!(conclusions(&proof, rule).contains(&conclusion.into()), "{rule}:\n{proof}");
    }
}

#[test]
fn equality_factoring_is_there_where_nothing_else_will_do() {
    let problem = clauses(&["f(X) = a | f(Y) = a", "f(X) != a | f(Y) != a"]);
    assert!(!conclusions(&proof(&problem, PLAIN), "equality_factoring").is_empty());
}

#[test]
fn an_unorientable_equation_rewrites_downwards_only() {
    let problem = clauses(&["f(X,Y) = f(Y,X)", "p(f(a,b))", "~p(f(b,a))"]);
    assert_eq!(conclusions(&proof(&problem, PLAIN), "rewriting").len(), 1);
    let satisfiable = clauses(&["f(X,Y) = f(Y,X)", "p(f(a,b))", "~p(f(b,b))"]);
    assert_eq!(outcome(&satisfiable, PLAIN), Outcome::Saturated);
}

#[test]
fn a_subsumed_clause_never_becomes_active() {
    let problem = clauses(&["p(X) | ~q(X)", "p(a) | ~q(a) | q(b)", "q(X) | ~p(X)"]);
    assert_eq!(attempt(&problem, PLAIN, 1_000_000).statistics.activated, 2);
}

#[test]
fn unification_has_an_occurs_check_and_keeps_clauses_apart() {
    assert_eq!(outcome(&clauses(&["p(X,f(X))", "~p(Y,Y)"]), ""), Outcome::Saturated);
    proof(&clauses(&["p(X,a)", "~p(f(X),X)"]), "");
}

#[test]
fn splitting_names_components_and_ends_in_a_propositional_refutation() {
    let problem = clauses(&["p(X,a) | q(Y,a)", "~p(b,X)", "~q(b,X)"]);
    let proof = proof(&problem, "--splitting=given");
    assert!(proof.contains("spl_0 <=> (![X0]: (p(X0,a)))"), "{proof}");
    assert_eq!(conclusions(&proof, "sat_refutation"), ["$false"]);
}

#[test]
fn a_variable_equation_stays_in_its_sort() {
    let problem = "tff(s,type,s: $tType). tff(t,type,t: $tType).
        tff(a,type,a: s). tff(b,type,b: s). tff(c,type,c: t). tff(d,type,d: t).
        tff(one,axiom,![X: s,Y: s]: X = Y).";
    assert_eq!(outcome(&format!("{problem} tff(g,conjecture,c = d)."), ""), Outcome::Saturated);
    proof(&format!("{problem} tff(g,conjecture,a = b)."), "");
}

#[test]
fn a_skolem_function_takes_just_the_variables_that_it_depends_on() {
    let problem = "fof(a,axiom,![X,Y]: (q(Y) | ?[Z]: p(X,Z))). fof(b,axiom,~q(c)).";
    let proof = proof(&format!("{problem} fof(g,conjecture,?[Z]: p(c,Z))."), "");
    assert!(conclusions(&proof, "skolemize")[0].contains("_1(X0))"), "{proof}");
    let swapped = format!("{problem} fof(g,conjecture,?[Z]: ![X]: p(X,Z)).");
    assert_eq!(outcome(&swapped, ""), Outcome::Saturated);
}

#[test]
fn naming_keeps_nested_equivalences_small() {
    let chain = (1..40).fold("p0".to_owned(), |inner, index| format!("(p{index} <=> {inner})"));
    let facts: String = (0..40).map(|index| format!("fof(a{index},axiom,p{index}).")).collect();
    let proof = proof(&format!("{facts} fof(g,conjecture,{chain})."), "");
    assert!(proof.contains("introduced(definition,[new_symbols(definition,[def_"));
}

#[test]
fn all_conjectures_must_be_proved() {
    let problem = "fof(a,axiom,p). fof(g,conjecture,p). fof(h,conjecture,q).";
    assert_eq!(outcome(problem, ""), Outcome::Saturated);
    let proof = proof(&format!("{problem} fof(b,axiom,q)."), "");
    assert!(proof.contains("inference(negate_conjecture,[status(cth)],[g,h])"));
}

#[test]
fn new_names_avoid_those_of_the_input() {
    let problem = "fof(c_1,axiom,?[X]: sk_(X)). fof(c_2,conjecture,?[X]: sk_(X)).";
    let proof = proof(problem, "");
    assert!(proof.contains("new_symbols(skolem,[sk__") && proof.contains("fof(c__"), "{proof}");
}

#[test]
fn rewriting_that_spares_one_side_of_an_equation_is_printed_as_a_true_step() {
    let problems = [
        "cnf(c0,axiom,f(a,a)=k). cnf(c1,axiom,k=a|b=a). cnf(c2,axiom,f(f(a,a),f(a,a))=f(b,b)).
         cnf(c3,axiom,f(f(X,X),f(X,X))=f(b,b)). cnf(c4,axiom,f(f(k,k),f(k,k))=b).
         cnf(c5,negated_conjecture,a!=k).",
        "cnf(c0,axiom,f(a,a)=k). cnf(c1,axiom,k=a|b=a). cnf(c2,axiom,f(f(b,a),f(b,a))=f(a,a)).
         cnf(c3,axiom,f(b,b)=f(k,b)). cnf(c4,axiom,f(f(k,k),f(k,k))=b). cnf(c5,negated_conjecture,b!=f(b,a)).",
        "cnf(c0,axiom,f(a,a)=k). cnf(c1,axiom,k=a|b=a). cnf(c2,axiom,f(f(k,b),f(a,k))=f(a,b)).
         cnf(c3,axiom,f(f(b,b),f(b,b))=f(b,b)). cnf(c4,axiom,f(f(k,k),f(k,k))=b).
         cnf(c5,negated_conjecture,f(f(k,b),f(b,b))!=f(b,a)).",
    ];
    let lpo = "--ordering=lpo --precedence=arity --selection=negative --splitting=given";
    for (problem, arguments) in
        problems.iter().flat_map(|it| [(it, lpo), (it, "--splitting=given")])
    {
        let outcome =
            premisa_checker::check_text(problem, &proof(problem, arguments), Default::default());
        assert_eq!(outcome, premisa_checker::Outcome::Checked, "{problem}");
    }
}
