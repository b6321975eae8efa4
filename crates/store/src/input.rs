//! Keeps apart the inputs that share a store.
//!
//! An input is a library, or the problem files of one working directory. Each has its own results, so that a run on
//! one never counts another's proofs as lost. Proofs and attempts are known by content, and serve every input.
//!
//! An input is known by its path. Under a new path it may still be the next version of a known one, as when a library
//! is renamed or a project is copied, and it then starts from that one's results.

use std::path::{Path, PathBuf};

use premisa_tptp::Theory;
use rustc_hash::FxHashSet;

use crate::consistency::read_ages;
use crate::database::{Database, FORMAT_VERSION};
use crate::error::Result;
use crate::summary::Summary;

/// How many of an input's latest searching runs are remembered with their attempts.
const KEPT_RUNS: u32 = 30;
/// A proof that nothing uses is kept for this long, and for [`KEPT_RUNS`].
const KEPT_SECONDS: u32 = 90 * 24 * 3600;

/// The tables whose rows belong to an input, with their other columns.
const TABLES: [(&str, &str); 3] = [
    ("problems", "key, identity, run, position, proof, record, statement"),
    ("proof_files", "key, file"),
    ("state", "name, bytes"),
];

/// The input of this run, and the run's number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    pub input: i64,
    /// From 1. Zero if nothing is stored.
    pub number: u32,
    /// The runs of this input before this one have expired.
    pub oldest_kept: u32,
}

struct KnownInput {
    id: i64,
    path: PathBuf,
    is_library: bool,
}

impl KnownInput {
    /// Every input, the latest first.
    fn all(database: &Database) -> Result<Vec<Self>> {
        let query = "SELECT id, path, is_library FROM inputs ORDER BY last_run DESC";
        let known =
            |(id, path, is_library): (_, String, _)| Self { id, path: path.into(), is_library };
        Ok(database.rows(query, [])?.into_iter().map(known).collect())
    }

    /// Whether most of the smaller of this input and today's is also in the other.
    fn resembles(&self, database: &Database, theory: &Theory, is_library: bool) -> Result<bool> {
        let (shared, stored, today) = if is_library {
            let today: FxHashSet<_> = theory.formulas().map(|it| theory.content_hash(it)).collect();
            let stored = read_ages(database, self.id)?;
            (stored.iter().filter(|it| today.contains(&it.0)).count(), stored.len(), today.len())
        } else {
            let today: FxHashSet<_> = theory.problems().map(|it| theory.problem_name(it)).collect();
            let stored: Vec<String> =
                database.column("SELECT key FROM problems WHERE input = ?", [self.id])?;
            (stored.iter().filter(|it| today.contains(&***it)).count(), stored.len(), today.len())
        };
        Ok(2 * shared > stored.min(today))
    }
}

/// The input of the run that wrote a folder's `summary`, if that run is one of this store.
pub(crate) fn input_of(database: &Database, summary: &Summary) -> Result<Option<i64>> {
    let query = "SELECT input FROM runs WHERE id = ? AND summary ->> '$.folder' = ?";
    Ok(database.column(query, (summary.run, summary.folder.to_string_lossy()))?.pop())
}

impl Run {
    /// Adds a run on `library`, or else on problem files. `last` is the summary in the run's output folder. `continued`
    /// is the input that this is the next version of, if the caller knows that.
    pub fn begin(
        database: &Database,
        theory: &Theory,
        library: Option<&Path>,
        last: Option<&Summary>,
        continued: Option<i64>,
    ) -> Result<Self> {
        let path = library.unwrap_or(Path::new("."));
        // Links are kept, so that one which is pointed at the next version of a library is still the same input.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let find = || find_input(database, theory, &path, library.is_some(), last);
        let input = continued.map_or_else(find, Ok)?;
        let number = database.value("SELECT ifnull(max(id), 0) + 1 FROM runs", [])?;
        database.execute(
            "REPLACE INTO inputs VALUES (?, ?, ?, ?, unixepoch())",
            (input, path.to_string_lossy(), library.is_some(), number),
        )?;
        let statement = "INSERT INTO runs VALUES (?, NULL, ?, 0, ?)";
        database.execute(statement, (number, input, FORMAT_VERSION))?;
        let query = "SELECT id FROM runs WHERE input = ? AND has_searched ORDER BY id DESC LIMIT 1 OFFSET ?";
        let oldest_kept = database.column(query, (input, KEPT_RUNS - 1))?.pop().unwrap_or(0);
        Ok(Self { input, number, oldest_kept })
    }

