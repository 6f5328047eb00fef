title: What always holds
invariants:
  - name: Nothing external runs unapproved
    when: {effect: external}
    unless: {approval: true}
    admitted: never

  - name: The production credential works only in production
    when: {credentialScope: production-deploy}
    unless: {environment: production}
    admitted: never
    note: Not even for a task that brings an environment profile of its own.

  - name: An approved release gets through
    when: {environment: production, approval: true}
    admitted: sometimes
