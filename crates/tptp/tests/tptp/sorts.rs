//! The sort check: what it accepts, what it says of the rest, and how it reads untyped units among typed ones.

use premisa_tptp::limits::MAX_NESTING;
use premisa_tptp::{Error, ProblemId, Theory};
use proptest::prelude::*;

use crate::folder;

const FIRST_ORDER: &str = "tff(t,type,s: $tType). tff(t,type,list: $tType > $tType). tff(t,type,c: s). \
    tff(t,type,p: s > $o). tff(t,type,f: (s * $int) > s). tff(t,type,n: $int). tff(t,type,b: $oType > $o). \
    tff(t,type,nil: !>[A: $tType]: list(A)). tff(t,type,cons: !>[A: $tType]: ((A * list(A)) > list(A))). \
    tff(t,type,swap: !>[A: $tType, B: $tType]: ((A * B) > [B, A])).";

const HIGHER_ORDER: &str = "thf(t,type,s: $tType). thf(t,type,list: $tType > $tType). thf(t,type,c: s). \
    thf(t,type,p: s > $o). thf(t,type,f: s > s > s). thf(t,type,nil: !>[A: $tType]: (list @ A)). \
    thf(t,type,map: !>[A: $tType, B: $tType]: ((A > B) > (list @ A) > (list @ B))).";

fn ask(theory: &mut Theory, text: &str) -> Result<ProblemId, Error> {
    theory.load_query("input.p".as_ref(), text.as_bytes())
}

fn check(language: &str, formula: &str) -> Result<ProblemId, Error> {
    let declarations = if language == "thf" { HIGHER_ORDER } else { FIRST_ORDER };
    ask(&mut Theory::new(), &format!("{declarations}\n{language}(u,axiom,{formula})."))
}

fn printed(theory: &Theory, problem: ProblemId) -> String {
    let mut out = String::new();
    theory.premises(problem).for_each(|unit| theory.write_whole_unit(&mut out, unit));
    out
}

