//! Proofs by real provers, forged ones, stored ones and proof files.

mod audited;
mod forged;
mod real;
mod reduced;
mod stored;

use std::io::Write;
use std::process::{Command, Stdio};

use premisa_proof::{Rejection, Status, Translation, Verdict, audit, check};
use premisa_tptp::{ContentHash, FormulaId, ProblemId, Theory};

const E: &[&str] =
    &["eprover", "--auto", "--tstp-format", "--silent", "--proof-object", "--cpu-limit=10"];

/// One problem, in a theory of its own.
struct Task {
    theory: Theory,
    problem: ProblemId,
}

impl Task {
    fn new(text: &str) -> Self {
        let mut theory = Theory::new();
        let problem = theory.load_query("it's.p".as_ref(), text.as_bytes()).unwrap();
        Self { theory, problem }
    }

    fn premises(&self) -> Vec<FormulaId> {
        self.theory.allowed(self.problem).ones().map(FormulaId::from_index).collect()
    }

    /// What a prover gets.
    fn translation(&self) -> String {
        let (theory, premises) = (&self.theory, self.premises());
        let formula = |&unit: &_| theory.unit(unit).formula;
        let all = premises.iter().copied().chain(theory.goals(self.problem).iter().map(formula));
        let declarations = theory.declarations(self.problem, all);
        let mut translation = Translation::default();
        let units = declarations.iter().map(formula).chain(premises);
        let text: String = units.map(|it| translation.premise(theory, it).to_string()).collect();
        text + &translation.goal(theory, self.problem)
    }

    /// The output of a prover, if it is installed.
    fn output_of(&self, command: &[&str]) -> Option<String> {
        run(command, &self.translation())
    }

    fn check(&self, proof: &str) -> Result<Verdict, Rejection> {
        check(&self.theory, self.problem, &self.premises(), proof, &[])
    }

    fn check_output(&self, output: &str) -> Verdict {
        let answers: Vec<_> = output
            .lines()
            .filter_map(|line| Some(line.split_once("SZS answers ")?.1.into()))
            .collect();
        check(&self.theory, self.problem, &self.premises(), block(output), &answers)
            .unwrap_or_else(|rejection| panic!("{rejection}\n{output}"))
    }

    fn proved_by_e(&self) -> Verdict {
        self.check_output(&self.output_of(E).expect("the tests need E"))
    }

    fn render(&self, verdict: &Verdict) -> String {
        verdict.render(&self.theory, self.problem)
    }

    fn find(&self, hash: ContentHash) -> Option<FormulaId> {
        self.theory.formulas().find(|&formula| self.theory.content_hash(formula) == hash)
    }

    fn audit(&self, text: &str) -> Result<Status, Rejection> {
        Ok(audit(&self.theory, self.problem, text, |hash| self.find(hash))?.status)
    }

    /// The names of a verdict's premises, sorted.
    fn names(&self, verdict: &Verdict) -> String {
        let mut names: Vec<_> =
            verdict.premise_units().iter().map(|&it| self.theory.name(it)).collect();
        names.sort_unstable();
        names.join(" ")
    }
}

fn run(command: &[&str], problem: &str) -> Option<String> {
    let mut prover = Command::new(command[0]);
    let prover = prover.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut prover = prover.spawn().ok()?;
    prover.stdin.take()?.write_all(problem.as_bytes()).unwrap();
    Some(String::from_utf8(prover.wait_with_output().unwrap().stdout).unwrap())
}

/// The lines between `SZS output start` and `end`.
fn block(output: &str) -> &str {
    let (_, rest) =
        output.split_once("SZS output start").unwrap_or_else(|| panic!("no proof in\n{output}"));
    let rest = &rest[rest.find('\n').unwrap()..rest.find("SZS output end").unwrap()];
    &rest[..rest.rfind('\n').unwrap()]
}
