//! A temporary folder in which to run the command.

use assert_cmd::Command;
use tempfile::TempDir;

pub const PREMISA: &str = env!("CARGO_BIN_EXE_premisa");
/// Options for a run on toy problems that ends only when nothing is left to try, however slow the machine is.
pub const PATIENT: &str = "--provers e --cpu 1h --config problems/../crates/cli/tests/patient.toml";

pub struct Sandbox(TempDir);

impl Sandbox {
    /// A folder with these files, and with the project's own problems as `problems/`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        let problems = concat!(env!("CARGO_MANIFEST_DIR"), "/../../problems");
        std::os::unix::fs::symlink(problems, sandbox.path("problems")).unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(sandbox.path(name).with_file_name("")).unwrap();
            std::fs::write(sandbox.path(name), text).unwrap();
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PREMISA);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// Verifies a folder. Each proof must be confirmed.
    #[track_caller]
    pub fn verify(&self, folder: &str) {
        self.run(&format!("verify {folder} --provers e --limit 10m"), 0);
    }

    /// The standard output and standard error of a run that must end with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> (String, String) {
        let output = self.command(arguments).assert().code(status).get_output().clone();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

/// The first Python program on a page of the manual.
pub fn python_in(page: &str) -> &str {
    page.split_once("```python\n").unwrap().1.split_once("```").unwrap().0
}

pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
