//! What can be said of a formula without clausifying it: whether it is first-order, and how it uses its symbols.

use premisa_tptp::{Binder, Head, Language, Operator, Symbol, Term, Theory};
use rustc_hash::FxHashMap;

use super::Statement;

/// The signs with which a subformula occurs in the clauses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Polarity {
    pub positive: bool,
    pub negative: bool,
}

impl Polarity {
    pub const POSITIVE: Self = Self { positive: true, negative: false };
    pub const BOTH: Self = Self { positive: true, negative: true };
    /// That of a term.
    const NONE: Self = Self { positive: false, negative: false };

    pub fn flipped(self) -> Self {
        Self { positive: self.negative, negative: self.positive }
    }

    pub fn has(self, is_positive: bool) -> bool {
        if is_positive { self.positive } else { self.negative }
    }
}

pub(crate) struct Use {
    pub symbol: Symbol,
    pub arity: u32,
    pub count: u32,
    pub polarity: Polarity,
}

impl Use {
    pub fn is_predicate(&self) -> bool {
        self.polarity != Polarity::NONE
    }
}

pub(crate) struct Profile {
    /// In the order of first occurrence.
    pub uses: Vec<Use>,
    /// The place in `uses` of `p`, if the formula says `guards => (p(variables) <=> ...)`, or the same with `=`, and
    /// has no other `p`.
    pub defines: Option<usize>,
    pub interpreted: bool,
    pub equational: bool,
    pub size: usize,
}

impl Profile {
    pub fn of(theory: &Theory, statement: &Statement) -> Result<Self, String> {
        let mut profile = Self {
            uses: Vec::new(),
            defines: None,
            interpreted: false,
            equational: false,
            size: 0,
        };
        let mut places = FxHashMap::default();
        for &formula in &statement.formulas {
            let traits = theory.traits(formula);
            if theory.language(formula) == Language::Thf || traits.polymorphic || traits.extended {
                return Err("it is not CNF, FOF or TF0".into());
            }
            profile.interpreted |= traits.interpreted;
            profile.size += theory.term(formula).nodes().len();
            let polarity = Polarity { positive: !statement.negated, negative: statement.negated };
            profile.add(theory, theory.term(formula), polarity, &mut places)?;
        }
        if !statement.negated {
            let mut heads = defined_heads(theory.term(statement.formulas[0])).into_iter();
            profile.defines = heads
                .find_map(|it| places.get(&it).copied().filter(|&at| profile.uses[at].count == 1));
        }
        Ok(profile)
    }

    fn add(
        &mut self,
        theory: &Theory,
        formula: Term<'_>,
        polarity: Polarity,
        places: &mut FxHashMap<Symbol, usize>,
    ) -> Result<(), String> {
        let mut pending = vec![(formula, polarity)];
        while let Some((term, polarity)) = pending.pop() {
            let (is_formula, flipped) = (polarity != Polarity::NONE, polarity.flipped());
            let [first, others] = match term.head() {
                Head::Variable(_) if !is_formula => continue,
                Head::Symbol(symbol) => {
                    let arity = term.children().count() as u32;
                    let place = *places.entry(symbol).or_insert_with(|| {
                        self.uses.push(Use { symbol, arity, count: 0, polarity });
                        self.uses.len() - 1
                    });
                    let known = &mut self.uses[place];
                    if (known.arity, known.is_predicate()) != (arity, is_formula) {
                        return Err(used_in_two_ways(theory, symbol));
                    }
                    known.count += 1;
                    known.polarity.positive |= polarity.positive;
                    known.polarity.negative |= polarity.negative;
                    [Polarity::NONE; 2]
                }
                Head::Binder(Binder::Forall | Binder::Exists | Binder::Implicit) if is_formula => {
                    let body = term.last_child();
                    if term.nodes().len() > body.nodes().len() + 2
                        || term.children().count() == 2
                            && !matches!(term.nodes()[1].head(), Head::Symbol(_))
                    {
                        return Err("a variable's type is not a sort".into());
                    }
                    pending.push((body, polarity));
                    continue;
                }
                Head::Operator(operator) if is_formula => match operator {
                    Operator::True | Operator::False | Operator::And | Operator::Or => {
                        [polarity; 2]
                    }
                    Operator::Not | Operator::Nor | Operator::Nand => [flipped; 2],
                    Operator::Implies => [flipped, polarity],
                    Operator::ImpliedBy => [polarity, flipped],
                    Operator::Iff | Operator::Xor => [Polarity::BOTH; 2],
                    Operator::Equal => {
                        self.equational = true;
                        [Polarity::NONE; 2]
                    }
                    _ => return Err("it is not a first-order formula".into()),
                },
                _ => return Err("it is not a first-order formula".into()),
            };
            let start = pending.len();
            let children = term.children().enumerate();
            pending.extend(children.map(|(at, it)| (it, if at == 0 { first } else { others })));
            pending[start..].reverse();
        }
        Ok(())
    }
}

pub(super) fn used_in_two_ways(theory: &Theory, symbol: Symbol) -> String {
    format!("`{}` is used in two different ways", theory.symbols().spelling(symbol))
}

/// The symbols of the sides of a guarded equivalence or equation whose arguments are all of its variables.
fn defined_heads(mut formula: Term<'_>) -> Vec<Symbol> {
    let mut variables = 0;
    loop {
        match formula.head() {
            Head::Binder(Binder::Forall) => variables += 1,
            Head::Operator(Operator::Implies) => {}
            Head::Operator(Operator::Iff | Operator::Equal) => break,
            _ => return Vec::new(),
        }
        formula = formula.last_child();
    }
    let head = |side: Term<'_>| {
        let Head::Symbol(symbol) = side.head() else { return None };
        let level = |it: Term<'_>| if let Head::Variable(at) = it.head() { Some(at) } else { None };
        let mut levels: Vec<u32> = side.children().map(level).collect::<Option<_>>()?;
        levels.sort_unstable();
        levels.into_iter().eq(0..variables).then_some(symbol)
    };
    formula.children().filter_map(head).collect()
}
