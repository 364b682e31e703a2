//! `ferrule device` and `--device`, with `ferrule serve` as the board. Every port here is one that the test
//! made: none leaves `--device` at `auto`.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::thread::{self, JoinHandle};

use crate::support::{Outcome, Project};

struct Board {
    process: Child,
    port: String,
    _files: Project,
}

impl Board {
    fn with(files: &[(&str, &str)]) -> Self {
        Self::serve(files, &["serve"])
    }

    fn serve(files: &[(&str, &str)], args: &[&str]) -> Self {
        let files = Project::new(files);
        let mut process = files.command(args).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let port = line.trim().split_once("listening on ").unwrap().1.to_owned();
        Self { process, port, _files: files }
    }

    fn ferrule(&self, project: &Project, args: &[&str]) -> Outcome {
        project.ferrule(&[args, &["--device", &self.port]].concat())
    }

    #[track_caller]
    fn succeed(&self, project: &Project, args: &[&str]) -> Outcome {
        let outcome = self.ferrule(project, args);
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        outcome
    }

    fn evaluate(&self, program: &str) -> String {
        self.succeed(&Project::new(&[("a.py", program)]), &["run", "a.py"]).stdout
    }

    /// Starts `main.py`, and waits for its first line.
    fn start(&self, project: &Project) -> Child {
        let mut command = project.command(&["run", "main.py", "--device", &self.port]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        read_until(child.stdout.as_mut().unwrap(), "\n");
        child
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read_until(stream: &mut impl Read, ending: &str) {
    let mut seen = Vec::new();
    while !seen.ends_with(ending.as_bytes()) {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap_or_else(|_| panic!("{}", seen.escape_ascii()));
        seen.extend(byte);
    }
}

/// Gives the exit status, the rest of the output, and stderr.
fn finish(mut child: Child, keys: &[u8]) -> (Option<i32>, String, String) {
    child.stdin.as_mut().unwrap().write_all(keys).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

/// A port that leads to the board until `limit` bytes have gone there. The thread tells how many did.
fn cable(board: &Board, limit: u64) -> (String, JoinHandle<u64>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("socket://{}", listener.local_addr().unwrap());
    let board = TcpStream::connect(board.port.strip_prefix("socket://").unwrap()).unwrap();
    let carrier = thread::spawn(move || {
        let host = listener.accept().unwrap().0;
        host.set_nodelay(true).and_then(|()| board.set_nodelay(true)).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &board, &mut &host));
            let mut limited = (&host).take(limit);
            let _ = io::copy(&mut limited, &mut &board);
            let _ = (host.shutdown(Shutdown::Both), board.shutdown(Shutdown::Both));
            limit - limited.limit()
        })
    });
    (port, carrier)
}

#[test]
fn runs_a_file_with_its_imports_and_leaves_the_flash_alone() {
    let board = Board::with(&[("helper.py", "NAME = 'old'"), ("boot.py", "import helper")]);
    let project = Project::new(&[
        ("ferrule.toml", ""),
        ("app/main.py", "import helper, near\nfrom kit import b\nprint(__name__, helper.NAME)\nb.fail()\n"),
        ("app/near.py", ""),
        ("helper.py", &format!("# {}\nNAME = 'new'", "é'\x04".repeat(600))),
        ("lib/kit/__init__.py", "from .a import ONE"),
        ("lib/kit/a.py", "ONE = 1"),
        ("lib/kit/b.py", "def fail():\n    from . import c\n    1 / c.ZERO"),
        ("lib/kit/c.py", "ZERO = 0"),
    ]);
    let outcome = board.ferrule(&project, &["run", "app/main.py"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(1), "__main__ new\n"), "{outcome:?}");
    let traceback = "Traceback (most recent call last):\n  File \"app/main.py\", line 4, in <module>\n  \
        File \"lib/kit/b.py\", line 3, in fail\nZeroDivisionError: divide by zero\n";
    assert_eq!(outcome.stderr, traceback);
    assert_eq!(board.succeed(&project, &["device", "ls"]).stdout, "       13 boot.py\n       12 helper.py\n");
}

#[test]
fn runs_odd_sources() {
    let board = Board::with(&[]);
    assert_eq!(board.evaluate(""), "");
    assert_eq!(board.evaluate("if 1:\r\n\tprint(len('\x01\x03\x04'))\r\n"), "3\n");
    assert_eq!(board.evaluate("import sys\nprint('bye')\nsys.exit()"), "bye\n");
    let project = Project::new(&[("bad.py", &format!("def\n{}", "pass\n".repeat(300)))]);
    assert!(board.ferrule(&project, &["run", "bad.py"]).stderr.contains("SyntaxError"));
}

