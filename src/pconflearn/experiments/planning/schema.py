"""Checking settings against the JSON schema, with each fault put in one plain line."""

import math
from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from pconflearn.errors import UserError
from pconflearn.experiments.job import Settings
from pconflearn.wording import unknown

_TYPE_WORDS = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "boolean": "true or false",
    "array": "a list, such as [a, b]",
    "object": "a mapping of settings",
    "null": "null",
}
_BOUND_WORDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}
# The title of a schema that takes any value, and reads text as a number or a word where it can.
_FREE = "free"
_WORD_VALUES = {"true": True, "false": False, "null": None, "none": None}


def conform(settings: Settings, schema: Settings) -> Settings:
    """The settings with every value in its proper type, or a `UserError` for the first fault."""
    typed: Settings = _coerce(settings, schema, schema["$defs"])
    for error in Draft202012Validator(schema).iter_errors(typed):
        raise UserError(_explain(error))
    return typed


def _types(schema: Settings) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _coerce(value: Any, schema: Settings, definitions: Settings) -> Any:
    """YAML 1.1 reads `1e-4` as text, and Snakemake's --config reads all nested values so."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    types = _types(schema)
    if isinstance(value, Mapping):
        properties, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {
            str(key): _coerce(item, properties.get(key, others), definitions)
            for key, item in value.items()
        }
    is_free = schema.get("title") == _FREE
    if isinstance(value, list):
        items = schema if is_free else schema.get("items", {})
        return [_coerce(item, items, definitions) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if (is_free or {"boolean", "null"} & set(types)) and str(value).lower() in _WORD_VALUES:
        return _WORD_VALUES[str(value).lower()]
    if is_free:
        return _number(value, whole=str(value).lstrip("-").isdecimal())
    if "string" in types:
        return str(value)
    if {"integer", "number"} & set(types):
        return _number(value, whole="integer" in types)
    return value


def _number(value: Any, whole: bool) -> Any:
    if whole and str(value).isdecimal():
        return int(value)  # not by way of a float, which would round a long seed
    try:
        number = float(value)
    except (TypeError, ValueError):
        return value
    if not math.isfinite(number):
        return str(value)
    return int(number) if whole and number.is_integer() else number


def _explain(error: ValidationError) -> str:
    where = ".".join(part for part in error.absolute_path if isinstance(part, str))
    schema: Any = error.schema
    value: Any = error.instance
    rule = str(error.validator)
    if rule == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        return unknown(f"{where} setting".strip(), key, schema["properties"])
    if rule == "required":
        return f"{where} has no {next(k for k in schema['required'] if k not in value)}: add it"
    if rule == "enum":
        return unknown(f"{where} value", value, schema["enum"])
    if rule in ("minItems", "minLength"):
        least = error.validator_value
        if least != 1:
            return f"{where} is too short: give it at least {least} entries"
        return f"{where} is empty: give it at least one entry"
    if rule == "uniqueItems":
        return f"{where} lists an entry twice, in {value}: remove the repeat"
    if rule == "type":
        wanted = " or ".join(_TYPE_WORDS[name] for name in _types(schema))
    elif rule in _BOUND_WORDS:
        wanted = f"{_BOUND_WORDS[rule]} {error.validator_value}"
    else:
        wanted = schema["description"]
    return f"{where} must be {wanted}, not {'empty' if value is None else repr(value)}"
