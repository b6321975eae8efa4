//! Lets problems enter a run, and rechecks their stored verdicts against today's input.

use premisa_proof::{Status, StoredVerdict, Verdict, goal_hash};
use premisa_store::{AttemptRecord, Hash, ProofRow, Store, StoreError};
use premisa_tptp::{ContentHash, FormulaId, Naming, ProblemId, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::past::{PastProblem, from_json};
use super::records::{Change, Mark, Origin};
use super::{Ledger, LedgerError};

/// How many stored proofs of one goal are tried. Thousands of problem files may share a goal such as `$false`.
const CANDIDATES: u32 = 64;
/// Where a statement is cut off for the report.
const STATEMENT_BYTES: usize = 2000;

/// Where a problem stands as it enters a run.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// A stored verdict that holds for today's input.
    pub verdict: Option<Verdict>,
    /// Of its latest fallen proof: the premises that are still allowed, with today's formula of the same name for one
    /// that has changed.
    pub hint: Vec<FormulaId>,
    /// The failures of earlier runs, oldest first, if it is open.
    pub attempts: Vec<AttemptRecord>,
    /// The best premises of the last run that made any of those.
    pub tried: Vec<Mark>,
}

/// Finds today's formulas by content and by name. Each index is made when first needed, and grows with the theory.
#[derive(Default)]
pub(super) struct Directory {
    by_hash: FxHashMap<ContentHash, FormulaId>,
    hashed_formulas: usize,
    by_name: FxHashMap<String, Vec<FormulaId>>,
    named_units: usize,
}

impl Directory {
    pub fn by_hash(&mut self, theory: &Theory) -> &FxHashMap<ContentHash, FormulaId> {
        let fresh = (self.hashed_formulas..theory.formula_count()).map(FormulaId::from_index);
        self.by_hash.extend(fresh.map(|formula| (theory.content_hash(formula), formula)));
        self.hashed_formulas = theory.formula_count();
        &self.by_hash
    }

    pub fn named(&mut self, theory: &Theory, name: &str) -> &[FormulaId] {
        for unit in (self.named_units..theory.units().len()).map(|index| UnitId(index as u32)) {
            let formula = theory.unit(unit).formula;
            match self.by_name.get_mut(theory.name(unit)) {
                Some(formulas) if formulas.last() == Some(&formula) => {}
                Some(formulas) => formulas.push(formula),
                None => drop(self.by_name.insert(theory.name(unit).to_owned(), vec![formula])),
            }
        }
        self.named_units = theory.units().len();
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What is left of a fallen proof. `names` are those that its premises had, if they are known.
    fn hint(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        stored: &StoredVerdict,
        names: &[String],
    ) -> Vec<FormulaId> {
        let allowed = |mut formulas: Vec<FormulaId>| {
            let mut units = theory.premise_units(problem, &formulas).into_iter();
            formulas.retain(|_| units.next().flatten().is_some());
            formulas
        };
        let by_hash = self.by_hash(theory);
        let mut hint =
            allowed(stored.premises().iter().filter_map(|it| by_hash.get(it).copied()).collect());
        let mut successors = Vec::new();
        for (hash, name) in stored.premises().iter().zip(names) {
            if !hint.iter().any(|&formula| theory.content_hash(formula) == *hash) {
                successors.extend(self.named(theory, name));
            }
        }
        hint.extend(allowed(successors));
        hint.sort_unstable();
        hint.dedup();
        hint
    }
}

/// A stored proof, and its verdict for today's problem if it holds.
pub(super) struct Candidate {
    id: i64,
    has_fallen: bool,
    origin: Origin,
    stored: StoredVerdict,
    pub verdict: Option<Verdict>,
}

/// The stored proofs that may bear on a problem: its own last one first, then others of the same goal.
pub(super) fn candidates(
    store: &Store,
    directory: &mut Directory,
    theory: &Theory,
    problem: ProblemId,
    own: Option<i64>,
) -> Result<Vec<Candidate>, StoreError> {
    let mut recheck = |row: ProofRow| {
        let stored: StoredVerdict =
            postcard::from_bytes(&row.verdict).map_err(|error| store.damaged(error))?;
        let by_hash = directory.by_hash(theory);
        let verdict = stored.bind(theory, problem, |hash| by_hash.get(&hash).copied());
        let origin = from_json(store, &row.origin)?;
        Ok(Candidate { id: row.id, has_fallen: row.fallen_in.is_some(), origin, stored, verdict })
    };
    let own_row = own.map(|id| store.proof(id)).transpose()?.flatten();
    let mut found: Vec<_> = own_row.map(&mut recheck).into_iter().collect::<Result<_, _>>()?;
    if !found.iter().flat_map(|it| &it.verdict).any(Verdict::is_learnable) {
        for row in store.proofs_of(&goal_hash(theory, problem).0, CANDIDATES)? {
            if Some(row.id) != own {
                found.push(recheck(row)?);
            }
        }
    }
    Ok(found)
}

/// A library's goal is the same problem under any name. Problem files can share a goal and differ in all else.
fn identity(theory: &Theory, problem: ProblemId) -> Hash {
    let goal = goal_hash(theory, problem).0;
    match theory.is_in_library(problem) {
        true => goal,
        false => ContentHash::of(&[&goal, theory.problem_name(problem).as_bytes()].concat()).0,
    }
}

fn statement(theory: &Theory, problem: ProblemId) -> String {
    let mut text = String::new();
    for &goal in theory.goals(problem) {
        text.push_str(if theory.is_negated(goal) { "negated: " } else { "" });
        theory.write_formula(&mut text, theory.unit(goal).formula, Naming::User);
        if text.len() > STATEMENT_BYTES {
            text.truncate(text.floor_char_boundary(STATEMENT_BYTES));
            return text + " …";
        }
        text.push('\n');
    }
    text.trim_end().to_owned()
}

impl Ledger {
    /// Makes a problem part of this run, and rechecks what is stored of it. A library's problems enter in order,
    /// and each that has a proof is admitted to the theory before the next.
    pub fn enter(&mut self, theory: &Theory, problem: ProblemId) -> Result<Standing, LedgerError> {
        let (index, hint) =
            self.recheck(theory, problem, true).inspect_err(|_| self.is_spoilt = true)?;
        let entry = &mut self.entries[index];
        let mut attempts = self.attempts.take_history(&entry.identity);
        if entry.verdict.is_some() {
            attempts = Vec::new();
        }
        for attempt in &attempts {
            entry.note_ending(attempt.ending);
        }
        Ok(Standing {
            verdict: entry.verdict.clone(),
            hint,
            attempts,
            tried: entry.record.tried.clone(),
        })
    }

