//! E runs live. Vampire's outputs are recorded, and its live test renews them if `RECORD=1` is set.

use std::path::{Path, PathBuf};

use premisa_proof::Status::{self, ContradictoryAxioms, Theorem, Unsatisfiable};
use premisa_proof::{Fidelity, Finding, Input, Output, Transform, Verdict};
use premisa_tptp::Theory;

use crate::{E, Task, block};

const VAMPIRE: &[&str] =
    &["vampire", "--input_syntax", "tptp", "--proof", "tptp", "--statistics", "none", "-t", "10"];

/// A name, a problem, its status, and the only premises that prove it.
type Case = (&'static str, &'static str, Status, &'static str);

#[rustfmt::skip]
const FIRST_ORDER: &[Case] = &[
    ("odd_names", r"
        fof('A b\'c', theorem, ![X]: ('is it'(X) => ?[Y]: 'Q'(X,Y))). fof(12, hypothesis, 'is it'(1)).
        fof(idle, axiom, r). fof('the goal', conjecture, ?[Y]: 'Q'(1,Y)).", Theorem, "12 A b'c"),
    ("provers_names", "
        fof(step_1, axiom, ![X]: ?[Y]: s1(X,Y)). fof(c_0_5, axiom, ![X,Y]: (s1(X,Y) => thm(X))).
        fof(c_0_5, axiom, thm(sK0) => s0(esk1_1(sK1))). fof(f1, conjecture, s0(esk1_1(sK1))).", Theorem, "c_0_5 c_0_5 step_1"),
    ("two_conjectures", "
        fof(a, axiom, p). fof(b, axiom, ![X]: q(X)). fof(goal, conjecture, p). cnf(second, conjecture, q(X)).", Theorem, "a b"),
    ("clause_conjecture", "cnf(a, axiom, p(X,Y)). cnf(g, conjecture, p(X,X) | q).", Theorem, "a"),
    ("negated", "
        cnf(a, axiom, ~p(X) | q(X)). cnf(n1, negated_conjecture, p(c)). fof(n2, negated_conjecture, ~q(c)).
        cnf(n3, negated_conjecture, r).", Unsatisfiable, "a"),
    ("no_goal", "fof(a, axiom, p). fof(b, axiom, ~p). fof(c, axiom, q).", Unsatisfiable, "a b"),
    ("clash", "fof(a, axiom, p). fof(b, axiom, ~p). fof(g, conjecture, q).", ContradictoryAxioms, "a b"),
    ("false_axiom", "fof(a, axiom, $false). fof(g, conjecture, q).", ContradictoryAxioms, "a"),
    ("tautology", "fof(a, axiom, q). fof(g, conjecture, $true).", Theorem, ""),
    ("distinct", r#"fof(a, axiom, f = "x y"). fof(g, conjecture, f != "z")."#, Theorem, "a"),
    ("splitting", "
        fof(a, axiom, (![X]: p(X)) | (![Y]: q(Y))). fof(b, axiom, ~p(c) | r). fof(c, axiom, r <= q(d)).
        fof(g, conjecture, r).", Theorem, "a b c"),
    ("definitions", "
        fof(g, conjecture, (a <=> (b <=> (c <=> (d <=> (e <=> f))))) <=> (f <=> (e <=> (d <=> (c <=> (b <=> a)))))).", Theorem, ""),
    ("question", "fof(a, axiom, likes('Ann',bo)). fof(g, question, ?[X]: likes(X,bo)).", Theorem, "a"),
    ("typed", "
        tff(t, type, thing: $tType). tff(u, type, unused: $tType). tff(r, type, r: (thing * thing) > $o).
        tff(k, type, k: unused). tff(idle, axiom, ![X: unused]: X = k). tff(a, axiom, ![X: thing]: ?[Y: thing]: r(X,Y)).
        tff(g, conjecture, ![X: thing]: ?[Y: thing, Z: thing]: (r(X,Y) & r(Y,Z))).", Theorem, "a"),
];

#[rustfmt::skip]
const BEYOND_E: &[Case] = &[
    ("arithmetic", "
        tff(f, type, f: $int > $int). tff(a, axiom, ![X: $int]: $greater(f(X), $sum(X,1))).
        tff(g, conjecture, $less(2, f(3))).", Theorem, "a"),
    ("polymorphic", "
        tff(l, type, list: $tType > $tType). tff(n, type, nil: !>[T: $tType]: list(T)).
        tff(e, type, empty: !>[T: $tType]: (list(T) > $o)). tff(a, axiom, ![T: $tType]: empty(T,nil(T))).
        tff(g, conjecture, ?[L: list($i)]: empty($i,L)).", Theorem, "a"),
    ("boolean_terms", "
        tff(p, type, p: $o > $o). tff(q, type, q: $o). tff(a, axiom, p($true) & p($false)).
        tff(g, conjecture, p(q & q)).", Theorem, "a"),
    HIGHER_ORDER,
];

const HIGHER_ORDER: Case = (
    "higher_order",
    "thf(t, type, thing: $tType). thf(p, type, p: (thing > thing) > $o).
     thf(a, axiom, ![F: thing > thing]: ((![X: thing]: ((F @ X) = X)) => (p @ F))).
     thf(g, conjecture, p @ (^[X: thing]: X)).",
    Theorem,
    "a",
);

const EXAMPLES: [(&str, Status); 4] = [
    ("no_cycle", Theorem),
    ("grandparent", Theorem),
    ("selection", Theorem),
    ("right_unit", Unsatisfiable),
];

fn example(name: &str) -> Task {
    let mut theory = Theory::new();
    let problem =
        theory.load_problem(format!("../../problems/examples/{name}.p").as_ref()).unwrap();
    Task { theory, problem }
}

fn recording(name: &str) -> PathBuf {
    Path::new("tests/proofs/recorded").join(format!("vampire-{name}.out"))
}

#[derive(Debug)]
struct Unsound;

impl Transform for Unsound {
    fn rewrite(&self, _: &mut Input<'_>) {}

    fn fidelity(&self) -> Fidelity {
        Fidelity::Unsound
    }

    fn extend_key(&self, _: &Theory, _: &mut Vec<u8>) {}
}

/// The verdict has the status, and its rendering is TPTP that passes an audit and shows no generated name.
fn expect(task: &Task, output: &str, status: Status) -> Verdict {
    let verdict = task.check_output(output);
    let text = task.render(&verdict);
    assert_eq!(verdict.status(), status, "{output}");
    assert_eq!(task.audit(&text), Ok(status), "{text}");
    // With a citation of the goal added, an unsound transform is told the premises of every proof.
    let mut unsound = task.whole();
    unsound.apply(Unsound);
    let cited =
        |text: &str| match unsound.judge(&task.theory, Output::Derivation { text, answers: &[] }) {
            Ok(Finding::Premises(premises)) => Some(premises),
            _ => None,
        };
    assert_eq!(cited(&format!("{} file(input,goal)", block(output))).unwrap(), verdict.premises());
    assert!(cited(block(output)).is_none() || status == Theorem);
    let mut reread = Theory::new();
    reread
        .parse_units("proof".as_ref(), text.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut names: Vec<_> = reread.units().map(|unit| reread.name(unit)).collect();
    names.sort_unstable();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{text}");
    for generated in (0..task.theory.symbols().count()).map(|number| format!("s{number}")) {
        assert!(
            reread.symbols().find(&generated).is_none()
                || task.theory.symbols().find(&generated).is_some(),
            "{text}"
        );
    }
    verdict
}

fn expect_all(cases: &[Case], output_of: impl Fn(&str, &Task) -> String) {
    for &(name, text, status, premises) in cases {
        let task = Task::new(text);
        assert_eq!(task.names(&expect(&task, &output_of(name, &task), status)), premises, "{name}");
    }
    for (name, status) in EXAMPLES {
        let task = example(name);
        expect(&task, &output_of(name, &task), status);
    }
}

#[test]
fn e_proves_every_first_order_case() {
    expect_all(FIRST_ORDER, |_, task| task.output_of(E).expect("the tests need E"));
}

#[test]
#[ignore = "needs eprover-ho"]
fn higher_order_e_proves_its_case() {
    let command = [&["eprover-ho", "--auto-schedule"], &E[2..]].concat();
    expect_all(&[HIGHER_ORDER], |_, task| task.output_of(&command).expect("it is installed"));
}

#[test]
#[ignore = "needs vampire"]
fn vampire_proves_every_case() {
    expect_all(&[FIRST_ORDER, BEYOND_E].concat(), |name, task| {
        let output = task.output_of(VAMPIRE).expect("it is installed");
        if std::env::var_os("RECORD").is_some() {
            std::fs::write(recording(name), &output).unwrap();
        }
        output
    });
}

#[test]
fn recorded_vampire_proves_every_case_with_either_line_end() {
    for line_end in ["\n", "\r\n"] {
        expect_all(&[FIRST_ORDER, BEYOND_E].concat(), |name, _| {
            std::fs::read_to_string(recording(name)).unwrap().replace('\n', line_end)
        });
    }
}

fn case(name: &str) -> Task {
    Task::new(FIRST_ORDER.iter().find(|case| case.0 == name).unwrap().1)
}

#[test]
fn leaves_are_the_users_own_formulas() {
    let task = case("odd_names");
    let text = task.render(&task.proved_by_e());
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        lines[..5],
        [
            "% SZS status Theorem for the goal",
            "% SZS output start Refutation for the goal",
            r"fof('A b\'c', axiom, ![X0]: ('is it'(X0) => (?[X1]: 'Q'(X0,X1))), file('it\'s.p','A b\'c')).",
            r"fof(12, hypothesis, 'is it'(1), file('it\'s.p',12)).",
            r"fof('the goal', conjecture, ?[X0]: 'Q'(1,X0), file('it\'s.p','the goal')).",
        ]
    );
    assert_eq!(lines.last(), Some(&"% SZS output end Refutation for the goal"));
}

#[test]
fn a_provers_symbols_and_rules_stay_apart_from_the_users() {
    let task = case("provers_names");
    let text = task.render(&task.proved_by_e());
    assert!(text.contains("esk1_1_(X") && text.contains("status(thm)"), "{text}");
}

#[test]
fn several_conjectures_are_conjoined_in_a_step_and_must_all_hold() {
    let task = case("two_conjectures");
    let text = task.render(&task.proved_by_e());
    assert!(text.contains(
        "(p) & (![X0]: q(X0)), inference(conjoin_conjectures,[status(thm)],[goal,second])"
    ));
    let half =
        Task::new("fof(a, axiom, p). fof(first, conjecture, p). fof(second, conjecture, q).");
    assert!(half.output_of(E).unwrap().contains("CounterSatisfiable"));
}

#[test]
fn answers_have_the_users_symbols() {
    let task = case("question");
    let by_vampire = task.check_output(&std::fs::read_to_string(recording("question")).unwrap());
    for verdict in [task.proved_by_e(), by_vampire] {
        assert!(task.render(&verdict).contains("\n% SZS answers Tuple [['Ann']|_] for g\n"));
    }
}

#[test]
fn an_inconsistent_set_is_not_learned_from_unless_it_was_the_point() {
    let verdict = |text| Task::new(text).proved_by_e();
    let set = case("clash").proved_by_e();
    assert!(set.is_inconsistent_set() && !set.is_learnable());
    for intended in [
        "fof(a, axiom, p). fof(b, hypothesis, ~p). fof(g, conjecture, q).",
        "fof(a, axiom, p). fof(b, axiom, ~p). fof(g, conjecture, $false).",
    ] {
        assert!(!verdict(intended).is_inconsistent_set() && verdict(intended).is_learnable());
    }
    assert!(
        verdict("cnf(a, axiom, p). cnf(b, axiom, ~p). cnf(g, negated_conjecture, q).")
            .is_inconsistent_set()
    );
    assert!(case("negated").proved_by_e().is_learnable());
}

#[test]
fn a_foreign_proof_says_so_and_yields_to_a_derivation() {
    let task = Task::new("fof(a, axiom, wet). fof(b, axiom, dry). fof(g, conjecture, wet).");
    let foreign = |used: &[&str]| {
        let used: Vec<_> = used.iter().map(|&name| name.into()).collect();
        let text = "1[0:Inp] || -> s0*.\n% SZS output end";
        task.judge(&task.whole(), Output::Foreign { used: Some(&used), text })
    };
    let verdict = foreign(&["goal", "p0"]).unwrap();
    let text = task.render(&verdict);
    assert!(
        text.contains("Its own proof follows") && text.contains("\n% 1[0:Inp] || -> wet*.\n"),
        "{text}"
    );
    assert_eq!((task.audit(&text), &*task.names(&verdict)), (Ok(Theorem), "a"));
    assert!(task.proved_by_e().is_better_than(&verdict));
    assert!(foreign(&[]).is_err() && foreign(&["goal", "p7"]).is_err());
    let unnamed = task.judge(&task.whole(), Output::Foreign { used: None, text: "" }).unwrap();
    assert_eq!(task.names(&unnamed), "a b");
}
