//! `debug.sethook`. While any thread has a hook, every op's function is replaced by one that calls it first, so code
//! without hooks pays nothing.

use ferrule_lua::Op as Operation;

use super::cursor::{Exit, Pc, Registers};
use super::translate;
use crate::heap::{Closure, Gc, Thread};
use crate::value::Value;
use crate::vm::{Res, Vm};

#[derive(Clone, Copy, Default)]
pub(crate) struct Hook {
    pub(crate) function: Value,
    pub(crate) mask: u8,
    /// It is called after so many instructions, unless that is zero.
    pub(crate) period: u32,
    counted: u32,
    is_running: bool,
}

impl Hook {
    pub(crate) const CALL: u8 = 1;
    pub(crate) const RETURN: u8 = 2;
    pub(crate) const LINE: u8 = 4;
    const COUNT: u8 = 8;

    pub(crate) fn new(function: Value, mask: u8, period: u32) -> Self {
        Self { function, mask: mask | if period > 0 { Self::COUNT } else { 0 }, period, ..Self::default() }
    }
}

impl Vm {
    pub(crate) fn set_hook(&mut self, thread: Gc<Thread>, hook: Hook) {
        let old = thread.hook.replace(Hook { is_running: thread.hook.get().is_running, ..hook });
        self.hooked_threads = self.hooked_threads + usize::from(hook.mask != 0) - usize::from(old.mask != 0);
        if self.has_hooks != (self.hooked_threads > 0) {
            self.has_hooks = !self.has_hooks;
            self.heap.codes().iter().for_each(|code| translate::choose_handlers(code, self.has_hooks));
            self.last_hooked = (0, 0);
            self.renew_budget();
        }
    }

    #[cold]
    pub(super) fn hook_event(&mut self, kind: u8, name: &str, line: Option<u32>) -> Res<()> {
        let (thread, hook) = (self.thread, self.thread.hook.get());
        if hook.mask & kind == 0 || hook.is_running {
            return Ok(());
        }
        thread.hook.set(Hook { is_running: true, ..hook });
        let name = self.string(name);
        let result = self.call(hook.function, &[name, line.into()]);
        thread.hook.set(Hook { is_running: false, ..thread.hook.get() });
        result.map(drop)
    }

    fn hook_instruction(&mut self, closure: Gc<Closure>, previous: usize, index: usize) -> Res<()> {
        let (mut hook, proto) = (self.thread.hook.get(), &closure.code.proto);
        hook.counted += u32::from(hook.period > 0 && !hook.is_running);
        let is_due = hook.period > 0 && hook.counted >= hook.period;
        self.thread.hook.set(Hook { counted: if is_due { 0 } else { hook.counted }, ..hook });
        if is_due {
            self.hook_event(Hook::COUNT, "count", None)?;
        }
        let line = proto.lines.get(index).copied();
        if index <= previous || line != proto.lines.get(previous).copied() {
            self.hook_event(Hook::LINE, "line", line)?;
        }
        if proto.code[index].op() == Some(Operation::Return) {
            self.hook_event(Hook::RETURN, "return", None)?;
            for _ in 0..self.stack.current().tail_calls {
                self.hook_event(Hook::RETURN, "tail return", None)?;
            }
        }
        Ok(())
    }
}

pub(super) fn hooked(vm: &mut Vm, pc: Pc, registers: Registers, closure: Gc<Closure>) -> Exit {
    vm.stack.current_mut().pc = pc.0;
    if vm.ends_chain() {
        return Exit::Continue;
    }
    let index = vm.stack.current().position().map_or(0, |(_, index)| index);
    // After a call, or when the hook is new, the op that ran before in this frame is the one before it in the code.
    let previous = match std::mem::replace(&mut vm.last_hooked, (vm.stack.frame_count(), index)) {
        (frames, previous) if frames == vm.stack.frame_count() && index > 0 => previous,
        _ => index.saturating_sub(1),
    };
    let instruction = closure.code.proto.code[index];
    let is_part_of_test =
        index == previous + 1 && closure.code.proto.code[previous].op().is_some_and(Operation::is_test);
    let takes_open_list = instruction.b() == 0
        && matches!(
            instruction.op(),
            Some(Operation::Call | Operation::TailCall | Operation::Return | Operation::SetList)
        );
    let (open_len, frame_top) = (vm.stack.len(), registers.from(closure.code.registers).0);
    vm.stack.top = if takes_open_list { vm.stack.top.max(frame_top) } else { frame_top };
    if !is_part_of_test && let Err(unwind) = vm.hook_instruction(closure, previous, index) {
        return Exit::Unwind(unwind);
    }
    vm.last_hooked = (vm.stack.frame_count(), index);
    if takes_open_list {
        vm.stack.truncate(open_len);
    }
    translate::single_handler(&closure.code, index)(vm, pc, vm.registers(), closure)
}
