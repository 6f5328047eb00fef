//! What an edit admits and refuses, over every possible request.

mod settings;

use hashbrown::{HashMap, HashSet};
pub use settings::Changed;

use super::proof::{Failure, Formula, Reading, Space};
use super::{Budget, Undecided};
use crate::engine::{Decision, Mode, Name, Policy, Request, Setting, Stage, words};

/// The most witnesses for one direction in one mode.
const MOST_WITNESSES: usize = 12;
/// If more checks than this are stricter, this many are tried one by one first.
const LEADS: usize = 48;

words! {
    pub enum Comparison {
        /// Both policies admit exactly the same requests.
        Equivalent = "equivalent",
        /// Some requests are newly refused, and none is newly admitted.
        Tighter = "tighter",
        /// Some requests are newly admitted, and none is newly refused.
        Looser = "looser",
        /// Some requests are newly admitted, and others newly refused.
        Mixed = "mixed",
        /// The proof ran out of time.
        Undecided = "undecided",
    }
}

impl Comparison {
    /// The word for two comparisons taken together.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Tighter, Self::Looser) => Self::Mixed,
            (_, graver) => graver,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Diff {
    /// `as_written` and `if_enforced` together.
    pub verdict: Comparison,
    pub as_written: Comparison,
    pub if_enforced: Comparison,
    /// One for each check that changed which requests get in. The newly admitted come first.
    pub witnesses: Vec<Witness>,
    /// There are further witnesses.
    pub more: bool,
    pub settings: Vec<Changed>,
    /// The environments whose profile changed while its `version` did not.
    pub stale_versions: Vec<(Name, u64)>,
}

/// A request that only one of the policies admits.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Witness {
    pub request: Request,
    /// The decisions are those as if enforced.
    pub enforced: bool,
    pub before: Decision,
    pub after: Decision,
    /// What refuses it: in the old policy if it is newly admitted, else in the new one.
    #[serde(skip)]
    pub setting: Option<Setting>,
}

/// Compares as written and as if enforced. With `enforce`, DryRun counts as Enforce in both.
pub fn diff(old: &Policy, new: &Policy, enforce: bool, budget: Budget) -> Diff {
    let (policies, space) = ([old, new], Space::new(&[old, new], &[], budget));
    let readings = policies.map(|policy| Reading::new(&space, policy));
    let mut search = Search { policies, witnesses: Vec::new(), more: false };
    let mut compare = |as_if| {
        let formulas = readings.each_ref().map(|reading| reading.formula(as_if));
        search.direction(&formulas, as_if, Comparison::Looser).and(search.direction(
            &formulas,
            as_if,
            Comparison::Tighter,
        ))
    };
    let as_written = compare(enforce.then_some(Mode::Enforce));
    let hides_nothing = enforce || !policies.iter().any(|policy| policy.has_dry_run());
    let if_enforced = if hides_nothing { as_written } else { compare(Some(Mode::Enforce)) };

    let Search { mut witnesses, more, .. } = search;
    witnesses.sort_by_key(|witness| !witness.after.admitted);
    let (settings, stale_versions) = (settings::changed(old, new), settings::stale_versions(old, new));
    Diff { verdict: as_written.and(if_enforced), as_written, if_enforced, witnesses, more, settings, stale_versions }
}

struct Search<'a> {
    policies: [&'a Policy; 2],
    witnesses: Vec<Witness>,
    more: bool,
}

impl Search<'_> {
    /// The checks by which one side refuses, less those that the other side makes as strictly. Those cannot be the
    /// difference, and after an edit to every profile the solver would take long to learn that of each.
    fn stricter<'s>(&self, side: usize, formulas: &[Formula<'s>; 2]) -> Result<Formula<'s>, Undecided> {
        let refusals = |side: usize| formulas[side].failures.iter().filter(|failure| !failure.status.admitted());
        let kind = |side: usize, failure: &Failure| {
            let rule = failure.setting.rule().map(|at| &self.policies[side].rules[at as usize].id);
            (failure.requests[0], failure.among, failure.code, rule)
        };
        let (space, mut twins, mut known) = (formulas[side].space, HashMap::<_, Vec<_>>::new(), HashMap::new());
        refusals(1 - side).for_each(|failure| twins.entry(kind(1 - side, failure)).or_default().push(failure.unmet));
        let mut matched: HashSet<_> = refusals(1 - side).map(|failure| failure.requests).collect();
        for failure in refusals(side) {
            if let Some(twins) = twins.get(&kind(side, failure)).filter(|_| !matched.contains(&failure.requests)) {
                let (own, theirs) = (failure.unmet, space.any(twins.iter().copied()));
                if (*known.entry((own, theirs)).or_insert_with(|| space.implies(own, theirs)))? {
                    matched.insert(failure.requests);
                }
            }
        }
        Ok(Formula {
            space,
            failures: refusals(side).filter(|failure| !matched.contains(&failure.requests)).copied().collect(),
        })
    }

    /// `direction` if some request changes that way.
    fn direction(&mut self, formulas: &[Formula; 2], as_if: Option<Mode>, direction: Comparison) -> Comparison {
        let (admits, refuses) = if direction == Comparison::Looser { (1, 0) } else { (0, 1) };
        let judge = |side: usize, request: &Request| self.policies[side].judge(request.facts(), as_if);
        let is_refusal = |failure: &Failure| !failure.status.admitted();
        let Ok(stricter) = self.stricter(refuses, formulas) else { return Comparison::Undecided };
        let (admitted, refused) = (formulas[admits].admitted(), !stricter.allowed());
        // Given thousands of checks at once, the solver can wander. Given one, it goes straight there.
        let mut leads = stricter.failures.iter().take(if stricter.failures.len() > LEADS { LEADS } else { 0 });

        let mut shown: Vec<(Option<Setting>, Option<Stage>)> = Vec::new();
        loop {
            let old_news =
                formulas[refuses].failing(|f| is_refusal(f) && shown.contains(&(Some(f.setting), f.code.stage())));
            let lead = leads.next().map(|failure| stricter.space.all(failure.requests));
            let found = stricter.space.find(&[admitted, lead.unwrap_or(refused), !old_news], |request| {
                let refusal = judge(refuses, request);
                !refusal.status.admitted()
                    && !shown.contains(&(refusal.setting, refusal.stage()))
                    && judge(admits, request).status.admitted()
            });
            let request = match found {
                Ok(Some(request)) if shown.len() < MOST_WITNESSES => request,
                Ok(None) if lead.is_some() => continue,
                Ok(None) if shown.is_empty() => return Comparison::Equivalent,
                Err(Undecided) if shown.is_empty() => return Comparison::Undecided,
                _ => {
                    self.more |= matches!(found, Ok(Some(_)));
                    return direction;
                }
            };
            let refusal = judge(refuses, &request);
            shown.push((refusal.setting, refusal.stage()));
            let [before, after] =
                self.policies.map(|policy| policy.explain(request.facts(), as_if).decision(request.id.as_deref()));
            let witness = Witness { request, enforced: as_if.is_some(), before, after, setting: refusal.setting };
            if !self.witnesses.iter().any(|earlier| earlier.way() == witness.way()) {
                self.witnesses.push(witness);
            }
        }
    }
}

impl Witness {
    /// The decision of the policy that refuses it.
    pub(super) fn refusal(&self) -> &Decision {
        if self.after.admitted { &self.before } else { &self.after }
    }

    fn way(&self) -> (bool, Option<Setting>, Option<Stage>) {
        (self.after.admitted, self.setting, self.refusal().stage)
    }
}
