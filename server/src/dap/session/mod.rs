//! One editor's requests, before the program starts, while it runs, and while it is stopped.

mod client;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::mpsc::Receiver;

use ferrule_boards::Board;
use ferrule_machine::Input;
use ferrule_vm::Outcome;
use ferrule_vm::debug::{self, Order, Reason, Run, Setup, StackId, Stop};
use serde_json::{Value, json};

use super::breakpoints::{RAISED, Registry, UNCAUGHT};
use super::console::DebugConsole;
use super::inspect::{self, Inspector, thread_id};
use super::launch::{Arguments, Launch};
use super::messages::{self, Answer, Request};
use super::sources::Sources;
use crate::config::ConfigError;
use crate::excerpt;
use crate::lsp::run_events::Ending;
use crate::run::files::Files;
use crate::run::host::RunHost;
use crate::run::inbox::Inbox;
use crate::run::protocol::RunInput;

/// Its arguments are those of the language server's notification.
const RUN_INPUT: &str = "ferrule/runInput";
const NOT_STOPPED: &str = "the program is not stopped";
const NOT_RUNNING: &str = "the program is not running";

struct Session {
    requests: Receiver<Option<Request>>,
    /// What came while the run was on its way back.
    put_off: VecDeque<Request>,
    inbox: Inbox,
    board_flag: Option<&'static Board>,
    sources: Sources,
    breakpoints: Registry,
    inspector: Inspector,
    arguments: Option<Arguments>,
    /// The run that is to start next.
    launch: Option<Launch>,
    is_configured: bool,
    running: Option<Running>,
    is_over: bool,
}

struct Running {
    board: &'static Board,
    console: DebugConsole,
    has_parts: bool,
    is_watched: bool,
    is_going_back: bool,
    stop: Option<Stop>,
}

pub fn serve(requests: Receiver<Option<Request>>, inbox: Inbox, board_flag: Option<&'static Board>) {
    let mut breakpoints = Registry::default();
    breakpoints.board = board_flag;
    let session = Rc::new(RefCell::new(Session {
        requests,
        put_off: VecDeque::new(),
        inbox,
        board_flag,
        sources: Sources::default(),
        breakpoints,
        inspector: Inspector::default(),
        arguments: None,
        launch: None,
        is_configured: false,
        running: None,
        is_over: false,
    }));
    loop {
        let Some(launch) = session.borrow_mut().wait_for_launch() else { return };
        let console = session.borrow_mut().begin_run(&launch);
        let Launch { source, options, files, project, working_folder, stops_on_entry, is_watched, .. } =
            launch;
        let (host, setup) = {
            let Session { inbox, sources, breakpoints, .. } = &*session.borrow();
            let (disk, sources) = (Files::new(&project, working_folder).disk, sources.clone());
            let setup = Setup {
                client: session.clone(),
                locate: Box::new(move |path| sources.identify(&disk.locate(path)?)),
                breakpoints: breakpoints.all.clone(),
                stops_on_entry,
                is_watched,
            };
            (RunHost::new(project.board, files, console, inbox.clone()), setup)
        };
        let outcome = debug::run(&options, &source, Box::new(host), setup);
        if let Some(Outcome::NotCompiled(error)) = &outcome {
            let explanation =
                excerpt::error_in(&options.script_name, &source, error.range, &error.message, None);
            messages::note(&plain(&explanation));
        }
        session.borrow_mut().end_run(outcome.as_ref().map(crate::run::exit_code));
    }
}

/// Without a terminal's colours.
fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsBreakpointLocationsRequest": true,
        "supportsExceptionInfoRequest": true,
        "supportsEvaluateForHovers": true,
        "supportsClipboardContext": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsStepBack": true,
        "supportsRestartRequest": true,
        "supportsTerminateRequest": true,
        "exceptionBreakpointFilters": [
            { "filter": RAISED, "label": "Raised Exceptions", "default": false },
            { "filter": UNCAUGHT, "label": "Uncaught Exceptions", "default": true },
        ],
    })
}

impl Session {
    /// `None` once the editor has gone.
    fn receive(&mut self) -> Option<Request> {
        let request = self.requests.recv().ok().flatten();
        self.inbox.settle_nudge();
        self.is_over |= request.is_none();
        request
    }

    fn serve_next(&mut self, run: Option<&mut Run<'_>>) -> Option<Order> {
        match self.put_off.pop_front().or_else(|| self.receive()) {
            Some(request) => self.serve(&request, run),
            None => Some(Order::End),
        }
    }

