//! The `select` module. It asks each stream in turn, and sleeps on the board's clock in between.

use std::time::Duration;

use super::console;
use super::errno::{EINVAL, ENOENT};
use super::files::file;
use super::socket::parking::{Blocked, Call};
use crate::native::{Member, Members};
use crate::objects::{list, tuple};
use crate::protocol::stream::{self, Control, READABLE, WRITABLE};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const FAILED: u32 = 0x08;
const HUNG_UP: u32 = 0x10;
pub(super) const NOT_OPEN: u32 = 0x20;
const ONE_SHOT: u32 = 1;

const PERIOD: Duration = Duration::from_millis(1);
/// The usual limit of a process on open files, past which the desktop port cannot poll.
const MAX_FILE_NUMBERS: usize = 1024;

/// The fields of a poll object: a list of watches, and the place, flags and tuple of `ipoll`.
const WATCHES: u8 = 1;
const PLACE: u8 = 2;
const FLAGS: u8 = 3;
const PAIR: u8 = 4;

/// The fields of a watch. Its object is null while it is vacant, and its file number if it has none.
const OBJECT: u8 = 0;
const FILE_NUMBER: u8 = 1;
const WANTED: u8 = 2;
const HAPPENED: u8 = 3;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(select), 3..=4, select).only_on(|board| !board.hosted),
    Member::function(q!(poll), 0..=0, |vm, _| new_poll(vm)),
    Member::constant(q!(POLLIN), Value::small(READABLE as i32)),
    Member::constant(q!(POLLOUT), Value::small(WRITABLE as i32)),
    Member::constant(q!(POLLERR), Value::small(FAILED as i32)),
    Member::constant(q!(POLLHUP), Value::small(HUNG_UP as i32)),
]];

pub(crate) const POLL: TypeDef = TypeDef {
    next: Some(next_ready),
    members: &[&[
        Member::function(q!(register), 2..=3, |vm, args| {
            let events = args.get(2).map_or(Ok((READABLE | WRITABLE) as i32), |&events| vm.to_int(events))?;
            let watch = register(vm, args[0], args[1])?;
            vm.mem.set_word(watch, WANTED, events as u32);
            Ok(Value::NONE)
        }),
        Member::function(q!(unregister), 2..=2, |vm, args| {
            if let Some(watch) = find(vm, args[0], args[1]) {
                vm.mem.write(watch.0, [Value::NULL; 4]);
            }
            Ok(Value::NONE)
        }),
        Member::function(q!(modify), 3..=3, |vm, args| {
            let watch = find(vm, args[0], args[1]).ok_or_else(|| vm.errno_error(ENOENT))?;
            let events = vm.to_int(args[2])?;
            vm.mem.set_word(watch, WANTED, events as u32);
            Ok(Value::NONE)
        }),
        Member::function(q!(poll), 1..=2, |vm, args| {
            let timeout = timeout_millis(vm, args)?;
            wait_then(vm, &args[..1], timeout, |vm, args| {
                collect(vm, args[0], u32::MAX, |vm, watch| {
                    let [object, events] = report(vm, watch);
                    vm.new_pair(object, events)
                })
            })
        }),
        Member::function(q!(ipoll), 1..=3, |vm, args| {
            if vm.mem.field(args[0], PAIR) == Value::NULL {
                let pair = vm.new_pair(Value::NONE, Value::NONE)?;
                vm.mem.set_field(args[0], PAIR, pair);
            }
            let flags = args.get(2).map_or(Ok(0), |&flags| vm.to_int(flags))?;
            let timeout = timeout_millis(vm, args)?;
            vm.mem.set_word(args[0], FLAGS, flags as u32);
            wait_then(vm, &args[..1], timeout, |vm, args| {
                vm.mem.set_word(args[0], PLACE, 0);
                Ok(args[0])
            })
        }),
    ]],
    ..TypeDef::named(q!(poll))
};

fn new_poll(vm: &mut Vm) -> Res {
    let watches = vm.new_list(&[])?;
    vm.new_object([types::POLL, watches, Value(u32::MAX), Value(0), Value::NULL])
}

