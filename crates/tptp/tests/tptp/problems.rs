//! Includes, libraries, and which premises a problem may use.

use premisa_tptp::{ProblemId, Theory, UnitId};

use crate::folder;

fn names(theory: &Theory, units: impl IntoIterator<Item = UnitId>) -> String {
    units.into_iter().map(|unit| theory.name(unit)).collect::<Vec<_>>().join(" ")
}

fn premises(theory: &Theory, problem: ProblemId) -> String {
    names(theory, theory.premises(problem))
}

#[test]
fn includes_are_found_beside_their_includer_and_selections_filter_nested_ones() {
    let folder = folder(&[
        (
            "top.p",
            "fof(first,axiom,a). include('sub/middle.ax', [m, 'deep two']). fof(goal,conjecture,g).",
        ),
        ("twice.p", "include('sub/middle.ax', *). include('sub/deep.ax')."),
        ("sub/middle.ax", "include('deep.ax'). fof(m,axiom,m). fof(dropped,axiom,d)."),
        ("sub/deep.ax", "fof(1,axiom,d1). fof('deep two',axiom,d2)."),
    ]);
    let mut theory = Theory::new();
    let top = theory.load_problem(&folder.path().join("top.p")).unwrap();
    let twice = theory.load_problem(&folder.path().join("twice.p")).unwrap();
    assert_eq!(premises(&theory, top), "first deep two m");
    assert_eq!(premises(&theory, twice), "1 deep two m dropped");
    assert_eq!(theory.units().len(), 6, "each file is read once");
}

#[test]
fn bad_includes_are_shown_with_their_line() {
    let folder = folder(&[
        ("missing.p", "\ninclude('nowhere.ax')."),
        ("cycle.p", "include('back.ax')."),
        ("back.ax", "\ninclude('./cycle.p')."),
        ("absent.p", "\ninclude('two.ax', [b])."),
        ("ambiguous.p", "\ninclude('two.ax', [a])."),
        ("two.ax", "fof(a,axiom,p). fof(a,axiom,q)."),
    ]);
    for (file, place, cause) in [
        ("missing.p", "missing.p:2", "nowhere.ax"),
        ("cycle.p", "back.ax:2", "include cycle"),
        ("absent.p", "absent.p:2", "no formula named `b`"),
        ("ambiguous.p", "ambiguous.p:2", "different formulas named `a`"),
    ] {
        let message =
            Theory::new().load_problem(&folder.path().join(file)).unwrap_err().to_string();
        assert!(
            message.contains(place) && message.contains(cause) && message.contains("| include("),
            "{message}"
        );
    }
}

#[test]
fn two_arities_clash_only_within_one_problem() {
    let folder = folder(&[
        ("one.p", "fof(a,axiom,p(c))."),
        ("two.p", "fof(b,axiom,p(c,c))."),
        ("both.p", "include('one.p'). include('two.p')."),
    ]);
    let mut theory = Theory::new();
    let loads = ["one.p", "two.p", "both.p", "one.p"]
        .map(|file| theory.load_problem(&folder.path().join(file)).is_ok());
    assert_eq!(loads, [true, true, false, true]);
}

#[test]
fn a_library_goal_sees_what_precedes_it_and_conjectures_only_once_proved() {
    let text = "fof(ax,axiom,a). fof(open,conjecture,b). fof(thm,theorem,c). fof(picked,axiom,d). fof(late,axiom,e).";
    let folder = folder(&[("library.p", text), ("negated.p", "cnf(n,negated_conjecture,p).")]);
    let mut theory = Theory::new();
    let problems =
        theory.load_library(&folder.path().join("library.p"), |name| name == "picked").unwrap();
    let all = |theory: &Theory| {
        problems.iter().map(|&problem| premises(theory, problem)).collect::<Vec<_>>()
    };
    assert_eq!(all(&theory), ["ax", "ax", "ax thm"]);
    assert!(theory.admit(problems[0]) && !theory.admit(problems[1]));
    assert_eq!(all(&theory), ["ax", "ax open", "ax open thm"]);

    let query = theory
        .load_query("query".as_ref(), b"fof(local,hypothesis,h). fof(new,conjecture,n).")
        .unwrap();
    assert_eq!(premises(&theory, query), "ax open thm picked late local");
    assert_eq!(names(&theory, theory.goals(query).to_vec()), "new");
    assert!(Theory::new().load_library(&folder.path().join("negated.p"), |_| false).is_err());
}

#[test]
fn order_among_problem_files_follows_their_contents() {
    let folder = folder(&[
        ("a.p", "fof(second,axiom,s). fof(third,conjecture,t)."),
        ("b.p", "fof(x,axiom,x). fof(y,axiom,y). fof(first,axiom,f). fof(second,conjecture,s)."),
        ("c.p", "fof(x,axiom,x). fof(y,axiom,y). fof(first,conjecture,f)."),
    ]);
    let mut theory = Theory::new();
    let [third, second, first] =
        ["a.p", "b.p", "c.p"].map(|file| theory.load_problem(&folder.path().join(file)).unwrap());
    assert_eq!(theory.problem_order(), [first, second, third]);
    let symbols =
        theory.library_order().into_iter().flat_map(|formula| theory.term(formula).symbols());
    assert_eq!(
        symbols.map(|symbol| theory.symbols().spelling(symbol)).collect::<String>(),
        "xyfst"
    );
}

