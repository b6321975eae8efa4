//! Proves goals again from the leaves of their proofs, with a prover of another family than the one that found them.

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
    pub dispatcher: Dispatcher,
    pub limit: Duration,
    /// The family of each prover that is a variant of another.
    pub families: BTreeMap<String, String>,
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
        Trial { claim, job, is_refutable, tools, findings: BTreeMap::new(), proved_by: None }
    }

    /// The other provers, and then the finder's own family, which can refute the proof but cannot confirm it.
    fn tools(&self, claim: &Claim, formulas: &[FormulaId]) -> VecDeque<StrategyId> {
        let (theory, portfolio) = (self.theory, self.dispatcher.portfolio());
        let fragment = Fragment::new(theory, formulas.iter().copied());
        let mut languages = languages(&Logic::of_formulas(theory, formulas.iter().copied()));
        if languages != [Language::Fof] && formulas.iter().all(|&it| fragment.contains(it)) {
            languages = vec![Language::Tf0];
        }
        let mut tools = portfolio.searching(&languages);
        tools.retain(|&it| {
            portfolio.is_automatic(it) || claim.strategy.as_deref() == Some(portfolio.name(it))
        });
        // A prover with a complete strategy can also say no, so it makes the better second opinion.
        tools.sort_by_key(|&it| {
            (portfolio.is_automatic(it), portfolio.backend_of(it).complete_strategy().is_none())
        });
        tools.sort_by_key(|&it| self.is_finder(claim, portfolio.backend_of(it).name()));
        tools.into()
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
            trial.tools.clear();
        } else if !may_be_finder {
            return Finding::Confirmed;
        }
        Finding::Unconfirmed {
            reason: format!(
                "only {prover} proves it again, and a prover cannot confirm its own proofs"
            ),
        }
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
                Ok(Some(_)) => self.weigh_proof(trial, prover),
                Ok(None) => unconfirmed("gave up"),
                Err(cause) => unconfirmed(&format!("failed: {cause}")),
            },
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
