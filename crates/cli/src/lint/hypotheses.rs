//! Finds the hypotheses of a theorem that contradict each other, or that it holds without.
//!
//! The hypotheses are the conjuncts of the antecedents in `![X]: ((a & b) => ![Y]: (c => d))`, here `a`, `b` and `c`.
//! Each finding is a stronger theorem, proved from the premises of the theorem's own proof.

use std::fmt::Write;

use premisa_tptp::{
    Binder, Head, Language, Naming, Node, Operator, ProblemId, Term, Theory, UnitId, Word,
    write_spelled,
};

use super::prover::{CheckedProver, MOST_WORK, Proof, Question};
use super::{Finding, Kind};

/// A stronger theorem gets this many times the work that the theorem takes, and this much more.
const WORK_FACTOR: u64 = 2;
const LEAST_WORK: u64 = 1_000_000;
/// A theorem with more hypotheses is left alone, since the time grows with their square.
const MOST_HYPOTHESES: usize = 100;

/// `premises` are those of the theorem's proof if it `is_proved`, and otherwise its best-ranked ones.
pub(super) fn examine(
    prover: &mut CheckedProver,
    theory: &Theory,
    problem: ProblemId,
    premises: &[UnitId],
    is_proved: bool,
) -> Vec<Finding> {
    let formula = theory.unit(theory.goals(problem)[0]).formula;
    let (term, language) = (theory.term(formula), theory.language(formula));
    let (mut links, conclusion) = spine(term);
    let count = links.iter().filter(|it| matches!(it, Link::Hypothesis(_))).count();
    if !(1..=MOST_HYPOTHESES).contains(&count) || language == Language::Thf {
        return Vec::new();
    }
    let question = Question { theory, problem, premises };
    let own_work = is_proved.then(|| prover.work_for(&question, term)).flatten();
    let work = MOST_WORK.min(LEAST_WORK + WORK_FACTOR * own_work.unwrap_or(0));
    let mut prove = |links: &[Link<'_>], conclusion: &[Node]| {
        prover.prove(&question, Term::new(&join(links, conclusion)), work)
    };
    let finding =
        |kind, text| Finding { kind, name: theory.problem_name(problem).into(), proof: Some(text) };

    let falsity = [Node::new(Head::Operator(Operator::False), 1)];
    if conclusion.nodes() != falsity
        && let Some(Proof { premises, text }) = prove(&links, &falsity)
    {
        return vec![finding(Kind::ContradictoryHypotheses { premises }, text)];
    }
    let (mut findings, mut place, mut depth) = (Vec::new(), 0, 0);
    while let Some(&link) = links.get(place).filter(|_| is_proved) {
        let Link::Hypothesis(hypothesis) = link else {
            (place, depth) = (place + 1, depth + 1);
            continue;
        };
        // Each one that goes stays out, so that all the findings hold together.
        links.remove(place);
        if let Some(Proof { premises, text }) = prove(&links, conclusion.nodes()) {
            let hypothesis = spelled(theory, hypothesis, language, depth);
            findings.push(finding(Kind::UnusedHypothesis { hypothesis, premises }, text));
        } else {
            links.insert(place, link);
            place += 1;
        }
    }
    findings
}

/// Something that stands between the start of a theorem and its conclusion.
#[derive(Clone, Copy)]
enum Link<'a> {
    /// A universal quantifier, with the nodes of its variable's type.
    Forall(&'a [Node]),
    Hypothesis(Term<'a>),
}

/// The links of a theorem, and its conclusion.
fn spine(mut term: Term<'_>) -> (Vec<Link<'_>>, Term<'_>) {
    let mut links = Vec::new();
    loop {
        let (antecedent, consequent) = match (term.head(), term.children().next()) {
            (Head::Binder(Binder::Forall), _) => {
                let (nodes, body) = (term.nodes(), term.last_child());
                links.push(Link::Forall(&nodes[1..nodes.len() - body.nodes().len()]));
                term = body;
                continue;
            }
            (Head::Operator(Operator::Implies), Some(first)) => (first, term.last_child()),
            (Head::Operator(Operator::ImpliedBy), Some(first)) => (term.last_child(), first),
            _ => return (links, term),
        };
        let mut conjuncts = vec![antecedent];
        while let Some(conjunct) = conjuncts.pop() {
            match conjunct.head() {
                Head::Operator(Operator::And) => {
                    conjuncts.extend(Vec::from_iter(conjunct.children()).into_iter().rev());
                }
                _ => links.push(Link::Hypothesis(conjunct)),
            }
        }
        term = consequent;
    }
}

/// The theorem with these links and this conclusion. Each hypothesis gets an implication of its own.
fn join(links: &[Link<'_>], conclusion: &[Node]) -> Vec<Node> {
    let parts = links.iter().map(|link| match *link {
        Link::Forall(sort) => (Head::Binder(Binder::Forall), sort),
        Link::Hypothesis(term) => (Head::Operator(Operator::Implies), term.nodes()),
    });
    let total = parts.clone().map(|(_, first)| 1 + first.len()).sum::<usize>() + conclusion.len();
    let mut nodes = Vec::with_capacity(total);
    for (head, first) in parts {
        nodes.push(Node::new(head, total - nodes.len()));
        nodes.extend(first);
    }
    nodes.extend(conclusion);
    nodes
}

/// The text of a subformula under `depth` quantifiers, with the variable names that it has in the whole formula.
fn spelled(theory: &Theory, term: Term<'_>, language: Language, depth: u32) -> String {
    // The printer numbers quantifiers from 0, so the outer variables are moved out of its way.
    let outer = term.nodes().len() as u32;
    let renumber = |node: &Node| match node.head() {
        Head::Variable(level) => {
            Node::new(Head::Variable(level.checked_sub(depth).unwrap_or(outer + level)), 1)
        }
        _ => *node,
    };
    let (nodes, mut text) = (Vec::from_iter(term.nodes().iter().map(renumber)), String::new());
    let mut spell = |out: &mut String, word| match word {
        Word::Symbol(symbol) => theory.symbols().write(out, symbol, language, Naming::User),
        Word::Variable(level) => {
            _ = write!(out, "X{}", level.checked_sub(outer).unwrap_or(level + depth));
        }
    };
    write_spelled(&mut text, Term::new(&nodes), language, &mut spell);
    text
}
