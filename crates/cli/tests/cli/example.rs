//! The example program, which proves a library through the Rust interface.

use std::path::Path;

use crate::sandbox::{PREMISA, Sandbox};

#[test]
fn a_rust_program_proves_a_library() {
    let example = Path::new(PREMISA).with_file_name("examples").join("prove_library");
    assert!(example.exists(), "build it with `cargo build --examples`, as `cargo test` does");
    let sandbox = Sandbox::with(&[("library.p", "fof(a, axiom, p). fof(t, theorem, p | q).")]);
    let mut command = assert_cmd::Command::new(example);
    let run = command.current_dir(sandbox.path("")).args(["library.p", "run"]).assert().success();
    let out = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(out.starts_with("t is Theorem: a\nProved 1 of 1"), "{out}");
    assert!(sandbox.read("run/proofs/t.tstp").starts_with("% SZS status Theorem for t"));
}

#[test]
fn a_program_that_cannot_be_a_worker_is_refused() {
    let mut options = premisa::prove::Options::default();
    let sandbox = Sandbox::with(&[]);
    options.input.inputs.push(sandbox.path("problems/examples/grandparent.p"));
    let error = premisa::prove::run(&options, &mut ()).unwrap_err();
    assert!(error.to_string().contains("premisa::init()"), "{error}");
}

#[test]
fn default_options_are_those_of_an_empty_command_line() {
    assert_eq!(premisa::select::Options::default().top, 128);
    assert_eq!(premisa::tune::Options::default().tasks, 600);
    assert_eq!(premisa::eval::Options::default().at.len(), 4);
}
