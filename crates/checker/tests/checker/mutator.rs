//! Makes small changes to real proofs, and has E judge those that the checker lets pass. It works on tokens, and shares
//! nothing else with the checker.

use std::collections::BTreeSet;
use std::ops::Range;

use premisa_tptp::lexer::{Token, tokens};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    FlipLiteral,
    ChangeParent,
    ReuseSkolemSymbol,
    DropSkolemArgument,
    CircularDefinition,
    GoalAsAxiom,
}

pub const MUTATIONS: [Mutation; 6] = [
    Mutation::FlipLiteral,
    Mutation::ChangeParent,
    Mutation::ReuseSkolemSymbol,
    Mutation::DropSkolemArgument,
    Mutation::CircularDefinition,
    Mutation::GoalAsAxiom,
];

type Words = Vec<String>;

#[derive(Clone, PartialEq)]
struct Unit {
    language: String,
    name: String,
    role: String,
    formula: Words,
    source: Words,
}

#[derive(Clone)]
pub struct Proof {
    units: Vec<Unit>,
    /// The unit whose Skolem symbol has lost an argument, if there is one.
    shortened: Option<usize>,
}

/// Splits at the commas outside brackets.
fn split(words: &[String]) -> Vec<&[String]> {
    let mut depth = 0;
    let is_separator = |word: &String| {
        depth += i32::from(word == "(" || word == "[") - i32::from(word == ")" || word == "]");
        depth == 0 && word == ","
    };
    words.split(is_separator).collect()
}

/// Where the term that starts at `start` ends.
fn term_end(words: &[String], start: usize) -> usize {
    let mut depth = 0;
    let is_last = |&at: &usize| {
        depth += i32::from(words[at] == "(") - i32::from(words[at] == ")");
        depth == 0 && words.get(at + 1).is_none_or(|next| at > start || next != "(")
    };
    (start..words.len()).find(is_last).unwrap() + 1
}

impl Unit {
    fn is_skolemisation(&self) -> bool {
        self.source.iter().any(|it| it == "skolemize")
    }

    fn is_introduced(&self) -> bool {
        self.source.first().is_some_and(|it| it == "introduced")
    }

    fn is_derived(&self) -> bool {
        self.source.first().is_some_and(|it| it != "file") && !self.is_introduced()
    }

    fn atoms(&self) -> Vec<Range<usize>> {
        let (words, mut atoms, mut at) = (&self.formula, Vec::new(), 0);
        while at < words.len() {
            let mut end = at + 1;
            if words[at] == "[" {
                end += words[at..].iter().position(|it| it == "]").unwrap();
            } else if words[at].starts_with(|it: char| it.is_alphanumeric() || "'\"$".contains(it))
            {
                end = term_end(words, at);
                if words.get(end).is_some_and(|it| it == "=" || it == "!=") {
                    end = term_end(words, end + 1);
                }
                atoms.push(at..end);
            }
            at = end;
        }
        atoms
    }

    /// Says that functions exist for Skolem terms: a term's variables come first, and then one in its place. A term
    /// that lacks a variable of an earlier one is left as it is.
    fn with_existentials_for(&self, mut terms: Vec<&[String]>) -> Self {
        let (mut body, mut prefix, mut bound) = (self.formula.join(" "), String::new(), Vec::new());
        terms.sort_by_key(|it| it.len());
        for (number, term) in terms.into_iter().enumerate() {
            if bound.iter().all(|&it| term.contains(it)) {
                for variable in term.iter().filter(|it| it.starts_with(char::is_uppercase)) {
                    if !bound.contains(&variable) {
                        prefix += &format!("![{variable}] : ");
                        // The first occurrence is in the quantifier that it has left.
                        body = body.replacen(
                            &format!(" {variable} "),
                            &format!(" Unused{variable} "),
                            1,
                        );
                        bound.push(variable);
                    }
                }
                prefix += &format!("?[Value{number}] : ");
                body = body.replace(&format!(" {} ", term.join(" ")), &format!(" Value{number} "));
            }
        }
        Self {
            formula: format!("{prefix}( {body} )").split(' ').map(Into::into).collect(),
            ..self.clone()
        }
    }

    /// The unit as a closed formula with another name and role.
    fn stated(&self, number: usize, role: &str, sign: &str) -> String {
        let variables: BTreeSet<_> =
            self.formula.iter().filter(|it| it.starts_with(char::is_uppercase)).cloned().collect();
        let is_open = self.language == "cnf" && !variables.is_empty();
        let prefix = if is_open {
            format!("![{}]: ", Vec::from_iter(variables).join(","))
        } else {
            String::new()
        };
        let language = if self.language.starts_with('t') { "tff" } else { "fof" };
        // E takes numerals for integers.
        let quote = |it: &String| {
            if it.starts_with(char::is_numeric) { format!("'{it}'") } else { it.clone() }
        };
        let formula = self.formula.iter().map(quote).collect::<Vec<_>>().join(" ");
        format!("{language}(u{number}, {role}, {sign}({prefix}({formula}))).\n")
    }
}

