# yaml-language-server: $schema=../schemas/policy.json
#
# The default policy. It names no action, so it fits any catalog. docs/policy.md has the language.
version: 1

defaults:
  cognitive.intent: confirm  # a model made the plan, so a person approves it
  planner.rule: allow        # your own code made the plan
  # Any other source is denied.
