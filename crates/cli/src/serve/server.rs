//! A session on a library that grows and shrinks, with the queries that wait for their answers.
//!
//! A session never forgets a problem. So the server estimates the memory that ended requests hold, and from time to
//! time renews the session from a [compacted](Theory::compacted) theory.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use premisa_provers::own_cpu;
use premisa_scheduler::{Closing, Event, Limits, Question, Session, Stop};
use premisa_tptp::{Error, KnownProof, ProblemId, Theory, UnitId, UnknownName};
use tokio::time::Instant;

use super::examples::carry_over;
use crate::input::{Input, InputOptions};
use crate::observer::Answer;
use crate::options::RunOptions;
use crate::run::{Preparation, finish};
use crate::select::named;

/// The time for each query, unless the caller gives another.
pub const QUERY_TIME: Duration = Duration::from_secs(10);
/// Further queries wait until one of these has ended, and their time starts then.
const MOST_ACTIVE: usize = 64;

/// Roughly the bytes that stay behind of a request, of each byte of its text, and of an attempt. A query also lists
/// the additions that came before it.
const REQUEST_BYTES: usize = 2000;
const TEXT_BYTES: usize = 20;
const ATTEMPT_BYTES: usize = 150;
const ADDITION_BYTES: usize = 8;
/// By default this much may stay behind for each formula of the library, and at least the second amount.
const SLACK_PER_FORMULA: usize = 1500;
const LEAST_SLACK: usize = 8 << 20;

/// Each query has a `Tag` of the caller's, which comes back with its answer.
pub struct Server<Tag> {
    session: Session,
    setup: Setup,
    /// The library as it was loaded.
    original: Theory,
    active: BTreeMap<ProblemId, Query<Tag>>,
    waiting: BTreeMap<ProblemId, Query<Tag>>,
    answers: Vec<(Tag, Answer)>,
    is_idle: bool,
    had_errors: bool,
    /// The additions and the estimated bytes left behind since the session began, and how many bytes are allowed.
    additions: usize,
    waste: usize,
    slack: Option<usize>,
}

/// How to start a session.
struct Setup {
    input: InputOptions,
    run: RunOptions,
    /// What messages and proofs call the caller's text.
    origin: &'static Path,
    spare_slots: usize,
}

struct Query<Tag> {
    tag: Tag,
    time: Duration,
    /// Set when it first becomes active.
    deadline: Option<Instant>,
}

/// Why [`Server::work`] has returned.
pub enum News {
    /// There may be answers to take.
    Progress,
    /// The server's budget is used up.
    Stopped(Stop),
}

impl Setup {
    async fn start(
        &self,
        preparation: Preparation,
        theory: Theory,
        proofs: &[KnownProof],
    ) -> anyhow::Result<Session> {
        let mut run = self.run.clone();
        let jobs = run.provers.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        run.provers.jobs = NonZeroUsize::new(jobs.get().saturating_add(self.spare_slots));
        let library = self.input.library.as_deref();
        let mut session = run.start(preparation, theory, library, self.input.record()).await?;
        session.share_cores(if run.slurm { session.slots() } else { jobs.get() });
        for goal in Vec::from_iter(session.theory().library_goals()) {
            session.recall(goal)?;
        }
        proofs.iter().for_each(|proof| session.learn(proof));
        session.warm_up();
        Ok(session)
    }
}

impl<Tag: PartialEq> Server<Tag> {
    /// Loads the library, and learns from the known proofs and from the store, which is only read.
    pub async fn start(
        input: &InputOptions,
        run: &RunOptions,
        origin: &'static str,
        spare_slots: usize,
        slack: Option<usize>,
    ) -> anyhow::Result<Self> {
        let preparation = run.prepare_read_only()?;
        let Input { theory, proofs, .. } = input.load()?;
        let setup =
            Setup { input: input.clone(), run: run.clone(), origin: origin.as_ref(), spare_slots };
        Ok(Self {
            original: theory.clone(),
            session: setup.start(preparation, theory, &proofs).await?,
            setup,
            active: BTreeMap::new(),
            waiting: BTreeMap::new(),
            answers: Vec::new(),
            is_idle: true,
            had_errors: false,
            additions: 0,
            waste: 0,
            slack,
        })
    }

    /// Takes a query. Its premises are those of the library as it is now, less any that are retracted later.
    pub fn prove(&mut self, tag: Tag, text: &[u8], time: Duration) -> Result<(), Error> {
        let problem = self.pose(text)?;
        self.waiting.insert(problem, Query { tag, time, deadline: None });
        Ok(())
    }

