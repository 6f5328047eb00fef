//! Results, in the formats that people and other programs read.

pub mod check;
pub mod coverage;
pub mod diff;
pub mod handout;
mod junit;
pub mod lint;
mod markup;
pub mod review;

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use rayon::prelude::*;

use crate::text::escape;

/// Styles for text output. The default has none.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    pub good: Style,
    pub bad: Style,
    pub bold: Style,
    pub dim: Style,
}

impl Palette {
    pub const COLOUR: Self = Self {
        good: AnsiColor::Green.on_default().bold(),
        bad: AnsiColor::Red.on_default().bold(),
        bold: Style::new().bold(),
        dim: Style::new().dimmed(),
    };
}

fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy()).into_owned()
}

/// The indented lines under a heading, and a blank one.
fn labelled(
    lines: impl IntoIterator<Item = (&'static str, String)>,
    Palette { dim, .. }: Palette,
    out: &mut dyn Write,
) -> io::Result<()> {
    lines.into_iter().try_for_each(|(label, text)| writeln!(out, "     {dim}{label:<9}{dim:#}{text}"))?;
    writeln!(out)
}

/// Writes items in order with `between` between them. There may be millions, so all cores word a few at a time.
fn write_each<T: Sync>(
    items: &[T],
    between: &str,
    out: &mut dyn Write,
    write: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const FEW: usize = 64;
    let worded = |few: &[T]| {
        let mut text = Vec::new();
        few.iter().try_for_each(|item| text.write_all(between.as_bytes()).and_then(|()| write(item, &mut text)))?;
        Ok(text)
    };
    let mut skipped = between.len();
    for many in items.chunks(FEW * 128) {
        for text in many.par_chunks(FEW).map(worded).collect::<io::Result<Vec<_>>>()? {
            out.write_all(&text[std::mem::take(&mut skipped)..])?;
        }
    }
    Ok(())
}
