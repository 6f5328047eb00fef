use crate::tui::tests::Bench;

impl Bench {
    /// Goes to a setting by name.
    fn find(&mut self, name: &str) -> &mut Self {
        self.press(&format!("/{name}\r"))
    }

    fn saved(&mut self) -> String {
        self.press("\x13\r").lacks("DRAFT").read("policy.yaml")
    }
}

const SMALL: &str = "trustAdmission:\n  mode: Enforce\n  allowedIntents: [read]\n";
const ROWS: &str =
    "- {name: Writer, request: {caller: bot, intent: write, tokens: 50, attributes: {amount: 7}}, expect: blocked}\n";

fn small() -> Bench {
    let mut bench = Bench::new(&[("policy.yaml", SMALL), ("rows.yaml", ROWS)], (120, 40));
    bench.press("2");
    bench
}

#[test]
fn tune_at_80_by_24_opens_at_the_deciding_setting() {
    insta::assert_snapshot!(Bench::starter((80, 24)).press("jj2←").screen());
}

#[test]
fn tune_at_160_by_50_with_the_diff() {
    insta::assert_snapshot!(Bench::starter((160, 50)).press("j2jjj \x13").screen());
}

#[test]
fn a_list_offers_the_names_that_rows_have_and_asks_before_it_goes_empty() {
    let mut bench = small();
    bench.press("j ").shows("Switch this check off?").press("\x1b").lacks("DRAFT");
    bench.press("j ").shows("▲ Writer").press(" ").lacks("DRAFT").press(" k ");
    assert_eq!(bench.saved(), SMALL.replace("read", "write"));
    assert_eq!(bench.press("uu").saved(), SMALL);
}

#[test]
fn a_name_that_is_not_ticked_shows_the_pattern_that_covers_it() {
    let mut bench = Bench::new(&[("policy.yaml", &SMALL.replace("read", "read, WR*")), ("rows.yaml", ROWS)], (80, 24));
    bench.press("2").find("allowedIntents").press("→").shows("[ ] write").shows("in WR*");
    bench.press("jj ").shows("[ ] WR*").lacks("in WR*");
}

#[test]
fn the_cursor_goes_to_a_new_rule_and_the_finder_knows_it_by_its_id() {
    let mut bench = small();
    bench.find("add a rule").press("\rbig\rrisk: high\r");
    assert_eq!(bench.app.views.tune.line().unwrap().label, "big");
    bench.press("/unless").shows("rules › big");
}

#[test]
fn profiles_rules_boundaries_and_assumptions_can_be_added() {
    let mut bench = small();
    bench.find("add one agents").press("\rb\t\r").find("maxTokens").press("\r40\r→");
    bench
        .find("add a rule")
        .press("\rbig\rattributes.amount: {above: 5")
        .shows("invalid YAML")
        .press("}\r")
        .find("then")
        .press("→");
    bench.find("environmentAdmission").press("\r").find("requiredBoundary").press("j\rwrite\r");
    bench.find("classification assume").press("→→");
    insta::assert_snapshot!(bench.saved(), @r"
    trustAdmission:
      mode: Enforce
      allowedIntents: [read]
    agents: {bot: {maxTokensPerRequest: 41}}
    rules:
      - id: big
        when: {attributes.amount: {above: 5}}
        then: require_approval
    environmentAdmission: {requiredBoundaryByEffect: {write: {filesystem: [], network: []}}}
    assume: {classification: Internal}
    ");
}

#[test]
fn typing_shows_on_the_rows_and_escape_takes_it_back() {
    small().find("when").press("\rcaller: other").shows("▲ Writer").press("\x1b").lacks("▲").lacks("DRAFT");
}

#[test]
fn an_edit_that_leaves_no_valid_policy_is_refused() {
    small().press("gd").shows("a mistake: the policy has no gate").lacks("DRAFT");
}

#[test]
fn neither_the_draft_nor_a_change_on_disk_is_lost() {
    let mut bench = small();
    bench.find("policyMode").press("←").save("policy.yaml", &format!("{SMALL}name: Theirs\n"));
    assert_eq!(bench.saved(), format!("{}name: Theirs\n", SMALL.replace("Enforce", "DryRun")));
    bench
        .press("→")
        .save("policy.yaml", &SMALL.replace("Enforce", "Disabled"))
        .press("\x13\r")
        .shows("trustAdmission.mode");
    assert!(bench.read("policy.yaml").contains("Disabled"));
    assert_eq!(bench.press("m\r").read("policy.yaml"), SMALL);
}

#[test]
fn a_what_if_is_decided_as_you_type_and_saved_as_a_scenario() {
    let mut bench = small();
    bench
        .press("1i")
        .shows("Admitted if intent were read")
        .press("r")
        .shows("BLOCKED")
        .press("\t")
        .shows("was blocked");
    bench.press("↓Publix").shows("did you mean `Public`").press("\x7fc\x13Reader\r").shows("Reader").shows("2 pass");
    insta::assert_snapshot!(bench.read("what-if.yaml"), @r"
    title: What-ifs
    scenarios:
      - name: Reader
        request: {caller: bot, intent: read, classification: Public, tokens: 50, attributes: {amount: 7}}
        expect: allowed
    ");
}

#[test]
fn the_map_at_80_by_24_and_a_cell_as_a_what_if() {
    let mut bench = Bench::starter((80, 24));
    insta::assert_snapshot!(bench.press("jj4").screen());
    bench.press("jj\r").shows("*trust           Trusted").shows("was blocked").press("\x1bxintent\r").shows("intent →");
}

#[test]
fn these_views_draw_at_every_size() {
    for keys in ["2", "j2jj\r", "2←j←\x13", "jj2←q", "i", "4", "4x"] {
        Bench::starter((80, 24)).press(keys).survives_every_size();
    }
}

#[test]
fn taking_the_files_value_keeps_the_drafts_other_edits() {
    let mut bench = small();
    bench.find("policyMode").press("←").save("policy.yaml", &SMALL.replace("Enforce", "Disabled"));
    bench.find("allowBudget").press("←\x13t\r");
    assert_eq!(bench.read("policy.yaml"), SMALL.replace("Enforce", "Disabled") + "  allowBudgetExceeded: false\n");
}

const TWO_RULES: &str = "rules:
  - id: first  # why
    when: {intent: deploy}
    then: block
    reason: >
      Not
      today
  - {id: second, when: {caller: bot}, then: block}
";

fn with_the_first_rule_deleted() -> Bench {
    let suite = "- {name: both, request: {intent: deploy, caller: bot}, expect: first}";
    let mut bench = Bench::new(&[("policy.yaml", TWO_RULES), ("suite.yaml", suite)], (120, 40));
    assert!(!bench.press("2d\x13\r").shows("1 fail").read("policy.yaml").contains("first"));
    bench
}

#[test]
fn undo_past_a_save_brings_back_the_text_as_it_was() {
    let mut bench = with_the_first_rule_deleted();
    assert_eq!(bench.press("u\x13\r").shows("1 pass").lacks("DRAFT").read("policy.yaml"), TWO_RULES);
    assert!(!bench.press("\x12\x13\r").read("policy.yaml").contains("first"));
}

#[test]
fn undo_past_a_save_keeps_the_order_of_rules_and_what_was_added_on_disk() {
    let mut bench = with_the_first_rule_deleted();
    bench.save("policy.yaml", &format!("# theirs\n{}", bench.read("policy.yaml")));
    assert!(bench.press("u\x13\r").shows("1 pass").read("policy.yaml").starts_with("# theirs"));
}

#[test]
fn a_draft_is_not_saved_over_a_broken_file() {
    let mut bench = with_the_first_rule_deleted();
    bench.press("u").save("policy.yaml", "rules: [").press("\x13").shows("has a mistake on disk");
}

#[test]
fn undo_does_not_lead_back_to_what_clashes_with_a_change_on_disk() {
    let policy = "trustAdmission: {mode: DryRun}\n";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("a.yaml", "- {name: a, request: {id: a}}")], (120, 40));
    assert!(bench.press("2jl\x13\r").read("policy.yaml").contains("Enforce"));
    let theirs = policy.replace("DryRun", "Disabled");
    assert_eq!(bench.save("policy.yaml", &theirs).press("u").lacks("DRAFT").press("\x13").read("policy.yaml"), theirs);
}

