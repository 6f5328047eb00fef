//! The smallest edit to a policy that admits a request.

use crate::engine::{
    AgentKey, Attribute, Bound, Classification, Code, Condition, EnvironmentGateKey, EnvironmentKey, Fact, Facts, Mode,
    Name, Number, Policy, PolicyKey, Request, Rule, RuleKey, Setting, Side, Subject, Test, Trust, Truth, Value,
    Verdict, Word,
};
use crate::files::edit::draft::Draft;
use crate::files::edit::settings::path_of;
use crate::files::edit::{Step, Tree};
use crate::files::emit;
use crate::files::workspace::is_app_settings;

/// What is known of the requests to admit, beyond one of them.
pub struct Traffic {
    /// The span of each number.
    pub ranges: Vec<(Subject, (Number, Number))>,
    pub has_one_caller: bool,
    /// The lowest that any of them states.
    pub least_trust: Option<Trust>,
}

/// The draft's tree, widened one failing check at a time until it admits the request when enforced.
pub fn loosen(draft: &Draft, request: &Request, traffic: &Traffic) -> Result<Tree, String> {
    let mut tree = draft.tree().clone();
    // Each edit mends a check, or opens the way to the next few.
    for _ in 0..draft.file().policy.rules.len() + 30 {
        let file = draft.plan_for(tree.clone())?.policy().clone();
        let verdict = file.policy.judge(request.facts(), Some(Mode::Enforce));
        let Some(setting) = verdict.setting else { return Ok(tree) };
        let path = path_of(setting, &file.policy).ok_or("the request's own profile refuses it")?;
        let (facts, takes_profiles) = (file.policy.fill(request.facts()), !is_app_settings(&file.source.path));
        tree =
            Edit { tree: &tree, policy: &file.policy, facts, path, takes_profiles }.mend(&verdict, request, traffic)?;
    }
    Err("no small edit admits it".into())
}

struct Edit<'a> {
    tree: &'a Tree,
    policy: &'a Policy,
    facts: Facts<'a>,
    /// The setting that refuses.
    path: Vec<Step>,
    /// A Hercules configuration does not.
    takes_profiles: bool,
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

    fn mend(&self, verdict: &Verdict, stated: &Request, traffic: &Traffic) -> Result<Tree, String> {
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
            Code::Trust => Ok(self.trust(stated, traffic)),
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
                let required = tree.at(path).map_or_default(Tree::items);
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
            Code::Rule => self.exempt(verdict, traffic),
            _ => {
                let path = [Step::key(PolicyKey::EnvironmentAdmission), Step::key(EnvironmentGateKey::ApprovalEffects)];
                Ok(tree.with_name(&path, self.name(Fact::Effect)?, false, tree))
            }
        }
    }

    /// Raises the caller's profile, or gives a lone caller one, if that will do. Otherwise it lowers the floor for all.
    fn trust(&self, stated: &Request, traffic: &Traffic) -> Tree {
        let floor = self
            .policy
            .trust
            .as_ref()
            .and_then(|gate| gate.trust_levels.iter().min().copied())
            .unwrap_or(Trust::Unverified);
        let profile = match self.policy.agents.get(stated.name(Fact::Caller)) {
            Some((at, agent)) => agent.trust_level.and(path_of(Setting::Agent(at, AgentKey::TrustLevel), self.policy)),
            None => {
                self.name(Fact::Caller).ok().filter(|_| traffic.has_one_caller && self.takes_profiles).map(|caller| {
                    vec![Step::key(PolicyKey::Agents), Step::Named(caller.into()), Step::key(AgentKey::TrustLevel)]
                })
            }
        };
        match profile.filter(|_| traffic.least_trust.is_none_or(|level| level >= floor)) {
            Some(path) => self.set(&path, Tree::bare(floor)),
            None => self.tree.with_edge(
                &self.path,
                &Trust::texts().collect::<Vec<_>>(),
                self.facts.trust.map(Word::index),
                self.tree,
            ),
        }
    }

    /// A range, stretched back to the limit that makes the rule fire. Otherwise 550 could be refused and 600 admitted.
    fn reaching_back(&self, verdict: &Verdict, subject: &Subject, (least, most): (Number, Number)) -> Tree {
        let rule = verdict.setting.and_then(Setting::rule).and_then(|at| self.policy.rules.get(at as usize));
        let failed = |clause: &[Test]| clause.iter().filter(|test| test.truth(&self.facts) == Truth::No).count();
        let firing = rule.into_iter().flat_map(Rule::clauses).filter(|clause| failed(clause) == 0).flatten();
        // An exception counts if the requests miss it by this limit alone.
        let exceptions = rule.and_then(|rule| rule.unless.as_ref()).map_or_default(Condition::clauses);
        let missed = exceptions.iter().filter(|clause| failed(clause) == 1).flatten();
        let tests = firing.chain(missed.filter(|test| test.truth(&self.facts) == Truth::No));
        let sides = |end| tests.clone().filter(|test| test.subject == *subject).filter_map(move |test| test.side(end));
        let floor = sides(least).filter(|(bound, _)| bound.is_floor()).max_by_key(|(_, limit)| *limit);
        let ceiling = sides(most).filter(|(bound, _)| !bound.is_floor()).min_by_key(|(_, limit)| *limit);
        let ends = [
            floor.filter(|_| ceiling.is_none()).unwrap_or((Bound::AtLeast, least)),
            ceiling.filter(|_| floor.is_none()).unwrap_or((Bound::AtMost, most)),
        ];
        Tree::of_map(ends.map(|(bound, limit)| (bound, Tree::bare(limit))))
    }

    /// Adds an `unless` for the names and the numbers that these requests have.
    fn exempt(&self, verdict: &Verdict, traffic: &Traffic) -> Result<Tree, String> {
        let mut clause = Vec::new();
        for subject in super::involved(self.policy, verdict)
            .into_iter()
            .filter(|subject| *subject != Subject::Fact(Fact::Approval))
        {
            let range = traffic.ranges.iter().find(|(ranged, _)| *ranged == subject).map(|(_, range)| *range);
            let test = match (subject.value(&self.facts), range) {
                (None, _) => Tree::of_map([("present", Tree::bare(false))]),
                (_, Some(range)) => self.reaching_back(verdict, &subject, range),
                (Some(Value::Number(number)), _) => Tree::bare(subject.show(number)),
                (Some(Value::Text(name)), _) => Tree::of_text(literal(name)?),
                (Some(value), _) => emit::to_node(&Attribute::from(value)),
            };
            clause.push((subject.key(), test));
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
