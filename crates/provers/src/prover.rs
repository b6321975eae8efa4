//! A prover that was found on this machine, and what it can do.
//!
//! Finding one runs nothing. Its version, options and languages are each probed once, when first
//! needed, by running it. A probe blocks for a few milliseconds.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use crate::probe::probe;
use crate::{
    Command, Definition, Ending, Failure, Language, Limits, Outcome, ProofFormat, Strategy,
};

/// Ample for any toy problem, even for a prover that starts a virtual machine. A run waits for it.
const PROBE_LIMITS: Limits =
    Limits { wall: Duration::from_secs(6), ..Limits::for_cpu(Duration::from_secs(3)) };
/// Without the version, a run misses the cache of earlier attempts.
const VERSION_WALL: Duration = Duration::from_secs(4);
/// Makes glibc's `malloc` take memory in huge pages and keep it. A short attempt otherwise spends a
/// tenth of its time in page faults. Other C libraries ignore this.
const MALLOC_TUNING: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=33554432:\
     glibc.malloc.trim_threshold=1073741824:glibc.malloc.tcache_count=65535",
);

/// Why a prover cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ProverError {
    /// There is no such executable.
    #[error("the prover {name} was not found: no executable `{program}`. {install}")]
    NotFound {
        /// The prover's name.
        name: String,
        /// What was looked for.
        program: String,
        /// How to install it.
        install: String,
    },
    /// It does not prove a toy problem.
    #[error("the prover {name} does not work: {failure}")]
    Broken {
        /// The prover's name.
        name: String,
        /// What happened.
        failure: Box<Failure>,
    },
}

/// An installed prover.
#[derive(Clone, Debug)]
pub struct Prover {
    name: String,
    program: String,
    definition: Definition,
    /// The executable whose worker runs the probes.
    premisa: PathBuf,
    version: OnceLock<String>,
    optional_arguments: OnceLock<Vec<String>>,
    languages: [OnceLock<bool>; Language::ALL.len()],
}

impl Prover {
    /// Looks for a prover's executable. `premisa` is the program whose worker will run the probes.
    pub fn find(name: &str, definition: &Definition, premisa: &Path) -> Result<Self, ProverError> {
        let program = definition.program.as_deref().unwrap_or(name);
        let found = which::which(program).ok();
        let found =
            found.and_then(|path| std::path::absolute(path).ok()?.to_str().map(String::from));
        Ok(Self {
            name: name.into(),
            program: found.ok_or_else(|| ProverError::NotFound {
                name: name.into(),
                program: program.into(),
                install: definition.install.clone().unwrap_or_default(),
            })?,
            definition: definition.clone(),
            premisa: premisa.into(),
            version: OnceLock::new(),
            optional_arguments: OnceLock::new(),
            languages: Default::default(),
        })
    }

