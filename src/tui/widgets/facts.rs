//! A request's facts, and where each came from.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::lines::{Lines, clip, fit, flow, hang, spread};
use super::style::{ACCENT, DIM, PLAIN};
use crate::engine::{Explanation, Fact, Request, Subject, Word};
use crate::files::{PolicyFile, emit};

pub struct Entry {
    name: String,
    value: String,
    origin: &'static str,
}

/// The facts as the stages saw them. `origin` names the part of a file that states one.
pub fn list(
    stated: &Request,
    explanation: &Explanation,
    file: &PolicyFile,
    origin: impl Fn(&Subject) -> &'static str,
) -> Vec<Entry> {
    let (seen, policy) = (explanation.facts().to_request(), &file.policy);
    let profile = policy.agents.get(stated.name(Fact::Caller)).and_then(|(_, agent)| agent.trust_level);
    let mut entries = Vec::new();
    for &fact in Fact::ALL {
        let given = stated.shown(fact);
        let Some(value) = seen.shown(fact).or_else(|| given.clone()) else { continue };
        let origin = match fact {
            _ if given.as_ref() == Some(&value) => origin(&Subject::Fact(fact)),
            Fact::Trust if profile.is_some() && given.is_some() => "lowered by profile",
            Fact::Trust if profile.is_some() => "profile",
            Fact::Trust if policy.assume.trust.is_none() => "not given",
            _ => "assumed",
        };
        entries.push(Entry { name: fact.to_string(), value, origin });
    }
    let extras = &stated.extras;
    let in_place = [
        (Fact::Target, extras.target.as_ref().map(emit::one_line)),
        (Fact::Environment, extras.environment.as_ref().map(emit::one_line)),
    ];
    for (fact, profile) in in_place {
        entries.extend(profile.map(|value| Entry { name: format!("own {fact}"), value, origin: "" }));
    }
    for (name, value) in extras.attributes.iter().take(200) {
        entries.push(Entry {
            name: format!(".{name}"),
            value: value.to_string(),
            origin: origin(&Subject::Attribute(name.clone())),
        });
    }
    entries
}

/// What a scenario sets itself stands out from its defaults.
fn emphasis(entry: &Entry) -> ratatui::style::Style {
    if matches!(entry.origin, "request" | "matrix") { ACCENT } else { PLAIN }
}

/// One fact a line.
pub fn table(entries: &[Entry], width: usize) -> Lines {
    let names = entries.iter().map(|entry| entry.name.width()).max().unwrap_or(0).min(width / 3) + 2;
    let lines = entries.iter().flat_map(|entry| {
        let name = Span::styled(fit(&entry.name, names - 2) + "  ", DIM);
        let mut lines =
            hang(vec![name], &clip(&entry.value, 400), emphasis(entry), width.saturating_sub(entry.origin.len() + 1));
        lines[0] = spread(std::mem::take(&mut lines[0]), Span::styled(entry.origin, DIM).into(), width);
        lines
    });
    lines.collect()
}

/// As many facts on a line as fit, a scenario's own first.
pub fn flowed(entries: &[Entry], width: usize) -> Lines {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|entry| emphasis(entry) == PLAIN);
    let items = entries.into_iter().map(|entry| {
        let value = clip(&entry.value, width.saturating_sub(entry.name.width() + 1));
        Line::from(vec![Span::styled(format!("{} ", entry.name), DIM), Span::styled(value, emphasis(entry))])
    });
    flow(items, "  ", width)
}
