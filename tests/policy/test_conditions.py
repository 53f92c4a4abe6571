from datetime import datetime

import pytest

NAN, INFINITY = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("match", "value", "expected"),
    [
        ("1", 1.0, True),
        ("1", 2, False),
        ("1", True, None),
        ("true", 1, None),
        ("false", 0, None),
        ("true", True, True),
        ("1", "1", None),
        ("'1'", 1, None),
        ("[1, all]", 2, False),
        ("[1, true]", False, False),
        ("{ne: 1}", NAN, None),
        ("{ne: a}", ["a"], None),
        ("{not_in: [a, b]}", "c", True),
        ("{not_in: [a, b]}", "b", False),
        ("{gt: 0}", True, None),
        ("{lt: 5}", NAN, None),
        ("{gt: 5}", INFINITY, None),
        ("{gt: 5}", 10**400, True),
        ("{gt: 5}", "6", None),
        ("{gt: 5}", 5, False),
        ("{gte: 5, lt: 6}", 5, True),
        ("{gte: 5, lt: 6}", 6, False),
        ("{lte: 5}", 5, True),
        ("{gt: 5}", None, None),
        ("{exists: true}", 0, True),
        ("{exists: false}", None, True),
        ("{exists: true, gt: 5}", None, False),
        ("{some: a}", ("b", "a"), True),
        ("{some: a}", ["b", 1], None),
        ("{some: a}", "a", None),
        ("{some: a}", [], False),
        ("{every: a}", [], True),
        ("{every: a}", ["b", 1], False),
        ("{fields: {n: 1}}", {"n": 1}, True),
        ("{fields: {n: 1}}", [1], None),
    ],
)
def test_values_are_compared_only_with_their_own_type(truth, match, value, expected):
    assert truth(f"{{context: {{x: {match}}}}}", context={"x": value}) is expected


@pytest.mark.parametrize(
    ("match", "value", "expected"),
    [
        ("mallory", "mallory", True),
        ("mallory", "malory", False),
        ("mallory", "Mallory", None),
        ("mallory", " mallory\n", None),
        ("mallory", "ｍａｌｌｏｒｙ", None),
        ("mallory", "mal\u200blory", None),
        *[("mallory", f"mallory{c}", None) for c in "\ufe0f\u3164\u034f\u2800\0\x7f\U000e0100"],
        ("admin", "ADMİN", None),
        ("{not_in: [mallory]}", "mal\uffa0lory", None),
        ("{glob: 'mal*y'}", "mallory\u3164", None),
        ("{glob: '/home/me/.ssh/*'}", "/home/me/./.ssh/id", None),
        ("{glob: '/home/me/.ssh/*'}", "//home//me/.ssh/id", None),
        (r"{regex: '.*\b(café|пароль)\b.*'}", "the café is", None),
        (r"{regex: '.*\b(café|пароль)\b.*'}", "мой ПАРОЛЬ тут", None),
        (r"{regex: '.*\b(café|пароль)\b.*'}", "les cafés", None),
        (r"{regex: '.*\b(café|пароль)\b.*'}", "мои пароли", False),
        (r"{regex: '.*\bcat\b.*'}", "the cat is naïve", True),
        (r"{regex: '\w+@corp\.com'}", "josé@corp.com", None),
        (r"{regex: '.*\d{4}.*'}", "pin ١٢٣٤", None),
        (r"{regex: '\W+'}", "пароль", None),
        (r"{regex: '\<\w+\>'}", "<é>", None),
        (r"{regex: '\Q+\E\w'}", "+é", None),
        ("Jos\u00e9", "Jose\u0301", True),
        ("Jose\u0301", "Jos\u00e9", True),
        ("{eq: mallory, ignore_case: true}", "MALLORY", True),
        ("{eq: strasse, ignore_case: true}", "straße", None),
        ("{glob: '*@a.com'}", "x@a.com", True),
        ("{glob: '*@a.com'}", "x@aXcom", False),
        ("{glob: '*@a.com'}", "x@a.com.evil.org", False),
        ("{glob: '*@a.com'}", "x@A.COM", None),
        ("{glob: '*@a.com', ignore_case: true}", "x@A.COM", True),
        ("{glob: ['a?', 'é*']}", "été", True),
        ("{glob: '/tmp/*'}", "/tmp/../etc", None),
        ("{glob: '*'}", "\ud800", None),
        ("{regex: straße}", "Straße", None),
        ("{regex: 'a+'}", "aab", False),
        ("{regex: 'a|b'}", "ab", False),
        ("{regex: '.*secret.*'}", "a\nsecret", True),
        ("{regex: '.*secret.*'}", "SECRET", None),
        pytest.param("{regex: '(a+)+b'}", "a" * 50_000, False, id="no backtracking"),
    ],
)
def test_another_spelling_neither_escapes_a_deny_nor_earns_an_allow(truth, match, value, expected):
    assert truth(f"{{parameters: {{to: {match}}}}}", "mail.send", {"to": value}) is expected


