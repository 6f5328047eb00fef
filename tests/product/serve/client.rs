//! A running `gatelab serve`, and just enough HTTP to talk to it.

#![allow(dead_code)]

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Folder, eventually};

/// Killed when dropped.
pub struct Server {
    pub address: String,
    pub process: Child,
    err: tempfile::NamedTempFile,
}

pub struct Connection(BufReader<TcpStream>);

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub json: Value,
}

impl Server {
    /// Serves the folder's policy on a free port, with no operator's key.
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::spawn(&mut Self::command(folder, arguments))
    }

    pub fn command(folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.command(&format!("serve --listen 127.0.0.1:0 {arguments}"));
        command.env_remove("GATELAB_API_KEY");
        command
    }

    pub fn spawn(command: &mut Command) -> Self {
        let err = tempfile::NamedTempFile::new().unwrap();
        let process = command.stderr(File::options().append(true).open(&err).unwrap()).spawn().unwrap();
        let mut server = Self { address: String::new(), process, err };
        server.says("listening on http://");
        server.address = server.err().split_once("http://").unwrap().1.lines().next().unwrap().into();
        server
    }

    /// Its standard error so far.
    pub fn err(&self) -> String {
        std::fs::read_to_string(&self.err).unwrap()
    }

    pub fn says(&self, text: &str) {
        eventually(|| format!("`{text}` in:\n{}", self.err()), || self.err().contains(text));
    }

    pub fn connect(&self) -> Connection {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).and_then(|()| stream.set_nodelay(true)).unwrap();
        Connection(BufReader::new(stream))
    }

    pub fn get(&self, route: &str) -> Answer {
        self.connect().call(&format!("GET {route}"), &[], "")
    }

    pub fn post(&self, route: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Answer {
        self.connect().call(&format!("POST {route}"), headers, body)
    }

    pub fn decide(&self, request: &str) -> Value {
        self.post("/v1/decide", &[], request).is(200).json
    }

    pub fn status(&self) -> Value {
        self.get("/api/mesh/policy/status").is(200).json
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.process), signal).unwrap();
    }

    /// Waits for it to end.
    pub fn exit(&mut self) -> Option<i32> {
        eventually(|| "the server to end".into(), || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Connection {
    /// Sends `METHOD /route`, as JSON to a loopback host unless `headers` say otherwise.
    pub fn call(&mut self, what: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Answer {
        let (body, mut head) = (body.as_ref(), format!("{what} HTTP/1.1\r\n"));
        let usual = [("Host:", "localhost"), ("Content-Type:", "application/json")];
        for (name, value) in usual.iter().filter(|(name, _)| !headers.iter().any(|header| header.starts_with(name))) {
            head += &format!("{name} {value}\r\n");
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        head += &format!("Content-Length: {}\r\n\r\n", body.len());
        self.send([head.as_bytes(), body].concat()).answer()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn answer(&mut self) -> Answer {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(self.0.read_line(&mut head).unwrap(), 0, "closed after `{head}`");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body).unwrap();
        Answer { status: head[9..12].parse().unwrap(), json: serde_json::from_slice(&body).unwrap_or_default(), head }
    }

    /// Waits for the server's next move, and says whether that was to close.
    pub fn is_closed(&mut self) -> bool {
        self.0.fill_buf().is_ok_and(<[u8]>::is_empty)
    }
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{self:?}");
        self
    }

    #[track_caller]
    pub fn fails(self, status: u16, cause: &str) -> Self {
        assert!(self.json["error"].as_str().is_some_and(|error| error.contains(cause)), "no `{cause}` in {self:?}");
        self.is(status)
    }
}
