//! The filter that finds a group's requests again once the policy has let them in.

use super::Group;
use super::traits::span;
use crate::engine::{Fact, Number, Seen, Subject, Value, Word};
use crate::table::query::{self, quoted};
use crate::text::brief;

impl Group {
    /// A filter that finds this traffic under any policy.
    pub fn traffic(&self) -> String {
        let terms = || {
            let terms = self.causes_as(|subject, seen, range| self.term(subject, seen, range)).1;
            terms.into_iter().filter(|term| !term.is_empty()).collect::<Vec<_>>().join(" ")
        };
        self.query.clone().unwrap_or_else(terms)
    }

    /// What holds of one fact in all its requests.
    fn term(&self, subject: &Subject, seen: Seen, range: Option<(Number, Number)>) -> String {
        let key = query::key(&subject.key());
        match seen {
            Seen::Missing => format!("-{key}:*"),
            Seen::Name(name) => format!("{key}={}", quoted(name.as_str())),
            Seen::Word(word) => self.trust_terms(subject, word).unwrap_or_else(|| format!("{key}={}", quoted(word))),
            Seen::Text(Some(pattern)) => format!("{key}:{}", quoted(pattern.as_str())),
            // No filter can say "any other", and a verdict's test is about its own example only.
            Seen::Text(None) => match subject.value(&self.example.facts()) {
                Some(Value::Text(text)) => format!("{key}={}", quoted(text.as_str())),
                _ => String::new(),
            },
            Seen::Number(number, _) => {
                let (least, most) = range.unwrap_or((number, number));
                format!("{key}>={least} {key}<={most}")
            }
        }
    }

    /// In place of a trust level that the policy gave one caller, since mending the policy may give it another.
    fn trust_terms(&self, subject: &Subject, level: &str) -> Option<String> {
        let is_given = *subject == Subject::Fact(Fact::Trust) && self.example.trust.map(Word::text) != Some(level);
        let caller = self.example.name(Fact::Caller).filter(|_| is_given && self.callers.len() == 1)?;
        let is_named = self.causes().1.iter().any(|other| other.subject == Subject::Fact(Fact::Caller));
        let has_level = self.policy().agents.get(Some(caller)).is_some_and(|(_, agent)| agent.trust_level.is_some());
        let terms = [
            (!is_named).then(|| format!("caller={}", quoted(caller.as_str()))),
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
