//! The board's serial console: `print`, `input`, and the three streams in `sys`.

use std::collections::VecDeque;
use std::io::Write;
use std::time::Duration;

use ferrule_machine::{Input, Stream};

use super::errno;
use crate::heap::Span;
use crate::native::{Args, Member, Members};
use crate::protocol::Style;
use crate::protocol::stream::{self, Control, StreamDef};
use crate::qstr::Qstr;
use crate::repl::{CTRL_C, CTRL_D, Ending, History, Line};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(super) const STDIN: u32 = 0;
pub(super) const STDOUT: u32 = 1;
pub(super) const STDERR: u32 = 2;

/// How long the rest of the board runs between two looks for input.
const TURN: Duration = Duration::from_millis(10);

/// The fields of a stream.
const NUMBER: u8 = 1;
const BUFFER: u8 = 2;

#[derive(Clone, Default)]
pub(crate) struct Console {
    /// Whether the user was told how to get a network. Once is enough, however often the board resets.
    pub(super) has_hinted_offline: bool,
    pub(crate) history: History,
    /// Whether the prompt is being served, where Ctrl-C also cancels what was typed ahead.
    has_prompt: bool,
    typed: VecDeque<u8>,
    /// Whether a poll found the end of the input, which comes after `typed`.
    has_ended: bool,
    /// Whether a line feed would be the second half of a line end.
    after_return: bool,
    /// From `micropython.kbd_intr()`: Ctrl-C is a character like any other.
    ignores_interrupts: bool,
    /// Where `print` puts a value's text. It is kept for its capacity.
    spare_text: Vec<u8>,
}

impl Console {
    pub(crate) fn cancel_typed_ahead(&mut self) {
        if self.has_prompt {
            self.typed.clear();
        }
    }
}

pub(crate) const TEXT_STREAM: TypeDef = stream_type(q!(TextIOWrapper), true);
pub(crate) const BYTE_STREAM: TypeDef = stream_type(q!(FileIO), false);

const fn stream_type(name: Qstr, is_text: bool) -> TypeDef {
    TypeDef {
        print: Some(|vm, out, this, _| {
            _ = write!(out, "<io.{} {}>", vm.type_name(this), vm.mem.word(this, NUMBER));
            Ok(())
        }),
        attribute: Some(|vm, this, name| Ok((name == q!(buffer)).then(|| vm.mem.field(this, BUFFER).into()))),
        next: Some(stream::next_line),
        stream: Some(StreamDef { read: Some(read), write: Some(write), control, is_text, peek: None }),
        members: MEMBERS,
        ..TypeDef::named(name)
    }
}

/// Of the methods for writing, a board has only the first.
const MEMBERS: Members =
    &[stream::READ_METHODS, stream::WRITE_METHODS.split_at(1).0, stream::CLOSE_METHODS, METHODS];

const METHODS: &[Member] = &[
    Member::function(q!(readlines), 1..=1, |vm, args| vm.new_list_of(args[0])),
    // The host sends output on by itself.
    Member::function(q!(flush), 1..=1, |_, _| Ok(Value::NONE)).only_on(|board| board.hosted),
    Member::function(q!(fileno), 1..=1, |vm, args| Ok(Value::small(vm.mem.word(args[0], NUMBER) as i32)))
        .only_on(|board| board.hosted),
    Member::function(q!(seek), 2..=3, |vm, _| Err(vm.errno_error(errno::ESPIPE)))
        .only_on(|board| board.hosted),
    Member::function(q!(tell), 1..=1, |vm, _| Err(vm.errno_error(errno::ESPIPE)))
        .only_on(|board| board.hosted),
];

pub(super) fn new_stream(vm: &mut Vm, number: u32) -> Res {
    let bytes_number = if vm.board.hosted { number } else { STDIN };
    let bytes = vm.new_object([types::CONSOLE_BYTES, Value(bytes_number), Value::NULL])?;
    vm.mem.set_field(bytes, BUFFER, bytes);
    vm.new_object([types::CONSOLE_TEXT, Value(number), bytes])
}

/// On a board, the `buffer` of each stream is the port itself, which goes both ways.
fn is_port(vm: &Vm, this: Value) -> bool {
    !vm.board.hosted && vm.is_object(this, types::CONSOLE_BYTES)
}

