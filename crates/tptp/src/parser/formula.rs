//! Parses one formula of any TPTP language.
//!
//! Binary connectives have no precedence, so the grammar has three levels: `formula` joins `unit_formula`s, which
//! negate, quantify or equate `operand`s. An infix operator is known only after its left operand, so nodes are
//! collected in postfix order and reordered at the end.

use super::cursor::{Cursor, Fault, Parsed};
use crate::formula::Language;
use crate::lexer::Token;
use crate::limits::MAX_NESTING;
use crate::symbol::{Symbols, is_lower_word, quote, unquote};
use crate::term::{Binder, Head, Node, Operator, Term, with_stack};

pub(super) struct FormulaParser<'p, 'a> {
    pub cursor: &'p mut Cursor<'a>,
    pub symbols: &'p mut Symbols,
    pub postfix: &'p mut Vec<Node>,
    language: Language,
    /// The names of the bound variables, outermost first.
    pub scope: Vec<&'a [u8]>,
    /// In a clause, and on the left of a `$let` definition, the first use of a variable binds it. This is where
    /// such variables start in `scope`.
    pub implicit_from: Option<usize>,
    depth: usize,
}

impl<'p, 'a> FormulaParser<'p, 'a> {
    pub fn new(
        cursor: &'p mut Cursor<'a>,
        symbols: &'p mut Symbols,
        postfix: &'p mut Vec<Node>,
        language: Language,
    ) -> Self {
        postfix.clear();
        let implicit_from = (language == Language::Cnf).then_some(0);
        Self { cursor, symbols, postfix, language, scope: Vec::new(), implicit_from, depth: 0 }
    }

    pub fn parse(mut self) -> Parsed<Box<[Node]>> {
        let first_token = self.cursor.span();
        self.formula()?;
        self.bind_implicit(0, 0);
        let nodes = prefix_order(self.postfix);
        if self.language == Language::Cnf && !is_clause(Term::new(&nodes[self.scope.len()..])) {
            return Err(Fault::new(
                first_token,
                "a `cnf` formula must be literals joined by `|`: use `fof`",
            ));
        }
        Ok(nodes)
    }

    pub fn formula(&mut self) -> Parsed<()> {
        let start = self.postfix.len();
        self.unit_formula()?;
        let Some(mut operator) = self.infix(self.cursor.token) else { return Ok(()) };
        loop {
            self.later_operands(operator)?;
            self.close(Head::Operator(operator), start);
            operator = match (operator, self.infix(self.cursor.token)) {
                (_, None) => return Ok(()),
                // The types `a * b > c` and `list @ a > b` can be read in only one way.
                (Operator::Product | Operator::Apply, Some(Operator::Arrow)) => Operator::Arrow,
                _ => {
                    let message = "binary connectives have no precedence in TPTP: add brackets";
                    return Err(self.cursor.fault(message));
                }
            };
        }
    }

    /// Parses from an infix operator to the end of its last operand.
    fn later_operands(&mut self, operator: Operator) -> Parsed<()> {
        use Operator::*;
        let token = self.cursor.token;
        self.cursor.advance()?;
        match operator {
            And | Or | Apply | Product | Union => {
                // These associate to the left, so brackets round the first operands change nothing.
                self.postfix.pop_if(|root| root.head() == Head::Operator(operator));
                self.later_operand(operator)?;
                while self.cursor.eat(token)? {
                    self.later_operand(operator)?;
                }
                Ok(())
            }
            Arrow | Typing | Identical => self.nested(Self::formula),
            _ => self.unit_formula(),
        }
    }

    fn infix(&self, token: Token) -> Option<Operator> {
        Some(match token {
            Token::And => Operator::And,
            Token::Or => Operator::Or,
            Token::Implies => Operator::Implies,
            Token::ImpliedBy => Operator::ImpliedBy,
            Token::Iff => Operator::Iff,
            Token::Xor => Operator::Xor,
            Token::Nor => Operator::Nor,
            Token::Nand => Operator::Nand,
            _ if !self.language.is_typed() => return None,
            Token::Apply if self.language == Language::Thf => Operator::Apply,
            Token::Arrow => Operator::Arrow,
            Token::Star => Operator::Product,
            Token::Plus => Operator::Union,
            Token::Colon => Operator::Typing,
            Token::Subtype => Operator::Subtype,
            Token::Identical => Operator::Identical,
            Token::Sequent => Operator::Sequent,
            _ => return None,
        })
    }

