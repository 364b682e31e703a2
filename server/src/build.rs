//! `ferrule build`: the `.mpy` files that mpy-cross would write, and the chunks that luac would.

use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use ferrule_analysis::Language;
use ferrule_boards::Board;
use ferrule_compiler::mpy::ARCHITECTURES;
use ferrule_compiler::{Mode, Profile, mpy};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::check::files::{self, Target};
use crate::excerpt;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, and folders to search for .py and .lua files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The file to write, or for several sources the folder [default: beside each source]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,

    /// The file name for tracebacks, if there is one source [default: its path]
    #[arg(short, value_name = "NAME")]
    source_name: Option<String>,

    /// From 1, drop assertions and make __debug__ false; from 3, drop line numbers too
    #[arg(short = 'O', value_name = "N", default_value_t = 0)]
    optimize: u8,

    /// As for mpy-cross: -march=ARCH [default: the board's], -msmall-int-bits=N [default: 31]
    #[arg(short, value_name = "KEY=VALUE", value_parser = MachineOption::parse)]
    machine: Vec<MachineOption>,
}

#[derive(Clone, Copy, Debug)]
enum MachineOption {
    Arch(&'static str),
    SmallIntBits(u8),
}

impl MachineOption {
    fn parse(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some(("arch", name)) => match ARCHITECTURES.iter().find(|&&known| known == name) {
                Some(known) => Ok(Self::Arch(known)),
                None => Err(format!("the architectures are {}", ARCHITECTURES.join(", "))),
            },
            Some(("small-int-bits", bits)) => match bits.parse() {
                Ok(bits @ 2..=63) => Ok(Self::SmallIntBits(bits)),
                _ => Err("a small integer has from 2 to 63 bits".to_owned()),
            },
            _ => Err("expected -march=ARCH or -msmall-int-bits=N".to_owned()),
        }
    }
}

struct Job {
    target: Target,
    output: PathBuf,
}

enum Failure {
    /// The source is at fault. Holds the rendered message.
    Refused(String),
    CouldNotRun(anyhow::Error),
}

pub fn run(args: &Args, board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let jobs = plan(args, board_flag)?;
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(jobs.len());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(crate::STACK_BYTES).build()?;
    let failures: Vec<_> =
        pool.install(|| jobs.par_iter().filter_map(|job| build(job, args).err()).collect());

    let mut status = 0;
    for failure in failures {
        match failure {
            Failure::Refused(text) => {
                status = status.max(1);
                writeln!(anstream::stderr(), "{text}\n")?;
            }
            Failure::CouldNotRun(error) => {
                status = crate::COULD_NOT_RUN;
                crate::report(&error);
            }
        }
    }
    Ok(ExitCode::from(status))
}

/// Pairs each source with its output, and refuses before anything is written if they clash.
fn plan(args: &Args, board_flag: Option<&'static Board>) -> anyhow::Result<Vec<Job>> {
    let one_file = matches!(&args.paths[..], [only] if !only.is_dir());
    ensure!(
        one_file || args.source_name.is_none(),
        "-s names one source, so it takes one file and no folder"
    );
    let mut jobs = Vec::new();
    let mut sources = FxHashMap::default();
    for argument in &args.paths {
        let (targets, failures) = files::collect(std::slice::from_ref(argument), board_flag)?;
        failures.into_iter().try_for_each(Err)?;
        let (root, is_folder) = (files::absolute(argument)?, argument.is_dir());
        for mut target in targets {
            if !is_folder {
                target.shown = argument.to_string_lossy().into_owned();
            }
            let is_lua = Language::of(&target.path) == Language::Lua;
            if is_folder && is_lua && target.project.board.runs_nodemcu() {
                continue;
            }
            let base = if is_folder { &root } else { root.parent().unwrap_or(&root) };
            let extension = if is_lua { "luac" } else { "mpy" };
            let output = match &args.output {
                Some(file) if one_file && !file.is_dir() => file.clone(),
                Some(folder) => folder.join(target.path.strip_prefix(base)?).with_extension(extension),
                None => target.path.with_extension(extension),
            };
            let shown = output.display();
            let same_file = |source: &Path| {
                fs::canonicalize(&output)
                    .is_ok_and(|it| fs::canonicalize(source).is_ok_and(|source| source == it))
            };
            ensure!(
                !one_file || !same_file(&target.path),
                "{shown} is the source itself: choose another with -o"
            );
            match sources.insert(output.clone(), target.path.clone()) {
                None => jobs.push(Job { target, output }),
                Some(other) if other == target.path => {}
                Some(other) => {
                    bail!("both {} and {} would be written to {shown}", other.display(), target.shown)
                }
            }
        }
    }
    ensure!(!jobs.is_empty(), "there is no .py or .lua file to build for this board");
    Ok(jobs)
}

