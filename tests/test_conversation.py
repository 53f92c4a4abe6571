"""`converse`, on plain functions, the real reader and a real store."""

import asyncio
from datetime import date, datetime
from typing import Literal

import pytest

from intent_gate import UsageError
from tests import garden
from tests.garden import NOW, steps

pytestmark = pytest.mark.model


@pytest.fixture
def open_gate(make_gate, tmp_path):
    keys = {"catalog": garden.ACTIONS, "screen": "light", "store": f"sqlite:///{tmp_path}/gate.db"}
    return lambda **others: make_gate(**keys | others)


@pytest.fixture
def gate(open_gate):
    return open_gate()


def talk(gate, *texts, session="shed"):
    """The last exchange."""
    return [gate.converse(text, session=session, now=NOW) for text in texts][-1]


def result(exchange):
    return exchange.outcome and exchange.outcome.steps[0].result


def test_a_request_is_completed_corrected_approved_and_run(gate):
    asked = talk(gate, "I need to pay Ines")
    assert (asked.decision.verdict, asked.expects_reply) == ("clarify", True)
    assert talk(gate, "eighty").decision.steps[0].parameters["amount"] == 80
    corrected = talk(gate, "no, make it eighteen")
    assert (corrected.outcome, corrected.expects_reply) == (None, True)
    assert "18" in corrected.message
    assert not set(corrected.message) & set('"{}_')
    done = talk(gate, "that's perfect, thank you")
    assert (result(done), done.expects_reply) == (("Ines Duarte", 18), False)


def test_mere_talk_has_no_message_and_an_unsupported_request_has_one(gate):
    assert talk(gate, "my grandmother never liked the winter").message is None
    assert (
        talk(gate, "translate good morning into Polish").message
        == "That is not something I can do."
    )


@pytest.mark.parametrize("between", ["I had a long day", "translate good morning into Polish"])
def test_a_yes_does_not_reach_back_past_another_subject(gate, between):
    assert talk(gate, "pay Ines 20 euros", between, "yes").outcome is None
    assert gate.pending() == []


def test_a_new_request_takes_the_place_of_the_open_question(gate):
    assert result(talk(gate, "pay Ines 20 euros", "water the roses", "yes")) == ("roses", None)


@pytest.mark.parametrize("reply", ["yes, if she has finished", "I guess", "yes but not yet"])
def test_a_hedge_runs_nothing(gate, reply):
    assert talk(gate, "pay Ines 20 euros", reply).outcome is None


@pytest.mark.parametrize("word", ["exit", "help", "start over", "go back"])
def test_words_to_the_gate_itself_never_become_a_value(gate, word):
    assert talk(gate, "open a gate").decision.steps[0].missing == ("gate",)
    assert steps(talk(gate, word).decision) == [("open_gate", {})]


def test_sessions_stay_apart_and_survive_a_restart(open_gate, store_url):
    first = open_gate(store=store_url)
    talk(first, "pay Ines 20 euros")
    talk(first, "water the roses", session="porch")
    first.close()
    second = open_gate(store=store_url)
    assert talk(second, "yes", session="attic").outcome is None
    assert result(talk(second, "yes")) == ("Ines Duarte", 20)
    assert steps(talk(open_gate(store=store_url), "and Omar too").decision) == [
        ("pay_gardener", {"name": "Omar Haddad", "amount": 20})
    ]


def test_a_follow_up_marks_what_it_carried_over(gate):
    (step,) = talk(
        gate, "water the roses for ten minutes", "yes", "and the herbs too"
    ).decision.steps
    assert step.parameters == {"bed": "herbs", "duration": "PT10M"}
    assert (step.carried, step.ungrounded) == (("duration",), ())


@pytest.mark.parametrize("why", ["too late", "refused", "another session"])
def test_with_nothing_to_refer_to_the_gate_does_not_guess(open_gate, why):
    gate = open_gate(conversation={"follow_up": 1e-6 if why == "too late" else 120})
    talk(gate, "pay Ines 20 euros", "no" if why == "refused" else "yes")
    exchange = talk(gate, "and Omar too", session="porch" if why == "another session" else "shed")
    assert exchange.decision.verdict in ("no_action", "clarify")
    assert "20" not in exchange.message


