//! The files of the output folder.
//!
//! premisa replaces or removes only what it wrote itself, and it knows its own files by their content. Each file is
//! replaced in one step, so a reader never sees half of one.

mod proof_files;
mod signature;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) use self::proof_files::{ProofFiles, has_proof_files, safe_stem};
pub use self::signature::{finder_named_in, is_unedited};
use crate::error::{Result, StoreError};
use crate::records::ProblemResult;
use crate::summary::Summary;

/// One line for each problem.
pub const RESULTS: &str = "results.jsonl";
/// Counts, times and versions.
pub const SUMMARY: &str = "summary.json";
/// The page for a reader.
pub const REPORT: &str = "report.html";
/// The store, unless the user names another.
pub const STORE: &str = "store.db";
/// The folder of proof files.
pub const PROOFS: &str = "proofs";
/// The folder of the derivations that were rejected.
pub const REJECTED: &str = "rejected";
/// A file's name while the run that holds the folder is writing it.
pub const DRAFT: &str = ".premisa-draft";

/// Writes `content` to the file `draft`, and then gives that the name `path`.
pub fn replace_file(path: &Path, draft: &Path, content: &[u8]) -> Result<()> {
    replace_file_with(path, draft, |file| file.write_all(content))
}

/// Lets `fill` write the file `draft`, and then gives that the name `path`.
pub fn replace_file_with(
    path: &Path,
    draft: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let replace = || {
        let mut file = BufWriter::with_capacity(1 << 16, File::create(draft)?);
        fill(&mut file)?;
        file.flush()?;
        fs::rename(draft, path)
    };
    replace().map_err(|error| {
        let _ = fs::remove_file(draft);
        StoreError::writing(path)(error)
    })
}

/// Fails if there is a file at `path`, and `is_ours` does not hold of its first kilobyte.
pub fn check_replaceable(path: &Path, is_ours: impl FnOnce(&str) -> bool) -> Result<()> {
    check_file(path, |file| {
        let mut start = Vec::new();
        file.take(1024).read_to_end(&mut start).is_ok() && is_ours(&String::from_utf8_lossy(&start))
    })
}

fn check_file(path: &Path, is_ours: impl FnOnce(BufReader<File>) -> bool) -> Result<()> {
    let is_replaceable =
        |mut file: BufReader<File>| file.fill_buf().is_ok_and(is_blank) || is_ours(file);
    // Opening a pipe would wait for its writer.
    if path.symlink_metadata().is_err()
        || path.is_file() && File::open(path).map(BufReader::new).is_ok_and(is_replaceable)
    {
        return Ok(());
    }
    Err(StoreError::UsersFile { path: path.to_owned() })
}

/// A power cut can leave a file empty or full of zeros. Replacing such a file loses nothing.
fn is_blank(content: &[u8]) -> bool {
    content.iter().all(|&byte| byte == 0)
}

/// Fails if a run would replace one of the user's own files in the folder `out`.
pub(crate) fn check_ownership(out: &Path) -> Result<()> {
    check_file(&out.join(SUMMARY), |_| read_summary(out).is_some())?;
    check_file(&out.join(RESULTS), |file| {
        let is_result =
            |line: String| serde_json::from_str::<ProblemResult>(without_bom(&line)).is_ok();
        file.lines().next().is_some_and(|line| line.is_ok_and(is_result))
    })?;
    check_report(out)?;
    let proofs = out.join(PROOFS);
    match proofs.symlink_metadata().is_ok() && !proofs.is_dir() {
        true => Err(StoreError::UsersFile { path: proofs }),
        false => Ok(()),
    }
}

/// Fails if the folder has a `report.html` of the user's.
pub fn check_report(out: &Path) -> Result<()> {
    check_replaceable(&out.join(REPORT), |start| start.contains("<title>premisa: "))
}

/// The summary in the folder `out`, if it has one that premisa wrote.
pub fn read_summary(out: &Path) -> Option<Summary> {
    let text = fs::read_to_string(out.join(SUMMARY)).ok()?;
    let summary: serde_json::Value = serde_json::from_str(without_bom(&text)).ok()?;
    let keys = ["version", "run", "problems", "proved", "statuses"];
    keys.iter()
        .all(|key| summary.get(key).is_some())
        .then(|| serde_json::from_value(summary).ok())?
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Makes a new file in `folder`, named `stem` and `ending`, with a number between them if that name is taken.
pub(crate) fn create_numbered(
    folder: &Path,
    stem: &str,
    ending: &str,
    content: &[u8],
) -> io::Result<PathBuf> {
    let names = (2..).map(|copy| format!("{stem}~{copy}{ending}"));
    let mut paths = [format!("{stem}{ending}")].into_iter().chain(names).map(|it| folder.join(it));
    loop {
        let path = paths.next().expect("the names do not end");
        match File::create_new(&path) {
            Ok(mut file) => {
                return file.write_all(content).and_then(|()| file.sync_all()).map(|()| path);
            }
            Err(_) if fs::read(&path).is_ok_and(|known| known == content) => return Ok(path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
}
