//! The threads and the tasks of a run, and their frames.

use std::path::PathBuf;
use std::rc::Rc;

use super::{Run, Trouble};
use crate::code::Code;
use crate::code::op::Op;
use crate::heap::HEAP_START;
use crate::interpreter::{Frames, MAIN_THREAD};
use crate::objects::generator;
use crate::types;
use crate::value::Value;
use crate::vm::Vm;

/// No real chain of `await`s is longer.
const MAX_AWAITS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackId {
    /// As `_thread.get_ident()` gives it. A running task or interrupt handler is part of its thread's stack.
    Thread(u32),
    /// A suspended task, by the address of its coroutine.
    Task(u32),
}

impl StackId {
    pub const MAIN: Self = Self::Thread(MAIN_THREAD);

    pub(super) fn is_main(self) -> bool {
        self == Self::MAIN
    }
}

#[derive(Clone, Debug)]
pub struct Stack {
    pub id: StackId,
    pub name: String,
}

impl Stack {
    pub fn main() -> Self {
        Self { id: StackId::MAIN, name: "Main thread".into() }
    }
}

/// Good until the run moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameId {
    stack: StackId,
    index: usize,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// `None` for a frame that only has the script's globals.
    pub id: Option<FrameId>,
    pub name: String,
    pub file: Option<PathBuf>,
    pub line: u32,
    /// It is no call: it marks where an interrupt came, or that nothing is running.
    pub is_label: bool,
}

/// A call that is running or suspended.
#[derive(Clone)]
pub(super) struct Activation {
    pub(super) code: Rc<Code>,
    pub(super) registers: u32,
    position: usize,
    key: FrameKey,
    is_handler: bool,
}

/// Tells a call from the others that are alive, and is the same when the run is replayed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FrameKey {
    pub(super) bytecode: u32,
    home: Home,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Generator(Value),
    Thread { id: u32, depth: usize },
}

impl FrameKey {
    pub(super) fn runs(self, code: &Code) -> bool {
        self.bytecode == code.bytecode
    }

    pub(super) fn is_generator(self) -> bool {
        matches!(self.home, Home::Generator(_))
    }
}

fn key_of(thread: u32, frames: &Frames, depth: usize) -> FrameKey {
    let (code, _, _, holder) = frames.look_at(depth);
    let home = if code.signature.flags.generator {
        Home::Generator(holder)
    } else {
        Home::Thread { id: thread, depth }
    };
    FrameKey { bytecode: code.bytecode, home }
}

fn activation(thread: u32, frames: &Frames, depth: usize) -> Activation {
    let (code, position, registers, _) = frames.look_at(depth);
    let (key, is_handler) = (key_of(thread, frames, depth), frames.handlers.contains(&depth));
    Activation { code: code.clone(), registers, position, key, is_handler }
}

impl Activation {
    /// The firmware's frozen code, and the VM's own, lie below the heap.
    fn is_firmware(&self) -> bool {
        self.code.bytecode < HEAP_START
    }
}

impl Vm {
    /// Hard handlers that run while every thread waits count as the main thread's.
    pub(super) fn current_stack(&self) -> StackId {
        StackId::Thread(self.threads.current.max(MAIN_THREAD))
    }

    pub(super) fn top_key(&self) -> FrameKey {
        key_of(self.threads.current, &self.frames, self.frames.depth() - 1)
    }

    pub(super) fn top_frame(&self) -> FrameId {
        let stack = self.current_stack();
        FrameId { stack, index: self.activations(stack).len() - 1 }
    }

    pub(super) fn exists(&self, stack: StackId) -> bool {
        match stack {
            StackId::Thread(id) => id == MAIN_THREAD || self.threads.is_alive(id),
            StackId::Task(coroutine) => !self.has_finished(Value(coroutine)),
        }
    }

    pub(super) fn has_finished(&self, coroutine: Value) -> bool {
        !self.is_object(coroutine, types::GENERATOR)
            || self.mem.field(coroutine, generator::POSITION) == generator::FINISHED
    }

    fn all_threads(&self) -> impl Iterator<Item = (u32, &Frames)> {
        self.threads.waiting().chain([(self.threads.current, &self.frames)])
    }

    /// The outermost first.
    fn activations(&self, stack: StackId) -> Vec<Activation> {
        match stack {
            StackId::Thread(id) => {
                let owners = [id].into_iter().chain((id == MAIN_THREAD).then_some(0));
                let threads = owners.filter_map(|id| self.all_threads().find(|(known, _)| *known == id));
                let each =
                    |(id, frames)| (0..Frames::depth(frames)).map(move |at| activation(id, frames, at));
                threads.flat_map(each).collect()
            }
            StackId::Task(coroutine) => {
                let awaited = |outer: &Activation| match outer.code.body.slot(outer.position).get() {
                    Op::YieldFrom { inner } => self.suspended(self.mem.item(outer.registers, inner)),
                    _ => None,
                };
                std::iter::successors(self.suspended(Value(coroutine)), awaited).take(MAX_AWAITS).collect()
            }
        }
    }

