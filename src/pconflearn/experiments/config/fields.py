"""The kinds of value that a config holds, and each fault put in one plain line."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic_core import PydanticCustomError, core_schema

from pconflearn.core.wording import unknown
from pconflearn.experiments.config.overrides import AfterComma, RawConfig, merge

T = TypeVar("T")
_WORDS = {"true": True, "false": False, "null": None, "none": None}


class Section(BaseModel):
    """A mapping in the config. Its defaults are in config/config.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _require_known_keys(cls, value: Any) -> Any:
        if isinstance(value, dict) and cls.model_config["extra"] == "forbid":
            for key in value.keys() - cls.model_fields:
                context = {"key": key, "known": list(cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key", context)
        return value

    def raw(self) -> RawConfig:
        return self.model_dump(mode="json", exclude_unset=True)

    def changed(self, changes: RawConfig) -> Self:
        return self.model_validate(merge(self.raw(), changes))

    def over(self, usual: "Section") -> Any:
        """With `usual`'s settings where it has none. The result takes further keys too."""
        return _joined(type(self), type(usual)).model_validate(merge(usual.raw(), self.raw()))


@cache
def _joined(*sections: type[Section]) -> type[Section]:
    return create_model(sections[0].__name__, __base__=sections, __cls_kwargs__={"extra": "allow"})


def _number(value: Any) -> Any:
    """YAML 1.1 reads `1e-4` as text."""
    if isinstance(value, AfterComma):
        raise ValueError(
            f"has {value.before},{value}: write a decimal as {value.before}.{value}, thousands "
            "with no comma, and a space between entries"
        )
    try:
        number = float(value) if isinstance(value, str) else value
        if isinstance(value, str) and value.lstrip("-").isdecimal():
            return int(value)  # not by way of a float, which would round a long seed
    except ValueError:
        return value
    return str(value) if isinstance(number, float) and not math.isfinite(number) else number


def _whole(value: Any) -> Any:
    number = _number(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _text(value: Any) -> Any:
    return (
        str(value)
        if isinstance(value, str | int | float) and not isinstance(value, bool)
        else value
    )


def _word(value: Any) -> Any:
    return _WORDS.get(value.lower(), value) if isinstance(value, str) else value


def _free(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _free(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_free(item) for item in value]
    if isinstance(value, AfterComma) and not re.match(r"0\d", value):
        return int(value)
    return _word(_number(value))


def _unique(entries: list[T]) -> list[T]:
    if len(set(entries)) < len(entries):
        raise ValueError(f"lists an entry twice, in {entries}: remove the repeat")
    return entries


def matching(pattern: str, wanted: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {wanted}, not {text!r}")
        return text

    return AfterValidator(check)


def one_of(names: Sequence[str]) -> GetPydanticSchema:
    """A `Literal` of names that are listed elsewhere."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(names)))


def whole(**bounds: Any) -> tuple[Any, ...]:
    return Field(strict=True, **bounds), BeforeValidator(_whole)


def number(**bounds: Any) -> tuple[Any, ...]:
    return Field(strict=True, **bounds), BeforeValidator(_number)


Count = Annotated[int, *whole(ge=1)]
Natural = Annotated[int, *whole(ge=0)]
Positive = Annotated[float, *number(gt=0)]
NotNegative = Annotated[float, *number(ge=0)]
Fraction = Annotated[float, *number(gt=0, lt=1)]
Flag = Annotated[bool, Field(strict=True), BeforeValidator(_word)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
OwnName = Annotated[
    Text,
    matching(r"[A-Za-z]\w*", "named with letters, digits and underscores, starting with a letter"),
]
# Any value. Text is read as a number or a word where it can be.
Free = Annotated[Any, BeforeValidator(_free)]
OrNull = Annotated[T | None, BeforeValidator(_word)]
Distinct = Annotated[list[T], AfterValidator(_unique)]
Some = Annotated[list[T], Field(min_length=1), AfterValidator(_unique)]
Names = Some[Text]

_WANTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text (put it in quotes)",
    "bool_type": "true or false",
    "list_type": "a list, such as [a, b]",
    "dict_type": "a mapping of settings",
    "model_type": "a mapping of settings",
    "greater_than_equal": "at least {ge:g}",
    "greater_than": "above {gt:g}",
    "less_than_equal": "at most {le:g}",
    "less_than": "below {lt:g}",
}


def explain(error: ValidationError) -> str:
    """The first fault; but a stray comma before all, as it may be the cause of the others."""
    fault = min(error.errors(), key=lambda fault: not isinstance(fault["input"], AfterComma))
    kind, value, context = fault["type"], fault["input"], fault.get("ctx", {})
    path = [part for part in fault["loc"] if isinstance(part, str) and part != "[key]"]
    where = ".".join(path)
    if kind == "unknown_key":
        return unknown(f"{where} setting".strip(), context["key"], context["known"])
    if kind == "missing":
        return f"{'.'.join(path[:-1])} has no {path[-1]}: add it"
    if kind == "literal_error":
        return unknown(f"{where} value", value, re.findall("'(.*?)'", context["expected"]))
    if kind.endswith("too_short"):
        if (least := context["min_length"]) > 1:
            return f"{where} is too short: give it at least {least} entries"
        return f"{where} is empty: give it at least one entry"
    if kind in _WANTED:
        wanted = _WANTED[kind].format(**context)
        return f"{where} must be {wanted}, not {'empty' if value is None else repr(value)}"
    return f"{where} {context['error']}" if "error" in context else f"{where}: {fault['msg']}"