fn check_direction(vm: &mut Vm, this: Value, reads: bool) -> Res<()> {
    if is_port(vm, this) || reads == (vm.mem.word(this, NUMBER) == STDIN) {
        return Ok(());
    }
    Err(vm.errno_error(if vm.board.hosted { errno::EBADF } else { errno::EPERM }))
}

fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    check_direction(vm, this, true)?;
    let translates = !vm.board.hosted && vm.is_object(this, types::CONSOLE_TEXT);
    for count in 0..target.len {
        match if translates { vm.typed_character() } else { vm.typed_byte() }? {
            Some(byte) => vm.mem.set_byte(target.address.wrapping_add(count), byte),
            None => return Ok(Some(count as usize)),
        }
    }
    Ok(Some(target.len as usize))
}

fn write(vm: &mut Vm, this: Value, source: Span) -> Res<Option<usize>> {
    check_direction(vm, this, false)?;
    let stream = if vm.mem.word(this, NUMBER) == STDERR { Stream::Stderr } else { Stream::Stdout };
    if is_port(vm, this) {
        vm.host.write_exact(vm.mem.bytes(source));
    } else {
        vm.host.write(stream, vm.mem.bytes(source));
    }
    Ok(Some(source.len as usize))
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match request {
        Control::Close => Ok(0),
        Control::Poll(events) => Ok(vm.console_events(vm.mem.word(this, NUMBER), events)),
        Control::FileNumber if vm.board.hosted => Ok(vm.mem.word(this, NUMBER)),
        _ => Err(vm.errno_error(errno::EINVAL)),
    }
}

/// Writes to a stream, or else to the console.
pub(super) fn send(vm: &mut Vm, file: Option<Value>, bytes: &[u8]) -> Res<()> {
    match file {
        Some(file) => return vm.write_stream(file, bytes),
        None => vm.host.write(Stream::Stdout, bytes),
    }
    Ok(())
}

/// What was printed before a value's own `__str__` failed is sent too.
fn send_value(vm: &mut Vm, file: Option<Value>, value: Value) -> Res<()> {
    let mut text = std::mem::take(&mut vm.modules.console.spare_text);
    text.clear();
    let printed = vm.print(&mut text, value, Style::Str);
    let sent = send(vm, file, &text);
    vm.modules.console.spare_text = text;
    printed.and(sent)
}

fn send_text(vm: &mut Vm, file: Option<Value>, text: Span) -> Res<()> {
    match file {
        Some(file) => return vm.writer(file)?.fully(vm, text).map(drop),
        None => vm.host.write(Stream::Stdout, vm.mem.bytes(text)),
    }
    Ok(())
}

pub(super) fn print(vm: &mut Vm, args: Args<'_>) -> Res {
    let options = Args { positional: &[], ..args };
    let [separator, end, file] = options.parse(vm, [q!(sep), q!(end), q!(file)], 0, 0)?;
    let file = file.present();
    file.map(|file| vm.writer(file)).transpose()?;
    let separator = vm.to_text(separator.present().unwrap_or(q!(" ").into()))?;
    let end = vm.to_text(end.present().unwrap_or(q!("\n").into()))?;
    for (place, &value) in args.positional.iter().enumerate() {
        if place > 0 {
            send_text(vm, file, separator)?;
        }
        send_value(vm, file, value)?;
    }
    send_text(vm, file, end).map(|()| Value::NONE)
}

pub(super) fn input(vm: &mut Vm, args: &[Value]) -> Res {
    args.iter().try_for_each(|&prompt| send_value(vm, None, prompt))?;
    let mut line = Line::default();
    match vm.edit_line(&mut line)? {
        Ending::Control(CTRL_C) => Err(vm.bare_error(types::KEYBOARD_INTERRUPT)),
        Ending::Control(CTRL_D) | Ending::EndOfInput => Err(vm.bare_error(types::EOF_ERROR)),
        Ending::Enter | Ending::Control(_) => vm.new_str(line.text()),
    }
}

pub(super) fn set_interrupt_character(vm: &mut Vm, args: &[Value]) -> Res {
    vm.modules.console.ignores_interrupts = vm.to_int(args[0])? != CTRL_C.into();
    vm.host.set_interruptible(!vm.modules.console.ignores_interrupts);
    Ok(Value::NONE)
}

impl Vm {
    /// The prompt turns Ctrl-C on for each statement, whatever the last one asked for.
    pub(crate) fn catch_interrupts(&mut self, catches: bool) {
        self.modules.console.has_prompt = true;
        self.modules.console.ignores_interrupts = false;
        self.host.set_interruptible(catches);
    }

