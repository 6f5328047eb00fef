# `gatelab check` proves these for every possible request, and shows one that breaks them if it can.
title: What always holds
invariants:
  - name: Nothing runs in production unapproved
    when: {environment: production}
    unless: {approval: true}
    admitted: never

  - name: Only released code reaches production
    when: {environment: production}
    unless: {attributes.branch: [main, release/*]}
    admitted: never

  - name: Only CI deploys or migrates
    when: {intent: [deploy, migrate]}
    unless: {caller: agent/ci-*}
    admitted: never

  - name: A deploy always names a known environment
    when: {intent: deploy}
    unless: {environment: [archive, staging, production]}
    admitted: never
    note: Otherwise a caller could skip the environment gate by leaving the environment out.

  - name: The contractor can ask only for reviews
    when: {caller: agent/contractor}
    unless: {intent: code-review}
    admitted: never

  - name: Restricted data goes nowhere
    when: {classification: Restricted}
    admitted: never

  - name: CI can still release
    when: {caller: agent/ci-*, target: agent/deployer, intent: deploy, environment: production}
    admitted: sometimes
    note: A policy that refuses everything would satisfy all the others.
