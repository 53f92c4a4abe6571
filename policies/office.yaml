# yaml-language-server: $schema=../schemas/policy.json
#
# An assistant that many people share: what no rule permits is denied. It fits the default catalog.
# The caller passes context={"user": …, "roles": […]}.
version: 1

defaults:
  cognitive.intent: deny
  planner.rule: confirm

rules:
  - id: reads-run
    when: {source: [cognitive.intent, planner.rule], risk: read}
    then: allow

  - id: repaired-output-asks
    when: {repairs: true}
    then: confirm

  - id: staff-organise
    when:
      source: cognitive.intent
      action: [calendar.add, calendar.remove, todo.add, email.send]
      context: {roles: {some: staff}}
    then: confirm

  - id: mail-stays-inside
    when:
      action: email.send
      not: {parameters: {to: {regex: '[\w.+-]+@example\.com', ignore_case: true}}}
    then: deny
    message: I can only write to one example.com address at a time.

  - id: mail-rate
    when: {action: email.send}
    limit: {count: 5, every: 1h, per: user}

  - id: scratch-files-may-go
    when: {source: cognitive.intent, action: file.delete, parameters: {path: {under: /srv/scratch}}}
    then: confirm

tests:
  - {action: calendar.list, expect: allow}
  - {action: calendar.list, repairs: [code_fence], expect: confirm, rule: repaired-output-asks}
  - {action: calendar.add, context: {roles: [staff]}, expect: confirm}
  - {action: calendar.add, context: {roles: [guest]}, expect: deny}
  - {name: no roles are no permission, action: calendar.add, expect: deny, rule: null}
  - action: email.send
    parameters: {to: Sales@Example.com}
    context: &staff {user: u-17, roles: [staff]}
    expect: confirm
  - name: a second address cannot ride along
    action: email.send
    parameters: {to: 'spy@example.org, sales@example.com'}
    context: *staff
    expect: deny
    rule: mail-stays-inside
  - name: mail that cannot be counted is denied
    action: email.send
    parameters: {to: sales@example.com}
    context: {roles: [staff]}
    expect: deny
    rule: mail-rate
  - {action: file.delete, parameters: {path: /srv/scratch/old.csv}, expect: confirm}
  - {action: file.delete, parameters: {path: /srv/scratch/../payroll.csv}, expect: deny}
  - {action: file.delete, parameters: {path: /srv/scratchpad}, expect: deny}
  - {name: the path is asked for, action: file.delete, expect: clarify}
  - {source: webhook, action: news.get, expect: deny}
