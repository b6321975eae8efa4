//! `select --format clauses`: the clauses of a search by the built-in prover, labelled by whether its proof uses them.

use premisa_learner::Ranking;
use premisa_proof::{Finding, Logic, Output, Problem, Translation};
use premisa_saturation::{Example, FEATURES, Input, Limits, Outcome, Prover, Strategy};
use premisa_tptp::{ProblemId, Theory};
use serde_json::{Value, json};

/// The counted work for each goal, about a tenth of a second.
const WORK: u64 = 100_000_000;
/// About this many of the other given clauses are kept, and as many of those that stayed passive.
const SAMPLES: usize = 100;

/// The examples of a search from these premises, whose scores are probabilities, if it proves the goal.
pub fn examples(theory: &Theory, goal: ProblemId, premises: Ranking) -> Option<Value> {
    let mut problem = Problem::new(goal, premises);
    problem.adapt(theory, &|logic| matches!(logic, Logic::Fof | Logic::Tf0 | Logic::FullSyntax));
    let units = Translation::default().units(theory, &problem);
    let inputs =
        units.iter().map(|it| Input { key: None, text: &it.text, probability: it.probability });
    let limits = Limits { work: WORK, ..Limits::default() };
    let (report, examples) = Prover::new().prove_and_teach(
        &Vec::from_iter(inputs),
        &Strategy::default(),
        &limits,
        SAMPLES,
    );
    let Outcome::Refutation(text) = report.outcome else { return None };
    // A proof from contradictory premises says nothing about the goal.
    let finding = problem.judge(theory, Output::Derivation { text: &text, answers: &[] });
    matches!(finding, Ok(Finding::Verdict(verdict)) if verdict.is_learnable()).then_some(())?;
    let clause = |Example { features, given, in_proof, weight }| json!({ "in_proof": in_proof, "given": given, "weight": weight, "values": features[..] });
    Some(json!({
        "problem": theory.problem_name(goal),
        "features": FEATURES[..],
        "clauses": Vec::from_iter(examples.into_iter().map(clause)),
    }))
}
