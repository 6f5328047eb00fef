//! Rewriting just the text that must change for a file to parse into a wanted tree.
//!
//! One difference is mended in each list and map at a time and the text parsed again, until it says what is wanted. So
//! the result is always checked, and comments, order, quotes and line ends elsewhere are never touched.

use std::cell::RefCell;

use anyhow::{Result, anyhow, bail, ensure};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Tree;
use super::comments::{Comments, Keeper};
use super::layout::{Layout, Splice};
use super::matching::{identities, moves};
use crate::files::Source;
use crate::files::syntax::{Data, Entry, Node, Parsed, Span};

/// More than anyone adds to one list or map at once, and a guard against a mend that never takes.
const MOST_MENDS: usize = 1000;

/// Changes the text of `source` so that its documents are `wanted`, and gives `read` the new text, parsed. Also gives
/// the comments that stay though what stood under them has gone.
pub fn patch<T>(
    source: &Source,
    wanted: &[Tree],
    comments: Comments,
    read: impl FnOnce(&Source, Parsed) -> T,
) -> Result<(T, Vec<String>)> {
    let unsafe_edit = || anyhow!("this edit cannot be made without disturbing the file's layout");
    let (mut source, stranded) = (source.clone(), RefCell::default());
    for _ in 0..MOST_MENDS {
        let text = source.text();
        let parsed = source.parse().ok().filter(|it| it.documents.len() == wanted.len()).ok_or_else(unsafe_edit)?;
        let Some((old, new)) = parsed.documents.iter().zip(wanted).find(|(old, new)| !old.same(new)) else {
            return Ok((read(&source, parsed), stranded.into_inner()));
        };
        let layout = Layout::new(text, source.format);
        let keeper = (comments == Comments::Stay).then(|| Keeper::new(layout, old));
        let mender = Mender { layout, keeper, shared: &parsed.shared, stranded: &stranded };
        let mut splices = mender.mend(old, new, None)?;
        drop(parsed);
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut mended, mut from) = (String::with_capacity(text.len()), 0);
        for (range, inserted) in &splices {
            // The last line takes the line end before it, which the line before may have taken too.
            let start = range.start.max(from);
            mended.extend([text.get(from..start).ok_or_else(unsafe_edit)?, inserted]);
            from = range.end.max(start);
        }
        mended += text.get(from..).ok_or_else(unsafe_edit)?;
        ensure!(mended != text, unsafe_edit());
        source = Source::new(&source.path, mended);
    }
    Err(unsafe_edit())
}

struct Mender<'a> {
    layout: Layout<'a>,
    keeper: Option<Keeper<'a>>,
    /// The anchored values that an alias repeats.
    shared: &'a [Span],
    stranded: &'a RefCell<Vec<String>>,
}

