//! Names, writes and removes the files in `proofs/`.
//!
//! The store records which file each problem was given. A file is removed only if it is recorded there, is unedited,
//! and belongs to a problem that this run has examined. So the store still has the proof of any file that goes.

use std::fs;
use std::path::{Path, PathBuf};

use premisa_proof::{one_line, problem_named_in};
use premisa_tptp::{ProblemId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::{is_signed, is_unedited, sign, with_finder};
use super::{DRAFT, PROOFS, RESULTS, create_numbered, is_blank, replace_file};
use crate::database::Database;
use crate::error::{Result, StoreError};
use crate::records::ProblemResult;

const STEM_BYTES: usize = 120;

/// The proof files of one input. A file is known by its path from the output folder, and a problem by its key.
pub(crate) struct ProofFiles {
    out: PathBuf,
    recorded: FxHashMap<String, String>,
    /// The keys whose files the store has yet to record.
    uncommitted: Vec<String>,
    /// The files of other inputs that share the folder.
    of_others: FxHashSet<String>,
    /// The files of this run's proofs, in lower case, since some file systems ignore case.
    claimed: FxHashSet<String>,
    /// How many names have been tried with each stem.
    stems: FxHashMap<String, u32>,
    /// The files that the last `results.jsonl` names, once they are needed.
    listed: Option<FxHashSet<String>>,
}

/// The problem that a proof file is for.
#[derive(Clone, Copy)]
struct Subject<'a> {
    name: &'a str,
    is_file: bool,
}

impl Subject<'_> {
    /// Whether the text says that it proves this problem. A problem file may be reached by several paths.
    fn is_named_in(self, text: &str) -> bool {
        let real = |path: &str| Path::new(path).canonicalize().ok();
        problem_named_in(text).is_some_and(|named| {
            named == one_line(self.name).trim_end()
                || self.is_file && real(named).is_some_and(|it| Some(it) == real(self.name))
        })
    }
}

impl ProofFiles {
    pub fn read(database: &Database, input: i64, out: &Path) -> Result<Self> {
        let recorded =
            database.rows("SELECT key, file FROM proof_files WHERE input = ?", [input])?;
        let query = "SELECT file FROM proof_files WHERE input != ?1
                     EXCEPT SELECT file FROM proof_files WHERE input = ?1";
        let mut of_others = FxHashSet::from_iter(database.column::<String>(query, [input])?);
        if !of_others.is_empty() {
            of_others = files_in(out).filter(|file| of_others.contains(file)).collect();
        }
        Ok(Self {
            out: out.to_owned(),
            recorded: recorded.into_iter().collect(),
            uncommitted: Vec::new(),
            of_others,
            claimed: FxHashSet::default(),
            stems: FxHashMap::default(),
            listed: None,
        })
    }

    pub fn out(&self) -> &Path {
        &self.out
    }

    /// The files in this folder that belong to other inputs, sorted.
    pub fn of_others(&self) -> Vec<String> {
        let mut files = Vec::from_iter(self.of_others.iter().cloned());
        files.sort_unstable();
        files
    }

    /// Gives a problem a file of its own for this run: the one that it had, or else one that is free.
    pub fn claim(&mut self, key: &str, theory: &Theory, problem: ProblemId) -> String {
        let is_file = theory.problem_file(problem).is_some();
        let subject = Subject { name: theory.problem_name(problem), is_file };
        let former = self.recorded.get(key).cloned();
        if let Some(former) = former.filter(|file| self.try_claim(file, subject, true)) {
            return former;
        }
        let stem = safe_stem(theory.short_name(problem));
        let mut copy = self.stems.get(&stem).copied().unwrap_or(0);
        loop {
            copy += 1;
            let file = match copy {
                1 if !stem.is_empty() => format!("{PROOFS}/{stem}.tstp"),
                _ => format!("{PROOFS}/{stem}~{copy}.tstp"),
            };
            if !self.of_others.contains(&file) && self.try_claim(&file, subject, false) {
                // The first names are tried again, since one may hold the next problem under another path.
                self.stems.insert(stem, if copy > 16 { copy } else { 0 });
                self.recorded.insert(key.to_owned(), file.clone());
                self.uncommitted.push(key.to_owned());
                return file;
            }
        }
    }

    /// Gives up the file of a proof that has been withdrawn, so that it counts as stale.
    pub fn release(&mut self, file: &str) {
        self.claimed.remove(&file.to_lowercase());
    }

