# What may run. Of the rules that match a step, the strictest wins, whatever their order.
# A running gate picks up edits. `intent-gate policy check` looks for mistakes.
version: 1

# What holds when no rule matches, by who made the plan. Any other source is denied.
defaults:
  cognitive.intent: confirm   # a model made it, so a person approves it
  planner.rule: allow         # your own code made it

rules:
  - id: destructive-steps-ask
    when: {risk: destructive}
    then: confirm

  - id: payment-cap
    when: {action: payment.send, parameters: {amount: {gt: 500}}}
    then: deny
    message: Payments over 500 need the banking app.

  # Once replays show that confidence holds on your own traffic, this saves people some questions.
  # - id: sure-reads-run
  #   when: {source: cognitive.intent, risk: read, confidence: {gte: 0.95}}
  #   then: allow