impl Mender<'_> {
    /// Mends some differences between two nodes that differ. `key` is the span of the key that holds `old`.
    fn mend(&self, old: &Node, new: &Tree, key: Option<Span>) -> Result<Vec<Splice>> {
        self.refuse_shared(|shared| shared == old.span)?;
        match (&old.data, &new.data) {
            _ if self.layout.is_alias(old) => {}
            (Data::Map(entries), Data::Map(wanted)) if !wanted.is_empty() || self.layout.is_flow(old) => {
                return self.map(old, entries, new);
            }
            (Data::List(items), Data::List(wanted)) if !wanted.is_empty() || self.layout.is_flow(old) => {
                return self.list(old, items, wanted);
            }
            (Data::Map(_), Data::List(wanted)) if wanted.first().is_some_and(|first| first.entries().is_ok()) => {
                return Ok(self.layout.enlist(old));
            }
            // The last entries go one by one, so that the comments between them stay.
            (Data::Map(entries), Data::Map(_)) if entries.len() > 1 => return self.map(old, entries, new),
            (Data::List(items), Data::List(_)) if items.len() > 1 => return self.list(old, items, &[]),
            _ => self.refuse_shared(|shared| old.span.contains(shared))?,
        }
        Ok(self.sparing_comments(self.layout.replace(old, new, key)))
    }

    fn refuse_shared(&self, touches: impl Fn(Span) -> bool) -> Result<()> {
        match self.shared.iter().find(|shared| touches(**shared)) {
            Some(shared) => bail!(
                "the value on line {} has a YAML anchor, so changing it would change its aliases too; edit it by hand",
                self.layout.line_number(*shared)
            ),
            None => Ok(()),
        }
    }

    fn map(&self, old: &Node, entries: &[Entry], new: &Tree) -> Result<Vec<Splice>> {
        let is_own = |entry: &&Entry| old.span.contains(entry.key_span);
        let own: Vec<_> = entries
            .iter()
            .filter(is_own)
            .map(|entry| Span { start: entry.key_span.start, end: entry.value.span.end })
            .collect();
        let (present, mut inner) = (old.by_key(), Vec::new());
        for wanted in new.entries().unwrap_or_default() {
            match present.get(&*wanted.key) {
                Some(entry) if entry.value.same(&wanted.value) => {}
                Some(entry) if is_own(entry) => {
                    inner.extend(self.mend(&entry.value, &wanted.value, Some(entry.key_span))?);
                }
                // A key written here also overrides one that is merged in.
                _ if inner.is_empty() => return Ok(self.layout.add_entry(old, &own, wanted)),
                _ => {}
            }
        }
        if !inner.is_empty() {
            return Ok(inner);
        }
        let wanted = new.by_key();
        match entries.iter().enumerate().find(|(_, entry)| !wanted.contains_key(&*entry.key)) {
            Some((at, entry)) if is_own(&entry) && at < own.len() => self.remove(old, &own, at),
            Some((_, entry)) => bail!("`{}` is merged in from a YAML anchor, so it cannot be removed here", entry.key),
            None => bail!("a key is written twice"),
        }
    }

    fn list(&self, old: &Node, items: &[Node], wanted: &[Tree]) -> Result<Vec<Splice>> {
        let spans: Vec<_> = items.iter().map(|item| item.span).collect();
        let [before, after] = identities([items, wanted]);
        let moves = moves(&before, &after);
        // An alias must stay behind its anchor.
        if let Some(([first, _], [last, _])) = moves.first().zip(moves.last())
            && !self.shared.iter().any(|it| Span { start: spans[*first].start, ..spans[*last] }.contains(*it))
            && let Some(splices) = self.layout.reorder(old, &spans, &moves)
        {
            return Ok(splices);
        }
        let changes = capture_diff_slices(Algorithm::Patience, &before, &after);
        // Adding comes first, so that a list is never empty on the way.
        let added = changes.iter().find_map(|change| match *change {
            DiffOp::Insert { old_index, .. } => Some((old_index, change.new_range())),
            // A map may have been renamed, but a name that replaces another must not inherit its comment.
            DiffOp::Replace { old_index, old_len, new_index, new_len }
                if old_len != new_len || wanted[new_index].entries().is_err() =>
            {
                Some((old_index + old_len, change.new_range()))
            }
            _ => None,
        });
        if let Some((at, range)) = added {
            return Ok(self.layout.add_items(old, &spans, at, &wanted[range]));
        }
        let deleted = changes.iter().filter(|it| matches!(it, DiffOp::Delete { .. })).flat_map(DiffOp::old_range);
        // Whole lines can go together, all but the list's last.
        let together = if self.layout.is_flow(old) { 1 } else { items.len() - 1 };
        let removals = deleted.take(together).map(|at| self.remove(old, &spans, at)).collect::<Result<Vec<_>>>()?;
        if !removals.is_empty() {
            return Ok(removals.concat());
        }
        let differing = items.iter().zip(wanted).filter(|(old, new)| !old.same(new));
        // In brackets, YAML lets one pair stand for a map, but it has no room for another.
        let is_pair = |item: &Node| item.entries().is_ok() && !self.layout.is_flow(item) && !self.layout.is_alias(item);
        let mend = |(item, new): (&Node, &Tree)| match self.layout.is_flow(old) && is_pair(item) {
            true => Ok(self.layout.enclose(item, ["{", "}"])),
            false => self.mend(item, new, None),
        };
        let inner = differing.map(mend).collect::<Result<Vec<_>>>()?.concat();
        ensure!(!inner.is_empty(), "the list cannot be matched up");
        Ok(inner)
    }

    fn remove(&self, parent: &Node, children: &[Span], at: usize) -> Result<Vec<Splice>> {
        self.refuse_shared(|shared| children[at].contains(shared))?;
        Ok(self.sparing_comments(self.layout.remove(parent, children, at)))
    }

    /// If a value is deleted, the last of the splices does it.
    fn sparing_comments(&self, mut splices: Vec<Splice>) -> Vec<Splice> {
        let Some((range, _)) = splices.last().filter(|(_, inserted)| inserted.is_empty()).cloned() else {
            return splices;
        };
        if let Some(instead) = self.keeper.as_ref().and_then(|keeper| keeper.comment_out(range.clone())) {
            splices.pop();
            return [splices, instead].concat();
        }
        let text = self.layout.text;
        let heading = self.layout.heading(range.end - text[range].trim_ascii_start().len(), 0);
        self.stranded.borrow_mut().extend(Some(text[heading].trim_ascii().to_owned()).filter(|it| !it.is_empty()));
        splices
    }
}
