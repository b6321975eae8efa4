//! The *outline* of a formula: its literals with their polarities, without connectives, quantifiers or type tags.
//!
//! The outline of `![X]: (nat(X) => ~ less(X, zero))` is the guard `nat(X)` and the negative literal `less(X, zero)`.
//! Features and matching work on outlines, so they treat every TPTP language and every encoding of types alike.

use premisa_tptp::{Binder, Head, Node, Operator, Symbol, Term};
use rustc_hash::FxHashSet;

use super::wrappers::Wrappers;

/// A literal's sign in the negation normal form of its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polarity {
    Positive,
    Negative,
    /// Inside an equivalence.
    Both,
}

impl Polarity {
    /// The polarity under a negation.
    pub fn flipped(self) -> Self {
        match self {
            Self::Positive => Self::Negative,
            Self::Negative => Self::Positive,
            Self::Both => Self::Both,
        }
    }
}

/// An atom of a formula and the part that it plays there.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    /// The atom. Each binder has a variable number of its own, which is odd if the variable is existential.
    pub atom: Term<'a>,
    /// Its polarity.
    pub polarity: Polarity,
    /// Whether it only restricts the range of a variable, as `set(X)` does in `![X]: (set(X) => ...)`.
    pub is_guard: bool,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: u32,
    polarity: Polarity,
    is_guard: bool,
}

/// The literals of a formula, and the types that it mentions.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    types: Vec<Node>,
}

/// The context of a subformula.
#[derive(Clone, Copy)]
struct Place {
    polarity: Polarity,
    /// The number of enclosing binders.
    depth: u32,
    /// Set directly under a block of quantifiers.
    block: Option<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    first_level: u32,
    /// Whether an atom here would restrict the block's variables.
    restricts: bool,
}

impl Place {
    fn negated(self) -> Self {
        let block = self.block.map(|block| Block { restricts: !block.restricts, ..block });
        Self { polarity: self.polarity.flipped(), block, ..self }
    }
}

enum Step<'a> {
    Copy(Term<'a>, u32),
    /// Fills in the size of the node at this index.
    Close(usize),
}

pub fn is_variable(term: Term) -> bool {
    matches!(term.head(), Head::Variable(_))
}

/// Whether a variable of an outline is existential.
pub fn is_existential(variable: u32) -> bool {
    variable % 2 == 1
}

struct Builder<'a> {
    wrappers: &'a Wrappers,
    outline: Outline,
    /// The variable number of each enclosing binder.
    scope: Vec<u32>,
    binder_count: u32,
    steps: Vec<Step<'a>>,
}

impl<'a> Builder<'a> {
    fn add_formula(&mut self, formula: Term<'a>) {
        let mut pending =
            vec![(formula, Place { polarity: Polarity::Positive, depth: 0, block: None })];
        while let Some((term, place)) = pending.pop() {
            let first_pushed = pending.len();
            let outside_block = Place { block: None, ..place };
            let mut push = |places: [Place; 2]| {
                pending.extend(term.children().zip(0..).map(|(it, at)| (it, places[at.min(1)])));
            };
            match term.head() {
                Head::Operator(Operator::True | Operator::False) => {}
                Head::Operator(Operator::And | Operator::Or) => push([place; 2]),
                Head::Operator(Operator::Not | Operator::Nor | Operator::Nand) => {
                    push([place.negated(); 2])
                }
                Head::Operator(Operator::Implies) => push([place.negated(), outside_block]),
                Head::Operator(Operator::ImpliedBy) => push([outside_block, place.negated()]),
                Head::Operator(Operator::Iff | Operator::Xor) => {
                    push([Place { polarity: Polarity::Both, ..outside_block }; 2]);
                }
                Head::Binder(_) => pending.push(self.enter_quantifiers(term, place)),
                _ => self.add_atom(term, place),
            }
            pending[first_pushed..].reverse();
        }
    }

    fn enter_quantifiers(&mut self, mut term: Term<'a>, place: Place) -> (Term<'a>, Place) {
        let (head, mut depth) = (term.head(), place.depth);
        let is_exists = matches!(head, Head::Binder(Binder::Exists | Binder::ExistsType));
        let existential =
            place.polarity == if is_exists { Polarity::Positive } else { Polarity::Negative };
        while term.head() == head {
            term = self.bind(term, depth, existential);
            depth += 1;
        }
        let block = Some(Block { first_level: place.depth, restricts: is_exists });
        (term, Place { depth, block, ..place })
    }

