//! What a policy's file says beside the policy itself.

use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};

use super::lint::LintId;
use crate::engine::Setting;
use crate::files::syntax::Span;

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Written(Span),
    /// The key of the section that the setting would stand in.
    LeftOut(Span),
}

#[derive(Clone, Debug, Default)]
pub struct Notes {
    places: Vec<(Setting, Place)>,
    /// Built when first needed, which for one decision is never.
    index: OnceLock<HashMap<Setting, Place>>,
    /// Findings that are intended, in a rule, in a profile or, with `None`, anywhere.
    pub allowed: HashSet<(Option<Setting>, LintId)>,
}

impl Notes {
    pub fn add(&mut self, setting: Setting, place: Place) {
        self.places.push((setting, place));
    }

    pub fn place(&self, setting: Setting) -> Option<Place> {
        let index = || {
            let mut index = HashMap::with_capacity(self.places.len());
            for &(setting, place) in &self.places {
                let known = index.entry(setting).or_insert(place);
                if matches!(place, Place::Written(_)) || matches!(known, Place::LeftOut(_)) {
                    *known = place;
                }
            }
            index
        };
        self.index.get_or_init(index).get(&setting).copied()
    }
}
