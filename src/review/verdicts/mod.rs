//! Reviewers' verdicts, kept as ordinary scenarios so that a wrong decision is a failing test.

mod swap;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::swap::{Swap, Written, revised};
use super::{End, Group, Handle};
use crate::engine::{Mode, Request, Word, words};
use crate::files::edit::scenarios::{Changes, Editor};
use crate::files::edit::{Rewrite, Tree};
use crate::files::emit;
use crate::files::read::scenario::Suite;
use crate::text::grouped;

const BLANK: &str = "title: Review verdicts\nscenarios: []\n";
/// The tag that holds a filter for the traffic that a verdict was given on.
const TRAFFIC: &str = "traffic ";
/// Each is a scenario, and no one has looked at more than this.
pub const MOST_AT_ONCE: usize = 5000;

/// One scenario of the file.
#[derive(Debug)]
pub struct Judgement {
    pub name: String,
    pub request: Request,
    /// `None` if there is only a note.
    pub should_admit: Option<bool>,
    /// What the reviewer said of the decision as it was then.
    pub said: Option<Ruling>,
    pub note: Option<String>,
    pub traffic: Option<String>,
}

words! {
    /// How a group's verdicts stand with its decision now.
    pub enum Ruling { Right = "right", Wrong = "wrong", Fixed = "fixed", Disputed = "disputed" }
}

impl Ruling {
    pub(super) fn of(judgements: &[Arc<Judgement>], admitted: bool) -> Option<Self> {
        let rulings = judgements.iter().filter_map(|judgement| {
            Some(match (judgement.should_admit? == admitted, judgement.said) {
                (false, _) => Self::Wrong,
                (true, Some(Self::Wrong)) => Self::Fixed,
                (true, _) => Self::Right,
            })
        });
        rulings.reduce(
            |a, b| if (a == Self::Wrong) == (b == Self::Wrong) && a != Self::Disputed { a } else { Self::Disputed },
        )
    }
}

pub fn read(suite: &Suite) -> Vec<Judgement> {
    let judgements = suite.scenarios.iter().map(|scenario| Judgement {
        name: scenario.name.clone(),
        request: scenario.request(0),
        should_admit: scenario
            .expect
            .as_ref()
            .and_then(|expect| expect.admitted.or(expect.status.map(|status| status.admitted()))),
        said: scenario.tags.iter().find_map(|tag| Ruling::parse(tag)),
        note: scenario.note.clone(),
        traffic: scenario.tags.iter().find_map(|tag| tag.strip_prefix(TRAFFIC)).map(String::from),
    });
    judgements.collect()
}

/// What a reviewer says about some groups. What is not said stays as it was.
#[derive(Clone, Copy)]
pub enum Say<'a> {
    Is(Ruling),
    Note(&'a str),
}

impl Judgement {
    /// `None` if that leaves nothing to say.
    fn of(group: &Group, say: Say) -> Option<Self> {
        let earlier = group.judgements.first();
        let (said, should_admit, note) = match say {
            Say::Is(ruling) => (Some(ruling), Some(group.status.admitted() == (ruling == Ruling::Right)), group.note()),
            Say::Note(note) => (earlier.and_then(|it| it.said), earlier.and_then(|it| it.should_admit), note.into()),
        };
        let end = End::standing_for(should_admit != Some(false));
        let mut request = Request { id: None, trace_id: None, time: None, ..group.specimen(end) };
        request.extras.approval.iter_mut().for_each(|approval| approval.id = None);
        if request == Request::default() {
            request.id = Some("unnamed".into());
        }
        let [note, traffic] = [note, group.traffic()].map(|text| Some(text).filter(|text| !text.is_empty()));
        (should_admit.is_some() || note.is_some()).then(|| Self {
            name: group.label(),
            request,
            should_admit,
            said,
            note,
            traffic,
        })
    }