    fn try_claim(&mut self, file: &str, subject: Subject<'_>, is_recorded: bool) -> bool {
        let (path, folded) = (self.out.join(file), file.to_lowercase());
        if self.claimed.contains(&folded) {
            return false;
        }
        let is_available = path.symlink_metadata().is_err()
            || self.text_of(file).is_some_and(|text| match is_unedited(file, &text) {
                true => subject.is_named_in(&text),
                false if is_blank(text.as_bytes()) => true,
                // An edited or damaged file of ours is set aside when the proof is written.
                false => is_recorded && (is_signed(&text) || self.is_listed(file)),
            });
        is_available && self.claimed.insert(folded)
    }

    /// The text of a plain file. A link is the user's.
    fn text_of(&self, file: &str) -> Option<String> {
        let path = self.out.join(file);
        let bytes = path.symlink_metadata().ok()?.is_file().then(|| fs::read(path).ok())??;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn is_listed(&mut self, file: &str) -> bool {
        let read = || {
            let lines = fs::read_to_string(self.out.join(RESULTS)).unwrap_or_default();
            let proof = |line| serde_json::from_str::<ProblemResult>(line).ok()?.proof;
            lines.lines().filter_map(proof).collect()
        };
        self.listed.get_or_insert_with(read).contains(file)
    }

    /// Writes a claimed file, unless it is right already, as most are from one night to the next.
    pub fn write(&self, file: &str, proof: &str, prover: &str) -> Result<()> {
        let proof = &with_finder(proof, prover);
        let (content, path, folder) =
            (sign(file, proof), self.out.join(file), self.out.join(PROOFS));
        match self.text_of(file) {
            Some(known) if known == content => return Ok(()),
            Some(known) if !is_unedited(file, &known) && !is_blank(known.as_bytes()) => {
                let copy = fs::read(&path)
                    .and_then(|bytes| create_numbered(&self.out, file, ".edited", &bytes))
                    .map_err(StoreError::writing(&path))?;
                tracing::warn!("{} was edited, and is kept as {}", path.display(), copy.display());
            }
            Some(_) => {}
            None => fs::create_dir_all(&folder).map_err(StoreError::writing(&folder))?,
        }
        replace_file(&path, &self.out.join(DRAFT), content.as_bytes())
    }

    /// Removes the unedited files that this run has not claimed, of the problems for whose key `is_examined` holds.
    pub fn remove_stale(&self, is_examined: impl Fn(&str) -> bool) -> Result<()> {
        for (key, file) in &self.recorded {
            // The key of a repeated name has a number after it.
            let names = [&**key, key.rsplit_once('\n').map_or(&**key, |it| it.0)];
            let is_stale = |text: String| {
                is_unedited(file, &text)
                    && names.iter().any(|name| Subject { name, is_file: false }.is_named_in(&text))
            };
            if !self.claimed.contains(&file.to_lowercase())
                && is_examined(key)
                && self.text_of(file).is_some_and(is_stale)
            {
                let path = self.out.join(file);
                fs::remove_file(&path).map_err(StoreError::writing(&path))?;
            }
        }
        Ok(())
    }

    pub fn record(&self, database: &Database, input: i64) -> Result<()> {
        let statement = "REPLACE INTO proof_files VALUES (?, ?, ?)";
        let record = |key| database.execute(statement, (input, key, &self.recorded[key]));
        self.uncommitted.iter().try_for_each(record)
    }

    pub fn note_committed(&mut self) {
        self.uncommitted.clear();
    }
}

/// A name as part of a file name. Nothing in it can lead out of a folder.
pub(crate) fn safe_stem(name: &str) -> String {
    let safe = |(place, letter): (usize, char)| {
        let is_plain = letter.is_alphanumeric() || place > 0 && "+-.^".contains(letter);
        if is_plain { letter } else { '_' }
    };
    name[..name.floor_char_boundary(STEM_BYTES)].char_indices().map(safe).collect()
}

fn files_in(out: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(out.join(PROOFS)).into_iter().flatten().flatten();
    entries.map(|entry| format!("{PROOFS}/{}", entry.file_name().display()))
}

/// Whether the folder has a proof file that a run wrote there.
pub(crate) fn has_proof_files(out: &Path) -> bool {
    files_in(out).any(|file| {
        let path = out.join(&file);
        path.is_file() && fs::read_to_string(path).is_ok_and(|text| is_unedited(&file, &text))
    })
}
