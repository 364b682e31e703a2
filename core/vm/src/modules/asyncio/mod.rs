//! The `_asyncio` module: tasks, their queue, and the steps that `frozen/asyncio/core.py` takes most often.

pub(crate) mod queue;

use ferrule_compiler::bytecode::BinaryOp;

use super::time::{ticks_after, ticks_between};
use crate::heap::{BLOCK_BYTES, HEAP_START};
use crate::native::{Args, Member, Members};
use crate::objects::table;
use crate::protocol::Attribute;
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The fields of a task. The first three link it into a queue.
const EARLIER: u8 = 1;
const LATER: u8 = 2;
const PARENT: u8 = 3;
const COROUTINE: u8 = 4;
/// What it waits on, or the exception to wake it with, or at its end the exception that ended it.
const DATA: u8 = 5;
/// While it runs: `True`, a queue of the tasks that await it, or a function to call at its end.
/// Afterwards: whether it was awaited, as `False`, or not, as `None`.
const STATE: u8 = 6;
/// When it is due, in ticks.
const KEY: u8 = 7;

/// The field of the one object that `sleep` gives: the time to wake, or null once the task is queued.
const WAKE_TIME: u8 = 1;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The globals of `asyncio.core`, which the last task was made with.
    pub(super) context: Value,
    sleeper: Value,
}

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(TaskQueue), types::TASK_QUEUE),
    Member::constant(q!(Task), types::TASK),
    Member::constant(q!(_Sleeper), types::SLEEPER),
    Member::keywords(q!(_sleep), 0..=1, sleep),
    Member::keywords(q!(_sleep_ms), 0..=1, |vm, args| {
        let millis = duration_argument(vm, args)?;
        sleep_ms(vm, millis)
    }),
    Member::function(q!(_pop_due), 1..=1, pop_due),
    Member::function(q!(_resume), 1..=1, resume),
]];

pub(crate) const TASK: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let args = args.only_positional(vm, 1..=2)?;
        if let Some(&context) = args.get(1) {
            vm.modules.asyncio.context = context;
        }
        const UNLINKED: Value = Value::NULL;
        vm.new_object([
            types::TASK,
            UNLINKED,
            UNLINKED,
            UNLINKED,
            args[0],
            Value::NONE,
            Value::TRUE,
            Value::small(0),
        ])
    }),
    attribute: Some(|vm, task, name| {
        let field = match name {
            q!(coro) => COROUTINE,
            q!(data) => DATA,
            q!(state) => STATE,
            q!(ph_key) => KEY,
            _ => return Ok(None),
        };
        Ok(Some(Attribute::from(vm.mem.field(task, field))))
    }),
    set_attribute: Some(|vm, task, name, value| {
        let is_settable = matches!(name, q!(data) | q!(state)) && value != Value::NULL;
        if is_settable {
            vm.mem.set_field(task, if name == q!(data) { DATA } else { STATE }, value);
        }
        Ok(is_settable)
    }),
    next: Some(await_task),
    members: &[&[
        Member::function(q!(done), 1..=1, |vm, args| Ok(is_done(vm, vm.native_part(args[0])).into())),
        Member::function(q!(cancel), 1..=1, cancel),
    ]],
    ..TypeDef::named(q!(Task))
};

pub(crate) const SLEEPER: TypeDef = TypeDef {
    next: Some(|vm, sleeper| {
        let Some(wake_time) = vm.mem.field(sleeper, WAKE_TIME).present() else { return Ok(Value::DONE) };
        vm.mem.set_field(sleeper, WAKE_TIME, Value::NULL);
        let task = current_task(vm)?;
        schedule(vm, task, wake_time).map(|()| Value::NONE)
    }),
    ..TypeDef::named(q!(SingletonGenerator))
};

#[inline]
fn to_task(vm: &mut Vm, value: Value) -> Res {
    let task = vm.native_part(value);
    if vm.is_object(task, types::TASK) { Ok(task) } else { Err(vm.type_error("expected a Task")) }
}

impl Vm {
    /// What the tasks run that have yet to end. Tasks wait in many places, so this looks through the heap.
    pub(crate) fn unfinished_coroutines(&self) -> impl Iterator<Item = Value> {
        let objects = self.heap.allocations().map(|it| Value(HEAP_START + it.start as u32 * BLOCK_BYTES));
        let tasks = objects.filter(|&object| self.is_object(object, types::TASK) && !is_done(self, object));
        tasks.map(|task| self.mem.field(task, COROUTINE))
    }
}

fn is_done(vm: &Vm, task: Value) -> bool {
    matches!(vm.mem.field(task, STATE), Value::NONE | Value::FALSE)
}

/// A global of `asyncio.core`.
#[inline]
fn shared(vm: &mut Vm, name: Qstr) -> Res {
    let context = vm.modules.asyncio.context;
    let value = vm.is_dict(context).then(|| table::map(context).get_name(vm, name)).flatten();
    value.ok_or_else(|| vm.error(types::RUNTIME_ERROR, "no running event loop"))
}

#[inline]
fn current_task(vm: &mut Vm) -> Res {
    let task = shared(vm, q!(cur_task))?;
    to_task(vm, task)
}

#[inline]
fn to_queue(vm: &mut Vm, value: Value) -> Res {
    if vm.is_object(value, types::TASK_QUEUE) {
        Ok(value)
    } else {
        Err(vm.type_error("expected a TaskQueue"))
    }
}

