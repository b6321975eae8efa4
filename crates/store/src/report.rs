//! The run report: one result for each problem, with how it differs from the last run.

mod entry;
mod history;
mod losses;
mod publish;
mod statements;
mod symbols;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use premisa_proof::{Status, goal_hash, one_line};
use premisa_tptp::{ContentHash, FormulaId, ProblemId, Theory};
use rustc_hash::FxHashMap;

pub(crate) use self::entry::Entry;
use self::history::History;
pub(crate) use self::statements::PREMISE_STATEMENTS;
pub use self::statements::{PremiseStatements, statement};
use self::symbols::SymbolIndex;
pub use self::symbols::near_miss;
use crate::database::{Database, Ending, Hash};
use crate::error::Result;
use crate::folder::{ProofFiles, REJECTED, create_numbered, safe_stem};
use crate::input::Run;
use crate::proof_store::ProofStore;
use crate::records::{Change, Fingerprint, ONLY_A_CONTRADICTION, ProblemRecord};

/// How many of an open problem's best premises are kept for the report.
const SHOWN_PREMISES: usize = 12;
/// How many rejected derivations one run keeps. A broken prover gives one at each attempt.
const KEPT_REJECTIONS: usize = 100;

/// The results of one run, and the output folder that shows them.
#[derive(Default)]
pub struct RunReport {
    /// The family of each prover that is a variant of another. `verify` takes no confirmation from a proof's own family.
    pub families: BTreeMap<String, String>,
    entries: Vec<Entry>,
    by_problem: FxHashMap<ProblemId, usize>,
    by_key: FxHashMap<String, usize>,
    /// How often each repeated name has entered.
    repeats: FxHashMap<String, u32>,
    history: History,
    symbols: SymbolIndex,
    files: Option<ProofFiles>,
    is_stored: bool,
    is_library: bool,
    accepts_losses: bool,
    /// Whether an earlier run has written results into the output folder.
    pub(crate) continues_folder: bool,
    rejections: usize,
    /// The entries that have changed since the last commit.
    uncommitted: Vec<usize>,
    /// The entries whose proof files are written after the next commit.
    unwritten: Vec<usize>,
}

impl RunReport {
    pub(crate) fn read(
        database: &Database,
        run: Run,
        out: Option<&Path>,
        is_library: bool,
    ) -> Result<Self> {
        Ok(Self {
            history: History::read(database, run.input)?,
            files: out.map(|out| ProofFiles::read(database, run.input, out)).transpose()?,
            is_stored: true,
            is_library,
            ..Self::default()
        })
    }

    /// Notes how work on an open problem ended, if any was done, and returns the problem's status.
    pub fn close(&mut self, problem: ProblemId, ending: Option<Ending>) -> Status {
        let place = self.by_problem[&problem];
        if ending.is_some_and(|ending| self.entries[place].note_ending(ending)) {
            self.uncommitted.push(place);
        }
        self.entries[place].record.result.status
    }

    /// Reports that a problem which has entered cannot be tried. If it has a verdict, that stays.
    pub fn refuse(&mut self, problem: ProblemId, status: Status, message: &str) {
        self.note_error(self.by_problem[&problem], status, message);
    }

    /// Reports a problem that cannot be read.
    pub fn note_unreadable(&mut self, name: &str, status: Status, message: &str) {
        let place = self.by_key.get(name).copied().unwrap_or_else(|| {
            let identity = self.history.named(name).map(|past| past.identity);
            self.add(name, identity.unwrap_or(ContentHash::of(name.as_bytes()).0))
        });
        self.note_error(place, status, message);
    }

    fn note_error(&mut self, place: usize, status: Status, message: &str) {
        let result = &mut self.entries[place].record.result;
        if !result.status.is_solved() {
            (result.status, result.error) = (status, Some(message.to_owned()));
            self.uncommitted.push(place);
        }
    }

    /// Keeps an open problem's best premises for the reader, and those that were tried for the next run. If this run
    /// has none, the earlier ones stay.
    pub fn note_ranking(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        best: impl Iterator<Item = FormulaId>,
        tried: Vec<Fingerprint>,
    ) {
        let (place, best) = (self.by_problem[&problem], Vec::from_iter(best.take(SHOWN_PREMISES)));
        let record = &mut self.entries[place].record;
        if !self.is_stored || record.result.status.is_solved() || best.is_empty() {
            return;
        }
        let units = theory.premise_units(problem, &best).into_iter().flatten();
        let names: Vec<_> = units.map(|it| theory.name(it).to_owned()).collect();
        let tried = if tried.is_empty() { record.tried.clone() } else { tried };
        if (&names, &tried) != (&record.best_premises, &record.tried) {
            (record.best_premises, record.tried) = (names, tried);
            self.uncommitted.push(place);
        }
    }

