//! Proves goals again from the leaves of their proofs, or steps from their parents, with a prover of another family than
//! the one that found them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use indicatif::ProgressBar;
use premisa_proof::{Logic, Problem, is_plain_first_order};
use premisa_provers::{Language, Role, StrategyId};
use premisa_scheduler::{Attempt, AttemptId, Config, Executor, Outcome, languages};
use premisa_tptp::{FormulaId, Fragment, Theory};

use super::Options;
use crate::run::block_on;

/// Who found a proof, and how, as far as that is known.
#[derive(Default)]
pub struct Finder {
    pub prover: Option<String>,
    pub strategy: Option<String>,
    /// Whether the proof is known to come from premisa, and so from one of its provers.
    pub is_ours: bool,
}

/// A proof, or one step of it, to prove again.
pub struct Question<'a> {
    pub problem: Problem,
    pub finder: &'a Finder,
    /// Questions with the same number belong to one proof, and all are given up once one is not confirmed.
    pub proof: usize,
}

/// The outside provers. They are looked for only when there is a question for them.
pub struct Provers<'a> {
    pub options: &'a Options,
    pub config: Config,
    /// The family of each prover that is a variant of another.
    pub families: BTreeMap<String, String>,
}

impl Provers<'_> {
    /// The finding on each question, in order.
    pub fn prove(
        &self,
        theory: &Theory,
        questions: &[Question<'_>],
    ) -> anyhow::Result<(Vec<Finding>, Tallies)> {
        if questions.is_empty() {
            return Ok(Default::default());
        }
        let (Options { provers, limit, .. }, families) = (self.options, &self.families);
        block_on(async {
            let executor = provers.start(provers.portfolio(&self.config)?, 0).await?;
            Reprover { theory, executor, limit: *limit, families }.run(questions).await
        })
    }
}

/// What the provers made of a question.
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

struct Reprover<'a> {
    theory: &'a Theory,
    executor: Executor,
    limit: Duration,
    families: &'a BTreeMap<String, String>,
}

/// A question that is being tried.
struct Trial<'a> {
    question: &'a Question<'a>,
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
    /// The finding on each question, in order.
    async fn run(
        mut self,
        questions: &'a [Question<'a>],
    ) -> anyhow::Result<(Vec<Finding>, Tallies)> {
        let reason = "no installed prover reads its language".into();
        let mut findings = vec![Finding::Unconfirmed { reason }; questions.len()];
        let (mut tallies, mut running) = (Tallies::new(), BTreeMap::new());
        let mut given_up = BTreeSet::new();
        let progress = ProgressBar::new(questions.len() as u64);
        let mut waiting = progress.wrap_iter(questions.iter().enumerate());
        loop {
            while running.len() < self.executor.slots()
                && let Some((place, question)) = waiting.next()
            {
                if given_up.contains(&question.proof) {
                    continue;
                }
                let mut trial = self.trial(question);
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
                given_up.extend(
                    (!matches!(findings[place], Finding::Confirmed))
                        .then_some(trial.question.proof),
                );
                trial.count(&mut tallies);
            }
        }
        progress.finish_and_clear();
        self.executor.shutdown(self.theory).await;
        Ok((findings, tallies))
    }

    fn trial(&self, question: &'a Question<'a>) -> Trial<'a> {
        let (theory, problem) = (self.theory, &question.problem);
        let attempt = Attempt::new(problem.clone(), StrategyId::default(), self.limit);
        let formulas: Vec<_> =
            problem.declarations(theory).chain(problem.statements(theory)).collect();
        let is_refutable = problem.preserves_disproofs()
            && formulas.iter().all(|&formula| is_plain_first_order(theory, formula));
        let strategies = self.strategies(question, &formulas);
        Trial {
            question,
            attempt,
            is_refutable,
            strategies,
            findings: BTreeMap::new(),
            proved_by: None,
        }
    }

    /// The other provers, and then the finder's own family, which can refute the proof but cannot confirm it.
    fn strategies(&self, question: &Question<'_>, formulas: &[FormulaId]) -> VecDeque<StrategyId> {
        let (theory, portfolio) = (self.theory, self.executor.portfolio());
        let fragment = Fragment::new(theory, formulas.iter().copied());
        let mut languages = languages(&Logic::of_formulas(theory, formulas.iter().copied()));
        if languages != [Language::Fof] && formulas.iter().all(|&it| fragment.contains(it)) {
            languages = vec![Language::Tf0];
        }
        let mut strategies = portfolio.searching(&languages);
        strategies.retain(|&it| {
            portfolio.is_automatic(it)
                || question.finder.strategy.as_deref() == Some(portfolio.name(it))
        });
        // A prover with a complete strategy can also say no, so it makes the better second opinion.
        strategies.sort_by_key(|&it| {
            (portfolio.is_automatic(it), portfolio.backend_of(it).complete_strategy().is_none())
        });
        strategies.sort_by_key(|&it| self.is_finder(question, portfolio.backend_of(it).name()));
        strategies.into()
    }

    fn family<'n>(&'n self, prover: &'n str) -> &'n str {
        self.families.get(prover).map_or(prover, String::as_str)
    }

    /// Whether a prover is of the family that found the proof, and so would repeat that prover's mistakes.
    fn is_finder(&self, question: &Question<'_>, prover: &str) -> bool {
        question
            .finder
            .prover
            .as_deref()
            .is_some_and(|finder| self.family(finder) == self.family(prover))
    }

    /// What it means that `prover` has proved a question again.
    fn weigh_proof(&self, trial: &mut Trial<'_>, prover: &str) -> Finding {
        let (question, family) = (trial.question, self.family(prover));
        // Any prover may have found a proof that an earlier premisa wrote and no longer lists, so two must agree.
        let may_be_finder = question.finder.prover.is_none()
            && question.finder.is_ours
            && trial.proved_by.get_or_insert(family.into()) == family;
        if self.is_finder(question, prover) {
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
        if matches!(finding, Finding::Refuted { .. }) || !self.is_finder(trial.question, prover) {
            trial.findings.insert(prover.into(), finding.clone());
        }
        finding
    }
}

impl Trial<'_> {
    fn count(self, tallies: &mut Tallies) {
        let finder = self.question.finder.prover.as_deref().unwrap_or("an earlier run");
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
