import re

from prometheus_client.parser import text_string_to_metric_families

from tests.service.conftest import LAMP, ask


def test_the_reference_shows_every_route_and_loads_nothing(server):
    page = server.get("/docs").text
    for path in server.get("/openapi.json").json()["paths"]:
        assert f" {path}</code>" in page
    assert not re.search(r"<script|<link|src=|url\(", page)
    links = set(re.findall(r'href="([^"]*)"', page)) - {"openapi.json"}
    assert "#Decision" in links
    assert links <= {f"#{id}" for id in re.findall(r'id="([^"]*)"', page)}


def test_metrics_count_requests_and_show_a_claim_with_no_outcome(serve):
    server = serve()
    client = server.caller("client")
    id = ask(client, LAMP)
    for _ in range(2):
        client.post(f"/tickets/{id}/claim")
    client.get("/no/such/route")
    text = server.get("/metrics").text
    values = {
        (sample.name.removeprefix("intent_gate_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    for labels in (("claim", "200"), ("claim", "409"), ("unknown", "404")):
        assert values["http_requests_total", *labels] == 1
    assert values["http_decisions_total", "allow"] == 1
    assert values[("oldest_unresolved_ticket_seconds",)] > 0
    assert values[("oldest_waiting_ticket_seconds",)] == 0
    assert id not in text
