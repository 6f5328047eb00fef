# Open this folder with `gatelab` and press 3 for Review, or run `gatelab report scenarios/dry-run`.
name: A week in DryRun
description: >-
  This gate has watched a week of synthetic traffic, in week.jsonl, and refused none of it.
  Is it safe to switch to Enforce?

trustAdmission:
  policyMode: DryRun
  allowedPeers: [agent/planner, agent/coder, agent/support, agent/docs, agent/nightly, agent/ci-*]
  allowedTrustLevels: [Trusted, Verified]
  allowedIntents: [search, summarize, code-review, run-tests, backup]
  allowedClassifications: [Public, Internal, Confidential]
  allowedRiskLevels: [low, medium]
  allowSchemaMismatch: false
  allowBudgetExceeded: false

agents:
  agent/library:  {minSchemaVersion: 2.0, maxTokensPerRequest: 4000}
  agent/reviewer: {minSchemaVersion: 2.0, maxTokensPerRequest: 8000}
  agent/runner:   {minSchemaVersion: 2.0, maxTokensPerRequest: 2000}
  agent/records:  {minSchemaVersion: 2.0, maxTokensPerRequest: 2000}
