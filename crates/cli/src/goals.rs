//! Lists of wanted goals, and warnings of names that match nothing.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use indexmap::IndexMap;
use premisa_tptp::read_names;

/// A warning about unknown names lists this many of them.
const SHOWN_NAMES: usize = 5;

/// The names in a file, each with whether it has been found.
pub struct GoalList {
    path: PathBuf,
    names: IndexMap<String, bool>,
}

impl GoalList {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let names = read_names(path)?.into_iter().map(|name| (name, false)).collect();
        Ok(Self { path: path.to_owned(), names })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// Whether it lists one of the names that a goal goes by. All of them count as found.
    pub fn has_any<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> bool {
        let find = |name| self.names.get_mut(name).map(|is_found| *is_found = true);
        names.into_iter().filter_map(find).count() > 0
    }

    /// Warns of the names that were not found, and fails if none was. `wanted` is what they should name.
    pub fn finish(self, wanted: &str) -> anyhow::Result<()> {
        let unknown: Vec<_> = self.names().filter(|&name| !self.names[name]).collect();
        warn_of_unknown_names(&self.path, &unknown);
        ensure!(unknown.len() < self.names.len(), "{}: it names no {wanted}", self.path.display());
        Ok(())
    }
}

/// A file goes by its path, and by its name with or without the extension.
pub fn names_of_file(path: &str) -> impl Iterator<Item = &str> {
    let short_names = [Path::new(path).file_name(), Path::new(path).file_stem()];
    std::iter::once(path).chain(short_names.into_iter().filter_map(|name| name?.to_str()))
}

pub fn warn_of_unknown_names(source: &Path, names: &[impl AsRef<str>]) {
    warn_of_names(&format!("{}: unknown names", source.display()), names);
}

pub fn warn_of_names(what: &str, names: &[impl AsRef<str>]) {
    if !names.is_empty() {
        let shown: Vec<_> = names.iter().take(SHOWN_NAMES).map(AsRef::as_ref).collect();
        let more = if names.len() > SHOWN_NAMES { ", ..." } else { "" };
        tracing::warn!("{what} ({}): {}{more}", names.len(), shown.join(", "));
    }
}
