//! Loads what the command line names: problem files or a library, the goals wanted of them, and known proofs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use globset::{Glob, GlobSet, GlobSetBuilder};
use premisa_tptp::{
    ContentHash, Error, KnownProof, NamedProofs, ProblemId, Theory, file_identity, quote,
    quote_name, read_names, read_proofs,
};

use crate::goals::{GoalList, names_of_file, warn_of_names, warn_of_unknown_names};

/// The problems to work on, and the known proofs to learn from.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct InputOptions {
    /// Problem files of any name, or folders of *.p files
    #[arg(value_name = "INPUT", required_unless_present_any = ["library", "problems"])]
    pub inputs: Vec<PathBuf>,
    /// One ordered TPTP file, in which each theorem is a goal that may use what stands before it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["inputs", "problems"])]
    pub library: Option<PathBuf>,
    /// A list of problem files, one a line, relative to the list. Its order is kept
    #[arg(long, value_name = "FILE")]
    pub problems: Option<PathBuf>,
    /// Take only the goals named in this file, one a line: formulas of the library, or problem files or their goals
    #[arg(long, value_name = "FILE")]
    pub goals: Option<PathBuf>,
    /// Take only the goals or problem files whose names match a glob such as 't*_xboole_1'. Repeatable
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Known proofs to learn from: `goal:premise premise` or proved_by lines, TSTP solutions, or a folder of pruned
    /// problems. Repeatable
    #[arg(long, value_name = "PATH")]
    pub proofs: Vec<PathBuf>,
    /// Leave out a premise that has a type error, with a warning, instead of refusing its problem or library
    #[arg(long)]
    pub skip_ill_typed: bool,
}

pub struct Input {
    /// Everything that was read, wanted or not.
    pub theory: Theory,
    /// The wanted problems, in the order of `--problems` and otherwise of the library.
    pub problems: Vec<ProblemId>,
    /// The problem files that could not be read, each with its path and the error, which has been logged.
    pub failures: Vec<(String, Error)>,
    pub proofs: Vec<KnownProof>,
}

/// What the input is loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The goals are the formulas that the input marks as goals.
    Solving,
    /// A library's axioms are goals too if they have known proofs.
    Scoring,
    /// As `Scoring`, and a premise that is known only by name gets a placeholder.
    ScoringByName,
}

impl InputOptions {
    pub(crate) fn load(&self) -> anyhow::Result<Input> {
        self.load_for(Purpose::Solving)
    }

    pub(crate) fn load_for(&self, purpose: Purpose) -> anyhow::Result<Input> {
        self.load_with(purpose, &[])
    }

    /// The library's premises with the names in `further_goals` are goals too.
    pub(crate) fn load_with(
        &self,
        purpose: Purpose,
        further_goals: &[String],
    ) -> anyhow::Result<Input> {
        let patterns = self.patterns()?;
        let mut proof_files: Vec<_> =
            self.proofs.iter().map(|path| read_proofs(path)).collect::<Result<_, _>>()?;
        let goals = self.goals.as_deref().map(GoalList::read).transpose()?;
        let mut input = Input {
            theory: Theory::new(),
            problems: Vec::new(),
            failures: Vec::new(),
            proofs: Vec::new(),
        };
        if self.skip_ill_typed {
            input.theory.skip_ill_typed_premises();
        }
        match &self.library {
            Some(path) => {
                let mut extra_goals: HashSet<_> = goals.iter().flat_map(GoalList::names).collect();
                extra_goals.extend(further_goals.iter().map(String::as_str));
                if purpose != Purpose::Solving {
                    let proofs = proof_files.iter().flat_map(NamedProofs::named);
                    extra_goals.extend(proofs.map(|proof| proof.goal.as_str()));
                }
                input.problems =
                    input.theory.load_library(path, |name| extra_goals.contains(name))?;
            }
            None => self.load_files(&mut input)?,
        }
        if let Some(mut goals) = goals {
            input.retain(|names| goals.has_any(names));
            goals.finish("goal of the input")?;
        }
        if !self.only.is_empty() {
            input.retain(|names| names.iter().any(|name| patterns.is_match(name)));
            ensure!(!input.is_empty(), "no goal matches --only {}", self.only.join(" or "));
        }
        let statements = input.theory.formula_count();
        if purpose == Purpose::ScoringByName {
            add_placeholders(&mut input.theory, &proof_files)?;
        }
        for (path, named) in self.proofs.iter().zip(&mut proof_files) {
            let mut proofs = named.bind(&input.theory);
            // A placeholder can be a premise, but says nothing to learn from as a goal.
            proofs.retain(|proof| proof.goal.index() < statements);
            warn_of_unknown_names(path, &named.unknown_names());
            ensure!(!proofs.is_empty(), "{}: no proof in it matches the input", path.display());
            input.proofs.extend(proofs);
        }
        input.failures.iter().for_each(|(_, error)| tracing::error!("{error}"));
        Ok(input)
    }

