//! Parks a thread until its call on sockets can go on. Were it to wait inside the built-in, it would be held
//! there by the next thread that did the same, which may be waiting for it.

use std::time::Duration;

use super::waiting::TURN;
use crate::interpreter::Wait;
use crate::objects::tuple;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) type Call<T = Value> = fn(&mut Vm, &[Value]) -> Res<T>;

#[derive(Clone, Copy)]
pub(crate) struct Blocked {
    pub(crate) is_ready: Call<bool>,
    pub(crate) finish: Call,
    /// Runs in place of `finish` once the deadline has passed.
    pub(crate) give_up: Call,
    pub(crate) deadline: Option<Duration>,
}

impl Vm {
    /// Whether a thread would have to be parked, if its call could not go on.
    pub(crate) fn shares_network(&mut self) -> bool {
        self.threads.frames().next().is_some() && self.host.network().is_some()
    }

    pub(crate) fn begin_when_ready(&mut self, blocked: Blocked, args: &[Value]) -> Res {
        if (blocked.is_ready)(self, args)? {
            return (blocked.finish)(self, args);
        }
        // The board's wait needs no heap, so this one works while the heap is locked.
        let locks = self.heap.policy().locks;
        self.heap.change_policy(|policy| policy.locks = 0);
        let args = self.new_tuple(args);
        self.heap.change_policy(|policy| policy.locks = locks);
        self.park(blocked, args?)
    }

    fn park(&mut self, blocked: Blocked, args: Value) -> Res {
        self.machine.clock.keep_pace(self.host.as_mut(), TURN);
        self.modules.sockets.blocked.insert(args.0, blocked);
        let until = self.uptime().saturating_add(TURN);
        let waited = self.begin_wait(Wait::Until(until));
        self.finally(waited, [args], |vm, waited, [args, ..]| {
            let blocked = vm.modules.sockets.blocked.remove(&args.0).ok_or_else(|| vm.corrupt())?;
            waited?;
            vm.keep(args);
            let spread = tuple::items(vm, args).values(vm).to_vec();
            if (blocked.is_ready)(vm, &spread)? {
                (blocked.finish)(vm, &spread)
            } else if blocked.deadline.is_some_and(|deadline| vm.uptime() >= deadline) {
                (blocked.give_up)(vm, &spread)
            } else {
                vm.park(blocked, args)
            }
        })
    }
}
