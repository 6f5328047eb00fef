//! The README's picture, drawn from the real workbench's screen.

use std::fmt::Write;

use crate::support::{Folder, Terminal, project};

const SIZE: (u16, u16) = (138, 34);
const CELL: (f32, f32) = (8.4, 18.0);
const BACKGROUND: &str = "#1b1d23";
const PALETTE: [&str; 8] = ["#1b1d23", "#ec7078", "#8fc87c", "#e5c06e", "#61a5ef", "#c682dd", "#56b6c2", "#d7dae0"];

#[test]
#[ignore = "rewrites docs/workbench.svg"]
fn readme_picture() {
    let folder = Folder::empty();
    for file in std::fs::read_dir(project("scenarios"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
    {
        folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    let mut terminal = Terminal::open(folder.command(""), SIZE);
    terminal.sees(&["BLOCKED"]);
    folder.write("policy.yaml", folder.read("policy.yaml").replace("[Trusted, Verified]", "[ProvisionallyTrusted]"));
    terminal.sees(&["newly admitted"]).press("jjjjjj").sees(&["credential_scope_missing"]).sees(&["q quit"]);
    std::fs::write(project("docs/workbench.svg"), svg(&terminal.screen())).unwrap();
}

fn svg(screen: &vt100::Screen) -> String {
    let (width, height) = (f32::from(SIZE.0) * CELL.0 + 24.0, f32::from(SIZE.1) * CELL.1 + 24.0);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width:.0} {height}' font-size='14' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace'>\n<rect width='100%' height='100%' rx='8' fill='{BACKGROUND}'/>\n"
    );
    for row in 0..SIZE.1 {
        let cells: Vec<_> =
            (0..SIZE.0).map(|column| (12.0 + f32::from(column) * CELL.0, screen.cell(row, column).unwrap())).collect();
        let look = |cell: &vt100::Cell| (cell.fgcolor(), cell.bold(), cell.dim(), cell.inverse());
        for run in cells.chunk_by(|a, b| look(a.1) == look(b.1)) {
            let ((colour, bold, dim, inverse), top) = (look(run[0].1), 12.0 + f32::from(row) * CELL.1);
            let mut fill = PALETTE[if let vt100::Color::Idx(index) = colour { usize::from(index % 8) } else { 7 }];
            if inverse {
                let width = run.len() as f32 * CELL.0;
                writeln!(
                    svg,
                    "<rect x='{:.1}' y='{top}' width='{width:.1}' height='{}' fill='{fill}'/>",
                    run[0].0, CELL.1
                )
                .unwrap();
                fill = BACKGROUND;
            }
            let style = [(bold, " font-weight='bold'"), (dim, " opacity='.6'")]
                .map(|(on, style)| if on { style } else { "" })
                .concat();
            // Each word is stretched over its own cells, so the columns hold in any font.
            for word in run.split(|(_, cell)| cell.contents().trim().is_empty()).filter(|word| !word.is_empty()) {
                let text = word
                    .iter()
                    .map(|(_, cell)| cell.contents())
                    .collect::<String>()
                    .replace('&', "&amp;")
                    .replace('<', "&lt;");
                let (x, y, length) = (word[0].0, top + 14.0, word.len() as f32 * CELL.0);
                write!(svg, "<text x='{x:.1}' y='{y}' textLength='{length:.1}' fill='{fill}'{style}>{text}</text>")
                    .unwrap();
            }
        }
        svg.push('\n');
    }
    svg + "</svg>\n"
}
