//! Accepting connections, up to a limit that no client can use to keep others out.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::{sleep, timeout};

use super::cores::Cores;
use super::socket::Activity;
use super::{Server, connection, tell};

const MAX_CONNECTIONS: u32 = 4096;
/// The pause after a failed accept, which would most likely fail again at once.
const BACK_OFF: Duration = Duration::from_millis(100);

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix this lets a restart bind at once. On Windows it would let two servers share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS)
}

/// Serves until `stop`, and then until the requests under way are answered.
pub async fn serve(listener: TcpListener, server: &Arc<Server>, mut cores: Cores, stop: impl Future<Output = ()>) {
    let (mut stop, stopping) = (pin!(stop), watch::Sender::new(()));
    let (mut open, most) = (Connections::default(), most_connections(&cores));
    loop {
        tokio::select! {
            () = &mut stop => break,
            Some(()) = open.next_closed() => {}
            accepted = listener.accept() => match accepted.and_then(|(stream, _)| stream.into_std()) {
                Ok(stream) => {
                    if open.tasks.len() >= most {
                        open.close_stalest().await;
                    }
                    open.add(stream, server, cores.deal(), stopping.subscribe());
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tell(format_args!("cannot accept a connection: {error}"));
                    sleep(BACK_OFF).await;
                }
            },
        }
    }
    drop(listener);
    stopping.send_replace(());
    tell("stopping");
    let _ = timeout(server.timeout, async { while open.next_closed().await.is_some() {} }).await;
    open.tasks.shutdown().await;
}

#[derive(Default)]
struct Connections {
    tasks: JoinSet<()>,
    activity: HashMap<Id, (AbortHandle, Arc<Activity>)>,
}

impl Connections {
    fn add(&mut self, stream: TcpStream, server: &Arc<Server>, core: &Handle, stopping: watch::Receiver<()>) {
        let activity = Arc::new(Activity::new());
        let task =
            self.tasks.spawn_on(connection::serve(stream, Arc::clone(server), Arc::clone(&activity), stopping), core);
        self.activity.insert(task.id(), (task, activity));
    }

    /// `None` if no connection is open.
    async fn next_closed(&mut self) -> Option<()> {
        let ended = self.tasks.join_next_with_id().await?;
        self.activity.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        Some(())
    }

    /// Makes room at the cost of the connection that has gone longest without progress.
    async fn close_stalest(&mut self) {
        if let Some((task, _)) = self.activity.values().min_by_key(|(_, activity)| activity.get().1) {
            task.abort();
        }
        self.next_closed().await;
    }
}

/// As many as the limit on open files allows, with some left over for the policy and the log.
#[cfg(unix)]
fn most_connections(cores: &Cores) -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let spare = 32 + cores.open_files() as u64;
    let (wanted, limit) = (u64::from(MAX_CONNECTIONS) + spare, getrlimit(Resource::Nofile));
    let up_to_wanted = |limit: Option<u64>| limit.map_or(wanted, |limit| limit.min(wanted));
    let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(up_to_wanted(limit.maximum)), ..limit });
    up_to_wanted(getrlimit(Resource::Nofile).current).saturating_sub(spare) as usize
}

#[cfg(not(unix))]
fn most_connections(_: &Cores) -> usize {
    MAX_CONNECTIONS as usize
}
