//! Names that match nothing else in the policy.

use super::Found;
use crate::analysis::vocabulary::{Role, Vocabulary};
use crate::analysis::{Budget, Undecided, mentions};
use crate::engine::{Bound, Name, Number, Word};
use crate::files::read::lint::LintId;
use crate::text::nearest;

pub(super) fn check(found: &mut Found, budget: Budget) -> Result<(), Undecided> {
    comparisons_as_text(found);
    let vocabulary = Vocabulary::new(&found.file.policy);
    for &(stray, setting) in vocabulary.uses.iter().filter(|(one, _)| vocabulary.is_stray(*one)) {
        budget.check()?;
        let name = stray.name;
        let (message, near) = if stray.role == Role::Approval {
            let near = nearest(name.as_str(), vocabulary.introduced(stray)).map(Name::new);
            (format!("no environment or boundary has the effect {name}, so it guards nothing"), near)
        } else if let Some(near) = vocabulary.meant(stray) {
            (format!("{name} matches nothing else in the policy"), Some(near.clone()))
        } else if vocabulary.has_a_word_of(stray) {
            let listed = name.as_str().split_whitespace().filter(|word| !["or", "and"].contains(word));
            (
                format!("{} is one name", name.set_off()),
                Some(Name::new(&format!("[{}]", Vec::from_iter(listed).join(", ")))),
            )
        } else {
            continue;
        };
        let help = near.map_or("correct it or delete it".into(), |near| format!("did you mean `{near}`?"));
        found.add(LintId::LikelyTypo, setting, message, &help);
    }
    Ok(())
}

/// `attributes.amount: ">500"` asks for that very text.
fn comparisons_as_text(found: &mut Found) {
    let compares = |name: &&Name| {
        let number = name.as_str().trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let sign = name.as_str().strip_suffix(number).unwrap_or_default().trim();
        Number::parse(number).is_some() && (["<", "<=", ">", ">="].contains(&sign) || Bound::parse(sign).is_some())
    };
    for (condition, setting) in mentions::conditions(&found.file.policy) {
        let lists = condition.tests().filter_map(|test| mentions::names(&test.kind));
        for name in lists.flat_map(|list| list.entries()).filter(compares) {
            let help = "compare as in `{above: 500}`, or with `atLeast`, `atMost` or `below`";
            found.add(LintId::LikelyTypo, setting, format!("“{name}” is text, and compares nothing"), help);
        }
    }
}
