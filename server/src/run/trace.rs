//! `--trace`: the pins' levels as a value change dump (IEEE 1364), which waveform viewers read.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use ferrule_boards::Board;
use ferrule_machine::{PinChange, Wave};

/// Faster PWM would fill the disk, and is written as an unknown level.
const MAX_WAVE_HERTZ: u32 = 100_000;

/// Holds no date or path, so that the same run always gives the same bytes.
pub struct Trace {
    file: BufWriter<File>,
    levels: Vec<char>,
    /// Each with the time of its next edge.
    waves: Vec<(Duration, Wave)>,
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
        let levels = vec!['0'; board.gpio_count.into()];
        let mut trace = Self { file, levels, waves: Vec::new(), now: Duration::ZERO };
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

    pub fn record(&mut self, change: PinChange) {
        self.write_waves(change.at);
        self.waves.retain(|(_, wave)| wave.gpio != change.gpio);
        self.write_edge(change);
    }

    pub fn record_wave(&mut self, wave: &Wave) {
        self.write_waves(wave.since);
        self.waves.retain(|(_, other)| other.gpio != wave.gpio);
        let edge = wave.edge_after(wave.since);
        if edge.is_some() && wave.frequency() > MAX_WAVE_HERTZ {
            return self.write_level(wave.gpio, 'x', wave.since);
        }
        self.write_edge(wave.at(wave.since));
        self.waves.extend(edge.map(|edge| (edge, wave.clone())));
    }

    pub fn advance(&mut self, to: Duration) {
        self.write_waves(to);
        self.write_time(to);
    }

    fn write_waves(&mut self, until: Duration) {
        while let Some((edge, wave)) =
            self.waves.iter_mut().filter(|(edge, _)| *edge < until).min_by_key(|(edge, _)| *edge)
        {
            let change = wave.at(*edge);
            *edge = wave.edge_after(*edge).unwrap_or(Duration::MAX);
            self.write_edge(change);
        }
    }

    fn write_edge(&mut self, PinChange { gpio, high, at }: PinChange) {
        self.write_level(gpio, if high { '1' } else { '0' }, at);
    }

    fn write_level(&mut self, gpio: u8, level: char, at: Duration) {
        if std::mem::replace(&mut self.levels[usize::from(gpio)], level) != level {
            self.write_time(at);
            or_exit(writeln!(self.file, "{level}{}", code(gpio)));
        }
    }

    fn write_time(&mut self, to: Duration) {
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
