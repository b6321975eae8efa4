//! A simulated backend and its workers, for testing the loop. Time is tokio's, which a test pauses.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use premisa_provers::{
    Attempt, Backend, Ending, Language, Outcome, PoolError, Portfolio, ProofFormat, Role, Strategy,
    Usage, Workers,
};
use premisa_store::Store;
use premisa_tptp::Theory;
use tokio::time::{Instant, Sleep, sleep_until};

use crate::{Budget, Config, Executor, Session, Settings};

/// A backend that reads FOF. What it answers is up to the [`SimulatedWorkers`].
#[derive(Debug)]
pub(crate) struct SimulatedBackend {
    pub name: &'static str,
    pub proof_format: ProofFormat,
    pub has_complete_strategy: bool,
}

impl SimulatedBackend {
    pub fn new(name: &'static str) -> Self {
        Self { name, proof_format: ProofFormat::Tstp, has_complete_strategy: false }
    }
}

impl Backend for SimulatedBackend {
    fn name(&self) -> &str {
        self.name
    }

    fn reads(&self, language: Language) -> bool {
        matches!(language, Language::Cnf | Language::Fof)
    }

    fn program(&self) -> Option<&str> {
        Some(self.name)
    }

    fn proof_format(&self) -> ProofFormat {
        self.proof_format
    }

    fn complete_strategy(&self) -> Option<Strategy> {
        let arguments = vec!["complete".into()];
        self.has_complete_strategy.then(|| Strategy::own(self.name, Role::Complete, arguments))
    }
}

/// One slot. Each attempt ends as `answer` says, after the time that it says, or else at its limit.
pub(crate) struct SimulatedWorkers<F> {
    answer: F,
    queue: VecDeque<Outcome>,
    /// When the first attempt of the queue ends.
    timer: Option<Pin<Box<Sleep>>>,
    usage: Usage,
}

impl<F: FnMut(&Attempt) -> (Ending, Duration)> SimulatedWorkers<F> {
    pub fn new(answer: F) -> Self {
        Self { answer, queue: VecDeque::new(), timer: None, usage: Usage::default() }
    }
}

impl<F: FnMut(&Attempt) -> (Ending, Duration)> Workers for SimulatedWorkers<F> {
    fn slots(&self) -> usize {
        1
    }

    fn outstanding(&self) -> usize {
        self.queue.len()
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn submit(&mut self, attempt: Attempt) {
        let (ending, cpu) = match (self.answer)(&attempt) {
            (_, time) if time > attempt.limits.cpu => (Ending::Timeout, attempt.limits.cpu),
            answer => answer,
        };
        self.queue.push_back(Outcome { cpu, wall: cpu, ..Outcome::unstarted(attempt.id, ending) });
    }

    fn cancel(&mut self, id: u64) {
        if let Some(index) = self.queue.iter().position(|outcome| outcome.id == id) {
            self.queue[index] = Outcome::unstarted(id, Ending::Cancelled);
            self.timer.take_if(|_| index == 0);
        }
    }

    fn poll_outcome(&mut self, context: &mut Context<'_>) -> Poll<Result<Outcome, PoolError>> {
        let Some(first) = self.queue.front() else { return Poll::Pending };
        let timer =
            self.timer.get_or_insert_with(|| Box::pin(sleep_until(Instant::now() + first.cpu)));
        ready!(timer.as_mut().poll(context));
        self.timer = None;
        self.usage.provers += first.cpu;
        self.usage.attempts += 1;
        Poll::Ready(Ok(self.queue.pop_front().expect("it is the first")))
    }

    fn shutdown(&mut self) -> Pin<Box<dyn Future<Output = Vec<Outcome>> + '_>> {
        let outcomes = self.queue.drain(..).map(|it| Outcome::unstarted(it.id, Ending::Cancelled));
        Box::pin(std::future::ready(outcomes.collect()))
    }
}

/// The text of a library with `axioms` atoms as axioms, and then a theorem for each of the `goals`, which is the
/// conjunction of the atoms with those numbers. An atom whose number is not below `axioms` does not follow.
pub(crate) fn library(axioms: usize, goals: &[&[usize]]) -> Theory {
    let mut text: String = (0..axioms).map(|it| format!("fof(a{it}, axiom, p{it}).\n")).collect();
    for (number, atoms) in goals.iter().enumerate() {
        let atoms: Vec<_> = atoms.iter().map(|it| format!("p{it}")).collect();
        text += &format!("fof(g{number}, conjecture, {}).\n", atoms.join(" & "));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut theory = Theory::new();
    theory.load_library(file.path(), |_| false).unwrap();
    theory
}

/// What a sound and complete prover answers on a problem of such a [`library`]. If it `is_wasteful`, its proof also
/// uses every second premise.
pub(crate) fn right_answer(attempt: &Attempt, is_wasteful: bool) -> Ending {
    let units: Vec<_> = (attempt.pieces.iter())
        .map(|piece| {
            let text = piece.text.trim().trim_start_matches("fof(").trim_end_matches(").");
            <[&str; 3]>::try_from(text.splitn(3, ',').collect::<Vec<_>>()).unwrap()
        })
        .collect();
    let atoms =
        |formula: &str| formula.split('&').map(|it| it.trim().to_owned()).collect::<Vec<_>>();
    let Some((&["goal", _, goal], premises)) = units.split_last() else {
        return Ending::Saturated { model: None };
    };
    let source = |atom: &String| premises.iter().position(|it| atoms(it[2]).contains(atom));
    let Some(needed) = atoms(goal).iter().map(source).collect::<Option<Vec<_>>>() else {
        return Ending::Saturated { model: None };
    };
    let mut text = format!(
        "fof(goal, conjecture, {goal}, file(input, goal)).
         fof(negated, negated_conjecture, ~ ({goal}), inference(negate, [status(cth)], [goal])).\n"
    );
    let mut parents = String::from("negated");
    for (index, [name, _, formula]) in premises.iter().enumerate() {
        if needed.contains(&index) || is_wasteful && index % 2 == 1 {
            text += &format!("fof({name}, axiom, {formula}, file(input, {name})).\n");
            parents += &format!(", {name}");
        }
    }
    text +=
        &format!("fof(end, plain, $false, inference(resolution, [status(thm)], [{parents}])).\n");
    Ending::Proof { text, answers: Vec::new() }
}

/// A session on simulated backends, with this configuration and CPU budget, and with everything in memory.
pub(crate) fn session(
    theory: Theory,
    backends: Vec<SimulatedBackend>,
    (config, cpu): (&str, Duration),
    answer: impl FnMut(&Attempt) -> (Ending, Duration) + 'static,
) -> Session {
    let backends = backends.into_iter().map(|it| Box::new(it) as Box<dyn Backend>).collect();
    let portfolio = Portfolio::new(backends, []).unwrap();
    let executor = Executor::new(portfolio, SimulatedWorkers::new(answer), None);
    let budget = Budget { start: Instant::now(), cpu: Some(cpu), wall: None };
    let config = Config::parse(config).unwrap();
    Session::new(
        theory,
        executor,
        Store::default(),
        Settings { config, budget, seed: 0, input: ().into() },
    )
}
