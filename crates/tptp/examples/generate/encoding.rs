//! Writes a FOF library in another language, keeping what follows from what.

use std::collections::BTreeMap;

use premisa_tptp::{Binder, Head, Language, Operator, Symbol, Term, Theory};

/// All copies of the library share these symbols, so that each copy distracts from the others.
const SHARED: [&str; 2] = ["member", "subset"];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// Each term is wrapped in `tag`, as in exports of higher-order logic.
    Tagged,
    /// A unary predicate holds where an integer function of its name is positive.
    Arithmetic,
    /// Every symbol takes a type `T`, and individuals have the type `set(T)`.
    Polymorphic,
}

/// One copy of a library in one encoding.
pub struct Writer<'a> {
    pub theory: &'a Theory,
    pub language: Language,
    pub style: Style,
    /// Follows every name but those of the shared symbols.
    pub suffix: String,
}

impl Writer<'_> {
    /// A unit, after the declarations of those of its own symbols that are not in `declared` yet.
    pub fn unit(
        &self,
        name: &str,
        role: &str,
        term: Term<'_>,
        declared: &mut Vec<Symbol>,
    ) -> String {
        let mut used = BTreeMap::new();
        let mut formula = self.formula(term, 0, &mut used);
        if self.style == Style::Polymorphic {
            formula = format!("![T: $tType]: {formula}");
        }
        let mut text = String::new();
        for (symbol, (arity, is_predicate)) in used {
            if !self.is_shared(symbol) && !declared.contains(&symbol) {
                declared.push(symbol);
                text += &self.declaration(&self.name(symbol), arity, is_predicate);
            }
        }
        text + &format!("{}({name}{}, {role}, {formula}).\n", self.language.keyword(), self.suffix)
    }

    /// The declarations that all copies need.
    pub fn preamble(&self) -> String {
        if !self.language.is_typed() {
            return String::new();
        }
        let kind = if self.style == Style::Polymorphic { "$tType > $tType" } else { "$tType" };
        let mut text = format!("{}(set_type, type, set: {kind}).\n", self.language.keyword());
        text += &self.declaration("tag", 1, false);
        text.extend(SHARED.map(|name| self.declaration(name, 2, true)));
        text
    }

    pub fn is_shared(&self, symbol: Symbol) -> bool {
        SHARED.contains(&self.theory.symbols().spelling(symbol))
    }

    fn name(&self, symbol: Symbol) -> String {
        let suffix = if self.is_shared(symbol) { "" } else { &self.suffix };
        format!("{}{suffix}", self.theory.symbols().spelling(symbol))
    }

    fn sort(&self) -> String {
        self.apply("set", Vec::new())
    }

    fn declaration(&self, name: &str, arity: usize, is_predicate: bool) -> String {
        if !self.language.is_typed() {
            return String::new();
        }
        let result = match (is_predicate, self.style, arity) {
            (true, Style::Arithmetic, 1) => "$int".into(),
            (true, ..) => "$o".into(),
            (false, ..) => self.sort(),
        };
        let arguments = vec![self.sort(); arity];
        let mut signature = match (arity, self.language) {
            (0, _) => result,
            (1, _) | (_, Language::Thf) => format!("({} > {result})", arguments.join(" > ")),
            _ => format!("(({}) > {result})", arguments.join(" * ")),
        };
        if self.style == Style::Polymorphic {
            signature = format!("!>[T: $tType]: {signature}");
        }
        format!("{}({name}_type, type, {name}: {signature}).\n", self.language.keyword())
    }

    fn formula(&self, term: Term<'_>, level: u32, used: &mut Usages) -> String {
        let mut operands = |sign: &str| {
            let operands: Vec<_> =
                term.children().map(|it| self.formula(it, level, used)).collect();
            format!("({})", operands.join(sign))
        };
        match term.head() {
            Head::Operator(Operator::Not) => format!("(~ {})", operands("")),
            Head::Operator(Operator::And) => operands(" & "),
            Head::Operator(Operator::Or) => operands(" | "),
            Head::Operator(Operator::Implies) => operands(" => "),
            Head::Operator(Operator::Iff) => operands(" <=> "),
            Head::Operator(Operator::Equal) => {
                format!("({})", self.arguments(term, used).join(" = "))
            }
            Head::Binder(binder) => {
                let sign = if binder == Binder::Exists { '?' } else { '!' };
                let typed = self.language.is_typed();
                let sort = if typed { format!(": {}", self.sort()) } else { String::new() };
                format!(
                    "({sign}[X{level}{sort}]: {})",
                    self.formula(term.last_child(), level + 1, used)
                )
            }
            Head::Symbol(symbol) => {
                let atom = self.application(symbol, term, true, used);
                match (self.style, term.children().count()) {
                    (Style::Arithmetic, 1) => format!("$less(0, {atom})"),
                    _ => atom,
                }
            }
            other => panic!("the library does not use {other:?}"),
        }
    }

    fn arguments(&self, parent: Term<'_>, used: &mut Usages) -> Vec<String> {
        let argument = |term: Term<'_>| {
            let bare = match term.head() {
                Head::Symbol(symbol) => self.application(symbol, term, false, used),
                Head::Variable(level) => format!("X{level}"),
                other => panic!("{other:?} is no term"),
            };
            if self.style == Style::Tagged { self.apply("tag", vec![bare]) } else { bare }
        };
        parent.children().map(argument).collect()
    }

    fn application(
        &self,
        symbol: Symbol,
        term: Term<'_>,
        is_predicate: bool,
        used: &mut Usages,
    ) -> String {
        used.insert(symbol, (term.children().count(), is_predicate));
        self.apply(&self.name(symbol), self.arguments(term, used))
    }

    fn apply(&self, name: &str, mut arguments: Vec<String>) -> String {
        if self.style == Style::Polymorphic {
            arguments.insert(0, "T".into());
        }
        match self.language {
            _ if arguments.is_empty() => name.into(),
            Language::Thf => format!("({name} @ {})", arguments.join(" @ ")),
            _ => format!("{name}({})", arguments.join(",")),
        }
    }
}

/// Each symbol's arity, and whether it is a predicate.
type Usages = BTreeMap<Symbol, (usize, bool)>;