    fn wait_for_launch(&mut self) -> Option<Launch> {
        while !(self.is_over || self.is_configured && self.launch.is_some()) {
            self.serve_next(None);
        }
        self.launch.take().filter(|_| !self.is_over)
    }

    fn begin_run(&mut self, launch: &Launch) -> DebugConsole {
        let (board, is_watched) = (launch.project.board, launch.is_watched);
        let (console, has_parts) = (DebugConsole::open(launch), !launch.project.parts.is_empty());
        let running = Running { board, console, has_parts, is_watched, is_going_back: false, stop: None };
        self.running.insert(running).console.clone()
    }

    /// With no exit code, the editor ended it.
    fn end_run(&mut self, exit_code: Option<u8>) {
        self.inspector.forget();
        self.inbox.clear();
        let Some(running) = self.running.take().filter(|_| !self.is_over) else { return };
        running.console.close(exit_code.map_or(Ending::Stopped, Ending::Exited));
        if self.launch.is_none() {
            exit_code.inspect(|code| messages::event("exited", json!({ "exitCode": code })));
            messages::event("terminated", json!({}));
        }
    }

    /// Answers, and gives the order that the request is for the run, if it is one.
    fn serve(&mut self, request: &Request, mut run: Option<&mut Run<'_>>) -> Option<Order> {
        let command = request.command.as_str();
        let (order, answer) = match self.order(request, run.as_deref_mut()) {
            Ok(None) => (None, self.answer(request, run)),
            Ok(order) if command == "continue" => (order, Ok(json!({ "allThreadsContinued": true }))),
            Ok(order) => (order, Ok(Value::Null)),
            Err(why) => (None, Err(why)),
        };
        request.answer(answer);
        match command {
            "initialize" => messages::event("initialized", Value::Null),
            "terminate" if self.running.is_none() => messages::event("terminated", json!({})),
            _ => {}
        }
        order
    }

