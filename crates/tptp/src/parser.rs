//! Parses the statements of a file: units and includes.
//!
//! Sets of problem files repeat the same units thousands of times, so the text of each unit is remembered by its
//! hash, and a repeat costs a look-up.

mod cursor;
mod formula;
mod lets;

use std::num::NonZeroU32;
use std::ops::Range;

use indexmap::IndexSet;
use memchr::memmem::Finder;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::cursor::{Cursor, Fault, Parsed};
use self::formula::FormulaParser;
pub(crate) use self::lets::INFERRED;
use crate::formula::{ContentHash, Formula, FormulaId, Language};
use crate::lexer::Token;
use crate::symbol::{Symbols, intern, unquote};
use crate::term::Node;
use crate::unit::{Role, Unit};

/// All that parsing has interned.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub symbols: Symbols,
    pub formulas: IndexSet<Formula, FxBuildHasher>,
    pub names: IndexSet<Box<str>, FxBuildHasher>,
    pub subroles: IndexSet<Box<str>, FxBuildHasher>,
    units_by_text: FxHashMap<ContentHash, Unit>,
}

pub(crate) struct Include {
    pub file: String,
    pub selection: Option<Vec<String>>,
    pub span: Range<usize>,
    /// How many of the file's own units come before it.
    pub position: usize,
}

#[derive(Default)]
pub(crate) struct Statements {
    pub units: Vec<Unit>,
    pub includes: Vec<Include>,
}

/// The nodes of the one formula that `text` holds, if it does. Its symbols are added to `symbols`.
pub fn parse_formula(
    text: &[u8],
    language: Language,
    symbols: &mut Symbols,
) -> Option<Box<[Node]>> {
    let (mut cursor, mut postfix) = (Cursor::new(text).ok()?, Vec::with_capacity(text.len() / 2));
    let nodes = FormulaParser::new(&mut cursor, symbols, &mut postfix, language).parse().ok()?;
    (cursor.token == Token::End).then_some(nodes)
}

pub(crate) fn parse(text: &[u8], source: u32, tables: &mut Tables) -> Parsed<Statements> {
    let mut parser =
        Parser { cursor: Cursor::new(text)?, tables, nodes: Vec::new(), unguessed_until: 0 };
    let terminator = Finder::new(").");
    let mut statements = Statements::default();
    let (mut line, mut counted) = (1, 0);
    while parser.cursor.token != Token::End {
        let start = parser.cursor.span().start;
        if parser.cursor.bytes() == b"include" {
            statements.includes.push(parser.include(statements.units.len())?);
        } else {
            line += memchr::memchr_iter(b'\n', &text[counted..start]).count() as u32;
            counted = start;
            statements.units.push(Unit {
                line,
                source,
                ..parser.remembered_unit(text, &terminator)?
            });
        }
        parser.cursor.advance()?;
    }
    Ok(statements)
}

/// The methods that parse a statement leave the cursor on its full stop.
struct Parser<'a> {
    cursor: Cursor<'a>,
    tables: &'a mut Tables,
    nodes: Vec<Node>,
    /// Where the last guess ended. A unit that starts before it is parsed without a guess, since searching the same
    /// text again for each unit would take quadratic time.
    unguessed_until: usize,
}

