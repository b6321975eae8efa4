//! Translates TPTP formulas to SMT-LIB terms, and works out the sort of each subterm on the way.
//!
//! Every function here returns `None` for what is ill-sorted or has no counterpart: polymorphism, choice, tuples,
//! `$let`, and connectives as terms.

use std::fmt::Write;

use premisa_tptp::{
    Binder, FormulaId, Head, Operator, Symbol, SymbolKind, Term, Theory, with_stack,
};

use super::arithmetic;
use super::signature::{Name, Signature, Sort};

pub struct Translator<'a, 'b> {
    theory: &'a Theory,
    signature: &'b mut Signature<'a>,
    /// Whether numerals are numbers. In FOF and CNF they are individuals.
    is_typed: bool,
    /// The sorts of the variables in scope, from the outermost.
    variables: Vec<Sort>,
    out: String,
    /// Text that depends on the sorts of what follows it, such as an arithmetic operation's name, with its place in `out`.
    insertions: Vec<(usize, String)>,
}

impl<'a, 'b> Translator<'a, 'b> {
    pub fn formula(
        theory: &'a Theory,
        signature: &'b mut Signature<'a>,
        formula: FormulaId,
    ) -> Option<String> {
        let is_typed = theory.language(formula).is_typed();
        let (variables, out, insertions) = Default::default();
        let mut translator = Self { theory, signature, is_typed, variables, out, insertions };
        translator.expect(theory.term(formula), &Sort::Bool)?;
        translator.insertions.sort_unstable();
        let (mut text, mut done) = (String::new(), 0);
        for (place, name) in &translator.insertions {
            text.extend([&translator.out[done..*place], name]);
            done = *place;
        }
        Some(text + &translator.out[done..])
    }

    fn expect(&mut self, term: Term<'_>, sort: &Sort) -> Option<()> {
        (self.term(term, *sort == Sort::Bool)? == *sort).then_some(())
    }

    /// `is_formula` decides whether an undeclared symbol at the root is a predicate.
    fn term(&mut self, term: Term<'_>, is_formula: bool) -> Option<Sort> {
        let sort = with_stack(|| match term.head() {
            Head::Variable(level) => {
                _ = write!(self.out, "x{level}");
                self.variables.get(level as usize).cloned()
            }
            Head::Symbol(symbol) => {
                self.symbol(symbol, &Vec::from_iter(term.children()), is_formula)
            }
            Head::Operator(Operator::Apply) => self.application(term, is_formula),
            Head::Operator(Operator::Equal) => self.alike("=", term.children()).map(|_| Sort::Bool),
            Head::Operator(operator) => self.connective(operator, term),
            Head::Binder(binder) => self.binding(binder, term),
        })?;
        (self.signature.is_higher_order || !matches!(sort, Sort::Function(..))).then_some(sort)
    }

    fn connective(&mut self, operator: Operator, term: Term<'_>) -> Option<Sort> {
        let mut operands: Vec<_> = term.children().collect();
        let (opening, closing) = match operator {
            Operator::True => ("true", ""),
            Operator::False => ("false", ""),
            Operator::Not => ("(not", ")"),
            Operator::And => ("(and", ")"),
            Operator::Or => ("(or", ")"),
            Operator::Implies => ("(=>", ")"),
            Operator::ImpliedBy => {
                operands.reverse();
                ("(=>", ")")
            }
            Operator::Iff => ("(=", ")"),
            Operator::Xor => ("(xor", ")"),
            Operator::Nor => ("(not (or", "))"),
            Operator::Nand => ("(not (and", "))"),
            _ => return None,
        };
        self.out.push_str(opening);
        for operand in operands {
            self.out.push(' ');
            self.expect(operand, &Sort::Bool)?;
        }
        self.out.push_str(closing);
        Some(Sort::Bool)
    }

