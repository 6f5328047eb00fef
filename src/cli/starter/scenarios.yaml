title: First scenarios

# Each request below is laid over these facts.
defaults:
  caller: agent/planner
  trust: Trusted
  intent: code-review
  classification: Internal

scenarios:
  - name: The planner asks for a review
    expect: allowed

  - name: A stranger asks for a review
    request: {caller: agent/stranger}
    expect: blocked / IdentityNotAllowListed

  - name: An unverified peer
    request: {trust: Unverified}
    expect: blocked / TrustLevelTooLow
    doesNotProve: That anyone checked who the peer really is.

  - name: Secret data
    matrix:                             # one row for each value
      classification: [Confidential, Restricted]
    expect: blocked / ClassificationTooHigh

  - name: CI deploys without sign-off
    request: &deploy
      caller: agent/ci-1
      intent: deploy
      effect: external
      environment: production
      targetScope: web-service
      credentialScope: production-deploy
    expect: requires_approval / approval_missing

  - name: CI deploys with sign-off
    request:
      <<: *deploy
      approval: {status: active, environmentId: production, effect: external}
    expect: allowed

  - name: The planner deploys
    request: {<<: *deploy, caller: agent/planner}
    expect: blocked / only_ci_deploys
