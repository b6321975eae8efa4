//! `premisa select`, and the input options that it shares with other commands.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::sandbox::{PREMISA, Sandbox};

const LIBRARY: &str = "fof(far, axiom, r(c)). fof(rule, axiom, ![X]: (p(X) => q(X))). fof(twin, axiom, ![Y]: (p(Y) => q(Y))).
    fof(fact, axiom, p(a)). fof('first goal', theorem, q(a)). fof(open, conjecture, q(a) | q(b)).
    fof(last, theorem, q(a) | r(b)).";

fn goals(output: &str) -> Vec<&str> {
    output.lines().map(|line| line.split_once(':').unwrap().0).collect()
}

#[test]
fn only_allowed_premises_are_named_and_each_formula_once() {
    let (output, _) =
        Sandbox::with(&[("l.p", LIBRARY)]).run("select --library l.p --ranker jaccard", 0);
    assert_eq!(goals(&output), ["'first goal'", "open", "last"]);
    assert!(output.starts_with("'first goal':rule fact far\n"), "{output}");
    assert!(
        output.contains("last:'first goal' ") && output.matches("open").count() == 1,
        "{output}"
    );
}

#[test]
fn a_goal_is_ranked_without_its_own_proof() {
    let sandbox = Sandbox::with(&[("l.p", LIBRARY), ("deps", "'first goal':far\n")]);
    for ranker in ["default", "knn", "bayes", "mor", "mor-allpairs", "lsa", "aprils", "sine"] {
        let select = |more| {
            sandbox
                .run(&format!("select --library l.p --only first* --ranker {ranker} {more}"), 0)
                .0
        };
        assert_eq!(select("--proofs deps"), select(""), "{ranker}");
    }
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let sandbox = Sandbox::with(&[]);
    let select = |threads| {
        let mut command = sandbox.command(
            "select --library problems/library.p --proofs problems/library.deps --top 9 --only *e --ranker harmonic(default,2*bayes)",
        );
        command.env("RAYON_NUM_THREADS", threads).unwrap().stdout
    };
    let output = select("1");
    assert!(output.len() > 1000 && output == select("3"));
}

#[test]
fn a_typed_problem_keeps_just_the_declarations_that_it_needs() {
    let typed = "tff(cat_type, type, cat: $tType). tff(dog_type, type, dog: $tType).
        tff(tom_type, type, tom: cat). tff(purrs_type, type, purrs: cat > $o). tff(barks_type, type, barks: dog > $o).
        tff(dogs, axiom, ![D: dog]: barks(D)). tff(cats, lemma, ![C: cat]: purrs(C)). tff(goal, conjecture, purrs(tom)).";
    let (output, _) = Sandbox::with(&[("t.p", typed)]).run("select t.p --top 1 --format tptp", 0);
    assert!(!output.contains("dog") && output.contains("tff(cats, axiom,"), "{output}");
    let proof = assert_cmd::Command::new("eprover").arg("--auto").write_stdin(output).unwrap();
    assert!(String::from_utf8_lossy(&proof.stdout).contains("SZS status Theorem"));
}

#[test]
fn each_query_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::with(&[("l.p", LIBRARY)]);
    let mut child = Command::new(PREMISA)
        .args(["select", "--stdin", "--top=1", "--ranker=jaccard", "--library"])
        .arg(sandbox.path("l.p"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (query, answer) in [
        ("fof(own, axiom, s(d)). fof(one, conjecture, s(d) | t).", "one:own"),
        ("fof(bad, conjecture, p(a) &).", "% SZS status InputError for stdin"),
        ("fof(open, conjecture, (.\n", "% SZS status InputError for stdin"),
        ("\r\nfof(two, conjecture, s(d) & r(c)).", "two:far"),
    ] {
        child.stdin.as_ref().unwrap().write_all(query.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn problem_files_are_taken_once_in_the_order_of_their_list_and_a_bad_one_stops_no_other() {
    let sandbox = Sandbox::with(&[
        ("set/a.p", "fof(x, axiom, p). fof(ga, conjecture, p | a)."),
        ("set/b b.p", "fof(x, axiom, p). fof(gb, conjecture, p | b)."),
        ("set/c.p", "fof("),
        ("set/list", "\u{feff}b b.p  \r\n\r\na.p"),
        ("names", "a\ngb\n"),
    ]);
    assert_eq!(sandbox.run("select --problems set/list", 0).0, "gb:x\nga:x\n");
    let (output, errors) = sandbox.run("select set ./set/a.p", 1);
    assert_eq!(goals(&output), ["ga", "gb"]);
    assert!(errors.contains("c.p:1"), "{errors}");
    assert_eq!(goals(&sandbox.run("select set --goals names --only a.*", 0).0), ["ga"]);
}

#[test]
fn unknown_names_are_shown_and_a_file_of_them_alone_is_an_error() {
    let sandbox = Sandbox::with(&[
        ("l.p", LIBRARY),
        ("goals", "fact\r\nlost\r\n"),
        ("lost", "lost\n"),
        ("deps", "last:fact gone\n"),
        ("foreign", "a:b\n"),
    ]);
    let (output, warnings) = sandbox.run("select --library l.p --goals goals --proofs deps", 0);
    assert_eq!(goals(&output), ["fact"]);
    assert!(
        warnings.contains("goals: unknown names (1): lost")
            && warnings.contains("deps: unknown names (1): gone")
    );
    for wrong in ["--goals lost", "--proofs foreign", "--only lost", "--only [", "--store lost"] {
        assert!(sandbox.run(&format!("select --library l.p {wrong}"), 1).1.contains("error: "));
    }
}

#[test]
fn a_store_teaches_its_proofs_and_admits_its_conjectures() {
    let library =
        "fof(hidden, axiom, ![X]: (f(X) = X)). fof(fact, axiom, p(a)). fof(far, axiom, z).
        fof(first, conjecture, p(f(a))). fof(second, conjecture, p(f(a)) & w).";
    let sandbox = Sandbox::with(&[("l.p", library)]);
    let select =
        |more| sandbox.run(&format!("select --library l.p --only second --ranker knn {more}"), 0).0;
    assert!(!select("").contains("first"));
    sandbox.run("prove --library l.p --only first --provers e --cpu 30 --jobs 1 --out run", 0);
    let learned = select("--store run/store.db");
    assert!(learned.contains("first") && learned.ends_with(" far\n"), "{learned}");
}
