//! `coroutine`

use crate::heap::{Closure, Gc, Status, Thread};
use crate::native::Entry;
use crate::stack::Stack;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(super) const FUNCTIONS: &[Entry] = &[
    Entry("create", |vm| create(vm).and_then(|thread| vm.give(thread)), None),
    Entry("resume", resume, None),
    Entry("running", |vm| vm.give((!vm.resumers.is_empty()).then_some(vm.thread)), None),
    Entry(
        "status",
        |vm| thread_arg(vm).and_then(|thread| vm.give_string(status(vm, thread))),
        Some(|vm, args| Some(vm.string(status(vm, args.first()?.get()?)))),
    ),
    Entry("wrap", wrap, None),
    Entry("yield", |vm| Err(vm.suspend()), None),
];

fn create(vm: &mut Vm) -> Res<Gc<Thread>> {
    if !vm.arg(1).is::<Closure>() {
        return Err(vm.argument_error(1, "Lua function expected"));
    }
    let mut stack = Stack::new();
    stack.push(vm.arg(1));
    Ok(vm.heap.thread(Some(stack), vm.thread.globals.get()))
}

fn thread_arg(vm: &mut Vm) -> Res<Gc<Thread>> {
    vm.arg(1).get().ok_or_else(|| vm.argument_error(1, "coroutine expected"))
}

fn status(vm: &Vm, thread: Gc<Thread>) -> &'static str {
    match thread.status.get() {
        Status::Suspended => "suspended",
        Status::Active if thread == vm.thread => "running",
        Status::Active => "normal",
        Status::Dead => "dead",
    }
}

#[inline(always)]
fn try_resume(vm: &mut Vm, thread: Gc<Thread>, arguments: usize) -> Res<Result<usize, Value>> {
    if thread.status.get() == Status::Suspended {
        return vm.resume(thread, arguments);
    }
    Ok(Err(vm.string(format!("cannot resume {} coroutine", status(vm, thread)))))
}

fn resume(vm: &mut Vm) -> Res<usize> {
    let thread = thread_arg(vm)?;
    match try_resume(vm, thread, vm.args().len() - 1)? {
        Ok(count) => {
            vm.set_arg(1, true);
            Ok(count + 1)
        }
        Err(error) => vm.give_all(&[Value::FALSE, error]),
    }
}

fn wrap(vm: &mut Vm) -> Res<usize> {
    let thread = create(vm)?;
    let function = vm.function(resume_wrapped, &[thread.into()]);
    vm.give(function)
}

fn resume_wrapped(vm: &mut Vm) -> Res<usize> {
    let thread = vm.captured(0).get().expect("it was made with one");
    try_resume(vm, thread, vm.args().len())?.map_err(|error| match vm.to_text(error) {
        Some(message) => vm.error(message.bytes()),
        None => vm.raise(error),
    })
}
