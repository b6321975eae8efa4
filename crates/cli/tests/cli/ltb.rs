//! `premisa ltb`: the competition's protocol, with real E.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::sandbox::{PREMISA, Sandbox};

const EASY: &str =
    "fof(fact, axiom, p(a)). fof(idle, axiom, r). fof(goal, conjecture, ?[X]: p(X)).";
const FALSE: &str = "fof(fact, axiom, p(a)). fof(goal, conjecture, p(b)).";
/// Peirce's law does not follow from these axioms, and no prover saturates them.
const ENDLESS: &str = "fof(one, axiom, ![X,Y]: t(i(X,i(Y,X)))).
    fof(two, axiom, ![X,Y,Z]: t(i(i(X,i(Y,Z)),i(i(X,Y),i(X,Z))))).
    fof(detach, axiom, ![X,Y]: ((t(X) & t(i(X,Y))) => t(Y))).
    fof(peirce, conjecture, t(i(i(i(a,b),a),a))).";
const UNORDERED: &str = "execution.order unordered\nlimit.time.overall.wc 100";

fn batch(keys: &str, problems: &str) -> String {
    format!(
        "% SZS start BatchConfiguration\n{keys}\n% SZS end BatchConfiguration\n\
         % SZS start BatchProblems\n{problems}\n% SZS end BatchProblems\n"
    )
}

