//! One attempt's premises in the order of entry, and the loading of their clauses.

use std::ops::Range;
use std::sync::Arc;

use premisa_tptp::{Role, Symbol, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::formula::Local;
use super::profile::{Profile, used_in_two_ways};
use super::sorts::{self, Declarations, Type};
use super::{Cache, Statement, precedence, ranking};
use crate::Input;
use crate::budget::{Budget, Stop};
use crate::clause::Literal;
use crate::signature::{Operator, Origin, Sort};
use crate::strategy::Strategy;
use crate::terms::{Term, Terms};

/// A formula that is assumed. The negated conjecture is one too.
pub(crate) struct Premise {
    pub units: SmallVec<[UnitId; 2]>,
    pub statement: Statement,
    pub is_goal: bool,
    pub is_hypothesis: bool,
    pub probability: f32,
    pub distance: u32,
    /// 0 for a goal, and from 1 on for the others.
    pub rank: u32,
    profile: Arc<Profile>,
    /// Where the numbers of its profile's symbols are in the problem's list.
    pub symbols: Range<usize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub occurrences: u32,
    /// How many premises have the symbol, and how many have it negated and plain.
    pub premises: u32,
    by_sign: [u32; 2],
    /// The size of the first premise that defines it, or 0.
    pub definition: u32,
    /// The rank of the first premise that has it.
    pub rank: u32,
}

#[derive(Default)]
pub(crate) struct Problem {
    pub premises: Vec<Premise>,
    pub declarations: Declarations,
    pub numbers: FxHashMap<Symbol, u32>,
    /// In a typed attempt, the type of each symbol of the input.
    pub types: FxHashMap<Symbol, Type>,
    /// Whether the input means more than the search knows, so that saturation shows nothing.
    pub interpreted: bool,
    symbols: Vec<u32>,
    usage: Vec<Usage>,
    commonest: u32,
}

fn refusal(theory: &Theory, unit: UnitId, cause: &str) -> Stop {
    Stop::Inappropriate(format!("cannot read `{}`: {cause}", theory.name(unit)))
}

impl Problem {
    pub fn read(
        &mut self,
        inputs: &[Input<'_>],
        cache: &mut Cache,
        terms: &mut Terms,
        strategy: &Strategy,
        budget: &mut Budget<'_>,
    ) -> Result<(), Stop> {
        let (mut conjectures, mut assumed) = (SmallVec::new(), Vec::new());
        for input in inputs {
            if !(input.probability > 0.0 && input.probability <= 1.0) {
                let cause = format!("the probability {} is not in (0, 1]", input.probability);
                return Err(Stop::Inappropriate(cause));
            }
            let cached = cache.bytes;
            for &unit in cache.units(input).map_err(Stop::Inappropriate)?.iter() {
                let (theory, role) = (&cache.theory, cache.theory.unit(unit).role);
                self.declarations.typed |= theory.language(theory.unit(unit).formula).is_typed();
                terms.spend(100);
                match role {
                    Role::Type => (self.declarations.add(theory, unit))
                        .map_err(|cause| refusal(theory, unit, &cause))?,
                    Role::Unknown => return Err(refusal(theory, unit, "its role is unknown")),
                    Role::Interpretation => self.interpreted = true,
                    _ if role.is_conjecture() => conjectures.push(unit),
                    _ => assumed.push((unit, role, input.probability)),
                }
            }
            budget.notice_reading(cache.bytes - cached)?;
        }
        let mut seen = FxHashSet::default();
        assumed.sort_by_key(|&(_, role, _)| role != Role::NegatedConjecture);
        assumed.retain(|&(unit, ..)| seen.insert(cache.theory.unit(unit).formula));
        self.usage.resize(terms.operators.len(), Usage::default());
        let goal = (!conjectures.is_empty()).then_some((conjectures, Role::Conjecture, 1.0));
        let assumed =
            assumed.into_iter().map(|(unit, role, chance)| (smallvec![unit], role, chance));
        for (units, role, probability) in goal.into_iter().chain(assumed) {
            let cached = cache.bytes;
            self.add(units, role, probability, cache, terms)?;
            budget.notice_reading(cache.bytes - cached)?;
        }
        terms.spend(ranking::rank(
            &mut self.premises,
            &self.symbols,
            &self.usage,
            strategy.tolerance,
        ));
        self.order_symbols(terms, strategy);
        Ok(())
    }

    fn add(
        &mut self,
        units: SmallVec<[UnitId; 2]>,
        role: Role,
        probability: f32,
        cache: &mut Cache,
        terms: &mut Terms,
    ) -> Result<(), Stop> {
        let formulas = units.iter().map(|&unit| cache.theory.unit(unit).formula).collect();
        let statement = Statement { formulas, negated: role == Role::Conjecture };
        let profile = cache.profile(&statement);
        let (theory, start) = (&cache.theory, self.symbols.len());
        let refuse = |cause: String| refusal(theory, units[0], &cause);
        let profile = profile.map_err(refuse)?;
        self.interpreted |= profile.interpreted;
        terms.spend(150 + 30 * profile.uses.len() as u64);
        for it in &profile.uses {
            let number = *self.numbers.entry(it.symbol).or_insert(terms.operators.len() as u32);
            if number as usize == terms.operators.len() {
                let mut sort = if it.is_predicate() { Sort::Boolean } else { Sort::Individual };
                if self.declarations.typed {
                    let (arity, declarations) = (it.arity as usize, &self.declarations);
                    let found = declarations.type_of(theory, it.symbol, arity, it.is_predicate());
                    sort = self.types.entry(it.symbol).or_insert(found.map_err(refuse)?).result;
                }
                terms.operators.push(Operator::new(Origin::Input(it.symbol), it.arity, sort));
                self.usage.push(Usage::default());
            }
            let operator = &terms.operators[number as usize];
            if (operator.arity, operator.sort == Sort::Boolean) != (it.arity, it.is_predicate()) {
                return Err(refuse(used_in_two_ways(theory, it.symbol)));
            }
            let usage = &mut self.usage[number as usize];
            usage.occurrences = usage.occurrences.saturating_add(it.count);
            usage.premises += 1;
            usage.by_sign[0] += u32::from(it.polarity.negative);
            usage.by_sign[1] += u32::from(it.polarity.positive);
            self.symbols.push(number);
        }
        self.premises.push(Premise {
            units,
            statement,
            is_goal: matches!(role, Role::Conjecture | Role::NegatedConjecture),
            is_hypothesis: role == Role::Hypothesis,
            probability,
            distance: 0,
            rank: 0,
            profile,
            symbols: start..self.symbols.len(),
        });
        Ok(())
    }

    fn order_symbols(&mut self, terms: &mut Terms, strategy: &Strategy) {
        for premise in self.premises.iter().rev() {
            for &symbol in &self.symbols[premise.symbols.clone()] {
                self.usage[symbol as usize].rank = premise.rank;
            }
            if let Some(place) = premise.profile.defines {
                let symbol = self.symbols[premise.symbols.start + place];
                self.usage[symbol as usize].definition = premise.profile.size.min(1000) as u32;
            }
        }
        self.commonest = self.usage.iter().map(|it| it.occurrences).max().unwrap_or(0).max(1);
        terms.spend(60 * self.usage.len() as u64);
        for (number, (operator, usage)) in (0..).zip(terms.operators.iter_mut().zip(&self.usage)) {
            precedence::place(operator, number, usage, self.commonest, strategy);
        }
    }

    /// The mean size of the first premises, the share of them that has equations, and the size of the goals.
    pub fn character(&self) -> [f32; 3] {
        let first = &self.premises[..self.premises.len().min(64)];
        let mean = |measure: fn(&Profile) -> usize| {
            first.iter().map(|it| measure(&it.profile)).sum::<usize>() as f32
                / first.len().max(1) as f32
        };
        let goals = self.premises.iter().take_while(|it| it.is_goal).map(|it| it.profile.size);
        [mean(|it| it.size), mean(|it| usize::from(it.equational)), goals.sum::<usize>() as f32]
    }

    /// Hands each clause of a premise to `take` with its part, unless no other premise could resolve a literal of it.
    pub fn load(
        &self,
        index: u32,
        cache: &mut Cache,
        terms: &mut Terms,
        strategy: &Strategy,
        mut take: impl FnMut(&mut Terms, u32, &mut Vec<Literal>),
    ) -> Result<(), Stop> {
        let premise = &self.premises[index as usize];
        if self.declarations.typed {
            terms.spend(25 * premise.profile.size as u64);
            for (&unit, &formula) in premise.units.iter().zip(&premise.statement.formulas) {
                sorts::check(&cache.theory, formula, |symbol| &self.types[&symbol])
                    .map_err(|cause| refusal(&cache.theory, unit, &cause))?;
            }
        }
        let clausal = (cache.clausal(&premise.statement, strategy.naming))
            .ok_or_else(|| refusal(&cache.theory, premise.units[0], "its clauses are too large"))?;
        let symbols: SmallVec<[u32; 32]> = (0..)
            .zip(&clausal.locals)
            .map(|(place, local)| self.symbol(index, place, local, terms, strategy))
            .collect();
        let mut built: SmallVec<[Term; 128]> = SmallVec::new();
        let mut images: SmallVec<[Term; 8]> = SmallVec::new();
        for (local, arguments) in clausal.nodes() {
            images.clear();
            images.extend(
                arguments
                    .iter()
                    .map(|&it| if it.is_variable() { it } else { built[it.0 as usize] }),
            );
            let symbol = match clausal.locals[local as usize] {
                Local::Equality(sort) => {
                    terms.equality(sort.unwrap_or_else(|| terms.operator(images[0]).sort))
                }
                _ => symbols[local as usize],
            };
            built.push(terms.apply(symbol, &images));
        }
        let defined = premise.profile.defines.map(|at| self.symbols[premise.symbols.start + at]);
        let is_pure = |terms: &Terms, literal: &Literal| {
            let symbol = terms.symbol(literal.atom());
            // A definition's own clauses resolve with each other only to tautologies.
            let own = u32::from(defined == Some(symbol));
            let usage = self.usage.get(symbol as usize);
            usage.is_some_and(|it| it.by_sign[usize::from(!literal.is_positive())] == own)
        };
        let mut literals = Vec::new();
        for (part, clause) in clausal.clauses() {
            literals.clear();
            literals.extend(clause.iter().map(|it| it.with_atom(built[it.atom().0 as usize])));
            if !literals.iter().any(|literal| is_pure(terms, literal)) {
                take(terms, part, &mut literals);
            }
        }
        Ok(())
    }

    /// The number in this attempt of a symbol of a premise's clausal form. That of equality depends on its sides.
    fn symbol(
        &self,
        premise: u32,
        index: u32,
        local: &Local,
        terms: &mut Terms,
        strategy: &Strategy,
    ) -> u32 {
        terms.spend(20);
        match *local {
            Local::Input { symbol, .. } => self.numbers[&symbol],
            Local::Equality(_) => u32::MAX,
            Local::Introduced { result, .. } => {
                let (origin, number) =
                    (Origin::Introduced { premise, index }, terms.operators.len() as u32);
                let mut operator = Operator::new(origin, local.arity() as u32, result);
                let rank = self.premises[premise as usize].rank;
                let usage = Usage { occurrences: 3, rank, ..Usage::default() };
                precedence::place(&mut operator, number, &usage, self.commonest.max(3), strategy);
                terms.operators.push(operator);
                number
            }
        }
    }
}