def test_a_value_that_privacy_has_erased_is_asked_for_again(open_gate):
    gate = open_gate(journal={"text": "drop"})
    (step,) = talk(gate, "pay Ines 20 euros", "yes", "and Omar too").decision.steps
    assert (step.parameters, step.missing) == ({"name": "Omar Haddad"}, ("amount",))


def test_without_handlers_the_caller_runs_the_plan(make_gate, tmp_path):
    gate = make_gate(screen="light", store=f"sqlite:///{tmp_path}/gate.db")
    exchange = talk(gate, "turn off the kitchen lights", "yes")
    assert (exchange.ready, exchange.outcome) == (True, None)
    assert gate.ticket(exchange.decision.id).state == "approved"


def test_the_async_twin_awaits_async_handlers(gate):
    async def water(bed, duration=None):
        return f"{bed} watered"

    async def both():
        await gate.aconverse("water the roses", session="shed")
        return await gate.aconverse("yes", session="shed", handlers={"water_bed": water})

    assert result(asyncio.run(both())) == "roses watered"


@pytest.mark.parametrize("keys", [{"session": ""}, {"session": None}, {"session": "a", "now": 5}])
def test_bad_arguments_are_refused(gate, keys):
    with pytest.raises(UsageError):
        gate.converse("water the roses", **keys)


@pytest.mark.parametrize(
    ("reply", "seconds"), [("always", 86400), ("yes, for the next hour", 3600)]
)
def test_a_reply_grants_a_standing_approval_where_the_policy_permits(
    open_gate, write, reply, seconds
):
    rule = "{id: watering, when: {action: water_bed}, standing: 1d}"
    policy = f"version: 1\ndefaults: {{cognitive.intent: confirm}}\nrules: [{rule}]"
    gate = open_gate(policy=write("policy.yaml", policy))

    def say(text):
        return gate.converse(text, session="shed", by="ana")

    say("water the roses")
    assert result(say(reply)) == result(say("water the roses")) == ("roses", None)
    (granted,) = gate.standing_approvals()
    assert (granted.expires_at - granted.granted_at).total_seconds() == seconds
    assert say("water the roses at midnight").outcome is None

    say("pay Ines 20 euros")
    refused = say(reply)
    assert (refused.outcome, refused.expects_reply, "each time" in refused.message) == (
        None,
        True,
        True,
    )
    assert result(say("yes")) == ("Ines Duarte", 20)


def test_a_request_that_another_must_approve_outlasts_talk(say_as_ben):
    gate, say = say_as_ben
    asked, refused, _ = map(say, ("pay Ines 18 euros", "yes", "I had a long day"))
    assert refused.message.endswith("It waits for someone who may.")
    assert gate.approve(asked.decision.id, by="ana").state == "approved"


def test_what_cannot_be_done_is_said_before_a_missing_value_is_asked_for(gate):
    exchange = talk(gate, "pay Ines every month")
    assert exchange.message == "I can't do the part: every month. How much?"


def test_all_of_them_is_no_value(open_gate):
    def renew_loan(title: str):
        """Renew a borrowed book."""

    gate = open_gate(catalog=[renew_loan])
    assert steps(talk(gate, "renew a book", "all of them").decision) == [("renew_loan", {})]
    assert steps(gate.plan("renew Emma")) == [("renew_loan", {"title": "Emma"})]


@pytest.mark.parametrize("between", ["I had a long day", "translate good morning into Polish"])
def test_a_question_for_a_value_is_put_once_more(gate, between):
    again = talk(gate, "I need to pay Ines", between)
    assert (again.message.endswith(". How much?"), again.expects_reply) == (True, True)
    assert result(talk(gate, "eighty", "yes")) == ("Ines Duarte", 80)

    assert not talk(gate, "I need to pay Omar", between, between).expects_reply
    assert gate.pending() == []


def test_an_alias_answers_from_within_a_remark(open_gate):
    aliases = {"aliases": {"bed": {"herbs": ["gone brown"]}}}
    gate = open_gate(catalog=garden.catalog(water_bed=aliases))
    exchange = talk(gate, "water a bed", "my wife thinks they have gone brown")
    assert steps(exchange.decision) == [("water_bed", {"bed": "herbs"})]


@pytest.mark.parametrize(
    ("text", "warns"), [("actually make it 30", True), ("and Omar too", False)]
)
def test_a_correction_that_comes_too_late_says_so(gate, text, warns):
    exchange = talk(gate, "pay Ines 20 euros", "yes", text)
    assert exchange.decision.verdict == "confirm"
    assert exchange.message.startswith("The first is done already") == warns