    /// In place of [`Ledger::enter`], for a library's problem that is not among this run's goals. It is not
    /// reported, but a verdict that holds keeps its proof file, and shows that what rests on it is not open.
    pub fn recall(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
    ) -> Result<Option<Verdict>, LedgerError> {
        let (index, _) =
            self.recheck(theory, problem, false).inspect_err(|_| self.is_spoilt = true)?;
        Ok(self.entries[index].verdict.clone())
    }

    /// Reports a problem that cannot be read.
    pub fn enter_error(&mut self, name: &str, status: Status, message: &str) {
        let index = self.by_key.get(name).copied().unwrap_or_else(|| {
            let index = self.add_entry(name, None, ContentHash::of(name.as_bytes()).0);
            if let Some(past) = self.past.named(name) {
                self.entries[index].identity = past.identity;
                self.entries[index].inherit_loss(past);
            }
            index
        });
        self.note_error(index, status, message);
    }

    /// Reports that a problem which has entered cannot be tried.
    pub fn refuse(&mut self, problem: ProblemId, status: Status, message: &str) {
        self.note_error(self.place(problem), status, message);
    }

    /// A verdict stays.
    fn note_error(&mut self, index: usize, status: Status, message: &str) {
        let entry = &mut self.entries[index];
        if entry.verdict.is_none() {
            entry.record.result.status = status;
            entry.record.result.error = Some(message.to_owned());
            self.unsaved.entries.push(index);
        }
    }

    /// Adds the problem's entry, and returns its place and its hint.
    fn recheck(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        is_listed: bool,
    ) -> Result<(usize, Vec<FormulaId>), LedgerError> {
        let identity = identity(theory, problem);
        let index = self.add_entry(theory.problem_name(problem), Some(problem), identity);
        let entry = &mut self.entries[index];
        entry.is_listed = is_listed;
        let Some(store) = &self.store else { return Ok((index, Vec::new())) };
        if is_listed && self.past.named(&entry.key).is_none_or(|past| past.identity != identity) {
            entry.statement = Some(statement(theory, problem));
        }
        let past = self.past.of(&entry.key, &identity);
        if let Some(past) = past {
            if !is_listed {
                self.unsaved.revised.extend(past.renewal(self.run));
            }
            entry.inherit_loss(past);
            entry.record.best_premises.clone_from(&past.record.best_premises);
            entry.record.tried.clone_from(&past.record.tried);
        }
        let own = entry.proof;
        let found = candidates(store, &mut self.directory, theory, problem, own)?;
        let is_falling =
            |it: &&Candidate| Some(it.id) == own && it.verdict.is_none() && !it.has_fallen;
        if let Some(falling) = found.iter().find(is_falling).filter(|_| is_listed) {
            self.unsaved.falls.push((falling.id, Some(self.run)));
        }
        let holding = found.iter().filter_map(|it| Some((it, it.verdict.as_ref()?)));
        if let Some((best, verdict)) =
            holding.reduce(|best, next| if next.1.is_better_than(best.1) { next } else { best })
        {
            self.unsaved.falls.extend(best.has_fallen.then_some((best.id, None)));
            entry.proof = Some(best.id);
            entry.accept(theory, verdict.clone(), best.origin.clone());
            if entry.record.has_real_proof() {
                entry.record.result.change = past.and_then(change_on_restoring);
            }
            self.show_proof(theory, index)?;
            return Ok((index, Vec::new()));
        }
        let former_names = entry.record.former_premises.as_deref().unwrap_or_default();
        let fallen = found.iter().filter(|it| is_listed && (it.has_fallen || Some(it.id) == own));
        let mut hints = fallen.map(|fallen| {
            let names = if Some(fallen.id) == own { former_names } else { &[] };
            self.directory.hint(theory, problem, &fallen.stored, names)
        });
        Ok((index, hints.find(|hint| !hint.is_empty()).unwrap_or_default()))
    }
}

/// The news about a problem whose stored proof holds.
fn change_on_restoring(past: &PastProblem) -> Option<Change> {
    match past.record.has_real_proof() {
        true => past.record.result.change.filter(|_| !past.was_reported),
        false if past.record.former_premises.is_some() => Some(Change::Repaired),
        false => Some(Change::New),
    }
}
