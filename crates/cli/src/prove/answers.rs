//! The loop that takes conjectures from standard input, and answers them as a prover would.

use std::process::ExitCode;
use std::time::Duration;

use premisa_proof::{Status, status_line};
use premisa_scheduler::{Event, Session, Stop, Terms};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::drive::{announce, print};
use crate::queries::{ORIGIN, Queries};

/// The time for each conjecture, unless `--problem-wall` gives another.
const QUERY_WALL: Duration = Duration::from_secs(10);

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
                match session.theory_mut().load_query(ORIGIN.as_ref(), &query?) {
                    Ok(problem) => {
                        let deadline = Some(Instant::now() + wall.unwrap_or(QUERY_WALL));
                        session.activate(problem, Terms { deadline, ..Terms::default() })?;
                        (is_busy, is_idle) = (true, false);
                    }
                    Err(error) => {
                        tracing::error!("{error}");
                        print(&status_line(Status::InputError, ORIGIN))?;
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
