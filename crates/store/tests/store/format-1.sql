-- A store as format 1 wrote it.
PRAGMA application_id = 1347571027;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE attempts (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, records BLOB NOT NULL);
INSERT INTO "attempts" VALUES(1,1,X'02036B6E6E05706C61696E01015F18ED1B245CEF3101010101010101010101010101010101002001320903');
CREATE TABLE blobs (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
INSERT INTO "blobs" VALUES('policy',X'010203');
INSERT INTO "blobs" VALUES('ledger/ages',X'071256D65F1ECF5A4F43B39D482B75BF5F011B579C23E0D8A9E02CD1E635F423E3540122FDD4B46B27024E26E3271D7CC50554012D5496A75ACC87BE7B4A7642A061E4BA0190AE776BC6CC5F22AA02B2CAA4DDD32A019C74B602271D6097AA08BF07DA78848D01C90A38EDB188A99D5B8D216EE568A9ED01');
INSERT INTO "blobs" VALUES('ledger/clashes',X'01029C74B602271D6097AA08BF07DA78848D2D5496A75ACC87BE7B4A7642A061E4BA');
CREATE TABLE problems (
        key TEXT PRIMARY KEY,
        identity BLOB NOT NULL,
        run INTEGER NOT NULL,
        position INTEGER NOT NULL,
        proof INTEGER,
        record TEXT NOT NULL,
        statement TEXT
    );
INSERT INTO "problems" VALUES('q',X'FEAC20156D6E941A3FACE3BE5847BEE4',1,0,1,'{"result":{"problem":"q","status":"Theorem","premises":["a","b"],"proof":"proofs/q.tstp","prover":"e","strategy":"plain","change":"new"},"origin":{"run":1,"first":{"prover":"e","strategy":"plain","ranker":"","count":0,"cpu_ms":0,"elapsed_cpu_s":0.0},"prover":"e","strategy":"plain"},"learned_goal":"q","former_premises":null,"best_premises":[]}','q');
INSERT INTO "problems" VALUES('r',X'FFA1FDF93B6349F8EBDB44835F40B050',1,1,2,'{"result":{"problem":"r","status":"Theorem","premises":["c","q"],"proof":"proofs/r.tstp","prover":"e","strategy":"plain","change":"new"},"origin":{"run":1,"first":{"prover":"e","strategy":"plain","ranker":"","count":0,"cpu_ms":0,"elapsed_cpu_s":0.0},"prover":"e","strategy":"plain"},"learned_goal":"r","former_premises":null,"best_premises":[]}','r');
INSERT INTO "problems" VALUES('s',X'5F18ED1B245CEF3192B8AB7F39716600',1,2,NULL,'{"result":{"problem":"s","status":"Timeout","premises":[],"proof":null},"origin":null,"learned_goal":null,"former_premises":null,"best_premises":[]}','s');
CREATE TABLE proofs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        goal BLOB NOT NULL,
        fallen_in INTEGER,
        origin TEXT NOT NULL,
        verdict BLOB NOT NULL
    );
INSERT INTO "proofs" VALUES(1,X'FEAC20156D6E941A3FACE3BE5847BEE4',NULL,'{"run":1,"first":{"prover":"e","strategy":"plain","ranker":"","count":0,"cpu_ms":0,"elapsed_cpu_s":0.0},"prover":"e","strategy":"plain"}',X'FEAC20156D6E941A3FACE3BE5847BEE402C90A38EDB188A99D5B8D216EE568A9ED90AE776BC6CC5F22AA02B2CAA4DDD32A0001AF1349B9F5F9A1A6A0404DEA36DCC949000039636E662801312C20706C61696E2C202466616C73652C20696E666572656E636528616C6C2C5B5D2C5B0230022C0231022C0232025D29292E0A');
INSERT INTO "proofs" VALUES(2,X'FFA1FDF93B6349F8EBDB44835F40B050',NULL,'{"run":1,"first":{"prover":"e","strategy":"plain","ranker":"","count":0,"cpu_ms":0,"elapsed_cpu_s":0.0},"prover":"e","strategy":"plain"}',X'FFA1FDF93B6349F8EBDB44835F40B050029C74B602271D6097AA08BF07DA78848D1256D65F1ECF5A4F43B39D482B75BF5F0001AF1349B9F5F9A1A6A0404DEA36DCC949000039636E662801312C20706C61696E2C202466616C73652C20696E666572656E636528616C6C2C5B5D2C5B0231022C0230022C0232025D29292E0A');
CREATE TABLE runs (id INTEGER PRIMARY KEY, summary TEXT);
INSERT INTO "runs" VALUES(1,'{"version":"0.1.0","run":1,"time":"2027-01-02T05:02:08Z","directory":"/project","problems":3,"proved":2,"statuses":{"Theorem":2,"Timeout":1},"new":2,"repaired":0,"lost":0,"open":1,"resting_on_open":0,"suspect":0,"clashes":[{"premises":["c","d"],"newest":"d"}],"seed":0,"provers":[["e","2.6"]],"cpu_seconds":0.0,"own_cpu_seconds":0.0,"wall_seconds":0.0,"attempts":0,"stop_reason":"done","input":null}');
CREATE INDEX proofs_by_goal ON proofs (goal);
CREATE INDEX fallen_proofs ON proofs (fallen_in) WHERE fallen_in IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('proofs',2);
COMMIT;
