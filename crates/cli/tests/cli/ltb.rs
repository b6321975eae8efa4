//! `premisa ltb`: the competition's protocol, with real E.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::sandbox::{PREMISA, Sandbox};

const EASY: &str =
    "fof(fact, axiom, p(a)). fof(idle, axiom, r). fof(goal, conjecture, ?[X]: p(X)).";
const FALSE: &str = "fof(fact, axiom, p(a)). fof(goal, conjecture, p(b)).";
/// Peirce's law does not follow from these axioms, and no prover saturates them.
const ENDLESS: &str = "fof(one, axiom, ![X,Y]: t(i(X,i(Y,X)))).
    fof(two, axiom, ![X,Y,Z]: t(i(i(X,i(Y,Z)),i(i(X,Y),i(X,Z))))).
    fof(detach, axiom, ![X,Y]: ((t(X) & t(i(X,Y))) => t(Y))).
    fof(peirce, conjecture, t(i(i(i(a,b),a),a))).";
const UNORDERED: &str = "execution.order unordered\nlimit.time.overall.wc 3600";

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

/// A sandbox with the example problems in `examples/`, whose batch has time enough for any machine.
fn examples() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let script =
        "cp -r problems/examples . && sed -i 's/overall.wc 30/overall.wc 3600/' examples/batch";
    assert!(shell(&sandbox, script).status().unwrap().success());
    sandbox
}

/// What `run` prints with the shortest limit, in seconds, within which this machine starts the problem `name`.
fn once_started(name: &str, run: impl Fn(u32) -> String) -> String {
    let mut logs = [1, 4, 16, 64, 256].into_iter().map(run);
    logs.find(|log| !statuses(log, name).is_empty()).expect("the problem is never started")
}

#[test]
fn the_examples_get_their_lines_and_files_and_verify() {
    let sandbox = examples();
    let (log, _) = sandbox.run("ltb examples/batch new/out --provers e --out kept", 0);
    assert!(log.lines().all(|line| line.starts_with("% SZS status ")), "{log}");
    for (name, status) in [
        ("grandparent", "Theorem"),
        ("right_unit", "Unsatisfiable"),
        ("not_a_theorem", "CounterSatisfiable"),
    ] {
        assert_eq!(statuses(&log, &format!("{name}.p")), format!("Started {status} Ended"));
        let file = sandbox.read(&format!("new/out/{name}"));
        assert!(file.starts_with(&format!("% SZS status {status} for {name}.p\n")), "{file}");
    }
    assert!(sandbox.read("new/out/selection").ends_with("output end Refutation for selection.p\n"));
    assert_eq!(std::fs::read_dir(sandbox.path("new/out")).unwrap().count(), 5);
    sandbox.verify("kept");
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
    let (log, warnings) = sandbox.run("ltb b/batch out --provers e --out kept", 0);
    assert_eq!(statuses(&log, "Problems/a_1.p"), "Started Theorem Ended");
    assert!(sandbox.read("out/a").contains("tff(c, type, c: s"));
    assert_eq!(statuses(&log, "Problems/b+1.p"), "Started GaveUp Ended");
    assert!(!sandbox.path("out/b").exists());
    assert_eq!(statuses(&log, "Problems/c^1.p"), "Started Inappropriate Ended");
    assert!(warnings.contains("reads TH0"), "{warnings}");
    sandbox.verify("kept");
}

#[test]
fn ordered_batches_keep_their_order_and_go_on_after_a_timeout_or_a_bad_file() {
    let second = batch("limit.time.problem.wc 3600", "broken.p 2\nmissing.p 3\neasy.p 4");
    let log = once_started("endless.p", |limit| {
        let text = batch(&format!("limit.time.problem.wc {limit}"), "endless.p 1") + &second;
        let files =
            [("endless.p", ENDLESS), ("broken.p", "fof(a,"), ("easy.p", EASY), ("batch", &text)];
        let (log, errors) = Sandbox::with(&files).run("ltb batch out --provers e --jobs 1", 1);
        assert!(errors.contains("broken.p:1: "), "{errors}");
        log
    });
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
}

#[test]
fn an_unordered_problem_that_has_used_its_own_limit_is_not_taken_up_again() {
    let log = once_started("endless.p", |limit| {
        let text = batch(&format!("{UNORDERED}\nlimit.time.problem.wc {limit}"), "endless.p 1");
        let sandbox = Sandbox::with(&[("batch", &text), ("endless.p", ENDLESS)]);
        sandbox.run("ltb batch out --provers e --jobs 1", 0).0
    });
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
    let keys = "execution.order ordered\nlimit.time.overall.wc 3600";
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
    shell(&sandbox, "mkfifo stuck.p").status().unwrap();
    let log = once_started("stuck.p", |limit| {
        let mut command = sandbox.command("ltb batch --provers e");
        command
            .env("STAREXEC_WALLCLOCK_LIMIT", limit.to_string())
            .timeout(Duration::from_secs(600));
        String::from_utf8_lossy(&command.assert().success().get_output().stdout).into()
    });
    assert_eq!(statuses(&log, "stuck.p"), "Started Timeout Ended");
}

