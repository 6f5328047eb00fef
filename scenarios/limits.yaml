title: Versions, budgets and risk
description: >-
  The reviewer needs schema 2.0 or newer and takes on at most 8000 tokens and 120 seconds.
  Rows on both sides of a limit pin it down, so moving it fails a check.

defaults:
  caller: agent/planner
  target: agent/reviewer
  intent: code-review
  classification: Internal
  schemaVersion: 2.1
  tokens: 1800
  risk: low

scenarios:
  - name: Oldest schema accepted
    request: {schemaVersion: 2.0}
    expect: allowed / admission_allowed
    tags: [schema]

  - name: A client on schema 1.9
    request: {schemaVersion: 1.9}
    expect: blocked / SchemaVersionMismatch
    tags: [schema]

  - name: Exactly on budget
    request: {tokens: 8000, seconds: 120}
    expect: allowed / admission_allowed
    doesNotProve: That the review will stay within it. These are the numbers at the door.
    tags: [budget]

  - name: One token too many
    request: {tokens: 8001}
    expect: blocked / BudgetLimitExceeded
    tags: [budget]

  - name: One second too long
    request: {seconds: 121}
    expect: blocked / BudgetLimitExceeded
    tags: [budget]

  - name: Size not stated
    request: {tokens: null}
    expect: blocked / BudgetLimitExceeded
    note: A missing fact meets no limit. The one exception is seconds, since a call need not have a deadline.
    tags: [budget, missing]

  - name: A 15-minute test run
    request: {target: agent/runner, intent: run-tests, seconds: 900}
    expect: allowed / admission_allowed
    note: Limits belong to the target. The runner allows far more time than the reviewer.
    tags: [budget]

  - name: An hour-long test run
    request: {target: agent/runner, intent: run-tests, seconds: 3600}
    expect: blocked / BudgetLimitExceeded
    tags: [budget]

  - name: A high-risk request
    request: {risk: high}
    expect: blocked / RiskLevelMismatch
    note: Risk levels are plain names with no order. Only the listed ones pass.
    tags: [risk]
