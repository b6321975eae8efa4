//! Splits a stream of TPTP into queries: each is a conjecture, with the units that came since the last one.

use std::io::{self, BufRead};

use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::limits::MAX_FILE_BYTES;

/// What error messages and proofs call standard input.
pub const ORIGIN: &str = "stdin";

/// The texts of queries, for `Theory::load_query`. Each is yielded as soon as its closing `).` has arrived, and
/// so is whatever is left at the end of the stream.
pub struct Queries<Reader> {
    reader: Reader,
    text: Vec<u8>,
    /// Where the first unit that is not complete starts in `text`.
    unit_start: usize,
    context: Context,
}

/// Where a byte stands. Only in code can a full stop end a unit.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Code,
    AfterBracket,
    AfterSlash,
    Quoted(u8),
    Escaped(u8),
    LineComment { after_bracket: bool },
    BlockComment { after_star: bool },
}

impl<Reader: BufRead> Queries<Reader> {
    pub fn new(reader: Reader) -> Self {
        Self { reader, text: Vec::new(), unit_start: 0, context: Context::Code }
    }

    /// Whether the last byte ends a unit. A full stop at the end of a line ends a faulty one too, such as one with
    /// an open bracket or quote, which would otherwise take the next query with it.
    fn ends_unit(&self) -> bool {
        match (&self.text[self.unit_start..], self.context) {
            (_, Context::LineComment { .. } | Context::BlockComment { .. }) => false,
            ([.., b'.'], Context::AfterBracket) => true,
            ([line @ .., b'\n' | b'\r'], _) => {
                line.iter().rfind(|byte| !matches!(byte, b' ' | b'\t')) == Some(&b'.')
            }
            _ => false,
        }
    }

    fn read_query(&mut self) -> io::Result<Option<Vec<u8>>> {
        while let Some(byte) = io::Read::bytes(&mut self.reader).next().transpose()? {
            self.text.push(byte);
            if self.text.len() as u64 > MAX_FILE_BYTES {
                return Err(io::Error::other(format!(
                    "a query may have at most {MAX_FILE_BYTES} bytes"
                )));
            }
            let ends_unit = self.ends_unit();
            self.context = if ends_unit { Context::Code } else { self.context.after(byte) };
            if ends_unit {
                let start = std::mem::replace(&mut self.unit_start, self.text.len());
                if is_conjecture(&self.text[start..]) {
                    break;
                }
            }
        }
        self.unit_start = 0;
        let text = std::mem::take(&mut self.text);
        Ok(tokens(&text).next().is_some().then_some(text))
    }
}

impl<Reader: BufRead> Iterator for Queries<Reader> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_query().transpose()
    }
}

impl Context {
    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            // No quotation spans lines, so a stray quote spoils only its own query.
            (Self::Quoted(_) | Self::Escaped(_), b'\n') => Self::AfterBracket,
            (Self::Quoted(quote), b'\\') => Self::Escaped(quote),
            (Self::Quoted(quote), _) if byte == quote => Self::Code,
            (Self::Quoted(quote) | Self::Escaped(quote), _) => Self::Quoted(quote),
            (Self::LineComment { after_bracket: true }, b'\n' | b'\r') => Self::AfterBracket,
            (Self::LineComment { .. }, b'\n' | b'\r') => Self::Code,
            (Self::LineComment { .. }, _) => self,
            // A number cannot be split by a comment, so a full stop after one ends a unit.
            (Self::BlockComment { after_star: true }, b'/') => Self::AfterBracket,
            (Self::BlockComment { .. }, _) => Self::BlockComment { after_star: byte == b'*' },
            (Self::AfterSlash, b'*') => Self::BlockComment { after_star: false },
            (_, b'/') => Self::AfterSlash,
            (_, b'%') => Self::LineComment { after_bracket: self == Self::AfterBracket },
            (_, b'\'' | b'"') => Self::Quoted(byte),
            (_, b')') => Self::AfterBracket,
            (Self::AfterBracket, _) if byte.is_ascii_whitespace() => self,
            _ => Self::Code,
        }
    }
}

/// Whether the word after the unit's first comma asks for a proof.
fn is_conjecture(unit: &[u8]) -> bool {
    let mut lexer = tokens(unit);
    lexer.find(|token| *token == Ok(Token::Comma));
    lexer.next();
    matches!(lexer.slice(), b"conjecture" | b"question" | b"negated_conjecture")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<String> {
        Queries::new(text.as_bytes())
            .map(|query| String::from_utf8(query.unwrap()).unwrap())
            .collect()
    }

    #[test]
    fn a_query_ends_with_its_conjecture() {
        let queries = [
            "\u{feff}fof(conjecture, axiom, p(1.5)). % fof(no, conjecture, p).\r\nfof(a, conjecture, q).",
            " /* ). */ fof('b, ).', question, 'it\\'s ).'(\"). \") ) % here\n .",
            "\nfof(unfinished, conjecture, ",
        ];
        assert_eq!(split(&queries.concat()), queries);
        assert_eq!(split("fof(a, conjecture, p).\n% the end\n\n"), ["fof(a, conjecture, p)."]);
    }

    #[test]
    fn a_faulty_query_ends_with_the_full_stop_of_its_line() {
        let queries = [
            "fof(bracket, conjecture, (.\n",
            "fof(quote, conjecture, 'p). \r",
            "\nfof(number, conjecture, p(1.\n",
            "fof(dot, conjecture, ![X]. p(X)).",
            "\nfof(good, conjecture, % A remark.\r\n\r\n /* Another.\n */ p\n).",
        ];
        assert_eq!(split(&queries.concat()), queries);
    }

    #[test]
    fn nothing_is_read_past_the_full_stop() {
        let mut stream = "fof(a, conjecture, p).rest".as_bytes();
        Queries::new(&mut stream).next().unwrap().unwrap();
        assert_eq!(stream, b"rest");
    }
}
