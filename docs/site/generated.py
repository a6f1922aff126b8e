"""A MkDocs hook that fills in the commands' help, the settings and the formulas."""

import argparse
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from latex2mathml.converter import convert

from pconflearn.cli import build_parser

Schema = dict[str, Any]

_CHECKOUT = Path(__file__).parents[2]
# A run records these in its config. Nobody sets them.
_RECORDED = {"code", "found", "negative_splits", "sha256"}
_TYPES = {
    "boolean": "`true` or `false`",
    "integer": "a whole number",
    "null": "`null`",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}
_LIMITS = {
    "minimum": "from",
    "exclusiveMinimum": "above",
    "maximum": "up to",
    "exclusiveMaximum": "under",
}


def on_page_markdown(markdown: str, **_: object) -> str:
    parts = {"commands": _commands, "settings": _settings}
    markdown = re.sub(r"<!-- generated: (\w+) -->", lambda m: "\n".join(parts[m[1]]()), markdown)
    # MathML needs no script from the network.
    return re.sub(
        r"```math\n(.*?)```", lambda m: convert(m[1], display="block"), markdown, flags=re.DOTALL
    )


def _commands() -> Iterator[str]:
    os.environ["COLUMNS"] = "88"
    (commands,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        yield f"## pconf {name}\n\n```text\n{parser.format_help()}```\n"


def _settings() -> Iterator[str]:
    schema = yaml.safe_load((_CHECKOUT / "workflow/schemas/config.schema.yaml").read_text())
    for name, default in _defaults():
        yield f"## {name}\n\n```yaml\n{default}\n```\n\n| Key | Takes |\n|---|---|"
        yield from _rows(name, schema["properties"][name], schema["$defs"])
        yield ""


def _defaults() -> Iterator[tuple[str, str]]:
    """Each top-level key of the default config, with its lines and the comment above them."""
    text = (_CHECKOUT / "config/config.yaml").read_text()
    lines = text.splitlines()
    starts = {}
    for key, _ in yaml.compose(text).value:
        start = key.start_mark.line
        while lines[start - 1].startswith("#"):
            start -= 1
        starts[key.value] = start
    for name, (start, end) in zip(starts, pairwise([*starts.values(), None]), strict=True):
        yield name, "\n".join(lines[start:end]).strip()


def _rows(key: str, schema: Schema, definitions: Schema) -> Iterator[str]:
    for option in [schema, *schema.get("anyOf", [])]:
        if "$ref" in option:
            for name, part in definitions[Path(option["$ref"]).name]["properties"].items():
                if name not in _RECORDED:
                    yield from _rows(f"{key}.{name}", part, definitions)
            return
    if isinstance(values := schema.get("additionalProperties"), dict):
        yield from _rows(f"{key}.<name>", values, definitions)
    else:
        yield f"| `{key}` | {_in_words(schema)} |"


def _in_words(schema: Schema) -> str:
    if "anyOf" in schema:
        return ", or ".join(map(_in_words, schema["anyOf"]))
    if "enum" in schema:
        return "one of " + ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("type") == "array":
        return f"a list, each {_in_words(schema['items'])}"
    limits = " and ".join(
        f"{words} {schema[key]}" for key, words in _LIMITS.items() if key in schema
    )
    return f"{_TYPES.get(schema.get('type'), 'any value')} {limits}".strip()
