use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::verdicts::{Ruling, Say};
use super::*;
use crate::files::read::scenario::Suite;
use crate::files::{PolicyFile, Source, emit};
use crate::table::{Filter, Lens, Sheet, Sort, Table};

const POLICY: &str = "
trustAdmission: {mode: Enforce, allowedPeers: ['c1*'], allowedIntents: [i0, i1]}
rules: [{id: big, when: {tokens: {above: 90}}, then: block}]";
const VERDICTS: &str = "
- {name: refused, request: {caller: c1, intent: i7, tokens: 1}, expect: {admitted: false}}
- {name: let in, request: {caller: c1, intent: i1, tokens: 1}, expect: {admitted: true}, tags: ['traffic intent=i1']}
- {name: stray, request: {caller: nobody}, expect: {admitted: true}}";

fn suite(text: &str) -> Arc<Suite> {
    Arc::new(Suite::parse(&Source::new("s.yaml", text)).unwrap())
}

/// Two files of groups of every size, half of which have changed from the baseline.
fn table() -> Arc<Table> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sheet = |name, rows| {
        let mut row = |n| {
            let [caller, intent] = [300, 40].map(|most| random.u32(..most) * random.u32(..most) / most);
            // The end of the longer file is a few large groups.
            let [caller, intent] =
                if n < 4500 { [caller, intent] } else { [100 + caller % 50, u32::from(n % 8 == 0) * 9] };
            let (tokens, minute) = (random.u8(..100), random.u8(10..60));
            let facts = format!("caller: c{caller}, intent: i{intent}, tokens: {tokens}");
            format!("- {{name: s{n}, request: {{{facts}, time: '2026-12-01T00:{minute}:00Z'}}}}\n")
        };
        Arc::new(Sheet::of_suite(Path::new(name), suite(&(0..rows).map(&mut row).collect::<String>())))
    };
    let [policy, baseline] = [POLICY.into(), POLICY.replace("c1*", "c2*").replace("i1", "i2")]
        .map(|text: String| Arc::new(PolicyFile::parse(Source::new("policy.yaml", text)).unwrap()));
    Arc::new(Table::new(Lens { policy, baseline, enforce: false }, &[sheet("a", 7500), sheet("bb", 500)], None))
}

fn all_that_is_said(review: &Review) -> Vec<String> {
    let shape = |timeline: &Timeline| (timeline.period, timeline.sparkline(review.period, 20));
    let mut said = vec![format!("{}; {}; {}", review.headline(), review.progress, review.stray_verdicts)];
    for section @ Section { count, callers, judged, groups, .. } in review.sections.iter().chain(&review.changes) {
        said.push(format!("{} {count} {callers} {judged} {:?}", section.title(), shape(&section.timeline)));
        for (at, group) in groups.iter().enumerate() {
            assert_eq!((groups.position(group.handle()), groups.count(at)), (Some(at), group.count));
            let outranked = Handle { rank: (Reverse(0), group.place), ..group.handle() };
            assert_eq!(groups.position(outranked), Some(at));
            let figures = (
                group.count,
                group.place,
                group.callers.busiest(99),
                group.ruling(),
                group.note(),
                shape(&group.timeline),
            );
            said.push(format!(
                "{} {} {figures:?} {}",
                group.id(),
                group.label(),
                emit::one_line(&group.specimen(End::Farthest))
            ));
        }
    }
    said
}