#[inline]
fn schedule(vm: &mut Vm, task: Value, time: Value) -> Res<()> {
    let queue = shared(vm, q!(_task_queue)).and_then(|queue| to_queue(vm, queue))?;
    queue::push(vm, queue, task, time)
}

#[inline]
fn duration_argument(vm: &mut Vm, args: Args<'_>) -> Res {
    match args.positional {
        &[duration] if args.keywords.is_empty() => Ok(duration),
        _ => args.parse(vm, [q!(t)], 1, 1).map(|[duration]| duration),
    }
}

fn sleep(vm: &mut Vm, args: Args<'_>) -> Res {
    let seconds = duration_argument(vm, args)?;
    let millis = match seconds.as_small().and_then(|seconds| Value::try_small(i64::from(seconds) * 1000)) {
        Some(millis) => millis,
        None => {
            let millis = vm.binary(BinaryOp::Multiply, seconds, Value::small(1000))?;
            vm.call(types::INT, &[millis])?
        }
    };
    sleep_ms(vm, millis)
}

fn sleep_ms(vm: &mut Vm, millis: Value) -> Res {
    let is_positive = match millis.as_small() {
        Some(millis) => millis > 0,
        None => vm.compare(BinaryOp::More, millis, Value::small(0))?,
    };
    let (now, delay) = (vm.ticks_ms(), if is_positive { vm.to_int(millis)? } else { 0 });
    let wake_time = ticks_after(vm, now, delay)?;
    if vm.modules.asyncio.sleeper == Value::NULL {
        vm.modules.asyncio.sleeper = vm.in_rom(|vm| vm.new_object([types::SLEEPER]))?;
    }
    vm.mem.set_field(vm.modules.asyncio.sleeper, WAKE_TIME, wake_time);
    Ok(vm.modules.asyncio.sleeper)
}

/// Takes a queue's first task if its time has come, and else gives `None`.
fn pop_due(vm: &mut Vm, args: &[Value]) -> Res {
    let (queue, now) = (to_queue(vm, args[0])?, vm.ticks_ms());
    match queue::first(vm, queue).filter(|&task| ticks_between(now, vm.mem.field(task, KEY)) <= 0) {
        Some(task) => queue::unlink(vm, task).map(|()| task),
        None => Ok(Value::NONE),
    }
}

/// Runs a task until it waits, raising in it what its `data` holds. Its end is a `StopIteration`.
fn resume(vm: &mut Vm, args: &[Value]) -> Res {
    let task = to_task(vm, args[0])?;
    let (coroutine, thrown) = (vm.mem.field(task, COROUTINE), vm.keep(vm.mem.field(task, DATA)).given());
    vm.mem.set_field(task, DATA, Value::NONE);
    if vm.is_object(coroutine, types::GENERATOR) {
        let started = vm.begin_resume(coroutine, Value::NONE, thrown.unwrap_or(Value::NULL));
        return vm.stop_at_end(started);
    }
    let method = vm.method(coroutine, if thrown.is_some() { q!(throw) } else { q!(send) })?;
    vm.nested(|vm| vm.begin_call_attribute(method, &[thrown.unwrap_or(Value::NONE)]))
}

/// One step of `await task`: gives its outcome, or has the current task wait for that.
fn await_task(vm: &mut Vm, task: Value) -> Res {
    if is_done(vm, task) {
        vm.mem.set_field(task, STATE, Value::FALSE);
        let raised = vm.to_raised(vm.mem.field(task, DATA));
        return vm.end_at_stop_iteration(Err(raised));
    }
    if vm.mem.field(task, STATE) == Value::TRUE {
        let waiters = queue::new(vm)?;
        vm.mem.set_field(task, STATE, waiters);
    }
    let waiters = vm.mem.field(task, STATE);
    if !vm.is_object(waiters, types::TASK_QUEUE) {
        return Err(vm.error(types::RUNTIME_ERROR, "can't wait"));
    }
    let (waiter, now) = (current_task(vm)?, vm.ticks_ms());
    queue::push(vm, waiters, waiter, now)?;
    vm.mem.set_field(waiter, DATA, task);
    Ok(Value::NONE)
}

fn cancel(vm: &mut Vm, args: &[Value]) -> Res {
    let mut task = vm.native_part(args[0]);
    if is_done(vm, task) {
        return Ok(Value::FALSE);
    }
    if task == shared(vm, q!(cur_task))? {
        return Err(vm.error(types::RUNTIME_ERROR, "can't cancel self"));
    }
    // Cancelling a task that awaits another cancels that one.
    while vm.is_object(vm.mem.field(task, DATA), types::TASK) {
        vm.tick()?;
        task = vm.mem.field(task, DATA);
    }
    let (awaited, now) = (vm.keep(vm.mem.field(task, DATA)), vm.ticks_ms());
    vm.keep(task);
    if let Some(remove) = vm.find_attribute(awaited, q!(remove))? {
        vm.nested(|vm| vm.call_attribute(remove, &[task]))?;
        schedule(vm, task, now)?;
    } else if ticks_between(now, vm.mem.field(task, KEY)) > 0 {
        schedule(vm, task, now)?;
    }
    let cancelled = shared(vm, q!(CancelledError))?;
    vm.mem.set_field(task, DATA, cancelled);
    Ok(Value::TRUE)
}
