//! Keeps premisa's verdicts and attempts in SQLite.
