//! Reading and evaluating finite models, and their effect on rankings.

use std::collections::BTreeMap;

use premisa_learner::{Config, Countermodel, CountermodelError, Learner, Query};
use premisa_tptp::{FormulaId, Naming, Theory};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// Reads formulas into a theory, in order.
fn load(theory: &mut Theory, formulas: &[&str]) -> Vec<FormulaId> {
    let unit = |(number, formula)| format!("fof(a{number}, axiom, {formula}).");
    let text: String = formulas.iter().enumerate().map(unit).collect();
    let problem = theory.load_query("test".as_ref(), text.as_bytes()).unwrap();
    theory.premises(problem).map(|unit| theory.unit(unit).formula).collect()
}

/// A model as Vampire lays it out, from literals over the user's symbols and `e0`, `e1`, ...
fn printed(theory: &Theory, size: usize, literals: &[String]) -> String {
    let domain: Vec<_> = (0..size).map(|element| format!("X = e{element}")).collect();
    let rename = |word: &str| {
        let name = word.trim_end_matches(|sign: char| !sign.is_alphanumeric());
        let generated = theory.symbols().find(name).map(|symbol| format!("s{}", symbol.0));
        word.replacen(name, generated.as_deref().unwrap_or(name), 1)
    };
    let facts = format!("{} ", literals.join(" & "));
    let facts: String =
        facts.split_inclusive(|sign: char| !sign.is_alphanumeric()).map(rename).collect();
    format!(
        "tff(declare, type, e0: $i). tff(finite_domain, axiom, ![X: $i]: ({})). tff(facts, axiom, {facts}).",
        domain.join(" | ")
    )
}

/// Random tables for `c`, `f/2`, `p/1` and `r/2`, and random formulas with their truth in them.
struct World {
    size: usize,
    tables: BTreeMap<(char, Vec<usize>), usize>,
}

/// Text, and its value for any values of the variables in scope.
type Phrase<'a, T> = (String, Box<dyn Fn(&[usize]) -> T + 'a>);

impl World {
    fn new(rng: &mut StdRng) -> Self {
        let size = rng.random_range(1..4);
        let mut tables = BTreeMap::from([(('c', vec![]), rng.random_range(0..size))]);
        for left in 0..size {
            tables.insert(('p', vec![left]), rng.random_range(0..2));
            for right in 0..size {
                tables.insert(('f', vec![left, right]), rng.random_range(0..size));
                tables.insert(('r', vec![left, right]), rng.random_range(0..2));
            }
        }
        Self { size, tables }
    }

    fn literals(&self) -> Vec<String> {
        let literal = |((name, arguments), &value): (&(char, Vec<usize>), &usize)| {
            let list: Vec<_> = arguments.iter().map(|element| format!("e{element}")).collect();
            match (name, value) {
                ('c', _) => format!("c = e{value}"),
                ('f', _) => format!("f({}) = e{value}", list.join(",")),
                (_, 0) => format!("~{name}({})", list.join(",")),
                _ => format!("{name}({})", list.join(",")),
            }
        };
        self.tables.iter().map(literal).collect()
    }

    fn application(
        &self,
        name: char,
        arity: usize,
        scope: usize,
        rng: &mut StdRng,
    ) -> Phrase<'_, usize> {
        let (texts, values): (Vec<_>, Vec<_>) = (0..arity).map(|_| self.term(scope, rng)).unzip();
        let value = move |bound: &[usize]| {
            self.tables[&(name, values.iter().map(|value| value(bound)).collect())]
        };
        (format!("{name}({})", texts.join(",")).replace("()", ""), Box::new(value))
    }

    fn term(&self, scope: usize, rng: &mut StdRng) -> Phrase<'_, usize> {
        match rng.random_range(0..scope + 1) {
            _ if rng.random_bool(0.25) => self.application('f', 2, scope, rng),
            level if level < scope => (format!("X{level}"), Box::new(move |bound| bound[level])),
            _ => self.application('c', 0, scope, rng),
        }
    }

    fn formula(&self, depth: usize, scope: usize, rng: &mut StdRng) -> Phrase<'_, bool> {
        // Each truth table is for the operands FF, FT, TF and TT.
        const CONNECTIVES: [(&str, &[u8; 4]); 8] = [
            ("&", b"0001"),
            ("|", b"0111"),
            ("=>", b"1101"),
            ("<=", b"1011"),
            ("<=>", b"1001"),
            ("<~>", b"0110"),
            ("~|", b"1000"),
            ("~&", b"1110"),
        ];
        match if depth == 0 { rng.random_range(0..3) } else { rng.random_range(3..9) } {
            0 => {
                let [(left, one), (right, other)] = [(); 2].map(|()| self.term(scope, rng));
                (format!("({left} != {right})"), Box::new(move |bound| one(bound) != other(bound)))
            }
            arity @ (1 | 2) => {
                let (text, value) = self.application(['p', 'r'][arity - 1], arity, scope, rng);
                (text, Box::new(move |bound| value(bound) == 1))
            }
            kind @ (3 | 4) => {
                let (body, holds) = self.formula(depth - 1, scope + 1, rng);
                let needed = [1, self.size][kind - 3];
                let truth = move |bound: &[usize]| {
                    (0..self.size).filter(|&it| holds(&[bound, &[it]].concat())).count() >= needed
                };
                (format!("({}[X{scope}]: {body})", ["?", "!"][kind - 3]), Box::new(truth))
            }
            _ => {
                let (sign, table) = CONNECTIVES[rng.random_range(0..CONNECTIVES.len())];
                let [(left, one), (right, other)] =
                    [(); 2].map(|()| self.formula(depth - 1, scope, rng));
                let truth = move |bound: &[usize]| {
                    table[2 * usize::from(one(bound)) + usize::from(other(bound))] == b'1'
                };
                (format!("({left} {sign} {right})"), Box::new(truth))
            }
        }
    }
}

