//! The encodings of one LTB problem, which differ in a suffix such as `+1` or `^3`.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

/// Finds the files behind problem lines. Each folder is listed once, however many lines point into it.
#[derive(Default)]
pub struct VariantFinder {
    listings: FxHashMap<PathBuf, Vec<String>>,
}

/// One encoding of a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The problem as the batch writes it, with the suffix in place of `*`.
    pub name: String,
    /// Such as `+1` or `^3`, and empty if the line has no `*`.
    pub suffix: String,
    /// The file.
    pub path: PathBuf,
}

impl VariantFinder {
    /// The variants of `input` that exist, relative to `folder`.
    pub fn find(&mut self, folder: &Path, input: &str) -> Vec<Variant> {
        let variant = |suffix: &str| {
            let name = input.replace('*', suffix);
            Variant { path: folder.join(&name), suffix: suffix.into(), name }
        };
        let Some((before, after)) = input.split_once('*') else {
            return Vec::from_iter(Some(variant("")).filter(|it| it.path.exists()));
        };
        let (parent, stem) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
        let names = match self.listings.entry(Path::new(".").join(folder).join(parent)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let entries = std::fs::read_dir(new.key()).into_iter().flatten().flatten();
                let mut names: Vec<_> =
                    entries.filter_map(|it| it.file_name().into_string().ok()).collect();
                names.sort_unstable();
                new.insert(names)
            }
        };
        names[names.partition_point(|name| name.as_str() < stem)..]
            .iter()
            .map_while(|name| name.strip_prefix(stem))
            .filter_map(|rest| rest.strip_suffix(after).filter(|suffix| is_variant_suffix(suffix)))
            .map(variant)
            .collect()
    }
}

const VARIANT_SIGNS: [char; 4] = ['+', '_', '^', '-'];

fn is_variant_suffix(text: &str) -> bool {
    text.strip_prefix(VARIANT_SIGNS)
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()))
}

/// A problem's name without the variant's suffix: `HL401` for `HL401_2`. A suffix counts only after a digit, so
/// `problem_2` stays as it is.
pub(crate) fn family(problem: &str) -> &str {
    let (stem, suffix) = problem.split_at(problem.rfind(VARIANT_SIGNS).unwrap_or(0));
    let is_numbered = stem.ends_with(|last: char| last.is_ascii_digit());
    if is_numbered && is_variant_suffix(suffix) { stem } else { problem }
}
