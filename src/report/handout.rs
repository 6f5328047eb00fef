//! Slides as Markdown, with the answers at the end.

use std::io::{self, Write};

use super::markup::{code, prose};
use crate::engine::{Mode, Stage};
use crate::lesson::{self, Slide};
use crate::table::{Row, Table};

fn answer(row: &Row) -> String {
    let verdict = row.verdict();
    let stage = verdict.stage().map_or_default(|stage| format!(" at the {stage} stage ({})", code(row.code())));
    format!("**{}**{stage}: {}", verdict.status.to_string().replace('_', " "), prose(&row.reason()))
}

/// Prose that keeps its lines.
fn paragraphs(text: &str) -> String {
    text.lines().map(prose).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// What each stage that is on asks of a row.
fn demands(row: &Row) -> Vec<(Stage, String)> {
    let Some(explanation) = row.explain() else { return Vec::new() };
    lesson::gates(&explanation).into_iter().map(|stage| (stage, explanation.demand(stage))).collect()
}

fn quote(lead: &str, demands: &[(Stage, String)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n> {lead}")?;
    demands.iter().try_for_each(|(stage, demand)| writeln!(out, "> - {stage}: {}", prose(demand)))
}

/// In a `quiz`, names appear only with the answers.
pub fn handout(table: &Table, deck: &[Slide], quiz: bool, out: &mut dyn Write) -> io::Result<()> {
    let policy = &table.lens.policy.policy;
    writeln!(out, "# {}", prose(policy.name.as_deref().unwrap_or("Scenarios")))?;
    policy.description.iter().try_for_each(|text| writeln!(out, "\n{}", paragraphs(text)))?;
    let rows = |slide: &Slide| {
        Vec::from_iter(slide.matrix().into_iter().flat_map(|rows| rows.rows(0)).map(|id| table.row(id)))
    };
    // The number of the last question that was told all that the policy asks, and what that was.
    let (mut number, mut told) = (0, (0, Vec::new()));
    for slide in deck {
        let (row, name) = (slide.row(table), prose(&slide.name(table)));
        if let Slide::Title(_) = slide {
            if number > 0 || policy.name != Some(slide.name(table)) {
                writeln!(out, "\n## {name}")?;
            }
            row.sheet()
                .suite
                .iter()
                .flat_map(|suite| &suite.description)
                .try_for_each(|text| writeln!(out, "\n{}", paragraphs(text)))?;
            continue;
        }
        number += 1;
        let sentence: String = lesson::told(&row, &row.request(), slide.matrix().is_some())
            .into_iter()
            .map(|phrase| phrase.text)
            .collect();
        writeln!(out, "\n### {number}. {}\n\n{}", if quiz { "What happens?" } else { &name }, prose(&sentence))?;
        if let Some(mode) = row.own_mode().filter(|mode| *mode != Mode::Enforce && slide.matrix().is_none()) {
            writeln!(out, "\nThe policy is in {mode}.")?;
        }
        if slide.matrix().is_some() {
            writeln!(out, "\nDecide it in each of these cases:\n")?;
        }
        rows(slide).iter().try_for_each(|row| writeln!(out, "- {}", prose(&lesson::labels(row).join(", "))))?;
        let asked = demands(&row);
        if asked.iter().map(|(stage, _)| stage).eq(told.1.iter().map(|(stage, _)| stage)) && number > 1 {
            let other: Vec<_> = asked.into_iter().filter(|demand| !told.1.contains(demand)).collect();
            let end = if other.is_empty() { "." } else { ", but for:" };
            quote(&format!("The policy asks the same as in question {}{end}", told.0), &other, out)?;
        } else {
            quote(if asked.is_empty() { "The policy asks nothing." } else { "The policy asks:" }, &asked, out)?;
            told = (number, asked);
        }
    }
    writeln!(out, "\n## Answers")?;
    for (number, slide) in (1..).zip(deck.iter().filter(|slide| matches!(slide, Slide::Scenario(_)))) {
        let row = slide.row(table);
        writeln!(out, "\n### {number}. {}\n", prose(&slide.name(table)))?;
        if slide.matrix().is_none() {
            writeln!(out, "{}", answer(&row))?;
        }
        rows(slide)
            .iter()
            .try_for_each(|row| writeln!(out, "- {}: {}", prose(&lesson::labels(row).join(", ")), answer(row)))?;
        for (scenario, _) in row.scenario().into_iter() {
            scenario.note.iter().try_for_each(|note| writeln!(out, "\n{}", paragraphs(note)))?;
            scenario
                .does_not_prove
                .iter()
                .try_for_each(|limit| writeln!(out, "\n*Does not prove:* {}", prose(limit)))?;
        }
    }
    Ok(())
}