#[test]
fn evaluation_agrees_with_a_naive_evaluator() {
    let mut rng = StdRng::seed_from_u64(0);
    for _ in 0..30 {
        let world = World::new(&mut rng);
        let mut theory = Theory::new();
        let goal = load(&mut theory, &["$false & p(c) & r(c, f(c,c))"])[0];
        let text = printed(&theory, world.size, &world.literals());
        let model = Countermodel::read(&text, &theory, &[], goal).unwrap();
        for _ in 0..30 {
            let (text, truth) = world.formula(4, 0, &mut rng);
            let formula = load(&mut theory, &[&text])[0];
            assert_eq!(model.evaluate(&theory, formula), Some(truth(&[])), "{text}");
        }
    }
}

fn read(
    theory: &Theory,
    literals: &str,
    premises: &[FormulaId],
    goal: FormulaId,
) -> Result<Countermodel, CountermodelError> {
    Countermodel::read(&printed(theory, 2, &[literals.into()]), theory, premises, goal)
}

#[test]
fn a_model_must_refute_its_own_attempt() {
    let mut theory = Theory::new();
    let [premise, goal] = load(&mut theory, &["p(a)", "p(b)"])[..] else { panic!() };
    let read = |literals| read(&theory, literals, &[premise], goal);
    assert!(read("a = e1 & p(e1)").is_ok());
    assert!(matches!(read("a = e1 & p(e0)"), Err(CountermodelError::Unconfirmed)));
    assert!(matches!(read("a = e1 & b = e1 & p(e1)"), Err(CountermodelError::Unconfirmed)));
    for odd in ["a = e2", "p(e0, e1)", "p(e0) | p(e1)"] {
        assert!(matches!(read(odd), Err(CountermodelError::Form)), "{odd}");
    }
    assert!(matches!(read("p("), Err(CountermodelError::Syntax(_))));
}

#[test]
fn foreign_symbols_and_long_searches_give_no_value() {
    let mut theory = Theory::new();
    let goal = load(&mut theory, &["p(a)"])[0];
    let model = read(&theory, "a = e0", &[], goal).unwrap();
    let variables: Vec<_> = (0..40).map(|number| format!("X{number}")).collect();
    for text in ["q(a)".into(), "a(p)".into(), format!("![{}]: ~p(X0)", variables.join(","))] {
        let formula = load(&mut theory, &[&text])[0];
        assert_eq!(model.evaluate(&theory, formula), None, "{text}");
    }
}

#[test]
fn each_added_premise_rules_out_a_model_that_still_stands() {
    let mut theory = Theory::new();
    let texts = ["r(a)", "p(a) | q(a)", "~r(a) | p(a)", "p(a) => r(a)", "~p(a)", "q(a) => r(a)"];
    let formulas = load(&mut theory, &texts);
    let (goal, chosen, rest) = (formulas[0], &formulas[1..2], &formulas[2..]);
    let models = ["p(e0)", "q(e0)"].map(|literals| read(&theory, literals, chosen, goal).unwrap());
    let mut learner = Learner::new(Config::default(), 0);
    assert_eq!(
        [0, 1, 0].map(|it| learner.learn_countermodel(&theory, &models[it])),
        [true, true, false]
    );
    let added = |chosen| {
        let print = |formula| {
            let mut text = String::new();
            theory.write_formula(&mut text, formula, Naming::User);
            text
        };
        let added =
            learner.knowledge().countermodels().ruling_out(goal, chosen, rest.iter().copied());
        added.into_iter().map(print).collect::<Vec<_>>()
    };
    assert_eq!(added(chosen), ["p(a) => r(a)", "q(a) => r(a)"]);
    assert_eq!(added(&formulas[4..5]), ["q(a) => r(a)"]);
}

#[test]
fn a_premise_that_fails_where_the_goal_does_is_ranked_higher() {
    let mut theory = Theory::new();
    let texts = ["r(a)", "p(a) | q(a)", "p(a) => r(a)", "q(a) => r(a)"];
    let formulas = load(&mut theory, &texts);
    let (goal, chosen) = (formulas[0], &formulas[1..2]);
    let allowed = formulas[1..].iter().map(|it| it.index()).collect();
    for ranker in ["similarity", "knn", "knn-idf-40"] {
        for (literals, wanted) in [("p(e0)", formulas[2]), ("q(e0)", formulas[3])] {
            let mut learner = Learner::new(Config::default(), 0);
            learner.learn_countermodel(&theory, &read(&theory, literals, chosen, goal).unwrap());
            let query = Query { goal: &[goal], allowed: &allowed, hide_own_proof: false };
            assert_eq!(learner.rank(&ranker.parse().unwrap(), query, 1)[0].0, wanted, "{ranker}");
        }
    }
}

#[test]
fn a_model_that_vampire_printed_is_read() {
    let mut theory = Theory::new();
    let texts = ["![X]: (p(X) <=> ~p(f(X)))", "p(a) & q", "p(f(a))", "![X]: f(f(X)) = X"];
    let formulas = load(&mut theory, &texts);
    let model =
        Countermodel::read(include_str!("vampire-5.1.txt"), &theory, &formulas[..2], formulas[2]);
    assert_eq!(model.unwrap().evaluate(&theory, formulas[3]), Some(true));
}
