"""What the paper's prose may say of a run, from its rows and its claims."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.report.claims import (
    ALL_TASKS,
    INCONCLUSIVE,
    NOT_REPRODUCED,
    POSTER,
    REPRODUCED,
    interval_or_too_few,
)
from pconflearn.experiments.report.labels import label, number, signed, with_interval
from pconflearn.experiments.report.section import PAPER, ReportSection
from pconflearn.experiments.report.statistics import method_means

_OURS = "logit_regression"


@dataclass(frozen=True)
class PosterTable:
    """One whose rows all ran, with both Pconf and Weighted."""

    title: str
    trials: str
    is_reduced: bool
    # The verdicts on whether Pconf beats Weighted on average, and by the poster's margin.
    sign: str
    size: str
    lead: str
    posters_lead: str
    pconf: str
    posters_pconf: str
    weighted: str
    posters_weighted: str
    differs_most: str


@dataclass(frozen=True)
class Case:
    """A method of ours beside Pconf."""

    where: str
    ours: str
    pconf: str
    # The difference with its corrected interval, where the two were compared trial by trial.
    difference: str = ""
    is_beyond_chance: bool = False


@dataclass(frozen=True)
class Findings:
    experiments_run: str
    tables: list[PosterTable]
    posters_claims: int
    reproduced: int
    not_reproduced: int
    inconclusive: int
    # The data sets with a setting that was inferred from the poster.
    inferred: str
    caveats: str
    logit_regression: list[Case]
    has_pu: bool
    # Where a lead over Weighted comes from, if the run looked.
    explanation: str


def find(
    summaries: Mapping[ReportSection, pd.DataFrame],
    comparisons: Mapping[ReportSection, pd.DataFrame],
    claims: pd.DataFrame,
    caveats: str,
    explanation: str,
) -> Findings:
    papers = [section for section in summaries if section.part == PAPER]
    posters = claims[claims["counts"] & (claims["source"] == POSTER)]
    share = "" if len(papers) == len(protocol.SETTINGS) else f"{len(papers)} of "
    tables = (_table(s, posters[posters["experiment"] == s.experiment.name]) for s in papers)
    verdicts = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE)
    reproduced, not_reproduced, inconclusive = (int(sum(posters["verdict"] == v)) for v in verdicts)
    return Findings(
        experiments_run=f"{share}their {len(protocol.SETTINGS)} experiments",
        tables=list(filter(None, tables)),
        posters_claims=len(posters),
        reproduced=reproduced,
        not_reproduced=not_reproduced,
        inconclusive=inconclusive,
        inferred=listed([s.title for s in papers if protocol.inferred_from(s.experiment)]),
        caveats=caveats,
        logit_regression=[
            case
            for section, summary in summaries.items()
            for case in _cases(section, summary, comparisons.get(section))
        ],
        has_pu=any("nnpu" in section.experiment.methods for section in summaries),
        explanation=explanation,
    )


def _table(section: ReportSection, claims: pd.DataFrame) -> PosterTable | None:
    means = claims[claims["task"] == ALL_TASKS].set_index("claim")
    if "versus_weighted" not in means.index or pd.isna(means.at["versus_weighted", "estimate"]):
        return None
    sign, pconf, weighted = (
        means.loc[n] for n in ("versus_weighted", "mean_pconf", "mean_weighted")
    )
    return PosterTable(
        title="the Gaussians with noise" if section.experiment.name == "noise" else section.title,
        trials=counted(section.experiment.trials, "trial"),
        is_reduced=protocol.is_reduced(section.experiment),
        sign=sign["verdict"],
        size=means.at["mean_lead", "verdict"],
        lead=with_interval(sign["estimate"], sign["low"], sign["high"]),
        posters_lead=signed(sign["poster_estimate"]),
        pconf=pconf["ours"],
        posters_pconf=pconf["poster"],
        weighted=weighted["ours"],
        posters_weighted=weighted["poster"],
        differs_most=label(
            "pconf" if abs(pconf["estimate"]) > abs(weighted["estimate"]) else "weighted"
        ),
    )


def _cases(
    section: ReportSection, summary: pd.DataFrame, comparison: pd.DataFrame | None
) -> Iterator[Case]:
    """The mean of each of the paper's tables, and the sweeps' worst under the least noise."""
    if "method" not in summary or not {_OURS, "pconf"} <= set(summary["method"]):
        return
    if section.part == PAPER:
        case = _case(section.with_scale(), method_means(summary))
        yield case if comparison is None else _with_test(case, comparison)
    elif section.experiment.name == "sweeps":
        means = summary.pivot(index="task", columns="method", values="mean")
        tasks = {name: section.experiment.task(name) for name in means.index}
        noise = pd.Series(
            {n: t.factors["value"] for n, t in tasks.items() if t.factors["sweep"] == "noise"}
        )
        gaps = (means[_OURS] - means["pconf"])[noise.index[noise == noise.min()]].dropna()
        if len(gaps):
            task = tasks[gaps.idxmin()]
            where = f"setup {task.setup} of the Gaussians under a noise of only {noise.min():g}"
            yield _case(section.with_scale(where), means.loc[gaps.idxmin()])


def _case(where: str, means: pd.Series) -> Case:
    return Case(where, number(means[_OURS]), number(means["pconf"]))


def _with_test(case: Case, comparison: pd.DataFrame) -> Case:
    wanted = {"method": [_OURS], "task": [ALL_TASKS], "baseline": ["pconf"]}
    tested = comparison[comparison[list(wanted)].isin(wanted).all(axis=1)].dropna(subset="low")
    if tested.empty:
        return case
    cell = tested.iloc[0]
    difference = interval_or_too_few(*cell[["difference", "low", "high", "trials_to_decide"]])
    return replace(case, difference=difference, is_beyond_chance=cell["outcome"] != "ties")
