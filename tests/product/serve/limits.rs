//! What one client can hold.

use super::{DECIDE, REGULAR, serving};
use crate::support::POLICY;

const HEAD: &str = "POST /v1/decide HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";

#[test]
fn a_body_may_be_4_mib_however_it_is_sent() {
    let (_folder, server) = serving(POLICY, "");
    let largest = REGULAR.to_owned() + &" ".repeat((4 << 20) - REGULAR.len());
    server.post(DECIDE, &[], &largest).is(200);
    server.post(DECIDE, &[], format!("{largest} ")).fails(413, "4 MiB");
    let chunked = |last| format!("{HEAD}Transfer-Encoding: chunked\r\n\r\n400000\r\n{largest}\r\n{last}0\r\n\r\n");
    server.connect().send(chunked("")).answer().is(200);
    server.connect().send(chunked("1\r\n \r\n")).answer().fails(413, "4 MiB");
    server.connect().send(chunked("zz\r\n")).answer().fails(400, "chunks");
}

#[test]
fn a_head_that_cannot_be_read_gets_its_cause() {
    let (_folder, server) = serving(POLICY, "");
    server.post(DECIDE, &[&format!("X-Long: {}", "x".repeat(40_000))], REGULAR).fails(431, "32 KiB");
    server.post(DECIDE, &["X-Many: x"; 101], REGULAR).fails(431, "100 headers");
    let mut connection = server.connect();
    connection.call("GET /healthz", &[], "").is(200);
    connection.send("good morning\r\n\r\n").answer().fails(400, "HTTP/1.1");
    assert!(connection.is_closed());
}

#[test]
fn slow_clients_are_told_and_an_idle_one_is_kept() {
    let (_folder, server) = serving(POLICY, "--timeout 1");
    let [mut idle, mut head, mut body] = [(); 3].map(|()| server.connect());
    idle.call("POST /v1/decide", &[], REGULAR).is(200);
    head.send(HEAD);
    body.send(format!("{HEAD}Content-Length: 9\r\n\r\n{{"));
    head.answer().fails(408, "head");
    body.answer().fails(408, "body");
    assert!(head.is_closed() && body.is_closed());
    idle.call("POST /v1/decide", &[], REGULAR).is(200);
}

#[test]
#[cfg(unix)]
fn stalled_connections_make_room_for_working_ones() {
    let folder = crate::support::Folder::with(POLICY, "");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -n 64 && exec "$0" serve --listen 127.0.0.1:0 --timeout 600"#, crate::support::BINARY]);
    let server = super::Server::spawn(shell.current_dir(folder.path("")).env_remove("GATELAB_API_KEY"));
    let (mut first, mut busy, mut stalled) = (server.connect(), server.connect(), Vec::new());
    for sent in ["", HEAD, &format!("{HEAD}Content-Length: 9\r\n\r\n")].iter().cycle().take(100) {
        stalled.push(server.connect());
        stalled.last_mut().unwrap().send(sent);
        server.post(DECIDE, &[], REGULAR).is(200);
        busy.call("POST /v1/decide", &[], REGULAR).is(200);
    }
    assert!(first.is_closed());
}
