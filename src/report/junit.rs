//! The result of `check` as JUnit XML, with a suite for each file.

use std::io::{self, Write};

use super::check::{Case, Checked, total};
use super::markup::entities;
use super::write_each;

fn test_case(case: &Case, file: &str, out: &mut Vec<u8>) -> io::Result<()> {
    let (name, line) = (entities(&case.name()), case.place().1);
    write!(out, r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}""#)?;
    match case.passed() {
        Some(true) => writeln!(out, "/>"),
        None => writeln!(out, "><skipped/></testcase>"),
        Some(false) => {
            let lines: Vec<_> =
                case.failure().iter().map(|(label, text)| entities(&format!("{label} {text}"))).collect();
            let message = lines[..lines.len().min(2)].join(", ");
            writeln!(out, r#"><failure message="{message}">{}</failure></testcase>"#, lines.join("\n"))
        }
    }
}

pub fn junit(workspaces: &[Checked], out: &mut dyn Write) -> io::Result<()> {
    let counts =
        |tests, failed, skipped| format!(r#"tests="{tests}" failures="{failed}" errors="0" skipped="{skipped}""#);
    let all = total(workspaces);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let all = counts(all.passed + all.failed + all.unchecked, all.failed, all.unchecked);
    writeln!(out, r#"<testsuites name="gatelab" {all}>"#)?;
    for workspace in workspaces {
        let mut cases: Vec<_> = workspace.cases().collect();
        if !workspace.invariants.is_empty() {
            cases.sort_by(|a, b| a.place().0.cmp(b.place().0));
        }
        for cases in cases.chunk_by(|a, b| a.place().0.as_os_str() == b.place().0.as_os_str()) {
            let file = entities(&cases[0].place().0.to_string_lossy());
            let count = |passed| cases.iter().filter(|case| case.passed() == passed).count();
            writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(cases.len(), count(Some(false)), count(None)))?;
            write_each(cases, "", out, |case, out| test_case(case, &file, out))?;
            writeln!(out, "  </testsuite>")?;
        }
    }
    writeln!(out, "</testsuites>")
}