@pytest.mark.parametrize(
    ("folder", "path", "expected"),
    [
        ("/tmp/a", "/tmp/a/b", True),
        ("/tmp/a/", "/tmp/a", True),
        ("/tmp/a", "//tmp/./a//b/../c", True),
        ("/tmp/a", "/../../tmp/a/b", True),
        ("/tmp/a", "/tmp/a/..b", True),
        ("/", "/etc", True),
        ("[/srv, /tmp]", "/tmp/x", True),
        ("/tmp/a", "/tmp/ab", False),
        ("/tmp/a", "/tmp", False),
        ("/tmp/a", "/tmp/a/..", False),
        ("/tmp/a", "/tmp/a/b/../../c", False),
        ("/tmp/a", "/TMP/A/b", None),
        ("/tmp/a", "/tmp/a/．．/c", None),
        ("/tmp/a", "/tmp/a/.. ", None),
        ("/tmp/a", "/tmp/a/..\\..\\etc", None),
        ("/tmp/a", "/tmp/a/b\0", None),
        ("/tmp/a", "tmp/a/b", None),
        ("/tmp/a", "~/b", None),
        ("/tmp/a", "", None),
        ("~/notes", "~/notes/a", True),
        ("~/notes", "~/notes/../.ssh", False),
        ("~/notes", "~root/notes/a", None),
        ("~/notes", "~/../me/notes/a", None),
        ("notes", "./notes/a", True),
        ("notes", "../notes/a", None),
        ("notes", "/notes/a", None),
        (".", "$HOME/a", None),
        (".", "file:///etc", None),
        (".", "C:secret", None),
        ("/tmp/a", "/tmp/a/Screenshot at 9.41\u202fAM.png", True),
        ("/tmp/a", "/tmp/a/会議\u3000メモ\u00a0.txt", True),
        ("/tmp/a", "/tmp/a/نامه\u200cها.txt", True),
        ("/tmp/a", "/tmp/a/100% done? #2.txt", True),
        ("/tmp/a\u3000b", "/tmp/a\u3000b/c", True),
        ("/tmp/a", "/tmp/a/..\u3000/b", None),
        ("/tmp/a", "/tmp/a/.\u200c./b", None),
        ("/tmp/a", "/tmp/a/\u202etxt.exe", None),
        ("/tmp/a", "/tmp/a\ufe0f/b", None),
        ("/admin", "/admin?x=1", None),
        ("/docs", "/docs/%2e%2e/admin", None),
        ("file:///srv/a", "file:///srv/a/b", True),
        ("file:///srv/a", "file:///srv/a/../b", None),
        ("[/srv, 'https://example.com']", "/srv/a", True),
    ],
)
def test_no_path_escapes_its_folder(truth, folder, path, expected):
    when = f"{{parameters: {{path: {{under: {folder}}}}}}}"
    assert truth(when, "file.delete", {"path": path}) is expected


DOCS = "https://example.com/docs"


