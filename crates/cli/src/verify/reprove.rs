//! Proves goals again from the leaves of their proofs, with another prover first.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use indicatif::ProgressBar;
use premisa_proof::{Translation, first_order_text, is_plain_first_order};
use premisa_provers::{Attempt, Ending, Language, Limits, Piece, Pool};
use premisa_scheduler::{Toolkit, judge, languages_of};
use premisa_tptp::{Corpus, FormulaId, Fragment};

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
    corpus: &'a Corpus,
    toolkit: &'a Toolkit,
    limits: Limits,
    translation: Translation,
}

/// A claim that is being tried.
struct Job<'a> {
    claim: &'a Claim,
    /// Its declarations, premises and goals.
    formulas: Vec<FormulaId>,
    text: String,
    /// Whether a complete strategy's saturation would refute it.
    is_refutable: bool,
    /// The tools that are left, the running one first.
    tools: VecDeque<usize>,
    /// The last word of each prover.
    findings: BTreeMap<&'a str, Finding>,
}

impl<'a> Reprover<'a> {
    pub fn new(corpus: &'a Corpus, toolkit: &'a Toolkit, limit: Duration) -> Self {
        Self {
            corpus,
            toolkit,
            limits: Limits::for_cpu(limit),
            translation: Translation::default(),
        }
    }

