//! The store of one run: its parts, and the steps that concern several of them.
//!
//! A run lets each problem [enter](Store::enter), [records](Store::record) attempts and [settles](Store::settle)
//! verdicts, [commits](Store::commit) before it announces any, and at times [publishes](Store::publish) its results.

use std::path::Path;
use std::time::{Duration, Instant};

use premisa_proof::Verdict;
use premisa_tptp::{FormulaId, ProblemId, Theory};

use crate::attempt_cache::AttemptCache;
use crate::consistency::Consistency;
use crate::database::{AttemptRecord, Database, Ending, to_bytes, to_json};
use crate::error::{Result, StoreError};
use crate::input::{Run, input_of};
use crate::learned::Learned;
use crate::location::{Locks, Reservation};
use crate::proof_store::{ProofStore, hashes};
use crate::records::{Credit, Fingerprint, Origin};
use crate::refutation::Refutation;
use crate::report::{PREMISE_STATEMENTS, RunReport};
use crate::summary::{RunFacts, Summary};

/// A commit waits for the disk. The next is due after this many times as long, so commits take 2% of a run's time.
const PAUSE_PER_COMMIT: u32 = 50;
/// A proof waits at most this long for its commit. Failed attempts always wait that long.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// All that a run knows of its problems. The default is a store in memory.
#[derive(Default)]
pub struct Store {
    /// How each prover call ended.
    pub attempts: AttemptCache,
    /// The verdicts.
    pub proofs: ProofStore,
    /// The result of each problem.
    pub report: RunReport,
    /// The inconsistent sets, and the formulas that have not been checked for one.
    pub consistency: Consistency,
    /// What the search has learned.
    pub learned: Learned,
    run: Run,
    /// The revision of the inconsistent sets against which the refutations were last reviewed.
    reviewed_revision: u64,
    database: Option<Database>,
    /// When the last commit ended, and how long it took.
    last_commit: Option<(Instant, Duration)>,
    /// Whether a problem could not enter or a commit failed. What is stored and shown must then stay as it is.
    is_incomplete: bool,
    /// Last, so that they are released after the database is closed. Without them, nothing is written.
    locks: Option<Locks>,
}

/// Where a problem stands as it enters a run.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// A stored verdict that holds for today's input.
    pub verdict: Option<Verdict>,
    /// What is left of the premises of its invalidated proof, as a first guess for the repair.
    pub hint: Vec<FormulaId>,
    /// The failures of earlier runs, oldest first, if it is open.
    pub attempts: Vec<AttemptRecord>,
    /// The best premises of the last run that made any of those attempts.
    pub tried: Vec<Fingerprint>,
}

/// What became of a verdict that was offered to the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Settlement {
    /// It is the problem's verdict now.
    Kept,
    /// The problem has one that is as good.
    NotBetter,
    /// It cannot hold, for this cause: as when a proof from its premises has been shown wrong, or it uses a withdrawn
    /// conjecture.
    Refuted(String),
}

/// What follows from the refutations that have come and gone.
#[derive(Clone, Debug, Default)]
pub struct Consequences {
    /// The theorems that have ceased to be premises, or are premises again.
    pub theorems: Vec<ProblemId>,
    /// The problems that have lost their verdicts.
    pub lost: Vec<ProblemId>,
}

impl Store {
    pub(crate) fn open(
        mut reservation: Reservation,
        theory: &Theory,
        library: Option<&Path>,
    ) -> Result<Self> {
        let Some(database) = &reservation.database else { return Ok(Self::default()) };
        let Reservation { last_summary, continued, .. } = &reservation;
        let run = Run::begin(database, theory, library, last_summary.as_ref(), *continued)?;
        let mut consistency =
            Consistency::read(database, run.input, run.number, library.map(|_| theory))?;
        consistency.review_old_sets(theory);
        let mut report =
            RunReport::read(database, run, reservation.out.as_deref(), library.is_some())?;
        if let Some(last) = &reservation.last_summary {
            report.families.clone_from(&last.families);
            report.continues_folder = true;
            if last.proved > 0 && input_of(database, last)?.is_none() {
                let (folder, store) = (last.folder.display(), database.path().display());
                tracing::warn!(
                    "the last run in {folder} is not in the store {store}, so its proofs cannot be rechecked. Their files are left alone"
                );
            }
        }
        Ok(Self {
            attempts: AttemptCache::read(database, run.oldest_kept)?,
            proofs: ProofStore::read(database)?,
            report,
            consistency,
            learned: Learned::read(database)?,
            run,
            reviewed_revision: 0,
            database: reservation.database.take(),
            last_commit: None,
            is_incomplete: false,
            locks: reservation.locks.take(),
        })
    }

    /// Whether anything outlasts the run.
    pub fn is_persistent(&self) -> bool {
        self.locks.is_some()
    }

