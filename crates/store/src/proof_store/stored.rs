//! One proof or disproof, as the database has it.

use premisa_checker::{Options, Outcome, check, citable_units};
use premisa_proof::{StoredVerdict, Verdict, goal_hash};
use premisa_tptp::{ContentHash, FormulaId, Head, Operator, ProblemId, Term, Theory};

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
        let find = formulas.finder(theory);
        self.objection(theory, problem, find)
            .is_none()
            .then(|| self.verdict.bind(theory, problem, find))?
    }

    /// Why the proof is wrong or cannot be trusted, if that is so. One that only does not fit today's input has no fault.
    pub fn fault(
        &self,
        theory: &Theory,
        problem: ProblemId,
        formulas: &mut FormulaIndex,
    ) -> Option<String> {
        let find = formulas.finder(theory);
        let rejection =
            || self.verdict.recheck(theory, problem, find).err().map(|it| it.to_string());
        self.objection(theory, problem, find).or_else(rejection)
    }

    /// What speaks against the proof apart from its own content.
    fn objection(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Option<String> {
        let has_let = || {
            let premises = self.verdict.premises().iter().filter_map(|&it| find(it));
            let is_let = |it: Term<'_>| it.head() == Head::Operator(Operator::Assign);
            premises
                .chain(theory.goal_formulas(problem))
                .any(|it| theory.term(it).subterms().any(is_let))
        };
        self.refutation
            .as_ref()
            .map(|it| it.cause.clone())
            .or_else(|| self.doubt(has_let).map(Into::into))
            .or_else(|| self.false_step(theory, problem, find))
    }

    /// Format 1 kept our formula in place of a leaf that the prover had altered, so only the next step shows that.
    /// E and Vampire alter none, and their many proofs are left for the background checks of a run.
    fn false_step(
        &self,
        theory: &Theory,
        problem: ProblemId,
        find: impl Fn(ContentHash) -> Option<FormulaId>,
    ) -> Option<String> {
        let is_added = !["e", "e-ho", "vampire"].contains(&self.origin.prover.as_str());
        (is_added && self.verdict.is_suspect() && self.verdict.is_proof()).then_some(())?;
        let verdict = self.verdict.bind(theory, problem, find)?;
        let units = &citable_units(theory, problem, verdict.premise_units(), false);
        let text = verdict.render(theory, problem);
        match check(premisa_checker::Problem { theory, units }, &text, Options::default()) {
            Outcome::False(flaw) => {
                Some(format!("its step {} is false: {}", flaw.step, flaw.reason))
            }
            _ => None,
        }
    }

    /// Why a proof from a store of format 1 must be found again, if the way in which it was found could give a false one.
    pub fn doubt(&self, has_let: impl Fn() -> bool) -> Option<&'static str> {
        let Origin { prover, strategy, .. } = &self.origin;
        if !self.verdict.is_suspect() || !self.verdict.is_proof() {
            None
        } else if self.verdict.is_foreign() {
            Some(
                "it was only the word of a prover without TSTP output, which an earlier premisa did not cross-check",
            )
        } else if strategy.ends_with("vampire-choice") {
            Some("it was found by the strategy vampire-choice, which was unsound")
        } else if (prover.contains("vampire") || strategy.contains("vampire")) && has_let() {
            Some("it has a $let, which some of Vampire's strategies misread")
        } else {
            None
        }
    }
}