#[test]
fn a_setting_is_found_inside_a_folded_profile() {
    let policy = "trustAdmission: {}\nagents: {ledger: {maxTokensPerRequest: 2000}}";
    let mut bench =
        Bench::new(&[("policy.yaml", policy), ("suite.yaml", "[{name: a, request: {tokens: 1}}]")], (80, 24));
    bench.press("2").press("/maxTokens\r→\x13\r");
    assert_eq!(bench.read("policy.yaml"), policy.replace("2000", "2100"));
}

#[test]
fn a_new_rule_has_no_line_until_it_is_saved() {
    let files = [("policy.yaml", "# mine\ntrustAdmission: {}"), ("a.yaml", "- {name: a, request: {tokens: 9}}")];
    let mut bench = Bench::new(&files, (160, 50));
    bench.press("2").find("add a rule").press("\rbig\rtokens: >5").shows("{above: 500}");
    bench.press("\x15tokens: {above: 5}\r1").shows("BLOCKED").lacks("policy.yaml:");
    bench.press("\x13\r").shows("policy.yaml:");
}

#[test]
fn undo_and_redo_name_what_they_change() {
    small()
        .find("write")
        .press(" Gu")
        .shows("Undone: trustAdmission › allowedIntents › write")
        .press("\x12")
        .shows("Redone: ");
}

#[test]
fn the_diff_points_out_a_comment_that_loses_its_subject() {
    let policy = "trustAdmission:\n  allowedIntents:\n    # Until May\n    - write\n    - read\n";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("rows.yaml", ROWS)], (120, 40));
    bench.press("2").find("allowedIntents").press("j \x13").shows("“# Until May” stays");
    let last = "trustAdmission:\n  allowedIntents:\n    - read\n    # Until May\n    - write";
    let mut bench = Bench::new(&[("policy.yaml", last), ("rows.yaml", ROWS)], (120, 40));
    bench.press("2").find("allowedIntents").press("jj \x13").shows("“# Until May” stays");
}

#[test]
fn typing_the_saved_value_again_takes_the_edit_off_the_form() {
    let policy = "trustAdmission: {}\nagents: {ledger: {maxTokensPerRequest: 2000}}";
    let mut bench = Bench::new(&[("policy.yaml", policy)], (120, 40));
    bench.press("2/maxTokens\r\r3456\r").shows("3456").press("\r2000\r").lacks("3456").lacks("DRAFT");
}

#[test]
fn the_enter_after_a_save_of_nothing_changes_nothing() {
    let mut bench = small();
    bench.find("write").press("\x13").shows("no edit to save").press("\r").lacks("DRAFT").press("\r").shows("DRAFT");
}

#[test]
fn the_last_clause_of_a_condition_keeps_its_comments() {
    let policy = "rules:\n- id: r\n  then: block\n  unless:\n  - caller: a\n  # Above\n  - caller: b # B\n";
    let mut bench = Bench::new(&[("policy.yaml", policy)], (120, 40));
    bench.press("2/unless\r\r\x15caller: b\r\x13\r");
    assert_eq!(bench.read("policy.yaml"), policy.replace("  - caller: a\n", ""));
}
