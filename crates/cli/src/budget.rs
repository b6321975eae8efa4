//! Times on the command line, and the budget of a run that is given none.

use std::time::Duration;

/// With no limit, a run gets this much CPU time for each problem, and at least the second figure.
const DEFAULT_CPU: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// Longer times would overflow the clocks.
const LONGEST_TIME: Duration = Duration::from_secs(100 * 365 * 86_400);

/// The budget of a run that is given no limit.
pub fn default_cpu(problems: usize) -> Duration {
    DEFAULT_CPU[1].max(DEFAULT_CPU[0] * problems as u32)
}

/// Says which budget a run got for want of a limit.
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
