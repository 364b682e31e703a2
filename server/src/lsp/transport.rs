//! LSP's framing on standard input and output, which the debug adapter shares.
//!
//! tower-lsp's own codec ends the stream at the first malformed message. This one reports it and looks for
//! the next header.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// Room for the largest source file, with every byte of it escaped.
const MAX_BODY_BYTES: u64 = 128 << 20;
/// How much is kept of the end of a header line. What comes before can only be the remains of a bad message.
const HEADER_BYTES: usize = 1024;
const LENGTH_HEADER: &str = "content-length:";

#[derive(Debug, PartialEq)]
pub enum Incoming {
    /// A request or a notification.
    Call(Request),
    Reply(Response),
    /// Holds the answer that it gets.
    Malformed(Response),
}

/// Writes a message whole, from any thread.
pub fn send(message: &impl Serialize) {
    let written = serde_json::to_vec(message).map_err(io::Error::from).and_then(|body| {
        let mut stdout = io::stdout().lock();
        write!(stdout, "Content-Length: {}\r\n\r\n", body.len())?;
        stdout.write_all(&body)?;
        stdout.flush()
    });
    if let Err(error) = written {
        tracing::warn!("cannot write to the editor: {error}");
    }
}

/// Sends a notification from a thread outside the async runtime.
pub fn notify<N: lsp_types::notification::Notification>(params: N::Params) {
    #[derive(Serialize)]
    struct Notification<P> {
        jsonrpc: &'static str,
        method: &'static str,
        params: P,
    }
    send(&Notification { jsonrpc: "2.0", method: N::METHOD, params });
}

/// The next message, or `None` once the input has ended.
pub fn receive(input: &mut impl BufRead) -> Option<Incoming> {
    Some(receive_json(input)?.map_or_else(|| malformed(Id::Null, Error::parse_error()), decode))
}

/// As `receive`, for any protocol with this framing. The inner `None` is a message that is not JSON.
pub fn receive_json(input: &mut impl BufRead) -> Option<Option<Value>> {
    let mut length = None;
    let mut has_headers = false;
    loop {
        let line = header_line(input)?;
        if line.is_empty() && has_headers {
            break;
        }
        has_headers |= !line.is_empty();
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok().filter(|&length| length <= MAX_BODY_BYTES);
        }
    }
    let Some(length) = length else { return Some(None) };
    let mut body = Vec::new();
    let read = input.take(length).read_to_end(&mut body).ok()?;
    (read as u64 == length).then(|| parse(&body))
}

fn header_line(input: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') {
        line.drain(..line.len().saturating_sub(HEADER_BYTES));
        if input.take(HEADER_BYTES as u64).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
    }
    Some(String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase())
}

fn parse(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&replace_lone_surrogates(&String::from_utf8_lossy(body))))
        .ok()
}

fn decode(message: Value) -> Incoming {
    let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or_default();
    let incoming = if message.get("method").is_some() {
        serde_json::from_value(message).map(Incoming::Call)
    } else {
        serde_json::from_value(message).map(Incoming::Reply)
    };
    incoming.unwrap_or_else(|_| malformed(id, Error::invalid_request()))
}

fn malformed(id: Id, error: Error) -> Incoming {
    Incoming::Malformed(Response::from_error(id, error))
}

/// An editor's buffer can hold half a surrogate pair, and dropping that edit would put our copy out of step.
/// U+FFFD is as wide in UTF-16.
fn replace_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        mended.push_str(before);
        let (length, replacement) = match unit(escape) {
            Some(0xd800..0xdc00) if matches!(unit(&escape[6..]), Some(0xdc00..0xe000)) => (12, None),
            Some(0xd800..0xe000) => (6, Some("\u{fffd}")),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&escape[..length]));
        rest = &escape[length..];
    }
    mended + rest
}