/// The statuses of the lines about `name`.
fn statuses(log: &str, name: &str) -> String {
    let ending = format!(" for {name}");
    let status = |line| str::strip_prefix(line, "% SZS status ")?.strip_suffix(&ending);
    log.lines().filter_map(status).collect::<Vec<_>>().join(" ")
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn the_examples_get_their_lines_and_files_and_verify() {
    let sandbox = Sandbox::with(&[]);
    let (log, _) = sandbox.run("ltb problems/examples/batch new/out --provers e --out books", 0);
    assert!(log.lines().all(|line| line.starts_with("% SZS status ")), "{log}");
    for (name, status) in [
        ("grandparent", "Theorem"),
        ("right_unit", "Unsatisfiable"),
        ("not_a_theorem", "CounterSatisfiable"),
    ] {
        assert_eq!(statuses(&log, &format!("{name}.p")), format!("Started {status} Ended"));
        let file = read(&sandbox, &format!("new/out/{name}"));
        assert!(file.starts_with(&format!("% SZS status {status} for {name}.p\n")), "{file}");
    }
    assert!(
        read(&sandbox, "new/out/selection").ends_with("output end Refutation for selection.p\n")
    );
    assert_eq!(std::fs::read_dir(sandbox.path("new/out")).unwrap().count(), 5);
    sandbox.run("verify books --provers e", 0);
}

#[test]
fn any_variant_solves_its_problem_but_only_by_a_proof() {
    let sandbox = Sandbox::with(&[
        ("b/batch", &batch(UNORDERED, "Problems/a*.p a\nProblems/b*.p b\nProblems/c*.p c")),
        (
            "b/Axioms/a.ax",
            "tff(s, type, s: $tType). tff(p, type, p: s > $o). tff(all, axiom, ![X: s]: p(X)).",
        ),
        ("b/Problems/a+1.p", FALSE),
        (
            "b/Problems/a_1.p",
            "include('Axioms/a.ax'). tff(c, type, c: s). tff(goal, conjecture, p(c)).",
        ),
        ("b/Problems/b+1.p", FALSE),
        ("b/Problems/c^1.p", "thf(goal, conjecture, ![P: $o]: (P => P))."),
    ]);
    let (log, warnings) = sandbox.run("ltb b/batch out --provers e --out books", 0);
    assert_eq!(statuses(&log, "Problems/a_1.p"), "Started Theorem Ended");
    assert!(read(&sandbox, "out/a").contains("tff(c, type, c: s"));
    assert_eq!(statuses(&log, "Problems/b+1.p"), "Started GaveUp Ended");
    assert!(!sandbox.path("out/b").exists());
    assert_eq!(statuses(&log, "Problems/c^1.p"), "Started Inappropriate Ended");
    assert!(warnings.contains("reads TH0"), "{warnings}");
    sandbox.run("verify books --provers e", 0);
}

#[test]
fn ordered_batches_keep_their_order_and_go_on_after_a_timeout_or_a_bad_file() {
    let first = batch("limit.time.problem.wc 1", "endless.p 1\nbroken.p 2\nmissing.p 3");
    let second = batch("execution.order ordered\nlimit.time.overall.wc 100", "easy.p 4");
    let files = [("endless.p", ENDLESS), ("broken.p", "fof(a,"), ("easy.p", EASY)];
    let sandbox = Sandbox::with(&[&files[..], &[("batch", &(first + &second))]].concat());
    let (log, errors) = sandbox.run("ltb batch out --provers e --jobs 1", 1);
    let results = [
        ("endless", "Timeout"),
        ("broken", "InputError"),
        ("missing", "InputError"),
        ("easy", "Theorem"),
    ];
    let lines = results.iter().flat_map(|(name, status)| {
        ["Started", status, "Ended"].map(|it| format!("% SZS status {it} for {name}.p\n"))
    });
    assert_eq!(log, lines.collect::<String>());
    assert!(errors.contains("broken.p:1: "), "{errors}");
}

#[test]
fn an_unordered_problem_that_has_used_its_own_limit_is_not_taken_up_again() {
    let keys = format!("{UNORDERED}\nlimit.time.problem.wc 1");
    let sandbox = Sandbox::with(&[("batch", &batch(&keys, "endless.p 1")), ("endless.p", ENDLESS)]);
    let (log, _) = sandbox.run("ltb batch out --provers e --jobs 1", 0);
    assert_eq!(statuses(&log, "endless.p"), "Started Timeout Ended");
}

#[test]
fn goals_choose_among_the_problems() {
    let sandbox = Sandbox::with(&[("goals", "no_cycle\nselection.p\n")]);
    let (counts, _) = sandbox.run("ltb problems/examples/batch --goals goals --check", 0);
    assert_eq!(counts, "2 problems, unordered, no limit for each, 30 s overall.\n");
}

#[test]
fn an_ordered_batch_does_not_read_ahead() {
    let keys = "execution.order ordered\nlimit.time.overall.wc 100";
    let sandbox =
        Sandbox::with(&[("batch", &batch(keys, "easy.p 1\nlater.p 2")), ("easy.p", EASY)]);
    // Opening a pipe waits for its writer, which comes only after the first problem has ended.
    let script = "mkfifo later.p; \"$0\" ltb batch out --provers e | \
                  while read -r line; do echo \"$line\"; \
                  case $line in *'Ended for easy.p') cat easy.p >later.p;; esac; done";
    let output = shell(&sandbox, script).output().unwrap();
    assert_eq!(
        statuses(&String::from_utf8_lossy(&output.stdout), "later.p"),
        "Started Theorem Ended"
    );
}

#[test]
fn the_limit_holds_while_a_problem_is_being_read() {
    let sandbox = Sandbox::with(&[("batch", &batch("execution.order ordered", "stuck.p 1"))]);
    let script = "mkfifo stuck.p; STAREXEC_WALLCLOCK_LIMIT=3 timeout -s KILL 60 \"$0\" ltb batch --provers e";
    let output = shell(&sandbox, script).output().unwrap();
    assert!(output.status.success());
    assert_eq!(
        statuses(&String::from_utf8_lossy(&output.stdout), "stuck.p"),
        "Started Timeout Ended"
    );
}

#[test]
fn questions_get_answers_and_a_list_of_formulas_is_added() {
    let keys = format!("{UNORDERED}\noutput.required Answer ListOfFOF");
    let question = EASY.replace("conjecture", "question");
    let sandbox =
        Sandbox::with(&[("batch", &batch(&keys, "q.p /elsewhere/q")), ("q.p", &question)]);
    let (log, _) = sandbox.run("ltb batch out --provers e", 0);
    let (file, answer) = (read(&sandbox, "out/q"), "% SZS answers Tuple [[a]|_] for q.p\n");
    assert!(log.contains(answer) && file.contains(answer), "{log}{file}");
    assert!(file.contains("% SZS output end Refutation for q.p\n"), "{file}");
    assert!(
        file.contains("start ListOfFOF for q.p\nfof(fact, axiom, p(a)).\nfof(goal, "),
        "{file}"
    );
}

#[test]
fn training_data_is_learned_from_and_may_be_missing() {
    // Only one premise is ever given, and nothing but the training proof points to the right one.
    let decoys: String = (0..40).map(|it| format!("fof(d{it}, axiom, q(c) | r{it}).\n")).collect();
    let problem =
        format!("{decoys}fof(key, axiom, ![X,Y]: (X = Y & q(X))). fof(g, conjecture, q(c)).");
    let solution = "fof(key, axiom, k, file('x', key)). fof(t, conjecture, q(c), file('x', t)).
                    cnf(f, plain, $false, inference(r, [], [key, t])).";
    let config = "[search]\npolicy = 'ensemble'\nensemble = [{ranker = 'knn', count = 1, limit-ms = 5000}]\n\
                  time-limits-ms = [5000]";
    let with =
        |data| batch(&format!("division.category.training_data {data}\n{UNORDERED}"), "g.p g");
    let sandbox = Sandbox::with(&[
        ("trained", &with("data")),
        ("missing", &with("none.tgz")),
        ("unrelated", &with("other.deps")),
        ("data/Solutions/t.p/E.s", solution),
        ("other.deps", "x:y"),
        ("g.p", &problem),
        ("one.toml", config),
    ]);
    let run = |name| sandbox.run(&format!("ltb {name} out --provers e --config one.toml"), 0);
    let (log, warnings) = run("trained");
    assert_eq!(
        (&*statuses(&log, "g.p"), warnings.contains("warning")),
        ("Started Theorem Ended", false)
    );
    for (name, warning) in
        [("missing", "warning: training data: none.tgz"), ("unrelated", "no proof in it matches")]
    {
        let (log, warnings) = run(name);
        assert_eq!(statuses(&log, "g.p"), "Started GaveUp Ended");
        assert!(warnings.contains(warning), "{warnings}");
    }
    std::os::unix::fs::symlink("nowhere", sandbox.path("data/Axioms")).unwrap();
    sandbox.run("ltb trained --check --proofs none.deps", 1);
    assert!(sandbox.run("ltb trained --check", 0).0.contains("1 training proofs, with 1 premises"));
}

#[test]
fn a_bad_batch_is_refused_before_any_work() {
    for (problems, message) in [
        ("easy.p a\neasy.p", "batch:7: expected a problem file and an output file"),
        ("easy.p /x/a\nother.p /x/a", "batch:7: line 6 has the same output file"),
        ("easy.p ../a", "batch:6: an output must name a file"),
        ("easy.p easy.p", "batch:6: the output would replace ./easy.p"),
        ("easy.p later.p\nlater.p b", "batch:6: the output would replace ./later.p"),
        ("v*.p v+1.p", "batch:6: the output would replace ./v+1.p"),
        ("easy.p batch", "batch:6: the output would replace ./batch"),
        ("easy.p books/store.db", "batch:6: the output would replace ./books/store.db"),
        ("easy.p problems/a\nother.p same/a", "batch:7: line 6 has the same output file"),
    ] {
        let sandbox = Sandbox::with(&[
            ("batch", &batch(UNORDERED, problems)),
            ("easy.p", EASY),
            ("v+1.p", EASY),
        ]);
        std::os::unix::fs::symlink("problems", sandbox.path("same")).unwrap();
        let (log, error) = sandbox.run("ltb batch . --out books", 1);
        assert!(log.is_empty() && error.contains(message), "{log}{error}");
    }
}

/// A shell in the sandbox, in which `$0` is premisa.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.current_dir(sandbox.path("")).args(["-c", script, PREMISA]);
    shell
}