    fn is_going_back(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_going_back)
    }

    fn stop(&self) -> Result<&Stop, &'static str> {
        self.running.as_ref().ok_or(NOT_RUNNING)?.stop.as_ref().ok_or(NOT_STOPPED)
    }

    fn order(&mut self, request: &Request, run: Option<&mut Run<'_>>) -> Result<Option<Order>, String> {
        let step: fn(StackId) -> Order = match request.command.as_str() {
            "disconnect" | "terminate" => {
                (self.launch, self.is_over) = (None, request.command == "disconnect");
                return Ok(Some(Order::End));
            }
            "restart" => {
                let given =
                    Some(&request.arguments["arguments"]).filter(|given| given["program"].is_string());
                let given =
                    given.map(|given| serde_json::from_value(given.clone()).map_err(|it| it.to_string()));
                let arguments =
                    given.transpose()?.or(self.arguments.clone()).ok_or("nothing was launched")?;
                return self.prepare(arguments).map(|()| Some(Order::End));
            }
            "pause" => {
                match (&self.running, &mut self.launch) {
                    (Some(Running { is_watched: true, .. }), _) => {}
                    (None, Some(launch)) if launch.is_watched => launch.stops_on_entry = true,
                    (None, None) => return Err(NOT_RUNNING.into()),
                    _ => return Err("the program was started without debugging".into()),
                }
                return Ok(Some(Order::Pause));
            }
            "continue" => |_| Order::Continue,
            "reverseContinue" => |_| Order::ReverseContinue,
            "next" => Order::StepOver,
            "stepIn" => Order::StepIn,
            "stepOut" => Order::StepOut,
            "stepBack" => Order::StepBack,
            _ => return Ok(None),
        };
        let (stopped, run) = (self.stop()?.stack, run.ok_or(NOT_RUNNING)?);
        let messages::OnThread { thread_id, .. } = request.arguments()?;
        let order = match step(stopped) {
            for_all @ (Order::Continue | Order::ReverseContinue) => for_all,
            _ => step(inspect::stack_of(run, thread_id, stopped)?),
        };
        if goes_back(order) {
            run.check_way_back().map_err(|why| format!("cannot go back: {why}"))?;
        }
        Ok(Some(order))
    }

    fn prepare(&mut self, arguments: Arguments) -> Result<(), String> {
        let launch = arguments.prepare(self.board_flag).map_err(|error| {
            match error.downcast_ref::<Box<ConfigError>>() {
                Some(error) => plain(&error.render()),
                None => format!("{error:#}"),
            }
        })?;
        self.sources.identify(&launch.program);
        self.breakpoints.board = Some(launch.project.board);
        (self.launch, self.arguments) = (Some(launch), Some(arguments));
        Ok(())
    }

    fn answer(&mut self, request: &Request, run: Option<&mut Run<'_>>) -> Answer {
        let answer = match request.command.as_str() {
            "setBreakpoints" => self.breakpoints.set_lines(request, &self.sources),
            "setFunctionBreakpoints" => self.breakpoints.set_functions(request, &self.sources),
            "setExceptionBreakpoints" => self.breakpoints.set_exceptions(request),
            _ => return self.answer_other(request, run),
        };
        run.into_iter().for_each(|run| run.set_breakpoints(self.breakpoints.all.clone()));
        answer
    }

    fn answer_other(&mut self, request: &Request, run: Option<&mut Run<'_>>) -> Answer {
        match request.command.as_str() {
            "initialize" => {
                self.sources.adapt_to(&request.arguments()?);
                return Ok(capabilities());
            }
            "launch" if self.running.is_some() => return Err("a program is running already".into()),
            "launch" => self.prepare(request.arguments()?)?,
            "attach" => return Err("there is nothing to attach to: use `launch`".into()),
            "configurationDone" => self.is_configured = true,
            "breakpointLocations" => return self.breakpoints.locations(request, &self.sources),
            "source" => return Err("this code has no source file".into()),
            "threads" => {
                let stacks = run.map(|run| run.stacks()).unwrap_or_else(|| vec![debug::Stack::main()]);
                let threads = stacks.iter().map(|it| json!({ "id": thread_id(it.id), "name": it.name }));
                return Ok(json!({ "threads": Vec::from_iter(threads) }));
            }
            RUN_INPUT => self.give_input(request.arguments()?)?,
            "evaluate" => return self.evaluate(request, run.ok_or(NOT_RUNNING)?),
            "stackTrace" | "scopes" | "variables" | "setVariable" | "setExpression" | "exceptionInfo" => {
                return self.inspect(request, run.ok_or(NOT_RUNNING)?);
            }
            other => return Err(format!("there is no request `{other}`")),
        }
        Ok(Value::Null)
    }

    fn inspect(&mut self, request: &Request, run: &mut Run<'_>) -> Answer {
        let Stop { stack, reason, .. } = self.stop()?.clone();
        let board = self.running.as_ref().ok_or(NOT_RUNNING)?.board;
        match request.command.as_str() {
            "stackTrace" => self.inspector.stack_trace(run, request, stack, &self.sources),
            "scopes" => self.inspector.scopes(run, request),
            "variables" => self.inspector.variables(run, request, board),
            "setVariable" => self.inspector.set_variable(run, request),
            "setExpression" => self.inspector.set_expression(run, request),
            _ => {
                let (name, text) = run.trouble().ok_or("the program has not stopped at an exception")?;
                Ok(json!({
                    "exceptionId": name,
                    "description": text,
                    "breakMode": if reason == Reason::Uncaught { "unhandled" } else { "always" },
                    "details": { "typeName": name, "message": text },
                }))
            }
        }
    }

    fn evaluate(&mut self, request: &Request, run: &mut Run<'_>) -> Answer {
        let mut arguments: messages::Evaluate = request.arguments()?;
        let running = self.running.as_ref().ok_or(NOT_RUNNING)?;
        let (is_typed, is_stopped) = (arguments.context.as_deref() == Some("repl"), running.stop.is_some());
        if is_typed && !is_stopped && running.console.take_request_for_input() {
            self.inbox.deliver(Input::Bytes((arguments.expression + "\n").into_bytes()));
            return Ok(inspect::no_result());
        }
        arguments.frame_id = arguments.frame_id.filter(|_| is_stopped);
        let answer = self.inspector.evaluate(run, &arguments);
        if is_typed && is_stopped {
            running.console.show_board(&run.board(), false);
        }
        answer
    }

    fn give_input(&mut self, input: RunInput) -> Result<(), &'static str> {
        let running = self.running.as_ref().ok_or(NOT_RUNNING)?;
        if matches!(input, RunInput::Text { .. } | RunInput::End) {
            running.console.take_request_for_input();
        }
        input.deliver(&self.inbox, running.has_parts);
        Ok(())
    }
}

fn goes_back(order: Order) -> bool {
    matches!(order, Order::StepBack(_) | Order::ReverseContinue)
}
