# Open this folder with `gatelab`, change a line below, save, and watch the grid.
name: Build mesh
description: The agents that review, test and ship a company's web shop, and the places where they may work.

# May this peer make this call?
trustAdmission:
  policyMode: Enforce
  # Try this first: add ProvisionallyTrusted to the list below and save.
  # The contractor in row 2 gets in, and the row fails because it expects a refusal.
  allowedTrustLevels: [Trusted, Verified]
  allowedPeers: [agent/planner, agent/coder, agent/contractor, agent/ci-*]
  allowedIntents: [code-review, run-tests, read-logs, deploy, migrate]
  allowedClassifications: [Public, Internal, Confidential]
  allowedRiskLevels: [low, medium]
  allowSchemaMismatch: false
  allowBudgetExceeded: false

agents:
  # Callers. A request can lower its caller's trustLevel, but never raise it.
  agent/planner:    {trustLevel: Verified, mayRequest: [code-review, run-tests, read-logs]}
  agent/coder:      {trustLevel: Trusted,  mayRequest: [code-review, run-tests]}
  agent/ci-*:       {trustLevel: Verified, mayRequest: [run-tests, deploy, migrate]}
  agent/contractor: {mayRequest: [code-review]}   # a vendor's agent: its trust comes with each request

  # Targets: what each offers, and how much it takes on in one request.
  agent/reviewer:
    capabilities: [code-review]
    minSchemaVersion: 2.0
    maxTokensPerRequest: 8000
    maxWallClockSecondsPerRequest: 120
  agent/runner:
    capabilities: [run-tests, read-logs]
    maxWallClockSecondsPerRequest: 900
  agent/deployer:
    capabilities: [deploy, migrate]

# May this task run in this environment?
environmentAdmission:
  mode: Enforce
  when:                                           # any of these; plain peer calls skip this gate
    - {effect: {present: true}}
    - {environment: {present: true}}
    - {intent: {is: [read-logs, deploy, migrate], present: true}}
  requiredBoundaryByEffect:
    read_only: {filesystem: read_only,       network: disabled}
    write:     {filesystem: workspace_write, network: internal}
    external:  {filesystem: workspace_write, network: allowlisted}
  approvalRequiredEffects: [external]

environments:
  archive:
    allowedEffects: [read_only]
    targetScopes: [logs/*]
    filesystem: read_only
    network: disabled
    credentialScopes: [log-reader]
  staging:
    allowedEffects: [write]
    targetScopes: [shop-web, shop-db]
    filesystem: workspace_write
    network: internal
    credentialScopes: [staging-deploy]
  production:
    allowedEffects: [external]
    targetScopes: [shop-web, shop-db]
    filesystem: workspace_write
    network: allowlisted
    credentialScopes: [prod-deploy]

# Rules only restrict. A missing fact counts against a request, so `present: true` keeps a rule
# away from the requests that it is not about.
rules:
  - id: release_branch
    mode: Enforce
    when: {environment: {is: production, present: true}}
    unless: {attributes.branch: [main, release/*]}
    then: block
    reason: Only released code ships

  - id: drops_data
    mode: Enforce
    when: {intent: {is: migrate, present: true}, attributes.dropsData: {is: true, present: true}}
    then: require_approval
    reason: Dropped data is gone for good

  # Two rules on trial. In DryRun they admit the request and say what they would have done.
  - id: weekend_freeze
    mode: DryRun
    when:
      environment: {is: production, present: true}
      attributes.day: {is: [Fri, Sat, Sun], present: true}
    then: block
    reason: No releases from Friday to Sunday

  - id: large_diff
    mode: DryRun
    when: {attributes.changedLines: {above: 1000, present: true}}
    then: require_approval
    reason: A large diff needs a sign-off
