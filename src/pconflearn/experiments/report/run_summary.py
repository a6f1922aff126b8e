"""What a person is told when a run starts and ends."""

from collections.abc import Collection
from pathlib import Path

from pconflearn.experiments.cost import Cost, describe_cost
from pconflearn.experiments.report.claims import NOT_REPRODUCED, count_verdicts, read_claims
from pconflearn.experiments.report.tex import HOW_TO_GET_TEX
from pconflearn.experiments.results import layout


def opening_words(costs: Collection[Cost], device: str) -> str:
    return f"To do: {len(costs)} jobs, {describe_cost(costs, device)}."


def closing_words(root: Path, made: Collection[str]) -> str:
    """`made` has the files that the run vouches for. Others in the folder may be out of date."""
    lines = []
    if str(root / layout.CLAIMS) in made:
        claims = read_claims(root / layout.CLAIMS)
        lines.append(count_verdicts(claims))
        lines += [
            f"  Not reproduced: {c.experiment} {c.task}: {c.statement} (ours: {c.ours})"
            for c in claims[claims["counts"] & (claims["verdict"] == NOT_REPRODUCED)].itertuples()
        ]
    documents = [str(root / name) for name in (layout.HTML, layout.PDF) if str(root / name) in made]
    lines.append(f"Open {' or '.join(documents)}." if documents else f"The results are in {root}.")
    if str(root / layout.TEX) in made and str(root / layout.PDF) not in made:
        lines.append(f"No PDF was made. For one, {HOW_TO_GET_TEX}.")
    return "\n".join(filter(None, lines))


def failure_words(root: Path) -> str:
    return (
        f"The run stopped early. A failed job's log is shown above, and kept in {root}/logs. "
        "Finished work is kept: mend the cause and repeat the command."
    )