    /// Whether a Ctrl-C waits among the input. It is dropped, with all before it.
    pub(crate) fn take_typed_interrupt(&mut self) -> bool {
        let console = &mut self.modules.console;
        while !console.has_ended {
            match self.host.poll_input() {
                Some(Input::Bytes(bytes)) => console.typed.extend(bytes),
                Some(Input::End) => console.has_ended = true,
                Some(Input::Interrupted) | None => break,
            }
        }
        let last = console.typed.iter().rposition(|&byte| byte == CTRL_C);
        last.map(|last| console.typed.drain(..=last)).is_some()
    }

    pub(crate) fn echo(&mut self, bytes: &[u8]) {
        if !self.host.echoes_input() {
            self.host.write(Stream::Stdout, bytes);
        }
    }

    /// Which of `events` one of the three streams has. On a board all three are one port, which never ends.
    pub(super) fn console_events(&mut self, number: u32, events: u32) -> u32 {
        let (console, hosted) = (&mut self.modules.console, self.board.hosted);
        if events & stream::READABLE == 0 || hosted && number != STDIN {
            return events & stream::WRITABLE;
        }
        if console.typed.is_empty() && !console.has_ended {
            match self.host.poll_input() {
                Some(Input::Bytes(bytes)) => console.typed.extend(bytes),
                Some(Input::End) => console.has_ended = true,
                Some(Input::Interrupted) | None => {}
            }
        }
        // Reading text would skip the second half of a line end, and then wait.
        let skipped = usize::from(!hosted && console.after_return && console.typed.front() == Some(&b'\n'));
        let is_readable = console.typed.len() > skipped || hosted && console.has_ended;
        events & (stream::WRITABLE | if is_readable { stream::READABLE } else { 0 })
    }

    /// Waits for a byte, while threads, timers and interrupts go on. `None` is the end of the input.
    pub(crate) fn typed_byte(&mut self) -> Res<Option<u8>> {
        while self.modules.console.typed.is_empty() && !std::mem::take(&mut self.modules.console.has_ended) {
            let is_busy = self.threads.need_checkpoint()
                || self.next_hardware_event().is_some()
                || self.machine.has_parts();
            match if is_busy { self.host.poll_input() } else { Some(self.idle_until_input()?) } {
                Some(Input::Bytes(bytes)) => self.modules.console.typed.extend(bytes),
                Some(Input::End) => break,
                Some(Input::Interrupted) if !is_busy && self.host.is_nudged() => {}
                Some(Input::Interrupted) => self.poll()?,
                None => {
                    self.machine.clock.keep_pace(self.host.as_mut(), TURN);
                    self.scoped(|vm| vm.sleep(TURN))?;
                }
            }
        }
        Ok(self.modules.console.typed.pop_front())
    }

    fn idle_until_input(&mut self) -> Res<Input> {
        self.debug_wait()?;
        if self.host.wants_vitals(Duration::MAX) {
            self.show_vitals(Duration::ZERO);
        }
        let start = self.host.now();
        let input = self.host.read_input();
        self.machine.clock.count_input_wait(self.host.now().saturating_sub(start));
        Ok(input)
    }

    /// As [`Vm::typed_byte`], with each kind of line end as one line feed.
    pub(crate) fn typed_character(&mut self) -> Res<Option<u8>> {
        let mut byte = self.typed_byte()?;
        if self.modules.console.after_return && byte == Some(b'\n') {
            self.modules.console.after_return = false;
            byte = self.typed_byte()?;
        }
        self.modules.console.after_return = byte == Some(b'\r');
        Ok(byte.map(|byte| if byte == b'\r' { b'\n' } else { byte }))
    }

    /// Acts on Ctrl-C. A program that turned it off gets it as input, and is stopped if it leaves that unread.
    pub(crate) fn interrupt(&mut self) -> Res<()> {
        let console = &mut self.modules.console;
        if !console.ignores_interrupts {
            console.cancel_typed_ahead();
            return Err(self.bare_error(types::KEYBOARD_INTERRUPT));
        }
        if self.board.hosted || console.typed.contains(&CTRL_C) {
            return Err(Raised::HALT);
        }
        console.typed.push_back(CTRL_C);
        Ok(())
    }
}
