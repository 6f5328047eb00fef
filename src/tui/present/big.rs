//! Large type, from an 8×8 font drawn in block characters.

use font8x8::legacy::BASIC_LEGACY;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::tui::widgets::lines::{Lines, wrap};

/// The font's pixels across and down in one cell of the screen, largest type first.
const SIZES: [(usize, usize); 3] = [(1, 1), (1, 2), (2, 2)];
/// By the corners that are filled: upper left, upper right, lower left and lower right, from the lowest bit.
const BLOCKS: [char; 16] = [' ', '▘', '▝', '▀', '▖', '▌', '▞', '▛', '▗', '▚', '▐', '▜', '▄', '▙', '▟', '█'];

/// The text in the largest type that fits. `None` if none does, or the font lacks a letter.
pub fn large(text: &str, style: Style, width: usize, height: usize) -> Option<Lines> {
    SIZES.into_iter().filter(|_| text.chars().all(|c| c == ' ' || c.is_ascii_graphic())).find_map(|(across, down)| {
        let letters = width / (8 / across);
        let pieces = wrap(text, style, letters);
        let is_whole =
            text.split(' ').all(|word| word.len() <= letters) && pieces.iter().all(|piece| piece.width() <= letters);
        let rows = pieces
            .iter()
            .flat_map(|piece| (0..8).step_by(down).map(move |y| row(&piece.to_string(), y, (across, down))));
        (is_whole && pieces.len() * 8 / down <= height)
            .then(|| rows.map(|row| Line::styled(row, style.not_bold())).collect())
    })
}

fn row(text: &str, y: usize, (across, down): (usize, usize)) -> String {
    let cells = text.bytes().filter_map(|letter| BASIC_LEGACY.get(usize::from(letter))).flat_map(|glyph| {
        let pair = move |y: usize, x: usize| usize::from(glyph[y] >> x & 1 | (glyph[y] >> (x + across - 1) & 1) << 1);
        (0..8).step_by(across).map(move |x| BLOCKS[pair(y, x) | pair(y + down - 1, x) << 2])
    });
    cells.collect()
}
