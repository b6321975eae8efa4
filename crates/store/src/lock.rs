//! Keeps two runs out of one folder or store. The kernel drops a lock with its process, so none is ever stale.
//!
//! A lock file has a POSIX lock, which belongs to the process alone, and says in words who holds it. A `flock` would be
//! shared with a child until its `exec`, and so could outlive a killed run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::error::{Result, StoreError};

/// The mount options with which NFS and Lustre show a lock only to the host that took it.
const HOST_ONLY_LOCKS: [&str; 4] = ["nolock", "local_lock=all", "local_lock=posix", "localflock"];

/// A lock file, which is emptied when the run ends in order.
pub(crate) struct Lock(File);

impl Lock {
    /// Locks the file at `path`, which stands for `guarded`, and writes in it who this run is.
    pub fn take(path: &Path, guarded: &Path) -> Result<Self> {
        let fault = StoreError::writing(guarded);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(&fault)?;
        let options = File::options().create(true).read(true).append(true).to_owned();
        let mut file = options.open(path).map_err(&fault)?;
        let locked = fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive);
        let last_holder = io::read_to_string(&file).unwrap_or_else(|_| "?".into());
        let in_use = |holder| Err(StoreError::Locked { path: guarded.to_owned(), holder });
        match locked {
            Ok(()) => {}
            Err(Errno::AGAIN | Errno::ACCESS) if last_holder.is_empty() => {
                return in_use("it is just starting".into());
            }
            Err(Errno::AGAIN | Errno::ACCESS) => return in_use(last_holder),
            Err(error) => {
                let cause = format!(
                    "its file system gives no locks ({error}). Lustre needs the mount option `flock`"
                );
                return Err(fault(io::Error::other(cause)));
            }
        }
        if !last_holder.is_empty() {
            if !last_holder.starts_with("process ") {
                return Err(StoreError::UsersFile { path: path.to_owned() });
            }
            let mounts = || fs::read_to_string("/proc/self/mounts").unwrap_or_default();
            if last_holder.split_once(", started").is_some_and(|(who, _)| is_elsewhere(who))
                && path.canonicalize().is_ok_and(|it| has_host_only_locks(&mounts(), &it))
            {
                let path = path.display();
                return in_use(format!(
                    "{last_holder}. This file system hides the locks of other hosts: if that run has ended, delete {path}"
                ));
            }
        }
        file.set_len(0).and_then(|()| file.write_all(this_run().as_bytes())).map_err(&fault)?;
        // Another host sees the text only once it has reached the server.
        file.sync_data().map_err(fault)?;
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
    }
}

/// A lock on the store's own file, which a hard link cannot get round. It is dropped after the store is closed.
pub(crate) struct FileLock {
    _file: File,
}

impl FileLock {
    /// Locks the store at `path`, and makes an empty file if there is none. Gives `None` if another run has it.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        let fault = |error| StoreError::unavailable(path, error);
        let file = File::options().create(true).append(true).open(path).map_err(fault)?;
        // SQLite releases all of the process's POSIX locks on the file after each transaction. This lock belongs to
        // the open file instead, and is on a byte that SQLite never locks.
        let first_byte = libc::flock {
            l_type: libc::F_WRLCK as _,
            l_whence: libc::SEEK_SET as _,
            l_start: 0,
            l_len: 1,
            l_pid: 0,
        };
        // The child of a killed run shares that run's open files until its `exec`, so a refusal may soon pass.
        for _ in 0..20 {
            // SAFETY: the descriptor is open, and `first_byte` outlives the call.
            let failed =
                unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &first_byte) } != 0;
            let is_held = matches!(
                io::Error::last_os_error().raw_os_error(),
                Some(libc::EAGAIN | libc::EACCES)
            );
            // Where such locks do not exist, the lock file must do.
            if !(failed && is_held) {
                return Ok(Some(Self { _file: file }));
            }
            std::thread::sleep(Duration::from_millis(25));
        }
        Ok(None)
    }
}

/// This run's process, host, start and command.
pub(crate) fn this_run() -> String {
    let command: Vec<_> = std::env::args_os().map(|it| it.to_string_lossy().into_owned()).collect();
    format!(
        "process {} on {}, started at {} as `{:.300}`",
        std::process::id(),
        host(),
        humantime::format_rfc3339_seconds(SystemTime::now()),
        command.join(" ")
    )
}

fn host() -> String {
    fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().to_owned()
}

/// Whether `process N on HOST` names another host.
fn is_elsewhere(holder: &str) -> bool {
    holder.split_once(" on ").is_some_and(|(_, other)| other != host())
}

/// Whether `path` is on a mount whose locks other hosts do not see. `mounts` is the text of `/proc/self/mounts`.
fn has_host_only_locks(mounts: &str, path: &Path) -> bool {
    let mounts = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ');
        Some((fields.nth(1)?.replace("\\040", " "), fields.nth(1)?))
    });
    let nearest = mounts.filter(|(point, _)| path.starts_with(point)).max_by_key(|it| it.0.len());
    nearest.is_some_and(|(_, options)| options.split(',').any(|it| HOST_ONLY_LOCKS.contains(&it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_mount_decides_whether_other_hosts_see_a_lock() {
        let mounts = "/dev/a / ext4 rw 0 0\n\
                      s:/h /home nfs rw,nolock,local_lock=all 0 0\n\
                      s:/g /home/good nfs4 rw,local_lock=none 0 0\n\
                      m@tcp:/l /my\\040scratch lustre rw,localflock 0 0";
        let paths = ["/tmp/x", "/home/x", "/home/good/x", "/homely", "/my scratch/x"];
        let hidden = paths.map(|path| has_host_only_locks(mounts, path.as_ref()));
        assert_eq!(hidden, [false, true, false, false, true]);
        assert!(is_elsewhere("process 7 on no-such-host"));
        assert!(!is_elsewhere(&format!("process 7 on {}", host())) && !is_elsewhere("process 7"));
    }
}
