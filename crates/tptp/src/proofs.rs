//! Known proofs: which premises proved which goal, by name.

mod bind;
mod files;
mod solution;

use std::path::Path;

pub use self::bind::{KnownProof, NamedProofs};
use self::files::visit_files;
use crate::corpus::Corpus;
use crate::error::Error;
use crate::names::{parse_lines, split_name};

/// A proof as a file gives it. Names are without TPTP's quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedProof {
    /// What was proved.
    pub goal: String,
    /// What it was proved from: each name once, and never the goal's.
    pub premises: Vec<String>,
    /// The problem that the proof's file is named after. It tells apart goals that share a name.
    problem: Option<String>,
}

impl NamedProof {
    /// The proof of `goal` from `premises`.
    pub fn new(goal: String, premises: impl IntoIterator<Item = String>) -> Self {
        let premises: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> =
            premises.into_iter().filter(|premise| *premise != goal).collect();
        Self { goal, premises: premises.into_iter().collect(), problem: None }
    }
}

/// Reads `goal:premise premise` lines, `proved_by(goal,[premise,...]).` lines, TSTP solutions or pruned problems,
/// from a file, a folder or a gzipped tar archive. An archive is streamed, and nothing is written to disk.
pub fn read_proofs(path: &Path) -> Result<NamedProofs, Error> {
    let mut reader = Reader::default();
    visit_files(path, |file| {
        if file.is_in("Problems") || file.is_in("Axioms") {
            // CASC delivers the unpruned problems beside their solutions.
            return Ok(());
        }
        let text = file.read()?;
        reader.add(&file.path(), &text, file.is_member())
    })?;
    Ok(NamedProofs::new(if reader.proofs.is_empty() { reader.pruned } else { reader.proofs }))
}

#[derive(Default)]
struct Reader {
    proofs: Vec<NamedProof>,
    /// Problems count as proofs only where there is nothing else: beside solutions, they are not pruned.
    pruned: Vec<NamedProof>,
    with_includes: Corpus,
}

impl Reader {
    fn add(&mut self, path: &Path, text: &[u8], is_member: bool) -> Result<(), Error> {
        let scanned = solution::scan(text);
        if scanned.is_empty() && !solution::is_prover_output(text) {
            match parse_lines(path, text, parse_line) {
                Ok(proofs) => self.proofs.extend(proofs),
                // A folder may also hold notes and licences.
                Err(_) if is_member && path.extension().is_none_or(|it| it != "deps") => {}
                Err(error) => return Err(error),
            }
        }
        for listing in scanned {
            let proof = match listing.has_includes && !listing.is_derivation {
                true => self.pruned_problem(path, text)?,
                false => listing.proof(),
            };
            let found = if listing.is_derivation { &mut self.proofs } else { &mut self.pruned };
            found
                .extend(proof.map(|proof| NamedProof { problem: Some(problem_of(path)), ..proof }));
        }
        Ok(())
    }

    fn pruned_problem(&mut self, path: &Path, text: &[u8]) -> Result<Option<NamedProof>, Error> {
        let corpus = &mut self.with_includes;
        let problem = corpus.load_query(path, text)?;
        let name = |unit| corpus.name(unit).to_owned();
        let goal = corpus.goals(problem).first();
        Ok(goal.map(|&goal| NamedProof::new(name(goal), corpus.premises(problem).map(name))))
    }
}

/// The problem that a file belongs to: `X` for `X.p`, `X+1.p`, `X.s` and `X+1.p/E.s`.
fn problem_of(path: &Path) -> String {
    let folder = path.parent().filter(|it| it.extension().is_some_and(|it| it == "p"));
    let stem = folder.unwrap_or(path).file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.strip_suffix(".p").unwrap_or(&stem);
    // `_1` is left on, since ordinary names end like that too.
    let without_digits = stem.trim_end_matches(|it: char| it.is_ascii_digit());
    without_digits.strip_suffix(['+', '^']).unwrap_or(stem).to_owned()
}

fn parse_line(line: &str) -> Result<NamedProof, &'static str> {
    const EXPECTED: &str = "expected `goal:premise premise` or `proved_by(goal,[premise,...]).`";
    let after = |text, sign| str::strip_prefix(text, sign).map(str::trim_start).ok_or(EXPECTED);
    let mut premises = Vec::new();
    let Ok(arguments) = after(line, "proved_by(") else {
        let (goal, rest) = split_name(line, &[':'])?;
        let mut rest = after(rest, ":")?;
        while !rest.is_empty() {
            let premise;
            (premise, rest) = split_name(rest, &[])?;
            premises.push(premise);
        }
        return Ok(NamedProof::new(goal, premises));
    };
    let (goal, rest) = split_name(arguments, &[','])?;
    let mut rest = after(after(rest, ",")?, "[")?;
    while !rest.starts_with(']') {
        let premise;
        let next = if premises.is_empty() { rest } else { after(rest, ",")? };
        (premise, rest) = split_name(next, &[',', ']'])?;
        premises.push(premise);
    }
    let rest = after(after(after(rest, "]")?, ")")?, ".")?;
    if rest.is_empty() || rest.starts_with('%') {
        Ok(NamedProof::new(goal, premises))
    } else {
        Err(EXPECTED)
    }
}
