//! Formulas and clauses as TPTP text.

use std::collections::BTreeMap;
use std::fmt::Write;

use premisa_tptp::Symbols;

use super::Printer;
use crate::assumptions::Assumptions;
use crate::clause::Literal;
use crate::input::formula::{Cell, Formula, Local, Variable};
use crate::signature::{Origin, Sort};
use crate::terms::{Term, descend};

/// Appends the term at the start of `cells`, and returns the rest.
fn write_cells<'c>(out: &mut String, locals: &[(Local, String)], cells: &'c [Cell]) -> &'c [Cell] {
    let mut rest = &cells[1..];
    match cells[0] {
        Cell::Variable(number) => _ = write!(out, "X{number}"),
        Cell::Symbol(symbol) => {
            let (local, name) = &locals[symbol as usize];
            let is_equation = matches!(local, Local::Equality(_));
            out.push_str(name);
            for index in 0..local.arity() {
                out.push_str(if index == 0 {
                    "("
                } else if is_equation {
                    " = "
                } else {
                    ","
                });
                rest = write_cells(out, locals, rest);
            }
            out.push_str(if local.arity() > 0 { ")" } else { "" });
        }
    }
    rest
}

impl Printer<'_, '_> {
    fn write_quantifier(
        &self,
        out: &mut String,
        symbols: &Symbols,
        all: bool,
        variables: impl Iterator<Item = Variable>,
    ) {
        out.push(if all { '!' } else { '?' });
        for (index, (number, sort)) in variables.enumerate() {
            let _ = write!(out, "{}X{number}", if index == 0 { '[' } else { ',' });
            if self.is_typed() {
                out.extend([": ", sort.spelling(symbols)]);
            }
        }
        out.push_str("]: ");
    }

    /// Whatever is appended can be an operand as it stands.
    pub(super) fn write_formula(
        &self,
        out: &mut String,
        symbols: &Symbols,
        locals: &[(Local, String)],
        formula: &Formula,
    ) {
        let mut join = |sign: &str, parts: &[Formula]| {
            for (index, part) in parts.iter().enumerate() {
                out.push_str(if index == 0 { "(" } else { sign });
                self.write_formula(out, symbols, locals, part);
            }
            out.push(')');
        };
        match formula {
            Formula::Junction { all, parts } => join(if *all { " & " } else { " | " }, parts),
            Formula::Iff(sides) => join(" <=> ", &sides[..]),
            Formula::Truth(value) => out.push_str(if *value { "$true" } else { "$false" }),
            Formula::Atom(cells) => _ = write_cells(out, locals, cells),
            Formula::Not(body) => {
                out.push_str("~ ");
                self.write_formula(out, symbols, locals, body);
            }
            Formula::Quantified { all, variables, body } => {
                out.push('(');
                self.write_quantifier(out, symbols, *all, variables.iter().copied());
                self.write_formula(out, symbols, locals, body);
                out.push(')');
            }
        }
    }

    pub(super) fn write_clause(
        &self,
        out: &mut String,
        literals: &[Literal],
        assumptions: Assumptions,
        quantified: bool,
    ) {
        let (terms, mut variables) = (&self.search.terms, BTreeMap::new());
        if quantified {
            literals.iter().for_each(|it| self.find_sorts(it.atom(), &mut variables));
        }
        if !variables.is_empty() {
            let symbols = self.search.cache.theory.symbols();
            self.write_quantifier(
                out,
                symbols,
                true,
                variables.iter().map(|(&it, &sort)| (it, sort)),
            );
            out.push('(');
        }
        let mut separator = "";
        for literal in literals {
            out.push_str(std::mem::replace(&mut separator, " | "));
            if let Some([left, right]) = terms.sides(literal.atom()) {
                self.write_term(out, left);
                out.push_str(if literal.is_positive() { " = " } else { " != " });
                self.write_term(out, right);
            } else {
                out.push_str(if literal.is_positive() { "" } else { "~ " });
                self.write_term(out, literal.atom());
            }
        }
        for &assumption in self.search.sets.members(assumptions) {
            let sign = if assumption.is_positive() { "~ " } else { "" };
            out.extend([
                std::mem::replace(&mut separator, " | "),
                sign,
                &self.names.split(assumption),
            ]);
        }
        out.push_str(if separator.is_empty() { "$false" } else { "" });
        out.push_str(if variables.is_empty() { "" } else { ")" });
    }

    /// A variable has the sort of the place where it stands.
    fn find_sorts(&self, term: Term, variables: &mut BTreeMap<u32, Sort>) {
        let terms = &self.search.terms;
        for (index, &argument) in terms.arguments(term).iter().enumerate() {
            if !argument.is_variable() {
                descend(terms.size(argument), || self.find_sorts(argument, variables));
                continue;
            }
            let sort = match terms.operator(term).origin {
                Origin::Equality(sort) => Some(sort),
                Origin::Input(symbol) => {
                    self.search.problem.types.get(&symbol).map(|it| it.arguments[index])
                }
                Origin::Introduced { premise, index: local } => {
                    match &self.names.locals[&premise][local as usize].0 {
                        Local::Introduced { arguments, .. } => Some(arguments[index]),
                        _ => None,
                    }
                }
                Origin::Truth => None,
            };
            variables.insert(argument.number() as u32, sort.unwrap_or(Sort::Individual));
        }
    }

    fn write_term(&self, out: &mut String, term: Term) {
        if term.is_variable() {
            let _ = write!(out, "X{}", term.number());
            return;
        }
        let terms = &self.search.terms;
        out.push_str(match terms.operator(term).origin {
            Origin::Input(symbol) => self.search.cache.theory.symbols().spelling(symbol),
            Origin::Introduced { premise, index } => &self.names.locals[&premise][index as usize].1,
            Origin::Truth | Origin::Equality(_) => unreachable!("no term has these symbols"),
        });
        for (index, &argument) in terms.arguments(term).iter().enumerate() {
            out.push(if index == 0 { '(' } else { ',' });
            descend(terms.size(argument), || self.write_term(out, argument));
        }
        out.push_str(if terms.arity(term) > 0 { ")" } else { "" });
    }
}
