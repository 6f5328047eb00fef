//! A policy that is fit to serve.

use std::fmt;

use crate::engine::pipeline::in_force;
use crate::engine::{Decision, Mode, Policy, Request, Setting, Status, TrustGate, TrustKey};
use crate::files::{Diagnostic, Diagnostics, PolicyFile};
use crate::text::escape;

pub struct Served {
    pub policy: Policy,
    pub fingerprint: String,
    path: String,
    as_if: Option<Mode>,
}

impl Served {
    /// Refuses a trust gate that looks like protection and is none.
    pub fn new(file: PolicyFile, as_if: Option<Mode>) -> Result<Self, Diagnostics> {
        let refuse = |message: &str, help: &str| {
            let position = file.line(Setting::Trust(TrustKey::Mode)).map(|line| (line, 1));
            Err(Diagnostic { position, ..Diagnostic::about(&file.source.path, message) }.help(help).into())
        };
        match file.policy.trust.as_ref().filter(|gate| gate.effective_mode() != Mode::Disabled) {
            Some(gate) if gate.mode.is_none() => refuse(
                "the trust gate has no mode, and the default, DryRun, lets everyone in",
                "write `policyMode: Enforce`, or `policyMode: DryRun` if that is what you mean",
            ),
            Some(gate) if checks_nothing(gate, &file.policy) => refuse(
                "the trust gate checks nothing, so it lets everyone in",
                "give it a list such as `allowedTrustLevels: [Trusted]`, or write `policyMode: Disabled`",
            ),
            _ => Ok(Self {
                fingerprint: file.source.fingerprint(),
                path: escape(&file.source.path.to_string_lossy()).into(),
                policy: file.policy,
                as_if,
            }),
        }
    }

    pub fn decide(&self, request: &Request) -> Decision {
        self.policy.explain(request.facts(), self.as_if).decision(request.id.as_deref())
    }

    /// The mode that the trust gate runs in.
    pub fn effective_mode(&self) -> Mode {
        let running = self.policy.trust.as_ref().and_then(|gate| in_force(gate.effective_mode(), self.as_if));
        running.unwrap_or(Mode::Disabled)
    }
}

/// A request that states nothing fails every check that any request can fail.
fn checks_nothing(gate: &TrustGate, policy: &Policy) -> bool {
    let trust = Some(TrustGate { when: None, ..gate.clone() });
    let gate_alone = Policy { trust, agents: policy.agents.clone(), ..Policy::default() };
    gate_alone.judge(Request::default().facts(), None).status == Status::Allowed
}

impl fmt::Display for Served {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}), trust gate {}", self.path, self.fingerprint, self.effective_mode())?;
        if self.as_if.is_none() && self.policy.has_dry_run() {
            f.write_str("; what is in DryRun refuses nothing")?;
        }
        Ok(())
    }
}
