//! Where Vampire's output is not TPTP.

use premisa_tptp::lexer::{Token, tokens};

/// Whether a text has the terms that Vampire 5.1 misprints, and ends with a whole step that derives `$false`.
pub(crate) fn is_whole_but_misprinted(text: &str) -> bool {
    let last = ["fof(", "tff("].map(|start| text.rfind(start)).into_iter().max().flatten();
    let ending: String = text[last.unwrap_or(text.len())..].split_whitespace().collect();
    let formula = ending.split(',').nth(2).map(|formula| formula.trim_matches(['(', ')']));
    ["$ite(", "$let("].iter().any(|term| text.contains(term))
        && formula == Some("$false")
        && ending.ends_with(").")
}

/// Vampire prints `$ite(c, a, b)` as `$ite(c, (a, b)`. This is the text without those brackets, unless it has a
/// `$let`, whose definitions Vampire prints as equations: then only its word is left.
pub(crate) fn with_conditionals_mended(text: &str) -> Option<String> {
    let (mut mended, mut copied) = (String::with_capacity(text.len()), 0);
    // For each open bracket, whether it is that of an `$ite` whose condition has not ended.
    let (mut brackets, mut previous, mut is_surplus) = (Vec::new(), "", false);
    for (token, span) in tokens(text.as_bytes()).spanned() {
        match (token.ok()?, std::mem::take(&mut is_surplus)) {
            (Token::Open, true) => {
                mended.push_str(&text[copied..span.start]);
                copied = span.end;
            }
            (Token::Open | Token::OpenList, _) => brackets.push(previous == "$ite"),
            (Token::Close | Token::CloseList, _) => _ = brackets.pop(),
            (Token::Comma, _) => is_surplus = brackets.last_mut().is_some_and(std::mem::take),
            _ => {}
        }
        previous = Some(&text[span]).filter(|&word| word != "$let")?;
    }
    Some(mended + &text[copied..])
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
