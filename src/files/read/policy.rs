//! Reading a policy.

use hashbrown::HashSet;

use super::condition::Conditions;
use super::notes::{Notes, Place};
use super::{profile, value};
use crate::engine::{
    Agent, AgentKey, Agents, Assumptions, Boundary, Code, Environment, EnvironmentGate, EnvironmentGateKey,
    EnvironmentKey, Mode, Name, Pattern, Policy, PolicyKey, Profiles, Rule, RuleKey, Rules, Setting, Side, Status,
    TargetLimits, TrustGate, TrustKey, Word, words,
};
use crate::files::syntax::{Entry, Mistake, Mistakes, Node, Read};

words! {
    pub enum AssumeKey {
        /// Used if neither the request nor the caller's profile gives a level.
        Trust = "trust",
        /// The classification of unlabelled data.
        Classification = "classification",
        /// The version of callers that state none.
        SchemaVersion = "schemaVersion",
        /// The risk of calls that state none.
        Risk = "risk",
        /// The credential of tasks that state none.
        CredentialScope = "credentialScope",
    }
}

words! {
    pub enum LintKey {
        /// The ids of the findings not to report.
        Allow = "allow",
    }
}

/// The policy that an environment model's document brings along.
pub fn inline(entry: &Entry) -> Read<Policy> {
    Ok(Policy { environment: Some(Reader::default().environment_gate(entry)?), ..Policy::default() })
}

pub fn assumption(assume: &mut Assumptions, key: AssumeKey, node: &Node) -> Read<()> {
    match key {
        AssumeKey::Trust => assume.trust = Some(node.word("trust level")?),
        AssumeKey::Classification => assume.classification = Some(node.word("classification")?),
        AssumeKey::SchemaVersion => assume.schema_version = Some(node.listed_name()?),
        AssumeKey::Risk => assume.risk = Some(node.listed_name()?),
        AssumeKey::CredentialScope => assume.credential_scope = Some(node.listed_name()?),
    }
    Ok(())
}

#[derive(Default)]
pub struct Reader {
    conditions: Conditions,
    pub notes: Notes,
}

impl Reader {
    pub fn policy(&mut self, root: &Node) -> Read<Policy> {
        let mut policy = Policy::default();
        let has_trust_gate = root.field(PolicyKey::TrustAdmission).is_some();
        root.settings(|key, entry| {
            let node = &entry.value;
            match key {
                PolicyKey::Name => policy.name = Some(node.text()?.into()),
                PolicyKey::Description => policy.description = Some(node.text()?.into()),
                PolicyKey::TrustAdmission => policy.trust = Some(self.trust_gate(entry)?),
                PolicyKey::Agents => policy.agents = self.agents(node, has_trust_gate)?,
                PolicyKey::EnvironmentAdmission => policy.environment = Some(self.environment_gate(entry)?),
                PolicyKey::Environments => policy.environments = self.environments(entry)?,
                PolicyKey::Rules => policy.rules = Rules::new(self.rules(node)?),
                PolicyKey::Assume => node.settings(|key, entry| assumption(&mut policy.assume, key, &entry.value))?,
                PolicyKey::Lint => self.lint(None, node)?,
                PolicyKey::Schema => drop(node.text()?),
            }
            Ok(())
        })?;
        if policy.trust.is_none() && policy.environment.is_none() && policy.rules.is_empty() {
            let mistake = root.mistake("the policy has no gate and no rule, so it would admit everything");
            return Err(mistake.help("add `trustAdmission`, `environmentAdmission` or `rules`").into());
        }
        Ok(policy)
    }

    /// Reads a section's keys and notes where each stands. Those left out stand at the section's own key.
    fn section<K: Word>(
        &mut self,
        section: &Entry,
        setting: impl Fn(K) -> Setting,
        mut read: impl FnMut(&mut Self, K, &Entry) -> Read<()>,
    ) -> Read<()> {
        section.has_value()?;
        K::ALL.iter().for_each(|key| self.notes.add(setting(*key), Place::LeftOut(section.key_span)));
        section.value.settings(|key, entry| {
            self.notes.add(setting(key), Place::Written(entry.key_span));
            read(self, key, entry)
        })
    }

