"""The first tables."""

from importlib import import_module
from pkgutil import iter_modules

from alembic import op

from intent_gate.store import tables
from intent_gate.store.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    metadata.create_all(op.get_bind())
