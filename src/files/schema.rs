//! JSON Schemas for editors, built from the same key tables that the readers use.
//!
//! They describe the spelling that gatelab writes. The readers accept others too.

use serde_json::{Map, Value, json};

use super::read::condition::TestKey;
use super::read::expectation::{ExpectKey, statuses};
use super::read::invariant::{Admitted, InvariantKey};
use super::read::lint::LintId;
use super::read::policy::{AssumeKey, LintKey};
use super::read::request::{ApprovalKey, ModelKey, TaskKey};
use super::read::scenario::{ScenarioKey, SuiteKey};
use crate::engine::{
    Action, AgentKey, ApprovalStatus, Classification, Code, EnvironmentGateKey, EnvironmentKey, Fact, Mode, PolicyKey,
    RuleKey, Side, Stage, Trust, TrustKey, Word,
};

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

pub fn policy() -> Value {
    let mut trust = object(|key| match key {
        TrustKey::Enabled | TrustKey::AllowSchemaMismatch | TrustKey::AllowBudgetExceeded => typed("boolean"),
        TrustKey::Mode => word::<Mode>(),
        TrustKey::When => condition(),
        TrustKey::Peers | TrustKey::Intents | TrustKey::RiskLevels => names(),
        TrustKey::TrustLevels => one_or_more(word::<Trust>()),
        TrustKey::Classifications => one_or_more(word::<Classification>()),
    });
    trust["properties"]["mode"] = trust["properties"][TrustKey::Mode.text()].clone();
    let environment_gate = object(|key| match key {
        EnvironmentGateKey::Mode => word::<Mode>(),
        EnvironmentGateKey::When => condition(),
        EnvironmentGateKey::Boundaries => map_of(requiring(object(|_: Side| names()), &["filesystem", "network"])),
        EnvironmentGateKey::ApprovalEffects => names(),
    });
    let rule = object(|key| match key {
        RuleKey::Id => name(),
        RuleKey::Reason => typed("string"),
        RuleKey::When | RuleKey::Unless => condition(),
        RuleKey::Then => word::<Action>(),
        RuleKey::Mode => word::<Mode>(),
        RuleKey::Lint => lint(),
    });
    let assume = object(|key| match key {
        AssumeKey::Trust => word::<Trust>(),
        AssumeKey::Classification => word::<Classification>(),
        AssumeKey::SchemaVersion | AssumeKey::Risk | AssumeKey::CredentialScope => name(),
    });
    let root = object(|key| match key {
        PolicyKey::Name | PolicyKey::Description | PolicyKey::Schema => typed("string"),
        PolicyKey::TrustAdmission => trust.clone(),
        PolicyKey::Agents => map_of(agent()),
        PolicyKey::EnvironmentAdmission => environment_gate.clone(),
        PolicyKey::Environments => map_of(environment()),
        PolicyKey::Rules => list_of(requiring(rule.clone(), &["id", "then"])),
        PolicyKey::Assume => assume.clone(),
        PolicyKey::Lint => lint(),
    });
    with(root, json!({"$schema": DRAFT, "title": "gatelab policy", "definitions": {"condition": conditions()}}))
}

pub fn scenarios() -> Value {
    let request = || json!({"$ref": "#/definitions/request"});
    let expect = object(|key| match key {
        ExpectKey::Status => json!({"enum": statuses().collect::<Vec<_>>()}),
        ExpectKey::Admitted => typed("boolean"),
        ExpectKey::Code => json!({"type": "string", "examples": Code::built_in().collect::<Vec<_>>()}),
        ExpectKey::Stage => nullable(word::<Stage>()),
        ExpectKey::Boundary => word::<Side>(),
    });
    let shorthand =
        json!({"type": "string", "minLength": 1, "examples": statuses().chain(Code::built_in()).collect::<Vec<_>>()});
    let mut matrix = requests(|value| one_or_more(nullable(value)));
    matrix["properties"]["mode"] = one_or_more(word::<Mode>());
    matrix["patternProperties"] = json!({"^attributes\\..": one_or_more(nullable(name()))});
    let scenario = object(|key| match key {
        ScenarioKey::Name => name(),
        ScenarioKey::Note | ScenarioKey::DoesNotProve => typed("string"),
        ScenarioKey::Request => request(),
        ScenarioKey::Expect => json!({"anyOf": [shorthand, expect]}),
        ScenarioKey::Mode => word::<Mode>(),
        ScenarioKey::Matrix => matrix.clone(),
        ScenarioKey::Tags => names(),
    });
    let invariant = object(|key| match key {
        InvariantKey::Name => name(),
        InvariantKey::Note => typed("string"),
        InvariantKey::When | InvariantKey::Unless => condition(),
        InvariantKey::Admitted => word::<Admitted>(),
        InvariantKey::Mode => word::<Mode>(),
    });
    let list = json!({"$ref": "#/definitions/scenarios"});
    let suite = object(|key| match key {
        SuiteKey::Title | SuiteKey::Description | SuiteKey::Schema => typed("string"),
        SuiteKey::Mode => word::<Mode>(),
        SuiteKey::Defaults => request(),
        SuiteKey::Scenarios => list.clone(),
        SuiteKey::Invariants => list_of(requiring(invariant.clone(), &["name", "admitted"])),
    });
    let definitions = json!({
        "request": requests(nullable),
        "scenarios": list_of(requiring(scenario, &["name"])),
        "condition": conditions(),
    });
    json!({"$schema": DRAFT, "title": "gatelab scenarios", "anyOf": [suite, list], "definitions": definitions})
}