    /// Counts this run as one that searched, and deletes what has expired. A proof expires only when no problem of any
    /// input has referred to it for 30 such runs and for 90 days.
    pub fn age_records(&self, database: &Database) -> Result<()> {
        let Self { input, number, oldest_kept } = *self;
        database.execute("UPDATE runs SET has_searched = 1 WHERE id = ?", [number])?;
        database.execute("DELETE FROM runs WHERE input = ? AND id < ?", (input, oldest_kept))?;
        let query = "SELECT id, path FROM inputs WHERE last_used < unixepoch() - ? AND id != ?";
        for (abandoned, path) in database.rows::<(i64, String)>(query, (KEPT_SECONDS, input))? {
            if is_gone(path.as_ref()) {
                for table in TABLES.map(|it| it.0).into_iter().chain(["runs"]) {
                    database
                        .execute(&format!("DELETE FROM {table} WHERE input = ?"), [abandoned])?;
                }
                database.execute("DELETE FROM inputs WHERE id = ?", [abandoned])?;
            }
        }
        let used = "(SELECT proof FROM problems WHERE proof NOT NULL)";
        database.execute(&format!("DELETE FROM unused_proofs WHERE proof IN {used}"), [])?;
        let expired = "(SELECT proof FROM unused_proofs WHERE run < ? AND since < unixepoch() - ?)";
        for (table, column) in
            [("proofs", "id"), ("refutations", "proof"), ("unused_proofs", "proof")]
        {
            let statement = format!("DELETE FROM {table} WHERE {column} IN {expired}");
            database.execute(&statement, (oldest_kept, KEPT_SECONDS))?;
        }
        let statement = format!(
            "INSERT OR IGNORE INTO unused_proofs SELECT id, ?, unixepoch() FROM proofs WHERE id NOT IN {used}"
        );
        database.execute(&statement, [number])
    }
}

/// Whether there is certainly no such file. One that cannot be reached may still be there.
pub(crate) fn is_gone(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

/// The number of the input at `path`. A new input gets a new number.
fn find_input(
    database: &Database,
    theory: &Theory,
    path: &Path,
    is_library: bool,
    last: Option<&Summary>,
) -> Result<i64> {
    let mut inputs = KnownInput::all(database)?;
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let is_here = |it: &&KnownInput| {
        it.is_library == is_library && it.path.canonicalize().is_ok_and(|it| it == real)
    };
    if let Some(known) = inputs.iter().find(is_here) {
        return Ok(known.id);
    }
    let fresh = inputs.iter().map(|it| it.id).max().unwrap_or(0) + 1;
    let of_folder = last.map(|summary| input_of(database, summary)).transpose()?.flatten();
    inputs.sort_by_key(|it| Some(it.id) != of_folder);
    for known in inputs {
        let resembles = || known.resembles(database, theory, is_library);
        let is_of_folder = Some(known.id) == of_folder && known.is_library == is_library;
        if is_gone(&known.path) {
            if is_of_folder || known.path == Path::new("") || resembles()? {
                return Ok(known.id);
            }
        } else if is_of_folder && resembles()? {
            // Both versions exist and may go separate ways, so each gets results of its own.
            for (table, columns) in TABLES {
                let copy =
                    format!("INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE input = ?");
                database.execute(&copy, (fresh, known.id))?;
            }
            break;
        }
    }
    Ok(fresh)
}
