//! Keeps two runs out of one folder or store. The kernel drops the lock with its process, so none is ever stale.
//!
//! It is a POSIX lock, which belongs to the process alone. A `flock` is shared with a child until its `exec`, and so
//! can outlive a killed run.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use super::LedgerError;

pub(super) struct Lock {
    _file: File,
}

impl Lock {
    /// Locks the file at `path`, which stands for `guarded`, and writes in it who this run is.
    pub fn take(path: &Path, guarded: &Path) -> Result<Self, LedgerError> {
        let fault = LedgerError::writing(guarded);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(&fault)?;
        let mut file = File::options().create(true).append(true).open(path).map_err(&fault)?;
        match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => {}
            Err(Errno::AGAIN | Errno::ACCESS) => {
                let holder = fs::read_to_string(path).ok().filter(|text| !text.is_empty());
                let holder = holder.unwrap_or_else(|| "it is just starting".into());
                return Err(LedgerError::Locked { path: guarded.to_owned(), holder });
            }
            Err(error) => return Err(fault(error.into())),
        }
        let command: Vec<_> =
            std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let holder = format!(
            "process {}, started at {} as `{:.300}`",
            std::process::id(),
            humantime::format_rfc3339_seconds(SystemTime::now()),
            command.join(" ")
        );
        file.set_len(0).and_then(|()| file.write_all(holder.as_bytes())).map_err(fault)?;
        Ok(Self { _file: file })
    }
}