    fn binder(&self) -> Option<Binder> {
        Some(match self.cursor.token {
            Token::Forall => Binder::Forall,
            Token::Exists => Binder::Exists,
            _ if !self.language.is_typed() => return None,
            Token::ForallType => Binder::ForallType,
            Token::ExistsType => Binder::ExistsType,
            Token::Hash => Binder::Epsilon,
            _ if self.language != Language::Thf => return None,
            Token::Lambda => Binder::Lambda,
            Token::Choice => Binder::Choice,
            Token::Description => Binder::Description,
            _ => return None,
        })
    }

    fn unit_formula(&mut self) -> Parsed<()> {
        let start = self.postfix.len();
        if self.cursor.eat(Token::Not)? {
            // Older THF writes `~ @ p` for `~ p`.
            if self.language == Language::Thf {
                self.cursor.eat(Token::Apply)?;
            }
            self.nested(Self::unit_formula)?;
            self.close(Head::Operator(Operator::Not), start);
            Ok(())
        } else if let Some(binder) = self.binder() {
            self.cursor.advance()?;
            self.cursor.expect(Token::OpenList, "`[`")?;
            let implicit_from = self.implicit_from.take();
            self.quantified(binder)?;
            self.implicit_from = implicit_from;
            Ok(())
        } else if self.is_connective_before(&[Token::Apply]) {
            self.connective()
        } else if self.language.is_typed() {
            self.operand()?;
            self.equation(start, Self::right_side).map(drop)
        } else if self.cursor.token == Token::Open {
            self.bracketed()
        } else {
            self.untyped_atom()
        }
    }

    /// Parses from a variable of a binder's list to the end of the body.
    fn quantified(&mut self, binder: Binder) -> Parsed<()> {
        let start = self.postfix.len();
        let name = self.cursor.bytes();
        self.cursor.expect(Token::UpperWord, "a variable")?;
        if self.cursor.token == Token::Colon && !self.language.is_typed() {
            return Err(self.cursor.fault("variables have types only in `tff` and `thf`"));
        }
        if self.cursor.eat(Token::Colon)? {
            self.nested(Self::formula)?;
        }
        self.scope.push(name);
        if self.cursor.eat(Token::Comma)? {
            self.nested(|parser| parser.quantified(binder))?;
        } else {
            self.cursor.expect(Token::CloseList, "`,` or `]`")?;
            self.cursor.expect(Token::Colon, "`:`")?;
            // No function takes a polymorphic argument, so `!>[T]: T > $o` means `!>[T]: (T > $o)`.
            let is_type = matches!(binder, Binder::ForallType | Binder::ExistsType);
            self.nested(if is_type { Self::formula } else { Self::unit_formula })?;
        }
        self.scope.pop();
        self.close(Head::Binder(binder), start);
        Ok(())
    }

    fn untyped_atom(&mut self) -> Parsed<()> {
        let (start, first_token, span) =
            (self.postfix.len(), self.cursor.token, self.cursor.span());
        if self.truth_value()? {
            return Ok(());
        }
        self.untyped_term()?;
        let is_equation = self.equation(start, Self::untyped_term)?;
        if !is_equation
            && matches!(first_token, Token::UpperWord | Token::Number | Token::DistinctObject)
        {
            return Err(Fault::new(span, "this is a term, but a formula is needed here"));
        }
        Ok(())
    }

    fn untyped_term(&mut self) -> Parsed<()> {
        if matches!(self.cursor.bytes(), b"$true" | b"$false") {
            return Err(self.cursor.fault("a formula can be a term only in `tff` and `thf`"));
        }
        self.application(Self::untyped_term)
    }

