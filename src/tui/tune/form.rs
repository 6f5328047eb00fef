//! The policy as a list of lines to edit, built from the draft's tree.

use hashbrown::{HashMap, HashSet};

use crate::advice::Vocabulary;
use crate::engine::{
    Action, AgentKey, Classification, EnvironmentGateKey, EnvironmentKey, Fact, Mode, Policy, PolicyKey, RuleKey, Side,
    Subject, Trust, TrustKey, Word, same_word,
};
use crate::files::edit::settings::names;
use crate::files::edit::{Step, Tree};
use crate::files::read::policy::{AssumeKey, LintKey};
use crate::files::{Format, emit};
use crate::text::grouped;

#[derive(Clone)]
pub struct Setting {
    /// The same for as long as the line is about the same thing.
    pub id: String,
    pub path: Vec<Step>,
    pub depth: usize,
    pub label: String,
    pub value: String,
    pub about: &'static str,
    pub kind: Kind,
    pub is_written: bool,
    pub is_edited: bool,
}

#[derive(Clone)]
pub enum Kind {
    Group {
        is_open: bool,
    },
    /// A gate that the policy does not have.
    NoGate,
    /// One of some words. The first may be none at all.
    Choice {
        words: Vec<Option<&'static str>>,
        at: usize,
    },
    /// A floor or a ceiling, from the loosest level to the strictest. `None` is off.
    Edge {
        levels: Vec<&'static str>,
        at: Option<usize>,
    },
    /// A name in the list at `path`. `is_last` if taking it out switches the check off.
    Entry {
        is_listed: bool,
        is_last: bool,
    },
    Number,
    Text(Suggest),
    Condition,
    Add(Addition, Suggest),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Addition {
    Name,
    Profile,
    Boundary,
    Rule,
}

/// Where the values to offer come from.
#[derive(Clone, Copy)]
pub enum Suggest {
    Nothing,
    Fact(Fact),
    Agents,
    State(Side),
}

impl Suggest {
    pub fn values(self, policy: &Policy, vocabulary: &Vocabulary) -> Vec<String> {
        let of = |fact| vocabulary.get(&Subject::Fact(fact)).iter().map(ToString::to_string);
        let mut values: Vec<_> = match self {
            Self::Nothing => Vec::new(),
            Self::Fact(fact) => of(fact).collect(),
            Self::Agents => of(Fact::Caller).chain(of(Fact::Target)).collect(),
            Self::State(side) => Vocabulary::states(policy, side).map(|state| state.as_str().into()).collect(),
        };
        values.sort();
        values.dedup();
        values
    }
}

pub fn id(path: &[Step]) -> String {
    path.iter().map(|step| format!("{step}\n")).collect()
}

/// A place in the draft, and the same place in the file on disk.
#[derive(Clone)]
struct Place<'a> {
    path: Vec<Step>,
    label: String,
    about: &'static str,
    now: Option<&'a Tree>,
    saved: Option<&'a Tree>,
}

impl<'a> Place<'a> {
    fn key<K: Word>(&self, key: K) -> Self {
        let below = |node: Option<&'a Tree>| node?.at(&[Step::key(key)]);
        Self { about: key.about(), ..self.child(Step::key(key), key.text(), below(self.now), below(self.saved)) }
    }

    fn child(&self, step: Step, label: &str, now: Option<&'a Tree>, saved: Option<&'a Tree>) -> Self {
        Self {
            path: self.path.iter().cloned().chain([step]).collect(),
            label: label.into(),
            about: self.about,
            now,
            saved,
        }
    }

    fn text(&self) -> Option<&'a str> {
        self.now?.text().ok()
    }
}

pub struct Form<'a> {
    pub policy: &'a Policy,
    pub vocabulary: &'a Vocabulary,
    pub is_open: &'a dyn Fn(&str) -> bool,
    pub lines: Vec<Setting>,
}