    /// The names and scores of the best premises for a query.
    pub fn select(&mut self, text: &[u8], top: usize) -> Result<(Vec<&str>, Vec<f32>), Error> {
        let problem = self.pose(text)?;
        self.session.index_theory();
        let (session, question) = (&self.session, Question::of(self.session.theory(), problem));
        let ranker = &session.config().search.selectors[0].ranker;
        let top = top.min(session.theory().formula_count());
        let ranking = session.learner().rank(ranker, question.query(false), top);
        Ok(named(session.theory(), problem, &ranking))
    }

    fn pose(&mut self, text: &[u8]) -> Result<ProblemId, Error> {
        self.waste += REQUEST_BYTES + TEXT_BYTES * text.len() + ADDITION_BYTES * self.additions;
        self.session.theory_mut().load_query(self.setup.origin, text)
    }

    /// Makes the units of `text` premises of later queries, and returns their names.
    pub fn add(&mut self, text: &[u8]) -> Result<Vec<String>, Error> {
        let added = self.session.theory_mut().add_premises(self.setup.origin, text);
        let units = added.inspect_err(|_| self.waste += REQUEST_BYTES + TEXT_BYTES * text.len())?;
        self.additions += 1;
        self.session.index_theory();
        Ok(self.names(&units))
    }

    fn names(&self, units: &[UnitId]) -> Vec<String> {
        units.iter().map(|&unit| self.session.theory().name(unit).into()).collect()
    }

    /// Withdraws formulas from every query that is not yet answered, and from later ones. Returns their names, and
    /// those of the conjectures that go with them.
    pub fn retract(
        &mut self,
        names: &[String],
    ) -> anyhow::Result<Result<Vec<String>, UnknownName>> {
        // Rankings, attempts and proofs that wait for their check may all hold such a formula.
        self.suspend()?;
        let mut units = match self.session.theory_mut().retract(names) {
            Ok(units) => units,
            Err(unknown) => return Ok(Err(unknown)),
        };
        loop {
            let unfounded = self.names(&self.conjectures_proved_from(&units));
            if unfounded.is_empty() {
                break;
            }
            units.extend(self.session.theory_mut().retract(&unfounded)?);
        }
        let theory = self.session.theory();
        let size = |&unit: &UnitId| theory.term(theory.unit(unit).formula).nodes().len();
        self.waste += units.iter().map(|it| REQUEST_BYTES + TEXT_BYTES * size(it)).sum::<usize>();
        Ok(Ok(self.names(&units)))
    }

    /// A library's conjecture is a premise only by its proof, so it would pass on what that proof has used.
    fn conjectures_proved_from(&self, units: &[UnitId]) -> Vec<UnitId> {
        let (theory, mut gone) = (self.session.theory(), HashSet::<_>::from_iter(units.to_vec()));
        let is_unfounded = |goal| {
            let claim = theory.claim(goal)?;
            (theory.unit(claim).role.is_conjecture() && theory.is_usable(claim)).then_some(())?;
            let premises = self.session.verdict(goal)?.premise_units();
            (premises.iter().any(|it| gone.contains(it)) && gone.insert(claim)).then_some(claim)
        };
        theory.library_goals().filter_map(is_unfounded).collect()
    }

    /// Ends work on the active queries. Those that are solved get their answers, and the others wait again.
    fn suspend(&mut self) -> anyhow::Result<()> {
        self.take_events()?;
        self.active.keys().for_each(|&problem| self.session.abandon(problem));
        let unsolved = self.active.extract_if(.., |&it, _| self.session.verdict(it).is_none());
        self.waiting.extend(unsolved);
        self.take_events()
    }

    /// Drops the query with this tag, so that it gets no answer. Returns whether there was one.
    pub fn cancel(&mut self, tag: &Tag) -> bool {
        let Some(problem) = self.find(tag) else { return false };
        self.session.abandon(problem);
        self.active.remove(&problem).or(self.waiting.remove(&problem)).is_some()
    }

    fn find(&self, tag: &Tag) -> Option<ProblemId> {
        self.active.iter().chain(&self.waiting).find(|it| it.1.tag == *tag).map(|it| *it.0)
    }

    /// Whether a query with this tag has no answer yet.
    pub fn has_query(&self, tag: &Tag) -> bool {
        self.find(tag).is_some()
    }

    /// How many queries have no answer yet.
    pub fn unanswered(&self) -> usize {
        self.active.len() + self.waiting.len()
    }

    pub fn take_answers(&mut self) -> Vec<(Tag, Answer)> {
        std::mem::take(&mut self.answers)
    }