    /// The finding on each claim, in order.
    pub async fn run(
        mut self,
        claims: &[&'a Claim],
        jobs: usize,
    ) -> anyhow::Result<(Vec<Finding>, Tallies)> {
        let reason = "no installed prover reads its language".into();
        let mut findings = vec![Finding::Unconfirmed { reason }; claims.len()];
        let (mut tallies, mut running) = (Tallies::new(), BTreeMap::new());
        let progress = ProgressBar::new(claims.len() as u64);
        let mut waiting = progress.wrap_iter((0..).zip(claims));
        let mut pool = Pool::local(jobs, 0).await?;
        loop {
            while running.len() < jobs
                && let Some((id, claim)) = waiting.next()
            {
                let job = self.job(claim);
                if !job.tools.is_empty() {
                    pool.submit(self.attempt(id, &job));
                    running.insert(id, job);
                }
            }
            if running.is_empty() {
                break;
            }
            let outcome = pool.next_outcome().await?;
            let mut job = running.remove(&outcome.id).expect("each outcome is of a running job");
            let finding = self.judge(&mut job, outcome.ending);
            if matches!(finding, Finding::Unconfirmed { .. }) && !job.tools.is_empty() {
                pool.submit(self.attempt(outcome.id, &job));
                running.insert(outcome.id, job);
            } else {
                findings[outcome.id as usize] = finding;
                job.count(&mut tallies);
            }
        }
        progress.finish_and_clear();
        pool.shutdown().await;
        Ok((findings, tallies))
    }

    fn job(&mut self, claim: &'a Claim) -> Job<'a> {
        let corpus = self.corpus;
        let formula = |&unit: &_| corpus.unit(unit).formula;
        let goals = corpus.goal_formulas(claim.problem);
        let declarations =
            corpus.declarations(claim.problem, goals.clone().chain(claim.premises.clone()));
        let sent: Vec<_> = declarations.iter().map(formula).chain(claim.premises.clone()).collect();
        let mut text: String =
            sent.iter().map(|&it| self.translation.premise(corpus, it).to_string()).collect();
        text += &self.translation.reduced_goal(corpus, claim.problem, claim.reduction.as_ref());
        let formulas: Vec<_> = sent.into_iter().chain(goals).collect();
        Job {
            claim,
            text,
            is_refutable: claim.reduction.is_none()
                && formulas.iter().all(|&formula| is_plain_first_order(corpus, formula)),
            tools: self.tools(claim, &formulas),
            formulas,
            findings: BTreeMap::new(),
        }
    }

    /// Another prover first, then the strategy and the prover that found the proof, then the rest.
    fn tools(&self, claim: &Claim, formulas: &[FormulaId]) -> VecDeque<usize> {
        let (corpus, toolkit) = (self.corpus, self.toolkit);
        let fragment = Fragment::new(corpus, formulas.iter().copied());
        let mut languages = languages_of(corpus, formulas.iter().copied());
        if languages != [Language::Fof] && formulas.iter().all(|&it| fragment.contains(it)) {
            languages = vec![Language::Tf0];
        }
        let finder = toolkit.provers().iter().find(|it| Some(it.name()) == claim.prover.as_deref());
        let is_own = |&tool: &usize| {
            finder.is_some_and(|it| it.family() == toolkit.prover_of(tool).family())
        };
        let mut tools = toolkit.searching(&languages);
        tools.retain(|&it| {
            toolkit.is_automatic(it) || claim.strategy.as_ref() == Some(&toolkit.tools()[it].name)
        });
        // A prover with a complete strategy can also say no, so it makes the better second opinion.
        tools.sort_by_key(|&it| {
            (toolkit.is_automatic(it), toolkit.prover_of(it).complete_strategy().is_none())
        });
        let (own, others): (Vec<_>, Vec<_>) = tools.into_iter().partition(is_own);
        let (second_opinion, rest) = others.split_at(others.len().min(1));
        [second_opinion, &own, rest].concat().into()
    }

    fn attempt(&self, id: u64, job: &Job<'_>) -> Attempt {
        let (tool, limits) = (job.tools[0], self.limits);
        let prover = self.toolkit.prover_of(tool);
        let command = prover.command(&self.toolkit.tools()[tool].strategy, &limits, 0);
        let (text, knows_arithmetic) = (|| job.text.clone(), || prover.reads(Language::Arithmetic));
        let text = first_order_text(self.corpus, &job.formulas, knows_arithmetic, text)
            .unwrap_or_else(text);
        Attempt { id, command, pieces: vec![Piece::Inline(text)], limits }
    }

    /// What the running tool has shown. A saturation counts only once a complete strategy has repeated it.
    fn judge(&self, job: &mut Job<'a>, ending: Ending) -> Finding {
        let (toolkit, Claim { problem, premises, reduction, .. }) = (self.toolkit, job.claim);
        let tool = job.tools.pop_front().expect("a running job has a tool");
        let prover = toolkit.prover_of(tool).name();
        let unconfirmed = |what: &str| Finding::Unconfirmed { reason: format!("{prover} {what}") };
        let finding = match ending {
            Ending::Saturated { .. } if toolkit.tools()[tool].is_complete => {
                Finding::Refuted { by: prover.into() }
            }
            Ending::Saturated { .. } => {
                let complete =
                    (0..toolkit.tools().len()).filter(|&it| toolkit.tools()[it].is_complete);
                let nearest = complete.min_by_key(|&it| toolkit.prover_of(it).name() != prover);
                if let Some(complete) = nearest.filter(|_| std::mem::take(&mut job.is_refutable)) {
                    job.tools.push_front(complete);
                }
                unconfirmed("saturated without a proof")
            }
            Ending::Timeout => unconfirmed("ran out of time: try a higher --limit"),
            _ => match judge(self.corpus, *problem, premises, reduction.as_ref(), &ending) {
                Ok(Some(_)) => Finding::Confirmed,
                Ok(None) => unconfirmed("gave up"),
                Err(cause) => unconfirmed(&format!("failed: {cause}")),
            },
        };
        job.findings.insert(prover, finding.clone());
        finding
    }
}

impl Job<'_> {
    fn count(self, tallies: &mut Tallies) {
        let finder = self.claim.prover.as_deref().unwrap_or("an earlier run");
        for (checker, finding) in self.findings {
            let tally = tallies.entry((finder.into(), checker.into())).or_default();
            match finding {
                Finding::Confirmed => tally.confirmed += 1,
                Finding::Refuted { .. } => tally.refuted += 1,
                Finding::Unconfirmed { .. } => tally.unconfirmed += 1,
            }
        }
    }
}