    /// What `summary.json` says of the input, so that `verify` can read it again.
    pub(crate) fn record(&self) -> serde_json::Value {
        let text = |path: &PathBuf| path.display().to_string();
        serde_json::json!({
            "inputs": Vec::from_iter(self.inputs.iter().map(text)),
            "library": self.library.as_ref().map(text),
            "problems": self.problems.as_ref().map(text),
            "goals": self.goals.as_ref().map(text),
            "only": self.only,
            "skip_ill_typed": self.skip_ill_typed,
            "proofs": Vec::from_iter(self.proofs.iter().map(text)),
        })
    }

    fn patterns(&self) -> anyhow::Result<GlobSet> {
        let mut patterns = GlobSetBuilder::new();
        for pattern in &self.only {
            patterns.add(Glob::new(pattern).context("--only")?);
        }
        Ok(patterns.build()?)
    }

    fn load_files(&self, input: &mut Input) -> anyhow::Result<()> {
        let mut paths = Vec::new();
        if let Some(list) = &self.problems {
            paths.extend(read_names(list)?.iter().map(|name| list.with_file_name("").join(name)));
            ensure!(!paths.is_empty(), "{}: it lists no problem", list.display());
        }
        let listed = paths.len();
        for path in &self.inputs {
            if path.is_dir() {
                paths.extend(problem_files_in(path)?);
            } else {
                paths.push(path.clone());
            }
        }
        let mut seen = HashSet::new();
        for (position, path) in paths.iter().enumerate() {
            if seen.insert(file_identity(path)) {
                match input.theory.load_problem(path) {
                    Ok(problem) if position < listed => input.problems.push(problem),
                    Ok(_) => {}
                    Err(error) => input.failures.push((path.to_string_lossy().into(), error)),
                }
            }
        }
        // Problems are numbered as they are loaded, so the listed ones have the lowest numbers.
        let listed = input.problems.len();
        let others = input.theory.problem_order().into_iter();
        input.problems.extend(others.filter(|problem| problem.index() >= listed));
        Ok(())
    }
}

impl Input {
    /// A hash of the units, the wanted problems and the known proofs. Folders, layout and comments play no part.
    pub fn hash(&self) -> String {
        let (theory, mut bytes) = (&self.theory, Vec::new());
        for unit in theory.units() {
            bytes.extend(theory.content_hash(theory.unit(unit).formula).0);
            bytes.extend(
                format!("{} {}\n", theory.unit(unit).role.name(), theory.name(unit)).bytes(),
            );
        }
        let hash_of = |numbers: &mut dyn Iterator<Item = u32>| {
            ContentHash::of(&Vec::from_iter(numbers.flat_map(u32::to_le_bytes))).0
        };
        for &problem in &self.problems {
            // A library's goal has the units before it, and no others.
            let own = theory.problem_file(problem).map(|_| theory.problem_units(problem));
            let units = theory.goals(problem).iter().copied().chain(own.into_iter().flatten());
            bytes.extend(hash_of(&mut units.map(|unit| unit.0)));
        }
        for KnownProof { goal, premises } in &self.proofs {
            bytes.extend(hash_of(&mut [goal].into_iter().chain(premises).map(|it| it.0)));
        }
        format!("{:?}", ContentHash::of(&bytes))
    }

    fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.failures.is_empty()
    }

    /// Keeps the problems that are wanted, by all the names that each goes by.
    fn retain(&mut self, mut any_wanted: impl FnMut(Vec<&str>) -> bool) {
        let theory = &self.theory;
        self.problems.retain(|&problem| {
            let mut names: Vec<_> =
                theory.goals(problem).iter().map(|&goal| theory.name(goal)).collect();
            if theory.problem_file(problem).is_some() {
                names.extend(names_of_file(theory.problem_name(problem)));
            }
            any_wanted(names)
        });
        self.failures.retain(|(path, _)| any_wanted(names_of_file(path).collect()));
    }
}

/// Gives each premise that the theory lacks a formula of its own, which has no symbol in common with any other.
fn add_placeholders(theory: &mut Theory, proof_files: &[NamedProofs]) -> anyhow::Result<()> {
    let mut known: HashSet<&str> = theory.units().map(|unit| theory.name(unit)).collect();
    let premises =
        proof_files.iter().flat_map(NamedProofs::named).flat_map(|proof| &proof.premises);
    let mut unknown: Vec<_> = premises.filter(|name| known.insert(name)).collect();
    // Rankers see the order of formulas, so it must not say which proof named a premise.
    unknown.sort_unstable();
    warn_of_names("premises known only by name", &unknown);
    let placeholder = |name: &&String| {
        format!("fof({}, axiom, {}).\n", quote_name(name), quote(&format!("statement of {name}")))
    };
    let text: String = unknown.iter().map(placeholder).collect();
    theory.load_query("premises known only by name".as_ref(), text.as_bytes())?;
    Ok(())
}

fn problem_files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = match entry {
            // A link that loops is passed over, and one that leads nowhere is reported if it is read.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {
                PathBuf::from_iter(error.path())
            }
            entry => entry?.into_path(),
        };
        if path.extension().is_some_and(|extension| extension == "p") && !path.is_dir() {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "{}: the folder holds no *.p file", folder.display());
    Ok(files)
}
