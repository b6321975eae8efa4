//! What can be said of each formula before there is any goal or proof.

use premisa_tptp::{FormulaId, Head, Operator, Symbol};
use rustc_hash::FxHashMap;

use super::typing::Rules;
use crate::features::{hash, number_in_order};
use crate::knowledge::Knowledge;
use crate::outline::{Literal, Outline, Polarity, is_existential};
use crate::trees::code;

pub(super) const PROFILE_INPUTS: usize = 21;
/// A symbol's basics are the first few formulas that have it, the next small ones up to a number, and its renamings.
const FIRST_BASICS: usize = 3;
const MOST_BASICS: usize = 16;
const LARGEST_BASIC: usize = 28;

#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    /// Formulas have one shape if their literals, guards apart, differ only by a renaming of symbols.
    pub shape: u32,
    /// Its rarest symbol, which is usually what it is about.
    pub trigger: Option<u32>,
    /// The symbol of it that the library introduced last.
    pub newest: Option<u32>,
    /// How many earlier formulas have its newest symbol. Definitions and typing facts come first.
    pub seniority: f32,
    /// The sum of its symbols' weights.
    pub symbol_weight: f32,
    pub inputs: [u8; PROFILE_INPUTS],
}

#[derive(Clone, Default)]
pub(super) struct SymbolProfile {
    /// The formulas whose trigger it is.
    pub triggered: Vec<FormulaId>,
    /// The formulas that probably state its definition and basic laws.
    pub basics: Vec<FormulaId>,
    first_position: usize,
    mentions: u32,
}

#[derive(Clone, Default)]
pub(super) struct Profiles {
    formulas: Vec<Profile>,
    pub symbols: Vec<SymbolProfile>,
    /// The formulas of each shape.
    pub shapes: Vec<Vec<FormulaId>>,
    pub rules: Rules,
    shape_numbers: FxHashMap<u64, u32>,
}

/// The hash of an outline's shape, and the symbols that fill it, in order of first occurrence.
pub(super) fn shape_of(outline: &Outline) -> (u64, Vec<Symbol>) {
    /// What lies further on plays no part, which bounds the quadratic cost of numbering.
    const LONGEST_SHAPE: usize = 256;
    let (mut symbols, mut variables) = (Vec::new(), Vec::new());
    let nodes = outline
        .core()
        .flat_map(|literal| literal.atom.nodes().iter().map(move |node| (node, literal.polarity)));
    let shape = nodes.take(LONGEST_SHAPE).fold(0, |so_far, (node, polarity)| {
        let label = match node.head() {
            Head::Symbol(symbol) => number_in_order(&mut symbols, symbol) as u64,
            Head::Variable(variable) => !number_in_order(&mut variables, variable) as u64,
            head => hash(head),
        };
        hash((so_far, label, node.size(), polarity))
    });
    (shape, symbols)
}

impl Profiles {
    pub fn of(&self, formula: FormulaId) -> &Profile {
        &self.formulas[formula.index()]
    }

    /// A symbol's basics, each with a weight that falls along the list.
    pub fn basics_of(&self, symbol: u32) -> impl Iterator<Item = (FormulaId, f32)> {
        let basics = self.symbols[symbol as usize].basics.iter().enumerate();
        basics.map(|(place, &formula)| (formula, 3.0 / (3 + place.min(MOST_BASICS)) as f32))
    }

    /// Takes in the new formulas.
    pub fn extend(&mut self, knowledge: &Knowledge) {
        let new = self.formulas.len()..knowledge.formula_count();
        let mut new: Vec<FormulaId> = new.map(FormulaId::from_index).collect();
        new.sort_unstable_by_key(|&formula| knowledge.position(formula));
        self.formulas.resize(knowledge.formula_count(), Profile::default());
        self.symbols.resize(knowledge.symbols().feature_count(), SymbolProfile::default());
        for formula in new {
            self.formulas[formula.index()] = self.enter(knowledge, formula);
            self.rules.offer(knowledge, formula);
        }
    }

    fn enter(&mut self, knowledge: &Knowledge, formula: FormulaId) -> Profile {
        let (index, outline) = (knowledge.symbols(), knowledge.outline(formula));
        let (symbols, position) = (index.features(formula), knowledge.position(formula));
        let next_shape = self.shapes.len() as u32;
        let shape = *self.shape_numbers.entry(shape_of(outline).0).or_insert(next_shape);
        self.shapes.resize(self.shape_numbers.len(), Vec::new());
        self.shapes[shape as usize].push(formula);

        let core_symbols = outline.core().flat_map(|literal| literal.atom.symbols());
        let core_symbols: Vec<u32> =
            core_symbols.filter_map(|it| knowledge.symbol_number(it)).collect();
        for &number in symbols {
            let symbol = &mut self.symbols[number as usize];
            if symbol.mentions == 0 {
                symbol.first_position = position;
            }
            symbol.mentions += 1;
            let room = if outline.size() <= LARGEST_BASIC { MOST_BASICS } else { FIRST_BASICS };
            if symbol.basics.len() < room
                || knowledge.is_renaming(formula) && core_symbols.contains(&number)
            {
                symbol.basics.push(formula);
            }
        }
        let spread = |symbol: &u32| index.formulas(*symbol).len();
        let trigger = symbols.iter().copied().min_by_key(spread);
        if let Some(trigger) = trigger {
            self.symbols[trigger as usize].triggered.push(formula);
        }
        let newest =
            symbols.iter().copied().max_by_key(|&it| self.symbols[it as usize].first_position);
        let newest_profile = newest.map(|symbol| &self.symbols[symbol as usize]);
        let seniority = newest_profile.map_or(0.0, |symbol| (symbol.mentions - 1) as f32);
        let symbol_weight: f32 = symbols.iter().map(|&symbol| index.weight(symbol)).sum();

        let count = |test: fn(&Literal) -> bool| outline.core().filter(test).count() as f32;
        let nodes = || outline.literals().flat_map(|literal| literal.atom.nodes());
        let variables = || {
            nodes().filter_map(|node| match node.head() {
                Head::Variable(variable) => Some(variable),
                _ => None,
            })
        };
        let conclusion = outline.core().next_back().map(|literal| literal.atom);
        let inputs = [
            seniority,
            newest_profile.map_or(0, |symbol| position.abs_diff(symbol.first_position)) as f32,
            trigger.map_or(0, |symbol| self.symbols[symbol as usize].mentions) as f32,
            trigger.map_or(0, |symbol| spread(&symbol)) as f32,
            trigger.map_or(0.0, |symbol| index.weight(symbol)),
            symbol_weight,
            f32::from(knowledge.is_renaming(formula)),
            symbols.len() as f32,
            outline.size() as f32,
            outline.core().map(|literal| literal.atom.nodes().len()).sum::<usize>() as f32,
            outline.literals().filter(|literal| literal.is_guard).count() as f32,
            count(|literal| literal.polarity == Polarity::Positive),
            count(|literal| literal.polarity == Polarity::Negative),
            count(|literal| literal.polarity == Polarity::Both),
            count(|literal| literal.atom.head() == Head::Operator(Operator::Equal)),
            count(|literal| literal.atom.children().count() == 1),
            variables().max().map_or(0, |last| last / 2 + 1) as f32,
            variables().filter(|&variable| is_existential(variable)).count() as f32,
            conclusion.map_or(0, |atom| atom.nodes().len()) as f32,
            conclusion.map_or(0, |atom| atom.symbols().count()) as f32,
            self.shapes[shape as usize].len() as f32,
        ];
        Profile { shape, trigger, newest, seniority, symbol_weight, inputs: inputs.map(code) }
    }
}