#[test]
fn a_slice_needs_only_the_declarations_behind_its_symbols() {
    let text = "tff(s,type,s: $tType). tff(t,type,t: $tType). tff(p,type,p: s > $o). tff(q,type,q: t > $o).
                tff(c,type,c: s). tff(again,type,c: s). tff(goal,conjecture,p(c)).";
    let mut theory = Theory::new();
    let problem = theory.load_query("typed.p".as_ref(), text.as_bytes()).unwrap();
    let goal = theory.unit(theory.goals(problem)[0]).formula;
    assert_eq!(names(&theory, theory.declarations(problem, [goal])), "s p c");
}

#[test]
fn all_selects_every_formula_of_an_include() {
    let folder =
        folder(&[("a.p", "include('a.ax', all)."), ("a.ax", "fof(a,axiom,p). fof(all,axiom,q).")]);
    let mut theory = Theory::new();
    let problem = theory.load_problem(&folder.path().join("a.p")).unwrap();
    assert_eq!(premises(&theory, problem), "a all");
}

#[test]
fn a_link_finds_its_includes_in_its_own_folder() {
    let folder = folder(&[
        ("real/th.ax", "include('ax.ax'). include('common.ax')."),
        ("real/common.ax", "fof(common,axiom,c)."),
        ("real/p.p", "include('th.ax'). fof(goal,conjecture,a)."),
        ("A/ax.ax", "fof(of_a,axiom,a)."),
        ("B/ax.ax", "fof(of_b,axiom,b)."),
    ]);
    let mut theory = Theory::new();
    let [a, b] = ["A", "B"].map(|home| {
        let (real, home) = (folder.path().join("real"), folder.path().join(home));
        for file in ["th.ax", "common.ax", "p.p"] {
            std::os::unix::fs::symlink(real.join(file), home.join(file)).unwrap();
        }
        theory.load_problem(&home.join("p.p")).unwrap()
    });
    assert_eq!([premises(&theory, a), premises(&theory, b)], ["of_a common", "of_b common"]);
    assert_eq!(theory.premises(a).last(), theory.premises(b).last(), "`common.ax` is read once");
    assert_eq!(theory.path(theory.goals(b)[0]), folder.path().join("B/p.p"));
    let identity = |path| premisa_tptp::file_identity(&folder.path().join(path));
    assert!(identity("A/p.p") != identity("B/p.p") && identity("A/p.p") == identity("B/../A/p.p"));
}

#[test]
fn a_problem_says_what_is_left_out_of_it() {
    for (unit, omitted) in [
        ("fof(u,fi_domain,![X]: X = a).", Some("`u` is left out")),
        ("fof(u,fi_functors,a = b).", Some("`u` is left out")),
        ("fof(u,fi_predicates,p).", Some("`u` is left out")),
        ("fof(u,interpretation-domains,p).", Some("`u` is left out")),
        ("tff(u,type-datatype,t: $tType).", Some("`u` has the sub-role `datatype`")),
        ("fof(u,axiom-local,p).", Some("`u` has the sub-role `local`")),
        ("fof(u,conjecture-global,p).", Some("`u` has the sub-role `global`")),
        ("tff(u,type,s << t).", Some("`u` declares a subtype")),
        ("fof(u,assumption,p). fof(v,plain,q). tff(t,type,t: $tType).", None),
    ] {
        let text = format!("fof(early,theorem,e).\n{unit}\nfof(late,theorem,l).");
        let folder = folder(&[("a.p", &text)]);
        let (mut theory, path) = (Theory::new(), folder.path().join("a.p"));
        let file = theory.load_problem(&path).unwrap();
        let goals = theory.load_library(&path, |_| false).unwrap();
        let query = theory.load_query("query".as_ref(), b"fof(q,conjecture,q).").unwrap();
        assert_eq!(theory.omission(goals[0]), None);
        for problem in [file, goals[1], query] {
            let found = theory.omission(problem).map(|it| it.to_string());
            assert_eq!(found.is_some(), omitted.is_some(), "{unit}");
            assert!(
                found
                    .zip(omitted)
                    .is_none_or(|(it, cause)| it.contains(&format!("a.p:2: {cause}")))
            );
        }
    }
    for unit in ["tpi(u,execute,'ls').", "tff(u,logic,$modal == []).", "fof(u,unknown,p)."] {
        assert!(Theory::new().load_query("a.p".as_ref(), unit.as_bytes()).is_err(), "{unit}");
    }
}

#[test]
fn only_a_problem_s_own_hypotheses_and_file_are_its_own() {
    let folder = folder(&[("one.p", "fof(h,hypothesis,p). fof(t,conjecture,q).")]);
    let (mut theory, path) = (Theory::new(), folder.path().join("one.p"));
    let file = theory.load_problem(&path).unwrap();
    let goal = theory.load_library(&path, |_| false).unwrap()[0];
    let query =
        theory.load_query("q".as_ref(), b"fof(k,hypothesis,r). fof(g,conjecture,q).").unwrap();
    let all = [file, goal, query];
    assert_eq!(all.map(|it| names(&theory, theory.own_hypotheses(it))), ["h", "", "k"]);
    assert_eq!(all.map(|it| theory.shared_units(it)), [0, 1, 2]);
    assert_eq!(all.map(|it| theory.short_name(it)), ["one", "t", "g"]);
    assert_eq!(all.map(|it| theory.problem_file(it)), [Some(&*path), None, None]);
    assert_eq!(all.map(|it| theory.distinguishing_name(it)), [path.to_str(), None, Some("g")]);
    assert_eq!(all.map(|it| names(&theory, theory.claim(it))), ["", "t", ""]);
    assert_eq!(Vec::from_iter(theory.library_goals()), [goal]);
    assert_eq!(names(&theory, theory.library_units()), "h t");
}