#[test]
fn an_existential_conjecture_gets_an_answer_only_if_the_batch_asks_for_one() {
    let universal = "fof(all, axiom, ![X]: p(X)). fof(goal, conjecture, ![X]: p(f(X))).";
    for (key, is_wanted) in
        [("required Proof Answer", true), ("desired Answer", true), ("required Proof", false)]
    {
        let text = batch(&format!("{UNORDERED}\noutput.{key}"), "some.p some\nall.p all");
        let sandbox = Sandbox::with(&[("batch", &text), ("some.p", EASY), ("all.p", universal)]);
        let (log, _) = sandbox.run("ltb batch out --provers e --out kept", 0);
        let answer = "% SZS answers Tuple [[a]|_] for some.p\n";
        assert_eq!(
            [log.contains(answer), sandbox.read("out/some").contains(answer)],
            [is_wanted; 2]
        );
        assert_eq!(statuses(&log, "all.p"), "Started Theorem Ended");
        assert!(!sandbox.read("out/all").contains("answers"));
        sandbox.verify("kept");
    }
}

#[test]
fn questions_get_answers_and_a_list_of_formulas_is_added() {
    let keys = format!("{UNORDERED}\noutput.required Answer ListOfFOF");
    let question = EASY.replace("conjecture", "question");
    let sandbox =
        Sandbox::with(&[("batch", &batch(&keys, "q.p /elsewhere/q")), ("q.p", &question)]);
    let (log, _) = sandbox.run("ltb batch out --provers e", 0);
    let (file, answer) = (sandbox.read("out/q"), "% SZS answers Tuple [[a]|_] for q.p\n");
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
    let config = "[search]\npolicy = 'ensemble'\nensemble = [{ranker = 'knn', count = 1, limit-ms = 60000}]\n\
                  time-limits-ms = [60000]";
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
        ("easy.p kept/store.db", "batch:6: the output would replace ./kept/store.db"),
        ("easy.p problems/a\nother.p same/a", "batch:7: line 6 has the same output file"),
    ] {
        let sandbox = Sandbox::with(&[
            ("batch", &batch(UNORDERED, problems)),
            ("easy.p", EASY),
            ("v+1.p", EASY),
        ]);
        std::os::unix::fs::symlink("problems", sandbox.path("same")).unwrap();
        let (log, error) = sandbox.run("ltb batch . --out kept", 1);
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
    assert!(output.status.success() && sandbox.read("out/a").contains("SZS output end"));

    std::fs::create_dir_all(sandbox.path("blocked/a/b")).unwrap();
    let (log, error) = sandbox.run("ltb batch blocked --provers e", 1);
    assert_eq!(statuses(&log, "easy.p"), "Started Error Ended");
    assert!(error.contains("easy.p is solved, but"), "{error}");
}

#[test]
fn the_cpu_limit_holds_while_a_problem_is_read() {
    let sandbox = Sandbox::with(&[("batch", &batch(UNORDERED, "endless.p a"))]);
    // The file never ends, and each small piece of it costs premisa a system call.
    let script = "mkfifo endless.p; sh -c 'while echo; do :; done >endless.p' >&- 2>&- &
                  \"$0\" ltb batch out --provers e --cpu 0.3; status=$?; kill $! 2>&-; exit $status";
    let output = shell(&sandbox, script).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_starexec_package_runs_a_batch_with_its_own_prover() {
    let sandbox = examples();
    let script = format!(
        "cp \"$(command -v eprover)\" 'my prover' &&
         PREMISA='{PREMISA}' problems/../scripts/starexec-package entry.tgz 'eprover=my prover' &&
         tar xzf entry.tgz && mkdir tools && ln -s \"$(command -v dirname)\" tools &&
         PATH=$PWD/tools STAREXEC_WALLCLOCK_LIMIT=3600 bin/starexec_run_default examples/batch out"
    );
    let run =
        Command::new("sh").current_dir(sandbox.path("")).args(["-c", &script]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert!(sandbox.read("out/grandparent").starts_with("% SZS status Theorem"));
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
    assert!(sandbox.read("out/a/x").contains("Theorem"));
    assert!(sandbox.read("out/b/x").contains("CounterSatisfiable"));
}
