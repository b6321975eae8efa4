//! Mends what Vampire 5.1 and E 3.5 print that is not TSTP.

use std::borrow::Cow;

use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::{Head, Node, Operator, Term, with_stack};

use crate::proof::Parent;
use crate::signature::Signature;
use crate::tstp::{Annotated, Origin};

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

/// Vampire prints `(f @ T) = g` as `f @ T = g` if `T` is a type, which TPTP reads as `f @ (T = g)`. It puts each
/// equation in brackets of its own. This is a THF formula with brackets round such sides.
pub(crate) fn with_sides_bracketed(formula: &str) -> Cow<'_, str> {
    // For each open bracket: where its content starts, the equality sign in it, and whether it has an `@`.
    let (mut groups, mut insertions) = (Vec::new(), Vec::new());
    for (token, span) in tokens(formula.as_bytes()).spanned() {
        match (token, groups.last_mut()) {
            (Ok(Token::Open), _) => groups.push((span.end, None, false)),
            (Ok(Token::Equal | Token::NotEqual), Some((_, sign, _))) => *sign = Some(span),
            (Ok(Token::Apply), Some((.., applies))) => *applies = true,
            (Ok(Token::Close), _) => {
                if let Some((start, Some(sign), true)) = groups.pop() {
                    insertions.extend([
                        (start, '('),
                        (sign.start, ')'),
                        (sign.end, '('),
                        (span.start, ')'),
                    ]);
                }
            }
            _ => {}
        }
    }
    if insertions.is_empty() {
        return formula.into();
    }
    insertions.sort_unstable();
    let (mut mended, mut copied) = (String::new(), 0);
    for (place, bracket) in insertions {
        mended.push_str(&formula[std::mem::replace(&mut copied, place)..place]);
        mended.push(bracket);
    }
    (mended + &formula[copied..]).into()
}

/// Under ALASCA, Vampire prints `$product(2, t)` as `2(t)`. This is a formula with those products written out.
pub(crate) fn with_products(formula: &str) -> String {
    let (mut mended, mut copied) = (String::new(), 0);
    for (token, span) in tokens(formula.as_bytes()).spanned() {
        if token == Ok(Token::Number) && formula[span.end..].starts_with('(') {
            mended.extend([&formula[copied..span.start], "$product(", &formula[span.clone()], ","]);
            copied = span.end + 1;
        }
    }
    mended + &formula[copied..]
}

/// Mends the units that were read from `text`.
pub(crate) fn mend_steps(text: &str, units: &mut [Annotated<'_>], signature: &Signature<'_>) {
    if text.contains("tuple") {
        for formula in units.iter_mut().map(|unit| &mut unit.step.formula) {
            let printed = std::mem::take(&mut formula.nodes);
            write_with_tuples(&mut formula.nodes, Term::new(&printed), signature);
        }
    }
    if text.contains("fool_unroll") {
        (0..units.len()).for_each(|place| _ = restore_parent(units, place, signature));
    }
}

/// E leaves out the parent of `fool_unroll` if that is the definition of a lifted lambda term.
fn restore_parent(
    units: &mut [Annotated<'_>],
    place: usize,
    signature: &Signature<'_>,
) -> Option<()> {
    let defined = |unit: &Annotated<'_>| {
        let mut symbols =
            unit.step.formula.term().symbols().filter(|_| unit.origin == Origin::Introduced);
        symbols.find(|&it| signature.is_added(it) && signature.spelling(it).starts_with("esk"))
    };
    let (symbol, unrolls) = (defined(&units[place])?, Head::Symbol(signature.find("fool_unroll")?));
    let is_unrolled = |unit: &Annotated<'_>| unit.step.source.iter().any(|it| it.head() == unrolls);
    is_unrolled(&units[place]).then_some(())?;
    let parent = units.iter().position(|it| defined(it) == Some(symbol) && !is_unrolled(it))?;
    let Annotated { origin, step, .. } = &mut units[place];
    // The empty list of parents is the last node, so it is in each subtree that reaches the end.
    let end = step.source.len();
    step.source.last().filter(|node| node.head() == Head::Operator(Operator::Tuple))?;
    for (start, node) in
        step.source.iter_mut().enumerate().filter(|(start, it)| start + it.size() == end)
    {
        *node = Node::new(node.head(), end + 1 - start);
    }
    step.source.push(Node::new(Head::Variable(0), 1));
    (*origin, step.parents) = (Origin::Inferred, vec![Parent::Step(parent as u32)]);
    Some(())
}

/// Appends a term in which Vampire's `tuple0(S, T, a, b)` is `[a, b]`, and its sort `'Tuple'(S, T)` is `[S, T]`.
fn write_with_tuples(out: &mut Vec<Node>, term: Term<'_>, signature: &Signature<'_>) {
    let spelling = match term.head() {
        Head::Symbol(symbol) if signature.is_added(symbol) => signature.spelling(symbol),
        _ => "",
    };
    let arity = term.children().count();
    let (head, skipped) = match spelling.trim_end_matches(|it: char| !it.is_ascii_alphabetic()) {
        "tuple" if arity > 0 => (Head::Operator(Operator::Tuple), arity / 2),
        "'Tuple" if arity > 0 => (Head::Operator(Operator::Tuple), 0),
        _ => (term.head(), 0),
    };
    let children = term.children().skip(skipped);
    with_stack(|| {
        Node::write(out, head, |out| children.for_each(|it| write_with_tuples(out, it, signature)))
    });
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
