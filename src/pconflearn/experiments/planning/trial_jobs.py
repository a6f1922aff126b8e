"""The jobs that lead from a download to a trial's row.

Each method is named after its rule and stage, and takes that rule's wildcards.
"""

from collections.abc import Iterator
from pathlib import Path

from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.blocks import block_trials, plan_blocks
from pconflearn.experiments.planning.experiment import Experiment, parse_gaussian_task
from pconflearn.experiments.planning.fingerprint import fingerprint, stage_fingerprint


class TrialJobs:
    def __init__(self, config: Settings, root: str, commit: str) -> None:
        self._config = config
        self._root = root
        self._options = {
            "device": config["device"],
            "checkpoint_seconds": config["checkpoint_seconds"],
            "commit": commit,
        }

    def blocks(self, experiment: Experiment) -> list[str]:
        folder = Path(self._path(layout.SPLIT, experiment=experiment.name, block="")).parents[1]
        return plan_blocks(experiment.trial_numbers, experiment.section["trials_per_job"], folder)

    def rows(self, experiment: Experiment) -> list[str]:
        """Every file of rows that the experiment needs."""
        return [
            self._path(layout.ROWS, experiment=experiment.name, block=block, task=task, method=name)
            for block in self.blocks(experiment)
            for task in experiment.tasks
            for name in experiment.methods
        ]

    def every_job(self, experiment: Experiment) -> Iterator[Job]:
        """The experiment's jobs, each once and after those that it reads from."""
        name, images = experiment.name, experiment.kind == "images"
        confidence = self.confidence_auxiliary if images else self.confidence_exact
        if images:
            yield self.download(name)
        for block in self.blocks(experiment):
            jobs = [self.split_images(name, block)] if images else []
            for task in experiment.tasks:
                if not images:
                    jobs.append(self.split_gaussians(name, block, parse_gaussian_task(task)[0]))
                jobs.append(confidence(name, block, task))
                for method in experiment.methods:
                    shared = self._model_task(name, task, method)
                    jobs.append(self.train(name, block, shared, method))
                    jobs.append(self.evaluate(name, block, task, method))
            yield from {tuple(job.outputs.values()): job for job in jobs}.values()

    def first_trial_files(self, experiment: Experiment, task: str) -> dict[str, str]:
        """The data and confidences of the first trial; for the Gaussians, its models too."""
        name, block = experiment.name, self.blocks(experiment)[0]
        if experiment.kind == "images":
            return self._training_data({"confidence"}, name, block, task)
        models = {f"models_{m}": self._models(name, block, task, m) for m in experiment.methods}
        return self._training_data({"confidence", "negatives"}, name, block, task) | models

    def download(self, experiment: str) -> Job:
        dataset = DATASETS[experiment]
        settings = {
            "sha256": [member.sha256 for a in dataset.archives for member in a.members],
            # How the bytes are found cannot change them, so only their reading counts.
            "code": fingerprint("pconflearn.experiments.data.decode"),
        }
        outputs = {
            f"{part}_{name}": self._images(experiment, part, name)
            for part in ("train", "test")
            for name in dataset.classes
        }
        options = {name: self._config[name] for name in ("data_dir", "mirrors")}
        return Job(
            "download", settings, {}, outputs, options | self._config["download"], experiment
        )

    def split_gaussians(self, experiment: str, block: str, task: str) -> Job:
        parts = ("positives", "negatives", "test")
        outputs = {part: self._points(experiment, block, task, part) for part in parts}
        settings = self._experiment(experiment).split_settings()
        return self._job("split_gaussians", settings, {}, outputs, experiment, block, task)

    def split_images(self, experiment: str, block: str) -> Job:
        classes = DATASETS[experiment].classes
        inputs = {name: self._images(experiment, "train", name) for name in classes}
        outputs = {"split": self._path(layout.SPLIT, experiment=experiment, block=block)}
        settings = self._experiment(experiment).split_settings()
        return self._job("split_images", settings, inputs, outputs, experiment, block)

    def confidence_exact(self, experiment: str, block: str, task: str) -> Job:
        return self._confidence("confidence_exact", set(), experiment, block, task)

    def confidence_auxiliary(self, experiment: str, block: str, task: str) -> Job:
        return self._confidence("confidence_auxiliary", {"negatives"}, experiment, block, task)

    def train(self, experiment: str, block: str, task: str, method: str) -> Job:
        chosen = self._experiment(experiment)
        inputs = self._training_data(chosen.method(method).needs, experiment, block, task)
        outputs = {"models": self._models(experiment, block, task, method)}
        settings = {"kind": chosen.kind, **chosen.train_settings(method)}
        return self._job("train", settings, inputs, outputs, experiment, block, task, method)

    def evaluate(self, experiment: str, block: str, task: str, method: str) -> Job:
        chosen = self._experiment(experiment)
        inputs = {"models": self._models(experiment, block, task, method)}
        if chosen.kind == "images":
            inputs["positives"] = self._images(experiment, "test", chosen.section["positive"])
            inputs["negatives"] = self._images(experiment, "test", task)
        else:
            inputs["test"] = self._points(experiment, block, task, "test")
        rows = self._path(layout.ROWS, experiment=experiment, block=block, task=task, method=method)
        settings = {"kind": chosen.kind, "trial": chosen.trial_settings(task, method)}
        return self._job(
            "evaluate", settings, inputs, {"rows": rows}, experiment, block, task, method
        )

    def _confidence(
        self, stage: str, needs: set[str], experiment: str, block: str, task: str
    ) -> Job:
        inputs = self._training_data(needs, experiment, block, task)
        path = self._path(layout.CONFIDENCE, experiment=experiment, block=block, task=task)
        settings = self._experiment(experiment).confidence_settings(task)
        return self._job(stage, settings, inputs, {"confidence": path}, experiment, block, task)

    def _training_data(
        self, needs: set[str], experiment: str, block: str, task: str
    ) -> dict[str, str]:
        chosen = self._experiment(experiment)
        if chosen.kind == "images":
            inputs = {
                "split": self._path(layout.SPLIT, experiment=experiment, block=block),
                "positives": self._images(experiment, "train", chosen.section["positive"]),
            }
            negatives = self._images(experiment, "train", task)
        else:
            inputs = {"positives": self._points(experiment, block, task, "positives")}
            negatives = self._points(experiment, block, task, "negatives")
        confidence = self._path(layout.CONFIDENCE, experiment=experiment, block=block, task=task)
        optional = {"negatives": negatives, "confidence": confidence}
        return inputs | {name: optional[name] for name in sorted(needs)}

    def _job(
        self,
        stage: str,
        settings: Settings,
        inputs: dict[str, str],
        outputs: dict[str, str],
        experiment: str,
        block: str,
        task: str = "",
        method: str = "",
    ) -> Job:
        modules = self._experiment(experiment).method(method).modules if method else []
        settings = settings | {"code": stage_fingerprint(stage, *modules)}
        trials = block_trials(block)
        return Job(
            stage, settings, inputs, outputs, self._options, experiment, task, method, trials
        )

    def _model_task(self, experiment: str, task: str, method: str) -> str:
        chosen = self._experiment(experiment)
        # Such a method sees only the positives, which every pair shares.
        is_shared = chosen.kind == "images" and not chosen.method(method).needs
        return layout.ALL_PAIRS if is_shared else task

    def _models(self, experiment: str, block: str, task: str, method: str) -> str:
        task = self._model_task(experiment, task, method)
        return self._path(
            layout.MODELS, experiment=experiment, block=block, task=task, method=method
        )

    def _images(self, experiment: str, part: str, name: str) -> str:
        return self._path(layout.IMAGES, experiment=experiment, part=part, image_class=name)

    def _points(self, experiment: str, block: str, task: str, part: str) -> str:
        setup, _ = parse_gaussian_task(task)
        return self._path(layout.POINTS, experiment=experiment, block=block, task=setup, part=part)

    def _path(self, template: str, **wildcards: str) -> str:
        return f"{self._root}/{template.format(**wildcards)}"

    def _experiment(self, name: str) -> Experiment:
        return Experiment(name, self._config)
