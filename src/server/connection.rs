//! One connection, from its first request to its close.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode, header};
use hyper_util::rt::TokioIo;
use jiff::Timestamp;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::reply::Reply;
use super::routes::Call;
use super::socket::{Activity, Phase, Socket};
use super::{Server, body, routes};

const MAX_HEAD_BYTES: usize = 32 << 10;
/// Longer than proxies keep a connection in their pools, so that none is closed just as it is reused.
const IDLE: Duration = Duration::from_secs(120);
/// How often a connection is checked for being overdue.
const TICK: Duration = Duration::from_secs(1);
/// How long a refused client may go on sending.
const LINGER: Duration = Duration::from_secs(2);

pub async fn serve(
    stream: std::net::TcpStream,
    server: Arc<Server>,
    activity: Arc<Activity>,
    stopping: watch::Receiver<()>,
) {
    let Ok(mut stream) = TcpStream::from_std(stream) else { return };
    let _ = stream.set_nodelay(true);
    let last_word = converse(Socket { stream: &mut stream, activity: &activity }, &server, stopping).await;
    if last_word.is_some() || activity.get().0 == Phase::Refused {
        let _ = timeout(LINGER, hang_up(stream, last_word)).await;
    }
}

/// Answers requests. Returns the error to send if the last one never got past its head.
async fn converse(socket: Socket<'_>, server: &Arc<Server>, mut stopping: watch::Receiver<()>) -> Option<Reply> {
    let activity = socket.activity;
    let service =
        service_fn(|request| async move { Ok::<_, !>(answer(request, server, activity).await.into_response()) });
    let mut http = http1::Builder::new();
    // `overdue` keeps the time, since hyper's one timeout cannot tell an idle client from a slow one.
    http.header_read_timeout(None).half_close(true).writev(false);
    http.max_header_size(MAX_HEAD_BYTES).max_buf_size(2 * MAX_HEAD_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
    let mut overdue = pin!(overdue(activity, server.timeout));
    loop {
        tokio::select! {
            biased;
            ended = &mut connection => return ended.err().and_then(|error| unreadable(&error)),
            last_word = &mut overdue => return last_word,
            Ok(()) = stopping.changed() => connection.as_mut().graceful_shutdown(),
        }
    }
}

async fn answer(request: Request<Incoming>, server: &Arc<Server>, activity: &Activity) -> Reply {
    activity.enter(Phase::Busy);
    let (arrival, (head, incoming)) = (Timestamp::now(), request.into_parts());
    let read = timeout(server.timeout, body::read(incoming, &server.memory)).await;
    let (reply, next) = match read.unwrap_or_else(|_| Err(too_slow("body", server.timeout))) {
        Ok((body, _memory)) => (routes::answer(server, Call { head, body, arrival }).await, Phase::Idle),
        Err(refusal) => (refusal.with(header::CONNECTION, "close"), Phase::Refused),
    };
    activity.enter(next);
    reply
}

/// Ends when the client has been waited for too long.
async fn overdue(activity: &Activity, patience: Duration) -> Option<Reply> {
    loop {
        sleep(TICK).await;
        match activity.get() {
            (Phase::Head, since) if since.elapsed() > patience => return Some(too_slow("head", patience)),
            (Phase::Idle | Phase::Refused, since) if since.elapsed() > IDLE => return None,
            _ => {}
        }
    }
}

fn too_slow(part: &str, patience: Duration) -> Reply {
    Reply::error(StatusCode::REQUEST_TIMEOUT, format_args!("the request's {part} took over {patience:?} to arrive"))
}

fn unreadable(error: &hyper::Error) -> Option<Reply> {
    if error.is_parse_too_large() {
        let cause = format!("the request's head is over the limit of {} KiB or 100 headers", MAX_HEAD_BYTES >> 10);
        return Some(Reply::error(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, cause));
    }
    error.is_parse().then(|| Reply::invalid(format_args!("this is not plain HTTP/1.1: {error}")))
}

/// Closing a socket with input unread resets it, and the client may lose the answer. So the input is read first.
async fn hang_up(mut stream: TcpStream, last_word: Option<Reply>) -> io::Result<u64> {
    if let Some(reply) = last_word {
        stream.write_all(&reply.into_last_bytes()).await?;
    }
    stream.shutdown().await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}
