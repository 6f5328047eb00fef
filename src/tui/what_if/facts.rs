//! A request as lines of text to edit, and back.

use crate::advice::Vocabulary;
use crate::engine::{ApprovalStatus, Attribute, Fact, Policy, Request, Subject, Word};
use crate::files::edit::{Step, Tree};
use crate::files::read::request::{self, ApprovalKey, Unknown};
use crate::files::syntax::Data;
use crate::files::{Format, emit};

#[derive(Clone)]
pub struct Entry {
    pub label: String,
    pub text: String,
    path: Vec<Step>,
    subject: Option<Subject>,
}

/// Text as it must be typed to read back the same.
fn typed(node: &Tree, is_attribute: bool) -> String {
    let is_plain = |text: &str| {
        let changes_type = is_attribute && !matches!(Tree::bare(text).attribute(), Ok(Attribute::Text(_)));
        !changes_type
            && text.trim() == text
            && !text.starts_with(['{', '[', '"', '\''])
            && crate::text::escape(text) == text
    };
    match &node.data {
        Data::Quoted(text) if is_plain(text) => text.to_string(),
        Data::Quoted(text) => emit::quoted(text),
        _ => emit::flow(node, Format::Yaml),
    }
}

/// A line for every fact, and for every attribute that the request, the policy or the rows have.
pub fn entries(request: &Request, vocabulary: &Vocabulary) -> Vec<Entry> {
    let tree = emit::to_node(request);
    let entry = |label: String, path: Vec<Step>, subject: Option<Subject>| {
        let text = tree.at(&path).map_or_default(|node| typed(node, matches!(subject, Some(Subject::Attribute(_)))));
        Entry { label, text, path, subject }
    };
    let fact = |fact: Fact| entry(fact.to_string(), vec![Step::key(fact)], Some(Subject::Fact(fact)));
    let approval = |key: ApprovalKey, label: &str, like| {
        entry(label.into(), vec![Step::key(Fact::Approval), Step::key(key)], Some(Subject::Fact(like)))
    };

    let mut entries: Vec<_> =
        Fact::ALL.iter().filter(|fact| (Fact::Caller..Fact::Approval).contains(fact)).copied().map(fact).collect();
    entries.extend([
        approval(ApprovalKey::Status, "approval", Fact::Approval),
        approval(ApprovalKey::Effect, " for effect", Fact::Effect),
        approval(ApprovalKey::EnvironmentId, " in environment", Fact::Environment),
        approval(ApprovalKey::Rules, " for rules", Fact::Attributes),
    ]);
    let own = request.extras.attributes.iter().map(|(name, _)| Subject::Attribute(name.clone()));
    let known = vocabulary.subjects().filter(|subject| subject.value(&request.facts()).is_none());
    for subject in own.chain(known) {
        if let Subject::Attribute(name) = &subject {
            entries.push(entry(
                format!(".{name}"),
                vec![Step::key(Fact::Attributes), Step::Named(name.as_str().into())],
                Some(subject.clone()),
            ));
        }
    }
    entries.push(Entry { label: "more attributes".into(), text: String::new(), path: Vec::new(), subject: None });
    let beside = tree.entries().unwrap_or_default().iter().filter(|found| Fact::parse(&found.key).is_none());
    entries.extend(beside.map(|found| entry(found.key.to_string(), vec![Step::Named(found.key.to_string())], None)));
    entries.extend([Fact::Id, Fact::TraceId, Fact::Time].map(fact));
    entries.push(approval(ApprovalKey::Id, "approval's id", Fact::Id));
    entries
}

pub fn request(entries: &[Entry]) -> Result<Request, String> {
    let is_approval = |entry: &Entry| entry.path.len() == 2 && entry.path[0].to_string() == Fact::Approval.text();
    // An approval with no status is no approval, whatever it was for.
    let has_approval = entries.iter().find(|entry| is_approval(entry)).is_some_and(|status| !status.text.is_empty());
    let mut tree = Tree::empty_map();
    for entry in entries.iter().filter(|entry| !entry.text.is_empty() && (has_approval || !is_approval(entry))) {
        if entry.path.is_empty() {
            for more in Tree::typed(&format!("{{{}}}", entry.text))?.entries().unwrap_or_default() {
                tree = tree
                    .with(&[Step::key(Fact::Attributes), Step::Named(more.key.to_string())], Some(more.value.clone()));
            }
            continue;
        }
        let is_list = entry.subject == Some(Subject::Fact(Fact::Attributes)) && !entry.text.starts_with('[');
        tree = tree.with(
            &entry.path,
            Some(Tree::typed(&if is_list { format!("[{}]", entry.text) } else { entry.text.clone() })?),
        );
    }
    request::read(&tree, Unknown::Refuse).map_err(|mistakes| mistakes.to_string())
}

impl Entry {
    pub fn completions(&self, policy: &Policy, vocabulary: &Vocabulary) -> Vec<String> {
        let show = |subject: &Subject, value: &Attribute| match value {
            Attribute::Number(number) => subject.show(*number),
            _ => typed(&emit::to_node(value), matches!(subject, Subject::Attribute(_))),
        };
        match &self.subject {
            None => Vec::new(),
            Some(Subject::Fact(Fact::Approval)) => ApprovalStatus::texts().map(String::from).collect(),
            Some(Subject::Fact(Fact::Attributes)) => policy.rules.iter().map(|rule| rule.id.as_str().into()).collect(),
            Some(subject) => vocabulary.sorted_with(subject, None).iter().map(|value| show(subject, value)).collect(),
        }
    }

    pub fn is_about(&self, subject: &Subject) -> bool {
        self.subject.as_ref() == Some(subject)
    }

    /// What the line is for.
    pub fn about(&self) -> &'static str {
        match (&self.subject, &self.path[..]) {
            (_, []) => "As in  amount: 500, urgent: true",
            (Some(Subject::Fact(fact)), [_]) => fact.about(),
            _ => "",
        }
    }
}
