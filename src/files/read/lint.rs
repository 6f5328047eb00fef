//! The ids that `lint.allow` may list.

use crate::engine::words;

words! {
    pub enum LintId {
        /// A rule that never fires, or only where something else decides.
        DeadRule = "dead_rule",
        /// A rule that fires on every request.
        AlwaysFires = "always_fires",
        /// A rule that fires on unrelated requests only because they lack its fact.
        MissingFact = "missing_fact",
        /// A policy that, once enforced, admits no request.
        AdmitsNothing = "admits_nothing",
        /// A gate that checks nothing.
        IdleGate = "idle_gate",
        /// An empty list that switches a check off.
        EmptyList = "empty_list",
        /// A trust gate left to its default mode, DryRun.
        DefaultMode = "default_mode",
        /// A limit that no stage reads.
        UnreadLimit = "unread_limit",
        /// An effect that an environment allows, but whose boundary it can never meet.
        UnmeetableBoundary = "unmeetable_boundary",
        /// A name that matches nothing else in the policy.
        LikelyTypo = "likely_typo",
    }
}