impl Parser<'_> {
    /// Guesses that the unit ends at the next `).`, and looks that text up. Only text that once parsed as a whole
    /// unit is remembered, so a wrong guess finds nothing.
    fn remembered_unit(&mut self, text: &[u8], terminator: &Finder<'_>) -> Parsed<Unit> {
        let start = self.cursor.span().start;
        if start < self.unguessed_until {
            return self.unit();
        }
        let end = terminator.find(&text[start..]).map_or(text.len(), |length| start + length + 2);
        let key = ContentHash::of(&text[start..end]);
        if let Some(&unit) = self.tables.units_by_text.get(&key) {
            self.cursor.skip_to(end);
            return Ok(unit);
        }
        let unit = self.unit()?;
        if self.cursor.span().end == end {
            self.tables.units_by_text.insert(key, unit);
        }
        self.unguessed_until = end;
        Ok(unit)
    }

    fn unit(&mut self) -> Parsed<Unit> {
        let language =
            Language::parse(self.cursor.bytes()).ok_or_else(|| match self.cursor.bytes() {
                b"tpi" => self.cursor.fault("`tpi` commands are not supported"),
                b"#" => self.cursor.fault("`#` does not start a comment in TPTP: use `%`"),
                _ => self.cursor.expected("`fof`, `cnf`, `tff`, `tcf`, `thf` or `include`"),
            })?;
        self.cursor.advance()?;
        self.cursor.expect(Token::Open, "`(`")?;
        let name = self.name()?;
        let name = intern(&mut self.tables.names, &name);
        self.cursor.expect(Token::Comma, "`,`")?;
        let role_span = self.cursor.span();
        let (role, subrole) = (self.role()?, self.subrole()?);
        self.cursor.expect(Token::Comma, "`,`")?;
        let nodes = FormulaParser::new(
            &mut self.cursor,
            &mut self.tables.symbols,
            &mut self.nodes,
            language,
        )
        .parse()?;
        let declares = nodes[0].head().is_declaration();
        if declares != (role == Role::Type) {
            return Err(Fault::new(
                role_span,
                "type declarations, and nothing else, have the role `type`",
            ));
        }
        if self.cursor.eat(Token::Comma)? {
            self.cursor.skip_balanced(&[Token::Close], |_| ())?;
        }
        self.close_statement()?;
        let formula =
            FormulaId(self.tables.formulas.insert_full(Formula { language, nodes }).0 as u32);
        Ok(Unit { formula, role, name, line: 0, source: 0, subrole })
    }

    fn role(&mut self) -> Parsed<Role> {
        let role = Role::parse(self.cursor.bytes()).ok_or_else(|| match self.cursor.bytes() {
            b"logic" => self.cursor.fault("non-classical logics are not supported"),
            _ => self.cursor.expected("a role, such as `axiom` or `conjecture`"),
        })?;
        self.cursor.advance()?;
        Ok(role)
    }

    /// The lexer takes the hyphen of `axiom-1` for the sign of a number.
    fn subrole(&mut self) -> Parsed<Option<NonZeroU32>> {
        if !self.cursor.bytes().starts_with(b"-") {
            return Ok(None);
        }
        let mut text = Vec::new();
        self.cursor.skip_balanced(&[Token::Comma], |token| text.extend(token))?;
        let index = intern(&mut self.tables.subroles, &String::from_utf8_lossy(&text[1..]));
        Ok(NonZeroU32::new(index + 1))
    }

    fn name(&mut self) -> Parsed<String> {
        if !matches!(self.cursor.token, Token::LowerWord | Token::QuotedWord | Token::Number) {
            return Err(self
                .cursor
                .expected("a name: a lower-case word, an integer, or text in single quotes"));
        }
        let name = unquote(self.cursor.text()?).into_owned();
        self.cursor.advance()?;
        Ok(name)
    }

    fn include(&mut self, position: usize) -> Parsed<Include> {
        self.cursor.advance()?;
        self.cursor.expect(Token::Open, "`(`")?;
        let span = self.cursor.span();
        let file = self.name()?;
        let selection = if self.cursor.eat(Token::Comma)? { self.selection()? } else { None };
        if self.cursor.token == Token::Comma {
            return Err(self.cursor.fault("name spaces of includes are not supported"));
        }
        self.close_statement()?;
        Ok(Include { file, selection, span, position })
    }

    fn selection(&mut self) -> Parsed<Option<Vec<String>>> {
        // Older versions of TPTP write `all` for `*`.
        if matches!(self.cursor.bytes(), b"*" | b"all") {
            return self.cursor.advance().map(|()| None);
        }
        self.cursor.expect(Token::OpenList, "a list of names, `*` or `all`")?;
        let mut names = Vec::new();
        while !self.cursor.eat(Token::CloseList)? {
            if !names.is_empty() {
                self.cursor.expect(Token::Comma, "`,` or `]`")?;
            }
            names.push(self.name()?);
        }
        Ok(Some(names))
    }

    fn close_statement(&mut self) -> Parsed<()> {
        let bracket = self.cursor.span();
        self.cursor.expect(Token::Close, "`)`")?;
        match self.cursor.token {
            Token::Dot => Ok(()),
            Token::Close => Err(self.cursor.fault("this bracket closes nothing")),
            _ => Err(Fault::new(bracket, "expected `.` after this bracket")),
        }
    }
}
