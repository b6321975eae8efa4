//! The books, from one run to the next. Proofs are made up here: no prover is needed to keep them.

mod files;
mod nights;
mod store;

use std::fs;
use std::path::{Path, PathBuf};

use premisa_proof::{Translation, Verdict, check};
use premisa_scheduler::ledger::{
    AttemptRecord, Change, Credit, Ending, Ledger, Location, ProblemResult, RunFacts, Standing,
    Summary,
};
use premisa_tptp::{FormulaId, ProblemId, Theory};

const LIBRARY: &str = "
    fof(a, axiom, p). fof(b, axiom, p => q). fof(c, axiom, q => r). fof(d, axiom, r => s).
    fof(q, theorem, q). fof(r, theorem, r). fof(s, theorem, s).";

/// A folder with a library and its output.
struct Project(tempfile::TempDir);

/// A run whose problems have entered.
struct Night {
    theory: Theory,
    ledger: Ledger,
    standings: Vec<Standing>,
    out: PathBuf,
}

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn location(&self) -> Location {
        Location { out: Some(self.path("out")), store: None }
    }

    fn night(&self, library: &str) -> Night {
        self.night_with(library, |_| true)
    }

    fn night_with(&self, library: &str, is_goal: impl Fn(&str) -> bool) -> Night {
        fs::write(self.path("library.p"), library).unwrap();
        let mut theory = Theory::new();
        theory.load_library(&self.path("library.p"), |_| false).unwrap();
        self.start(theory, is_goal)
    }

    fn start(&self, mut theory: Theory, is_goal: impl Fn(&str) -> bool) -> Night {
        let mut ledger = Ledger::open(self.location()).unwrap();
        let mut standings = Vec::new();
        for problem in theory.problems() {
            let standing = match is_goal(theory.problem_name(problem)) {
                true => ledger.enter(&theory, problem).unwrap(),
                false => Standing {
                    verdict: ledger.recall(&theory, problem).unwrap(),
                    ..Standing::default()
                },
            };
            if standing.verdict.is_some() {
                theory.admit(problem);
            }
            standings.push(standing);
        }
        Night { theory, ledger, standings, out: self.path("out") }
    }

    /// A project in which all of [`LIBRARY`] has been proved.
    fn proved() -> Self {
        let project = Self::new();
        let mut night = project.night(LIBRARY);
        night.prove("q", "a b");
        night.prove("r", "q c");
        night.prove("s", "r d");
        assert_eq!(night.finish().summary.new, 3);
        project
    }
}

impl Night {
    fn problem(&self, name: &str) -> ProblemId {
        self.theory.problems().find(|&it| self.theory.problem_name(it) == name).unwrap()
    }

    fn formulas(&self, names: &str) -> Vec<FormulaId> {
        let unit = |name| self.theory.units().find(|&unit| self.theory.name(unit) == name).unwrap();
        names.split_whitespace().map(|name| self.theory.unit(unit(name)).formula).collect()
    }

    fn standing(&self, name: &str) -> &Standing {
        &self.standings[self.problem(name).index()]
    }

    /// A refutation in one step from the premises, with the goal or without.
    fn verdict(&self, problem: ProblemId, premises: &str, uses_goal: bool) -> Verdict {
        let (given, mut translation) = (self.formulas(premises), Translation::default());
        let mut units: Vec<_> =
            given.iter().map(|&it| translation.premise(&self.theory, it)).collect();
        units.extend(uses_goal.then(|| translation.goal(&self.theory, problem)));
        let names: Vec<_> = units.iter().map(|unit| &unit[4..unit.find(',').unwrap()]).collect();
        let last = format!("cnf(end,plain,$false,inference(all,[],[{}])).", names.join(","));
        check(&self.theory, problem, &given, &(units.concat() + &last), &[]).unwrap()
    }

    fn settle(&mut self, problem: ProblemId, verdict: &Verdict) {
        let credit = Credit { prover: "e".into(), strategy: "plain".into(), ..Credit::default() };
        self.ledger.settle(&self.theory, problem, verdict, &credit).unwrap();
        self.theory.admit(problem);
    }

    fn prove(&mut self, goal: &str, premises: &str) {
        let problem = self.problem(goal);
        self.settle(problem, &self.verdict(problem, premises, true));
    }

    fn finish(mut self) -> Morning {
        let provers = vec![("e".into(), "2.6".into())];
        let facts = RunFacts {
            provers,
            stop_reason: Some(premisa_scheduler::Stop::Done),
            ..RunFacts::default()
        };
        let summary = self.ledger.publish(&self.theory, &facts).unwrap();
        let lines = fs::read_to_string(self.out.join("results.jsonl")).unwrap();
        let results = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Morning { summary, results }
    }
}

/// What a run has left.
struct Morning {
    summary: Summary,
    results: Vec<ProblemResult>,
}

impl Morning {
    fn of(&self, name: &str) -> &ProblemResult {
        self.results.iter().find(|result| result.problem == name).unwrap()
    }

    fn changes(&self) -> Vec<Option<Change>> {
        self.results.iter().map(|result| result.change).collect()
    }
}

fn attempt(key: u8, limit_ms: u32, ending: Ending) -> AttemptRecord {
    let (ranker, strategy) = ("knn".into(), "plain".into());
    AttemptRecord { key: [key; 16], ranker, count: 32, strategy, limit_ms, cpu_ms: 9, ending }
}

fn files_in(folder: &Path) -> Vec<String> {
    let names =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}
