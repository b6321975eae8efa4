//! `--ranker command:PROGRAM`: a process that is told formulas and proofs, and is asked for rankings, in JSON Lines.
//!
//! Threads do the reading and the writing, so that a slow program never blocks the caller.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;
use premisa_learner::Ranking;
use premisa_tptp::{FormulaId, Naming, ProblemId, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process_group, set_parent_process_death_signal, waitid,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::names::{Names, Premise};
use crate::question::Question;

/// How many goals a request has at most.
const BATCH_SIZE: usize = 64;
/// How long a program may be silent while it owes an answer, and how long it may take to exit.
const ANSWER_PATIENCE: Duration = Duration::from_secs(3600);
const EXIT_PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_LINE: u64 = 256 << 20;

pub struct Program {
    child: Child,
    /// Dropping it closes the program's standard input.
    input: Option<Sender<String>>,
    /// The lock only lets threads share a reference to the program.
    output: Mutex<Receiver<io::Result<Vec<u8>>>>,
    /// The messages that go before the next request, after any new formulas.
    news: String,
    units_told: usize,
    formulas_told: FxHashSet<FormulaId>,
    /// The problems to ask for, by their place in the queue.
    queue: BTreeMap<usize, ProblemId>,
    places: FxHashMap<ProblemId, usize>,
    enqueued: usize,
    /// The goals of the last request that have no answer yet, each with the premises that it was offered.
    asked: VecDeque<(ProblemId, FixedBitSet)>,
    last_heard: Instant,
    pub cpu: Duration,
}

#[derive(Deserialize)]
struct Answer {
    premises: Vec<Premise>,
    scores: Option<Vec<f32>>,
}

impl Program {
    /// Starts a command line, which is split into words as a shell would. Its standard error is ours, and it is
    /// killed if this thread ends first.
    pub fn start(line: &str) -> Result<Self, String> {
        let words = shlex::split(line).ok_or("a quote is not closed")?;
        let (program, arguments) = words.split_first().ok_or("it names no program")?;
        let mut command = Command::new(program);
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
        let mut child = command
            .args(arguments)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("it cannot be started: {error}"))?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let ((input, texts), (lines, output)) = (channel::<String>(), sync_channel(BATCH_SIZE));
        // If the program has died, the reader notices.
        std::thread::spawn(move || texts.iter().try_for_each(|it| stdin.write_all(it.as_bytes())));
        std::thread::spawn(move || {
            loop {
                let mut line = Vec::new();
                let read = stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
                if matches!(read, Ok(0)) || lines.send(read.map(|_| line)).is_err() {
                    break;
                }
            }
        });
        Ok(Self {
            child,
            input: Some(input),
            output: output.into(),
            news: String::new(),
            units_told: 0,
            formulas_told: FxHashSet::default(),
            queue: BTreeMap::new(),
            places: FxHashMap::default(),
            enqueued: 0,
            asked: VecDeque::new(),
            last_heard: Instant::now(),
            cpu: Duration::ZERO,
        })
    }

    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) {
        let premises = Vec::from_iter(premises.iter().map(|it| it.0));
        append(&mut self.news, json!({ "type": "proof", "goal": goal.0, "premises": premises }));
    }

    pub fn forget(&mut self, goal: Option<FormulaId>) {
        append(&mut self.news, json!({ "type": "forget", "goal": goal.map(|it| it.0) }));
    }

    pub fn enqueue(&mut self, problem: ProblemId) {
        self.enqueued += 1;
        self.queue.insert(*self.places.entry(problem).or_insert(self.enqueued), problem);
    }

    pub fn dequeue(&mut self, problem: ProblemId) {
        self.places.remove(&problem).and_then(|place| self.queue.remove(&place));
    }

    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty() || !self.asked.is_empty()
    }

    /// Sends the news and the next request, unless an answer is still owed.
    pub fn send_batch(&mut self, theory: &Theory, top: usize, hide_own_proof: bool) {
        if !self.asked.is_empty() || self.queue.is_empty() {
            return;
        }
        let (mut text, mut goals) = (self.new_formulas(theory), Vec::new());
        text += &std::mem::take(&mut self.news);
        while goals.len() < BATCH_SIZE
            && let Some((_, problem)) = self.queue.pop_first()
        {
            self.places.remove(&problem);
            let question = Question::of(theory, problem);
            let query = question.query(hide_own_proof);
            goals.push(json!({
                "name": theory.problem_name(problem),
                "formulas": Vec::from_iter(query.goal.iter().map(|it| it.0)),
                "allowed": ranges(query.allowed),
            }));
            self.asked.push_back((problem, query.allowed.clone()));
        }
        let request =
            json!({ "type": "rank", "top": top, "hide_own_proof": hide_own_proof, "goals": goals });
        append(&mut text, request);
        _ = self.input.as_ref().map(|input| input.send(text));
        self.last_heard = Instant::now();
    }

    fn new_formulas(&mut self, theory: &Theory) -> String {
        let mut messages = String::new();
        for id in (self.units_told..theory.units().len()).map(|it| UnitId(it as u32)) {
            let (unit, mut text) = (theory.unit(id), String::new());
            if self.formulas_told.insert(unit.formula) {
                theory.write_formula(&mut text, unit.formula, Naming::User);
                let message = json!({
                    "type": "formula",
                    "id": unit.formula.0,
                    "name": theory.name(id),
                    "role": unit.role.name(),
                    "language": theory.language(unit.formula).keyword(),
                    "text": text,
                });
                append(&mut messages, message);
            }
        }
        self.units_told = theory.units().len();
        messages
    }

    /// The next answer, if one is owed and it has come or the caller `waits`.
    pub fn receive(
        &mut self,
        theory: &Theory,
        names: &Names,
        waits: bool,
    ) -> Result<Option<(ProblemId, Ranking)>, String> {
        let Some(&(problem, _)) = self.asked.front() else { return Ok(None) };
        let (goal, patience) = (
            theory.problem_name(problem),
            ANSWER_PATIENCE.saturating_sub(self.last_heard.elapsed()),
        );
        let output = self.output.get_mut().expect("it is never locked");
        let line = match output.recv_timeout(if waits { patience } else { Duration::ZERO }) {
            Ok(line) => line.map_err(|error| format!("its output cannot be read: {error}"))?,
            Err(RecvTimeoutError::Timeout) if !waits && !patience.is_zero() => return Ok(None),
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!("it has not answered for {goal} within an hour"));
            }
            Err(RecvTimeoutError::Disconnected) => {
                let status = self.end().map_or_else(|it| it.to_string(), |it| it.to_string());
                return Err(format!("it ended before it answered for {goal} ({status})"));
            }
        };
        self.last_heard = Instant::now();
        let Answer { premises, scores } = serde_json::from_slice(&line).map_err(|error| {
            let start = String::from_utf8_lossy(&line[..line.len().min(80)]);
            format!("its answer for {goal} cannot be read: {error}. It begins `{}`", start.trim())
        })?;
        if scores.as_ref().is_some_and(|scores| scores.len() != premises.len()) {
            return Err(format!("its answer for {goal} does not have one score for each premise"));
        }
        let (_, allowed) = self.asked.pop_front().expect("an answer is owed");
        let scores = scores.unwrap_or_default();
        Ok(Some((problem, names.ranking(theory, (problem, &allowed), premises, &scores)?)))
    }

    pub fn read_clock(&mut self) {
        let ticks = ticks_of_tree(&self.child.id().to_string());
        let seconds = ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        self.cpu = self.cpu.max(Duration::from_secs_f64(seconds));
    }

    /// Closes its input, gives it a moment to exit, and kills whatever is left of its process group.
    fn end(&mut self) -> io::Result<ExitStatus> {
        if self.input.take().is_some() {
            let (process, start) = (Pid::from_child(&self.child), Instant::now());
            // Until it is reaped, no other group can get its number.
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            while start.elapsed() < EXIT_PATIENCE
                && waitid(WaitId::Pid(process), options)?.is_none()
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            _ = kill_process_group(process, Signal::KILL);
        }
        self.child.wait()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.end();
    }
}

fn append(text: &mut String, message: Value) {
    *text += &format!("{message}\n");
}

/// The members of a set as ranges, each with its first number and the one after its last.
fn ranges(set: &FixedBitSet) -> Vec<[usize; 2]> {
    let mut ranges = Vec::<[usize; 2]>::new();
    for number in set.ones() {
        match ranges.last_mut() {
            Some([_, end]) if *end == number => *end += 1,
            _ => ranges.push([number, number + 1]),
        }
    }
    ranges
}

/// The clock ticks of a process and its descendants, living or reaped.
fn ticks_of_tree(process: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    // The twelfth field after the name is the first of four times.
    let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
    let own: u64 = fields.skip(11).take(4).filter_map(|it| it.parse::<u64>().ok()).sum();
    let threads =
        std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children =
        threads.filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok());
    own + children.map(|it| it.split_whitespace().map(ticks_of_tree).sum::<u64>()).sum::<u64>()
}
