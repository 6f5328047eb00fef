use crate::support::{Folder, POLICY, SUITE};

#[test]
fn a_folder_below_with_a_policy_is_its_own_workspace() {
    let folder = Folder::with(POLICY, SUITE);
    folder.write("more/deep/a.yml", SUITE);
    folder.write("open/policy.jsonc", r#"{"trustAdmission": {"mode": "Enforce"}} // all in"#);
    folder.write("open/a.yaml", "- {name: anyone, request: {id: a}, expect: allowed}");
    folder.run("check").exits(0).says("open: 1 passed").says("5 passed");
    folder.run("check more/deep/a.yml more").exits(0).says("2 passed");
    folder.run("check suite.yaml --policy open/policy.jsonc").exits(1);
}

#[test]
fn only_hidden_ignored_and_leftover_files_are_skipped() {
    let folder = Folder::with(POLICY, SUITE);
    for name in
        [".hidden.yaml", "suite.yaml~", "#suite.yaml#", "build/a.json", "notes.yaml", "appsettings.json", "README.md"]
    {
        folder.write(name, "not: [ours");
    }
    folder.write(".gitignore", "build/");
    folder.write(".gatelabignore", "notes.yaml");
    folder.write("day.jsonl", "{}");
    folder.run("check").exits(0).says("1 log not read");
    folder.run("check notes.yaml").exits(2).says("notes.yaml:1");
    folder.run("check . day.jsonl").exits(2).says("day.jsonl:1");
    folder.write("package.json", r#"{"private": true}"#);
    folder.run("check").exits(2).says("package.json:1");
}

#[test]
fn there_is_one_policy_and_alternatives_must_parse() {
    let folder = Folder::with(POLICY, SUITE);
    folder.write("policy.open.yaml", "trustAdmission: {}");
    folder.run("check").exits(0);
    folder.run("check policy.open.yaml").exits(1);
    folder.write("policy.open.yaml", SUITE);
    folder.run("check").exits(2).says("policy.open.yaml:1");
    folder.write("policy.json", "{}");
    folder.run("check").exits(2).says("a second policy");
}

#[test]
fn scenarios_that_lost_their_policy_do_not_drop_out_of_a_run() {
    let folder = Folder::empty();
    folder.write("teams/a/policy.yaml", POLICY);
    folder.write("teams/a/suite.yaml", SUITE);
    folder.write("teams/package.json", "{}");
    folder.run("check teams").exits(0);
    folder.write("teams/b/suite.yaml", SUITE);
    folder.run("check teams").exits(2).says("no policy.yaml");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_dangling_one_is_an_error() {
    let folder = Folder::with(POLICY, SUITE);
    let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, folder.path(name)).unwrap();
    link("suite.yaml", "again.yaml");
    link(".", "loop");
    link("nowhere", ".#suite.yaml");
    folder.run("check").exits(0).says("4 passed");
    link("nowhere", "gone.yaml");
    folder.run("check").exits(2).says("gone.yaml");
}

#[cfg(unix)]
#[test]
fn workspaces_that_link_to_each_other_are_checked_once() {
    let folder = Folder::with(POLICY, SUITE);
    for (own, other) in [("a", "b"), ("b", "a")] {
        folder.write(&format!("{own}/policy.yaml"), POLICY);
        folder.write(&format!("{own}/suite.yaml"), SUITE);
        for link in ["x", "y"] {
            std::os::unix::fs::symlink(format!("../{other}"), folder.path(&format!("{own}/{link}"))).unwrap();
        }
    }
    folder.run("check").exits(0).says("a: 2 passed").says("b: 2 passed").says("6 passed");
    folder.run("check a").exits(0).says("4 passed");
    folder.run("check a b").exits(0).says("4 passed");
    folder.write("b/deep/policy.yaml", POLICY);
    folder.write("b/deep/suite.yaml", SUITE);
    std::os::unix::fs::symlink("b/deep", folder.path("current")).unwrap();
    folder.run("check").exits(0).says("b/deep: 2 passed").says("8 passed");
}

#[test]
fn workspaces_nest_only_so_deep() {
    let folder = Folder::with(POLICY, SUITE);
    (1..=65).for_each(|depth| folder.write(&format!("{}policy.yaml", "w/".repeat(depth)), POLICY));
    folder.run("lint").exits(2).says("nested more than 64 deep");
}
