title: Eight tasks, and what they do not prove
description: >-
  Each decision compares what a task declares with what its environment declares. Nothing is run or
  probed, so each row also says what not to conclude from it.

scenarios:
  - name: Read-only task in dry-run
    request:
      task: {id: inspect-preview, effect: read_only, targetScope: preview, credentialScope: none}
      environment: dry-run
    expect: allowed / environment_admission_allowed
    doesNotProve: That the pre-check ran or the target is readable.
    tags: [effect]

  - name: Write in dry-run
    request:
      task: {id: edit-preview, effect: write, targetScope: preview, credentialScope: none}
      environment: dry-run
    expect: blocked / effect_not_allowed_in_environment
    note: The boundary stage fails too. The first failure in the pipeline gives the code.
    doesNotProve: That a real sandbox stopped the write.
    tags: [effect]

  - name: Target outside the scopes
    request:
      task: {id: stray-write, effect: write, targetScope: production-service, credentialScope: test-deploy}
      environment: test
    expect: blocked / target_scope_not_allowed_in_environment
    doesNotProve: That the real target, identity or platform grant was checked.
    tags: [scope]

  - name: Write in test, test credential
    request:
      task: &deploy-test
        id: deploy-test
        effect: write
        targetScope: test-service
        credentialScope: test-deploy
      environment: test
    expect: allowed / environment_admission_allowed
    doesNotProve: That any file, service or deployment changed.
    tags: [effect, credential]

  - name: Production, no approval
    request:
      task: &release
        id: release
        effect: external
        targetScope: production-service
        credentialScope: production-deploy
      environment: production
    expect: requires_approval / approval_missing
    doesNotProve: That a person would approve, or that production's boundary is right.
    tags: [approval]

  - name: Approved for somewhere else
    request:
      task: *release
      environment: production
      approval: {status: active, environmentId: test, effect: external}
    expect: requires_approval / approval_scope_mismatch
    note: An approval covers one effect in one environment.
    doesNotProve: That the old approval is useless everywhere.
    tags: [approval]

  - name: Write with the wrong network
    request:
      task: *deploy-test
      environment:                # a profile in place, which applies as well as the policy's
        id: test
        allowedEffects: [write]
        targetScopes: [test-service]
        filesystem: workspace_write
        network: allowlisted
        credentialScopes: [test-deploy]
    expect: {status: blocked, code: boundary_not_satisfied, boundary: network}
    doesNotProve: That the network is really blocked.
    tags: [boundary]

  - name: Credential not injected
    request:
      task: {<<: *deploy-test, credentialScope: production-deploy}
      environment: test
    expect: blocked / credential_scope_missing
    note: The task needs a credential that the test environment does not hand out.
    doesNotProve: That the credential is really absent or expired.
    tags: [credential]
