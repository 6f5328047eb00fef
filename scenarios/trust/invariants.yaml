title: What always holds
invariants:
  - name: No one below Trusted gets in
    when: {trust: {below: Trusted}}
    admitted: never

  - name: A suspended agent can ask for nothing
    when: {caller: agent/suspended}
    admitted: never

  - name: Leaving the target out dodges no limit
    when: {target: {present: false}}
    admitted: never

  - name: The planner can reach the writer
    when: {caller: agent/planner, target: agent/writer}
    admitted: sometimes
