//! What lasts through a restart: `rtcmem`, and the calendar of `rtctime` or of the ESP32's `time`.

use std::time::Duration;

use ferrule_machine::Date;

use super::Shutdown;
use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const SLOTS: usize = 128;

pub(super) const COMMON: &[Module] = &[Module {
    path: "rtcmem",
    functions: &[("read32", read_slots), ("write32", write_slots)],
    constants: &[],
}];

pub(super) const ESP8266: &[Module] = &[Module {
    path: "rtctime",
    functions: &[("set", set), ("get", get), ("epoch2cal", calendar), ("dsleep", deep_sleep)],
    constants: &[],
}];

pub(super) const ESP32: &[Module] = &[Module {
    path: "time",
    functions: &[("set", set), ("get", get), ("epoch2cal", calendar)],
    constants: &[],
}];

fn slots(vm: &mut Vm) -> &mut [[u8; 4]] {
    vm.machine.retained.memory.resize(SLOTS * 4, 0);
    vm.machine.retained.memory.as_chunks_mut().0
}

fn read_slots(vm: &mut Vm) -> Res<usize> {
    let (first, count) = (vm.int_arg(1)? as usize, vm.int_or(2, 1)?.max(0) as usize);
    let numbers = slots(vm).iter().skip(first).take(count).map(|&slot| Value::from(i32::from_le_bytes(slot)));
    let numbers = Vec::from_iter(numbers);
    vm.give_each(numbers)
}

fn write_slots(vm: &mut Vm) -> Res<usize> {
    let (first, count) = (vm.int_arg(1)? as usize, vm.args().len() - 1);
    vm.require(first.saturating_add(count) <= SLOTS, 1, "RTC mem would overrun")?;
    for place in 0..count {
        slots(vm)[first + place] = vm.int_arg(place + 2)?.to_le_bytes();
    }
    Ok(0)
}

fn set(vm: &mut Vm) -> Res<usize> {
    let (seconds, micros) = (vm.int_arg(1)? as u32, vm.int_or(2, 0)? as u32);
    let date = Duration::from_secs(seconds.into()) + Duration::from_micros(micros.into());
    vm.machine.retained.date_setting = Some((vm.uptime(), date));
    Ok(0)
}

/// Until it is set, the ESP8266's stands at zero and the ESP32's counts from there.
fn get(vm: &mut Vm) -> Res<usize> {
    let setting = vm.machine.retained.date_setting.or((!vm.is_esp8266()).then(Default::default));
    let date = setting.map_or(Duration::ZERO, |(then, date)| date + vm.uptime().saturating_sub(then));
    let rate = vm.is_esp8266().then_some(0.into());
    vm.give_each([(date.as_secs() as i64).into(), date.subsec_micros().into()].into_iter().chain(rate))
}

fn calendar(vm: &mut Vm) -> Res<usize> {
    let seconds = vm.int_arg(1)?;
    vm.require(seconds >= 0, 1, "wrong arg range")?;
    let date @ Date { year, month, day, hour, minute, second } = Date::at(seconds.into());
    // The firmware's weeks start on Sunday, as 1.
    let days = [("yday", date.day_of_year()), ("wday", (date.weekday() + 1) % 7 + 1)];
    let parts =
        [("year", year), ("mon", month), ("day", day), ("hour", hour), ("min", minute), ("sec", second)];
    let summer_time = (!vm.is_esp8266()).then_some(("dst", 0));
    let table =
        vm.record(days.into_iter().chain(parts).chain(summer_time).map(|(key, number)| (key, number.into())));
    vm.give(table)
}

fn deep_sleep(vm: &mut Vm) -> Res<usize> {
    let micros = vm.int_arg(1)? as u32;
    vm.shut_down(Shutdown::Sleep(Some(Duration::from_micros(micros.into()))), true)
}
