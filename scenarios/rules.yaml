title: House rules
description: >-
  Rules add the company's own conditions on top of the two gates. Two are enforced, and two are
  on trial in DryRun.

# A signed-off release, which passes both gates.
defaults:
  caller: agent/ci-release
  target: agent/deployer
  intent: deploy
  classification: Internal
  risk: medium
  effect: external
  environment: production
  targetScope: shop-web
  credentialScope: prod-deploy
  approval: {status: active, environmentId: production, effect: external}
  attributes: {branch: main, day: Thu}

scenarios:
  - name: Shipping a release branch
    request: {attributes: {branch: release/4.2}}
    expect: allowed / environment_admission_allowed
    tags: [rules]

  - name: Shipping a feature branch
    request: {attributes: {branch: feature/coupons}}
    expect: blocked / release_branch
    note: An approval does not lift a block.
    tags: [rules]

  - name: Branch not stated
    request: {attributes: {branch: null}}
    expect: blocked / release_branch
    note: Only a known branch earns the exception in `unless`.
    tags: [rules, missing]

  - name: Migration adds a column
    request: {intent: migrate, targetScope: shop-db, attributes: {dropsData: false}}
    expect: allowed / environment_admission_allowed
    tags: [rules]

  - name: Migration drops a table
    request: {intent: migrate, targetScope: shop-db, attributes: {dropsData: true}}
    expect: requires_approval / drops_data
    note: The release is signed off, but a rule accepts only an approval that lists its id.
    tags: [rules, approval]

  - name: The drop is signed off
    request:
      intent: migrate
      targetScope: shop-db
      attributes: {dropsData: true}
      approval: {status: active, environmentId: production, effect: external, rules: [drops_data]}
    expect: allowed / environment_admission_allowed
    doesNotProve: That there is a backup.
    tags: [rules, approval]

  - name: Weekend release
    matrix:
      attributes.day: [Sat, Sun]
    expect: would_block / weekend_freeze
    tags: [rules, dry-run]

  - name: The freeze, if enforced
    mode: Enforce                                 # judge this row as if every rule were enforced
    request: {attributes: {day: Fri}}
    expect: blocked / weekend_freeze
    note: A scenario's own mode tests a rule before it is switched on.
    tags: [rules, dry-run]

  - name: 1000 lines, if enforced
    mode: Enforce
    request: {attributes: {changedLines: 1000}}
    expect: allowed / environment_admission_allowed
    tags: [rules, dry-run]

  - name: 1001 lines, if enforced
    mode: Enforce
    request: {attributes: {changedLines: 1001}}
    expect: requires_approval / large_diff
    tags: [rules, dry-run]
