//! `premisa normalize`: prints a file as premisa understands it.

use std::io::{BufWriter, Write};
use std::path::Path;

use premisa_tptp::Theory;

/// Writes the file with its includes expanded, one unit a line, without comments or annotations.
pub fn run(file: &Path, out: impl Write) -> anyhow::Result<()> {
    let mut theory = Theory::new();
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let mut line = String::new();
    for unit in theory.load_units(file)? {
        line.clear();
        theory.write_whole_unit(&mut line, unit);
        out.write_all(line.as_bytes())?;
    }
    Ok(out.flush()?)
}