fn agent() -> Value {
    object(|key| match key {
        AgentKey::TrustLevel => word::<Trust>(),
        AgentKey::MayRequest | AgentKey::Capabilities => names(),
        AgentKey::TokenSha256 => json!({"type": "string", "pattern": "^[0-9a-fA-F]{64}$"}),
        AgentKey::MinSchemaVersion => name(),
        AgentKey::MaxTokens => count(),
        AgentKey::MaxSeconds => json!({"type": "number", "minimum": 0}),
        AgentKey::Lint => lint(),
    })
}

fn environment() -> Value {
    object(|key| match key {
        EnvironmentKey::Version => count(),
        EnvironmentKey::AllowedEffects | EnvironmentKey::TargetScopes | EnvironmentKey::CredentialScopes => names(),
        EnvironmentKey::Filesystem | EnvironmentKey::Network => name(),
        EnvironmentKey::Lint => lint(),
    })
}

fn condition() -> Value {
    json!({"$ref": "#/definitions/condition"})
}

fn conditions() -> Value {
    let test = |value: Value| {
        let tests = object(|key| match key {
            TestKey::Is | TestKey::Not => one_or_more(value.clone()),
            TestKey::Present => typed("boolean"),
            _ => value.clone(),
        });
        json!({"anyOf": [one_or_more(value), tests]})
    };
    let mut clause = object(|fact| match fact {
        Fact::Approval => test(typed("boolean")),
        _ if fact.is_testable() => test(plain_fact(fact)),
        _ => Value::Null,
    });
    clause["patternProperties"] = json!({"^attributes\\..": test(name())});
    one_or_more(with(clause, json!({"minProperties": 1})))
}

fn plain_fact(fact: Fact) -> Value {
    match fact {
        Fact::Trust => word::<Trust>(),
        Fact::Classification => word::<Classification>(),
        Fact::Tokens => count(),
        Fact::Seconds => typed("number"),
        _ => name(),
    }
}

/// A request, with `wrap` around each key's value.
fn requests(wrap: impl Fn(Value) -> Value) -> Value {
    let in_place = |mut profile: Value| {
        profile["properties"]["id"] = name();
        json!({"anyOf": [name(), requiring(profile, &["id"])]})
    };
    let approval = object(|key| match key {
        ApprovalKey::Status => word::<ApprovalStatus>(),
        ApprovalKey::Rules => names(),
        _ => nullable(name()),
    });
    let facts = object(|fact| {
        wrap(match fact {
            Fact::Target => in_place(agent()),
            Fact::Environment => in_place(environment()),
            Fact::Approval => requiring(approval.clone(), &["status"]),
            Fact::Attributes => map_of(nullable(name())),
            _ => plain_fact(fact),
        })
    });
    let others = object(|key| {
        wrap(match key {
            ModelKey::Task => object(|_: TaskKey| nullable(name())),
            ModelKey::Envelope | ModelKey::CallerIdentity | ModelKey::Identity | ModelKey::TargetResourceLimits => {
                typed("object")
            }
            ModelKey::CallerTrustLevel => word::<Trust>(),
            ModelKey::DataClassification => word::<Classification>(),
            ModelKey::TargetCapabilities => one_or_more(json!({"anyOf": [name(), typed("object")]})),
            _ => name(),
        })
    });
    let properties = with(facts["properties"].clone(), others["properties"].clone());
    with(facts, json!({"properties": properties}))
}

/// A map with the keys of `K`, less those whose schema is null.
fn object<K: Word>(schema: impl Fn(K) -> Value) -> Value {
    let described = K::ALL.iter().map(|&key| (key, schema(key))).filter(|(_, schema)| !schema.is_null());
    let properties: Map<_, _> =
        described.map(|(key, schema)| (key.text().into(), with(schema, json!({"description": key.about()})))).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn with(mut schema: Value, more: Value) -> Value {
    if let (Value::Object(schema), Value::Object(more)) = (&mut schema, more) {
        schema.extend(more);
    }
    schema
}

fn requiring(schema: Value, keys: &[&str]) -> Value {
    with(schema, json!({"required": keys}))
}

fn word<W: Word>() -> Value {
    json!({"enum": W::texts().collect::<Vec<_>>()})
}

fn typed(kind: &str) -> Value {
    json!({"type": kind})
}

fn count() -> Value {
    json!({"type": "integer", "minimum": 0})
}

/// An editor sees a bare `1.10` as a number.
fn name() -> Value {
    json!({"type": ["string", "number", "boolean"]})
}

fn names() -> Value {
    one_or_more(name())
}

fn lint() -> Value {
    object(|_: LintKey| one_or_more(word::<LintId>()))
}

fn nullable(schema: Value) -> Value {
    json!({"anyOf": [schema, typed("null")]})
}

fn list_of(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [item, list_of(item.clone())]})
}

fn map_of(value: Value) -> Value {
    json!({"type": "object", "additionalProperties": value})
}
