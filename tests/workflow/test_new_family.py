"""A family of experiments is added by new files and its section of the config."""

from tests.helpers.project import Project

FILES = {
    "__init__.py": "",
    "experiment.py": """
from pconflearn.experiments.config.fields import Count, Some
from pconflearn.experiments.families.gaussians.experiment import Synthetic, SyntheticSection
from pconflearn.experiments.families.grid.base import Grid, Point

class SizesSection(SyntheticSection):
    sizes: Some[Count]

class Sizes(Grid):
    section_type = SizesSection
    report = "sizes.report:SizesReport"
    repeats = Synthetic
    learner = "descent"

    def list_points(self):
        sizes = self.given.sizes
        return [Point(f"size_{n}", {"size": n}, self.at({"train_size": n})) for n in sizes]

EXPERIMENTS = {"sizes": Sizes}
""",
    "report.py": """
from pconflearn.experiments.report.section import ReportSection

class SizesReport(ReportSection):
    def task_columns(self, task):
        return {"Positives": f"{self.experiment.task(task).factors['size']} points"}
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
    family = project.folder / "src/pconflearn/experiments/families/sizes"
    family.mkdir()
    for name, text in FILES.items():
        (family / name).write_text(text)
    with (project.folder / "config/config.yaml").open("a") as config:
        config.write(DEFAULTS)
    project.configure(experiments=["sizes"], sizes={"sizes": [30]})
    project.snakemake("tables")
    assert list(project.accuracies()) == [("sizes", "A_size_30", "pconf", n) for n in "01"]
    assert "30 points" in (project.results / "tables/sizes.tex").read_text()