@pytest.mark.parametrize("operator", ["url", "under"])
@pytest.mark.parametrize(
    ("site", "url", "expected"),
    [
        (DOCS, "https://example.com/docs", True),
        (DOCS, "HTTPS://EXAMPLE.com.:443/docs/a%20b/../c?x=/../#y", True),
        (DOCS, "https://example.com/docs?x=1", True),
        (DOCS, "https://example.com/docs#x", True),
        (DOCS, "https://example.com/%64ocs/", True),
        (DOCS, "https://example.com/docs2", False),
        (DOCS, "https://example.com/?/docs", False),
        (DOCS, "https://evil.test/../example.com/docs/a", False),
        (DOCS, "https://example.com.evil.test/docs", False),
        (DOCS, "https://example.com@evil.test/docs", False),
        (DOCS, "https://www.example.com/docs", False),
        (DOCS, "https://example.com/docs/../admin", None),
        (DOCS, "https://example.com/docs/%2e%2e/admin", None),
        (DOCS, "https://example.com/docs/..%2fadmin", None),
        (DOCS, "https://example.com/docs/%252e%252e/admin", None),
        (DOCS, "https://example.com/docs/..;/admin", None),
        (DOCS, "https://example.com/a/../docs", None),
        (DOCS, "https://example.com//docs", None),
        (DOCS, "https://example.com/docs;x", None),
        (DOCS, "https://example.com/Docs", None),
        (DOCS, "http://example.com/docs", None),
        (DOCS, "https://example.com:8443/docs", None),
        (DOCS, "https://me@example.com/docs", None),
        (DOCS, "https://example.com\\@evil.test/docs", None),
        (DOCS, "https://exam\tple.com/docs", None),
        (DOCS, "https://ex%61mple.com/docs", None),
        (DOCS, "https:example.com/docs", None),
        (DOCS, "https:///example.com/docs", None),
        (DOCS, "example.com/docs", None),
        (DOCS, "https://example.com/docs/\ud800", None),
        ("https://*.example.com", "https://a.b.example.com/x", True),
        ("https://*.example.com", "https://example.com", False),
        ("https://*.example.com", "https://notexample.com", False),
        ("https://*.example.com", "https://evil.test/?u=https://a.example.com/x", False),
        ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9/a", True),
        ("https://faß.example", "https://faß.example", None),
        ("http://192.0.2.1", "http://3221225985/", None),
        ("http://192.0.2.1", "http://[::ffff:c000:201]/", True),
        ("s3://bucket/in", "s3://bucket/in/a b.txt", True),
        ("s3://bucket/in", "s3://bucket/in?side", None),
    ],
)
def test_no_url_escapes_its_site(truth, operator, site, url, expected):
    when = f"{{parameters: {{path: {{{operator}: '{site}'}}}}}}"
    assert truth(when, "file.delete", {"path": url}) is expected


@pytest.mark.parametrize(("scheme", "expected"), [("http", True), ("https", True), ("ftp", None)])
def test_a_site_without_a_scheme_is_on_the_web(truth, scheme, expected):
    when = "{parameters: {path: {url: [example.org, '*.example.com']}}}"
    assert truth(when, "file.delete", {"path": f"{scheme}://a.example.com/b"}) is expected


@pytest.mark.parametrize(
    ("span", "moment", "expected"),
    [
        ("from: 22:00, to: 7:00", "2030-01-01T20:59:59Z", False),
        ("from: 22:00, to: 7:00", "2030-01-01T21:00Z", True),
        ("from: 22:00, to: 7:00", "2030-01-01T23:00Z", True),
        ("from: 22:00, to: 7:00", "2030-01-02T05:59Z", True),
        ("from: 22:00, to: 7:00", "2030-01-02T06:00Z", False),
        ("from: 22:00, to: 7:00", "2030-07-01T20:00Z", True),
        ("from: 09:00, to: 17:00", "2030-01-01T08:00Z", True),
        ("from: 09:00, to: 17:00", "2030-01-01T16:00Z", False),
        ("from: 18:00, to: 24:00", "2030-01-01T22:59Z", True),
        ("from: 18:00, to: 00:00", "2030-01-01T23:00Z", False),
    ],
)
def test_hours_follow_their_zone_and_wrap_midnight(truth, span, moment, expected):
    when = f"{{hours: {{{span}, zone: Europe/Oslo}}}}"
    assert truth(when, at=datetime.fromisoformat(moment)) is expected


