//! `premisa serve`, as a client sees it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{PATIENT, PREMISA, Sandbox};

const LIBRARY: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).";
/// It does not follow, and its axioms have only infinite models, so no search for it ends.
const ENDLESS: &str =
    "fof(grows, axiom, ![X]: less(X, s(X))). fof(strict, axiom, ![X]: ~less(X, X)).
    fof(chain, axiom, ![X, Y, Z]: ((less(X, Y) & less(Y, Z)) => less(X, Z))).
    fof(mix, axiom, ![X, Y, Z]: ((t(i(X, Y)) & t(X)) => t(Y))).
    fof(seed, axiom, ![X, Y, Z]: t(i(i(X, Y), i(i(Y, Z), i(X, Z))))). fof(hard, conjecture, t(c)).";

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(sandbox: &Sandbox, options: &str) -> Self {
        let mut child = Command::new(PREMISA)
            .current_dir(sandbox.path(""))
            .args(format!("serve --library l.p --problem-wall 1h {options}").split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn send_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn send(&mut self, id: &str, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.send_line(&request.to_string());
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    /// The result of a request, whose response must be the next.
    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send("call", method, params);
        let mut response = self.receive();
        assert!(response["id"] == "call" && response["error"].is_null(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    fn prove(&mut self, goal: &str) -> Value {
        self.call("prove", json!({ "text": format!("fof(goal, conjecture, {goal}).") }))
    }

    /// Leaves enough behind for two renewals under `--slack 1`.
    fn litter(&mut self) {
        for number in 0..6 {
            let text = format!("fof(litter, conjecture, {}{number}).", "x".repeat(40_000));
            self.call("select", json!({ "text": text }));
        }
    }

    fn close(mut self) {
        drop(self.child.stdin.take());
        assert!(self.lines.next().is_none());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn sorted(names: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(names.as_array().unwrap().iter().filter_map(Value::as_str));
    names.sort_unstable();
    names
}

#[test]
fn each_verdict_follows_the_library_as_it_grows_and_shrinks_also_across_renewals() {
    let sandbox = Sandbox::with(&[("l.p", LIBRARY)]);
    for between in [|_: &mut Client| {}, Client::litter] {
        let mut client = Client::start(&sandbox, &format!("{PATIENT} --slack 1"));
        assert_eq!(client.prove("q(b)")["status"], "CounterSatisfiable");
        let added = client.call("add", json!({ "text": "fof('new fact', axiom, p(b))." }));
        assert_eq!(added["names"], json!(["new fact"]));
        between(&mut client);
        let answer = client.prove("q(b)");
        assert_eq!((&answer["status"], &answer["checked"]), (&json!("Theorem"), &json!("steps")));
        assert_eq!(sorted(&answer["premises"]), ["new fact", "rule"]);
        assert!(answer["proof"].as_str().unwrap().contains("SZS output start Refutation"));
        client.call("retract", json!({ "names": ["new fact", "fact"] }));
        between(&mut client);
        for goal in ["q(b)", "q(a)"] {
            let answer = client.prove(goal);
            assert!(answer["status"] == "CounterSatisfiable" && answer["proof"].is_null());
        }
        let selection = client.call("select", json!({ "text": "fof(g, conjecture, q(b))." }));
        assert_eq!(selection["premises"], json!(["rule"]));
        assert!(selection["scores"][0].is_f64());
        client.close();
    }
}

#[test]
fn a_renewal_keeps_types_and_what_the_proofs_of_queries_have_taught() {
    let library = "tff(t, type, t: $tType). tff(c, type, c: t). tff(p, type, p: t > $o).
        tff(far, axiom, u). tff(link, axiom, u => v). tff(last, axiom, v => p(c)).
        tff(near, axiom, w | ~p(c)). tff(other, axiom, z).";
    let sandbox = Sandbox::with(&[("l.p", library)]);
    let mut client = Client::start(&sandbox, &format!("{PATIENT} --slack 1 --ranker knn"));
    let query = json!({ "text": "tff(g, conjecture, p(c) | y).", "top": 3 });
    assert!(!sorted(&client.call("select", query.clone())["premises"]).contains(&"far"));
    client.call("prove", json!({ "text": "tff(g, conjecture, p(c) | y | y2)." }));
    client.call("add", json!({ "text": "tff(d, type, d: t). tff(same, axiom, ![X: t]: X = d)." }));
    client.litter();
    let answer = client.call("prove", json!({ "text": "tff(g, conjecture, c = d)." }));
    assert_eq!(answer["premises"], json!(["same"]));
    let query = json!({ "text": query["text"], "top": 5 });
    assert!(sorted(&client.call("select", query)["premises"]).contains(&"far"));
    client.close();
}

#[test]
fn an_easy_query_passes_hard_ones_and_they_outlast_renewals_until_cancelled() {
    let sandbox =
        Sandbox::with(&[("l.p", LIBRARY), ("long.toml", "search.time-limits-ms = [3600000]")]);
    let mut client = Client::start(&sandbox, "--provers e --jobs 1 --config long.toml --slack 1");
    for id in ["first", "second"] {
        client.send(id, "prove", json!({ "text": format!("fof(own, axiom, {id}). {ENDLESS}") }));
    }
    assert_eq!(client.prove("q(a)")["status"], "Theorem");
    // It came after the hard queries, so they must never use it.
    client.call("add", json!({ "text": "fof(late, axiom, t(c))." }));
    client.litter();
    assert_eq!(client.prove("t(c)")["premises"], json!(["late"]));
    client.call("retract", json!({ "names": ["late"] }));
    assert_eq!(
        client.call("prove", json!({ "text": ENDLESS, "seconds": 0.2 }))["proof"],
        json!(null)
    );
    client.send("first", "prove", json!({ "text": ENDLESS }));
    assert_eq!(client.receive()["error"]["code"], -32600);
    for id in ["first", "second"] {
        client.send("stop", "cancel", json!({ "id": id }));
        let answer = client.receive();
        assert!(answer["id"] == id && answer["result"]["status"] == "User", "{answer}");
        assert_eq!(client.receive()["result"]["cancelled"], true);
    }
    assert_eq!(client.call("cancel", json!({ "id": "first" }))["cancelled"], false);
    client.close();
}

#[test]
fn no_answer_after_a_retraction_uses_the_formula() {
    let sandbox = Sandbox::with(&[("l.p", LIBRARY)]);
    let mut client = Client::start(&sandbox, PATIENT);
    for round in 0..12 {
        client.call("add", json!({ "text": format!("fof(brief, axiom, p(c{round})).") }));
        client.send(
            "query",
            "prove",
            json!({ "text": format!("fof(g, conjecture, q(c{round})).") }),
        );
        std::thread::sleep(std::time::Duration::from_millis(3 * round));
        client.send("retraction", "retract", json!({ "names": ["brief"] }));
        let [first, second] = [client.receive(), client.receive()];
        match first["id"] == "query" {
            true => assert_eq!(first["result"]["status"], "Theorem"),
            false => assert_eq!(second["result"]["status"], "CounterSatisfiable"),
        }
    }
    client.close();
}

#[test]
fn servers_share_a_store_and_a_conjecture_goes_with_the_premises_of_its_proof() {
    let sandbox = Sandbox::with(&[("l.p", &format!("{LIBRARY} fof(derived, conjecture, q(a))."))]);
    sandbox.run(&format!("prove --library l.p --out out {PATIENT}"), 0);
    let store = || std::fs::read(sandbox.path("out/store.db")).unwrap();
    let (before, options) = (store(), format!("{PATIENT} --store out/store.db"));
    let [mut first, mut second] = [(); 2].map(|()| Client::start(&sandbox, &options));
    let retracted = first.call("retract", json!({ "names": ["fact"] }));
    assert_eq!(retracted["names"], json!(["fact", "derived"]));
    assert_eq!(first.prove("q(a)")["status"], "CounterSatisfiable");
    assert_eq!(second.prove("q(a)")["status"], "Theorem");
    [first, second].into_iter().for_each(Client::close);
    assert!(store() == before);
}

#[test]
fn each_bad_request_gets_its_error_and_the_last_good_one_is_answered_after_the_input_ends() {
    let request = |method: &str, params: Value| {
        json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string()
    };
    let goal = "fof(g, conjecture, q(a)).";
    let cases = [
        ("{".into(), -32700, "EOF"),
        ("[".repeat(100_000), -32700, "recursion"),
        ("[]".into(), -32600, "batches"),
        (r#"{"id": 7, "method": "add"}"#.into(), -32600, "jsonrpc"),
        (request("add", json!({ "text": " ".repeat(17 << 20) })), -32600, "at most"),
        (request("proof", json!({})), -32601, "`proof`"),
        (request("prove", json!([goal])), -32602, "object"),
        (request("prove", json!({ "text": goal, "second": 1 })), -32602, "`second`"),
        (request("prove", json!({ "text": goal, "seconds": 1e300 })), -32602, "`seconds`"),
        (request("select", json!({ "text": goal, "top": -1 })), -32602, "-1"),
        (request("prove", json!({ "text": "fof(g, conjecture, q(a,a))." })), -32000, "arity"),
        (
            request("add", json!({ "text": format!("fof(no, axiom, $false). {goal}") })),
            -32000,
            "`g`",
        ),
        (request("retract", json!({ "names": ["rule", "fakt"] })), -32000, "`fact`"),
    ];
    let sandbox = Sandbox::with(&[("l.p", LIBRARY)]);
    let mut client = Client::start(&sandbox, PATIENT);
    for (line, code, word) in cases {
        client.send_line(&line);
        let error = client.receive()["error"].take();
        assert!(error["code"] == code && error["message"].to_string().contains(word), "{error}");
    }
    client
        .send_line("\r\n{\"jsonrpc\": \"2.0\", \"method\": \"cancel\", \"params\": {\"id\": 1}}\r");
    client.send_line(&request("prove", json!({ "text": goal })));
    drop(client.child.stdin.take());
    assert_eq!(sorted(&client.receive()["result"]["premises"]), ["fact", "rule"]);
    client.close();
}

#[test]
#[ignore = "needs python3"]
fn the_manuals_client_works() {
    let sandbox = Sandbox::with(&[(
        "client.py",
        crate::sandbox::python_in(include_str!("../../../../docs/server.md")),
    )]);
    let folder = std::path::Path::new(PREMISA).parent().unwrap().display();
    let output = Command::new("python3")
        .arg("client.py")
        .current_dir(sandbox.path(""))
        .env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(text.starts_with("['small_def', ") && text.contains("\nTheorem ["), "{text}");
}
