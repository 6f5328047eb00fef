//! The fewest facts to change for a request to get the other answer.

use std::cell::Cell;

use super::{Variation, Vocabulary};
use crate::engine::{
    Attribute, Code, Condition, Fact, Gate, Mode, Name, Outcome, Policy, Request, Setting, Stage, Status, Subject,
    Truth, Value, Verdict, Word,
};

/// How many requests one search may try. A quick answer is found first, and the rest goes into bettering it.
const BUDGET: usize = 40_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// Such as `Admitted if`.
    pub lead: &'static str,
    /// Empty if nothing was found.
    pub changes: Vec<Variation>,
    /// The changes, in words.
    pub text: String,
}

/// What would get a refused request in, or get an admitted one refused.
pub fn advise(policy: &Policy, request: &Request, as_if: Option<Mode>) -> Advice {
    let mut vocabulary = Vocabulary::of(policy);
    vocabulary.add_extras(&request.extras);
    let search = |as_if| Search { policy, request, vocabulary: &vocabulary, as_if, budget: Cell::new(BUDGET) };
    let enforced = if as_if == Some(Mode::Disabled) { as_if } else { Some(Mode::Enforce) };
    let (lead, found) = match policy.judge(request.facts(), as_if).status {
        Status::Allowed => match search(as_if).refusal() {
            None if enforced != as_if && policy.has_dry_run() => ("Would be refused if", search(enforced).refusal()),
            found => ("Refused if", found),
        },
        status if status.is_dry_run() => ("Allowed if", search(enforced).admission()),
        _ => ("Admitted if", search(as_if).admission()),
    };
    let changes = found.unwrap_or_default();
    let changed = Variation::apply(&changes, request, policy);
    let words = |change: &Variation| match (&change.subject, &changed.extras.approval) {
        (Subject::Fact(Fact::Approval), Some(approval)) => format!("approval were {approval}"),
        (subject, _) if change.label().contains('*') => format!("{subject} matched {}", change.label()),
        (subject, _) => format!("{subject} were {}", change.label()),
    };
    let text = if changes.is_empty() {
        format!(
            "No change to the request was found that gets it {}",
            lead.trim_suffix(" if").to_lowercase().replace("would be ", "")
        )
    } else {
        changes.iter().map(words).collect::<Vec<_>>().join(" and ")
    };
    Advice { lead, changes, text }
}

/// The facts that the deciding check depends on, the one that it tests first. To pass it, one of them must change.
pub fn involved(policy: &Policy, verdict: &Verdict) -> Vec<Subject> {
    use Fact::{Approval, Caller, Effect, Environment, Intent, Target};
    let facts: &[Fact] = match (verdict.stage(), verdict.code) {
        (None, _) => &[],
        (_, Code::UnknownEnvironment) => &[Environment],
        (Some(Stage::Identity), _) => &[Caller],
        (Some(Stage::Trust), _) => &[Fact::Trust, Caller],
        (Some(Stage::Intent), _) => &[Intent],
        (Some(Stage::Capability), _) => &[Intent, Target, Caller],
        (Some(Stage::Classification), _) => &[Fact::Classification],
        (Some(Stage::Schema), _) => &[Fact::SchemaVersion, Target],
        (Some(Stage::Budget), _) => &[Fact::Tokens, Fact::Seconds, Target],
        (Some(Stage::Risk), _) => &[Fact::Risk],
        (Some(Stage::Effect | Stage::Boundary), _) => &[Effect, Environment],
        (Some(Stage::Scope), _) => &[Fact::TargetScope, Environment],
        (Some(Stage::Credential), _) => &[Fact::CredentialScope, Environment],
        (Some(Stage::Approval), _) => &[Approval, Effect, Environment],
        (Some(Stage::Rules), _) if verdict.status == Status::RequiresApproval => &[Approval],
        (Some(Stage::Rules), _) => &[],
    };
    let conditions = match (verdict.setting, verdict.stage().and_then(Stage::gate)) {
        (Some(Setting::Rule(at)), _) => {
            policy.rules.get(at as usize).map_or([None, None], |rule| [rule.unless.as_ref(), rule.when.as_ref()])
        }
        (_, Some(Gate::Trust)) => [policy.trust.as_ref().and_then(|gate| gate.when.as_ref()), None],
        (_, Some(Gate::Environment)) => [policy.environment.as_ref().and_then(|gate| gate.when.as_ref()), None],
        (_, None) => [None, None],
    };
    let mut subjects: Vec<_> = facts.iter().map(|fact| Subject::Fact(*fact)).collect();
    for test in conditions.into_iter().flatten().flat_map(Condition::tests) {
        // The caller's profile can lower the trust that a condition sees.
        let caller = (test.subject == Subject::Fact(Fact::Trust)).then_some(Subject::Fact(Caller));
        for subject in [test.subject.clone()].into_iter().chain(caller) {
            subjects.extend((!subjects.contains(&subject)).then_some(subject));
        }
    }
    subjects
}

