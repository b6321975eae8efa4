//! The report as a file, and in a real browser at the widths of a desktop and of a phone.

use std::fs;

use crate::browser::{Browser, WIDTHS};
use crate::overnight::{LIBRARY, edit};
use crate::sandbox::{PATIENT, Sandbox};

const MARKUP: &str = "</script><img src=x><!--";
const LONG: &str = "a_theorem_whose_name_is_much_too_long_for_one_line_of_the_table_on_a_phone";
const ROWS: &str = "#table tbody a";

pub fn prove(sandbox: &Sandbox, options: &str) {
    sandbox.run(&format!("prove --library lib.p --out out --jobs 1 {PATIENT} {options}"), 0);
}

/// A second night, after a lemma was deleted and an axiom changed, and with a misspelt theorem that is not tried.
pub fn second_night() -> Sandbox {
    let lemma = "fof(lemma, theorem, small(c)).";
    let more = format!(
        "fof(tiny, axiom, small(c)). {lemma} fof(guess, lemma, large(d)). fof(leaning, theorem, ?[X]: large(X)).
         fof(helper, lemma, hot(d)). fof(user, theorem, ?[X]: hot(X)). fof({LONG}, theorem, p(c) | hot(c))."
    );
    let library = format!("fof('{MARKUP}', theorem, '{MARKUP}' => '{MARKUP}').{LIBRARY}{more}");
    let sandbox = Sandbox::with(&[("lib.p", &library)]);
    prove(&sandbox, "");
    edit(&sandbox, "lib.p", "s(X,X)", "s(X,d)");
    edit(&sandbox, "lib.p", lemma, "");
    edit(&sandbox, "lib.p", "fof(helper, lemma, hot(d)).", "fof(typo, conjecture, smal(c)).");
    prove(&sandbox, "--recheck");
    sandbox
}

/// Runs the checks on a freshly loaded report at each width.
fn in_browser(sandbox: &Sandbox, checks: impl Fn(&mut Browser)) {
    let mut browser = Browser::start(sandbox);
    for width in WIDTHS {
        browser.open(&sandbox.path("out/report.html"), "", width);
        checks(&mut browser);
    }
}

#[track_caller]
fn assert_details(browser: &mut Browser, name: &str, parts: &[&str]) {
    browser.wait_for(&format!("$('#subject').textContent === {}", serde_json::json!(name)));
    assert_eq!(browser.texts("#subject"), [name]);
    let details = browser.texts("#detail").concat();
    parts.iter().for_each(|part| assert!(details.contains(part), "no {part} in {details}"));
    assert_eq!(browser.eval("$('#detail').scrollWidth <= $('#detail').clientWidth"), true);
}

/// A second night with a loss and an inconsistent set, and with markup for a name and a symbol.
fn inconsistent() -> Sandbox {
    let library = format!("fof('{MARKUP}', theorem, '{MARKUP}' => '{MARKUP}').{LIBRARY}");
    let sandbox = Sandbox::with(&[("lib.p", &library)]);
    prove(&sandbox, "");
    // With a numeral, the theorem that loses its proof stays open and is not disproved.
    edit(&sandbox, "lib.p", "s(X,X)", "s(X,1)");
    let more = format!("s(X,c)). fof('{MARKUP}!', axiom, ~p(c)). fof(last, theorem, t).");
    edit(&sandbox, "lib.p", "s(X,c)).", &more);
    prove(&sandbox, "");
    sandbox
}

#[test]
fn the_report_is_one_file_in_which_users_text_stays_text() {
    let sandbox = inconsistent();
    let page = sandbox.read("out/report.html");
    assert!(!page.contains("<img") && !page.contains("http:") && !page.contains("https:"));
    assert!(
        page.find("Contradictory premises").unwrap() < page.find("Since the last run").unwrap()
    );
    for part in ["1 lost:", "Most used premises", "by strategy"] {
        assert!(page.contains(part), "{part}");
    }
    fs::remove_file(sandbox.path("out/report.html")).unwrap();
    sandbox.run("report out", 0);
    assert!(sandbox.read("out/report.html") == page);
}

#[test]
#[ignore = "needs chromium"]
fn the_table_is_searched_sorted_and_opened() {
    in_browser(&inconsistent(), |browser| {
        assert_eq!(browser.texts(ROWS), [MARKUP, "first", "second", "the third", "last"]);
        browser.click(ROWS);
        assert_details(browser, MARKUP, &["<img src=x>"]);
        assert_eq!(browser.eval("document.images.length"), 0);
        browser.click("#close");
        browser.click("#search");
        browser.type_text("P_Q");
        assert_eq!(browser.texts(ROWS), ["first", "second"]);
        browser.click("#table th button");
        browser.click("#table th button");
        assert_eq!(browser.texts(ROWS), ["second", "first"]);
        browser.click("#table tbody tr:last-child td:nth-child(2)");
        assert_details(browser, "first", &["q(c)", "p_q", "SZS output end"]);
        browser.click("#close");
        browser.click("[data-show=lost]");
        assert_eq!(browser.texts(ROWS), ["the third"]);
        browser.click(ROWS);
        let parts = ["Best-ranked premises", "What was tried", "Premises of its last proof"];
        assert_details(browser, "the third", &parts);
    });
}

