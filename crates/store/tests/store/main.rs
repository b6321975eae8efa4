//! The store, from one run to the next. Proofs are made up here: no prover is needed to keep them.

mod files;
mod losses;
mod nights;
mod sharing;
mod store;

use std::fs;
use std::path::{Path, PathBuf};

use premisa_proof::{Output, Problem, Translation, Verdict};
use premisa_store::{
    AttemptRecord, Change, Credit, Ending, Location, ProblemResult, RunFacts, Snapshot, Standing,
    Stop, Store, Summary,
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
    store: Store,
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
        Location { out: Some(self.path("out")), ..Location::default() }
    }

    fn night(&self, library: &str) -> Night {
        self.night_with(library, |_| true)
    }

    fn night_with(&self, library: &str, is_goal: impl Fn(&str) -> bool) -> Night {
        self.night_at(self.location(), "library.p", library, is_goal)
    }

    fn night_at(
        &self,
        location: Location,
        file: &str,
        library: &str,
        is_goal: impl Fn(&str) -> bool,
    ) -> Night {
        fs::write(self.path(file), library).unwrap();
        let mut theory = Theory::new();
        theory.load_library(&self.path(file), |_| false).unwrap();
        Self::start(location, theory, Some(&self.path(file)), is_goal)
    }

    fn problem_files(&self, files: &[&str]) -> Night {
        let mut theory = Theory::new();
        for file in files {
            theory.load_problem(&self.path(file)).unwrap();
        }
        Self::start(self.location(), theory, None, |_| true)
    }

    fn start(
        location: Location,
        mut theory: Theory,
        library: Option<&Path>,
        is_goal: impl Fn(&str) -> bool,
    ) -> Night {
        let out = location.out.clone().unwrap_or_default();
        let mut store = location.reserve().unwrap().open(&theory, library).unwrap();
        let mut standings = Vec::new();
        for problem in theory.problems() {
            let standing = match is_goal(theory.problem_name(problem)) {
                true => store.enter(&theory, problem).unwrap(),
                false => Standing {
                    verdict: store.recall(&theory, problem).unwrap(),
                    ..Standing::default()
                },
            };
            if standing.verdict.is_some() {
                theory.admit(problem);
            }
            standings.push(standing);
        }
        Night { theory, store, standings, out }
    }

    /// Runs SQL on the store.
    fn edit(&self, script: &str) {
        fs::create_dir_all(self.path("out")).unwrap();
        rusqlite::Connection::open(self.path("out/store.db"))
            .unwrap()
            .execute_batch(script)
            .unwrap();
    }

    /// Makes all that the store has dated older by some days.
    fn wait(&self, days: u32) {
        self.edit(&format!(
            "UPDATE unused_proofs SET since = since - {days} * 86400;
             UPDATE inputs SET last_used = last_used - {days} * 86400"
        ));
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::read(&self.path("out/store.db"), Some(&self.path("out"))).unwrap()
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
        let mut problem = Problem::new(problem, self.formulas(premises));
        problem.has_goal = uses_goal;
        let units = Translation::default().units(&self.theory, &problem);
        let units: Vec<_> = units.into_iter().map(|unit| unit.text).collect();
        let names: Vec<_> = units.iter().map(|unit| &unit[4..unit.find(',').unwrap()]).collect();
        let last = format!("cnf(end,plain,$false,inference(all,[],[{}])).", names.join(","));
        let output = Output::Derivation { text: &(units.concat() + &last), answers: &[] };
        problem.judge(&self.theory, output).unwrap().verdict().unwrap()
    }

    fn settle(&mut self, problem: ProblemId, verdict: &Verdict) {
        let credit = Credit { prover: "e".into(), strategy: "plain".into(), ..Credit::default() };
        self.store.settle(&self.theory, problem, verdict, &credit);
        self.theory.admit(problem);
        self.store.commit(&self.theory).unwrap();
    }

    fn prove(&mut self, goal: &str, premises: &str) {
        let problem = self.problem(goal);
        self.settle(problem, &self.verdict(problem, premises, true));
    }

    fn finish(self) -> Morning {
        self.finish_as(Stop::Done)
    }

    fn finish_as(mut self, stop: Stop) -> Morning {
        let provers = vec![("e".into(), "2.6".into())];
        let facts = RunFacts {
            provers,
            stop_reason: Some(stop),
            attempts: (stop != Stop::Rechecked).into(),
            ..RunFacts::default()
        };
        let summary = self.store.publish(&self.theory, &facts).unwrap();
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

/// The name and the content of each file directly in a folder.
fn contents_of(folder: &Path) -> Vec<(String, Option<Vec<u8>>)> {
    files_in(folder)
        .into_iter()
        .map(|name| (name.clone(), fs::read(folder.join(name)).ok()))
        .collect()
}
