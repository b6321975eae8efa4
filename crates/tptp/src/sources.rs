//! Reads files and expands their includes. Each file is read once, and expands to ranges of units.
//!
//! A link to a file behaves as a copy of it would: its includes are looked for beside the link.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Error;
use crate::limits::{MAX_FILE_BYTES, MAX_INCLUDE_DEPTH};
use crate::parser::{self, Include, Tables};
use crate::unit::Unit;

/// The units of a file and of what it includes, in order and each once.
pub(crate) type Expansion = Arc<[Range<u32>]>;

#[derive(Clone, Default)]
pub(crate) struct Sources {
    pub tables: Tables,
    pub units: Vec<Unit>,
    pub paths: Vec<PathBuf>,
    /// Where includes are looked for after the including file's folder, and before `$TPTP`.
    include_roots: Vec<PathBuf>,
    by_identity: FxHashMap<PathBuf, Result<Expansion, Error>>,
    /// The included files that include nothing themselves, by their real paths. Such a file means the same through
    /// every link, so it is read once even if each problem has a link of its own.
    self_contained: FxHashMap<PathBuf, Expansion>,
    includes_seen: usize,
    /// Spares the file system when thousands of problems name the same includes.
    by_include: FxHashMap<PathBuf, Expansion>,
    /// The files being expanded, outermost first.
    open: Vec<PathBuf>,
}

/// The bytes of a file that is within [`MAX_FILE_BYTES`].
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    File::open(path)
        .and_then(|file| read_within_limit(&file, file.metadata()?.len()))
        .map_err(|error| Error::in_file(path, error))
}

/// Reads at most [`MAX_FILE_BYTES`]. `size` is the size that the file system or an archive states. It is only a hint,
/// since a pipe states 0.
pub(crate) fn read_within_limit(file: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    if size <= MAX_FILE_BYTES {
        text.reserve_exact(size as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut text)?;
    }
    if size.max(text.len() as u64) > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("a file may have at most {MAX_FILE_BYTES} bytes")));
    }
    Ok(text)
}

impl Sources {
    pub fn add_include_root(&mut self, root: PathBuf) {
        self.include_roots.push(root);
    }

    pub fn expand_file(&mut self, path: &Path) -> Result<Expansion, Error> {
        let identity = file_identity(path);
        if let Some(known) = self.by_identity.get(&identity) {
            return known.clone();
        }
        self.open.push(identity.clone());
        let expansion = read_file(path).and_then(|text| self.expand_text(path, &text));
        self.open.pop();
        self.by_identity.insert(identity, expansion.clone());
        expansion
    }

    pub fn expand_text(&mut self, path: &Path, text: &[u8]) -> Result<Expansion, Error> {
        let statements = parser::parse(text, self.paths.len() as u32, &mut self.tables)
            .map_err(|fault| Error::at(path, text, fault.span, fault.message))?;
        self.paths.push(path.to_owned());
        let first = self.units.len() as u32;
        self.units.extend(statements.units);
        let (mut next, end) = (first, self.units.len() as u32);
        let mut ranges = Vec::new();
        self.includes_seen += statements.includes.len();
        for include in &statements.includes {
            let position = first + include.position as u32;
            ranges.push(std::mem::replace(&mut next, position)..position);
            let fault = |message: String| Error::at(path, text, include.span.clone(), message);
            let included = self.expand_include(path, include, &fault)?;
            match &include.selection {
                Some(names) => ranges.extend(self.select(&included, names).map_err(fault)?),
                None => ranges.extend(included.iter().cloned()),
            }
        }
        ranges.push(next..end);
        Ok(without_repeats(ranges))
    }