impl Proof {
    pub fn parse(text: &str) -> Self {
        let (mut lexer, mut words, mut units) = (tokens(text.as_bytes()), Words::new(), Vec::new());
        while let Some(token) = lexer.next() {
            if token.unwrap() != Token::Dot {
                words.push(text[lexer.span()].to_owned());
                continue;
            }
            let parts = split(&words[2..words.len() - 1]);
            units.push(Unit {
                language: words[0].clone(),
                name: parts[0].concat(),
                role: parts[1].concat(),
                formula: parts[2].to_vec(),
                source: parts.get(3).map_or(Vec::new(), |it| it.to_vec()),
            });
            words.clear();
        }
        Self { units, shortened: None }
    }

    pub fn text(&self) -> String {
        let line = |Unit { language, name, role, formula, source }: &Unit| {
            let comma = if source.is_empty() { "" } else { ", " };
            format!(
                "{language}({name}, {role}, {}{comma}{}).\n",
                formula.join(" "),
                source.concat()
            )
        };
        self.units.iter().map(line).collect()
    }

    /// For each parent of a unit, its place in the source and its own number.
    fn parents(&self, unit: &Unit) -> Vec<(usize, usize)> {
        let is_listed = |at: usize| {
            unit.source.get(at + 1).is_none_or(|it| it != "(")
                && (at == 0 || unit.source[at - 1] != "(")
        };
        let places = (0..unit.source.len()).filter(|&at| unit.is_derived() && is_listed(at));
        places
            .filter_map(|at| {
                Some((
                    at,
                    self.units
                        .iter()
                        .position(|it| it.role != "type" && it.name == unit.source[at])?,
                ))
            })
            .collect()
    }

    /// The symbols that first occur in a unit of some kind, each with that unit's number and a use of the symbol.
    fn new_symbols(&self, is_kind: fn(&Unit) -> bool) -> Vec<(usize, &[String])> {
        let inputs = self
            .units
            .iter()
            .filter(|it| !it.is_derived() && !it.is_introduced() && it.role != "type");
        let mut seen: BTreeSet<_> = inputs.flat_map(|it| &it.formula).collect();
        let mut found = Vec::new();
        for (number, unit) in self.units.iter().enumerate().filter(|it| is_kind(it.1)) {
            let parents = self.parents(unit);
            for (at, word) in unit.formula.iter().enumerate() {
                let is_symbol = word.starts_with(char::is_lowercase)
                    && (at == 0 || unit.formula[at - 1] != ":" || unit.language == "fof");
                if is_symbol
                    && !parents.iter().any(|it| self.units[it.1].formula.contains(word))
                    && seen.insert(word)
                {
                    found.push((number, &unit.formula[at..term_end(&unit.formula, at)]));
                }
            }
        }
        found
    }

    /// Each predicate that is defined, as its unit's number and an atom.
    fn defined_atoms(&self) -> impl Iterator<Item = (usize, &[String])> {
        self.new_symbols(Unit::is_introduced).into_iter().filter(|&(number, term)| {
            let unit = &self.units[number];
            unit.atoms().into_iter().any(|atom| unit.formula[atom] == *term)
        })
    }

