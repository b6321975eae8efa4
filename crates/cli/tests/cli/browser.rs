//! Drives headless Chromium with real clicks and key presses, through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The widths of a desktop and of a phone, in pixels.
pub const WIDTHS: [u32; 2] = [1280, 390];
/// How long a page may take to reach an expected state. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// The tab's session, once there is one.
    session: Option<Value>,
    calls: u64,
}

impl Browser {
    pub fn start(sandbox: &Sandbox) -> Self {
        let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
        // Chromium reads commands from descriptor 3, and replies on 4.
        let mut process = Command::new("sh")
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1", "sh"])
            .args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run"])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
            ])
            .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0 };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let target = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser
    }

    /// Sends a command and waits for its result. Any error in the page's script fails the test.
    fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": parameters });
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        self.process.stdin.as_ref().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut text = Vec::new();
            self.replies.read_until(0, &mut text).unwrap();
            assert_eq!(text.pop(), Some(0), "chromium is missing, or has ended");
            let mut reply: Value = serde_json::from_slice(&text).unwrap();
            assert_ne!(reply["method"], "Runtime.exceptionThrown", "{reply}");
            if reply["id"] == self.calls {
                return if reply["error"].is_null() {
                    Ok(reply["result"].take())
                } else {
                    Err(reply)
                };
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap()
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let parameters = json!({ "expression": expression, "returnByValue": true });
        let mut result = self.call("Runtime.evaluate", parameters);
        assert!(result["exceptionDetails"].is_null(), "{expression}: {result}");
        result["result"]["value"].take()
    }

    /// Waits until a JavaScript condition holds. It cannot be evaluated while the tab is between two pages.
    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let (start, parameters) = (Instant::now(), json!({ "expression": condition }));
        while !self
            .try_call("Runtime.evaluate", parameters.clone())
            .is_ok_and(|it| it["result"]["value"] == true)
        {
            assert!(start.elapsed() < PATIENCE, "this never holds: {condition}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Loads a file afresh in a window of this width. `fragment` is empty or starts with `#`.
    pub fn open(&mut self, file: &Path, fragment: &str, width: u32) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.leave();
        self.call(
            "Page.navigate",
            json!({ "url": format!("file://{}{fragment}", file.display()) }),
        );
        self.wait_for("location.protocol === 'file:' && document.readyState === 'complete'");
    }

    /// Goes to an empty page.
    pub fn leave(&mut self) {
        self.call("Page.navigate", json!({ "url": "about:blank" }));
        self.wait_for("location.href === 'about:blank'");
    }

    /// Presses the browser's Back button.
    pub fn back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let entry = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        self.call("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }));
        self.wait_for(&format!(
            "location.href === {} && document.readyState === 'complete'",
            entry["url"]
        ));
    }

    /// Clicks with the mouse on the first element that a CSS selector finds.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector({})", json!(selector));
        self.eval(&format!("{element}.scrollIntoView({{ block: 'center' }})"));
        let centre =
            "({ x: it.x + it.width / 2, y: it.y + it.height / 2, button: 'left', clickCount: 1 })";
        let mut event = self.eval(&format!("((it) => {centre})({element}.getClientRects()[0])"));
        for kind in ["mousePressed", "mouseReleased"] {
            event["type"] = kind.into();
            self.call("Input.dispatchMouseEvent", event.clone());
        }
        self.settle();
    }

    /// Presses Enter or Escape.
    pub fn press(&mut self, key: &str) {
        let (code, text) = if key == "Enter" { (13, "\r") } else { (27, "") };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
            self.call("Input.dispatchKeyEvent", event);
        }
        self.settle();
    }

    /// Lets the page handle the events that an input has queued for later, such as `hashchange` and a dialog's `close`.
    fn settle(&mut self) {
        let frame = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";
        for _ in 0..2 {
            self.call("Runtime.evaluate", json!({ "expression": frame, "awaitPromise": true }));
        }
    }

    /// Types into the element that has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// The texts of the visible elements that a CSS selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts = self.eval(&format!(
            "{all}.filter((it) => it.checkVisibility()).map((it) => it.textContent)"
        ));
        serde_json::from_value(texts).unwrap()
    }

    /// Whether an element can be seen whole without scrolling.
    pub fn is_on_screen(&mut self, selector: &str) -> bool {
        let bounds = format!("document.querySelector({}).getBoundingClientRect()", json!(selector));
        let test =
            "it.width > 0 && it.top >= 0 && it.bottom <= innerHeight && it.right <= innerWidth";
        self.eval(&format!("[{bounds}].every((it) => {test})")) == true
    }

    /// Whether the page needs no scrolling sideways.
    pub fn fits_width(&mut self) -> bool {
        self.eval("document.documentElement.scrollWidth <= innerWidth") == true
    }
}

impl Drop for Browser {
    /// Chromium ends with all its processes when the pipe of commands closes, which `wait` does first.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
