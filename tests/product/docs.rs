//! The manual's examples work as written.

use crate::serve::Server;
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

/// The commands in a page's shell blocks, without their comments.
fn commands_in(page: &str) -> Vec<String> {
    let page = std::fs::read_to_string(project(page)).unwrap().replace("\\\n", "");
    let blocks = page.split("```sh").skip(1).map(|block| block.split_once("```").unwrap().0);
    let commands = blocks.flat_map(str::lines).map(|line| line.split("  #").next().unwrap().trim());
    commands.filter(|command| !command.is_empty()).map(String::from).collect()
}

fn copy(from: &std::path::Path, folder: &Folder, to: &str) {
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let to = format!("{to}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            copy(&entry.path(), folder, &to)
        } else {
            folder.write(&to, std::fs::read(entry.path()).unwrap())
        }
    }
}

/// Does what a line of the manual says, as a shell would. A server runs until `servers` is dropped.
fn follow(line: &str, folder: &Folder, servers: &mut Vec<Server>) {
    let (input, command) = line.strip_prefix("echo '").and_then(|rest| rest.split_once("' | ")).unwrap_or(("", line));
    let (command, output) = command.split_once(" > ").unwrap_or((command, "output"));
    let words = shlex::split(command.trim_end_matches('&')).unwrap();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let joined = |words: &[&str]| shlex::try_join(words.iter().copied()).unwrap();
    match &words[..] {
        ["cargo" | "benches/peers/race.py", ..] => {}
        ["cp", "-r", from, to] => copy(&folder.path(from), folder, to),
        ["curl", address, .., "--json", body] => {
            let answer = servers[0].post(address.trim_start_matches("localhost:8421"), &[], body);
            assert!([200, 403].contains(&answer.status), "{line}: {answer:?}");
        }
        ["gatelab", "serve", options @ ..] => {
            let options: Vec<_> =
                options.chunks(2).filter(|option| option[0] != "--listen").flatten().copied().collect();
            servers.push_mut(Server::start(folder, &joined(&options))).decide(r#"{"intent": "deploy"}"#);
        }
        ["gatelab", rest @ ..] => match folder.pipe(input, &joined(rest)) {
            run if run.err.contains("needs a terminal") => _ = folder.open(&joined(rest)).sees(&["q quit"]),
            run if run.exit == 2 => panic!("{line}: {}", run.err),
            run => folder.write(output, run.out),
        },
        _ => panic!("there is no way to run `{line}`"),
    }
}

#[test]
fn the_readme_works_in_an_empty_folder() {
    let folder = Folder::empty();
    commands_in("README.md").iter().for_each(|line| follow(line, &folder, &mut Vec::new()));
    folder.run("check").exits(0);
}

#[test]
fn every_command_in_the_manual_works_beside_the_examples() {
    let pages =
        std::fs::read_dir(project("docs")).unwrap().map(|page| page.unwrap().file_name().into_string().unwrap());
    for page in pages.filter(|page| page.ends_with(".md")) {
        let (folder, mut servers) = (Folder::empty(), Vec::new());
        copy(&project("scenarios"), &folder, "scenarios");
        commands_in(&format!("docs/{page}")).iter().for_each(|line| follow(line, &folder, &mut servers));
    }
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