    /// Works on the queries for a while, or waits if there are none. It is cancel-safe.
    pub async fn work(&mut self) -> anyhow::Result<News> {
        while self.active.len() < MOST_ACTIVE
            && let Some((problem, mut query)) = self.waiting.pop_first()
        {
            let deadline = Some(*query.deadline.get_or_insert(Instant::now() + query.time));
            self.active.insert(problem, query);
            self.session.activate(problem, Limits { deadline, ..Limits::default() })?;
            self.is_idle = false;
        }
        if self.is_idle && self.answers.is_empty() {
            let Some(left) = self.session.time_left().wall else {
                return std::future::pending().await;
            };
            tokio::time::sleep(left).await;
        }
        match self.session.next_event().await? {
            Event::Stopped(stop) => return Ok(News::Stopped(stop)),
            event => self.note(event)?,
        }
        Ok(News::Progress)
    }

    fn take_events(&mut self) -> anyhow::Result<()> {
        self.session.take_events()?.into_iter().try_for_each(|event| self.note(event))
    }

    fn note(&mut self, event: Event) -> anyhow::Result<()> {
        self.is_idle |= event == Event::Idle;
        let Event::Ended { problem, status } = event else { return Ok(()) };
        let Some(query) = self.active.remove(&problem) else { return Ok(()) };
        let premises = self.session.verdict(problem).map_or(&[][..], |it| it.premise_units());
        ensure!(
            premises.iter().all(|&unit| self.session.theory().is_usable(unit)),
            "premisa has a bug: a proof uses a formula that is no longer a premise"
        );
        let answer = Answer::of(&self.session, problem, status);
        self.waste += answer.text.len();
        self.answers.push((query.tag, answer));
        Ok(())
    }

    /// Frees the memory of ended requests, if it is time to. That waits until no query is open, but not for ever.
    pub async fn tidy(&mut self) -> anyhow::Result<()> {
        let size = self.original.formula_count() + self.additions;
        let slack = self.slack.unwrap_or(LEAST_SLACK.max(SLACK_PER_FORMULA * size));
        // Asking for the usage costs system calls.
        let attempts = if self.waste > slack / 2 { self.session.usage().attempts } else { 0 };
        let waste = self.waste + ATTEMPT_BYTES * attempts as usize;
        if waste > if self.unanswered() == 0 { slack } else { 2 * slack } {
            self.renew(slack).await?;
        }
        Ok(())
    }

    async fn renew(&mut self, slack: usize) -> anyhow::Result<()> {
        self.suspend()?;
        let (old, queries) = (self.session.theory(), Vec::from_iter(self.waiting.keys().copied()));
        let prepared = self.setup.run.prepare_read_only().and_then(|preparation| {
            Ok((preparation, old.compacted(&self.original, self.setup.origin, &queries)?))
        });
        let (mut preparation, (mut theory, queries)) = match prepared {
            Ok(prepared) => prepared,
            Err(error) => {
                tracing::warn!("the memory of ended requests cannot be freed: {error:#}");
                self.slack = Some(4 * slack);
                return Ok(());
            }
        };
        let learned = self.session.learner().knowledge().proofs();
        let proofs = carry_over(learned, old, &mut theory, self.original.formula_count());
        let Closing { usage, had_errors, .. } = self.session.finish(Stop::Done).await?;
        preparation.config.prior.extend(self.session.store().learned.posterior.clone());
        // The next session counts this process's time from its start, but only its own workers.
        preparation.budget = self.session.budget();
        let spent_by_others = usage.total().saturating_sub(own_cpu());
        preparation.budget.cpu =
            preparation.budget.cpu.map(|it| it.saturating_sub(spent_by_others));
        self.session = self.setup.start(preparation, theory, &proofs).await?;
        let waiting = std::mem::take(&mut self.waiting).into_values();
        self.waiting = queries.into_iter().zip(waiting).collect();
        self.had_errors |= had_errors;
        (self.additions, self.waste) = (0, 0);
        Ok(())
    }

    /// Ends the provers. Each query that is left gets its answer.
    pub async fn finish(&mut self, stop: anyhow::Result<Stop>) -> anyhow::Result<Closing> {
        let mut closing = finish(&mut self.session, stop).await?;
        closing.had_errors |= self.had_errors;
        self.take_events()?;
        for (problem, query) in std::mem::take(&mut self.waiting) {
            let name = self.session.theory().problem_name(problem);
            self.answers.push((query.tag, Answer::without_proof(crate::Status::NotTried, name)));
        }
        Ok(closing)
    }
}
