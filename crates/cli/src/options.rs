//! The options that all commands which run provers share, and their defaults.
//!
//! Options are plain structs with public fields. They also derive their command-line form, so that each option's
//! meaning and default is written once.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use premisa_learner::RankerName;

pub const DEFAULT_OUT: &str = "premisa-out";
/// The CPU time for each problem of a run that is given no limit.
const DEFAULT_CPU_PER_PROBLEM: Duration = Duration::from_secs(1);
const LEAST_DEFAULT_CPU: Duration = Duration::from_secs(60);
/// Longer times would overflow the clocks.
const LONGEST_TIME: Duration = Duration::from_secs(100 * 365 * 86_400);

/// Which provers run, and with which resources.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ProverOptions {
    /// The provers to use, such as e,vampire [default: all that are found]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub provers: Vec<String>,
    /// How many provers run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The memory that all provers together may use, in MiB [default: 2048 for each, or less under a cgroup or Slurm limit]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    pub memory: Option<u64>,
}

/// The budget, provers and configuration of a search.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RunOptions {
    /// The CPU time of premisa and all its provers, such as 90, 90s, 15m or 8h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub cpu: Option<Duration>,
    /// The wall-clock time of the run
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub wall: Option<Duration>,
    /// The provers
    #[command(flatten)]
    pub provers: ProverOptions,
    /// Run provers on every CPU of the Slurm allocation that this command runs in
    #[arg(long, conflicts_with = "jobs")]
    pub slurm: bool,
    /// A TOML file, or a preset: default, malarea-0.4 or malarea-0.5
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
    /// Select premises with this ranker alone: one of premisa's, file:PATH, command:PROGRAM, or a combination
    #[arg(long, value_name = "NAME")]
    pub ranker: Option<RankerName>,
    /// Fixes premisa's own choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The store of results and attempts [default: store.db in the output folder]
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// Run provers at a lower priority, from 0 to 19
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(i32).range(0..=19))]
    pub nice: i32,
}

/// The options that an empty command line gives.
pub fn defaults<Options: clap::Args>() -> Options {
    let command = Options::augment_args(clap::Command::new("premisa")).ignore_errors(true);
    Options::from_arg_matches(&command.get_matches_from(["premisa"])).expect("all have defaults")
}

/// The CPU budget of a run that is given no limit.
pub fn default_cpu(problems: usize) -> Duration {
    LEAST_DEFAULT_CPU.max(DEFAULT_CPU_PER_PROBLEM * problems as u32)
}

/// Tells the user which budget a run without a limit gets.
pub fn show_default_budget(cpu: Duration) {
    let cpu = humantime::format_duration(cpu);
    tracing::info!("No limit was given, so the budget is {cpu} of CPU time.");
}

pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero() && *time <= LONGEST_TIME)
        .ok_or_else(|| "a time is positive, and looks like 90, 90s, 15m or 8h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_seconds_or_have_a_unit() {
        let seconds = |text| parse_time(text).map(|time| time.as_secs_f64()).ok();
        assert_eq!(
            ["90", "0.5", "90s", "15m", "8h"].map(seconds),
            [90.0, 0.5, 90.0, 900.0, 28_800.0].map(Some)
        );
        assert_eq!(["0", "-1", "inf", "nan", "1e30", "soon", ""].map(seconds), [None; 7]);
    }
}
