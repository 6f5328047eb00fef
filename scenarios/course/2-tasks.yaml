title: May this task run here?
description: >-
  The overcharge came from a wrong price. It has been fixed in test, and a task must now publish it to
  the live shop.

defaults:
  effect: publish
  environment: live
  targetScope: prices
  credentialScope: prices-key
  approval: {status: active, environmentId: live, effect: publish}

scenarios:
  - name: Publish the right price
    expect: allowed / environment_admission_allowed
    note: >-
      The question moves from who asks to what will happen, and where. Five things must fit: the effect,
      the scope, the boundary, the credential and the approval.
    doesNotProve: That the price changed. Admission comes before the work.
    tags: [environment-gate]

  - name: Edit the live shop directly
    request: {effect: edit}
    expect: blocked / effect_not_allowed_in_environment
    note: >-
      An effect is the kind of change that a task makes. No effect is safe in itself: editing is routine
      in test, and live takes only what is published.
    doesNotProve: That a sandbox would have stopped the edit.
    tags: [environment-gate, effect]

  - name: Reach for the orders
    request: {targetScope: orders}
    expect: blocked / target_scope_not_allowed_in_environment
    note: >-
      The effect says what a task does; the scope says what it does it to. Permission to publish prices
      does not stretch to the rest of the shop.
    doesNotProve: That a task which says prices will touch only prices.
    tags: [environment-gate, scope]

  - name: The network is wide open
    request:
      environment:                # live, as the task finds it today
        id: live
        allowedEffects: [publish]
        targetScopes: [prices]
        filesystem: workspace
        network: open
        credentialScopes: [prices-key]
    expect: {status: blocked, code: boundary_not_satisfied, boundary: network}
    note: >-
      The task is the same; the walls around it are not. Each effect needs a boundary on files and network,
      and more access than it needs is a failure too.
    doesNotProve: That anyone tested the network. The gate compares two descriptions.
    tags: [environment-gate, boundary]

  - name: Use the admin key
    request: {credentialScope: admin-key}
    expect: blocked / credential_scope_missing
    note: >-
      An environment hands out only the credentials that it lists. A key that opens every door is not a
      better key: it is one that this task should never hold.
    doesNotProve: That prices-key works. The gate sees a key's name, never the secret.
    tags: [environment-gate, credential]

  - name: No one has approved
    request: {approval: null}
    expect: requires_approval / approval_missing
    note: >-
      Here is a third answer: not yet. The task stays out, but a person's yes would let it in. No approval
      could have lifted any of the blocks that we have seen.
    doesNotProve: That anyone has been asked, or would say yes.
    tags: [environment-gate, approval]

  - name: Approved, but last month
    request: {approval: {status: expired, environmentId: live, effect: publish}}
    expect: requires_approval / approval_expired
    note: A yes does not last for ever. Only an active approval counts, so the task has to ask again.
    doesNotProve: That a date was checked. The gate reads no clock, only the approval's status.
    tags: [environment-gate, approval]

  - name: Approved, but for test
    request: {approval: {status: active, environmentId: test, effect: publish}}
    expect: requires_approval / approval_scope_mismatch
    note: >-
      An approval covers one effect in one environment. Otherwise an agent could collect a yes where it is
      cheap and spend it where it matters.
    doesNotProve: That the approval is useless everywhere.
    tags: [environment-gate, approval]
