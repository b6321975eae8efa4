//! Goals that extensionality rules have reduced.

use premisa_proof::{Output, Problem, Reduction, Rule, Status, audit};
use premisa_tptp::{Language, Naming, write_term};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::oracle::{random_formula, random_model, value};
use crate::{E, Task, block, run};

const SETS: &str = "fof(sets, axiom, ![A,B]: ((![X]: (in(X,A) <=> in(X,B))) => A = B)).";

fn reduce(text: &str) -> (Task, Option<Reduction>) {
    let task = Task::new(text);
    let reduction = Reduction::new(&task.theory, task.problem, &task.premises());
    (task, reduction)
}

fn reduced(rules: &str, goal: &str) -> Option<String> {
    let (task, reduction) = reduce(&format!("{rules} fof(goal, conjecture, {goal})."));
    let mut text = String::new();
    write_term(&mut text, task.theory.symbols(), reduction?.term(), Language::Fof, Naming::User);
    Some(text.replace(' ', ""))
}

#[test]
fn only_an_equation_that_is_to_be_proved_gives_way() {
    assert_eq!(
        reduced(SETS, "![A]: (A = a => f(A) = b)").unwrap(),
        "![X0]:(X0=a=>(![X1]:(in(X1,f(X0))<=>in(X1,b))))"
    );
    for goal in ["a != b", "a = b => p", "p <= a = b", "a = b <~> p", "p <=> q"] {
        assert_eq!(reduced(SETS, goal), None, "{goal}");
    }
    let wide = |variable| [variable; 80].join(",");
    let growing = format!(
        "fof(r, axiom, ![A,B]: ((![X]: f({},X) = f({},X)) => A = B)).",
        wide("A"),
        wide("B")
    );
    assert_eq!(reduced(&growing, "a = b"), None);
    let nested = (0..40).fold("a = b".to_owned(), |inner, _| format!("(p <=> {inner})"));
    assert_eq!(reduced(SETS, &nested), None);
}

#[test]
fn the_conditions_of_a_rule_are_reduced_by_the_rule_for_their_type() {
    let rules = "
        fof(maps, axiom, ![A,B,F,G]: ((![X]: t(B,at(F,X)) = t(B,at(G,X))) => t(map(A,B),F) = t(map(A,B),G))).
        fof(truth, axiom, ![P,Q]: ((holds(P) => holds(Q)) => ((holds(Q) => holds(P)) => t(bool,P) = t(bool,Q)))).";
    assert_eq!(
        reduced(rules, "t(map(i,bool),f) = t(map(i,bool),g)").unwrap(),
        "![X0]:((holds(at(f,X0))=>holds(at(g,X0)))&(holds(at(g,X0))=>holds(at(f,X0))))"
    );
    assert_eq!(reduced(rules, "t(i,f) = t(i,g)"), None);
}

#[test]
fn a_premise_that_leads_in_circles_or_leaves_a_variable_open_is_no_rule() {
    for premise in [
        "![A,B]: (A = B <=> B = A)",
        "![A,B]: (s(A) = s(B) => A = B)",
        "![A,B,R]: ((![X]: (r(R,X,A) <=> r(R,X,B))) => A = B)",
        "![A,B]: ((![X]: f(X) = g(X)) => A = B)",
        "![A,B]: (A = B => (![X]: (in(X,A) <=> in(X,B))))",
        "![A,B]: A = B",
    ] {
        let task = Task::new(&format!("fof(premise, axiom, {premise})."));
        assert!(Rule::of(&task.theory, task.premises()[0]).is_none(), "{premise}");
    }
}

#[test]
fn the_proof_of_a_reduced_goal_leads_from_the_goal_and_the_rule() {
    let (task, reduction) = reduce(&format!(
        "fof(union, axiom, ![A,B,X]: (in(X,cup(A,B)) <=> (in(X,A) | in(X,B)))). {SETS}
         fof(commutes, conjecture, ![A,B]: cup(A,B) = cup(B,A))."
    ));
    let mut problem = Problem::new(task.problem, [task.premises()[0]]);
    problem.apply(reduction.unwrap());
    let output = run(E, &task.text(&problem)).unwrap();
    let verdict =
        task.judge(&problem, Output::Derivation { text: block(&output), answers: &[] }).unwrap();
    assert_eq!(task.names(&verdict), "sets union");
    let proof = task.render(&verdict);
    assert!(proof.contains("inference(reduce_goal,[status(thm)],[step_1,sets])"), "{proof}");
    assert_eq!(task.audit(&proof).unwrap(), Status::Theorem);
    assert!(task.check(block(&output)).is_err(), "it is no proof of the goal as it stands");
}

#[test]
fn an_audit_repeats_the_reduction_with_just_the_rules_that_were_applied() {
    let task = Task::new(
        "fof(by_q, axiom, ![A,B]: (q(A,B) => A = B)). fof(q, axiom, q(c,d)). fof(p, axiom, c = d => p(a,b)).
         fof(by_p, axiom, ![A,B]: (p(A,B) => A = B)). fof(goal, conjecture, a = b).",
    );
    let (theory, premises) = (&task.theory, task.premises());
    let (given, rule) = premises.split_at(3);
    let mut problem = Problem::new(task.problem, given.iter().copied());
    problem.apply(Reduction::new(theory, task.problem, rule).unwrap());
    let output = run(E, &task.text(&problem)).unwrap();
    let verdict =
        task.judge(&problem, Output::Derivation { text: block(&output), answers: &[] }).unwrap();
    let audit = audit(theory, task.problem, &task.render(&verdict)).unwrap();
    let goal = |problem| task.text(problem).lines().last().map(str::to_owned);
    assert_eq!((audit.premises.len(), goal(&audit.problem)), (4, goal(&problem)));
}

#[test]
fn where_the_rule_and_the_reduced_goal_are_true_so_is_the_goal() {
    // The converse of this rule is false in most models, so a wrong polarity would show.
    let rule = "fof(rule, axiom, ![A,B]: (in(A,a) => ((![X]: (in(X,A) <=> in(B,X))) => A = B))).";
    let (mut rng, mut telling) = (StdRng::seed_from_u64(0), 0);
    for _ in 0..400 {
        let goal = random_formula(3, 0, &mut rng);
        let (task, Some(reduction)) = reduce(&format!("{rule} fof(goal, conjecture, {goal})."))
        else {
            continue;
        };
        let own = task.theory.goal_formulas(task.problem).next().unwrap();
        for _ in 0..12 {
            let meaning = random_model(&mut rng);
            let holds = |term| value(term, &meaning, &[]) == 1;
            if holds(task.theory.term(task.premises()[0])) && holds(reduction.term()) {
                assert!(holds(task.theory.term(own)), "{goal}");
                telling += 1;
            }
        }
    }
    assert!(telling > 300, "{telling}");
}
