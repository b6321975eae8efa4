-- Makes a store of format 1 from an empty file.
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
