//! Reads a TSTP derivation as a graph of steps. Formulas go to the parser that reads problems.

use std::borrow::Cow;
use std::ops::Range;

use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::{
    Head, Language, Node, Operator, Symbol, Symbols, parse_formula, unquote, with_stack,
};
use rustc_hash::FxHashMap;

use crate::formula::{Formula, map_symbols};
use crate::misprints::{with_products, with_sides_bracketed};
use crate::proof::{Parent, Step};
use crate::rejection::Rejection;
use crate::signature::Signature;

/// Where a unit of a derivation says that it comes from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Origin<'a> {
    /// The input formula of this name.
    Leaf(Cow<'a, str>),
    /// Its parents.
    Inferred,
    /// The prover itself: a definition, or an axiom of a theory.
    Introduced,
    /// It declares a type.
    Declaration,
}

/// One unit of a derivation. Each of its step's parents is the place of another unit.
pub(crate) struct Annotated<'a> {
    pub name: Cow<'a, str>,
    pub role: &'a str,
    pub origin: Origin<'a>,
    pub step: Step,
    /// Whether the formula is TPTP. If not, it is kept as one symbol that is spelled as its text.
    pub is_readable: bool,
}

/// Whose names a derivation has for the theory's symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Names {
    Generated,
    User,
}

/// The units of `text`. Their symbols are added to `signature`.
pub(crate) fn parse<'a>(
    text: &'a str,
    names: Names,
    signature: &mut Signature<'_>,
) -> Result<Vec<Annotated<'a>>, Rejection> {
    let mut parser = Parser {
        text,
        tokens: lex(text)?,
        next: 0,
        names,
        signature,
        written: Symbols::default(),
        symbols: Vec::new(),
        cited: Vec::new(),
        names_variables: false,
    };
    let (mut units, mut spans, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
    while let Some((_, first)) = parser.tokens.get(parser.next).cloned() {
        let (unit, formula) = parser.unit().ok_or_else(|| malformed(text, first.start))?;
        if unit.origin != Origin::Declaration
            && places.insert(unit.name.clone(), units.len() as u32).is_some()
        {
            return Err(Rejection::DuplicateStep(unit.name.into()));
        }
        units.push(unit);
        spans.push(formula);
    }
    let mut cited = std::mem::take(&mut parser.cited).into_iter();
    for (unit, formula) in units.iter_mut().zip(spans) {
        for (parent, name) in unit.step.parents.iter_mut().zip(&mut cited) {
            let place = places.get(&name).ok_or_else(|| Rejection::MissingStep(name.into()))?;
            *parent = Parent::Step(*place);
        }
        if parser.names_variables {
            unit.step.variables = parser.variables(formula);
        }
    }
    Ok(units)
}

/// Its methods give `None` for text that is no TSTP.
struct Parser<'a, 's, 't> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    names: Names,
    signature: &'s mut Signature<'t>,
    /// The symbols of the formulas as the text spells them, and the signature's symbol for each.
    written: Symbols,
    symbols: Vec<Symbol>,
    /// The names of all parents so far, in order.
    cited: Vec<Cow<'a, str>>,
    /// Whether a source names a variable, as `skolemize(X1, sK0)` does.
    names_variables: bool,
}

impl<'a> Parser<'a, '_, '_> {
    /// A unit, and the tokens of its formula.
    fn unit(&mut self) -> Option<(Annotated<'a>, Range<usize>)> {
        let language = Language::parse(self.take(Token::LowerWord)?.as_bytes())?;
        self.take(Token::Open)?;
        let name = self.name()?;
        self.take(Token::Comma)?;
        let role = self.take(Token::LowerWord)?;
        // A sub-role may follow.
        if self.token(0)? != Token::Comma {
            self.skip_argument()?;
        }
        self.take(Token::Comma)?;
        let span = self.skip_argument()?;
        let (formula, is_readable) = self.formula(span.clone(), language)?;
        let (mut source, mut leaf, first_parent) =
            (Vec::new(), Some(name.clone()), self.cited.len());
        if self.take(Token::Comma).is_some() {
            leaf = self.leaf_name(&name);
            if leaf.is_some() || role == "type" {
                self.general_term(&mut source)?;
            } else {
                self.source(&mut source, first_parent)?;
            }
            if self.take(Token::Comma).is_some() {
                self.skip_argument()?;
            }
        }
        self.take(Token::Close)?;
        self.take(Token::Dot)?;
        let parents = vec![Parent::Step(0); self.cited.len() - first_parent];
        let origin = match leaf {
            _ if role == "type" => Origin::Declaration,
            Some(name) => Origin::Leaf(name),
            None if parents.is_empty() => Origin::Introduced,
            None => Origin::Inferred,
        };
        let symbol = self.signature.intern(role);
        let step = Step { role: symbol, formula, parents, source, variables: Vec::new() };
        Some((Annotated { name, role, origin, step, is_readable }, span))
    }

