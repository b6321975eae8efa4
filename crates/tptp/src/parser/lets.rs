//! Parses `$let`, and the older `$let_tt`, `$let_tf`, `$let_ft` and `$let_ff` that Why3 writes.
//!
//! `$let_tf(![X: s]: f(X) = t, body)` becomes `$let(f: s > $_, f(X) := t, body)`. The old form does not state the
//! type of `t`, so the sort check puts it in the place of [`INFERRED`].

use super::cursor::{Fault, Parsed};
use super::formula::FormulaParser;
use crate::lexer::Token;
use crate::term::{Binder, Head, Node, Operator};

/// Stands for the result type of a symbol that an old `$let` defines.
pub(crate) const INFERRED: &str = "$_";

/// The quantified variables of an old definition, each with its type in postfix order.
type Parameters<'a> = Vec<(&'a [u8], Vec<Node>)>;

impl<'a> FormulaParser<'_, 'a> {
    pub(super) fn let_expression(&mut self) -> Parsed<()> {
        let (start, has_old_name) = (self.postfix.len(), self.cursor.bytes() != b"$let");
        let head = Head::Symbol(self.symbols.intern("$let"));
        self.cursor.advance()?;
        self.cursor.expect(Token::Open, "`(`")?;
        if has_old_name && !self.starts_typing() {
            self.nested(Self::old_definitions)?;
        } else {
            self.nested(Self::formula)?;
            self.cursor.expect(Token::Comma, "`,`")?;
            self.nested(Self::definition)?;
        }
        self.cursor.expect(Token::Comma, "`,`")?;
        self.nested(Self::formula)?;
        self.close(head, start);
        self.cursor.expect(Token::Close, "`)`")
    }

    /// Vampire also takes the old names with the arguments of `$let`.
    fn starts_typing(&self) -> bool {
        let mut tokens = self.cursor.upcoming().skip_while(|&token| token == Token::OpenList);
        tokens.nth(1) == Some(Token::Colon)
    }

    /// `f(X) := t`, a list of those, or `[a, b] := t`. The variables on the left are bound there.
    fn definition(&mut self) -> Parsed<()> {
        let (start, floor) = (self.postfix.len(), self.scope.len());
        if self.cursor.token == Token::OpenList {
            self.tuple(Self::definition)?;
        } else {
            let outer = self.implicit_from.replace(floor);
            self.formula()?;
            self.implicit_from = outer;
        }
        if self.cursor.token == Token::Assign || self.scope.len() > floor {
            self.cursor.expect(Token::Assign, "`:=`")?;
            self.formula()?;
            self.close(Head::Operator(Operator::Assign), start);
        }
        self.bind_implicit(floor, start);
        self.scope.truncate(floor);
        Ok(())
    }

    /// One old definition or a list of them. It yields the first two arguments of `$let`.
    fn old_definitions(&mut self) -> Parsed<()> {
        let (start, mut typings) = (self.postfix.len(), Vec::new());
        let is_list = self.cursor.eat(Token::OpenList)?;
        self.old_definition(&mut Vec::new(), &mut typings)?;
        if is_list {
            while self.cursor.eat(Token::Comma)? {
                self.old_definition(&mut Vec::new(), &mut typings)?;
            }
            self.cursor.expect(Token::CloseList, "`,` or `]`")?;
            self.close(Head::Operator(Operator::Tuple), start);
            close(&mut typings, Operator::Tuple, 0);
        }
        self.postfix.splice(start..start, typings);
        Ok(())
    }

    /// `![X: s]: f(X) = t` or `![X: s]: p(X) <=> q`, with any brackets and any number of quantifiers.
    fn old_definition(
        &mut self,
        parameters: &mut Parameters<'a>,
        typings: &mut Vec<Node>,
    ) -> Parsed<()> {
        if self.cursor.eat(Token::Open)? {
            self.nested(|parser| parser.old_definition(parameters, typings))?;
            return self.cursor.expect(Token::Close, "`)`");
        }
        if self.cursor.eat(Token::Forall)? {
            self.parameters(parameters)?;
            return self.nested(|parser| parser.old_definition(parameters, typings));
        }
        let (start, floor, span) = (self.postfix.len(), self.scope.len(), self.cursor.span());
        if !matches!(self.cursor.token, Token::LowerWord | Token::QuotedWord) {
            return Err(self.cursor.expected("the symbol that is defined"));
        }
        let outer = self.implicit_from.replace(floor);
        self.application(Self::formula)?;
        self.implicit_from = outer;
        let (defined, arguments) = self.postfix[start..].split_last().expect("a symbol was parsed");
        let type_of = |name| parameters.iter().rfind(|(bound, _)| bound == name);
        let types: Option<Vec<_>> = self.scope[floor..].iter().map(type_of).collect();
        let Some(types) = types.filter(|types| types.len() == arguments.len()) else {
            let message =
                "the arguments of a defined symbol must be different quantified variables";
            return Err(Fault::new(span, message));
        };
        let result = match self.cursor.token {
            Token::Iff => "$o",
            Token::Equal | Token::Assign => INFERRED,
            _ => return Err(self.cursor.expected("`=` or `<=>`")),
        };
        let typing = typings.len();
        typings.push(Node::new(defined.head(), 1));
        typings.extend(types.iter().flat_map(|(_, nodes)| nodes));
        if types.len() > 1 {
            close(typings, Operator::Product, typing + 1);
        }
        typings.push(Node::new(Head::Symbol(self.symbols.intern(result)), 1));
        if !types.is_empty() {
            close(typings, Operator::Arrow, typing + 1);
        }
        close(typings, Operator::Typing, typing);
        self.cursor.advance()?;
        self.formula()?;
        self.close(Head::Operator(Operator::Assign), start);
        self.bind_implicit(floor, start);
        self.scope.truncate(floor);
        Ok(())
    }

    /// `[X: s, Y]:`
    fn parameters(&mut self, parameters: &mut Parameters<'a>) -> Parsed<()> {
        self.cursor.expect(Token::OpenList, "`[`")?;
        loop {
            let (start, name) = (self.postfix.len(), self.cursor.bytes());
            self.cursor.expect(Token::UpperWord, "a variable")?;
            if self.cursor.eat(Token::Colon)? {
                self.nested(Self::formula)?;
            } else {
                let individuals = Head::Symbol(self.symbols.intern("$i"));
                self.close(individuals, start);
            }
            parameters.push((name, self.postfix.split_off(start)));
            self.limit_variables(parameters.len())?;
            if !self.cursor.eat(Token::Comma)? {
                self.cursor.expect(Token::CloseList, "`,` or `]`")?;
                return self.cursor.expect(Token::Colon, "`:`");
            }
        }
    }

    /// Binds the variables of the scope from `floor` on, around the nodes from `start` on.
    pub(super) fn bind_implicit(&mut self, floor: usize, start: usize) {
        (floor..self.scope.len()).for_each(|_| self.close(Head::Binder(Binder::Implicit), start));
    }
}

fn close(postfix: &mut Vec<Node>, operator: Operator, start: usize) {
    postfix.push(Node::new(Head::Operator(operator), postfix.len() - start + 1));
}
