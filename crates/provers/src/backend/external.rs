//! A backend that a [`Definition`] describes, and that workers run as a process.
//!
//! Finding one runs nothing. Its version, optional arguments and languages are each probed once, when they are first
//! needed. A probe blocks for a few milliseconds.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::Kind;
use crate::probe::{self, PROBE_LIMITS, probe};
use crate::{
    Backend, BackendError, Command, Construct, Definition, Ending, Failure, Language, Limits,
    ProofFormat, Strategy,
};

/// How long a run waits for a version. Without the version, it misses the cache of earlier attempts.
const VERSION_WALL: Duration = Duration::from_secs(4);
/// Makes glibc's `malloc` take memory in huge pages and keep it. A short attempt otherwise spends a
/// tenth of its time in page faults. Other C libraries ignore this.
const MALLOC_TUNING: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=33554432:\
     glibc.malloc.trim_threshold=1073741824:glibc.malloc.tcache_count=65535",
);

#[derive(Debug)]
struct External {
    name: String,
    program: String,
    definition: Definition,
    /// The executable whose worker runs the probes.
    premisa: PathBuf,
    version: OnceLock<String>,
    optional_arguments: OnceLock<Vec<String>>,
    languages: [OnceLock<bool>; Language::ALL.len()],
}

pub fn find(
    name: &str,
    definition: &Definition,
    premisa: &Path,
) -> Result<Box<dyn Backend>, BackendError> {
    let program = definition.program.as_deref().unwrap_or(name);
    let found = which::which(program).ok();
    let found = found.and_then(|path| std::path::absolute(path).ok()?.to_str().map(String::from));
    let Some(program) = found else {
        Definition::warn_if_mistyped(name, definition);
        let install = definition.install.clone().unwrap_or_default();
        return Err(BackendError { name: name.into(), program: program.into(), install });
    };
    Ok(Box::new(External {
        name: name.into(),
        program,
        definition: definition.clone(),
        premisa: premisa.into(),
        version: OnceLock::new(),
        optional_arguments: OnceLock::new(),
        languages: Default::default(),
    }))
}

impl External {
    fn command_with(&self, optional: &[String], strategy: &Strategy) -> Command {
        let definition = &self.definition;
        let arguments =
            definition.arguments.iter().flatten().chain(optional).chain(&strategy.arguments);
        let mut environment = definition.environment.clone().unwrap_or_default();
        environment.entry(MALLOC_TUNING.0.into()).or_insert_with(|| MALLOC_TUNING.1.into());
        Command {
            kind: definition.kind.clone(),
            program: self.program.clone(),
            arguments: arguments.cloned().collect(),
            seed_arguments: definition.seed_arguments.clone().unwrap_or_default(),
            last_arguments: definition.last_arguments.clone().unwrap_or_default(),
            environment,
            proofs: self.proof_format(),
            wants_output: false,
        }
    }

    fn prove_toy(&self, language: Language, optional: &[String]) -> Result<Duration, Failure> {
        probe::prove_toy(
            &self.premisa,
            &self.command_with(optional, &self.automatic_strategy()),
            language,
        )
    }
}

impl Backend for External {
    fn name(&self) -> &str {
        &self.name
    }

    /// Languages beyond CNF and FOF depend on the version and the build, so they are tried out.
    fn reads(&self, language: Language) -> bool {
        let untyped = matches!(language, Language::Cnf | Language::Fof);
        let listed =
            self.definition.languages.as_ref().map_or(untyped, |all| all.contains(&language));
        let tried = || self.prove_toy(language, &[]).is_ok();
        listed && (untyped || *self.languages[language as usize].get_or_init(tried))
    }

    fn gives_answers(&self) -> bool {
        self.proof_format() == ProofFormat::Tstp
            && !self.unsupported().contains(&Construct::Question)
    }

    fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The first line with a digit that it prints when asked for its version, or `unknown`.
    fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let asked = self.definition.version_arguments.clone();
            let arguments = asked.unwrap_or_else(|| vec!["--version".into()]);
            let program = self.program.clone();
            let command = Command { program, arguments, wants_output: true, ..Command::default() };
            let limits = Limits { wall: VERSION_WALL, ..PROBE_LIMITS };
            let Ending::Printed(output) = probe(&self.premisa, &command, "", limits).ending else {
                tracing::warn!("the prover {} does not tell its version: {command}", self.name);
                return "unknown".into();
            };
            let line =
                output.lines().find(|line| line.contains(|symbol: char| symbol.is_ascii_digit()));
            line.map_or("unknown", str::trim).into()
        })
    }

    fn program(&self) -> Option<&str> {
        Some(&self.program)
    }

    fn command(&self, strategy: &Strategy) -> Command {
        let optional = self.optional_arguments.get_or_init(|| {
            let groups = self.definition.optional_arguments.iter().flatten();
            let works = |group: &&Vec<String>| self.prove_toy(Language::Fof, group).is_ok();
            groups.filter(works).flatten().cloned().collect()
        });
        self.command_with(optional, strategy)
    }

    fn check(&self, strategy: &Strategy) -> Result<(), String> {
        let command = self.command_with(&[], strategy);
        let arguments = [command.arguments, command.last_arguments].concat();
        (Kind::named(command.kind.as_deref()).check)(&arguments)
    }

    /// The toy problem must end in order. An incomplete strategy need not find its proof.
    fn accepts(&self, strategy: &Strategy) -> bool {
        !matches!(
            probe::run_toy(&self.premisa, &self.command(strategy), Language::Fof).ending,
            Ending::Failed(_)
        )
    }

    fn self_test(&self) -> Result<Duration, Failure> {
        let mut formulas = Language::ALL.into_iter().filter(|&it| it != Language::Cnf);
        let plainest = formulas.find(|&it| self.reads(it)).unwrap_or(Language::Cnf);
        self.prove_toy(plainest, &[])
            .inspect_err(|_| Definition::warn_if_mistyped(&self.name, &self.definition))
    }
}
