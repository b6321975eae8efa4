//! A normal form that hides what provers change as they read a formula.
//!
//! It is the negation normal form with flat, sorted and duplicate-free junctions, unordered equations, and adjacent
//! quantifiers in one unordered block. Truth values and `t = t` are simplified away, and `f @ a` is `f(a)`. Each of
//! these keeps the meaning, so formulas with the same normal form are equivalent.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use premisa_tptp::{Binder, Head, Numeral, Operator, Symbol, SymbolKind, Term, with_stack};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::signature::{NumberKind, Signature};

/// A subformula or a term. Equal ones have the same number.
pub(super) type Form = usize;
/// The block of a formula's outermost universal variables, which has no node.
pub(super) const OUTERMOST: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Symbol(Symbol),
    /// Each binding has its own number.
    Variable(usize),
    /// `Equal` also stands for `<=>`. `$true` is the empty `And`, and `$false` the empty `Or`.
    Operator(Operator),
    /// Binds a block of variables. The children are the sort, unless it is a quantifier, and the body.
    Binder(Binder, usize),
}

impl Kind {
    pub fn is_unordered(self) -> bool {
        matches!(self, Self::Operator(Operator::And | Operator::Or | Operator::Equal))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub block: usize,
    /// None for `$i`.
    pub sort: Option<Form>,
}

/// The normal forms of some formulas.
pub(super) struct NormalForms<'a> {
    pub signature: &'a Signature<'a>,
    forms: IndexSet<(Kind, Vec<Form>), FxBuildHasher>,
    /// For each form, a hash that ignores which variable is which, and whether it has no variable.
    shapes: Vec<(u64, bool)>,
    pub variables: Vec<Variable>,
    /// For each block, whether any of its variables occurs.
    is_used: Vec<bool>,
    /// The variable of each level.
    scope: Vec<usize>,
    equivalences: Vec<Form>,
    /// One spelling for each value, for integers and for others. Vampire may print a real as a fraction.
    numerals: FxHashMap<(Numeral, bool), Symbol>,
}

impl<'a> NormalForms<'a> {
    pub fn new(signature: &'a Signature<'a>) -> Self {
        Self {
            signature,
            forms: IndexSet::default(),
            shapes: Vec::new(),
            variables: Vec::new(),
            is_used: vec![true],
            scope: Vec::new(),
            equivalences: Vec::new(),
            numerals: FxHashMap::default(),
        }
    }

    /// Adds a closed formula.
    pub fn add(&mut self, formula: Term<'_>) -> Form {
        self.normalise(formula, true, Some((Binder::Forall, OUTERMOST)))
    }

    pub fn kind(&self, form: Form) -> Kind {
        self.forms[form].0
    }

    pub fn children(&self, form: Form) -> &[Form] {
        &self.forms[form].1
    }

    pub fn shape(&self, form: Form) -> u64 {
        self.shapes[form].0
    }

    pub fn is_ground(&self, form: Form) -> bool {
        self.shapes[form].1
    }

    /// Whether an equation was written with `<=>` or `<~>`, and so is between truth values.
    pub fn is_equivalence(&self, equation: Form) -> bool {
        self.equivalences.contains(&equation)
    }

    /// The operands of a junction, or else the form itself.
    pub fn operands(&self, junction: Operator, form: Form) -> Vec<Form> {
        if self.kind(form) == Kind::Operator(junction) {
            self.children(form).into()
        } else {
            vec![form]
        }
    }

    /// The form without its negation, and whether it had none.
    pub fn unsigned(&self, form: Form) -> (Form, bool) {
        match self.kind(form) {
            Kind::Operator(Operator::Not) => (self.children(form)[0], false),
            _ => (form, true),
        }
    }

    /// The form and all that is in it.
    pub fn parts(&self, form: Form) -> impl Iterator<Item = Form> {
        let mut pending = vec![form];
        std::iter::from_fn(move || pending.pop().inspect(|&it| pending.extend(self.children(it))))
    }

