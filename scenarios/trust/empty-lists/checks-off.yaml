title: An empty list is no check
description: Four of the gate's lists are empty, so their stages are off and anything gets past them.

defaults: {caller: agent/planner, trust: Trusted, intent: summarize, classification: Internal, risk: low}

scenarios:
  - name: Any trust level gets in
    request: {trust: Unverified}
    expect: allowed / admission_allowed
    note: Removing the last entry of the list opens the stage. It does not close it.
    doesNotProve: That the caller is trusted. The stage is off, which is not the same as passed.
    tags: [empty, trust]

  - name: Any intent gets in
    request: {intent: delete-everything}
    expect: allowed / admission_allowed
    tags: [empty, intent]

  - name: Any data gets in
    request: {classification: Restricted}
    expect: allowed / admission_allowed
    tags: [empty, data]

  - name: Any risk gets in
    request: {risk: critical}
    expect: allowed / admission_allowed
    tags: [empty, risk]

  - name: A stranger still does not
    request: {caller: agent/stranger}
    expect: blocked / IdentityNotAllowListed
    note: The identity stage is on whenever allowedPeers is written, even if it is empty.
    tags: [identity]
