//! Starts a prover under its limits.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::{MaybeUninit, zeroed};
use std::num::NonZeroU64;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal};

use super::reap::end_group;
use crate::{Command, Limits};

/// How late a prover's sleeps may end. Vampire's timer thread otherwise wakes every millisecond.
const TIMER_SLACK_NANOS: Option<NonZeroU64> = NonZeroU64::new(20_000_000);

/// A file that lives in memory and has no name.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"premisa", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// Starts a command as the leader of a new process group, which dies with the calling thread. `streams` become
/// its first file descriptors, and must not be among ours of those numbers.
///
/// `std::process` would `fork` to set limits, and then both sides pay page faults for the copy.
/// This shares the caller's memory until `exec`, as `posix_spawn` does.
pub fn spawn(command: &Command, streams: &[&File], limits: &Limits) -> io::Result<Pid> {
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
        streams: streams.iter().map(|it| it.as_raw_fd()).collect(),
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
    streams: Vec<RawFd>,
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
        lower_limit(Resource::Data, self.limits.memory_bytes())?;
        lower_limit(Resource::Fsize, self.limits.output)?;
        lower_limit(Resource::Core, 0)?;
        // SAFETY: these are plain system calls, and both arrays end in a null pointer.
        unsafe {
            for (target, &source) in (0..).zip(&self.streams) {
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
