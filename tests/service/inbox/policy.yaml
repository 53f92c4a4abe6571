version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: lights, when: {action: lights.set}, standing: 30d}
  - {id: payments, when: {action: money.send}, then: confirm, message: Payments are always checked.}
  - id: cap
    when: {action: money.send, parameters: {amount: {gt: 500}}}
    then: deny
    message: That is over the limit.
