title: What does a decision mean?
description: >-
  Back to the refund with the card number attached, which was blocked. Here are three ways that it might
  get in anyway, and two of them work.

# The call that passed in chapter 1.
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
  # No `expect`: the three rows differ, and that is the lesson.
  - name: Switch mode
    request: {classification: Restricted}
    matrix:
      mode: [Enforce, DryRun, Disabled]
    note: >-
      Enforce refuses. DryRun admits, and says what it would have refused. Disabled does not look. Start a
      new policy in DryRun, read what it finds, then enforce it.
    doesNotProve: That a dry run protects anything. In two of these rows the card number goes through.
    tags: [modes]

  - name: Leave the label off
    request: {classification: null}
    expect: blocked / ClassificationTooHigh
    note: >-
      A missing fact counts against the request. If silence passed, the way around every check would be to
      say less, and only honest callers would be refused.
    doesNotProve: That the data is sensitive. The gate cannot tell, so it says no.
    tags: [missing, data]

  - name: Call the card number Public
    request: {classification: Public}
    expect: allowed / admission_allowed
    note: >-
      The gate judges the facts that it is given and never reads the message. Allowed means that those facts
      fit the policy. So ask of every fact: who supplied it, and could they lie?
    doesNotProve: That the facts are true, that the work is safe, or that it was done.
    tags: [data]
