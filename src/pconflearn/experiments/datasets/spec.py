"""The base of every step's settings."""

from pydantic import BaseModel, ConfigDict, JsonValue

Recorded = dict[str, JsonValue]


class Spec(BaseModel):
    """Takes the values that it names from those it is offered, and ignores the rest."""

    # Built on first use, as a job needs few of those that it imports.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def recorded(self) -> Recorded:
        """Its part of a row's `settings`.

        A value at its default is left out. So a new setting, whose default is what was done
        before, leaves new rows matching the old.
        """
        return self.model_dump(mode="json", exclude_defaults=True, exclude=set(Step.model_fields))


class Step(Spec):
    """One job's settings, with the identity from which its seeds are derived."""

    experiment: str
    task: str
    trials: tuple[int, ...]
