//! `ferrule repl`.

use std::io::Write;
use std::process::Stdio;

use crate::support::Project;

/// The exit code, and what follows the banner.
fn piped(project: &Project, args: &[&str], input: &str) -> (Option<i32>, String) {
    let mut command = project.command(&[&["repl"], args].concat());
    let mut repl = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    repl.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = repl.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), text.split_once("information.\n").unwrap().1.to_owned())
}

#[test]
fn piped_input_is_typed_and_its_end_leaves() {
    let project = Project::new(&[("ferrule.toml", ""), ("app/a.py", "n = 6"), ("lib/b.py", "n = 7")]);
    let (code, text) = piped(&project, &["app"], "import a, b\r\na.n * b.n");
    assert_eq!((code, text.as_str()), (Some(0), ">>> import a, b\n>>> a.n * b.n\n42\n>>> \n"));
}

#[test]
fn takes_the_board_and_its_memory_as_run_does() {
    let project = Project::new(&[]);
    assert_eq!(piped(&project, &["--board=unix"], "import sys\nsys.exit(3)\n").0, Some(3));
    assert!(piped(&project, &["--heap=16K"], "len(bytes(20000))\n").1.contains("MemoryError"));
    piped(&project, &["--flash=kept"], "open('log', 'w').write('x')\n");
    assert_eq!(std::fs::read(project.path("kept/log")).unwrap(), b"x");
    let refusal = project.ferrule(&["repl", "absent"]);
    assert_eq!((refusal.code, refusal.stderr.as_str()), (Some(2), "error: absent is not a folder\n"));
}

#[test]
fn an_editor_that_goes_away_ends_a_busy_prompt() {
    let project = Project::new(&[]);
    let mut command = project.command(&["repl", "--in-editor"]);
    let mut repl = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    repl.stdin.take().unwrap().write_all(b"\x05while True: pass\x04").unwrap();
    assert!(repl.wait().unwrap().success());
}

#[cfg(unix)]
mod terminal {
    use std::fs::File;
    use std::io::Read;
    use std::process::Child;
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;

    use rustix::termios::{LocalModes, tcgetattr};

    use super::*;
    use crate::support::pty;

    /// Only a failing test waits this long.
    const PATIENCE: Duration = Duration::from_secs(60);

    struct Session {
        repl: Child,
        keyboard: File,
        written: Receiver<u8>,
        terminal: avt::Terminal,
    }

    impl Session {
        fn start(project: &Project, board: &str) -> Self {
            let (keyboard, device) = pty::open();
            let mut command = project.command(&["repl", "--board", board]);
            let repl = command.stdin(device.try_clone().unwrap()).stdout(device).spawn().unwrap();
            let (sender, written) = mpsc::channel();
            let output = std::io::BufReader::new(keyboard.try_clone().unwrap());
            std::thread::spawn(move || {
                output.bytes().map_while(Result::ok).try_for_each(|it| sender.send(it))
            });
            let terminal = avt::Terminal::with_scrollback(80, 50, None).unwrap();
            let mut session = Self { repl, keyboard, written, terminal };
            session.press("", "information.\n>>>");
            session
        }

        /// Waits until the screen ends with `expected`.
        #[track_caller]
        fn press(&mut self, keys: &str, expected: &str) {
            self.keyboard.write_all(keys.as_bytes()).unwrap();
            let mut character = Vec::new();
            loop {
                let screen = self.terminal.screen().text().join("\n");
                if screen.trim_end().ends_with(expected) {
                    return;
                }
                character.push(self.written.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{screen}")));
                if let Ok(text) = str::from_utf8(&character) {
                    self.terminal.feed(text);
                    character.clear();
                }
            }
        }

        #[track_caller]
        fn leave_with(mut self, key: &str) {
            self.keyboard.write_all(key.as_bytes()).unwrap();
            assert!(self.repl.wait().unwrap().success());
            let modes = tcgetattr(&self.keyboard).unwrap().local_modes;
            assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        }
    }

    impl Drop for Session {
        fn drop(&mut self) {
            // It has ended already, unless the test failed.
            let _ = self.repl.kill();
            let _ = self.repl.wait();
        }
    }

    #[test]
    fn keys_edit_and_ctrl_d_leaves_the_unix_board() {
        let project = Project::new(&[]);
        let mut session = Session::start(&project, "unix");
        session.press("answer = 4\x1b[D1\x01\x05\r", ">>> answer = 14\n>>>");
        session.press("ans\t * 3\r", ">>> answer * 3\n42\n>>>");
        session.press("\x1b[A\x7f2\r", ">>> answer * 2\n28\n>>>");
        session.press("input('? ')\rac\x1b[Db\r", "? abc\n'abc'\n>>>");
        session.leave_with("\x04");
    }

    #[test]
    fn ctrl_c_stops_a_loop_a_sleep_and_input_and_drops_what_was_typed_ahead() {
        let project = Project::new(&[]);
        let mut session = Session::start(&project, "pico");
        for waiting in ["while True: pass", "time.sleep(9999)", "input()"] {
            session.press(&format!("\x05import time\rprint('ready')\r{waiting}\x04"), "\nready");
            session.press("\x03", "in <module>\nKeyboardInterrupt:\n>>>");
        }
        session.press("print('ready'); time.sleep(9999)\rahead", "\nready");
        session.press("more\x031\r", "KeyboardInterrupt:\n>>> 1\n1\n>>>");
        session.leave_with("\x1d");
    }

    #[test]
    fn a_sleeping_thread_wakes_while_the_prompt_waits() {
        let project = Project::new(&[]);
        let mut session = Session::start(&project, "pico");
        let late = "lambda: (time.sleep(0.1), print('awake'))";
        session.press(&format!("import _thread, time\r_thread.start_new_thread({late}, ())\r"), ">>> awake");
        session.press("1\r", "\n1\n>>>");
    }

    #[test]
    fn a_soft_reset_reads_edited_files_again() {
        let project = Project::new(&[("a.py", "print('old')")]);
        let mut session = Session::start(&project, "pico");
        session.press("import a\r", "old\n>>>");
        project.write("a.py", "import b");
        project.write("b.py", "print('new')");
        session.press("\x04import a\r", "information.\n>>> import a\nnew\n>>>");
    }

    #[test]
    fn shows_the_pins_and_leaves_a_program_that_cannot_be_interrupted() {
        let project = Project::new(&[]);
        let mut session = Session::start(&project, "pico");
        session.press("from machine import Pin\rPin('LED', Pin.OUT).on()\r", ">>>\nLED ● on (1 change)");
        session.press(
            "import micropython\rmicropython.kbd_intr(-1); print('deaf'); all(range(1, 1 << 29))\r",
            "deaf\n\nLED ● on (1 change)",
        );
        session.leave_with("\x18");
    }
}
