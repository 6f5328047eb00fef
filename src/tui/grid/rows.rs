//! ```text
//!      Scenario             Decision  Stage  Trust    Env   R  Reason
//!  peers.yaml  Peer calls ───────────────────────────────────────────────────────
//!  ✓   Unverified peer      BLOCKED   trust  ●✗●●●●●● ····· ●  trust is Unverified; needs Trusted
//!  ✗ ▲ Confidential diff    ALLOWED          ●●●●●●●● ····· ●  expected ClassificationTooHigh
//! ```

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::engine::{Stage, Status, Word};
use crate::table::{Row, Sheet, Sort};
use crate::text::{all_of, grouped};
use crate::tui::app::{App, Shown};
use crate::tui::frame;
use crate::tui::widgets::lines::{clip, clip_start, fit, spread};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, PLAIN, SELECTED, WARN};
use crate::tui::widgets::trace::after_stage;

const MARKS: usize = 5;
const STRIP_HEADING: &str = "Trust    Env   R  ";
/// Enough for the value seen and the value needed.
const LEAST_REASON: usize = 33;
/// Beside Tune's form there is room for little more than the decision.
const NARROW: usize = 60;
const EASY_REASON: usize = 44;

enum Entry {
    /// The file of the row with this index.
    Heading(usize),
    Row(usize),
}

fn has_headings(shown: &Shown, area: Rect) -> bool {
    shown.sort == Sort::File && area.height > 3
}

fn starts_file(shown: &Shown, at: usize) -> bool {
    let sheet = |at| shown.row(at).map(|row| std::ptr::from_ref(row.sheet()));
    at == 0 || sheet(at) != sheet(at - 1)
}

/// What stands on each line under the column titles. The top row's file is always named.
fn entries(shown: &Shown, top: usize, area: Rect) -> impl Iterator<Item = (Entry, Rect)> {
    let entries = (top..shown.len()).flat_map(move |at| {
        let heading = has_headings(shown, area) && (at == top || starts_file(shown, at));
        heading.then_some(Entry::Heading(at)).into_iter().chain([Entry::Row(at)])
    });
    entries.zip(area.rows().skip(1))
}

/// The first row on screen when `bottom` is the last.
pub fn top_for(shown: &Shown, bottom: usize, area: Rect) -> usize {
    let headings = usize::from(has_headings(shown, area));
    let (mut top, mut lines) = (bottom, 2 + headings);
    while top > 0 {
        lines += 1 + headings * usize::from(starts_file(shown, top));
        if lines > area.height.into() {
            break;
        }
        top -= 1;
    }
    top
}

pub fn row_at(shown: &Shown, top: usize, area: Rect, at: Position) -> Option<usize> {
    entries(shown, top, area).find(|(_, line)| line.contains(at)).map(|(Entry::Heading(row) | Entry::Row(row), _)| row)
}

/// Widths, each with its gap. As the screen narrows, the strip gives way, then the alignment, then the name.
struct Columns {
    name: usize,
    /// A longer decision pushes the rest of its own row to the right.
    decision: usize,
    /// Without a column of its own, the stage opens the reason.
    stage: Option<usize>,
    strip: bool,
}

