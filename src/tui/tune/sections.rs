//! Which settings the form shows for each part of a policy, and in what order.

use hashbrown::HashMap;

use super::form::{Addition, Form, Kind, OFF, Place, Setting, Suggest};
use crate::engine::{
    Action, AgentKey, Classification, EnvironmentGateKey, EnvironmentKey, Fact, Mode, PolicyKey, RuleKey, Side, Trust,
    TrustKey, Word,
};
use crate::files::edit::{Step, Tree};
use crate::files::read::policy::{AssumeKey, LintKey};
use crate::files::{Format, emit};
use crate::text::{counted, one_line};

const NONE: [&str; 2] = ["none", "none"];

impl Form<'_> {
    /// A Hercules configuration holds `only_trust`.
    pub fn build(mut self, draft: &Tree, saved: &Tree, only_trust: bool) -> Vec<Setting> {
        let root =
            Place { path: Vec::new(), label: String::new(), about: "".into(), now: Some(draft), saved: Some(saved) };
        self.gate(&root.key(PolicyKey::TrustAdmission), Self::trust);
        if only_trust {
            return self.lines;
        }
        self.table(&root.key(PolicyKey::Agents), (Addition::Profile, Suggest::Agents), Self::agent);
        self.gate(&root.key(PolicyKey::EnvironmentAdmission), Self::environment_gate);
        self.table(
            &root.key(PolicyKey::Environments),
            (Addition::Profile, Suggest::Fact(Fact::Environment)),
            Self::environment,
        );
        self.rules(&root.key(PolicyKey::Rules));
        self.assume(&root.key(PolicyKey::Assume));
        self.text(&root.key(PolicyKey::Name), Kind::Text(Suggest::Nothing));
        self.text(&root.key(PolicyKey::Description), Kind::Text(Suggest::Nothing));
        self.lint(&root.key(PolicyKey::Lint));
        self.lines
    }

    fn trust(&mut self, gate: &Place) {
        let (agents, written) = (&self.policy.agents, self.policy.trust.clone().unwrap_or_default());
        self.choice(&gate.key(TrustKey::Mode), modes(), Some(Mode::DryRun.text()));
        self.list(&gate.key(TrustKey::Peers), Suggest::Fact(Fact::Caller), ["no one", "anyone"]);
        self.edge(&gate.key(TrustKey::TrustLevels), Trust::texts().collect(), "≥");
        self.list(&gate.key(TrustKey::Intents), Suggest::Fact(Fact::Intent), OFF);
        self.edge(
            &gate.key(TrustKey::Classifications),
            Classification::ALL.iter().rev().map(|level| level.text()).collect(),
            "≤",
        );
        self.list(&gate.key(TrustKey::RiskLevels), Suggest::Fact(Fact::Risk), OFF);
        self.switch(&gate.key(TrustKey::AllowSchemaMismatch), written.allows_schema_mismatch(agents));
        self.switch(&gate.key(TrustKey::AllowBudgetExceeded), written.allows_budget_exceeded(agents));
        self.text(&gate.key(TrustKey::When), Kind::Condition);
        self.switch(&gate.key(TrustKey::Enabled), true);
    }

    fn agent(&mut self, agent: &Place) {
        self.choice(&agent.key(AgentKey::TrustLevel), Trust::texts(), None);
        self.list(&agent.key(AgentKey::MayRequest), Suggest::Fact(Fact::Intent), ["nothing", "anything"]);
        self.list(&agent.key(AgentKey::Capabilities), Suggest::Fact(Fact::Intent), ["nothing", "anything"]);
        self.text(&agent.key(AgentKey::MinSchemaVersion), Kind::Text(Suggest::Fact(Fact::SchemaVersion)));
        self.text(&agent.key(AgentKey::MaxTokens), Kind::Number);
        self.text(&agent.key(AgentKey::MaxSeconds), Kind::Number);
        self.text(&agent.key(AgentKey::TokenSha256), Kind::Text(Suggest::Nothing));
        self.lint(&agent.key(AgentKey::Lint));
    }

    fn environment_gate(&mut self, gate: &Place) {
        self.choice(&gate.key(EnvironmentGateKey::Mode), modes(), Some(Mode::Enforce.text()));
        self.table(
            &gate.key(EnvironmentGateKey::Boundaries),
            (Addition::Boundary, Suggest::Fact(Fact::Effect)),
            |form, boundary| {
                Side::ALL.iter().for_each(|side| form.list(&boundary.key(*side), Suggest::State(*side), NONE));
            },
        );
        self.list(&gate.key(EnvironmentGateKey::ApprovalEffects), Suggest::Fact(Fact::Effect), OFF);
        self.text(&gate.key(EnvironmentGateKey::When), Kind::Condition);
    }

    fn environment(&mut self, profile: &Place) {
        self.list(&profile.key(EnvironmentKey::AllowedEffects), Suggest::Fact(Fact::Effect), NONE);
        self.list(&profile.key(EnvironmentKey::TargetScopes), Suggest::Fact(Fact::TargetScope), NONE);
        self.text(&profile.key(EnvironmentKey::Filesystem), Kind::Text(Suggest::State(Side::Filesystem)));
        self.text(&profile.key(EnvironmentKey::Network), Kind::Text(Suggest::State(Side::Network)));
        self.list(&profile.key(EnvironmentKey::CredentialScopes), Suggest::Fact(Fact::CredentialScope), NONE);
        self.text(&profile.key(EnvironmentKey::Version), Kind::Number);
        self.lint(&profile.key(EnvironmentKey::Lint));
    }

    fn rules(&mut self, place: &Place) {
        fn with_ids(rules: Option<&Tree>) -> impl Iterator<Item = (&str, &Tree)> {
            rules
                .into_iter()
                .flat_map(Tree::items)
                .filter_map(|rule| Some((rule.field(RuleKey::Id)?.value.text().ok()?, rule)))
        }
        if !self.group(place, counted(with_ids(place.now).count(), "rule")) {
            return;
        }
        let saved: HashMap<_, _> = with_ids(place.saved).collect();
        for (at, (name, rule)) in with_ids(place.now).enumerate() {
            let mut rule = place.child(Step::Index(at), name, Some(rule), saved.get(name).copied());
            if let Some(reason) = rule.key(RuleKey::Reason).text() {
                rule.about = format!("{}.", one_line(reason).trim_end_matches([' ', '.'])).into();
            }
            if self.group(&rule, rule.key(RuleKey::Mode).text().unwrap_or(Mode::Enforce.text()).into()) {
                self.choice(&rule.key(RuleKey::Mode), modes(), Some(Mode::Enforce.text()));
                self.text(&rule.key(RuleKey::When), Kind::Condition);
                self.text(&rule.key(RuleKey::Unless), Kind::Condition);
                self.choice(&rule.key(RuleKey::Then), Action::texts(), Some(Action::Block.text()));
                self.text(&rule.key(RuleKey::Reason), Kind::Text(Suggest::Nothing));
                self.text(&rule.key(RuleKey::Id), Kind::Text(Suggest::Nothing));
                self.lint(&rule.key(RuleKey::Lint));
            }
        }
        self.push_inside(place, "add a rule…", Kind::Add(Addition::Rule, Suggest::Nothing));
    }

    fn assume(&mut self, place: &Place) {
        if self.group(place, place.now.map_or_default(|map| emit::flow(map, Format::Yaml))) {
            self.choice(&place.key(AssumeKey::Trust), Trust::texts(), None);
            self.choice(&place.key(AssumeKey::Classification), Classification::texts(), None);
            self.text(&place.key(AssumeKey::SchemaVersion), Kind::Text(Suggest::Fact(Fact::SchemaVersion)));
            self.text(&place.key(AssumeKey::Risk), Kind::Text(Suggest::Fact(Fact::Risk)));
            self.text(&place.key(AssumeKey::CredentialScope), Kind::Text(Suggest::Fact(Fact::CredentialScope)));
        }
    }

    /// `lint` has one key, so it is shown as that list.
    fn lint(&mut self, place: &Place) {
        let first = self.lines.len();
        self.list(&Place { label: "lint.allow".into(), ..place.key(LintKey::Allow) }, Suggest::Nothing, NONE);
        self.lines[first..].iter_mut().for_each(|line| line.depth -= 1);
    }
}

/// Loosest first, like every other stepper.
fn modes() -> impl Iterator<Item = &'static str> {
    Mode::ALL.iter().rev().map(|mode| mode.text())
}
