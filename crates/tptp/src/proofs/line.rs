//! A proof on one line: `goal:premise premise`, or `proved_by(goal,[premise,...]).`

use super::{NamedProof, problem_of};
use crate::names::split_name;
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

pub(super) fn parse_line(line: &str) -> Result<NamedProof, &'static str> {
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
        return Ok(NamedProof { problem, ..NamedProof::new(goal, premises) });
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
        Ok(NamedProof::new(goal, premises))
    } else {
        Err(EXPECTED)
    }
}
