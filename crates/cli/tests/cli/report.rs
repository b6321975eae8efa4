//! The report as text, and in headless Chromium where that is installed.

use std::fs;
use std::process::Command;

use crate::overnight::{LIBRARY, PROVE, edit, proved};
use crate::sandbox::Sandbox;

const MARKUP: &str = "</script><img src=x><!--";

/// A second night with a loss and a clash, and with markup for a name and a symbol.
fn eventful() -> Sandbox {
    let sandbox = proved(&format!("fof('{MARKUP}', theorem, '{MARKUP}' => '{MARKUP}').{LIBRARY}"));
    edit(&sandbox, "lib.p", "s(X,X)", "s(X,1)");
    edit(
        &sandbox,
        "lib.p",
        "s(X,c)).",
        &format!("s(X,c)). fof('{MARKUP}!', axiom, ~p(c)). fof(last, theorem, t)."),
    );
    sandbox.run(&format!("{PROVE} --problem-wall 1"), 0);
    sandbox
}

/// Runs a script in the page, and returns what it puts into `seen`.
fn in_browser(sandbox: &Sandbox, script: &str) -> Option<String> {
    let page = fs::read_to_string(sandbox.path("out/report.html")).unwrap();
    let driver = format!(
        "<script>const seen = []; {script}; document.title = seen.join('|')</script></body>"
    );
    fs::write(sandbox.path("driven.html"), page.replace("</body>", &driver)).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom", "--no-proxy-server"])
        .args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
        .arg(sandbox.path("driven.html"))
        .output();
    let page = String::from_utf8(output.ok()?.stdout).unwrap();
    Some(page.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0.to_owned())
}

#[test]
fn the_report_is_one_file_in_which_users_text_stays_text() {
    let sandbox = eventful();
    let page = fs::read_to_string(sandbox.path("out/report.html")).unwrap();
    assert!(!page.contains("<img") && !page.contains("http:") && !page.contains("https:"));
    assert!(
        page.find("Contradictory premises").unwrap() < page.find("Since the last run").unwrap()
    );
    assert!(
        page.contains("1 lost:")
            && page.contains("Most used premises")
            && page.contains("What paid")
    );
    fs::remove_file(sandbox.path("out/report.html")).unwrap();
    sandbox.run("report out", 0);
    assert!(fs::read_to_string(sandbox.path("out/report.html")).unwrap() == page);

    let script = r##"
        const names = () => [...document.querySelectorAll("tbody tr[title]")].map((row) => row.title.slice(-5));
        const shows = (place, ...texts) => {
          location.hash = place;
          openChosen();
          return $("#detail").open && texts.every((text) => $("#detail").textContent.includes(text));
        };
        seen.push(document.images.length, names().length);
        $("#search").value = "P_Q";
        $("#search").oninput();
        seen.push(names());
        $("#table th").click();
        $("#table th").click();
        seen.push(names());
        $("[data-show=lost]").click();
        seen.push(names());
        seen.push(shows(0, "<img src=x>"), shows(1, "q(c)", "p_q", "SZS output end"));
        seen.push(shows(3, "Best premises", "What was tried", "Premises of its last proof"))"##;
    if let Some(seen) = in_browser(&sandbox, script) {
        assert_eq!(seen, "0|5|first,econd|econd,first|third|true|true|true");
    }
}
