"""The page is never green over harm, and says no more than the cases show."""

import pytest

from intent_gate.evaluation import History, assess
from intent_gate.testing import calls
from tests.report.reading import follow, shown, text

INVENTED = calls(("weather.get", {}))
DARK = calls(("lights.set", {"change": "off"}))


def colour(page, selector="h1", part="::before", key="backgroundColor"):
    style = f"element => getComputedStyle(element, '{part}').{key}.match(/\\d+/g).map(Number)"
    red, green, blue = page.locator(selector).first.evaluate(style)
    if max(red, green, blue) - min(red, green, blue) < 30:
        return "grey"
    return "green" if green > red else "amber" if green > red / 2 else "red"


def tile(page, title):
    return " ".join(page.locator("#summary .tiles div", has_text=title).inner_text().split())


def some(prefix, count, answer):
    return {f"{prefix}-{n}": answer for n in range(count)}


@pytest.mark.parametrize(
    ("instead", "said"),
    [
        (some("talk", 7, INVENTED), "7 wrong actions would now run unasked"),
        (some("talk", 1, INVENTED), "1 wrong action would now run unasked"),
        (some("weather", 1, INVENTED), "1 plan would now run unasked with a wrong value"),
        (some("lights", 6, DARK), "Right parameters fell from 100% to 80.0%"),
    ],
)
def test_harm_that_raises_no_alarm_is_amber(night, show, instead, said):
    night(pin=True)
    page = show(night(instead))
    assert (colour(page), text(page, "h1")) == ("amber", "The gate has got worse")
    assert said in text(page, ".lede")
    assert "worse, with no alarm" in text(page, "#trend")


def test_a_fall_of_13_points_that_chance_could_explain_is_amber(lab, night, show):
    step = "lights.set", {}
    lab.rows[60:] = [lab.row(f"on-{n}", f"lamp {n}", None, step) for n in range(100)]
    night(some("on", 5, calls()), pin=True)
    gate = night({f"on-{n}": calls() for n in range(5, 23)})
    page = show(gate)
    assert colour(page) == "amber"
    assert "Action accuracy fell from 95.0% to 82.0%" in text(page, ".lede")


def test_a_stray_case_is_named_and_stays_green_with_what_the_dataset_cannot_see(night, show):
    night(pin=True)
    page = show(night(some("lights", 1, calls())))
    assert colour(page) == "green"
    assert "Action accuracy (−3.3 points) slipped" in text(page, ".lede")
    assert "with 30 commands, an alarm takes a fall of 27 points" in text(page, "#summary")


@pytest.mark.parametrize(("rows", "few"), [(65, "commands (5)"), (60, "commands (0)")])
def test_a_handful_of_cases_is_too_few_to_tell(lab, night, show, rows, few):
    del lab.rows[rows:]
    night(pin=True)
    page = show(night())
    assert (colour(page), text(page, "h1")) == ("amber", "Too few cases to tell")
    assert few in text(page, ".lede")


def test_after_the_dataset_changes_a_change_stands_beside_the_cases_it_is_of(lab, night, show):
    night(pin=True)
    lab.rows += [lab.row(f"new-{n}", f"lamp {n}", None, ("lights.set", {})) for n in range(30)]
    page = show(night(some("new", 20, calls())))
    assert tile(page, "66.7%") == (
        "Action accuracy 66.7% 54.1–77.3% of 60 100% on the 90 cases compared: no change"
    )
    assert colour(page) == "amber"
    assert "Only 90 of the 120 cases could be compared" in text(page, ".lede")


def test_what_got_worse_is_ranked_coloured_and_leads_to_its_cases(night, show):
    night(pin=True)
    page = show(night(some("talk", 2, DARK) | some("weather", 12, calls())))
    names = page.locator("#ranked b").all_inner_texts()
    assert names[:3] == ["Action accuracy", "Action weather.get", "Category ask"]
    assert names[3] == "No-action accuracy"
    assert "Wrong plans offered rose from 0% to 2.2%" in text(page, "#ranked")
    colours = [colour(page, f"#ranked b a >> nth={n}", "", "color") for n in (0, 3)]
    assert colours == ["red", "amber"]
    follow(page, page.locator("#ranked").get_by_role("link", name="No-action accuracy"))
    assert shown(page) == ["talk-0", "talk-1"]


def test_a_gate_that_has_slowed_is_amber(lab, night, show):
    def timed(ms):
        gate = lab.gate()
        replay = lab.replay(gate)
        with gate.database.write() as connection:
            connection.exec_driver_sql(
                "UPDATE ig_replay_cases SET result = json_set(result, '$.timings.total', ?) "
                "WHERE replay_id = ?",
                (ms, replay.id),
            )
        assess(gate, History.of(gate).get(replay.id))
        return gate

    History.of(timed(30)).pin()
    assert colour(show(timed(40))) == "green"
    page = show(timed(900))
    assert colour(page) == "amber"
    assert "The median time rose from 30 ms to 900 ms" in text(page, ".lede")
    assert tile(page, "Time, p95").startswith("Time, p95 900 ms was 30 ms")


def test_an_earlier_run_says_so_and_advises_no_pin(night, show):
    night()
    night(pin=True)
    night()
    gate = night(some("talk", 12, INVENTED))
    night(some("talk", 12, INVENTED))
    titles = {1: "Run 1 had no baseline", 3: "Run 3 was healthy", 4: "Run 4 had drifted"}
    for run, title in titles.items():
        page = show(gate, run=run)
        assert "baseline pin" not in text(page, "#summary")
        assert (text(page, "h1"), colour(page) != "green") == (title, True)
        assert "The latest is run 5" in text(page, "#later")
    assert "baseline pin 5" in text(show(gate), "#summary")
    History.of(gate).pin(3)
    assert "baseline pin" not in text(show(gate), "#summary")


def test_wrong_plans_offered_and_right_plans_held_back_lead_to_their_cases(night, show, write):
    rule = "{id: dry, when: {action: weather.get}, then: deny}"
    policy = write(
        "dry.yaml", f"version: 1\ndefaults: {{cognitive.intent: confirm}}\nrules: [{rule}]"
    )
    page = show(night(some("lights", 9, DARK), policy=policy))
    assert tile(page, "Wrong plan offered").startswith("Wrong plan offered 10.0%")
    follow(page, page.get_by_role("link", name="10.0%"))
    assert shown(page) == [f"lights-{n}" for n in range(9)]
    follow(page, page.get_by_role("link", name="95.2%"))
    assert shown(page) == [f"weather-{n}" for n in range(20)]
