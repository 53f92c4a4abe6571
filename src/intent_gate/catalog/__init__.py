from intent_gate.catalog.action import Action, Example
from intent_gate.catalog.catalog import Catalog
from intent_gate.catalog.dataset import Case, Expected, read_cases, read_rows

__all__ = ["Action", "Case", "Catalog", "Example", "Expected", "read_cases", "read_rows"]
