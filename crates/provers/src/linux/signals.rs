//! A worker's signals.

use std::fs::File;
use std::io::{self, Read};
use std::mem::zeroed;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd};
use std::ptr::null_mut;

/// The signals that concern a worker, as a file to poll.
pub struct Signals(File);

impl Signals {
    /// Takes over the signals. The process must have no other thread.
    pub fn take_over() -> io::Result<Self> {
        // SAFETY: plain system calls on a local set, and the new descriptor is ours alone.
        unsafe {
            let mut set = zeroed();
            libc::sigaddset(&mut set, libc::SIGCHLD);
            // A blocked signal is queued even if it is ignored, as SIGHUP is under `nohup`.
            for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
                if !is_ignored(signal) {
                    libc::sigaddset(&mut set, signal);
                }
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

/// Whether a signal is set to be ignored, as a parent process may have asked.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: without a new action, `sigaction` only writes the current one to a local value.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