    fn expand_include(
        &mut self,
        includer: &Path,
        include: &Include,
        fault: &impl Fn(String) -> Error,
    ) -> Result<Expansion, Error> {
        let beside = includer.with_file_name("").join(&include.file);
        if let Some(known) = self.by_include.get(&beside) {
            return Ok(known.clone());
        }
        let roots =
            self.include_roots.iter().cloned().chain(std::env::var_os("TPTP").map(PathBuf::from));
        let candidates: Vec<_> = [beside.clone()]
            .into_iter()
            .chain(roots.map(|root| root.join(&include.file)))
            .collect();
        let path = candidates.iter().find(|path| path.is_file()).ok_or_else(|| {
            let tried: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
            fault(format!(
                "the included file is not at {} ($TPTP can name its root)",
                tried.join(" or ")
            ))
        })?;
        if self.open.contains(&file_identity(path)) {
            return Err(fault(format!(
                "include cycle: {} includes itself through this line",
                path.display()
            )));
        }
        if self.open.len() >= MAX_INCLUDE_DEPTH {
            return Err(fault(format!("includes may be nested at most {MAX_INCLUDE_DEPTH} deep")));
        }
        let (real_path, includes_before) = (real_path(path), self.includes_seen);
        let is_new = !self.by_identity.contains_key(&file_identity(path));
        let expansion = match self.self_contained.get(&real_path) {
            Some(known) => known.clone(),
            None => self.expand_file(path)?,
        };
        if is_new && self.includes_seen == includes_before {
            self.self_contained.insert(real_path, expansion.clone());
        }
        self.by_include.insert(beside, expansion.clone());
        Ok(expansion)
    }

    /// The named units and all type declarations. Without the declarations, the formulas would change their meaning.
    fn select(&self, included: &Expansion, names: &[String]) -> Result<Vec<Range<u32>>, String> {
        let mut found: FxHashMap<&str, Option<_>> =
            names.iter().map(|name| (name.as_str(), None)).collect();
        let mut selected = Vec::new();
        for index in included.iter().cloned().flatten() {
            let unit = self.units[index as usize];
            let name = &*self.tables.names[unit.name as usize];
            if let Some(meaning) = found.get_mut(name) {
                if meaning.replace(unit.formula).is_some_and(|earlier| earlier != unit.formula) {
                    return Err(format!("the included file has different formulas named `{name}`"));
                }
            } else if unit.role != crate::Role::Type {
                continue;
            }
            selected.push(index..index + 1);
        }
        match names.iter().find(|name| found[name.as_str()].is_none()) {
            Some(missing) => Err(format!("the included file has no formula named `{missing}`")),
            None => Ok(selected),
        }
    }
}

/// Keeps only the first occurrence of each unit.
pub(crate) fn without_repeats(mut ranges: Vec<Range<u32>>) -> Expansion {
    let mut seen = FxHashSet::default();
    ranges.retain(|range| !range.is_empty() && seen.insert(range.clone()));
    let mut sorted = ranges.clone();
    sorted.sort_unstable_by_key(|range| range.start);
    if sorted.is_sorted_by(|first, second| first.end <= second.start) {
        return ranges.into();
    }
    // Only selections make ranges overlap.
    let mut seen = FxHashSet::default();
    ranges_of(ranges.into_iter().flatten().filter(|&unit| seen.insert(unit)))
}

/// These units in this order, in as few ranges as possible.
pub(crate) fn ranges_of(units: impl Iterator<Item = u32>) -> Expansion {
    let units = Vec::from_iter(units);
    let runs = units.chunk_by(|unit, next| unit + 1 == *next);
    runs.map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

/// How many units there are.
pub(crate) fn length(expansion: &Expansion) -> usize {
    expansion.iter().map(ExactSizeIterator::len).sum()
}

/// What two paths have in common exactly if they name the same TPTP file: the real path of the folder, and the name
/// in it. Two links to one file are different files, since each finds its includes in its own folder.
pub fn file_identity(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) => real_path(&Path::new(".").join(path.with_file_name(""))).join(name),
        None => real_path(path),
    }
}

/// Pipes have no real path, and a missing file is reported when it is read.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
