//! `ferrule serve`, byte by byte. `tests/mpremote` drives it with the real tool.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::Project;

const RAW_BANNER: &str = "raw REPL; CTRL-B to exit\r\n>";

struct Board {
    process: Child,
    address: String,
}

impl Board {
    fn start(project: &Project) -> Self {
        let mut process = project.command(&["serve"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (_, port) = line.trim_end().split_once(" socket://127.0.0.1:").unwrap();
        Self { process, address: format!("127.0.0.1:{port}") }
    }

    fn connect(&self) -> Line {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Line(stream)
    }

    fn connect_raw(&self) -> Line {
        let mut line = self.connect();
        line.ask("\r\x03\r\x01", RAW_BANNER);
        line
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

struct Line(TcpStream);

impl Line {
    /// The reply, up to and with `end`.
    #[track_caller]
    fn ask_bytes(&mut self, bytes: &[u8], end: &[u8]) -> Vec<u8> {
        self.0.write_all(bytes).unwrap();
        let (mut reply, mut byte) = (Vec::new(), [0]);
        while !reply.ends_with(end) {
            assert!(self.0.read_exact(&mut byte).is_ok(), "only got {}", reply.escape_ascii());
            reply.extend(byte);
        }
        reply
    }

    #[track_caller]
    fn ask(&mut self, text: &str, end: &str) -> String {
        String::from_utf8(self.ask_bytes(text.as_bytes(), end.as_bytes())).unwrap()
    }

    #[track_caller]
    fn run(&mut self, code: &str) -> String {
        self.ask(&format!("{code}\x04"), "\x04>")
    }
}

#[test]
fn the_raw_repl_frames_output_and_errors() {
    let project = Project::new(&[]);
    let board = Board::start(&project);
    let mut line = board.connect_raw();
    assert_eq!(line.run("dropped\x03x = 6\r\nx\nprint(x * 7, 'é')"), "OK42 é\r\n\x04\x04>");
    assert_eq!(
        line.run("print(1); 1 / 0"),
        "OK1\r\n\x04Traceback (most recent call last):\r\n  File \"<stdin>\", line 1, in <module>\r\n\
         ZeroDivisionError: divide by zero\r\n\x04>"
    );
    assert!(line.run(&"#".repeat(300_000)).contains("\x04MemoryError"));
    line.ask("print('on')\nwhile True: pass\x04", "OKon\r\n");
    assert!(line.ask("\x03", "\x04>").contains("KeyboardInterrupt"));

    drop(line);
    let mut line = board.connect_raw();
    assert_eq!(line.run("print(x)"), "OK6\r\n\x04\x04>");
    assert_eq!(line.ask("\x04", ">"), format!("OK\r\nMPY: soft reboot\r\n{RAW_BANNER}"));
    assert!(line.run("x").contains("NameError"));
    assert_eq!(line.ask("raise SystemExit\x04", ">"), format!("OK\x04\x04MPY: soft reboot\r\n{RAW_BANNER}"));
    assert!(line.ask("\x02", ">>> ").starts_with("\r\nMicroPython v1.29"));
    assert_eq!(line.ask("1 + 1\r", ">>> "), "1 + 1\r\n2\r\n>>> ");
}

#[test]
fn raw_paste_grants_a_window_for_each_that_is_used() {
    let project = Project::new(&[]);
    let board = Board::start(&project);
    let mut line = board.connect_raw();
    assert_eq!(line.ask("\x05B\x01", ">"), "R\0>");
    assert_eq!(line.ask_bytes(b"\x05A\x01", b"\0\x01"), b"R\x01\x80\0\x01");
    assert_eq!(line.run(&format!("{:256}", "print(5)")), "\x01\x01\x045\r\n\x04\x04>");
    line.ask_bytes(b"\x05A\x01", b"\0\x01");
    assert_eq!(line.ask("print(5)\x03", "\x04>"), "\x04\x04KeyboardInterrupt: \r\n\x04>");
}

#[test]
fn the_buffers_carry_every_byte_unchanged() {
    let project = Project::new(&[]);
    let board = Board::start(&project);
    let mut line = board.connect_raw();
    let echo = "import sys, micropython\nmicropython.kbd_intr(-1)\nprint('go')\n\
                sys.stdout.buffer.write(sys.stdin.buffer.read(258))\x04";
    line.ask(echo, "OKgo\r\n");
    let bytes: Vec<u8> = (0..=255).chain(*b"\r\n").collect();
    assert_eq!(line.ask_bytes(&bytes, b"\x04\x04>"), [&bytes[..], b"\x04\x04>"].concat());
}

#[test]
fn boot_and_main_run_as_on_the_board() {
    let main = "print(word, __file__)\nwhile True: pass";
    let project = Project::new(&[("boot.py", "word = 'booted'"), ("main.py", main)]);
    let board = Board::start(&project);
    let mut line = board.connect_raw();
    assert_eq!(line.ask("\x04", ">"), format!("OK\r\nMPY: soft reboot\r\n{RAW_BANNER}"));
    assert_eq!(line.run("print(word)"), "OKbooted\r\n\x04\x04>");

    assert_eq!(line.ask("import machine; machine.reset()\x04", "\r\n"), "OKbooted main.py\r\n");
    assert!(line.ask("\x03", ">>> ").contains("File \"main.py\""));

    line.ask("f = open('boot.py', 'w'); f.write('1 / 0'); f.close()\r", ">>> ");
    let restart = line.ask("\x04", ">>> ");
    assert!(restart.contains("ZeroDivisionError") && !restart.contains("main.py"), "{restart}");
    assert_eq!(std::fs::read(project.path("boot.py")).unwrap(), b"word = 'booted'");
}

#[test]
fn ctrl_c_gets_the_prompt_at_any_moment_of_a_restart() {
    let project = Project::new(&[("boot.py", "pass"), ("main.py", "while True: pass")]);
    let board = Board::start(&project);
    let mut line = board.connect_raw();
    line.ask("\x02", ">>> ");
    for _ in 0..10 {
        assert!(line.ask("\x04\x03", ">>> ").contains("KeyboardInterrupt"));
        line.ask("\x04", "soft reboot\r\n");
        assert!(line.ask("\x03", ">>> ").contains("KeyboardInterrupt"));
    }
}

#[test]
fn says_why_it_cannot_serve() {
    let project = Project::new(&[]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (args, reason) in [
        (["serve", "--port", &port], "cannot listen on port"),
        (["serve", "--board", "unix"], "this computer's files"),
        (["serve", "--", "absent"], "absent is not a folder"),
    ] {
        let outcome = project.ferrule(&args);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(reason), "{outcome:?}");
    }
}
