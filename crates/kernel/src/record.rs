//! The sources of a derivation's units, such as `inference(rule, [status(thm)], [parent])`, as plain trees.

use std::borrow::Cow;

use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::unquote;

/// A token, and the size of the tree that it opens.
type Node<'a> = (&'a str, usize);

/// The source of each unit of a text.
pub struct Records<'a> {
    nodes: Vec<Node<'a>>,
    /// Where each unit starts, in `nodes` and in the text.
    starts: Vec<(usize, usize)>,
    text: &'a str,
}

/// A word with its arguments, or a list, whose word is `[`.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a>(&'a [Node<'a>]);

impl<'a> Records<'a> {
    /// `None` if the text includes a file. It stops where the text is not TPTP.
    pub fn read(text: &'a str) -> Option<Self> {
        let (mut nodes, mut starts) = (Vec::<Node<'a>>::new(), Vec::new());
        let (mut lexer, mut open) = (tokens(text.as_bytes()), Vec::new());
        let (mut depth, mut commas) = (0usize, 0);
        while let Some(Ok(token)) = lexer.next() {
            let is_kept = commas == 3;
            match token {
                Token::LowerWord if depth == 0 => {
                    (lexer.slice() != b"include").then_some(())?;
                    starts.push((nodes.len(), lexer.span().start));
                    nodes.push(("", 1));
                }
                Token::Open | Token::OpenList => {
                    depth += 1;
                    if is_kept && token == Token::OpenList {
                        nodes.push(("[", 1));
                    }
                    open.extend((is_kept || depth == 1).then_some(nodes.len().saturating_sub(1)));
                }
                Token::Close | Token::CloseList => {
                    depth = depth.saturating_sub(1);
                    let length = nodes.len();
                    if let Some(start) = open.pop_if(|_| is_kept || depth == 0)
                        && let Some(node) = nodes.get_mut(start)
                    {
                        node.1 = length - start;
                    }
                    commas *= usize::from(depth > 0);
                }
                Token::Comma => commas += usize::from(depth == 1 && !is_kept),
                _ if is_kept => nodes.push((text.get(lexer.span()).unwrap_or_default(), 1)),
                _ => {}
            }
        }
        Some(Self { nodes, starts, text })
    }

    /// The source of the unit at this position, if it has one.
    pub fn source(&self, unit: usize) -> Option<Record<'_>> {
        Record(&self.nodes[self.starts.get(unit)?.0..]).arguments().next()
    }

    /// The text of the unit at this position, up to the next one.
    pub fn text(&self, unit: usize) -> &'a str {
        let start = |unit: usize| self.starts.get(unit).map_or(self.text.len(), |it| it.1);
        &self.text[start(unit)..start(unit + 1)]
    }
}

impl<'a> Record<'a> {
    /// The word as it is written.
    pub fn word(self) -> &'a str {
        self.0[0].0
    }

    /// The word without its quotes.
    pub fn name(self) -> Cow<'a, str> {
        unquote(self.word())
    }

    /// The arguments, or the items of a list.
    pub fn arguments(self) -> impl Iterator<Item = Record<'a>> {
        let mut rest = self.0.get(1..self.0[0].1).unwrap_or_default();
        std::iter::from_fn(move || {
            let (first, size) = (Record(rest), rest.first()?.1);
            rest = rest.get(size..)?;
            Some(first)
        })
    }

    /// Each record with this word and with arguments, at any depth.
    pub fn all(self, word: &'a str) -> impl Iterator<Item = Record<'a>> {
        let records = (0..self.0[0].1.min(self.0.len())).map(move |start| Record(&self.0[start..]));
        records.filter(move |it| it.0[0].1 > 1 && it.word() == word)
    }

    /// Whether this is the name of a step.
    pub fn is_name(self) -> bool {
        self.0[0].1 == 1 && !matches!(self.word(), "[" | ":")
    }

    /// The parents of an inference that are names or inferences, and not such notes as `theory(equality)`.
    pub fn parents(self) -> impl Iterator<Item = Record<'a>> {
        let list = self.arguments().nth(2).filter(|_| self.word() == "inference");
        let parents = list.into_iter().flat_map(Record::arguments);
        parents.filter(|it| it.is_name() || it.word() == "inference")
    }

    /// The names of the steps that a source cites, from left to right.
    pub fn cited(self) -> Vec<Cow<'a, str>> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(record) = pending.pop() {
            names.extend(record.is_name().then(|| record.name()));
            let start = pending.len();
            pending.extend(record.parents());
            pending[start..].reverse();
        }
        names
    }
}
