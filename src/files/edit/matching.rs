//! Telling which item of a list has become which, so that each keeps its own comments.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};

use crate::files::syntax::Node;

/// What an item is known by, the surest first. Each holds a hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identity {
    Whole(u64),
    Name(u64),
    Entry(u64),
    Key(u64),
    /// Only the item that it follows, so that it is mended where it stands.
    After(u64),
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// For each identity, the place of the one item that has it, or `None` if several do.
fn owners(claims: impl Iterator<Item = (usize, Identity)>) -> HashMap<Identity, Option<usize>> {
    let mut owners = HashMap::new();
    claims.for_each(|(at, claim)| _ = owners.entry(claim).and_modify(|owner| *owner = None).or_insert(Some(at)));
    owners
}

/// What a map may still be known by after an edit.
fn parts(item: &Node) -> impl Iterator<Item = Identity> {
    let entries = item.entries().unwrap_or_default().iter();
    entries.flat_map(|it| {
        let values = it.value.items().iter().map(|value| Identity::Entry(hash((&it.key, value.digest()))));
        values.chain([Identity::Key(hash(&it.key))])
    })
}

/// An item goes by its whole if both lists have that, else by its name, else by a part that only it has on each side.
pub fn identities(lists: [&[Node]; 2]) -> [Vec<Identity>; 2] {
    let wholes = lists.map(|list| Vec::from_iter(list.iter().map(|item| (item, item.digest()))));
    let digests = wholes.each_ref().map(|list| HashSet::<_>::from_iter(list.iter().map(|(_, whole)| *whole)));
    let plain = |item: &Node, whole: u64| match digests.iter().all(|side| side.contains(&whole)) {
        true => Some(Identity::Whole(whole)),
        false => item.identity().map(|name| Identity::Name(hash(name))),
    };
    let lists = wholes.map(|list| Vec::from_iter(list.into_iter().map(|(item, whole)| (item, plain(item, whole)))));
    let sides = lists.each_ref().map(|list| {
        let edited = list.iter().enumerate().filter(|(_, (_, plain))| plain.is_none());
        owners(edited.flat_map(|(at, (item, _))| parts(item).map(move |part| (at, part))))
    });
    let is_telling = |part: &Identity| sides.iter().all(|side| matches!(side.get(part), Some(Some(_))));
    let identity = |last: &mut Option<Identity>, (item, plain): (&Node, Option<Identity>)| {
        let own = plain.or_else(|| parts(item).filter(is_telling).min());
        *last = own.or(*last);
        Some(own.unwrap_or(Identity::After(hash(*last))))
    };
    lists.map(|list| list.into_iter().scan(None, identity).collect())
}

/// The moves that put the items which both lists have once in their new order, each as the places `[to, from]`.
pub fn moves(before: &[Identity], after: &[Identity]) -> Vec<[usize; 2]> {
    let [old, new] = [before, after].map(|list| owners(list.iter().copied().enumerate()));
    let place = |identity: &Identity| new.get(identity)?.and(*old.get(identity)?);
    let pairs = before.iter().filter_map(place).zip(after.iter().filter_map(place));
    pairs.filter(|(to, from)| to != from).map(Into::into).collect()
}
