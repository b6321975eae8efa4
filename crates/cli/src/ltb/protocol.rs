//! What a competition sees: the status lines on standard output, and the solution files.
//!
//! A result is announced only after its file has its final name, so no way of stopping premisa can leave an
//! announcement without its proof. A watchdog thread enforces the limits, even while a large problem is being read.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use premisa_proof::{Status, status_line};
use premisa_provers::own_cpu;
use premisa_store::{StoreError, replace_file};
use tokio::time::Instant;

/// How often the watchdog looks at the CPU clock.
const CPU_PAUSE: Duration = Duration::from_millis(20);

/// A solved problem.
pub struct Solution<'a> {
    /// The problem's line in its batch.
    pub task: usize,
    /// The variant that was solved, as the batch writes it.
    pub name: &'a str,
    pub status: Status,
    pub path: &'a Path,
    /// What the file holds.
    pub text: &'a str,
}

/// What became of a solution. It has been announced only if it is `Done`.
pub enum Delivery {
    Done,
    Late,
    /// Its file could not be written. The cause is given only for the task's first failure.
    Failed(Option<StoreError>),
}

pub struct Protocol {
    state: Arc<Mutex<State>>,
    watchdog: Thread,
}

/// What the competition sees of this process.
pub struct Console {
    /// Takes the status lines. Each write holds only whole lines, and is flushed.
    pub out: Box<dyn Write + Send>,
    /// Ends the process when a limit has passed while premisa was busy, for example reading a large file. Its
    /// argument says whether the run has failed. Workers end their provers when the process is gone.
    pub exit: fn(bool) -> !,
}

struct State {
    console: Console,
    /// The variants that have started and not ended, with their tasks.
    open: Vec<(usize, String)>,
    /// When the open variants time out. After that, nothing starts and nothing is delivered.
    cutoff: Option<Instant>,
    /// When the process ends, if it has not by itself.
    exit: Option<Instant>,
    /// The CPU time of this process at which it ends.
    cpu_exit: Option<Duration>,
    /// Whether there are results to write after the last line.
    has_output_folder: bool,
    /// The tasks whose solutions could not be written so far.
    unwritten: BTreeSet<usize>,
    has_failed: bool,
}

