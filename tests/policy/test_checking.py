import pytest

from intent_gate.errors import ConfigError
from intent_gate.policy import value_schema
from intent_gate.policy.lint import warnings


def test_an_error_has_its_position_and_a_suggestion(load):
    with pytest.raises(ConfigError) as caught:
        load("{id: a, when: {}, then: deny}", "{id: b, when: {action: mail.sned}, then: deny}")
    assert str(caught.value) == (
        "policy.yaml:5:26: unknown action `mail.sned`\n  help: did you mean `mail.send`?"
    )


@pytest.mark.parametrize(
    ("when", "message", "hint"),
    [
        ("acton: pay.send", "unknown key `acton`", "`action`"),
        ("action: 'male.*'", "matches no action", "`mail.*`"),
        ("not: {any: [{action: [pay.list, pay.sent]}]}", "unknown action", "`pay.send`"),
        ("action: []", "empty list", ""),
        ("action: null", "`action` is empty", ""),
        ("not: {}", "`not` is empty", ""),
        ("any: [{}]", "`any` is empty", ""),
        ("source: opeen", "unknown source", "`open`"),
        ("source: '*'", "not one source", ""),
        ("risk: distructive", "cannot be", "`destructive`"),
        ("confidence: {gte: 95}", "between 0 and 1", "0.95"),
        ("confidence: 0.9", "exact", "gte"),
        ("steps: {glob: a}", "needs text", ""),
        ("repairs: code_fense", "unknown repair", "`code_fence`"),
        ("action: pay.send, ungrounded: amout", "not a parameter of `pay.send`", "`amount`"),
        ("action: 'pay.*', parameters: {amout: 1}", "not a parameter", "`amount`"),
        ("action: pay.list, not: {parameters: {amount: 1}}", "not a parameter", ""),
        ("action: order.place, parameters: {address.cty: a}", "not a param", "`address.city`"),
        ("action: order.place, parameters: {address: {city: a}}", "operator", "outer.city"),
        ("action: order.place, parameters: {lines.price: 1}", "not a parameter", "`some`"),
        ("action: order.place, parameters: {lines: {some: {fields: {prise: 1}}}}", "not", "price"),
        ("action: lights.set, parameters: {change: of}", "matches no value", "`off`"),
        ("action: lights.set, parameters: {change: {not_in: [on, Dim]}}", "no value", "`dim`"),
        ("action: lights.set, parameters: {change: {glob: 'x*'}}", "matches no value", "`on`"),
        ("action: lights.set, parameters: {change: false}", "`change` is text", "quotes"),
        ("action: pay.send, parameters: {to: {gt: 5}}", "`gt` needs a number", ""),
        ("action: pay.send, parameters: {amount: {under: /a}}", "`under` needs text", ""),
        ("action: pay.send, parameters: {amount: '5'}", "`amount` is a number", ""),
        ("action: file.delete, parameters: {force: 1}", "`force` is true or false", ""),
        ("action: mail.send, parameters: {cc: ada}", "`cc` is a list", "`some`"),
        ("action: mail.send, parameters: {cc: {every: {lt: 1}}}", "`cc[]` is text", ""),
        ("context: {a: {max: 5}}", "unknown operator", "`lte`"),
        ("context: {a: {gt: true}}", "not a number", ""),
        ("context: {a: {gt: '1,000'}}", "not a number", ""),
        ("context: {a: {gt: .nan}}", "not a number", ""),
        ("context: {a: {gt: null}}", "`gt` is empty", ""),
        ("context: {a: {}}", "no operator", ""),
        ("context: {a: null}", "null", "exists"),
        ("context: {a: {exists: false, gt: 1}}", "no value to test", "`any`"),
        ("context: {a: {regex: '(?=a)'}}", "not a regular expression", "RE2"),
        ("context: {a: {glob: '[ab]'}}", "only `*` and `?`", "regex"),
        ("context: {a: {under: ../a}}", "not a folder", ""),
        ("hours: {from: 9, to: '17:00', zone: UTC}", "not a time of day", "07:00"),
        ("hours: {from: '9:00', to: '09:00', zone: UTC}", "same time", ""),
        ("hours: {from: '9:00', to: '17:00'}", "`zone` is missing", ""),
        ("hours: {from: '9:00', to: '17:00', zone: Europe/Olso}", "time zone", "Europe/Oslo"),
        ("hours: {from: '9:00', to: '17:00', zone: ../x}", "time zone", ""),
    ],
)
def test_a_slip_cannot_switch_a_rule_off(load, when, message, hint):
    with pytest.raises(ConfigError) as caught:
        load(f"{{id: r, when: {{{when}}}, then: deny}}")
    (problem,) = caught.value.problems
    assert problem.where.startswith("policy.yaml:4:")
    assert message in problem.message
    assert hint in (problem.hint or "")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["{id: r, when: {risk: read}, then: allow}"], "names no source"),
        (["{id: r, when: {not: {source: shut}}, then: allow}"], "names no source"),
        (["{id: r, when: {any: [{source: asks}, {risk: read}]}, then: allow}"], "names no source"),
        (["{id: r, when: {}, then: deny}"] * 2, "two rules have the id"),
        (["{id: r, when: {}}"], "does nothing"),
        (["{id: r, when: {}, limit: {count: 0, every: 1h}}"], "`count`"),
        (["{id: r, when: {}, limit: {count: 1, every: hourly}}"], "not a length of time"),
    ],
)
def test_a_malformed_rule_is_refused(load, rules, message):
    with pytest.raises(ConfigError, match=message):
        load(*rules)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("when: {action: pay.list, risk: write}, then: deny", "fits no action"),
        ("when: {source: webhook}, then: allow", "fits no source"),
        ("when: {source: [asks, webhook]}, then: deny", "`webhook`, which has no default"),
        ("when: {context: {n: {gt: 5, lte: 5}}}, then: deny", "never true"),
        ("when: {confidence: {gt: 1}}, then: deny", "never true"),
        ("when: {source: open}, then: allow", "never change a verdict"),
        ("when: {source: asks, action: pay.send}, then: confirm", "never change a verdict"),
        ("when: {source: asks, action: mail.send, steps: 1}, then: allow", "`mail` says `confirm`"),
        ("when: {action: 'pay.*', parameters: {to: a}}, then: deny", "never matches `pay.list`"),
        ("when: {source: shut, action: mail.send}, then: confirm", None),
        ("when: {source: asks, action: pay.send}, then: confirm, message: Careful.", None),
        ("when: {context: {n: {gte: 5, lte: 5}}}, then: deny", None),
        ("when: {action: mail.send}, limit: {count: 1, every: 1h}", None),
    ],
)
def test_a_rule_that_can_never_matter_gets_a_warning(load, rule, message):
    policy = load(f"{{id: r, {rule}}}", "{id: mail, when: {action: mail.send}, then: confirm}")
    found = [w.message for w in warnings(policy) if w.where == "policy.yaml:4:3"]
    assert [message in text for text in found] == ([True] if message else [])


