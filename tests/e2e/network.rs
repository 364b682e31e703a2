//! Wi-Fi and sockets. Every peer is on 127.0.0.1, and belongs to the test.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use crate::support::{Outcome, Project};

const PRELUDE: &str = "import socket, sys\nport = int(sys.argv[1])\naddress = ('127.0.0.1', port)\n";

pub fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

pub fn free_port() -> u16 {
    listener().1
}

/// The limit ends a program that would wait for ever.
pub fn run(source: &str, port: u16, options: &[&str]) -> Outcome {
    let project = Project::new(&[("main.py", source)]);
    project.ferrule(&[&["run", "main.py", &port.to_string(), "--for=60s"], options].concat())
}

pub fn on_pico(source: &str, port: u16) -> Outcome {
    run(&format!("{PRELUDE}{source}"), port, &["--board=pico_w", "--net"])
}

#[test]
fn wifi_connects_on_simulated_time_with_each_boards_status() {
    for (board, got_ip) in [("pico_w", 3), ("pico2_w", 3), ("esp32", 1010), ("esp8266", 5)] {
        let outcome = run(include_str!("network/wlan.py"), 0, &["--board", board, "--collect-always"]);
        let expected = format!(
            "inactive True\nTrue\nTrue False 0.0.0.0\n{got_ip} True 127.0.0.1 home\nFalse\n\
             board ('192.168.4.1', '255.255.255.0') []\n"
        );
        assert_eq!((outcome.stdout, outcome.stderr.as_str()), (expected, ""), "{board}");
    }
}

#[test]
fn the_rest_of_the_radio_says_that_it_is_not_simulated() {
    for (board, member) in [("pico_w", "ioctl"), ("esp32", "csi_enable")] {
        let stderr =
            run(&format!("import network\nnetwork.WLAN().{member}()"), 0, &["--board", board]).stderr;
        assert!(stderr.contains(&format!("does not simulate WLAN.{member}")), "{stderr}");
    }
}

/// What is expected was recorded from the desktop port.
#[test]
fn sockets_and_asyncio_streams_work_as_micropythons() {
    for (source, expected) in [
        (include_str!("network/sockets.py"), include_str!("network/sockets.exp")),
        (include_str!("network/streams.py"), include_str!("network/streams.exp")),
    ] {
        for options in
            [["--board=unix", "--heap=1M"], ["--board=pico_w", "--net"], ["--board=esp32", "--net"]]
        {
            let port = free_port();
            let outcome = run(source, port, &[&options[..], &["--collect-always"]].concat());
            assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), (expected, ""), "{options:?}");
        }
    }
}

#[test]
fn without_net_nothing_is_reached_and_the_hint_comes_once() {
    let (server, port) = listener();
    let source = "for _ in range(2):\n try: socket.socket().connect(address)\n except OSError as error: print(error)\n\
                  taken = socket.socket()\ntaken.bind(address)\ntaken.listen()\nprint('waiting')\ntaken.accept()";
    let outcome = run(&format!("{PRELUDE}{source}"), port, &["--board=pico_w"]);
    assert_eq!(outcome.stdout, "[Errno 113] EHOSTUNREACH\n".repeat(2) + "waiting\n");
    assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains("--net"), "{outcome:?}");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_reset_does_not_repeat_the_hint() {
    let source =
        "import machine, time\nsocket.socket().bind(address)\nprint('up')\ntime.sleep(40)\nmachine.reset()";
    let outcome = run(&format!("{PRELUDE}{source}"), free_port(), &["--board=pico_w"]);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.matches("--net").count()), ("up\nup\n", 1));
}

