//! Where Vampire's output is not TPTP.

use crate::derivation::Derivation;

/// Whether a text has the terms that Vampire misprints, and ends with a whole step that derives `$false`.
pub(crate) fn is_whole_but_misprinted(text: &str) -> bool {
    let last = ["fof(", "tff("].map(|start| text.rfind(start)).into_iter().max().flatten();
    let ending = last.and_then(|start| Derivation::parse(&text[start..]).ok());
    ["$ite(", "$let("].iter().any(|term| text.contains(term))
        && ending.is_some_and(|it| it.steps.last().is_some_and(|step| it.is_false(step)))
}

/// Vampire names the variable before each term of an answer, as in `X0:=a`, and its input after it. It also binds
/// the variables that are left, as in `∀X0.[X0]`.
pub(crate) fn bare_answer(answer: &str) -> String {
    let answer = answer.rfind(']').map_or(answer, |end| &answer[..=end]).replace("->", ":=");
    let mut parts = answer.split(['∀', 'λ']);
    let first = parts.next().unwrap_or_default().to_owned();
    let answer =
        parts.fold(first, |text, part| text + part.split_once('.').map_or(part, |it| it.1));
    answer.split(":=").map(|part| part.trim_end_matches(char::is_alphanumeric)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn vampires_answers_become_tptp() {
        assert_eq!(super::bare_answer("Tuple [[X0->a,X1->f(b)]|_] for x"), "Tuple [[a,f(b)]|_]");
        assert_eq!(
            super::bare_answer("Tuple [∀X0,X1.[X2->X0]|λX0.[X1->f(X0)]|_]"),
            "Tuple [[X0]|[f(X0)]|_]"
        );
    }
}
