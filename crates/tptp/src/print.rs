//! Prints formulas as TPTP text that parses back to the same formula.

use std::fmt::Write;

use crate::formula::Language;
use crate::symbol::{Symbol, Symbols};
use crate::term::{Binder, Head, Operator, Term, with_stack};

/// How symbols are spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// As the user wrote them.
    User,
    /// As `s` and the symbol's number, which every prover reads and prints alike. A distinct object keeps its
    /// quotes. A numeral or a `$word` keeps its meaning only in a typed formula, and only if
    /// [`Symbols::is_standard`] holds. To lose it is weaker, so proofs stay sound.
    Generated,
}

/// Appends `term` as a formula of `language`. A clause that is printed in another language gets its quantifiers.
pub fn write_term(
    out: &mut String,
    symbols: &Symbols,
    term: Term<'_>,
    language: Language,
    naming: Naming,
) {
    let spell = &mut |out: &mut String, word| match word {
        Word::Symbol(symbol) => symbols.write(out, symbol, language, naming),
        Word::Variable(level) => _ = write!(out, "X{level}"),
    };
    Printer { out, spell, language, is_for_provers: naming == Naming::Generated }.formula(term);
}

/// What [`write_spelled`] leaves to its caller.
#[derive(Clone, Copy, Debug)]
pub enum Word {
    /// A symbol.
    Symbol(Symbol),
    /// A variable of this level, where it is bound or where it is used.
    Variable(u32),
}

/// As [`write_term`], but `spell` appends each symbol and variable, from left to right.
pub fn write_spelled(
    out: &mut String,
    term: Term<'_>,
    language: Language,
    spell: &mut dyn FnMut(&mut String, Word),
) {
    Printer { out, spell, language, is_for_provers: false }.formula(term);
}

fn implicit_binders(mut term: Term<'_>) -> (u32, Term<'_>) {
    let mut count = 0;
    while term.head() == Head::Binder(Binder::Implicit) {
        (count, term) = (count + 1, term.last_child());
    }
    (count, term)
}

struct Printer<'a> {
    out: &'a mut String,
    spell: &'a mut dyn FnMut(&mut String, Word),
    language: Language,
    is_for_provers: bool,
}

