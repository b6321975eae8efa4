//! What clause selection knows of a clause. Nothing here names a symbol, and nothing walks a term.

use crate::clause::{Ancestry, Literal};
use crate::strategy::{Priority, Weight};
use crate::terms::{Count, Counts, Terms};

/// The names of a model's inputs, in order.
pub const FEATURES: [&str; 48] = [
    "size",
    "literals",
    "positive-literals",
    "positive-equations",
    "negative-equations",
    "ground-literals",
    "variables",
    "variable-occurrences",
    "foreign-symbols",
    "novel-subterms",
    "remoteness",
    "introduced-symbols",
    "positive-size",
    "positive-variable-occurrences",
    "positive-novel-subterms",
    "largest-literal",
    "smallest-literal",
    "goal-literals",
    "variable-sides",
    "unbound-variables",
    "assumptions",
    "depth",
    "leaves",
    "goal-leaves",
    "from-goal",
    "mean-doubt",
    "worst-doubt",
    "fewer-siblings",
    "more-siblings",
    "by-superposition",
    "simplified",
    "is-ground",
    "fewer-parent-literals",
    "more-parent-literals",
    "parent-size",
    "goal-distance",
    "new-terms",
    "goal-atoms",
    "guards",
    "negative-ground-literals",
    "rarest-negative-predicate",
    "rarest-positive-predicate",
    "negative-variables",
    "positive-foreign-symbols",
    "problem-premise-size",
    "problem-equations",
    "problem-goal-size",
    "problem-premises",
];

/// A clause as a model sees it. [`FEATURES`] names the numbers.
pub type Features = [f32; FEATURES.len()];

/// The features that are the same for all clauses of an attempt.
pub(crate) type Context = [f32; 4];

/// The binary logarithm, exact at powers of two and linear between them. It is the same on every machine.
#[inline]
pub(crate) fn log2(number: f32) -> f32 {
    (number.to_bits() as i32 - (127 << 23)) as f32 * (1.0 / (1 << 23) as f32)
}

/// Sums over the literals of one sign.
#[derive(Clone, Copy, Default)]
struct Side {
    literals: u32,
    equations: u32,
    size: u32,
    variables: u32,
    ground_literals: u32,
    /// The fewest premises that any of the predicates occurs in.
    rarest: Option<u32>,
    counts: Counts,
}

impl Side {
    fn count(&self, count: Count) -> f32 {
        (if self.size > Counts::EXACT_SIZE { self.size / 2 } else { self.counts.get(count) }) as f32
    }
}

pub(crate) struct Summary {
    /// Negative, then positive.
    sides: [Side; 2],
    /// Atoms that the goal has, and atoms with only variables as arguments.
    goal_atoms: u32,
    guards: u32,
    goal_literals: u32,
    variable_sides: u32,
    largest: u32,
    smallest: u32,
    assumptions: u32,
    ancestry: Ancestry,
}

impl Summary {
    #[inline]
    pub fn of(terms: &Terms, literals: &[Literal], assumptions: usize, ancestry: Ancestry) -> Self {
        let mut summary = Self {
            sides: Default::default(),
            goal_atoms: 0,
            guards: 0,
            goal_literals: 0,
            variable_sides: 0,
            largest: 0,
            smallest: u32::MAX,
            assumptions: assumptions as u32,
            ancestry,
        };
        for literal in literals {
            let (atom, side) =
                (literal.atom(), &mut summary.sides[usize::from(literal.is_positive())]);
            let (size, counts) = (terms.size(atom), terms.counts(atom));
            side.literals += 1;
            side.size = side.size.saturating_add(size);
            side.variables |= terms.variables(atom);
            side.counts = side.counts.plus(counts);
            if let Some(sides) = terms.sides(atom) {
                side.equations += 1;
                summary.variable_sides += sides.iter().filter(|it| it.is_variable()).count() as u32;
            } else {
                let premises = terms.operator(atom).premises;
                side.rarest = Some(side.rarest.map_or(premises, |it| it.min(premises)));
            }
            side.ground_literals += u32::from(terms.is_ground(atom));
            summary.goal_atoms += u32::from(counts.get(Count::Novel) == 0);
            summary.guards += u32::from(counts.get(Count::Variables) + 1 == size);
            summary.goal_literals += u32::from(counts.get(Count::Foreign) == 0);
            summary.largest = summary.largest.max(size);
            summary.smallest = summary.smallest.min(size);
        }
        summary
    }

