//! `premisa check`.

use crate::sandbox::Sandbox;

#[test]
fn it_counts_what_can_be_read_and_shows_what_cannot() {
    let good = "fof(a, axiom, p(c)). fof(b, axiom, p(c)). fof(g, conjecture, q).";
    let sandbox = Sandbox::with(&[("good.p", good), ("bad.p", "\nfof(a,"), ("known", "g:a")]);
    let (counts, errors) = sandbox.run("check good.p bad.p --proofs known", 1);
    let expected = "problems: 1\nunreadable problems: 1\nunits: 3\ndifferent formulas: 2\n\
                    symbols: 3\nknown proofs: 1\n";
    assert_eq!(counts, expected);
    assert!(errors.contains("bad.p:2: "), "{errors}");
}