fn build(Job { target, output }: &Job, args: &Args) -> Result<(), Failure> {
    let shown = &target.shown;
    let source =
        read(&target.path).with_context(|| format!("cannot build {shown}")).map_err(Failure::CouldNotRun)?;
    let name = args.source_name.as_ref().unwrap_or(shown).replace('\\', "/");
    let bytes = match Language::of(&target.path) {
        Language::Python => mpy_file(target, &source, &name, args)?,
        Language::Lua => lua_chunk(target, &source, &name)?,
    };
    write_whole(output, &bytes)
        .with_context(|| format!("cannot write {}", output.display()))
        .map_err(Failure::CouldNotRun)
}

fn lua_chunk(Target { shown, project, .. }: &Target, source: &[u8], name: &str) -> Result<Vec<u8>, Failure> {
    if project.board.runs_nodemcu() {
        return Err(Failure::CouldNotRun(anyhow::anyhow!(
            "cannot build {shown}: NodeMCU loads only its own chunks, which `node.compile` makes; for luac's, pass --board unix"
        )));
    }
    let proto = crate::dis::compile_lua(source, name).map_err(|error| {
        let note = format!("luac says: {}", String::from_utf8_lossy(&error.text));
        Failure::Refused(excerpt::error_in(shown, source, error.range, &error.explanation, Some(note)))
    })?;
    Ok(ferrule_lua::chunk::write(&proto))
}

fn mpy_file(target: &Target, source: &[u8], name: &str, args: &Args) -> Result<Vec<u8>, Failure> {
    let shown = &target.shown;
    // mpy-cross interns the input's path, whatever name it stores.
    let is_interned = |text: &[u8]| text == shown.as_bytes();
    let mut profile = Profile {
        optimize: args.optimize,
        native_arch: Some(target.project.board.native_arch),
        is_interned: &is_interned,
        ..Profile::mpy_cross()
    };
    for option in &args.machine {
        match *option {
            MachineOption::Arch(arch) => profile.native_arch = Some(arch),
            MachineOption::SmallIntBits(bits) => profile.small_int_bits = bits,
        }
    }
    let module = ferrule_compiler::compile(source, name, &profile, Mode::File).map_err(|error| {
        let note = error.device.map(|device| format!("mpy-cross says: {device}"));
        Failure::Refused(excerpt::error_in(shown, source, error.range, &error.message, note))
    })?;
    mpy::write(&module, &profile).map_err(|native| {
        Failure::Refused(excerpt::plain_error(&format!("{shown}: {native}: use mpy-cross")))
    })
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    ensure!(!mpy::is_named(&path.to_string_lossy()), "it is compiled already");
    let source = ferrule_analysis::read_source(path)?;
    ensure!(!crate::dis::is_lua_chunk(&source), "it is compiled already");
    Ok(source)
}

/// Replaces the file in one step, so that a failure leaves the old one or none.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would put a file in the place of a link or a device.
    if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| {
        // The first error is the one to tell.
        let _ = fs::remove_file(&draft);
    })
}