    /// The name of its definition.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The absolute path of its executable.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The first line with a digit that it prints when asked for its version, or `unknown`.
    pub fn version(&self) -> &str {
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

    /// Whether it proves problems in a language. Beyond CNF and FOF, this is tried out.
    pub fn reads(&self, language: Language) -> bool {
        let untyped = matches!(language, Language::Cnf | Language::Fof);
        let listed =
            self.definition.languages.as_ref().map_or(untyped, |all| all.contains(&language));
        let tried = || self.prove_toy(language).is_ok();
        listed && (untyped || *self.languages[language as usize].get_or_init(tried))
    }

    /// All the languages that it [reads](Self::reads).
    pub fn languages(&self) -> Vec<Language> {
        Language::ALL.into_iter().filter(|&language| self.reads(language)).collect()
    }

    /// The prover whose strategies it runs besides its own, or else its own name.
    pub fn family(&self) -> &str {
        self.definition.family.as_deref().unwrap_or(&self.name)
    }

    /// How it prints proofs.
    pub fn proof_format(&self) -> ProofFormat {
        self.definition.proofs.unwrap_or_default()
    }

    /// Whether a strategy is written for this prover or its family.
    pub fn runs(&self, strategy: &Strategy) -> bool {
        strategy.prover == self.name || strategy.prover == self.family()
    }

    /// Whether this version takes a strategy's arguments: it runs a toy problem with them, and ends
    /// in order. An incomplete strategy need not find the proof.
    pub fn accepts(&self, strategy: &Strategy) -> bool {
        let command = self.command(strategy, &PROBE_LIMITS, 0);
        let outcome = self.run_toy(&command, Language::Fof);
        !matches!(outcome.ending, Ending::Failed(_))
    }

    /// The strategy in which the prover chooses for itself. Every prover has one.
    pub fn automatic_strategy(&self) -> Strategy {
        self.strategy("automatic", self.definition.automatic.clone().unwrap_or_default())
    }

    /// The fixed strategy whose saturation shows satisfiability, for first-order problems without
    /// numbers or distinct objects.
    pub fn complete_strategy(&self) -> Option<Strategy> {
        Some(self.strategy("complete", self.definition.complete.clone()?))
    }

    /// The strategy that prints finite models, if it has one.
    pub fn model_strategy(&self) -> Option<Strategy> {
        Some(self.strategy("models", self.definition.model_finding.clone()?))
    }

    fn strategy(&self, kind: &str, arguments: Vec<String>) -> Strategy {
        let name = format!("{}-{kind}", self.name);
        Strategy { name, prover: self.name.clone(), arguments, ..Strategy::default() }
    }

    /// The command for one attempt. Seed 0 leaves the prover's own order; others shuffle, if it can.
    pub fn command(&self, strategy: &Strategy, limits: &Limits, seed: u32) -> Command {
        let optional = self.optional_arguments.get_or_init(|| {
            let groups = self.definition.optional_arguments.iter().flatten();
            let works = |group: &&Vec<String>| self.try_toy(Language::Fof, group).is_ok();
            groups.filter(works).flatten().cloned().collect()
        });
        self.command_with(optional, strategy, limits, seed)
    }

    fn command_with(
        &self,
        optional: &[String],
        strategy: &Strategy,
        limits: &Limits,
        seed: u32,
    ) -> Command {
        let definition = &self.definition;
        let arguments = (definition.arguments.iter().flatten())
            .chain(optional)
            .chain(&strategy.arguments)
            .chain(definition.seed_arguments.iter().flatten().filter(|_| seed != 0))
            .chain(definition.last_arguments.iter().flatten());
        let mut environment = definition.environment.clone().unwrap_or_default();
        environment.entry(MALLOC_TUNING.0.into()).or_insert_with(|| MALLOC_TUNING.1.into());
        Command {
            program: self.program.clone(),
            arguments: arguments.map(|argument| fill_in(argument, limits, seed)).collect(),
            environment,
            proofs: self.proof_format(),
            wants_output: false,
        }
    }

    /// Proves the [toy problem](Language::toy_problem) of a language.
    pub fn prove_toy(&self, language: Language) -> Result<Outcome, ProverError> {
        self.try_toy(language, &[])
    }

    fn try_toy(&self, language: Language, optional: &[String]) -> Result<Outcome, ProverError> {
        let command = self.command_with(optional, &self.automatic_strategy(), &PROBE_LIMITS, 0);
        let outcome = self.run_toy(&command, language);
        let failure = match outcome.ending {
            Ending::Proof { .. } | Ending::ForeignProof { .. } => return Ok(outcome),
            Ending::Failed(failure) => failure,
            other => Failure {
                cause: "it did not prove a toy problem".into(),
                command: command.to_string(),
                status: format!("{other:?}"),
                stderr: String::new(),
                is_crash: false,
            },
        };
        Err(ProverError::Broken { name: self.name.clone(), failure: failure.into() })
    }

    /// Runs a toy problem, and again after a crash: on a busy machine Vampire 4.9 now and then crashes as it starts.
    fn run_toy(&self, command: &Command, language: Language) -> Outcome {
        const TRIES: usize = 4;
        let run = || probe(&self.premisa, command, language.toy_problem(), PROBE_LIMITS);
        let is_crash =
            |outcome: &Outcome| matches!(&outcome.ending, Ending::Failed(it) if it.is_crash);
        std::iter::repeat_with(run).take(TRIES - 1).find(|it| !is_crash(it)).unwrap_or_else(run)
    }
}

/// Replaces the placeholders of [`Definition`] in an argument.
fn fill_in(argument: &str, limits: &Limits, seed: u32) -> String {
    if !argument.contains('{') {
        return argument.into();
    }
    // Provers read a limit of 0 as no limit.
    let cpu_in = |unit_micros: u128| limits.cpu.as_micros().div_ceil(unit_micros).max(1);
    let values = [
        ("{seconds}", cpu_in(1_000_000)),
        ("{deciseconds}", cpu_in(100_000)),
        ("{milliseconds}", cpu_in(1_000)),
        ("{megabytes}", u128::from(limits.memory >> 20)),
        ("{seed}", u128::from(seed)),
    ];
    values
        .iter()
        .fold(argument.into(), |text, (name, value)| text.replace(name, &value.to_string()))
}
