title: On the edge
description: Calls on either side of the trust floor and the minimum version, and profiles with empty lists.

defaults:
  caller: agent/planner
  target: agent/writer
  trust: Verified
  intent: summarize
  classification: Internal
  schemaVersion: 1.10
  tokens: 8
  risk: low

scenarios:
  # Unverified < ProvisionallyTrusted < Trusted < Verified
  - name: Exactly at the floor
    request: {trust: Trusted}
    expect: allowed / admission_allowed
    tags: [trust]

  - name: Just below the floor
    request: {trust: ProvisionallyTrusted}
    expect: blocked / TrustLevelTooLow
    tags: [trust]

  - name: No trust level given
    request: {trust: null}
    expect: blocked / TrustLevelTooLow
    note: With no level in the request or the caller's profile, the caller is Unverified.
    tags: [trust, missing]

  # The writer needs 1.10.
  - name: Older schema, 1.9
    request: {schemaVersion: 1.9}
    expect: blocked / SchemaVersionMismatch
    note: Versions are not decimals. Minor 9 comes before minor 10.
    tags: [schema]

  - name: Equal schema, 1.10
    request: {schemaVersion: 1.10}
    expect: allowed / admission_allowed
    note: A bare 1.10 keeps its text. It is not read as 1.1.
    tags: [schema]

  - name: Newer schema, 2.0
    request: {schemaVersion: 2.0}
    expect: allowed / admission_allowed
    doesNotProve: That the writer understands 2.0. There is a minimum and no maximum.
    tags: [schema]

  - name: Not a version at all
    request: {schemaVersion: banana}
    expect: blocked / SchemaVersionMismatch
    note: A word and a number cannot be compared, so the stage fails.
    tags: [schema]

  - name: Empty mayRequest
    request: {caller: agent/suspended}
    expect: blocked / CapabilityNotAllowed
    note: The caller is still listed, but may ask for nothing.
    tags: [capability, empty]

  - name: Empty capabilities
    request: {target: agent/retired}
    expect: blocked / CapabilityNotAllowed
    note: The target offers nothing.
    tags: [capability, empty]

  - name: A target with no profile
    request: {target: agent/newcomer}
    expect: allowed / admission_allowed
    note: No list is not an empty list. An agent with no profile has no limits, unless "*" gives it some.
    tags: [capability, empty]
