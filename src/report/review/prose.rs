//! The report for a terminal and for a pull request.

use std::io::{self, Write};

use super::{Report, write_groups};
use crate::report::Palette;
use crate::report::markup::code;
use crate::review::{Group, Section};
use crate::text::{counted, grouped, one_line, percent};

fn bar(part: usize, whole: usize, width: usize) -> String {
    "█".repeat((part * width).div_ceil(whole.max(1)))
}

fn sizes(section: &Section, requests: usize) -> String {
    format!(
        "{} ({}) in {}",
        counted(section.count, "request"),
        percent(section.count, requests),
        counted(section.groups.len(), "group")
    )
}

/// `wrong: it is our nightly job`
fn verdict(group: &Group) -> String {
    [group.verdict(), one_line(&group.note()).into()]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(": ")
}

pub fn text(report: &Report, Palette { good, bad, bold, dim }: Palette, out: &mut dyn Write) -> io::Result<()> {
    let review = report.review;
    writeln!(out, "{bold}{}{bold:#}\n", review.headline())?;
    for (label, text) in report.summary() {
        writeln!(out, "  {dim}{label:<13}{dim:#}{text}")?;
    }
    let (funnel, digits) = (review.funnel(), grouped(review.requests()).len());
    if let Some(most) = funnel.iter().map(|(.., stopped)| *stopped).max() {
        writeln!(out, "\n{bold}Stopped by each stage{bold:#}")?;
        for (stage, _, stopped) in funnel {
            writeln!(out, "  {stage:<15}{:>digits$}  {bad}{}{bad:#}", grouped(stopped), bar(stopped, most, 40))?;
        }
    }
    for (heading, sections) in report.parts() {
        writeln!(out, "\n{bold}{heading}{bold:#}")?;
        for section in sections {
            let style = if section.status.admitted() { good } else { bad };
            writeln!(out, "\n{style}{}{style:#}  {dim}{}{dim:#}", section.title(), sizes(section, review.requests()))?;
            write_groups(section, out, |group, out| {
                let share = percent(group.count, review.requests());
                writeln!(out, "  {:>digits$} {share:>6}  {}", grouped(group.count), group.label())?;
                let from = Some(group.callers.some(4))
                    .filter(|callers| !callers.is_empty())
                    .map(|callers| format!("from {callers}; "));
                let shape =
                    review.period.map_or_default(|_| format!("▕{}▏ ", group.timeline.sparkline(review.period, 21)));
                let indent = digits + 11;
                writeln!(
                    out,
                    "{:indent$}{dim}{shape}{}first at {}{dim:#}",
                    "",
                    from.unwrap_or_default(),
                    report.place(group)
                )?;
                if !group.judgements.is_empty() {
                    writeln!(out, "{:indent$}{bold}{}{bold:#}", "", verdict(group))?;
                }
                Ok(())
            })?;
        }
    }
    if review.invalid > 0 {
        writeln!(out, "\n{bold}Invalid lines{bold:#}")?;
    }
    report.invalid_lines().try_for_each(|line| writeln!(out, "  {line}"))
}

pub fn markdown(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let review = report.review;
    writeln!(out, "## {}\n", review.headline())?;
    for (label, text) in report.summary() {
        let is_ours = matches!(label, "Period" | "Refused" | "Verdicts" | "Invalid");
        writeln!(out, "- **{label}:** {}", if is_ours { text } else { code(&text) })?;
    }
    if review.refused() > 0 {
        writeln!(out, "\n| stage | reach it | stopped | |\n|---|--:|--:|---|")?;
    }
    for (stage, reach, stopped) in review.funnel() {
        writeln!(
            out,
            "| {stage} | {} | {} | {} |",
            grouped(reach),
            grouped(stopped),
            bar(stopped, review.refused(), 20)
        )?;
    }
    for (heading, sections) in report.parts() {
        writeln!(
            out,
            "\n### {}",
            if sections[0].change.is_some() { format!("Changed against {}", code(report.against)) } else { heading }
        )?;
        for section in sections {
            writeln!(out, "\n{}: {}\n", code(&section.title()), sizes(section, review.requests()))?;
            let is_long = section.groups.len() > 10;
            if is_long {
                writeln!(out, "<details><summary>All {}</summary>\n", counted(section.groups.len(), "group"))?;
            }
            writeln!(out, "| requests | share | cause | callers | verdict |\n|--:|--:|---|---|---|")?;
            write_groups(section, out, |group, out| {
                let cells = [group.label(), group.callers.some(4), verdict(group)]
                    .map(|cell| code(&cell).replace('|', "\\|"))
                    .join(" | ");
                writeln!(out, "| {} | {} | {cells} |", grouped(group.count), percent(group.count, review.requests()))
            })?;
            if is_long {
                writeln!(out, "\n</details>")?;
            }
        }
    }
    if review.invalid > 0 {
        writeln!(out, "\n### Invalid lines\n")?;
    }
    report.invalid_lines().try_for_each(|line| writeln!(out, "- {}", code(&line)))
}
