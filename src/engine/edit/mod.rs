//! What deciding a request again can take from its verdict before an edit.
//!
//! A stage that the edit does not reach finds what it found before. So it need not be tested if it passed, and requests
//! that the edit does not reach at all mostly share a new verdict if they shared the old one.

mod reach;
mod touch;

use hashbrown::HashMap;

pub(crate) use self::reach::RequestList;
use self::reach::{Requests, Touch};
use super::pipeline::in_force;
use super::{Condition, Facts, Failures, Gate, MANY_RULES, Mode, Policy, Stage, Verdict, Word};

pub(crate) struct Edit<'a> {
    pub new: &'a Policy,
    as_if: Option<Mode>,
    /// A bit for each stage that it reaches for every request, and what it reaches besides.
    everywhere: u16,
    touches: Vec<Touch>,
    /// A bit for each stage that may be switched on or off even where the edit does not reach.
    switched: u16,
    /// A bit for each stage of a gate that has a `when`.
    conditional: u16,
    keeps_modes: bool,
    /// Of any rules that are not edited, the same one decides as did.
    keeps_rule_ranks: bool,
    /// For each agent's place before, its place now. One that has gone has 0, but the edit reaches all its requests.
    moves: Vec<u32>,
}

impl<'a> Edit<'a> {
    /// Each policy comes with the mode that it is judged in, which is not Disabled.
    pub fn between((old, old_as_if): (&Policy, Option<Mode>), (new, as_if): (&'a Policy, Option<Mode>)) -> Self {
        let places: HashMap<_, _> = old.rules.iter().enumerate().map(|(at, rule)| (&rule.id, at)).collect();
        let agents: HashMap<_, _> = new.agents.iter().map(|(at, key, _)| (key, at)).collect();
        let mode = |policy, gate| running(policy, gate).map(|(mode, _)| mode);
        let touches = touch::all(old, new);
        let of_all = touches.iter().filter(|touch| matches!(touch.requests, Requests::All));
        let everywhere = of_all.fold(0, |stages, touch| stages | touch.stages);
        let touches: Vec<_> = touches.into_iter().filter(|touch| touch.stages & !everywhere != 0).collect();
        let keeps_rule_order = new.rules.iter().filter_map(|rule| places.get(&rule.id)).is_sorted();
        let has_rule_in = |mode| new.rules.iter().any(|rule| rule.mode == mode);
        let mixes_modes = has_rule_in(Mode::Enforce) && has_rule_in(Mode::DryRun);
        Self {
            new,
            as_if,
            everywhere,
            touches,
            switched: switched(old, new),
            conditional: stages_of(|gate| matches!(running(new, gate), Some((_, Some(_))))),
            keeps_modes: old_as_if == as_if && Gate::ALL.iter().all(|gate| mode(old, *gate) == mode(new, *gate)),
            keeps_rule_ranks: keeps_rule_order && (old_as_if == as_if || !mixes_modes),
            moves: old.agents.iter().map(|(_, key, _)| agents.get(key).copied().unwrap_or_default()).collect(),
        }
    }

    /// For each request, a bit for each stage that may find otherwise for it, even one that is off. With none, it also
    /// has the profiles and the filled facts that it had, so a gate's `when` answers as it did.
    pub fn reaches(&self, requests: &impl RequestList) -> Vec<u16> {
        let mut reaches = vec![self.everywhere; requests.len()];
        self.touches.iter().for_each(|touch| touch.mark(self.new, requests, &mut reaches));
        reaches
    }

    /// Whether all the requests that had this verdict but for its agent, and that the edit does not reach, have one
    /// verdict now, each with the agent and the failures that it had.
    #[inline]
    pub fn keeps_together(&self, before: &Verdict) -> bool {
        let is_within = |stages: u16| before.failed & !stages == 0;
        let [trust, environment] = [Gate::Trust, Gate::Environment].map(Gate::stages);
        self.switched == 0
            && match before.failed {
                // The verdict does not show whether the gate ran, and `dry_run` depends on that.
                0 if before.checked & trust == 0 && self.conditional & trust != 0 => self.keeps_modes,
                _ if is_within(trust) || is_within(environment) => true,
                // Another of its failures may come first now.
                _ => self.keeps_rule_ranks && (self.keeps_modes || is_within(Stage::Rules.bit())),
            }
    }

    /// The place that an agent has now.
    #[inline]
    pub fn moved(&self, agent: u32) -> u32 {
        self.moves.get(agent as usize).copied().unwrap_or_default()
    }

    /// The same as [`Policy::judge_and_sum_up`], but quicker for knowing the edit's reach and the verdict before.
    #[inline(always)]
    pub fn judge(
        &self,
        facts: Facts,
        target: Option<u32>,
        own_mode: Option<Mode>,
        (before, had_many_rules): (&Verdict, bool),
        reach: u16,
    ) -> (Verdict, Option<Failures>) {
        // The rules are reached wherever a fact that some condition reads is filled otherwise.
        let reopened = if reach & Stage::Rules.bit() == 0 { 0 } else { self.conditional };
        let suspects = before.failed | reach | self.switched | reopened;
        // If it fires as many rules as it did, there is no need to count them.
        let many = if had_many_rules && reach & Stage::Rules.bit() == 0 { 1 } else { MANY_RULES };
        let (verdict, failures) = self.new.judge_and_sum_up(facts, target, own_mode.or(self.as_if), suspects, many);
        // Other stages may have been passed over, and run as they did. But the rules may be gone.
        let kept = before.checked & !(suspects | Stage::Rules.bit());
        (Verdict { checked: verdict.checked | kept, ..verdict }, failures)
    }
}

/// A gate's mode and its `when`, if it is on.
fn running(policy: &Policy, gate: Gate) -> Option<(Mode, Option<&Condition>)> {
    policy.gate(gate).filter(|(mode, _)| in_force(*mode, None).is_some())
}

fn stages_of(is_chosen: impl Fn(Gate) -> bool) -> u16 {
    Gate::ALL.iter().filter(|gate| is_chosen(**gate)).map(|gate| gate.stages()).sum()
}

/// The stages whose gate or waiver differs.
fn switched(old: &Policy, new: &Policy) -> u16 {
    let when = |policy, gate| running(policy, gate).map(|(_, when)| when);
    let waived = |Policy { trust, agents, .. }: &Policy| {
        let gate = trust.as_ref();
        Stage::Schema.bit_if(gate.is_some_and(|gate| gate.allows_schema_mismatch(agents)))
            | Stage::Budget.bit_if(gate.is_some_and(|gate| gate.allows_budget_exceeded(agents)))
    };
    stages_of(|gate| when(old, gate) != when(new, gate)) | (waived(old) ^ waived(new))
}
