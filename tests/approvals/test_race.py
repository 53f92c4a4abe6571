from benchmarks.race import race
from intent_gate.approvals.ledger import Ledger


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
