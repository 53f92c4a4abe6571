from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from intent_gate.config import Config
from intent_gate.config.cron import Cron
from intent_gate.errors import ConfigError


def times(line, start, count, zone="UTC"):
    cron, at = Cron.parse(line, ZoneInfo(zone)), datetime.fromisoformat(start).replace(tzinfo=UTC)
    return [at := cron.after(at) for _ in range(count)]


@pytest.mark.parametrize(
    ("weekday", "days"),
    [
        ("0", "Sun Sun"),
        ("7", "Sun Sun"),
        ("1", "Mon Mon"),
        ("1-5", "Mon Tue Wed Thu Fri Mon"),
        ("SAT-sun", "Sat Sun Sat"),
        ("*/2", "Tue Thu Sat Sun Tue"),
    ],
)
def test_weekdays_are_numbered_as_in_a_crontab(weekday, days):
    found = times(f"0 3 * * {weekday}", "2026-06-01", len(days.split()))
    assert [f"{at:%a}" for at in found] == days.split()


def test_a_day_of_the_month_or_a_weekday_will_do():
    assert [at.day for at in times("0 3 10 * fri", "2026-06-01", 3)] == [5, 10, 12]


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2026-10-24T12:00", ["25 00:30", "26 01:30"]),
        ("2026-03-28T12:00", ["29 01:30", "30 00:30"]),
    ],
)
def test_a_time_that_is_repeated_or_skipped_comes_once(start, expected):
    assert [f"{at:%d %H:%M}" for at in times("30 2 * * *", start, 2, "Europe/Oslo")] == expected


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("line", ["15 2 * * *", "30 0 * * *", "30 23 * * *"])
def test_a_year_has_one_run_a_day_looking_forwards_or_back(zone, line):
    found, cron = times(line, "2026-01-01", 366, zone), Cron.parse(line, ZoneInfo(zone))
    assert found[-1] - found[0] == timedelta(days=365)
    assert [cron.latest(at) for at in found] == found
    assert [cron.latest(at - timedelta(seconds=1)) for at in found[1:]] == found[:-1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("cron: 0 3 * *", "five fields, and this has 4"),
        ("cron: 0 24 * * *", "the hour cannot be `24`"),
        ("cron: 0 3 30 feb *", "never comes"),
        ("cron: 0 5-3 * * *", "runs backwards"),
        ("cron: 0/0 3 * * *", "the minute cannot be `0/0`"),
        ("timezone: Europe/Olso", "did you mean `Europe/Oslo`"),
        ("webhook: example.invalid/s3cret", "starts with http"),
        ("webhook: {url_env: 'https://example.invalid/s3cret'}", "name of a variable"),
    ],
)
def test_a_bad_key_is_reported_with_its_line_and_no_secret(write, keys, message):
    with pytest.raises(ConfigError, match=rf"(?s)gate.yaml:2:.*{message}") as error:
        Config.load(write("gate.yaml", f"nightly:\n  {keys}\n"))
    assert "s3cret" not in str(error.value)
