//! Lists of names as people and scripts write them.

use std::path::Path;

use crate::error::Error;
use crate::sources::read_file;
use crate::symbol::unquote;

/// Reads one name a line, and removes TPTP's quotes. Blank lines and comment lines are skipped.
pub fn read_names(path: &Path) -> Result<Vec<String>, Error> {
    let name = |line: &str| match line.starts_with('\'') {
        true => match split_name(line, &[])? {
            (name, "") => Ok(name),
            _ => Err("expected one name on this line"),
        },
        false => Ok(line.to_owned()),
    };
    parse_lines(path, &read_file(path)?, name)
}

/// The choice that a mistyped name most likely stands for.
pub fn nearest_name<'a>(
    typed: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let unlikeness = |choice: &&str| 1.0 - strsim::jaro_winkler(typed, choice);
    choices.into_iter().min_by(|left, right| unlikeness(left).total_cmp(&unlikeness(right)))
}

/// The lines of `text` with their numbers, without byte-order marks and surrounding blanks.
pub(crate) fn numbered_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let line_break = if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' };
    let lines = text.split(move |&byte| byte == line_break);
    (1..).zip(lines.map(|line| line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii()))
}

/// Those that are neither blank nor a comment.
pub(crate) fn content_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    numbered_lines(text).filter(|(_, line)| !matches!(line, [] | [b'%' | b'#', ..]))
}

pub(crate) fn utf8_line(line: &[u8]) -> Result<&str, &'static str> {
    let text = str::from_utf8(line).ok().filter(|text| !text.contains('\0'));
    text.ok_or("this is not UTF-8 text: save the file as UTF-8")
}

/// Applies `parse` to each line that is neither blank nor a comment.
pub(crate) fn parse_lines<T>(
    path: &Path,
    text: &[u8],
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>, Error> {
    content_lines(text)
        .map(|(number, line)| {
            utf8_line(line).and_then(&parse).map_err(|cause| Error::on_line(path, number, cause))
        })
        .collect()
}

/// The name that `text` starts with, and what follows it and any blanks. A bare name ends at a blank or a stop.
pub(crate) fn split_name<'a>(
    text: &'a str,
    stops: &[char],
) -> Result<(String, &'a str), &'static str> {
    if !text.starts_with('\'') {
        let end = text.find(|it: char| it.is_whitespace() || stops.contains(&it));
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        return if name.is_empty() {
            Err("expected a name")
        } else {
            Ok((name.into(), rest.trim_start()))
        };
    }
    let mut escaped = true;
    let end = text.bytes().position(|byte| {
        let closes = byte == b'\'' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    let (name, rest) = text.split_at(end.ok_or("a quote is not closed")? + 1);
    Ok((unquote(name).into_owned(), rest.trim_start()))
}