    /// Makes a problem part of this run's results, and rechecks what is stored of it. A library's problems enter in
    /// order, and each that has a proof is admitted to the theory before the next.
    pub fn enter(&mut self, theory: &Theory, problem: ProblemId) -> Result<Standing> {
        let hint =
            self.recheck(theory, problem, true).inspect_err(|_| self.is_incomplete = true)?;
        let (entry, verdict) = (self.report.entry(problem), self.proofs.verdict(problem).cloned());
        let (tried, mut attempts) =
            (entry.record.tried.clone(), self.attempts.take_history(&entry.identity));
        if verdict.is_some() {
            attempts = Vec::new();
        } else if entry.record.result.invalidated.is_some() {
            // The saturations that led to a wrong verdict must not keep the problem from being tried again.
            attempts.retain(|attempt| attempt.ending != Ending::Saturated);
        }
        if self.database.is_some() && !verdict.as_ref().is_some_and(|it| it.status().is_proof()) {
            self.report.note_unknown_symbols(theory, problem);
        }
        for attempt in &attempts {
            self.report.close(problem, Some(attempt.ending));
        }
        Ok(Standing { verdict, hint, attempts, tried })
    }

    /// In place of [`Store::enter`], for a problem that is not among this run's goals. It is not reported, but a
    /// verdict that holds keeps its proof file, and shows that the proofs which use the goal rest on nothing open.
    pub fn recall(&mut self, theory: &Theory, problem: ProblemId) -> Result<Option<Verdict>> {
        self.recheck(theory, problem, false).inspect_err(|_| self.is_incomplete = true)?;
        Ok(self.proofs.verdict(problem).cloned())
    }

    /// Returns the problem's hint.
    fn recheck(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        is_listed: bool,
    ) -> Result<Vec<FormulaId>> {
        let entry = self.report.enter(theory, problem, is_listed);
        let former_names = entry.record.former_premises.as_deref().unwrap_or_default();
        let recheck = self.proofs.recheck(
            self.database.as_ref(),
            theory,
            problem,
            entry.proof,
            former_names,
        )?;
        recheck.cause.into_iter().for_each(|cause| self.report.note_cause(problem, cause));
        if let Some((cause, premises)) = recheck.fault
            && self.report.note_fault(problem, cause)
        {
            self.consistency.withdraw(&premises);
            self.learned.withdraw();
        }
        if let Some(verdict) = self.proofs.verdict(problem) {
            self.consistency.note_inconsistent(theory, problem, verdict);
            self.report.restore(theory, problem, &mut self.proofs)?;
        }
        Ok(recheck.hint)
    }

    /// Notes a finished attempt on a problem that has entered, and caches it.
    pub fn record(&mut self, problem: ProblemId, record: AttemptRecord) {
        self.report.close(problem, Some(record.ending));
        self.attempts.log(Some(&self.report.entry(problem).identity), record);
    }

    /// Offers a verdict for a problem that has entered. It must not be announced before the next commit. For the same
    /// derivation, checked further, pass `Credit::default()`: its prover stays.
    pub fn settle(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
        credit: &Credit,
    ) -> Settlement {
        let objection = self.proofs.objection(theory, problem, verdict);
        if let Some(cause) = objection.or_else(|| self.consistency.objection(theory, verdict)) {
            return Settlement::Refuted(cause);
        }
        self.consistency.note_inconsistent(theory, problem, verdict);
        if !self.proofs.is_improved_by(problem, verdict) {
            return Settlement::NotBetter;
        }
        let (prover, strategy) = (credit.prover.clone(), credit.strategy.clone());
        let origin = match self.proofs.held(problem).filter(|it| it.verdict.status().is_proof()) {
            Some(known) if prover.is_empty() => known.origin.clone(),
            Some(known) => Origin { prover, strategy, ..known.origin.clone() },
            None => Origin { run: self.run.number, first: credit.clone(), prover, strategy },
        };
        self.proofs.insert(theory, problem, verdict, origin);
        self.report.note_verdict(theory, problem, &self.proofs);
        Settlement::Kept
    }

    /// A problem that has been settled as a consequence of others, with no attempt of its own: it repeats a goal that
    /// has just been proved, or its invalidated proof holds again since a conjecture has been admitted. Call this after
    /// [`Store::settle`] and [`Theory::admit`], until it gives `None`.
    pub fn next_implied(&mut self, theory: &Theory) -> Result<Option<ProblemId>> {
        let problem = self.proofs.next_implied(self.database.as_ref(), theory)?;
        Ok(problem.inspect(|&problem| _ = self.report.note_verdict(theory, problem, &self.proofs)))
    }