    /// `None` if the proof has nothing to which the mutation applies.
    pub fn mutate(&self, mutation: Mutation, random: &mut impl Rng) -> Option<Self> {
        let mut mutant = self.clone();
        let steps = (0..self.units.len()).filter(|&it| self.units[it].role != "type");
        match mutation {
            Mutation::FlipLiteral => {
                let unit = &mut mutant.units[steps.choose(random)?];
                let start = unit.atoms().choose(random)?.clone();
                match unit.formula[start.clone()].iter_mut().find(|it| it.ends_with('=')) {
                    Some(sign) => *sign = if sign == "=" { "!=" } else { "=" }.into(),
                    None => {
                        match start.start.checked_sub(1).filter(|&at| unit.formula[at] == "~") {
                            Some(at) => drop(unit.formula.remove(at)),
                            None => unit.formula.insert(start.start, "~".into()),
                        }
                    }
                }
            }
            Mutation::ChangeParent => {
                let number =
                    steps.clone().filter(|&it| self.units[it].is_derived()).choose(random)?;
                let &(at, old) = self.parents(&self.units[number]).choose(random)?;
                let new = steps.filter(|&it| it < number && it != old).choose(random)?;
                mutant.units[number].source[at] = self.units[new].name.clone();
            }
            Mutation::ReuseSkolemSymbol => {
                let all = self.new_symbols(Unit::is_skolemisation);
                let arity = |term: &[String]| {
                    if term.len() == 1 { 0 } else { split(&term[2..term.len() - 1]).len() }
                };
                let old = all.choose(random)?.1;
                let new = all
                    .iter()
                    .filter(|it| it.1[0] != old[0] && arity(it.1) == arity(old))
                    .choose(random)?
                    .1;
                let words = mutant
                    .units
                    .iter_mut()
                    .filter(|it| it.role != "type")
                    .flat_map(|it| it.formula.iter_mut().chain(&mut it.source));
                words.filter(|it| **it == old[0]).for_each(|it| *it = new[0].clone());
            }
            Mutation::DropSkolemArgument => {
                self.units.iter().all(|it| it.role != "type").then_some(())?;
                let all = self.new_symbols(Unit::is_skolemisation);
                let &(number, term) = all.iter().filter(|it| it.1.len() > 1).choose(random)?;
                let dropped = random.random_range(0..split(&term[2..term.len() - 1]).len());
                let shorten = |term: &[String]| {
                    let mut arguments = split(&term[2..term.len() - 1]);
                    arguments.remove(dropped);
                    let (name, list) =
                        (vec![format!("{}_short", term[0])], arguments.join(&String::from(",")));
                    if list.is_empty() {
                        name
                    } else {
                        [name, vec!["(".into()], list, vec![")".into()]].concat()
                    }
                };
                for words in mutant.units.iter_mut().map(|it| &mut it.formula) {
                    while let Some(at) = words.iter().position(|it| *it == term[0]) {
                        let end = term_end(words, at);
                        words.splice(at..end, shorten(&words[at..end]));
                    }
                }
                mutant.shortened = Some(number);
            }
            Mutation::CircularDefinition => {
                let (number, defined) = self.defined_atoms().choose(random)?;
                let unit = &mut mutant.units[number];
                let other = unit
                    .atoms()
                    .into_iter()
                    .filter(|it| unit.formula[it.start] != defined[0])
                    .choose(random)?;
                unit.formula
                    .splice(other, ["~".to_owned()].into_iter().chain(defined.iter().cloned()));
            }
            Mutation::GoalAsAxiom => {
                mutant.units.iter_mut().find(|it| it.role == "conjecture")?.role = "axiom".into();
            }
        }
        Some(mutant)
    }

    /// Problems that are all theorems only if the mutant is right, given that this proof is.
    pub fn obligations(&self, mutant: &Self) -> Vec<String> {
        let types = self.units.iter().filter(|it| it.role == "type");
        let preamble: String = types
            .map(|it| format!("tff({}, type, {}).\n", it.name, it.formula.join(" ")))
            .collect();

        let problem = |premises: &[&Unit], goal: &Unit| {
            let sign = |it: &Unit| {
                if it.role == "conjecture" && goal.role != "conjecture" { "~" } else { "" }
            };
            let premises =
                premises.iter().enumerate().map(|(at, it)| it.stated(at + 1, "axiom", sign(it)));
            preamble.clone() + &premises.collect::<String>() + &goal.stated(0, "conjecture", "")
        };
        let mut problems = Vec::new();
        for (number, (old, new)) in self.units.iter().zip(&mutant.units).enumerate() {
            let before: Vec<_> =
                self.parents(old).into_iter().map(|it| &self.units[it.1]).collect();
            let after: Vec<_> =
                mutant.parents(new).into_iter().map(|it| &mutant.units[it.1]).collect();
            if old == new && before == after {
            } else if old.role != new.role {
                problems.push(problem(&[], new));
            } else if new.is_introduced() {
                // It is still a definition if no atom was turned into the defined one.
                let is_circular = |it: &(usize, &[String])| {
                    let count =
                        |unit: &Unit| unit.formula.iter().filter(|word| **word == it.1[0]).count();
                    self.units[it.0] == *old && count(new) > count(old)
                };
                problems.extend(
                    self.defined_atoms().any(|it| is_circular(&it)).then(|| problem(&[], new)),
                );
            } else if !new.is_derived() {
                problems.extend([problem(&[old], new), problem(&[new], old)]);
            } else if mutant.shortened == Some(number) {
                let terms = mutant
                    .new_symbols(Unit::is_skolemisation)
                    .into_iter()
                    .filter(|it| it.0 == number);
                let goal = new.with_existentials_for(terms.map(|it| it.1).collect());
                problems.push(problem(&[&after[..], &[old]].concat(), &goal));
            } else if new.is_skolemisation() {
                problems.extend(
                    before.iter().filter(|it| !after.contains(it)).map(|it| problem(&after, it)),
                );
                let others = self.units.iter().filter(|it| it.is_skolemisation());
                problems.push(problem(&others.chain(after).collect::<Vec<_>>(), new));
            } else {
                problems.push(problem(&after, new));
            }
        }
        problems
    }
}
