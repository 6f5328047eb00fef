//! What follows the request in a record. Less its reason and its id, a log of ours has only a few such endings.

use hashbrown::HashMap;
use memchr::memmem::Finder;

use super::plain_text;
use crate::files::read::record::{Allow, Record};
use crate::table::batch::Packer;

/// Past so many, the records hold something else that is different in every line.
const MOST: usize = 200;

pub struct Endings {
    /// The place of each one's recorded decision.
    known: HashMap<Box<[u8]>, u16>,
    /// The keys whose text is of no account, in the order that `serve` writes them.
    varying: [Finder<'static>; 2],
    blanked: Vec<u8>,
}

impl Default for Endings {
    fn default() -> Self {
        Self {
            known: HashMap::new(),
            varying: [r#""reason":""#, r#""taskId":""#].map(Finder::new),
            blanked: Vec::new(),
        }
    }
}

impl Endings {
    /// Copies the ending to `blanked`, with the varying texts emptied.
    fn blank(&mut self, mut ending: &[u8]) -> Option<()> {
        self.blanked.clear();
        for key in &self.varying {
            let Some(opening) = key.find(ending).map(|at| at + key.needle().len() - 1) else { continue };
            let closing = opening + 1 + memchr::memchr(b'"', &ending[opening + 1..])?;
            str::from_utf8(plain_text(&ending[opening..=closing])?).ok()?;
            self.blanked.extend_from_slice(&ending[..=opening]);
            ending = &ending[closing..];
        }
        self.blanked.extend_from_slice(ending);
        Some(())
    }
}

impl Packer {
    /// The place of the decision that an ending records, unless the ending needs the reader.
    pub(super) fn recorded_in(&mut self, ending: &[u8]) -> Option<u16> {
        let endings = &mut self.shortcut.endings;
        endings.blank(ending)?;
        if let Some(place) = endings.known.get(&*endings.blanked) {
            return Some(*place);
        }
        // In a comment or after an escape, what looks like a key may be none.
        let blanked = str::from_utf8(&endings.blanked)
            .ok()
            .filter(|text| !text.contains(['/', '\\']) && endings.known.len() < MOST)?;
        let (line, mut is_odd) = ([r#"{"request":{"id":"x"}"#, blanked].concat(), false);
        let record = Record::parse(&line, "".as_ref(), 1, Allow::UnknownKeys(&mut |_| is_odd = true), true).ok()??;
        let blanked = Box::from(blanked.as_bytes());
        let place = (!is_odd).then(|| self.place_of(record.recorded.as_ref()))?;
        self.shortcut.endings.known.insert(blanked, place);
        Some(place)
    }
}
