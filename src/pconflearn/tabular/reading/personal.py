"""Columns that say how to reach a person. They tell a model nothing, and it must not hold them."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pconflearn.tabular.reading.cells import filled, text_of

_ROWS_TO_JUDGE = 1000
_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|boulevard|blvd|court|ct|place|close"
# For each: what its cells look like in any column; a name; and what is then enough of its cells.
_KINDS = {
    "e-mail addresses": (r"[^\s@]@[^\s@]+\.\pL{2}", r"e-?mail", "@"),
    "telephone numbers": (
        r"^(?:\+\d{1,3}[ ./(-]+\d[\d ()./-]{6,}|\+\d{10,15}"
        r"|(?:1[ .-])?\(?\d{3}\)?[ .-] ?\d{3}[.-]\d{4}"
        r"|\(\d{2,5}\) ?\d[\d -]{5,}|0\d{2,4}[ /-]\d{3,4} ?\d{3,4}|0\d(?:[ .]\d\d){4})$",
        r"phone|mobil|(^|[\W_])(tel|cell|fax|handy)([\W_]|$)|tel[eé]fon|msisdn|whatsapp",
        r"^\D{0,2}(?:\d[ ()./-]{0,2}){7,15}(?:(?:x|ext)\.? ?\d+)?$",
    ),
    "addresses": (
        rf"^\d+[a-z]?,? .*\pL.* (?:{_STREETS})\b|(?:straße|strasse|str\.|straat|gatan|vej) \d",
        r"add?ress|(^|[\W_])(addr|ip)([\W_]|$)|street|stra(ß|ss)e|anschrift|direcci",
        r"\d.*\pL{3}|\pL{3}.*\d|^\d+(?:\.\d+){3}$",
    ),
}


def personal_details(cells: pd.Series) -> str | None:
    """What the column holds, if it is such a one."""
    sample = pa.array(text_of(filled(cells).iloc[:_ROWS_TO_JUDGE]))
    # Most columns are plain numbers, and compiling the patterns for each of them is slow.
    has_marks = pc.any(pc.match_substring_regex(sample, r"[@+ (]|\d[-./].*[-./]")).as_py()
    for kind, (anywhere, name, under_that_name) in _KINDS.items():
        is_named = re.search(name, str(cells.name), re.IGNORECASE)
        pattern = f"{anywhere}|{under_that_name}" if is_named else anywhere
        if is_named or has_marks:
            matches = pc.match_substring_regex(sample, pattern, ignore_case=True)
            if len(sample) and pc.sum(matches).as_py() > len(sample) / 3:
                return kind
    return None
