//! The filter that finds a group's requests again once the policy has let them in.

use super::Group;
use super::traits::{Trait, span};
use crate::engine::{Fact, Subject, Word};
use crate::table::query;
use crate::text::brief;

impl Group {
    /// A filter that finds this traffic under any policy.
    pub fn traffic(&self) -> String {
        let terms = || {
            let traits = self.causes().1;
            let term = |found: &Trait| self.trust_terms(found, &traits).unwrap_or_else(|| found.term.clone());
            traits.iter().map(term).filter(|term| !term.is_empty()).collect::<Vec<_>>().join(" ")
        };
        self.query.clone().unwrap_or_else(terms)
    }

    /// In place of a trust level that the policy gave one caller, since mending the policy may give it another.
    fn trust_terms(&self, found: &Trait, all: &[Trait]) -> Option<String> {
        let is_given =
            found.subject == Subject::Fact(Fact::Trust) && self.example.trust.map(Word::text) != Some(&found.value);
        let caller = self.example.name(Fact::Caller).filter(|_| is_given && self.callers.len() == 1)?;
        let is_named = all.iter().any(|other| other.subject == Subject::Fact(Fact::Caller));
        let has_level = self.policy().agents.get(Some(caller)).is_some_and(|(_, agent)| agent.trust_level.is_some());
        let terms = [
            (!is_named).then(|| format!("caller={}", query::quoted(caller.as_str()))),
            (!has_level).then(|| "-trust:*".into()),
        ];
        Some(terms.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// A traffic query in the words of a label. The text of an attribute may be a command, so it is left out.
pub fn as_label(traffic: &str) -> String {
    let (mut terms, mut words) = (query::terms(traffic).filter_map(query::parts).peekable(), Vec::new());
    while let Some((key, operator, value)) = terms.next() {
        let most = terms.next_if(|(next, then, _)| (next, operator, *then) == (&key, ">=", "<="));
        words.push(match (key.strip_prefix('-'), operator, most) {
            (Some(key), ":", _) if value == "*" => format!("{key} missing"),
            (None, _, Some((.., most))) => format!("{key} {}", span((value, most))),
            (.., None) if operator == "=" && key.contains("attributes.") => format!("{key} …"),
            (None, "=", _) => format!("{key} {}", brief(&value)),
            (None, ":", _) => format!("{key} like {}", brief(&value)),
            _ => format!("{key}{operator}{}", brief(&value)),
        });
    }
    crate::text::escape(&words.join(", ")).into()
}

#[cfg(test)]
mod tests {
    use super::as_label;

    #[test]
    fn a_query_reads_as_a_label_and_repeats_no_attribute() {
        assert_eq!(
            as_label(r#"target="a b" tokens>=5 tokens<=9 seconds>=2 seconds<=2 -risk:* attributes.c:"rm*""#),
            "target a b, tokens 5–9, seconds 2, risk missing, attributes.c like rm*"
        );
        assert_eq!(as_label(r#"attributes.c="echo ""a b""" intent="""x""#), r#"attributes.c …, intent "x"#);
    }
}
