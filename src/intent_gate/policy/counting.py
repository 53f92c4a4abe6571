"""What a step counts against a rule's rate limit or budget. The store does the counting."""

from intent_gate.policy.conditions import is_missing
from intent_gate.policy.language import Budget, Limit
from intent_gate.policy.values import find, kind_of
from intent_gate.records import Plan, Quota, Spending, ValidCall


class Uncountable(Exception):
    """The step cannot be held to a limit, and so is denied with this message."""


def quota(rule: str, limit: Limit, plan: Plan) -> Quota:
    return Quota(rule, _bucket(limit.per, plan), limit.count, limit.every)


def spending(rule: str, budget: Budget, plan: Plan, call: ValidCall) -> Spending | None:
    """None while the amount has yet to be said."""
    bucket = _bucket(budget.per, plan)
    if is_missing(budget.sum, call):
        return None
    amount, name = find(call.arguments, budget.sum), budget.sum.replace("_", " ")
    if kind_of(amount) != "number" or amount < 0:  # a negative one would refill the budget
        raise Uncountable(f"This has a budget, so the {name} must be a number from 0 up.")
    if amount > budget.max:
        raise Uncountable(f"The {name} is over the whole budget of {budget.max}.")
    return Spending(rule, bucket, budget.sum, amount, budget.max, budget.every)


def _bucket(per: str | None, plan: Plan) -> str:
    if per is None:
        return ""
    value = find(plan.context, per)
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        raise Uncountable(f"This is limited for each {per}, and I was not told which.")
    return str(value)
