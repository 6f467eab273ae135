"""`[python] project`: the user's own pyproject.toml."""

import subprocess

import pytest

from support.locking import TARGET, LockingProject
from support.registry import Registry, commit, source_tree

PYPROJECT = """
    [project]
    name = "etl"
    version = "0.7.3"
    requires-python = ">=3.11"
    dependencies = ["base", "pyspark>=3.5"]
    optional-dependencies = { fast = ["speedy"], unused = ["absent-extra"] }
    scripts = { etl = "etl:main" }

    [dependency-groups]
    jobs = ["grouped"]
"""
UV_BUILD = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        for name in ("base", "speedy", "grouped", "absent-extra"):
            running.add_wheel(name, "1.0")
        running.add_wheel("pyspark", "4.0.0")
        yield running


@pytest.fixture
def project(tmp_path, registry):
    project = LockingProject(tmp_path / "a folder é", registry)
    project.write("pyproject.toml", PYPROJECT + UV_BUILD)
    project.write("src/etl/__init__.py", "def main(): print('first')")
    project.want_pypi(more='project = "."')
    return project


def uv_lock(project):
    subprocess.run(["uv", "lock", "-q"], cwd=project.folder, env=project.variables, check=True)


def test_extras_groups_and_the_pins_of_uv_lock_are_honoured(project, registry):
    uv_lock(project)
    for name in ("base", "speedy", "grouped"):
        registry.add_wheel(name, "2.0")
    project.want_pypi(more='project = "."\nextras = ["fast"]\ngroups = ["jobs"]')

    locked = project.lock("--upgrade")

    assert {name: locked[name]["version"] for name in ("base", "speedy", "grouped", "pyspark")} == {
        "base": "1.0",
        "speedy": "1.0",
        "grouped": "1.0",
        "pyspark": "3.5.5",
    }
    assert "absent-extra" not in locked and locked["grouped"]["requested"]
    assert locked["etl"]["source"] == "."
    assert locked["etl"]["dependencies"] == ["pypi:base", "pypi:pyspark", "pypi:speedy"]
    assert "folder" not in project.lock_text

    (project.folder / "uv.lock").unlink()
    uv_lock(project)
    project.fatwood("lock", "--locked", status=1)
    assert project.versions()["base"] == "2.0"
    project.want_pypi("base<2", more='project = "."')
    assert "uv.lock" in project.fatwood("lock", status=1).stderr
    for typo in ('groups = ["jbos"]', 'extras = ["fsat"]'):
        project.want_pypi(more=f'project = "."\n{typo}')
        assert "did you mean" in project.fatwood("lock", status=2).stderr


def test_the_projects_own_sources_and_its_locked_commit_are_used(project, tmp_path):
    first = commit(tmp_path / "repository", source_tree("base", "3.0"))
    with Registry(tmp_path / "second") as second:
        second.add_wheel("speedy", "5.0")
        sources = f"""
            [tool.uv.sources]
            base = {{ git = "file://{tmp_path}/repository", branch = "main" }}
            speedy = {{ index = "second" }}
            [[tool.uv.index]]
            name = "second"
            url = "{second.index}"
            explicit = true
        """
        project.write("pyproject.toml", PYPROJECT + UV_BUILD + sources)
        uv_lock(project)
        commit(tmp_path / "repository", source_tree("base", "4.0"))
        project.want_pypi(more='project = "."\nextras = ["fast"]')
        assert project.lock()["base"]["source"].endswith(first)
        assert project.python("import base, speedy; print(base.VERSION, speedy.VERSION)") == "3.0 5.0"
        (project.folder / "uv.lock").unlink()
        assert project.lock()["base"]["source"].endswith(first)
        assert project.versions("--upgrade")["base"] == "4.0"


