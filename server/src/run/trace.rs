//! `--trace`: the pins' levels as a value change dump (IEEE 1364), which waveform viewers read.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use ferrule_boards::Board;
use ferrule_machine::PinChange;

/// Holds no date or path, so that the same run always gives the same bytes.
pub struct Trace {
    file: BufWriter<File>,
    levels: Vec<bool>,
    now: Duration,
}

/// A signal's code is one printable character, and no board has more pins than there are of those.
fn code(gpio: u8) -> char {
    char::from(b'!' + gpio)
}

impl Trace {
    pub fn create(path: &Path, board: &Board) -> anyhow::Result<Self> {
        let refusal = || format!("cannot write a trace to {}", path.display());
        ensure!(board.gpio_count > 0, "{}: the pins of {} are not simulated", refusal(), board.name);
        // `--trace main.py other.py` must not empty a program.
        let is_named_vcd = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("vcd"));
        ensure!(is_named_vcd, "{}: its name must end in .vcd", refusal());
        let file = BufWriter::new(File::create(path).with_context(refusal)?);
        let mut trace = Self { file, levels: vec![false; board.gpio_count.into()], now: Duration::ZERO };
        trace.write_header(board).with_context(refusal)?;
        Ok(trace)
    }

    fn write_header(&mut self, board: &Board) -> io::Result<()> {
        let file = &mut self.file;
        writeln!(file, "$timescale 1 ns $end\n$scope module {} $end", board.name)?;
        for gpio in board.simulated_pins().iter() {
            writeln!(file, "$var wire 1 {} {} $end", code(gpio), board.pin_label(gpio))?;
        }
        writeln!(file, "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars")?;
        board.simulated_pins().iter().try_for_each(|gpio| writeln!(file, "0{}", code(gpio)))?;
        writeln!(file, "$end")
    }

    pub fn record(&mut self, PinChange { gpio, high, at }: PinChange) {
        if std::mem::replace(&mut self.levels[usize::from(gpio)], high) != high {
            self.advance(at);
            or_exit(writeln!(self.file, "{}{}", u8::from(high), code(gpio)));
        }
    }

    pub fn advance(&mut self, to: Duration) {
        if to > self.now {
            self.now = to;
            or_exit(writeln!(self.file, "#{}", to.as_nanos()));
        }
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        or_exit(self.file.flush());
    }
}

/// A trace with a gap would mislead, and the program cannot be told.
fn or_exit(result: io::Result<()>) {
    if let Err(error) = result {
        crate::report(&anyhow::Error::new(error).context("cannot write the trace"));
        std::process::exit(crate::COULD_NOT_RUN.into());
    }
}
