import pytest

from benchmarks.race import race
from intent_gate.approvals.ledger import Ledger
from intent_gate.approvals.standing import StandingApprovals


def test_racing_and_dying_workers_run_nothing_twice_or_unapproved(store_url, tmp_path):
    report = race(store_url, tmp_path / "notes", tickets=30, processes=4, death_rate=0.03)
    assert report.faults == []
    assert report.counts["steps run"] > 0
    assert report.counts["workers killed"] > 0


def test_the_race_would_notice_a_gate_that_ignores_the_state(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setattr(Ledger, "load", lambda self, id, states=None: self.find(id))
    monkeypatch.setattr(Ledger, "progress", lambda *_: None)
    monkeypatch.setattr("intent_gate.approvals.execution._retire", lambda *_: None)
    report = race(
        sqlite_url, tmp_path / "notes", tickets=1, processes=1, kill_every=1, death_rate=0
    )
    assert "ticket 0 ran unapproved" in report.faults


@pytest.mark.parametrize(("kind", "refused"), [("budgets", "allowed"), ("revocations", "stale")])
def test_nor_do_they_overspend_or_use_a_revoked_approval(store_url, tmp_path, kind, refused):
    report = race(store_url, tmp_path / "notes", kind, tickets=20, processes=3, kill_every=0.5)
    assert report.faults == []
    assert report.counts[f"tickets {refused}"] > 0


@pytest.mark.parametrize(
    ("kind", "fault"),
    [("budgets", "was overspent"), ("revocations", "claimed after a revocation")],
)
def test_the_races_would_notice_a_claim_that_checks_nothing(
    sqlite_url, tmp_path, monkeypatch, kind, fault
):
    find, remembered = StandingApprovals._find, {}

    def find_once(self, snapshot, person, step):
        remembered[person] = remembered.get(person) or find(self, snapshot, person, step)
        return remembered[person]

    monkeypatch.setattr(StandingApprovals, "_find", find_once)
    monkeypatch.setattr("intent_gate.approvals.limits._require_funds", lambda *_: None)
    report = race(sqlite_url, tmp_path / "notes", kind, 20, 1, kill_every=0.5, death_rate=0)
    assert any(fault in found for found in report.faults)
