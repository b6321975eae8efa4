//! Seeded random problems with equality and sorts, judged by E, by the checker and by other strategies.
//!
//! `PREMISA_RANDOM_PROBLEMS` sets how many there are.

use std::io::Write;
use std::process::{Command, Stdio};

use premisa_checker::{Options, check_text};
use premisa_saturation::Outcome;
use premisa_tptp::Theory;
use rand::prelude::*;

use crate::attempt;

const SORTS: [&str; 2] = ["s", "t"];

/// A symbol's name, its arguments' sorts, and its own sort unless it is a predicate.
const SYMBOLS: [(&str, &[usize], Option<usize>); 13] = [
    ("a", &[], Some(0)),
    ("b", &[], Some(0)),
    ("c", &[], Some(0)),
    ("d", &[], Some(1)),
    ("e", &[], Some(1)),
    ("f", &[0], Some(0)),
    ("g", &[0], Some(1)),
    ("h", &[0, 1], Some(0)),
    ("o", &[], None),
    ("p", &[0], None),
    ("q", &[1], None),
    ("r", &[0, 0], None),
    ("u", &[0, 1], None),
];

struct Generator {
    random: StdRng,
    typed: bool,
    equations: f64,
    /// The sorts of the variables in scope.
    scope: Vec<usize>,
}

impl Generator {
    fn application(&mut self, result: Option<usize>, depth: u32) -> String {
        let fitting = SYMBOLS.iter().filter(|it| it.2 == result && (depth > 0 || it.1.is_empty()));
        let (name, arguments, _) = fitting.choose(&mut self.random).unwrap();
        let arguments: Vec<_> = arguments.iter().map(|&sort| self.term(sort, depth - 1)).collect();
        if arguments.is_empty() {
            name.to_string()
        } else {
            format!("{name}({})", arguments.join(","))
        }
    }

    fn term(&mut self, sort: usize, depth: u32) -> String {
        let variables = (0..self.scope.len()).filter(|&it| self.scope[it] == sort || !self.typed);
        match variables.choose(&mut self.random) {
            Some(variable) if self.random.random_bool(0.5) => format!("X{variable}"),
            _ => self.application(Some(sort), depth),
        }
    }

    fn literal(&mut self) -> String {
        let sign = if self.random.random_bool(0.45) { "~ " } else { "" };
        if !self.random.random_bool(self.equations) {
            return format!("({sign}{})", self.application(None, 2));
        }
        let sort = usize::from(self.random.random_bool(0.3));
        format!("({sign}({} = {}))", self.term(sort, 2), self.term(sort, 1))
    }

    fn quantified(&mut self, sign: &str, body: impl FnOnce(&mut Self) -> String) -> String {
        let (variable, sort) = (self.scope.len(), usize::from(self.random.random_bool(0.3)));
        self.scope.push(sort);
        let body = body(self);
        self.scope.pop();
        let sort = if self.typed { format!(": {}", SORTS[sort]) } else { String::new() };
        format!("({sign}[X{variable}{sort}]: {body})")
    }

    fn clause(&mut self, variables: u32) -> String {
        if variables > 0 {
            return self.quantified("!", |it| it.clause(variables - 1));
        }
        let literals: Vec<_> =
            (0..self.random.random_range(1..=3)).map(|_| self.literal()).collect();
        format!("({})", literals.join(" | "))
    }

    fn formula(&mut self, depth: u32) -> String {
        const CONNECTIVES: [&str; 10] = ["&", "&", "|", "|", "=>", "<=", "<=>", "<~>", "~|", "~&"];
        match self.random.random_range(0..40) {
            0 => ["$true", "$false"].choose(&mut self.random).unwrap().to_string(),
            choice if depth == 0 || choice < 5 => self.literal(),
            5..14 => self.quantified("!", |it| it.formula(depth - 1)),
            14..19 => self.quantified("?", |it| it.formula(depth - 1)),
            _ => {
                let connective = CONNECTIVES.choose(&mut self.random).unwrap();
                format!("({} {connective} {})", self.formula(depth - 1), self.formula(depth - 1))
            }
        }
    }
}

