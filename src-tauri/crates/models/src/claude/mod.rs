//! Claude Code as a model: one headless run for each call, with nothing of its own switched on.

mod launch;
mod mcp;
mod prompt;

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use self::launch::Launch;
use self::mcp::{TOOL_PREFIX, ToolServer};
use crate::draft::Draft;
use crate::events::{Event, Events};
use crate::failure::{Failure, quote};
use crate::wire::{Decoder, anthropic, arguments, items, text};
use crate::{Endpoint, ErrorKind, ModelError, ModelInfo, Reply, Request, Stop};

const WHO: &str = "Claude Code";
/// Time to finish writing its own files, once its output has ended.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_STDERR_BYTES: u64 = 4096;

pub(crate) async fn list(endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ModelError> {
    let run = async { launch::command(&endpoint.address)?.arg("--version").output().await };
    let output =
        timeout(VERSION_TIMEOUT, run).await.map_err(|_| Failure::Stalled(VERSION_TIMEOUT).explain(endpoint, WHO))?;
    let output = output.map_err(|error| cannot_start(endpoint, &error))?;
    if !output.status.success() {
        return Err(exited(endpoint, &output.stderr));
    }
    Ok(["sonnet", "opus", "haiku"].map(ModelInfo::named).into())
}

pub(crate) async fn stream(
    endpoint: &Endpoint,
    request: &Request,
    stall_timeout: Duration,
    mut draft: Draft<'_>,
) -> Result<Reply, ModelError> {
    let cannot_start = |error| cannot_start(endpoint, &error);
    let tools = ToolServer::bind(&request.tools).await.map_err(cannot_start)?;
    let launch = Launch::prepare(request, &tools).map_err(cannot_start)?;
    let mut child = launch.spawn(&endpoint.address, request).map_err(cannot_start)?;
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(Failure::BrokeOff.explain(endpoint, WHO));
    };

    let mut complaint = Vec::new();
    // Failures on these pipes mean that the program ended, which its output reports better.
    let feed = async move { stdin.write_all(prompt::line(request).as_bytes()).await };
    let drain = async {
        (&mut stderr).take(MAX_STDERR_BYTES).read_to_end(&mut complaint).await?;
        tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await
    };
    let run = async {
        let result = tokio::select! {
            result = read(Events::new(stdout, stall_timeout), endpoint, &tools, &mut draft) => result?,
            () = tools.serve() => None,
        };
        let _ = timeout(EXIT_GRACE, child.wait()).await;
        Ok(result)
    };
    let pipes = async {
        let _ = tokio::join!(feed, drain);
        std::future::pending().await
    };
    // Biased, so that the last words on stderr are read before the exit is noticed.
    let result: Result<_, ModelError> = tokio::select! { biased; never = pipes => never, result = run => result };
    let result = result?.ok_or_else(|| exited(endpoint, &complaint))?;
    conclude(&result, &tools, draft).map_err(|failure| failure.explain(endpoint, WHO))
}

/// Streams the reply into the draft, and returns the result line if one comes.
async fn read(
    mut lines: Events<impl AsyncRead + Unpin>,
    endpoint: &Endpoint,
    tools: &ToolServer<'_>,
    draft: &mut Draft<'_>,
) -> Result<Option<Value>, ModelError> {
    let explain = |failure: Failure| failure.explain(endpoint, WHO);
    let mut decoder = anthropic::Stream::default();
    let mut is_checked = false;
    while let Some(Event::Json(mut line)) = lines.next().await.map_err(explain)? {
        match text(&line["type"]) {
            "system" if line["subtype"] == "init" => {
                check_tools(&line["tools"], endpoint, tools)?;
                is_checked = true;
            }
            "result" if is_checked || is_failure(&line) => return Ok(Some(line)),
            "stream_event" | "assistant" | "result" if !is_checked => return Err(explain(Failure::NotProtocol)),
            "stream_event" if draft.stop.is_none() => {
                if line["event"]["type"] == "message_start" {
                    decoder = anthropic::Stream::default();
                    draft.start_over();
                }
                decoder.event(line["event"].take(), draft).map_err(explain)?;
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Any tool but ours would act without the user's consent.
fn check_tools(offered: &Value, endpoint: &Endpoint, tools: &ToolServer<'_>) -> Result<(), ModelError> {
    let ours = tools.names();
    let message = if let Some(foreign) = items(offered).find(|tool| !ours.iter().any(|name| *tool == name)) {
        let tool = quote(&foreign.to_string(), endpoint);
        format!("{WHO} started with the tool {tool}, which Reins cannot gate, so it was stopped. Use another back end.")
    } else if offered.as_array().is_none_or(|offered| offered.len() < ours.len()) {
        format!("{WHO} did not load the tools of Reins. Update it, and check that its policy allows local MCP servers.")
    } else {
        return Ok(());
    };
    Err(ModelError::new(ErrorKind::Rejected, message))
}

/// Running out of turns is how a run that proposed tool calls ends.
fn is_failure(result: &Value) -> bool {
    result["subtype"] != "error_max_turns" && (result["is_error"] == true || result["subtype"] != "success")
}

fn conclude(result: &Value, tools: &ToolServer<'_>, mut draft: Draft<'_>) -> Result<Reply, Failure> {
    if is_failure(result) && draft.stop.is_none_or(|stop| stop == Stop::Finished) {
        let said = [&result["result"], &result["errors"][0], &result["subtype"]].into_iter().find_map(Value::as_str);
        return Err(Failure::in_stream(json!({ "code": result["api_error_status"], "message": said })));
    }
    if draft.stop.is_none() {
        // When a stream breaks, the program asks again without streaming.
        draft.start_over();
        draft.say(text(&result["result"]));
        for proposal in tools.proposals() {
            draft.add_call("", text(&proposal["name"]), arguments(&proposal["arguments"]))?;
        }
        draft.stop = (!draft.is_empty()).then_some(Stop::Finished);
    }
    for call in &mut draft.calls {
        call.name = call.name.strip_prefix(TOOL_PREFIX).unwrap_or(&call.name).to_owned();
    }
    anthropic::count(&result["usage"], &mut draft);
    if let Some(usage) = &mut draft.usage {
        usage.reported_usd = result["total_cost_usd"].as_f64().filter(|cost| *cost > 0.0);
    }
    draft.finish(None).ok_or(Failure::BrokeOff)
}

fn cannot_start(endpoint: &Endpoint, error: &std::io::Error) -> ModelError {
    let program = &endpoint.address;
    let message = format!("Could not start {WHO} as \"{program}\" ({error}). Install it, or set CLAUDE_PATH to it.");
    ModelError::new(ErrorKind::Unreachable, message)
}

fn exited(endpoint: &Endpoint, stderr: &[u8]) -> ModelError {
    match quote(&String::from_utf8_lossy(stderr), endpoint) {
        said if said.is_empty() => Failure::BrokeOff.explain(endpoint, WHO),
        said => {
            let message =
                format!("{WHO} ended without a reply: \"{said}\". Update it, and check that it runs by itself.");
            ModelError::new(ErrorKind::Rejected, message)
        }
    }
}
