//! Reads an output folder and today's input, and audits each proof file.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use premisa_checker::citable_units;
use premisa_proof::{Checked, Problem, audit, problem_named_in};
use premisa_store::{
    PROOFS, ProblemResult, RESULTS, SUMMARY, Summary, finder_named_in, is_unedited,
};
use premisa_tptp::{FormulaId, ProblemId, Role, Theory, UnitId};

use super::reprove::Finder;
use crate::recorded_input::RecordedInput;

/// What the files alone show.
#[derive(Default)]
pub struct Audit {
    pub theory: Theory,
    /// The proofs that passed, in the order of their problems.
    pub sound: Vec<Claim>,
    /// The files that did not, each with the reason.
    pub wrong: Vec<(String, String)>,
    /// Where the run's store is today.
    pub store: PathBuf,
    /// The family of each of the run's provers that is a variant of another.
    pub families: BTreeMap<String, String>,
}

/// That a problem's goal follows from some of its premises.
pub struct Claim {
    pub file: String,
    /// Whether the file is as premisa wrote it, and so stands for the stored proof.
    pub is_unedited: bool,
    pub problem: Problem,
    /// The premises among its leaves.
    pub premises: Vec<FormulaId>,
    /// All that its steps may cite.
    pub units: Vec<(UnitId, Role)>,
    /// Whether the results say that all its steps were checked.
    pub was_checked: bool,
    pub finder: Finder,
}

struct ProofFile {
    file: String,
    /// A run on some of a library's goals keeps the others' proofs, but does not list them.
    result: Option<ProblemResult>,
    /// Why it has not passed so far.
    fault: String,
}

/// The proof files that have not passed, by the name of their problem.
type Pending = BTreeMap<String, Vec<ProofFile>>;

pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Audit {
    pub fn of(out: &Path, library: Option<&Path>) -> anyhow::Result<Self> {
        let summary =
            read_text(&out.join(SUMMARY)).context("this is no output folder of premisa")?;
        let summary: Summary = serde_json::from_str(&summary).context(SUMMARY)?;
        let mut audit = Self { families: summary.families.clone(), ..Self::default() };
        let mut pending = audit.list_files(out, &summary.other_proofs)?;
        let names: Vec<_> = pending.keys().map(String::as_str).collect();
        let RecordedInput { theory, problems, failures, store } =
            RecordedInput::load(&summary, out, library, &names)?;
        (audit.theory, audit.store) = (theory, store);
        for (name, cause) in failures {
            pending.entry(name).or_default().iter_mut().for_each(|it| it.fault.clone_from(&cause));
        }
        for (problem, name) in problems {
            if let Some(files) = pending.get_mut(&name) {
                files.retain_mut(|file| !audit.passes(out, file, problem));
            }
        }
        audit.wrong.extend(pending.into_values().flatten().map(|it| (it.file, it.fault)));
        Ok(audit)
    }

    /// All proof files, apart from those of other inputs that share the folder, which are sorted.
    fn list_files(&mut self, out: &Path, of_others: &[String]) -> anyhow::Result<Pending> {
        let mut pending = Pending::new();
        let mut add = |name: String, file, result| {
            let fault = format!("today's input has no problem `{name}`");
            pending.entry(name).or_default().push(ProofFile { file, result, fault });
        };
        let mut listed = HashSet::new();
        let lines = read_text(&out.join(RESULTS))?;
        for (number, line) in (1..).zip(lines.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let result: ProblemResult =
                serde_json::from_str(line).with_context(|| format!("{RESULTS}:{number}"))?;
            if let Some(file) = result.proof.clone() {
                listed.insert(file.clone());
                add(result.problem.clone(), file, Some(result));
            } else if result.status.has_derivation() {
                self.wrong
                    .push((RESULTS.into(), format!("`{}` has no proof file", result.problem)));
            }
        }
        for entry in fs::read_dir(out.join(PROOFS)).into_iter().flatten() {
            let file = format!("{PROOFS}/{}", entry?.file_name().display());
            if file.ends_with(".tstp")
                && !listed.contains(&file)
                && of_others.binary_search(&file).is_err()
            {
                match read_text(&out.join(&file)).ok().as_deref().and_then(problem_named_in) {
                    Some(name) => add(name.to_owned(), file, None),
                    None => self.wrong.push((file, "it names no problem".into())),
                }
            }
        }
        Ok(pending)
    }

    /// Audits a file as a proof of `problem`. A library's conjecture that passes is a premise from then on, and a
    /// theorem whose refutation passes is none.
    fn passes(&mut self, out: &Path, file: &mut ProofFile, problem: ProblemId) -> bool {
        let theory = &self.theory;
        let claim = || {
            let text = fs::read_to_string(out.join(&file.file))?;
            let premisa_proof::Audit { status, premises: units, problem } =
                audit(theory, problem, &text)?;
            let result = file.result.as_ref();
            if let Some(result) = result {
                let names: HashSet<_> = units.iter().map(|&unit| theory.name(unit)).collect();
                let listed: HashSet<_> = result.premises.iter().map(String::as_str).collect();
                anyhow::ensure!(
                    result.status == status && listed == names,
                    "its status or its premises are not those in {RESULTS}"
                );
            }
            let is_unedited = is_unedited(&file.file, &text);
            let prover = result.and_then(|it| it.prover.clone());
            let finder = Finder {
                prover: prover.or(finder_named_in(&text).map(Into::into)),
                strategy: result.and_then(|it| it.strategy.clone()),
                is_ours: is_unedited,
            };
            Ok(Claim {
                file: file.file.clone(),
                is_unedited,
                premises: units.iter().map(|&unit| theory.unit(unit).formula).collect(),
                units: citable_units(theory, problem.id, &units, !problem.has_goal),
                was_checked: result.is_some_and(|it| it.checked == Some(Checked::Steps)),
                problem,
                finder,
            })
        };
        let claim: anyhow::Result<Claim> = claim();
        let Ok(claim) = claim.map_err(|error| file.fault = error.to_string()) else { return false };
        match claim.problem.has_goal {
            true => self.theory.admit(problem),
            false => self.theory.set_refuted(problem, true),
        };
        self.sound.push(claim);
        true
    }
}