    fn formula(&mut self, span: Range<usize>, language: Language) -> Option<(Formula, bool)> {
        let text = &self.text[self.tokens[span.start].1.start..self.tokens[span.end - 1].1.end];
        let text = if language == Language::Thf { with_sides_bracketed(text) } else { text.into() };
        let mut parse = |text: &str| parse_formula(text.as_bytes(), language, &mut self.written);
        let Some(nodes) = parse(&text).or_else(|| parse(&with_products(&text))) else {
            return Some((Formula { language, nodes: vec![self.verbatim(span)] }, false));
        };
        for number in self.symbols.len()..self.written.count() {
            let word = self.written.spelling(Symbol(number as u32));
            self.symbols.push(symbol_for(word, self.names, self.signature));
        }
        let mut nodes = nodes.into_vec();
        map_symbols(&mut nodes, |symbol| self.symbols[symbol.index()]);
        Some((Formula { language, nodes }, true))
    }

    /// One node that is spelled as these tokens are, but with the user's symbols.
    fn verbatim(&mut self, span: Range<usize>) -> Node {
        let (mut text, mut end) = (String::new(), self.tokens[span.start].1.start);
        for (token, place) in &self.tokens[span] {
            text.extend((place.start > end).then_some(' '));
            let word = &self.text[place.clone()];
            if matches!(token, Token::LowerWord | Token::DistinctObject) {
                let symbol = symbol_for(word, self.names, self.signature);
                text += self.signature.spelling(symbol);
            } else {
                text += word;
            }
            end = place.end;
        }
        Node::new(Head::Symbol(self.signature.intern(&text)), 1)
    }

    fn variables(&mut self, formula: Range<usize>) -> Vec<Symbol> {
        let variables = self.tokens[formula].iter().filter(|(token, _)| *token == Token::UpperWord);
        variables.map(|(_, place)| self.signature.intern(&self.text[place.clone()])).collect()
    }

