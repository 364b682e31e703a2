//! The `deflate` module. These boards' firmware only decompresses.

mod wrapper;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_HAS_MORE_INPUT;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress_with_limit};
use rustc_hash::FxHashMap;

use self::wrapper::{Format, MAX_WINDOW_BITS};
use super::errno::{EAGAIN, EINVAL};
use crate::heap::Span;
use crate::native::{Args, Member, Members};
use crate::protocol::stream::{self, Channel, Control, StreamDef};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const AUTO: i32 = 0;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(DeflateIO), types::DEFLATE_IO),
    Member::constant(q!(AUTO), Value::small(AUTO)),
    Member::constant(q!(RAW), Value::small(Format::Raw as i32)),
    Member::constant(q!(ZLIB), Value::small(Format::Zlib as i32)),
    Member::constant(q!(GZIP), Value::small(Format::Gzip as i32)),
]];

pub(crate) const DEFLATE_IO: TypeDef = TypeDef {
    construct: Some(construct),
    stream: Some(StreamDef { read: Some(read), write: None, control, is_text: false, peek: None }),
    members: &[stream::READ_METHODS, stream::CLOSE_METHODS],
    ..TypeDef::named(q!(DeflateIO))
};

/// Null once closed.
const SOURCE: u8 = 1;
/// Bytes: the format, the window's bits, and whether to close the source.
const OPTIONS: u8 = 2;
/// Null until the first read. Then the room that the board's decoder takes, which starts with its window's address.
const STATE: u8 = 3;
const STATE_BYTES: usize = 1296;
const RAW_WINDOW_BITS: u32 = 8;
/// Limits the host's memory, since a decoder is eight times as large as the board's.
const MAX_INFLATERS: usize = 2048;

/// The decoders of streams that are partly read, by their state's address.
pub(super) type Inflaters = FxHashMap<Value, Box<Inflater>>;

#[derive(Clone)]
pub(super) struct Inflater {
    decoder: DecompressorOxide,
    format: Format,
    checksum: u32,
    window: Span,
    /// Where in the window the next byte goes.
    position: usize,
    is_finished: bool,
}

/// Gives a byte at a time, as on the board, so that what follows the compressed data stays unread.
#[derive(Clone, Copy)]
struct Source {
    channel: Channel,
    staging: Span,
}

impl Source {
    fn byte(self, vm: &mut Vm) -> Res<u8> {
        match self.channel.once(vm, self.staging)? {
            None => Err(vm.errno_error(EAGAIN)),
            Some(0) => Err(vm.bare_error(types::EOF_ERROR)),
            Some(_) => Ok(vm.mem.byte(self.staging.address)),
        }
    }

    fn bytes<const N: usize>(self, vm: &mut Vm) -> Res<[u8; N]> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.byte(vm)?;
        }
        Ok(bytes)
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 1..=4)?;
    let format = args.get(1).map_or(Ok(AUTO), |&format| vm.to_int(format))?;
    let window_bits = args.get(2).map_or(Ok(0), |&bits| vm.to_int(bits))?;
    if !(AUTO..=Format::Gzip as i32).contains(&format) {
        return Err(vm.value_error("format"));
    }
    if !matches!(window_bits as u32, 0 | 5..=MAX_WINDOW_BITS) {
        return Err(vm.value_error("wbits"));
    }
    let closes = args.get(3).map_or(Ok(false), |&closes| vm.truth(closes))?;
    let options = u32::from_le_bytes([format as u8, window_bits as u8, closes.into(), 0]);
    vm.new_object([types::DEFLATE_IO, args[0], Value(options), Value::NULL])
}

