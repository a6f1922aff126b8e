"""The judged claims, in words, tables and one figure."""

from collections.abc import Sequence

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.report.blocks import (
    Block,
    Cell,
    FigureGroup,
    Paragraph,
    Table,
    cells,
    sentences,
)
from pconflearn.experiments.report.canvas import Drawing, add_legend, name_rows, panels
from pconflearn.experiments.report.claims import (
    ALL_TASKS,
    INCONCLUSIVE,
    MARGIN,
    NOT_REPRODUCED,
    POSTER,
    REPRODUCED,
    VERDICTS,
    count_verdicts,
    interval_or_too_few,
    too_few_key,
)
from pconflearn.experiments.report.labels import signed, with_interval
from pconflearn.experiments.report.replication import Replication
from pconflearn.experiments.report.section import ReportSection

FIGURE = "verdicts"
_STYLES = {
    REPRODUCED: ("o", "#009E73"),
    NOT_REPRODUCED: ("s", "#D55E00"),
    INCONCLUSIVE: ("D", "#888888"),
}
_MOST_NAMED = 5
# In points. Drawing a wider interval whole would crowd the estimates together.
_WIDEST_DRAWN = 35


def claims_blocks(section: ReportSection, claims: pd.DataFrame) -> list[Block]:
    """Of one experiment."""
    if claims.empty:
        return []
    counting, aside = claims[claims["counts"]], claims[~claims["counts"]]
    has_poster = any(counting["poster"])
    groups = []
    for source, own in counting.groupby("source", sort=False):
        rows = [cells("Read off the poster" if source == POSTER else "In our own words")]
        for claim in own.itertuples():
            texts = [section.short_label(claim.task), claim.statement, *[claim.poster] * has_poster]
            interval = interval_or_too_few(
                claim.estimate, claim.low, claim.high, claim.trials_to_decide
            )
            verdict = claim.verdict + (f" ({claim.indication})" if claim.indication else "")
            last = Cell(verdict, claim.verdict == NOT_REPRODUCED)
            rows.append([*cells(*texts, claim.ours, interval), last])
        groups.append(rows)
    header = ["Task", "Claim", *["Poster"] * has_poster, "Ours", "Judged on", "Verdict"]
    caption = sentences(
        f"{section.title}: the claims, each with the figure that it is judged on and its "
        f"{claims['level'].iloc[0]:.2%} interval.",
        "After a verdict: what the reduced training suggests." * any(counting["indication"]),
        too_few_key(counting),
        section.note,
    )
    name = f"{section.experiment.name}-claims"
    blocks: list[Block] = [Table(name, caption, header, groups, word_columns=2)] if groups else []
    if len(aside):
        parts = [f"{count} {verdict}" for verdict, count in aside["verdict"].value_counts().items()]
        text = (
            f"Another {counted(len(aside), 'claim')} of the poster's involve the column that the "
            f"scaling was inferred from. They are in claims.csv ({listed(parts)}), and count for "
            "nothing here."
        )
        blocks.append(Paragraph(text))
    return blocks


def by_verdict(sections: Sequence[Replication], claims: pd.DataFrame) -> list[Block]:
    """What became of the poster's claims."""
    posters = claims[claims["counts"] & (claims["source"] == POSTER)]
    paragraphs: list[Block] = []
    for verdict in VERDICTS if len(posters) else ():
        own = posters[posters["verdict"] == verdict]
        lead, rest = f"{verdict.capitalize()} ({len(own)} of {len(posters)}).", ""
        if verdict == INCONCLUSIVE and (single := (own["task"] != ALL_TASKS).sum()) > _MOST_NAMED:
            own = own[own["task"] == ALL_TASKS]
            rest = (
                f"{'The other ' if len(own) else 'All '}{single} are on single rows of the tables."
            )
        texts = [_in_words(s, own[own["experiment"] == s.experiment.name]) for s in sections]
        too_few = [_too_few(s, posters) for s in sections if verdict == INCONCLUSIVE]
        paragraphs.append(Paragraph(sentences(*texts, rest, *too_few) or "None.", lead))
    if ours := count_verdicts(claims[claims["source"] != POSTER]):
        why = "For these, our copy of the poster has no number or no limit."
        paragraphs.append(Paragraph(f"{ours} {why}", "Not the poster's."))
    return paragraphs