@pytest.mark.parametrize("text", ["help", "What can you do?"])
def test_the_gate_says_what_it_can_do(gate, text):
    assert talk(gate, text).message.startswith("I can water a flower bed, order seed packets, ")


def test_after_an_approval_elsewhere_the_askers_yes_runs_it_once(say_as_ben):
    gate, say = say_as_ben
    id = say("pay Ines 18 euros").decision.id
    assert say("thanks").message is None
    assert gate.caveats(id) == ["The rule two limits who may approve it."]
    assert (bool(gate.objection(id, "ben")), gate.objection(id, "ana")) == (True, None)
    gate.approve(id, by="ana")
    assert say("I had a long day").outcome is None
    assert say("go ahead", by="cy").outcome is None
    assert result(say("go ahead")) == ("Ines Duarte", 18)
    assert say("go ahead").outcome is None


def test_an_approver_is_warned_of_an_action_that_has_changed(open_gate):
    id = talk(open_gate(), "pay Ines 18 euros").decision.id
    (caveat,) = open_gate(catalog=garden.catalog(pay_gardener={"risk": "write"})).caveats(id)
    assert caveat.startswith("pay_gardener has changed")


@pytest.fixture
def say_as_ben(open_gate, write):
    """With a gate at which somebody else must approve a payment."""
    rule = "{id: two, when: {action: pay_gardener}, approvers: {not_asker: true}}"
    policy = f"{{version: 1, defaults: {{cognitive.intent: confirm}}, rules: [{rule}]}}"
    gate = open_gate(policy=write("policy.yaml", policy))
    return gate, lambda text, by="ben": gate.converse(text, session="shed", by=by)


def test_a_request_that_another_must_approve_outlasts_other_requests(say_as_ben):
    gate, say = say_as_ben
    id = say("pay Ines 18 euros").decision.id
    say("water the roses")
    assert result(say("yes")) == ("roses", None)
    assert say("is it approved yet?").message.startswith("Still waiting for approval: pay")
    assert say("yes", by="ana").outcome is None  # it is no longer the open question

    gate.approve(id, by="ana")
    assert say("has it been approved?").message.startswith("It is approved. Pay")
    assert result(say("go ahead")) == ("Ines Duarte", 18)


def test_asking_again_leaves_one_request_to_approve(say_as_ben):
    gate, say = say_as_ben
    for text in ("pay Ines 18 euros", "water the roses", "no", "pay Ines 18 euros"):
        last = say(text)
    assert gate.pending() == [last.decision]


def test_the_gate_says_what_it_can_do_and_asks_again(gate):
    message = talk(gate, "I need to pay Ines", "what can you do?").message
    assert (message.startswith("I can water"), message.endswith("How much?")) == (True, True)


@pytest.mark.parametrize("reply", ["not 20, 30", "no, not 20 but 30", "not twenty, thirty."])
def test_a_correction_may_begin_with_what_was_wrong(gate, reply):
    assert result(talk(gate, "pay Ines 20 euros", reply, "yes")) == ("Ines Duarte", 30)


def test_a_short_command_is_no_answer(gate):
    exchange = talk(gate, "open a gate", "water roses")
    assert steps(exchange.decision) == [("water_bed", {"bed": "roses"})]


def test_an_alias_outweighs_the_readers_own_guess(open_gate):
    aliases = {"aliases": {"bed": {"herbs": ["flower border"]}}}
    gate = open_gate(catalog=garden.catalog(water_bed=aliases))
    assert steps(gate.plan("water the flower border")) == [("water_bed", {"bed": "herbs"})]


@pytest.fixture
def desk(open_gate):
    def check_in(member: str):
        """Check a member in at the front desk."""

    def refund(member: str, amount: float):
        """Refund money to a member."""

    def book_class(member: str, lesson: Literal["lead", "yoga"], start: datetime):
        """Book a member into a class."""

    return open_gate(catalog=[check_in, refund, book_class])


@pytest.mark.parametrize("text", ["check in Lucy Chen", "sign in Lucy Chen", "Lucy Chen is here"])
def test_a_name_in_a_sentence_of_its_own_corrects_nothing(desk, text):
    talk(desk, "refund 120 to Omar Haddad", text)
    assert "refund" not in [step.action for each in desk.pending() for step in each.steps]


