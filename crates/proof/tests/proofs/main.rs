//! Proofs by real provers, forged ones, stored ones and proof files.

mod audited;
mod forged;
mod introduced;
mod leaves;
mod oracle;
mod real;
mod reduced;
mod stored;
mod transformed;

use std::io::Write;
use std::process::{Command, Stdio};

use premisa_proof::{Output, Problem, Rejection, Status, Translation, Verdict, audit};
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

    /// The whole problem, for a prover that reads everything.
    fn whole(&self) -> Problem {
        let mut problem = Problem::new(self.problem, self.premises());
        problem.adapt(&self.theory, &|_| true);
        problem
    }

    /// What a prover gets.
    fn text(&self, problem: &Problem) -> String {
        Translation::default().units(&self.theory, problem).iter().map(|unit| &*unit.text).collect()
    }

    /// The output of a prover, if it is installed.
    fn output_of(&self, command: &[&str]) -> Option<String> {
        run(command, &self.text(&self.whole()))
    }

    fn check(&self, proof: &str) -> Result<Verdict, Rejection> {
        self.judge(&self.whole(), Output::Derivation { text: proof, answers: &[] })
    }

    fn judge(&self, problem: &Problem, output: Output<'_>) -> Result<Verdict, Rejection> {
        Ok(problem.judge(&self.theory, output)?.verdict().unwrap())
    }

    fn check_output(&self, output: &str) -> Verdict {
        let answers: Vec<_> = output
            .lines()
            .filter_map(|line| Some(line.split_once("SZS answers ")?.1.into()))
            .collect();
        self.judge(&self.whole(), Output::Derivation { text: block(output), answers: &answers })
            .unwrap_or_else(|rejection| panic!("{rejection}\n{output}"))
    }

    /// A text with the generated name for each of the problem's symbols.
    fn generated(&self, text: &str) -> String {
        let symbols = self.theory.symbols();
        let is_break = |next: char| !next.is_ascii_alphanumeric() && !"_$".contains(next);
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(is_break);
            let symbol = symbols.find(word).filter(|_| word.starts_with(char::is_lowercase));
            symbol.map_or(piece.into(), |it| format!("s{}{}", it.0, &piece[word.len()..]))
        };
        text.split_inclusive(is_break).map(rename).collect()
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
        Ok(audit(&self.theory, self.problem, text)?.status)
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
