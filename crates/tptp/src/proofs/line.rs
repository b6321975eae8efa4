//! A proof on one line: `goal:premise premise`, or `proved_by(goal,[premise,...]).`

use std::path::Path;

use super::{NamedProof, problem_of};
use crate::error::Error;
use crate::names::{content_lines, split_name, utf8_line};
use crate::sources::read_file;
use crate::symbol::quote;

/// If several problem files use one name for their goals, a `goal:premise` line ends with this mark and the file.
const PROBLEM_MARK: &str = "% in ";

/// Appends `goal:premise premise` and a line break. Names are quoted only where they would not read back.
/// `problem` is the file of a goal whose name others share.
pub fn write_proof_line(
    out: &mut String,
    goal: &str,
    premises: impl IntoIterator<Item = impl AsRef<str>>,
    problem: Option<&str>,
) {
    let push = |out: &mut String, name: &str| {
        let is_special = |it: char| it.is_whitespace() || matches!(it, ':' | '(' | '\u{feff}');
        if name.starts_with(['\'', '%', '#']) || name.contains(is_special) {
            out.push_str(&quote(name));
        } else {
            out.push_str(name);
        }
    };
    push(out, goal);
    out.push(':');
    for (index, premise) in premises.into_iter().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        push(out, premise.as_ref());
    }
    if let Some(file) = problem {
        out.extend([" ", PROBLEM_MARK, &file.replace('\n', " ")]);
    }
    out.push('\n');
}

/// Reads lines of the same form as rankings. `visit` gets each line's goal, the problem that it is marked with, and all
/// its premises as they are written. An error that it returns is reported with the line's number.
pub fn visit_rankings(
    path: &Path,
    mut visit: impl FnMut(&str, Option<&str>, Vec<String>) -> Result<(), String>,
) -> Result<(), Error> {
    content_lines(&read_file(path)?).try_for_each(|(number, line)| {
        let written = utf8_line(line).and_then(parse_as_written).map_err(String::from);
        let visited = written.and_then(|it| visit(&it.goal, it.problem.as_deref(), it.premises));
        visited.map_err(|cause| Error::on_line(path, number, cause))
    })
}

pub(super) fn parse_line(line: &str) -> Result<NamedProof, &'static str> {
    let NamedProof { goal, premises, problem, .. } = parse_as_written(line)?;
    Ok(NamedProof { problem, ..NamedProof::new(goal, premises) })
}

fn parse_as_written(line: &str) -> Result<NamedProof, &'static str> {
    const EXPECTED: &str = "expected `goal:premise premise` or `proved_by(goal,[premise,...]).`";
    let after = |text, sign| str::strip_prefix(text, sign).map(str::trim_start).ok_or(EXPECTED);
    let mut premises = Vec::new();
    let Ok(arguments) = after(line, "proved_by(") else {
        let (goal, rest) = split_name(line, &[':'])?;
        let mut rest = after(rest, ":")?;
        while !rest.is_empty() && !rest.starts_with('%') {
            let premise;
            (premise, rest) = split_name(rest, &[])?;
            premises.push(premise);
        }
        let problem = rest.strip_prefix(PROBLEM_MARK).map(|path| problem_of(path.as_ref()));
        return Ok(NamedProof { goal, premises, problem, statement: None });
    };
    let (goal, rest) = split_name(arguments, &[','])?;
    let mut rest = after(after(rest, ",")?, "[")?;
    while !rest.starts_with(']') {
        let premise;
        let next = if premises.is_empty() { rest } else { after(rest, ",")? };
        (premise, rest) = split_name(next, &[',', ']'])?;
        premises.push(premise);
    }
    let rest = after(after(after(rest, "]")?, ")")?, ".")?;
    if rest.is_empty() || rest.starts_with('%') {
        Ok(NamedProof { goal, premises, problem: None, statement: None })
    } else {
        Err(EXPECTED)
    }
}
