//! The small changes that can be made to a policy.

use std::fmt::Display;
use std::mem::swap;

use crate::analysis::wording;
use crate::engine::{
    Action, Agent, AgentKey, Condition, Environment, EnvironmentGate, EnvironmentGateKey, EnvironmentKey, Fact, Mode,
    Name, NameList, Number, Policy, Rule, RuleKey, Setting, Side, Subject, Test, TestKind, TrustGate, TrustKey, Values,
    Word, version,
};

pub struct Mutation {
    /// The change, in words.
    pub change: String,
    pub setting: Setting,
    /// Only the requests whose fact matches this entry can feel it.
    pub entry: Option<(Fact, Name)>,
    pub part: Part,
}

/// The part of a policy that differs.
pub enum Part {
    Trust(Option<TrustGate>),
    Agent(u32, Agent),
    EnvironmentGate(Option<EnvironmentGate>),
    Environment(u32, Environment),
    Rule(u32, Rule),
}

impl Mutation {
    /// Calls `then` with the change made to a policy, and undoes it.
    pub fn with<T>(&mut self, policy: &mut Policy, then: impl FnOnce(&Self, &Policy) -> T) -> T {
        self.part.swap(policy);
        let result = then(self, policy);
        self.part.swap(policy);
        result
    }
}

impl Part {
    /// Applies the change or, the second time, undoes it. No policy is copied.
    fn swap(&mut self, policy: &mut Policy) {
        match self {
            Self::Trust(gate) => swap(gate, &mut policy.trust),
            Self::Agent(at, agent) => policy.agents.swap(*at, agent),
            Self::EnvironmentGate(gate) => swap(gate, &mut policy.environment),
            Self::Environment(at, profile) => policy.environments.swap(*at, profile),
            Self::Rule(at, rule) => policy.rules.swap(*at, rule),
        }
    }
}

