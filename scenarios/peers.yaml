title: Calls between peers
description: Who may call, what they may ask of whom, and which data may travel with the call.

defaults:
  caller: agent/planner
  target: agent/reviewer
  intent: code-review
  classification: Internal
  schemaVersion: 2.1
  tokens: 1800
  risk: low

scenarios:
  - name: A stranger calls
    request: {caller: agent/stranger, trust: Verified}
    expect: blocked / IdentityNotAllowListed
    note: No trust level makes up for not being listed.
    tags: [identity]

  - name: An anonymous call
    request: {caller: null}
    expect: blocked / IdentityNotAllowListed
    tags: [identity, missing]

  - name: A new CI worker joins
    request: {caller: agent/ci-42, target: agent/runner, intent: run-tests}
    expect: allowed / admission_allowed
    note: The pattern agent/ci-* both lists the worker and gives it a profile.
    doesNotProve: That the caller is who it says. Authenticate it before asking for a decision.
    tags: [identity]

  - name: Planner, login lapsed
    request: {trust: Unverified}
    expect: blocked / TrustLevelTooLow
    note: The profile says Verified and the request says Unverified. The lower one counts.
    tags: [trust]

  - name: Contractor, now vetted
    request: {caller: agent/contractor, trust: Trusted}
    expect: allowed / admission_allowed
    tags: [trust]

  - name: An unheard-of intent
    request: {intent: delete-repo}
    expect: blocked / IntentNotAllowed
    tags: [intent]

  - name: Asking the wrong agent
    request: {intent: run-tests}
    expect: blocked / CapabilityNotAllowed
    note: The planner may request tests, but the reviewer does not run them.
    tags: [capability]

  - name: Leaving the target out
    request: {target: null}
    expect: blocked / CapabilityNotAllowed
    note: Naming no target dodges no target's limits.
    tags: [capability, missing]

  - name: Data
    matrix:                                       # one row for each combination
      trust: [Trusted, Verified]
      classification: [Public, Confidential]
    expect: allowed / admission_allowed
    note: The ceiling on data is the same for every peer that clears the trust floor.
    tags: [data, trust]

  - name: Unlabelled data
    request: {classification: null}
    expect: blocked / ClassificationTooHigh
    note: Data with no label could be anything.
    tags: [data, missing]
