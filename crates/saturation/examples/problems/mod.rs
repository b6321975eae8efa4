//! Problem files as a worker would hand them to the prover: one input for each unit.

use std::path::{Path, PathBuf};

use anyhow::Context;
use premisa_saturation::Input;
use premisa_tptp::{ContentHash, Theory};

pub struct Problem {
    pub path: PathBuf,
    /// Each unit's key, text and probability.
    units: Vec<(u128, String, f32)>,
}

impl Problem {
    /// If the problem is `ranked`, its premises are taken to stand best first.
    fn read(path: PathBuf, ranked: bool) -> anyhow::Result<Self> {
        let (mut theory, mut units, mut rank) = (Theory::new(), Vec::new(), 1.0);
        for unit in theory.load_units(&path)? {
            let (role, mut text) = (theory.unit(unit).role, String::new());
            theory.write_unit(&mut text, unit, role);
            let is_ranked = ranked && role.is_premise();
            rank += f32::from(is_ranked);
            let key = u128::from_le_bytes(ContentHash::of(text.as_bytes()).0);
            units.push((key, text, if is_ranked { 1.0 / rank } else { 1.0 }));
        }
        Ok(Self { path, units })
    }

    pub fn inputs(&self) -> Vec<Input<'_>> {
        let inputs = self.units.iter();
        inputs
            .map(|(key, text, chance)| Input { key: Some(*key), text, probability: *chance })
            .collect()
    }
}

/// Reads the problems that `list` names, one a line and relative to the list.
pub fn read_list(list: &Path, ranked: bool) -> anyhow::Result<Vec<Problem>> {
    let names = std::fs::read_to_string(list).with_context(|| list.display().to_string())?;
    names.lines().map(|name| Problem::read(list.with_file_name("").join(name), ranked)).collect()
}
