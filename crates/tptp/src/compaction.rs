//! Frees what ended queries and retracted additions have left in a theory.
//!
//! Formulas, units and symbols are numbered densely, so none can be taken out. Instead, whatever is still needed is
//! read into a copy of the theory as it was before its first query.

use std::path::Path;

use crate::error::Error;
use crate::problem::ProblemId;
use crate::sorts::LibrarySignature;
use crate::theory::Theory;
use crate::unit::UnitId;

impl Theory {
    /// A theory with today's library and only these `queries`, which must be in ascending order, and their new numbers.
    /// Each query keeps the premises that it has now.
    ///
    /// `original` is a clone of this theory from when only its library had been loaded. Its numbers stay valid. As in
    /// `original`, no goal of the library is admitted or refuted. `origin` stands for the file of all the rest.
    pub fn compacted(
        &self,
        original: &Self,
        origin: &Path,
        queries: &[ProblemId],
    ) -> Result<(Self, Vec<ProblemId>), Error> {
        let mut theory = original.clone();
        theory.retracted.extend(self.retracted.ones().filter(|&it| it < original.units().len()));
        for (library, old) in self.libraries.iter().enumerate().take(theory.libraries.len()) {
            theory.libraries[library].skipped.clone_from(&old.skipped);
            theory.libraries[library].signature = LibrarySignature::default();
            theory.take_snapshots(library);
        }
        let library = Vec::from_iter(self.library_units());
        let (mut copied, mut problems) = (original.library_units().count(), Vec::new());
        for &query in queries {
            let shared = self.shared_units(query);
            theory.copy_premises(self, origin, &library[copied..shared])?;
            copied = shared;
            let own = Vec::from_iter(self.problem_units(query).skip(shared));
            let problem = theory.load_query(origin, self.text_of(&own).as_bytes())?;
            let copies = theory.problem_units(problem).skip(theory.shared_units(problem));
            theory.check_copies(copies, self, origin, &own)?;
            theory.problems[problem.index()].skipped = self.problems[query.index()].skipped.clone();
            problems.push(problem);
        }
        theory.copy_premises(self, origin, &library[copied..])?;
        Ok((theory, problems))
    }

    fn copy_premises(&mut self, from: &Self, origin: &Path, units: &[UnitId]) -> Result<(), Error> {
        let kept = Vec::from_iter(units.iter().copied().filter(|&it| !from.is_retracted(it)));
        if kept.is_empty() {
            return Ok(());
        }
        let copies = self.add_premises(origin, from.text_of(&kept).as_bytes())?;
        self.check_copies(copies.into_iter(), from, origin, &kept)
    }

    fn text_of(&self, units: &[UnitId]) -> String {
        let mut text = String::new();
        units.iter().for_each(|&unit| self.write_whole_unit(&mut text, unit));
        text
    }

    /// The sort check may complete a formula or leave it out, so a copy is not taken on trust.
    fn check_copies(
        &self,
        copies: impl Iterator<Item = UnitId>,
        from: &Self,
        origin: &Path,
        units: &[UnitId],
    ) -> Result<(), Error> {
        let meaning = |theory: &Self, unit| {
            (theory.unit(unit).role, theory.content_hash(theory.unit(unit).formula))
        };
        match copies.map(|it| meaning(self, it)).eq(units.iter().map(|&it| meaning(from, it))) {
            true => Ok(()),
            false => Err(Error::in_file(origin, "a formula does not read back as it was")),
        }
    }
}
