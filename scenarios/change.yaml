title: One change, from review to production
description: The coder fixes the shop's checkout. Follow the fix past every kind of decision.

# Each request is laid over these facts, so a scenario states only what is different.
defaults:
  caller: agent/coder
  target: agent/reviewer
  intent: code-review
  classification: Internal
  schemaVersion: 2.1
  tokens: 1800
  risk: low

scenarios:
  - name: Coder asks for a review
    expect: allowed / admission_allowed
    note: A listed, trusted peer asks for something that it may request and the reviewer offers.
    doesNotProve: That the change is any good.
    tags: [review]

  - name: Contractor asks for one
    request: {caller: agent/contractor, trust: ProvisionallyTrusted}
    expect: blocked / TrustLevelTooLow
    note: Add ProvisionallyTrusted to allowedTrustLevels in policy.yaml, save, and watch this row.
    tags: [review, trust]

  - name: Secrets in the diff
    request: {classification: Restricted}
    expect: blocked / ClassificationTooHigh
    doesNotProve: That anything read the diff. The label comes with the request.
    tags: [review, data]

  - name: The diff grows too big
    request: {tokens: 7600, attributes: {changedLines: 1400}}
    expect: would_require_approval / large_diff
    note: The rule is in DryRun, so the review goes ahead and the decision says what enforcing would do.
    tags: [review, rules, dry-run]

# Reviewed and merged. A new YAML document starts with defaults of its own.
---
defaults:
  caller: agent/ci-main
  target: agent/deployer
  intent: deploy
  classification: Internal
  risk: medium
  effect: external
  environment: production
  targetScope: shop-web
  credentialScope: prod-deploy
  attributes: {branch: main}

scenarios:
  - name: Coder tries to deploy
    request: {caller: agent/coder, effect: write, environment: staging, credentialScope: staging-deploy}
    expect: blocked / CapabilityNotAllowed
    note: Being trusted is not enough. Only the CI agents have deploy in their mayRequest.
    tags: [deploy, capability]

  - name: CI deploys to staging
    request: {effect: write, environment: staging, credentialScope: staging-deploy}
    expect: allowed / environment_admission_allowed
    note: A task passes both gates. Staging needs no approval.
    tags: [deploy]

  - name: Production, wrong key
    request: {credentialScope: staging-deploy}
    expect: blocked / credential_scope_missing
    note: The approval is missing too, and the pipeline shows both. A block outranks a call for approval.
    tags: [deploy, credential]

  - name: Right key, no sign-off
    expect: requires_approval / approval_missing
    doesNotProve: That anyone has been asked, or would say yes.
    tags: [deploy, approval]

  - name: Signed off on a Friday
    request:
      approval: &signed {status: active, environmentId: production, effect: external}
      attributes: {day: Fri}
    expect: would_block / weekend_freeze
    note: The freeze is on trial. Set its mode to Enforce and this release has to wait.
    tags: [deploy, rules, dry-run]

  - name: Shipped on Monday
    request: {approval: *signed, attributes: {day: Mon}}
    expect: allowed / environment_admission_allowed
    doesNotProve: That the release ran, or worked. Admission comes before the work.
    tags: [deploy, approval]
