//! Answers as a prover gives them, and the loop that takes conjectures from standard input.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use premisa_proof::Status;
use premisa_scheduler::{Event, Session, Stop, Terms};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::queries::{ORIGIN, Queries};

/// The time for each conjecture, unless `--problem-wall` gives another.
const QUERY_WALL: Duration = Duration::from_secs(10);

/// Prints the status and the proof of a problem that has ended.
pub fn announce(session: &Session, event: &Event) -> std::io::Result<()> {
    let &Event::Ended { problem, status } = event else { return Ok(()) };
    let corpus = session.corpus();
    print(&match session.verdict(problem) {
        Some(verdict) => verdict.render(corpus, problem),
        None => format!("% SZS status {status} for {}\n", corpus.problem_name(problem)),
    })
}

fn print(answer: &str) -> std::io::Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(answer.as_bytes())?;
    stdout.flush()
}

/// Answers each query before it takes the next. One that cannot be read makes `exit` a failure.
pub async fn answer_queries(
    session: &mut Session,
    wall: Option<Duration>,
    exit: &mut ExitCode,
) -> anyhow::Result<Stop> {
    let (sender, mut queries) = mpsc::channel(1);
    std::thread::spawn(move || {
        Queries::new(std::io::stdin().lock()).try_for_each(|it| sender.blocking_send(it).ok())
    });
    let (mut is_busy, mut is_idle) = (false, true);
    loop {
        tokio::select! {
            query = queries.recv(), if !is_busy => {
                let Some(query) = query else { return Ok(Stop::Done) };
                match session.corpus_mut().load_query(ORIGIN.as_ref(), &query?) {
                    Ok(problem) => {
                        let deadline = Some(Instant::now() + wall.unwrap_or(QUERY_WALL));
                        session.activate(problem, Terms { deadline, ..Terms::default() })?;
                        (is_busy, is_idle) = (true, false);
                    }
                    Err(error) => {
                        tracing::error!("{error}");
                        print(&format!("% SZS status {} for {ORIGIN}\n", Status::InputError))?;
                        *exit = ExitCode::FAILURE;
                    }
                }
            }
            event = session.next_event(), if !is_idle => match event? {
                Event::Stopped(stop) => return Ok(stop),
                Event::Idle => is_idle = true,
                event @ Event::Ended { .. } => {
                    announce(session, &event)?;
                    is_busy = false;
                }
                Event::Started(_) | Event::Tick => {}
            },
        }
    }
}
