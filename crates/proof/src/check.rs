//! Checks a prover's proof against what it was given. The prover's own status plays no part.

use premisa_tptp::lexer::Token;
use premisa_tptp::{
    Binder, Corpus, FormulaId, Head, Language, Operator, ProblemId, Symbol, SymbolKind, Term,
};

use crate::derivation::{Derivation, Origin, Step};
use crate::reduction::Reduction;
use crate::rejection::Rejection;
use crate::template::{self, Body};
use crate::translation::{Label, conjectures, declares};
use crate::verdict::{Leaves, Verdict};

/// Checks a TSTP derivation that a prover made of the premises `given` and the problem's goal, as a
/// [`crate::Translation`] prints them. `answers` are what followed `SZS answers` in its output.
pub fn check(
    corpus: &Corpus,
    problem: ProblemId,
    given: &[FormulaId],
    proof_text: &str,
    answers: &[String],
) -> Result<Verdict, Rejection> {
    let formulas = || given.iter().copied().chain(corpus.goal_formulas(problem));
    let is_txf = |it| corpus.language(it) == Language::Tff && corpus.traits(it).extended;
    match check_given(&Given::new(corpus, problem, given), proof_text, answers) {
        // Vampire 5.1 prints `$ite` and `$let` in a form that is not TPTP, which leaves only its word.
        Err(Rejection::Malformed { .. })
            if formulas().any(is_txf) && is_whole_but_misprinted(proof_text) =>
        {
            let used: Vec<_> = cited_labels(proof_text).map(|label| label.to_string()).collect();
            check_foreign(corpus, problem, given, Some(&used), proof_text)
        }
        checked => checked,
    }
}

/// Whether a text has the terms that Vampire misprints, and ends with a whole step that derives `$false`.
fn is_whole_but_misprinted(text: &str) -> bool {
    let last = ["fof(", "tff("].map(|start| text.rfind(start)).into_iter().max().flatten();
    let ending = last.and_then(|start| Derivation::parse(&text[start..]).ok());
    ["$ite(", "$let("].iter().any(|term| text.contains(term))
        && ending.is_some_and(|it| it.steps.last().is_some_and(|step| it.is_false(step)))
}

/// As [`check`], if the prover got the reduction's text in place of the goal. Its rules become premises of the proof.
pub fn check_reduced(
    corpus: &Corpus,
    problem: ProblemId,
    given: &[FormulaId],
    reduction: &Reduction,
    proof_text: &str,
) -> Result<Verdict, Rejection> {
    if !corpus.goal_formulas(problem).eq([reduction.goal]) {
        return Err(Rejection::PartialGoal);
    }
    check_given(
        &Given { reduction: Some(reduction), ..Given::new(corpus, problem, given) },
        proof_text,
        &[],
    )
}

fn check_given(
    given: &Given<'_>,
    proof_text: &str,
    answers: &[String],
) -> Result<Verdict, Rejection> {
    let Given { corpus, problem, .. } = *given;
    let derivation = Derivation::parse(proof_text)?;
    let order = derivation.refutation()?;
    let mut labels = vec![None; derivation.steps.len()];
    for (step, label) in derivation.steps.iter().zip(&mut labels) {
        match &step.origin {
            Origin::Leaf(name) => *label = Some(given.leaf(&derivation, step, name)?),
            Origin::Introduced => {
                let is_provers = |word: &str| corpus.symbols().from_generated(word).is_none();
                check_introduced(&derivation, step, is_provers)?;
            }
            Origin::Inferred | Origin::Declaration => {}
        }
    }
    let mut used: Vec<_> = order.iter().filter_map(|&step| labels[step]).collect();
    let reduction = given.reduction.filter(|_| used.contains(&Label::Conjecture));
    let rules = reduction.map_or(&[][..], Reduction::rules).iter().copied().map(Label::Premise);
    used.extend(rules.clone());
    used.sort_unstable();
    used.dedup();
    let leaves = Leaves::find(corpus, problem, &used)?;
    let leaf = |label| template::leaf(used.partition_point(|&other| other < label));
    let (mut steps, goal) = match reduction {
        Some(it) => template::reduction(corpus, it, &leaf(Label::Conjecture), rules.map(leaf)),
        None => (String::new(), leaf(Label::Conjecture)),
    };
    let name = |step: usize| {
        Some(if labels[step]? == Label::Conjecture { goal.clone() } else { leaf(labels[step]?) })
    };
    steps += &template::steps(corpus, &derivation, &order, &leaves.declarations, name);
    let own_words = |answer: &String| template::with_user_symbols(corpus, &bare_answer(answer));
    let mut answers: Vec<_> = answers.iter().map(own_words).collect();
    answers.dedup();
    Ok(Verdict::of_proof(corpus, problem, leaves, Body::Steps(steps.into()), answers))
}

