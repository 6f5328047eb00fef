//! A request, and the borrowed view of it that the stages read.

use jiff::Timestamp;
use serde::ser::{Serialize, SerializeMap, Serializer};
use smol_str::SmolStr;

use super::{
    ApprovalStatus, Assumptions, Attribute, Attributes, Classification, Environment, Fact, Name, Number, Subject,
    TargetLimits, Trust, Value, Word,
};

/// A set of facts, all optional. It serializes to the flat form, and has no place for a payload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// See [`Fact::Id`].
    pub id: Option<SmolStr>,
    /// See [`Fact::TraceId`].
    pub trace_id: Option<SmolStr>,
    /// See [`Fact::Time`].
    pub time: Option<Timestamp>,
    /// The facts of [`Fact::NAMED`], in that order.
    pub names: [Option<Name>; 9],
    /// See [`Fact::Trust`].
    pub trust: Option<Trust>,
    /// See [`Fact::Classification`].
    pub classification: Option<Classification>,
    /// See [`Fact::Tokens`].
    pub tokens: Option<u64>,
    /// See [`Fact::Seconds`].
    pub seconds: Option<f64>,
    /// The parts that most requests lack.
    pub extras: Extras,
}

/// A request's approval, attributes and profiles in place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extras {
    /// See [`Fact::Approval`].
    pub approval: Option<Box<Approval>>,
    /// See [`Fact::Attributes`].
    pub attributes: Attributes,
    /// Limits that apply as well as those of the policy's profile for the target.
    pub target: Option<Box<TargetLimits>>,
    /// A profile that applies as well as the policy's profile for the environment.
    pub environment: Option<Box<Environment>>,
}

impl Extras {
    /// What a request without extras has.
    pub const NONE: &Self = &Self { approval: None, attributes: Attributes::NONE, target: None, environment: None };
}

/// A sign-off for an effect in an environment, or for some rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// Where it stands.
    pub status: ApprovalStatus,
    /// The environment it was given for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment_id: Option<Name>,
    /// The effect it was given for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Name>,
    /// The ids of the rules it answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Name>,
    /// Its own name, for audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<SmolStr>,
}

/// All that a decision depends on. It borrows, so rows can be stored more tightly than a [`Request`] is.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub(crate) names: Names<'a>,
    /// What stands in for the names that are not stated, once the gaps have been filled.
    pub(crate) assumed: Option<&'a Assumptions>,
    /// See [`Fact::Trust`].
    pub trust: Option<Trust>,
    /// See [`Fact::Classification`].
    pub classification: Option<Classification>,
    /// See [`Fact::Tokens`].
    pub tokens: Option<u64>,
    /// See [`Fact::Seconds`].
    pub seconds: Option<f64>,
    /// The approval, attributes and profiles in place.
    pub extras: &'a Extras,
}

/// The facts of [`Fact::NAMED`], in that order. Most stages read one or two, so they are not unpacked ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Names<'a> {
    Own(&'a [Option<Name>; 9]),
    /// Their places in a pool. One that is past its end is not stated.
    Pooled(&'a [u16; 9], &'a [Name]),
}

