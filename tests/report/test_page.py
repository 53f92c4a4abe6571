"""The page as a person meets it, in Chromium."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from intent_gate.errors import Failure
from intent_gate.evaluation import Dataset, History, Planner, run_replay
from intent_gate.testing import calls
from tests.report.reading import follow, shown, text

PHONE = {"viewport": {"width": 360, "height": 740}}
HOSTILE = [
    "</script><script>document.title = 'ran'</script>",
    "<!--<script>",
    "\"'><img src=x onerror=\"document.title = 'ran'\">",
    "{{ 7 * 7 }} &amp; #q=x&page=2",
]


@pytest.mark.parametrize("browsing", [{}, PHONE], ids=["desktop", "phone"])
def test_the_first_screen_says_what_is_wrong_and_what_changed(drifted, show, matrix, browsing):
    page = show(drifted, matrix=matrix, browsing=browsing)
    assert text(page, "h1") == "The gate has drifted"
    assert "12 wrong actions would now run unasked" in text(page, ".lede")
    assert "No-action accuracy 80.0% −20.0 points 68.2–88.2% of 60" in text(page, "#summary")
    assert "No-action accuracy fell from 100% to 80.0% (12 lost, 0 gained" in text(page, "#summary")
    assert page.evaluate(
        "document.querySelector('.tiles').getBoundingClientRect().bottom < innerHeight"
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_trend_marks_alarms_and_gives_a_broken_night_no_point(lab, drifted, night, show):
    gate = night({row["id"]: Failure("model_error", "it is down") for row in lab.rows})
    page = show(gate)
    assert text(page, "h1") == "The replay broke"
    assert page.locator("#summary .tiles").count() == 0
    chart = page.get_by_role("img", name="No-action accuracy over 2 runs: 100% at first and 80.0%")
    assert chart.locator("circle").count() == 2
    assert chart.locator("text.alarm").all_text_contents() == ["▼", "×"]
    assert text(show(gate, run=1), "h1") == "Run 1 is the baseline"


def test_an_alarm_is_not_hidden_by_a_later_run_of_another_job(drifted, night, show):
    page = show(night(job="other", decoding={"retries": 1}))
    assert text(page, "h1") == "The gate is healthy"
    assert "Since the baseline, the decoding changed." in text(page, ".lede")
    assert "last ended as drift" in text(page, "#summary")
    assert text(page, "#speed").count("alone, screen off") == 2


def test_a_fall_too_small_for_an_alarm_is_still_named(night, show):
    night(pin=True)
    page = show(night({f"lights-{n}": calls() for n in range(3)}))
    assert text(page, "h1") == "The gate has got worse"
    assert "Action accuracy fell from 100% to 90.0%, too little for an alarm" in text(page, ".lede")
    assert text(page, "#slices tbody tr:first-child >> nth=0").startswith("lights.set 70.0%")


def test_a_run_under_its_floor_is_not_reassuring_for_want_of_a_baseline(lab, night, show):
    page = show(night({row["id"]: calls() for row in lab.rows}))
    assert text(page, "h1") == "The gate is under its floor"
    assert "At 0%, action accuracy is lower than the config allows." in text(page, ".lede")


def test_a_run_that_is_as_low_as_its_baseline_has_not_drifted(lab, night, show):
    silent = {row["id"]: calls() for row in lab.rows}
    night(silent, pin=True)
    assert text(show(night(silent)), "h1") == "The gate is under its floor"


def test_filters_combine_and_survive_a_reload(drifted, show):
    page = show(drifted)
    page.select_option("[name=result]", "wrong")
    assert text(page, "#matches") == "13 of 90 cases"
    page.select_option("[name=category]", "chat")
    page.fill("[name=q]", "11 NICE number talk-11")
    page.click(".case button")
    page.get_by_role("link", name="Trend").click()
    assert (
        page.evaluate("location.hash")
        == "#q=11+NICE+number+talk-11&result=wrong&category=chat&open=talk-11"
    )

    page.reload()
    assert shown(page) == ["talk-11"]
    assert page.input_value("[name=category]") == "chat"
    assert f"Raw output {calls(('weather.get', {}))}" in text(page, ".details")
    assert "At the baseline no action (no_action)" in text(page, ".details")
    page.click("#clear")
    assert text(page, "#matches") == "90 of 90 cases"


def test_figures_lead_to_their_cases_and_back_undoes_it(drifted, show):
    page = show(drifted)
    follow(page, page.get_by_role("link", name="lights.set → no action"))
    assert shown(page) == ["lights-3"]
    follow(page, page.get_by_role("link", name="13 cases got worse"))
    assert shown(page) == [*(f"talk-{n}" for n in range(12)), "lights-3"]
    page.go_back()
    page.get_by_text("1 of 90 cases", exact=True).wait_for()


@pytest.mark.parametrize(
    ("hash", "rows"),
    [("#page=99", 15), ("#page=x&what=%E0", 25), ("#category=gone", 0), ("#trend", 25)],
)
def test_an_old_or_mistyped_hash_still_gives_a_working_table(night, show, hash, rows):
    page = show(night(), hash)
    assert len(shown(page)) == rows
    assert page.is_visible("#clear") == (rows == 0)


def test_a_link_to_a_case_finds_it_on_whichever_page(night, show):
    page = show(night(), "#open=lights-7")
    assert "Id lights-7" in text(page, ".details")
    assert 0 < page.locator(".details").bounding_box()["y"] < page.viewport_size["height"]
    page.click("#previous")
    page.reload()
    assert text(page, "#page") == "Page 3 of 4"


def test_a_case_that_was_screened_out_says_that_no_model_was_asked(lab, night, show):
    lab.rows = [lab.row("blank", " ", None, ("lights.set", {})), lab.rows[0]]
    page = show(night(), "#q=no+model+was+asked&open=blank")
    assert shown(page) == ["blank"]
    assert "No model was asked" in text(page, ".details")


def test_search_finds_every_word_that_a_row_shows(drifted, show):
    page = show(drifted)
    for case in ("talk-0", "lights-3", "talk-20"):
        page.fill("[name=q]", case)
        page.fill("[name=q]", text(page, ".case >> nth=0"))
        assert case in shown(page)


def test_on_a_phone_the_names_of_rows_stay_while_their_figures_scroll(drifted, show):
    page = show(drifted, browsing=PHONE)
    table = page.locator("#slices .scroll").first
    name = table.locator("tbody th").first
    left = name.bounding_box()["x"]
    assert table.evaluate("table => (table.scrollLeft = 999, table.scrollLeft)") > 20
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_joiners_that_spell_a_word_are_kept_and_those_that_hide_are_shown(lab, night, show):
    spelt = ["می\u200cخواهم", "👩\u200d💻", "क्\u200dष", "10\u202f000"]
    lab.rows = [lab.row(words, words, words) for words in (*spelt, "ad\u200dmin")]
    page = show(night())
    assert page.locator(".case button").all_text_contents() == [*spelt, r"ad\u200dmin"]
    follow(page, page.locator("#slices a", has_text=spelt[0]))
    page.fill("[name=q]", "میخواهم")
    assert shown(page) == spelt[:1]


def test_the_keyboard_alone_filters_opens_and_turns_pages(drifted, show):
    page = show(drifted)

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus-visible").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[href='#cases']")
    page.keyboard.press("Enter")
    tab_to("[name=q]")
    page.keyboard.type("nice\n")
    tab_to("#next")
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    assert page.evaluate("location.hash") == "#q=nice&page=2&open=talk-25"
    assert "Id talk-25" in text(page, ".details")


def test_hostile_text_stays_text(lab, night, show):
    lab.rows += [lab.row(words, words, words) for words in HOSTILE]
    lab.rows.append(lab.row("reversed", "pay \u202eecila\x1b[2J " + "w" * 300))
    page = show(night({words: words for words in HOSTILE}, job=HOSTILE[2]), browsing=PHONE)
    assert HOSTILE[2] in text(page, "#summary")
    for words in HOSTILE:
        follow(page, page.locator("#slices").get_by_role("link", name=words, exact=True))
        page.click(".case button")
        assert text(page, ".case button") == words
        assert text(page, ".details dd:last-child") == words
    page.click("#clear")
    page.fill("[name=q]", "reversed")
    assert text(page, ".case button").startswith(r"pay \u202eecila\x1b[2J")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.title() != "ran"


def test_the_browser_would_refuse_markup_that_did_get_in(make_gate, show, tmp_path):
    page = show(make_gate())
    path = tmp_path / "report.html"
    path.write_text(path.read_text("utf-8").replace("<main>", "<main>" + HOSTILE[0]), "utf-8")
    page.reload()
    assert page.title() != "ran"
    assert "Content Security Policy" in show.trouble.pop()


def test_it_follows_the_colour_scheme(make_gate, show):
    page = show(make_gate())
    brightness = (
        "['color', 'backgroundColor'].map(p => +getComputedStyle(document.body)[p].match(/\\d+/))"
    )
    ink, paper = page.evaluate(brightness)
    assert ink < 64 < 192 < paper
    page.emulate_media(color_scheme="dark")
    ink, paper = page.evaluate(brightness)
    assert paper < 64 < 192 < ink


def test_an_old_page_says_so(night, show):
    page = show(night(pin=True))
    assert not page.is_visible("#stale")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=9, hours=1))
    page.reload()
    assert "9 days old" in text(page, "#stale")


def test_each_section_of_an_empty_store_says_what_fills_it(lab, show):
    page = show(lab.gate())
    assert text(page, "h1") == "Nothing is measured yet"
    commands = page.locator("section").evaluate_all(
        "all => all.map(section => section.querySelector('code').textContent)"
    )
    assert set(commands) == {
        "intent-gate replay",
        "intent-gate bench",
        "gate.shadow(planner)",
        "intent-gate approvals approve",
    }


def test_a_matrix_pairs_a_model_with_its_gate_and_gives_the_front(make_gate, show, matrix):
    page = show(make_gate(), matrix=matrix.parent)
    assert "+95.0 points, p < 0.001" in text(page, "#gate")
    assert "big" not in text(page, "#gate")
    # The quickest never stays silent, and the slowest is less accurate too.
    assert page.locator("#speed .front text").all_text_contents() == ["2"]
    assert "2. small, Q4_0, greedy Pareto front recommended" in text(page, "#speed")


def test_costs_are_at_the_prices_in_the_config(night, show, matrix):
    gate = night(prices={"cpu_hour": 1000, "currency": "EUR"})
    page = show(gate, matrix=matrix)
    run = History.of(gate).get()
    hours = sum(result.usage.cpu_ms for result in run.results) / 3_600_000
    said = re.search(r"1,000 cost ([\d.,]+) EUR", text(page, "#summary"))[1].replace(",", "")
    assert float(said) == pytest.approx(1000 * 1000 * hours / run.cases, rel=0.05)
    assert text(page, "#speed").count(" EUR") == 3
    assert "prices.cpu_hour is not set" in text(show(night(), matrix=matrix), "#speed")


def test_shadow_traffic_is_counted(lab, show, write):
    strict = write("strict.yaml", "version: 1\ndefaults: {cognitive.intent: deny}\n")
    with lab.gate(shadow={"candidate": strict}) as gate:
        planner = gate.shadow(lambda _: calls(("lights.set", {"change": "on", "room": "room1"})))
        for said in ("lights on in room1", *(f"nice day number {n}" for n in range(3))):
            planner(said)
    shadow = text(show(lab.gate()), "#shadow")
    assert "Agrees with the planner 25.0% of 4 compared" in shadow
    assert "Only the planner acted 3" in shadow
    assert "Tightened confirm → deny the default 4" in shadow


def test_shadow_mode_is_not_said_to_have_made_no_plans(lab, show):
    with lab.gate(mode="shadow") as gate:
        for said in ("is it cold in town1", "lights on in room1"):
            gate.plan(said)
    shadow = text(show(lab.gate()), "#shadow")
    assert "no plans" not in shadow
    assert "Would run unasked 1 of the gate’s decisions" in shadow
    assert "planner" not in shadow.lower()


@pytest.mark.model
def test_a_screened_run_gets_a_curve_and_is_paired_with_an_unscreened_one(lab, make_gate, show):
    gate = make_gate(screen="light", store=lab.keys["store"])
    cases = Dataset.default(gate.config, gate.catalog).cases[::25]
    eager = Planner("eager", lambda _: calls(("weather.get", {})), "1")
    run_replay(make_gate(store=lab.keys["store"]), Dataset("some", cases), planner=eager)
    report = run_replay(gate, Dataset("some", cases), planner=eager).report
    page = show(gate)
    chart = page.get_by_role("img", name="Accuracy against confidence")
    assert chart.locator("circle").count() == len(report.calibration) > 0
    assert f"The Brier score is {report.brier:.3f}" in text(page, "#calibration")
    assert "Alone, screen off (run 1) 0%" in text(page, "#gate")
    assert f"The gate: +{100 * report.no_action_accuracy.value:.1f} points" in text(page, "#gate")
