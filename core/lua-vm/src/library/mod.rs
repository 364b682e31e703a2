//! The standard libraries. Each lists its functions in the order in which Lua adds them, so `pairs` agrees.

mod base;
mod coroutine;
pub(crate) mod debug;
pub(crate) mod io;
pub(crate) mod math;
mod os;
mod package;
mod string;
mod table;

use ferrule_machine::RunOptions;

use crate::vm::Vm;

#[derive(Default)]
pub(crate) struct State {
    /// Kept for its capacity; see `Vm::give_built`.
    pub(crate) buffer: Vec<u8>,
    random: math::Random,
    io: io::State,
    patterns: string::Patterns,
    temporary_names: u32,
}

pub(crate) fn open(vm: &mut Vm, options: &RunOptions) {
    base::open(vm);
    let coroutine = vm.add_library("coroutine", coroutine::FUNCTIONS);
    vm.yield_function = vm.field(coroutine, "yield");
    package::open(vm, &options.search_path);
    vm.add_library("table", table::FUNCTIONS);
    io::open(vm);
    vm.add_library("os", os::FUNCTIONS);
    string::open(vm);
    math::open(vm);
    vm.add_library("debug", debug::FUNCTIONS);

    let arg = vm.heap.table(options.argv.len().saturating_sub(1), 2);
    for (index, text) in (-1..).zip(["ferrule"].into_iter().chain(options.argv.iter().map(String::as_str))) {
        let text = vm.string(text);
        arg.set(&mut vm.heap, i32::into(index), text);
    }
    vm.set_field(vm.globals(), "arg", arg);
}