    /// Completes an equation or inequality, if one follows the term that starts at `start`.
    fn equation(&mut self, start: usize, right_side: fn(&mut Self) -> Parsed<()>) -> Parsed<bool> {
        let sign = self.cursor.token;
        if !matches!(sign, Token::Equal | Token::NotEqual) {
            return Ok(false);
        }
        self.cursor.advance()?;
        self.nested(right_side)?;
        self.close(Head::Operator(Operator::Equal), start);
        if sign == Token::NotEqual {
            self.close(Head::Operator(Operator::Not), start);
        }
        Ok(true)
    }

    /// Many published THF files leave out the brackets in `f = (^[X]: ...)`.
    fn right_side(&mut self) -> Parsed<()> {
        if self.binder().is_some() || self.cursor.token == Token::Not {
            self.unit_formula()
        } else {
            self.operand()
        }
    }

    fn operand(&mut self) -> Parsed<()> {
        let start = self.postfix.len();
        if self.truth_value()? {
            return Ok(());
        }
        match self.cursor.token {
            Token::Open => self.bracketed(),
            Token::OpenList => self.tuple(Self::formula),
            Token::OpenBrace | Token::Less => {
                Err(self.cursor.fault("non-classical logics are not supported"))
            }
            Token::DollarWord
                if matches!(
                    self.cursor.bytes(),
                    b"$let" | b"$let_tt" | b"$let_tf" | b"$let_ft" | b"$let_ff"
                ) =>
            {
                self.let_expression()
            }
            Token::Combinator => {
                let head = self.symbol()?;
                self.close(head, start);
                Ok(())
            }
            _ => self.application(Self::formula),
        }
    }

    fn bracketed(&mut self) -> Parsed<()> {
        self.cursor.advance()?;
        if self.is_connective_before(&[Token::Close]) {
            self.connective()?;
        } else {
            self.nested(Self::formula)?;
        }
        self.cursor.expect(Token::Close, "a connective or `)`")
    }

    /// Whether the token is a connective that THF uses as a term, because one of `followers` comes next.
    #[inline]
    fn is_connective_before(&self, followers: &[Token]) -> bool {
        use Token::*;
        self.language == Language::Thf
            && matches!(
                self.cursor.token,
                Not | Equal | NotEqual | And | Or | Implies | ImpliedBy | Iff | Xor | Nor | Nand
            )
            && self.cursor.peek().is_some_and(|next| followers.contains(&next))
    }

    fn connective(&mut self) -> Parsed<()> {
        let connective = self.symbols.intern(&format!("({})", self.cursor.text()?));
        self.close(Head::Symbol(connective), self.postfix.len());
        self.cursor.advance()
    }

    /// An operand after the first. Older THF passes connectives without brackets, as in `fold @ & @ xs`.
    fn later_operand(&mut self, operator: Operator) -> Parsed<()> {
        if operator == Operator::Apply && self.is_connective_before(&[Token::Apply, Token::Close]) {
            self.connective()
        } else {
            self.unit_formula()
        }
    }

    fn truth_value(&mut self) -> Parsed<bool> {
        let value = match self.cursor.bytes() {
            b"$true" => Operator::True,
            b"$false" => Operator::False,
            _ => return Ok(false),
        };
        self.close(Head::Operator(value), self.postfix.len());
        self.cursor.advance().map(|()| true)
    }

    /// A variable, a constant, or a symbol with its arguments.
    pub fn application(&mut self, argument: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (start, token) = (self.postfix.len(), self.cursor.token);
        let head = match token {
            Token::UpperWord => self.variable()?,
            Token::Number | Token::DistinctObject => self.symbol()?,
            Token::LowerWord | Token::QuotedWord | Token::DollarWord => {
                let head = self.symbol()?;
                if self.cursor.eat(Token::Open)? {
                    self.list(argument)?;
                    self.cursor.expect(Token::Close, "`,` or `)`")?;
                }
                head
            }
            _ => return Err(self.cursor.expected("a formula or term")),
        };
        self.close(head, start);
        Ok(())
    }

