//! Proofs by real provers, forged ones, stored ones and proof files.

mod audited;
mod forged;
mod real;
mod reduced;
mod stored;

use std::io::Write;
use std::process::{Command, Stdio};

use premisa_proof::{Rejection, Status, Translation, Verdict, audit, check};
use premisa_tptp::{ContentHash, Corpus, FormulaId, ProblemId};

const E: &[&str] =
    &["eprover", "--auto", "--tstp-format", "--silent", "--proof-object", "--cpu-limit=10"];

/// One problem, in a corpus of its own.
struct Task {
    corpus: Corpus,
    problem: ProblemId,
}

impl Task {
    fn new(text: &str) -> Self {
        let mut corpus = Corpus::new();
        let problem = corpus.load_query("it's.p".as_ref(), text.as_bytes()).unwrap();
        Self { corpus, problem }
    }

    fn premises(&self) -> Vec<FormulaId> {
        self.corpus.allowed(self.problem).ones().map(FormulaId::from_index).collect()
    }

    /// What a prover gets.
    fn translation(&self) -> String {
        let (corpus, premises) = (&self.corpus, self.premises());
        let formula = |&unit: &_| corpus.unit(unit).formula;
        let all = premises.iter().copied().chain(corpus.goals(self.problem).iter().map(formula));
        let declarations = corpus.declarations(self.problem, all);
        let mut translation = Translation::default();
        let units = declarations.iter().map(formula).chain(premises);
        let text: String = units.map(|it| translation.premise(corpus, it).to_string()).collect();
        text + &translation.goal(corpus, self.problem)
    }

    /// The output of a prover, if it is installed.
    fn output_of(&self, command: &[&str]) -> Option<String> {
        run(command, &self.translation())
    }

    fn check(&self, proof: &str) -> Result<Verdict, Rejection> {
        check(&self.corpus, self.problem, &self.premises(), proof, &[])
    }

    fn check_output(&self, output: &str) -> Verdict {
        let answers: Vec<_> = output
            .lines()
            .filter_map(|line| Some(line.split_once("SZS answers ")?.1.into()))
            .collect();
        check(&self.corpus, self.problem, &self.premises(), block(output), &answers)
            .unwrap_or_else(|rejection| panic!("{rejection}\n{output}"))
    }

    fn proved_by_e(&self) -> Verdict {
        self.check_output(&self.output_of(E).expect("the tests need E"))
    }

    fn render(&self, verdict: &Verdict) -> String {
        verdict.render(&self.corpus, self.problem)
    }

    fn find(&self, hash: ContentHash) -> Option<FormulaId> {
        self.corpus.formulas().find(|&formula| self.corpus.content_hash(formula) == hash)
    }

    fn audit(&self, text: &str) -> Result<Status, Rejection> {
        Ok(audit(&self.corpus, self.problem, text, |hash| self.find(hash))?.status)
    }

    /// The names of a verdict's premises, sorted.
    fn names(&self, verdict: &Verdict) -> String {
        let mut names: Vec<_> =
            verdict.premise_units().iter().map(|&it| self.corpus.name(it)).collect();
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
