//! `--ranker file:PATH`: rankings as `goal:premise premise` lines, best first.

use std::path::Path;

use premisa_learner::Ranking;
use premisa_tptp::{ProblemId, Theory, visit_rankings};
use rustc_hash::FxHashMap;

use super::names::{Names, Premise};

/// The rankings of the `wanted` problems. Lines about other goals are passed over.
pub fn read(
    path: &Path,
    theory: &Theory,
    names: &Names,
    wanted: &[ProblemId],
) -> Result<FxHashMap<ProblemId, Ranking>, String> {
    let mut by_name = FxHashMap::<&str, Vec<ProblemId>>::default();
    for &problem in wanted {
        let goals = theory.goals(problem).iter().map(|&goal| theory.name(goal));
        for name in goals.chain([theory.problem_name(problem), theory.short_name(problem)]) {
            let problems = by_name.entry(name).or_default();
            problems.extend((problems.last() != Some(&problem)).then_some(problem));
        }
    }
    let mut rankings = FxHashMap::<ProblemId, Ranking>::default();
    let read = visit_rankings(path, |goal, file, premises| {
        let mut problems = by_name.get(goal).cloned().unwrap_or_default();
        problems.retain(|&it| file.is_none_or(|file| file == theory.short_name(it)));
        let problem = match problems[..] {
            [] => return Ok(()),
            [problem] => problem,
            _ => return Err(format!("several goals are named `{goal}`: name the problem's file")),
        };
        let premises = premises.into_iter().map(Premise::Name);
        let ranking = names.ranking(theory, (problem, &theory.allowed(problem)), premises, &[])?;
        rankings.entry(problem).or_default().extend(ranking);
        Ok(())
    });
    read.map_err(|error| error.to_string())?;
    let unranked = Vec::from_iter(wanted.iter().filter(|it| !rankings.contains_key(it)));
    if rankings.is_empty() {
        return Err("no line of it names one of the goals".into());
    } else if let Some(&&first) = unranked.first() {
        let (path, count, first) = (path.display(), unranked.len(), theory.problem_name(first));
        tracing::warn!(
            "{path}: goals without a line get an empty ranking: {count}, such as {first}"
        );
    }
    Ok(rankings)
}
