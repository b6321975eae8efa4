-- A store of format 1, from a run with an added prover that dropped the goal's negation.
PRAGMA application_id = 1347571027;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (id INTEGER PRIMARY KEY, summary TEXT);
INSERT INTO runs VALUES(1,'{"version":"0.1.0","run":1,"time":"2027-01-05T18:44:59Z","directory":"/project","folder":"/project/out","problems":2,"proved":2,"statuses":{"Theorem":2},"new":2,"repaired":0,"lost":0,"removed":0,"open":0,"resting_on_open":0,"suspect":0,"clashes":[],"seed":0,"provers":[["mock","# Auto-Mode selected heuristic G_E___208_C18_F1_SE_CS_SP_PS_S5PRR_RG_S04AN"]],"cpu_seconds":0.043342696,"own_cpu_seconds":0.017940696,"wall_seconds":0.451727819,"attempts":5,"stop_reason":"done","input":{"goals":null,"inputs":["p"],"library":null,"only":[],"problems":null,"proofs":[]}}');
CREATE TABLE proofs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        goal BLOB NOT NULL,
        fallen_in INTEGER,
        origin TEXT NOT NULL,
        verdict BLOB NOT NULL
    );
INSERT INTO proofs VALUES(1,X'f8cd51e4565b5ecd99f91f0eeea9c24b',NULL,'{"run":1,"first":{"prover":"mock","strategy":"mock-automatic","ranker":"default","count":1,"cpu_ms":3,"elapsed_cpu_s":0.036920307},"prover":"mock","strategy":"mock-automatic"}',X'f8cd51e4565b5ecd99f91f0eeea9c24b01a8c3f2649a58632d7dd647c11e85a1eb0001af1349b9f5f9a1a6a0404dea36dcc94900009601666f662801312c206e6567617465645f636f6e6a6563747572652c207e702863292c20696e666572656e6365286e65676174652c205b73746174757328637468295d2c205b0231025d29292e0a666f662801322c20706c61696e2c202466616c73652c20696e666572656e6365287265736f6c7574696f6e2c205b7374617475732874686d295d2c205b0230022c2001315d29292e0a');
INSERT INTO proofs VALUES(2,X'958ee6c25377566403a8782f2af99860',NULL,'{"run":1,"first":{"prover":"mock","strategy":"mock-automatic","ranker":"default","count":1,"cpu_ms":3,"elapsed_cpu_s":0.04037729},"prover":"mock","strategy":"mock-automatic"}',X'958ee6c25377566403a8782f2af9986001a8c3f2649a58632d7dd647c11e85a1eb0001af1349b9f5f9a1a6a0404dea36dcc94900009601666f662801312c206e6567617465645f636f6e6a6563747572652c207e702863292c20696e666572656e6365286e65676174652c205b73746174757328637468295d2c205b0231025d29292e0a666f662801322c20706c61696e2c202466616c73652c20696e666572656e6365287265736f6c7574696f6e2c205b7374617475732874686d295d2c205b0230022c2001315d29292e0a');
CREATE TABLE problems (
        key TEXT PRIMARY KEY,
        identity BLOB NOT NULL,
        run INTEGER NOT NULL,
        position INTEGER NOT NULL,
        proof INTEGER,
        record TEXT NOT NULL,
        statement TEXT
    );
INSERT INTO problems VALUES('p/n.p',X'595caa4458ea81a1ea23c859fd3aa368',1,0,1,'{"result":{"problem":"p/n.p","status":"Theorem","premises":["a"],"proof":"proofs/n.tstp","prover":"mock","strategy":"mock-automatic","change":"new"},"origin":{"run":1,"first":{"prover":"mock","strategy":"mock-automatic","ranker":"default","count":1,"cpu_ms":3,"elapsed_cpu_s":0.036920307},"prover":"mock","strategy":"mock-automatic"},"learned_goal":"g","former_premises":null,"best_premises":[]}','~ p(c)');
INSERT INTO problems VALUES('p/true.p',X'57edb61b8e9aeefce32a10a10f52b587',1,1,2,'{"result":{"problem":"p/true.p","status":"Theorem","premises":["a"],"proof":"proofs/true.tstp","prover":"mock","strategy":"mock-automatic","change":"new"},"origin":{"run":1,"first":{"prover":"mock","strategy":"mock-automatic","ranker":"default","count":1,"cpu_ms":3,"elapsed_cpu_s":0.04037729},"prover":"mock","strategy":"mock-automatic"},"learned_goal":"g","former_premises":null,"best_premises":[]}','p(c)');
CREATE TABLE attempts (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, records BLOB NOT NULL);
CREATE TABLE blobs (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('proofs',2);
CREATE INDEX proofs_by_goal ON proofs (goal);
CREATE INDEX fallen_proofs ON proofs (fallen_in) WHERE fallen_in IS NOT NULL;
COMMIT;
