//! Conditions in words.

use crate::engine::{Subject, Test, TestKind, Values};

pub fn clause(tests: &[Test]) -> String {
    tests.iter().map(test).collect::<Vec<_>>().join(" and ")
}

pub fn test(Test { subject, kind }: &Test) -> String {
    match kind {
        TestKind::Is(listed) => format!("{subject} is {}", values(subject, listed).join(", ")),
        TestKind::Not(listed) => format!("{subject} is not {}", values(subject, listed).join(", ")),
        TestKind::Compare(bound, limit) => format!("{subject} {bound} {}", subject.show(*limit)),
        TestKind::Present(true) => format!("{subject} is present"),
        TestKind::Present(false) => format!("{subject} is not present"),
    }
}

pub fn values(subject: &Subject, values: &Values) -> Vec<String> {
    match values {
        Values::Names(names) => names.entries().iter().map(ToString::to_string).collect(),
        Values::Numbers(numbers) => numbers.entries().iter().map(|number| subject.show(*number)).collect(),
        Values::Flags(flags) => flags.iter().map(ToString::to_string).collect(),
    }
}
