# The model is from chapter 12 of the Harness Engineering Guide (Sandu1213/Harness-Engineering-Guide).
name: Environment admission
description: The environment gate alone, with three environments that each allow one kind of effect.

environmentAdmission:
  mode: Enforce
  requiredBoundaryByEffect:       # the sandbox that each effect must run in
    read_only: {filesystem: read_only,       network: disabled}
    write:     {filesystem: workspace_write, network: disabled}
    external:  {filesystem: workspace_write, network: allowlisted}
  approvalRequiredEffects: [external]

environments:
  dry-run:                        # an environment's name; nothing to do with the DryRun mode
    allowedEffects: [read_only]
    targetScopes: [preview]
    filesystem: read_only
    network: disabled
    credentialScopes: [none]      # a name like any other: the task must say that it needs none
  test:
    allowedEffects: [write]
    targetScopes: [test-service]
    filesystem: workspace_write
    network: disabled
    credentialScopes: [test-deploy]
  production:
    allowedEffects: [external]
    targetScopes: [production-service]
    filesystem: workspace_write
    network: allowlisted
    credentialScopes: [production-deploy]