impl<'a> Facts<'a> {
    /// The value of a fact of [`Fact::NAMED`].
    #[inline(always)]
    pub fn name(&self, fact: Fact) -> Option<&'a Name> {
        let stated = match self.names {
            Names::Own(names) => names[fact.slot()?].as_ref(),
            Names::Pooled(places, pool) => pool.get(usize::from(places[fact.slot()?])),
        };
        stated.or_else(|| self.assumed?.name(fact))
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &Name) -> Option<&'a Attribute> {
        self.extras.attributes.get(name)
    }

    /// A fact as a condition sees it. `approval` is whether the approval stage would accept the request's.
    #[inline(always)]
    pub fn value(&self, fact: Fact) -> Option<Value<'a>> {
        let rank = |index: usize| Value::Number((index as u64).into());
        match fact {
            Fact::Trust => self.trust.map(|level| rank(level.index())),
            Fact::Classification => self.classification.map(|level| rank(level.index())),
            Fact::Tokens => self.tokens.map(|tokens| Value::Number(tokens.into())),
            Fact::Seconds => self.seconds.and_then(Number::from_f64).map(Value::Number),
            Fact::Approval => Some(Value::Flag(self.active_approval().is_some() && self.approval_is_in_scope())),
            _ => self.name(fact).map(Value::Text),
        }
    }

    fn active_approval(&self) -> Option<&'a Approval> {
        self.extras.approval.as_deref().filter(|approval| approval.status == ApprovalStatus::Active)
    }

    /// What the approval says it is for, beside what the request is for.
    pub(crate) fn approval_scope(&self) -> [(Fact, Option<&'a Name>, Option<&'a Name>); 2] {
        let approval = self.extras.approval.as_deref();
        [
            (Fact::Environment, approval.and_then(|a| a.environment_id.as_ref()), self.name(Fact::Environment)),
            (Fact::Effect, approval.and_then(|a| a.effect.as_ref()), self.name(Fact::Effect)),
        ]
    }

    pub(crate) fn approval_is_in_scope(&self) -> bool {
        self.approval_scope().iter().all(|(_, approved, requested)| approved.is_some() && approved == requested)
    }

    /// The ids of the rules that its approval answers.
    pub(crate) fn approved_rules(&self) -> &'a [Name] {
        let is_in_scope =
            || self.approval_scope().iter().all(|(_, approved, requested)| approved.is_none() || approved == requested);
        self.active_approval()
            .filter(|approval| !approval.rules.is_empty() && is_in_scope())
            .map_or(&[], |approval| &approval.rules)
    }

    /// A request that states these facts and no id or time.
    pub fn to_request(&self) -> Request {
        let Self { trust, classification, tokens, seconds, extras, .. } = *self;
        let (names, extras) = (Fact::NAMED.map(|fact| self.name(fact).cloned()), extras.clone());
        Request { names, trust, classification, tokens, seconds, extras, ..Request::default() }
    }
}

impl Request {
    /// The view that [`Policy::judge`](super::Policy::judge) takes.
    pub fn facts(&self) -> Facts<'_> {
        let Self { trust, classification, tokens, seconds, ref extras, .. } = *self;
        Facts { names: Names::Own(&self.names), assumed: None, trust, classification, tokens, seconds, extras }
    }

    /// The value of a fact of [`Fact::NAMED`].
    pub fn name(&self, fact: Fact) -> Option<&Name> {
        self.names[fact.slot()?].as_ref()
    }

    /// Sets or removes a fact of [`Fact::NAMED`].
    pub fn set_name(&mut self, fact: Fact, name: Option<Name>) {
        if let Some(slot) = fact.slot() {
            self.names[slot] = name;
        }
    }

    /// The request with a fact of [`Fact::NAMED`] set.
    #[must_use]
    pub fn with(mut self, fact: Fact, name: &str) -> Self {
        self.set_name(fact, Some(Name::new(name)));
        self
    }

    /// Sets or removes an attribute.
    pub fn set_attribute(&mut self, name: &Name, value: Option<Attribute>) {
        match value {
            Some(value) => self.extras.attributes.insert(name.clone(), value),
            None => self.extras.attributes.retain(|other| other != name),
        }
    }

    /// Makes one fact what it is in `other`. A target or environment comes with its profile in place.
    pub fn copy_fact(&mut self, fact: Fact, other: &Self) {
        match fact {
            Fact::Id => self.id.clone_from(&other.id),
            Fact::TraceId => self.trace_id.clone_from(&other.trace_id),
            Fact::Time => self.time = other.time,
            Fact::Trust => self.trust = other.trust,
            Fact::Classification => self.classification = other.classification,
            Fact::Tokens => self.tokens = other.tokens,
            Fact::Seconds => self.seconds = other.seconds,
            Fact::Approval => self.extras.approval.clone_from(&other.extras.approval),
            Fact::Attributes => self.extras.attributes.clone_from(&other.extras.attributes),
            Fact::Target => self.extras.target.clone_from(&other.extras.target),
            Fact::Environment => self.extras.environment.clone_from(&other.extras.environment),
            _ => {}
        }
        self.set_name(fact, other.name(fact).cloned());
    }

    /// Makes one fact or attribute what it is in `other`.
    pub(crate) fn copy(&mut self, subject: &Subject, other: &Self) {
        match subject {
            Subject::Fact(fact) => self.copy_fact(*fact, other),
            Subject::Attribute(name) => self.set_attribute(name, other.extras.attributes.get(name).cloned()),
        }
    }

    /// One fact in words, if the request states it. Attributes are read one by one instead.
    pub fn shown(&self, fact: Fact) -> Option<String> {
        match fact {
            Fact::Id => self.id.as_ref().map(ToString::to_string),
            Fact::TraceId => self.trace_id.as_ref().map(ToString::to_string),
            Fact::Time => self.time.map(|time| time.to_string()),
            Fact::Trust => self.trust.map(|level| level.to_string()),
            Fact::Classification => self.classification.map(|level| level.to_string()),
            Fact::Tokens => self.tokens.map(|tokens| tokens.to_string()),
            Fact::Seconds => self.seconds.map(|seconds| seconds.to_string()),
            Fact::Approval => self.extras.approval.as_ref().map(ToString::to_string),
            _ => self.name(fact).map(|name| name.as_str().into()),
        }
    }
}