def _too_few(section: Replication, claims: pd.DataFrame) -> str:
    experiment = section.experiment
    verdicts = set(claims["verdict"][claims["experiment"] == experiment.name])
    is_short = experiment.trials < protocol.TRIALS and not protocol.trains_less(experiment, ())
    if verdicts != {INCONCLUSIVE} or not is_short:
        return ""
    return f"With only {counted(experiment.trials, 'trial')}, {section.title} decides no claim."


def _in_words(section: Replication, claims: pd.DataFrame) -> str:
    parts = []
    for statement, own in claims.groupby("statement", sort=False):
        if own["poster_estimate"].isna().all():
            parts.append(f"{statement} (ours {own['ours'].iloc[0]})")
            continue
        names = [section.short_label(task) for task in own["task"] if task != ALL_TASKS]
        if len(names) > _MOST_NAMED:
            names = [counted(len(names), section.task_noun)]
        where = ["on average"] * (ALL_TASKS in set(own["task"]))
        parts.append(f"{statement} {listed(where + [f'on {listed(names)}'] * bool(names))}")
    return f"{section.with_scale()}: {'; '.join(parts)}." if parts else ""


def tally(sections: Sequence[Replication], claims: pd.DataFrame, scale: str) -> list[Block]:
    rows = []
    for section in sections:
        own = claims[claims["counts"] & (claims["experiment"] == section.experiment.name)]
        own = own[own["source"] == POSTER]
        means = own[own["task"] == ALL_TASKS].set_index("claim")
        columns = [
            "{ours} ({poster})".format(**means.loc[name]) if name in means.index else ""
            for name in ("mean_pconf", "mean_weighted", "mean_supervised")
        ]
        lead = ""
        if "versus_weighted" in means.index:
            claim = means.loc["versus_weighted"]
            interval = with_interval(claim["estimate"], claim["low"], claim["high"])
            lead = f"{interval} ({signed(claim['poster_estimate'])})"
        counts = " / ".join(str((own["verdict"] == name).sum()) for name in VERDICTS)
        rows.append(cells(section.title, str(section.experiment.trials), *columns, lead, counts))
    header = ["", "Trials", "Pconf", "Weighted", "Supervised", "Pconf's lead", "Verdicts"]
    caption = sentences(
        "Mean test accuracy (%) over each of the poster's tables, with the poster's in round "
        "brackets. Verdicts: reproduced / not reproduced / inconclusive.",
        scale,
    )
    return [Table("tally", caption, header, [rows])] if rows else []


def plate() -> FigureGroup:
    return FigureGroup(
        [FIGURE],
        "Pconf's lead over Weighted: our interval and verdict, and the poster's. A very wide "
        "interval runs off its axis.",
    )


def plot_verdicts(sections: Sequence[Replication], claims: pd.DataFrame) -> Drawing:
    leads = claims[claims["claim"] == "versus_weighted"]
    by_section = [leads[leads["experiment"] == section.experiment.name] for section in sections]
    figure, row = panels(0.9 + 0.11 * max(map(len, by_section)), len(sections))
    for axes, section, own in zip(row, sections, by_section, strict=True):
        own = own.reset_index()
        for verdict, (marker, shade) in _STYLES.items():
            chosen = own[own["verdict"] == verdict]
            axes.hlines(chosen.index, chosen["low"], chosen["high"], color=shade, linewidth=1)
            axes.plot(chosen["estimate"], chosen.index, marker, color=shade, ms=3, label=verdict)
        axes.plot(own["poster_estimate"], own.index, "kx", markersize=4, label="the poster")
        axes.axvspan(-MARGIN, MARGIN, color="#E8E8E8", zorder=0, label="a tie")
        name_rows(axes, ["mean" if t == ALL_TASKS else section.short_label(t) for t in own["task"]])
        reach = max(_WIDEST_DRAWN, 1.1 * own[["estimate", "poster_estimate"]].abs().max(axis=None))
        left, right = axes.get_xlim()
        axes.set_xlim(max(left, -reach), min(right, reach))
        axes.tick_params(labelsize=6.5)
        axes.set(title=section.title, xlabel="Points")
    add_legend(figure)
    return figure


def with_leads(sections: Sequence[ReportSection]) -> list[Replication]:
    """Those that the figure shows."""
    return [
        section
        for section in sections
        if isinstance(section, Replication) and section.poster_tasks
        if {"pconf", "weighted"} <= set(section.experiment.table_methods)
    ]
