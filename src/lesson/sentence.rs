//! A request in plain words.

use crate::engine::{Fact, Request, Subject};
use crate::files::{Format, emit};
use crate::text::brief;

/// A piece of a sentence, and the fact that it tells, if it tells one.
pub struct Phrase {
    pub text: String,
    pub about: Option<Subject>,
}

struct Writer<'a> {
    request: &'a Request,
    /// The facts that differ from row to row, told as blanks.
    varied: &'a dyn Fn(&Subject) -> bool,
    phrases: Vec<Phrase>,
}

impl Writer<'_> {
    fn say(&mut self, text: &str) {
        self.phrases.push(Phrase { text: text.into(), about: None });
    }

    fn value(&self, fact: Fact) -> Option<String> {
        if (self.varied)(&Subject::Fact(fact)) {
            Some(format!("‹{fact}›"))
        } else {
            self.request.shown(fact).map(|value| brief(&value).into())
        }
    }

    /// Tells a fact in the `{}` of a pattern. Returns whether the request has it.
    fn tell(&mut self, pattern: &str, fact: Fact) -> bool {
        let (Some(text), Some((before, after))) = (self.value(fact), pattern.split_once("{}")) else { return false };
        self.say(before);
        self.phrases.push(Phrase { text, about: Some(Subject::Fact(fact)) });
        self.say(after);
        true
    }

    fn has_any(&self, facts: &[Fact]) -> bool {
        facts.iter().any(|fact| self.value(*fact).is_some())
    }
}

/// `allowed effects` for `allowedEffects`.
fn spaced(key: &str) -> String {
    key.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some(' ').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// `missed` are facts whose absence is the point, and so is said.
pub fn sentence(request: &Request, varied: &dyn Fn(&Subject) -> bool, missed: &[Fact]) -> Vec<Phrase> {
    let mut writer = Writer { request, varied, phrases: Vec::new() };
    if !writer.tell("{}", Fact::Caller) {
        writer.say("An agent");
    }
    writer.tell(", who is {},", Fact::Trust);
    let is_task = writer.has_any(&[Fact::Effect, Fact::TargetScope, Fact::Environment, Fact::CredentialScope]);
    let is_call = writer.has_any(&[Fact::Target, Fact::Intent]);
    if is_call {
        writer.say(" asks");
        writer.tell(" {}", Fact::Target);
        writer.tell(" for “{}”", Fact::Intent);
    }
    if is_task {
        writer.say(if is_call { ", as a task" } else { " wants to run a task" });
        writer.tell(" with the effect {}", Fact::Effect);
        writer.tell(" on {}", Fact::TargetScope);
        writer.tell(" in {}", Fact::Environment);
        writer.tell(", using the credential {}", Fact::CredentialScope);
    }
    writer.say(if is_call || is_task { "." } else { " makes a request." });

    let details = [
        ("{} data", Fact::Classification),
        ("{} tokens", Fact::Tokens),
        ("{} seconds to finish", Fact::Seconds),
        ("{} risk", Fact::Risk),
        ("schema version {}", Fact::SchemaVersion),
    ];
    let details: Vec<_> = details.into_iter().filter(|(_, fact)| writer.has_any(&[*fact])).collect();
    for (at, (pattern, fact)) in details.iter().enumerate() {
        let lead = if at == 0 {
            " It comes with "
        } else if at + 1 == details.len() {
            " and "
        } else {
            ", "
        };
        writer.tell(&format!("{lead}{pattern}{}", if at + 1 == details.len() { "." } else { "" }), *fact);
    }
    writer.tell(" Its approval is {}.", Fact::Approval);

    let extras = &request.extras;
    for (name, value) in extras.attributes.iter().take(12) {
        let subject = Subject::Attribute(name.clone());
        let text = if varied(&subject) { format!("‹{name}›") } else { brief(&value.to_string()).into() };
        writer.say(&format!(" Its {name} is "));
        writer.phrases.push(Phrase { text, about: Some(subject) });
        writer.say(".");
    }
    for (fact, profile) in [
        (Fact::Target, extras.target.as_ref().map(emit::to_node)),
        (Fact::Environment, extras.environment.as_ref().map(emit::to_node)),
    ] {
        for profile in profile.iter().filter_map(|profile| profile.entries().ok()) {
            let told = profile.iter().map(|entry| {
                format!(
                    "{}: {}",
                    spaced(&entry.key),
                    emit::flow(&entry.value, Format::Yaml).replace(['[', ']', '"'], "")
                )
            });
            writer.say(&format!(" It describes its {fact} itself ({}).", told.collect::<Vec<_>>().join("; ")));
        }
    }
    for fact in missed.iter().filter(|fact| request.shown(**fact).is_none() && !varied(&Subject::Fact(**fact))) {
        writer.say(" It gives ");
        writer.phrases.push(Phrase { text: format!("no {fact}"), about: Some(Subject::Fact(*fact)) });
        writer.say(".");
    }
    writer.phrases
}
