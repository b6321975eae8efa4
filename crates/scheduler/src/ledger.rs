//! The books of a run: what is known of each problem, kept in the store and shown in the output folder.
//!
//! A run opens a [`Ledger`], lets each problem [`Ledger::enter`], tells it of attempts and verdicts, and lets it
//! [`Ledger::publish`]. Opening changes no stored result. A verdict is committed at once, and all else at the next
//! [`Ledger::flush`].

mod absent;
mod ages;
mod attempts;
mod clashes;
mod entry;
mod error;
mod folder;
mod lessons;
mod lock;
mod past;
mod publish;
mod recheck;
mod records;
mod settle;
mod snapshot;

use std::path::PathBuf;

use premisa_store::Store;
pub use premisa_store::{AttemptRecord, Ending, Hash};
use premisa_tptp::{ContentHash, ProblemId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use self::ages::Ages;
pub use self::ages::Unchecked;
use self::attempts::Attempts;
pub use self::attempts::Cached;
use self::entry::Entry;
pub use self::error::LedgerError;
use self::folder::Folder;
pub use self::folder::{PROOFS, RESULTS, STORE, SUMMARY, replace_file, replace_file_with};
pub use self::lessons::stored_proofs;
use self::lock::Lock;
use self::past::Past;
use self::recheck::Directory;
pub use self::recheck::Standing;
pub use self::records::{
    Change, Clash, Credit, Mark, Origin, ProblemRecord, ProblemResult, RunFacts, Stop, Summary,
};
pub use self::snapshot::Snapshot;

/// For how many runs a fallen proof, a vanished problem and an unused attempt are kept.
const KEPT_RUNS: u32 = 30;

/// Where a run keeps its results. With neither path it keeps them in memory.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The folder for results and proofs.
    pub out: Option<PathBuf>,
    /// The store, if it is not `store.db` in that folder.
    pub store: Option<PathBuf>,
}

/// The books of one run.
#[derive(Default)]
pub struct Ledger {
    store: Option<Store>,
    folder: Option<Folder>,
    /// The run's number, from 1.
    run: u32,
    past: Past,
    directory: Directory,
    entries: Vec<Entry>,
    by_problem: FxHashMap<ProblemId, usize>,
    by_key: FxHashMap<String, usize>,
    /// How often each repeated name has entered.
    copies: FxHashMap<String, u32>,
    attempts: Attempts,
    /// Sets of premises that contradict each other, oldest first. None contains another.
    clashes: Vec<Vec<ContentHash>>,
    ages: Ages,
    blobs: FxHashMap<String, Vec<u8>>,
    unsaved: Unsaved,
    has_pruned: bool,
    /// Whether a problem could not enter. What is kept and shown must then stay as it is.
    is_spoilt: bool,
    /// Last, so that they are released after the store is closed.
    locks: Vec<Lock>,
}

/// What the next commit has to write.
#[derive(Default)]
struct Unsaved {
    entries: Vec<usize>,
    /// Proofs that have fallen in this run, or hold again.
    falls: Vec<(i64, Option<u32>)>,
    /// The key, the run and the record of problems that this run does not list.
    revised: Vec<(String, u32, String)>,
    blobs: FxHashSet<String>,
    summary: Option<String>,
}

impl Ledger {
    /// Locks the folder and the store, and reads what earlier runs left.
    pub fn open(location: Location) -> Result<Self, LedgerError> {
        let mut ledger = Self::default();
        if let Some(out) = &location.out {
            ledger.locks.push(Lock::take(&out.join(".lock"), out)?);
            ledger.folder = Some(Folder::new(out));
        }
        if let Some(path) = location.store.or(location.out.map(|out| out.join(STORE))) {
            ledger.locks.push(Lock::take(&path.with_added_extension("lock"), &path)?);
            let has_results =
                ledger.folder.as_ref().is_some_and(|it| it.root.join(SUMMARY).exists());
            if has_results && path.metadata().is_ok_and(|file| file.len() == 0) {
                return Err(LedgerError::Emptied { path });
            }
            let store = Store::open(&path)?;
            ledger.past = Past::read(&store)?;
            ledger.attempts = Attempts::read(&store, &ledger.past)?;
            ledger.blobs = store.blobs()?.into_iter().collect();
            ledger.clashes = ledger.list(clashes::CLASHES).map_err(|it| store.damaged(it))?;
            ledger.ages = Ages::read(&ledger).map_err(|it| store.damaged(it))?;
            ledger.store = Some(store);
        }
        ledger.run = ledger.past.last_run + 1;
        Ok(ledger)
    }

    /// The number of this run on its store, from 1.
    pub fn run(&self) -> u32 {
        self.run
    }

    /// Whether anything outlasts the run.
    pub fn is_kept(&self) -> bool {
        self.store.is_some()
    }

    /// The provers of the latest run that had any.
    pub fn previous_provers(&self) -> &[String] {
        &self.past.provers
    }

    /// What was last kept under `name`.
    pub fn blob(&self, name: &str) -> Option<Vec<u8>> {
        self.blobs.get(name).cloned()
    }

    fn list<T: DeserializeOwned>(&self, name: &str) -> postcard::Result<Vec<T>> {
        self.blobs.get(name).map_or(Ok(Vec::new()), |bytes| postcard::from_bytes(bytes))
    }

    /// Keeps `bytes` for later runs.
    pub fn set_blob(&mut self, name: &str, bytes: &[u8]) {
        if self.blobs.get(name).is_none_or(|known| known != bytes) {
            self.blobs.insert(name.to_owned(), bytes.to_owned());
            self.unsaved.blobs.insert(name.to_owned());
        }
    }

    /// Commits all that has been noted. The first commit of a run also prunes the store.
    pub fn flush(&mut self) -> Result<(), LedgerError> {
        if self.is_spoilt {
            return Err(LedgerError::Spoilt);
        }
        let unsaved = &mut self.unsaved;
        unsaved.entries.sort_unstable();
        unsaved.entries.dedup();
        if let Some(store) = &mut self.store {
            store.write(|batch| {
                batch.put_run(self.run, unsaved.summary.as_deref())?;
                for &index in unsaved.entries.iter().filter(|&&it| self.entries[it].is_listed) {
                    batch.put_problem(&self.entries[index].row(self.run, index))?;
                }
                unsaved.falls.iter().try_for_each(|&(proof, run)| batch.set_fallen(proof, run))?;
                unsaved
                    .blobs
                    .iter()
                    .try_for_each(|name| batch.put_blob(name, &self.blobs[name]))?;
                for (key, run, record) in &unsaved.revised {
                    batch.revise_problem(key, *run, record)?;
                }
                if !self.has_pruned {
                    batch.forget_before(self.run.saturating_sub(KEPT_RUNS), self.run)?;
                }
                self.attempts.write(batch, self.run)
            })?;
        }
        for index in std::mem::take(unsaved).entries {
            self.entries[index].statement = None;
        }
        self.attempts.mark_written();
        self.has_pruned = true;
        Ok(())
    }
}
