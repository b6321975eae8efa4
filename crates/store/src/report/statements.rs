//! The statements of goals and premises as text, so that a report can be written from the store alone.

use premisa_tptp::{FormulaId, Naming, ProblemId, Theory};
use rustc_hash::FxHashSet;

use super::RunReport;
use crate::formula_index::FormulaIndex;

/// The name under which the database keeps the [`PremiseStatements`].
pub(crate) const PREMISE_STATEMENTS: &str = "premise statements";
/// Where a statement is cut off.
const STATEMENT_BYTES: usize = 2000;
/// How many different formulas of one name are kept. Thousands of problem files may each have their own `axiom1`.
const MOST_OF_ONE_NAME: usize = 5;

/// Names, each with the statements of the formulas that have it.
pub type PremiseStatements = Vec<(String, Vec<String>)>;

impl RunReport {
    /// The statements of all premises that the results name, apart from those that are listed as goals.
    pub(crate) fn premise_statements(
        &self,
        theory: &Theory,
        formulas: &mut FormulaIndex,
    ) -> PremiseStatements {
        let records = || self.entries.iter().filter(|it| it.is_listed).map(|it| &it.record);
        let mut seen: FxHashSet<&str> = records().map(|it| &*it.result.problem).collect();
        let names = records().flat_map(|it| {
            let former = it.former_premises.iter().flatten();
            it.result
                .premises
                .iter()
                .chain(&it.result.rests_on)
                .chain(&it.best_premises)
                .chain(former)
        });
        let state = |name: &String| {
            let mut different = formulas.named(theory, name).to_vec();
            different.sort_unstable();
            different.dedup();
            let mut texts = Vec::from_iter(
                different.iter().take(MOST_OF_ONE_NAME).map(|&it| statement(theory, it)),
            );
            let more = different.len() - texts.len();
            texts.extend((more > 0).then(|| format!("and {more} more")));
            (!texts.is_empty()).then(|| (name.clone(), texts))
        };
        names.filter(|name| seen.insert(name)).filter_map(state).collect()
    }
}

/// A formula with the user's symbols, cut off if it is very long.
pub fn statement(theory: &Theory, formula: FormulaId) -> String {
    let mut text = String::new();
    theory.write_formula(&mut text, formula, Naming::User);
    cut(text)
}

/// A problem's goals, one a line.
pub(super) fn goal_statement(theory: &Theory, problem: ProblemId) -> String {
    let mut text = String::new();
    for &goal in theory.goals(problem).iter().take(STATEMENT_BYTES) {
        text += if theory.is_negated(goal) { "negated: " } else { "" };
        text += &(statement(theory, theory.unit(goal).formula) + "\n");
    }
    cut(text.trim_end().to_owned())
}

fn cut(text: String) -> String {
    match text.len() > STATEMENT_BYTES {
        true => format!("{} …", &text[..text.floor_char_boundary(STATEMENT_BYTES)]),
        false => text,
    }
}
