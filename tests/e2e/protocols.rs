//! TLS, HTTPS, MQTT and SNTP. Every peer is on 127.0.0.1, and belongs to the test.

use std::io::{BufRead, BufReader, Read, Write};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::network::{free_port, listener, on_pico, run};
use crate::support::Project;

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// With a certificate that is valid from 2024, which is after a board's clock starts.
fn project_with_certificates(source: &str) -> Project {
    let (issuer, key) = (authority("issuer"), KeyPair::generate().unwrap());
    let mut params = CertificateParams::new(["board.test".to_owned()]).unwrap();
    params.not_before = rcgen::date_time_ymd(2024, 1, 1);
    Project::new(&[
        ("main.py", source),
        ("own.pem", &params.signed_by(&key, &issuer).unwrap().pem()),
        ("key.pem", &key.serialize_pem()),
        ("issuer.pem", &issuer.pem()),
        ("stranger.pem", &authority("stranger").pem()),
    ])
}

#[test]
fn tls_carries_data_and_checks_certificates_by_the_boards_clock() {
    let source = include_str!("network/secure.py");
    let serve = |source: &str| {
        let port = free_port().to_string();
        project_with_certificates(source).ferrule(&[
            "run",
            "main.py",
            &port,
            "--for=60s",
            "--board=pico_w",
            "--net",
        ])
    };
    let outcome =
        serve(&format!("import machine\nmachine.RTC().datetime((2025, 1, 1, 2, 0, 0, 0, 0))\n{source}"));
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), (include_str!("network/secure.exp"), ""));
    assert!(serve(source).stdout.contains("True b''\nThe certificate validity starts in the future\n"));
}

#[test]
fn requests_fetches_https_and_a_plain_server_is_an_error() {
    let signed = rcgen::generate_simple_self_signed(["board.test".to_owned()]).unwrap();
    #[expect(deprecated, reason = "the only provider that is built")]
    let config = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![signed.cert.der().clone()], signed.signing_key.into())
        .unwrap();
    let (server, port) = listener();
    let serving = std::thread::spawn(move || {
        let connection = rustls::ServerConnection::new(config.into()).unwrap();
        let mut stream = BufReader::new(rustls::StreamOwned::new(connection, server.accept().unwrap().0));
        let head =
            Vec::from_iter(stream.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()));
        stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\nsecret").unwrap();
        drop(stream);
        let mut plain = server.accept().unwrap().0;
        plain.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        (head, plain)
    });
    let outcome =
        on_pico("import requests\nwhile 1: print(requests.get(f'https://127.0.0.1:{port}/a').text)", port);
    assert_eq!(outcome.stdout, "secret\n", "{}", outcome.stderr);
    assert!(
        outcome.stderr.ends_with("OSError: (-29184, 'MBEDTLS_ERR_SSL_INVALID_RECORD')\n"),
        "{}",
        outcome.stderr
    );
    assert_eq!(serving.join().unwrap().0[0], "GET /a HTTP/1.1");
}

#[test]
fn the_mqtt_client_sends_the_packets_of_the_specification() {
    let (server, port) = listener();
    let publish = [&b"\x32\xce\x01\0\x02\xc3\xa9\0\x02"[..], &[b'x'; 200]].concat();
    let exchanges: [(Vec<u8>, &[u8]); 5] = [
        (
            b"\x10\x1c\0\x04MQTT\x04\xee\x01\x2c\0\x02me\0\x01w\0\x03bye\0\x01u\0\x01p".into(),
            b"\x20\x02\x01\0",
        ),
        (b"\x82\x06\0\x01\0\x01t\x01".into(), b"\x32\x07\0\x01t\0\x09hi"),
        (b"\x40\x02\0\x09".into(), b"\x90\x03\0\x01\x01"),
        (publish, b"\x40\x02\0\x02"),
        (b"\xe0\0".into(), b""),
    ];
    let serving = std::thread::spawn(move || {
        let mut client = server.accept().unwrap().0;
        for (expected, reply) in exchanges {
            let mut packet = vec![0; expected.len()];
            client.read_exact(&mut packet).unwrap();
            assert_eq!(packet, expected);
            client.write_all(reply).unwrap();
        }
    });
    let outcome = run(include_str!("network/messages.py"), port, &["--board=esp32", "--net"]);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("1 None\nb't' b'hi'\n", ""));
    serving.join().unwrap();
}

#[test]
fn ntptime_sets_the_clock_on_either_side_of_2036() {
    let source = "import _thread, ntptime, socket, sys, time\n\
        server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)\n\
        address = ('127.0.0.1', int(sys.argv[1]))\nserver.bind(address)\n\
        ntptime.host, ntptime._PORT = address\n\
        def answer():\n  \
          for stamp in (0xe93c7f00, 0x100):\n    \
            server.sendto(bytes(40) + stamp.to_bytes(4, 'big') + bytes(4), server.recvfrom(48)[1])\n\
        _thread.start_new_thread(answer, ())\n\
        for _ in 'ab':\n  ntptime.settime()\n  print(time.gmtime()[:5])";
    for board in ["--board=pico_w", "--board=esp32"] {
        let outcome = run(source, free_port(), &[board, "--net"]);
        assert_eq!(
            outcome.stdout, "(2024, 1, 1, 0, 0)\n(2036, 2, 7, 6, 32)\n",
            "{board}: {}",
            outcome.stderr
        );
    }
}
