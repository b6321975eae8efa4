//! A library that grows and shrinks, against a plain list of its premises.

use premisa_tptp::{Error, FixedBitSet, ProblemId, Theory};
use proptest::prelude::*;

use crate::folder;

fn add(theory: &mut Theory, text: &str) -> Result<usize, Error> {
    theory.add_premises("added".as_ref(), text.as_bytes()).map(|units| units.len())
}

fn ask(theory: &mut Theory) -> ProblemId {
    theory.load_query("query".as_ref(), b"fof(own,axiom,own). fof(goal,conjecture,g).").unwrap()
}

/// The names of the premises, after a check that the indexes agree with them.
fn premises(theory: &Theory, problem: ProblemId) -> Vec<&str> {
    let formula = |unit| theory.unit(unit).formula;
    let mut walked = FixedBitSet::with_capacity(theory.formula_count());
    walked.extend(theory.premises(problem).map(|unit| formula(unit).index()));
    assert_eq!(theory.allowed(problem), walked);
    let all = Vec::from_iter(theory.formulas());
    let first = |&it| theory.premises(problem).find(|&unit| formula(unit) == it);
    assert_eq!(theory.premise_units(problem, &all), Vec::from_iter(all.iter().map(first)));
    theory.premises(problem).map(|unit| theory.name(unit)).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn queries_see_what_was_added_before_them_and_never_what_is_retracted(
        changes in prop::collection::vec((any::<bool>(), 0..5, 0..4), 1..16),
    ) {
        let mut theory = Theory::new();
        let (mut expected, mut queries) = (Vec::new(), Vec::<(ProblemId, Vec<String>)>::new());
        for (is_added, name, formula) in changes {
            let name = format!("n{name}");
            if is_added {
                add(&mut theory, &format!("fof({name},lemma,p{formula}).")).unwrap();
                expected.push(name);
            } else {
                prop_assert_eq!(theory.retract(&[&name]).is_ok(), expected.contains(&name));
                for list in queries.iter_mut().map(|(_, list)| list).chain([&mut expected]) {
                    list.retain(|other| *other != name);
                }
            }
            queries.push((ask(&mut theory), [&expected[..], &["own".into()]].concat()));
            for (query, list) in &queries {
                prop_assert_eq!(&premises(&theory, *query), list);
            }
        }
    }
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut theory = Theory::new();
    add(&mut theory, "fof(first,axiom,p(c)). tff(t,type,t: $tType).").unwrap();
    for bad in ["fof(g,conjecture,q).", "fof(b,axiom,p(c,c)).", "fof(b,axiom,"] {
        assert!(add(&mut theory, &format!("fof(fine,axiom,r). {bad}")).is_err(), "{bad}");
    }
    let message = theory.retract(&["first", "frist"]).unwrap_err().to_string();
    assert_eq!(message, "the library has no formula named `frist`. The nearest is `first`");
    assert!(theory.retract(&["t"]).is_err());
    let query = ask(&mut theory);
    assert_eq!(premises(&theory, query), ["first", "own"]);
}

#[test]
fn a_retracted_formula_binds_nothing_and_returns_only_when_it_is_added_again() {
    let folder = folder(&[
        ("library.p", "include('a.ax'). fof(open,conjecture,q). fof(last,theorem,r)."),
        ("a.ax", "fof(a,axiom,p(c))."),
    ]);
    let mut theory = Theory::new();
    let goals = theory.load_library(&folder.path().join("library.p"), |_| false).unwrap();
    theory.retract(&["a", "open"]).unwrap();
    assert!(!theory.admit(goals[0]) && premises(&theory, goals[1]).is_empty());
    add(&mut theory, "fof(binary,axiom,p(c,c)).").unwrap();
    theory.retract(&["binary"]).unwrap();
    theory.add_premises(&folder.path().join("added"), b"include('a.ax').").unwrap();
    let query = ask(&mut theory);
    assert_eq!(premises(&theory, query), ["a", "last", "own"]);
}
