//! The tokens of TPTP. The lexer reads bytes, since comments may be in any encoding.

use logos::{FilterResult, Logos};

/// A token. `Token::lexer(bytes)` iterates over them, and skips blanks, comments and byte-order marks.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(source = [u8])]
#[allow(missing_docs, reason = "each pattern says what its token is")]
#[rustfmt::skip]
pub enum Token {
    #[regex(br"[a-z][a-zA-Z0-9_]*")] LowerWord,
    #[regex(br"[A-Z][a-zA-Z0-9_]*")] UpperWord,
    #[regex(br"\$\$?[a-zA-Z0-9_]+")] DollarWord,
    #[regex(br"'([^'\\\x00-\x1f]|\\['\\])+'")]
    #[regex(br"`[A-Z][a-zA-Z0-9_]*")] QuotedWord,
    #[regex(br#""([^"\\\x00-\x1f]|\\["\\])*""#)] DistinctObject,
    #[regex(br"[+-]?[0-9]+", number_tail)] Number,
    #[token(b"(")] Open,
    #[token(b")")] Close,
    #[token(b"[")] OpenList,
    #[token(b"]")] CloseList,
    #[token(b"{")] OpenBrace,
    #[token(b"}")] CloseBrace,
    #[token(b",")] Comma,
    #[token(b".")] Dot,
    #[token(b":")] Colon,
    #[token(b"~")] Not,
    #[token(b"&")] And,
    #[token(b"|")] Or,
    #[token(b"=>")] Implies,
    #[token(b"<=")] ImpliedBy,
    #[token(b"<=>")] Iff,
    #[token(b"<~>")] Xor,
    #[token(b"~|")] Nor,
    #[token(b"~&")] Nand,
    #[token(b"=")] Equal,
    #[token(b"!=")] NotEqual,
    #[token(b"!")] Forall,
    #[token(b"?")] Exists,
    #[token(b"^")] Lambda,
    #[token(b"@+")] Choice,
    #[token(b"@-")] Description,
    #[token(b"#")] Hash,
    #[token(b"!>")] ForallType,
    #[token(b"?*")] ExistsType,
    #[token(b"!!")] #[token(b"??")] #[token(b"@@+")] #[token(b"@@-")] #[token(b"@=")] Combinator,
    #[token(b"@")] Apply,
    #[token(b">")] Arrow,
    #[token(b"*")] Star,
    #[token(b"+")] Plus,
    #[token(b"-")] Minus,
    #[token(b"<")] Less,
    #[token(b"<<")] Subtype,
    #[token(b":=")] Assign,
    #[token(b"==")] Identical,
    #[token(b"-->")] Sequent,
    /// Never yielded by the lexer. Parsers may use it for the end of the input.
    #[regex(br"[ \t\r\n\x0c]+", logos::skip)]
    #[regex(br"%[^\r\n]*", logos::skip)]
    #[token(b"\xEF\xBB\xBF", logos::skip)]
    #[token(b"/*", block_comment)] End,
}

/// The lexer over TPTP bytes.
pub type Lexer<'a> = logos::Lexer<'a, Token>;

/// A lexer at the start of `text`.
pub fn tokens(text: &[u8]) -> Lexer<'_> {
    Token::lexer(text)
}

fn block_comment(lexer: &mut Lexer<'_>) -> FilterResult<(), ()> {
    let Some(length) = memchr::memmem::find(lexer.remainder(), b"*/") else {
        return FilterResult::Error(());
    };
    lexer.bump(length + 2);
    FilterResult::Skip
}

/// Takes a denominator, or a fraction and an exponent. Each counts only if digits follow: `1.` ends a unit.
fn number_tail(lexer: &mut Lexer<'_>) {
    let mut take = |prefixes: &[&str]| {
        prefixes.iter().any(|prefix| {
            let rest = lexer.remainder().strip_prefix(prefix.as_bytes()).unwrap_or_default();
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            if digits > 0 {
                lexer.bump(prefix.len() + digits);
            }
            digits > 0
        })
    };
    if !take(&["/"]) {
        take(&["."]);
        take(&["e", "E", "e+", "E+", "e-", "E-"]);
    }
}
