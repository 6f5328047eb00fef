//! The result of `diff`, as text, Markdown and JSON.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::Palette;
use super::markup::code;
use super::{labelled, shown};
use crate::analysis::{Changed, Comparison, Diff, Witness};
use crate::engine::{Decision, Word};
use crate::files::{PolicyFile, emit};
use crate::table::{Change, Row};
use crate::text::{brief, counted, escape, grouped};

/// The most settings that text and Markdown list, and the most values in one list.
const SETTINGS: usize = 50;
const VALUES: usize = 10;

/// One policy beside its earlier self.
pub struct Compared {
    pub old: Arc<PolicyFile>,
    pub new: Arc<PolicyFile>,
    pub diff: Diff,
    pub rows: Rows,
}

/// The scenario and log rows that change.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rows {
    total: usize,
    invalid: usize,
    #[serde(flatten)]
    as_written: Moved,
    if_enforced: Moved,
    #[serde(skip)]
    pub ignored_keys: BTreeSet<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Moved {
    newly_admitted: usize,
    newly_refused: usize,
}

impl Rows {
    pub fn add(&mut self, as_written: &Row, enforced: &Row) {
        self.total += 1;
        self.invalid += usize::from(as_written.problem().is_some());
        for (moved, row) in [(&mut self.as_written, as_written), (&mut self.if_enforced, enforced)] {
            moved.newly_admitted += usize::from(row.change() == Some(Change::Admitted));
            moved.newly_refused += usize::from(row.change() == Some(Change::Refused));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.total += other.total;
        self.invalid += other.invalid;
        for (moved, more) in [(&mut self.as_written, other.as_written), (&mut self.if_enforced, other.if_enforced)] {
            moved.newly_admitted += more.newly_admitted;
            moved.newly_refused += more.newly_refused;
        }
        self.ignored_keys.extend(other.ignored_keys.iter().cloned());
    }
}

/// How users' text is set in a sentence.
type Quote = fn(&str) -> String;

fn plain(text: &str) -> String {
    escape(text).into()
}

fn listed<'a>(values: impl ExactSizeIterator<Item = &'a String>, quote: Quote) -> String {
    let more = values.len().checked_sub(VALUES).filter(|more| *more > 0).map(|more| format!("{} more", grouped(more)));
    values.take(VALUES).map(|value| quote(value)).chain(more).collect::<Vec<_>>().join(", ")
}

/// A policy that was added or removed counts as looser, since otherwise moving one would hide a loosening.
pub fn verdict(all: &[Compared], unmatched: &[PathBuf]) -> Comparison {
    all.iter().fold(if unmatched.is_empty() { Comparison::Equivalent } else { Comparison::Looser }, |verdict, one| {
        verdict.and(one.diff.verdict)
    })
}

impl Compared {
    fn summary(&self) -> String {
        let Diff { verdict, as_written, if_enforced, .. } = self.diff;
        if as_written == if_enforced {
            return verdict.about().into();
        }
        format!("{} As written it is {as_written}; as if enforced, {if_enforced}.", verdict.about())
    }

    fn settings(&self, quote: Quote) -> impl Iterator<Item = String> {
        let settings = &self.diff.settings;
        let line = move |Changed { setting, removed, added, keeps_some }: &Changed| {
            let [gone, new] = [removed, added].map(|values| listed(values.iter(), quote));
            match (removed.is_empty(), added.is_empty()) {
                (true, _) => format!("{}: added {new}", quote(setting)),
                (_, true) => format!("{}: removed {gone}", quote(setting)),
                _ if *keeps_some => format!("{}: removed {gone}; added {new}", quote(setting)),
                _ => format!("{}: {gone} → {new}", quote(setting)),
            }
        };
        let more = (settings.len() > SETTINGS).then(|| format!("and {} more", grouped(settings.len() - SETTINGS)));
        settings.iter().take(SETTINGS).map(line).chain(more)
    }

    fn details(&self, witness: &Witness, quote: Quote) -> Vec<(&'static str, String)> {
        let decision = |decision: &Decision| match decision.stage {
            None => decision.status.to_string(),
            Some(_) => {
                let code = quote(&brief(decision.code.as_deref().unwrap_or_default()));
                format!("{} / {code}: {}", decision.status, quote(&decision.reason))
            }
        };
        let refuser = if witness.after.admitted { &self.old } else { &self.new };
        let line = witness.setting.and_then(|setting| refuser.line(setting));
        let place = line.map(|line| ("policy", quote(&format!("{}:{line}", refuser.source.path.display()))));
        [("before", decision(&witness.before)), ("after", decision(&witness.after))].into_iter().chain(place).collect()
    }

    fn warnings(&self, quote: Quote) -> impl Iterator<Item = String> {
        self.diff.stale_versions.iter().map(move |(name, version)| {
            format!("The environment {} changed, but its version is still {version}.", quote(name.as_str()))
        })
    }

    fn notes(&self, quote: Quote) -> Vec<String> {
        let Rows { total, invalid, as_written, if_enforced, ref ignored_keys } = self.rows;
        let moved = |moved: Moved| {
            format!("{} newly admitted, {} newly refused", grouped(moved.newly_admitted), grouped(moved.newly_refused))
        };
        let enforced =
            if if_enforced == as_written { String::new() } else { format!("; as if enforced, {}", moved(if_enforced)) };
        let notes = [
            self.diff.more.then(|| "More checks changed than are shown.".into()),
            (total > 0)
                .then(|| format!("Of {}: {}{enforced}.", counted(total, "scenario and log row"), moved(as_written))),
            (invalid > 0).then(|| format!("{} could not be read.", counted(invalid, "log line"))),
            (!ignored_keys.is_empty())
                .then(|| format!("Unknown keys ignored in logs: {}.", listed(ignored_keys.iter(), quote))),
        ];
        notes.into_iter().flatten().collect()
    }
}