    pub fn has(&self, priority: Priority) -> bool {
        let [negative, positive] = &self.sides;
        match priority {
            Priority::None => true,
            Priority::Goal => self.ancestry.goal_leaves > 0.0,
            Priority::Ground => negative.variables | positive.variables == 0,
            Priority::Unit => negative.literals + positive.literals == 1,
            Priority::Positive => negative.literals == 0,
            Priority::Negative => positive.literals == 0,
            Priority::Horn => positive.literals <= 1,
        }
    }

    pub fn weight(&self, weight: &Weight) -> f32 {
        let [negative, positive] = self.sides.map(|side| {
            let (variables, foreign) = (side.count(Count::Variables), side.count(Count::Foreign));
            let in_goal = (side.size as f32 - variables - foreign).max(0.0);
            foreign
                + weight.variable * variables
                + weight.goal_symbol * in_goal
                + weight.novel * side.count(Count::Novel)
                + weight.remote * side.count(Count::Remoteness)
                + weight.literal * side.literals as f32
        });
        let sum =
            negative + weight.positive * positive + weight.depth * f32::from(self.ancestry.depth);
        let factor = if self.has(Priority::Goal) { 1.0 } else { weight.unrelated };
        sum * factor * (1.0 + weight.doubt * self.ancestry.worst_doubt)
    }

    #[inline]
    pub fn features(&self, context: &Context) -> Features {
        let ([negative, positive], ancestry) = (&self.sides, &self.ancestry);
        let count = |count| negative.count(count) + positive.count(count);
        let size = negative.size as f32 + positive.size as f32;
        let variables = negative.variables | positive.variables;
        let mut features = [
            size,
            (negative.literals + positive.literals) as f32,
            positive.literals as f32,
            positive.equations as f32,
            negative.equations as f32,
            (negative.ground_literals + positive.ground_literals) as f32,
            variables.count_ones() as f32,
            count(Count::Variables),
            count(Count::Foreign),
            count(Count::Novel),
            count(Count::Remoteness),
            count(Count::Introduced),
            positive.size as f32,
            positive.count(Count::Variables),
            positive.count(Count::Novel),
            self.largest as f32,
            self.smallest as f32,
            self.goal_literals as f32,
            self.variable_sides as f32,
            (positive.variables & !negative.variables).count_ones() as f32,
            self.assumptions as f32,
            f32::from(ancestry.depth),
            ancestry.leaves,
            ancestry.goal_leaves,
            f32::from(ancestry.goal_leaves > 0.0),
            ancestry.doubt / ancestry.leaves,
            ancestry.worst_doubt,
            f32::from(ancestry.siblings[0]),
            f32::from(ancestry.siblings[1]),
            f32::from(ancestry.by_superposition),
            f32::from(ancestry.simplified),
            f32::from(variables == 0),
            f32::from(ancestry.parent_literals[0]),
            f32::from(ancestry.parent_literals[1]),
            f32::from(ancestry.parent_size),
            f32::from(ancestry.goal_distance),
            f32::from(ancestry.new_terms),
            self.goal_atoms as f32,
            self.guards as f32,
            negative.ground_literals as f32,
            negative.rarest.unwrap_or(0).min(64) as f32,
            positive.rarest.unwrap_or(0).min(64) as f32,
            negative.variables.count_ones() as f32,
            positive.count(Count::Foreign),
            context[0],
            context[1],
            context[2],
            context[3],
        ];
        features.iter_mut().for_each(|value| *value = log2(1.0 + *value));
        features
    }
}