    /// Writes an operation whose operands have one sort, and returns that sort.
    fn alike<'t>(
        &mut self,
        name: &str,
        mut operands: impl Iterator<Item = Term<'t>>,
    ) -> Option<Sort> {
        self.out.extend(["(", name, " "]);
        let sort = self.term(operands.next()?, false)?;
        for operand in operands {
            self.out.push(' ');
            self.expect(operand, &sort)?;
        }
        self.out.push(')');
        Some(sort)
    }

    /// Directly nested binders of one kind become one, which solvers need to choose triggers.
    fn binding(&mut self, binder: Binder, mut term: Term<'_>) -> Option<Sort> {
        self.out.push_str(match binder {
            Binder::Forall | Binder::Implicit => "(forall (",
            Binder::Exists => "(exists (",
            Binder::Lambda => "(lambda (",
            _ => return None,
        });
        let outer = self.variables.len();
        while term.head() == Head::Binder(binder) {
            let sort = match term.children().count() {
                1 => Sort::Individual,
                _ => self.signature.sort(term.children().next()?)?,
            };
            _ = write!(self.out, "(x{} {sort})", self.variables.len());
            self.variables.push(sort);
            term = term.last_child();
        }
        let place = self.out.len();
        let body = self.term(term, binder != Binder::Lambda)?;
        // cvc5 tells a function that returns a function from one with more arguments, so such a body is eta-expanded.
        let further = body.split().0.iter().enumerate();
        let mut opening: String =
            further.clone().map(|(at, sort)| format!("(y{at} {sort})")).collect();
        if opening.is_empty() {
            opening.push_str(") ");
        } else {
            opening.push_str(") (@ ");
            self.out.extend(further.map(|(at, _)| format!(" y{at}")).chain([")".into()]));
        }
        self.insertions.push((place, opening));
        self.out.push(')');
        let bound = self.variables.split_off(outer);
        match binder {
            Binder::Lambda => Some(Sort::function(bound, body)),
            _ => (body == Sort::Bool).then_some(body),
        }
    }

    /// `f @ a @ b`, however it is bracketed.
    fn application(&mut self, mut head: Term<'_>, is_formula: bool) -> Option<Sort> {
        let mut arguments = Vec::new();
        while head.head() == Head::Operator(Operator::Apply) {
            arguments.extend(Vec::from_iter(head.children().skip(1)).into_iter().rev());
            head = head.children().next()?;
        }
        arguments.reverse();
        if let (Head::Symbol(symbol), [_]) = (head.head(), head.nodes()) {
            return self.symbol(symbol, &arguments, is_formula);
        }
        self.out.push_str("(@ ");
        let function = self.term(head, false)?;
        self.arguments(&function, &arguments)
    }

    /// Writes the arguments of a function of this sort, and the closing bracket.
    fn arguments(&mut self, function: &Sort, arguments: &[Term<'_>]) -> Option<Sort> {
        let (parameters, result) = function.split();
        let (given, left) = parameters.split_at_checked(arguments.len())?;
        for (&argument, sort) in arguments.iter().zip(given) {
            self.out.push(' ');
            self.expect(argument, sort)?;
        }
        self.out.push(')');
        Some(Sort::function(left.into(), result.clone()))
    }

    fn symbol(&mut self, symbol: Symbol, arguments: &[Term<'_>], is_formula: bool) -> Option<Sort> {
        let symbols = self.theory.symbols();
        match symbols.kind(symbol) {
            SymbolKind::Defined => return self.defined(symbols.spelling(symbol), arguments),
            SymbolKind::Number if self.is_typed => {
                let (text, sort) = arithmetic::numeral(symbols, symbol)?;
                self.out.push_str(&text);
                return self.signature.number(sort).filter(|_| arguments.is_empty());
            }
            _ => {}
        }
        let result = if is_formula { Sort::Bool } else { Sort::Individual };
        let sort = self.signature.symbol(symbol, arguments.len(), result)?;
        if arguments.is_empty() {
            _ = write!(self.out, "{}", Name(symbol));
            return Some(sort);
        }
        let is_partial = arguments.len() < sort.split().0.len();
        _ = write!(self.out, "({}{}", if is_partial { "@ " } else { "" }, Name(symbol));
        self.arguments(&sort, arguments)
    }

    fn defined(&mut self, word: &str, arguments: &[Term<'_>]) -> Option<Sort> {
        match (word, arguments) {
            ("$ite", &[condition, then, otherwise]) => {
                self.out.push_str("(ite ");
                self.expect(condition, &Sort::Bool)?;
                self.out.push(' ');
                let sort = self.term(then, false)?;
                self.out.push(' ');
                self.expect(otherwise, &sort)?;
                self.out.push(')');
                Some(sort)
            }
            ("$distinct", [_, _, ..]) => {
                self.alike("distinct", arguments.iter().copied()).map(|_| Sort::Bool)
            }
            _ => {
                let place = self.out.len() + "(".len();
                let sort = self.alike("", arguments.iter().copied())?;
                let is_numeral = |it: &Term<'_>| matches!(it.head(), Head::Symbol(it) if self.theory.symbols().kind(it) == SymbolKind::Number);
                let numerals: Vec<_> = arguments.iter().map(is_numeral).collect();
                let (name, result) = arithmetic::operation(self.signature, word, sort, &numerals)?;
                self.insertions.push((place, name));
                Some(result)
            }
        }
    }
}