    fn symbol(&mut self) -> Parsed<Head> {
        let spelling = match self.cursor.text()? {
            "$ite_f" | "$ite_t" => "$ite",
            spelling if self.cursor.token == Token::Number && divides_by_zero(spelling) => {
                return Err(self.cursor.fault("the denominator of a rational must be positive"));
            }
            spelling => spelling,
        };
        let symbol = match (self.cursor.token == Token::QuotedWord).then(|| unquote(spelling)) {
            Some(word) if is_lower_word(&word) => self.symbols.intern(&word),
            Some(word) if spelling.starts_with('`') => self.symbols.intern(&quote(&word)),
            _ => self.symbols.intern(spelling),
        };
        self.cursor.advance().map(|()| Head::Symbol(symbol))
    }

    fn variable(&mut self) -> Parsed<Head> {
        let name = self.cursor.bytes();
        let floor = self.implicit_from.unwrap_or(0);
        let level = match self.scope[floor..].iter().rposition(|bound| *bound == name) {
            Some(position) => floor + position,
            None if self.implicit_from.is_none() => {
                return Err(self
                    .cursor
                    .fault("no quantifier binds this variable: `![X]: a & b` covers only `a`"));
            }
            None => {
                self.limit_variables(self.scope.len() + 1)?;
                self.scope.push(name);
                self.scope.len() - 1
            }
        };
        self.cursor.advance().map(|()| Head::Variable(level as u32))
    }

    pub fn tuple(&mut self, element: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.postfix.len();
        self.cursor.advance()?;
        match self.cursor.token {
            Token::Dot => return Err(self.cursor.fault("non-classical logics are not supported")),
            Token::CloseList => {}
            _ => self.list(element)?,
        }
        self.close(Head::Operator(Operator::Tuple), start);
        self.cursor.expect(Token::CloseList, "`,` or `]`")
    }

    fn list(&mut self, element: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.nested(|parser| {
            element(parser)?;
            while parser.cursor.eat(Token::Comma)? {
                element(parser)?;
            }
            Ok(())
        })
    }

    pub fn limit_variables(&self, count: usize) -> Parsed<()> {
        if count > MAX_NESTING {
            let message =
                format!("a clause or definition may have at most {MAX_NESTING} variables");
            return Err(self.cursor.fault(message));
        }
        Ok(())
    }

    /// Adds the root over all nodes from `start` on.
    #[inline]
    pub fn close(&mut self, head: Head, start: usize) {
        self.postfix.push(Node::new(head, self.postfix.len() - start + 1));
    }

    #[inline]
    pub fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.depth == MAX_NESTING {
            return Err(self
                .cursor
                .fault(format!("formulas may be nested at most {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed =
            if self.depth.is_multiple_of(8) { with_stack(|| parse(self)) } else { parse(self) };
        self.depth -= 1;
        parsed
    }
}

/// A node's place in prefix order is the start of its subtree in postfix order, plus the number of its ancestors.
fn prefix_order(postfix: &[Node]) -> Box<[Node]> {
    let mut prefix: Box<[Node]> = postfix.into();
    let mut ancestor_starts = Vec::with_capacity(32);
    for (index, &node) in postfix.iter().enumerate().rev() {
        while ancestor_starts.pop_if(|start| *start > index).is_some() {}
        let start = index + 1 - node.size();
        prefix[start + ancestor_starts.len()] = node;
        ancestor_starts.push(start);
    }
    prefix
}

fn divides_by_zero(numeral: &str) -> bool {
    numeral.trim_end_matches('0').ends_with('/')
}

fn is_clause(term: Term<'_>) -> bool {
    let is_literal = |literal: Term<'_>| {
        let atom = if literal.head() == Head::Operator(Operator::Not) {
            literal.last_child()
        } else {
            literal
        };
        matches!(
            atom.head(),
            Head::Symbol(_) | Head::Operator(Operator::Equal | Operator::True | Operator::False)
        )
    };
    if term.head() == Head::Operator(Operator::Or) {
        term.children().all(is_literal)
    } else {
        is_literal(term)
    }
}
