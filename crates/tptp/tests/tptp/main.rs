//! Tests of the readers, in one binary.

mod batches;
mod fragment;
mod indexes;
mod library;
mod problems;
mod proofs;
mod properties;
mod syntax;

use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
