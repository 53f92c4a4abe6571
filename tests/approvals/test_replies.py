import pytest

from intent_gate import Gate
from intent_gate.errors import StaleTicket
from intent_gate.testing import calls

PLANS = {
    "lights": ("turn off the kitchen lights", ("lights.set", {"change": "off", "room": "kitchen"})),
    "any lights": ("lights off", ("lights.set", {"change": "off"})),
    "alarm": ("wake me at 6 tomorrow", ("alarm.set", {"time": "6", "date": "tomorrow"})),
    "pay": ("send Bob 50 dollars", ("payment.send", {"to": "Bob", "amount": 50})),
    "todo": ("put milk on my shopping list", ("todo.add", {"item": "milk", "list": "shopping"})),
    "email": ("email Bob about lunch", ("email.send", {"to": "Bob", "subject": "lunch"})),
    "weather": ("weather in Oslo", ("weather.get", {"location": "Oslo"})),
    "taxi": ("taxi to pier 9 at 6", ("taxi.book", {"destination": "pier 9", "time": "6"})),
    "delete": ("delete notes.txt", ("file.delete", {"path": "notes.txt"})),
    "two rooms": (
        "kitchen off and porch on",
        ("lights.set", {"change": "off", "room": "kitchen"}),
        ("lights.set", {"change": "on", "room": "porch"}),
    ),
    "no time": ("set an alarm for tomorrow", ("alarm.set", {"date": "tomorrow"})),
    "no list": ("add milk", ("todo.add", {"item": "milk"})),
    "how much": ("pay Bob", ("payment.send", {"to": "Bob"})),
    "to whom": ("send 50", ("payment.send", {"amount": 50})),
    "both": ("send money", ("payment.send", {})),
    "what item": ("add to my list", ("todo.add", {})),
    "which way": ("the kitchen lights", ("lights.set", {"room": "kitchen"})),
    "which file": ("delete a file", ("file.delete", {})),
}


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    store = f"sqlite:///{tmp_path_factory.mktemp('spoken') / 'gate.db'}"
    with Gate.from_config(model=None, screen="off", store=store) as gate:
        yield gate


def ask(gate, plan):
    text, *steps = PLANS[plan]
    return gate.check(calls(*steps), text)


@pytest.mark.parametrize(
    "reply",
    [
        *("yes", "Yes.", "y", "OK!", "yes please", "sure, go ahead", "yep, that’s right", "do it"),
        *("oh yes", "um, yes", "ok then", "just do it", "yes I'm sure", "yes thank you very much"),
        *("perfect", "make it so", "make it happen", "yes, how long does that usually take?"),
    ],
)
def test_an_unmistakable_yes_approves(gate, reply):
    decision = ask(gate, "lights")
    assert gate.reply(decision.id, reply, by="tablet").kind == "approved"
    ticket = gate.ticket(decision.id)
    assert (ticket.state, ticket.by) == ("approved", "tablet")


@pytest.mark.parametrize(
    "reply",
    [
        *("yes, but not now", "no, don't go ahead", "yes?", "yes...", "yes 👎"),
        *(
            "yeah right",
            "yeah no",
            "sure, sounds lovely, no",
            "not sure",
            "ok wait",
            "maybe",
            "please",
            "thanks",
            "",
            "yes no",
        ),
        *("yes if it is dark", "yes tomorrow", "he said yes", '"yes"', "don't do it"),
        *("ok thanks anyway", "not exactly", "uh uh", "just do it later", "are you sure"),
        *("do it later", "ok cancel", "of course not", "eyes", "yes\0", "yes " * 400, "yes\ud800"),
    ],
    ids=lambda reply: ascii(reply[:20]),
)
def test_anything_less_does_not_approve_or_revise(gate, reply):
    decision = ask(gate, "alarm")
    assert gate.reply(decision.id, reply).kind in ("rejected", "unclear", "unrelated")
    assert gate.ticket(decision.id).state in ("pending", "rejected")


@pytest.mark.parametrize("plan", ["lights", "what item"])
@pytest.mark.parametrize(
    "reply",
    [
        *("no", "No thanks.", "no, don't go ahead", "never mind", "cancel that", "don't add it"),
        "I said no",
    ],
)
def test_a_no_rejects(gate, plan, reply):
    decision = ask(gate, plan)
    assert gate.reply(decision.id, reply).kind == "rejected"
    assert gate.ticket(decision.id).state == "rejected"


