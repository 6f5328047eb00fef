//! What deciding a request again can take from its objections before an edit.
//!
//! A stage that the edit does not reach finds what it found before. So it need not be tested if it passed, and a request
//! that the edit does not reach at all keeps its objections.

mod moves;
mod reach;
mod touch;

use self::moves::Moves;
pub(crate) use self::reach::RequestList;
use self::reach::{Requests, Touch};
use super::failures::MANY_RULES;
use super::pipeline::in_force;
use super::{Condition, Facts, Gate, Key, Mode, Objections, Policy, Stage, Word};

/// In a reach, beside the stages' bits: a gate may run that did not, or the reverse.
const SWITCHES: u16 = Stage::Rules.bit() << 1;

pub(crate) struct Edit<'a> {
    pub new: &'a Policy,
    touches: Vec<Touch>,
    /// A bit for each stage whose waiver it alters, and perhaps that for the gates' switches.
    switched: u16,
    moves: Moves,
}

impl<'a> Edit<'a> {
    pub fn between(old: &Policy, new: &'a Policy) -> Self {
        let mut touches = touch::all(old, new);
        let is_of_all = |touch: &Touch| matches!(touch.requests, Requests::All);
        let everywhere = touches.iter().filter(|touch| is_of_all(touch)).fold(0, |all, touch| all | touch.stages);
        touches.retain(|touch| is_of_all(touch) || touch.stages & !everywhere != 0);
        Self { new, touches, switched: switched(old, new), moves: Moves::between(old, new) }
    }

    /// Whether every request keeps its objections just as they are, as it does if only a gate's mode has changed.
    pub fn reaches_none(&self) -> bool {
        self.touches.is_empty() && self.switched == 0 && self.moves.are_none()
    }

    /// For each request, a bit for each stage that may find otherwise for it, even one that is off. With none, it also
    /// has the profiles and the filled facts that it had, so a gate's `when` answers as it did.
    pub fn reaches(&self, requests: &impl RequestList) -> Vec<u16> {
        let mut reaches = vec![self.switched; requests.len()];
        self.touches.iter().for_each(|touch| touch.mark(self.new, requests, &mut reaches));
        reaches
    }

    /// The stages that it also reaches for any request that had these objections.
    #[inline(always)]
    pub fn reach_of(&self, before: &Objections) -> u16 {
        Stage::Rules.bit_if(self.moves.reorders_rules && before.fired.is_some())
    }

    /// Objections from before, in the new policy's places. They stand as far as it does not reach their request. The
    /// agent is left to [`Edit::moved_agent`].
    pub fn carry(&self, found: Objections) -> Objections {
        Objections {
            firsts: found.firsts.map(|it| self.moves.first(it)),
            fired: self.moves.fired(found.fired),
            ..found
        }
    }

    /// The place that an agent has now.
    #[inline(always)]
    pub fn moved_agent(&self, at: u32) -> u32 {
        self.moves.agent(at)
    }

    /// If it reaches a request's gates, renews their part of its carried objections, and gives the key of that part.
    #[inline(always)]
    pub fn renew_gates(
        &self,
        found: &mut Objections,
        (facts, target, as_if): (Facts, Option<u32>, Option<Mode>),
        reach: u16,
    ) -> Option<Key> {
        if reach & !Stage::Rules.bit() == 0 {
            return None;
        }
        // Nothing is known of a gate that did not run.
        let suspects = reach | found.marks.failed() | !found.marks.of_gates_that_ran();
        let (Objections { mut marks, firsts, .. }, key) = self.new.put_to_gates(facts, target, as_if, suspects);
        // Other stages have been passed over, and run as they did if their gate does.
        marks.check(found.marks.checked() & !suspects & marks.of_gates_that_ran());
        (found.marks, found.firsts) = (marks, firsts);
        Some(key)
    }

    /// The same for its rules.
    #[inline(always)]
    pub fn renew_rules(&self, found: &mut Objections, facts: Facts, as_if: Option<Mode>, reach: u16) -> Option<Key> {
        let (fired, key) =
            (reach & Stage::Rules.bit() != 0).then(|| self.new.put_to_rules(facts, as_if, MANY_RULES))?;
        found.fired = fired;
        Some(key)
    }
}

/// A gate's `when`, if the gate is on.
fn running(policy: &Policy, gate: Gate) -> Option<Option<&Condition>> {
    policy.gate(gate).and_then(|(mode, when)| in_force(mode, None).map(|_| when))
}

fn switched(old: &Policy, new: &Policy) -> u16 {
    let waived = |Policy { trust, agents, .. }: &Policy| {
        let gate = trust.as_ref();
        Stage::Schema.bit_if(gate.is_some_and(|gate| gate.allows_schema_mismatch(agents)))
            | Stage::Budget.bit_if(gate.is_some_and(|gate| gate.allows_budget_exceeded(agents)))
    };
    let switches_gate = Gate::ALL.iter().any(|gate| running(old, *gate) != running(new, *gate));
    (waived(old) ^ waived(new)) | if switches_gate { SWITCHES } else { 0 }
}
