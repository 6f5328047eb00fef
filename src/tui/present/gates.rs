//! The pipeline as gates on a track.
//!
//! ```text
//!   ╭──────────╮   ┏━━━━━━━┓   ╭────────╮
//! ━━┥ identity ┝━▶━┫ trust ┠───┤ intent ├──
//!   ╰─── ● ────╯   ┗━━ ✗ ━━┛   ╰────────╯
//! ```

use ratatui::text::{Line, Span};

use crate::engine::{Explanation, Outcome, Word};
use crate::lesson;
use crate::tui::widgets::lines::Lines;
use crate::tui::widgets::style::{ACCENT, DIM, outcome};

/// The request is at gate number `step`, from 1. `None` shows every gate's outcome. `boxed` takes three lines a row, not two.
pub fn gates(explanation: &Explanation, step: Option<usize>, width: usize, boxed: bool) -> Lines {
    let (mut lines, height) = (Lines::new(), if boxed { 3 } else { 2 });
    for (number, stage) in (1..).zip(lesson::gates(explanation)) {
        let is_here = step.map_or(explanation.verdict.stage() == Some(stage), |step| step == number);
        let is_ahead = step.is_some_and(|step| step < number);
        let Span { content: mark, style } =
            outcome(if is_ahead { Outcome::Off } else { explanation.verdict.outcome(stage) });
        let was_reached = number <= step.unwrap_or(lesson::journey(explanation));
        let (rail, rail_style) = if was_reached { ("━", ACCENT) } else { ("─", DIM) };
        let has_request = step.is_some_and(|step| step.max(1) == number);
        let lead = if has_request { Span::styled("▶", ACCENT.bold()) } else { Span::styled(rail, rail_style) };
        let name = Span::styled(format!(" {stage} "), if is_here { style.bold().reversed() } else { style });
        let (inner, edge) = (stage.text().len() + 2, |text: String| Span::styled(text, style));
        let pieces = match boxed {
            true => vec![
                vec!["  ".into(), edge(format!("╭{}╮", "─".repeat(inner)))],
                vec![Span::styled(rail, rail_style), lead, edge("┤".into()), name, edge("├".into())],
                vec![
                    "  ".into(),
                    edge(format!("╰{:─^inner$}╯", if is_ahead { String::new() } else { format!(" {mark} ") })),
                ],
            ],
            false => {
                let (before, goes_on) = (
                    inner / 2 - 2,
                    number
                        < step.unwrap_or(
                            lesson::journey(explanation) + usize::from(explanation.verdict.status.admitted()),
                        ),
                );
                let after = Span::styled(
                    if goes_on { "━" } else { "─" }.repeat(inner - before - 4),
                    if goes_on { ACCENT } else { DIM },
                );
                vec![
                    vec![name],
                    vec![
                        Span::styled(rail.repeat(before), rail_style),
                        lead,
                        edge(format!("┤{}├", if is_ahead { " " } else { &mark })),
                        after,
                    ],
                ]
            }
        };
        let needed: usize = pieces[0].iter().map(Span::width).sum();
        if lines.last().is_none_or(|line| line.width() + needed > width) {
            lines.extend(vec![Line::default(); height]);
        }
        let row = lines.len() - height;
        lines[row..].iter_mut().zip(pieces).for_each(|(line, spans)| line.spans.extend(spans));
    }
    lines
}