    /// Keeps a rejected derivation of the problem `name` in the output folder, after a comment with the cause. Returns
    /// its path, unless there is no folder or this run has kept enough.
    pub fn keep_rejected(&mut self, name: &str, cause: &str, derivation: &str) -> Option<PathBuf> {
        let out = self.files.as_ref().filter(|_| self.rejections < KEPT_REJECTIONS)?.out();
        self.rejections += 1;
        let (folder, stem) = (out.join(REJECTED), safe_stem(name.rsplit('/').next()?));
        let text = format!("% Rejected for {}: {}\n{derivation}", one_line(name), one_line(cause));
        std::fs::create_dir_all(&folder)
            .and_then(|()| create_numbered(&folder, &stem, ".tstp", text.as_bytes()))
            .inspect_err(|error| tracing::warn!("cannot write in {}: {error}", folder.display()))
            .ok()
    }

    /// Accepts the loss of the proofs that are missing when this run ends, so that no run counts them again.
    pub fn accept_losses(&mut self) {
        self.accepts_losses = true;
    }

    /// Whether an earlier run on this input has listed the problem, and the output folder has that input's results.
    pub fn was_listed(&self, theory: &Theory, problem: ProblemId) -> bool {
        self.continues_folder
            && self.history.of(theory.problem_name(problem), &identity(theory, problem)).is_some()
    }

    /// All that is reported of a problem that has entered.
    pub fn record(&self, problem: ProblemId) -> &ProblemRecord {
        &self.entry(problem).record
    }

    /// What the earlier runs left of a problem that has entered, if the last of them had the same goal.
    pub fn earlier_record(&self, problem: ProblemId) -> Option<&ProblemRecord> {
        let Entry { key, identity, .. } = self.entry(problem);
        let named = self.history.named(key).filter(|it| it.identity == *identity);
        Some(&named.into_iter().chain(self.history.same(identity)).find(|it| !it.was_gone)?.record)
    }

    /// Adds a problem, as one that has no verdict. Only a problem that `is_listed` is among the run's results.
    pub(crate) fn enter(&mut self, theory: &Theory, problem: ProblemId, is_listed: bool) -> &Entry {
        let identity = identity(theory, problem);
        let place = self.add(theory.problem_name(problem), identity);
        self.by_problem.insert(problem, place);
        let entry = &mut self.entries[place];
        let has_statement =
            self.history.named(&entry.key).is_some_and(|it| it.identity == identity);
        entry.describe(theory, problem, is_listed, self.is_stored && !has_statement);
        entry
    }

    /// Adds an entry, and returns its place. A library may use one name twice, so the key tells them apart.
    fn add(&mut self, name: &str, identity: Hash) -> usize {
        let mut key = name.to_owned();
        if self.by_key.contains_key(name) {
            let repeats = self.repeats.entry(key).or_insert(1);
            *repeats += 1;
            key = format!("{name}\n{repeats}");
        }
        let (place, past) = (self.entries.len(), self.history.of(&key, &identity));
        self.by_key.insert(key.clone(), place);
        self.uncommitted.push(place);
        self.entries.push(Entry::new(name, key, identity, past));
        place
    }

    pub(crate) fn entry(&self, problem: ProblemId) -> &Entry {
        &self.entries[self.by_problem[&problem]]
    }

    /// Reports why a problem's proof no longer holds, if it had a real one.
    pub(crate) fn note_cause(&mut self, problem: ProblemId, cause: String) {
        let record = &mut self.entries[self.by_problem[&problem]].record;
        record.result.cause = record.former_premises.is_some().then_some(cause);
    }

    /// Reports the symbols of an unproved goal that none of its premises has.
    pub(crate) fn note_unknown_symbols(&mut self, theory: &Theory, problem: ProblemId) {
        let record = &mut self.entries[self.by_problem[&problem]].record;
        record.unknown_symbols = self.symbols.unknown(theory, problem);
    }

    /// Reports that a problem's last verdict was wrong. Returns whether that is news.
    pub(crate) fn note_fault(&mut self, problem: ProblemId, cause: String) -> bool {
        let entry = &mut self.entries[self.by_problem[&problem]];
        entry.record.result.invalidated.replace(cause).is_none()
    }

    /// Reports that a problem's verdict has been shown wrong during the run.
    pub(crate) fn withdraw(&mut self, problem: ProblemId, cause: String) {
        self.take_verdict(problem).result.invalidated = Some(cause);
    }

