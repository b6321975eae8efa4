//! Limits on input. Each is far above what real libraries need, and input past one is refused at once.

/// How deep brackets, arguments and bound variables may be nested. A flat chain of `&` or `|` counts once.
pub const MAX_NESTING: usize = 20_000;

/// The size of one file.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The unpacked size of an archive of proofs. An archive is streamed, so this limits the time to read it.
pub const MAX_ARCHIVE_BYTES: u64 = 64 << 30;

/// How deep includes may be nested. A file is read only once however often it is included, so the
/// total size of the includes needs no limit.
pub const MAX_INCLUDE_DEPTH: usize = 200;

/// The length of a numeral whose value [`crate::Numeral`] works out. A longer one is still read, as a constant about
/// which nothing is known.
pub const MAX_NUMERAL_BYTES: usize = 10_000;
