//! Requests that would get the same decision for the same reasons.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Timeline;
use super::verdicts::{Judgement, Ruling};
use crate::engine::{
    Attribute, Bound, Cause, Fact, Mode, Name, Number, Policy, Request, Seen, Stage, Status, Subject, Value, Verdict,
};
use crate::files::{PolicyFile, emit};
use crate::table::signature::{self, Signature};
use crate::table::{Change, Row};
use crate::text::{brief, either};

/// The groups of one code, or of one kind of change.
pub struct Section {
    pub status: Status,
    pub stage: Option<Stage>,
    pub code: String,
    pub change: Option<(Change, String)>,
    pub count: usize,
    pub callers: usize,
    pub timeline: Timeline,
    pub groups: Vec<Group>,
}

impl Section {
    /// `blocked / TrustLevelTooLow`, or `▲ allowed, was blocked / TrustLevelTooLow`.
    pub fn title(&self) -> String {
        let decision = brief(&emit::expectation(self.status, &self.code)).into_owned();
        self.change
            .as_ref()
            .map_or(decision.clone(), |(change, before)| format!("{} {decision}, was {before}", change.words().0))
    }
}

pub struct Group {
    pub signature: Box<[u8]>,
    /// As if enforced.
    pub status: Status,
    pub stage: Option<Stage>,
    pub code: String,
    /// What kind of change its requests have seen, and their decision before it.
    pub change: Option<(Change, String)>,
    pub count: usize,
    /// Its first request, and the number of the file and the line that it stands on.
    pub example: Request,
    pub place: (usize, u64),
    /// The least and the most of each number that had a part.
    pub ranges: Vec<(Number, Number)>,
    pub callers: HashMap<Name, usize>,
    pub timeline: Timeline,
    /// For admitted requests that a verdict sets apart: the query that finds them.
    pub query: Option<String>,
    pub judgements: Vec<Arc<Judgement>>,
    /// The policy whose checks the group fails, and the mode that shows them.
    pub(super) failing: (Arc<PolicyFile>, Option<Mode>),
}

/// One fact behind a group's failures.
pub struct Trait {
    pub subject: Subject,
    /// In words.
    pub value: String,
    pub range: Option<(Number, Number)>,
    /// The end of the range that is farthest past the limit.
    farthest: Option<Number>,
    /// A filter term that holds for the group's requests.
    term: String,
}

impl Group {
    pub(super) fn new(row: &Row, file: usize, signature: &Signature, verdict: &Verdict) -> Self {
        Self {
            signature: signature.bytes.as_slice().into(),
            status: verdict.status,
            stage: verdict.stage(),
            code: verdict.code_text(row.policy()).into(),
            change: None,
            count: 0,
            example: row.request(),
            place: (file, row.line()),
            ranges: signature.numbers.iter().map(|number| (*number, *number)).collect(),
            callers: HashMap::new(),
            timeline: Timeline::default(),
            query: None,
            judgements: Vec::new(),
            failing: (row.lens().policy.clone(), row.enforced()),
        }
    }

    #[inline]
    pub(super) fn add(&mut self, row: &Row, file: usize, numbers: &[Number]) {
        self.count += 1;
        if (file, row.line()) < self.place {
            (self.example, self.place) = (row.request(), (file, row.line()));
        }
        self.ranges
            .iter_mut()
            .zip(numbers)
            .for_each(|(range, number)| *range = (range.0.min(*number), range.1.max(*number)));
        if let Some(caller) = row.name_of(Fact::Caller) {
            match self.callers.get_mut(caller) {
                Some(count) => *count += 1,
                None => _ = self.callers.insert(caller.clone(), 1),
            }
        }
        row.second().into_iter().for_each(|second| self.timeline.add(second));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.ranges
            .iter_mut()
            .zip(&other.ranges)
            .for_each(|(range, more)| *range = (range.0.min(more.0), range.1.max(more.1)));
        self.timeline.merge(&other.timeline);
        other.callers.into_iter().for_each(|(caller, count)| *self.callers.entry(caller).or_default() += count);
        if other.place < self.place {
            (self.example, self.place) = (other.example, other.place);
        }
    }

    pub fn id(&self) -> String {
        signature::id(&self.signature)
    }

    /// The id of the group that its requests are in now, whatever set them apart here.
    pub fn present_id(&self) -> String {
        if self.status == Status::Allowed { signature::id(&[]) } else { self.id() }
    }

    fn policy(&self) -> &Policy {
        &self.failing.0.policy
    }

    /// The stages that fail, and the facts behind them, each once.
    pub fn causes(&self) -> (Vec<Stage>, Vec<Trait>) {
        let (mut stages, mut traits, mut ranges) = (Vec::new(), Vec::<Trait>::new(), self.ranges.iter());
        self.policy().causes(self.example.facts(), self.failing.1, None, |cause| match cause {
            Cause::Check(code, _) => stages.extend(code.stage().filter(|stage| !stages.contains(stage))),
            Cause::Fact(subject, seen) => {
                let range = matches!(seen, Seen::Number(..)).then(|| ranges.next().copied()).flatten();
                traits.extend(
                    traits
                        .iter()
                        .all(|known| known.subject != *subject)
                        .then(|| Trait::new(subject, seen, range, &self.example)),
                );
            }
        });
        (stages, traits)
    }

