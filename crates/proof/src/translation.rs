//! The text that provers get, under generated names that every prover reads and prints alike, and the way back.

use std::fmt::Write;
use std::sync::Arc;

use premisa_tptp::{Language, Naming, Theory, Word, write_spelled};
use rustc_hash::FxHashMap;

use crate::input::{Input, Label, Statement, Unit};
use crate::problem::Problem;

/// One unit of a problem's text.
#[derive(Clone, Debug)]
pub struct UnitText {
    /// The whole unit, with its line end.
    pub text: Arc<str>,
    /// A number that stands for this text in every problem of the same [`Translation`].
    pub shared_id: Option<u32>,
    /// The probability that a proof uses it.
    pub probability: f32,
}

/// Prints problems of one theory. A unit that many problems share is printed once.
#[derive(Default)]
pub struct Translation {
    shared: FxHashMap<u32, Arc<str>>,
}

impl Translation {
    /// The units of a problem, after its transforms: declarations, premises, and then goals.
    pub fn units(&mut self, theory: &Theory, problem: &Problem) -> Vec<UnitText> {
        let input = problem.input(theory);
        let text_of = |unit: &Unit| {
            let text = match unit.shared_id {
                Some(id) => self.shared.entry(id).or_insert_with(|| print(&input, unit)).clone(),
                None => print(&input, unit),
            };
            UnitText { text, shared_id: unit.shared_id, probability: unit.probability }
        };
        input.units.iter().map(text_of).collect()
    }
}

fn print(input: &Input<'_>, unit: &Unit) -> Arc<str> {
    let language = match unit.language(input.theory) {
        Language::Tcf => Language::Tff,
        language => language,
    };
    let mut text = format!("{}({},{},", language.keyword(), unit.label, unit.role.name());
    match &unit.statement {
        Statement::Original(it) => input.theory.write_formula(&mut text, *it, Naming::Generated),
        Statement::Rewritten(formula) => {
            write_spelled(&mut text, formula.term(), language, &mut |out, word| match word {
                Word::Symbol(symbol) => input.signature.write_generated(out, symbol, language),
                Word::Variable(level) => _ = write!(out, "X{level}"),
            });
        }
    }
    (text + ").\n").into()
}

impl Problem {
    /// A prover's message about this problem, with the user's names for its symbols and units.
    pub fn in_user_names(&self, theory: &Theory, message: &str) -> String {
        let unit_name = |word: &str| {
            let (Label::Premise(formula) | Label::Assumed(formula)) = Label::parse(word)? else {
                return None;
            };
            let mut units =
                theory.goals(self.id).iter().copied().chain(theory.problem_units(self.id));
            Some(theory.name(units.find(|&unit| theory.unit(unit).formula == formula)?))
        };
        replace_words(message, |word| user_symbol(theory, word).or_else(|| unit_name(word)))
    }
}

/// Any text, with the user's spelling for each generated symbol in it.
pub(crate) fn with_user_symbols(theory: &Theory, text: &str) -> String {
    replace_words(text, |word| user_symbol(theory, word))
}

fn user_symbol<'a>(theory: &'a Theory, word: &str) -> Option<&'a str> {
    Some(theory.symbols().spelling(theory.symbols().from_generated(word)?))
}

fn replace_words<'a>(text: &'a str, replacement: impl Fn(&str) -> Option<&'a str>) -> String {
    let is_break = |next: char| !next.is_ascii_alphanumeric() && next != '_' && next != '"';
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_break) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
        out.extend([replacement(word).unwrap_or(word), rest]);
    }
    out
}
