//! Names that match nothing else in the policy.

use std::collections::BTreeMap;

use super::Found;
use crate::analysis::mentions::{self, Mention};
use crate::analysis::{Budget, Undecided};
use crate::engine::{AgentKey, EnvironmentGateKey, Fact, Name, NameList, Pattern, Setting, Subject, TestKind, Values};
use crate::files::read::lint::LintId;
use crate::text::nearest;

const APPROVAL_EFFECTS: Setting = Setting::EnvironmentGate(EnvironmentGateKey::ApprovalEffects);

/// The kinds of place that a name can stand in. One kind uses the names that those before it introduce.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Gate,
    Profile,
    MayRequest,
    Approval,
    Condition,
}

pub(super) fn check(found: &mut Found, budget: Budget) -> Result<(), Undecided> {
    let policy = &found.file.policy;
    let mut uses = Vec::new();
    let mut add = |Mention { fact, names, setting }, role| {
        // Callers and targets are all agents.
        let fact = if fact == Fact::Target { Fact::Caller } else { fact };
        uses.extend(names.entries().iter().map(|name| (fact, role, name, setting)));
    };
    for mention in mentions::lists(policy) {
        let role = match mention.setting {
            APPROVAL_EFFECTS => Role::Approval,
            Setting::Agent(_, AgentKey::MayRequest) => Role::MayRequest,
            Setting::Agent(..) | Setting::Environment(..) => Role::Profile,
            _ => Role::Gate,
        };
        add(mention, role);
    }
    for (condition, setting) in mentions::conditions(policy) {
        for test in condition.tests() {
            if let (Subject::Fact(fact), TestKind::Is(Values::Names(names)) | TestKind::Not(Values::Names(names))) =
                (&test.subject, &test.kind)
            {
                add(Mention { fact: *fact, names, setting }, Role::Condition);
            }
        }
    }
    let agents = policy.agents.iter();
    uses.extend(agents.map(|(at, name, _)| (Fact::Caller, Role::Profile, name, Setting::Agent(at, AgentKey::Lint))));

    let mut names = BTreeMap::<_, Vec<Name>>::new();
    for &(fact, role, name, _) in uses.iter().filter(|(_, _, name, _)| name.as_str() != "*") {
        names.entry((fact, role)).or_default().push(name.clone());
    }
    let lists: Vec<_> =
        names.into_iter().map(|((fact, role), names)| (fact, role, NameList::new(names, fact.is_caseless()))).collect();

    for (fact, role, name, setting) in
        uses.into_iter().filter(|(_, _, name, _)| Pattern::parse(name.as_str()).is_none())
    {
        let others = lists.iter().filter(|(of, other, _)| *of == fact && *other != role);
        if others.clone().any(|(.., list)| list.admits(Some(name))) {
            continue;
        } else if budget.is_spent() {
            return Err(Undecided);
        }
        let mut known =
            others.filter(|(_, other, _)| *other < role).flat_map(|(.., list)| list.entries()).map(Name::as_str);
        let (message, near) = match setting {
            APPROVAL_EFFECTS => (
                format!("no environment or boundary has the effect {name}, so it guards nothing"),
                nearest(name.as_str(), known),
            ),
            _ => match known.find(|known| is_slip(name.as_str(), known)) {
                None => continue,
                near => (format!("{name} matches nothing else in the policy"), near),
            },
        };
        let help = near.map_or("correct it or delete it".into(), |near| format!("did you mean `{}`?", Name::new(near)));
        found.add(LintId::LikelyTypo, setting, message, &help);
    }
    Ok(())
}

/// One slip of the fingers apart, or apart only in case and punctuation. Numbered names differ on purpose.
fn is_slip(typed: &str, known: &str) -> bool {
    let digits = |text| str::bytes(text).filter(u8::is_ascii_digit);
    digits(typed).eq(digits(known))
        && (crate::engine::same_word(typed, known)
            || (4..=200).contains(&known.len())
                && typed.len().abs_diff(known.len()) <= 2
                && !known.contains('*')
                && strsim::osa_distance(typed, known) == 1)
}
