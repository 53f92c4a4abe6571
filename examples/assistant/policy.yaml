version: 1
defaults:
  cognitive.intent: confirm
rules:
  - id: sure-reads-run
    when: {source: cognitive.intent, risk: read, confidence: {gte: 0.8}}
    then: allow
  - id: few-removals
    when: {action: remove_task}
    limit: {count: 10, every: 1h}
