//! Names that match nothing else in the policy.

use super::Found;
use crate::analysis::spelling::{Role, Spelling};
use crate::analysis::{Budget, Undecided, mentions};
use crate::engine::{Bound, Name, Number, Word};
use crate::files::read::lint::LintId;
use crate::text::{brief, nearest};

pub(super) fn check(found: &mut Found, budget: Budget) -> Result<(), Undecided> {
    comparisons_as_text(found);
    let spelling = Spelling::new(&found.file.policy);
    for &(stray, setting) in spelling.uses.iter().filter(|(one, _)| spelling.is_stray(*one)) {
        budget.check()?;
        let name = stray.name;
        let (message, near) = if stray.role == Role::Approval {
            let near = nearest(name.as_str(), spelling.introduced(stray)).map(String::from);
            (format!("no environment or boundary has the effect {name}, so it guards nothing"), near)
        } else if let Some(near) = spelling.meant(stray) {
            (format!("{name} matches nothing else in the policy"), Some(near.as_str().into()))
        } else if let Some(names) = spelling.names_in(stray) {
            (format!("{} is one name", name.set_off()), Some(format!("[{}]", names.join(", "))))
        } else {
            continue;
        };
        let help = near.map_or("correct it or delete it".into(), |near| format!("did you mean `{}`?", brief(&near)));
        found.add(LintId::LikelyTypo, setting, message, &help);
    }
    Ok(())
}

/// `attributes.amount: ">500"` asks for that very text.
fn comparisons_as_text(found: &mut Found) {
    let compares = |name: &&Name| {
        let after_sign = name.as_str().strip_prefix(['<', '>']).map(|rest| rest.trim_start_matches(['=', ' ', '$']));
        let after_word = name.as_str().split_once(' ').and_then(|(word, rest)| Bound::parse(word).map(|_| rest));
        after_sign.or(after_word).and_then(Number::parse).is_some()
    };
    for (condition, setting) in mentions::conditions(&found.file.policy) {
        let lists = condition.tests().filter_map(|test| test.kind.names());
        for name in lists.flat_map(|list| list.entries()).filter(compares) {
            let help = "compare as in `{above: 500}`, or with `atLeast`, `atMost` or `below`";
            found.add(LintId::LikelyTypo, setting, format!("“{name}” is text, and compares nothing"), help);
        }
    }
}
