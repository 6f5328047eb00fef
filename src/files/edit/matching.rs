//! Telling which item of a list has become which, so that each keeps its own comments.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::files::syntax::Node;

/// For each mark, the place of the one item that has it, or `None` if several do.
type Owners = HashMap<u64, Option<usize>>;

fn owners(marks: impl Iterator<Item = (usize, u64)>) -> Owners {
    let mut owners = Owners::new();
    marks.for_each(|(at, mark)| _ = owners.entry(mark).and_modify(|owner| *owner = None).or_insert(Some(at)));
    owners
}

/// What a map may still be known by after an edit, the surest first: an entry, and then a key.
fn marks(item: &Node) -> Vec<(bool, u64)> {
    let (entries, hasher) = (item.entries().unwrap_or_default().iter(), FixedState::default());
    let both = entries.flat_map(|it| [Some(it.value.digest()), None].map(|value| (value.is_none(), (&it.key, value))));
    both.map(|(is_weak, mark)| (is_weak, hasher.hash_one(mark))).collect()
}

/// What the items of two lists are matched up by: the whole of one that both lists have, else its name, and else a
/// mark that only it has on either side. The rest go by the item before, and so are mended where they stand.
pub fn identities(lists: [&[Node]; 2]) -> [Vec<u64>; 2] {
    let wholes = lists.map(|list| owners(list.iter().map(Node::digest).enumerate()));
    let known = |item: &Node| match item.digest() {
        whole if wholes.iter().all(|side| side.contains_key(&whole)) => Some(whole),
        _ => item.identity().map(|name| FixedState::default().hash_one(name)),
    };
    let marked = lists.map(|list| Vec::from_iter(list.iter().map(|item| known(item).ok_or_else(|| marks(item)))));
    let sides = marked.each_ref().map(|list| {
        let unknown = list.iter().enumerate().filter_map(|(at, item)| Some((at, item.as_ref().err()?)));
        owners(unknown.flat_map(|(at, marks)| marks.iter().map(move |(_, mark)| (at, *mark))))
    });
    let is_telling = |(_, mark): &(bool, u64)| sides.iter().all(|side| matches!(side.get(mark), Some(Some(_))));
    let identity = |last: &mut u64, item: Result<u64, Vec<_>>| {
        let own = item.map_or_else(|marks| marks.into_iter().filter(is_telling).min().map(|(_, mark)| mark), Some);
        *last = own.unwrap_or(*last);
        Some(own.unwrap_or(!*last))
    };
    marked.map(|list| list.into_iter().scan(0, identity).collect())
}

/// The moves that put the items which both lists have once in their new order, each as the places `[to, from]`.
pub fn moves(before: &[u64], after: &[u64]) -> Vec<[usize; 2]> {
    let [old, new] = [before, after].map(|list| owners(list.iter().copied().enumerate()));
    let place = |identity: &u64| new.get(identity)?.and(*old.get(identity)?);
    let pairs = before.iter().filter_map(place).zip(after.iter().filter_map(place));
    pairs.filter(|(to, from)| to != from).map(Into::into).collect()
}
