//! What the parser accepts, what it refuses, and what the printer makes of it.

use premisa_tptp::limits::MAX_NESTING;
use premisa_tptp::{Error, FormulaId, Naming, Theory, Traits};

fn read(text: impl AsRef<[u8]>) -> Result<(Theory, Vec<FormulaId>), Error> {
    let mut theory = Theory::new();
    theory.parse_units("input.p".as_ref(), text.as_ref())?;
    let formulas = theory.units().map(|unit| theory.unit(unit).formula).collect();
    Ok((theory, formulas))
}

fn normalised(text: impl AsRef<[u8]>) -> String {
    let (theory, _) = read(text).unwrap_or_else(|error| panic!("{error}"));
    let mut out = String::new();
    theory.units().for_each(|unit| theory.write_unit(&mut out, unit, theory.unit(unit).role));
    out
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    Theory::new().load_query("input.p".as_ref(), text.as_ref()).unwrap_err().to_string()
}

#[test]
fn each_language_prints_in_a_form_that_is_its_own_normal_form() {
    for (language, written, printed) in [
        ("fof", "![A]: ![B]: ((p(A) & q(B)) & ~ A = B)", "![X0,X1]: (p(X0) & q(X1) & X0 != X1)"),
        ("fof", "![X]: (p(X) <= ?[X]: q(X))", "![X0]: (p(X0) <= (?[X1]: q(X1)))"),
        ("fof", "(a ~| b) <~> (a ~& $false)", "(a ~| b) <~> (a ~& $false)"),
        (
            "fof",
            r#"'p'('X', '12', 12, "a\"b", `Up, 'it\'s')"#,
            r#"p('X','12',12,"a\"b",'Up','it\'s')"#,
        ),
        ("cnf", "(p(Y) | ~q(X, Y) | X != c)", "p(X0) | ~ q(X1,X0) | X1 != c"),
        ("tcf", "![X: t]: (p(X) | q)", "![X0: t]: (p(X0) | q)"),
        (
            "tff",
            "![N: $int]: $less(N, $sum(-1, 3/4, 1.5E-3))",
            "![X0: $int]: $less(X0,$sum(-1,3/4,1.5E-3))",
        ),
        ("tff", "![T: $tType, X: list(T)]: p(T, X)", "![X0: $tType,X1: list(X0)]: p(X0,X1)"),
        ("tff", "p($ite(a | b, [c, d], []))", "p($ite(a | b,[c,d],[]))"),
        (
            "tff",
            "![X]: $let(f: $i > $i, f(X) := g(X), p(f(X)))",
            "![X0]: $let(f: $i > $i,f(X1) := g(X1),p(f(X0)))",
        ),
        (
            "thf",
            "((f @ a) @ (g @ b)) = ^[X: $i > $o]: (X @ c)",
            "(f @ a @ (g @ b)) = (^[X0: $i > $o]: (X0 @ c))",
        ),
        ("thf", "^[X: t]: f @ g", "(^[X0: t]: f) @ g"),
        ("thf", "!! @ ( & ) @ (~)", "!! @ (&) @ (~)"),
    ] {
        let expected = format!("{language}(n, axiom, {printed}).\n");
        assert_eq!(normalised(format!("{language}(n,axiom,{written}).")), expected);
        assert_eq!(normalised(&expected), expected);
    }
    let declarations =
        "tff(d, type, f: !>[X0: $tType]: ((X0 * a) > $o)).\nthf(e, type, g: (a > b) > c > $o).\n";
    assert_eq!(normalised(declarations), declarations);
}

#[test]
fn names_roles_and_annotations() {
    let text = "fof('a b', axiom-local(1), p, inference(r, [s:t, $fof(![X]: q(X))], [1]), [x]). fof(7, lemma, q).";
    assert_eq!(normalised(text), "fof('a b', axiom, p).\nfof(7, lemma, q).\n");
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let saved = b"\xEF\xBB\xBF% caf\xE9 ).\r\n\r\nfof(a, /* \xFF ). */ axiom,  \r\n p('%').\r\n).";
    assert!(refusal(saved).starts_with("input.p:4: expected `)`"));
    let saved = b"\xEF\xBB\xBF% caf\xE9 ).\r\n\r\nfof(a, /* \xFF ). */ axiom,  \r\n p('%')) . fof(b,axiom,q(').')).";
    assert_eq!(normalised(saved), "fof(a, axiom, p('%')).\nfof(b, axiom, q(').')).\n");
}

