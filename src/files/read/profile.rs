//! Reading the profiles of agents and environments, in a policy or in place.

use crate::engine::{Agent, AgentKey, Environment, EnvironmentKey, Name, NameList, TargetLimits, words};
use crate::files::syntax::{Data, Mistakes, Node, Read};

words! {
    enum CapabilityKey { Name = "name" }
}

pub fn agent_key(agent: &mut Agent, key: AgentKey, node: &Node) -> Read<()> {
    match key {
        AgentKey::TrustLevel => agent.trust_level = Some(node.word("trust level")?),
        AgentKey::MayRequest => agent.may_request = Some(node.names(true)?),
        AgentKey::TokenSha256 => agent.token_sha256 = Some(sha256(node)?),
        AgentKey::Capabilities => agent.limits.capabilities = Some(node.names(true)?),
        _ => limit_key(&mut agent.limits, key, node)?,
    }
    Ok(())
}

/// Reads one of a target's limits. Other keys are left to the caller.
pub fn limit_key(limits: &mut TargetLimits, key: AgentKey, node: &Node) -> Read<()> {
    match key {
        AgentKey::Capabilities => limits.capabilities = Some(capabilities(node)?),
        AgentKey::MinSchemaVersion => limits.min_schema_version = Some(node.listed_name()?),
        AgentKey::MaxTokens => limits.max_tokens = Some(node.whole()?).filter(|limit| *limit > 0),
        AgentKey::MaxSeconds => match node.number()? {
            limit if limit.as_f64() < 0.0 => return Err(node.expected("a number, 0 or more").into()),
            limit => limits.max_seconds = Some(limit).filter(|limit| limit.as_f64() > 0.0),
        },
        _ => {}
    }
    Ok(())
}

/// Names, or the objects of a Hercules manifest.
fn capabilities(node: &Node) -> Read<NameList> {
    let names = Mistakes::map(node.items(), |item| -> Read<Name> {
        let name = match item.data {
            Data::Map(_) => {
                item.fields::<CapabilityKey>(|_, _| Ok(()))?;
                &item.field(CapabilityKey::Name).ok_or_else(|| item.mistake("a capability needs a `name`"))?.value
            }
            _ => item,
        };
        super::value::pattern(name.listed_name()?, name.span)
    })?;
    Ok(NameList::new(names, true))
}

fn sha256(node: &Node) -> Read<[u8; 32]> {
    let digits: Option<Vec<u32>> = node.text()?.chars().map(|c| c.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 64).ok_or_else(|| {
        node.mistake("expected 64 hex digits").help("write the SHA-256 of the token here, never the token itself")
    })?;
    Ok(std::array::from_fn(|at| (digits[2 * at] * 16 + digits[2 * at + 1]) as u8))
}

pub fn environment_key(profile: &mut Environment, key: EnvironmentKey, node: &Node) -> Read<()> {
    match key {
        EnvironmentKey::Version => profile.version = Some(node.whole()?),
        EnvironmentKey::AllowedEffects => profile.allowed_effects = node.names(false)?,
        EnvironmentKey::TargetScopes => profile.target_scopes = node.names(false)?,
        EnvironmentKey::Filesystem => profile.filesystem = Some(node.listed_name()?),
        EnvironmentKey::Network => profile.network = Some(node.listed_name()?),
        EnvironmentKey::CredentialScopes => profile.credential_scopes = node.names(false)?,
        EnvironmentKey::Lint => {}
    }
    Ok(())
}
