//! The SQLite file behind a store: opening it, transactions, and the encoding of records.
//!
//! It uses a rollback journal, since a write-ahead log needs shared memory and so does not work across hosts. With a
//! journal a reader holds up the writer's commits, so readers keep their transactions short or work on a copy.

mod attempt_log;
mod schema;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

pub use self::attempt_log::{AttemptRecord, Ending};
pub(crate) use self::attempt_log::{LoggedAttempt, Tag, tag};
pub use self::schema::FORMAT_VERSION;
use crate::error::{Result, StoreError};

/// A hash of content.
pub type Hash = [u8; 16];

/// How long one process waits for another's transaction.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Database {
    connection: Connection,
    /// The user's file, also when the connection is to a copy.
    path: PathBuf,
    /// Stores of format 1 have a write-ahead log, which is given up after the first commit.
    has_log: bool,
    _copied_files: Option<TempDir>,
}

impl Database {
    /// Opens a store to write it, and begins a transaction in which it is brought to today's format. The file stays as
    /// it is until [`Database::commit`], so a store that turns out to be damaged is left untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let mut database = Self::connect(path, path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // Otherwise even closing a refused store would copy its log into it.
        database.call(|it| it.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))?;
        database.format()?;
        let health: String = database.value("PRAGMA quick_check(1)", [])?;
        if health != "ok" {
            return Err(database.damaged(health.lines().last().unwrap_or_default()));
        }
        database.call(|it| it.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false))?;
        database.call(|it| it.execute_batch("PRAGMA synchronous = EXTRA"))?;
        database.has_log = database.value::<String>("PRAGMA journal_mode", [])? == "wal";
        database.begin()?;
        database.migrate()?;
        Ok(database)
    }

    /// Opens a store for a few short reads, with no change to it or to its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let database = Self::connect_to_read(path)?;
        match database.format()? {
            0 => Err(StoreError::unavailable(path, "it is empty")),
            FORMAT_VERSION => Ok(database),
            _ => database.into_copy(),
        }
    }

    /// A private copy of a store as it is at this moment, in today's format.
    pub fn copy(path: &Path) -> Result<Self> {
        Self::connect_to_read(path)?.into_copy()
    }

    /// The format that the store has on disk.
    pub fn stored_format(path: &Path) -> Result<u32> {
        Self::connect_to_read(path)?.format()
    }

    fn into_copy(self) -> Result<Self> {
        // SQLite takes the empty name for a temporary file, which it removes itself.
        let mut connection = self.call(|_| Connection::open(""))?;
        if self.call(|source| Backup::new(source, &mut connection)?.step(-1))? != StepResult::Done {
            return Err(StoreError::unavailable(&self.path, "another process keeps it locked"));
        }
        let copy = Self { connection, path: self.path, has_log: false, _copied_files: None };
        copy.migrate()?;
        Ok(copy)
    }

    /// SQLite itself must write to read a store that has a write-ahead log and is not in use, or whose writer was
    /// killed during a commit. It gets copies of the files then.
    fn connect_to_read(path: &Path) -> Result<Self> {
        let fault = |error| StoreError::unavailable(path, error);
        let real = path.canonicalize().map_err(fault)?;
        let beside = |file: &Path, ending| {
            let mut name = file.as_os_str().to_owned();
            name.push(ending);
            PathBuf::from(name)
        };
        if !uses_log(&real) || beside(&real, "-shm").exists() {
            let database = Self::connect(path, &real, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            if !matches!(database.format(), Err(StoreError::Unavailable { .. })) {
                return Ok(database);
            }
        }
        let folder = TempDir::new().map_err(fault)?;
        let copy = folder.path().join("store");
        for ending in ["-journal", "-wal", ""] {
            if let Ok(mut source) = fs::File::open(beside(&real, ending)) {
                let mut target = fs::File::create(beside(&copy, ending)).map_err(fault)?;
                std::io::copy(&mut source, &mut target).map_err(fault)?;
            }
        }
        let database = Self::connect(path, &copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        Ok(Self { _copied_files: Some(folder), ..database })
    }

    fn connect(path: &Path, file: &Path, flags: OpenFlags) -> Result<Self> {
        // SQLite gives relative names such as `:memory:` and `file:x` a meaning of their own.
        let file = Path::new(".").join(file);
        let connection = Connection::open_with_flags(file, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .and_then(|connection| connection.busy_timeout(PATIENCE).map(|()| connection))
            .map_err(|error| StoreError::of_sqlite(path, error))?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Self { connection, path: path.to_owned(), has_log: false, _copied_files: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The error for a record of this store that makes no sense.
    pub fn damaged(&self, cause: impl ToString) -> StoreError {
        StoreError::damaged(&self.path, cause)
    }

    fn call<T>(&self, call: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        call(&self.connection).map_err(|error| StoreError::of_sqlite(&self.path, error))
    }

    pub fn execute(&self, statement: &str, parameters: impl Params) -> Result<()> {
        self.call(|it| it.prepare_cached(statement)?.execute(parameters)).map(drop)
    }

    /// The rows of a query, as tuples.
    pub fn rows<T>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        self.call(|it| {
            it.prepare_cached(query)?.query_map(parameters, |row| row.try_into())?.collect()
        })
    }

    /// The values of a query for one column.
    pub fn column<T: rusqlite::types::FromSql>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<Vec<T>> {
        Ok(self.rows::<(T,)>(query, parameters)?.into_iter().map(|(value,)| value).collect())
    }

    /// The result of a query that always gives one value.
    pub fn value<T: rusqlite::types::FromSql>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<T> {
        self.call(|it| it.query_row(query, parameters, |row| row.get(0)))
    }

    /// Makes several queries see the store at one moment.
    pub fn at_one_moment<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.connection.unchecked_transaction();
        read()
    }

    /// Begins a transaction for writing, unless one is open.
    pub fn begin(&self) -> Result<()> {
        match self.connection.is_autocommit() {
            true => self.call(|it| it.execute_batch("BEGIN IMMEDIATE")),
            false => Ok(()),
        }
    }

    /// Ends the transaction. Its changes are on the disk when this returns.
    pub fn commit(&mut self) -> Result<()> {
        self.call(|it| it.execute_batch("COMMIT"))?;
        if self.has_log {
            // This fails while another process has the store open, and is then tried at the next commit.
            let mode = self.value::<String>("PRAGMA journal_mode = DELETE", []);
            self.has_log = !mode.is_ok_and(|mode| mode == "delete");
        }
        Ok(())
    }

    pub fn decode_json<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        serde_json::from_str(text).map_err(|error| self.damaged(error))
    }

    pub fn decode_bytes<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        postcard::from_bytes(bytes).map_err(|error| self.damaged(error))
    }

    /// A value that is kept whole under a name, for one input or for [`ALL_INPUTS`].
    pub fn state(&self, input: i64, name: &str) -> Result<Option<Vec<u8>>> {
        let query = "SELECT bytes FROM state WHERE input = ? AND name = ?";
        Ok(self.column(query, (input, name))?.pop())
    }

    /// A list that is kept in that way. A missing one is empty.
    pub fn list<T: DeserializeOwned>(&self, input: i64, name: &str) -> Result<Vec<T>> {
        self.state(input, name)?.map_or(Ok(Vec::new()), |bytes| self.decode_bytes(&bytes))
    }

    pub fn set_state(&self, input: i64, name: &str, bytes: &[u8]) -> Result<()> {
        let statement = "INSERT INTO state VALUES (?1, ?2, ?3)
                         ON CONFLICT DO UPDATE SET bytes = ?3 WHERE bytes != ?3";
        self.execute(statement, (input, name, bytes))
    }
}

/// Stands for the input of state that all inputs of a store share.
pub(crate) const ALL_INPUTS: i64 = 0;

/// Whether the file's header says that it has a write-ahead log.
fn uses_log(path: &Path) -> bool {
    let mut header = [0; 20];
    let read = |mut file: fs::File| std::io::Read::read_exact(&mut file, &mut header);
    fs::File::open(path).and_then(read).is_ok() && header[18] == 2
}

pub(crate) fn to_json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records have only text for keys and paths")
}

pub(crate) fn to_bytes(record: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(record).expect("plain data serialises")
}
