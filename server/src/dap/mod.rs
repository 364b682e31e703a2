//! The debug adapter. The protocol's types stop here.
//!
//! One thread reads messages. Another runs the program, and answers them before it starts, whenever it stops,
//! and in between as soon as the first thread nudges it.

mod board;
mod breakpoints;
mod console;
mod inspect;
mod launch;
mod messages;
mod session;
mod sources;

use std::io;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::Context;
use ferrule_boards::Board;

use self::messages::Request;
use crate::lsp::transport;
use crate::run::inbox::Inbox;

/// How long the requests before a `disconnect`, or before the end of the input, have for their answers.
const TIME_TO_END: Duration = Duration::from_secs(2);

/// Serves one editor until it disconnects or goes away. Either ends the program.
pub fn serve(board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let (inbox, (sender, requests)) = (Inbox::default(), mpsc::channel());
    let theirs = inbox.clone();
    std::thread::spawn(move || read_requests(&sender, &theirs));
    let thread = std::thread::Builder::new().name("vm".into()).stack_size(ferrule_vm::STACK_BYTES);
    let session =
        thread.spawn(move || session::serve(requests, inbox, board_flag)).context("cannot start the VM")?;
    session.join().ok().context("the debugger crashed, which is a bug in Ferrule")?;
    Ok(ExitCode::SUCCESS)
}

/// `None` stands for the end of the input.
fn read_requests(requests: &Sender<Option<Request>>, inbox: &Inbox) {
    let deliver = |request| {
        inbox.nudge();
        _ = requests.send(request);
    };
    let mut input = io::stdin().lock();
    let disconnect = loop {
        let Some(message) = transport::receive_json(&mut input) else { break None };
        match messages::to_request(message) {
            Some(request) if request.command == "disconnect" => break Some(request),
            Some(request) => deliver(Some(request)),
            None => {}
        }
    };
    deliver(disconnect.clone());
    // The program may be deep in a built-in, or waiting for one of this computer's files.
    std::thread::sleep(TIME_TO_END);
    disconnect.inspect(|request| request.answer(Ok(serde_json::Value::Null)));
    std::process::exit(0);
}
