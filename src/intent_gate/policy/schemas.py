"""JSON Schemas of the files that users write, for their editors."""

from typing import Any, get_args

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from intent_gate.catalog import Action, Example
from intent_gate.catalog.catalog import CatalogFile
from intent_gate.config import Config, ModelConfig, ScreenConfig
from intent_gate.config.nightly import WebhookConfig
from intent_gate.policy.language import Approvers, Expectation, Match, PolicyFile, When

FILES: dict[str, type[BaseModel]] = {"policy": PolicyFile, "catalog": CatalogFile, "config": Config}

# What the models' validators expand before pydantic sees it, and so cannot describe.
_SCALAR = ["string", "number", "boolean"]
_SHORTHANDS: dict[type, list[JsonSchemaValue]] = {
    Example: [{"type": "string"}],
    Match: [{"type": _SCALAR}, {"type": "array", "items": {"type": _SCALAR}}],
    ModelConfig: [{"type": "string"}],
    ScreenConfig: [{"enum": list(get_args(ScreenConfig.model_fields["level"].annotation))}],
    WebhookConfig: [{"type": "string"}],
}
_ONE_FOR_A_LIST = (Action, Approvers, Expectation, Match, When)


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        # Other defaults, such as the bundled files' paths, differ between machines.
        if isinstance(schema.get("default"), str | int | float):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().model_schema(schema)
        if schema["cls"] in _ONE_FOR_A_LIST:
            for name, field in result["properties"].items():
                if field.get("type") == "array" and name not in ("examples", "repairs"):
                    listed = {"type": field.pop("type"), "items": field.pop("items")}
                    field["anyOf"] = [listed["items"], listed]
        if shorthands := _SHORTHANDS.get(schema["cls"]):
            return {"anyOf": [*shorthands, result]}
        return result


def json_schema(kind: str) -> dict[str, Any]:
    schema = FILES[kind].model_json_schema(schema_generator=_AsWritten)
    return {"$schema": _AsWritten.schema_dialect, **schema, "title": f"intent-gate {kind}"}
