//! One value for each class of numbers, and of versions, that some limits can tell apart.

use std::collections::BTreeMap;

use crate::engine::{Name, Number, version};

/// Each limit, and a number from each gap around them, in order. Only those that `exists` accepts count.
pub fn numbers(mut limits: Vec<Number>, exists: impl Fn(Number) -> bool) -> Vec<Number> {
    limits.sort();
    limits.dedup();
    let whole = |step: i128| {
        limits.iter().filter_map(move |limit| {
            let rounded = if step > 0 { limit.as_f64().floor() } else { limit.as_f64().ceil() };
            Number::from_whole(limit.as_whole().unwrap_or(rounded as i128).checked_add(step)?)
        })
    };
    let halfway = limits.array_windows().map(|[low, high]| low.as_f64().midpoint(high.as_f64()));
    let adjacent = limits.iter().map(|limit| limit.as_f64()).flat_map(|near| [near, near.next_up(), near.next_down()]);
    // The most readable come first. A gap that holds any number holds the one next to a limit.
    let candidates = (limits.iter().copied().chain(whole(1)).chain(whole(-1)))
        .chain(halfway.chain(adjacent).filter_map(Number::from_f64))
        .chain([0.into()]);
    let mut classes = BTreeMap::new();
    for number in candidates.filter(|number| exists(*number)) {
        classes.entry(limits.binary_search(&number)).or_insert(number);
    }
    let mut numbers: Vec<_> = classes.into_values().collect();
    numbers.sort();
    numbers
}

/// A version meets the same minimums as the newest one that it meets, or else it meets none. They are in order.
pub fn versions(mut minimums: Vec<Name>) -> Vec<Name> {
    let meets_none = |text: &&str| !minimums.iter().any(|minimum| version::meets(text, minimum.as_str()));
    // The last two are the oldest of their kinds.
    minimums.extend(["0", "alpha", "\0", "0\0"].into_iter().find(meets_none).map(Name::new));
    minimums.sort_by_cached_key(|minimum| version::order(minimum.as_str()));
    minimums
}