/// Vampire names the variable before each term of an answer, as in `X0:=a`, and its input after it. It also binds
/// the variables that are left, as in `∀X0.[X0]`.
fn bare_answer(answer: &str) -> String {
    let answer = answer.rfind(']').map_or(answer, |end| &answer[..=end]).replace("->", ":=");
    let mut parts = answer.split(['∀', 'λ']);
    let first = parts.next().unwrap_or_default().to_owned();
    let answer =
        parts.fold(first, |text, part| text + part.split_once('.').map_or(part, |it| it.1));
    answer.split(":=").map(|part| part.trim_end_matches(char::is_alphanumeric)).collect()
}

/// Accepts the word of a prover that prints no TSTP. `used` are the names that it cites; without them, the proof
/// counts as using everything. This is the last resort, and the rendered proof says so.
pub fn check_foreign(
    corpus: &Corpus,
    problem: ProblemId,
    given: &[FormulaId],
    used: Option<&[String]>,
    text: &str,
) -> Result<Verdict, Rejection> {
    let given = Given::new(corpus, problem, given);
    let mut used = match used {
        Some(names) => names.iter().map(|name| given.label(name)).collect::<Result<_, _>>()?,
        None => given.labels.clone(),
    };
    used.sort_unstable();
    used.dedup();
    let leaves = Leaves::find(corpus, problem, &used)?;
    let body = Body::Foreign(template::with_user_symbols(corpus, text).into());
    Ok(Verdict::of_proof(corpus, problem, leaves, body, Vec::new()))
}

/// The premises that a derivation cites, sorted. Nothing is checked, so this is no ground for a result.
pub fn used_premises(proof_text: &str) -> Vec<FormulaId> {
    let premise = |label| if let Label::Premise(formula) = label { Some(formula) } else { None };
    let mut premises: Vec<_> = cited_labels(proof_text).filter_map(premise).collect();
    premises.sort_unstable();
    premises.dedup();
    premises
}

fn cited_labels(proof_text: &str) -> impl Iterator<Item = Label> {
    proof_text.split("file(").skip(1).filter_map(|source| {
        Label::parse(source.split_once(')')?.0.rsplit_once(',')?.1.trim().trim_matches('\''))
    })
}

/// What a prover was sent, apart from declarations.
struct Given<'a> {
    corpus: &'a Corpus,
    problem: ProblemId,
    labels: Vec<Label>,
    reduction: Option<&'a Reduction>,
}

impl<'a> Given<'a> {
    fn new(corpus: &'a Corpus, problem: ProblemId, premises: &[FormulaId]) -> Self {
        let goals = corpus.goals(problem).iter().map(|&goal| match corpus.is_negated(goal) {
            true => Label::Assumed(corpus.unit(goal).formula),
            false => Label::Conjecture,
        });
        let premises = (premises.iter().copied())
            .filter(|&formula| !declares(corpus, formula))
            .map(Label::Premise);
        let mut labels: Vec<_> = premises.chain(goals).collect();
        labels.sort_unstable();
        Self { corpus, problem, labels, reduction: None }
    }

