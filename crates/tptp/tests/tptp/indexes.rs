//! The indexed answers against walks over the whole problem.

use premisa_tptp::{FixedBitSet, ProblemId, Theory};

use crate::folder;

fn assert_allowed_is_the_premises(theory: &Theory, problems: &[ProblemId]) {
    for &problem in problems {
        let mut walked = FixedBitSet::with_capacity(theory.formula_count());
        walked.extend(theory.premises(problem).map(|unit| theory.unit(unit).formula.index()));
        assert_eq!(theory.allowed(problem), walked, "{}", theory.problem_name(problem));
    }
}

#[test]
fn snapshots_of_a_library_follow_its_order_and_its_proved_conjectures() {
    let role = |index: usize| ["axiom", "theorem", "conjecture"][index * index % 7 % 3];
    let unit = |index| format!("fof(f{index}, {}, p{}).\n", role(index), index * 31 % 601);
    let [first, second] = [0..400, 400..900].map(|part| part.map(unit).collect::<String>());
    let top = format!("include('first.ax', [f7]). include('first.ax'). {second}");
    let folder = folder(&[("top.p", &top), ("first.ax", &first)]);
    let mut theory = Theory::new();
    let mut problems = theory.load_library(&folder.path().join("top.p"), |_| false).unwrap();
    let query = b"include('first.ax'). fof(new, axiom, q). fof(goal, conjecture, r).";
    problems.push(theory.load_query(&folder.path().join("query.p"), query).unwrap());
    assert_eq!(theory.problem_size(*problems.last().unwrap()), 902, "each unit counts once");
    assert_allowed_is_the_premises(&theory, &problems);
    assert!(problems.iter().step_by(3).filter(|&&problem| theory.admit(problem)).count() > 20);
    assert_allowed_is_the_premises(&theory, &problems);
}

#[test]
fn declarations_come_from_the_problem_itself_in_its_order() {
    let problem = |sort| {
        format!(
            "tff(own, type, {sort}: $tType). include('shared.ax'). tff(c, type, c: {sort}).
             tff(idle, type, d: {sort}). tff(goal, conjecture, c = c & p(e))."
        )
    };
    let shared = "tff(t, type, t: $tType). tff(e, type, e: t). tff(p, type, p: t > $o).
                  tff(again, type, e: t).";
    let folder = folder(&[("a.p", &problem("a")), ("b.p", &problem("b")), ("shared.ax", shared)]);
    let mut theory = Theory::new();
    let problems = ["a.p", "b.p"].map(|it| theory.load_problem(&folder.path().join(it)).unwrap());
    for problem in problems {
        let goal = theory.goals(problem)[0];
        let found = theory.declarations(problem, [theory.unit(goal).formula]);
        assert_eq!(
            Vec::from_iter(found.iter().map(|&it| theory.name(it))),
            ["own", "t", "e", "p", "c"]
        );
        assert_eq!(theory.path(found[4]), theory.path(goal));
    }
}