#[test]
#[ignore = "needs chromium"]
fn a_link_names_the_same_theorem_after_the_library_has_grown() {
    let sandbox = Sandbox::with(&[("lib.p", &format!("{LIBRARY} fof(first, theorem, r(c))."))]);
    prove(&sandbox, "");
    let (mut browser, page) = (Browser::start(&sandbox), sandbox.path("out/report.html"));
    browser.open(&page, "", WIDTHS[0]);
    let links =
        browser.eval("[...document.querySelectorAll('#table tbody a')].map((it) => it.hash)");
    edit(&sandbox, "lib.p", "fof(p_q", "fof(added, lemma, ?[X]: p(X)). fof(p_q");
    prove(&sandbox, "");
    for (row, name, statement) in
        [(0, "first", "q(c)"), (2, "the third", "s(X0,c)"), (3, "first", "r(c)")]
    {
        browser.open(&page, links[row].as_str().unwrap(), WIDTHS[1]);
        assert_details(&mut browser, name, &[]);
        assert!(browser.texts("#detail pre")[0].contains(statement), "{row}");
    }
    browser.open(&page, "#name=nothing", WIDTHS[1]);
    assert_details(&mut browser, "nothing", &["no problem of this name"]);
}

#[test]
#[ignore = "needs chromium"]
fn premises_and_unproved_theorems_are_explained() {
    in_browser(&second_night(), |browser| {
        browser.click("#table a[href='#name=first']");
        browser.click("#detail a[href='#name=p_q']");
        assert_details(browser, "p_q", &["p(X0) => q(X0)", "Used by 2 proofs"]);
        assert_eq!(browser.texts("#detail a"), ["first", "second"]);
        browser.back();
        browser.wait_for("$('#subject').textContent === 'first'");
        for (name, parts) in [
            ("user", ["the premise helper was deleted", "--only user --cpu 2m"]),
            ("typo", ["may be a misspelling of small", "Check the spelling"]),
            ("guess", ["No premise has the symbol large.", "Check that its premises suffice"]),
        ] {
            browser.press("Escape");
            browser.click(&format!("#table a[href='#name={name}']"));
            assert_details(browser, name, &parts);
        }
    });
}

#[test]
#[ignore = "needs chromium"]
fn the_first_screen_adds_up_and_every_name_can_be_read() {
    in_browser(&second_night(), |browser| {
        assert_eq!(browser.texts("h1"), ["5 of 9 proved"]);
        assert_eq!(browser.texts("#totals h2"), ["5 proved", "4 not proved"]);
        let cards = ["5as before", "0new", "0repaired", "2lost", "2still open"];
        assert_eq!(browser.texts(".cards button"), cards);
        assert_eq!(
            browser.texts("#balance"),
            ["8 proved in run 1 − 2 lost − 1 deleted = 5 proved now"]
        );
        let checked = browser.texts("#checked button");
        let count = |text: &String| text.split(' ').next().unwrap().parse::<usize>().unwrap();
        assert_eq!(checked.iter().map(count).sum::<usize>(), 5, "{checked:?}");
        assert_eq!(browser.texts("#deleted a"), ["lemma"]);
        assert!(browser.is_on_screen("#deleted") && browser.fits_width());
        assert_eq!(browser.texts(".plot .axis"), ["CPU seconds", "Problems proved"]);
        assert_eq!(browser.texts("#table th")[..2], ["Problem", "Status"]);
        assert!(browser.texts(ROWS).contains(&LONG.into()));
        let cells = "[...document.querySelectorAll('#table th, #table td:nth-child(-n + 2)')]";
        let cut = format!(
            "{cells}.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent)"
        );
        assert_eq!(browser.eval(&cut), serde_json::json!([]));
        browser.click("#checked button");
        assert_eq!(browser.texts(ROWS).len(), count(&checked[0]));
    });
}

#[test]
#[ignore = "needs chromium"]
fn the_table_follows_the_keyboard_the_search_and_the_back_button() {
    in_browser(&second_night(), |browser| {
        browser.eval("$('[data-show=lost]').focus()");
        browser.press("Enter");
        assert_eq!(browser.texts(ROWS), ["the third", "user"]);
        assert_eq!(browser.texts("#table a:focus"), ["the third"]);
        assert!(browser.is_on_screen("#table a:focus"));
        browser.press("Enter");
        assert_details(browser, "the third", &["the premise other has changed"]);
        browser.press("Escape");
        browser.wait_for("!location.hash.includes('name')");
        assert_eq!(browser.texts("#table a:focus"), ["the third"]);

        browser.click("#search");
        browser.type_text("hot");
        browser.leave();
        browser.back();
        assert_eq!(browser.texts(ROWS), ["user"]);
        assert_eq!(browser.eval("$('#search').value + ' ' + $('#show').value"), "hot lost");

        assert_eq!(browser.texts("#hidden"), ["The filter “Lost” hides 1 match. Show all matches"]);
        browser.click("#hidden button");
        assert_eq!(browser.texts(ROWS), ["user", LONG]);
    });
}

#[test]
fn a_repaired_proof_leaves_the_total_as_it_was_and_a_strategy_is_shown_by_its_options() {
    let config =
        "search = { builtin-strategies = false, policy = 'ensemble', minimise = false, ensemble = \
                  [{ ranker = 'knn', count = 8, strategy = 'mine', limit-ms = 30000 }] }
                  strategy = [{ name = 'mine', prover = 'e', arguments = ['--auto', '-tLPO4'] }]";
    let library = "fof(a, axiom, p). fof(t, theorem, p | q).";
    let sandbox = Sandbox::with(&[("lib.p", library), ("mine.toml", config)]);
    let prove = "prove --library lib.p --out out --provers e --cpu 1h --config mine.toml";
    sandbox.run(prove, 0);
    edit(&sandbox, "lib.p", "axiom, p", "axiom, q");
    assert!(sandbox.run(prove, 0).0.contains("1 repaired"));
    let page = sandbox.read("out/report.html");
    assert!(page.contains(">1 proved in run 1 = 1 proved now<"));
    assert!(page.contains(">e (--auto -tLPO4)</td>"));
    assert!(sandbox.run("explain out t", 0).0.contains("Found by: e (--auto -tLPO4)\n"));
}
