//! Small worlds: templates for random policies, and every request that such a policy can tell apart.

use fastrand::Rng;

use crate::engine::Request;
use crate::files::Source;

pub struct World {
    /// In a template, `<a|b|>` is one of its alternatives, and `$` a condition.
    policy: &'static str,
    /// Templates for tests, each of another fact.
    tests: &'static [&'static str],
    pub requests: Vec<Request>,
}

const RULES: &str = "
rules:
  - {id: r, when: $, <unless: $,|> then: <block|require_approval>, mode: <Enforce|Enforce|DryRun|Disabled>}
  - {id: s, <when|unless>: $, then: <block|require_approval>, mode: <Enforce|DryRun>}";

impl World {
    pub fn all() -> [Self; 6] {
        [
            Self::patterns(),
            Self::callers(),
            Self::targets(),
            Self::attributes(),
            Self::environments(),
            Self::approvals(),
        ]
    }

    /// Both gates, and rules that read what is assumed. It has only some of the requests that it can tell apart.
    pub fn mixed() -> Self {
        Self::new(
            "trustAdmission: {mode: <Enforce|DryRun>, <when: $,|||> allowedTrustLevels: [<Trusted|Verified|>], allowedRiskLevels: [<low|high|>]}
agents: {a: {<trustLevel: <Trusted|Unverified>|>}, t: {<maxTokensPerRequest: <1|2>|>}}
environmentAdmission: {mode: <Enforce|DryRun>, <when: $,|||> approvalRequiredEffects: [<w|r|>],
  requiredBoundaryByEffect: {r: {filesystem: <ro|rw>, network: off}, w: {filesystem: <ro|rw>, network: off}}}
environments: {p: {allowedEffects: <r|'*'>, targetScopes: s, filesystem: ro, network: off, credentialScopes: <c|d>},
  q: {allowedEffects: <w|'*'>, targetScopes: s, filesystem: rw, network: off, credentialScopes: c}}
assume: {<trust: Verified,|> <risk: <low|high>,|> <credentialScope: <c|d>|>}",
            &["trust: <Trusted|Verified>", "risk: <low|high>", "credentialScope: <c|d>", "caller: <a|b>"],
            &[
                "targetScope: s, target: t",
                "|caller: a",
                "|trust: Trusted",
                "|risk: low",
                "tokens: 1|tokens: 2",
                "environment: p|environment: q",
                "effect: r|effect: w",
                "|credentialScope: c",
            ],
        )
    }

    fn patterns() -> Self {
        let mut names = vec![String::new()];
        for at in 0..63 {
            names.extend(["a", "b"].map(|letter| format!("{}{letter}", names[at])));
        }
        let callers: Vec<_> = names.iter().flat_map(|name| [name.clone(), name.replacen("ba", "b-a", 1)]).collect();
        let callers: Vec<_> = callers.iter().map(|name| format!("caller: '{name}'")).collect();
        Self::new(
            "trustAdmission: {mode: Enforce, <allowedPeers: ['<*|><a|ab|aba><*|>', '<*|><b|ba|bb><*|>'],|> <allowedIntents: '<STRASSE|straße*|*SS*>'|>}
agents: {'<a*|*a|*a*>': {mayRequest: <Straße|'*e'|[]>}, '<ab*|*ab|*ab*|ab>': {<mayRequest: s*|>}, '<*|**|*b|b*|aa>': {<mayRequest: x|>}}",
            &["caller: {<is|not>: ['<*|><a|b|ab|aa|bab><*|>'<, '*ba*'|, '*'||>]}", "intent: {<is|not>: '<Strasse|*ß|S*|x>'}"],
            &[&callers.join("|"), "|intent: strasse|intent: STRAßE|intent: Straßen|intent: ss|intent: se|intent: e|intent: X|intent: y"],
        )
    }

