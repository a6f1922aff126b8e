"""The jobs that lead from the trials' rows to the paper. Each method is named after its stage."""

from pathlib import Path

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.fingerprint import stage_fingerprint
from pconflearn.experiments.planning.project import PACKAGE, REFERENCE_ROWS, TEMPLATES
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.report.figure_list import FORMATS, figures_of

# Settings that say how to run, and have no bearing on what is reported.
_OPERATIONAL = ("device", "checkpoint_seconds", "mirrors", "data_dir", "download", "slurm")
_POSTER = PACKAGE / "experiments/report/poster.csv"
_TABLE_TEMPLATES = tuple(TEMPLATES / f"{name}.tex.j2" for name in ("table", "long_table", "row"))
_REFERENCE = (REFERENCE_ROWS,) if REFERENCE_ROWS.exists() else ()


class ReportJobs:
    def __init__(self, config: Settings, root: str, commit: str) -> None:
        self._config = config
        self._root = root
        self._commit = commit
        self._trial_jobs = TrialJobs(config, root, commit)
        self._experiments = chosen_experiments(config)
        self._tabled = [e.name for e in self._experiments if e.table_methods or e.name == "theory"]
        self._compared = [e.name for e in self._experiments if e.compared_methods]
        self._theory = self._trial_jobs.theory().outputs if "theory" in self._tabled else {}
        self.figures = {f.name: f for e in self._experiments for f in figures_of(e)}

    def collect(self) -> Job:
        rows = [path for e in self._experiments for path in self._trial_jobs.rows(e)]
        inputs = {f"rows{index}": path for index, path in enumerate(rows)}
        return self._job("collect", inputs, self._trials())

    def record(self) -> Job:
        job = self._job("record", self._trials(), {"record": self._path(layout.RECORD)})
        job.settings["config"] = self._config
        return job

    def ttest(self, experiment: str) -> Job:
        return self._job("ttest", self._trials(), self._summary(experiment), experiment)

    def table(self, experiment: str) -> Job:
        outputs = {"table": self._path(layout.TABLE, experiment=experiment)}
        summary = self._summary(experiment)
        return self._job("table", summary, outputs, experiment, also=_TABLE_TEMPLATES)

    def compare(self, experiment: str) -> Job:
        stem = self._path(layout.COMPARISON, experiment=experiment)
        outputs = {name: f"{stem}.{name}" for name in ("csv", "tex")}
        also = (*_TABLE_TEMPLATES, *_REFERENCE)
        return self._job("compare", self._trials(), outputs, experiment, also=also)

    def claims(self) -> Job:
        outputs = {"claims": self._path(layout.CLAIMS)}
        return self._job(
            "claims", self._trials() | self._theory, outputs, also=(_POSTER, *_REFERENCE)
        )

    def figure(self, figure: str) -> Job:
        chosen = self.figures[figure]
        experiment = chosen.experiment
        inputs = self._summary(experiment.name)
        if chosen.is_of_one_trial:
            inputs = self._trial_jobs.first_trial_files(experiment, chosen.task)
        outputs = {name: self._figure(figure, name) for name in FORMATS}
        job = self._job("figure", inputs, outputs, experiment.name, chosen.task, (_POSTER,))
        job.settings["kind"] = chosen.kind
        return job

    def trial_figures(self) -> dict[str, Job]:
        return {name: self.figure(name) for name, f in self.figures.items() if f.is_of_one_trial}

    def working_files(self) -> list[str]:
        """All that the report reads of the trials' files."""
        jobs = [self.collect(), *self.trial_figures().values()]
        return [path for job in jobs for path in job.inputs.values()] + [*self._theory.values()]

    def paper(self) -> Job:
        inputs = self._trials() | self.record().outputs | self.claims().outputs
        inputs |= {f"summary_{name}": self._summary(name)["summary"] for name in self._tabled}
        inputs |= {f"comparison_{n}": self.compare(n).outputs["csv"] for n in self._compared}
        inputs |= {f"{name}_png": self._figure(name, "png") for name in self.figures}
        outputs = {"tex": self._path(layout.TEX), "html": self._path(layout.HTML)}
        return self._job("paper", inputs, outputs, also=(_POSTER, *TEMPLATES.glob("*.j2")))

    def tables(self) -> dict[str, str]:
        tables = {f"table_{name}": self.table(name).outputs["table"] for name in self._tabled}
        return tables | {f"comparison_{n}": self.compare(n).outputs["tex"] for n in self._compared}

    def included(self) -> dict[str, str]:
        """The files that `paper.tex` reads."""
        return self.tables() | {name: self._figure(name, "pdf") for name in self.figures}

    def pdf(self) -> Job:
        inputs = {"tex": self._path(layout.TEX)} | self.included()
        return self._job("pdf", inputs, {"pdf": self._path(layout.PDF)})

    def _job(
        self,
        stage: str,
        inputs: dict[str, str],
        outputs: dict[str, str],
        experiment: str = "",
        task: str = "",
        also: tuple[Path, ...] = (),
    ) -> Job:
        """`also` has the files besides code that the stage reads from the project."""
        reported = {key: value for key, value in self._config.items() if key not in _OPERATIONAL}
        settings = {"config": reported, "code": stage_fingerprint(stage, *also)}
        options = {"commit": self._commit}
        first = [self._config["first_trial"]]
        return Job(stage, settings, inputs, outputs, options, experiment, task, trials=first)

    def _trials(self) -> dict[str, str]:
        return {"trials": self._path(layout.TRIALS)}

    def _summary(self, experiment: str) -> dict[str, str]:
        template = layout.THEORY if experiment == "theory" else layout.SUMMARY
        return {"summary": self._path(template, experiment=experiment)}

    def _figure(self, name: str, file_format: str) -> str:
        return f"{self._path(layout.FIGURE, figure=name)}.{file_format}"

    def _path(self, template: str, **wildcards: str) -> str:
        return f"{self._root}/{template.format(**wildcards)}"