impl Columns {
    /// They depend on the whole table and not on the rows in view, so scrolling never moves them.
    fn new(shown: &Shown, width: usize) -> Self {
        let counts = &shown.selection.counts;
        let widest = |title: &str, words: Vec<&str>| words.into_iter().chain([title]).map(str::len).max().unwrap_or(0);
        let decision =
            widest("Decision", Status::ALL.iter().filter(|s| counts.status(**s) > 0).map(|s| s.text()).collect());
        let stage = widest("Stage", Stage::ALL.iter().filter(|s| counts.stage(**s) > 0).map(|s| s.text()).collect());
        let wanted = shown.name_width.clamp("Scenario".len(), 48) + 2;
        if width < NARROW {
            let name = wanted.min(width.saturating_sub(MARKS + decision.min(12)));
            return Self { name, decision: "Decision ".len(), stage: None, strip: false };
        }
        let leaves = |columns: usize| width >= MARKS + wanted.min(30) + decision + stage + 4 + columns;
        let (strip, aligned) = (leaves(STRIP_HEADING.len() + EASY_REASON), leaves(LEAST_REASON));
        // In a dry run, that decision is too common to stick out.
        let short = if counts.status(Status::WouldBlock) > 0 { "WOULD BLOCK " } else { "Decision  " };
        let (decision, stage) = if aligned { (decision + 2, stage + 2) } else { (short.len(), stage.min(7) + 2) };
        let room = width.saturating_sub(MARKS + decision + stage + if strip { STRIP_HEADING.len() } else { 0 });
        let name = wanted
            .min((room * 2 / 5).max(room.saturating_sub(EASY_REASON)).max(room.saturating_sub(LEAST_REASON).min(30)));
        Self { name, decision, stage: aligned.then_some(stage), strip }
    }

    fn titles(&self, shown: &Shown, width: usize) -> Line<'static> {
        let strip = if self.strip { STRIP_HEADING } else { "" };
        let titles = [fit("", MARKS), fit("Scenario", self.name), fit("Decision", self.decision)].concat();
        let rest = match self.stage {
            Some(stage) => format!("{}{strip}Reason", fit("Stage", stage)),
            None => if width < NARROW { "" } else { "Stage: Reason" }.into(),
        };
        let mut state = Vec::new();
        if !shown.query.is_empty() {
            state.push(format!("{} of {}", grouped(shown.len()), grouped(shown.table.len())));
        }
        if shown.sort != Sort::File {
            state.push(format!("by {}", shown.sort));
        }
        let (left, state) = (titles + &rest, state.join(", "));
        let query = (!shown.query.is_empty()).then(|| format!("/{}", shown.query));
        let query =
            query.map_or_default(|query| clip(&query, width.saturating_sub(left.len() + state.len() + 4)) + " ");
        spread(Span::styled(left, DIM.bold()).into(), Span::styled(format!("{query}{state} "), ACCENT).into(), width)
    }

    fn row(&self, row: &Row, selected: bool, stale: bool, width: usize) -> Line<'static> {
        let (verdict, status) = (row.verdict(), style::status(row.verdict().status));
        let stage = verdict.stage().map_or("", Stage::text);
        let decision = self.decision.max(status.width() + 1);
        let label = match self.stage {
            Some(column) => fit(stage, column),
            None if stage.is_empty() => String::new(),
            None => format!("{stage}: "),
        };
        let mut spans = vec![
            " ".into(),
            style::passed(row.passed()),
            " ".into(),
            row.change().map_or(" ".into(), |change| style::change(change).0),
            Span::styled(
                format!(" {}", name(row, self.name.saturating_sub(1))),
                if selected { SELECTED.bold() } else { PLAIN },
            ),
            " ".into(),
            Span::styled(fit(&status.content, decision), status.style),
            Span::styled(label, ACCENT),
        ];
        if self.strip {
            for gate in Stage::ALL.chunk_by(|a, b| a.gate() == b.gate()) {
                spans.extend(gate.iter().map(|stage| style::outcome(verdict.outcome(*stage))).chain([" ".into()]));
            }
            spans.push(" ".into());
        }
        let room = width.saturating_sub(spans.iter().map(Span::width).sum::<usize>() + 1);
        spans.extend(self.reason(row, stage, selected, room));
        if width < NARROW {
            spans.truncate(7);
            spans[6] = Span::styled(clip(&status.content, width.saturating_sub(MARKS + self.name)), status.style);
        }
        let dimmed = |span: Span<'static>| {
            if stale { Span::styled(span.content, span.style.patch(Style::new().not_bold().dim())) } else { span }
        };
        spans.into_iter().map(dimmed).collect()
    }

    fn reason(&self, row: &Row, stage: &str, selected: bool, width: usize) -> [Span<'static>; 2] {
        let reason = row.reason();
        // Where room is short, the value comes first: the stage column already names the fact.
        let reason = if reason.width() > width || self.stage.is_none() { after_stage(&reason, stage) } else { &reason };
        let is_allowed = row.verdict().status == Status::Allowed;
        let unmet =
            row.expectation().filter(|_| row.passed() == Some(false)).map(|expect| format!("expected {expect}"));
        let reason = clip(if is_allowed && unmet.is_some() { "" } else { reason }, width);
        let unmet = unmet.map_or_default(|unmet| if reason.is_empty() { unmet } else { format!("  {unmet}") });
        let unmet = Some(width - reason.width()).filter(|room| *room > 12).map_or_default(|room| clip(&unmet, room));
        [
            Span::styled(
                reason,
                if selected {
                    BOLD
                } else if is_allowed {
                    DIM
                } else {
                    PLAIN
                },
            ),
            Span::styled(unmet, BAD),
        ]
    }
}

