//! What the session does when the run gives it the word.

use ferrule_vm::debug::{Client, Order, Reason, Run, Stop};
use serde_json::{Value, json};

use super::{Session, goes_back};
use crate::dap::inspect::thread_id;
use crate::dap::messages;

fn stopped_event(stop: &Stop, run: &mut Run<'_>) -> Value {
    let mut event = json!({ "threadId": thread_id(stop.stack), "allThreadsStopped": true });
    event["reason"] = json!(match &stop.reason {
        Reason::Entry => "entry",
        Reason::EdgeOfHistory => {
            messages::note("The run cannot go back further: what came before this has been forgotten.");
            "entry"
        }
        Reason::Step => "step",
        Reason::Pause => "pause",
        Reason::Breakpoints(ids) => {
            event["hitBreakpointIds"] = json!(ids);
            "breakpoint"
        }
        Reason::Raised | Reason::Uncaught => {
            let (name, text) = run.trouble().unwrap_or_default();
            event["text"] = json!(if text.is_empty() { name } else { format!("{name}: {text}") });
            "exception"
        }
    });
    event
}

impl Client for Session {
    fn wants_attention(&self) -> bool {
        self.inbox.is_nudged() || !self.put_off.is_empty() && !self.is_going_back()
    }

    fn attend(&mut self, run: &mut Run<'_>) -> Order {
        self.running.iter_mut().for_each(|running| running.is_going_back = run.is_going_back());
        while self.wants_attention() {
            if self.is_going_back() {
                let Some(request) = self.receive() else { return Order::End };
                if !["pause", "restart", "terminate", "disconnect"].contains(&request.command.as_str()) {
                    self.put_off.push_back(request);
                    continue;
                }
                self.put_off.push_front(request);
            }
            if let Some(order) = self.serve_next(Some(run)) {
                return order;
            }
        }
        Order::Continue
    }

    fn stopped(&mut self, run: &mut Run<'_>, stop: Stop) -> Order {
        let Some(running) = &mut self.running else { return Order::End };
        running.console.show_board(&run.board(), stop.went_back);
        let mut event = stopped_event(&stop, run);
        if self.breakpoints.are_functions(&stop.reason) {
            event["reason"] = json!("function breakpoint");
        }
        messages::event("stopped", event);
        running.stop = Some(stop);
        self.inspector.forget();
        let order = loop {
            if let Some(order) = self.serve_next(Some(run)).filter(|&order| order != Order::Pause) {
                break order;
            }
        };
        self.inspector.forget();
        if let Some(running) = &mut self.running {
            (running.stop, running.is_going_back) = (None, goes_back(order));
        }
        order
    }

    fn log(&mut self, text: &str) {
        messages::note(text);
    }
}