    /// `caller agent/x, tokens 8315–11579 above 8000`
    pub fn label(&self) -> String {
        let traits: Vec<_> = self.causes().1.iter().map(|found| format!("{} {}", found.subject, found.value)).collect();
        match &self.query {
            Some(query) => without_attribute_texts(query),
            None if traits.is_empty() => "every stage passes".into(),
            None => traits.join(", "),
        }
    }

    /// A filter that finds this traffic under any policy.
    pub fn traffic(&self) -> String {
        let terms = || {
            self.causes()
                .1
                .into_iter()
                .map(|found| found.term)
                .filter(|term| !term.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.query.clone().unwrap_or_else(terms)
    }

    pub fn reason(&self) -> String {
        self.policy().explain(self.example.facts(), self.failing.1).reason()
    }

    /// The busiest first.
    pub fn callers(&self) -> Vec<(&Name, usize)> {
        let mut callers: Vec<_> = self.callers.iter().map(|(caller, count)| (caller, *count)).collect();
        callers.sort_unstable_by_key(|(caller, count)| (std::cmp::Reverse(*count), caller.as_str()));
        callers
    }

    /// `a, b and 5 more`
    pub fn some_callers(&self, most: usize) -> String {
        match self.callers.len() {
            0 => String::new(),
            // Finding the busiest of very many is not worth a wait.
            many @ 20_000.. => crate::text::counted(many, "caller"),
            _ => either(self.callers().into_iter().map(|(caller, _)| caller), most).replace(" or ", ", "),
        }
    }

    /// The example with only the attributes that the policy tests.
    pub fn written_example(&self) -> Request {
        let mut request = self.example.clone();
        let tests = || self.policy().conditions().flat_map(|condition| condition.tests());
        request.extras.attributes.retain(|(name, _)| {
            tests().any(|test| matches!(&test.subject, Subject::Attribute(tested) if tested == name))
        });
        request
    }

    /// The same with the numbers that are farthest past their limits, so that a limit which admits it admits the whole group.
    pub fn specimen(&self) -> Request {
        let mut request = self.written_example();
        for Trait { subject, farthest, .. } in self.causes().1 {
            match (subject, farthest) {
                (Subject::Fact(Fact::Tokens), Some(number)) => {
                    request.tokens = number.as_whole().and_then(|whole| whole.try_into().ok())
                }
                (Subject::Fact(Fact::Seconds), Some(number)) => request.seconds = Some(number.as_f64()),
                (Subject::Attribute(name), Some(number)) => {
                    request.set_attribute(&name, Some(Attribute::Number(number)))
                }
                _ => {}
            }
        }
        request
    }

    pub fn ruling(&self) -> Option<Ruling> {
        Ruling::of(&self.judgements, self.status.admitted())
    }

    pub fn note(&self) -> String {
        self.judgements.iter().filter_map(|judgement| judgement.note.as_deref()).collect::<Vec<_>>().join(" ")
    }
}

/// A traffic query in words. The text of an attribute may be a command, so it is left out.
fn without_attribute_texts(query: &str) -> String {
    let parts: Vec<_> = query.split('"').collect();
    let term = |pair: &[&str]| match pair {
        [keys, _]
            if keys.rsplit(' ').next().is_some_and(|key| key.starts_with("attributes.") && key.ends_with('=')) =>
        {
            format!("{} …", &keys[..keys.len() - 1])
        }
        [keys, value] => format!("{} {}", keys.trim_end_matches(['=', ':']), brief(value)),
        rest => rest.concat(),
    };
    crate::text::escape(&parts.chunks(2).map(term).collect::<String>()).into()
}

impl Trait {
    fn new(subject: &Subject, seen: Seen, range: Option<(Number, Number)>, example: &Request) -> Self {
        let is_low = matches!(seen, Seen::Number(_, Some((Bound::Below | Bound::AtMost, _))));
        let farthest = range.map(|(least, most)| if is_low { least } else { most });
        let (value, term) = match seen {
            Seen::Missing => ("missing".into(), format!("-{subject}:*")),
            Seen::Word(word) => (brief(word).into(), format!("{subject}=\"{word}\"")),
            Seen::Text(Some(pattern)) => (format!("like {pattern}"), format!("{subject}:\"{}\"", pattern.as_str())),
            // No filter can say "any other", and a verdict's test is about its own example only.
            Seen::Text(None) => match subject.value(&example.facts()) {
                Some(Value::Text(text)) => ("other text".into(), format!("{subject}=\"{}\"", text.as_str())),
                _ => ("other text".into(), String::new()),
            },
            Seen::Number(number, limit) => {
                let (least, most) = range.unwrap_or((number, number));
                let span = if least == most { least.to_string() } else { format!("{least}–{most}") };
                let sign = |bound| match bound {
                    Bound::AtLeast => ">=",
                    Bound::AtMost => "<=",
                    Bound::Above => ">",
                    Bound::Below => "<",
                };
                let limit = limit.map(|(bound, limit)| format!(" ({} {limit})", sign(bound))).unwrap_or_default();
                (span + &limit, format!("{subject}>={least} {subject}<={most}"))
            }
        };
        Self { subject: subject.clone(), value, range, farthest, term }
    }
}
