//! `os`. A hosted board has the host's clock, zone and environment; a simulated one has its own clock, in UTC.

use ferrule_machine::{Date, Errno, Offset, Zone};

use super::io::{give_result, path_arg};
use crate::native::{Entry, to_number};
use crate::number::truncate;
use crate::value::Value;
use crate::vm::{Res, Unwind, Vm};

pub(super) const FUNCTIONS: &[Entry] = &[
    Entry("clock", clock, None),
    Entry("date", date, None),
    Entry("difftime", difference, None),
    Entry("execute", execute, None),
    Entry("exit", exit, None),
    Entry("getenv", variable, None),
    Entry("remove", remove, None),
    Entry("rename", rename, None),
    Entry("setlocale", set_locale, None),
    Entry("time", time, None),
    Entry("tmpname", |vm| temporary_file(vm).and_then(|name| vm.give_string(name)), None),
];

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

fn clock(vm: &mut Vm) -> Res<usize> {
    let busy = vm.uptime().saturating_sub(vm.machine.clock.slept);
    vm.give(busy.as_micros() as f64 / 1e6)
}

pub(super) fn now(vm: &mut Vm) -> i64 {
    let uptime = vm.uptime();
    vm.machine.clock.date(uptime).as_secs() as i64
}

fn zone(vm: &mut Vm) -> Zone {
    Zone::named(if vm.board.hosted { vm.host.variable("TZ") } else { Some("UTC0".into()) }.as_deref())
}

fn date(vm: &mut Vm) -> Res<usize> {
    let format =
        vm.optional(1, Vm::string_arg)?.map_or(&b"%c"[..], |format| ferrule_lua::before_nul(format.bytes()));
    let time = vm.optional(2, Vm::integer_arg)?.unwrap_or_else(|| now(vm));
    if time.unsigned_abs() >= 1 << 55 {
        return vm.give(Value::NIL);
    }
    let (format, offset, zone_name) = match format.strip_prefix(b"!") {
        Some(format) => (format, Offset::default(), "GMT".into()),
        None => {
            let zone = zone(vm);
            (format, zone.offset_at(time), zone.name_at(time))
        }
    };
    let date = Date::at(time + offset.seconds);
    if format != b"*t" {
        let mut out = Vec::new();
        Moment { date, offset, zone_name }.write(&mut out, format);
        return vm.give_string(out);
    }
    let table = vm.heap.table(0, 9);
    let Date { year, month, day, hour, minute, second } = date;
    let values = [second, minute, hour, day, month, year, (date.weekday() + 1) % 7 + 1, date.day_of_year()];
    for (name, value) in
        ["sec", "min", "hour", "day", "month", "year", "wday", "yday"].into_iter().zip(values)
    {
        vm.set_field(table, name, value);
    }
    vm.set_field(table, "isdst", offset.is_summer);
    vm.give(table)
}

struct Moment {
    date: Date,
    offset: Offset,
    zone_name: String,
}

impl Moment {
    /// C's `strftime`, in the C locale.
    fn write(&self, out: &mut Vec<u8>, mut format: &[u8]) {
        while let Some(&byte) = format.split_off_first() {
            let Some(&letter) = (byte == b'%').then(|| format.split_off_first()).flatten() else {
                out.push(byte);
                continue;
            };
            match letter {
                b'c' => self.write(out, b"%a %b %e %T %Y"),
                b'D' | b'x' => self.write(out, b"%m/%d/%y"),
                b'F' => self.write(out, b"%Y-%m-%d"),
                b'r' => self.write(out, b"%I:%M:%S %p"),
                b'R' => self.write(out, b"%H:%M"),
                b'T' | b'X' => self.write(out, b"%H:%M:%S"),
                _ => out.extend(self.field(letter).map_or(vec![b'%', letter], String::into_bytes)),
            }
        }
    }

    fn field(&self, letter: u8) -> Option<String> {
        let Date { year, month, day, hour, minute, second } = self.date;
        let (since_monday, since_sunday) = (self.date.weekday(), (self.date.weekday() + 1) % 7);
        let week = |weekday: i64| (self.date.day_of_year() + 6 - weekday) / 7;
        // An ISO week belongs to the year of its Thursday.
        let thursday = Date::at(Date { day: day + 3 - since_monday, ..self.date }.seconds());
        let two = |number: i64| format!("{number:02}");
        let (day_name, month_name, east) =
            (DAYS[since_sunday as usize], MONTHS[month as usize - 1], self.offset.seconds / 60);
        Some(match letter {
            b'a' => day_name[..3].into(),
            b'A' => day_name.into(),
            b'b' | b'h' => month_name[..3].into(),
            b'B' => month_name.into(),
            b'C' => two(year.div_euclid(100)),
            b'd' => two(day),
            b'e' => format!("{day:2}"),
            b'g' => two(thursday.year.rem_euclid(100)),
            b'G' => thursday.year.to_string(),
            b'H' => two(hour),
            b'I' => two((hour + 11) % 12 + 1),
            b'j' => format!("{:03}", self.date.day_of_year()),
            b'k' => format!("{hour:2}"),
            b'l' => format!("{:2}", (hour + 11) % 12 + 1),
            b'm' => two(month),
            b'M' => two(minute),
            b'n' => "\n".into(),
            b'p' => if hour < 12 { "AM" } else { "PM" }.into(),
            b'P' => if hour < 12 { "am" } else { "pm" }.into(),
            b's' => (self.date.seconds() - self.offset.seconds).to_string(),
            b'S' => two(second),
            b't' => "\t".into(),
            b'u' => (since_monday + 1).to_string(),
            b'U' => two(week(since_sunday)),
            b'V' => two((thursday.day_of_year() + 6) / 7),
            b'w' => since_sunday.to_string(),
            b'W' => two(week(since_monday)),
            b'y' => two(year.rem_euclid(100)),
            b'Y' => year.to_string(),
            b'z' => format!("{:+05}", east / 60 * 100 + east % 60),
            b'Z' => self.zone_name.clone(),
            b'%' => "%".into(),
            _ => return None,
        })
    }
}

