//! What can be said of each formula and symbol before there is any goal or proof.
//!
//! A symbol's *basic facts* are the formulas that probably state its definition, type and basic laws: the first few
//! that contain it, the next small ones, and those that rename it.

use premisa_tptp::{FormulaId, Head, Operator, Symbol};
use rustc_hash::FxHashMap;

use super::inputs::{Inputs, PremiseInputs};
use super::typing::Rules;
use crate::formula::outline::{Literal, Outline, Polarity, is_existential};
use crate::library::knowledge::Knowledge;
use crate::trees::forest::WIDTH;
use crate::util::{hash, number_in_order};

const CODES: usize = PremiseInputs::COLUMNS.end - PremiseInputs::COLUMNS.start;
const FIRST_BASIC_FACTS: usize = 3;
const MOST_BASIC_FACTS: usize = 16;
const LARGEST_BASIC_FACT: usize = 28;

#[derive(Clone, Copy, Default)]
pub struct Profile {
    /// Formulas have one shape if their literals, guards apart, differ only by a renaming of symbols.
    pub shape: u32,
    /// Its rarest symbol, which is usually its subject. SInE calls that a trigger.
    pub trigger: Option<u32>,
    /// The symbol of it that the library introduced last.
    pub newest: Option<u32>,
    /// How many earlier formulas have its newest symbol. Definitions and typing facts come first.
    pub earlier_mentions: f32,
    /// The sum of its symbols' weights.
    pub symbol_weight: f32,
    /// Its [`PremiseInputs`], quantised.
    pub codes: [u8; CODES],
}

#[derive(Clone, Default)]
pub struct SymbolProfile {
    /// The formulas whose trigger it is.
    pub triggered: Vec<FormulaId>,
    basic_facts: Vec<FormulaId>,
    first_position: usize,
    mentions: u32,
}

#[derive(Clone, Default)]
pub struct Profiles {
    formulas: Vec<Profile>,
    pub symbols: Vec<SymbolProfile>,
    /// The formulas of each shape.
    pub shapes: Vec<Vec<FormulaId>>,
    pub rules: Rules,
    shape_numbers: FxHashMap<u64, u32>,
}

/// The hash of an outline's shape, and the symbols that fill it, in order of first occurrence.
pub fn shape_of(outline: &Outline) -> (u64, Vec<Symbol>) {
    /// Later nodes are ignored, which bounds the quadratic cost of numbering.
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

    /// A symbol's basic facts, each with a weight that falls along the list.
    pub fn basic_facts_of(&self, symbol: u32) -> impl Iterator<Item = (FormulaId, f32)> {
        let basic_facts = self.symbols[symbol as usize].basic_facts.iter().enumerate();
        basic_facts
            .map(|(place, &formula)| (formula, 3.0 / (3 + place.min(MOST_BASIC_FACTS)) as f32))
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
            self.rules.add_if_rule(knowledge, formula);
        }
    }

    fn enter(&mut self, knowledge: &Knowledge, formula: FormulaId) -> Profile {
        let (index, outline) = (knowledge.symbols(), knowledge.outline(formula));
        let (symbols, position) = (index.features(formula), knowledge.position(formula));
        let next_shape = self.shapes.len() as u32;
        let shape = *self.shape_numbers.entry(shape_of(outline).0).or_insert(next_shape);
        self.shapes.resize(self.shape_numbers.len(), Vec::new());
        self.shapes[shape as usize].push(formula);

        let is_renaming = knowledge.is_renaming(formula);
        let renamed = knowledge.symbols_in(outline.core().filter(|_| is_renaming));
        let is_small = outline.size() <= LARGEST_BASIC_FACT;
        let room = if is_small { MOST_BASIC_FACTS } else { FIRST_BASIC_FACTS };
        for &number in symbols {
            let symbol = &mut self.symbols[number as usize];
            if symbol.mentions == 0 {
                symbol.first_position = position;
            }
            symbol.mentions += 1;
            if symbol.basic_facts.len() < room || renamed.contains(&number) {
                symbol.basic_facts.push(formula);
            }
        }
        let frequency = |symbol: &u32| index.formulas(*symbol).len();
        let trigger = symbols.iter().copied().min_by_key(frequency);
        if let Some(trigger) = trigger {
            self.symbols[trigger as usize].triggered.push(formula);
        }
        let newest =
            symbols.iter().copied().max_by_key(|&it| self.symbols[it as usize].first_position);
        let newest_profile = newest.map(|symbol| &self.symbols[symbol as usize]);
        let earlier_mentions = newest_profile.map_or(0.0, |symbol| (symbol.mentions - 1) as f32);
        let symbol_weight: f32 = symbols.iter().map(|&symbol| index.weight(symbol)).sum();

        let count = |test: fn(&Literal) -> bool| outline.core().filter(test).count() as f32;
        let introduced = newest_profile.map_or(position, |symbol| symbol.first_position);
        let size_without_guards: usize = outline.core().map(|it| it.atom.nodes().len()).sum();
        let existential = outline.variables().filter(|&variable| is_existential(variable));
        let conclusion = outline.core().next_back().map(|literal| literal.atom);
        let inputs = PremiseInputs {
            earlier_mentions,
            newest_symbol_age: position.abs_diff(introduced) as f32,
            trigger_mentions: trigger.map_or(0, |it| self.symbols[it as usize].mentions) as f32,
            trigger_frequency: trigger.map_or(0, |symbol| frequency(&symbol)) as f32,
            trigger_weight: trigger.map_or(0.0, |symbol| index.weight(symbol)),
            symbol_weight,
            is_renaming: is_renaming.into(),
            symbols: symbols.len() as f32,
            size: outline.size() as f32,
            size_without_guards: size_without_guards as f32,
            guards: outline.guards().count() as f32,
            positive_literals: count(|literal| literal.polarity == Polarity::Positive),
            negative_literals: count(|literal| literal.polarity == Polarity::Negative),
            bipolar_literals: count(|literal| literal.polarity == Polarity::Both),
            equations: count(|literal| literal.atom.head() == Head::Operator(Operator::Equal)),
            unary_literals: count(|literal| literal.atom.children().count() == 1),
            variables: outline.variables().max().map_or(0, |last| last / 2 + 1) as f32,
            existential_occurrences: existential.count() as f32,
            conclusion_size: conclusion.map_or(0, |atom| atom.nodes().len()) as f32,
            conclusion_symbols: conclusion.map_or(0, |atom| atom.symbols().count()) as f32,
            same_shape_so_far: self.shapes[shape as usize].len() as f32,
        };
        let mut row = [0; WIDTH];
        inputs.write_to(&mut row);
        let codes = std::array::from_fn(|at| row[PremiseInputs::COLUMNS.start + at]);
        Profile { shape, trigger, newest, earlier_mentions, symbol_weight, codes }
    }
}
