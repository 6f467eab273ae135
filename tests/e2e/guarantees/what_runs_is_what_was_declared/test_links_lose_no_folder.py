"""Symlinks in own code, local packages and [files] folders."""

import pytest

from support.backend import local_package
from support.locking import LockingProject
from support.registry import Registry, write_tree

KINDS = ["application", "project", "uv_build", "package", "files"]
UV_BUILD = """
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
[tool.uv.build-backend]
module-root = ""
"""
WHOLE = ["__init__.py", "data/table", "latest/model", "v2/model"]


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def project(tmp_path, registry):
    return LockingProject(tmp_path / "a folder é", registry)


def declare(project, kind):
    """Returns where code/etl then lies in the environment."""
    write_tree(project.folder / "code", local_package("etl") | {"etl/v2/model": "first", "data/table": "first"})
    (project.folder / "code/etl/latest").symlink_to("v2")
    (project.folder / "code/etl/data").symlink_to("../data")
    if kind == "files":
        project.manifest('[files]\netl = "code/etl"\n')
        return "etl"
    if kind in ("application", "uv_build"):
        backend = UV_BUILD if kind == "uv_build" else ""
        project.write("code/pyproject.toml", '[project]\nname = "etl"\nversion = "1"\n' + backend)
    project.want_pypi("./code") if kind == "package" else project.want_pypi(more='project = "code"')
    return "lib/*/site-p*/etl"


@pytest.mark.parametrize("kind", KINDS)
def test_each_name_of_a_folder_is_shipped_and_follows_an_edit(project, kind):
    place = declare(project, kind)
    assert project.shipped(place) == WHOLE
    write_tree(project.folder / "code", {"etl/v3/model": "second ", "data/table": "third"})
    (project.folder / "code/etl/latest").unlink()
    (project.folder / "code/etl/latest").symlink_to("v3")
    assert project.shell(f'cd "$FATWOOD_PREFIX"/{place}; cat latest/model data/table') == "second third"


@pytest.mark.parametrize("kind", KINDS)
def test_links_that_lead_in_a_circle_are_refused(project, kind):
    declare(project, kind)
    for name in ("one", "two"):
        (project.folder / "code/data" / name).symlink_to("../etl")
    assert "lead in a circle" in project.fatwood("build", status=2, timeout=120).stderr


def test_a_circle_outside_the_code_and_a_long_chain_of_links_do_no_harm(project):
    place = declare(project, "application")
    (project.folder / "code/itself").symlink_to(".")
    assert project.shipped(place) == WHOLE

    for number in range(8):
        (project.folder / f"chain{number}").mkdir()
        (project.folder / f"chain{number}/next").symlink_to(f"../chain{number + 1}")
    project.write("chain8/end", "")
    project.manifest('[files]\nchain = "chain0"\n')
    assert project.shipped("chain") == ["next/" * 8 + "end"]


@pytest.mark.heavy
def test_hatchling_loses_no_folder_either(project):
    del project.variables["UV_DEFAULT_INDEX"]
    place = declare(project, "project")
    hatchling = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    project.write("code/pyproject.toml", hatchling + '[project]\nname = "etl"\nversion = "1"\n')
    assert project.shipped(place) == WHOLE