impl std::fmt::Display for Approval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.status)?;
        self.effect.iter().try_for_each(|effect| write!(f, " for {effect}"))?;
        self.environment_id.iter().try_for_each(|environment| write!(f, " in {environment}"))?;
        let lead = |at| if at == 0 && self.effect.is_none() { " for" } else { " and" };
        self.rules.iter().enumerate().try_for_each(|(at, rule)| write!(f, "{} the rule {rule}", lead(at)))
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct InPlace<'a, P> {
            id: &'a Name,
            #[serde(flatten)]
            profile: &'a P,
        }
        fn put<M: SerializeMap>(map: &mut M, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
            value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
        }

        let mut map = serializer.serialize_map(None)?;
        let Extras { approval, attributes, target, environment } = &self.extras;
        for &fact in Fact::ALL {
            let (map, key, id) = (&mut map, fact.text(), self.name(fact));
            match (fact, target, environment) {
                (Fact::Id, ..) => put(map, key, self.id.as_deref()),
                (Fact::TraceId, ..) => put(map, key, self.trace_id.as_deref()),
                (Fact::Time, ..) => put(map, key, self.time),
                (Fact::Trust, ..) => put(map, key, self.trust),
                (Fact::Classification, ..) => put(map, key, self.classification),
                (Fact::Tokens, ..) => put(map, key, self.tokens),
                (Fact::Seconds, ..) => put(map, key, self.seconds.and_then(Number::from_f64)),
                (Fact::Approval, ..) => put(map, key, approval.as_ref()),
                (Fact::Attributes, ..) => put(map, key, (!attributes.is_empty()).then_some(attributes)),
                // A profile under `target` needs an id, so one without a target goes in the keys beside it.
                (Fact::Target, Some(profile), _) if id.is_none() => {
                    let budget = TargetLimits { capabilities: None, min_schema_version: None, ..**profile };
                    put(map, "targetCapabilities", profile.capabilities.as_ref())?;
                    put(map, "targetMinSchemaVersion", profile.min_schema_version.as_ref())?;
                    put(map, "targetResourceLimits", budget.has_budget().then_some(budget))
                }
                (Fact::Target, Some(profile), _) => put(map, key, id.map(|id| InPlace { id, profile })),
                (Fact::Environment, _, Some(profile)) => put(map, key, id.map(|id| InPlace { id, profile })),
                _ => put(map, key, id),
            }?;
        }
        map.end()
    }
}
