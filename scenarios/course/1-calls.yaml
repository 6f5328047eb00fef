title: May this agent ask?
description: >-
  The shop overcharged a customer, so one agent, support, asks another, billing, for a refund.
  We start with a call that gets in, then change one thing at a time.

defaults:
  caller: support
  target: billing
  trust: Trusted
  intent: refund
  classification: Internal
  schemaVersion: 1.10
  tokens: 400
  risk: low

scenarios:
  - name: Support asks for a refund
    expect: allowed / admission_allowed
    note: >-
      A request is a handful of facts: who asks whom, for what, with which data. Each stage asks one
      question about them, and one no is enough to refuse.
    doesNotProve: That the customer is owed the money.
    tags: [trust-gate]

  - name: No one vouches for support
    request: {trust: Unverified}
    expect: blocked / TrustLevelTooLow
    note: >-
      A known name is not enough. Trust is a ladder: Unverified, ProvisionallyTrusted, Trusted, Verified.
      The policy sets a floor, and this call stands below it.
    doesNotProve: That the caller is an impostor. It may only have failed to sign in.
    tags: [trust-gate, trust]

  - name: Two wrong asks
    matrix:
      intent: [refund-all, restock]
    expect: blocked
    note: >-
      Allowed and able are two questions. Billing is able to refund everyone, but no one is allowed to ask.
      Restocking is allowed, but billing is not able to do it.
    doesNotProve: That billing would refuse if someone reached it without passing the gate.
    tags: [trust-gate, intent, capability]

  - name: A card number is attached
    request: {classification: Restricted}
    expect: blocked / ClassificationTooHigh
    note: >-
      Data has a ladder too: Public, Internal, Confidential, Restricted. Trust has a floor; data has a
      ceiling. Remember this card number: it comes back.
    doesNotProve: That the number is safe. Support already has it.
    tags: [trust-gate, data]

  - name: Support speaks version 1.9
    request: {schemaVersion: 1.9}
    expect: blocked / SchemaVersionMismatch
    note: >-
      If an old message means cents and billing reads dollars, a refusal is the cheap outcome. And versions
      are not decimals: 1.9 comes before 1.10.
    doesNotProve: That billing would have misread this message.
    tags: [trust-gate, schema]

  - name: The whole chat is pasted in
    request: {tokens: 9000}
    expect: blocked / BudgetLimitExceeded
    note: >-
      A well-meaning agent can still be too expensive. The target says how much it takes in one request,
      and the gate checks before anything is spent.
    doesNotProve: That spending is capped. A thousand small calls would each get in.
    tags: [trust-gate, budget]

  - name: A very large refund
    request: {risk: high}
    expect: blocked / RiskLevelMismatch
    note: >-
      The same intent can be routine or dangerous, so a request states its risk. Risk is not a ladder:
      a level is on the list or it is not.
    doesNotProve: That anyone measured the risk. It is a label on the request.
    tags: [trust-gate, risk]