/// A matrix's values tell its rows apart, so the scenario's name gives way to them.
fn name(row: &Row, width: usize) -> String {
    let whole = row.name();
    let (own, values) = whole.split_at(row.scenario().map_or(whole.len(), |(scenario, _)| scenario.name.len()));
    let own = clip(own, width.saturating_sub(values.width()).max(width / 3));
    if own.width() + values.width() <= width {
        return fit(&(own + values), width);
    }
    // Of the values, the last differs from row to row.
    let start = own.trim_suffix('…');
    fit(
        &[start, &clip_start(&format!("…{}", values.trim_start()), width.saturating_sub(start.width()))].concat(),
        width,
    )
}

fn heading(app: &App, sheet: &Sheet, stale: bool, width: usize) -> Line<'static> {
    let ignored = &sheet.ignored_keys;
    let notes = [
        (stale.then(|| "stale".into()), BAD.bold()),
        (sheet.suite.as_ref().and_then(|suite| suite.title.clone()), DIM),
        ((!ignored.is_empty()).then(|| format!("ignoring {}", all_of(ignored.iter(), 6))), WARN),
        (sheet.awaited_line.map(|line| format!("waiting for the rest of line {line}")), DIM),
    ];
    let mut line = Line::from(vec![" ".into(), Span::styled(clip(&app.short(&sheet.path), width), BOLD)]);
    for (note, style) in notes.into_iter().filter_map(|(note, style)| Some((note?, style))) {
        line.push_span(Span::styled(clip(&format!("  {note}"), width.saturating_sub(line.width())), style));
    }
    line.push_span(Span::styled(format!(" {}", "─".repeat(width.saturating_sub(line.width() + 2))), DIM));
    line
}

pub fn draw(app: &App, screen: &mut Frame, area: Rect) {
    let Some(shown) = app.data.shown().filter(|shown| shown.len() > 0) else {
        let advice = "Save a .yaml file beside the policy, with lines like\n- {name: A first try, request: {caller: me}, expect: allowed}";
        return frame::draw_empty(app, screen, area, "No scenarios yet", advice);
    };
    let width = usize::from(area.width);
    let columns = Columns::new(shown, width);
    let stale_files = app.data.snapshot.as_ref().map_or_default(|snapshot| snapshot.stale.as_slice());
    let is_stale =
        |row: &Row| stale_files.iter().any(|path| [&row.sheet().path, &row.lens().policy.source.path].contains(&path));
    screen.render_widget(columns.titles(shown, width), area);
    for (entry, line) in entries(shown, app.views.grid.cursor.top, area) {
        let (Entry::Heading(at) | Entry::Row(at)) = entry;
        let Some(row) = shown.row(at) else { continue };
        let text = match entry {
            Entry::Heading(_) => heading(app, row.sheet(), is_stale(&row), width),
            Entry::Row(_) => columns.row(&row, at == app.views.grid.cursor.at, is_stale(&row), width),
        };
        screen.render_widget(text, line);
    }
}
