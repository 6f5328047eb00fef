title: What the gate is meant to do
description: These three pass, but they cover only what the policy's author thought of. The log has the rest.

mode: Enforce                     # judge this file as if the dry run were over

defaults:
  caller: agent/planner
  target: agent/library
  trust: Verified
  intent: search
  classification: Internal
  schemaVersion: 2.1
  tokens: 300
  risk: low

scenarios:
  - name: An everyday search
    expect: allowed / admission_allowed
    doesNotProve: That all everyday work gets in. Only the traffic can show that.
    tags: [intent]

  - name: A provisional peer
    request: {trust: ProvisionallyTrusted}
    expect: blocked / TrustLevelTooLow
    tags: [trust]

  - name: A client on schema 1.4
    request: {schemaVersion: 1.4}
    expect: blocked / SchemaVersionMismatch
    tags: [schema]
