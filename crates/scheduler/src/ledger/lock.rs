//! Keeps two runs out of one folder or store. The kernel drops the lock with its process, so none is ever stale.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use super::LedgerError;

pub(super) struct Lock(File);

impl Lock {
    /// Locks the file at `path`, which stands for `guarded`, and writes in it who this run is.
    pub fn take(path: &Path, guarded: &Path) -> Result<Self, LedgerError> {
        let fault = LedgerError::writing(guarded);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(&fault)?;
        let mut file = File::options().create(true).append(true).open(path).map_err(&fault)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(fault(error)),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(path).ok().filter(|text| !text.is_empty());
                let holder = holder.unwrap_or_else(|| "it is just starting".into());
                return Err(LedgerError::Locked { path: guarded.to_owned(), holder });
            }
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
        Ok(Self(file))
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that is being started shares the lock until its `exec`.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
