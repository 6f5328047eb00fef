# Open this folder with `gatelab`, change a line below, save, and watch the grid.
name: My agents

# May this peer make this call?
trustAdmission:
  policyMode: Enforce                   # DryRun admits everyone and says what it would refuse
  allowedPeers: [agent/planner, agent/ci-*]
  allowedTrustLevels: [Trusted]         # or higher
  allowedIntents: [code-review, deploy]
  allowedClassifications: [Internal]    # or lower

# May this task run in this environment?
environmentAdmission:
  when:                                 # plain calls between peers skip this gate
    - {intent: deploy}
    - {effect: {present: true}}
    - {environment: {present: true}}
  requiredBoundaryByEffect:
    external: {filesystem: workspace_write, network: allowlisted}
  approvalRequiredEffects: [external]

environments:
  production:
    allowedEffects: [external]
    targetScopes: [web-service]
    filesystem: workspace_write
    network: allowlisted
    credentialScopes: [production-deploy]

rules:
  - id: only_ci_deploys
    when: {intent: deploy}
    unless: {caller: agent/ci-*}
    then: block
    reason: Only the CI agents deploy
