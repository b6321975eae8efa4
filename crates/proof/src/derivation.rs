//! Reads a TSTP derivation as a graph of steps. Proofs can be enormous and deep, so nothing here recurses.

use std::borrow::Cow;
use std::ops::Range;

use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::unquote;
use rustc_hash::FxHashMap;

use crate::rejection::Rejection;

/// A token and its place in the text.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub token: Token,
    /// Whether it names a parent step.
    pub is_parent: bool,
    pub start: u32,
    pub end: u32,
}

/// Where a step says it comes from.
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

/// An annotated formula. The ranges are of words.
pub(crate) struct Step<'a> {
    pub language: &'a str,
    pub name: Cow<'a, str>,
    pub role: &'a str,
    pub formula: Range<usize>,
    pub source: Range<usize>,
    pub origin: Origin<'a>,
}

pub(crate) struct Derivation<'a> {
    text: &'a str,
    pub words: Vec<Word>,
    pub steps: Vec<Step<'a>>,
    by_name: FxHashMap<Cow<'a, str>, usize>,
}

/// What an open bracket of a source belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// `inference(`, with the number of commas so far.
    Inference(u8),
    Parents,
    Other,
}

impl<'a> Derivation<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Rejection> {
        let mut derivation =
            Self { text, words: lex(text)?, steps: Vec::new(), by_name: FxHashMap::default() };
        let mut next = 0;
        while next < derivation.words.len() {
            let start = derivation.words[next].start;
            let step = derivation.step(&mut next).ok_or_else(|| malformed(text, start as usize))?;
            if step.origin != Origin::Declaration
                && derivation.by_name.insert(step.name.clone(), derivation.steps.len()).is_some()
            {
                return Err(Rejection::DuplicateStep(step.name.into()));
            }
            derivation.steps.push(step);
        }
        Ok(derivation)
    }

    pub fn spelling(&self, word: Word) -> &'a str {
        &self.text[word.start as usize..word.end as usize]
    }

    /// The text of some words, as it stands.
    pub fn text_of(&self, words: &[Word]) -> &'a str {
        let ends = words.first().zip(words.last());
        ends.map_or("", |(first, last)| &self.text[first.start as usize..last.end as usize])
    }

    fn token(&self, index: usize) -> Option<Token> {
        Some(self.words.get(index)?.token)
    }

    fn step(&mut self, next: &mut usize) -> Option<Step<'a>> {
        use Token::{Close, Comma, Dot, LowerWord, Open};
        let &[language, open, name, comma, role] = self.words[*next..].first_chunk()?;
        let (language, is_name) = (self.spelling(language), is_name(name.token));
        let is_unit = matches!(language, "cnf" | "fof" | "tcf" | "tff" | "thf");
        (is_unit && is_name && [open.token, comma.token, role.token] == [Open, Comma, LowerWord])
            .then_some(())?;
        let mut end = self.argument(*next + 4)?.end;
        let mut arguments = [end..end, end..end, end..end];
        for argument in &mut arguments {
            if self.token(end)? == Comma {
                *argument = self.argument(end + 1)?;
                end = argument.end;
            }
        }
        let [formula, source, _] = arguments;
        (!formula.is_empty() && [self.token(end)?, self.token(end + 1)?] == [Close, Dot])
            .then_some(())?;
        *next = end + 2;
        let (name, role) = (unquote(self.spelling(name)), self.spelling(role));
        let origin =
            if role == "type" { Origin::Declaration } else { self.origin(&name, source.clone())? };
        Some(Step { language, name, role, formula, source, origin })
    }

    /// The words from `start` to the next comma or closing bracket of the same depth.
    fn argument(&self, start: usize) -> Option<Range<usize>> {
        let mut depth = 0_usize;
        for (offset, word) in self.words.get(start..)?.iter().enumerate() {
            match word.token {
                Token::Comma | Token::Close if depth == 0 => return Some(start..start + offset),
                Token::Open | Token::OpenList => depth += 1,
                Token::Close | Token::CloseList => depth = depth.checked_sub(1)?,
                Token::Dot => return None,
                _ => {}
            }
        }
        None
    }

    fn origin(&mut self, name: &Cow<'a, str>, source: Range<usize>) -> Option<Origin<'a>> {
        let spellings = || self.words[source.clone()].iter().map(|&word| self.spelling(word));
        let mut rest = spellings();
        Some(match (rest.next(), rest.next()) {
            (None, _) | (Some("unknown"), None) => Origin::Leaf(name.clone()),
            (Some("file"), Some("(")) => Origin::Leaf(match (rest.nth(1), rest.next()) {
                (Some(","), Some(given)) if given != "unknown" => unquote(given),
                _ => name.clone(),
            }),
            _ if self.mark_parents(source)? => Origin::Inferred,
            _ => Origin::Introduced,
        })
    }

    /// Marks the names in a source that stand for parents, through any nesting of inferences, and tells if there
    /// are any. A leaf inside an inference has no formula to check, and is refused.
    fn mark_parents(&mut self, source: Range<usize>) -> Option<bool> {
        let mut brackets = Vec::new();
        let (mut starts_source, mut has_parents) = (true, false);
        let mut opening = Bracket::Other;
        for index in source {
            let word = self.words[index];
            let at_source = std::mem::take(&mut starts_source);
            match word.token {
                Token::Open => brackets.push(std::mem::replace(&mut opening, Bracket::Other)),
                Token::OpenList => {
                    starts_source = at_source;
                    brackets.push(if at_source { Bracket::Parents } else { Bracket::Other });
                }
                Token::Close | Token::CloseList => drop(brackets.pop()),
                Token::Comma => match brackets.last_mut()? {
                    Bracket::Inference(commas) => {
                        *commas = commas.checked_add(1)?;
                        starts_source = *commas == 2;
                    }
                    bracket => starts_source = *bracket == Bracket::Parents,
                },
                _ if !at_source => {}
                _ if self.token(index + 1) == Some(Token::Open) => match self.spelling(word) {
                    "inference" => opening = Bracket::Inference(0),
                    "theory" => {}
                    "introduced" if brackets.is_empty() => {}
                    _ => return None,
                },
                token if is_name(token) => {
                    (self.words[index].is_parent, has_parents) = (true, true)
                }
                _ => return None,
            }
        }
        Some(has_parents)
    }

    /// The step that a parent's name stands for.
    pub fn parent(&self, word: Word) -> Result<usize, Rejection> {
        let name = unquote(self.spelling(word));
        self.by_name.get(&name).copied().ok_or_else(|| Rejection::MissingStep(name.into()))
    }

    pub fn formula(&self, step: &Step<'_>) -> &[Word] {
        &self.words[step.formula.clone()]
    }

    pub fn is_false(&self, step: &Step<'_>) -> bool {
        let bare = (self.formula(step).iter())
            .filter(|word| !matches!(word.token, Token::Open | Token::Close))
            .map(|&word| self.spelling(word));
        bare.clone().eq(["$false"]) || bare.eq(["~", "$true"])
    }

    /// The final `$false` and its ancestors, parents first. Steps may be printed in any order.
    pub fn refutation(&self) -> Result<Vec<usize>, Rejection> {
        let mut is_parent = vec![false; self.steps.len()];
        let (mut parents, mut bounds) = (Vec::new(), vec![0]);
        for step in &self.steps {
            for &word in self.words[step.source.clone()].iter().filter(|word| word.is_parent) {
                let parent = self.parent(word)?;
                is_parent[parent] = true;
                parents.push(parent);
            }
            bounds.push(parents.len());
        }
        let root = (0..self.steps.len())
            .rfind(|&step| !is_parent[step] && self.is_false(&self.steps[step]))
            .ok_or(Rejection::NoRefutation)?;

        #[derive(Clone, Copy)]
        enum Visit {
            Never,
            Open,
            Done,
        }
        let mut visits = vec![Visit::Never; self.steps.len()];
        let mut path = vec![(root, bounds[root]..bounds[root + 1])];
        let mut order = Vec::new();
        while let Some((step, unvisited)) = path.last_mut() {
            let Some(parent) = unvisited.next().map(|place| parents[place]) else {
                visits[*step] = Visit::Done;
                order.push(*step);
                path.pop();
                continue;
            };
            match visits[parent] {
                Visit::Never => {
                    visits[parent] = Visit::Open;
                    path.push((parent, bounds[parent]..bounds[parent + 1]));
                }
                Visit::Open => {
                    return Err(Rejection::Circular(self.steps[parent].name.to_string()));
                }
                Visit::Done => {}
            }
        }
        Ok(order)
    }
}

fn is_name(token: Token) -> bool {
    matches!(token, Token::LowerWord | Token::QuotedWord | Token::Number)
}

fn lex(text: &str) -> Result<Vec<Word>, Rejection> {
    let mut words: Vec<Word> = Vec::with_capacity(text.len() / 2);
    let mut lexer = tokens(text.as_bytes());
    while let Some(token) = lexer.next() {
        let span = lexer.span();
        let (Ok(token), Ok(end)) = (token, u32::try_from(span.end)) else {
            return Err(malformed(text, span.start));
        };
        // E before 3.3 starts its comments with `#`.
        if token == Token::Hash && words.last().is_none_or(|last| last.token == Token::Dot) {
            lexer.bump(lexer.remainder().iter().take_while(|&&byte| byte != b'\n').count());
        } else {
            words.push(Word { token, is_parent: false, start: span.start as u32, end });
        }
    }
    Ok(words)
}

fn malformed(text: &str, offset: usize) -> Rejection {
    Rejection::Malformed { line: text.as_bytes()[..offset].split(|&byte| byte == b'\n').count() }
}
