//! `premisa check`: reads the input as `prove` would, and counts what is in it.

use std::fmt;

use crate::input::InputOptions;

/// The size of an input. Displayed, it is one count a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// The wanted problems that could be read.
    pub problems: usize,
    /// The problem files that could not be read. The causes have been logged.
    pub unreadable: usize,
    /// The annotated formulas.
    pub units: usize,
    /// The formulas that differ in content.
    pub formulas: usize,
    /// The symbols.
    pub symbols: usize,
    /// The known proofs that match the input.
    pub proofs: usize,
}

/// Reads the input. No prover runs.
pub fn run(options: &InputOptions) -> anyhow::Result<Counts> {
    let input = options.load()?;
    Ok(Counts {
        problems: input.problems.len(),
        unreadable: input.failures.len(),
        units: input.theory.units().len(),
        formulas: input.theory.library_order().len(),
        symbols: input.theory.symbols().count(),
        proofs: input.proofs.len(),
    })
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { problems, unreadable, units, formulas, symbols, proofs } = self;
        write!(
            out,
            "problems: {problems}\nunreadable problems: {unreadable}\nunits: {units}\n\
             different formulas: {formulas}\nsymbols: {symbols}\nknown proofs: {proofs}"
        )
    }
}
