//! Every call that only Linux has.

mod clock;
mod flag;
mod memory;
mod reap;
mod signals;
mod spawn;

pub use self::clock::{children_cpu, descendants_cpu, is_asleep, own_cpu, process_cpu, thread_cpu};
pub use self::flag::SharedFlag;
pub use self::memory::{OomKills, memory_allowance};
pub use self::reap::{adopt_orphans, end_group, end_strays, has_exited, kill_group};
pub use self::signals::{Signals, is_ignored};
pub use self::spawn::{memory_file, spawn};

/// The running program, even if its file has been replaced or removed.
pub const OWN_EXECUTABLE: &str = "/proc/self/exe";
