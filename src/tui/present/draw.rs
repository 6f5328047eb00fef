//! Laying a slide out. Words are never cut: as room runs short, the spacing goes, then the boxes, then the large type,
//! and what is left goes on another page.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Offset, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::big::large;
use super::gates::gates;
use super::{Answer, Present, Scene, Show, matrix};
use crate::engine::{Explanation, Mode, Status, Subject, Word};
use crate::lesson::{self, Slide};
use crate::text::counted;
use crate::tui::app::App;
use crate::tui::frame;
use crate::tui::widgets::lines::{Lines, clip, fit, flow, hang, labelled, spread, wrap, wrap_spans};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARN};

const WIDEST: u16 = 132;

/// The bar at the top, and the slide.
fn areas(area: Rect) -> [Rect; 2] {
    let [top, body] =
        area.inner(Margin::new(1, 0)).layout(&Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]));
    [top, body.centered_horizontally(Constraint::Length(WIDEST))]
}

/// The slide's lines, and the margin to leave above them.
fn content(app: &App, present: &Present, body: Rect) -> (Lines, usize) {
    let (width, height) = (usize::from(body.width), usize::from(body.height));
    let lines = match present.scene() {
        Some(scene) if matches!(scene.slide, Slide::Scenario(_)) => {
            return scenario(app, present, &scene, width, height);
        }
        Some(scene) => opening(&scene, width, height),
        None => closing(present, width, height),
    };
    let margin = height.saturating_sub(lines.len()).div_ceil(2);
    (lines.into_iter().map(Line::centered).collect(), margin)
}