    fn callers() -> Self {
        Self::new(
            "trustAdmission: {mode: <Enforce|Enforce|DryRun|Disabled>, <when: $,||> allowedTrustLevels: [<Trusted|Verified|ProvisionallyTrusted|>],
  allowedClassifications: [<Public|Confidential|>], allowedRiskLevels: [<low|'l*'|LOW, high|>]}
agents: {a: {<trustLevel: <Trusted|Unverified|Verified>|>}, '<a*|*>': {<trustLevel: <Trusted|ProvisionallyTrusted>|>}}
assume: {<trust: <Trusted|Verified>,|> <classification: <Public|Restricted>,|> <risk: <Low|high|lax>|>}",
            &[
                "trust: {<is|not|atLeast|below|above>: <Trusted|Unverified|Verified>}",
                "classification: {<present: <true|false>|<is|atMost|above>: <Internal|Public>>}",
                "risk: {<present: <true|false>|<is|not>: <low|HIGH|l*>>}",
                "caller: <a|a*|{present: true}>",
            ],
            &[
                "|caller: a|caller: ab|caller: b",
                "|trust: Unverified|trust: ProvisionallyTrusted|trust: Trusted|trust: Verified",
                "|classification: Public|classification: Internal|classification: Confidential|classification: Restricted",
                "|risk: LOW|risk: high|risk: lax|risk: odd",
            ],
        )
    }

    fn targets() -> Self {
        Self::new(
            "trustAdmission: {mode: <Enforce|Enforce|DryRun>, <when: $,|||> <allowSchemaMismatch: <true|false>,|> <allowBudgetExceeded: <true|false>|>}
agents: {<t|'*'>: {<minSchemaVersion: <1.9|1.10|v2|0|2025-03-26|Beta>,|> <maxTokensPerRequest: <1|2|3>,|> <maxWallClockSecondsPerRequest: <1|1.5>,|> <capabilities: [],|||>}}
assume: {<schemaVersion: <1.9|2|2025-06-18|beta>|>}",
            &["tokens: {<present: <true|false>|<is|not|above|atLeast|below>: <0|1|2|2.5>>}", "seconds: {<above|atMost|is>: <0|1|1.5>}", "target: <t|{present: false}>"],
            &[
                "|target: t|target: u",
                "|schemaVersion: 0.1|schemaVersion: 1.9|schemaVersion: 1.10|schemaVersion: 3|schemaVersion: 2025-04-01|schemaVersion: a|schemaVersion: beta",
                "|tokens: 0|tokens: 1|tokens: 2|tokens: 3|tokens: 4",
                "|seconds: 0|seconds: 0.5|seconds: 1.25|seconds: 2",
                "|targetCapabilities: []|targetMinSchemaVersion: 1.10|targetMinSchemaVersion: b|targetResourceLimits: {maxTokensPerRequest: 2}|targetResourceLimits: {maxWallClockSecondsPerRequest: 0.25}",
            ],
        )
    }

    fn attributes() -> Self {
        let values = |name: &str| {
            ["null", "true", "false", "-1", "1", "1.5", "2", "3", "a", "ab", "ba", "'1'"]
                .map(|value| format!("{name}: {value}"))
        };
        let [n, t, f] = ["n", "t", "f"].map(values);
        let pairs = n.iter().flat_map(|n| t.iter().map(move |t| format!("{n}, {t}")));
        let all: Vec<_> =
            pairs.flat_map(|pair| f[..4].iter().map(move |f| format!("attributes: {{{pair}, {f}}}"))).collect();
        Self::new(
            "",
            &[
                "attributes.n: {<is|not|above|atLeast|atMost|below>: <1|2><, present: true||>}",
                "attributes.t: {<present: <true|false>|<is|not>: <a|a*|'*a'|'1'><, present: true|>>}",
                "attributes.f: {<is|not>: <true|false|[true, false]><, present: <true|false>|>}",
            ],
            &[&all.join("|"), "|approval: {status: active, rules: r}|approval: {status: active, rules: [r, s]}"],
        )
    }

    fn environments() -> Self {
        Self::new(
            "environmentAdmission: {mode: <Enforce|Enforce|DryRun>, <when: $,||> approvalRequiredEffects: [<w|w, r|x, r||>],
  requiredBoundaryByEffect: {r: {filesystem: <ro|[ro, rw]|r*>, network: <'*'|off>}, <w: {filesystem: <rw|'*w'>, network: '*'}|>}}
environments: {<p: {allowedEffects: <r|[r, w]|'*'>, targetScopes: <s|'*'>, <filesystem: <ro|rw>,|filesystem: rw,> network: <off|on>, credentialScopes: <c|[c, d]>},|>
  <q: {allowedEffects: <w|[x, w]|[r*, r]>, targetScopes: [s, t], filesystem: <ro|rw>, network: off, credentialScopes: d}||>}
assume: {<credentialScope: <c|d>|>}",
            &["environment: <p|{not: p}|{present: true}>", "effect: <r|w|{present: true}>", "credentialScope: {<is|not>: <c|d>}"],
            &[
                "|environment: p|environment: q|environment: {id: p}\
                 |environment: {id: p, allowedEffects: '*', targetScopes: s, filesystem: ro, network: off, credentialScopes: c}\
                 |environment: {id: p, allowedEffects: '*', targetScopes: s, filesystem: rw, network: on, credentialScopes: d}\
                 |environment: {id: p, allowedEffects: '*', targetScopes: t, filesystem: rx, network: off, credentialScopes: '*'}\
                 |environment: {id: q, allowedEffects: w, targetScopes: '*', filesystem: xw, network: off, credentialScopes: '*'}\
                 |environment: {id: q, allowedEffects: r, targetScopes: '*', filesystem: rw, network: off, credentialScopes: d}",
                "|effect: r|effect: w|effect: x",
                "|targetScope: s|targetScope: t",
                "|credentialScope: c|credentialScope: d|credentialScope: e",
                "|approval: {status: active, environmentId: p, effect: w, rules: s}",
            ],
        )
    }

    fn approvals() -> Self {
        let parts = [
            "status: active|status: expired|status: rejected",
            "|environmentId: p|environmentId: q",
            "|effect: r|effect: w",
            "|rules: r|rules: s|rules: [r, s]",
        ];
        let approvals: String =
            combinations(&parts).iter().map(|approval| format!("|approval: {{{approval}}}")).collect();
        Self::new(
            "<environmentAdmission: {<when: $,|> approvalRequiredEffects: [<w|r|'*'|>], requiredBoundaryByEffect: {r: &b {filesystem: f, network: n}, w: *b}}|>
environments: {p: {allowedEffects: '*', targetScopes: s, filesystem: f, network: n, credentialScopes: c}}",
            &["approval: <true|false|{not: true}>", "environment: <p|{present: <true|false>}>", "effect: <w|{present: <true|false>}>"],
            &["targetScope: s, credentialScope: c", "|environment: p|environment: q", "|effect: r|effect: w", &approvals],
        )
    }

    fn new(policy: &'static str, tests: &'static [&'static str], facts: &[&str]) -> Self {
        let read = |facts: &String| Source::new("request.yaml", format!("{{id: r, {facts}}}")).request().unwrap();
        Self { policy, tests, requests: combinations(facts).iter().map(read).collect() }
    }

    /// Two policies that make most of their choices alike, since those are the hardest to tell apart.
    pub fn similar_policies(&self, random: &mut Rng) -> [String; 2] {
        self.policies_apart(6, random)
    }

    /// Two policies that make one choice in so many apart.
    pub fn policies_apart(&self, rarity: u8, random: &mut Rng) -> [String; 2] {
        let (template, seed) = (format!("{}{RULES}", self.policy), random.u64(..));
        [0, rarity].map(|rarity| {
            let mut top = Rng::with_seed(seed);
            self.expand(&template, &mut || {
                Rng::with_seed(top.u64(..) ^ u64::from(rarity > 0 && random.u8(..rarity) == 0))
            })
        })
    }

    pub fn condition(&self, random: &mut Rng) -> String {
        let clause = |random: &mut Rng| {
            let count = random.usize(1..=2);
            format!("{{{}}}", random.choose_multiple(self.tests.iter().copied(), count).join(", "))
        };
        let template =
            if random.u8(..3) == 0 { format!("[{}, {}]", clause(random), clause(random)) } else { clause(random) };
        self.expand(&template, &mut || random.fork())
    }

    /// `next` gives the randomness for each outermost choice.
    fn expand(&self, template: &str, next: &mut dyn FnMut() -> Rng) -> String {
        let (mut text, mut depth, mut options) = (String::new(), 0, vec![String::new()]);
        for c in template.chars() {
            match (c, depth) {
                ('$', 0) => text += &self.condition(&mut next()),
                ('<', 0) => options = vec![String::new()],
                ('|', 1) => options.push(String::new()),
                ('>', 1) => {
                    let mut random = next();
                    text += &self.expand(&options[random.usize(..options.len())], &mut || random.fork());
                }
                (_, 0) => text.push(c),
                _ => options.last_mut().unwrap().push(c),
            }
            depth += i32::from(c == '<') - i32::from(c == '>');
        }
        text
    }
}

/// Every way to take one of the `|`-separated alternatives from each part.
fn combinations(parts: &[&str]) -> Vec<String> {
    parts.iter().fold(vec![String::new()], |all, part| {
        let join = |start: &String, end: &str| if end.is_empty() { start.clone() } else { format!("{start}{end}, ") };
        all.iter().flat_map(|start| part.split('|').map(move |end| join(start, end))).collect()
    })
}
