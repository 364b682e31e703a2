//! `ferrule run --device`. The program's imports go into a filesystem in the board's RAM, so that `import`
//! works as ever and the flash is not written.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ferrule_boards::Board;
use ferrule_compiler::mpy;
use ferrule_machine::with_slashes;

use super::console::{Console, LEAVING_KEYS};
use super::imports::{self, Imports};
use super::session::{END, INTERRUPT, Session};
use super::{literal, with_compiler_stack};
use crate::run::terminal::{INTERRUPTED, PRESSES_TO_QUIT, write_or_exit};
use crate::{check, config, source};

const MOUNT_POINT: &str = "/.project";
const PIECE_BYTES: usize = 1024;

const RAM_FILESYSTEM: &str = "\
class _Project:
 def __init__(self):
  self.files = {}
 def mount(self, *options):
  pass
 def umount(self):
  pass
 def stat(self, path):
  for name in self.files:
   if name == path or name.startswith(path.rstrip('/') + '/'):
    return (0x8000 if name == path else 0x4000,) + (0,) * 9
  raise OSError(2)
 def open(self, path, mode):
  import io
  if path not in self.files:
   raise OSError(2)
  return io.BytesIO(self.files[path])
 def attach(self, point, folders, modules):
  import os, sys
  os.mount(self, point)
  for folder in folders:
   sys.path.insert(0, point + folder)
  sys.path.insert(sys.path.index('/lib') if '/lib' in sys.path else len(sys.path), point + '/lib')
  for name in modules:
   sys.modules.pop(name, None)
_project = _Project()
";

pub fn run(file: &Path, device: &str, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let name = file.to_string_lossy();
    ensure!(!mpy::is_named(&name), "a board runs a .mpy file only by importing it: run its source");
    let source = source::read(file).with_context(|| format!("cannot run {name}"))?;
    let project = config::project_of(file, board)?;
    let script = check::files::absolute(file)?;
    let folder = script.parent().unwrap_or(&project.root);
    let imports = with_compiler_stack(|| imports::of(&source, folder, &project))?;

    let mut session = Session::open(device)?;
    session.soft_reset()?;
    session.identify()?.warn_unless(project.board);
    if !imports.files.is_empty() {
        send_imports(&mut session, &imports, &with_slashes(folder.strip_prefix(&project.root)?))
            .context("cannot put the program's imports in the board's RAM")?;
    }
    // The raw REPL would act on its own keys, were they sent as they are.
    let board_name = if source.iter().any(|byte| (1..=5).contains(byte)) {
        session.start(format!("exec({})", literal::bytes(&source)).as_bytes())?;
        "<string>"
    } else {
        session.start(&source)?;
        "<stdin>"
    };
    if !follow(&mut session)? {
        session.regain_prompt()?;
        return Ok(ExitCode::from(INTERRUPTED as u8));
    }
    let traceback = String::from_utf8_lossy(&session.take_until(&[END])?)
        .replace("\r\n", "\n")
        .replace(&format!("File \"{MOUNT_POINT}/"), "File \"")
        .replace(&format!("File \"{board_name}\""), &format!("File \"{name}\""));
    write_or_exit(io::stderr(), traceback.as_bytes());
    // After `sys.exit()` the board restarts first, and Ctrl-C would cut its `boot.py` short.
    session.take_until(b">")?;
    Ok(ExitCode::from(u8::from(!traceback.is_empty())))
}

fn send_imports(session: &mut Session, imports: &Imports, script_folder: &str) -> anyhow::Result<()> {
    session.execute(RAM_FILESYSTEM)?;
    for (path, contents) in &imports.files {
        let slot = format!("_project.files[{}]", literal::text(&format!("/{path}")));
        session.execute(&format!("{slot} = b''"))?;
        for piece in contents.chunks(PIECE_BYTES) {
            session.execute(&format!("{slot} += {}", literal::bytes(piece)))?;
        }
    }
    let subfolder =
        if script_folder.is_empty() { String::new() } else { literal::text(&format!("/{script_folder}")) };
    // `boot.py` may have imported the flash's older copies.
    let modules: Vec<_> = imports.modules.iter().map(|name| literal::text(name)).collect();
    let arguments = format!("'{MOUNT_POINT}', ['', {subfolder}], [{}]", modules.join(", "));
    session.execute(&format!("_project.attach({arguments})\ndel _project, _Project")).map(drop)
}

/// Carries keys and output until the program ends. Gives false if the user gave up on it.
fn follow(session: &mut Session) -> anyhow::Result<bool> {
    let mut console = Console::attach()?;
    let mut presses = 0;
    loop {
        let received = &mut session.port.received;
        let end = received.iter().position(|&byte| byte == END);
        let output = ..end.unwrap_or(received.len());
        console.show(received.drain(output).as_slice());
        if end.is_some() {
            received.remove(0);
            return Ok(true);
        }
        let keys = console.keys().unwrap_or_default();
        for &key in &keys {
            presses = if key == INTERRUPT { presses + 1 } else { 0 };
            if presses == PRESSES_TO_QUIT || console.is_typed() && LEAVING_KEYS.contains(&key) {
                return Ok(false);
            }
        }
        session.port.send(&keys)?;
        session.port.receive()?;
    }
}
