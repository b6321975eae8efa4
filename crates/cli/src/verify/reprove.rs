//! Proves goals again from the leaves of their proofs, with another prover first.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use indicatif::ProgressBar;
use premisa_proof::{Logic, is_plain_first_order};
use premisa_provers::{Ending, Language, Role, StrategyId};
use premisa_scheduler::{Dispatcher, Job, languages};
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
#[derive(Default)]
pub struct Tally {
    pub confirmed: usize,
    pub unconfirmed: usize,
    pub refuted: usize,
}

/// By the prover that found the proofs, and the one that checked them.
pub type Tallies = BTreeMap<(String, String), Tally>;

pub struct Reprover<'a> {
    pub theory: &'a Theory,
    pub dispatcher: Dispatcher,
    pub limit: Duration,
}

/// A claim that is being tried.
struct Trial<'a> {
    claim: &'a Claim,
    /// The latest job.
    job: Job,
    /// Whether a complete strategy's saturation would refute it.
    is_refutable: bool,
    /// The tools that are left.
    tools: VecDeque<StrategyId>,
    /// The last word of each prover.
    findings: BTreeMap<String, Finding>,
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
            while running.len() < self.dispatcher.slots()
                && let Some((place, claim)) = waiting.next()
            {
                let mut trial = self.trial(claim);
                running.extend(self.try_next_tool(&mut trial).map(|id| (id, (place, trial))));
            }
            if running.is_empty() {
                break;
            }
            let outcome = self.dispatcher.next_outcome().await?;
            let (place, mut trial) =
                running.remove(&outcome.id).expect("each outcome is of a running job");
            findings[place] = self.judge(&mut trial, &outcome.ending);
            if matches!(findings[place], Finding::Unconfirmed { .. })
                && let Some(id) = self.try_next_tool(&mut trial)
            {
                running.insert(id, (place, trial));
            } else {
                trial.count(&mut tallies);
            }
        }
        progress.finish_and_clear();
        self.dispatcher.shutdown().await;
        Ok((findings, tallies))
    }

    fn trial(&self, claim: &'a Claim) -> Trial<'a> {
        let (theory, problem) = (self.theory, &claim.problem);
        let job = Job {
            problem: problem.clone(),
            tool: StrategyId::default(),
            limit: self.limit,
            seed: 0,
        };
        let formulas: Vec<_> =
            problem.declarations(theory).chain(problem.statements(theory)).collect();
        let is_refutable = problem.preserves_disproofs()
            && formulas.iter().all(|&formula| is_plain_first_order(theory, formula));
        let tools = self.tools(claim, &formulas);
        Trial { claim, job, is_refutable, tools, findings: BTreeMap::new() }
    }

    /// Another prover first, then the strategy and the prover that found the proof, then the rest.
    fn tools(&self, claim: &Claim, formulas: &[FormulaId]) -> VecDeque<StrategyId> {
        let (theory, portfolio) = (self.theory, self.dispatcher.portfolio());
        let fragment = Fragment::new(theory, formulas.iter().copied());
        let mut languages = languages(&Logic::of_formulas(theory, formulas.iter().copied()));
        if languages != [Language::Fof] && formulas.iter().all(|&it| fragment.contains(it)) {
            languages = vec![Language::Tf0];
        }
        let finder = portfolio
            .backends()
            .map(|(_, it)| it)
            .find(|it| Some(it.name()) == claim.prover.as_deref());
        let is_own = |&tool: &StrategyId| {
            finder.is_some_and(|it| it.family() == portfolio.backend_of(tool).family())
        };
        let mut tools = portfolio.searching(&languages);
        tools.retain(|&it| {
            portfolio.is_automatic(it) || claim.strategy.as_deref() == Some(portfolio.name(it))
        });
        // A prover with a complete strategy can also say no, so it makes the better second opinion.
        tools.sort_by_key(|&it| {
            (portfolio.is_automatic(it), portfolio.backend_of(it).complete_strategy().is_none())
        });
        let (own, others): (Vec<_>, Vec<_>) = tools.into_iter().partition(is_own);
        let (second_opinion, rest) = others.split_at(others.len().min(1));
        [second_opinion, &own, rest].concat().into()
    }

    /// Returns the id of the attempt, unless no tool is left.
    fn try_next_tool(&mut self, trial: &mut Trial<'_>) -> Option<u64> {
        trial.job.tool = trial.tools.pop_front()?;
        self.dispatcher.adapt(self.theory, &mut trial.job);
        Some(self.dispatcher.submit(self.theory, &trial.job))
    }

    /// What the latest tool has shown. A saturation counts only once a complete strategy has repeated it.
    fn judge(&self, trial: &mut Trial<'a>, ending: &Ending) -> Finding {
        let (portfolio, tool) = (self.dispatcher.portfolio(), trial.job.tool);
        let prover = portfolio.backend_of(tool).name();
        let unconfirmed = |what: &str| Finding::Unconfirmed { reason: format!("{prover} {what}") };
        let finding = match ending {
            Ending::Saturated { .. } if portfolio.role(tool) == Role::Complete => {
                Finding::Refuted { by: prover.into() }
            }
            Ending::Saturated { .. } => {
                let complete = portfolio.with_role(Role::Complete);
                let nearest = complete.min_by_key(|&it| portfolio.backend_of(it).name() != prover);
                if let Some(complete) = nearest.filter(|_| std::mem::take(&mut trial.is_refutable))
                {
                    trial.tools.push_front(complete);
                }
                unconfirmed("saturated without a proof")
            }
            Ending::Timeout => unconfirmed("ran out of time: try a higher --limit"),
            _ => match trial.job.judge(self.theory, ending) {
                Ok(Some(_)) => Finding::Confirmed,
                Ok(None) => unconfirmed("gave up"),
                Err(cause) => unconfirmed(&format!("failed: {cause}")),
            },
        };
        trial.findings.insert(prover.into(), finding.clone());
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