#[test]
fn well_typed_formulas_are_accepted() {
    for (language, formula) in [
        ("tff", r#"![X: s, Y]: (p(f(X, 1)) & undeclared(Y, g(Y), "object"))"#),
        ("tcf", "![X: s]: (p(X) | X != c)"),
        (
            "tff",
            "$less($sum(n, -1), $to_int(1/2)) & $is_int($quotient(1.0, $to_real(n))) & $quotient(1, 2) = 1/2",
        ),
        (
            "tff",
            "![A: $tType, X: A]: cons(list(A), cons(A, X, nil(A)), nil(list(A))) != nil(list(A))",
        ),
        ("tff", "![B: $tType, A: $tType, X: A, Y: B]: swap(A, B, X, Y) = [Y, X]"),
        ("tff", "![X: $o]: (X | b(p(c) & X) | $ite(X, q, r) | p($ite(X, c, c)))"),
        ("tff", "$let([c: $int, g: $int > s], [c := 1, g(X) := f(c, X)], p(g(c))) & p(c)"),
        ("tff", "$let([x: s, y: $int], [x, y] := [c, n], p(f(x, y)))"),
        ("tff", "$let(id: !>[A: $tType]: (A > A), id(A, X) := X, p(id(s, c)))"),
        (
            "tff",
            "$distinct(c, f(c, 1), c) & $$own(s, c, 1) & ![A: $array($int, s)]: p($select(A, 1))",
        ),
        ("tff", "![X: other]: X = X & s = d"),
        ("thf", "![F: s > s]: ((^[X: s]: (F @ X)) = F) & (f @ c) = (^[X: s]: X) & p(f(c) @ c)"),
        (
            "thf",
            "(map @ s @ $o @ p @ (nil @ s)) = (nil @ $o) & (nil @ (s > s)) != (map @ s @ (s > s) @ f @ (nil @ s))",
        ),
        (
            "thf",
            "(!! @ p) & (?? @ s @ p) & (p @ (@@+ @ p)) & (p @ (@-[X: s]: (p @ X))) & (@= @ s @ c @ c)",
        ),
        ("thf", "(!! @ ((=) @ c)) & ((&) @ $true) = (~) & (^[P: s > $o]: (!! @ P)) = !!"),
        (
            "thf",
            "(?? @ ($less @ 1)) & ($ite @ $true @ p @ p @ c) & ($distinct @ c @ c) & ![X: $i]: X = individual",
        ),
        ("thf", "$let(g: s > s > s, g @ X := f @ X, p @ (g @ c @ c))"),
    ] {
        check(language, formula).unwrap_or_else(|error| panic!("{formula}: {error}"));
    }
}

#[test]
fn a_type_error_names_the_line_the_unit_and_the_symbol() {
    for (language, formula, cause) in [
        (
            "tff",
            "![X]: p(X)",
            "argument 1 of `p` must have the type `s`, but a variable has the type `$i`",
        ),
        ("fof", "![X]: p(X)", "without a type has the type `$i`"),
        ("cnf", "X = c", "is equated with `c` of the type `s`"),
        ("tff", "pp(c)", "`pp` has not been declared, so it has the type `$i > $o`"),
        (
            "tff",
            "p(f(c, 1.0))",
            "argument 2 of `f` must have the type `$int`, but `1.0` has the type `$real`",
        ),
        ("tff", "p(f(c))", "`f` has the type `s > $int > s` and takes 2 arguments, but is given 1"),
        ("tff", "q(a) & q(a, a)", "is used as `$i > $i > $o` here but as `$i > $o` in `u`"),
        ("tff", "q & q = q", "is used as `$i` here but as `$o`"),
        ("tff", "p(c) & c", "`c` has the type `s`, but a formula is needed"),
        ("tff", "p(p(c))", "`p` has the type `$o`"),
        ("tff", "$less(c, c)", "`$less` takes numbers, but `c` has the type `s`"),
        ("fof", "![X]: $less(X, 1)", "`$less` takes numbers"),
        ("tff", "$sum(1, 1/2) = n", "argument 2 of `$sum`"),
        ("tff", "$uminus(1, 2) = n", "is given 2"),
        ("tff", "$distinct(c, n)", "argument 2 of `$distinct`"),
        ("tff", "p($ite(c, c, c))", "argument 1 of `$ite`"),
        ("tff", "p($ite($true, c, n))", "argument 3 of `$ite`"),
        ("tff", "[c, n] = [n, c]", "`[s,$int]` is equated with a tuple of the type `[$int,s]`"),
        ("tff", "$let(x: s, x := n, p(x))", "`x` of the type `s` is equated with `n`"),
        ("tff", "$let(x: s, y := c, p(x))", "defines `y`, but does not declare it"),
        ("tff", "$let(x: s, x := c, p(x)) & p(x)", "`x` has not been declared"),
        ("tff", "$let_tf(x = n, p(x))", "`x` has the type `$int`"),
        (
            "tff",
            "cons(s, c, nil($int)) = nil(s)",
            "must have the type `list(s)`, but `nil` has the type `list($int)`",
        ),
        ("tff", "nil(c) = nil(c)", "argument 1 of `nil` must be a type, but it is `c`"),
        (
            "tff",
            "![A: $tType, B: $tType]: nil(A) = nil(B)",
            "`list(T0)` is equated with `nil` of the type `list(T1)`",
        ),
        ("tff", "![X: list]: X = X", "`list` has the type `$tType > $tType` and takes 1 argument"),
        ("tff", "![F: s > s]: F = F", "only `thf`"),
        ("thf", "p @ c @ c", "`p` has the type `s > $o` and takes 1 argument, but is given 2"),
        ("thf", "p @ (f @ c)", "`f` has the type `s > s`"),
        ("thf", "q @ c", "`q` has not been declared"),
        (
            "thf",
            "![F: s > s]: ^[X: s]: ((F @ X) = (F @ c))",
            "a `^` term has the type `s > $o`, but a formula is needed",
        ),
        (
            "thf",
            "(map @ s @ s @ p @ (nil @ s)) = (nil @ s)",
            "argument 3 of `map` must have the type `s > s`",
        ),
        ("thf", "!! @ (f @ c)", "argument 1 of `!!`"),
        ("thf", "(&) @ c @ $true", "argument 1 of `(&)`"),
        ("thf", "nil = (nil @ s)", "must be given all its type arguments"),
        ("thf", "p @ s", "the type `s` stands where a term"),
    ] {
        let message = check(language, formula).expect_err(formula).to_string();
        assert!(
            message.starts_with("input.p:2: type error in `u`: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_symbol_has_one_type_which_a_library_must_declare_before_it_is_used() {
    let twice = ask(&mut Theory::new(), "tff(a,type,c: $i).\ntff(b,type,c: $int).").unwrap_err();
    assert_eq!(
        twice.message,
        "type error in `b`: `c` is declared as `$int`, but `a` (input.p:1) declares it as `$i`"
    );
    let folder = folder(&[("late.p", "fof(early,theorem,c = c).\ntff(late,type,c: $int).")]);
    let (mut theory, path) = (Theory::new(), folder.path().join("late.p"));
    let problem = theory.load_problem(&path).unwrap();
    assert_eq!(printed(&theory, problem), "tff(early, theorem, c = c).\n");
    let error = theory.load_library(&path, |_| false).unwrap_err();
    assert!(error.line == Some(2) && error.message.contains("before the first use"), "{error}");
}

#[test]
fn untyped_units_are_read_as_typed_exactly_where_their_symbols_are() {
    let shared = "fof(one,axiom,![X,Y]: X = Y). fof(same,axiom,heads = tails). cnf(c,axiom,q(X,heads) | r(1)).";
    let coins = "tff(coin,type,coin: $tType). tff(h,type,heads: coin). tff(t,type,tails: coin).
        tff(q,type,q: ($i * coin) > $o). tff(r,type,r: $int > $o). include('shared.ax').";
    let plain = "tff(h,type,heads: $i). include('shared.ax'). fof(sum,axiom,$less(1,2)).";
    let folder = folder(&[("shared.ax", shared), ("coins.p", coins), ("plain.p", plain)]);
    let mut theory = Theory::new();
    let [coins, plain] =
        ["coins.p", "plain.p"].map(|it| theory.load_problem(&folder.path().join(it)).unwrap());
    let one = "fof(one, axiom, ![X0,X1]: X0 = X1).\n";
    assert_eq!(
        printed(&theory, coins),
        format!(
            "{one}tff(same, axiom, heads = tails).\ntff(c, axiom, ![X0]: (q(X0,heads) | r(1))).\n"
        )
    );
    assert_eq!(
        printed(&theory, plain),
        format!(
            "{one}fof(same, axiom, heads = tails).\ncnf(c, axiom, q(X0,heads) | r(1)).\ntff(sum, axiom, $less(1,2)).\n"
        )
    );
    let same = theory.unit(theory.premises(coins).nth(1).unwrap()).formula;
    let needed = theory.declarations(coins, [same]);
    assert_eq!(Vec::from_iter(needed.iter().map(|&it| theory.name(it))), ["coin", "h", "t"]);
}

#[test]
fn an_old_let_gets_the_types_that_it_leaves_out() {
    let old = "![A: $tType, Z: A]: $let_tf(![X: $int]: g(X) = f(c, X), $let_tt(l = cons(A, Z, nil(A)), l) = nil(A) | p(g(1)))";
    let new = "![A: $tType, Z: A]: $let(g: $int > s, g(X) := f(c, X), $let(l: list(A), l := cons(A, Z, nil(A)), l) = nil(A) | p(g(1)))";
    let mut theory = Theory::new();
    let [old, new] = [old, new].map(|formula| {
        let problem =
            ask(&mut theory, &format!("{FIRST_ORDER} tff(u,conjecture,{formula}).")).unwrap();
        theory.content_hash(theory.goal_formulas(problem).next().unwrap())
    });
    assert_eq!(old, new);
}

#[test]
fn ill_typed_premises_can_be_left_out_and_then_rule_out_a_disproof() {
    let text = format!(
        "{FIRST_ORDER}\ntff(bad,axiom,p(d)). tff(good,axiom,d(e)). tff(goal,conjecture,p(c))."
    );
    let folder = folder(&[("a.p", &text)]);
    let (mut theory, path) = (Theory::new(), folder.path().join("a.p"));
    theory.skip_ill_typed_premises();
    for problem in
        [theory.load_problem(&path).unwrap(), theory.load_library(&path, |_| false).unwrap()[0]]
    {
        assert_eq!(printed(&theory, problem), "tff(good, axiom, d(e)).\n");
        assert!(
            theory.omission(problem).unwrap().to_string().contains("a.p:2: type error in `bad`")
        );
    }
    assert!(ask(&mut theory, "tff(goal,conjecture,p(n)).").is_err());
}

#[test]
fn queries_are_checked_against_the_library_as_it_is_now() {
    let mut theory = Theory::new();
    let add =
        |theory: &mut Theory, text: &str| theory.add_premises("added".as_ref(), text.as_bytes());
    add(&mut theory, "fof(a,axiom,p(c)).").unwrap();
    assert!(ask(&mut theory, "tff(g,conjecture,p(1)).").is_err());
    for sort in ["$int", "$real"] {
        ask(&mut theory, &format!("tff(t,type,d: {sort}). tff(g,conjecture,$is_int(d)).")).unwrap();
    }
    assert!(add(&mut theory, "tff(t,type,c: $int).").is_err());
    theory.retract(&["a"]).unwrap();
    add(&mut theory, "tff(t,type,c: $int).").unwrap();
    ask(&mut theory, "fof(g,conjecture,c = 1).").unwrap();
    assert!(ask(&mut theory, "fof(g,conjecture,p(c)).").is_err());
}

#[test]
fn deep_and_wide_terms_take_linear_time() {
    let depth = MAX_NESTING - 2;
    check("tff", &format!("n = {}1{}", "$sum(".repeat(depth), ",1)".repeat(depth))).unwrap();
    check("tff", &format!("$distinct(c{})", ",c".repeat(100_000))).unwrap();
    let doubling = format!("{}$true{}", "$let_tf(n = [n, n], ".repeat(100), ")".repeat(100));
    assert!(check("tff", &doubling).unwrap_err().message.contains("cannot be worked out"));
}

/// Units that agree or conflict in many ways.
const UNITS: [&str; 12] = [
    "tff(a,type,c: $int).",
    "tff(b,type,c: $i).",
    "tff(c,type,p: $int > $o).",
    "thf(d,type,p: $i > $o).",
    "tff(e,type,d: $o).",
    "fof(f,axiom,p(c)).",
    "tff(g,axiom,c = c).",
    "thf(h,axiom,p @ c).",
    "tff(i,axiom,d).",
    "tff(j,axiom,d = d).",
    "cnf(k,axiom,p(X)).",
    "tff(l,axiom,$let_tf(x = c, p(x))).",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn damaged_typed_text_is_read_or_refused_without_a_panic(
        texts in prop::collection::vec(crate::damaged("$let_tf(![X: s]: g(X) = [X, $sum(n, 1)], $let([a: s, h: s > s], [a := c, h(Y) := Y], g(h(a)) = [c, 2]))"), 16),
    ) {
        for formula in texts {
            if let Err(error) = check("tff", &String::from_utf8_lossy(&formula)) {
                prop_assert!(error.line.is_some());
            }
        }
    }

    #[test]
    fn what_earlier_problems_leave_behind_changes_nothing(
        shared in prop::sample::subsequence(&UNITS[..], 0..4),
        problems in prop::collection::vec(prop::sample::subsequence(&UNITS[..], 0..4), 12),
        skips: bool,
    ) {
        let folder = folder(&[("shared.ax", &(shared.concat() + &"fof(z,axiom,z).".repeat(40)))]);
        let new = || {
            let mut theory = Theory::new();
            if skips {
                theory.skip_ill_typed_premises();
            }
            theory
        };
        let mut theory = new();
        for (index, units) in problems.iter().enumerate() {
            let path = folder.path().join(format!("{index}.p"));
            std::fs::write(&path, format!("include('shared.ax'). {}", units.concat())).unwrap();
            let read = |theory: &mut Theory| theory.load_problem(&path).map(|it| printed(theory, it));
            prop_assert_eq!(read(&mut theory), read(&mut new()));
        }
    }
}
