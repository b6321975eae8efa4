//! Tests of the readers, in one binary.

mod batches;
mod fragment;
mod growth;
mod indexes;
mod library;
mod numerals;
mod problems;
mod proofs;
mod properties;
mod sorts;
mod syntax;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// `text` with a few stretches cut out, and bytes of its own or any others put in their place.
fn damaged(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![3 => prop::sample::select(text.as_bytes()), 1 => any::<u8>()];
    let edit = (any::<prop::sample::Index>(), 0..12_usize, prop::collection::vec(byte, 0..3));
    prop::collection::vec(edit, 1..6).prop_map(move |edits| {
        let mut bytes = text.as_bytes().to_vec();
        for (place, length, filling) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), filling);
        }
        bytes
    })
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
