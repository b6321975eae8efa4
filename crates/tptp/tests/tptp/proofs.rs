//! Known proofs: each form that they come in, and how their names are bound.

use std::path::Path;

use flate2::{Compression, write::GzEncoder};
use premisa_tptp::{
    KnownProof, NamedProof, NamedProofs, Naming, Theory, read_names, read_proofs, read_training,
    write_proof_line,
};
use proptest::prelude::*;

use crate::folder;

const SOLUTION: &str = "% Result : Theorem
fof(f1,axiom,(
    p('a). b') ),
    file('/gone/x.p','first one')).
fof(second, lemma, q). /* fof(commented, axiom, q).
fof(out, axiom, q). */
fof(f2, axiom, r, file('x.p', unknown)). fof(f3, conjecture, ![X]: g(X), file('x.p', goal)).
fof(f4, plain, d <=> q, introduced(definition, [])).
cnf(f5, axiom, q, inference(split, [], [second])).
cnf(f6, negated_conjecture, $false, inference(resolution, [], [f1, f3, f5])).
";
const SOLVED: &str = "goal:'first one' second f2\n";

fn lines(proofs: &NamedProofs) -> String {
    let mut text = String::new();
    proofs.named().iter().for_each(|it| write_proof_line(&mut text, &it.goal, &it.premises, None));
    text
}

fn read(text: &str) -> Result<NamedProofs, premisa_tptp::Error> {
    read_proofs(&folder(&[("proofs", text)]).path().join("proofs"))
}

fn archive(path: &Path, files: &[(&str, &str)]) {
    let gzip = GzEncoder::new(std::fs::File::create(path).unwrap(), Compression::fast());
    let mut tar = tar::Builder::new(gzip);
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
}

fn shown(theory: &Theory, proofs: Vec<KnownProof>) -> Vec<String> {
    let show = |proof: KnownProof| {
        let mut text = String::new();
        for formula in [proof.goal].into_iter().chain(proof.premises) {
            theory.write_formula(&mut text, formula, Naming::User);
            text.push(' ');
        }
        text.trim_end().to_owned()
    };
    proofs.into_iter().map(show).collect()
}

fn load(theory: &mut Theory, name: &str, text: &str) {
    theory.load_problem(&folder(&[(name, text)]).path().join(name)).unwrap();
}

#[test]
fn lines_are_read_as_people_save_them() {
    let text = "\u{feff}% notes\r\na : b  'c d' b \r\n\r\nthm.x|split|0:==>_HL_0\r\nbare:\r\n\
                proved_by('it\\'s', ['it\\'s', x, 'y,]']).";
    assert_eq!(
        lines(&read(text).unwrap()),
        "a:b 'c d'\nthm.x|split|0:==>_HL_0\nbare:\nit's:x y,]\n"
    );
    for wrong in ["a b", "a:'b", "proved_by(a,[b", "proved_by(a,[b]). more", ":b", "a\0:\0b\0"] {
        assert_eq!(read(&format!("a:b\n{wrong}")).err().unwrap().line, Some(2), "{wrong}");
    }
    let folder = folder(&[("goals", "\u{feff}a \r\n\r\n'b\\' c'\r\nmy file.p")]);
    assert_eq!(read_names(&folder.path().join("goals")).unwrap(), ["a", "b' c", "my file.p"]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn damaged_proofs_are_read_or_refused_without_a_panic(
        text in prop_oneof![crate::damaged(SOLUTION), crate::damaged("a:'b\\'' é\nproved_by(a,[a,'c d']).")]
    ) {
        let folder = folder(&[("Problems/x.p", ""), ("x.deps", "")]);
        for name in ["Problems/x.p", "x.deps"] {
            std::fs::write(folder.path().join(name), &text).unwrap();
        }
        let (mut proofs, errors) = read_training(folder.path(), || false);
        prop_assert!(errors.iter().all(|error| error.line.is_some()));
        let mut theory = Theory::new();
        load(&mut theory, "y.p", "fof('first one',axiom,p). fof(second,axiom,q). fof(f2,axiom,r).");
        prop_assert!(proofs.bind_with_statements(&mut theory).len() <= proofs.named().len());
    }

    #[test]
    fn written_lines_read_back(names in prop::collection::vec(
        prop::collection::vec(prop::sample::select(
            &["a", " ", "'", "\\", ":", "%", "#", "é", "\u{a0}", "fof(", "proved_by(", "/*", "`", "SZS status "][..]
        ), 1..4).prop_map(|parts| parts.concat()), 1..5)
    ) {
        let proof = NamedProof::new(names[0].clone(), names);
        let text = lines(&NamedProofs::new(vec![proof.clone()]));
        prop_assert_eq!(read(&text).unwrap().named().to_vec(), [proof]);
    }
}

#[test]
fn solutions_give_their_leaves() {
    assert_eq!(lines(&read(SOLUTION).unwrap()), SOLVED);
    let block = |form| format!("# SZS output start {form}\n{SOLUTION}# SZS output end {form}\n");
    let cut_off = format!("# SZS output start Proof\n{SOLUTION}");
    let log = [block("CNFRefutation"), block("Saturation"), cut_off, block("Proof for x")];
    assert_eq!(lines(&read(&log.join("it's noise\n")).unwrap()), SOLVED.repeat(2));
    assert_eq!(lines(&read(&(block("Proof") + &block("ListOfFOF"))).unwrap()), SOLVED);
    assert_eq!(lines(&read("% SZS status Timeout for x\nGave up").unwrap()), "");
}

#[test]
fn folders_and_archives_give_their_solutions_and_not_their_full_problems() {
    let files = [
        ("Problems/x.p", "fof(all, axiom, p).\nfof(goal,\n conjecture, g)."),
        ("README", "Some notes."),
        ("Solutions/x.p/E.s", SOLUTION),
    ];
    let folder = folder(&files);
    assert_eq!(lines(&read_proofs(folder.path()).unwrap()), SOLVED);
    let path = folder.path().join("data.tgz");
    archive(&path, &files);
    assert_eq!(lines(&read_proofs(&path).unwrap()), SOLVED);

    let mut plain = flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap());
    let tar = folder.path().join("data.tar");
    std::io::copy(&mut plain, &mut std::fs::File::create(&tar).unwrap()).unwrap();
    assert_eq!(lines(&read_proofs(&tar).unwrap()), SOLVED);

    let (late, errors) = read_training(&path, || true);
    assert!(late.named().is_empty() && errors[0].message.contains("no time"));
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert!(read_proofs(&path).is_err());
}

