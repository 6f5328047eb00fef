name: Empty lists
description: An enforced trust gate that looks locked down and checks almost nothing.

trustAdmission:
  policyMode: Enforce
  allowedPeers: [agent/planner]   # the exception: empty, this list would admit no one

  # As in Hercules, each of these switches its stage off when it is empty.
  allowedTrustLevels: []
  allowedIntents: []
  allowedClassifications: []
  allowedRiskLevels: []

lint: {allow: [empty_list]}       # they are the point of this example
