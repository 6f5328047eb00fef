# Teach from this folder with `gatelab present scenarios/course`. Add --quiz to let the room guess first.
name: The shop
description: A shop overcharged a customer. Its agents must refund the money, then publish the right price.

# Chapter 1: may this agent make this call?
trustAdmission:
  policyMode: Enforce
  when:                           # any of these; only a task with no caller skips this gate
    - {caller: {present: true}}
    - {effect: {present: false}}
  allowedPeers: [support]
  allowedTrustLevels: [Trusted, Verified]
  allowedIntents: [refund, restock]
  allowedClassifications: [Public, Internal]
  allowedRiskLevels: [low, medium]
  allowSchemaMismatch: false
  allowBudgetExceeded: false

agents:
  billing:
    capabilities: [refund*]       # it can do refund-all too, which the gate does not allow
    minSchemaVersion: 1.10
    maxTokensPerRequest: 1000
  stock:
    capabilities: [restock]

# Chapter 2: may this task run here?
environmentAdmission:
  mode: Enforce
  when:                           # any of these; plain calls skip this gate
    - {effect: {present: true}}
    - {environment: {present: true}}
  requiredBoundaryByEffect:
    edit:    {filesystem: workspace, network: [disabled, allowlisted]}
    publish: {filesystem: workspace, network: allowlisted}
  approvalRequiredEffects: [publish]

environments:
  test:
    allowedEffects: [edit]
    targetScopes: [prices]
    filesystem: workspace
    network: disabled
    credentialScopes: [test-key]
  live:
    allowedEffects: [publish]
    targetScopes: [prices]
    filesystem: workspace
    network: allowlisted
    credentialScopes: [prices-key]
