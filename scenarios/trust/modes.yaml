title: Enforce, DryRun and Disabled
description: >-
  One unverified call in each of the three modes. A scenario's `mode` judges it as if the gate were in
  that mode.

defaults:
  caller: agent/planner
  target: agent/writer
  trust: Unverified
  intent: summarize
  classification: Internal
  schemaVersion: 1.10
  tokens: 8
  risk: low

scenarios:
  - name: Enforce refuses it
    mode: Enforce
    expect: blocked / TrustLevelTooLow
    tags: [modes]

  - name: DryRun admits and warns
    mode: DryRun
    expect: would_block / TrustLevelTooLow
    note: The same stage fails with the same code, but the call goes through.
    doesNotProve: That anything was protected.
    tags: [modes, dry-run]

  - name: Disabled does not look
    mode: Disabled
    expect: allowed / admission_allowed
    doesNotProve: That the call would pass. No stage ran.
    tags: [modes]

  - name: A good call in DryRun
    mode: DryRun
    request: {trust: Trusted}
    expect: allowed / admission_allowed
    note: A call that passes is plainly allowed. Its decision carries dryRun true.
    tags: [modes, dry-run]
