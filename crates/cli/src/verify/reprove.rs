//! Proves goals again from the leaves of their proofs, with a prover of another family than the one that found them.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use indicatif::ProgressBar;
use premisa_proof::{Logic, is_plain_first_order};
use premisa_provers::{Language, Role, StrategyId};
use premisa_scheduler::{Attempt, AttemptId, Executor, Outcome, languages};
use premisa_tptp::{FormulaId, Fragment, Theory};

use super::files::Claim;

/// What the provers made of a claim.
#[derive(Clone)]
pub enum Finding {
    Confirmed,
    Refuted { by: String },
    Unconfirmed { reason: String },
}

/// What one prover made of another's proofs, each counted once.
#[derive(Debug, Default)]
pub struct Tally {
    pub confirmed: usize,
    pub unconfirmed: usize,
    pub refuted: usize,
}

/// By the prover that found the proofs, and the one that checked them.
pub type Tallies = BTreeMap<(String, String), Tally>;

pub struct Reprover<'a> {
    pub theory: &'a Theory,
    pub executor: Executor,
    pub limit: Duration,
    /// The family of each prover that is a variant of another.
    pub families: BTreeMap<String, String>,
}

/// A claim that is being tried.
struct Trial<'a> {
    claim: &'a Claim,
    /// The latest attempt.
    attempt: Attempt,
    /// Whether a complete strategy's saturation would refute it.
    is_refutable: bool,
    /// The strategies that are left.
    strategies: VecDeque<StrategyId>,
    /// The last word of each prover.
    findings: BTreeMap<String, Finding>,
    /// The first family that has proved it again.
    proved_by: Option<String>,
}

