//! The report as one page that needs no script and loads nothing.

use std::io::{self, Write};

use super::{Report, write_groups};
use crate::report::markup::entities;
use crate::review::{Period, Review, Section, Timeline};
use crate::text::{counted, grouped, percent};

const STYLE: &str = include_str!("page.css");

/// Bars of one unit's width, scaled so that `top` fills a height of 100.
fn bars(heights: &[f64], top: f64, class: &str) -> String {
    let bar =
        |(column, height): (usize, &f64)| format!("M{column} 100h.85v-{:.0}h-.85z", (height / top * 100.0).max(3.0));
    format!(
        "<path class='{class}' d='{}'/>",
        heights.iter().enumerate().filter(|(_, height)| **height > 0.0).map(bar).collect::<String>()
    )
}

/// The first timeline sets the scale, and later ones are drawn over it.
fn chart(class: &str, period: Period, columns: usize, layers: &[(&Timeline, &str)]) -> (String, f64) {
    let heights: Vec<_> = layers.iter().map(|(timeline, _)| timeline.spread(period, columns)).collect();
    let top = heights.iter().flatten().copied().fold(0.0, f64::max);
    let paths: String = heights.iter().zip(layers).map(|(heights, (_, class))| bars(heights, top, class)).collect();
    (
        format!(
            "<svg class='{class}' viewBox='0 0 {columns} 100' preserveAspectRatio='none' role='img' aria-label='requests over time'>{paths}</svg>"
        ),
        top,
    )
}

fn funnel(review: &Review, out: &mut dyn Write) -> io::Result<()> {
    let width = |count: usize| count as f64 * 100.0 / review.requests().max(1) as f64;
    writeln!(out, "<section><h2>Funnel</h2><table class='funnel'>")?;
    for (stage, reach, stopped) in review.funnel() {
        let bar = format!(
            "<i class='in' style='width:{:.2}%'></i><i class='out' style='width:{:.2}%'></i>",
            width(reach - stopped),
            width(stopped)
        );
        writeln!(out, "<tr><th>{stage}<td class='bar'><div>{bar}</div><td class='n refused'>−{}", grouped(stopped))?;
    }
    let admitted = review.requests() - review.refused();
    writeln!(
        out,
        "<tr><th>admitted<td class='bar'><div><i class='in' style='width:{:.2}%'></i></div><td class='n'>{}</table></section>",
        width(admitted),
        grouped(admitted)
    )
}

fn timeline(review: &Review, period: Period, out: &mut dyn Write) -> io::Result<()> {
    let (mut all, mut refused) = (Timeline::default(), Timeline::default());
    for section in &review.sections {
        all.merge(&section.timeline);
        if !section.status.admitted() {
            refused.merge(&section.timeline);
        }
    }
    let ((svg, top), [first, last]) =
        (chart("timeline", period, 84, &[(&all, "in"), (&refused, "out")]), period.ends());
    let key = format!(
        "<b class='refused'>■</b> refused of <b class='admitted'>■</b> all; the tallest bar is about {}",
        grouped(top.round() as usize)
    );
    writeln!(
        out,
        "<section><h2>Timeline</h2>{svg}<p class='axis'><span>{first}</span><span>{key}</span><span>{last}</span></p></section>"
    )
}

fn section(report: &Report, section: &Section, out: &mut dyn Write) -> io::Result<()> {
    let review = report.review;
    let (class, fill) = if section.status.admitted() { ("admitted", "in") } else { ("refused", "out") };
    let sizes = format!(
        "{} · {} · {}",
        counted(section.count, "request"),
        percent(section.count, review.requests()),
        counted(section.groups.len(), "group")
    );
    let open = if section.groups.len() <= 10 { " open" } else { "" };
    writeln!(
        out,
        "<details{open}><summary><b class='{class}'>{}</b> <span>{sizes}</span></summary><table class='groups'>",
        entities(&section.title())
    )?;
    write_groups(section, out, |group, out| {
        let shape = review.period.map_or_default(|period| chart("spark", period, 42, &[(&group.timeline, fill)]).0);
        let ruling =
            group.ruling().map_or_default(|ruling| format!("<b class='verdict {ruling}'>{}</b>", group.verdict()));
        let from = Some(group.callers.some(8))
            .filter(|callers| !callers.is_empty())
            .map_or_default(|callers| format!("from {callers} · "));
        let detail = entities(&format!("{from}first at {}", report.place(group)));
        write!(
            out,
            "<tr><td class='n'>{}<small>{}</small>",
            grouped(group.count),
            percent(group.count, review.requests())
        )?;
        write!(
            out,
            "<td><code>{}</code><small>{}</small><small>{detail}</small>",
            entities(&group.label()),
            entities(&group.reason())
        )?;
        writeln!(out, "<td>{shape}<td>{ruling}<small>{}</small>", entities(&group.note()))
    })?;
    writeln!(out, "</table></details>")
}

pub fn html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (review, title) = (report.review, entities(&report.title()));
    writeln!(
        out,
        "<!doctype html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>"
    )?;
    writeln!(
        out,
        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">"
    )?;
    writeln!(
        out,
        "<title>{title}</title><style>\n{STYLE}</style>\n<p class='kicker'>{title}</p><h1>{}</h1><dl>",
        review.headline()
    )?;
    report.summary().iter().try_for_each(|(label, text)| writeln!(out, "<dt>{label}<dd>{}", entities(text)))?;
    writeln!(out, "</dl>")?;
    funnel(review, out)?;
    review.period.into_iter().try_for_each(|period| timeline(review, period, out))?;
    for (heading, sections) in report.parts() {
        writeln!(out, "<h2>{}</h2>", entities(&heading))?;
        sections.iter().try_for_each(|part| section(report, part, out))?;
    }
    if review.invalid > 0 {
        writeln!(
            out,
            "<h2>Invalid lines</h2><ul>{}</ul>",
            report.invalid_lines().map(|line| format!("<li>{}", entities(&line))).collect::<String>()
        )?;
    }
    writeln!(out, "</html>")
}
