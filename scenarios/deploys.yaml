title: Deploys and other tasks
description: >-
  A task names an effect, an environment, a scope and a credential, and all four must fit together.
  Production also wants an approval for this very effect and environment.

defaults:
  caller: agent/ci-main
  target: agent/deployer
  intent: deploy
  classification: Internal
  risk: medium
  effect: write
  environment: staging
  targetScope: shop-web
  credentialScope: staging-deploy

scenarios:
  - name: Planner reads the logs
    request: &read-logs
      caller: agent/planner
      target: agent/runner
      intent: read-logs
      effect: read_only
      environment: archive
      targetScope: logs/checkout
      credentialScope: log-reader
    expect: allowed / environment_admission_allowed
    note: The archive lists logs/*, which covers logs/checkout.
    tags: [scope]

  - name: Writing to the archive
    request: {<<: *read-logs, effect: write}
    expect: blocked / effect_not_allowed_in_environment
    doesNotProve: That the archive's disk is really mounted read-only.
    tags: [effect]

  - name: A mistyped environment
    request: {environment: stagging}
    expect: blocked / environment_unknown
    tags: [effect]

  - name: Deploy to nowhere
    request: {effect: null, environment: null}    # null removes a default
    expect: blocked / environment_unknown
    note: A deploy cannot pass for a plain peer call. Its intent alone brings it to this gate.
    tags: [effect, missing]

  - name: Another team's service
    request: {targetScope: payroll-db}
    expect: blocked / target_scope_not_allowed_in_environment
    tags: [scope]

  - name: Staging's network is open
    request:
      environment:                                # a profile in place: staging as the runner finds it
        id: staging
        allowedEffects: [write]
        targetScopes: [shop-web]
        filesystem: workspace_write
        network: open
        credentialScopes: [staging-deploy]
    expect: {status: blocked, code: boundary_not_satisfied, boundary: network}
    note: A profile in the request applies as well as the policy's. The task must pass both.
    doesNotProve: That anyone probed the network. The decision compares two names.
    tags: [boundary]

  - name: Production key in staging
    request: {credentialScope: prod-deploy}
    expect: blocked / credential_scope_missing
    note: A stronger credential is still the wrong one.
    tags: [credential]

# Releases to production.
---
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
  attributes: {branch: main}

scenarios:
  - name: Sign-off still pending
    request: {approval: {status: pending, environmentId: production, effect: external}}
    expect: requires_approval / approval_pending
    tags: [approval]

  - name: Last week's sign-off
    request: {approval: {status: expired, environmentId: production, effect: external}}
    expect: requires_approval / approval_expired
    doesNotProve: That a date was checked. A decision reads no clock, only the approval's status.
    tags: [approval]

  - name: Sign-off taken back
    request: {approval: {status: revoked, environmentId: production, effect: external}}
    expect: requires_approval / approval_revoked
    tags: [approval]

  - name: Sign-off meant for staging
    request: {approval: {status: active, environmentId: staging, effect: external}}
    expect: requires_approval / approval_scope_mismatch
    tags: [approval]

  - name: A blank-cheque sign-off
    request: {approval: {status: active}}
    expect: requires_approval / approval_scope_mismatch
    note: An approval that names no environment and no effect covers none.
    tags: [approval, missing]
