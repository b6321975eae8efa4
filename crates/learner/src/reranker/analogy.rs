//! Analogy: a proved twin has the goal's shape, so its symbols map to the goal's, and its premises map with them.

use premisa_tptp::{FormulaId, Symbol};

use super::profile::{Profiles, shape_of};
use crate::goal::{Goal, Ranking, best_of};

const MOST_TWINS: usize = 4;
/// The most formulas that are tried as the image of one premise.
const MOST_IMAGES: usize = 24;

/// The images of the premises of the goal's nearest proved twins, each with a confidence of at most 1.
pub(super) fn analogous_premises(goal: &Goal, profiles: &Profiles) -> Ranking {
    let &[formula] = goal.formulas else { return Vec::new() };
    let knowledge = goal.knowledge;
    let symbols_of = |formula| shape_of(knowledge.outline(formula)).1;
    let twins = profiles.shapes[profiles.of(formula).shape as usize].iter();
    let twins = twins.filter(|&&twin| !goal.proofs_of(twin).is_empty());
    let twins = best_of(twins.map(|&twin| (twin, goal.similarities()[twin.index()])), MOST_TWINS);
    let goal_symbols = symbols_of(formula);
    let mut images = Vec::new();
    for (place, &(twin, _)) in twins.iter().enumerate() {
        let mapping: Vec<(Symbol, Symbol)> =
            symbols_of(twin).into_iter().zip(goal_symbols.clone()).collect();
        let image_of = |symbol| mapping.iter().find(|pair| pair.0 == symbol).map(|pair| pair.1);
        let trust = 1.0 / (1.0 + 0.5 * place as f32);
        for &premise in goal.proofs_of(twin).iter().flatten() {
            let symbols = symbols_of(premise);
            let moved =
                symbols.iter().filter_map(|&symbol| image_of(symbol).filter(|&to| to != symbol));
            let moved = moved.filter_map(|symbol| knowledge.symbol_number(symbol));
            let Some(hosts) =
                moved.map(|symbol| knowledge.symbols().formulas(symbol)).min_by_key(|it| it.len())
            else {
                images.push((premise, trust));
                continue;
            };
            let shape = profiles.of(premise).shape;
            let alike = &profiles.shapes[shape as usize][..];
            let fits = |image: &&FormulaId| {
                goal.candidates.contains(image.index())
                    && profiles.of(**image).shape == shape
                    && hosts.binary_search(image).is_ok()
            };
            let shorter = if alike.len() < hosts.len() { alike } else { hosts };
            for &image in shorter.iter().filter(fits).take(MOST_IMAGES) {
                // A symbol that the mapping leaves open may change too, at a price.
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