    /// The name of the input formula, if the source at hand is `file(..)` or `unknown`.
    fn leaf_name(&self, own: &Cow<'a, str>) -> Option<Cow<'a, str>> {
        let ahead = |offset| self.spelling(self.next + offset);
        match (ahead(0)?, ahead(1)?, ahead(3), ahead(4)) {
            ("file", "(", Some(","), Some(given)) if given != "unknown" => Some(unquote(given)),
            ("file", "(", ..) | ("unknown", ")" | ",", ..) => Some(own.clone()),
            _ => None,
        }
    }

    /// A parent's name, an inference, or a list of sources. A leaf inside an inference has no formula to check, and
    /// is refused.
    fn source(&mut self, out: &mut Vec<Node>, first_parent: usize) -> Option<()> {
        if self.token(0)? == Token::OpenList {
            return self.list(out, |this, out, _| this.source(out, first_parent));
        }
        match (self.spelling(self.next)?, self.token(1)?) {
            ("inference", Token::Open) => self.list(out, |this, out, position| match position {
                2 => this.source(out, first_parent),
                _ => this.general_term(out),
            }),
            ("introduced", Token::Open) if out.is_empty() => self.general_term(out),
            ("theory", Token::Open) => self.general_term(out),
            (_, Token::Open) => None,
            _ => {
                let (start, number) = (out.len(), self.cited.len() - first_parent);
                let name = self.name()?;
                self.cited.push(name);
                out.push(Node::new(Head::Variable(number as u32), 1));
                self.details(out, start)
            }
        }
    }

    /// A term of an annotation. What is none, such as an embedded formula, is kept verbatim.
    fn general_term(&mut self, out: &mut Vec<Node>) -> Option<()> {
        let (start, first) = (out.len(), self.next);
        let (token, word) = (self.token(0)?, self.spelling(first)?);
        self.names_variables |= token == Token::UpperWord;
        if token == Token::OpenList || is_word(token) && self.token(1)? == Token::Open {
            self.list(out, |this, out, _| this.general_term(out))?;
        } else if is_word(token) {
            out.push(Node::new(Head::Symbol(self.annotation_word(word)), 1));
            self.next += 1;
        }
        self.details(out, start)?;
        let is_whole = matches!(self.token(0)?, Token::Comma | Token::Close | Token::CloseList);
        if !is_whole || out.len() == start {
            out.truncate(start);
            self.next = first;
            let span = self.skip_argument()?;
            out.push(self.verbatim(span));
        }
        Some(())
    }

    /// Takes the `: details` that may follow the term at `start`.
    fn details(&mut self, out: &mut Vec<Node>, start: usize) -> Option<()> {
        if out.len() > start && self.take(Token::Colon).is_some() {
            with_stack(|| self.general_term(out))?;
            out.insert(start, Node::new(Head::Operator(Operator::Typing), out.len() - start + 1));
        }
        Some(())
    }

    /// `[a, b]` or `word(a, b)`. `element` is told the position of each element.
    fn list(
        &mut self,
        out: &mut Vec<Node>,
        element: impl Fn(&mut Self, &mut Vec<Node>, usize) -> Option<()>,
    ) -> Option<()> {
        let (head, close) = if self.take(Token::OpenList).is_some() {
            (Head::Operator(Operator::Tuple), Token::CloseList)
        } else {
            self.next += 2;
            (Head::Symbol(self.annotation_word(self.spelling(self.next - 2)?)), Token::Close)
        };
        Node::write(out, head, |out| {
            for position in 0.. {
                if self.take(close).is_some() {
                    break;
                }
                (position == 0 || self.take(Token::Comma).is_some()).then_some(())?;
                with_stack(|| element(self, out, position))?;
            }
            Some(())
        })
    }

    /// Most words of an annotation are names of rules, which a user's symbol may well equal.
    fn annotation_word(&mut self, word: &str) -> Symbol {
        let in_formula =
            self.written.find(word).and_then(|it| self.symbols.get(it.index()).copied());
        let sent = || self.signature.sent_as(word).filter(|_| self.names == Names::Generated);
        in_formula.or_else(sent).unwrap_or_else(|| self.signature.intern(word))
    }

    /// Passes over the tokens up to the next comma or closing bracket of the same depth. There must be some.
    fn skip_argument(&mut self) -> Option<Range<usize>> {
        let (start, mut closers) = (self.next, Vec::new());
        loop {
            match self.token(0)? {
                Token::Comma | Token::Close | Token::CloseList if closers.is_empty() => {
                    return Some(start..self.next).filter(|span| !span.is_empty());
                }
                Token::Open => closers.push(Token::Close),
                Token::OpenList => closers.push(Token::CloseList),
                token @ (Token::Close | Token::CloseList) => {
                    (closers.pop()? == token).then_some(())?
                }
                Token::Dot => return None,
                _ => {}
            }
            self.next += 1;
        }
    }

    fn name(&mut self) -> Option<Cow<'a, str>> {
        let kinds = [Token::LowerWord, Token::QuotedWord, Token::Number];
        kinds.into_iter().find_map(|kind| self.take(kind)).map(unquote)
    }

    fn take(&mut self, token: Token) -> Option<&'a str> {
        (self.token(0)? == token).then(|| self.next += 1)?;
        self.spelling(self.next - 1)
    }

    fn token(&self, offset: usize) -> Option<Token> {
        Some(self.tokens.get(self.next + offset)?.0)
    }

    fn spelling(&self, index: usize) -> Option<&'a str> {
        Some(&self.text[self.tokens.get(index)?.1.clone()])
    }
}

/// The symbol behind a word of a formula. A prover's own symbols are kept apart from the user's.
fn symbol_for(word: &str, names: Names, signature: &mut Signature<'_>) -> Symbol {
    let is_nameable = word.starts_with(|it: char| it.is_ascii_lowercase() || "'\"".contains(it));
    if names == Names::Generated && is_nameable {
        signature.sent_as(word).unwrap_or_else(|| signature.apart_from_theory(word))
    } else {
        signature.intern(word)
    }
}

fn is_word(token: Token) -> bool {
    use Token::{DistinctObject, DollarWord, LowerWord, Number, QuotedWord, UpperWord};
    matches!(token, LowerWord | UpperWord | QuotedWord | DollarWord | Number | DistinctObject)
}

fn lex(text: &str) -> Result<Vec<(Token, Range<usize>)>, Rejection> {
    let mut lexed: Vec<(Token, _)> = Vec::with_capacity(text.len() / 2);
    let mut lexer = tokens(text.as_bytes());
    while let Some(token) = lexer.next() {
        let token = token.map_err(|()| malformed(text, lexer.span().start))?;
        // E before 3.3 starts its comments with `#`.
        if token == Token::Hash && lexed.last().is_none_or(|last| last.0 == Token::Dot) {
            lexer.bump(lexer.remainder().iter().take_while(|&&byte| byte != b'\n').count());
        } else {
            lexed.push((token, lexer.span()));
        }
    }
    Ok(lexed)
}

fn malformed(text: &str, offset: usize) -> Rejection {
    Rejection::Malformed { line: text.as_bytes()[..offset].split(|&byte| byte == b'\n').count() }
}
