//! The types of TF0, TF1, TXF, TH0 and TH1. Each is stored once, so comparing two is comparing numbers.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::symbol::{Symbol, Symbols};
use crate::term::{Head, Node, Operator, with_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(u32);

/// The type of what TPTP does not define, such as a `$$word`. It agrees with every type.
pub(super) const UNKNOWN: TypeId = TypeId(0);
/// `$tType`, the type of types.
pub(super) const KIND: TypeId = TypeId(1);
pub(super) const BOOLEAN: TypeId = TypeId(2);
pub(super) const INDIVIDUAL: TypeId = TypeId(3);
pub(super) const INTEGER: TypeId = TypeId(4);
pub(super) const RATIONAL: TypeId = TypeId(5);
pub(super) const REAL: TypeId = TypeId(6);

/// The spellings of the types above, by their numbers.
const DEFINED: [&str; 7] = ["$_", "$tType", "$o", "$i", "$int", "$rat", "$real"];

/// A message shows only this much of a type.
const SHOWN_BYTES: usize = 200;

/// Functions are curried: `(a * b) > c` is `a > b > c`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Defined,
    /// A type variable, numbered as in [`Head::Variable`].
    Variable(u32),
    /// A sort, or a type constructor with its arguments.
    Constructor(Symbol, Box<[TypeId]>),
    Arrow(TypeId, TypeId),
    Tuple(Box<[TypeId]>),
    /// A polymorphic type, which binds `count` variables from the number `first` on.
    Forall {
        first: u32,
        count: u32,
        body: TypeId,
    },
}

/// Each type, with the number of its nodes when it is written out.
#[derive(Clone, Default)]
pub(super) struct Types(IndexMap<Type, usize, FxBuildHasher>);

/// The type that a `$word` names.
pub(super) fn defined_type(spelling: &str) -> Option<TypeId> {
    let spelling = match spelling {
        "$oType" => "$o",
        "$iType" => "$i",
        spelling => spelling,
    };
    DEFINED.iter().position(|&it| it == spelling).map(|index| TypeId(index as u32))
}

impl Types {
    pub fn intern(&mut self, new: Type) -> TypeId {
        let index = self.0.get_index_of(&new).unwrap_or_else(|| {
            let size =
                parts(&new).fold(1, |size: usize, part| size.saturating_add(self.size(part)));
            self.0.insert_full(new, size).0
        });
        TypeId((DEFINED.len() + index) as u32)
    }

    fn entry(&self, id: TypeId) -> Option<(&Type, &usize)> {
        self.0.get_index((id.0 as usize).checked_sub(DEFINED.len())?)
    }

    pub fn get(&self, id: TypeId) -> &Type {
        self.entry(id).map_or(&Type::Defined, |(found, _)| found)
    }

    pub fn size(&self, id: TypeId) -> usize {
        self.entry(id).map_or(1, |(_, &size)| size)
    }

    pub fn function(
        &mut self,
        parameters: impl IntoIterator<Item = TypeId, IntoIter: DoubleEndedIterator>,
        result: TypeId,
    ) -> TypeId {
        parameters
            .into_iter()
            .rfold(result, |result, parameter| self.intern(Type::Arrow(parameter, result)))
    }

    /// How many arguments a symbol of this type takes, types included, and the type of its result.
    pub fn arity_and_result(&self, mut id: TypeId) -> (usize, TypeId) {
        let mut arity = 0;
        loop {
            (arity, id) = match *self.get(id) {
                Type::Arrow(_, result) => (arity + 1, result),
                Type::Forall { count, body, .. } => (arity + count as usize, body),
                _ => return (arity, id),
            };
        }
    }

    /// `id`, with `values` in the place of the variables from the number `first` on.
    pub fn substitute(&mut self, id: TypeId, first: u32, values: &[TypeId]) -> TypeId {
        let old = self.get(id).clone();
        let mut part = |part| with_stack(|| self.substitute(part, first, values));
        let new = match old {
            Type::Defined | Type::Forall { .. } => return id,
            Type::Variable(level) => {
                return level
                    .checked_sub(first)
                    .and_then(|it| values.get(it as usize).copied())
                    .unwrap_or(id);
            }
            Type::Constructor(_, arguments) if arguments.is_empty() => return id,
            Type::Constructor(symbol, arguments) => {
                Type::Constructor(symbol, arguments.into_iter().map(part).collect())
            }
            Type::Arrow(parameter, result) => Type::Arrow(part(parameter), part(result)),
            Type::Tuple(elements) => Type::Tuple(elements.into_iter().map(part).collect()),
        };
        self.intern(new)
    }

