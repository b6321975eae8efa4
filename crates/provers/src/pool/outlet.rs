//! Writes to a worker without ever blocking.
//!
//! A message normally goes straight into the pipe. Only what does not fit is left to a thread, so that it still
//! reaches the worker while the coordinator computes.

use std::io::{self, Write};
use std::process::ChildStdin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use rustix::event::{PollFd, PollFlags};

/// Dropping it closes the worker's input, once all has been written.
pub struct Outlet {
    pipe: Arc<Pipe>,
    /// The lock keeps the messages of two threads from mingling.
    backlog: Mutex<mpsc::Sender<Vec<u8>>>,
}

struct Pipe {
    input: ChildStdin,
    /// How many messages the thread has yet to finish.
    waiting: AtomicUsize,
}

impl Outlet {
    pub fn new(input: ChildStdin) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        let pipe = Arc::new(Pipe { input, waiting: AtomicUsize::new(0) });
        let (backlog, unsent) = mpsc::channel::<Vec<u8>>();
        let shared = pipe.clone();
        // If a write fails the worker is gone, which the reading thread reports.
        std::thread::Builder::new()
            .spawn(move || unsent.iter().try_for_each(|it| shared.write_all(&it)))?;
        Ok(Self { pipe, backlog: backlog.into() })
    }

    pub fn send(&self, bytes: &[u8]) {
        let backlog = self.backlog.lock().unwrap_or_else(PoisonError::into_inner);
        let is_clear = self.pipe.waiting.load(Ordering::Acquire) == 0;
        let written = if is_clear { (&self.pipe.input).write(bytes).unwrap_or(0) } else { 0 };
        if written < bytes.len() {
            self.pipe.waiting.fetch_add(1, Ordering::AcqRel);
            _ = backlog.send(bytes[written..].into());
        }
    }
}

impl Pipe {
    fn write_all(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let mut files = [PollFd::new(&self.input, PollFlags::OUT)];
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut files, None))?;
            match (&self.input).write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        self.waiting.fetch_sub(1, Ordering::AcqRel);
        Ok(())
    }
}
