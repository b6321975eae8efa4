//! Slices that are first-order in all but notation go to provers as TFF, and their proofs come back as THF.

use premisa_tptp::{FormulaId, Fragment, INTEGER_DECLARATIONS, Language, Theory, convert};

/// A better text for a prover than that of a [`crate::Translation`], if there is one. `formulas` are all that
/// `text` holds: declarations, premises and goals.
pub fn first_order_text(
    theory: &Theory,
    formulas: &[FormulaId],
    knows_arithmetic: impl FnOnce() -> bool,
    text: impl FnOnce() -> String,
) -> Option<String> {
    let is_higher_order = formulas.iter().any(|&it| theory.language(it) == Language::Thf);
    let has_numbers =
        |&it: &FormulaId| theory.language(it).is_typed() && theory.traits(it).arithmetic;
    let needs_declarations = formulas.iter().any(has_numbers) && !knows_arithmetic();
    if !is_higher_order && !needs_declarations {
        return None;
    }
    let fragment = Fragment::new(theory, formulas.iter().copied());
    formulas.iter().all(|&formula| fragment.contains(formula)).then_some(())?;
    let text = if is_higher_order { convert(&text(), Language::Tff)? } else { text() };
    Some(if needs_declarations { INTEGER_DECLARATIONS.to_owned() + &text } else { text })
}

/// A step's formula in THF's notation.
pub(crate) fn higher_order(language: &str, role: &str, formula: &str) -> Option<String> {
    let role = if role == "type" { role } else { "axiom" };
    let unit = convert(&format!("{language}(step,{role},{formula})."), Language::Thf)?;
    Some(unit.splitn(3, ',').last()?.strip_suffix(").\n")?.to_owned())
}