    fn label(&self, name: &str) -> Result<Label, Rejection> {
        Label::parse(name)
            .filter(|label| self.labels.binary_search(label).is_ok())
            .ok_or_else(|| Rejection::NotGiven(name.into()))
    }

    /// Provers reorder literals and turn equations round as they read, so a leaf is compared by its symbols.
    fn leaf(
        &self,
        derivation: &Derivation<'_>,
        step: &Step<'_>,
        name: &str,
    ) -> Result<Label, Rejection> {
        let (corpus, label) = (self.corpus, self.label(name)?);
        let formulas = match label {
            Label::Premise(formula) | Label::Assumed(formula) => vec![formula],
            Label::Conjecture => (conjectures(corpus, self.problem).iter())
                .map(|&goal| corpus.unit(goal).formula)
                .collect(),
        };
        let reduced = self.reduction.filter(|_| label == Label::Conjecture).map(Reduction::term);
        let terms = formulas.iter().map(|&formula| reduced.unwrap_or_else(|| corpus.term(formula)));
        let is_own = |&symbol: &Symbol| corpus.symbols().kind(symbol) != SymbolKind::Defined;
        let expected = symbol_set(terms.clone().flat_map(Term::symbols).filter(is_own));
        let essential =
            symbol_set(terms.flat_map(essential_literals).flat_map(Term::symbols).filter(is_own));
        let printed = symbol_set(
            (derivation.formula(step).iter())
                .filter(|word| matches!(word.token, Token::LowerWord | Token::DistinctObject))
                .filter_map(|&word| corpus.symbols().from_generated(derivation.spelling(word))),
        );
        // Types may go unprinted, and numbers keep their own spelling.
        let is_typed = formulas.iter().any(|&formula| corpus.language(formula).is_typed());
        let within = |part: &[Symbol], whole: &[Symbol]| {
            part.iter().all(|it| whole.binary_search(it).is_ok())
        };
        let agrees = within(&printed, &expected) && (is_typed || within(&essential, &printed));
        let is_forged_false = derivation.is_false(step) && !essential.is_empty();
        let is_assumed_goal = label == Label::Conjecture
            && !matches!(step.role, "conjecture" | "question" | "negated_conjecture");
        if !agrees || is_forged_false || is_assumed_goal {
            return Err(Rejection::Altered(name.into()));
        }
        Ok(label)
    }
}

/// A formula's disjuncts without those of the form `t != t`, which E drops as it reads a clause.
fn essential_literals(formula: Term<'_>) -> Vec<Term<'_>> {
    let (mut pending, mut literals) = (vec![formula], Vec::new());
    while let Some(term) = pending.pop() {
        match term.head() {
            Head::Binder(Binder::Implicit) => pending.push(term.last_child()),
            Head::Operator(Operator::Or) => pending.extend(term.children()),
            Head::Operator(Operator::Not) if is_identity(term.last_child()) => {}
            _ => literals.push(term),
        }
    }
    literals
}

fn is_identity(atom: Term<'_>) -> bool {
    atom.head() == Head::Operator(Operator::Equal)
        && atom.children().all(|side| side.nodes() == atom.last_child().nodes())
}

fn symbol_set(symbols: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let mut set: Vec<_> = symbols.collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// An untyped formula that a prover brings in must define a symbol of its own, or be about interpreted ones.
pub(crate) fn check_introduced(
    derivation: &Derivation<'_>,
    step: &Step<'_>,
    is_provers: impl Fn(&str) -> bool,
) -> Result<(), Rejection> {
    let has_ground = derivation.formula(step).iter().any(|&word| match word.token {
        Token::LowerWord | Token::QuotedWord => is_provers(derivation.spelling(word)),
        Token::DollarWord | Token::DistinctObject | Token::Number => true,
        _ => false,
    });
    if derivation.is_false(step) || !has_ground && matches!(step.language, "cnf" | "fof") {
        return Err(Rejection::Unfounded(step.name.to_string()));
    }
    Ok(())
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
