"""Rate limits, as sliding windows that are counted in the transaction of the claim."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from sqlalchemy import Connection, delete, insert, select

from intent_gate.errors import RateLimited
from intent_gate.records import Quota, Ruling
from intent_gate.store.tables.tickets import uses
from intent_gate.text import digest


def charge(connection: Connection, ticket_id: str, rulings: Sequence[Ruling], now: float) -> None:
    """Count every step against its limits, or none of them: a plan never stops half way."""
    wanted = [(step, quota) for step, ruling in enumerate(rulings) for quota in ruling.quotas]
    for quota, steps in Counter(quota for _, quota in wanted).items():
        _require_room(connection, quota, steps, now)
    rows = [
        {"step": step, "counter": _counter(quota), "used": now, "spent": now + quota.seconds}
        for step, quota in wanted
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


def _counter(quota: Quota) -> str:
    return digest(quota.rule, quota.bucket)