    /// Numbers the binder's variable and returns its body.
    fn bind(&mut self, binder: Term<'a>, depth: u32, existential: bool) -> Term<'a> {
        self.scope.truncate(depth as usize);
        self.scope.push(2 * self.binder_count + u32::from(existential));
        self.binder_count += 1;
        let mut children = binder.children();
        if let (Some(variable_type), Some(_)) = (children.next(), children.next()) {
            self.outline.types.extend(variable_type.nodes());
        }
        binder.last_child()
    }

    fn add_atom(&mut self, atom: Term<'a>, place: Place) {
        let start = self.outline.nodes.len();
        self.steps.push(Step::Copy(atom, place.depth));
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Copy(term, depth) => self.copy(term, depth),
                Step::Close(index) => {
                    let nodes = &mut self.outline.nodes;
                    nodes[index] = Node::new(nodes[index].head(), nodes.len() - index);
                }
            }
        }
        let subject = Term::new(&self.outline.nodes[start..]).children().next().map(Term::head);
        let is_guard = match (place.block, subject) {
            (Some(Block { first_level, restricts: true }), Some(Head::Variable(variable))) => {
                let block_start = self.scope[first_level as usize];
                variable >= block_start
                    && self.outline.nodes[start].head() != Head::Operator(Operator::Equal)
            }
            _ => false,
        };
        let entry = Entry { start: start as u32, polarity: place.polarity, is_guard };
        self.outline.entries.push(entry);
    }

    /// Copies the root of `term` and schedules its children.
    fn copy(&mut self, term: Term<'a>, mut depth: u32) {
        if let Some((inner, type_tag)) = self.wrappers.unwrap(term) {
            self.outline.types.extend(type_tag.map_or(&[][..], Term::nodes));
            return self.steps.push(Step::Copy(inner, depth));
        }
        let mut head = term.head();
        self.steps.push(Step::Close(self.outline.nodes.len()));
        let first_pushed = self.steps.len();
        let mut children = term.children();
        match head {
            Head::Variable(level) => {
                head = Head::Variable(self.scope.get(level as usize).copied().unwrap_or(0))
            }
            Head::Binder(_) => {
                let body = self.bind(term, depth, false);
                depth += 1;
                self.steps.push(Step::Copy(body, depth));
                children.by_ref().for_each(drop);
            }
            // `f @ a` is `f(a)`.
            Head::Operator(Operator::Apply)
                if matches!(term.nodes()[1].head(), Head::Symbol(_)) =>
            {
                head = children.next().map_or(head, Term::head);
            }
            _ => {}
        }
        self.outline.nodes.push(Node::new(head, 1));
        self.steps.extend(children.map(|child| Step::Copy(child, depth)));
        self.steps[first_pushed..].reverse();
    }
}

impl Outline {
    /// Every atom in a guard's position counts as a guard, until [`Self::keep_guards`] is called.
    pub fn new(formula: Term, wrappers: &Wrappers) -> Self {
        let outline = Self { nodes: Vec::with_capacity(formula.nodes().len()), ..Self::default() };
        let mut builder =
            Builder { wrappers, outline, scope: Vec::new(), binder_count: 0, steps: Vec::new() };
        builder.add_formula(formula);
        builder.outline.nodes.shrink_to_fit();
        builder.outline
    }

    /// Keeps as guards only the atoms of the given predicates.
    pub fn keep_guards(&mut self, is_guard: impl Fn(Symbol) -> bool) {
        for entry in &mut self.entries {
            let head = self.nodes[entry.start as usize].head();
            entry.is_guard &= matches!(head, Head::Symbol(symbol) if is_guard(symbol));
        }
    }

    /// The same outline with each atom replaced by the nodes that `rewrite` appends.
    pub fn map_atoms(&self, mut rewrite: impl FnMut(Term, &mut Vec<Node>)) -> Self {
        let (mut nodes, mut entries) = (Vec::with_capacity(self.size()), self.entries.clone());
        for (entry, literal) in entries.iter_mut().zip(self.literals()) {
            entry.start = nodes.len() as u32;
            rewrite(literal.atom, &mut nodes);
        }
        Self { nodes, entries, types: self.types.clone() }
    }

    /// The literals, from left to right.
    pub fn literals(&self) -> impl DoubleEndedIterator<Item = Literal<'_>> + Clone {
        self.entries.iter().map(|entry| Literal {
            atom: Term::new(&self.nodes[entry.start as usize..]),
            polarity: entry.polarity,
            is_guard: entry.is_guard,
        })
    }

    /// The literals that are not guards.
    pub fn core(&self) -> impl DoubleEndedIterator<Item = Literal<'_>> + Clone {
        self.literals().filter(|literal| !literal.is_guard)
    }

    /// The literals that are guards.
    pub fn guards(&self) -> impl Iterator<Item = Literal<'_>> {
        self.literals().filter(|literal| literal.is_guard)
    }

    /// Every occurrence of a symbol in the literals, from left to right.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.literals().flat_map(|literal| literal.atom.symbols())
    }

    /// Every occurrence of a variable in the literals.
    pub fn variables(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().filter_map(|node| match node.head() {
            Head::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    /// The types of variables and of tagged terms.
    pub fn types(&self) -> impl Iterator<Item = Term<'_>> {
        let mut rest = &self.types[..];
        std::iter::from_fn(move || {
            let (first, after) = rest.split_at(rest.first()?.size());
            rest = after;
            Some(Term::new(first))
        })
    }

    /// The number of nodes in all literals.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }
}

/// Whether a variable occurs only as a side of equations, as in `![X]: (X = true | X = false)`. Such a formula bounds
/// the size of its type. Without type tags it bounds every type, which makes nearly anything provable.
pub fn has_naked_variable(formula: Term<'_>) -> bool {
    let (mut sides, mut arguments) = (FxHashSet::default(), FxHashSet::default());
    // In an outline, no two binders share a variable.
    let outline = Outline::new(formula, &Wrappers::default());
    for term in outline.literals().flat_map(|literal| literal.atom.subterms()) {
        let places = match term.head() {
            Head::Operator(Operator::Equal) => &mut sides,
            Head::Symbol(_) => &mut arguments,
            _ => continue,
        };
        places.extend(term.children().filter(|&it| is_variable(it)).map(Term::head));
    }
    !sides.is_subset(&arguments)
}
