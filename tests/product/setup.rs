use std::path::{Path, PathBuf};

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value, json};

use crate::support::{Folder, POLICY, project};

#[test]
fn init_writes_a_passing_workspace_and_never_overwrites() {
    let folder = Folder::empty();
    folder.run("init").exits(0);
    assert!(folder.run("check --format json").exits(0).json()["summary"]["passed"].as_u64() >= Some(5));
    folder.write("mine/policy.yml", POLICY);
    folder.run("init mine").exits(2).says("overwrites nothing");
    assert_eq!(std::fs::read_dir(folder.path("mine")).unwrap().count(), 1);
}

#[test]
fn without_a_terminal_the_bare_command_points_to_check() {
    Folder::empty().run("").exits(2).says("gatelab check");
    Folder::empty().run("chekc").exits(2).says("did you mean `gatelab check`");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Folder::empty().run(&format!("completions {shell}")).exits(0).says("inline-policy");
    }
}

/// The documents of a YAML file as an editor's schema check sees them.
fn as_json(yaml: &str) -> Vec<Value> {
    let (mut open, mut anchors) = (vec![(0, Vec::<Value>::new())], std::collections::HashMap::<usize, Value>::new());
    for (event, _) in Parser::new_from_str(yaml).map(Result::unwrap) {
        let (anchor, value) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                open.push((anchor_id, Vec::new()));
                continue;
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, anchor_id, .. } => {
                (anchor_id, serde_json::from_str(&value).unwrap_or(json!(value)))
            }
            Event::Scalar { value, anchor_id, .. } => (anchor_id, json!(value)),
            Event::Alias { anchor_id, .. } => (0, anchors[&anchor_id].clone()),
            Event::SequenceEnd { .. } => open.pop().map(|(anchor, items)| (anchor, json!(items))).unwrap(),
            Event::MappingEnd { .. } => {
                let (anchor, items) = open.pop().unwrap();
                let mut own: Map<_, _> =
                    items.chunks(2).map(|pair| (pair[0].as_str().unwrap().into(), pair[1].clone())).collect();
                let mut all = own.remove("<<").and_then(|merged| merged.as_object().cloned()).unwrap_or_default();
                all.extend(own);
                (anchor, json!(all))
            }
            _ => continue,
        };
        anchors.insert(anchor, value.clone());
        open.last_mut().unwrap().1.push(value);
    }
    open.remove(0).1
}

fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { yaml_files(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|e| e == "yaml"))
        .collect()
}

#[test]
fn the_schemas_accept_every_example_and_catch_slips() {
    let validator =
        |kind| jsonschema::validator_for(&Folder::empty().run(&format!("schema {kind}")).exits(0).json()).unwrap();
    let [policy, scenarios] = ["policy", "scenarios"].map(validator);
    for path in ["scenarios", "src/cli/starter"].iter().flat_map(|folder| yaml_files(&project(folder))) {
        let schema = if path.ends_with("policy.yaml") { &policy } else { &scenarios };
        for document in as_json(&std::fs::read_to_string(&path).unwrap()) {
            schema.validate(&document).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
    }
    assert!(!policy.is_valid(&json!({"trustAdmission": {"allowedTrustLevels": ["Trustd"]}})));
    assert!(!policy.is_valid(&json!({"rules": [{"id": "a", "then": "block", "when": {"intnet": "a"}}]})));
    assert!(!scenarios.is_valid(&json!([{"name": "a", "request": {"calller": "a"}}])));
}
