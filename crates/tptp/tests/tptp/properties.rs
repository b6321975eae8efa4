//! Random formulas keep their meaning when read, and their identity when printed and read again.

use premisa_tptp::{Binder, Head, Operator, Role, Term, Theory};
use proptest::prelude::*;

/// A formula over `p/2`, `f/1` and three variable names that quantifiers may bind again.
#[derive(Clone, Debug)]
enum Formula {
    Atom(&'static str, [(bool, usize); 2]),
    Not(Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
    Quantified(bool, usize, Box<Formula>),
}

/// An interpretation over the domain {0, 1}, as the bits of the tables of `p` and `f`.
#[derive(Clone, Copy)]
struct Model(usize);

impl Model {
    fn p(self, left: usize, right: usize) -> bool {
        self.0 >> (2 * left + right) & 1 == 1
    }

    fn f(self, argument: usize) -> usize {
        self.0 >> (4 + argument) & 1
    }
}

fn formulas() -> impl Strategy<Value = Formula> {
    let term = (any::<bool>(), 0..3usize);
    let atom = (prop::sample::select(vec!["p", "=", "!="]), [term.clone(), term]);
    let connectives = vec!["&", "|", "=>", "<=", "<=>", "<~>", "~|", "~&"];
    let open = atom.prop_map(|(head, terms)| Formula::Atom(head, terms)).prop_recursive(6, 40, 2, move |inner| {
        let inner = inner.prop_map(Box::new);
        prop_oneof![
            1 => inner.clone().prop_map(Formula::Not),
            4 => (prop::sample::select(connectives.clone()), inner.clone(), inner.clone())
                .prop_map(|(sign, left, right)| Formula::Binary(sign, left, right)),
            2 => (any::<bool>(), 0..3usize, inner).prop_map(|(all, name, body)| Formula::Quantified(all, name, body)),
        ]
    });
    (open, any::<[bool; 3]>()).prop_map(|(body, all)| {
        (0..3).fold(body, |body, name| Formula::Quantified(all[name], name, Box::new(body)))
    })
}

fn text(formula: &Formula) -> String {
    match formula {
        Formula::Atom(head, terms) => {
            let [left, right] =
                terms.map(
                    |(applied, name)| {
                        if applied { format!("f(V{name})") } else { format!("V{name}") }
                    },
                );
            if *head == "p" {
                format!("p({left},{right})")
            } else {
                format!("{left} {head} {right}")
            }
        }
        Formula::Not(inner) => format!("~ {}", text(inner)),
        Formula::Binary(sign, left, right) => format!("({} {sign} {})", text(left), text(right)),
        Formula::Quantified(all, name, body) => {
            format!("{} [V{name}] : {}", if *all { '!' } else { '?' }, text(body))
        }
    }
}

fn holds(formula: &Formula, model: Model, values: [usize; 3]) -> bool {
    match formula {
        Formula::Atom(head, terms) => {
            let [left, right] = terms
                .map(|(applied, name)| if applied { model.f(values[name]) } else { values[name] });
            if *head == "p" { model.p(left, right) } else { (left == right) == (*head == "=") }
        }
        Formula::Not(inner) => !holds(inner, model, values),
        Formula::Binary(sign, left, right) => {
            let (left, right) = (holds(left, model, values), holds(right, model, values));
            match *sign {
                "&" | "~&" => (left && right) == (*sign == "&"),
                "|" | "~|" => (left || right) == (*sign == "|"),
                "<=>" | "<~>" => (left == right) == (*sign == "<=>"),
                "=>" => !left || right,
                _ => left || !right,
            }
        }
        Formula::Quantified(all, name, body) => {
            let mut cases = (0..2).map(|value| {
                let mut values = values;
                values[*name] = value;
                holds(body, model, values)
            });
            if *all { cases.all(|it| it) } else { cases.any(|it| it) }
        }
    }
}

fn value(term: Term<'_>, model: Model, bound: &[usize]) -> usize {
    if let Head::Binder(binder) = term.head() {
        let cases =
            (0..2).map(|element| value(term.last_child(), model, &[bound, &[element]].concat()));
        return if binder == Binder::Forall { cases.min() } else { cases.max() }.unwrap();
    }
    let operands: Vec<_> = term.children().map(|child| value(child, model, bound)).collect();
    let (all, any) = (!operands.contains(&0), operands.contains(&1));
    usize::from(match (term.head(), &operands[..]) {
        (Head::Variable(level), _) => return bound[level as usize],
        (Head::Symbol(_), &[argument]) => return model.f(argument),
        (Head::Symbol(_), &[left, right]) => model.p(left, right),
        (Head::Operator(Operator::And), _) => all,
        (Head::Operator(Operator::Or), _) => any,
        (Head::Operator(Operator::Not | Operator::Nor), _) => !any,
        (Head::Operator(Operator::Nand), _) => !all,
        (Head::Operator(Operator::Equal | Operator::Iff), &[left, right]) => left == right,
        (Head::Operator(Operator::Xor), &[left, right]) => left != right,
        (Head::Operator(Operator::Implies), &[left, right]) => left <= right,
        (Head::Operator(Operator::ImpliedBy), &[left, right]) => left >= right,
        other => panic!("unexpected {other:?}"),
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn reading_keeps_meaning_and_printing_keeps_identity(
        formula in formulas(),
        language in prop::sample::select(vec!["fof", "tff", "thf"]),
    ) {
        let mut theory = Theory::new();
        let mut read = |text: &str| {
            let goal = theory.parse_units("random.p".as_ref(), text.as_bytes()).unwrap()[0];
            let mut printed = String::new();
            theory.write_unit(&mut printed, goal, Role::Conjecture);
            (theory.unit(goal).formula, printed)
        };
        let (first, printed) = read(&format!("{language}(g,conjecture,{}).", text(&formula)));
        prop_assert_eq!(read(&printed).0, first, "{}", printed);
        for model in (0..64).step_by(7).map(Model) {
            prop_assert_eq!(value(theory.term(first), model, &[]) == 1, holds(&formula, model, [0; 3]));
        }
    }

    #[test]
    fn damaged_text_is_read_or_refused_without_a_panic(formula in formulas(), cut: prop::sample::Index, byte: u8) {
        let mut damaged = format!("thf(g,conjecture,{}).", text(&formula)).into_bytes();
        let position = cut.index(damaged.len());
        damaged[position] = byte;
        for text in [&damaged[..], &damaged[..position]] {
            if let Err(error) = Theory::new().load_query("random.p".as_ref(), text) {
                prop_assert!(error.line.is_some());
            }
        }
    }
}
