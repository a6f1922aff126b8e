"""What a person is told when a run ends."""

import csv
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pconflearn.experiments.planning import layout
from pconflearn.experiments.report.tex import HOW_TO_GET_TEX

REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
NOT_RUN = "not run at this scale"
VERDICTS = (REPRODUCED, NOT_REPRODUCED, NOT_RUN)
# Whose claim it is.
POSTER = "poster"
OURS = "ours"


def count_verdicts(claims: Sequence[Mapping[str, str]]) -> str:
    sentences = []
    for source, whose in ((POSTER, "the poster's"), (OURS, "our own")):
        counts = Counter(claim["verdict"] for claim in claims if claim["source"] == source)
        parts = ", ".join(f"{counts[name]} {name}" for name in VERDICTS)
        sentences.append(f"Of {whose} {counts.total()} claims: {parts}.")
    return " ".join(sentences)


def closing_words(root: Path, made: Collection[str]) -> str:
    """`made` has the files that the run vouches for. Others in the folder may be out of date."""
    lines = []
    if str(root / layout.CLAIMS) in made:
        with (root / layout.CLAIMS).open(encoding="utf-8", newline="") as file:
            claims = list(csv.DictReader(file))
        lines.append(count_verdicts(claims))
        lines += [
            f"  Not reproduced: {c['experiment']} {c['task']}: {c['statement']} "
            f"(ours: {c['ours']}, {c['outcome']})"
            for c in claims
            if c["verdict"] == NOT_REPRODUCED
        ]
    documents = [str(root / name) for name in (layout.HTML, layout.PDF) if str(root / name) in made]
    lines.append(f"Open {' or '.join(documents)}." if documents else f"The results are in {root}.")
    if str(root / layout.TEX) in made and str(root / layout.PDF) not in made:
        lines.append(f"No PDF was made. For one, {HOW_TO_GET_TEX}.")
    return "\n".join(lines)


def failure_words(root: Path) -> str:
    return (
        f"The run stopped early. A failed job's log is shown above, and kept in {root}/logs. "
        "Finished work is kept: mend the cause and repeat the command."
    )