#[test]
fn whatever_stops_a_run_each_announced_proof_is_delivered() {
    let problems: String = (0..40).map(|number| format!("easy.p out{number}\n")).collect();
    let problems = problems + "endless.p last";
    let files = [("easy.p", EASY), ("endless.p", ENDLESS), ("batch", &batch(UNORDERED, &problems))];
    for (signal, after) in [("XCPU", 1), ("ALRM", 2), ("TERM", 4), ("KILL", 3)] {
        let sandbox = Sandbox::with(&files);
        let mut command = shell(&sandbox, "exec \"$0\" ltb batch out --provers e --jobs 2");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut output, mut log) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        while log.matches("Theorem").count() < after {
            assert!(output.read_line(&mut log).unwrap() > 0, "{log}");
        }
        shell(&sandbox, &format!("kill -{signal} {}", child.id())).status().unwrap();
        output.read_to_string(&mut log).unwrap();
        assert_eq!(child.wait().unwrap().success(), signal != "KILL");
        let is_whole = |number| {
            let file = std::fs::read_to_string(sandbox.path(&format!("out/out{number}")));
            file.map(|text| assert!(text.contains("SZS output end"), "{text}")).is_ok()
        };
        let (delivered, announced) =
            ((0..40).filter(|&it| is_whole(it)).count(), log.matches("Theorem").count());
        assert!(delivered >= announced, "{signal}: {delivered} files\n{log}");
        if signal != "KILL" {
            assert_eq!(log.matches("Started").count(), log.matches("Ended").count(), "{log}");
        }
    }
}

