//! The stages that `prove`, `tune` and `ltb` take a session through.

use std::collections::HashSet;
use std::io::Write;
use std::task::Poll;
use std::time::Duration;

use anyhow::Context;
use premisa_proof::status_line;
use premisa_scheduler::{Agenda, Closing, Event, Session, Stop};
use premisa_tptp::{KnownProof, ProblemId};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use crate::progress::Progress;

/// The results are written again after this time, or after a hundred times as long as that took.
const PUBLISHING_PAUSE: Duration = Duration::from_secs(60);
/// The signals that ask a run to finish: from a terminal, a batch system or a competition.
const INTERRUPTS: [SignalKind; 5] = [
    SignalKind::interrupt(),
    SignalKind::terminate(),
    SignalKind::hangup(),
    SignalKind::alarm(),
    SignalKind::from_raw(libc::SIGXCPU),
];

/// Runs a command's work on the one thread that it needs.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// Works until the work is done or a signal comes. Before this, a signal ends the process, which has nothing to save.
pub async fn cut_short(work: impl Future<Output = anyhow::Result<Stop>>) -> anyhow::Result<Stop> {
    let signals: Result<Vec<_>, _> = INTERRUPTS.into_iter().map(signal).collect();
    let mut signals = signals.context("cannot listen for signals")?;
    let interrupt = std::future::poll_fn(|context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { Poll::Ready(()) } else { Poll::Pending }
    });
    tokio::select! {
        stop = work => stop,
        () = interrupt => Ok(Stop::Interrupted),
    }
}

/// Gives the session all that is known: the stored results, also of a library's other goals, and known proofs.
pub fn enter(
    session: &mut Session,
    problems: &[ProblemId],
    proofs: &[KnownProof],
) -> anyhow::Result<()> {
    let wanted: HashSet<_> = problems.iter().collect();
    for problem in session.theory().problems() {
        if session.theory().is_in_library(problem) && wanted.contains(&problem) {
            session.enter(problem)?;
        } else if !wanted.contains(&problem) {
            session.recall(problem)?;
        }
    }
    problems.iter().try_for_each(|&problem| session.enter(problem))?;
    proofs.iter().for_each(|proof| session.teach(proof));
    Ok(())
}

/// Works on the problems until the run stops. If it `announces`, the first to end is printed, and is the last.
pub async fn work_through(
    session: &mut Session,
    mut agenda: Agenda,
    problems: &[ProblemId],
    mut progress: Progress,
    announces: bool,
) -> anyhow::Result<Stop> {
    agenda.extend(problems.iter().copied());
    let mut next_publishing = Instant::now();
    loop {
        match agenda.next_event(session).await? {
            Event::Idle => return Ok(Stop::Done),
            Event::Stopped(stop) => return Ok(stop),
            Event::Tick => progress.show(session),
            // Minimisation may still bring a shorter proof, but whoever asked for one is waiting.
            event @ Event::Ended { .. } if announces => {
                announce(session, &event)?;
                return Ok(Stop::Done);
            }
            Event::Ended { .. } => progress.note_ended(),
            Event::Started(_) => {}
        }
        let now = Instant::now();
        if now >= next_publishing {
            session.publish(None)?;
            next_publishing = now + PUBLISHING_PAUSE.max(now.elapsed() * 100);
        }
    }
}

/// Prints the status and the proof of a problem that has ended.
pub fn announce(session: &Session, event: &Event) -> std::io::Result<()> {
    let &Event::Ended { problem, status } = event else { return Ok(()) };
    let theory = session.theory();
    print(&match session.verdict(problem) {
        Some(verdict) => verdict.render(theory, problem),
        None => status_line(status, theory.problem_name(problem)),
    })
}

pub fn print(answer: &str) -> std::io::Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(answer.as_bytes())?;
    stdout.flush()
}

/// Whatever stopped the work, ends the provers and writes the results so far. The work's own error comes first.
pub async fn finish(
    session: &mut Session,
    stop: anyhow::Result<Stop>,
) -> anyhow::Result<(Stop, Closing)> {
    let closing = session.finish(*stop.as_ref().unwrap_or(&Stop::Failed)).await;
    Ok((stop?, closing?))
}