    pub fn trust_gate(&mut self, entry: &Entry) -> Read<TrustGate> {
        let mut gate = TrustGate::default();
        self.section(entry, Setting::Trust, |this, key, Entry { value: node, .. }| {
            match key {
                TrustKey::Enabled => gate.enabled = Some(node.flag()?),
                TrustKey::Mode => gate.mode = Some(node.word("mode")?),
                TrustKey::When => gate.when = Some(this.conditions.read(node)?),
                TrustKey::Peers => gate.peers = Some(node.names(false)?),
                TrustKey::TrustLevels => gate.trust_levels = words(node, "trust level")?,
                TrustKey::Intents => gate.intents = node.names(true)?,
                TrustKey::Classifications => gate.classifications = words(node, "classification")?,
                TrustKey::RiskLevels => gate.risk_levels = node.names(true)?,
                TrustKey::AllowSchemaMismatch => gate.allow_schema_mismatch = Some(node.flag()?),
                TrustKey::AllowBudgetExceeded => gate.allow_budget_exceeded = Some(node.flag()?),
            }
            Ok(())
        })?;
        Ok(gate)
    }

    fn agents(&mut self, node: &Node, has_trust_gate: bool) -> Read<Agents> {
        let mut owners = HashSet::new();
        let agents = Mistakes::map((0..).zip(node.named_entries()?), |(at, profile)| {
            let name = value::pattern(Name::new(&profile.key), profile.key_span)?;
            let mut agent = Agent::default();
            self.section(
                profile,
                |key| Setting::Agent(at, key),
                |this, key, entry| {
                    profile::agent_key(&mut agent, key, &entry.value)?;
                    let limited = agent.may_request.is_some() || agent.limits != TargetLimits::default();
                    let (message, help) = match key {
                        AgentKey::Lint => return this.lint(Some(Setting::Agent(at, key)), &entry.value),
                        AgentKey::TrustLevel => return Ok(()),
                        AgentKey::TokenSha256 if Pattern::parse(&profile.key).is_some() => (
                            "a token identifies one agent, not a pattern",
                            "give the agent a profile under its own name",
                        ),
                        AgentKey::TokenSha256 if !owners.insert(agent.token_sha256) => {
                            ("another agent has the same token", "give each agent its own")
                        }
                        AgentKey::TokenSha256 => return Ok(()),
                        _ if limited && !has_trust_gate => (
                            "only the trust gate checks this, and the policy has none",
                            "add `trustAdmission: {mode: Enforce}`",
                        ),
                        _ => return Ok(()),
                    };
                    Err(entry.mistake(message).help(help).into())
                },
            )?;
            Ok((name, agent))
        })?;
        Ok(Agents::new(agents))
    }

    fn environment_gate(&mut self, entry: &Entry) -> Read<EnvironmentGate> {
        let mut gate = EnvironmentGate::default();
        self.notes.add(Setting::Environments, Place::LeftOut(entry.key_span));
        self.section(entry, Setting::EnvironmentGate, |this, key, Entry { value: node, .. }| {
            match key {
                EnvironmentGateKey::Mode => gate.mode = Some(node.word("mode")?),
                EnvironmentGateKey::When => gate.when = Some(this.conditions.read(node)?),
                EnvironmentGateKey::Boundaries => gate.boundaries = table(node, |at, entry| this.boundary(at, entry))?,
                EnvironmentGateKey::ApprovalEffects => gate.approval_effects = node.names(false)?,
            }
            Ok(())
        })?;
        Ok(gate)
    }

    fn boundary(&mut self, at: u32, entry: &Entry) -> Read<Boundary> {
        let mut sides = [None, None];
        self.section(
            entry,
            |side| Setting::Boundary(at, side),
            |_, side: Side, entry| entry.value.names(false).map(|names| sides[side.index()] = Some(names)),
        )?;
        let [Some(filesystem), Some(network)] = sides else {
            let mistake = entry.mistake("a required boundary needs both `filesystem` and `network`");
            return Err(mistake.help("write \"*\" for a side on which any state will do").into());
        };
        Ok(Boundary { filesystem, network })
    }