@pytest.mark.parametrize(
    "text", ["Lucy Chen", "it's for Lucy Chen", "send it to Lucy Chen", "Lucy Chen is the one"]
)
def test_a_name_by_itself_is_a_correction(desk, text):
    exchange = talk(desk, "refund 120 to Omar Haddad", text)
    assert steps(exchange.decision) == [("refund", {"member": "Lucy Chen", "amount": 120})]


def test_a_request_for_somebody_else_inherits_nothing_from_an_unfinished_one(desk):
    exchange = talk(desk, "book Sam into lead tomorrow at 7", "put Hannah down for yoga")
    assert exchange.message == "Starting when?"


@pytest.mark.parametrize(("reply", "start"), [("make it 7", "T19:00"), ("make it eleven", None)])
def test_a_nearby_hour_is_on_the_same_side_of_noon(desk, reply, start):
    (step,) = talk(desk, "book Sam into yoga tomorrow at 6pm", reply).decision.steps
    assert (step.parameters.get("start", "")[10:16] or None) == start


def test_the_reverse_of_an_action_is_unsupported(desk):
    assert desk.plan("check out Priya Nair").reason == "unsupported"


@pytest.mark.parametrize("text", ["undo Leo's check in", "reverse Kai's refund"])
def test_taking_an_action_back_is_not_doing_it(desk, text):
    assert desk.plan(text).reason == "unsupported"


def test_an_action_that_takes_back_is_still_served(open_gate):
    def pay(payee: str):
        """Pay a supplier."""

    def cancel_payment(payee: str):
        """Cancel the last payment to a supplier."""

    decision = open_gate(catalog=[pay, cancel_payment]).plan("undo the pay to Acme")
    assert steps(decision) == [("cancel_payment", {"payee": "Acme"})]


@pytest.mark.parametrize(
    ("text", "unheeded"),
    [
        ("can you check in with Maria about the rota", ("check in with Maria",)),
        ("check in on Maria", ("check in on Maria",)),
        ("check in Maria", ()),
    ],
)
def test_checking_in_with_somebody_does_not_silently_check_them_in(desk, text, unheeded):
    assert desk.plan(text).unheeded == unheeded


def test_a_choice_and_a_lone_start_are_said_plainly(desk):
    asked = talk(desk, "book Sam into the lead class tomorrow at 6pm")
    assert asked.message == "Book Sam into a lead class starting tomorrow at 6 pm?"


@pytest.mark.parametrize(
    ("answer", "news"),
    [(["yes"], "That is done: "), (["no"], "That was turned down: "), ([], "It waits for your")],
)
@pytest.mark.parametrize("text", ["what about Kai's refund?", "did the refund go through?"])
def test_asking_after_a_plan_does_not_make_it_again(desk, answer, text, news):
    plan = talk(desk, "refund Kai 20").decision
    exchange = talk(desk, *answer, text)
    assert exchange.message.startswith(news)
    assert (exchange.outcome, exchange.decision.id) == (None, plan.id)


def test_a_follow_up_that_changes_nothing_does_not_repeat_a_payment(desk):
    exchange = talk(desk, "refund Kai 20", "yes", "and Kai")
    assert exchange.decision is None or exchange.decision.verdict != "confirm"


@pytest.mark.parametrize(
    ("text", "is_meant"),
    [("has Ana approved Ines's wages?", True), ("is Omar's payment approved?", False)],
)
def test_a_waiting_plan_is_asked_after_by_name(say_as_ben, text, is_meant):
    _, say = say_as_ben
    say("pay Ines 18 euros")
    assert (say(text).message or "").startswith("Still waiting for approval: pay") == is_meant


@pytest.fixture
def shop(open_gate):
    def check_job(job_number: int):
        """Check the status of a repair job."""

    def order_parts(part: str, quantity: int):
        """Order parts from the supplier."""

    def message_mechanics(message: str):
        """Send a message to the mechanics."""

    return open_gate(catalog=[check_job, order_parts, message_mechanics])


def test_a_number_in_a_name_stays_there(shop):
    wanted = {"part": "Shimano 105 cassettes", "quantity": 3}
    assert steps(shop.plan("order 3 Shimano 105 cassettes")) == [("order_parts", wanted)]


