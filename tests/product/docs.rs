//! The manual's examples work as written.

use crate::support::{Folder, project};

/// The fenced blocks of a page whose first line is `# NAME`, as files of that name.
fn files_in(page: &str) -> Folder {
    let (folder, page) = (Folder::empty(), std::fs::read_to_string(project(page)).unwrap());
    for block in page.split("```yaml\n# ").skip(1) {
        let (name, rest) = block.split_once('\n').unwrap();
        folder.write(name, rest.split_once("```").unwrap().0);
    }
    folder
}

#[test]
fn the_files_page_is_a_passing_workspace() {
    files_in("docs/files.md").run("check").exits(0);
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let pages =
        std::fs::read_dir(project("docs")).unwrap().map(|page| std::fs::read_to_string(page.unwrap().path()).unwrap());
    let (folder, page) = (Folder::empty(), pages.collect::<String>());
    let help = folder.run("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| *name != "help") {
        assert!(page.contains(&format!("`{command}")), "{command} is not in the manual");
        let help = folder.run(&format!("{command} --help")).exits(0).says("Example").out;
        for flag in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(page.contains(flag.trim_end_matches(['.', ','])), "{command} {flag} is not in the manual");
        }
    }
}
