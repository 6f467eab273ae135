import pytest

from support.cluster import Cluster
from support.project import Project

pytest.register_assert_rewrite("support.reporting")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def node(project, tmp_path):
    """A project with a cache and a store of its own, for jobs that `fatwood run` starts."""
    project.variables.update(
        FATWOOD_CACHE=str(tmp_path / "cache"), FATWOOD_STORE=str(tmp_path / "store"), RUNS=str(tmp_path / "runs")
    )
    project.runs = lambda: len((tmp_path / "runs").read_text().split())
    project.shell = lambda text, **options: project.fatwood("run", "sh", "-c", text, **options)
    project.seen = lambda: dict(
        entry.split("=", 1) for entry in project.fatwood("run", "env", "-0").stdout.split("\0") if entry
    )
    return project


@pytest.fixture(scope="session")
def cluster():
    """Shared by all tests: one that adds a worker removes it again."""
    with Cluster() as running:
        yield running
