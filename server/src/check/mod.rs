//! `ferrule check`: the editor's diagnostics, for a terminal or CI.

pub mod files;
mod format;

use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use ferrule_analysis::{Analysis, Language, Module, Severity, Snapshot, read_source};
use ferrule_boards::Board;
use rayon::prelude::*;
use ropey::Rope;

use self::files::Target;
use self::format::Format;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, and folders to search for .py and .lua files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What was found in one file.
struct Report {
    /// One for each diagnostic, in the chosen format.
    entries: Vec<String>,
    severities: Vec<Severity>,
}

pub fn run(args: &Args, board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let (targets, mut failures) = files::collect(&args.paths, board_flag)?;
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(targets.len()).max(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(crate::STACK_BYTES).build()?;
    let results: Vec<_> = pool.install(|| check_all(&targets, args.format));

    let mut reports = Vec::new();
    for result in results {
        match result {
            Ok(report) => reports.push(report),
            Err(failure) => failures.push(failure),
        }
    }
    failures.iter().for_each(crate::report);
    match print(&reports, args.format, failures.len()) {
        // The reader, such as `head`, has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed.context("cannot write the report")?,
    }

    let faulty = reports.iter().flat_map(|it| &it.severities).any(|&it| it <= Severity::Warning);
    Ok(ExitCode::from(if failures.is_empty() { u8::from(faulty) } else { crate::COULD_NOT_RUN }))
}

/// Lua files share their globals, so they share a database. It drops its trees after each batch of this many.
const LUA_BATCH: usize = 64;

/// In the order of the targets.
fn check_all(targets: &[Target], format: Format) -> Vec<anyhow::Result<Report>> {
    let (lua, python): (Vec<_>, Vec<_>) =
        targets.iter().enumerate().partition(|(_, it)| Language::of(&it.path) == Language::Lua);
    // With a database for each file, memory does not grow with the project.
    let check_alone = |target| {
        let mut analysis = Analysis::default();
        let module = open(&mut analysis, target)?;
        check(analysis.snapshot(), module, target, format)
    };
    let mut results: Vec<_> = python.into_par_iter().map(|(index, it)| (index, check_alone(it))).collect();

    let mut shared = Analysis::default();
    let modules: Vec<_> = lua.into_iter().map(|(index, it)| (index, it, open(&mut shared, it))).collect();
    let mut modules = modules.into_iter().peekable();
    while modules.peek().is_some() {
        let batch: Vec<_> = modules.by_ref().take(LUA_BATCH).map(|it| (shared.snapshot(), it)).collect();
        results.par_extend(batch.into_par_iter().map(|(snapshot, (index, target, module))| {
            (index, module.and_then(|module| check(snapshot, module, target, format)))
        }));
        shared.tidy();
    }
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn open(analysis: &mut Analysis, Target { shown, path, project }: &Target) -> anyhow::Result<Module> {
    let source = read_source(path).with_context(|| format!("cannot check {shown}"))?;
    let file = analysis.open(Some(path), source);
    Ok(project.module(analysis, file))
}

fn check(snapshot: Snapshot, module: Module, target: &Target, format: Format) -> anyhow::Result<Report> {
    let mut found = snapshot.diagnostics(module)?;
    found.retain(|it| !it.is_quiet || format == Format::Json);
    let text = if found.is_empty() { Rope::new() } else { Rope::from(snapshot.text(module.file)?) };
    Ok(Report {
        entries: found.iter().map(|diagnostic| format.entry(&target.shown, &text, diagnostic)).collect(),
        severities: found.iter().map(|diagnostic| diagnostic.severity).collect(),
    })
}

fn print(reports: &[Report], format: Format, failures: usize) -> io::Result<()> {
    let entries = reports.iter().flat_map(|report| &report.entries);
    let stdout = io::stdout().lock();
    // Only text has colours to keep or drop. The filter would alter the other formats' odd characters.
    let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match format {
        Format::Text => Box::new(anstream::AutoStream::auto(stdout)),
        Format::Json | Format::Github => Box::new(stdout),
    });
    match format {
        Format::Text => {
            for entry in entries {
                writeln!(out, "{entry}\n")?;
            }
            if failures == 0 || !reports.is_empty() {
                let severities: Vec<_> =
                    reports.iter().flat_map(|it| it.severities.iter().copied()).collect();
                writeln!(out, "{}", format::tally(reports.len(), &severities))?;
            }
        }
        Format::Json => {
            let mut separator = "";
            write!(out, "[")?;
            for entry in entries {
                write!(out, "{separator}{entry}")?;
                separator = ",\n ";
            }
            writeln!(out, "]")?;
        }
        Format::Github => {
            for entry in entries {
                writeln!(out, "{entry}")?;
            }
        }
    }
    out.flush()
}
