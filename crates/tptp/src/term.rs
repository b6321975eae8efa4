//! The one representation of formulas, terms and types in every TPTP language.
//!
//! A formula is a flat array of nodes in prefix order. Each node knows the size of its subtree, so a subterm is a
//! slice, and most passes are loops that need no stack however deep the formula is.

use serde::{Deserialize, Serialize};

use crate::symbol::Symbol;

/// A logical connective or other built-in operator with operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `$true`.
    True,
    /// `$false`.
    False,
    /// `~ a`. An inequality is a negated [`Operator::Equal`].
    Not,
    /// `a & b & ...`, with two or more operands.
    And,
    /// `a | b | ...`, with two or more operands.
    Or,
    /// `a => b`.
    Implies,
    /// `a <= b`.
    ImpliedBy,
    /// `a <=> b`.
    Iff,
    /// `a <~> b`.
    Xor,
    /// `a ~| b`.
    Nor,
    /// `a ~& b`.
    Nand,
    /// `a = b`.
    Equal,
    /// `f @ a @ ...`: the function, then its arguments.
    Apply,
    /// `[a, ...]`.
    Tuple,
    /// `a > b`, a function type.
    Arrow,
    /// `a * b * ...`, a product type.
    Product,
    /// `a + b + ...`, a union type.
    Union,
    /// `symbol: type`.
    Typing,
    /// `a << b`.
    Subtype,
    /// `a := b`, a definition inside `$let`.
    Assign,
    /// `a == b`.
    Identical,
    /// `[a, ...] --> [b, ...]`.
    Sequent,
}

/// What binds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// `!`.
    Forall,
    /// `?`.
    Exists,
    /// `^`.
    Lambda,
    /// `@+`.
    Choice,
    /// `@-`.
    Description,
    /// `#`.
    Epsilon,
    /// `!>`.
    ForallType,
    /// `?*`.
    ExistsType,
    /// Binds a variable of a clause or of a `$let` definition, which TPTP leaves unwritten.
    Implicit,
}

/// The label of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// A symbol, applied to the node's children in `f(a, b)` style.
    Symbol(Symbol),
    /// A bound variable. Its number is how many binders enclose its own binder, so spelling plays no part.
    Variable(u32),
    /// An operator.
    Operator(Operator),
    /// Binds one variable. The children are the variable's type, if it has one, and then the body.
    Binder(Binder),
}

impl Head {
    /// Whether a formula with this root declares a type or a subtype.
    pub fn is_declaration(self) -> bool {
        matches!(self, Self::Operator(Operator::Typing | Operator::Subtype))
    }
}

/// One node of a formula, in eight bytes. Stored proofs hold nodes, so the packing must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    packed_head: u32,
    size: u32,
}

const TAG_BITS: u32 = 2;

#[rustfmt::skip]
const OPERATORS: [Operator; 22] = {
    use Operator::*;
    [True, False, Not, And, Or, Implies, ImpliedBy, Iff, Xor, Nor, Nand, Equal, Apply, Tuple, Arrow, Product, Union,
     Typing, Subtype, Assign, Identical, Sequent]
};

const BINDERS: [Binder; 9] = {
    use Binder::*;
    [Forall, Exists, Lambda, Choice, Description, Epsilon, ForallType, ExistsType, Implicit]
};

impl Node {
    /// A node whose subtree has `size` nodes, itself included.
    #[inline]
    pub fn new(head: Head, size: usize) -> Self {
        let (payload, tag) = match head {
            Head::Symbol(symbol) => (symbol.0, 0),
            Head::Variable(level) => (level, 1),
            Head::Operator(operator) => (operator as u32, 2),
            Head::Binder(binder) => (binder as u32, 3),
        };
        Self { packed_head: payload << TAG_BITS | tag, size: size as u32 }
    }

    /// The node's label.
    #[inline]
    pub fn head(self) -> Head {
        let payload = self.packed_head >> TAG_BITS;
        match self.packed_head & ((1 << TAG_BITS) - 1) {
            0 => Head::Symbol(Symbol(payload)),
            1 => Head::Variable(payload),
            2 => Head::Operator(OPERATORS[payload as usize]),
            _ => Head::Binder(BINDERS[payload as usize]),
        }
    }

    /// Appends a node, and after it what `children` appends.
    #[inline]
    pub fn write<T>(
        out: &mut Vec<Self>,
        head: Head,
        children: impl FnOnce(&mut Vec<Self>) -> T,
    ) -> T {
        let start = out.len();
        out.push(Self::new(head, 1));
        let result = children(out);
        out[start].size = (out.len() - start) as u32;
        result
    }

    /// The number of nodes in this node's subtree, itself included.
    #[inline]
    pub fn size(self) -> usize {
        self.size as usize
    }
}

/// A formula, term or type: a borrowed subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term<'a>(&'a [Node]);

impl<'a> Term<'a> {
    /// The subtree whose root is the first of `nodes`.
    #[inline]
    pub fn new(nodes: &'a [Node]) -> Self {
        Self(&nodes[..nodes[0].size()])
    }

    /// The root's label.
    #[inline]
    pub fn head(self) -> Head {
        self.0[0].head()
    }

    /// All nodes, in prefix order: a node's first child follows it, and its next sibling follows its subtree.
    #[inline]
    pub fn nodes(self) -> &'a [Node] {
        self.0
    }

    /// The root's children, from left to right.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Term<'a>> + Clone {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let (child, after) = rest.split_at(rest.first()?.size());
            rest = after;
            Some(Term(child))
        })
    }

    /// The root's last child: the body of a binder, the operand of a negation.
    ///
    /// # Panics
    /// If the root has no children.
    pub fn last_child(self) -> Term<'a> {
        self.children().last().expect("the node has children")
    }

    /// The argument types and the result type, for `(a * b) > c` as for `a > b > c`.
    pub fn function_type(mut self) -> (Vec<Term<'a>>, Term<'a>) {
        let mut arguments = Vec::new();
        while self.head() == Head::Operator(Operator::Arrow) {
            match Term::new(&self.0[1..]) {
                product if product.head() == Head::Operator(Operator::Product) => {
                    arguments.extend(product.children());
                }
                argument => arguments.push(argument),
            }
            self = self.last_child();
        }
        (arguments, self)
    }

    /// Every subterm, in prefix order, starting with the term itself.
    pub fn subterms(self) -> impl DoubleEndedIterator<Item = Term<'a>> {
        (0..self.0.len()).map(move |start| Term::new(&self.0[start..]))
    }

    /// Every occurrence of a symbol, from left to right.
    pub fn symbols(self) -> impl Iterator<Item = Symbol> {
        self.0.iter().filter_map(|node| match node.head() {
            Head::Symbol(symbol) => Some(symbol),
            _ => None,
        })
    }
}

/// Runs one step of a recursion over a term, on a new stack segment if this one is nearly used up.
#[inline]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
