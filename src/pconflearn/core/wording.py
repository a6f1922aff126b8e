"""Small pieces of English that messages and reports share."""

import difflib
import re
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def argument(text: str) -> str:
    """As it must be typed after an option. Double quotes serve in every shell."""
    return text if re.fullmatch(r"[\w=.,%+-]+", text) else f'"{text}"'


def unknown(what: str, value: object, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(str(value).strip().lower(), [k.lower() for k in known], n=1)
    guesses = [name for name in known if name.lower() in close]
    choices = ", ".join(known[:20]) + (" and so on" if len(known) > 20 else "")
    way_out = f"did you mean {guesses[0]}?" if guesses else f"use one of {choices}"
    return f"unknown {what} {value!r}: {way_out}"
