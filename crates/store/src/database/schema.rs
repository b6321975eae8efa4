//! The format of a store, and how older ones are brought up to it.

use super::Database;
use crate::error::{Result, StoreError};

/// "PRMS", in the header of every store.
const APPLICATION_ID: u32 = 0x5052_4D53;

/// Script n turns format n into format n + 1, and an empty file has format 0. Only ever append to this.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql"), include_str!("format-2.sql")];

/// The format that this premisa writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

impl Database {
    /// The store's format, if this premisa can use it. Writes nothing.
    pub fn format(&self) -> Result<u32> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let (application, found, tables): (i64, i64, u32) =
            self.call(|it| it.query_row(query, [], |row| row.try_into()))?;
        match u32::try_from(found) {
            Ok(0) if tables == 0 => Ok(0),
            Ok(found @ 1..=FORMAT_VERSION) if application == i64::from(APPLICATION_ID) => Ok(found),
            Ok(found @ 1..) if application == i64::from(APPLICATION_ID) => {
                Err(StoreError::Newer { path: self.path.clone(), found })
            }
            _ => Err(self.damaged("it is another program's database")),
        }
    }

    /// Brings the store to today's format.
    pub(super) fn migrate(&self) -> Result<()> {
        let scripts = &MIGRATIONS[self.format()? as usize..];
        if scripts.is_empty() {
            return Ok(());
        }
        self.call(|connection| {
            scripts.iter().try_for_each(|script| connection.execute_batch(script))?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", FORMAT_VERSION)
        })
    }
}