type Later<'a, T> = Box<dyn Fn() -> T + 'a>;
/// A change copies its part, which may be long, so it is made only if there is time to try it.
type Visit<'a> = &'a mut dyn FnMut(Box<dyn FnOnce() -> Mutation + '_>);

/// Visits every change, in pipeline order.
pub fn each(policy: &Policy, visit: Visit) {
    policy.trust.iter().for_each(|gate| trust_gate(policy, gate, visit));
    policy.agents.iter().for_each(|(at, name, profile)| agent(at, name, profile, visit));
    policy.environment.iter().for_each(|gate| environment_gate(gate, visit));
    policy.environments.iter().for_each(|(at, name, profile)| environment(at, name, profile, visit));
    (0..)
        .zip(policy.rules.iter())
        .filter(|(_, rule)| rule.mode != Mode::Disabled)
        .for_each(|(at, one)| rule(at, one, visit));
}

fn trust_gate(policy: &Policy, gate: &TrustGate, visit: Visit) {
    let mut offer = |key: TrustKey, how: String, entry, edit: &dyn Fn(&mut TrustGate)| {
        let section = if key == TrustKey::When { "trustAdmission " } else { "" };
        let (change, setting) = (format!("{section}{key}: {how}"), Setting::Trust(key));
        visit(Box::new(|| Mutation { change, setting, entry, part: Part::Trust(Some(edited(gate, edit))) }));
    };
    let (how, mode) = flipped(gate.effective_mode());
    offer(TrustKey::Mode, how, None, &|gate| (gate.enabled, gate.mode) = (None, Some(mode)));
    for (how, when) in conditions(&gate.when) {
        offer(TrustKey::When, how, None, &|gate| gate.when = Some(when()));
    }
    for (how, entry, peers) in gate.peers.iter().flat_map(|peers| lists(peers, Fact::Caller)) {
        offer(TrustKey::Peers, how, entry, &|gate| gate.peers = Some(peers()));
    }
    for (how, floor) in levels(gate.trust_levels.iter().min()) {
        offer(TrustKey::TrustLevels, how, None, &|gate| gate.trust_levels = vec![floor]);
    }
    for (how, entry, intents) in lists(&gate.intents, Fact::Intent).filter(|_| !gate.intents.is_empty()) {
        offer(TrustKey::Intents, how, entry, &|gate| gate.intents = intents());
    }
    for (how, ceiling) in levels(gate.classifications.iter().max()) {
        offer(TrustKey::Classifications, how, None, &|gate| gate.classifications = vec![ceiling]);
    }
    for (how, entry, risks) in lists(&gate.risk_levels, Fact::Risk).filter(|_| !gate.risk_levels.is_empty()) {
        offer(TrustKey::RiskLevels, how, entry, &|gate| gate.risk_levels = risks());
    }
    // A switch that is not written, and that no profile needs, is no part of this policy.
    let (schema, budget) = (gate.allows_schema_mismatch(&policy.agents), gate.allows_budget_exceeded(&policy.agents));
    if !schema || gate.allow_schema_mismatch.is_some() {
        let how = moved(schema, !schema);
        offer(TrustKey::AllowSchemaMismatch, how, None, &|gate| gate.allow_schema_mismatch = Some(!schema));
    }
    if !budget || gate.allow_budget_exceeded.is_some() {
        let how = moved(budget, !budget);
        offer(TrustKey::AllowBudgetExceeded, how, None, &|gate| gate.allow_budget_exceeded = Some(!budget));
    }
}

fn agent(at: u32, name: &Name, agent: &Agent, visit: Visit) {
    let mut offer = |key: AgentKey, how: String, edit: &dyn Fn(&mut Agent)| {
        let (change, setting) = (format!("{name} {key}: {how}"), Setting::Agent(at, key));
        visit(Box::new(|| Mutation { change, setting, entry: None, part: Part::Agent(at, edited(agent, edit)) }));
    };
    for (how, level) in levels(agent.trust_level.as_ref()) {
        offer(AgentKey::TrustLevel, how, &|agent| agent.trust_level = Some(level));
    }
    for (how, _, intents) in agent.may_request.iter().flat_map(|list| lists(list, Fact::Intent)) {
        offer(AgentKey::MayRequest, how, &|agent| agent.may_request = Some(intents()));
    }
    for (how, _, intents) in agent.limits.capabilities.iter().flat_map(|list| lists(list, Fact::Intent)) {
        offer(AgentKey::Capabilities, how, &|agent| agent.limits.capabilities = Some(intents()));
    }
    for (how, minimum) in agent.limits.min_schema_version.iter().flat_map(versions) {
        offer(AgentKey::MinSchemaVersion, how, &|agent| agent.limits.min_schema_version = Some(minimum.clone()));
    }
    // A limit of 0 would be no limit, which is no small change.
    if let Some(limit) = agent.limits.max_tokens {
        for next in [limit.checked_sub(1), limit.checked_add(1)].into_iter().flatten().filter(|next| *next > 0) {
            offer(AgentKey::MaxTokens, moved(limit, next), &|agent| agent.limits.max_tokens = Some(next));
        }
    }
    if let Some(limit) = agent.limits.max_seconds {
        for next in neighbours(limit).filter(|next| next.as_f64() > 0.0) {
            offer(AgentKey::MaxSeconds, moved(limit, next), &|agent| agent.limits.max_seconds = Some(next));
        }
    }
}

fn environment_gate(gate: &EnvironmentGate, visit: Visit) {
    let mut offer = |setting, change: String, edit: &dyn Fn(&mut EnvironmentGate)| {
        let part = || Part::EnvironmentGate(Some(edited(gate, edit)));
        visit(Box::new(|| Mutation { change, setting, entry: None, part: part() }));
    };
    let own = Setting::EnvironmentGate;
    let (how, mode) = flipped(gate.effective_mode());
    offer(own(EnvironmentGateKey::Mode), format!("environmentAdmission mode: {how}"), &|gate| gate.mode = Some(mode));
    for (how, when) in conditions(&gate.when) {
        let change = format!("environmentAdmission when: {how}");
        offer(own(EnvironmentGateKey::When), change, &|gate| gate.when = Some(when()));
    }
    for (at, effect, boundary) in gate.boundaries.iter() {
        for &side in Side::ALL {
            for (how, _, states) in lists(boundary.side(side), Fact::Effect) {
                offer(Setting::Boundary(at, side), format!("{effect} {side}: {how}"), &|gate| {
                    let mut boundary = boundary.clone();
                    *if side == Side::Network { &mut boundary.network } else { &mut boundary.filesystem } = states();
                    gate.boundaries.swap(at, &mut boundary);
                });
            }
        }
    }
    let key = EnvironmentGateKey::ApprovalEffects;
    for (how, _, effects) in lists(&gate.approval_effects, Fact::Effect) {
        offer(own(key), format!("{key}: {how}"), &|gate| gate.approval_effects = effects());
    }
}

fn environment(at: u32, name: &Name, profile: &Environment, visit: Visit) {
    let mut vary = |key: EnvironmentKey, fact, list: fn(&mut Environment) -> &mut NameList| {
        for (how, _, names) in lists(list(&mut profile.clone()), fact) {
            let part = || Part::Environment(at, edited(profile, &|profile| *list(profile) = names()));
            let (change, setting) = (format!("{name} {key}: {how}"), Setting::Environment(at, key));
            visit(Box::new(|| Mutation { change, setting, entry: None, part: part() }));
        }
    };
    vary(EnvironmentKey::AllowedEffects, Fact::Effect, |profile| &mut profile.allowed_effects);
    vary(EnvironmentKey::TargetScopes, Fact::TargetScope, |profile| &mut profile.target_scopes);
    vary(EnvironmentKey::CredentialScopes, Fact::CredentialScope, |profile| &mut profile.credential_scopes);
}

fn rule(at: u32, rule: &Rule, visit: Visit) {
    let mut offer = |how: String, edit: &dyn Fn(&mut Rule)| {
        let (change, setting) = (format!("rule {}{how}", rule.id), Setting::Rule(at));
        visit(Box::new(|| Mutation { change, setting, entry: None, part: Part::Rule(at, edited(rule, edit)) }));
    };
    // Disabling it is the same as deleting it, and keeps the other rules in their places.
    offer(": delete it".into(), &|rule| rule.mode = Mode::Disabled);
    let (how, mode) = flipped(rule.mode);
    offer(format!(" {}: {how}", RuleKey::Mode), &|rule| rule.mode = mode);
    let then = if rule.then == Action::Block { Action::RequireApproval } else { Action::Block };
    offer(format!(" {}: {}", RuleKey::Then, moved(rule.then, then)), &|rule| rule.then = then);
    for (how, when) in conditions(&rule.when) {
        offer(format!(" {}: {how}", RuleKey::When), &|rule| rule.when = Some(when()));
    }
    for (how, unless) in conditions(&rule.unless) {
        offer(format!(" {}: {how}", RuleKey::Unless), &|rule| rule.unless = Some(unless()));
    }
}

fn edited<T: Clone>(part: &T, edit: &dyn Fn(&mut T)) -> T {
    let mut part = part.clone();
    edit(&mut part);
    part
}

fn without<T: Clone>(items: &[T], at: usize) -> Vec<T> {
    [&items[..at], &items[at + 1..]].concat()
}

fn moved(from: impl Display, to: impl Display) -> String {
    format!("{from} to {to}")
}

fn flipped(mode: Mode) -> (String, Mode) {
    let other = if mode == Mode::Enforce { Mode::DryRun } else { Mode::Enforce };
    (moved(mode, other), other)
}

/// The list less each entry, and the list with `*`, which any test of a name that is not listed will notice.
fn lists(list: &NameList, fact: Fact) -> impl Iterator<Item = (String, Option<(Fact, Name)>, impl Fn() -> NameList)> {
    let entries = list.entries();
    let dropped = entries.iter().enumerate().map(move |(at, entry)| {
        // Emptying a list can switch its check off for everyone.
        (format!("drop {entry}"), (entries.len() > 1).then(|| (fact, entry.clone())), Some(at))
    });
    let added = (!entries.contains(&Name::new("*"))).then(|| ("add every other name".into(), None, None));
    dropped.chain(added).map(move |(how, entry, at)| {
        let changed = move || at.map_or_else(|| [entries, &[Name::new("*")]].concat(), |at| without(entries, at));
        (how, entry, move || NameList::new(changed(), fact.is_caseless()))
    })
}

fn levels<W: Word + Display>(level: Option<&W>) -> impl Iterator<Item = (String, W)> {
    level.into_iter().flat_map(|level| {
        W::ALL.iter().filter(|next| next.index().abs_diff(level.index()) == 1).map(|next| (moved(*level, next), *next))
    })
}

fn neighbours(number: Number) -> impl Iterator<Item = Number> {
    [-1, 1].into_iter().filter_map(move |step| {
        let whole = number.as_whole().and_then(|whole| Number::from_whole(whole + i128::from(step)));
        whole.or_else(|| Number::from_f64(number.as_f64() + f64::from(step)))
    })
}

/// Only a numeric version has neighbours.
fn versions(minimum: &Name) -> Vec<(String, Name)> {
    let Some((major, minor)) = version::numeric(minimum.as_str()) else { return Vec::new() };
    let older = minor.checked_sub(1).map(|minor| (major, minor)).or(major.checked_sub(1).map(|major| (major, 0)));
    let next =
        older.into_iter().chain([(major, minor + 1)]).map(|(major, minor)| Name::new(&format!("{major}.{minor}")));
    next.map(|next| (moved(minimum, &next), next)).collect()
}

/// The condition less a clause, less a test, or with one test changed. Nothing is left empty.
fn conditions(condition: &Option<Condition>) -> Vec<(String, Later<'_, Condition>)> {
    let mut all = Vec::<(_, Later<_>)>::new();
    let clauses = condition.as_ref().map_or(&[][..], |condition| &condition.clauses);
    for (at, clause) in clauses.iter().enumerate() {
        if clauses.len() > 1 {
            let how = format!("drop `{}`", wording::clause(clause));
            all.push((how, Box::new(move || Condition { clauses: without(clauses, at) })));
        }
        let with = move |clause| Condition { clauses: [&clauses[..at], &[clause], &clauses[at + 1..]].concat() };
        for (at, test) in clause.iter().enumerate() {
            if clause.len() > 1 {
                all.push((format!("drop `{}`", wording::test(test)), Box::new(move || with(without(clause, at)))));
            }
            for (how, kind) in tests(test) {
                all.push((how, Box::new(move || with(edited(clause, &|clause| clause[at].kind = kind())))));
            }
        }
    }
    all
}

fn tests(Test { subject, kind }: &Test) -> Vec<(String, Later<'_, TestKind>)> {
    let (values, rebuilt): (_, fn(Values) -> TestKind) = match kind {
        TestKind::Is(values) => (values, TestKind::Is),
        TestKind::Not(values) => (values, TestKind::Not),
        TestKind::Present(_) => return Vec::new(),
        TestKind::Compare(bound, limit) => {
            let exists =
                |next: &Number| subject.levels().is_none_or(|all| (0.0..all.len() as f64).contains(&next.as_f64()));
            let how = |next| format!("{subject} {bound} {}", moved(subject.show(*limit), subject.show(next)));
            return neighbours(*limit)
                .filter(exists)
                .map(|next| (how(next), Box::new(move || TestKind::Compare(*bound, next)) as Later<_>))
                .collect();
        }
    };
    let caseless = matches!(subject, Subject::Fact(fact) if fact.is_caseless());
    let less = move |at| match values {
        Values::Names(names) => Values::Names(NameList::new(without(names.entries(), at), caseless)),
        Values::Numbers(numbers) => Values::Numbers(without(numbers, at)),
        Values::Flags(flags) => Values::Flags(without(flags, at)),
    };
    let shown = wording::values(subject, values);
    let each = shown.iter().enumerate().filter(|_| shown.len() > 1);
    each.map(|(at, value)| (format!("drop {value} from {subject}"), Box::new(move || rebuilt(less(at))) as Later<_>))
        .collect()
}