#[test]
fn a_server_for_every_interface_is_on_loopback() {
    let source = "import socket\nserver = socket.socket()\nserver.bind(('0.0.0.0', 0))\nserver.listen()\n\
                  print('ready')\nserver.accept()[0].write('hello')";
    let project = Project::new(&[("main.py", source)]);
    let mut command = project.command(&["run", "main.py", "--board=pico_w", "--net", "--for=60s"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(output.next().unwrap().unwrap(), "ready");
    let note = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let port =
        note.strip_prefix("The board's 0.0.0.0:0 is 127.0.0.1:").expect(&note).split(' ').next().unwrap();
    let connection = TcpStream::connect(("127.0.0.1", port.parse().unwrap())).unwrap();
    assert_eq!(std::io::read_to_string(connection).unwrap(), "hello");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_port_in_use_is_named() {
    let (_server, port) = listener();
    let stderr = on_pico("socket.socket().bind(address)", port).stderr;
    assert!(
        stderr.starts_with(&format!("Port {port} is in use")) && stderr.contains("EADDRINUSE"),
        "{stderr}"
    );
}

#[test]
fn a_collected_socket_frees_its_port() {
    let source = "import gc\nfor _ in range(3):\n server = socket.socket()\n gc.collect()\n server.bind(address)\n \
                  server.listen()\nprint('done')";
    assert_eq!(on_pico(source, free_port()).stdout, "done\n");
}

#[test]
fn the_time_limit_ends_a_wait() {
    let source =
        "import socket\nserver = socket.socket()\nserver.listen()\nserver.accept()\nprint('accepted')";
    let project = Project::new(&[("main.py", source)]);
    let outcome = project.ferrule(&["run", "main.py", "--board=pico_w", "--net", "--for=50ms"]);
    assert_eq!((outcome.code, outcome.stdout.as_str(), outcome.stderr.as_str()), (Some(0), "", ""));
}

#[test]
fn timers_and_threads_run_during_a_wait() {
    for start in [
        "import machine\nmachine.Timer(period=5, mode=machine.Timer.ONE_SHOT, callback=wake)",
        "import _thread\n_thread.start_new_thread(wake, (0,))",
    ] {
        let source = format!(
            "udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)\nudp.bind(address)\n\
             def wake(_): udp.sendto(b'up', address)\n{start}\nprint(udp.recv(9))"
        );
        assert_eq!(on_pico(&source, free_port()).stdout, "b'up'\n", "{start}");
    }
}

#[test]
fn threads_that_all_wait_on_sockets_serve_each_other() {
    for options in [["--board=unix", "--heap=1M"], ["--board=esp32", "--net"]] {
        let options = [&options[..], &["--collect-always"]].concat();
        let outcome = run(include_str!("network/threads.py"), free_port(), &options);
        assert_eq!(
            (outcome.stdout.as_str(), outcome.stderr.as_str()),
            (include_str!("network/threads.exp"), "")
        );
    }
}

#[test]
fn requests_posts_follows_a_redirect_and_reads_chunks() {
    let (server, port) = listener();
    let exchanges = [
        ("{\"a\": 1}", "HTTP/1.1 303 See Other\r\nLocation: /next\r\nContent-Length: 0\r\n\r\n"),
        (
            "\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX-Id: 7\r\n\r\n3\r\n[1,\r\n2;x\r\n2]\r\n0\r\n\r\n",
        ),
    ];
    let serving = std::thread::spawn(move || {
        exchanges.map(|(end, reply)| {
            let (mut connection, mut request, mut byte) = (server.accept().unwrap().0, String::new(), [0]);
            while !request.ends_with(end) {
                connection.read_exact(&mut byte).unwrap();
                request.push(byte[0].into());
            }
            connection.write_all(reply.as_bytes()).unwrap();
            request
        })
    });
    let source = "import urequests\nreply = urequests.post(f'http://127.0.0.1:{port}?q', json={'a': 1}, auth=('me', 'pw'))\n\
                  print(reply.status_code, reply.reason, reply.headers['X-Id'], reply.json())";
    let outcome = on_pico(source, port);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("200 b'OK' 7 [1, 2]\n", ""));
    let [post, get] = serving.join().unwrap();
    assert!(
        post.starts_with("POST /?q HTTP/1.1\r\n") && get.starts_with("GET /next HTTP/1.1\r\n"),
        "{post}{get}"
    );
    for field in ["Content-Length: 8", "Content-Type: application/json", "Authorization: Basic bWU6cHc="] {
        assert!(post.contains(&format!("\r\n{field}\r\n")), "{post}");
    }
}

#[test]
fn an_esp32_has_its_own_error_numbers() {
    let source = "import errno\nprint(errno.ETIMEDOUT, getattr(errno, 'ETIMEDOUT'), errno.errorcode[116], OSError(116))";
    assert_eq!(run(source, 0, &["--board=esp32"]).stdout, "116 116 ETIMEDOUT [Errno 116] ETIMEDOUT\n");
}

#[test]
fn a_refused_connection_is_a_reset_to_a_board() {
    let source = "import socket, sys\nsocket.socket().connect(socket.getaddrinfo('127.0.0.1', int(sys.argv[1]))[0][-1])";
    // A connection's own end holds a port on which nothing listens.
    let (_server, port) = listener();
    let client = TcpStream::connect(("127.0.0.1", port)).unwrap();
    for (board, error) in [("pico_w", "ECONNRESET"), ("unix", "ECONNREFUSED")] {
        let stderr = run(source, client.local_addr().unwrap().port(), &["--board", board, "--net"]).stderr;
        assert!(stderr.trim_end().ends_with(error), "{stderr}");
    }
}