impl Form<'_> {
    /// A Hercules configuration holds `only_trust`.
    pub fn build(mut self, draft: &Tree, saved: &Tree, only_trust: bool) -> Vec<Setting> {
        let root = Place { path: Vec::new(), label: String::new(), about: "", now: Some(draft), saved: Some(saved) };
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

    fn push(&mut self, place: &Place, value: String, kind: Kind) -> &mut Setting {
        let is_edited = place
            .now
            .zip(place.saved)
            .map_or(place.now.is_some() != place.saved.is_some(), |(now, saved)| !now.same(saved));
        let (path, label, about, is_written) =
            (place.path.clone(), place.label.clone(), place.about, place.now.is_some());
        self.lines.push_mut(Setting {
            id: id(&path),
            depth: path.len() - 1,
            path,
            label,
            value,
            about,
            kind,
            is_written,
            is_edited,
        })
    }

    /// A line inside a list or table that has no place of its own in the tree.
    fn push_inside(&mut self, place: &Place, label: &str, kind: Kind) -> &mut Setting {
        let parent_depth =
            self.lines.iter().rev().find(|line| line.id == id(&place.path)).map_or(0, |parent| parent.depth);
        let line =
            self.push(&Place { label: label.into(), now: None, saved: None, ..place.clone() }, String::new(), kind);
        (line.depth, line.id) = (parent_depth + 1, format!("{}\t{label}", line.id));
        line
    }

    /// Returns whether it is open.
    fn group(&mut self, place: &Place, summary: String) -> bool {
        let is_open = (self.is_open)(&id(&place.path));
        self.push(place, summary, Kind::Group { is_open });
        is_open
    }

    fn gate(&mut self, place: &Place, settings: fn(&mut Self, &Place)) {
        if place.now.is_none() {
            self.push(place, "none".into(), Kind::NoGate);
        } else if self.group(place, String::new()) {
            settings(self, place);
        }
    }

    fn text(&mut self, place: &Place, kind: Kind) {
        let value = place.now.map(|node| node.text().map_or_else(|_| emit::flow(node, Format::Yaml), String::from));
        self.push(place, value.unwrap_or_default(), kind);
    }

    /// With no `default`, leaving it out is a choice of its own.
    fn choice(&mut self, place: &Place, words: impl Iterator<Item = &'static str>, default: Option<&str>) {
        let words: Vec<_> = default.is_none().then_some(None).into_iter().chain(words.map(Some)).collect();
        let chosen =
            |word: &Option<&str>| word.zip(place.text().or(default)).is_some_and(|(word, text)| same_word(word, text));
        let at = words.iter().position(chosen).unwrap_or(0);
        self.push(place, words[at].unwrap_or("none").into(), Kind::Choice { words, at });
    }

    fn switch(&mut self, place: &Place, default: bool) {
        self.choice(place, ["false", "true"].into_iter(), Some(&default.to_string()));
    }

    fn edge(&mut self, place: &Place, levels: Vec<&'static str>, sign: &str) {
        let at = levels.iter().position(|level| names(place.now).any(|name| same_word(name, level)));
        self.push(place, at.map_or("off".into(), |at| format!("{sign} {}", levels[at])), Kind::Edge { levels, at });
    }

    /// `empty` says what an empty list means, and `absent` what a missing one does.
    fn list(&mut self, place: &Place, suggest: Suggest, [empty, absent]: [&str; 2]) {
        let count = names(place.now).count();
        let summary = match count {
            0 => if place.now.is_some() { empty } else { absent }.into(),
            1 => names(place.now).collect(),
            _ => grouped(count),
        };
        if !self.group(place, summary) {
            return;
        }
        let [now, saved] = [place.now, place.saved].map(|list| names(list).collect::<HashSet<_>>());
        let offered = suggest.values(self.policy, self.vocabulary);
        let mut all: Vec<_> = now
            .iter()
            .copied()
            .chain(offered.iter().map(String::as_str))
            .filter(|name| !saved.contains(name))
            .collect();
        all.sort_unstable();
        all.dedup();
        let depth = self.push_inside(place, "add a name…", Kind::Add(Addition::Name, suggest)).depth;
        let (add, mut shown) = (self.lines.pop(), HashSet::new());
        for name in names(place.saved).chain(all).filter(|name| shown.insert(*name)) {
            let is_listed = now.contains(name);
            let kind = Kind::Entry { is_listed, is_last: is_listed && now.len() == 1 && empty == OFF[0] };
            let line =
                self.push(&Place { label: name.into(), now: None, saved: None, ..place.clone() }, String::new(), kind);
            (line.depth, line.id, line.is_edited) =
                (depth, format!("{}\n{name}", line.id), is_listed != saved.contains(name));
        }
        self.lines.extend(add);
    }

    fn table(&mut self, place: &Place, (addition, suggest): (Addition, Suggest), settings: fn(&mut Self, &Place)) {
        let entries = place.now.and_then(|table| table.entries().ok()).unwrap_or_default();
        if !self.group(place, grouped(entries.len())) {
            return;
        }
        let saved = place.saved.map(Tree::by_key).unwrap_or_default();
        for entry in entries {
            let profile = place.child(
                Step::Named(entry.key.to_string()),
                &entry.key,
                Some(&entry.value),
                saved.get(&*entry.key).map(|old| &old.value),
            );
            if self.group(&profile, String::new()) {
                settings(self, &profile);
            }
        }
        self.push_inside(place, "add one…", Kind::Add(addition, suggest));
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
        if !self.group(place, grouped(with_ids(place.now).count())) {
            return;
        }
        let saved: HashMap<_, _> = with_ids(place.saved).collect();
        for (at, (name, rule)) in with_ids(place.now).enumerate() {
            let rule = place.child(Step::Index(at), name, Some(rule), saved.get(name).copied());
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
        if self.group(place, grouped(place.now.and_then(|map| map.entries().ok()).map_or(0, <[_]>::len))) {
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

const OFF: [&str; 2] = ["off", "off"];
const NONE: [&str; 2] = ["none", "none"];

/// Loosest first, like every other stepper.
fn modes() -> impl Iterator<Item = &'static str> {
    Mode::ALL.iter().rev().map(|mode| mode.text())
}
