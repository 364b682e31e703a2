//! The arguments of `ferrule run`.

use std::path::PathBuf;
use std::time::Duration;

use ferrule_boards::Board;
use ferrule_vm::HEAP_LIMITS;

use super::files::Files;
use super::profile::ProfileArgs;
use crate::config::Project;

const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The program to run: MicroPython or Lua, as source or compiled
    pub file: PathBuf,

    /// The rest of `sys.argv`, or Lua's `arg`. Put `--` before the first that starts with a dash
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    pub args: Vec<String>,

    /// Run MicroPython on a real board: a serial port, socket://127.0.0.1:N, or auto
    #[arg(long, value_name = "PORT")]
    #[arg(conflicts_with_all = ["args", "MemoryArgs", "fast", "time_limit", "ticks_near_wrap", "trace"])]
    pub device: Option<String>,

    #[command(flatten)]
    pub memory: MemoryArgs,

    /// Do not wait in sleeps: only the simulated clock moves
    #[arg(long)]
    pub fast: bool,

    /// End after this much simulated time, such as 500ms, 3s, 10m or 1h. Implies --fast
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,

    /// Start the ticks a second before they wrap, to test code that compares them
    #[arg(long)]
    pub ticks_near_wrap: bool,

    /// Write the pins' levels over time to this file, for a waveform viewer
    #[arg(long, value_name = "OUT.vcd")]
    pub trace: Option<PathBuf>,

    /// At the end, save how the parts look in this folder: parts.json, and a PNG of each display
    #[arg(long, value_name = "DIR", conflicts_with = "device")]
    pub snapshot: Option<PathBuf>,

    #[command(flatten)]
    pub profiling: ProfileArgs,

    /// Collect garbage at every allocation, to test the VM.
    #[arg(long, hide = true)]
    pub collect_always: bool,
    /// Interpret native and viper functions, rather than compile them for this computer
    #[arg(long)]
    pub interpret: bool,
    /// Compile native and viper functions at the first chance, to test the compiler
    #[arg(long, hide = true)]
    pub compile_eagerly: bool,
}

/// What `ferrule repl` takes too.
#[derive(Debug, clap::Args)]
pub struct MemoryArgs {
    /// The size of the heap, such as 64K or 2M [default: the board's]
    #[arg(long, value_name = "SIZE", value_parser = parse_heap)]
    pub heap: Option<u32>,

    /// Keep the files that the program writes or deletes in this folder, for later runs
    #[arg(long, value_name = "DIR")]
    pub flash: Option<PathBuf>,

    /// Let the simulated board use this computer's network. Its servers listen on 127.0.0.1 only
    #[arg(long)]
    pub net: bool,
}

impl MemoryArgs {
    pub fn heap_bytes(&self, board: &Board) -> u32 {
        self.heap.unwrap_or(board.heap_bytes)
    }

    pub fn files(&self, project: &Project, working_folder: PathBuf) -> anyhow::Result<Files> {
        let mut files = Files::new(project, working_folder);
        files.allow_network(self.net);
        self.flash.as_ref().map(|folder| files.keep_writes(folder, project)).transpose()?;
        Ok(files)
    }
}

/// A number without a sign, and its unit in lower case.
fn split_unit(text: &str) -> Option<(f64, String)> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = text[..text.len() - unit.len()].parse().ok()?;
    Some((number, unit.trim_start().to_ascii_lowercase()))
}

pub fn parse_heap(text: &str) -> Result<u32, String> {
    let bytes = split_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "" | "b" => Some(number),
        "k" | "kb" | "kib" => Some(number * KIB),
        "m" | "mb" | "mib" => Some(number * MIB),
        "g" | "gb" | "gib" => Some(number * MIB * KIB),
        _ => None,
    });
    let bytes = bytes.ok_or("expected a size such as 64K or 2M")? as u32;
    if HEAP_LIMITS.contains(&bytes) {
        return Ok(bytes);
    }
    let (least, most) = (f64::from(*HEAP_LIMITS.start()), f64::from(*HEAP_LIMITS.end()));
    Err(format!("the heap must be from {}K to {}M", least / KIB, most / MIB))
}

pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = split_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "us" => Some(number / 1e6),
        "ms" => Some(number / 1e3),
        "" | "s" => Some(number),
        "m" | "min" => Some(number * 60.0),
        "h" => Some(number * 3600.0),
        "d" => Some(number * 86400.0),
        _ => None,
    });
    let seconds = seconds.ok_or("expected a time such as 500ms, 3s, 10m or 1h")?;
    Duration::try_from_secs_f64(seconds).map_err(|_| "that is too long")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heap_sizes() {
        for (text, bytes) in [("65536", 65536), ("64K", 65536), ("64 kb", 65536), ("1.5M", 3 << 19)] {
            assert_eq!(parse_heap(text), Ok(bytes), "{text}");
        }
        for text in ["", "K", "-64K", "64X", "1.2.3M", "1", "4G", "99999999999999999999M"] {
            assert!(parse_heap(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times() {
        for (text, millis) in
            [("3", 3000), ("1.5s", 1500), ("100ms", 100), ("2m", 120_000), ("1h", 3_600_000)]
        {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "s", "-1s", "nan", "3 years", "99999999999999999999999h"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
