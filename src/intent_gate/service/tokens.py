"""Bearer tokens. The store keeps only their digests."""

import hashlib
import re
import secrets
from datetime import UTC, datetime
from typing import Literal, get_args

from sqlalchemy import bindparam, delete, insert, select

from intent_gate.decision import Record
from intent_gate.errors import UsageError, suggest
from intent_gate.store.database import Database
from intent_gate.store.tables.service import tokens

Role = Literal["client", "approver"]

MAX_NAME = 64
_FORM = re.compile(r"ig_[0-9a-f]{64}")
_BY_DIGEST = select(tokens).where(tokens.c.digest == bindparam("digest"))


class Caller(Record):
    """The holder of a token."""

    name: str
    role: Role
    may_confirm: bool
    """A yes in this client's own conversation approves its ticket."""
    created_at: datetime


class Tokens:
    def __init__(self, database: Database | None) -> None:
        if database is None:
            raise UsageError("tokens are kept in the store, and the config says `store: null`")
        self._database = database

    def add(self, name: str, role: Role, *, may_confirm: bool = False) -> str:
        """A new token, which cannot be shown again."""
        is_name = 0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()
        if not is_name or "/" in name:
            raise UsageError(f"a token's name is one line of 1 to {MAX_NAME} characters, with no /")
        if role not in get_args(Role):
            raise UsageError("a token's role is `client` or `approver`")
        if may_confirm and role != "client":
            raise UsageError("only a client has conversations to confirm in")
        token = f"ig_{secrets.token_hex(32)}"
        caller = Caller(name=name, role=role, may_confirm=may_confirm, created_at=datetime.now(UTC))
        with self._database.write() as connection:
            taken = connection.scalar(select(tokens.c.name).where(tokens.c.name == name))
            if not taken:
                connection.execute(insert(tokens), {**caller.model_dump(), "digest": digest(token)})
        if taken:
            raise UsageError(f"`{name}` has a token already; to replace it, revoke it first")
        return token

    def callers(self) -> list[Caller]:
        with self._database.read() as connection:
            rows = connection.execute(select(tokens).order_by(tokens.c.created_at)).mappings()
            return [Caller.model_validate(dict(row)) for row in rows]

    def revoke(self, name: str) -> None:
        if name not in (names := [caller.name for caller in self.callers()]):
            hint = suggest(name, names)
            raise UsageError(f"no token is named `{name}`" + (f"; {hint}" if hint else ""))
        with self._database.write() as connection:
            connection.execute(delete(tokens).where(tokens.c.name == name))

    def find(self, token: str) -> Caller | None:
        """Whose it is. The store is asked every time, so a revocation holds at once."""
        return self.find_digest(digest(token)) if _FORM.fullmatch(token) else None

    def find_digest(self, token_digest: str) -> Caller | None:
        with self._database.read() as connection:
            row = connection.execute(_BY_DIGEST, {"digest": token_digest}).mappings().first()
        return None if row is None else Caller.model_validate(dict(row))


def digest(token: str) -> str:
    """A token is 256 random bits, so a fast hash without salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
