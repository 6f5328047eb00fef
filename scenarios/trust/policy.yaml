# The model is the trust admission of the Hercules agent mesh (techbuzzz/Hercules).
name: Trust admission
description: The trust gate alone, with all eight of its stages switched on.

trustAdmission:
  policyMode: Enforce
  allowedPeers: [agent/planner, agent/suspended]
  allowedTrustLevels: [Trusted, Verified]         # a floor: the lowest listed, or higher
  allowedIntents: [summarize, translate]
  allowedClassifications: [Public, Internal]      # a ceiling: the highest listed, or lower
  allowedRiskLevels: [low, medium]                # plain names, with no order
  allowSchemaMismatch: false
  allowBudgetExceeded: false

agents:
  agent/planner:
    mayRequest: [summarize, translate]
  agent/writer:
    capabilities: [summarize]
    minSchemaVersion: 1.10
    maxTokensPerRequest: 10                       # tiny, so that a payload at the limit fits on a line
    maxWallClockSecondsPerRequest: 30

  # In a profile, an empty list admits nothing. For the lists of the gate, see empty-lists/.
  agent/suspended: {mayRequest: []}
  agent/retired:   {capabilities: []}