#[test]
fn formulas_are_shared_by_content_and_not_by_name() {
    let (_, formulas) =
        read("fof(a,axiom,![X]: p(X)). fof(b,lemma,![Y]: ('p'(Y))). fof(a,axiom,?[X]: p(X)). fof(a,axiom,?[X]: p(X)).")
            .unwrap();
    assert_eq!(formulas, [0, 0, 1, 1].map(FormulaId));
}

#[test]
fn content_hashes_are_the_same_in_every_theory_and_release() {
    let (theory, formulas) = read("fof(a,axiom,q). fof(b,axiom,![X]: (p(X) => X = c)).").unwrap();
    let (other, alone) = read("fof(c,theorem,![Y]: (p(Y) => Y = c)).").unwrap();
    assert_eq!(theory.content_hash(formulas[1]), other.content_hash(alone[0]));
    assert_eq!(format!("{:?}", other.content_hash(alone[0])), "03269aacbe8d2a30191093538fc2f10b");
}

#[test]
fn provers_get_plain_names_and_numerals_become_constants_only_without_types() {
    let (theory, formulas) =
        read(r#"fof(a,axiom,'P q'(1, "o")). tff(b,axiom,$less(1, c))."#).unwrap();
    let mut out = String::new();
    formulas.iter().for_each(|&formula| theory.write_formula(&mut out, formula, Naming::Generated));
    assert_eq!(out, r#"s0(s1,"s2")$less(1,s4)"#);
    assert_eq!(theory.symbols().from_generated(r#""s2""#), theory.symbols().find(r#""o""#));
    assert_eq!(theory.symbols().from_generated("sK0"), None);
}

#[test]
fn traits_say_what_a_prover_must_support() {
    let none = Traits::default();
    for (unit, expected) in [
        ("fof(a,axiom,![X]: (p(X) | $true)).", none),
        ("fof(a,axiom,p(1)).", Traits { interpreted: true, ..none }),
        (r#"cnf(a,axiom,p("o"))."#, Traits { interpreted: true, ..none }),
        ("tff(a,type,p: ($i * t) > $o).", none),
        ("tff(a,type,t: $tType).", none),
        ("tff(a,type,list: $tType > $tType).", Traits { polymorphic: true, ..none }),
        ("tff(a,axiom,![X: $int]: p(X)).", Traits { interpreted: true, arithmetic: true, ..none }),
        ("tff(a,axiom,![X: $o]: p(X)).", Traits { extended: true, ..none }),
        ("tff(a,axiom,p(q & r)).", Traits { extended: true, ..none }),
    ] {
        let (theory, formulas) = read(unit).unwrap();
        assert_eq!(theory.traits(formulas[0]), expected, "{unit}");
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (unit, cause) in [
        ("fof(a,axiom,p & q => r).", "no precedence"),
        ("fof(a,axiom,![X]: p(X) & q(X)).", "no quantifier binds"),
        ("fof(a,axiom,![X]: X).", "a formula is needed"),
        ("fof(a,axiom,![X: t]: p(X)).", "only in `tff`"),
        ("fof(a,axiom,p($true)).", "only in `tff`"),
        ("fof(a,axoim,p).", "expected a role"),
        ("fof(A,axiom,p).", "expected a name"),
        ("fof(a,axiom,p)", "expected `.`"),
        ("fof(a,axiom,p(", "the file ends"),
        ("fof(a,axiom,p,file(x).", "expected `)`"),
        ("fof(a,axiom,'p).", "quotes"),
        ("fof(a,axiom,p\u{a0}).", r"'\u{a0}'"),
        ("/* fof(a,axiom,p).", "never closed"),
        ("cnf(a,axiom,p & q).", "joined by `|`"),
        ("tff(a,axiom,p: $o).", "role `type`"),
        ("tff(a,axiom,[.] p).", "non-classical"),
        ("fof(a,unknown,p).", "role `unknown`"),
        ("fof(a,axiom,first(c)).", "arity 1 in `a`, but a predicate of arity 0"),
        ("fof(a,axiom,first = c).", "a function of arity 0"),
    ] {
        let message = refusal(format!("fof(fine,axiom,first).\n{unit}"));
        assert!(message.starts_with("input.p:2: ") && message.contains(cause), "{unit}: {message}");
    }
    assert!(refusal("fof(a,axiom,p & q => r).").contains("fof(a,axiom,p & q => r)."));
    assert!(refusal(b"\xFF\xFEf\0o\0f\0").contains("UTF-16"));
}

#[test]
fn deep_and_wide_formulas_are_ordinary_and_the_limit_is_named() {
    let nested =
        |depth| format!("fof(a, axiom, p({}c{})).\n", "f(".repeat(depth), ")".repeat(depth));
    assert_eq!(normalised(nested(MAX_NESTING - 1)), nested(MAX_NESTING - 1));
    assert!(refusal(nested(MAX_NESTING)).contains(&format!("at most {MAX_NESTING} deep")));
    let wide = format!("fof(a, axiom, {}).\n", vec!["p"; 200_000].join(" & "));
    assert_eq!(normalised(&wide), wide);
}

#[test]
fn what_exporters_write_is_read_as_its_standard_form() {
    for (start, written, standard) in [
        ("tff(n,type,", "f: a * b * c > $o", "f: (a * b * c) > $o"),
        ("tff(n,type,", "f: !>[T: $tType]: T > box(T)", "f: !>[T: $tType]: (T > box(T))"),
        ("tff(n,type,", "f: !>[T: $tType]: T * T > $o", "f: !>[T: $tType]: ((T * T) > $o)"),
        ("tff(n,type,", "f: !>[T: $tType]: (T * T) > T", "f: !>[T: $tType]: ((T * T) > T)"),
        (
            "thf(n,type,",
            "f: !>[T: $tType]: list @ T > T > T",
            "f: !>[T: $tType]: ((list @ T) > T > T)",
        ),
        ("thf(n,axiom,", "(~ @ (a = b)) & ~ @ p", "(a != b) & ~ p"),
        ("thf(n,axiom,", "| @ p @ (=> @ q @ r)", "(|) @ p @ ((=>) @ q @ r)"),
        ("thf(n,axiom,", "fold @ & @ (map @ ~ @ xs) @ =", "fold @ (&) @ (map @ (~) @ xs) @ (=)"),
        ("tff(n,axiom,", "$ite_f(p, q($ite_t(p, a, b)), r)", "$ite(p, q($ite(p, a, b)), r)"),
        ("tff(n,axiom,", "$let_tf(c: t, c := d, p(c))", "$let(c: t, c := d, p(c))"),
        ("tff(n,axiom,", "$let_ff(q <=> (r & s), q)", "$let(q: $o, q := r & s, q)"),
        (
            "tff(n,axiom,",
            "![Z]: $let_ff([![X: a, Y]: (q(Y, X) <=> r(X, Y, Z)), ![X: b]: s(X) <=> $true], q(Z, c))",
            "![Z]: $let([q: ($i * a) > $o, s: b > $o], [q(Y, X) := r(X, Y, Z), s(X) := $true], q(Z, c))",
        ),
    ] {
        let normal = |formula| normalised(format!("{start}{formula})."));
        assert_eq!(normal(written), normal(standard));
    }
    for (formula, cause) in [
        ("$let_tf(![X]: f(X, X) = c, p)", "different quantified variables"),
        ("![X]: $let_tf(f(X) = c, p)", "different quantified variables"),
        ("p(1/00)", "denominator"),
        ("p & q > r", "no precedence"),
    ] {
        assert!(refusal(format!("tff(n,axiom,{formula}).")).contains(cause), "{formula}");
    }
}

#[test]
fn an_excerpt_holds_only_whole_characters() {
    for padding in 0..4 {
        let (name, word) = ("∀".repeat(40) + &"x".repeat(padding), "😀".repeat(40));
        let message = refusal(format!("fof('{name}',axiom,a ∨ {}'{word}').", " ".repeat(padding)));
        assert!(message.contains("a ∨ ") && message.contains("TPTP writes `|`"), "{message}");
        assert!(!message.contains('\u{fffd}'), "{message}");
    }
}

#[test]
fn a_whole_unit_keeps_its_sub_role() {
    let (theory, _) =
        read("tff(n, type - datatype /* c */, n: $tType). fof(a,axiom-1,p).").unwrap();
    let mut out = String::new();
    theory.units().for_each(|unit| theory.write_whole_unit(&mut out, unit));
    assert_eq!(out, "tff(n, type-datatype, n: $tType).\nfof(a, axiom-1, p).\n");
}
