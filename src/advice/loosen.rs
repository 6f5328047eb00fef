//! The smallest edit to a policy that admits a request.

use crate::engine::{
    AgentKey, Attribute, Classification, Code, EnvironmentGateKey, EnvironmentKey, Fact, Facts, Mode, Name, Number,
    Policy, PolicyKey, Request, RuleKey, Setting, Side, Subject, Trust, Value, Verdict, Word,
};
use crate::files::edit::draft::Draft;
use crate::files::edit::settings::path_of;
use crate::files::edit::{Step, Tree};
use crate::files::emit;

/// The span of each number that the requests to admit have.
pub type Ranges = [(Subject, (Number, Number))];

/// The draft's tree, widened one failing check at a time until it admits the request when enforced.
pub fn loosen(draft: &Draft, request: &Request, ranges: &Ranges) -> Result<Tree, String> {
    let mut tree = draft.tree().clone();
    // Each edit mends a check, or opens the way to the next few.
    for _ in 0..draft.file().policy.rules.len() + 30 {
        let file = draft.try_out(tree.clone())?;
        let verdict = file.policy.judge(request.facts(), Some(Mode::Enforce));
        let Some(setting) = verdict.setting else { return Ok(tree) };
        let path = path_of(setting, &file.policy).ok_or("the request's own profile refuses it")?;
        tree = Edit { tree: &tree, policy: &file.policy, facts: file.policy.fill(request.facts()), path }
            .mend(&verdict, request, ranges)?;
    }
    Err("no small edit admits it".into())
}

struct Edit<'a> {
    tree: &'a Tree,
    policy: &'a Policy,
    facts: Facts<'a>,
    /// The setting that refuses.
    path: Vec<Step>,
}

/// A name from a request, which must not turn into a pattern in the policy.
fn literal(name: &Name) -> Result<&str, String> {
    Some(name.as_str())
        .filter(|name| !name.contains('*'))
        .ok_or_else(|| format!("`{name}` would be a pattern in the policy"))
}