@pytest.mark.parametrize(
    ("when", "facts", "expected"),
    [
        ("{action: 'pay.*', risk: [write, destructive]}", {}, True),
        ("{not: {risk: destructive}}", {}, False),
        ("{confidence: {gte: 0.9}}", {"confidence": 0.9}, True),
        ("{confidence: {gte: 0.9}}", {"confidence": 0.0}, False),
        ("{confidence: {gte: 0.9}}", {}, None),
        ("{steps: {gt: 2}}", {"steps": 3}, True),
        ("{repairs: false}", {}, True),
        ("{repairs: code_fence}", {"repairs": ("code_fence",)}, True),
        ("{repairs: code_fence}", {"repairs": ("trailing_comma",)}, False),
        ("{ungrounded: false}", {}, None),
        ("{ungrounded: false}", {"grounded": True}, True),
        ("{ungrounded: to}", {"grounded": True, "ungrounded": ("amount",)}, False),
        ("{pasted: [to]}", {"grounded": True, "pasted": ("to",)}, True),
        ("{pasted: [to]}", {}, None),
        ("{context: {user.age: 7}}", {"context": {"user": {"age": 7}}}, True),
        ("{context: {user.age: 7}}", {"context": {"user.age": 7}}, True),
        ("{context: {user.age: {exists: false}}}", {"context": {"user": "ada"}}, None),
    ],
)
def test_conditions_on_the_plan(truth, when, facts, expected):
    assert truth(when, **facts) is expected


@pytest.mark.parametrize("action", ["pay.send", "pay.list"], ids=["optional", "undeclared"])
@pytest.mark.parametrize(
    "match", ["a", "{ne: a}", "{not_in: [a]}", "{glob: '*'}", "{exists: true}"]
)
def test_only_exists_false_matches_an_absent_parameter(truth, action, match):
    assert truth(f"{{action: 'pay.*', parameters: {{to: {match}}}}}", action) is False
    assert truth(f"{{action: 'pay.*', not: {{parameters: {{to: {match}}}}}}}", action) is True
    assert truth("{action: 'pay.*', parameters: {to: {exists: false}}}", action) is True


def test_nested_parameters_are_reached(truth):
    order = {"address": {"city": "Oslo"}, "lines": [{"price": 3}, {"price": 30}]}
    dear = "{fields: {price: {gt: 10}}}"
    assert truth("{parameters: {address.city: Oslo}}", "order.place", order) is True
    assert truth("{parameters: {address.city: Oslo}}", "order.place", {}) is False
    assert truth(f"{{parameters: {{lines: {{some: {dear}}}}}}}", "order.place", order) is True
    assert truth(f"{{parameters: {{lines: {{every: {dear}}}}}}}", "order.place", order) is False


def test_a_dotted_key_cannot_pose_as_the_nested_value(truth):
    assert truth("{parameters: {a.b: 1}}", "free.form", {"a.b": 1, "a": {"b": 2}}) is None


@pytest.mark.parametrize(
    ("a", "b", "both", "either"),
    [
        (True, True, True, True),
        (True, False, False, True),
        (True, None, None, True),
        (False, False, False, False),
        (False, None, False, None),
        (None, None, None, None),
    ],
)
def test_unknown_passes_through_as_in_sql(truth, a, b, both, either):
    parts = "[{context: {a: true}}, {context: {b: true}}]"
    for context in ({"a": a, "b": b}, {"a": b, "b": a}):
        for key, expected in (("all", both), ("any", either)):
            assert truth(f"{{{key}: {parts}}}", context=context) is expected
            negated = None if expected is None else not expected
            assert truth(f"{{not: {{{key}: {parts}}}}}", context=context) is negated
