//! Ends provers, and whatever they have left behind.

use std::io;
use std::mem::zeroed;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::clock::cpu_of;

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
pub(super) fn children(parent: Pid) -> Vec<Pid> {
    let list = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
    let list = list.unwrap_or_default();
    list.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

/// Makes orphaned descendants children of this process, so that it can end and count them.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}