struct Search<'a> {
    policy: &'a Policy,
    request: &'a Request,
    vocabulary: &'a Vocabulary,
    as_if: Option<Mode>,
    budget: Cell<usize>,
}

impl Search<'_> {
    fn judge<'v>(&self, changes: impl IntoIterator<Item = &'v Variation>) -> Verdict {
        self.budget.set(self.budget.get().saturating_sub(1));
        self.policy.judge(Variation::apply(changes, self.request, self.policy).facts(), self.as_if)
    }

    /// The other values of a fact with how far each is from the present one, nearest first.
    fn alternatives(&self, subject: &Subject) -> Vec<(f64, Variation)> {
        let now = subject.value(&self.policy.fill(self.request.facts()));
        let is_approval = *subject == Subject::Fact(Fact::Approval);
        let distance = |value: &Attribute| match (now, value.value()) {
            (Some(Value::Number(a)), Value::Number(b)) if subject.levels().is_some() => {
                (a.as_f64() - b.as_f64()).abs() / 2.0
            }
            (Some(Value::Number(a)), Value::Number(b)) => {
                (a.as_f64() - b.as_f64()).abs() / a.as_f64().abs().max(b.as_f64().abs())
            }
            (Some(Value::Text(a)), Value::Text(b)) => 2.0 - strsim::jaro(&a.to_string(), &b.to_string()) / 2.0,
            _ => 1.0,
        };
        let known = self.vocabulary.get(subject).iter().filter(|value| is_approval || Some(value.value()) != now);
        let mut all: Vec<_> = known.map(|value| (distance(value), Some(value.clone()))).collect();
        // A name that the policy never mentions, where a list of names is what stands in the way.
        let is_named = matches!(subject, Subject::Fact(fact) if fact.slot().is_some() && *fact != Fact::SchemaVersion)
            || (matches!(subject, Subject::Attribute(_))
                && !matches!(self.vocabulary.get(subject).first(), Some(Attribute::Number(_) | Attribute::Flag(_))));
        all.extend(is_named.then(|| (3.0, Some(Attribute::Text(Name::new("something else"))))));
        all.extend(now.map(|_| (if is_approval { 1.0 } else { 4.0 }, None)));
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.into_iter().map(|(distance, value)| (distance, Variation { subject: subject.clone(), value })).collect()
    }

    /// Branch and bound: change a fact that the deciding check depends on, and go on until the request is in.
    fn admission(&self) -> Option<Vec<Variation>> {
        let mut best = None;
        self.descend(&mut Vec::new(), &self.judge([]), &mut best);
        best
    }

    fn descend(&self, changes: &mut Vec<Variation>, verdict: &Verdict, best: &mut Option<Vec<Variation>>) {
        let mut steps = Vec::new();
        for subject in involved(self.policy, verdict)
            .iter()
            .filter(|subject| changes.iter().all(|change| change.subject != **subject))
        {
            // An agent that no one has heard of has no limits, but it is no way to get a call through.
            let is_dodge = |distance: f64| {
                distance >= 3.0 && *subject == Subject::Fact(Fact::Target) && verdict.stage() != Some(Stage::Rules)
            };
            for (_, change) in self
                .alternatives(subject)
                .into_iter()
                .filter(|(distance, _)| !is_dodge(*distance) || self.vocabulary.get(subject).is_empty())
            {
                let after = self.judge(changes.iter().chain([&change]));
                if after.status.admitted() {
                    return *best = Some(changes.iter().cloned().chain([change]).collect());
                }
                steps.push((change, after));
            }
        }
        let failing =
            |after: &Verdict| Stage::ALL.iter().filter(|stage| after.outcome(**stage) == Outcome::Fail).count();
        steps.sort_by_key(|(_, after)| (failing(after), after.setting == verdict.setting));
        for (change, after) in steps {
            if self.budget.get() == 0 || best.as_ref().is_some_and(|best| changes.len() + 2 >= best.len()) {
                return;
            }
            changes.push(change);
            self.descend(changes, &after, best);
            changes.pop();
        }
    }

    /// The nearest single change that refuses. Failing that, the same on top of what makes some `when` hold.
    fn refusal(&self) -> Option<Vec<Variation>> {
        let mut singles: Vec<_> = self.vocabulary.subjects().flat_map(|subject| self.alternatives(&subject)).collect();
        singles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let gates = [
            self.policy.trust.as_ref().map(|gate| &gate.when),
            self.policy.environment.as_ref().map(|gate| &gate.when),
        ];
        let whens = gates.into_iter().flatten().chain(self.policy.rules.iter().map(|rule| &rule.when)).flatten();
        let facts = self.policy.fill(self.request.facts());
        let starts = whens.flat_map(|when| when.clauses()).filter_map(|clause| {
            let unmet = clause
                .chunk_by(|a, b| a.subject == b.subject)
                .filter(|tests| tests.iter().any(|test| test.truth(&facts) == Truth::No));
            let meeting = |tests: &[crate::engine::Test]| {
                let meets = |change: &&Variation| {
                    change.subject == tests[0].subject
                        && tests
                            .iter()
                            .all(|test| test.kind.truth(change.value.as_ref().map(Attribute::value)) != Truth::No)
                };
                singles.iter().map(|(_, change)| change).find(meets).cloned()
            };
            unmet.map(meeting).collect::<Option<Vec<_>>>()
        });
        let refuses = |start: Vec<Variation>| {
            let fresh = singles
                .iter()
                .map(|(_, change)| change)
                .filter(|change| start.iter().all(|made| made.subject != change.subject));
            let mut extras = std::iter::once(None).chain(fresh.map(Some)).take_while(|_| self.budget.get() > 0);
            let extra = extras.find(|extra| !self.judge(start.iter().chain(*extra)).status.admitted())?.cloned();
            Some(start.iter().cloned().chain(extra).collect::<Vec<_>>())
        };
        refuses(Vec::new()).or_else(|| starts.filter_map(refuses).min_by_key(Vec::len))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{PolicyFile, Source};

    fn advice(policy: &str, request: &str) -> String {
        let policy = PolicyFile::parse(Source::new("policy.yaml", policy)).unwrap().policy;
        let Advice { lead, text, .. } = advise(&policy, &Source::new("request.yaml", request).request().unwrap(), None);
        format!("{lead} {text}")
    }

    const MESH: &str = "
trustAdmission: {mode: Enforce, allowedTrustLevels: Trusted, allowedIntents: [read, write]}
agents: {small: {maxTokensPerRequest: 10, minSchemaVersion: 2}, large: {maxTokensPerRequest: 99}, intern: {trustLevel: Unverified}}";

    #[test]
    fn every_failing_stage_is_mended_by_the_nearest_value() {
        assert_eq!(
            advice(MESH, "{target: large, tokens: 200, intent: wrote}"),
            "Admitted if trust were Trusted and intent were write and tokens were 99"
        );
    }

    #[test]
    fn one_change_that_mends_two_stages_beats_two() {
        assert_eq!(
            advice(MESH, "{trust: Trusted, target: small, tokens: 50, schemaVersion: 1, intent: read}"),
            "Admitted if target were large"
        );
    }

    #[test]
    fn trust_that_a_profile_lowers_cannot_be_raised() {
        let text = advice(MESH, "{caller: intern, trust: Verified, target: large, tokens: 1, intent: read}");
        assert_eq!(text, "Admitted if caller were something else");
    }

    #[test]
    fn an_admitted_request_gets_its_nearest_refusal() {
        assert_eq!(
            advice(MESH, "{trust: Verified, target: large, tokens: 98, intent: read}"),
            "Refused if tokens were 100"
        );
        let both = "rules: [{id: r, when: {intent: a, attributes.n: {above: 5}}, then: block, mode: DryRun}]";
        assert_eq!(
            advice(both, "{intent: b, attributes: {n: 1}}"),
            "Would be refused if intent were a and attributes.n were 6"
        );
    }

    #[test]
    fn an_approval_lists_the_rules_that_ask_for_it_and_a_hopeless_case_says_so() {
        assert_eq!(
            advice("rules: [{id: r, when: {intent: a}, then: require_approval}]", "{intent: a}"),
            "Admitted if approval were active for the rule r"
        );
        assert_eq!(
            advice("trustAdmission: {mode: Enforce, allowedPeers: []}", "{id: a}"),
            "Admitted if No change to the request was found that gets it admitted"
        );
    }
}
