//! Finds the leaves of TSTP solutions. Provers surround them with any other text, so only tokens are looked at.

use memchr::memmem;

use super::NamedProof;
use crate::formula::Language;
use crate::lexer::{Token, tokens};
use crate::symbol::unquote;
use crate::unit::Role;

/// The units of one solution or problem.
#[derive(Default)]
pub(super) struct Listing {
    pub leaves: Vec<Leaf>,
    pub is_derivation: bool,
    pub has_includes: bool,
}

/// A unit that was given, and not derived.
pub(super) struct Leaf {
    pub name: String,
    pub role: Role,
}

impl Listing {
    pub fn proof(&self) -> Option<NamedProof> {
        let goal = self.leaves.iter().find(|leaf| leaf.role.is_conjecture());
        let goal = goal.or(self.leaves.iter().find(|leaf| leaf.role == Role::NegatedConjecture))?;
        let premises = self.leaves.iter().filter(|leaf| leaf.role.is_premise());
        Some(NamedProof::new(goal.name.clone(), premises.map(|leaf| leaf.name.clone())))
    }
}

pub(super) fn is_prover_output(text: &[u8]) -> bool {
    memmem::find(text, b"SZS status ").is_some()
}

/// One listing for each proof block of `text`, or one for all of it if it has no blocks.
pub(super) fn scan(text: &[u8]) -> Vec<Listing> {
    const START: &[u8] = b"SZS output start ";
    let mut starts = memmem::find_iter(text, START).map(|at| at + START.len()).peekable();
    if starts.peek().is_none() {
        return listing(text).into_iter().collect();
    }
    let mut listings = Vec::new();
    while let Some(start) = starts.next() {
        let block = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let form = block.split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_proof = form.ends_with(b"Refutation") || form.ends_with(b"Proof");
        // A block without its end was cut off, and may lack premises.
        if let Some(end) = memmem::find(block, b"SZS output end")
            && (is_proof || form == b"ListOfFOF")
        {
            listings.extend(listing(&block[..end]).map(|it| Listing { is_derivation: true, ..it }));
        }
    }
    listings
}

fn listing(mut text: &[u8]) -> Option<Listing> {
    let mut listing = None;
    while !text.is_empty() {
        text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text).trim_ascii_start();
        let word = text.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let is_call = text[word..].trim_ascii_start().starts_with(b"(");
        let length = if is_call && Language::parse(&text[..word]).is_some() {
            unit(text, listing.get_or_insert_default())
        } else if text.starts_with(b"/*") {
            memmem::find(text, b"*/").map_or(text.len(), |end| end + 2)
        } else {
            if is_call && &text[..word] == b"include" {
                listing.get_or_insert_default().has_includes = true;
            }
            memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
        };
        text = &text[length..];
    }
    listing
}

/// Notes the unit that `text` starts with, and gives its length.
fn unit(text: &[u8], listing: &mut Listing) -> usize {
    let mut lexer = tokens(text);
    // The first tokens of the name, role, formula and source.
    let mut fields: [Vec<&[u8]>; 4] = Default::default();
    let (mut field, mut depth) = (0, 0);
    loop {
        match lexer.next() {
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
        listing.leaves.push(Leaf { name, role });
    }
    lexer.span().end
}