    fn environments(&mut self, entry: &Entry) -> Read<Profiles<Environment>> {
        self.notes.add(Setting::Environments, Place::Written(entry.key_span));
        table(&entry.value, |at, entry| {
            let mut environment = Environment::default();
            self.section(
                entry,
                |key| Setting::Environment(at, key),
                |this, key, entry| match key {
                    EnvironmentKey::Lint => this.lint(Some(Setting::Environment(at, key)), &entry.value),
                    _ => profile::environment_key(&mut environment, key, &entry.value),
                },
            )?;
            Ok(environment)
        })
    }

    fn rules(&mut self, node: &Node) -> Read<Vec<Rule>> {
        let mut ids = HashSet::new();
        Mistakes::map((0..).zip(node.list("rules")?), |(at, node)| {
            self.notes.add(Setting::Rule(at), Place::Written(node.span));
            self.rule(at, node, &mut ids)
        })
    }

    fn rule(&mut self, at: u32, rule: &Node, ids: &mut HashSet<Name>) -> Read<Rule> {
        let (mut id, mut when, mut unless, mut then, mut reason, mut mode) =
            (None, None, None, None, None, Mode::Enforce);
        rule.settings(|key, Entry { value: node, .. }| {
            match key {
                RuleKey::Id => id = Some(rule_id(node, ids)?),
                RuleKey::When => when = Some(self.conditions.read(node)?),
                RuleKey::Unless => unless = Some(self.conditions.read(node)?),
                RuleKey::Then => then = Some(node.word("action")?),
                RuleKey::Reason => reason = Some(node.text()?.into()),
                RuleKey::Mode => mode = node.word("mode")?,
                RuleKey::Lint => self.lint(Some(Setting::Rule(at)), node)?,
            }
            Ok(())
        })?;
        let lacks = |what: &str| Mistakes::from(rule.mistake(format!("a rule needs {what}")));
        let id = id.ok_or_else(|| lacks("an `id`"))?;
        let then = then.ok_or_else(|| lacks("`then: block` or `then: require_approval`"))?;
        if when.is_none() && unless.is_none() {
            return Err(lacks("`when`, `unless` or both"));
        }
        Ok(Rule { id, when, unless, then, reason, mode })
    }

    fn lint(&mut self, scope: Option<Setting>, node: &Node) -> Read<()> {
        node.settings(|_: LintKey, entry| {
            self.notes.allowed.extend(words(&entry.value, "finding")?.into_iter().map(|id| (scope, id)));
            Ok(())
        })
    }
}

fn rule_id(node: &Node, ids: &mut HashSet<Name>) -> Read<Name> {
    let id = node.name()?;
    let taken = if Status::parse(id.as_str()).is_some() {
        "a status"
    } else if Code::built_in().any(|code| code == id.as_str()) {
        "a built-in code"
    } else if !ids.insert(id.clone()) {
        "another rule's id"
    } else {
        return Ok(id);
    };
    Err(node.mistake(format!("`{id}` is {taken}")).help("a rule's id is its code, so it needs one of its own").into())
}

/// A map from plain names to profiles.
fn table<P>(node: &Node, mut read: impl FnMut(u32, &Entry) -> Read<P>) -> Read<Profiles<P>> {
    let entries = Mistakes::map((0..).zip(node.named_entries()?), |(at, entry)| {
        if entry.key.contains('*') {
            let mistake = Mistake::at(entry.key_span, "this key is a plain name, so its `*` would match nothing");
            return Err(mistake.help("only the keys of `agents` may be patterns").into());
        }
        Ok((Name::new(&entry.key), read(at, entry)?))
    })?;
    Ok(Profiles::new(entries))
}

fn words<W: Word>(node: &Node, what: &str) -> Read<Vec<W>> {
    Mistakes::map(node.items(), |item| item.word(what))
}
