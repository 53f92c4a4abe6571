"""Alembic's entry point. Unlike its template, this leaves the host's logging alone."""

from alembic import context

from intent_gate.store.schema import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
