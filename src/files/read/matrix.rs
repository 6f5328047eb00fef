//! A scenario's matrix: one row for each combination of values.

use super::request::{RequestKey, Stated};
use super::value::Key;
use crate::engine::{Attribute, Mode, Subject, same_word};
use crate::files::syntax::{Data, Entry, Mistakes, Node, Read};
use crate::text::brief;

#[derive(Clone, Debug, Default)]
pub struct Matrix {
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub choices: Vec<Choice>,
}

/// One value on an axis.
#[derive(Clone, Debug)]
pub struct Choice {
    pub label: String,
    pub facts: Stated,
    pub mode: Option<Mode>,
}

impl Matrix {
    pub fn read(node: &Node) -> Read<Self> {
        let entries = node.named_entries()?;
        if entries.is_empty() {
            return Err(node.mistake("an empty matrix").help("list values for a fact, or delete it").into());
        }
        let mut seen = hashbrown::HashSet::new();
        let axes = Mistakes::map(entries, |entry| {
            let key = match Subject::parse(&entry.key) {
                Some(Subject::Attribute(name)) => Err(name),
                _ => Ok(RequestKey::from_text(&entry.key).map(Key::bit).ok_or(same_word(&entry.key, "mode"))),
            };
            if !seen.insert(key.clone()) && key != Ok(Err(false)) {
                return Err(entry.duplicate());
            }
            entry.has_value()?;
            if entry.value.items().is_empty() {
                return Err(entry.value.mistake("an empty list in a matrix would give no row").into());
            }
            let choices = Mistakes::map((1..).zip(entry.value.items()), |(place, value)| choice(entry, place, value))?;
            Ok(Axis { choices })
        })?;
        Ok(Self { axes })
    }

    /// The number of rows. A scenario with no matrix has one.
    pub fn rows(&self) -> usize {
        self.axes.iter().fold(1, |rows: usize, axis| rows.saturating_mul(axis.choices.len()))
    }

    /// The values of one row. The last axis varies fastest.
    pub fn choices(&self, row: usize) -> impl Iterator<Item = &Choice> {
        let mut stride = self.rows();
        self.axes.iter().map(move |axis| {
            stride /= axis.choices.len();
            &axis.choices[row / stride % axis.choices.len()]
        })
    }
}

fn choice(axis: &Entry, place: usize, value: &Node) -> Read<Choice> {
    let key = axis.key.split_once('.').map_or(&*axis.key, |(_, attribute)| attribute);
    let label = match (&value.data, value.attribute()) {
        _ if value.is_blank() => format!("no {key}"),
        (_, Ok(Attribute::Text(text))) if !text.as_str().starts_with(|c: char| c.is_ascii_digit()) => text.to_string(),
        (Data::Bare(text) | Data::Quoted(text) | Data::Joined(text), _) => format!("{key} {}", brief(text)),
        _ => format!("{key} {place}"),
    };
    if same_word(&axis.key, "mode") {
        return Ok(Choice { label, facts: Stated::default(), mode: Some(value.word("mode")?) });
    }
    Ok(Choice { label, facts: Stated::read_one(&Entry { value: value.clone(), ..axis.clone() })?, mode: None })
}
