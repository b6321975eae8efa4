-- Turns format 1 into format 2, which keeps several inputs apart and ages proofs by the calendar.

-- A library, or the problem files of one working directory. An empty path is unknown.
CREATE TABLE inputs (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    is_library INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    last_used INTEGER NOT NULL
);
CREATE TEMP TABLE sources AS
    SELECT id AS run, library NOT NULL AS is_library,
           CASE WHEN library LIKE '/%' THEN library ELSE directory || ifnull('/' || library, '') END AS path
    FROM (SELECT id, ifnull(summary ->> '$.directory', '') AS directory, summary ->> '$.input.library' AS library
          FROM runs WHERE summary NOT NULL);
INSERT INTO inputs SELECT max(run), path, is_library, max(run), unixepoch() FROM sources GROUP BY path, is_library;
INSERT INTO inputs SELECT id, '', 0, id, unixepoch() FROM runs WHERE NOT EXISTS (SELECT 1 FROM sources) LIMIT 1;

ALTER TABLE runs ADD input INTEGER;
ALTER TABLE runs ADD has_searched INTEGER NOT NULL DEFAULT 0;
-- The store format of the premisa that made the run.
ALTER TABLE runs ADD format INTEGER NOT NULL DEFAULT 1;
UPDATE runs SET
    input = ifnull(
        (SELECT inputs.id FROM sources JOIN inputs USING (path, is_library) WHERE sources.run = runs.id),
        (SELECT max(id) FROM inputs)),
    has_searched = ifnull(summary ->> '$.attempts' > 0, 0);
DROP TABLE sources;

ALTER TABLE problems RENAME TO old_problems;
CREATE TABLE problems (
    input INTEGER NOT NULL,
    key TEXT NOT NULL,
    identity BLOB NOT NULL,
    run INTEGER NOT NULL,
    position INTEGER NOT NULL,
    proof INTEGER,
    record TEXT NOT NULL,
    statement TEXT,
    PRIMARY KEY (input, key)
);
-- The theorems that had left the library by then fail no `--fail-on-lost`.
INSERT INTO problems
    SELECT coalesce((SELECT input FROM runs WHERE id = run), (SELECT max(id) FROM inputs), 1),
           key, identity, run, position, proof,
           iif(record ->> '$.is_gone', json_set(record, '$.is_loss_accepted', json('true')), record), statement
    FROM old_problems;
DROP TABLE old_problems;

-- The file that each problem's proof was last given in an output folder.
CREATE TABLE proof_files (
    input INTEGER NOT NULL,
    key TEXT NOT NULL,
    file TEXT NOT NULL,
    PRIMARY KEY (input, key)
) WITHOUT ROWID;
INSERT INTO proof_files
    SELECT input, key, record ->> '$.result.proof' AS file FROM problems WHERE file NOT NULL;

-- Proofs that no problem refers to, with the run and the time at which that was first seen.
CREATE TABLE unused_proofs (proof INTEGER PRIMARY KEY, run INTEGER NOT NULL, since INTEGER NOT NULL);
INSERT INTO unused_proofs
    SELECT id, fallen_in, unixepoch() FROM proofs
    WHERE fallen_in NOT NULL AND id NOT IN (SELECT proof FROM problems WHERE proof NOT NULL);
DROP INDEX fallen_proofs;
ALTER TABLE proofs DROP fallen_in;

-- Proofs that `premisa verify` has shown to be wrong.
CREATE TABLE refutations (proof INTEGER PRIMARY KEY, refutation TEXT NOT NULL);

-- Values that are read and written whole. Those of input 0 belong to all inputs.
CREATE TABLE state (input INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (input, name));
WITH names (old, new, is_shared) AS (VALUES
    ('prior', 'posterior', 1),
    ('tuning', 'tuning', 1),
    ('ledger/clashes', 'inconsistent sets of format 1', 1),
    ('ledger/ages', 'ages', 0),
    ('ledger/unchecked', 'unchecked', 0))
INSERT INTO state
    SELECT iif(is_shared, 0, (SELECT ifnull(max(id), 1) FROM inputs)), new, iif(old = 'tuning', x'01', bytes)
    FROM blobs JOIN names ON name = old;
DROP TABLE blobs;
