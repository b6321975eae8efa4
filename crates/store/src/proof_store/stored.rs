//! One proof or disproof, as the database has it.

use premisa_proof::{StoredVerdict, Verdict, goal_hash};
use premisa_tptp::{ContentHash, ProblemId, Theory};

use crate::database::{Database, Hash, to_bytes, to_json};
use crate::error::Result;
use crate::formula_index::FormulaIndex;
use crate::records::Origin;
use crate::refutation::Refutation;

const SELECT: &str = "SELECT id, goal, origin, verdict, refutation, since NOT NULL FROM proofs
                      LEFT JOIN refutations ON refutations.proof = id
                      LEFT JOIN unused_proofs ON unused_proofs.proof = id";
type Row = (i64, Hash, String, Vec<u8>, Option<String>, bool);

pub(crate) struct StoredProof {
    /// Never used for another proof.
    pub id: i64,
    pub goal: ContentHash,
    pub origin: Origin,
    pub verdict: StoredVerdict,
    pub refutation: Option<Refutation>,
    /// Whether no problem refers to it, so that it will expire.
    pub is_unused: bool,
}

impl StoredProof {
    pub fn new(
        id: i64,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
        origin: Origin,
    ) -> Self {
        let (goal, verdict) = (goal_hash(theory, problem), verdict.to_stored(theory, problem));
        Self { id, goal, origin, verdict, refutation: None, is_unused: false }
    }

    /// The proof with this number, unless it has expired.
    pub fn read(database: &Database, id: i64) -> Result<Option<Self>> {
        let row = database.rows(&format!("{SELECT} WHERE id = ?"), [id])?.pop();
        row.map(|row| Self::decode(database, row)).transpose()
    }

    /// The latest proofs of a goal, and before them all that have been refuted.
    pub fn of_goal(database: &Database, goal: ContentHash, latest: usize) -> Result<Vec<Self>> {
        let refuted = format!("{SELECT} WHERE goal = ? AND id IN (SELECT proof FROM refutations)");
        let others =
            format!("{SELECT} WHERE goal = ? AND refutation IS NULL ORDER BY id DESC LIMIT ?");
        let mut rows = database.rows(&refuted, [goal.0])?;
        rows.extend(database.rows::<Row>(&others, (goal.0, latest))?);
        rows.into_iter().map(|row| Self::decode(database, row)).collect()
    }

    fn decode(
        database: &Database,
        (id, goal, origin, verdict, refutation, is_unused): Row,
    ) -> Result<Self> {
        Ok(Self {
            id,
            goal: ContentHash(goal),
            origin: database.decode_json(&origin)?,
            verdict: database.decode_bytes(&verdict)?,
            refutation: refutation.map(|it| database.decode_json(&it)).transpose()?,
            is_unused,
        })
    }

    pub fn write(&self, database: &Database) -> Result<()> {
        let row = (self.id, self.goal.0, to_json(&self.origin), to_bytes(&self.verdict));
        database.execute("REPLACE INTO proofs VALUES (?, ?, ?, ?)", row)
    }

    /// The verdict for one of today's problems, if the proof holds for it.
    pub fn bind(
        &self,
        theory: &Theory,
        problem: ProblemId,
        formulas: &mut FormulaIndex,
    ) -> Option<Verdict> {
        self.refutation
            .is_none()
            .then(|| self.verdict.bind(theory, problem, formulas.finder(theory)))?
    }

    /// Why the proof is wrong, if it is. One that only does not fit today's input has no fault.
    pub fn fault(
        &self,
        _theory: &Theory,
        _problem: ProblemId,
        _formulas: &mut FormulaIndex,
    ) -> Option<String> {
        self.refutation.as_ref().map(|it| it.cause.clone())
    }
}