    fn suspended(&self, this: Value) -> Option<Activation> {
        if self.has_finished(this) || self.mem.field(this, generator::PENDING_THROW) == Value::NULL {
            return None;
        }
        let code = self.peek_code(this)?.clone();
        let position = self.mem.field(this, generator::POSITION).as_small().unwrap_or(0) as usize;
        let key = FrameKey { bytecode: code.bytecode, home: Home::Generator(this) };
        let registers = this.0.wrapping_add(generator::HEADER_BYTES);
        (position < code.body.ops.len()).then_some(Activation {
            code,
            registers,
            position,
            key,
            is_handler: false,
        })
    }

    /// Of the frames that have lines to stop at.
    pub(super) fn frame_keys(&self, stack: StackId) -> Vec<FrameKey> {
        let own = self.activations(stack).into_iter().filter(|frame| frame.code.body.sites.is_some());
        own.map(|frame| frame.key).collect()
    }

    /// The coroutine that the event loop has resumed, if the stack has one.
    pub(super) fn task_coroutine(&self, stack: StackId) -> Option<Value> {
        self.activations(stack).windows(2).rev().find_map(|pair| match pair[1].key.home {
            Home::Generator(coroutine) if pair[0].is_firmware() => Some(coroutine),
            _ => None,
        })
    }

    pub(super) fn activation(&self, frame: FrameId) -> Option<Activation> {
        self.activations(frame.stack).into_iter().nth(frame.index)
    }

    /// The dict in which a frame without local variables keeps its names.
    pub(super) fn namespace(&self, frame: FrameId) -> Option<Value> {
        let all = self.activations(frame.stack);
        let has_dict = |it: &Activation| {
            it.code
                .body
                .sites
                .as_ref()
                .map_or(it.code.origin.is_some(), |it| it.origins.function.locals.is_none())
        };
        let own = all.get(frame.index).filter(|own| has_dict(own))?;
        let is_module = own.code.origin.as_ref().is_some_and(|origin| origin.names_are_global);
        // Only the running thread's innermost class body has its dict at hand.
        let is_at_hand = frame.stack == StackId::Thread(self.threads.current)
            && all.iter().rposition(has_dict) == Some(frame.index);
        Some(if is_at_hand && !is_module { self.locals } else { own.code.globals })
    }
}

impl Run<'_> {
    pub fn stacks(&self) -> Vec<Stack> {
        let vm = &*self.vm;
        let mut ids =
            Vec::from_iter(vm.all_threads().map(|(id, _)| id.max(MAIN_THREAD)).chain([MAIN_THREAD]));
        ids.sort_unstable();
        ids.dedup();
        let with_function = |kind: String, id: StackId| {
            let frames = vm.activations(id);
            let first = frames.iter().find(|frame| !frame.is_firmware());
            let named = first.or(frames.first().filter(|_| matches!(id, StackId::Task(_))));
            let name = named.map(|frame| format!("{kind}: {}", vm.qstr_text(frame.code.name)));
            Stack { id, name: name.unwrap_or(kind) }
        };
        let threads = ids.into_iter().map(|id| match id {
            MAIN_THREAD => Stack::main(),
            _ => with_function(format!("Thread {id}"), StackId::Thread(id)),
        });
        let tasks = vm.unfinished_coroutines().filter(|&coroutine| vm.suspended(coroutine).is_some());
        threads
            .chain(tasks.map(|coroutine| with_function("Task".into(), StackId::Task(coroutine.0))))
            .collect()
    }

    /// The innermost first, and without the firmware's own.
    pub fn frames(&self, stack: StackId) -> Vec<Frame> {
        let (vm, debugger) = (&*self.vm, self.vm.debug());
        let label = |name: &str| Frame { id: None, name: name.into(), file: None, line: 0, is_label: true };
        // For code without sites, such as assembler.
        let file_named =
            |name: &str| debugger.files.iter().find(|it| it.ends_with(name.trim_start_matches('/')));
        let (all, mut frames) = (vm.activations(stack), Vec::new());
        for (index, frame) in all.iter().enumerate() {
            frames.extend(frame.is_handler.then(|| label("<interrupt>")));
            let (body, is_top) = (&frame.code.body, stack == vm.current_stack() && index + 1 == all.len());
            let line = debugger.here.line.filter(|_| is_top);
            let line = line.or_else(|| body.sites.as_ref()?.line_of(frame.position));
            frames.extend((!frame.is_firmware()).then(|| Frame {
                id: Some(FrameId { stack, index }),
                name: vm.qstr_text(frame.code.name),
                file: match &body.sites {
                    Some(sites) => Some(debugger.files[sites.origins.file as usize].clone()),
                    None => file_named(&vm.qstr_text(frame.code.file)).cloned(),
                },
                line: line.unwrap_or(body.places[frame.position].line),
                is_label: false,
            }));
        }
        if let Some(Trouble::Unwound(exception)) = debugger.here.trouble
            && stack == vm.current_stack()
        {
            frames.extend(vm.print_traceback_frames(&mut Vec::new(), exception).into_iter().filter_map(
                |entry| {
                    let file = Some(file_named(&entry.file)?.clone());
                    Some(Frame { id: None, name: entry.function, file, line: entry.line, is_label: false })
                },
            ));
        }
        if frames.is_empty() {
            frames.push(label("<waiting>"));
        }
        frames.reverse();
        frames
    }
}
