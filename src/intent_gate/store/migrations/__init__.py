"""Brings a store's tables up to this release. A revision's id is the number of its file."""

import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, column, inspect, select, table

from intent_gate.errors import StoreError
from intent_gate.store import engines
from intent_gate.store.schema import VERSION_TABLE

_HERE = Path(__file__).parent
REVISIONS = sorted(path.name.partition("_")[0] for path in _HERE.glob("versions/[0-9]*.py"))

_alembic = threading.Lock()  # it keeps the running migration in module globals


def is_current(connection: Connection) -> bool:
    """Whether there is nothing to migrate. A store that a newer release has migrated is refused."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found is not None and found not in REVISIONS:
        raise StoreError(
            f"the store was written by a newer release of intent-gate (its schema is {found!r}, "
            f"and this release knows up to {REVISIONS[-1]!r}): upgrade intent-gate"
        )
    return bool(found == REVISIONS[-1])


def upgrade(engine: Engine) -> None:
    """Migrate in one transaction under the write lock, so that processes may start together."""
    with engine.connect() as connection:
        if is_current(connection):
            return
    from alembic import command
    from alembic.config import Config

    with _alembic, engine.begin() as connection:
        engines.begin(connection, write=True)
        if not is_current(connection):
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "intent_gate.store:migrations")
            command.upgrade(config, "head")