#[test]
fn a_review_is_the_same_however_many_groups_were_set_aside() {
    let (table, filter) = (table(), Filter::default());
    let [whole, some, none] = [usize::MAX / 2, 100, 0].map(|room| {
        let reviewer = Reviewer::with_room(&table.lens.policy.policy, &filter, verdicts::read(&suite(VERDICTS)), room);
        reviewer.add(&table, |sheet| Some(sheet.path.as_os_str().len()));
        let review = reviewer.finish();
        let groups = review.sections.iter().chain(&review.changes).flat_map(|section| section.groups.iter());
        let sizes = [1, aside::FEW_ROWS, chains::MOST_ROWS as usize, callers::MOST_WAITING, usize::MAX];
        let kinds = BTreeSet::from_iter(groups.map(|group| sizes.partition_point(|size| *size < group.count)));
        assert_eq!(kinds.len(), sizes.len(), "each size of group is kept in another way: {kinds:?}");
        all_that_is_said(&review)
    });
    assert!(whole.len() > 2000 && whole[0].contains("2 of ") && whole[0].ends_with("; 1"), "{}", whole[0]);
    for other in [some, none] {
        assert_eq!(whole.len(), other.len());
        whole.iter().zip(other).for_each(|(whole, other)| assert_eq!(*whole, other));
    }
}

#[test]
fn verdicts_taken_in_give_the_review_that_grouping_again_does() {
    let (table, filter, folder) = (table(), Filter::default(), tempfile::tempdir().unwrap());
    let path = folder.path().join("reviewed.yaml");
    std::fs::write(&path, VERDICTS).unwrap();
    let afresh = || {
        let judgements = verdicts::read(&suite(&std::fs::read_to_string(&path).unwrap()));
        let reviewer = Reviewer::with_room(&table.lens.policy.policy, &filter, judgements, 100);
        reviewer.add(&table, |sheet| Some(sheet.path.as_os_str().len()));
        reviewer.finish()
    };
    let (mut review, mut steps) = (afresh(), Vec::new());
    let says = [Say::Is(Ruling::Wrong), Say::Note("hm"), Say::Is(Ruling::Right), Say::Note("")];
    for (say, every) in says.map(Some).into_iter().chain([None]).zip([60, 40, 30, 20, 50]) {
        let (step, marks) =
            verdicts::give(&mut Default::default(), &path, review.sections[0].groups.iter().step_by(every), say)
                .unwrap();
        review.mark(marks);
        steps.push(step);
    }
    assert_eq!(all_that_is_said(&review), all_that_is_said(&afresh()));
    steps.drain(2..).rev().for_each(|step| review.mark(step.undo(&mut Default::default(), &path).unwrap()));
    assert_eq!(all_that_is_said(&review), all_that_is_said(&afresh()));
}

#[test]
fn the_filter_for_a_group_finds_just_its_rows() {
    let (table, filter) = (table(), Filter::default());
    let reviewer = Reviewer::new(&table.lens.policy.policy, &filter, Vec::new());
    reviewer.add(&table, |_| Some(0));
    let found = |query: String| table.select(&query.parse().unwrap(), Sort::File).len();
    for section in reviewer.finish().sections {
        for group in section.groups.iter().step_by(100) {
            assert_eq!(found(format!("group:{}", group.id())), group.count, "{}", group.label());
            let filter = format!("group:{}", group.id()).parse().unwrap();
            group.introduce_to(&filter);
            assert_eq!(table.select(&filter, Sort::File).len(), group.count);
            assert_eq!(found(format!("-group:{}", group.id())), table.len() - group.count);
        }
    }
}

#[test]
fn a_group_is_described_in_the_mode_of_its_first_request() {
    let policy = Arc::new(PolicyFile::parse(Source::new("policy.yaml", POLICY)).unwrap());
    let sheet = |name, text| Arc::new(Sheet::of_suite(Path::new(name), suite(text)));
    let later = sheet("bb", "[{name: a, request: {caller: c1, intent: i1, tokens: 1}}]");
    let first = sheet("a", "[{name: b, mode: Disabled, request: {caller: stranger}}]");
    let (filter, lens) = (Filter::default(), Lens::new(Arc::clone(&policy), false));
    let reviewer = Reviewer::new(&policy.policy, &filter, Vec::new());
    for sheet in [later, first] {
        reviewer.add(&Arc::new(Table::new(lens.clone(), &[sheet], None)), |it| Some(it.path.as_os_str().len()));
    }
    let review = reviewer.finish();
    let group = review.sections[0].only_group().unwrap();
    assert_eq!((group.count, &*group.id(), &*group.label()), (2, "allowed", "no stage fails"));
}
