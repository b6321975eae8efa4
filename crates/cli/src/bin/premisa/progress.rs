//! Shows how a run is going: a live line on a terminal, and a few plain lines elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use premisa::{Answer, Interruption, Observer, Progress};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

const STEPS: u64 = 1000;
/// A log gets a line at each of this many parts of the budget, if the run is long enough to need them.
const LOGGED_PARTS: u64 = 4;
const SHORTEST_LOGGED: Duration = Duration::from_secs(10);

/// The process has one bar, which is hidden while a message is written.
static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("a valid template");
    ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden()).with_style(style)
});

// Shows progress on standard error and answers on standard output, and turns signals into an interruption.
#[derive(Default, clap::Args)]
pub struct Terminal {
    /// Show no progress, only warnings and the summary
    #[arg(long, short)]
    pub quiet: bool,
    #[arg(skip)]
    logged_parts: u64,
}

impl Observer for Terminal {
    fn progress(&mut self, progress: &Progress) {
        if self.quiet {
            return;
        }
        let &Progress { problems, solved, rate, elapsed, done } = progress;
        let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done);
        let left = left.map_or(String::new(), |left| format!(", {} left", HumanDuration(left)));
        let line = format!("{solved} of {problems} solved, {rate:.2} per CPU s{left}");
        let parts = ((done * LOGGED_PARTS as f64) as u64).min(LOGGED_PARTS - 1);
        if io::stderr().is_terminal() {
            if BAR.is_hidden() {
                BAR.set_draw_target(ProgressDrawTarget::stderr());
            }
            BAR.set_position((done * STEPS as f64) as u64);
            BAR.set_message(line);
        } else if parts != self.logged_parts && elapsed >= SHORTEST_LOGGED {
            tracing::info!("{line}");
            self.logged_parts = parts;
        }
    }

    fn answer(&mut self, answer: &Answer) -> io::Result<()> {
        BAR.suspend(|| crate::print(&answer.text))
    }

    fn interruption(&mut self) -> io::Result<Interruption> {
        crate::signals::interruption()
    }
}

/// Removes the live line.
pub fn clear() {
    BAR.finish_and_clear();
}

/// Sends the libraries' messages to standard error.
pub fn start_logging() {
    let logger = tracing_subscriber::fmt().log_internal_errors(false);
    logger.event_format(Plain).with_writer(|| AroundBar).init();
}

struct AroundBar;

impl Write for AroundBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        BAR.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Formats a message without its time and module.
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