    /// `open` is the quantifier block that stands right above `term`, and that its quantifiers may join.
    fn normalise(&mut self, term: Term<'_>, sign: bool, open: Option<(Binder, usize)>) -> Form {
        with_stack(|| match term.head() {
            Head::Operator(operator) => {
                self.operation(operator, &term.children().collect::<Vec<_>>(), sign, open)
            }
            Head::Binder(binder) => self.binding(binder, term, sign, open),
            Head::Variable(level) => {
                let variable = self.scope[level as usize];
                self.is_used[self.variables[variable].block] = true;
                self.atom(Kind::Variable(variable), Vec::new(), sign)
            }
            Head::Symbol(symbol) => {
                let (symbol, arguments) =
                    (self.representative(symbol), self.terms(term.children()));
                self.atom(Kind::Symbol(symbol), arguments, sign)
            }
        })
    }

    fn terms<'t>(&mut self, terms: impl IntoIterator<Item = Term<'t>>) -> Vec<Form> {
        terms.into_iter().map(|term| self.normalise(term, true, None)).collect()
    }

    fn operation(
        &mut self,
        operator: Operator,
        operands: &[Term<'_>],
        sign: bool,
        open: Option<(Binder, usize)>,
    ) -> Form {
        use Operator::*;
        let (is_conjunction, signs) = match operator {
            Not => return self.normalise(operands[0], !sign, open),
            Equal => return self.equation(operands, sign),
            Iff | Xor => {
                let form = self.equation(operands, sign == (operator == Iff));
                self.equivalences.push(self.unsigned(form).0);
                return form;
            }
            Apply => return self.application(operands, sign),
            True | And => (true, [true, true]),
            False | Or => (false, [true, true]),
            Implies => (false, [false, true]),
            ImpliedBy => (false, [true, false]),
            Nor => (true, [false, false]),
            Nand => (false, [false, false]),
            _ => {
                let operands = self.terms(operands.iter().copied());
                return self.atom(Kind::Operator(operator), operands, sign);
            }
        };
        let (junction, dual) = if is_conjunction == sign { (And, Or) } else { (Or, And) };
        let mut flat = Vec::new();
        for (position, &operand) in operands.iter().enumerate() {
            let operand = self.normalise(operand, signs[position.min(1)] == sign, None);
            flat.extend(self.operands(junction, operand));
        }
        flat.sort_unstable();
        flat.dedup();
        let absorbing = self.intern(Kind::Operator(dual), Vec::new());
        match flat[..] {
            _ if flat.contains(&absorbing) => absorbing,
            [only] => only,
            _ => self.intern(Kind::Operator(junction), flat),
        }
    }

    fn equation(&mut self, sides: &[Term<'_>], mut sign: bool) -> Form {
        for (side, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
            if let Some(value) = truth_value(side) {
                return self.normalise(other, sign == value, None);
            }
        }
        let mut sides = self.terms(sides.iter().copied());
        for side in &mut sides {
            let (unsigned, is_positive) = self.unsigned(*side);
            (*side, sign) = (unsigned, sign == is_positive);
        }
        if sides[0] == sides[1] {
            return self.operation(Operator::True, &[], sign, None);
        }
        sides.sort_unstable();
        self.atom(Kind::Operator(Operator::Equal), sides, sign)
    }

    fn application(&mut self, operands: &[Term<'_>], sign: bool) -> Form {
        if let Head::Symbol(symbol) = operands[0].head()
            && let Some((operator, arity, polarity)) = connective(self.signature.spelling(symbol))
            && operands.len() == arity + 1
        {
            return self.operation(operator, &operands[1..], sign == polarity, None);
        }
        let mut operands = self.terms(operands.iter().copied());
        let mut kind = Kind::Operator(Operator::Apply);
        if let inner @ (Kind::Symbol(_) | Kind::Operator(Operator::Apply)) = self.kind(operands[0])
        {
            kind = inner;
            operands = [self.children(operands[0]), &operands[1..]].concat();
        }
        self.atom(kind, operands, sign)
    }

    fn binding(
        &mut self,
        binder: Binder,
        term: Term<'_>,
        sign: bool,
        open: Option<(Binder, usize)>,
    ) -> Form {
        let quantifier = match (binder, sign) {
            (Binder::Forall | Binder::Implicit, true) | (Binder::Exists, false) => {
                Some(Binder::Forall)
            }
            (Binder::Forall | Binder::Implicit, false) | (Binder::Exists, true) => {
                Some(Binder::Exists)
            }
            _ => None,
        };
        let joined = open.filter(|&(above, _)| Some(above) == quantifier).map(|(_, block)| block);
        let block = joined.unwrap_or_else(|| {
            self.is_used.push(false);
            self.is_used.len() - 1
        });
        let sort = term.children().next().filter(|_| term.children().count() == 2);
        let sort = sort.map(|sort| self.normalise(sort, true, None)).filter(|&sort| {
            !matches!(self.kind(sort), Kind::Symbol(it) if self.signature.spelling(it) == "$i")
        });
        self.scope.push(self.variables.len());
        self.variables.push(Variable { block, sort });
        let open = quantifier.map(|quantifier| (quantifier, block));
        let body = self.normalise(term.last_child(), sign || quantifier.is_none(), open);
        self.scope.pop();
        match quantifier {
            Some(_) if joined.is_some() || !self.is_used[block] => body,
            Some(quantifier) => self.intern(Kind::Binder(quantifier, block), vec![body]),
            None => self.atom(
                Kind::Binder(binder, block),
                sort.into_iter().chain([body]).collect(),
                sign,
            ),
        }
    }

    fn representative(&mut self, symbol: Symbol) -> Symbol {
        let spelling = self.signature.spelling(symbol);
        let is_numeral = self.signature.kind(symbol) == SymbolKind::Number;
        match is_numeral.then(|| Numeral::parse(spelling)).flatten() {
            Some(value) => *self
                .numerals
                .entry((value, NumberKind::of(spelling) == NumberKind::Integer))
                .or_insert(symbol),
            None => symbol,
        }
    }

    fn atom(&mut self, kind: Kind, children: Vec<Form>, sign: bool) -> Form {
        let atom = self.intern(kind, children);
        if sign { atom } else { self.intern(Kind::Operator(Operator::Not), vec![atom]) }
    }

    fn intern(&mut self, kind: Kind, children: Vec<Form>) -> Form {
        let (form, is_new) = self.forms.insert_full((kind, children));
        if is_new {
            let (blind, has_no_variable) = match kind {
                Kind::Variable(_) => (Kind::Variable(0), false),
                Kind::Binder(binder, _) => (Kind::Binder(binder, 0), false),
                kind => (kind, self.children(form).iter().all(|&it| self.is_ground(it))),
            };
            let mut shapes: Vec<_> = self.children(form).iter().map(|&it| self.shape(it)).collect();
            if kind.is_unordered() {
                shapes.sort_unstable();
            }
            self.shapes.push((FxBuildHasher.hash_one((blind, shapes)), has_no_variable));
        }
        form
    }
}

/// E prints `$false` as `~ $true`.
fn truth_value(term: Term<'_>) -> Option<bool> {
    let negations =
        term.nodes().iter().take_while(|it| it.head() == Head::Operator(Operator::Not)).count();
    match term.nodes()[negations].head() {
        Head::Operator(Operator::True) => Some(negations % 2 == 0),
        Head::Operator(Operator::False) => Some(negations % 2 == 1),
        _ => None,
    }
}

/// For a connective that THF uses as a term: its operator, its arity, and whether it is not negated.
fn connective(spelling: &str) -> Option<(Operator, usize, bool)> {
    Some(match spelling {
        "(~)" => (Operator::Not, 1, true),
        "(&)" => (Operator::And, 2, true),
        "(|)" => (Operator::Or, 2, true),
        "(=>)" => (Operator::Implies, 2, true),
        "(<=)" => (Operator::ImpliedBy, 2, true),
        "(~|)" => (Operator::Nor, 2, true),
        "(~&)" => (Operator::Nand, 2, true),
        "(=)" | "(<=>)" => (Operator::Equal, 2, true),
        "(!=)" | "(<~>)" => (Operator::Equal, 2, false),
        _ => return None,
    })
}
