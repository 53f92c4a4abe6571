version: 1
defaults: {cognitive.intent: confirm, planner.rule: allow}
rules:
  - id: once-an-hour
    when: {action: door.open}
    limit: {count: 1, every: 1h, per: user}