    fn scenario(&self) -> Tree {
        #[derive(Serialize)]
        struct Expect {
            admitted: bool,
        }
        #[derive(Serialize)]
        struct Scenario<'a> {
            name: &'a str,
            mode: Mode,
            request: &'a Request,
            #[serde(skip_serializing_if = "Option::is_none")]
            expect: Option<Expect>,
            #[serde(skip_serializing_if = "Option::is_none")]
            note: &'a Option<String>,
            tags: Vec<String>,
        }
        let Self { name, request, should_admit, said, note, traffic } = self;
        let traffic = traffic.iter().map(|query| format!("{TRAFFIC}{query}"));
        let tags = said.iter().map(Ruling::to_string).chain(traffic).collect();
        let expect = should_admit.map(|admitted| Expect { admitted });
        emit::to_node(&Scenario { name, mode: Mode::Enforce, request, expect, note, tags })
    }
}

/// A group, and the verdicts that it has from now on.
pub type Mark = (Handle, Vec<Arc<Judgement>>);

/// A change to the file that can be taken back.
pub struct Step {
    rewrite: Rewrite,
    /// The way back for each group, should the file have changed elsewhere since.
    back: Vec<Swap>,
    before: Vec<Mark>,
}

/// Replaces the verdicts that the groups are known to have, and no others: one that another reviewer has just
/// given stays beside the new one. With nothing to `say`, they are only removed.
pub fn give<'a>(
    editor: &mut Editor,
    path: &Path,
    groups: impl Iterator<Item = Cow<'a, Group>>,
    say: Option<Say>,
) -> Result<(Step, Vec<Mark>)> {
    let groups: Vec<_> = groups.take(MOST_AT_ONCE + 1).collect();
    ensure!(
        groups.len() <= MOST_AT_ONCE,
        "that is more than {} groups; narrow them with a filter first",
        grouped(MOST_AT_ONCE)
    );
    let disputed = groups.iter().any(|group| group.ruling() == Some(Ruling::Disputed));
    ensure!(!(disputed && matches!(say, Some(Say::Note(_)))), "its verdicts disagree; settle that first");
    let known = |it: &Arc<Judgement>| Written { name: it.name.clone(), said: it.said, note: it.note.clone() };
    let swap = |(group, new): (&Cow<Group>, &Option<Judgement>)| Swap {
        old: group.judgements.iter().map(known).collect(),
        new: new.iter().map(Judgement::scenario).collect(),
    };
    let mut new: Vec<_> = groups.iter().map(|group| Judgement::of(group, say?)).collect();
    let swaps: Vec<_> = groups.iter().zip(&new).map(swap).collect();
    let make = |file: &mut Changes| Ok(Vec::from_iter(swaps.iter().map(|swap| swap.make(file, revised))));
    let (back, rewrite) = editor.change(path, Some(BLANK), Swap::names(&swaps), make)?;
    // The file may have had a scenario of that name.
    new.iter_mut().flatten().zip(Swap::names(&back)).for_each(|(judgement, name)| judgement.name = name.into());
    let before = groups.iter().map(|group| (group.handle(), group.judgements.clone())).collect();
    let after = groups.iter().zip(new).map(|(group, new)| (group.handle(), new.into_iter().map(Arc::new).collect()));
    Ok((Step { rewrite, back, before }, after.collect()))
}

impl Step {
    /// Takes the step back, unless someone else has built on it.
    pub fn undo(&self, editor: &mut Editor, path: &Path) -> Result<Vec<Mark>> {
        let is_whole =
            |swap: &Swap, file: &mut Changes| swap.make(file, |_, earlier| earlier.clone()).new.len() == swap.old.len();
        let swap_back = |file: &mut Changes| {
            ensure!(
                self.back.iter().all(|swap| is_whole(swap, file)),
                "that verdict has been changed in the file since"
            );
            Ok(())
        };
        if self.rewrite.revert().is_err() {
            editor.change(path, Some(BLANK), Swap::names(&self.back), swap_back)?;
        }
        Ok(self.before.clone())
    }
}
