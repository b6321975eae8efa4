//! Checks a prover's proof against what it was given. The prover's own status plays no part.

use premisa_tptp::lexer::Token;
use premisa_tptp::{FormulaId, Language, ProblemId, Theory};

use crate::derivation::{Derivation, Origin, Step};
use crate::given::Given;
use crate::reduction::Reduction;
use crate::rejection::Rejection;
use crate::template::{self, Body};
use crate::translation::Label;
use crate::vampire::{bare_answer, is_whole_but_misprinted};
use crate::verdict::{Leaves, Verdict};

/// Checks a TSTP derivation that a prover made of the premises `given` and the problem's goal, as a
/// [`crate::Translation`] prints them. `answers` are what followed `SZS answers` in its output.
pub fn check(
    theory: &Theory,
    problem: ProblemId,
    given: &[FormulaId],
    proof_text: &str,
    answers: &[String],
) -> Result<Verdict, Rejection> {
    let formulas = || given.iter().copied().chain(theory.goal_formulas(problem));
    let is_txf = |it| theory.language(it) == Language::Tff && theory.traits(it).extended;
    match check_given(&Given::new(theory, problem, given), proof_text, answers) {
        // Vampire 5.1 prints `$ite` and `$let` in a form that is not TPTP, which leaves only its word.
        Err(Rejection::Malformed { .. })
            if formulas().any(is_txf) && is_whole_but_misprinted(proof_text) =>
        {
            let used: Vec<_> = cited_labels(proof_text).map(|label| label.to_string()).collect();
            check_foreign(theory, problem, given, Some(&used), proof_text)
        }
        checked => checked,
    }
}

/// As [`check`], if the prover got the reduction's text in place of the goal. Its rules become premises of the proof.
pub fn check_reduced(
    theory: &Theory,
    problem: ProblemId,
    given: &[FormulaId],
    reduction: &Reduction,
    proof_text: &str,
) -> Result<Verdict, Rejection> {
    if !theory.goal_formulas(problem).eq([reduction.goal]) {
        return Err(Rejection::PartialGoal);
    }
    check_given(
        &Given { reduction: Some(reduction), ..Given::new(theory, problem, given) },
        proof_text,
        &[],
    )
}

fn check_given(
    given: &Given<'_>,
    proof_text: &str,
    answers: &[String],
) -> Result<Verdict, Rejection> {
    let Given { theory, problem, .. } = *given;
    let derivation = Derivation::parse(proof_text)?;
    let order = derivation.refutation()?;
    let mut labels = vec![None; derivation.steps.len()];
    for (step, label) in derivation.steps.iter().zip(&mut labels) {
        match &step.origin {
            Origin::Leaf(name) => *label = Some(given.leaf(&derivation, step, name)?),
            Origin::Introduced => {
                let is_provers = |word: &str| theory.symbols().from_generated(word).is_none();
                check_introduced(&derivation, step, is_provers)?;
            }
            Origin::Inferred | Origin::Declaration => {}
        }
    }
    let mut used: Vec<_> = order.iter().filter_map(|&step| labels[step]).collect();
    let reduction = given.reduction.filter(|_| used.contains(&Label::Conjecture));
    let rules = reduction.map_or(&[][..], Reduction::rules).iter().copied().map(Label::Premise);
    used.extend(rules.clone());
    used.sort_unstable();
    used.dedup();
    let leaves = Leaves::find(theory, problem, &used)?;
    let leaf = |label| template::leaf(used.partition_point(|&other| other < label));
    let (mut steps, goal) = match reduction {
        Some(it) => template::reduction(theory, it, &leaf(Label::Conjecture), rules.map(leaf)),
        None => (String::new(), leaf(Label::Conjecture)),
    };
    let name = |step: usize| {
        Some(if labels[step]? == Label::Conjecture { goal.clone() } else { leaf(labels[step]?) })
    };
    steps += &template::steps(theory, &derivation, &order, &leaves.declarations, name);
    let own_words = |answer: &String| template::with_user_symbols(theory, &bare_answer(answer));
    let mut answers: Vec<_> = answers.iter().map(own_words).collect();
    answers.dedup();
    Ok(Verdict::of_proof(theory, problem, leaves, Body::Steps(steps.into()), answers))
}

/// Accepts the word of a prover that prints no TSTP. `used` are the names that it cites; without them, the proof
/// counts as using everything. This is the last resort, and the rendered proof says so.
pub fn check_foreign(
    theory: &Theory,
    problem: ProblemId,
    given: &[FormulaId],
    used: Option<&[String]>,
    text: &str,
) -> Result<Verdict, Rejection> {
    let given = Given::new(theory, problem, given);
    let mut used = match used {
        Some(names) => names.iter().map(|name| given.label(name)).collect::<Result<_, _>>()?,
        None => given.labels.clone(),
    };
    used.sort_unstable();
    used.dedup();
    let leaves = Leaves::find(theory, problem, &used)?;
    let body = Body::Foreign(template::with_user_symbols(theory, text).into());
    Ok(Verdict::of_proof(theory, problem, leaves, body, Vec::new()))
}

/// The labels that a derivation cites. Nothing is checked.
pub(crate) fn cited_labels(proof_text: &str) -> impl Iterator<Item = Label> {
    proof_text.split("file(").skip(1).filter_map(|source| {
        Label::parse(source.split_once(')')?.0.rsplit_once(',')?.1.trim().trim_matches('\''))
    })
}

/// An untyped formula that a prover brings in must define a symbol of its own, or be about interpreted ones.
pub(crate) fn check_introduced(
    derivation: &Derivation<'_>,
    step: &Step<'_>,
    is_provers: impl Fn(&str) -> bool,
) -> Result<(), Rejection> {
    let has_ground = derivation.formula(step).iter().any(|&word| match word.token {
        Token::LowerWord | Token::QuotedWord => is_provers(derivation.spelling(word)),
        Token::DollarWord | Token::DistinctObject | Token::Number => true,
        _ => false,
    });
    if derivation.is_false(step) || !has_ground && matches!(step.language, "cnf" | "fof") {
        return Err(Rejection::Unfounded(step.name.to_string()));
    }
    Ok(())
}
