//! Feeds the editor's messages to tower-lsp's service.
//!
//! This takes the place of `tower_lsp::Server`, which starts handlers out of order, runs only a few at once,
//! dies with a handler that panics and does not return after `exit`.

use std::panic::AssertUnwindSafe;

use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedSender};
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LspService};
use tower_service::Service;

use super::backend::{BOARDS_METHOD, Backend};
use super::transport::{self, Incoming};

/// A message, or `None` when the editor has gone.
type Event = Option<Incoming>;

/// Runs until the editor is done, and tells whether it asked for `shutdown` first.
pub async fn run(mut service: LspService<Backend>, socket: ClientSocket) -> bool {
    let (events, mut inbox) = mpsc::unbounded_channel();
    read_input(events.clone());
    let (outgoing, mut replies) = socket.split();
    tokio::spawn(outgoing.for_each(async |message| transport::send(&message)));

    let mut shut_down = false;
    while let Some(Some(incoming)) = inbox.recv().await {
        match incoming {
            Incoming::Call(call) => {
                tracing::debug!(method = call.method(), "received");
                match call.method() {
                    "exit" => break,
                    "shutdown" => shut_down = true,
                    #[cfg(unix)]
                    "initialize" => watch_editor(&call, events.clone()),
                    _ => {}
                }
                start(&mut service, with_expected_params(call));
            }
            Incoming::Reply(reply) => drop(replies.send(reply).await),
            Incoming::Malformed(answer) => {
                tracing::warn!("the editor sent a malformed message");
                transport::send(&answer);
            }
        }
    }
    shut_down
}

/// Runs a handler up to its first wait before the next message is looked at, so that whatever it queues is
/// queued in the editor's order.
fn start(service: &mut LspService<Backend>, call: Request) {
    let id = call.id().cloned();
    let handler = AssertUnwindSafe(service.call(call)).catch_unwind();
    let mut task = Box::pin(async move {
        let response = match handler.await {
            Ok(response) => response.ok().flatten(),
            Err(_panic) => id.map(|id| Response::from_error(id, Error::internal_error())),
        };
        if let Some(response) = response {
            transport::send(&response);
        }
    });
    if task.as_mut().now_or_never().is_none() {
        tokio::spawn(task);
    }
}

/// Editors differ on how they write "no parameters", and tower-lsp takes one way for each method.
fn with_expected_params(call: Request) -> Request {
    let params = match (call.method(), call.params()) {
        ("shutdown", _) => None,
        ("initialized" | BOARDS_METHOD, None | Some(Value::Null)) => Some(json!({})),
        // lsp-types reads this capability under a name that is not the protocol's.
        ("initialize", Some(params)) if params["capabilities"]["workspace"].get("diagnostics").is_some() => {
            let mut params = params.clone();
            let workspace = &mut params["capabilities"]["workspace"];
            workspace["diagnostic"] = workspace["diagnostics"].take();
            Some(params)
        }
        _ => return call,
    };
    let (method, id, _) = call.into_parts();
    let mut builder = Request::build(method);
    if let Some(id) = id {
        builder = builder.id(id);
    }
    if let Some(params) = params {
        builder = builder.params(params);
    }
    builder.finish()
}

/// Reads on a plain thread, which unlike tokio's stdin does not hold up the process's exit.
fn read_input(events: UnboundedSender<Event>) {
    std::thread::spawn(move || {
        let mut stdin = std::io::stdin().lock();
        while let Some(message) = transport::receive(&mut stdin) {
            let _ = events.send(Some(message));
        }
        let _ = events.send(None);
    });
}

/// Notices the editor's death when another process still holds our input open.
#[cfg(unix)]
fn watch_editor(initialize: &Request, events: UnboundedSender<Event>) {
    use rustix::process::{Pid, test_kill_process};

    let id = initialize.params().and_then(|params| params["processId"].as_u64());
    let Some(editor) = id.and_then(|id| Pid::from_raw(id.try_into().ok()?)) else { return };
    let is_alive = move || test_kill_process(editor) != Err(rustix::io::Errno::SRCH);
    // From inside a container the editor's process cannot be seen at all.
    if is_alive() {
        tokio::spawn(async move {
            while is_alive() {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            }
            let _ = events.send(None);
        });
    }
}