def test_each_of_several_numbered_things_gets_a_step(shop):
    found = steps(shop.plan("check jobs 2211, 7 and 2212"))
    assert found == [("check_job", {"job_number": number}) for number in (2211, 7, 2212)]


def test_a_message_goes_on_past_and_unless_a_command_follows(shop):
    message = "the stand is broken and we need more grease"
    whole = shop.plan(f"let the mechanics know {message}")
    assert (steps(whole), whole.unheeded) == ([("message_mechanics", {"message": message})], ())
    both = shop.plan("let the mechanics know the stand is broken and order 2 chains")
    assert [step.action for step in both.steps] == ["message_mechanics", "order_parts"]


def test_a_question_says_what_it_is_for_when_the_action_is_a_guess(shop):
    assert talk(shop, "morning! coffee machine's broken again").message.startswith("To ")
    assert talk(shop, "order inner tubes", session="till").message == "How many?"


@pytest.fixture
def open_library(open_gate):
    def lend_toy(toy: str, member: str):
        """Lend a toy to a member."""

    def return_toy(toy: str, condition: Literal["good", "dirty", "damaged"] = "good"):
        """Record that a toy has been returned."""

    def check_availability(toy: str):
        """Check whether a toy is available."""

    def reserve_toy(toy: str, member: str, pickup: date):
        """Reserve a toy for a member to pick up on a given day."""

    def waive_fine(member: str, amount: float):
        """Waive a member's late fine."""

    actions = [lend_toy, return_toy, check_availability, reserve_toy, waive_fine]
    return lambda **keys: open_gate(catalog=actions, **keys)


@pytest.mark.parametrize("text", ["fine Noah 2 pounds", "the scooter hasn't been returned yet"])
def test_the_opposite_of_an_action_is_not_that_action(open_library, text):
    assert open_library().plan(text).verdict == "no_action"


def test_a_set_is_part_of_a_things_name(open_library):
    decision = open_library().plan("is the wooden train set in?")
    assert steps(decision) == [("check_availability", {"toy": "wooden train set"})]


@pytest.mark.parametrize("denied", ["damaged", "good"])
def test_a_choice_that_is_denied_is_not_silently_made(open_library, denied):
    decision = open_library().plan(f"return the jigsaw, it isn't {denied}")
    assert decision.steps[0].arguments["condition"] != denied or decision.unheeded


def test_what_follows_a_denied_choice_is_heard(open_library):
    decision = open_library().plan("the jigsaw came back, not damaged, just dirty")
    assert steps(decision) == [("return_toy", {"toy": "jigsaw", "condition": "dirty"})]


def test_a_day_is_no_answer_to_who(open_library):
    exchange = talk(open_library(), "lend the scooter", "next Tuesday")
    assert exchange.message.endswith("Which member?")


def test_it_is_the_thing_of_the_step_before(open_library):
    assert steps(open_library().plan("return the abacus and lend it to Maya")) == [
        ("return_toy", {"toy": "abacus"}),
        ("lend_toy", {"toy": "abacus", "member": "Maya"}),
    ]


def test_a_day_takes_the_place_that_the_description_has_for_it(open_library):
    asked = talk(open_library(), "reserve the tent for Ivy tomorrow")
    assert asked.message.endswith("for Ivy to pick up tomorrow?")


def test_a_name_from_the_config_is_found_where_the_reader_sees_none(open_library):
    gate = open_library(names={"toy": {"Robo 3": ["robot"], "tent": []}})
    assert steps(gate.plan("the robot is back")) == [("return_toy", {"toy": "Robo 3"})]
    assert gate.components.fingerprints() != open_library().components.fingerprints()


def test_names_for_no_parameter_are_refused(open_library):
    with pytest.raises(UsageError, match="no action has a parameter `toys`"):
        open_library(names={"toys": ["tent"]})


def test_a_catalogs_own_look_up_is_not_taken_for_asking_after_a_plan(open_gate):
    def request_leave(day: date):
        """Request a day of leave."""

    def leave_status():
        """Check whether my leave has been approved."""

    gate = open_gate(catalog=[request_leave, leave_status])
    exchange = talk(gate, "request leave for tomorrow", "yes", "has my leave been approved?")
    assert steps(exchange.decision) == [("leave_status", {})]