fn heading(witness: &Witness) -> String {
    let way = if witness.after.admitted { "▲ Newly admitted" } else { "▼ Newly refused" };
    format!("{way}{}", if witness.enforced { ", as if enforced" } else { "" })
}

/// `unmatched` are the policies that only one side holds.
pub fn text(all: &[Compared], unmatched: &[PathBuf], palette: Palette, out: &mut dyn Write) -> io::Result<()> {
    let Palette { good, bad, bold, dim } = palette;
    for one in all {
        if !one.diff.settings.is_empty() {
            writeln!(out, "{bold}Changed in {}{bold:#}", shown(&one.new.source.path))?;
            one.settings(plain).try_for_each(|line| writeln!(out, "     {line}"))?;
            writeln!(out)?;
        }
        for witness in &one.diff.witnesses {
            let style = if witness.after.admitted { bad } else { bold };
            writeln!(out, "{style}{}{style:#}", heading(witness))?;
            let request = ("request", emit::one_line(&witness.request));
            labelled([request].into_iter().chain(one.details(witness, plain)), palette, out)?;
        }
        one.warnings(plain).try_for_each(|warning| writeln!(out, "{bad}{warning}{bad:#}"))?;
        if all.len() == 1 || !one.diff.settings.is_empty() {
            one.notes(plain).iter().try_for_each(|note| writeln!(out, "{dim}{note}{dim:#}"))?;
        }
        let style = if one.diff.verdict > Comparison::Tighter { bad } else { good };
        writeln!(out, "{}: {style}{}{style:#}. {}", shown(&one.new.source.path), one.diff.verdict, one.summary())?;
    }
    unmatched.iter().try_for_each(|policy| {
        writeln!(out, "{}: added or removed, so there is nothing to compare; it counts as looser.", shown(policy))
    })
}

pub fn markdown(all: &[Compared], unmatched: &[PathBuf], out: &mut dyn Write) -> io::Result<()> {
    for one in all {
        let policy = code(&one.new.source.path.to_string_lossy());
        writeln!(out, "## {policy} is {}\n\n{}\n", one.diff.verdict, one.summary())?;
        one.warnings(code).try_for_each(|warning| writeln!(out, "**Warning:** {warning}\n"))?;
        one.notes(code).iter().try_for_each(|note| writeln!(out, "{note}\n"))?;
        if !one.diff.settings.is_empty() {
            writeln!(out, "### Settings\n")?;
            one.settings(code).try_for_each(|line| writeln!(out, "- {line}"))?;
            writeln!(out)?;
        }
        for witness in &one.diff.witnesses {
            // The request is one line that starts with a brace, so it cannot close the fence.
            writeln!(out, "### {}\n\n```yaml\n{}\n```\n", heading(witness), emit::one_line(&witness.request))?;
            one.details(witness, code).iter().try_for_each(|(label, text)| writeln!(out, "- {label}: {text}"))?;
            writeln!(out)?;
        }
    }
    unmatched.iter().try_for_each(|policy| {
        writeln!(
            out,
            "## {} was added or removed\n\nThere is nothing to compare, so it counts as looser.\n",
            code(&policy.to_string_lossy())
        )
    })
}

pub fn json(all: &[Compared], unmatched: &[PathBuf], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Placed<'a, T> {
        file: Cow<'a, str>,
        #[serde(flatten)]
        item: T,
    }
    #[derive(Serialize)]
    struct Stale<'a> {
        environment: &'a str,
        version: u64,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Document<'a> {
        verdict: Comparison,
        as_written: Comparison,
        if_enforced: Comparison,
        settings: Vec<Placed<'a, &'a Changed>>,
        witnesses: Vec<Placed<'a, &'a Witness>>,
        stale_versions: Vec<Placed<'a, Stale<'a>>>,
        rows: &'a Rows,
        ignored_keys: &'a BTreeSet<String>,
        unmatched_policies: Vec<Cow<'a, str>>,
    }
    fn placed<'a, I: IntoIterator>(all: &'a [Compared], items: fn(&'a Diff) -> I) -> Vec<Placed<'a, I::Item>> {
        let of = |one: &'a Compared| {
            items(&one.diff).into_iter().map(|item| Placed { file: one.new.source.path.to_string_lossy(), item })
        };
        all.iter().flat_map(of).collect()
    }

    let together =
        |word: fn(&Diff) -> _| all.iter().map(|one| word(&one.diff)).fold(Comparison::Equivalent, Comparison::and);
    let mut rows = Rows::default();
    all.iter().for_each(|one| rows.merge(&one.rows));
    let document = Document {
        verdict: verdict(all, unmatched),
        as_written: together(|diff| diff.as_written),
        if_enforced: together(|diff| diff.if_enforced),
        settings: placed(all, |diff| &diff.settings),
        witnesses: placed(all, |diff| &diff.witnesses),
        stale_versions: placed(all, |diff| {
            diff.stale_versions.iter().map(|(name, version)| Stale { environment: name.as_str(), version: *version })
        }),
        rows: &rows,
        ignored_keys: &rows.ignored_keys,
        unmatched_policies: unmatched.iter().map(|policy| policy.to_string_lossy()).collect(),
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
