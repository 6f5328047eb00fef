# In DryRun everything gets in, so these are claims about the day the gate is enforced.
title: What will hold once it is enforced
mode: Enforce
invariants:
  - name: Restricted data will go nowhere
    when: {classification: Restricted}
    admitted: never

  - name: The nightly backup will still be possible
    when: {caller: agent/nightly, intent: backup}
    admitted: sometimes
