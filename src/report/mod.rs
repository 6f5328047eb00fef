//! Results, in the formats that people and other programs read.

pub mod check;
pub mod coverage;
pub mod diff;
pub mod handout;
pub mod lint;
pub mod markdown;
pub mod review;

use anstyle::{AnsiColor, Style};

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