impl Edit<'_> {
    fn name(&self, fact: Fact) -> Result<&str, String> {
        literal(
            self.facts
                .name(fact)
                .ok_or_else(|| format!("the requests give no {fact}, and only their sender can mend that"))?,
        )
    }

    fn list(&self, fact: Fact) -> Result<Tree, String> {
        Ok(self.tree.with_name(&self.path, self.name(fact)?, true, self.tree))
    }

    fn set(&self, path: &[Step], value: Tree) -> Tree {
        self.tree.with(path, Some(value))
    }

    /// Fills a gap with a value that the setting accepts.
    fn assume(&self, fact: Fact) -> Result<Tree, String> {
        let accepted = self
            .tree
            .at(&self.path)
            .and_then(|setting| setting.items().first())
            .ok_or("the setting accepts nothing")?;
        Ok(self.set(&[Step::key(PolicyKey::Assume), Step::key(fact)], accepted.clone()))
    }

    fn mend(&self, verdict: &Verdict, stated: &Request, ranges: &Ranges) -> Result<Tree, String> {
        let (facts, tree, path) = (&self.facts, self.tree, &self.path[..]);
        let lacks = |fact| facts.value(fact).is_none();
        if let Some(Setting::Agent(_, key)) = verdict.setting {
            self.name(if key == AgentKey::MayRequest { Fact::Caller } else { Fact::Target })?;
        }
        let environment =
            || Ok::<_, String>([Step::key(PolicyKey::Environments), Step::Named(self.name(Fact::Environment)?.into())]);
        match verdict.code {
            Code::Classification if lacks(Fact::Classification) => self.assume(Fact::Classification),
            Code::Schema if lacks(Fact::SchemaVersion) => self.assume(Fact::SchemaVersion),
            Code::Risk if lacks(Fact::Risk) => self.assume(Fact::Risk),
            Code::Identity => self.list(Fact::Caller),
            Code::Intent | Code::Capability => self.list(Fact::Intent),
            Code::Risk => self.list(Fact::Risk),
            Code::Effect => self.list(Fact::Effect),
            Code::Scope => self.list(Fact::TargetScope),
            Code::Credential => self.list(Fact::CredentialScope),
            Code::Trust => Ok(self.trust(stated)),
            Code::Classification => {
                let levels: Vec<_> = Classification::ALL.iter().rev().map(|level| level.text()).collect();
                Ok(tree.with_edge(
                    path,
                    &levels,
                    facts.classification.map(|level| levels.len() - 1 - level.index()),
                    tree,
                ))
            }
            Code::Schema => Ok(self.set(path, Tree::of_text(self.name(Fact::SchemaVersion)?))),
            Code::Budget if matches!(verdict.setting, Some(Setting::Agent(_, AgentKey::MaxSeconds))) => {
                Ok(self.set(path, Tree::bare(facts.seconds.unwrap_or_default().ceil())))
            }
            Code::Budget => Ok(self.set(
                path,
                Tree::bare(facts.tokens.ok_or("the requests give no tokens, and only their sender can mend that")?),
            )),
            Code::UnknownEnvironment => Ok(self.set(&environment()?, Tree::empty_map())),
            Code::NoBoundary => {
                let sides = Tree::of_map(Side::ALL.iter().map(|side| (side, Tree::of_list([]))));
                Ok(self.set(&[path, &[Step::Named(self.name(Fact::Effect)?.into())]].concat(), sides))
            }
            Code::Boundary => {
                let side = verdict.boundary().unwrap_or(Side::Filesystem);
                let own = self.policy.environments.get(facts.name(Fact::Environment)).map(|(_, profile)| profile);
                let required = tree.at(path).map_or(&[][..], Tree::items);
                let is_listed =
                    |state: &Name| required.iter().any(|item| item.text().is_ok_and(|text| text == state.as_str()));
                let mut states =
                    own.into_iter().chain(facts.extras.environment.as_deref()).map(|profile| profile.side(side));
                match (states.find(|state| state.is_none_or(|state| !is_listed(state))).flatten(), required.first()) {
                    (Some(state), _) => Ok(tree.with_name(path, literal(state)?, true, tree)),
                    (None, Some(state)) => {
                        let key =
                            if side == Side::Filesystem { EnvironmentKey::Filesystem } else { EnvironmentKey::Network };
                        Ok(self.set(&[&environment()?[..], &[Step::key(key)]].concat(), state.clone()))
                    }
                    (None, None) => Err(format!("the environment states no {side}")),
                }
            }
            Code::Rule => self.exempt(verdict, ranges),
            _ => {
                let path = [Step::key(PolicyKey::EnvironmentAdmission), Step::key(EnvironmentGateKey::ApprovalEffects)];
                Ok(tree.with_name(&path, self.name(Fact::Effect)?, false, tree))
            }
        }
    }

    /// Raises the caller's profile if that is what holds it back, and else lowers the floor.
    fn trust(&self, stated: &Request) -> Tree {
        let floor = self
            .policy
            .trust
            .as_ref()
            .and_then(|gate| gate.trust_levels.iter().min().copied())
            .unwrap_or(Trust::Unverified);
        let profile =
            self.policy.agents.get(stated.name(Fact::Caller)).filter(|(_, agent)| agent.trust_level.is_some());
        match profile
            .filter(|_| stated.trust.is_none_or(|level| level >= floor))
            .and_then(|(at, _)| path_of(Setting::Agent(at, AgentKey::TrustLevel), self.policy))
        {
            Some(path) => self.set(&path, Tree::bare(floor)),
            None => self.tree.with_edge(
                &self.path,
                &Trust::texts().collect::<Vec<_>>(),
                self.facts.trust.map(Word::index),
                self.tree,
            ),
        }
    }

    /// Adds an `unless` for just the values that these requests have.
    fn exempt(&self, verdict: &Verdict, ranges: &Ranges) -> Result<Tree, String> {
        let mut clause = Vec::new();
        for subject in super::involved(self.policy, verdict)
            .into_iter()
            .filter(|subject| *subject != Subject::Fact(Fact::Approval))
        {
            let range = ranges.iter().find(|(ranged, _)| *ranged == subject).map(|(_, range)| range);
            let test = match (subject.value(&self.facts), range) {
                (None, _) => Tree::of_map([("present", Tree::bare(false))]),
                (_, Some((least, most))) => {
                    Tree::of_map([("atLeast", Tree::bare(least)), ("atMost", Tree::bare(most))])
                }
                (Some(Value::Number(number)), _) => Tree::bare(subject.show(number)),
                (Some(Value::Text(name)), _) => Tree::of_text(literal(name)?),
                (Some(value), _) => emit::to_node(&Attribute::from(value)),
            };
            clause.push((subject, test));
        }
        let path = [&self.path[..], &[Step::key(RuleKey::Unless)]].concat();
        let earlier = self.tree.at(&path).map(|unless| unless.items().to_vec());
        Ok(self.set(
            &path,
            earlier.map_or_else(
                || Tree::of_map(clause.clone()),
                |all| Tree::of_list(all.into_iter().chain([Tree::of_map(clause.clone())])),
            ),
        ))
    }
}
