//! ```text
//! ┃ policy.yaml:4:24  unknown trust level `Trustd`
//! ┃  4 │   allowedTrustLevels: [Trustd]
//! ┃ did you mean `Trusted`?                     showing the last good rows · e opens it
//! ```

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use crate::files::Excerpt;
use crate::text::counted;
use crate::tui::app::App;
use crate::tui::widgets::lines::{Lines, clip, first_line, hang, wrap};
use crate::tui::widgets::style::{BAD, BOLD, DIM, PLAIN, WARN};

pub fn height(app: &App) -> u16 {
    lines(app).len() as u16
}

pub fn draw(app: &App, screen: &mut Frame, area: Rect) {
    let style =
        if app.data.snapshot.as_ref().is_some_and(|snapshot| snapshot.problems.is_empty()) { WARN } else { BAD };
    let bar = Block::new()
        .borders(Borders::LEFT)
        .border_type(BorderType::Thick)
        .border_style(style)
        .padding(Padding::horizontal(1));
    screen.render_widget(Paragraph::new(lines(app)).block(bar), area);
}

fn lines(app: &App) -> Lines {
    let width = usize::from(app.area.width.saturating_sub(3));
    let Some(snapshot) = &app.data.snapshot else { return Lines::new() };
    let Some(problem) = snapshot.problems.first() else {
        let examples = app
            .launch
            .examples
            .as_ref()
            .filter(|_| app.views.present.is_none())
            .map(|_| "These are the built-in examples. Run `gatelab init` to start your own.");
        return examples.map_or_default(|text| wrap(text, WARN, width));
    };
    let place = Span::styled(format!("{}  ", clip(&problem.place(&app.workspace.root), width * 2 / 3)), BAD.bold());
    let mut lines = hang(vec![place], &problem.message, BOLD, width);
    if let (Some(excerpt), Some((line, _))) = (&problem.excerpt, problem.position) {
        lines.push(snippet(excerpt, line, width));
    }
    lines.extend(problem.help.iter().flat_map(|help| wrap(help, PLAIN, width)));
    let notes = [
        problem.path.is_file().then(|| "e opens it".to_string()),
        (!snapshot.stale.is_empty()).then(|| "the last good version is shown".into()),
        (snapshot.problems.len() > 1).then(|| counted(snapshot.problems.len() - 1, "more mistake")),
    ];
    lines.push(first_line(notes.into_iter().flatten().map(|note| Span::styled(note, DIM).into()), " · ", width));
    lines
}

/// The line, less as much of its start as it takes to bring the mistake into view.
fn snippet(Excerpt { before, at, after }: &Excerpt, line: u64, width: usize) -> Line<'static> {
    let gutter = format!("{line} │ ");
    let room = width.saturating_sub(gutter.width() + at.width().min(width / 2) + 2);
    let start = before
        .char_indices()
        .map(|(start, _)| start)
        .find(|start| before[*start..].width() <= room)
        .unwrap_or(before.len());
    let before = format!("{}{}", if start > 0 { "…" } else { "" }, &before[start..]);
    let at = Span::styled(if at.is_empty() { "▏" } else { at }.to_owned(), BAD.bold().underlined());
    Line::from(vec![Span::styled(gutter, DIM), before.into(), at, after.clone().into()])
}