/// Lines that do not fit are split into pages, each with a line left to say that more follow.
fn paged(lines: &[Line<'static>], body: Rect) -> impl ExactSizeIterator<Item = Lines> {
    let height = usize::from(body.height).max(2);
    lines.chunks(if lines.len() > height { height - 1 } else { height }).map(<[_]>::to_vec)
}

pub fn pages(app: &App, present: &Present) -> usize {
    let [_, body] = areas(frame::areas(app).body);
    paged(&content(app, present, body).0, body).len()
}

pub fn slide(app: &App, present: &Present, screen: &mut Frame, area: Rect) {
    if present.deck.is_empty() {
        let advice = "Slides are made from the scenario files of a workspace.";
        return frame::draw_empty(app, screen, area, "No scenario to present", advice);
    }
    let [top, body] = areas(area);
    screen.render_widget(Paragraph::new(position(app, present, top.width.into())), top);
    let (lines, margin) = content(app, present, body);
    let mut pages = paged(&lines, body);
    let mut page = pages.nth(present.page.min(pages.len().saturating_sub(1))).unwrap_or_default();
    page.extend((pages.len() > 0).then(|| Line::styled("Space for the rest ▸", ACCENT).right_aligned()));
    screen.render_widget(Paragraph::new(page), body.offset(Offset::new(0, margin as i32)).intersection(body));
}

fn position(app: &App, present: &Present, width: usize) -> Lines {
    let (at, slides) = ((present.at + 1).min(present.deck.len()), present.deck.len());
    let chapter = present
        .scene()
        .filter(|scene| matches!(scene.slide, Slide::Scenario(_)))
        .map(|scene| lesson::title(scene.row.sheet()));
    let mut left = Line::from(Span::styled(
        clip(&if present.show == Show::Quiz { "Quiz".into() } else { chapter.unwrap_or_default() }, width / 2),
        DIM,
    ));
    for (is_on, badge) in [
        (present.changed.is_some(), " WHAT IF "),
        (app.data.enforce, " AS IF ENFORCED "),
        (app.data.is_dirty(), " DRAFT "),
    ] {
        left.spans.extend([" ".into(), Span::styled(badge, WARN.reversed().bold())].into_iter().filter(|_| is_on));
    }
    let done = width * at / slides;
    let bar = vec![Span::styled("━".repeat(done), ACCENT), Span::styled("─".repeat(width - done), DIM)];
    vec![spread(left, Span::styled(format!("{at} / {slides}"), BOLD).into(), width), bar.into()]
}

fn headline(text: &str, style: Style, width: usize, height: usize) -> Lines {
    let plain = wrap(text, style.bold(), width);
    large(text, style, width, height.saturating_sub(plain.len())).map_or(plain.clone(), |large| [large, plain].concat())
}

fn opening(scene: &Scene, width: usize, height: usize) -> Lines {
    let description =
        scene.row.sheet().suite.as_ref().and_then(|suite| suite.description.as_deref()).unwrap_or_default();
    let description = wrap(description, PLAIN, width.min(76));
    [
        headline(&scene.slide.name(scene.table), ACCENT, width, height.saturating_sub(description.len() + 3).min(17)),
        vec![Line::default()],
        description,
    ]
    .concat()
}

fn closing(present: &Present, width: usize, height: usize) -> Lines {
    if present.show == Show::Lesson {
        return [
            headline("The end", ACCENT, width, height.min(9)),
            vec![Line::default()],
            wrap("Press z to take it as a quiz.", DIM, width),
        ]
        .concat();
    }
    let scenes = (0..present.deck.len()).filter_map(|at| Some((at + 1, present.scene_at(at)?)));
    let answers: Vec<_> = scenes
        .filter_map(|(number, scene)| Some((number, scene.key().1, present.answers.get(&scene.key())?)))
        .collect();
    let missed: Vec<_> = answers.iter().filter(|(.., answer)| !answer.is_right()).collect();
    let skipped = Some(present.deck.len() - answers.len())
        .filter(|skipped| *skipped > 0)
        .map(|skipped| format!(", and skipped {skipped}"));
    let score = format!("{} of {}", answers.len() - missed.len(), present.deck.len());
    let mut lines = large(
        &score,
        if missed.is_empty() && skipped.is_none() { GOOD } else { ACCENT },
        width,
        height.saturating_sub(missed.len() + 3).clamp(4, 8),
    )
    .unwrap_or_default();
    lines.extend(wrap(
        &format!("Score: {score}. The room missed {}{}.", counted(missed.len(), "slide"), skipped.unwrap_or_default()),
        BOLD,
        width,
    ));
    let listed = missed_slides(&missed, width, height.saturating_sub(lines.len() + 1));
    [lines, vec![Line::default()], listed].concat()
}

/// A table of their numbers, names and right answers or, if that is too tall, just the numbers and names.
fn missed_slides(missed: &[&(usize, String, &Answer)], width: usize, height: usize) -> Lines {
    const TRUTH: &str = "Right answer";
    if missed.is_empty() || missed.len() >= height {
        let item = |(number, name, _): &&(usize, String, _)| {
            Line::from(vec![Span::styled(format!("{number} "), BAD.bold()), clip(name, width.saturating_sub(5)).into()])
        };
        return flow(missed.iter().map(item), "   ", width);
    }
    let digits = missed.last().map_or(0, |(number, ..)| number.to_string().len());
    let truths = missed.iter().map(|(.., answer)| answer.truth.len()).fold(TRUTH.len(), usize::max);
    let names = missed.iter().map(|(_, name, _)| name.width()).fold("Missed".len(), usize::max);
    let names = names.min(width.saturating_sub(digits + truths + 3));
    let line = |number: String, name: &str, truth: &str, style| {
        let number = Span::styled(format!("{number:>digits$} "), BAD.bold());
        Line::from(vec![number, Span::styled(format!("{}  {}", fit(name, names), fit(truth, truths)), style)])
    };
    let rows = missed.iter().map(|(number, name, answer)| line(number.to_string(), name, &answer.truth, PLAIN));
    std::iter::once(line(String::new(), "Missed", TRUTH, DIM.bold())).chain(rows).collect()
}

fn scenario(app: &App, present: &Present, scene: &Scene, width: usize, height: usize) -> (Lines, usize) {
    let (explanation, is_asking) = (scene.explain(), present.asks(scene.slide, scene.table));
    let has_landed = present.step >= present.last_step(app.area);
    let answer = present.answers.get(&scene.key()).filter(|_| present.changed.is_none());
    let title = if is_asking { format!("Question {}", present.at + 1) } else { scene.slide.name(scene.table) };
    let name = flow(wrap(&title, ACCENT.bold(), width).into_iter().chain(answer.map(Answer::line)), "   ", width);
    let sentence = sentence(scene, is_asking, width);
    let is_as_written = present.changed.is_none() || explanation.verdict == scene.row.verdict();
    let notes = if is_as_written { notes(scene, width) } else { Lines::new() };

    let join = |parts: &[&Lines], gap: usize| {
        parts
            .iter()
            .filter(|part| !part.is_empty())
            .map(|part| part.to_vec())
            .collect::<Vec<_>>()
            .join(&vec![Line::default(); gap][..])
    };
    let roomy = height >= 36;
    let gap = if roomy { 2 } else { 1 };
    let name = [large(&title, ACCENT, width, if roomy { 4 } else { 0 }).unwrap_or_default(), name].concat();
    // It is measured on the whole slide, so that nothing moves as the slide fills.
    let margin = |whole: &Lines| if roomy { height.saturating_sub(whole.len()) / 2 } else { 0 };
    if is_asking {
        let head = join(&[&name, &sentence], gap - 1);
        let mut lines =
            join(&[&head, &present.question_lines(scene, width, height.saturating_sub(head.len() + 1))], gap);
        // Space answers, so a question has no second page. Its sentence gives way, and never its choices.
        if let Some(over) = lines.len().checked_sub(height.max(2)).filter(|over| *over > 0) {
            let from = head.len().saturating_sub(over + 1);
            lines.splice(from..=from + over, [Line::styled("…", DIM)]);
        }
        let margin = if roomy { height.saturating_sub(lines.len()).min(6) } else { 0 };
        return (lines, margin);
    }
    if scene.is_table {
        let build = |gap, step, notes: &Lines| {
            join(&[&name, &sentence, &matrix::table(scene, step, app.area, width), notes], gap)
        };
        let gap = (0..=gap).rev().find(|gap| build(*gap, 1, &notes).len() <= height).unwrap_or(0);
        let top = margin(&build(gap, 1, &notes));
        return (build(gap, present.step, &if has_landed { notes } else { Lines::new() }), top);
    }

    // The layout is chosen for the landed slide, so that nothing moves on the way there.
    let (status, words) = (explanation.verdict.status, decision(scene, &explanation, width));
    let big = |lines| {
        large(&style::status(status).content, style::of_status(status), width, lines)
            .or_else(|| shortened(status, width, lines))
    };
    let layouts = [(gap, true, 8), (1, true, 4), (1, false, 4), (0, false, 4), (1, false, 0), (0, false, 0)];
    let build = |(gap, boxed, lines): (usize, bool, usize), landed: bool| {
        let track = gates(&explanation, (!landed).then_some(present.step), width, boxed);
        let head = join(&[&name, &sentence], gap.saturating_sub(1));
        match landed {
            true => join(&[&head, &track, &[big(lines).unwrap_or_default(), words.clone()].concat(), &notes], gap),
            false => join(&[&head, &track, &at_gate(&explanation, present.step, width, lines)], gap.max(1)),
        }
    };
    let layout = layouts.into_iter().find(|layout| build(*layout, true).len() <= height).unwrap_or(layouts[5]);
    (build(layout, has_landed), margin(&build(layout, true)))
}

/// `WOULD` in small type, where the whole status is too wide for large.
fn shortened(status: Status, width: usize, lines: usize) -> Option<Lines> {
    let rest = large(style::status(status).content.strip_prefix("WOULD ")?, style::of_status(status), width, lines)?;
    Some([vec![Line::styled("WOULD", style::of_status(status).bold())], rest].concat())
}

/// What this slide changes stands out, except while that would hint at the answer.
fn sentence(scene: &Scene, is_asking: bool, width: usize) -> Lines {
    let original = scene.row.request();
    let stands_out = |subject: &Subject| {
        let is_own = scene.row.scenario().is_some_and(|(scenario, at)| scenario.origin(at, subject) != "defaults");
        !is_asking && (is_own || subject.value(&original.facts()) != subject.value(&scene.request.facts()))
    };
    let phrases = lesson::told(&scene.row, &scene.request, scene.is_table).into_iter().map(|phrase| {
        Span::styled(
            phrase.text,
            phrase.about.map_or(PLAIN, |subject| if stands_out(&subject) { WARN.bold().underlined() } else { BOLD }),
        )
    });
    let mode = scene
        .row
        .as_if()
        .filter(|mode| *mode != Mode::Enforce && !scene.is_table)
        .map(|mode| Span::styled(format!(" The policy is in {mode}."), BOLD));
    wrap_spans(&phrases.chain(mode).collect::<Vec<_>>(), width)
}

fn at_gate(explanation: &Explanation, step: usize, width: usize, large_lines: usize) -> Lines {
    let Some(&stage) = step.checked_sub(1).and_then(|at| lesson::gates(explanation).get(at).copied()).as_ref() else {
        return wrap("Will it get in?", BOLD, width);
    };
    let found = explanation.step(stage);
    let mark = style::outcome(found.outcome);
    let style = mark.style.bold();
    let title = large(stage.text(), style, width, large_lines).unwrap_or_default();
    [title, wrap(stage.about(), BOLD, width), hang(vec![mark, " ".into()], &found.reason, style.not_bold(), width)]
        .concat()
}

fn decision(scene: &Scene, explanation: &Explanation, width: usize) -> Lines {
    let verdict = &explanation.verdict;
    let stage =
        verdict.stage().map_or_default(|stage| format!(" at {stage} ({})", verdict.code_text(scene.row.policy())));
    wrap_spans(
        &[
            style::status(verdict.status).patch_style(BOLD),
            Span::styled(stage + ": ", DIM),
            Span::styled(explanation.reason(), BOLD),
        ],
        width,
    )
}

fn notes(scene: &Scene, width: usize) -> Lines {
    let Some((scenario, _)) = scene.row.scenario() else { return Lines::new() };
    let limit = scenario
        .does_not_prove
        .iter()
        .flat_map(|limit| labelled(Span::styled("Does not prove:", WARN.bold()), limit, PLAIN, width));
    let unmet = scene
        .row
        .expectation()
        .filter(|_| scene.row.passed() == Some(false) && !scene.is_table && scene.row.as_if() == scene.row.own_mode());
    let unmet =
        unmet.into_iter().flat_map(|expect| wrap(&format!("✗ The scenario expects {expect}"), BAD.bold(), width));
    unmet.chain(scenario.note.iter().flat_map(|note| wrap(note, PLAIN, width))).chain(limit).collect()
}