impl Protocol {
    pub fn new(console: Console, has_output_folder: bool) -> Self {
        let state = Arc::new(Mutex::new(State {
            console,
            open: Vec::new(),
            cutoff: None,
            exit: None,
            cpu_exit: None,
            has_output_folder,
            unwritten: BTreeSet::new(),
            has_failed: false,
        }));
        let watched = Arc::downgrade(&state);
        Self { state, watchdog: thread::spawn(move || watch(&watched)).thread().clone() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("the watchdog does not panic")
    }

    pub fn set_cutoff(&self, cutoff: Option<Instant>) {
        self.state().cutoff = cutoff;
        self.watchdog.unpark();
    }

    pub fn set_exit(&self, exit: Option<Instant>) {
        self.state().exit = exit;
        self.watchdog.unpark();
    }

    /// Ends the process once it has itself used this much more CPU time.
    pub fn set_cpu_left(&self, left: Option<Duration>) {
        self.state().cpu_exit = left.map(|left| own_cpu() + left);
        self.watchdog.unpark();
    }

    /// Says that work on a variant starts, unless it has.
    pub fn start(&self, task: usize, name: &str) -> io::Result<()> {
        let mut state = self.state();
        if state.is_late() || state.is_open(task, name) {
            return Ok(());
        }
        state.open.push((task, name.to_owned()));
        state.print(&status_line("Started", name))
    }

    /// Ends a variant without a solution, if it has started.
    pub fn give_up(&self, task: usize, name: &str, status: Status) -> io::Result<()> {
        self.state().end(status, |other| other.0 == task && other.1 == name)
    }

    /// Ends all that has started.
    pub fn time_out(&self) -> io::Result<()> {
        self.state().end(Status::Timeout, |_| true)
    }

    /// Makes the exit status a failure.
    pub fn note_failure(&self) {
        self.state().has_failed = true;
    }

    pub fn has_failed(&self) -> bool {
        self.state().has_failed()
    }

    /// The tasks whose solutions could not be written so far.
    pub fn unwritten(&self) -> BTreeSet<usize> {
        self.state().unwritten.clone()
    }

    /// Writes the solution's file, and then ends all of its task's variants.
    pub fn deliver(&self, solution: &Solution) -> io::Result<Delivery> {
        let Solution { task, name, status, path, text } = solution;
        let mut state = self.state();
        if state.is_late() {
            return Ok(Delivery::Late);
        }
        let draft = path.with_file_name(format!(".premisa-draft-{}", std::process::id()));
        if let Err(error) = replace_file(path, &draft, text.as_bytes()) {
            return Ok(Delivery::Failed(Some(error).filter(|_| state.unwritten.insert(*task))));
        }
        state.unwritten.remove(task);
        // The other variants end first, so that the last word on the problem is its solution.
        let mut lines = state.close(Status::GaveUp, |other| other.0 == *task && other.1 != *name);
        if !state.is_open(*task, name) {
            lines += &status_line("Started", name);
        }
        state.open.retain(|other| other.0 != *task);
        lines += &status_line(status, name);
        lines.extend(text.split_inclusive('\n').filter(|line| line.starts_with("% SZS answers ")));
        lines += &status_line("Ended", name);
        state.print(&lines).map(|()| Delivery::Done)
    }
}

impl State {
    fn print(&mut self, lines: &str) -> io::Result<()> {
        self.console.out.write_all(lines.as_bytes())?;
        self.console.out.flush()
    }

    /// Ends the chosen variants.
    fn end(
        &mut self,
        status: Status,
        is_chosen: impl Fn(&(usize, String)) -> bool,
    ) -> io::Result<()> {
        let lines = self.close(status, is_chosen);
        self.print(&lines)
    }

    fn has_failed(&self) -> bool {
        self.has_failed || !self.unwritten.is_empty()
    }

    fn is_late(&self) -> bool {
        self.cutoff.is_some_and(|cutoff| cutoff <= Instant::now())
    }

    fn is_open(&self, task: usize, name: &str) -> bool {
        self.open.iter().any(|other| other.0 == task && other.1 == name)
    }

    /// The lines that end the chosen variants.
    fn close(&mut self, status: Status, is_chosen: impl Fn(&(usize, String)) -> bool) -> String {
        let mut lines = String::new();
        for (_, name) in self.open.extract_if(.., |open| is_chosen(open)) {
            let _ = write!(lines, "{}{}", status_line(status, &name), status_line("Ended", &name));
        }
        lines
    }
}

fn watch(state: &Weak<Mutex<State>>) {
    while let Some(shared) = state.upgrade() {
        let Ok(mut state) = shared.lock() else { return };
        let now = Instant::now();
        let is_over = state.exit.is_some_and(|exit| exit <= now)
            || state.cpu_exit.is_some_and(|exit| exit <= own_cpu());
        if is_over || state.is_late() {
            // If standard output is gone, the main thread finds out too.
            let _ = state.end(Status::Timeout, |_| true);
        }
        if is_over {
            if state.has_output_folder {
                tracing::error!(
                    "the time was up before the results in --out were written. Its store has every proof"
                );
            }
            (state.console.exit)(state.has_failed() || state.has_output_folder);
        }
        let alarms = [state.cutoff, state.exit, state.cpu_exit.map(|_| now + CPU_PAUSE)];
        let next = alarms.into_iter().flatten().filter(|&it| it > now).min();
        drop(state);
        match next {
            Some(alarm) => thread::park_timeout(alarm - now),
            None => thread::park(),
        }
    }
}