def test_a_no_with_its_reason_rejects(gate):
    assert gate.reply(ask(gate, "pay").id, "actually no, she's still coming").kind == "rejected"


@pytest.mark.parametrize(
    ("plan", "reply", "changed"),
    [
        ("lights", "no, make it the hall", {"room": "hall"}),
        ("lights", "No, the living room.", {"room": "living room"}),
        ("lights", "make it the hall lights please", {"room": "hall"}),
        ("lights", "I meant bedroom", {"room": "bedroom"}),
        ("lights", "the hall instead", {"room": "hall"}),
        ("lights", "the hall, not the kitchen", {"room": "hall"}),
        ("lights", "yes, but make it the hall", {"room": "hall"}),
        ("lights", "change the room to hall", {"room": "hall"}),
        ("lights", "make it hall", {"room": "hall"}),
        ("lights", "make it conservatory", {"room": "conservatory"}),
        ("lights", "no, bedroom", {"room": "bedroom"}),
        ("lights", "no, turn them on", {"change": "on"}),
        ("no time", "make it seven", {"time": "seven"}),
        ("no list", "make it eggs", {"item": "eggs"}),
        ("alarm", "um, could you make it seven?", {"time": "seven"}),
        ("alarm", "how about 7.30", {"time": "7.30"}),
        ("alarm", "ok make it Friday at seven", {"date": "Friday", "time": "seven"}),
        ("taxi", "make it at seven", {"time": "seven"}),
        ("weather", "no, for tomorrow", {"date": "tomorrow"}),
        ("pay", "make it alice", {"to": "alice"}),
        ("how much", "um, fifty", {"amount": 50}),
        ("to whom", "it's for Alice", {"to": "Alice"}),
        ("to whom", "it's called Acme Windows", {"to": "Acme Windows"}),
        ("what item", "well water", {"item": "well water"}),
        ("which way", "turn them off", {"change": "off"}),
        ("lights", "no, on", {"change": "on"}),
        ("lights", "make it dim", {"change": "dim"}),
        ("any lights", "no, make it the hall", {"room": "hall"}),
        ("alarm", "make it seven", {"time": "seven"}),
        ("alarm", "no, 7:30 pm", {"time": "7:30 pm"}),
        ("alarm", "actually make it Friday", {"date": "Friday"}),
        ("pay", "make it seven", {"amount": 7}),
        ("pay", "make it twenty five dollars", {"amount": 25}),
        ("pay", "no, 1,250.50", {"amount": 1250.5}),
        ("pay", "no, make it Alice", {"to": "Alice"}),
        ("pay", "not 50 but 15", {"amount": 15}),
        ("todo", "change the list to work", {"list": "work"}),
        ("todo", "eggs instead of milk", {"item": "eggs"}),
        ("todo", "item: milk and eggs", {"item": "milk and eggs"}),
        ("email", "make it ann@example.org", {"to": "ann@example.org"}),
        ("weather", "no, Bergen", {"location": "Bergen"}),
        ("weather", "make it tomorrow", {"date": "tomorrow"}),
        ("delete", "no, make it draft.txt", {"path": "draft.txt"}),
        ("how much", "fifty", {"amount": 50}),
        ("how much", "it's 20 euros", {"amount": 20}),
        ("pay", "make it $20", {"amount": 20}),
        ("to whom", "to Alice", {"to": "Alice"}),
        ("both", "fifty to Alice", {"to": "Alice", "amount": 50}),
        ("both", "twenty", {"amount": 20}),
        ("what item", "bread and butter", {"item": "bread and butter"}),
        ("what item", "oranges", {"item": "oranges"}),
        ("what item", "orange", {"item": "orange"}),
        ("which way", "off", {"change": "off"}),
        ("lights", "make it blue", {"color": "blue"}),
        ("any lights", "make it conservatory", {"room": "conservatory"}),
        ("alarm", "seven", {"time": "seven"}),
        ("weather", "yesterday", {"date": "yesterday"}),
        ("taxi", "make it seven", {"time": "seven"}),
        ("pay", "make it seven cents", {"amount": 0.07}),
        ("pay", "make it seven thirty", {"amount": 7.3}),
        ("todo", "make it the eggs", {"item": "eggs"}),
        ("which file", "old/notes.txt", {"path": "old/notes.txt"}),
    ],
)
def test_a_value_finds_its_parameter(gate, plan, reply, changed):
    decision = ask(gate, plan)
    answer = gate.reply(decision.id, reply)
    assert answer.kind == "revised"
    (step,) = answer.decision.steps
    assert step.parameters == {**decision.steps[0].parameters, **changed}
    assert step.ungrounded == ()
    assert gate.ticket(answer.decision.id).state in ("pending", "incomplete")
    with pytest.raises(StaleTicket):
        gate.reply(decision.id, "yes")


