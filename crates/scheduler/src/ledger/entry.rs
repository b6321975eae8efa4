//! One problem's page in the books.

use premisa_proof::{Status, Verdict};
use premisa_store::{Ending, Hash, ProblemRow};
use premisa_tptp::{FormulaId, ProblemId, Theory};

use super::records::{Change, Mark, Origin, ProblemRecord, to_json};
use super::{Ledger, past::PastProblem};

/// How many of an open problem's best premises are kept for the report.
const SHOWN_PREMISES: usize = 12;

#[derive(Clone)]
pub(super) struct Entry {
    /// `None` if it could not be read.
    pub problem: Option<ProblemId>,
    /// Whether this run reports it. Others only lend their verdicts.
    pub is_listed: bool,
    pub key: String,
    pub identity: Hash,
    /// Its latest stored proof, which may have fallen.
    pub proof: Option<i64>,
    pub verdict: Option<Verdict>,
    pub record: ProblemRecord,
    /// Until the store has it.
    pub statement: Option<String>,
}

impl Entry {
    pub fn row(&self, run: u32, position: usize) -> ProblemRow {
        ProblemRow {
            key: self.key.clone(),
            identity: self.identity,
            run,
            position: position as u32,
            proof: self.proof,
            record: to_json(&self.record),
            statement: self.statement.clone(),
        }
    }

    /// Notes that the problem has no proof now, whatever it had before.
    pub fn inherit_loss(&mut self, past: &PastProblem) {
        let before = &past.record.result;
        let had_proof = past.record.has_real_proof();
        self.proof = past.proof;
        self.record.former_premises = match had_proof {
            true => Some(before.premises.clone()),
            false => past.record.former_premises.clone(),
        };
        // A killed run has told no one of its losses.
        let is_news = had_proof || before.change == Some(Change::Lost) && !past.was_reported;
        self.record.result.change = is_news.then_some(Change::Lost);
    }

    /// Takes a verdict. Only a proof of the goal makes good a loss.
    pub fn accept(&mut self, theory: &Theory, verdict: Verdict, origin: Origin) {
        let (record, units) = (&mut self.record, verdict.premise_units());
        if verdict.status().is_proof()
            && !verdict.is_clash()
            && record.former_premises.take().is_some()
        {
            record.result.change = Some(Change::Repaired);
        }
        record.result.status = verdict.status();
        record.result.premises = units.iter().map(|&unit| theory.name(unit).to_owned()).collect();
        record.result.prover = Some(origin.prover.clone());
        record.result.strategy = Some(origin.strategy.clone());
        record.result.answers = verdict.answers().to_vec();
        record.result.error = None;
        record.origin = Some(origin);
        let goal = self.problem.and_then(|problem| theory.goals(problem).first());
        record.learned_goal =
            goal.filter(|_| verdict.is_learnable()).map(|&it| theory.name(it).into());
        (record.best_premises, record.tried) = Default::default();
        self.verdict = Some(verdict);
    }

    /// Lets an attempt bear on the status of an open problem, and tells if that changed.
    pub fn note_ending(&mut self, ending: Ending) -> bool {
        let status = &mut self.record.result.status;
        let next = match (*status, ending) {
            (Status::NotTried | Status::GaveUp, Ending::Timeout) => Status::Timeout,
            (Status::NotTried, Ending::Saturated | Ending::GaveUp) => Status::GaveUp,
            (same, _) => same,
        };
        std::mem::replace(status, next) != next
    }
}

impl Ledger {
    /// Adds a blank entry, and returns its place. A library may use one name twice, so the key tells them apart.
    pub(super) fn add_entry(
        &mut self,
        name: &str,
        problem: Option<ProblemId>,
        identity: Hash,
    ) -> usize {
        let index = self.entries.len();
        let key = match self.by_key.get(name) {
            None => name.to_owned(),
            Some(_) => {
                let copies = self.copies.entry(name.to_owned()).or_insert(1);
                *copies += 1;
                format!("{name}\n{copies}")
            }
        };
        self.by_key.insert(key.clone(), index);
        self.by_problem.extend(problem.map(|problem| (problem, index)));
        self.unsaved.entries.push(index);
        let record = ProblemRecord::untried(name);
        let (proof, verdict, statement) = (None, None, None);
        self.entries.push(Entry {
            problem,
            is_listed: true,
            key,
            identity,
            proof,
            verdict,
            record,
            statement,
        });
        index
    }

    /// Keeps an open problem's best premises for the report, and those that were tried for the next run. If this run
    /// has none, the earlier ones stay.
    pub(crate) fn note_ranking(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        best: impl Iterator<Item = FormulaId>,
        tried: Vec<Mark>,
    ) {
        let (index, best) = (self.place(problem), Vec::from_iter(best.take(SHOWN_PREMISES)));
        let entry = &mut self.entries[index];
        if self.store.is_some() && entry.verdict.is_none() && !best.is_empty() {
            let units = theory.premise_units(problem, &best).into_iter().flatten();
            let names: Vec<_> = units.map(|it| theory.name(it).to_owned()).collect();
            if names != entry.record.best_premises {
                entry.record.best_premises = names;
                self.unsaved.entries.push(index);
            }
            if !tried.is_empty() && tried != entry.record.tried {
                entry.record.tried = tried;
                self.unsaved.entries.push(index);
            }
        }
    }

    /// The place of a problem that has entered.
    pub(super) fn place(&self, problem: ProblemId) -> usize {
        *self
            .by_problem
            .get(&problem)
            .expect("a problem enters the ledger before anything is noted of it")
    }
}
