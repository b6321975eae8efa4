//! Finds the leaves of TSTP solutions. Provers surround them with any other text, so only tokens are looked at.

use memchr::memmem;

use crate::formula::Language;
use crate::lexer::{Token, tokens};
use crate::names::numbered_lines;
use crate::symbol::{quote_name, unquote};
use crate::unit::Role;

/// The units of one solution or problem that were given, and not derived.
#[derive(Default)]
pub(super) struct Listing {
    pub goal: Option<Goal>,
    pub premises: Vec<String>,
    pub is_derivation: bool,
    pub has_includes: bool,
}

#[derive(Clone)]
pub(super) struct Goal {
    pub name: String,
    /// The text of the conjecture as a TPTP unit. It is `None` for a negated conjecture, which may be only one of the
    /// goal's clauses.
    pub unit: Option<Vec<u8>>,
}

/// The conjecture of a problem, found without a look at its other units.
pub(super) fn conjecture(text: &[u8]) -> Option<Goal> {
    let mut searched = 0;
    memmem::find_iter(text, b"conjecture").find_map(|role| {
        let from = std::mem::replace(&mut searched, role);
        let mut lines =
            memchr::memrchr_iter(b'\n', &text[from..role]).map(|it| from + it + 1).chain([from]);
        let start = lines.find(|&start| starts_unit(&text[start..]))?;
        let mut listing = Listing::default();
        unit(&text[start..], &mut listing);
        listing.goal.filter(|goal| goal.unit.is_some())
    })
}

/// The word that `text` starts with, if a bracket follows it.
fn keyword(text: &[u8]) -> Option<&[u8]> {
    let (word, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_lowercase()).count());
    rest.trim_ascii_start().starts_with(b"(").then_some(word)
}

fn starts_unit(text: &[u8]) -> bool {
    keyword(text).and_then(Language::parse).is_some()
}

pub(super) fn is_prover_output(text: &[u8]) -> bool {
    let is_status = |line: &[u8]| line[1..].trim_ascii_start().starts_with(b"SZS status ");
    numbered_lines(text).any(|(_, line)| matches!(line, [b'%' | b'#', ..]) && is_status(line))
}

/// One listing for each proof block of `text`, or one for all of it if it has no blocks.
pub(super) fn scan(text: &[u8]) -> Vec<Listing> {
    const START: &[u8] = b"SZS output start ";
    let mut starts = memmem::find_iter(text, START).map(|at| at + START.len()).peekable();
    if starts.peek().is_none() {
        return listing(text).into_iter().collect();
    }
    let (mut listings, mut follows_proof) = (Vec::new(), false);
    while let Some(start) = starts.next() {
        let block = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let form = block.split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_proof = form.ends_with(b"Refutation") || form.ends_with(b"Proof");
        // A block without its end was cut off, and may lack premises.
        if let Some(end) = memmem::find(block, b"SZS output end")
            && (is_proof || form == b"ListOfFOF" && !follows_proof)
        {
            listings.extend(listing(&block[..end]).map(|it| Listing { is_derivation: true, ..it }));
        }
        // A list after a proof only repeats its leaves.
        follows_proof = is_proof;
    }
    listings
}

fn listing(mut text: &[u8]) -> Option<Listing> {
    let mut listing = None;
    while !text.is_empty() {
        text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text).trim_ascii_start();
        let length = if starts_unit(text) {
            unit(text, listing.get_or_insert_default())
        } else if text.starts_with(b"/*") {
            memmem::find(text, b"*/").map_or(text.len(), |end| end + 2)
        } else {
            if keyword(text) == Some(b"include") {
                listing.get_or_insert_default().has_includes = true;
            }
            memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
        };
        text = &text[length..];
    }
    listing
}

/// Adds the unit that `text` starts with to `listing` if it is a leaf, and returns its length in bytes.
fn unit(text: &[u8], listing: &mut Listing) -> usize {
    let mut lexer = tokens(text);
    // The first tokens of the name, role, formula and source.
    let mut fields: [Vec<&[u8]>; 4] = Default::default();
    let (mut field, mut depth) = (0, 0);
    let mut formula = 0..0;
    loop {
        let token = lexer.next();
        if field < 2 {
            formula = lexer.span().end..lexer.span().end;
        } else if field == 2 && depth > 0 {
            formula.end = lexer.span().start;
        }
        match token {
            None => return text.len(),
            Some(Ok(Token::Dot)) if depth <= 0 => break,
            Some(Ok(Token::Open | Token::OpenList)) => depth += 1,
            Some(Ok(Token::Close | Token::CloseList)) => depth -= 1,
            Some(Ok(Token::Comma)) if depth == 1 => field += 1,
            Some(Ok(Token::Comma)) => {}
            _ if depth > 0 && field != 2 && field < 4 && fields[field].len() < 3 => {
                fields[field].push(lexer.slice());
            }
            _ => {}
        }
    }
    let name = match (&fields[0][..], &fields[3][..]) {
        (_, [b"file", _, name]) if *name != b"unknown" => Some(name),
        ([name], [] | [b"file" | b"unknown", ..]) => Some(name),
        _ => None,
    };
    listing.is_derivation |= fields[3].first().is_some_and(|source| *source == b"inference");
    if let (Some(name), Some(role)) = (name, fields[1].first().and_then(|it| Role::parse(it))) {
        let name = unquote(&String::from_utf8_lossy(name)).into_owned();
        if role.is_premise() {
            listing.premises.push(name);
        } else if role.is_conjecture() && listing.goal.as_ref().is_none_or(|it| it.unit.is_none()) {
            let head = format!("({}, conjecture,", quote_name(&name));
            let unit = [&text[..3], head.as_bytes(), &text[formula], b")."].concat();
            listing.goal = Some(Goal { name, unit: Some(unit) });
        } else if role == Role::NegatedConjecture {
            listing.goal.get_or_insert(Goal { name, unit: None });
        }
    }
    lexer.span().end
}
