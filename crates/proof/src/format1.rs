//! Proofs as version 0.1.0 stored them: the text of the derived steps, with marks in place of names.

use premisa_tptp::{FormulaId, ProblemId, SymbolKind, Theory};

use crate::audit::audit;
use crate::formula::application;
use crate::rejection::Rejection;
use crate::verdict::{Body, Verdict};

/// Stands for the prefix of a step's name.
const STEP: char = '\u{1}';
/// Stands on both sides of a leaf's number.
const LEAF: char = '\u{2}';
/// Vampire assumes a `$distinct` of this many arguments wherever it stands, and that version passed it through.
const MISREAD_DISTINCT: usize = 5;

/// Appends the steps, with names in place of their marks.
pub(crate) fn write_steps(out: &mut String, steps: &str, step_prefix: &str, leaf_names: &[String]) {
    for (index, part) in steps.split(LEAF).enumerate() {
        if index % 2 == 1 {
            out.extend(part.parse().ok().and_then(|leaf: usize| Some(&**leaf_names.get(leaf)?)));
        } else {
            let mut pieces = part.split(STEP);
            out.extend(pieces.next());
            pieces.for_each(|piece| out.extend([step_prefix, piece]));
        }
    }
}

/// Gives today's checks to a proof of a kind for which that version's checks were too weak.
pub(crate) fn recheck(
    theory: &Theory,
    problem: ProblemId,
    verdict: &Verdict,
) -> Result<(), Rejection> {
    let (Body::Format1(text) | Body::Foreign(text)) = &verdict.body else { return Ok(()) };
    let leaves = || verdict.premises().iter().copied().chain(theory.goal_formulas(problem));
    let mut misread = leaves().find_map(|formula| misread_symbol(theory, formula));
    // Vampire did not cite the `$distinct` from which it took a disequation.
    if misread.is_none()
        && text.contains("distinct")
        && theory.symbols().find("$distinct").is_some()
    {
        let mut premises = theory.premises(problem).map(|unit| theory.unit(unit).formula);
        misread = premises.find_map(|formula| misread_symbol(theory, formula));
    }
    if let Some(symbol) = misread {
        return Err(Rejection::Misread(symbol.into()));
    }
    let is_plain = |it| !theory.language(it).is_typed() && !theory.traits(it).interpreted;
    if verdict.is_foreign()
        || leaves().all(is_plain) && !text.contains("tff(") && !text.contains("thf(")
    {
        return Ok(());
    }
    match audit(theory, problem, &verdict.render(theory, problem)) {
        Err(unfounded @ Rejection::Unfounded(_)) => Err(unfounded),
        _ => Ok(()),
    }
}

/// A symbol of the formula to which a prover may have given a meaning that TPTP does not.
fn misread_symbol(theory: &Theory, formula: FormulaId) -> Option<&str> {
    theory.traits(formula).interpreted.then_some(())?;
    let symbols = theory.symbols();
    theory.term(formula).subterms().filter_map(application).find_map(|(symbol, arguments)| {
        let is_misread = match symbols.spelling(symbol) {
            "$distinct" => arguments.len() >= MISREAD_DISTINCT,
            _ => symbols.kind(symbol) == SymbolKind::Defined && !symbols.is_standard(symbol),
        };
        is_misread.then(|| symbols.spelling(symbol))
    })
}
