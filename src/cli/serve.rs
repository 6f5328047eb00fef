//! `gatelab serve` and `gatelab token`

use std::env;
use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::options::PolicyArgs;
use super::{Exit, output};
use crate::files::{Format, log, workspace};
use crate::server::{self, Config, KEY_VARIABLE};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  gatelab serve --log traffic.jsonl
  curl localhost:8421/v1/decide --json '{"caller": "agent/planner", "intent": "deploy"}'
  GATELAB_API_KEY=$(cat key) gatelab serve --listen 0.0.0.0:8421 --policy policy.yaml"#)]
pub struct Args {
    /// The address and port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8421", value_parser = address)]
    listen: SocketAddr,
    /// Append each decision to this file (.jsonl), with no payload or token
    #[arg(long, value_name = "FILE", value_parser = log_path)]
    log: Option<PathBuf>,
    /// How long a request's head may take to arrive, and then its body
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  gatelab token

The peer sends the first line's value as `Authorization: Bearer TOKEN`. The second line goes in the policy:
  agents:
    agent/planner:
      trustLevel: Trusted
      tokenSha256: 9f86d081…")]
pub struct Token {}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; write it like 127.0.0.1:8421"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the name has no address".into())
}

/// Lines appended to a policy, a scenario file or an archive would ruin it.
fn log_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if Format::of(&path).is_some() || log::is_gzipped(&path) { Err("a log's name ends in .jsonl") } else { Ok(path) }
}

pub fn run(args: &Args) -> Result<Exit> {
    let key = match env::var(KEY_VARIABLE) {
        Err(env::VarError::NotUnicode(_)) => bail!("{KEY_VARIABLE} is not UTF-8 text"),
        key => key.ok(),
    };
    server::run(Config {
        address: args.listen,
        policy: args.policy.policy.clone().map_or_else(|| workspace::policy_for(None), Ok)?,
        options: args.policy.options(),
        as_if: args.policy.as_if(),
        key,
        log: args.log.clone(),
        timeout: Duration::from_secs(args.timeout),
    })?;
    Ok(Exit::Fine)
}

pub fn token(_: &Token) -> Result<Exit> {
    let hex = |bytes: [u8; 32]| bytes.map(|byte| format!("{byte:02x}")).concat();
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| anyhow!("the system gives no random bytes: {error}"))?;
    let token = format!("gatelab_{}", hex(random));
    let digest = hex(server::digest(token.as_bytes()));
    output::deliver(None, |out| writeln!(out, "token: {token}\ntokenSha256: {digest}"))?;
    let _ = writeln!(
        io::stderr(),
        "Give the token to the peer, and put the second line in its profile under `agents`, beside its `trustLevel`."
    );
    Ok(Exit::Fine)
}