pub fn problem(seed: u64) -> String {
    let (typed, equations) = (seed.is_multiple_of(2), [0.0, 0.3, 0.5, 0.7, 1.0][seed as usize % 5]);
    let mut it =
        Generator { random: StdRng::seed_from_u64(seed), typed, equations, scope: Vec::new() };
    let (language, mut text) = (if typed { "tff" } else { "fof" }, String::new());
    if typed {
        text.extend(SORTS.map(|sort| format!("tff({sort},type,{sort}: $tType).\n")));
        text.extend(SYMBOLS.map(|(name, arguments, result)| {
            let result = result.map_or("$o", |sort| SORTS[sort]);
            match *arguments {
                [] => format!("tff({name},type,{name}: {result}).\n"),
                [x] => format!("tff({name},type,{name}: {} > {result}).\n", SORTS[x]),
                [x, y, ..] => {
                    format!("tff({name},type,{name}: ({} * {}) > {result}).\n", SORTS[x], SORTS[y])
                }
            }
        }));
    }
    let are_clauses = it.random.random_bool(0.6);
    for number in 0..it.random.random_range(if are_clauses { 6..20 } else { 2..6 }) {
        let variables = it.random.random_range(0..3);
        let formula = if are_clauses { it.clause(variables) } else { it.formula(4) };
        text += &format!("{language}(axiom{number},axiom,{formula}).\n");
    }
    text + &format!("{language}(goal,conjecture,{}).\n", it.formula(3))
}

/// A complete strategy.
pub fn strategy(seed: u64) -> String {
    const CHOICES: [(&str, &[&str]); 14] = [
        ("unfolding", &["on", "off"]),
        ("ordering", &["kbo", "lpo"]),
        (
            "precedence",
            &["rarity", "frequency", "arity", "reverse-arity", "unary-high", "remoteness"],
        ),
        ("weights", &["one", "arity", "rarity", "remoteness"]),
        ("introduced-symbols", &["low", "plain", "high"]),
        ("equations", &["lowest", "by-sides"]),
        ("selection", &["never", "negative", "unless-rule", "best"]),
        ("prefer", &["maximal", "large", "specific", "ground", "precedence", "few-partners"]),
        ("splitting", &["off", "given", "given", "goal", "cases"]),
        ("backward-subsumption", &["on", "off"]),
        ("naming", &["2", "4", "24"]),
        ("first", &["0", "64"]),
        ("inputs-first", &["on", "off"]),
        ("queue", &["1:weight", "1:model", "1:weight,goal-symbol=0.2,first=goal"]),
    ];
    let mut random = StdRng::seed_from_u64(seed);
    let arguments =
        CHOICES.map(|(name, values)| format!("--{name}={}", values.choose(&mut random).unwrap()));
    arguments.join(" ")
}

/// Whether E proves the conjecture, if it decides the problem soon.
fn verdict_of_e(problem: &str) -> Option<bool> {
    let mut command = Command::new("eprover");
    command.args(["--auto", "-s", "--cpu-limit=5", "--total-clause-set-limit=5000"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("the tests need E");
    child.stdin.take().unwrap().write_all(problem.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    match output.split("SZS status ").nth(1)?.split_whitespace().next()? {
        "Theorem" | "ContradictoryAxioms" | "Unsatisfiable" => Some(true),
        "CounterSatisfiable" | "Satisfiable" => Some(false),
        _ => None,
    }
}

#[test]
fn no_strategy_disagrees_with_e_or_with_another() {
    let count = std::env::var("PREMISA_RANDOM_PROBLEMS").map_or(300, |it| it.parse().unwrap());
    let mut agreements = [0, 0];
    for seed in 0..count {
        let problem = problem(seed);
        let mut verdicts = Vec::new();
        for arguments in (0..4).map(|index| strategy(4 * seed + index)) {
            match attempt(&problem, &arguments, 2_000_000).outcome {
                Outcome::Refutation(proof) => {
                    let parsed = Theory::new().load_query("proof".as_ref(), proof.as_bytes());
                    assert!(parsed.is_ok(), "{parsed:?} in\n{proof}");
                    let checked = check_text(&problem, &proof, Options::default());
                    assert_eq!(checked, premisa_checker::Outcome::Checked, "{proof}");
                    verdicts.push((true, arguments));
                }
                Outcome::Saturated => verdicts.push((false, arguments)),
                Outcome::Stopped(_) => {}
                other => panic!("{other:?} with `{arguments}` for\n{problem}"),
            }
        }
        let Some(&(ours, _)) = verdicts.first() else { continue };
        if let Some(theirs) = verdict_of_e(&problem) {
            verdicts.push((theirs, "E".into()));
            agreements[usize::from(theirs)] += 1;
        }
        assert!(verdicts.iter().all(|it| it.0 == ours), "{verdicts:#?} for\n{problem}");
    }
    println!("E agrees on {} disproofs and {} proofs", agreements[0], agreements[1]);
    assert!(agreements.iter().all(|&it| it > count / 5), "{agreements:?}");
}
