"""Which trials share a job. A block is named by its first and last trial, as in `0-4`."""

import re
from pathlib import Path


def block_trials(block: str) -> tuple[int, ...]:
    first, last = map(int, block.split("-"))
    return tuple(range(first, last + 1))


def plan_blocks(trials: range, trials_per_job: int, folder: Path) -> list[str]:
    """Blocks that cover the trials, starting with those already begun in `folder`.

    So neither more trials nor another block size repeats finished work.
    """
    matches = (re.fullmatch(r"trials_(\d+)-(\d+)", path.name) for path in folder.glob("trials_*"))
    begun = dict(sorted((int(match[1]), int(match[2])) for match in matches if match))
    blocks = []
    first = min([trials.start, *(a for a, b in begun.items() if a <= trials.start <= b)])
    while first < trials.stop:
        later = [start for start in begun if start > first]
        last = begun.get(first, min(first + trials_per_job, trials.stop, *later) - 1)
        blocks.append(f"{first}-{last}")
        first = last + 1
    return blocks
