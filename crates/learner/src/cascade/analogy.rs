//! Premises by analogy. An *analogue* of the goal is a proved formula that equals it up to a renaming of symbols.
//!
//! If `join(bottom, X) = X` was proved from the commutativity of `join`, then `meet(top, X) = X` probably needs the
//! commutativity of `meet`: the *image* of that premise under the same renaming.

use premisa_tptp::{FormulaId, Symbol};

use super::profile::{Profiles, shape_of};
use crate::library::goal::Goal;
use crate::ranking::{Ranking, best_of};

const MOST_ANALOGUES: usize = 4;
/// The most formulas that are tried as the image of one premise.
const MOST_IMAGES: usize = 24;

/// The images of the premises of the goal's nearest proved analogues, each with a confidence of at most 1.
pub fn analogous_premises(goal: &Goal, profiles: &Profiles) -> Ranking {
    let &[formula] = goal.formulas else { return Vec::new() };
    let knowledge = goal.knowledge;
    let symbols_of = |formula| shape_of(knowledge.outline(formula)).1;
    let analogues = profiles.shapes[profiles.of(formula).shape as usize].iter();
    let analogues = analogues.filter(|&&analogue| !goal.proofs_of(analogue).is_empty());
    let analogues =
        best_of(analogues.map(|&analogue| (analogue, goal.similarity(analogue))), MOST_ANALOGUES);
    let goal_symbols = symbols_of(formula);
    let mut images = Vec::new();
    for (place, &(analogue, _)) in analogues.iter().enumerate() {
        let mapping: Vec<(Symbol, Symbol)> =
            symbols_of(analogue).into_iter().zip(goal_symbols.clone()).collect();
        let image_of = |symbol| mapping.iter().find(|pair| pair.0 == symbol).map(|pair| pair.1);
        let trust = 1.0 / (1.0 + 0.5 * place as f32);
        for premise in goal.premises_of(analogue) {
            let symbols = symbols_of(premise);
            let moved =
                symbols.iter().filter_map(|&symbol| image_of(symbol).filter(|&to| to != symbol));
            let moved = moved.filter_map(|symbol| knowledge.symbol_number(symbol));
            let Some(with_symbol) =
                moved.map(|symbol| knowledge.symbols().formulas(symbol)).min_by_key(|it| it.len())
            else {
                images.push((premise, trust));
                continue;
            };
            let shape = profiles.of(premise).shape;
            let alike = &profiles.shapes[shape as usize][..];
            let fits = |image: &&FormulaId| {
                goal.allowed.contains(image.index())
                    && profiles.of(**image).shape == shape
                    && with_symbol.binary_search(image).is_ok()
            };
            let shorter = if alike.len() < with_symbol.len() { alike } else { with_symbol };
            for &image in shorter.iter().filter(fits).take(MOST_IMAGES) {
                // A symbol that the renaming does not cover may change too, which lowers the confidence.
                let agreement =
                    symbols.iter().zip(symbols_of(image)).map(|(&from, to)| match image_of(from) {
                        Some(expected) if expected != to => 0.2,
                        None if from != to => 0.7,
                        _ => 1.0,
                    });
                images.push((image, trust * agreement.product::<f32>()));
            }
        }
    }
    images
}