impl Printer<'_> {
    fn formula(&mut self, term: Term<'_>) {
        let (variables, clause) = implicit_binders(term);
        if variables == 0 || self.language == Language::Cnf {
            return self.term(clause, variables);
        }
        for level in 0..variables {
            self.variable(if level == 0 { "![" } else { "," }, level);
        }
        self.out.push_str("]: ");
        self.unit_formula(clause, variables);
    }

    /// `level` is the number of binders around `term`.
    fn term(&mut self, term: Term<'_>, level: u32) {
        with_stack(|| match term.head() {
            Head::Variable(bound) => self.variable("", bound),
            Head::Symbol(symbol) => {
                (self.spell)(self.out, Word::Symbol(symbol));
                if term.nodes().len() > 1 {
                    self.list(term.children(), level, '(', ')');
                }
            }
            Head::Binder(Binder::Implicit) => self.term(term.last_child(), level + 1),
            Head::Binder(binder) => self.quantified(binder, term, level),
            Head::Operator(Operator::True) => self.out.push_str("$true"),
            Head::Operator(Operator::False) => self.out.push_str("$false"),
            Head::Operator(Operator::Tuple) => self.list(term.children(), level, '[', ']'),
            Head::Operator(Operator::Not) if is_inequality(term) => {
                self.infix(" != ", term.last_child(), level)
            }
            // Vampire takes no negated truth value in a clause.
            Head::Operator(Operator::Not)
                if self.is_for_provers
                    && let Head::Operator(value @ (Operator::True | Operator::False)) =
                        term.last_child().head() =>
            {
                self.out.push_str(if value == Operator::True { "$false" } else { "$true" });
            }
            Head::Operator(Operator::Not) => {
                self.out.push_str("~ ");
                self.unit_formula(term.last_child(), level);
            }
            Head::Operator(operator) => self.infix(infix_sign(operator), term, level),
        });
    }

    fn infix(&mut self, sign: &str, term: Term<'_>, level: u32) {
        let parent = term.head();
        for (index, operand) in term.children().enumerate() {
            if index > 0 {
                self.out.push_str(sign);
            }
            let bare = match (parent, operand.head()) {
                (Head::Operator(Operator::Assign), _) => true,
                (Head::Operator(Operator::Typing), _) if index > 0 => true,
                (Head::Operator(Operator::Arrow), Head::Operator(Operator::Arrow)) => index > 0,
                // Provers disagree on how far a quantifier reaches, so brackets always say it.
                (_, Head::Binder(_)) => false,
                _ => self.is_unit_formula(operand),
            };
            self.bracketed_unless(bare, operand, level);
        }
    }

    fn quantified(&mut self, binder: Binder, mut term: Term<'_>, mut level: u32) {
        self.out.push_str(binder_sign(binder));
        let mut separator = "[";
        while term.head() == Head::Binder(binder) {
            self.variable(separator, level);
            let mut children = term.children();
            term = children.next().expect("a binder has a body");
            if let Some(body) = children.next() {
                self.out.push_str(": ");
                self.term(term, level);
                term = body;
            }
            (separator, level) = (",", level + 1);
        }
        self.out.push_str("]: ");
        self.unit_formula(term, level);
    }

    fn unit_formula(&mut self, term: Term<'_>, level: u32) {
        self.bracketed_unless(self.is_unit_formula(term), term, level);
    }

    /// In typed languages formulas are also terms, so there even literals get brackets.
    fn is_unit_formula(&self, term: Term<'_>) -> bool {
        match term.head() {
            Head::Symbol(_) | Head::Variable(_) | Head::Binder(_) => true,
            Head::Operator(Operator::True | Operator::False | Operator::Tuple) => true,
            Head::Operator(Operator::Not | Operator::Equal) => !self.language.is_typed(),
            Head::Operator(_) => false,
        }
    }

    fn bracketed_unless(&mut self, bare: bool, term: Term<'_>, level: u32) {
        if bare {
            return self.term(term, level);
        }
        self.out.push('(');
        self.term(term, level);
        self.out.push(')');
    }

    fn list<'t>(
        &mut self,
        elements: impl Iterator<Item = Term<'t>>,
        level: u32,
        open: char,
        close: char,
    ) {
        self.out.push(open);
        for (index, element) in elements.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.term(element, level);
        }
        self.out.push(close);
    }

    fn variable(&mut self, prefix: &str, level: u32) {
        self.out.push_str(prefix);
        (self.spell)(self.out, Word::Variable(level));
    }
}

fn is_inequality(negation: Term<'_>) -> bool {
    negation.last_child().head() == Head::Operator(Operator::Equal)
}

fn infix_sign(operator: Operator) -> &'static str {
    match operator {
        Operator::And => " & ",
        Operator::Or => " | ",
        Operator::Implies => " => ",
        Operator::ImpliedBy => " <= ",
        Operator::Iff => " <=> ",
        Operator::Xor => " <~> ",
        Operator::Nor => " ~| ",
        Operator::Nand => " ~& ",
        Operator::Equal => " = ",
        Operator::Apply => " @ ",
        Operator::Arrow => " > ",
        Operator::Product => " * ",
        Operator::Union => " + ",
        Operator::Typing => ": ",
        Operator::Subtype => " << ",
        Operator::Assign => " := ",
        Operator::Identical => " == ",
        Operator::Sequent => " --> ",
        Operator::True | Operator::False | Operator::Not | Operator::Tuple => {
            unreachable!("{operator:?} is not infix")
        }
    }
}

fn binder_sign(binder: Binder) -> &'static str {
    match binder {
        Binder::Forall | Binder::Implicit => "!",
        Binder::Exists => "?",
        Binder::Lambda => "^",
        Binder::Choice => "@+",
        Binder::Description => "@-",
        Binder::Epsilon => "#",
        Binder::ForallType => "!>",
        Binder::ExistsType => "?*",
    }
}
