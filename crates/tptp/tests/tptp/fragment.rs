//! The first-order fragment of the richer logics.

use premisa_tptp::{Fragment, Theory};

#[test]
fn only_first_order_formulas_are_in_the_fragment() {
    let declarations = "thf(t,type,s: $tType). thf(t,type,c: s). thf(t,type,f: s > s > s). thf(t,type,q: $o).
        thf(t,type,p: s > $o). thf(t,type,n: s > $int). thf(t,type,r: $real). thf(t,type,o: $o > $o).
        thf(t,type,id: !>[T: $tType]: (T > T)).";
    let inside =
        ["![X: s]: ((p @ (f @ X @ c)) => q)", "c != f(c,c)", "$less @ -1 @ ($sum @ (n @ c) @ 2)"];
    let outside = [
        "f = f",
        "(f @ c) = (f @ c)",
        "q = q",
        "(p @ c) = (p @ c)",
        "![P: $o]: P",
        "![P: s > $o]: (P @ c)",
        "![T: $tType, X: T]: (X = X)",
        "(^[X: s]: (p @ X)) @ c",
        "(~) @ q",
        "o @ q",
        "r = r",
        "(id @ s @ c) = c",
        "(n @ c) = +1",
        "($quotient_e @ 4 @ 2) = 2",
        "\"a\" = \"b\"",
    ];
    for formula in inside.iter().chain(&outside) {
        let mut theory = Theory::new();
        let text = format!("{declarations} thf(goal,conjecture,{formula}).");
        let units = theory.parse_units("p".as_ref(), text.as_bytes()).unwrap();
        let goal = theory.unit(*units.last().unwrap()).formula;
        let is_inside = Fragment::new(&theory, theory.formulas()).contains(goal);
        assert_eq!(is_inside, inside.contains(formula), "{formula}");
    }
}