    /// Whether two types are the same, except where one is [`UNKNOWN`].
    #[inline]
    pub fn agree(&self, left: TypeId, right: TypeId) -> bool {
        left == right
            || left == UNKNOWN
            || right == UNKNOWN
            || with_stack(|| self.parts_agree(left, right))
    }

    fn parts_agree(&self, left: TypeId, right: TypeId) -> bool {
        let (left, right) = (self.get(left), self.get(right));
        let is_alike = match (left, right) {
            (Type::Constructor(left, _), Type::Constructor(right, _)) => left == right,
            (Type::Arrow(..), Type::Arrow(..)) => true,
            (Type::Tuple(left), Type::Tuple(right)) => left.len() == right.len(),
            _ => false,
        };
        is_alike && parts(left).zip(parts(right)).all(|(left, right)| self.agree(left, right))
    }

    /// Appends the nodes of a type that is not polymorphic.
    pub fn write(&self, id: TypeId, symbols: &mut Symbols, out: &mut Vec<Node>) {
        let head = match *self.get(id) {
            Type::Defined => Head::Symbol(symbols.intern(DEFINED[id.0 as usize])),
            Type::Variable(level) => Head::Variable(level),
            Type::Constructor(symbol, _) => Head::Symbol(symbol),
            Type::Arrow(..) => Head::Operator(Operator::Arrow),
            Type::Tuple(_) => Head::Operator(Operator::Tuple),
            Type::Forall { .. } => unreachable!("no term has a polymorphic type"),
        };
        Node::write(out, head, |out| {
            parts(self.get(id)).for_each(|part| with_stack(|| self.write(part, symbols, out)));
        });
    }

    /// The type as a message shows it. Type variables are `T0`, `T1` and so on, by their place among the bound ones.
    pub fn show(&self, id: TypeId, symbols: &Symbols) -> String {
        let mut out = String::new();
        self.show_in(&mut out, id, symbols);
        if out.len() > SHOWN_BYTES {
            out.truncate(out.floor_char_boundary(SHOWN_BYTES));
            out.push('…');
        }
        out
    }

    fn show_in(&self, out: &mut String, id: TypeId, symbols: &Symbols) {
        if out.len() > SHOWN_BYTES {
            return;
        }
        let list = |out: &mut String, open: &str, elements: &[TypeId], close: &str| {
            for (index, &element) in elements.iter().enumerate() {
                out.push_str(if index == 0 { open } else { "," });
                self.show_in(out, element, symbols);
            }
            out.push_str(if elements.is_empty() { "" } else { close });
        };
        match self.get(id) {
            Type::Defined => out.push_str(DEFINED[id.0 as usize]),
            Type::Variable(level) => out.push_str(&format!("T{level}")),
            Type::Constructor(symbol, arguments) => {
                out.push_str(symbols.spelling(*symbol));
                list(out, "(", arguments, ")");
            }
            Type::Tuple(elements) if elements.is_empty() => out.push_str("[]"),
            Type::Tuple(elements) => list(out, "[", elements, "]"),
            &Type::Arrow(parameter, result) => {
                match self.get(parameter) {
                    Type::Arrow(..) => list(out, "(", &[parameter], ")"),
                    _ => self.show_in(out, parameter, symbols),
                }
                list(out, " > ", &[result], "");
            }
            &Type::Forall { first, count, body } => {
                let variables =
                    Vec::from_iter((first..first + count).map(|level| format!("T{level}")));
                list(out, &format!("!>[{}]: (", variables.join(",")), &[body], ")");
            }
        }
    }
}

fn parts(whole: &Type) -> impl Iterator<Item = TypeId> {
    let (pair, list) = match whole {
        Type::Defined | Type::Variable(_) => ([None; 2], &[][..]),
        Type::Constructor(_, list) | Type::Tuple(list) => ([None; 2], &list[..]),
        Type::Arrow(parameter, result) => ([Some(*parameter), Some(*result)], &[][..]),
        Type::Forall { body, .. } => ([Some(*body), None], &[][..]),
    };
    pair.into_iter().flatten().chain(list.iter().copied())
}
