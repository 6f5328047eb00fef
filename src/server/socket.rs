//! A client's socket as hyper sees it, and what the client is being waited for.

use std::io;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Between requests, or taking an answer.
    Idle,
    /// Part of a request's head has come.
    Head,
    /// The body is being read, or the answer made.
    Busy,
    /// A body was refused, and the client may still be sending it.
    Refused,
}

/// A connection's phase, and when that began. A trickle of bytes does not count as progress.
pub struct Activity(Mutex<(Phase, Instant)>);

impl Activity {
    pub fn new() -> Self {
        Self(Mutex::new((Phase::Idle, Instant::now())))
    }

    pub fn get(&self) -> (Phase, Instant) {
        *self.lock()
    }

    pub fn enter(&self, phase: Phase) {
        *self.lock() = (phase, Instant::now());
    }

    fn lock(&self) -> MutexGuard<'_, (Phase, Instant)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Notes when a request begins, and holds back hyper's own errors so that one with a cause can be sent instead.
pub struct Socket<'a> {
    pub stream: &'a mut TcpStream,
    pub activity: &'a Activity,
}

/// hyper answers a head that it cannot parse by itself, with no body. Every reply of ours has one.
fn is_bare_error(bytes: &[u8]) -> bool {
    matches!(bytes.strip_prefix(b"HTTP/1."), Some([_, b' ', b'4', .., b'\r', b'\n', b'\r', b'\n']))
        && memchr::memmem::find(bytes, b"\r\ncontent-length: 0\r\n").is_some()
}

impl AsyncRead for Socket<'_> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut *self.stream).poll_read(cx, buffer);
        if buffer.filled().len() > before && self.activity.get().0 == Phase::Idle {
            self.activity.enter(Phase::Head);
        }
        read
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if is_bare_error(bytes) {
            return Poll::Ready(Ok(bytes.len()));
        }
        Pin::new(&mut *self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(cx)
    }

    /// The stream's owner closes it, and may have a last word first.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
