//! Every call that only Linux has: spawning under limits, CPU clocks, reaping and signals.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, Read};
use std::mem::{MaybeUninit, zeroed};
use std::num::NonZeroU64;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use crate::{Command, Limits};

/// How late a prover's sleeps may end. Vampire's timer thread otherwise wakes every millisecond.
const TIMER_SLACK_NANOS: Option<NonZeroU64> = NonZeroU64::new(20_000_000);

/// A file that lives in memory and has no name.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"premisa", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// Starts a command as the leader of a new process group, which dies with the calling thread.
///
/// `std::process` would `fork` to set limits, and then both sides pay page faults for the copy.
/// This shares the caller's memory until `exec`, as `posix_spawn` does.
pub fn spawn(command: &Command, streams: [&File; 3], limits: &Limits) -> io::Result<Pid> {
    static INHERITED: LazyLock<Vec<(OsString, CString)>> = LazyLock::new(|| {
        let entry = |(name, value): (OsString, OsString)| {
            let text = [name.clone(), value].join("=".as_ref());
            Some((name, CString::new(text.into_vec()).ok()?))
        };
        std::env::vars_os().filter_map(entry).collect()
    });
    let words = std::iter::once(&command.program).chain(&command.arguments);
    let words = words.map(|word| CString::new(word.as_str())).collect::<Result<Vec<_>, _>>()?;
    let added = command.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let added = added.map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let kept = INHERITED
        .iter()
        .filter(|(name, _)| command.environment.keys().all(|added| name != &**added));

    let mut launch = Launch {
        arguments: pointers(words.iter()),
        environment: pointers(kept.map(|(_, entry)| entry).chain(&added)),
        streams: streams.map(File::as_raw_fd),
        limits,
        parent: rustix::process::getpid(),
        error: None,
    };
    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: this thread is suspended until the child has called `exec` or exited, so `launch` and
    // `stack` are the child's alone. With signals blocked, none of our handlers runs in the child.
    let (child, clone_error) = unsafe {
        let (mut all, mut before) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let top = stack.as_mut_ptr_range().end.cast();
        let child = libc::clone(become_prover, top, flags, (&raw mut launch).cast());
        let clone_error = io::Error::last_os_error();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        (child, clone_error)
    };
    let child = Pid::from_raw(child.max(0)).ok_or(clone_error)?;
    match launch.error {
        None => Ok(child),
        Some(error) => {
            end_group(child, &mut Duration::default());
            Err(error)
        }
    }
}

fn pointers<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.map(|string| string.as_ptr()).chain([null()]).collect()
}

/// All that the child needs between `clone` and `exec`, where it may not allocate.
struct Launch<'a> {
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    streams: [RawFd; 3],
    limits: &'a Limits,
    parent: Pid,
    error: Option<io::Error>,
}

extern "C" fn become_prover(launch: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own `Launch` and waits.
    let launch = unsafe { &mut *launch.cast::<Launch>() };
    launch.error = launch.exec().err();
    127
}

impl Launch<'_> {
    fn exec(&self) -> io::Result<()> {
        rustix::process::setpgid(None, None)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if rustix::process::getppid() != Some(self.parent) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        rustix::thread::set_current_timer_slack(TIMER_SLACK_NANOS)?;
        // The worker keeps the exact CPU limit. This one is for processes that outlive the worker.
        lower_limit(Resource::Cpu, self.limits.cpu.as_secs().saturating_mul(2).saturating_add(2))?;
        lower_limit(Resource::Data, self.limits.memory)?;
        lower_limit(Resource::Fsize, self.limits.output)?;
        lower_limit(Resource::Core, 0)?;
        // SAFETY: these are plain system calls, and both arrays end in a null pointer.
        unsafe {
            for (target, source) in (0..).zip(self.streams) {
                if libc::dup2(source, target) < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            // Rust programs ignore this signal, and `exec` would keep it so.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_SETMASK, &zeroed(), null_mut());
            libc::execve(self.arguments[0], self.arguments.as_ptr(), self.environment.as_ptr());
        }
        Err(io::Error::last_os_error())
    }
}

fn lower_limit(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(rustix::process::getrlimit(resource).current.unwrap_or(u64::MAX).min(limit));
    Ok(rustix::process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

/// Whether a child has ended. It stays unreaped, so that its id cannot be given out again.
pub fn has_exited(child: Pid) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(child), options), Ok(None))
}

