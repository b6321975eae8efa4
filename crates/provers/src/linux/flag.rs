//! A flag that a process shares with its child, and that either can read without a system call.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::fd::{AsRawFd, RawFd};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

/// Where a child finds the flag: after its three standard streams.
const INHERITED: RawFd = 3;

pub struct SharedFlag(*mut AtomicBool);

impl SharedFlag {
    /// A lowered flag, and the file to pass to the child as its fourth stream.
    pub fn new() -> io::Result<(Self, File)> {
        let file = super::memory_file()?;
        file.set_len(size_of::<AtomicBool>() as u64)?;
        Ok((Self::map(file.as_raw_fd())?, file))
    }

    /// The child's view of the flag.
    pub fn inherited() -> io::Result<Self> {
        Self::map(INHERITED)
    }

    fn map(file: RawFd) -> io::Result<Self> {
        let (size, access) = (size_of::<AtomicBool>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the kernel picks a fresh address, so no memory of ours changes.
        match unsafe { libc::mmap(null_mut(), size, access, libc::MAP_SHARED, file, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            address => Ok(Self(address.cast())),
        }
    }

    pub fn set(&self, value: bool) {
        self.store(value, Ordering::SeqCst);
    }
}

impl Deref for SharedFlag {
    type Target = AtomicBool;

    fn deref(&self) -> &AtomicBool {
        // SAFETY: the mapping lives as long as `self`. Its byte starts as 0, and is only ever written as this type.
        unsafe { &*self.0 }
    }
}

impl Drop for SharedFlag {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `map` made, and no reference to it is left.
        unsafe { libc::munmap(self.0.cast(), size_of::<AtomicBool>()) };
    }
}