fn watches(vm: &Vm, poll: Value) -> &[Value] {
    list::items(vm, vm.mem.field(poll, WATCHES)).values(vm)
}

fn find(vm: &Vm, poll: Value, object: Value) -> Option<Value> {
    watches(vm, poll).iter().copied().find(|&watch| vm.mem.field(watch, OBJECT) == object)
}

/// The object's watch, which is made if it has none.
fn register(vm: &mut Vm, poll: Value, object: Value) -> Res {
    if let Some(watch) = find(vm, poll, object) {
        return Ok(watch);
    }
    let number = if vm.board.hosted && vm.is_int(object) {
        Some(vm.to_int(object)?.try_into().map_err(|_| vm.bare_error(types::VALUE_ERROR))?)
    } else if vm.board.hosted {
        vm.check_stream(object)?;
        vm.try_control(object, Control::FileNumber)?
    } else {
        vm.check_stream(object).map(|()| None)?
    };
    let words =
        [object, number.map_or(Value::NULL, |number| Value::small(number as i32)), Value(0), Value(0)];
    if let Some(vacant) = find(vm, poll, Value::NULL) {
        vm.mem.write(vacant.0, words);
        return Ok(vacant);
    }
    let watch = vm.new_object(words)?;
    vm.list_push(vm.mem.field(poll, WATCHES), watch).map(|()| watch)
}

fn events_of(vm: &mut Vm, watch: Value) -> Res<u32> {
    let (object, wanted) = (vm.keep(vm.mem.field(watch, OBJECT)), vm.mem.word(watch, WANTED));
    match vm.mem.field(watch, FILE_NUMBER).as_small().map(|number| number as u32) {
        _ if object == Value::NULL => Ok(0),
        None => stream::control(vm, object, Control::Poll(wanted)),
        Some(number @ ..=console::STDERR) => Ok(vm.console_events(number, wanted)),
        Some(number) => Ok(if file::is_open(vm, number) { wanted & (READABLE | WRITABLE) } else { NOT_OPEN }),
    }
}

/// Asks every stream once, and says whether any is ready.
fn ask_all(vm: &mut Vm, poll: Value) -> Res<bool> {
    let (mut place, mut is_any_ready) = (0, false);
    while let Some(&watch) = watches(vm, poll).get(place) {
        let events = vm.scoped(|vm| events_of(vm, watch))?;
        if vm.mem.field(watch, OBJECT) != Value::NULL {
            vm.mem.set_word(watch, HAPPENED, events);
        }
        (place, is_any_ready) = (place + 1, is_any_ready || events != 0);
    }
    Ok(is_any_ready)
}

/// `args` is the poll object alone.
fn wait_then(vm: &mut Vm, args: &[Value], timeout: Option<Duration>, finish: Call) -> Res {
    let poll = args[0];
    let has_number = |watch: &&Value| vm.mem.field(**watch, FILE_NUMBER) != Value::NULL;
    if watches(vm, poll).iter().filter(has_number).count() > MAX_FILE_NUMBERS {
        return Err(vm.errno_error(EINVAL));
    }
    let deadline = timeout.map(|timeout| vm.uptime().saturating_add(timeout));
    let is_on_socket =
        |vm: &Vm, watch| vm.mem.field(watch, OBJECT).present().is_some_and(|it| vm.is_socket(it));
    if timeout != Some(Duration::ZERO)
        && vm.shares_network()
        && watches(vm, poll).iter().any(|&watch| is_on_socket(vm, watch))
    {
        let is_ready: Call<bool> = |vm, args| ask_all(vm, args[0]);
        return vm.begin_when_ready(Blocked { is_ready, finish, give_up: finish, deadline }, args);
    }
    let long_wait = vm.enter_long_wait();
    while !ask_all(vm, poll)? {
        match deadline.map_or(Duration::MAX, |deadline| deadline.saturating_sub(vm.uptime())) {
            Duration::ZERO => break,
            left => doze(vm, poll, left)?,
        }
        vm.turn_long_wait(long_wait);
    }
    finish(vm, args)
}

