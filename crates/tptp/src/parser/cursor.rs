//! A position in the token stream, with one token in view.

use std::ops::Range;

use crate::lexer::{Lexer, Token, tokens};

/// A syntax error, before it is tied to a file.
pub(crate) struct Fault {
    pub span: Range<usize>,
    pub message: String,
}

/// Boxed, so that the parser's results stay in registers.
pub(crate) type Parsed<T> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, message: message.into() })
    }
}

pub(super) struct Cursor<'a> {
    lexer: Lexer<'a>,
    pub token: Token,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Parsed<Self> {
        let mut cursor = Self { lexer: tokens(text), token: Token::End };
        cursor.advance()?;
        Ok(cursor)
    }

    #[inline]
    pub fn advance(&mut self) -> Parsed<()> {
        self.token = match self.lexer.next() {
            Some(Ok(token)) => token,
            Some(Err(())) => return Err(self.bad_token()),
            None => Token::End,
        };
        Ok(())
    }

    /// Makes the next `advance` read from `offset`.
    pub fn skip_to(&mut self, offset: usize) {
        self.lexer.bump(offset - self.span().end);
    }

    /// The token in view and those after it, up to the first that is bad.
    pub fn upcoming(&self) -> impl Iterator<Item = Token> + use<'a> {
        [self.token].into_iter().chain(self.lexer.clone().map_while(Result::ok))
    }

    pub fn peek(&self) -> Option<Token> {
        self.upcoming().nth(1)
    }

    pub fn span(&self) -> Range<usize> {
        self.lexer.span()
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.lexer.slice()
    }

    pub fn text(&self) -> Parsed<&'a str> {
        str::from_utf8(self.bytes())
            .map_err(|_| self.fault("text in quotes must be ASCII or UTF-8"))
    }

    #[inline]
    pub fn eat(&mut self, token: Token) -> Parsed<bool> {
        let found = self.token == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    #[inline]
    pub fn expect(&mut self, token: Token, description: &str) -> Parsed<()> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(description)) }
    }

    /// Moves to the first of `stops` that is outside all brackets, and shows `visit` each token on the way.
    pub fn skip_balanced(&mut self, stops: &[Token], mut visit: impl FnMut(&[u8])) -> Parsed<()> {
        let mut closers = Vec::new();
        while !(closers.is_empty() && stops.contains(&self.token)) {
            match self.token {
                Token::Open => closers.push(Token::Close),
                Token::OpenList => closers.push(Token::CloseList),
                token if closers.last() == Some(&token) => drop(closers.pop()),
                Token::Close | Token::CloseList | Token::Dot | Token::End => {
                    return Err(self.expected(if closers.last() == Some(&Token::CloseList) {
                        "`]`"
                    } else {
                        "`)`"
                    }));
                }
                _ => {}
            }
            visit(self.bytes());
            self.advance()?;
        }
        Ok(())
    }

    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> Box<Fault> {
        Fault::new(self.span(), message)
    }

    #[cold]
    pub fn expected(&self, description: &str) -> Box<Fault> {
        if self.token == Token::End {
            // Point at the last text, not at an empty line after it.
            let end = self.lexer.source().trim_ascii_end().len();
            return Fault::new(
                end.saturating_sub(1)..end,
                format!("expected {description}, but the file ends"),
            );
        }
        self.fault(format!("expected {description}"))
    }

    #[cold]
    fn bad_token(&self) -> Box<Fault> {
        let rest = &self.lexer.source()[self.span().start..];
        self.fault(match rest {
            [b'/', b'*', ..] => "this comment is never closed".into(),
            [b'\'' | b'"', ..] => {
                "these quotes are empty, are not closed on their line, or hold a bad escape".into()
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] => {
                "this is UTF-16 or binary: save the file as UTF-8".into()
            }
            _ => {
                let character = String::from_utf8_lossy(&rest[..rest.len().min(4)])
                    .chars()
                    .next()
                    .unwrap_or_default();
                let advice = ascii_form(character).map(|it| format!(": TPTP writes `{it}`"));
                format!(
                    "the character {character:?} has no place here{}",
                    advice.unwrap_or_default()
                )
            }
        })
    }
}

/// What TPTP has for a character that papers and word processors use.
fn ascii_form(character: char) -> Option<&'static str> {
    Some(match character {
        '¬' => "~",
        '∧' => "&",
        '∨' => "|",
        '→' | '⇒' => "=>",
        '↔' | '⇔' => "<=>",
        '≠' => "!=",
        '∀' => "!",
        '∃' => "?",
        'λ' => "^",
        '‘' | '’' => "'",
        '“' | '”' => "\"",
        _ => return None,
    })
}
