"""A family of experiments is added by new files and its section of the config."""

from tests.helpers.project import Project

FILES = {
    "src/pconflearn/experiments/families/sizes.py": """
from pconflearn.experiments.families.gaussians.experiment import SetupTask
from pconflearn.experiments.families.gaussians.experiment import Synthetic
from pconflearn.experiments.families.gaussians.experiment import SyntheticSection
from pconflearn.experiments.config.fields import Count
from pconflearn.experiments.config.fields import Some

class SizesSection(SyntheticSection):
    sizes: Some[Count]

class Sizes(Synthetic):
    family = "sizes"
    section_type = SizesSection
    is_ours = True

    def list_tasks(self):
        return [SetupTask("A", size, "size", "train_size") for size in self.resolved.sizes]

EXPERIMENTS = {"sizes": Sizes}
""",
    "src/pconflearn/report/sections/sizes.py": """
from pconflearn.experiments.report.section import ReportSection

class Sizes(ReportSection):
    def task_columns(self, task):
        return {"Positives": f"{self.experiment.task(task).value} points"}

SECTION = Sizes
""",
}
DEFAULTS = """
sizes:
  sizes: [10]
  setups: [A]
  methods: [pconf]
  max_trials: null
  trials_per_job: 20
  train_size: 500
  test_size: 100
  epochs: 50
  learning_rate: 0.001
  ocsvm: {nu: 0.05, gamma: 0.1}
"""


def test_a_new_family_runs_through_to_its_table(tmp_path):
    project = Project(tmp_path / "project")
    for path, text in FILES.items():
        (project.folder / path).write_text(text)
    with (project.folder / "config/config.yaml").open("a") as config:
        config.write(DEFAULTS)
    project.configure(experiments=["sizes"], sizes={"sizes": [30]})
    project.snakemake("tables")
    assert list(project.accuracies()) == [("sizes", "A_size_30", "pconf", n) for n in "01"]
    assert "30 points" in (project.results / "tables/sizes.tex").read_text()