def test_an_edit_changes_no_lock_and_needs_no_build_but_a_new_file_or_setting_does(project):
    assert project.shell("etl") == "first"
    before = project.lock_text

    project.write("src/etl/__init__.py", "def main(): print('second')")
    result = project.fatwood("-v", "--locked", "run", "etl")
    assert result.stdout == "second\n" and "uv pip" not in result.stderr
    quick = project.shell("echo $FATWOOD_ENVIRONMENT")
    project.forget_layers()
    next((project.cache / "pypi-v1/layouts").iterdir()).write_text("damaged")
    assert project.shell("echo $FATWOOD_ENVIRONMENT") == quick

    project.write("src/etl/more.py", "WORD = 'new'")
    assert project.python("import etl.more; print(etl.more.WORD)", "--locked") == "new"
    (project.folder / "src/etl/more.py").unlink()
    assert project.python("import importlib.util as u; print(u.find_spec('etl.more'))") == "None"
    project.write("pyproject.toml", PYPROJECT.replace("{ etl =", "{ renamed =") + UV_BUILD)
    assert project.shell("renamed", "--locked") == "second"
    assert project.lock_text == before

    project.write("pyproject.toml", PYPROJECT.replace('"base",', '"base", "speedy",') + UV_BUILD)
    assert "speedy" in project.lock()


def test_an_application_with_no_build_system_ships_its_modules(project):
    project.write("app/pyproject.toml", "\ufeff" + PYPROJECT.replace("\n    ", "\r\n"))
    for path in ("job.py", "helpers/__init__.py", "helpers/table.csv", "data/big.csv", ".venv/x.py", ".env"):
        project.write(f"app/{path}", "")
    project.want_pypi(more='project = "app"')
    shipped = project.shell('cd "$FATWOOD_PREFIX"/lib/*/site-project && find . -type f ! -name "*.pyc" | sort')
    assert shipped.split() == ["./helpers/__init__.py", "./helpers/table.csv", "./job.py"]
    assert project.python("import helpers, base; print('site-project' in helpers.__file__)") == "True"

    project.want_pypi(more='project = "absent"')
    assert "has no pyproject.toml" in project.fatwood("lock", status=2).stderr


@pytest.mark.heavy
def test_setuptools_leaves_no_litter_and_a_version_in_the_code_is_followed(project):
    del project.variables["UV_DEFAULT_INDEX"]
    project.write(
        "pyproject.toml",
        """
        project = { name = "etl", dynamic = ["version"] }
        build-system = { requires = ["setuptools"], build-backend = "setuptools.build_meta" }
        tool.setuptools.dynamic.version = { attr = "etl.VERSION" }
        """,
    )
    for version in ("1.2.3", "1.2.4"):
        project.write("src/etl/__init__.py", f"VERSION = '{version}'")
        assert project.python("from importlib.metadata import version; print(version('etl'))") == version
    assert not (project.folder / "build").exists()


@pytest.mark.heavy
def test_on_a_cluster_an_edit_ships_only_that_code_and_reruns_no_script_that_does_not_read_it(
    project, registry, cluster
):
    init = '[[init]]\nname = "count"\ninputs = []\nrun = \'echo "RAN_AT=$(date +%s%N)" >> "$FATWOOD_ENV"\''
    project.manifest(f'{TARGET}[python]\nproject = "."\n{init}')
    body = """
        import base, etl
        return [etl.WORD, subprocess.check_output(["etl"], text=True), os.environ["RAN_AT"]]
    """
    runs = []
    for word in ("first", "second"):
        project.write("src/etl/__init__.py", f"WORD = {word!r}\ndef main(): print(WORD)")
        held = {path for worker in cluster.workers for path in worker.store.glob("*/layers/*")}
        runs.append(project.on_every_executor(cluster, body))
        assert [seen[:2] for seen in runs[-1].seen.values()] == [[word, word + "\n"]] * 3
    assert {node: seen[2] for node, seen in runs[0].seen.items()} == {n: s[2] for n, s in runs[1].seen.items()}
    assert len({path for worker in cluster.workers for path in worker.store.glob("*/layers/*")} - held) == 2
