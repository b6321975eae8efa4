//! The CPU time of threads, processes and their descendants.

use std::mem::zeroed;
use std::time::Duration;

use rustix::process::Pid;

use super::reap::children;

/// The CPU time of one process so far, without its children.
pub fn process_cpu(process: Pid) -> Duration {
    let mut clock = 0;
    // SAFETY: `timespec` is plain integers, and both calls write only through their pointer.
    let mut time: libc::timespec = unsafe { zeroed() };
    if unsafe { libc::clock_getcpuclockid(process.as_raw_pid(), &mut clock) } == 0 {
        unsafe { libc::clock_gettime(clock, &mut time) };
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The CPU time so far of a process's descendants, living or reaped.
pub fn descendants_cpu(process: Pid) -> Duration {
    let mut total = Duration::ZERO;
    let mut pending = vec![process];
    while let Some(parent) = pending.pop() {
        // The fields `cutime` and `cstime`.
        let ticks: u32 = status_of(parent)
            .split(' ')
            .skip(13)
            .take(2)
            .filter_map(|field| field.parse::<u32>().ok())
            .sum();
        total += Duration::from_secs(ticks.into()) / rustix::param::clock_ticks_per_second() as u32;
        for child in children(parent) {
            total += process_cpu(child);
            pending.push(child);
        }
    }
    total
}

/// Whether neither a process nor any of its descendants runs, or waits for a core or a disk.
pub fn is_asleep(process: Pid) -> bool {
    !status_of(process).starts_with(['R', 'D']) && children(process).into_iter().all(is_asleep)
}

/// The fields of proc_pid_stat(5) that follow the name.
fn status_of(process: Pid) -> String {
    let line = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    line.rsplit(") ").next().unwrap_or_default().into()
}

/// The CPU time of this process so far, without its children.
pub fn own_cpu() -> Duration {
    clock(rustix::time::ClockId::ProcessCPUTime)
}

/// The CPU time of this thread so far.
pub fn thread_cpu() -> Duration {
    clock(rustix::time::ClockId::ThreadCPUTime)
}

fn clock(clock: rustix::time::ClockId) -> Duration {
    rustix::time::clock_gettime(clock).try_into().unwrap_or_default()
}

/// The CPU time of the children that this process has waited for, and of theirs.
pub fn children_cpu() -> Duration {
    // SAFETY: `rusage` is plain integers, and the call writes only through its pointer.
    let mut usage: libc::rusage = unsafe { zeroed() };
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    cpu_of(&usage)
}

pub(super) fn cpu_of(usage: &libc::rusage) -> Duration {
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