fn time(vm: &mut Vm) -> Res<usize> {
    let Some(table) = vm.optional(1, Vm::table_arg)? else {
        let now = now(vm);
        return vm.give(now);
    };
    let get = |vm: &mut Vm, name: &str| {
        let key = vm.string(name);
        vm.index(table.into(), key)
    };
    let mut field = |name: &str, default: Option<i64>| {
        let given = to_number(get(vm, name)?).map(|number| i64::from(truncate(number) as i32));
        given.or(default).ok_or_else(|| vm.error(format!("field '{name}' missing in date table")))
    };
    let (second, minute, hour) = (field("sec", Some(0))?, field("min", Some(0))?, field("hour", Some(12))?);
    let date = Date {
        day: field("day", None)?,
        month: field("month", None)?,
        year: field("year", None)?,
        hour,
        minute,
        second,
    };
    let is_summer = get(vm, "isdst")?.present().map(Value::is_truthy);
    let time = zone(vm).time_of(date.seconds(), is_summer);
    vm.give((time != -1).then_some(time))
}

fn difference(vm: &mut Vm) -> Res<usize> {
    let (earlier, later) = (vm.optional(2, Vm::integer_arg)?.unwrap_or(0), vm.integer_arg(1)?);
    vm.give(later as f64 - earlier as f64)
}

/// Without a command it says that there is no shell.
fn execute(vm: &mut Vm) -> Res<usize> {
    match vm.optional(1, Vm::string_arg)? {
        Some(_) => Err(vm.error("'execute' not supported: Ferrule starts no other programs")),
        None => vm.give(0),
    }
}

fn exit(vm: &mut Vm) -> Res<usize> {
    vm.exit_code = Some(vm.optional(1, Vm::int_arg)?.unwrap_or(0) & 0xff);
    Err(Unwind::Halt)
}

fn variable(vm: &mut Vm) -> Res<usize> {
    let name = path_arg(vm, 1)?;
    match vm.board.hosted.then(|| vm.host.variable(&name)).flatten() {
        Some(text) => vm.give_string(text),
        None => vm.give(Value::NIL),
    }
}

fn remove(vm: &mut Vm) -> Res<usize> {
    let path = path_arg(vm, 1)?;
    let result = vm.with_files(|files| match files.stat(&path) {
        Ok(stat) if stat.is_folder() => files.remove_folder(&path),
        _ => files.remove_file(&path),
    });
    give_result(vm, result.map(|()| Value::TRUE), Some(&path))
}

fn rename(vm: &mut Vm) -> Res<usize> {
    let (from, to) = (path_arg(vm, 1)?, path_arg(vm, 2)?);
    let result = vm.with_files(|files| files.rename(&from, &to));
    give_result(vm, result.map(|()| Value::TRUE), Some(&from))
}

/// There is only the C locale.
fn set_locale(vm: &mut Vm) -> Res<usize> {
    let locale = vm.optional(1, Vm::string_arg)?;
    vm.choice_arg(2, Some("all"), &["all", "collate", "ctype", "monetary", "numeric", "time"])?;
    if locale.is_none_or(|locale| matches!(locale.bytes(), b"" | b"C" | b"POSIX")) {
        vm.give_string("C")
    } else {
        vm.give(Value::NIL)
    }
}

/// Makes an empty file with a new name.
pub(super) fn temporary_file(vm: &mut Vm) -> Res<String> {
    let mode = ferrule_machine::OpenMode { write: true, create: true, exclusive: true, ..Default::default() };
    let (folder, salt) = match vm.board.hosted {
        true => (ferrule_machine::with_slashes(&std::env::temp_dir()), vm.host.now().subsec_nanos()),
        false => (String::new(), 0),
    };
    loop {
        vm.library.temporary_names += 1;
        let name = format!(
            "{}/lua_{:06x}",
            folder.trim_end_matches('/'),
            (salt + vm.library.temporary_names) % (1 << 24)
        );
        match vm.with_files(|files| files.open(&name, mode).and_then(|file| files.close(file))) {
            Ok(()) => return Ok(name),
            Err(Errno::EXISTS) => vm.charge(100)?,
            Err(_) => return Err(vm.error("unable to generate a unique filename")),
        }
    }
}
