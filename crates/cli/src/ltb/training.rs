//! Known proofs, which are taught as the formulas that they name are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use premisa_scheduler::Session;
use premisa_tptp::{Error, KnownProof, NamedProofs, ProblemId, read_proofs, read_training};

pub struct Training {
    /// The files of known proofs from the command line that are yet to be read.
    given: Vec<PathBuf>,
    sources: Vec<Source>,
}

struct Source {
    path: PathBuf,
    proofs: NamedProofs,
    has_matched: bool,
}

impl Training {
    pub fn new(given: &[PathBuf]) -> Self {
        Self { given: given.to_vec(), sources: Vec::new() }
    }

    /// Reads the proofs that the command line names. Unlike missing training data, a missing file is an error.
    pub fn read_given(&mut self) -> Result<(), Error> {
        for path in self.given.drain(..) {
            self.sources.push(Source { proofs: read_proofs(&path)?, path, has_matched: false });
        }
        Ok(())
    }

    /// Reads as much of a batch's training data as the time allows, unless an earlier batch has.
    pub async fn read(&mut self, path: &Path, time: Duration) {
        if self.sources.iter().any(|source| source.path == path) {
            return;
        }
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let (start, source) = (std::time::Instant::now(), path.to_owned());
        // Reading on another thread keeps this one free to notice an interruption.
        std::thread::spawn(move || {
            drop(sender.send(read_training(&source, || start.elapsed() > time)))
        });
        let (proofs, errors) = receiver.await.expect("reading does not panic");
        warn_of(&errors);
        // One warning is enough for data that is missing.
        let has_matched = proofs.named().is_empty() && !errors.is_empty();
        self.sources.push(Source { path: path.to_owned(), proofs, has_matched });
    }

    /// Teaches each proof whose goal and premises have become known since the last call.
    pub fn teach(&mut self, session: &mut Session) {
        for source in &mut self.sources {
            let proofs = source.proofs.bind_with_statements(session.theory_mut());
            source.has_matched |= !proofs.is_empty();
            proofs.iter().for_each(|proof| session.learn(proof));
        }
    }

    pub fn warn_of_unmatched(&self) {
        for source in self.sources.iter().filter(|source| !source.has_matched) {
            tracing::warn!("{}: no proof in it matches the problems", source.path.display());
        }
    }
}

pub fn warn_of(errors: &[Error]) {
    match errors {
        [] => {}
        [error] => tracing::warn!("training data: {error}"),
        [more @ .., error] => tracing::warn!("training data: {error}, and {} more", more.len()),
    }
}

/// The premises of `solved` as a known proof of another variant, if that variant has premises of the same names.
pub fn carried_over(
    session: &Session,
    solved: ProblemId,
    sibling: ProblemId,
) -> Option<KnownProof> {
    let (theory, verdict) = (session.theory(), session.verdict(solved)?);
    let names = verdict.premise_units().iter().map(|&unit| (theory.name(unit), None));
    let mut premises: HashMap<_, _, rustc_hash::FxBuildHasher> = names.collect();
    for unit in theory.premises(sibling) {
        if let Some(formula) = premises.get_mut(theory.name(unit)) {
            *formula = Some(theory.unit(unit).formula);
        }
    }
    let goal = theory.goals(sibling).first().filter(|_| verdict.is_learnable())?;
    let premises = premises.into_values().collect::<Option<_>>()?;
    Some(KnownProof { goal: theory.unit(*goal).formula, premises })
}