#[test]
fn a_program_gets_input_and_ctrl_c() {
    let board = Board::with(&[]);
    let project = Project::new(&[("main.py", "print()\nprint(input('? ') * 2)")]);
    let (code, output, _) = finish(board.start(&project), b"ab\n");
    assert!(code == Some(0) && output.ends_with("abab\n"), "{output:?}");

    project.write("main.py", "print()\nwhile True:\n    pass");
    let (code, _, errors) = finish(board.start(&project), b"\x03");
    assert!(code == Some(1) && errors.contains("KeyboardInterrupt"), "{errors}");
}

#[test]
fn three_presses_end_a_program_that_catches_the_first() {
    let board = Board::with(&[]);
    let program = "try:\n    print()\n    while 1: pass\nexcept KeyboardInterrupt:\n    while 1: pass";
    assert_eq!(finish(board.start(&Project::new(&[("main.py", program)])), b"\x03\x03\x03").0, Some(130));
    assert_eq!(board.evaluate("print(1)"), "1\n");
}

#[test]
fn a_lost_or_missing_port_says_what_to_do() {
    let board = Board::with(&[]);
    let project = Project::new(&[("main.py", "print()\ninput()")]);
    let child = board.start(&project);
    drop(board);
    let (code, _, errors) = finish(child, b"");
    assert!(code == Some(2) && errors.contains("Plug it in and try again"), "{errors}");

    let missing = project.ferrule(&["device", "ls", "--device", project.path("port").to_str().unwrap()]);
    assert!(missing.code == Some(2) && missing.stderr.contains("Plug the board in"), "{missing:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_serial_port_is_busy_during_a_repl_and_free_after_it() {
    let board = Board::serve(&[("main.py", "while True: pass")], &["serve", "--pty"]);
    let project = Project::new(&[]);
    let (mut keyboard, terminal) = crate::support::pty::open();
    let mut command = project.command(&["repl", "--device", &board.port]);
    command.stdin(terminal).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut repl = command.spawn().unwrap();
    read_until(repl.stdout.as_mut().unwrap(), ">>> ");
    keyboard.write_all(b"6 * 7\r").unwrap();
    read_until(repl.stdout.as_mut().unwrap(), "42\n>>> ");

    let busy = board.ferrule(&project, &["device", "ls"]);
    assert!(busy.stderr.contains("another program is using it"), "{busy:?}");
    keyboard.write_all(b"\x18").unwrap();
    assert!(repl.wait().unwrap().success());
    assert_eq!(board.evaluate("print(1)"), "1\n");
}

#[test]
fn uploads_only_what_changed_and_deletes_nothing() {
    let board = Board::with(&[("keep.txt", "k"), ("same.py", "1"), ("main.py", "2")]);
    let project = Project::new(&[
        ("ferrule.toml", ""),
        (".ignore", "secret.txt"),
        ("secret.txt", ""),
        (".hidden/a.py", ""),
        ("__pycache__/a.pyc", ""),
        ("same.py", "1"),
        ("main.py", "3"),
        ("web/a/b.txt", ""),
    ]);
    let progress = board.succeed(&project, &["device", "upload"]).stderr;
    let expected = "[1/2] web/a/b.txt (0 bytes)\n[2/2] main.py (1 bytes)\n2 uploaded, 1 unchanged\n";
    assert!(progress.ends_with(expected), "{progress}");
    let listing = board.succeed(&project, &["device", "ls"]).stdout;
    let names: Vec<_> = listing.lines().map(|line| &line[10..]).collect();
    assert_eq!(names, ["keep.txt", "main.py", "same.py", "web/", "web/a/", "web/a/b.txt"]);
    assert!(board.succeed(&project, &["device", "upload"]).stderr.ends_with("0 uploaded, 3 unchanged\n"));
}

#[test]
fn uploads_modules_as_mpy_but_native_code_and_startup_files_as_source() {
    let board = Board::with(&[("plain.py", "N = 1")]);
    let native = "@micropython.native\ndef f():\n    pass\n";
    let project =
        Project::new(&[("plain.py", "N = 2"), ("fast.py", native), ("boot.py", ""), ("main.py", "")]);
    let names = || board.evaluate("import os, plain\nprint(plain.N, *sorted(os.listdir()))");
    assert!(board.succeed(&project, &["device", "upload", "--mpy"]).stderr.contains("--delete-sources"));
    assert_eq!(names(), "1 boot.py fast.py main.py plain.mpy plain.py\n");
    board.succeed(&project, &["device", "upload", "--mpy", "--delete-sources"]);
    assert_eq!(names(), "2 boot.py fast.py main.py plain.mpy\n");
}

#[test]
fn a_full_flash_keeps_the_old_file_and_no_draft() {
    let (board, project) =
        (Board::with(&[("a.txt", "old")]), Project::new(&[("a.txt", &"new".repeat(20_000))]));
    board.evaluate(
        "import os\nwith open('big', 'wb') as file:\n for _ in range(os.statvfs('/')[3] - 4):\n  file.write(bytes(4096))",
    );
    let outcome = board.ferrule(&project, &["device", "upload"]);
    assert!(outcome.stderr.contains("cannot upload a.txt: the board's flash is full"), "{outcome:?}");
    assert_eq!(
        board.evaluate("import os\nprint(open('a.txt').read(), *sorted(os.listdir()))"),
        "old a.txt big\n"
    );
}

#[test]
fn any_names_and_contents_arrive_unchanged() {
    let mut names = vec!["it's a file.txt", "é 🐍/');print(1)#", "{a} %s"];
    if cfg!(unix) {
        names.extend(["\"a\\n\"", "\x01\x02\x03\x04\x05\r\n\x7f"]);
    }
    let contents: Vec<u8> = (0..=255).cycle().take(1500).chain(*b"'''\"\\\r\n\x04\x04>").collect();
    let (board, project, copy) = (Board::with(&[]), Project::new(&[]), Project::new(&[]));
    names.iter().for_each(|name| project.write(name, &contents));
    board.succeed(&project, &["device", "upload"]);
    board.succeed(&copy, &["device", "download"]);
    for name in names {
        assert_eq!(fs::read(copy.path(name)).unwrap(), contents, "{name:?}");
    }
    // A fault that the way back undoes would not show above.
    let program = "d = open(\"é 🐍/');print(1)#\", 'rb').read()\nprint(len(d), d[:256] == bytes(range(256)))";
    assert_eq!(board.evaluate(program), "1510 True\n");
}

#[test]
fn a_download_replaces_nothing_unasked() {
    let board = Board::with(&[("a.py", "board"), ("lib/b.py", "b"), (".vscode/tasks.json", "")]);
    let project = Project::new(&[("a.py", "local")]);
    let text = |name| fs::read_to_string(project.path(name)).unwrap();
    let outcome = board.ferrule(&project, &["device", "download"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("--overwrite"), "{outcome:?}");
    assert_eq!([text("a.py"), text("lib/b.py")], ["local", "b"]);
    assert!(!project.path(".vscode").exists());
    board.succeed(&project, &["device", "download", "a.py", "--overwrite"]);
    assert_eq!(text("a.py"), "board");
}

#[test]
fn a_download_stays_in_its_folder() {
    let boot = "import io, os\nclass Odd:\n def mount(*_): pass\n def umount(*_): pass\n \
        def ilistdir(*_): return iter([('a/../../../out', 0x8000, 0)])\n \
        def stat(_, path): return (0x8000 if 'out' in path else 0x4000,) + (0,) * 9\n \
        def open(*_): return io.BytesIO()\nos.mount(Odd(), '/odd')";
    let (board, project) =
        (Board::with(&[("boot.py", boot), ("lib/b.py", "")]), Project::new(&[("in/a", "")]));
    board.ferrule(&project, &["device", "download", "/odd", "--to", "in"]);
    let named = board.ferrule(&project, &["device", "download", "/odd/a/../../../out", "--to", "in"]);
    assert!(named.stderr.contains("not safe"), "{named:?}");
    assert!(board.succeed(&project, &["device", "ls", "/odd"]).stdout.contains("../out"));
    assert!(!project.path("out").exists());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", project.path("in/lib")).unwrap();
        let outcome = board.ferrule(&project, &["device", "download", "lib", "--to", "in"]);
        assert!(outcome.stderr.contains("is a link") && !project.path("b.py").exists(), "{outcome:?}");
    }
}

#[test]
fn an_upload_cut_off_at_any_of_100_points_loses_no_file() {
    let board = Board::with(&[("a.txt", "old"), ("lib/b.txt", "old"), ("other.txt", "old")]);
    let project = Project::new(&[("a.txt", &"new".repeat(400)), ("lib/b.txt", &"new".repeat(400))]);
    let report_and_restore = "for name in 'a.txt', 'lib/b.txt', 'other.txt':\n \
        print({'old': 'o', 'new' * 400: 'n'}[open(name).read()], end='')\n \
        with open(name, 'w') as file: file.write('old')";
    let upload = |limit| {
        let (port, carrier) = cable(&board, limit);
        project.ferrule(&["device", "upload", "--device", &port]);
        (carrier.join().unwrap(), board.evaluate(report_and_restore))
    };
    let (total, state) = upload(1 << 20);
    assert_eq!(state, "nno");
    let states: Vec<_> = (1..=100).map(|point| upload(total * point / 101).1).collect();
    assert!(states.iter().all(|it| ["ooo", "noo", "nno"].contains(&it.as_str())), "{states:?}");
    assert!(states.contains(&"ooo".into()) && states.contains(&"noo".into()), "{states:?}");

    board.succeed(&project, &["device", "upload"]);
    assert!(!board.succeed(&project, &["device", "ls"]).stdout.contains(".ferrule"));
}
