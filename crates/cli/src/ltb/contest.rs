//! Reads problems as they are needed, hands them to the session, and turns its events into the protocol.

mod orders;

use std::collections::HashMap;
use std::time::Duration;

use premisa_proof::Status;
use premisa_scheduler::{Event, Limits, Session, Stop};
use premisa_tptp::{Batch, ProblemId, Variant};
use tokio::time::Instant;

use super::Outcome;
use super::limits::Allowance;
use super::protocol::{Delivery, Protocol, Solution};
use super::tasks::Tasks;
use super::training::{Training, carried_over};
use crate::listing::listing;
use crate::observer::{Meter, Observer};

/// The share of a batch's time that reading its training data may take.
const TRAINING_SHARE: f64 = 0.2;

/// The batch at hand.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub number: usize,
    pub batch: &'a Batch,
    pub is_ordered: bool,
}

pub struct Contest {
    tasks: Tasks,
    training: Training,
    protocol: Protocol,
    meter: Meter,
    /// The problems that the session is working on: the task and variant of each, and whether it has started.
    active: HashMap<ProblemId, (usize, Variant, bool)>,
    unstarted: usize,
    /// The CPU time of the whole invocation.
    cpu_limit: Option<Duration>,
    lists_formulas: bool,
    wants_answers: bool,
}

impl Contest {
    pub fn new(tasks: Tasks, training: Training, protocol: Protocol) -> Self {
        Self {
            meter: Meter::new(tasks.all.len(), 0),
            tasks,
            training,
            protocol,
            active: HashMap::new(),
            unstarted: 0,
            cpu_limit: None,
            lists_formulas: false,
            wants_answers: false,
        }
    }

    /// Runs one batch.
    pub async fn run(
        &mut self,
        session: &mut Session,
        rules: Rules<'_>,
        allowance: Allowance,
        observer: &mut dyn Observer,
    ) -> anyhow::Result<Stop> {
        let Rules { batch, .. } = rules;
        session.set_budget(allowance.budget);
        self.protocol.set_cutoff(allowance.cutoff);
        self.protocol.set_exit(allowance.exit);
        self.cpu_limit = allowance.cpu;
        self.watch_cpu(session);
        self.training.read_given()?;
        (self.lists_formulas, self.wants_answers) = (batch.lists_formulas, batch.wants_answers);
        if let Some(path) = &batch.training {
            let for_all =
                batch.problem_limit.map(|it| it.saturating_mul(batch.problems.len() as u32));
            let time = [session.time_left().wall, session.time_left().cpu, for_all]
                .into_iter()
                .flatten()
                .min();
            self.training.read(path, time.unwrap_or_default().mul_f64(TRAINING_SHARE)).await;
        }
        // A limit for each problem is on the time between its lines, so then it gets all cores to itself.
        let stop = if rules.is_ordered || batch.problem_limit.is_some() {
            self.run_in_turn(session, rules, allowance.cutoff, observer).await?
        } else {
            self.run_together(session, rules, observer).await?
        };
        self.close(session)?;
        Ok(stop)
    }

    /// Tells the watchdog how much CPU time is left. The session cannot enforce the limit while a file is being read.
    fn watch_cpu(&self, session: &Session) {
        self.protocol
            .set_cpu_left(self.cpu_limit.map(|it| it.saturating_sub(session.usage().total())));
    }

    /// Lifts the watchdog's CPU limit, so that a run which has ended normally can write its results.
    pub fn stop_watching_cpu(&self) {
        self.protocol.set_cpu_left(None);
    }

    /// The work that is due at each tick of the session.
    fn tick(&mut self, session: &Session, observer: &mut dyn Observer) -> anyhow::Result<()> {
        observer.progress(&self.meter.read(session, self.tasks.delivered()));
        self.watch_cpu(session);
        self.deliver_again(session)
    }

    /// Ends the work on all problems, and delivers what is solved.
    pub fn close(&mut self, session: &mut Session) -> anyhow::Result<()> {
        let mut active: Vec<_> = self.active.keys().copied().collect();
        active.sort_unstable();
        active.into_iter().for_each(|problem| session.retire(problem));
        // An event can retire other variants, and so cause more.
        while session.has_events() {
            for event in session.take_events()? {
                self.handle(session, &event)?;
            }
        }
        self.deliver_again(session)?;
        Ok(self.protocol.time_out()?)
    }

    pub fn conclude(&self, had_errors: bool) -> Outcome {
        self.training.warn_of_unmatched();
        let had_errors = had_errors || self.protocol.has_failed();
        Outcome { problems: self.tasks.all.len(), solved: self.tasks.delivered(), had_errors }
    }