/// Waits for one child, selected as for `waitpid`, and adds what it used.
fn reap(selector: i32, usage: &mut Duration) -> Option<ExitStatus> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and `wait4` writes only through the two pointers.
    let mut counted: libc::rusage = unsafe { zeroed() };
    while unsafe { libc::wait4(selector, &mut status, 0, &mut counted) } < 0 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    *usage += cpu_of(&counted);
    Some(ExitStatus::from_raw(status))
}

/// Kills an unreaped child and the process group of that id, if there is one.
pub fn kill_group(leader: Pid) {
    // Each fails only when there is nothing left to kill.
    _ = rustix::process::kill_process_group(leader, Signal::KILL);
    _ = rustix::process::kill_process(leader, Signal::KILL);
}

/// Kills and reaps a child and its group, and returns the child's status.
pub fn end_group(leader: Pid, usage: &mut Duration) -> ExitStatus {
    kill_group(leader);
    let status = reap(leader.as_raw_pid(), usage);
    while reap(-leader.as_raw_pid(), usage).is_some() {}
    status.unwrap_or_default()
}

/// Kills and reaps all adopted children outside the given groups: those that left a prover's
/// group, and so were not killed with it.
pub fn end_strays(groups: &[Pid], usage: &mut Duration) {
    let is_stray = |child: &Pid| {
        !groups.contains(child)
            && rustix::process::getpgid(Some(*child)).is_ok_and(|group| !groups.contains(&group))
    };
    // A stray's own children are adopted when it dies, so look again each time.
    while let Some(stray) = children(rustix::process::getpid()).into_iter().find(is_stray) {
        end_group(stray, usage);
    }
}

/// The children of a process's main thread.
fn children(parent: Pid) -> Vec<Pid> {
    let list = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
    let list = list.unwrap_or_default();
    list.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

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
        // The fields `cutime` and `cstime` of proc_pid_stat(5), counted from the end of the name.
        let line = std::fs::read_to_string(format!("/proc/{parent}/stat")).unwrap_or_default();
        let fields = line.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks: u32 =
            fields.skip(13).take(2).filter_map(|field| field.parse::<u32>().ok()).sum();
        total += Duration::from_secs(ticks.into()) / rustix::param::clock_ticks_per_second() as u32;
        for child in children(parent) {
            total += process_cpu(child);
            pending.push(child);
        }
    }
    total
}

/// Makes orphaned descendants children of this process, so that it can end and count them.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

/// Runs provers outside a worker, and then ends the processes that they left behind.
///
/// Those are the children that this process gains meanwhile and that carry the provers' output limit.
pub fn without_strays<T>(limits: &Limits, work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let own = rustix::process::getpid();
    let earlier = children(own);
    // If this fails the work can still be done, and only escaped children are missed.
    _ = adopt_orphans();
    let result = work();
    let is_stray = |child: &Pid| !earlier.contains(child) && output_limit(*child) == limits.output;
    while let Some(stray) = children(own).into_iter().find(is_stray) {
        _ = rustix::process::kill_process(stray, Signal::KILL);
        reap(stray.as_raw_pid(), &mut Duration::default());
    }
    _ = rustix::process::set_child_subreaper(None);
    result
}

/// The size up to which a process may write files, or 0 if it is gone.
fn output_limit(process: Pid) -> u64 {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: with no new limit, this only writes through the last pointer.
    unsafe { libc::prlimit64(process.as_raw_pid(), libc::RLIMIT_FSIZE, null(), &mut limit) };
    limit.rlim_max
}

/// The signals that concern a worker, as a file to poll.
pub struct Signals(File);

impl Signals {
    /// Takes over the signals. The process must have no other thread.
    pub fn take_over() -> io::Result<Self> {
        // SAFETY: plain system calls on a local set, and the new descriptor is ours alone.
        unsafe {
            let mut set = zeroed();
            for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
                libc::sigaddset(&mut set, signal);
            }
            // If this was inherited as ignored, the kernel would reap provers before we do.
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &set, null_mut());
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(File::from_raw_fd(descriptor))),
            }
        }
    }

    /// Waits for a signal, and says whether it asks the worker to stop. Ctrl-C does not: what it
    /// means is for the coordinator to decide.
    pub fn next_is_stop(&mut self) -> io::Result<bool> {
        let mut record = [0; size_of::<libc::signalfd_siginfo>()];
        self.0.read_exact(&mut record)?;
        let stops = [libc::SIGTERM, libc::SIGHUP];
        Ok(stops.iter().any(|signal| record.starts_with(&signal.to_ne_bytes())))
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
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

fn cpu_of(usage: &libc::rusage) -> Duration {
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}
