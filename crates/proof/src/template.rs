//! A derivation with the user's symbols, and with holes for the names of its steps.
//!
//! Symbols are part of a formula's content, so they hold for as long as the proof does. Names change from day to
//! day, so they are filled in only when the proof is printed.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use premisa_tptp::lexer::Token;
use premisa_tptp::{Language, Naming, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::derivation::{Derivation, Origin, Step, Word};
use crate::first_order::higher_order;
use crate::reduction::{REDUCTION_INFERENCE, Reduction, negation};

/// Stands for the prefix of a step's name. No TPTP token holds a control character.
const STEP: char = '\u{1}';
/// Stands on both sides of a leaf's number.
const LEAF: char = '\u{2}';

/// What a verdict rests on, apart from its leaves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Body {
    /// A template of the derived steps.
    Steps(Arc<str>),
    /// A proof in the prover's own words.
    Foreign(Arc<str>),
    /// A saturation of the whole problem.
    Saturation,
    /// Steps that are no longer in memory.
    #[serde(skip)]
    Released,
}

/// Appends a template, with its holes filled.
pub(crate) fn fill(out: &mut String, template: &str, step_prefix: &str, leaf_names: &[String]) {
    for (index, part) in template.split(LEAF).enumerate() {
        if index % 2 == 1 {
            out.extend(part.parse().ok().and_then(|leaf: usize| Some(&**leaf_names.get(leaf)?)));
        } else {
            let mut pieces = part.split(STEP);
            out.extend(pieces.next());
            pieces.for_each(|piece| out.extend([step_prefix, piece]));
        }
    }
}

/// What stands for the leaf of this number.
pub(crate) fn leaf(number: usize) -> String {
    format!("{LEAF}{number}{LEAF}")
}

/// The template of the steps from a goal to the negation of its reduction, and what stands for the last.
pub(crate) fn reduction(
    theory: &Theory,
    reduction: &Reduction,
    goal: &str,
    rules: impl Iterator<Item = String>,
) -> (String, String) {
    let [before, after] = [theory.term(reduction.goal), reduction.term()]
        .map(|it| negation(theory, it, Naming::User));
    let rules = rules.collect::<Vec<_>>().join(",");
    let steps = format!(
        "fof({STEP}negated, negated_conjecture, {before}, inference(assume_negation,[status(cth)],[{goal}])).\n\
         fof({STEP}reduced, negated_conjecture, {after}, \
         inference({REDUCTION_INFERENCE},[status(thm)],[{STEP}negated,{rules}])).\n"
    );
    (steps, format!("{STEP}reduced"))
}

/// The template of the steps in `order`, after the declarations of the prover's own symbols. `leaf` gives what
/// stands for a step that is a leaf.
pub(crate) fn steps(
    theory: &Theory,
    derivation: &Derivation<'_>,
    order: &[usize],
    user_declarations: &[UnitId],
    leaf: impl Fn(usize) -> Option<String>,
) -> String {
    let is_higher_order =
        |&unit: &UnitId| theory.language(theory.unit(unit).formula) == Language::Thf;
    let mut writer = Writer {
        theory,
        derivation,
        names: vec![String::new(); derivation.steps.len()],
        symbols: FxHashMap::default(),
        count: 0,
        was_lowered: user_declarations.iter().any(is_higher_order)
            && derivation.steps.iter().all(|step| step.language != "thf"),
    };
    let mut text = String::new();
    for &step in order {
        match leaf(step) {
            Some(name) => writer.names[step] = name,
            None => writer.step(&mut text, step),
        }
    }
    let declared: FxHashSet<_> = (user_declarations.iter())
        .filter_map(|&unit| theory.term(theory.unit(unit).formula).symbols().next())
        .collect();
    // A declaration precedes its uses, so going backwards also finds the types that declarations need.
    let mut declarations = Vec::new();
    for (index, step) in derivation.steps.iter().enumerate().rev() {
        let is_needed = |symbol: &str| {
            let is_users =
                theory.symbols().from_generated(symbol).filter(|it| declared.contains(it));
            writer.symbols.contains_key(symbol) && is_users.is_none()
        };
        if step.origin == Origin::Declaration
            && declared_by(derivation, step).is_some_and(is_needed)
        {
            let mut line = String::new();
            writer.step(&mut line, index);
            declarations.push(line);
        }
    }
    declarations.into_iter().rev().chain([text]).collect()
}