    /// Reads a variant into the theory, or reports why it cannot be.
    fn load(
        &mut self,
        session: &mut Session,
        task: usize,
        variant: Variant,
    ) -> anyhow::Result<Option<(ProblemId, Variant)>> {
        match session.theory_mut().load_problem(&variant.path) {
            Ok(problem) => {
                if self.wants_answers {
                    session.theory_mut().ask_for_answers(problem);
                }
                self.tasks.all[task].loaded.push((problem, variant.clone()));
                Ok(Some((problem, variant)))
            }
            Err(error) => {
                tracing::error!("{error}");
                let (name, cause) = (variant.path.to_string_lossy(), error.to_string());
                session.store_mut().report.note_unreadable(&name, Status::InputError, &cause);
                self.protocol.note_failure();
                self.protocol.start(task, &variant.name)?;
                self.protocol.give_up(task, &variant.name, Status::InputError)?;
                Ok(None)
            }
        }
    }

    fn activate(
        &mut self,
        session: &mut Session,
        task: usize,
        (problem, variant): (ProblemId, Variant),
        deadline: Option<Instant>,
    ) -> anyhow::Result<()> {
        let label = (!variant.suffix.is_empty()).then(|| variant.suffix.as_str().into());
        session.activate(problem, Limits { deadline, variant: label, ..Limits::default() })?;
        self.active.insert(problem, (task, variant, false));
        self.unstarted += 1;
        Ok(())
    }

    fn handle(&mut self, session: &mut Session, event: &Event) -> anyhow::Result<()> {
        match *event {
            Event::Started(problem) => {
                if let Some((task, variant, is_started)) = self.active.get_mut(&problem) {
                    (*is_started, self.unstarted) = (true, self.unstarted - 1);
                    self.tasks.record(variant).started += 1;
                    if !self.tasks.all[*task].is_delivered {
                        self.protocol.start(*task, &variant.name)?;
                    }
                }
            }
            Event::Ended { problem, status } => {
                if let Some((task, variant, is_started)) = self.active.remove(&problem) {
                    self.unstarted -= usize::from(!is_started);
                    if !self.tasks.all[task].is_delivered {
                        self.end(session, task, problem, &variant, status)?;
                    }
                }
            }
            Event::Tick | Event::Idle | Event::Stopped(_) => {}
        }
        Ok(())
    }

    fn end(
        &mut self,
        session: &mut Session,
        task: usize,
        problem: ProblemId,
        variant: &Variant,
        status: Status,
    ) -> anyhow::Result<()> {
        if self.solution(session, task).is_some_and(|(solved, _)| *solved == problem) {
            self.tasks.record(variant).solved += 1;
            self.deliver(session, task)?;
            for &(sibling, _) in self.tasks.all[task].loaded.iter().filter(|it| it.0 != problem) {
                session.abandon(sibling);
                carried_over(session, problem, sibling).inspect(|proof| session.learn(proof));
            }
            return Ok(());
        }
        if matches!(status, Status::Inappropriate | Status::Error) {
            self.tasks.record(variant).refused += 1;
            self.protocol.start(task, &variant.name)?;
        }
        let status = match status {
            Status::NotTried => Status::Timeout,
            _ if status.is_solved() => Status::GaveUp,
            _ => status,
        };
        Ok(self.protocol.give_up(task, &variant.name, status)?)
    }

    /// The variant that solves the task. Disproving one of several variants solves nothing, because an encoding may
    /// lose consequences.
    fn solution(&self, session: &Session, task: usize) -> Option<&(ProblemId, Variant)> {
        self.tasks.all[task].loaded.iter().find(|(problem, variant)| {
            session
                .verdict(*problem)
                .is_some_and(|it| it.status().is_proof() || variant.suffix.is_empty())
        })
    }

    fn deliver(&mut self, session: &Session, task: usize) -> anyhow::Result<()> {
        let Some((problem, variant)) = self.solution(session, task) else { return Ok(()) };
        let (name, path) = (variant.name.clone(), self.tasks.all[task].output.clone());
        let (status, text) = render(session, *problem, &name, self.lists_formulas);
        match self.protocol.deliver(&Solution {
            task,
            name: &name,
            status,
            path: &path,
            text: &text,
        })? {
            Delivery::Done => self.tasks.all[task].is_delivered = true,
            Delivery::Late => {}
            Delivery::Failed(error) => {
                if let Some(error) = error {
                    tracing::error!("{name} is solved, but {:#}", anyhow::Error::from(error));
                }
                self.protocol.give_up(task, &name, Status::Error)?;
            }
        }
        Ok(())
    }

    /// Tries again to write the solutions for which there was no room.
    fn deliver_again(&mut self, session: &Session) -> anyhow::Result<()> {
        self.protocol.unwritten().into_iter().try_for_each(|task| self.deliver(session, task))
    }
}

/// The status of a solved problem, and its output file, in which it goes by the batch's `name` for it.
fn render(
    session: &Session,
    problem: ProblemId,
    name: &str,
    lists_formulas: bool,
) -> (Status, String) {
    let (theory, verdict) = (session.theory(), session.verdict(problem).expect("it is solved"));
    let mut text = verdict.render_as(theory, problem, name);
    if lists_formulas && verdict.status().is_proof() {
        text += &listing(theory, problem, verdict.premise_units(), "ListOfFOF", name);
    }
    (verdict.status(), text)
}
