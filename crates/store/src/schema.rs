//! The format of a store, and how older ones are brought up to it.

use std::path::Path;

use rusqlite::Connection;

use crate::error::StoreError;

/// "PRMS", in the header of every store.
const APPLICATION_ID: u32 = 0x5052_4D53;

/// Script n turns format n into format n + 1, and an empty file has format 0. Only ever append to this.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE runs (id INTEGER PRIMARY KEY, summary TEXT);
    CREATE TABLE proofs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        goal BLOB NOT NULL,
        fallen_in INTEGER,
        origin TEXT NOT NULL,
        verdict BLOB NOT NULL
    );
    CREATE INDEX proofs_by_goal ON proofs (goal);
    CREATE INDEX fallen_proofs ON proofs (fallen_in) WHERE fallen_in IS NOT NULL;
    CREATE TABLE problems (
        key TEXT PRIMARY KEY,
        identity BLOB NOT NULL,
        run INTEGER NOT NULL,
        position INTEGER NOT NULL,
        proof INTEGER,
        record TEXT NOT NULL,
        statement TEXT
    );
    CREATE TABLE attempts (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, records BLOB NOT NULL);
    CREATE TABLE blobs (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
"];

/// The format that this premisa writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

/// The format of a store that this premisa can use. Writes nothing.
pub(crate) fn format_of(connection: &Connection, path: &Path) -> Result<u32, StoreError> {
    let (application, found, tables): (i64, i64, u32) = connection
        .query_row(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
            [],
            |row| row.try_into(),
        )
        .map_err(|error| StoreError::of_sqlite(path, error))?;
    match u32::try_from(found) {
        Ok(0) if tables == 0 => Ok(0),
        Ok(found @ 1..) if application == APPLICATION_ID.into() => match found <= FORMAT_VERSION {
            true => Ok(found),
            false => Err(StoreError::Newer { path: path.to_owned(), found }),
        },
        _ => Err(StoreError::damaged(path, "it is another program's database")),
    }
}

/// Brings a store from format `from` to today's, wholly or not at all.
pub(crate) fn migrate(connection: &mut Connection, from: u32) -> rusqlite::Result<()> {
    if from == FORMAT_VERSION {
        return Ok(());
    }
    let transaction = connection.transaction()?;
    MIGRATIONS[from as usize..].iter().try_for_each(|script| transaction.execute_batch(script))?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    transaction.commit()
}
