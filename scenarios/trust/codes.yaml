title: The eight denial codes
description: One call that passes, then the same call with one fact changed for each stage in turn.

defaults:
  caller: agent/planner
  target: agent/writer
  trust: Trusted
  intent: summarize
  classification: Internal
  schemaVersion: 1.10
  tokens: 8
  risk: low

scenarios:
  - name: A call that passes
    expect: allowed / admission_allowed
    doesNotProve: That the writer is up, or that its summary will be right.
    tags: [codes]

  - name: An unlisted caller
    request: {caller: agent/stranger}
    expect: blocked / IdentityNotAllowListed
    tags: [codes, identity]

  - name: An unverified caller
    request: {trust: Unverified}
    expect: blocked / TrustLevelTooLow
    doesNotProve: That the caller means harm. No one has vouched for it yet.
    tags: [codes, trust]

  - name: An intent no one may use
    request: {intent: delete}
    expect: blocked / IntentNotAllowed
    note: The capability stage fails too. The first failure in the pipeline gives the code.
    tags: [codes, intent]

  - name: A skill the target lacks
    request: {intent: translate}
    expect: blocked / CapabilityNotAllowed
    note: The mesh allows translate and the planner may request it, but the writer does not offer it.
    tags: [codes, capability]

  - name: Confidential data
    request: {classification: Confidential}
    expect: blocked / ClassificationTooHigh
    tags: [codes, data]

  - name: An outdated schema
    request: {schemaVersion: 1.0}
    expect: blocked / SchemaVersionMismatch
    tags: [codes, schema]

  - name: Too many tokens
    request: {tokens: 500}
    expect: blocked / BudgetLimitExceeded
    tags: [codes, budget]

  - name: An unlisted risk level
    request: {risk: high}
    expect: blocked / RiskLevelMismatch
    tags: [codes, risk]
