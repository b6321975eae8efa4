//! Shows how a run is going: a live line on a terminal, and a few plain lines elsewhere.

use std::io::{IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use premisa_scheduler::Session;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

const STEPS: u64 = 1000;
/// A log gets a line at each of this many parts of the budget, if the run is long enough to need them.
const LOGGED_PARTS: u64 = 4;
const SHORTEST_LOGGED: Duration = Duration::from_secs(10);

/// One bar for the process, so that log lines can step round it.
static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

pub struct Progress {
    problems: usize,
    solved_before: usize,
    ended: usize,
    is_live: bool,
    logged_parts: u64,
}

impl Progress {
    pub fn new(session: &Session, problems: usize, is_quiet: bool) -> Self {
        let is_live = !is_quiet && std::io::stderr().is_terminal();
        if is_live {
            BAR.set_style(
                ProgressStyle::with_template("{bar:20} {wide_msg}").expect("a valid template"),
            );
            BAR.reset();
            BAR.set_length(STEPS);
            BAR.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        let logged_parts = if is_quiet || is_live { LOGGED_PARTS } else { 0 };
        Self { problems, solved_before: session.solved(), ended: 0, is_live, logged_parts }
    }

    pub fn note_ended(&mut self) {
        self.ended += 1;
    }

    pub fn show(&mut self, session: &Session) {
        self.show_count(session, session.solved());
    }

    /// For a run in which several of the session's problems count as one.
    pub fn show_count(&mut self, session: &Session, solved: usize) {
        let (budget, cpu) = (session.budget(), session.usage().total());
        let elapsed = budget.start.elapsed();
        let by_cpu = budget.cpu.map_or(0.0, |limit| cpu.div_duration_f64(limit));
        let by_wall = budget.wall.map_or(0.0, |limit| elapsed.div_duration_f64(limit));
        let has_budget = budget.cpu.or(budget.wall).is_some();
        let by_count = self.ended as f64 / self.problems.max(1) as f64;
        let done = if has_budget { by_cpu.max(by_wall) } else { by_count }.min(1.0);
        let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done);
        let line = || {
            format!(
                "{} of {} solved, {:.2} per CPU s{}",
                solved,
                self.problems,
                solved.saturating_sub(self.solved_before) as f64 / cpu.as_secs_f64(),
                left.map_or(String::new(), |left| format!(", {} left", HumanDuration(left))),
            )
        };
        let parts = ((done * LOGGED_PARTS as f64) as u64).min(LOGGED_PARTS - 1);
        if self.is_live {
            BAR.set_position((done * STEPS as f64) as u64);
            BAR.set_message(line());
        } else if parts > self.logged_parts && elapsed >= SHORTEST_LOGGED {
            tracing::info!("{}", line());
            self.logged_parts = parts;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        BAR.finish_and_clear();
    }
}

/// Sends the libraries' messages to standard error.
pub fn start_logging() {
    let logger = tracing_subscriber::fmt().log_internal_errors(false);
    logger.event_format(Plain).with_writer(|| AroundBar).init();
}

struct AroundBar;

impl Write for AroundBar {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        BAR.suspend(|| std::io::stderr().write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Messages as the rest of premisa writes them: no time and no module.
struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        out.write_str(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        })?;
        context.format_fields(out.by_ref(), event)?;
        writeln!(out)
    }
}