#[test]
fn training_data_that_stalls_keeps_the_files_before_the_stall() {
    let folder = folder(&[]);
    let (pipe, mut archive) = (folder.path().join("data.tar"), tar::Builder::new(Vec::new()));
    for (name, text) in [("x.s", SOLUTION.to_owned()), ("y.s", " ".repeat(9000))] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut writer = std::fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let bytes = archive.into_inner().unwrap();
    std::io::Write::write_all(&mut writer, &bytes[..bytes.len() - 5000]).unwrap();
    let start = std::time::Instant::now();
    let (proofs, errors) = read_training(&pipe, || start.elapsed().as_secs() >= 1);
    assert_eq!(lines(&proofs), SOLVED);
    assert!(errors[0].message.contains("no time"));
}

#[test]
fn an_archive_past_the_limit_is_refused_unread() {
    let folder = folder(&[]);
    let path = folder.path().join("huge.tgz");
    let mut header = tar::Header::new_gnu();
    header.set_size(1 << 40);
    let gzip = GzEncoder::new(std::fs::File::create(&path).unwrap(), Compression::fast());
    tar::Builder::new(gzip).append_data(&mut header, "x.s", &[][..]).unwrap();
    assert!(read_proofs(&path).err().unwrap().message.contains("at most"));
}

#[test]
fn pruned_problems_with_one_goal_name_are_told_apart_by_their_files() {
    let folder = folder(&[
        ("p_1.p", "include('a.ax'). fof(goal, conjecture, g1)."),
        ("p_2.p", "fof(b, axiom, b). fof(goal, conjecture, g2)."),
        ("a.ax", "fof(a, axiom, a)."),
    ]);
    let mut proofs = read_proofs(folder.path()).unwrap();
    let mut theory = Theory::new();
    for (name, goal) in [("p_2.p", "g2"), ("p_3.p", "g3"), ("p_1.p", "g1")] {
        load(
            &mut theory,
            name,
            &format!("fof(a,axiom,a). fof(b,axiom,b). fof(goal,conjecture,{goal})."),
        );
    }
    assert_eq!(shown(&theory, proofs.bind(&theory)), ["g1 a", "g2 b"]);
}

#[test]
fn proofs_are_bound_once_as_their_formulas_arrive() {
    let mut proofs = read("t:a late\nu:a t lost\nv:lost\nabsent:a").unwrap();
    let mut theory = Theory::new();
    load(&mut theory, "1.p", "fof(a,axiom,a). fof(t,axiom,t). fof(u,axiom,u).");
    assert_eq!(proofs.bind(&theory), []);
    assert_eq!(proofs.unknown_names(), ["late", "lost", "v", "absent"]);
    load(&mut theory, "2.p", "fof(late,conjecture,late).");
    assert_eq!(shown(&theory, proofs.bind(&theory)), ["t a late"]);
    load(&mut theory, "3.p", "fof(a,axiom,a). fof(t,axiom,t). fof(u,conjecture,u).");
    load(&mut theory, "4.p", "fof(v,conjecture,v).");
    assert_eq!(shown(&theory, proofs.bind(&theory)), ["u a t"], "never an empty set by accident");
    assert_eq!(proofs.bind(&theory), []);
}

#[test]
fn the_goals_own_problem_decides_between_meanings() {
    let mut proofs = read("t:a\nlemma:a").unwrap();
    let mut theory = Theory::new();
    load(&mut theory, "other.p", "fof(a,axiom,a0).");
    load(&mut theory, "t+1.p", "fof(a,axiom,a1). fof(lemma,axiom,l1). fof(t,conjecture,t1).");
    load(&mut theory, "t_1.p", "tff(a,axiom,a2). tff(lemma,axiom,l2). tff(t,conjecture,t2).");
    assert_eq!(shown(&theory, proofs.bind(&theory)), ["t1 a1", "t2 a2", "l1 a1", "l2 a2"]);
}

#[test]
fn a_missing_goal_is_stated_by_its_problem_or_else_its_solution() {
    let problem = ("Problems/x.p", "% A conjecture\nfof(goal, conjecture, h).");
    for (files, expected) in [
        (&[("Solutions/x.s", SOLUTION)][..], "![X0]: g(X0) p q r"),
        (&[("Solutions/x.s", SOLUTION), problem], "h p q r"),
    ] {
        let (mut proofs, _) = read_training(folder(files).path(), || false);
        let mut theory = Theory::new();
        assert_eq!(proofs.bind_with_statements(&mut theory), []);
        load(&mut theory, "y.p", "fof('first one',axiom,p). fof(second,axiom,q). fof(f2,axiom,r).");
        let bound = proofs.bind_with_statements(&mut theory);
        assert_eq!(shown(&theory, bound), [expected]);
    }
}
