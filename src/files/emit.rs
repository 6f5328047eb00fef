//! Writing values as YAML that reads back the same.

use serde::Serialize;

use super::syntax::{Data, Node, json};
use crate::engine::{Mode, Number, Request, Status};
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

/// Goes through the syntax tree, which keeps the order of keys and the digits of numbers.
fn with_node(value: &impl Serialize, write: impl FnOnce(&Node) -> String) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    json::parse(&text).ok().flatten().map(|node| write(&node)).unwrap_or_default()
}

pub fn one_line(value: &impl Serialize) -> String {
    with_node(value, flow)
}

/// A map as one entry of a YAML list, with a line for each key.
pub fn list_item(value: &impl Serialize) -> String {
    with_node(value, item)
}

fn item(node: &Node) -> String {
    let entries = node.entries().unwrap_or_default().iter();
    let lines: Vec<_> = entries.map(|entry| format!("{}: {}\n", scalar(&entry.key), flow(&entry.value))).collect();
    format!("- {}", lines.join("  "))
}

/// A value on one line.
pub fn flow(node: &Node) -> String {
    match &node.data {
        Data::Null => "null".into(),
        Data::Bare(text) => text.to_string(),
        Data::Quoted(text) => scalar(text),
        Data::List(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|entry| format!("{}: {}", scalar(&entry.key), flow(&entry.value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
    }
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
