//! What the peripherals' types share: their objects, and the checks of ids, pins and settings.

use ferrule_boards::{NO_PIN, Wiring};
use ferrule_machine::{Function, Pin, Stream};

use super::pin;
use super::ports::{is_esp, is_rp2};
use crate::heap::Span;
use crate::native::Args;
use crate::protocol::Style;
use crate::value::{Res, Value};
use crate::vm::Vm;

const ID: u8 = 1;
/// Where the fields of an object's own type begin.
pub(crate) const FIRST_FIELD: u8 = 2;

impl Vm {
    /// The one object of a peripheral, outside the heap. At first its id is followed by `fields`.
    pub(crate) fn peripheral_object(&mut self, of_type: Value, id: u8, fields: &[u32]) -> Res {
        if let Some(&object) = self.modules.peripherals.get(&(of_type, id)) {
            return Ok(object);
        }
        let words = [of_type.0, id.into()].into_iter().chain(fields.iter().copied());
        let words = Vec::from_iter(words.map(Value));
        let address = self.in_rom(|vm| vm.alloc(words.len() * 4))?;
        self.mem.write_values(address, &words);
        self.modules.peripherals.insert((of_type, id), Value(address));
        Ok(Value(address))
    }

    pub(crate) fn peripheral_id(&self, this: Value) -> u8 {
        self.mem.word(self.native_part(this), ID) as u8
    }

    /// `class` is as the board's data names it. An id that is left out is 0.
    pub(crate) fn to_peripheral_id(&mut self, class: &str, id: Value) -> Res<u8> {
        let named = self.board.peripheral(class).filter(|it| !it.names.is_empty() && self.is_str(id));
        let (shown, found) = match named {
            Some(peripheral) => {
                let name = self.printed(id, Style::Str)?;
                let found = peripheral.id_named(&name);
                (name, found)
            }
            None => {
                let id = self.int_or(id, 0)?;
                (id.to_string(), Some(id).filter(|&id| id >= 0 && self.has_peripheral(class, id)))
            }
        };
        let name = class.rsplit('.').next().unwrap_or(class);
        let verb = if name == "UART" && is_esp(self.board) { "does not" } else { "doesn't" };
        found.map(|id| id as u8).ok_or_else(|| self.value_error(format!("{name}({shown}) {verb} exist")))
    }

    /// As [`ferrule_boards::Peripheral::pins_of`], for an object's fields.
    pub(crate) fn default_pins<const N: usize>(&self, class: &str, id: u8) -> [u32; N] {
        self.board.peripheral(class).map_or([NO_PIN; N], |it| it.pins_of(id.into())).map(u32::from)
    }

    /// Whether a line that the board drives, if it has a pin, has one that can be an output.
    pub(super) fn can_drive(&self, gpio: u8) -> bool {
        gpio == NO_PIN || self.board.pins.output.contains(gpio)
    }

    pub(super) fn has_peripheral(&self, class: &str, id: i32) -> bool {
        self.board.peripheral(class).is_some_and(|peripheral| peripheral.has_id(id.into()))
    }

    /// Stores in the field of each line the pin that was given for it, if any, once the board's rules allow it.
    pub(super) fn choose_pins(&mut self, class: &str, bus: Value, lines: &[(&str, u8, Value)]) -> Res<()> {
        for &(line, field, given) in lines {
            let Some(given) = given.given() else { continue };
            let gpio = pin::to_gpio(self, given)?;
            if let Some(Wiring::ByPin { bus_of, .. }) = self.board.peripheral(class).map(|it| it.wiring)
                && bus_of(line, gpio) != Some(self.peripheral_id(bus).into())
            {
                return Err(self.value_error(format!("bad {} pin", line.to_uppercase())));
            }
            self.mem.set_word(bus, field, gpio.into());
        }
        Ok(())
    }

    /// Stores the settings that were given.
    pub(crate) fn set_fields(&mut self, this: Value, settings: &[(u8, Option<i32>)]) {
        for &(field, setting) in settings {
            setting.into_iter().for_each(|setting| self.mem.set_word(this, field, setting as u32));
        }
    }

    pub(crate) fn edit_pin(&mut self, gpio: u8, edit: impl FnOnce(&mut Pin)) -> Res<()> {
        self.with_hardware(|machine, host| machine.edit_pin(host, gpio, edit))
    }

    pub(crate) fn give_pin(&mut self, gpio: u8, function: Function) -> Res<()> {
        let alt = pin::stm32::alt_of(self.board, gpio, function);
        self.edit_pin(gpio, |pin| {
            pin.select(function);
            (pin.alt, pin.is_alt_open_drain) = (alt, function == Function::I2c);
        })
    }

    pub(crate) fn read_pin(&mut self, gpio: u8) -> Res<bool> {
        self.with_hardware(|machine, _| machine.level(gpio))
    }

    /// What is read from a line that nothing drives.
    pub(super) fn fill_from_pin(&mut self, target: Span, gpio: u8) -> Res<()> {
        let byte = if self.read_pin(gpio)? { 0xff } else { 0 };
        self.mem.bytes_mut(target).fill(byte);
        Ok(())
    }

    /// A copy of a buffer, as handlers may run while it is sent.
    pub(crate) fn to_sent_bytes(&mut self, buffer: Value) -> Res<Vec<u8>> {
        let span = self.to_buffer(buffer)?.span;
        Ok(self.mem.bytes(span).to_vec())
    }

    /// Ports that once made a soft bus of `I2C` or `SPI` still do, without an id or with -1. Gives its arguments.
    pub(super) fn soft_bus_arguments<'a>(&mut self, name: &str, args: Args<'a>) -> Option<Args<'a>> {
        if is_rp2(self.board) || args.positional.first().is_some_and(|&id| id != Value::small(-1)) {
            return None;
        }
        let warning = format!("Warning: {name}(-1, ...) is deprecated, use Soft{name}(...) instead\n");
        self.host.write(Stream::Stdout, warning.as_bytes());
        Some(args.skip(1))
    }

    /// Room for the bytes that a read gives.
    pub(crate) fn alloc_reply(&mut self, len: Value) -> Res<Span> {
        let len = self.to_int(len)? as u32;
        self.alloc_text(len as usize)
    }

    /// An argument that may be left out.
    pub(crate) fn int_or(&mut self, argument: Value, default: i32) -> Res<i32> {
        argument.present().map_or(Ok(default), |argument| self.to_int(argument))
    }

    pub(crate) fn truth_or(&mut self, argument: Value, default: bool) -> Res<bool> {
        argument.present().map_or(Ok(default), |argument| self.truth(argument))
    }

    pub(crate) fn ints_or<const N: usize>(
        &mut self,
        arguments: [Value; N],
        mut ints: [i32; N],
    ) -> Res<[i32; N]> {
        for (int, argument) in ints.iter_mut().zip(arguments) {
            *int = self.int_or(argument, *int)?;
        }
        Ok(ints)
    }

    /// Arguments that change nothing if they are left out, or are -1.
    pub(crate) fn settings<const N: usize>(&mut self, arguments: [Value; N]) -> Res<[Option<i32>; N]> {
        Ok(self.ints_or(arguments, [-1; N])?.map(|int| (int != -1).then_some(int)))
    }
}