#[test]
fn a_solution_is_announced_only_once_there_is_room_for_it() {
    let sandbox = Sandbox::with(&[("batch", &batch(UNORDERED, "easy.p a")), ("easy.p", EASY)]);
    // The first draft goes to a device that is always full.
    let script =
        "mkdir out; ln -s /dev/full out/.premisa-draft-$$; exec \"$0\" ltb batch out --provers e";
    let output = shell(&sandbox, script).output().unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    assert_eq!(statuses(&log, "easy.p"), "Started Error Ended Started Theorem Ended");
    assert!(output.status.success() && read(&sandbox, "out/a").contains("SZS output end"));

    std::fs::create_dir_all(sandbox.path("blocked/a/b")).unwrap();
    let (log, error) = sandbox.run("ltb batch blocked --provers e", 1);
    assert_eq!(statuses(&log, "easy.p"), "Started Error Ended");
    assert!(error.contains("easy.p is solved, but"), "{error}");
}

#[test]
fn the_cpu_limit_holds_while_a_problem_is_read() {
    let sandbox = Sandbox::with(&[("batch", &batch(UNORDERED, "endless.p a"))]);
    let script = "mkfifo endless.p; yes 'fof(a, axiom, p).' | head -c 60000000 >endless.p &
                  \"$0\" ltb batch out --provers e --cpu 0.3";
    let output = shell(&sandbox, script).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_starexec_package_runs_a_batch_with_its_own_prover() {
    let sandbox = Sandbox::with(&[]);
    let script = format!(
        "cp \"$(command -v eprover)\" 'my prover' &&
         PREMISA='{PREMISA}' problems/../scripts/starexec-package entry.tgz 'eprover=my prover' &&
         tar xzf entry.tgz && mkdir tools && ln -s \"$(command -v dirname)\" tools &&
         PATH=$PWD/tools STAREXEC_WALLCLOCK_LIMIT=60 bin/starexec_run_default problems/examples/batch out"
    );
    let run =
        Command::new("sh").current_dir(sandbox.path("")).args(["-c", &script]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert!(read(&sandbox, "out/grandparent").starts_with("% SZS status Theorem"));
}

#[test]
fn a_check_names_the_problems_that_have_no_file() {
    let sandbox =
        Sandbox::with(&[("batch", &batch(UNORDERED, "easy.p a\ngone*.p b")), ("easy.p", EASY)]);
    assert_eq!(
        sandbox.run("ltb batch --check", 0).1,
        "warning: problems without a file (1): gone*.p\n"
    );
}

#[test]
fn absolute_outputs_of_one_name_stay_apart_and_inside_the_folder() {
    let problems = "a/x.p /far/away/a/x\nb/x.p /far/away/b/x";
    let sandbox =
        Sandbox::with(&[("batch", &batch(UNORDERED, problems)), ("a/x.p", EASY), ("b/x.p", FALSE)]);
    sandbox.run("ltb batch out --provers e", 0);
    assert!(read(&sandbox, "out/a/x").contains("Theorem"));
    assert!(read(&sandbox, "out/b/x").contains("CounterSatisfiable"));
}
