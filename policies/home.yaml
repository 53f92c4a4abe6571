# yaml-language-server: $schema=../schemas/policy.json
#
# A home assistant that asks only when it has a reason to. It fits the default catalog.
version: 1

defaults:
  cognitive.intent: confirm
  planner.rule: allow

rules:
  - id: sure-reads-run
    when: {source: cognitive.intent, risk: read, confidence: {gte: 0.95}}
    then: allow

  - id: sure-comforts-run
    when:
      source: cognitive.intent
      action: [lights.set, volume.set, media.play]
      confidence: {gte: 0.9}
      ungrounded: false
    then: allow

  # A model that invents a search tends to paste the whole utterance into it.
  - id: pasted-searches-ask
    when: {source: cognitive.intent, action: web.search, pasted: true}
    then: confirm

  - id: quiet-nights
    when:
      hours: {from: '22:00', to: '07:00', zone: Europe/Oslo}
      any:
        - {action: media.play}
        - {action: volume.set, parameters: {change: up}}
    then: confirm
    message: It is late.

  - id: long-plans-ask
    when: {steps: {gt: 3}}
    then: confirm

  - id: payment-cap
    when: {action: payment.send, parameters: {amount: {gt: 500}}}
    then: deny
    message: Payments over 500 need the banking app.

  - id: few-payments
    when: {action: payment.send}
    limit: {count: 3, every: 1d}

tests:
  - {action: weather.get, confidence: 0.97, expect: allow, rule: sure-reads-run}
  - {name: an unsure read asks, action: weather.get, confidence: 0.8, expect: confirm}
  - {name: no confidence asks, action: weather.get, expect: confirm, rule: null}
  - name: a room that was said
    text: turn off the kitchen lights
    action: lights.set
    parameters: {change: 'off', room: kitchen}
    confidence: 0.95
    expect: allow
  - name: a room that the model made up
    text: turn off the lights
    action: lights.set
    parameters: {change: 'off', room: nursery}
    confidence: 0.95
    expect: confirm
  - text: I had a long day at work
    action: web.search
    parameters: {query: I had a long day at work}
    confidence: 0.99
    expect: confirm
    rule: pasted-searches-ask
  - name: music after midnight
    source: planner.rule
    action: media.play
    at: 2030-06-01T00:30:00+02:00
    expect: confirm
    rule: quiet-nights
  - {source: planner.rule, action: news.get, steps: 4, expect: confirm, rule: long-plans-ask}
  - {action: payment.send, parameters: {to: Ada, amount: 500}, expect: confirm}
  - {action: payment.send, parameters: {to: Ada, amount: 500.01}, expect: deny, rule: payment-cap}
  - {name: the cap waits for the amount, action: payment.send, parameters: {to: Ada}, expect: clarify}