impl<'a> Reprover<'a> {
    /// The finding on each claim, in order.
    pub async fn run(mut self, claims: &[&'a Claim]) -> anyhow::Result<(Vec<Finding>, Tallies)> {
        let reason = "no installed prover reads its language".into();
        let mut findings = vec![Finding::Unconfirmed { reason }; claims.len()];
        let (mut tallies, mut running) = (Tallies::new(), BTreeMap::new());
        let progress = ProgressBar::new(claims.len() as u64);
        let mut waiting = progress.wrap_iter(claims.iter().enumerate());
        loop {
            while running.len() < self.executor.slots()
                && let Some((place, claim)) = waiting.next()
            {
                let mut trial = self.trial(claim);
                running.extend(self.try_next_strategy(&mut trial).map(|id| (id, (place, trial))));
            }
            if running.is_empty() {
                break;
            }
            let finished = self.executor.next(self.theory).await?;
            let (place, mut trial) =
                running.remove(&finished.id).expect("each outcome is of a running attempt");
            findings[place] = self.judge(&mut trial, &finished.outcome);
            if matches!(findings[place], Finding::Unconfirmed { .. })
                && let Some(id) = self.try_next_strategy(&mut trial)
            {
                running.insert(id, (place, trial));
            } else {
                trial.count(&mut tallies);
            }
        }
        progress.finish_and_clear();
        self.executor.shutdown(self.theory).await;
        Ok((findings, tallies))
    }

    fn trial(&self, claim: &'a Claim) -> Trial<'a> {
        let (theory, problem) = (self.theory, &claim.problem);
        let attempt = Attempt::new(problem.clone(), StrategyId::default(), self.limit);
        let formulas: Vec<_> =
            problem.declarations(theory).chain(problem.statements(theory)).collect();
        let is_refutable = problem.preserves_disproofs()
            && formulas.iter().all(|&formula| is_plain_first_order(theory, formula));
        let strategies = self.strategies(claim, &formulas);
        Trial {
            claim,
            attempt,
            is_refutable,
            strategies,
            findings: BTreeMap::new(),
            proved_by: None,
        }
    }

    /// The other provers, and then the finder's own family, which can refute the proof but cannot confirm it.
    fn strategies(&self, claim: &Claim, formulas: &[FormulaId]) -> VecDeque<StrategyId> {
        let (theory, portfolio) = (self.theory, self.executor.portfolio());
        let fragment = Fragment::new(theory, formulas.iter().copied());
        let mut languages = languages(&Logic::of_formulas(theory, formulas.iter().copied()));
        if languages != [Language::Fof] && formulas.iter().all(|&it| fragment.contains(it)) {
            languages = vec![Language::Tf0];
        }
        let mut strategies = portfolio.searching(&languages);
        strategies.retain(|&it| {
            portfolio.is_automatic(it) || claim.strategy.as_deref() == Some(portfolio.name(it))
        });
        // A prover with a complete strategy can also say no, so it makes the better second opinion.
        strategies.sort_by_key(|&it| {
            (portfolio.is_automatic(it), portfolio.backend_of(it).complete_strategy().is_none())
        });
        strategies.sort_by_key(|&it| self.is_finder(claim, portfolio.backend_of(it).name()));
        strategies.into()
    }

    fn family<'n>(&'n self, prover: &'n str) -> &'n str {
        self.families.get(prover).map_or(prover, String::as_str)
    }

    /// Whether a prover is of the family that found the proof, and so would repeat that prover's mistakes.
    fn is_finder(&self, claim: &Claim, prover: &str) -> bool {
        claim.prover.as_deref().is_some_and(|finder| self.family(finder) == self.family(prover))
    }

    /// What it means that `prover` has proved a claim again.
    fn weigh_proof(&self, trial: &mut Trial<'_>, prover: &str) -> Finding {
        let (claim, family) = (trial.claim, self.family(prover));
        // Any prover may have found a proof that an earlier premisa wrote and no longer lists, so two must agree.
        let may_be_finder = claim.prover.is_none()
            && claim.is_unedited
            && trial.proved_by.get_or_insert(family.into()) == family;
        if self.is_finder(claim, prover) {
            trial.strategies.clear();
        } else if !may_be_finder {
            return Finding::Confirmed;
        }
        Finding::Unconfirmed {
            reason: format!(
                "only {prover} proves it again, and a prover cannot confirm its own proofs"
            ),
        }
    }

    /// Returns the id of the attempt, unless no strategy is left.
    fn try_next_strategy(&mut self, trial: &mut Trial<'_>) -> Option<AttemptId> {
        trial.attempt.strategy = trial.strategies.pop_front()?;
        let (id, prepared) =
            (self.executor.new_id(), self.executor.prepare(self.theory, trial.attempt.clone()));
        self.executor.submit(self.theory, id, prepared);
        Some(id)
    }

    /// What the latest strategy has shown. A saturation counts only once a complete strategy has repeated it.
    fn judge(&self, trial: &mut Trial<'a>, outcome: &Outcome) -> Finding {
        let (portfolio, strategy) = (self.executor.portfolio(), trial.attempt.strategy);
        let prover = portfolio.backend_of(strategy).name();
        let unconfirmed = |what: &str| Finding::Unconfirmed { reason: format!("{prover} {what}") };
        let finding = match outcome {
            Outcome::Saturated(_) if portfolio.role(strategy) == Role::Complete => {
                Finding::Refuted { by: prover.into() }
            }
            Outcome::Saturated(_) => {
                let complete = portfolio.with_role(Role::Complete);
                let nearest = complete.min_by_key(|&it| portfolio.backend_of(it).name() != prover);
                if let Some(complete) = nearest.filter(|_| std::mem::take(&mut trial.is_refutable))
                {
                    trial.strategies.push_front(complete);
                }
                unconfirmed("saturated without a proof")
            }
            Outcome::Timeout => unconfirmed("ran out of time: try a higher --limit"),
            Outcome::Solved(_) => self.weigh_proof(trial, prover),
            Outcome::Failed(cause) => unconfirmed(&format!("failed: {cause}")),
            _ => unconfirmed("gave up"),
        };
        if matches!(finding, Finding::Refuted { .. }) || !self.is_finder(trial.claim, prover) {
            trial.findings.insert(prover.into(), finding.clone());
        }
        finding
    }
}

impl Trial<'_> {
    fn count(self, tallies: &mut Tallies) {
        let finder = self.claim.prover.as_deref().unwrap_or("an earlier run");
        for (checker, finding) in self.findings {
            let tally = tallies.entry((finder.into(), checker)).or_default();
            match finding {
                Finding::Confirmed => tally.confirmed += 1,
                Finding::Refuted { .. } => tally.refuted += 1,
                Finding::Unconfirmed { .. } => tally.unconfirmed += 1,
            }
        }
    }
}
