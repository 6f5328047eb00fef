//! Writing values as YAML that reads back the same.

use serde::Serialize;

use super::Format;
use super::syntax::{Data, Node, json};
use crate::engine::{Attribute, Mode, Number, Request, Status};
use crate::text::escape;

/// A scenario as gatelab writes one.
#[derive(Serialize)]
pub struct NewScenario {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    pub request: Request,
    pub expect: String,
}

/// The expectation that a decision meets.
pub fn expectation(status: Status, code: &str) -> String {
    if status == Status::Allowed { status.to_string() } else { format!("{status} / {code}") }
}

/// Goes through JSON text, which keeps the order of keys and the digits of numbers.
pub fn to_node(value: &impl Serialize) -> Node<'static> {
    let text = serde_json::to_string(value).unwrap_or_default();
    json::parse(&text).ok().flatten().map_or_else(|| Node::new(Data::Null), |node| node.owned())
}

pub fn one_line(value: &impl Serialize) -> String {
    flow(&to_node(value), Format::Yaml)
}

/// A value on one line.
pub fn flow(node: &Node, format: Format) -> String {
    let text = |text: &str| if format == Format::Json { quoted(text) } else { scalar(text) };
    match &node.data {
        Data::Null => "null".into(),
        Data::Bare(bare) if matches!(node.attribute(), Ok(Attribute::Text(_))) && !is_date(bare, format) => text(bare),
        Data::Bare(bare) => bare.to_string(),
        Data::Quoted(quoted) | Data::Joined(quoted) => text(quoted),
        Data::List(items) => {
            format!("[{}]", items.iter().map(|item| flow(item, format)).collect::<Vec<_>>().join(", "))
        }
        Data::Map(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|entry| format!("{}: {}", text(&entry.key), flow(&entry.value, format))).collect();
            format!("{{{}}}", entries.join(", "))
        }
    }
}

/// A date or a version with several dots, which its author left bare.
fn is_date(text: &str, format: Format) -> bool {
    format == Format::Yaml
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "-.".contains(c))
}

/// The YAML lines of one key and its value. What is long, or a list of maps, takes several.
pub fn entry_lines(key: &str, value: &Node) -> Vec<String> {
    let line = format!("{}: {}", scalar(key), flow(value, Format::Yaml));
    let inner: Vec<_> = match &value.data {
        Data::List(items) if items.iter().any(|item| item.entries().is_ok()) => {
            items.iter().flat_map(item_lines).collect()
        }
        Data::Map(entries) if line.len() > 110 => {
            entries.iter().flat_map(|entry| entry_lines(&entry.key, &entry.value)).collect()
        }
        _ => return vec![line],
    };
    [format!("{}:", scalar(key))].into_iter().chain(inner.iter().map(|line| format!("  {line}"))).collect()
}

/// The YAML lines of one item of a list. A map has a line for each key.
pub fn item_lines(item: &Node) -> Vec<String> {
    let mut lines: Vec<_> =
        item.entries().unwrap_or_default().iter().flat_map(|entry| entry_lines(&entry.key, &entry.value)).collect();
    if lines.is_empty() {
        lines.push(flow(item, Format::Yaml));
    }
    lines.iter().enumerate().map(|(at, line)| format!("{} {line}", if at == 0 { '-' } else { ' ' })).collect()
}

/// Text, in quotes unless every YAML reader would take it for text without them.
pub fn scalar(text: &str) -> String {
    let reserved = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./*@()'".contains(c))
        && !reserved.iter().any(|word| text.eq_ignore_ascii_case(word))
        && Number::parse(text).is_none();
    if is_plain { text.into() } else { quoted(text) }
}

/// Text in double quotes, which is the same in YAML and JSON.
pub fn quoted(text: &str) -> String {
    let json = serde_json::to_string(text).unwrap_or_default();
    let mut buffer = [0; 4];
    let mut hidden =
        |c: char| escape(c.encode_utf8(&mut buffer)).len() > c.len_utf8() || matches!(c, '\u{fffe}' | '\u{ffff}');
    json.chars().map(|c| if hidden(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}