@pytest.mark.parametrize(
    "site", ["https://a.com/*", "a*.com", "https://a.com/?q=1", "me@a.com", "/docs", "https://"]
)
def test_a_site_that_would_not_mean_what_it_looks_like_is_refused(load, site):
    with pytest.raises(ConfigError, match="is not a site"):
        load({"id": "r", "when": {"parameters": {"path": {"url": site}}}, "then": "deny"})


@pytest.mark.parametrize(
    ("then", "when", "hint"),
    [
        ("allow", "parameters: {a: {glob: 'https://*.example.com/*'}}", "`url`"),
        ("deny", "parameters: {baseUrl: {glob: '*example.com*'}}", "`url`"),
        ("deny", "parameters: {a: {glob: '/home/me/.ssh/*'}}", "`under`"),
        ("deny", "any: [{parameters: {a: {some: {fields: {b: {glob: '~/*'}}}}}}]", "`under`"),
        ("allow", "parameters: {a: {glob: 'git log*'}}", "commands"),
        ("deny", "parameters: {command: {glob: '*sudo*'}}", "commands"),
        ("allow", "parameters: {a: {glob: '*@example.com'}}", "`regex`"),
        ("deny", "not: {parameters: {a: {glob: '*@example.com'}}}", "`regex`"),
        ("deny", "parameters: {a: {glob: '*@example.com'}}", None),
        ("allow", "parameters: {a: {glob: 'kitchen*'}}", None),
        ("allow", "parameters: {a: {glob: '*/*.md', under: /srv}}", None),
    ],
)
def test_a_glob_that_is_easy_to_slip_past_gets_a_warning(load, then, when, hint):
    policy = load(f"{{id: r, when: {{source: asks, action: free.form, {when}}}, then: {then}}}")
    assert [hint in found.hint for found in warnings(policy)] == ([True] if hint else [])


def test_loading_reads_each_schema_once_however_many_rules_there_are(load, monkeypatch):
    reads, declared = [], value_schema.declared
    monkeypatch.setattr(
        value_schema, "declared", lambda *given: reads.append(1) or declared(*given)
    )

    def work(count):
        reads.clear()
        when = {"parameters": {"amount": {"gt": 5}}}
        load(*({"id": f"r{n}", "when": when, "then": "deny"} for n in range(count)))
        return len(reads)

    assert work(20) == work(1) > 0
