//! The profiles that a request can bring along.
//!
//! All that matters about such a limit is whether the request meets it, as each policy fills it in. So a few
//! limits stand for all: none, one that fails, and one for each value that a policy assumes.

use super::circuit::{Bit, Choice, Circuit};
use super::domain::Domain;
use crate::engine::{Attribute, Environment, Fact, Name, NameList, Number, Policy, Request, Side, TargetLimits, Word};

/// One of some options. The first asks the least.
pub struct OneOf<T>(Vec<T>, Choice);

impl<T: Clone> OneOf<T> {
    fn new(circuit: &Circuit, options: Vec<T>) -> Self {
        let choice = Choice::new(circuit, options.len());
        Self(options, choice)
    }

    pub fn options(&self) -> impl Iterator<Item = (Bit, &T)> {
        self.0.iter().enumerate().map(|(at, option)| (self.1.is(at), option))
    }

    fn chosen(&self, circuit: &Circuit) -> T {
        self.0[self.1.chosen(circuit)].clone()
    }
}

pub struct InPlace {
    /// The target's capabilities are empty.
    pub serves_nothing: Bit,
    pub minimum: OneOf<Option<Name>>,
    /// The target takes [`InPlace::FEWEST_TOKENS`].
    pub limits_tokens: Bit,
    /// The target takes less time than any class of `seconds` above zero.
    pub limits_seconds: Bit,
    pub shortest: Number,
    /// It counts only if the request names its environment.
    pub environment: Bit,
    /// The environment's effects and target scopes are empty. Else they hold the request's.
    pub no_effects: Bit,
    pub no_scopes: Bit,
    pub credentials: OneOf<NameList>,
    pub sides: [Domain; 2],
}

impl InPlace {
    /// Zero would mean no limit.
    pub const FEWEST_TOKENS: u64 = 1;

    /// Every assumed version, and one of each kind, since two policies leave a kind that neither assumes.
    pub fn minimums(policies: &[&Policy]) -> impl Iterator<Item = Name> {
        let assumed = policies.iter().filter_map(|policy| policy.assume.schema_version.clone());
        assumed.chain(["1.0", "2025-01-01", "draft"].map(Name::new))
    }

    /// Every credential, none, and the narrowest lists that hold an assumed one.
    pub fn credentials(policies: &[&Policy]) -> Vec<NameList> {
        let assumed = policies.iter().filter_map(|policy| policy.assume.credential_scope.as_ref());
        // No entry can spell out a star, so a name with stars is matched by one of the pieces between them.
        let narrowest = assumed.flat_map(|name| {
            let (pieces, last) = (name.as_str().split('*'), name.as_str().matches('*').count());
            let star = |is_open| if is_open { "*" } else { "" };
            pieces.enumerate().map(move |(at, piece)| vec![Name::new(&[star(at > 0), piece, star(at < last)].concat())])
        });
        let lists = [vec![Name::new("*")], Vec::new()].into_iter().chain(narrowest);
        lists.map(|entries| NameList::new(entries, false)).collect()
    }

    pub fn new(circuit: &Circuit, policies: &[&Policy], seconds: &Domain) -> Self {
        let halves = seconds.values().iter().filter_map(|value| match value {
            Some(Attribute::Number(number)) if number.as_f64() > 0.0 => Number::from_f64(number.as_f64() / 2.0),
            _ => None,
        });
        let gates = policies.iter().filter_map(|policy| policy.environment.as_ref());
        let boundaries: Vec<_> = gates.flat_map(|gate| gate.boundaries.iter()).collect();
        let sides = [Side::Filesystem, Side::Network].map(|side| {
            let lists: Vec<_> = boundaries.iter().map(|(.., boundary)| boundary.side(side)).collect();
            Domain::open(circuit, Vec::new(), &lists, None, false, "other")
        });
        Self {
            serves_nothing: circuit.input(),
            minimum: OneOf::new(circuit, [None].into_iter().chain(Self::minimums(policies).map(Some)).collect()),
            limits_tokens: circuit.input(),
            limits_seconds: circuit.input(),
            shortest: halves.min().unwrap_or(1.into()),
            environment: circuit.input(),
            no_effects: circuit.input(),
            no_scopes: circuit.input(),
            credentials: OneOf::new(circuit, Self::credentials(policies)),
            sides,
        }
    }

    /// The requests that bring no profile.
    pub fn none(&self, circuit: &Circuit) -> Bit {
        let brought = [self.serves_nothing, self.limits_tokens, self.limits_seconds, self.environment];
        circuit.all([!circuit.any(brought), self.minimum.1.is(0)])
    }

    /// Adds the profiles of the last answer to the request that holds its other facts.
    pub fn choose(&self, circuit: &Circuit, request: &mut Request) {
        let limits = TargetLimits {
            capabilities: circuit.value(self.serves_nothing).then(NameList::default),
            min_schema_version: self.minimum.chosen(circuit),
            max_tokens: circuit.value(self.limits_tokens).then_some(Self::FEWEST_TOKENS),
            max_seconds: circuit.value(self.limits_seconds).then_some(self.shortest),
        };
        request.extras.target = (limits != TargetLimits::default()).then(|| limits.into());
        if !circuit.value(self.environment) || request.name(Fact::Environment).is_none() {
            return;
        }
        let own = |fact, empty| {
            let entry = |name: &Name| if name.as_str().contains('*') { Name::new("*") } else { name.clone() };
            NameList::new(request.name(fact).filter(|_| !circuit.value(empty)).map(entry).into_iter().collect(), false)
        };
        let side = |side: Side| match self.sides[side.index()].chosen(circuit) {
            Some(Attribute::Text(name)) => Some(name),
            _ => None,
        };
        let profile = Environment {
            version: None,
            allowed_effects: own(Fact::Effect, self.no_effects),
            target_scopes: own(Fact::TargetScope, self.no_scopes),
            filesystem: side(Side::Filesystem),
            network: side(Side::Network),
            credential_scopes: self.credentials.chosen(circuit),
        };
        request.extras.environment = Some(profile.into());
    }
}
