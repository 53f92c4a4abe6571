"""Rate limits and budgets, as sliding windows that are counted in the transaction of the claim."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from sqlalchemy import Connection, delete, insert, select

from intent_gate.errors import RateLimited
from intent_gate.records import Quota, Ruling, Spending
from intent_gate.store.tables.tickets import uses
from intent_gate.text import digest


def charge(connection: Connection, ticket_id: str, rulings: Sequence[Ruling], now: float) -> None:
    """Count every step against its limits, or none of them: a plan never stops half way."""
    counted = [(step, quota) for step, ruling in enumerate(rulings) for quota in ruling.quotas]
    for quota, steps in Counter(quota for _, quota in counted).items():
        _require_room(connection, quota, steps, now)
    summed = [(step, each) for step, ruling in enumerate(rulings) for each in ruling.spendings]
    by_budget = defaultdict(list)
    for _, spending in summed:
        by_budget[_counter(spending)].append(spending)
    for spendings in by_budget.values():
        _require_funds(connection, spendings, now)
    charged: list[tuple[int, Quota | Spending]] = [*counted, *summed]
    rows = [
        {
            "step": step,
            "counter": _counter(use),
            "amount": str(use.amount) if isinstance(use, Spending) else None,
            "used": now,
            "spent": now + use.seconds,
        }
        for step, use in charged
    ]
    if rows:
        connection.execute(insert(uses).values(ticket=ticket_id), rows)


def refund(connection: Connection, ticket_id: str, steps: Sequence[int]) -> None:
    connection.execute(delete(uses).where(uses.c.ticket == ticket_id, uses.c.step.in_(steps)))


def prune(connection: Connection, now: float, most: int) -> int:
    spent = uses.c.spent < now
    some = select(uses.c.ticket).where(spent).limit(most)
    return connection.execute(delete(uses).where(spent, uses.c.ticket.in_(some))).rowcount


def _require_room(connection: Connection, quota: Quota, steps: int, now: float) -> None:
    limit = f"the rule `{quota.rule}` allows {quota.count} in {quota.seconds:g} seconds"
    if steps > quota.count:
        raise RateLimited(f"{limit}, and this plan alone has {steps}", quota.rule, None)
    in_the_way = connection.scalar(
        select(uses.c.used)
        .where(uses.c.counter == _counter(quota), uses.c.used > now - quota.seconds)
        .order_by(uses.c.used.desc())
        .offset(quota.count - steps)
        .limit(1)
    )
    if in_the_way is not None:
        wait = in_the_way + quota.seconds - now
        raise RateLimited(f"{limit}: try again in {ceil(wait)} seconds", quota.rule, wait)


def _require_funds(connection: Connection, spendings: Sequence[Spending], now: float) -> None:
    """Sums are exact: 0.1 and 0.2 fit in 0.3. The error gives no amount, which may be private."""
    budget = spendings[0]
    limit = (
        f"the rule `{budget.rule}` allows `{budget.parameter}` to add up to {budget.most} "
        f"in {budget.seconds:g} seconds"
    )
    left = Fraction(str(budget.most)) - sum(Fraction(str(each.amount)) for each in spendings)
    if left < 0:
        raise RateLimited(f"{limit}, and this plan alone is over that", budget.rule, None)
    newest_first = (
        select(uses.c.amount, uses.c.used)
        .where(uses.c.counter == _counter(budget), uses.c.used > now - budget.seconds)
        .order_by(uses.c.used.desc())
    )
    for amount, used in connection.execute(newest_first).all():
        if (left := left - Fraction(amount)) < 0:
            wait = used + budget.seconds - now
            raise RateLimited(f"{limit}: try again in {ceil(wait)} seconds", budget.rule, wait)


def _counter(use: Quota | Spending) -> str:
    summed = [use.parameter] if isinstance(use, Spending) else []
    return digest(use.rule, use.bucket, *summed)
