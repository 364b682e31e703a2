//! Tools for what differs between ports. A row of four is for the Pico family, the ESP32s, the ESP8266 and the
//! pyboard, as `Board::pick` takes them.

use ferrule_boards::{Board, NO_PIN, Port};

use crate::native::Args;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// In a row, for a port that lacks the constant.
pub(crate) const ABSENT: i32 = i32::MIN;

/// Members from the rows of their values.
macro_rules! by_port {
    ($($name:expr => $row:expr,)*) => {
        &[$($crate::native::Member::built($name, |vm| vm.new_int(i64::from(vm.board.pick::<i32>($row))))
            .only_on(|board| board.pick::<i32>($row) != $crate::modules::machine::ports::ABSENT)),*]
    };
}

/// Members that are numbers, on the boards for which a function is true.
macro_rules! numbers {
    ($is_on:expr; $($name:expr => $value:expr,)*) => {
        &[$($crate::native::Member::constant($name, $crate::value::Value::small($value)).only_on($is_on)),*]
    };
}

/// A member of a class that says, when it is used, that it is not simulated.
macro_rules! unsimulated {
    ($name:expr, $shown:literal) => {
        $crate::native::Member::built($name, |vm| vm.new_unsimulated($shown))
    };
}

pub(crate) use {by_port, numbers, unsimulated};

pub(crate) fn is_rp2(board: &Board) -> bool {
    board.port == Port::Rp2
}

pub(crate) fn is_esp32(board: &Board) -> bool {
    board.port == Port::Esp32
}

pub(crate) fn is_esp8266(board: &Board) -> bool {
    board.port == Port::Esp8266
}

pub(crate) fn is_esp(board: &Board) -> bool {
    is_esp32(board) || is_esp8266(board)
}

pub(crate) fn is_stm32(board: &Board) -> bool {
    board.port == Port::Stm32
}

/// An error of ESP-IDF's, by its code and its name.
#[derive(Clone, Copy)]
pub(crate) struct EspError(pub(crate) i32, pub(crate) &'static str);

pub(crate) const ESP_FAIL: EspError = EspError(-1, "ESP_FAIL");
pub(crate) const ESP_INVALID_ARGUMENT: EspError = EspError(0x102, "ESP_ERR_INVALID_ARG");
pub(crate) const ESP_INVALID_STATE: EspError = EspError(0x103, "ESP_ERR_INVALID_STATE");

impl Vm {
    #[cold]
    pub(crate) fn esp_error(&mut self, EspError(code, name): EspError) -> Raised {
        match self.new_str(name.as_bytes()) {
            Ok(name) => Raised(self.new_exception(types::OS_ERROR, &[Value::small(-code), name])),
            Err(raised) => raised,
        }
    }

    /// Before arguments are parsed by the names of all ports: refuses the keywords that this port lacks.
    pub(crate) fn refuse_keywords(&mut self, args: Args<'_>, lacked: [&[Qstr]; 4]) -> Res<()> {
        if self.board.pick(lacked).iter().any(|&name| args.keyword(name).is_some()) {
            return Err(self.type_error("extra keyword arguments given"));
        }
        Ok(())
    }

    /// A pin within the `repr` of a bus.
    pub(crate) fn pin_text(&self, gpio: u8) -> String {
        match gpio {
            NO_PIN => self.board.pick(["None", "-1", "-1", "None"]).to_owned(),
            _ if is_stm32(self.board) => (self.board.pins.name)(gpio % 64),
            _ => gpio.to_string(),
        }
    }
}