/// Sockets end the sleep themselves. Other streams have to be asked again soon.
fn doze(vm: &mut Vm, poll: Value, left: Duration) -> Res<()> {
    let all =
        watches(vm, poll).iter().map(|&watch| (vm.mem.field(watch, OBJECT), vm.mem.word(watch, WANTED)));
    let all = all.filter(|&(object, _)| object != Value::NULL);
    let sockets = Vec::from_iter(all.clone().filter(|&(object, _)| vm.is_socket(object)));
    let has_others = sockets.len() < all.count();
    vm.await_sockets(&sockets, if has_others { left.min(PERIOD) } else { left })
}

/// `args` are the poll object and maybe a timeout in milliseconds.
fn timeout_millis(vm: &mut Vm, args: &[Value]) -> Res<Option<Duration>> {
    let timeout =
        args.get(1).and_then(|timeout| timeout.given()).map(|timeout| vm.to_int(timeout)).transpose()?;
    Ok(timeout.and_then(|millis| millis.try_into().ok()).map(Duration::from_millis))
}

fn report(vm: &Vm, watch: Value) -> [Value; 2] {
    [vm.mem.field(watch, OBJECT), Value::small(vm.mem.word(watch, HAPPENED) as i32)]
}

/// A list with an item for each watch to which one of `events` happened.
fn collect(vm: &mut Vm, poll: Value, events: u32, item: fn(&mut Vm, Value) -> Res) -> Res {
    let ready = watches(vm, poll).iter().copied().filter(|&watch| vm.mem.word(watch, HAPPENED) & events != 0);
    let items = Vec::from_iter(ready).into_iter().map(|watch| item(vm, watch)).collect::<Res<Vec<_>>>()?;
    vm.new_list(&items)
}

/// Gives the same tuple each time, and so takes no heap.
fn next_ready(vm: &mut Vm, poll: Value) -> Res {
    while let Some(&watch) = watches(vm, poll).get(vm.mem.word(poll, PLACE) as usize) {
        vm.mem.set_word(poll, PLACE, vm.mem.word(poll, PLACE) + 1);
        if vm.mem.word(watch, HAPPENED) != 0 {
            let pair = vm.mem.field(poll, PAIR);
            vm.mem.write(tuple::items(vm, pair).span().address, report(vm, watch));
            if vm.mem.word(poll, FLAGS) & ONE_SHOT != 0 {
                vm.mem.set_word(watch, WANTED, 0);
            }
            return Ok(pair);
        }
    }
    vm.mem.set_word(poll, PLACE, u32::MAX);
    Ok(Value::DONE)
}

fn select(vm: &mut Vm, args: &[Value]) -> Res {
    let poll = new_poll(vm)?;
    for (&objects, events) in args.iter().zip([READABLE, WRITABLE, FAILED | HUNG_UP]) {
        vm.to_items(objects)?;
        vm.for_each(objects, |vm, object| {
            let watch = register(vm, poll, object)?;
            vm.mem.set_word(watch, WANTED, vm.mem.word(watch, WANTED) | events);
            Ok(())
        })?;
    }
    let seconds =
        args.get(3).and_then(|timeout| timeout.given()).map(|timeout| vm.to_float(timeout)).transpose()?;
    let millis =
        seconds.filter(|&seconds| seconds >= 0.0).map(|seconds| vm.float.mul(seconds, 1000.0) as u32);
    wait_then(vm, &[poll], millis.map(|millis| Duration::from_millis(millis.into())), sort_by_event)
}

fn sort_by_event(vm: &mut Vm, args: &[Value]) -> Res {
    let mut lists = [Value::NULL; 3];
    for (list, events) in lists.iter_mut().zip([READABLE, WRITABLE, !(READABLE | WRITABLE)]) {
        *list = collect(vm, args[0], events, |vm, watch| Ok(vm.mem.field(watch, OBJECT)))?;
    }
    vm.new_tuple(&lists)
}
