//! The values next to one setting's, each with the change in words.

use std::fmt::Display;

use crate::analysis::wording;
use crate::engine::{
    Attribute, Condition, Fact, Mode, Name, NameList, Number, Pattern, Subject, Test, TestKind, Values, Word, version,
};

/// A change in words, the entry that it drops, and the new value.
type Variant<T> = (String, Option<Dropped>, T);
type Later<'a, T> = Box<dyn Fn() -> T + 'a>;

/// An entry taken from a list that has others. Only the requests whose subject matches it can feel that.
pub struct Dropped {
    pub subject: Subject,
    pub entry: Attribute,
    /// The other entries match all that it does.
    pub is_covered: bool,
}

impl Dropped {
    /// The pattern that the entry is, after case folding.
    pub fn pattern(&self) -> Option<Pattern> {
        if let Attribute::Text(name) = &self.entry { Pattern::parse(name.folded().as_str()) } else { None }
    }
}

pub fn edited<T: Clone>(part: &T, edit: &dyn Fn(&mut T)) -> T {
    let mut part = part.clone();
    edit(&mut part);
    part
}

fn without<T: Clone>(items: &[T], at: usize) -> Vec<T> {
    [&items[..at], &items[at + 1..]].concat()
}

pub fn moved(from: impl Display, to: impl Display) -> String {
    format!("{from} to {to}")
}

pub fn flipped(mode: Mode) -> (String, Mode) {
    let other = if mode == Mode::Enforce { Mode::DryRun } else { Mode::Enforce };
    (moved(mode, other), other)
}

/// The list less each entry, and the list with `*`, which any test of a name that is not listed will notice.
pub fn lists(list: &NameList, fact: Fact) -> impl Iterator<Item = Variant<NameList>> {
    let all = [Name::new("*")];
    let widened =
        (!list.entries().contains(&all[0])).then(|| NameList::new([list.entries(), &all].concat(), fact.is_caseless()));
    let shortened =
        shortened(list, Subject::Fact(fact)).map(|(entry, dropped, rest)| (format!("drop {entry}"), dropped, rest));
    shortened.chain(widened.map(|list| ("add every other name".into(), None, list)))
}

fn shortened(list: &NameList, subject: Subject) -> impl Iterator<Item = (&Name, Option<Dropped>, NameList)> {
    (0..).zip(list.entries()).map(move |(at, entry)| {
        let rest = list.without(at);
        // No entry has a star inside, so a list that admits a pattern, stars and all, admits all that it matches.
        let dropped = Dropped {
            subject: subject.clone(),
            entry: Attribute::Text(entry.clone()),
            is_covered: rest.admits(Some(entry)),
        };
        // Emptying a list can switch its check off for everyone.
        (entry, (!rest.is_empty()).then_some(dropped), rest)
    })
}

pub fn levels<W: Word + Display>(level: Option<&W>) -> impl Iterator<Item = (String, W)> {
    level.into_iter().flat_map(|level| {
        W::ALL.iter().filter(|next| next.index().abs_diff(level.index()) == 1).map(|next| (moved(*level, next), *next))
    })
}

pub fn neighbours(number: Number) -> impl Iterator<Item = Number> {
    [-1, 1].into_iter().filter_map(move |step| {
        let whole = number.as_whole().and_then(|whole| Number::from_whole(whole + i128::from(step)));
        whole.or_else(|| Number::from_f64(number.as_f64() + f64::from(step)))
    })
}

/// Only a numeric version has neighbours.
pub fn versions(minimum: &Name) -> Vec<(String, Name)> {
    let Some((major, minor)) = version::numeric(minimum.as_str()) else { return Vec::new() };
    let older = minor.checked_sub(1).map(|minor| (major, minor)).or(major.checked_sub(1).map(|major| (major, 0)));
    let next =
        older.into_iter().chain([(major, minor + 1)]).map(|(major, minor)| Name::new(&format!("{major}.{minor}")));
    next.map(|next| (moved(minimum, &next), next)).collect()
}

/// The condition less a clause, less a test, or with one test changed, each as a new clause for one place.
pub fn conditions(condition: &Option<Condition>) -> Vec<Variant<(u32, Later<'_, Vec<Test>>)>> {
    let mut all = Vec::<Variant<(u32, Later<_>)>>::new();
    let clauses = condition.as_ref().map_or_default(Condition::clauses);
    for (place, clause) in (0..).zip(clauses) {
        if clauses.len() > 1 {
            all.push((format!("drop `{}`", wording::clause(clause)), None, (place, Box::new(never))));
        }
        for (at, test) in clause.iter().enumerate() {
            if clause.len() > 1 {
                all.push((
                    format!("drop `{}`", wording::test(test)),
                    None,
                    (place, Box::new(move || without(clause, at))),
                ));
            }
            for (how, dropped, kind) in tests(test) {
                all.push((how, dropped, (place, Box::new(move || edited(clause, &|clause| clause[at].kind = kind())))));
            }
        }
    }
    all
}

/// A clause that no request meets is the same as none, and keeps the others in their places.
fn never() -> Vec<Test> {
    let kinds = [TestKind::Present(true), TestKind::Is(Values::Names(NameList::default()))];
    kinds.map(|kind| Test { subject: Subject::Fact(Fact::Caller), kind }).into()
}

fn tests<'t>(Test { subject, kind }: &'t Test) -> Vec<Variant<Later<'t, TestKind>>> {
    let (values, rebuilt): (_, fn(Values) -> TestKind) = match kind {
        TestKind::Is(values) => (values, TestKind::Is),
        TestKind::Not(values) => (values, TestKind::Not),
        TestKind::Present(_) => return Vec::new(),
        TestKind::Compare(bound, limit) => {
            let exists =
                |next: &Number| subject.levels().is_none_or(|all| (0.0..all.len() as f64).contains(&next.as_f64()));
            let how = |next| format!("{subject} {bound} {}", moved(subject.show(*limit), subject.show(next)));
            return neighbours(*limit)
                .filter(exists)
                .map(|next| (how(next), None, Box::new(move || TestKind::Compare(*bound, next)) as Later<_>))
                .collect();
        }
    };
    let shown = wording::values(subject, values);
    let variant = |at: usize, dropped, rest: Later<'t, Values>| {
        (format!("drop {} from {subject}", shown[at]), dropped, Box::new(move || rebuilt(rest())) as Later<_>)
    };
    let each = 0..shown.len();
    match values {
        _ if shown.len() < 2 => Vec::new(),
        Values::Names(names) => (each.zip(shortened(names, subject.clone())))
            .map(|(at, (_, dropped, rest))| variant(at, dropped, Box::new(move || Values::Names(rest.clone()))))
            .collect(),
        Values::Numbers(all) => {
            each.zip(all.entries())
                .map(|(at, &entry)| {
                    let rest = all.without(entry);
                    let dropped = Dropped {
                        subject: subject.clone(),
                        entry: Attribute::Number(entry),
                        is_covered: rest.admits(entry),
                    };
                    // A fact cannot be just any number.
                    let dropped = matches!(subject, Subject::Attribute(_)).then_some(dropped);
                    variant(at, dropped, Box::new(move || Values::Numbers(rest.clone())))
                })
                .collect()
        }
        Values::Flags(all) => {
            each.map(|at| variant(at, None, Box::new(move || Values::Flags(without(all, at))))).collect()
        }
    }
}
