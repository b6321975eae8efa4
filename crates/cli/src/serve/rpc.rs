//! JSON-RPC 2.0, with one message a line and parameters by name.

use std::fmt::{self, Display};
use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The length of a request, without its line break.
const MOST_BYTES: usize = 16 << 20;

pub struct Request {
    /// A notification has none, and gets no response.
    pub id: Option<Value>,
    pub method: String,
    parameters: Value,
}

/// The error of one request.
#[derive(Debug, Serialize)]
pub struct Fault {
    code: i32,
    message: String,
}

impl Fault {
    fn new(code: i32, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn of_request(cause: impl Display) -> Self {
        Self::new(-32600, cause)
    }

    pub fn of_method(name: &str) -> Self {
        let known = "prove, select, add, retract or cancel";
        Self::new(-32601, format!("unknown method `{name}`: use {known}"))
    }

    pub fn of_parameters(cause: impl Display) -> Self {
        Self::new(-32602, cause)
    }

    /// The request is well formed, but its TPTP or one of its names is wrong.
    pub fn of_input(cause: impl Display) -> Self {
        Self::new(-32000, cause)
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl Request {
    pub fn parameters<Parameters: DeserializeOwned>(self) -> Result<Parameters, Fault> {
        if !self.parameters.is_object() {
            return Err(Fault::of_parameters("`params` must be an object"));
        }
        serde_json::from_value(self.parameters).map_err(Fault::of_parameters)
    }

    fn parse(line: &[u8]) -> Parsed {
        let mut message = match serde_json::from_slice(line) {
            Ok(Value::Object(message)) => message,
            Ok(_) => return refusal(None, "a request is one object, and batches are not taken"),
            Err(error) => return Err((Value::Null, Fault::new(-32700, error))),
        };
        let id = message.remove("id");
        if matches!(id, Some(Value::Bool(_) | Value::Array(_) | Value::Object(_))) {
            return refusal(None, "`id` must be a number or a string");
        }
        if message.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return refusal(id, "`jsonrpc` must be \"2.0\"");
        }
        let Some(Value::String(method)) = message.remove("method") else {
            return refusal(id, "`method` must be a string");
        };
        Ok(Self { id, method, parameters: message.remove("params").unwrap_or_default() })
    }
}

/// A request, or the id and the error with which to refuse a line.
type Parsed = Result<Request, (Value, Fault)>;

fn refusal(id: Option<Value>, cause: impl Display) -> Parsed {
    Err((id.unwrap_or_default(), Fault::of_request(cause)))
}

/// One item for each line that is not blank. A line past the limit is never held in memory whole.
pub fn requests(mut reader: impl BufRead) -> impl Iterator<Item = io::Result<Parsed>> {
    let mut next = move || loop {
        let mut line = Vec::new();
        if reader.by_ref().take(MOST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.len() > MOST_BYTES && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
            let cause = format!("a request may have at most {MOST_BYTES} bytes");
            return Ok(Some(refusal(None, cause)));
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !line.is_empty() {
            return Ok(Some(Request::parse(line)));
        }
    };
    std::iter::from_fn(move || next().transpose())
}

/// Sends a response. The error of a notification can only be logged.
pub fn respond(
    out: &mut impl Write,
    id: Option<Value>,
    response: Result<Value, Fault>,
) -> io::Result<()> {
    let message = match (id, response) {
        (Some(id), Ok(result)) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        (Some(id), Err(fault)) => json!({ "jsonrpc": "2.0", "id": id, "error": fault }),
        (None, response) => {
            response.err().inspect(|fault| tracing::error!("{fault}"));
            return Ok(());
        }
    };
    out.write_all(format!("{message}\n").as_bytes())?;
    out.flush()
}
