//! The files of the output folder. Each is replaced in one step, so a reader never sees half of one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::LedgerError;

/// One line for each problem.
pub const RESULTS: &str = "results.jsonl";
/// Counts, times and versions.
pub const SUMMARY: &str = "summary.json";
/// The store, unless the user names another.
pub const STORE: &str = "store.db";
/// The folder of proof files.
pub const PROOFS: &str = "proofs";

/// Ends each proof file. No file without it is ever removed.
const SIGNATURE: &str =
    "% Written by premisa, which replaces or removes this file when the input changes.\n";
const STEM_BYTES: usize = 120;

pub(super) struct Folder {
    pub root: PathBuf,
    /// How many proofs have each stem. Some file systems ignore case, so this does too.
    stems: FxHashMap<String, u32>,
}

/// Writes `content` to the file `draft`, and then gives that the name `path`.
pub fn replace_file(path: &Path, draft: &Path, content: &[u8]) -> Result<(), LedgerError> {
    replace_file_with(path, draft, |file| file.write_all(content))
}

/// Lets `fill` write the file `draft`, and then gives that the name `path`.
pub fn replace_file_with(
    path: &Path,
    draft: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), LedgerError> {
    let replace = || {
        let mut file = BufWriter::with_capacity(1 << 16, File::create(draft)?);
        fill(&mut file)?;
        file.flush()?;
        fs::rename(draft, path)
    };
    replace().map_err(|error| {
        let _ = fs::remove_file(draft);
        LedgerError::writing(path)(error)
    })
}

impl Folder {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), stems: FxHashMap::default() }
    }

    pub fn write(
        &self,
        file: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), LedgerError> {
        replace_file_with(&self.root.join(file), &self.root.join(".draft"), fill)
    }

    /// A file of its own for a problem's proof. Nothing in a name can lead out of the folder.
    pub fn name_proof(&mut self, problem: &str, is_in_library: bool) -> String {
        let file = Path::new(problem).file_name().and_then(|file| file.to_str());
        let name = file.filter(|_| !is_in_library).map_or(problem, |it| it.trim_end_matches(".p"));
        let is_plain = |(place, letter): (usize, char)| {
            letter.is_alphanumeric() || place > 0 && "+-.^".contains(letter)
        };
        let stem: String = (name[..name.floor_char_boundary(STEM_BYTES)].char_indices())
            .map(|it| if is_plain(it) { it.1 } else { '_' })
            .collect();
        let copies = self.stems.entry(stem.to_lowercase()).or_default();
        *copies += 1;
        match *copies {
            1 if !stem.is_empty() => format!("{PROOFS}/{stem}.tstp"),
            copy => format!("{PROOFS}/{stem}~{copy}.tstp"),
        }
    }

    /// Leaves a file alone if it is right already, as most are from one night to the next.
    pub fn write_proof(&self, file: &str, proof: &str) -> Result<(), LedgerError> {
        let (content, folder) = ([proof, SIGNATURE].concat(), self.root.join(PROOFS));
        if fs::read(self.root.join(file)).is_ok_and(|known| known == content.as_bytes()) {
            return Ok(());
        }
        if !folder.is_dir() {
            fs::create_dir(&folder).map_err(LedgerError::writing(&folder))?;
        }
        self.write(file, |out| out.write_all(content.as_bytes()))
    }

    /// Removes the proof files that earlier runs wrote, and that are not among `current`.
    pub fn sweep(&self, current: &FxHashSet<&str>) -> Result<(), LedgerError> {
        for file in fs::read_dir(self.root.join(PROOFS)).into_iter().flatten().flatten() {
            let (name, path) = (format!("{PROOFS}/{}", file.file_name().display()), file.path());
            if name.ends_with(".tstp")
                && !current.contains(&*name)
                && fs::read(&path).is_ok_and(|text| text.ends_with(SIGNATURE.as_bytes()))
            {
                fs::remove_file(&path).map_err(LedgerError::writing(&path))?;
            }
        }
        Ok(())
    }
}