@pytest.mark.parametrize(
    ("plan", "reply"),
    [
        *(("lights", f"make it {x}") for x in ("seven", "tomorrow", "snappy")),
        ("lights", "make it the other one"),
        ("lights", "make it the hall at seven"),
        ("lights", "make it the weekend"),
        ("lights", "no, not the hall"),
        ("lights", "no, play some jazz"),
        ("lights", "no, the room is cold"),
        ("lights", "no, the dog barked"),
        ("pay", "make it urgent"),
        ("what item", "one moment"),
        ("alarm", "make it ten minutes later"),
        *(("pay", f"make it {x}") for x in ("ten more", "10%", "7 euros")),
        *(("pay", f"make it {x}") for x in ("minus five", "Friday", "5 or 6")),
        ("pay", "make it at seven"),
        ("pay", "make it €20"),
        ("two rooms", "make it the hall"),
        ("two rooms", "change the room to hall"),
        ("how much", "yes"),
        ("how much", "a lot"),
        ("to whom", "him"),
        ("what item", "hmm"),
        ("what item", "I don't know"),
    ],
)
def test_what_cannot_be_placed_is_asked_again(gate, plan, reply):
    decision = ask(gate, plan)
    answer = gate.reply(decision.id, reply)
    assert (answer.kind, answer.decision) == ("unclear", decision)
    assert answer.message.endswith(decision.message)
    assert decision in gate.pending()


@pytest.mark.parametrize("plan", ["lights", "to whom", "what item"])
@pytest.mark.parametrize(
    "reply", ["what's the weather in Oslo", "play some jazz", "I had a long day", "is it raining?"]
)
def test_another_subject_leaves_the_ticket_alone(gate, plan, reply):
    decision = ask(gate, plan)
    assert gate.reply(decision.id, reply).kind == "unrelated"
    assert gate.ticket(decision.id).state in ("pending", "incomplete")


def test_an_instruction_is_not_taken_for_the_value(gate):
    decision = ask(gate, "todo")
    answer = gate.reply(decision.id, "change the item to eggs and change the list to work")
    assert answer.decision.steps[0].parameters["item"] in ("milk", "eggs")


def test_a_doubtful_new_value_is_asked_about_and_the_old_one_is_gone(gate):
    (step,) = gate.reply(ask(gate, "pay").id, "make it half").decision.steps
    assert (step.verdict, step.parameters, step.missing) == ("clarify", {"to": "Bob"}, ("amount",))


def test_a_second_room_in_a_correction_is_not_dropped(gate):
    decision = gate.reply(ask(gate, "lights").id, "make it the hall and the porch").decision
    assert decision.verdict == "clarify"
    assert {decision.steps[0].parameters["room"], *decision.unheeded} == {"hall", "porch"}


def test_naming_the_old_value_picks_the_step(gate):
    answer = gate.reply(ask(gate, "two rooms").id, "not the porch but the hall")
    assert [step.parameters["room"] for step in answer.decision.steps] == ["kitchen", "hall"]


@pytest.mark.parametrize(("reply", "value"), [("yes", True), ("no", False), ("cancel", None)])
def test_yes_or_no_fills_a_missing_flag_and_approves_nothing(make_gate, sqlite_url, reply, value):
    def order(gift_wrap: bool):
        """Place the order."""

    gate = make_gate(catalog=[order], store=sqlite_url)
    answer = gate.reply(gate.check(calls(("order", {})), "order it").id, reply)
    assert answer.decision.steps[0].parameters.get("gift_wrap") is value
    assert gate.ticket(answer.decision.id).state == ("rejected" if value is None else "pending")