    /// Reports that a problem's verdict, though not wrong, has ceased to hold during the run.
    pub(crate) fn invalidate(&mut self, problem: ProblemId, cause: String) {
        let had_proof = self.entry(problem).record.has_real_proof();
        self.take_verdict(problem);
        if had_proof {
            self.note_cause(problem, cause);
        }
    }

    fn take_verdict(&mut self, problem: ProblemId) -> &mut ProblemRecord {
        let place = self.by_problem[&problem];
        let record = &mut self.entries[place].record;
        if let (Some(files), Some(file)) = (&mut self.files, &record.result.proof) {
            files.release(file);
        }
        let change = record.result.change;
        *record = ProblemRecord {
            is_conjecture: record.is_conjecture,
            ..record.without_verdict(&record.result.problem)
        };
        match change {
            // No run has reported it as proved, so nothing is lost.
            Some(Change::New) => (record.former_premises, record.result.change) = (None, None),
            Some(Change::Lost) => record.result.change = change,
            _ => {}
        }
        self.uncommitted.push(place);
        record
    }

    /// Reports the verdict that the proof store has just taken from an earlier run, and writes its proof file.
    pub(crate) fn restore(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        proofs: &mut ProofStore,
    ) -> Result<()> {
        let place = self.note_verdict(theory, problem, proofs);
        let entry = &mut self.entries[place];
        let past = self.history.of(&entry.key, &entry.identity);
        if entry.record.has_real_proof() {
            entry.record.result.change = past.and_then(|it| it.change_if_proved());
        } else if past.is_some_and(|it| it.record.learned_goal.is_some() && it.proof == entry.proof)
        {
            entry.record.result.invalidated = Some(ONLY_A_CONTRADICTION.into());
        }
        // The proof may be one of this run that is not committed yet.
        if proofs.has_uncommitted() { Ok(()) } else { self.write_proof_files(theory, proofs) }
    }

    /// Reports the problem's verdict in the proof store, and returns the place of its entry.
    pub(crate) fn note_verdict(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        proofs: &ProofStore,
    ) -> usize {
        let (place, held) =
            (self.by_problem[&problem], proofs.held(problem).expect("it has a verdict"));
        let entry = &mut self.entries[place];
        entry.accept(theory, problem, held);
        self.uncommitted.push(place);
        if let Some(files) = self.files.as_mut().filter(|_| held.verdict.status().has_derivation())
        {
            let result = &mut entry.record.result;
            let claim = || files.claim(&entry.key, theory, problem);
            result.proof.get_or_insert_with(claim);
            self.unwritten.push(place);
        }
        place
    }

    pub(crate) fn write(&mut self, database: &Database, run: Run) -> Result<()> {
        self.uncommitted.sort_unstable();
        self.uncommitted.dedup();
        for &place in self.uncommitted.iter().filter(|&&it| self.entries[it].is_listed) {
            self.entries[place].write(database, run, place)?;
        }
        self.history.write(database, run.input)?;
        self.files.as_ref().map_or(Ok(()), |files| files.record(database, run.input))
    }

    pub(crate) fn note_committed(&mut self) {
        for place in self.uncommitted.drain(..) {
            self.entries[place].statement = None;
        }
        self.history.note_committed();
        self.files.iter_mut().for_each(ProofFiles::note_committed);
    }

    /// Writes the files of the proofs that have been committed.
    pub(crate) fn write_proof_files(
        &mut self,
        theory: &Theory,
        proofs: &mut ProofStore,
    ) -> Result<()> {
        self.unwritten.sort_unstable();
        self.unwritten.dedup();
        while let (Some(&place), Some(files)) = (self.unwritten.last(), &self.files) {
            let entry = &self.entries[place];
            if let (Some(problem), Some(file)) = (entry.problem, &entry.record.result.proof) {
                let verdict = proofs.verdict(problem).expect("it has a proof file");
                let prover = entry.record.result.prover.as_deref().unwrap_or_default();
                files.write(file, &verdict.render(theory, problem), prover)?;
                // A library's derivations are needed only in their files, and would make a long run grow.
                if self.is_library {
                    proofs.release_steps(problem);
                }
            }
            self.unwritten.pop();
        }
        Ok(())
    }
}

/// What stays the same when a problem is renamed. A library's goal is the same problem under any name, but problem
/// files can share a goal and differ in all else.
fn identity(theory: &Theory, problem: ProblemId) -> Hash {
    let goal = goal_hash(theory, problem).0;
    let with_name = |name: &str| ContentHash::of(&[&goal, name.as_bytes()].concat()).0;
    theory.distinguishing_name(problem).map_or(goal, with_name)
}