fn start(vm: &mut Vm, this: Value, source: Source) -> Res<Box<Inflater>> {
    if vm.modules.inflaters.len() >= MAX_INFLATERS {
        vm.collect();
        if vm.modules.inflaters.len() >= MAX_INFLATERS {
            return Err(vm.out_of_memory(STATE_BYTES));
        }
    }
    let state = Value(vm.alloc(STATE_BYTES)?);
    vm.mem.set_field(this, STATE, state);
    let [wanted, given_bits, ..] = vm.mem.word(this, OPTIONS).to_le_bytes();
    let given_bits = Some(u32::from(given_bits).min(MAX_WINDOW_BITS)).filter(|&bits| bits != 0);
    let (format, bits) = if wanted == Format::Raw as u8 {
        (Format::Raw, given_bits.unwrap_or(RAW_WINDOW_BITS))
    } else {
        let (format, bits) = wrapper::read_header(vm, source)?
            .filter(|&(format, _)| [AUTO as u8, format as u8].contains(&wanted))
            .ok_or_else(|| vm.errno_error(EINVAL))?;
        (format, given_bits.map_or(bits, |given| given.min(bits)))
    };
    let window = Span::new(vm.alloc(1 << bits)?, 1 << bits);
    vm.mem.set_word(state, 0, window.address);
    let (decoder, checksum) = (DecompressorOxide::new(), format.first_checksum());
    Ok(Box::new(Inflater { decoder, format, checksum, window, position: 0, is_finished: false }))
}

fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    let stream = vm.mem.field(this, SOURCE).present().ok_or_else(|| vm.errno_error(EINVAL))?;
    let channel = vm.reader(stream)?;
    vm.keep(stream);
    vm.nested(|vm| {
        vm.with_stack_bytes(&[0], |vm, staging| {
            let source = Source { channel, staging };
            // A decoder is missing after a bad header, and while its own source is being read.
            let mut inflater = match vm.mem.field(this, STATE) {
                Value::NULL => start(vm, this, source)?,
                state => vm.modules.inflaters.remove(&state).ok_or_else(|| vm.errno_error(EINVAL))?,
            };
            let state = vm.keep(vm.mem.field(this, STATE));
            let count = inflater.fill(vm, source, target);
            vm.modules.inflaters.insert(state, inflater);
            count.map(Some)
        })
    })
}

impl Inflater {
    fn fill(&mut self, vm: &mut Vm, source: Source, target: Span) -> Res<usize> {
        let (mut rest, mut input) = (target, None);
        while rest.len > 0 && !self.is_finished {
            let (status, _, count) = decompress_with_limit(
                &mut self.decoder,
                input.take().as_slice(),
                vm.mem.bytes_mut(self.window),
                self.position,
                rest.len as usize,
                TINFL_FLAG_HAS_MORE_INPUT,
            );
            let produced = self.window.part(self.position, self.position + count);
            self.checksum = self.format.checksum(self.checksum, vm.mem.bytes(produced));
            self.position = (self.position + count) % self.window.len as usize;
            vm.mem.copy(produced, rest.address);
            rest = rest.part(count, usize::MAX);
            match status {
                // What comes after the bytes that were asked for, even an error, waits for the next read.
                _ if rest.len == 0 => {}
                TINFLStatus::HasMoreOutput => vm.charge_bytes(count)?,
                TINFLStatus::NeedsMoreInput => input = Some(source.byte(vm)?),
                TINFLStatus::Done if self.format.read_trailer(vm, source, self.checksum)? => {
                    self.is_finished = true;
                }
                _ => return Err(vm.errno_error(EINVAL)),
            }
        }
        Ok((target.len - rest.len) as usize)
    }
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    if !matches!(request, Control::Close) {
        return Err(vm.errno_error(EINVAL));
    }
    let [_, _, closes, _] = vm.mem.word(this, OPTIONS).to_le_bytes();
    if let Some(source) = vm.mem.field(this, SOURCE).present().filter(|_| closes != 0) {
        vm.nested(|vm| stream::control(vm, source, Control::Close))?;
    }
    vm.mem.set_field(this, SOURCE, Value::NULL);
    vm.modules.inflaters.remove(&vm.mem.field(this, STATE));
    Ok(0)
}

impl Vm {
    /// Right after a collection.
    pub(crate) fn forget_dead_inflaters(&mut self) {
        let mut inflaters = std::mem::take(&mut self.modules.inflaters);
        inflaters.retain(|&state, _| !self.was_collected(state));
        self.modules.inflaters = inflaters;
    }
}
