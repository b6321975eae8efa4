//! A technique is a small state machine from finished attempts to further attempts.
//!
//! To add one, implement [`Technique`] in a new file and list it in [`configured`].

mod confirmation;
mod consistency;
mod countermodels;
mod interface;
mod minimisation;
mod reconstruction;
mod reproof;
mod step_check;

pub(crate) use self::interface::Technique;
use crate::config::Search;

/// The techniques of a run, in the order in which they review each finished attempt.
pub(crate) fn configured(search: &Search) -> Vec<Box<dyn Technique>> {
    let all: [(bool, Box<dyn Technique>); _] = [
        (true, Box::new(reconstruction::Reconstruction::default())),
        (true, Box::new(step_check::StepCheck)),
        (true, Box::new(reproof::Reproof::default())),
        (true, Box::new(confirmation::Confirmation::default())),
        (search.models, Box::new(countermodels::Countermodels)),
        (search.minimise, Box::new(minimisation::Minimisation)),
        (true, Box::new(consistency::Consistency::default())),
    ];
    all.into_iter().filter_map(|(is_on, technique)| is_on.then_some(technique)).collect()
}
