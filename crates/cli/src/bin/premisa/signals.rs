//! The signals that ask a run to write its results and stop.

use std::io;
use std::task::Poll;

use premisa::Interruption;
use premisa_provers::is_ignored;
use tokio::signal::unix::{SignalKind, signal};

/// These come from a terminal, a batch system or a competition.
const INTERRUPTS: [libc::c_int; 5] =
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGALRM, libc::SIGXCPU];

/// Completes at the first such signal. Until this is called, a signal simply ends the process. A signal that the
/// parent process has set to be ignored, as `nohup` does with SIGHUP, stays ignored.
pub fn interruption() -> io::Result<Interruption> {
    let heeded = INTERRUPTS.into_iter().filter(|&number| !is_ignored(number));
    let mut signals: Vec<_> =
        heeded.map(SignalKind::from_raw).map(signal).collect::<Result<_, _>>()?;
    Ok(Box::pin(std::future::poll_fn(move |context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { Poll::Ready(()) } else { Poll::Pending }
    })))
}
