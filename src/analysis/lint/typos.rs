//! Names that match nothing else in the policy.

use super::Found;
use crate::analysis::vocabulary::{Role, Vocabulary};
use crate::analysis::{Budget, Undecided};
use crate::engine::Name;
use crate::files::read::lint::LintId;
use crate::text::nearest;

pub(super) fn check(found: &mut Found, budget: Budget) -> Result<(), Undecided> {
    let vocabulary = Vocabulary::new(&found.file.policy);
    for &(stray, setting) in vocabulary.uses.iter().filter(|(one, _)| vocabulary.is_stray(*one)) {
        budget.check()?;
        let name = stray.name;
        let (message, near) = if stray.role == Role::Approval {
            let near = nearest(name.as_str(), vocabulary.introduced(stray)).map(Name::new);
            (format!("no environment or boundary has the effect {name}, so it guards nothing"), near)
        } else if let Some(near) = vocabulary.meant(stray) {
            (format!("{name} matches nothing else in the policy"), Some(near.clone()))
        } else {
            continue;
        };
        let help = near.map_or("correct it or delete it".into(), |near| format!("did you mean `{near}`?"));
        found.add(LintId::LikelyTypo, setting, message, &help);
    }
    Ok(())
}
