//! Known proofs: which premises proved which goal, by name.

mod bind;
mod files;
mod line;
mod solution;

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use rustc_hash::FxHashMap;

pub use self::bind::{KnownProof, NamedProofs};
use self::files::{Entry, visit_files};
use self::line::parse_line;
pub use self::line::{visit_rankings, write_proof_line};
use self::solution::{Goal, Listing};
use crate::error::Error;
use crate::names::parse_lines;
use crate::theory::Theory;
use crate::unit::Role;

/// How many files of training data may be read ahead.
const FILES_AHEAD: usize = 256;
/// How often the deadline is checked while a file is being read.
const DEADLINE_CHECK: Duration = Duration::from_millis(10);

/// A proof as a file gives it. Names are without TPTP's quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedProof {
    /// What was proved.
    pub goal: String,
    /// What it was proved from: each name once, and never the goal's.
    pub premises: Vec<String>,
    /// The problem that the proof's file is named after. It tells apart goals that share a name.
    problem: Option<String>,
    /// The goal as a TPTP unit, if the proof came with it.
    statement: Option<Vec<u8>>,
}

impl NamedProof {
    /// The proof of `goal` from `premises`.
    pub fn new(goal: String, premises: impl IntoIterator<Item = String>) -> Self {
        let premises: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> =
            premises.into_iter().filter(|premise| *premise != goal).collect();
        Self { goal, premises: premises.into_iter().collect(), problem: None, statement: None }
    }
}

/// Reads `goal:premise premise` lines, `proved_by(goal,[premise,...]).` lines, TSTP solutions or pruned problems,
/// from a file, a folder or a tar archive, gzipped or not. An archive is streamed, and nothing is written to disk.
pub fn read_proofs(path: &Path) -> Result<NamedProofs, Error> {
    let (mut found, mut includes) = (Found::default(), Theory::new());
    visit_files(path, |file| Found::in_file(file?, &mut includes).map(|more| found.add(more)))?;
    Ok(found.finish())
}

/// Like [`read_proofs`], for a competition's training data: a bad file is skipped, and reading stops as soon as
/// `is_late` returns `true`, even in the middle of a file. It returns the proofs that were read, and an error for each
/// part that was not.
pub fn read_training(path: &Path, is_late: impl Fn() -> bool) -> (NamedProofs, Vec<Error>) {
    let late = |path: &Path| Error::in_file(path, "there was no time to read all of it");
    let ((sender, receiver), root) = (sync_channel(FILES_AHEAD), path.to_owned());
    std::thread::spawn(move || {
        let mut includes = Theory::new();
        let ending = visit_files(&root, |file| {
            let found = file.and_then(|file| Found::in_file(file, &mut includes));
            sender.send(found).map_err(|_| late(&root))
        });
        ending.or_else(|error| sender.send(Err(error)))
    });
    let (mut found, mut errors) = (Found::default(), Vec::new());
    loop {
        match receiver.recv_timeout(DEADLINE_CHECK) {
            Err(RecvTimeoutError::Disconnected) => break,
            _ if is_late() => {
                errors.push(late(path));
                break;
            }
            Ok(Ok(more)) => found.add(more),
            Ok(Err(error)) => errors.push(error),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    (found.finish(), errors)
}

/// The proofs, solutions and conjectures that were found in one or more files.
#[derive(Default)]
struct Found {
    proofs: Vec<NamedProof>,
    /// Solutions, with their problems' names.
    solutions: Vec<(String, Listing)>,
    /// Problems that hold only the premises of a proof. They count as proofs only if there are no solutions at all,
    /// since the problems that come with solutions hold all their premises.
    pruned: Vec<NamedProof>,
    /// The conjectures of the problems that CASC delivers beside their solutions.
    conjectures: FxHashMap<String, Goal>,
}

impl Found {
    /// Reads one file. The files that pruned problems include are read into `includes`, so that each is read once.
    fn in_file(file: &mut Entry<'_>, includes: &mut Theory) -> Result<Self, Error> {
        let mut found = Self::default();
        if file.is_in("Axioms") {
            return Ok(found);
        }
        let (path, text) = (file.path(), file.read()?);
        let problem = problem_of(&path);
        if file.is_in("Problems") {
            found.conjectures.extend(solution::conjecture(&text).map(|goal| (problem, goal)));
            return Ok(found);
        }
        let listings = solution::scan(&text);
        if listings.is_empty() && !solution::is_prover_output(&text) {
            match parse_lines(&path, &text, parse_line) {
                Ok(proofs) => found.proofs = proofs,
                // A folder may also hold notes and licences.
                Err(_) if file.is_member() && path.extension().is_none_or(|it| it != "deps") => {}
                Err(error) => return Err(error),
            }
        }
        for listing in listings {
            let proof = if listing.is_derivation {
                found.solutions.push((problem.clone(), listing));
                continue;
            } else if listing.has_includes {
                pruned_problem(includes, &path, &text)?
            } else {
                listing.goal.map(|goal| NamedProof::new(goal.name, listing.premises))
            };
            found
                .pruned
                .extend(proof.map(|it| NamedProof { problem: Some(problem.clone()), ..it }));
        }
        Ok(found)
    }

    fn add(&mut self, more: Self) {
        self.proofs.extend(more.proofs);
        self.solutions.extend(more.solutions);
        self.pruned.extend(more.pruned);
        self.conjectures.extend(more.conjectures);
    }

    fn finish(mut self) -> NamedProofs {
        if self.solutions.is_empty() {
            self.proofs.append(&mut self.pruned);
        }
        for (problem, listing) in self.solutions {
            // The goal from the problem file is preferred, since a prover may have rewritten the one in the solution.
            let Some(goal) = self.conjectures.get(&problem).cloned().or(listing.goal) else {
                continue;
            };
            let proof = NamedProof::new(goal.name, listing.premises);
            self.proofs.push(NamedProof { problem: Some(problem), statement: goal.unit, ..proof });
        }
        NamedProofs::new(self.proofs)
    }
}

fn pruned_problem(
    theory: &mut Theory,
    path: &Path,
    text: &[u8],
) -> Result<Option<NamedProof>, Error> {
    let units = theory.parse_units(path, text)?;
    let theory = &*theory;
    let names = |has_role: fn(Role) -> bool| {
        let units = units.iter().filter(move |&&unit| has_role(theory.unit(unit).role));
        units.map(|&unit| theory.name(unit).to_owned())
    };
    Ok(names(Role::is_goal).next().map(|goal| NamedProof::new(goal, names(Role::is_premise))))
}

/// The problem that a file belongs to: `X` for `X.p`, `X.s`, `X.p.out` and `X.p/E.s`.
fn problem_of(path: &Path) -> String {
    let folder = path.parent().filter(|it| it.extension().is_some_and(|it| it == "p"));
    let stem = folder.unwrap_or(path).file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".p").unwrap_or(&stem).to_owned()
}
