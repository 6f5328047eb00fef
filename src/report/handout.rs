//! Slides as Markdown, with the answers at the end.

use std::io::{self, Write};

use super::markup::{code, prose};
use crate::engine::Mode;
use crate::lesson::{self, Slide};
use crate::table::{Row, Table};

fn answer(row: &Row) -> String {
    let verdict = row.verdict();
    let stage =
        verdict.stage().map(|stage| format!(" at the {stage} stage ({})", code(row.code()))).unwrap_or_default();
    format!("**{}**{stage}: {}", verdict.status.to_string().replace('_', " "), prose(&row.reason()))
}

/// Prose that keeps its lines.
fn paragraphs(text: &str) -> String {
    text.lines().map(prose).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// What each stage that is on asks of a row.
fn demands(row: &Row) -> Vec<String> {
    let Some(explanation) = row.explain() else { return Vec::new() };
    lesson::gates(&explanation).into_iter().map(|stage| format!("{stage}: {}", explanation.demand(stage))).collect()
}

fn quote_list(lead: &str, items: &[String], out: &mut dyn Write) -> io::Result<()> {
    items.first().map_or(Ok(()), |_| writeln!(out, "\n> {lead}\n>"))?;
    items.iter().try_for_each(|item| writeln!(out, "> - {}", prose(item)))
}

/// In a `quiz`, names appear only with the answers.
pub fn handout(table: &Table, deck: &[Slide], quiz: bool, out: &mut dyn Write) -> io::Result<()> {
    let policy = &table.lens.policy.policy;
    writeln!(out, "# {}", prose(policy.name.as_deref().unwrap_or("Scenarios")))?;
    policy.description.iter().try_for_each(|text| writeln!(out, "\n{}", paragraphs(text)))?;
    let rows = |slide: &Slide| slide.matrix().unwrap_or_default().iter().map(|id| table.row(*id)).collect::<Vec<_>>();
    let questions = || deck.iter().filter(|slide| matches!(slide, Slide::Scenario(_)));
    let in_both = |some: Vec<_>, others: Vec<_>| some.into_iter().filter(|it| others.contains(it)).collect();
    let common = questions().map(|slide| demands(&slide.row(table))).reduce(in_both).unwrap_or_default();
    quote_list("In each case below, the policy asks:", &common, out)?;
    let mut number = 0;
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
        let own: Vec<_> = demands(&row).into_iter().filter(|demand| !common.contains(demand)).collect();
        quote_list(if common.is_empty() { "The policy asks:" } else { "The policy also asks:" }, &own, out)?;
    }
    writeln!(out, "\n## Answers")?;
    for (number, slide) in (1..).zip(questions()) {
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
