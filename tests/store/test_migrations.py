"""Whatever a release has stored, every later one opens whole."""

from contextlib import closing

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from intent_gate.store.database import Database
from intent_gate.store.schema import VERSION_TABLE, metadata
from intent_gate.store.tables import journal, nightly, replays, tickets


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(store_url):
    assert all(module.metadata is metadata for module in (journal, nightly, replays, tickets))
    with closing(Database(store_url)) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
