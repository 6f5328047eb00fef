title: Hercules requests
description: >-
  Requests in the shape that Hercules uses are read as they are. Tokens come from the payload's length,
  and seconds from the deadline.

# These requests bring the target's limits with them, so they also pass under appsettings.json.
defaults:
  callerIdentity: {subject: agent/planner}
  callerTrustLevel: Trusted
  dataClassification: Internal
  requestedRiskLevel: low
  targetResourceLimits: {maxTokensPerRequest: 10, maxWallClockSecondsPerRequest: 30}
  envelope: {recipient: agent/writer, intent: summarize, version: 1.10}

scenarios:
  - name: Payload just inside
    request:
      envelope: {payload: "Summarize the notes from Monday's stand-up."}     # 43 characters, 10 tokens
    expect: allowed / admission_allowed
    note: Tokens are the payload's length divided by 4, rounded down. The payload is then dropped.
    doesNotProve: That a model would count 10 tokens. This is an estimate.
    tags: [budget]

  - name: Payload just outside
    request:
      envelope: {payload: "Summarize the notes from Tuesday's stand-up."}    # 44 characters, 11 tokens
    expect: blocked / BudgetLimitExceeded
    note: One character more makes the eleventh token.
    tags: [budget]

  - name: No payload at all
    expect: allowed / admission_allowed
    note: An envelope with no payload counts as 0 tokens.
    tags: [budget]

  - name: Deadline in 30 seconds
    request:
      envelope: {timestamp: 2026-03-02T09:00:00Z, deadline: 2026-03-02T09:00:30Z}
    expect: allowed / admission_allowed
    note: Seconds run from the envelope's timestamp to its deadline. No clock is read.
    doesNotProve: That the deadline is still ahead, or that the writer will meet it.
    tags: [budget, deadline]

  - name: Deadline in 31 seconds
    request:
      envelope: {timestamp: 2026-03-02T09:00:00Z, deadline: 2026-03-02T09:00:31Z}
    expect: blocked / BudgetLimitExceeded
    tags: [budget, deadline]

  - name: Target asks for schema 2.0
    request: {targetMinSchemaVersion: 2.0}
    expect: blocked / SchemaVersionMismatch
    note: A profile in the request can narrow what the policy says about a target, but never widen it.
    tags: [schema]
