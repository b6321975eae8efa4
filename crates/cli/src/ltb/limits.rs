//! Divides the time of an invocation among its batches.

use std::time::Duration;

use anyhow::anyhow;
use premisa_scheduler::Budget;
use premisa_tptp::{Batch, BatchFile};
use tokio::time::Instant;

use crate::options::{default_cpu, parse_time, show_default_budget};

/// The time that is left for the batches that have not started.
pub struct Limits {
    invocation: Budget,
    problems: usize,
    /// The overall limit of each of these batches, in reverse order.
    overall: Vec<Option<Duration>>,
    /// The latest moment at which the next batch's clock starts. If a batch overruns, the next one loses that time.
    latest_start: Option<Instant>,
}

/// What one batch may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// What the search may use. It ends a little before the cutoff.
    pub budget: Budget,
    /// When the last line must have been printed.
    pub cutoff: Option<Instant>,
    /// When the process must have ended.
    pub exit: Option<Instant>,
    /// The CPU time of the whole invocation.
    pub cpu: Option<Duration>,
}

impl Limits {
    pub fn new(mut invocation: Budget, file: &BatchFile) -> anyhow::Result<Self> {
        let problems = file.batches.iter().map(|batch| batch.problems.len()).sum();
        let is_unlimited = |batch: &Batch| batch.overall_limit.or(batch.problem_limit).is_none();
        if invocation.cpu.or(invocation.wall).is_none() && file.batches.iter().any(is_unlimited) {
            invocation.wall = variable("STAREXEC_WALLCLOCK_LIMIT")?;
            invocation.cpu = variable("STAREXEC_CPU_LIMIT")?;
            if invocation.cpu.or(invocation.wall).is_none() {
                let cpu = *invocation.cpu.insert(default_cpu(problems));
                show_default_budget(cpu);
            }
        }
        let overall = file.batches.iter().rev().map(|batch| batch.overall_limit).collect();
        Ok(Self { invocation, problems, overall, latest_start: Some(invocation.start) })
    }

    /// Starts the next batch's clock. It gets the invocation's time in proportion to its problems.
    pub fn start(&mut self, batch: &Batch, cpu_used: Duration) -> Allowance {
        let start = self.latest_start.into_iter().fold(Instant::now(), Instant::min);
        let part = batch.problems.len() as f64 / self.problems.max(1) as f64;
        self.problems -= batch.problems.len();
        self.overall.pop();
        let share = |limit: Duration, used| limit.saturating_sub(used).mul_f64(part);
        let cpu = self.invocation.cpu.map(|limit| cpu_used + share(limit, cpu_used));
        let wall = self.invocation.wall.map(|limit| share(limit, start - self.invocation.start));
        let wall = wall.into_iter().chain(batch.overall_limit).min();
        let end_of = |start, wall| start + wall - margin(wall);
        let cutoff = wall.map(|wall| end_of(start, wall));
        let end = self.invocation.wall.map(|wall| end_of(self.invocation.start, wall));
        self.latest_start = wall.map(|wall| start + wall);
        let later: Option<Duration> = self.overall.iter().copied().sum();
        Allowance {
            budget: Budget { start, cpu, wall: wall.map(|wall| wall - 3 * margin(wall)) },
            cutoff,
            exit: cutoff
                .zip(later)
                .map(|(cutoff, later)| cutoff + later)
                .into_iter()
                .chain(end)
                .min(),
            cpu: self.invocation.cpu,
        }
    }
}

/// How much earlier than a limit premisa stops, since the judge's clock starts before ours and stops after it.
pub fn margin(limit: Duration) -> Duration {
    (limit / 100).clamp(Duration::from_millis(40), Duration::from_secs(1)).min(limit / 10)
}

fn variable(name: &str) -> anyhow::Result<Option<Duration>> {
    let value = std::env::var(name).ok().filter(|value| !matches!(value.trim(), "" | "0"));
    value.map(|value| parse_time(&value).map_err(|cause| anyhow!("${name}: {cause}"))).transpose()
}
