import pytest

from tests.helpers.project import Project
from tests.helpers.steps import run_here


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A tiny run through to the report, in a folder with a space. Tests may only read it."""
    project = Project(tmp_path_factory.mktemp("run") / "a project")
    project.git("init", "--initial-branch=main")
    project.git("add", "src/pconflearn/core/risk.py")
    project.git("commit", "--message=First")
    project.output = project.snakemake()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished run, to change at will."""
    return Project(tmp_path / "a copy", finished)


@pytest.fixture
def run_directly(tmp_path):
    """Runs the tiny config with changes in this process, and gives the folder of its results."""

    def run(name="direct", **changes):
        run_here(tmp_path / name, changes)
        return tmp_path / name

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "finished" in item.fixturenames:  # so that only one test process makes that run
            item.add_marker(pytest.mark.xdist_group("finished"))
