//! `premisa serve`: answers JSON-RPC 2.0 requests about a library that stays loaded.

mod examples;
mod rpc;
mod server;

use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::time::Duration;

use premisa_scheduler::Stop;
use serde::Deserialize;
use serde_json::{Value, json};

use self::rpc::{Fault, Request};
pub(crate) use self::server::{News, QUERY_TIME, Server};
use crate::input::InputOptions;
use crate::observer::{Answer, Observer};
use crate::options::{RunOptions, parse_time};
use crate::run::{block_on, interruptibly};
use crate::select::DEFAULT_TOP;

/// How many provers may run beyond `--jobs`, so that a new query can start while others keep all cores busy.
const SPARE_SLOTS: usize = 14;
/// How many `prove` requests may be unanswered.
const MOST_QUERIES: usize = 10_000;

/// What to serve, and how.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The ordered TPTP file that each query follows
    #[arg(long, value_name = "FILE")]
    pub library: PathBuf,
    /// Known proofs to learn from, as for `prove`. Repeatable
    #[arg(long, value_name = "PATH")]
    pub proofs: Vec<PathBuf>,
    /// Leave out a premise that has a type error, with a warning, instead of refusing it
    #[arg(long)]
    pub skip_ill_typed: bool,
    /// The time for a `prove` request without `seconds` [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub problem_wall: Option<Duration>,
    /// Free the memory of ended requests when it is about this many MiB [default: 1.5 for every 1,000 formulas, and at
    /// least 8]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    pub slack: Option<u32>,
    /// The provers, the store to read, and the budget of the whole server
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Prove {
    text: String,
    seconds: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Select {
    text: String,
    top: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Add {
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Retract {
    names: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cancel {
    id: Value,
}

/// A server with its one client. A query's tag is its request's id, which a notification lacks.
struct Connection<Out> {
    server: Server<Option<Value>>,
    out: Out,
    query_time: Duration,
}

/// Answers `requests` until they end and each has its response, or until the budget is used up or the observer
/// interrupts.
pub fn run(
    options: &Options,
    requests: impl BufRead + Send + 'static,
    responses: impl Write,
    observer: &mut dyn Observer,
) -> anyhow::Result<()> {
    let input = InputOptions {
        library: Some(options.library.clone()),
        proofs: options.proofs.clone(),
        skip_ill_typed: options.skip_ill_typed,
        ..InputOptions::default()
    };
    block_on(async {
        let slack = options.slack.map(|mebibytes| (mebibytes as usize) << 20);
        let server = Server::start(&input, &options.run, "request", SPARE_SLOTS, slack).await?;
        let query_time = options.problem_wall.unwrap_or(QUERY_TIME);
        let mut connection = Connection { server, out: responses, query_time };
        let stop = interruptibly(observer, async |_| connection.serve(requests).await).await;
        connection.server.finish(stop).await?;
        connection.send_answers()
    })
}

impl<Out: Write> Connection<Out> {
    async fn serve(&mut self, reader: impl BufRead + Send + 'static) -> anyhow::Result<Stop> {
        let (mut requests, mut is_open) = (in_background(rpc::requests(reader)), true);
        while is_open || self.server.unanswered() > 0 {
            self.server.tidy().await?;
            tokio::select! {
                request = requests.recv(), if is_open => match request.transpose()? {
                    Some(Ok(request)) => self.respond(request)?,
                    Some(Err((id, fault))) => rpc::respond(&mut self.out, Some(id), Err(fault))?,
                    None => is_open = false,
                },
                news = self.server.work() => if let News::Stopped(stop) = news? {
                    return Ok(stop);
                },
            }
            self.send_answers()?;
        }
        Ok(Stop::Done)
    }

    fn respond(&mut self, request: Request) -> anyhow::Result<()> {
        let id = request.id.clone();
        let response = match self.call(request) {
            Ok(result) => result.map(Ok),
            // Any other error ends the server.
            Err(error) => Some(Err(error.downcast::<Fault>()?)),
        };
        // A proof that was found before a retraction is sent before the retraction's response.
        self.send_answers()?;
        Ok(response.map_or(Ok(()), |response| rpc::respond(&mut self.out, id, response))?)
    }

    /// The result, unless it comes later.
    fn call(&mut self, request: Request) -> anyhow::Result<Option<Value>> {
        Ok(Some(match request.method.as_str() {
            "prove" => return self.prove(request.id.clone(), request.parameters()?).map(|()| None),
            "select" => {
                let Select { text, top } = request.parameters()?;
                let selection = self.server.select(text.as_bytes(), top.unwrap_or(DEFAULT_TOP));
                let (premises, scores) = selection.map_err(Fault::of_input)?;
                json!({ "premises": premises, "scores": scores })
            }
            "add" => {
                let Add { text } = request.parameters()?;
                json!({ "names": self.server.add(text.as_bytes()).map_err(Fault::of_input)? })
            }
            "retract" => {
                let Retract { names } = request.parameters()?;
                json!({ "names": self.server.retract(&names)?.map_err(Fault::of_input)? })
            }
            "cancel" => {
                let Cancel { id } = request.parameters()?;
                let was_running = self.server.cancel(&Some(id.clone()));
                if was_running {
                    let result = json!({
                        "status": "User", "premises": [], "proof": null, "checked": null, "rests_on": [],
                    });
                    rpc::respond(&mut self.out, Some(id), Ok(result))?;
                }
                json!({ "cancelled": was_running })
            }
            other => return Err(Fault::of_method(other).into()),
        }))
    }

    fn prove(&mut self, id: Option<Value>, Prove { text, seconds }: Prove) -> anyhow::Result<()> {
        let time = seconds.map_or(Ok(self.query_time), |it| parse_time(&it.to_string()));
        let time = time.map_err(|_| Fault::of_parameters("`seconds` must be a positive time"))?;
        if id.is_some() && self.server.has_query(&id) {
            return Err(Fault::of_request("an unanswered request has the same id").into());
        }
        if self.server.unanswered() >= MOST_QUERIES {
            let cause = format!("at most {MOST_QUERIES} requests may be unanswered");
            return Err(Fault::of_request(cause).into());
        }
        Ok(self.server.prove(id, text.as_bytes(), time).map_err(Fault::of_input)?)
    }

    fn send_answers(&mut self) -> anyhow::Result<()> {
        for (id, Answer { status, text, rests_on, premises, checked }) in self.server.take_answers()
        {
            let result = json!({
                "status": status,
                "premises": premises,
                "proof": status.is_proof().then_some(text),
                "checked": checked,
                "rests_on": rests_on,
            });
            rpc::respond(&mut self.out, id, Ok(result))?;
        }
        Ok(())
    }
}

/// Takes the items in a thread of their own, since each may have to wait for input.
pub(crate) fn in_background<Item: Send + 'static>(
    mut items: impl Iterator<Item = Item> + Send + 'static,
) -> tokio::sync::mpsc::Receiver<Item> {
    let (sender, receiver) = tokio::sync::mpsc::channel(1);
    std::thread::spawn(move || items.try_for_each(|it| sender.blocking_send(it).ok()));
    receiver
}
