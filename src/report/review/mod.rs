//! The dry-run report, in five formats that all carry every group.

mod data;
mod html;
mod prose;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

pub use data::{csv, json};
pub use html::html;
pub use prose::{markdown, text};

use super::write_each;
use crate::files::PolicyFile;
use crate::review::{Group, Review, Section};
use crate::text::{brief, counted, escape, grouped};

pub struct Report<'a> {
    pub review: &'a Review,
    pub policy: &'a PolicyFile,
    /// The files that were read, by their numbers.
    pub files: &'a [PathBuf],
    pub ignored_keys: &'a BTreeSet<String>,
    /// What changes are against.
    pub against: &'a str,
}

impl Report<'_> {
    fn title(&self) -> String {
        let name = self.policy.policy.name.clone().unwrap_or_else(|| self.policy.source.path.display().to_string());
        format!("Dry-run report: {}", brief(&name))
    }

    /// Labelled lines about the whole.
    fn summary(&self) -> Vec<(&'static str, String)> {
        let (review, list) = (self.review, |items: Vec<String>| escape(&items.join(", ")).into_owned());
        let stray =
            (review.stray_verdicts > 0).then(|| format!("; {} on other traffic", grouped(review.stray_verdicts)));
        let lines = [
            (
                "Policy",
                Some(format!(
                    "{}, fingerprint {}",
                    escape(&self.policy.source.path.to_string_lossy()),
                    self.policy.source.fingerprint()
                )),
            ),
            ("Read", Some(list(self.files.iter().map(|file| file.display().to_string()).collect()))),
            ("Period", review.period.map(|period| period.to_string())),
            (
                "Refused",
                Some(match (grouped(review.refused()), review.newly_refused()) {
                    (all, 0) => all,
                    (all, admitted) => format!("{all} if enforced, of which DryRun admits {} today", grouped(admitted)),
                }),
            ),
            ("Verdicts", Some(format!("{}{}", review.progress, stray.unwrap_or_default()))),
            ("Invalid", (review.invalid > 0).then(|| counted(review.invalid, "line"))),
            (
                "Ignored keys",
                (!self.ignored_keys.is_empty()).then(|| list(self.ignored_keys.iter().cloned().collect())),
            ),
        ];
        lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
    }

    fn place(&self, group: &Group) -> String {
        let (file, line) = (group.place.file, group.place.line);
        format!("{}:{line}", self.files.get(file).map_or_default(|file| escape(&file.to_string_lossy()).into_owned()))
    }

    /// The listed invalid lines, and a last line that counts the others.
    fn invalid_lines(&self) -> impl Iterator<Item = String> {
        let unlisted = self.review.invalid - self.review.invalid_lines.len();
        let listed = self
            .review
            .invalid_lines
            .iter()
            .map(|problem| format!("{}: {}", problem.place(".".as_ref()), problem.reason()));
        listed.chain((unlisted > 0).then(|| format!("and {} more", grouped(unlisted))))
    }

    /// The headings that sections stand under.
    fn parts(&self) -> impl Iterator<Item = (String, &[Section])> {
        let parts = [
            ("If enforced".into(), &self.review.sections[..]),
            (format!("Changed against {}", brief(self.against)), &self.review.changes[..]),
        ];
        parts.into_iter().filter(|(_, sections)| !sections.is_empty())
    }
}

/// Writes each group of a section.
fn write_groups(
    section: &Section,
    out: &mut dyn Write,
    write: impl Fn(&Group, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let places = Vec::from_iter(0..section.groups.len());
    write_each(&places, "", out, |at, out| section.groups.get(*at).map_or(Ok(()), |group| write(&group, out)))
}