fn declared_by<'a>(derivation: &Derivation<'a>, step: &Step<'_>) -> Option<&'a str> {
    let symbol = derivation.formula(step).iter().find(|word| word.token != Token::Open)?;
    Some(derivation.spelling(*symbol))
}

struct Writer<'a> {
    theory: &'a Theory,
    derivation: &'a Derivation<'a>,
    /// What stands for each step that has been written.
    names: Vec<String>,
    /// The user's spelling of each symbol that has been written.
    symbols: FxHashMap<&'a str, Cow<'a, str>>,
    count: usize,
    /// Whether the prover was given THF in first-order notation.
    was_lowered: bool,
}

impl Writer<'_> {
    fn step(&mut self, out: &mut String, index: usize) {
        let step = &self.derivation.steps[index];
        self.count += 1;
        self.names[index] = format!("{STEP}{}", self.count);
        let (mut language, mut formula) = (step.language, String::new());
        self.words(&mut formula, self.derivation.formula(step), true);
        if self.was_lowered
            && let Some(lifted) = higher_order(language, step.role, &formula)
        {
            (language, formula) = ("thf", lifted);
        }
        let _ = write!(out, "{language}({}, {}, {formula}", self.names[index], step.role);
        if step.origin != Origin::Declaration {
            out.push_str(", ");
            self.words(out, &self.derivation.words[step.source.clone()], false);
        }
        out.push_str(").\n");
    }

    fn words(&mut self, out: &mut String, words: &[Word], is_formula: bool) {
        let (theory, derivation) = (self.theory, self.derivation);
        let mut previous: Option<Word> = None;
        for &word in words {
            if previous.is_some_and(|last| last.end != word.start && last.token != Token::Open) {
                out.push(' ');
            }
            previous = Some(word);
            let spelling = derivation.spelling(word);
            out.push_str(match word.token {
                _ if word.is_parent => derivation.parent(word).map_or("", |step| &self.names[step]),
                Token::LowerWord | Token::QuotedWord | Token::DistinctObject => {
                    // Most words of a source are names of rules, which a user's symbol may well equal.
                    if is_formula
                        || self.symbols.contains_key(spelling)
                        || theory.symbols().from_generated(spelling).is_some()
                    {
                        self.symbols
                            .entry(spelling)
                            .or_insert_with(|| user_symbol(theory, spelling))
                    } else {
                        spelling
                    }
                }
                _ => spelling,
            });
        }
    }
}

/// The user's spelling of a generated symbol. A prover's own symbol is kept apart from all of the user's.
fn user_symbol<'a>(theory: &'a Theory, word: &'a str) -> Cow<'a, str> {
    let symbols = theory.symbols();
    if let Some(symbol) = symbols.from_generated(word) {
        return symbols.spelling(symbol).into();
    }
    let mut fresh = Cow::from(word);
    while symbols.find(&fresh).is_some() {
        let end = fresh.len() - usize::from(fresh.ends_with(['\'', '"']));
        fresh.to_mut().insert(end, '_');
    }
    fresh
}

/// Any text, with the user's spelling for each generated symbol in it.
pub(crate) fn with_user_symbols(theory: &Theory, text: &str) -> String {
    let is_break = |next: char| !next.is_ascii_alphanumeric() && next != '_' && next != '"';
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_break) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
        let symbol = theory.symbols().from_generated(word);
        out.extend([symbol.map_or(word, |symbol| theory.symbols().spelling(symbol)), rest]);
    }
    out
}