    /// Tells the theory which theorems are refuted, and invalidates the proofs that use them. Call this whenever a
    /// problem has entered or a verdict has changed. It costs nothing unless a refutation is concerned.
    pub fn apply_refutations(&mut self, theory: &mut Theory) -> Consequences {
        let (mut consequences, revision) = (Consequences::default(), self.consistency.revision());
        if std::mem::replace(&mut self.reviewed_revision, revision) != revision {
            self.proofs.doubt_refutations(theory);
        }
        while let Some(problem) = self.proofs.next_unreviewed() {
            let refutation = self.proofs.verdict(problem).filter(|it| it.is_refutation());
            let objection = refutation.and_then(|it| self.consistency.objection(theory, it));
            let is_refuted = refutation.is_some();
            let lost = if let Some(cause) = objection {
                self.proofs.invalidate(theory, |other, _| (other == problem).then(|| cause.clone()))
            } else if !theory.set_refuted(problem, is_refuted) {
                continue;
            } else {
                consequences.theorems.push(problem);
                match is_refuted {
                    true => self.proofs.invalidate(theory, |_, _| None),
                    false => self.proofs.readmit(theory, problem),
                }
            };
            for (problem, cause) in lost {
                self.report.invalidate(problem, cause);
                self.report.note_unknown_symbols(theory, problem);
                consequences.lost.push(problem);
            }
        }
        consequences
    }

    /// Withdraws a problem's proof that has been shown wrong, with what was learned from it. The proof stays stored with
    /// the cause, and never holds again. Returns the problems that have lost their verdicts: this one, those that
    /// shared its proof, and those that used its goal as a conjecture.
    pub fn withdraw(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        refutation: &Refutation,
    ) -> Vec<ProblemId> {
        if let Some(verdict) = self.proofs.verdict(problem) {
            self.consistency.withdraw(&hashes(theory, verdict));
            self.learned.withdraw();
        }
        let mut problems = Vec::new();
        for (problem, cause) in self.proofs.withdraw(theory, problem, refutation) {
            self.report.withdraw(problem, cause);
            problems.push(problem);
        }
        problems
    }

    /// The problem's verdict with its steps, which are read from the database if they have been released.
    pub fn full_verdict(&mut self, theory: &Theory, problem: ProblemId) -> Result<Option<Verdict>> {
        let Some(held) = self.proofs.held(problem) else { return Ok(None) };
        if !self.is_persistent() {
            return Ok(Some(held.verdict.clone()));
        }
        let proof = self.proofs.load(self.database.as_ref(), held.id)?;
        Ok(proof.and_then(|it| it.bind(theory, problem, &mut self.proofs.formulas)))
    }

    /// Whether it is time to commit. The slower the disk, the more verdicts go into one commit.
    pub fn is_commit_due(&self) -> bool {
        self.last_commit.is_none_or(|(end, duration)| {
            let pause = if self.proofs.has_uncommitted() {
                duration * PAUSE_PER_COMMIT
            } else {
                Duration::MAX
            };
            end.elapsed() >= pause.min(LONGEST_PAUSE)
        })
    }

    /// Writes all that has been noted in one transaction. When this returns, that is on the disk, and the files of the
    /// new proofs are whole.
    pub fn commit(&mut self, theory: &Theory) -> Result<()> {
        self.commit_with(theory, None)
    }

    /// Commits, replaces `results.jsonl` and `summary.json`, and removes stale proof files. A run counts as finished
    /// once `facts` has a reason for stopping.
    pub fn publish(&mut self, theory: &Theory, facts: &RunFacts) -> Result<Summary> {
        let store = self.database.as_ref().map(Database::path);
        let summary = self.report.summarise(
            theory,
            &mut self.proofs,
            &self.consistency,
            self.run,
            store,
            facts,
        );
        self.commit_with(theory, Some(&summary))?;
        self.report.write_results(&summary)?;
        Ok(summary)
    }

    fn commit_with(&mut self, theory: &Theory, summary: Option<&Summary>) -> Result<()> {
        if self.is_incomplete {
            return Err(StoreError::Incomplete);
        }
        if self.is_persistent() {
            let start = Instant::now();
            self.write(theory, summary).inspect_err(|_| self.is_incomplete = true)?;
            self.last_commit = Some((Instant::now(), start.elapsed()));
        }
        self.attempts.note_committed();
        self.proofs.note_committed();
        self.report.note_committed();
        self.consistency.note_committed();
        self.report.write_proof_files(theory, &mut self.proofs)
    }

    fn write(&mut self, theory: &Theory, summary: Option<&Summary>) -> Result<()> {
        let (Some(database), run) = (&mut self.database, self.run) else { return Ok(()) };
        database.begin()?;
        self.attempts.write(database, run.number)?;
        self.proofs.write(database)?;
        self.report.write(database, run)?;
        self.consistency.write(
            database,
            run.input,
            summary.is_some_and(|it| it.facts.is_final()),
        )?;
        if summary.is_some() || self.last_commit.is_none() {
            self.learned.write(database)?;
        }
        if let Some(summary) = summary {
            database.execute(
                "UPDATE runs SET summary = ? WHERE id = ?",
                (to_json(summary), run.number),
            )?;
            let statements = self.report.premise_statements(theory, &mut self.proofs.formulas);
            database.set_state(run.input, PREMISE_STATEMENTS, &to_bytes(&statements))?;
            if summary.facts.has_searched() {
                run.age_records(database)?;
            }
        }
        database.commit()
    }
}
