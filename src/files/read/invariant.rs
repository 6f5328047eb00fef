//! Reading an invariant: a claim about every possible request.

use hashbrown::HashSet;

use super::condition::Conditions;
use crate::engine::{Condition, Mode, words};
use crate::files::syntax::{Entry, Mistakes, Node, Read};
use crate::text::brief;

words! {
    pub enum InvariantKey {
        /// Unique among the file's invariants.
        Name = "name",
        /// It covers the requests for which this is yes.
        When = "when",
        /// It leaves out the requests for which this is yes.
        Unless = "unless",
        /// Whether the requests that it covers get in.
        Admitted = "admitted",
        /// Judge as if every gate and rule that is on were in this mode.
        Mode = "mode",
        /// Shown if it fails.
        Note = "note",
    }
}

words! {
    pub enum Admitted {
        /// No such request gets in.
        Never = "never",
        /// At least one such request gets in.
        Sometimes = "sometimes",
    }
}

#[derive(Debug)]
pub struct Invariant {
    pub name: String,
    pub line: u64,
    pub when: Option<Condition>,
    pub unless: Option<Condition>,
    pub admitted: Admitted,
    pub mode: Option<Mode>,
    pub note: Option<String>,
}

impl Invariant {
    /// `mode` is the file's, and `names` are those of the file's other invariants.
    pub fn read<'a>(
        invariant: &'a Node,
        line: u64,
        mut mode: Option<Mode>,
        names: &mut HashSet<&'a str>,
    ) -> Read<Self> {
        let (mut name, mut when, mut unless, mut admitted, mut note) = ("", None, None, None, None);
        let mut conditions = Conditions::default();
        invariant.settings(|key, Entry { value: node, .. }| {
            match key {
                InvariantKey::Name => {
                    name = node.text()?;
                    if !names.insert(name) {
                        return Err(node.mistake(format!("another invariant is named `{}`", brief(name))).into());
                    }
                }
                InvariantKey::When => when = Some(conditions.read(node)?),
                InvariantKey::Unless => unless = Some(conditions.read(node)?),
                InvariantKey::Admitted => admitted = Some(node.word("claim")?),
                InvariantKey::Mode => mode = Some(node.word("mode")?),
                InvariantKey::Note => note = Some(node.text()?.into()),
            }
            Ok(())
        })?;
        let lacks = |what: &str| Mistakes::from(invariant.mistake(format!("an invariant needs {what}")));
        if name.trim().is_empty() {
            return Err(lacks("a `name`"));
        }
        let admitted = admitted.ok_or_else(|| lacks("`admitted: never` or `admitted: sometimes`"))?;
        Ok(Self { name: name.into(), line, when, unless, admitted, mode, note })
    }
}
