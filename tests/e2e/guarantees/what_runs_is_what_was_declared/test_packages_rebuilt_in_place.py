"""A repository that holds other bytes under a version that is locked."""

import shutil

import pytest

from support.backend import local_package
from support.locking import TARGET, LockingProject
from support.maven import Repository, jar_of, mirror, write_settings
from support.registry import Registry, wheel, write_tree


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def project(tmp_path, registry):
    return LockingProject(tmp_path / "a folder é", registry)


@pytest.fixture
def company(project, tmp_path):
    with Repository(tmp_path / "central") as central, Repository(tmp_path / "company") as company:
        write_settings(project, mirror(central))
        yield company


def ask_for(project, package, repository):
    project.manifest(f'[maven]\npackages = ["{package}"]\nrepositories = ["{repository}"]\n')


def jars(project, *options):
    return project.shell('cat "$FATWOOD_PREFIX"/jars/* | grep -ao "build-[0-9]"', *options).split()


def build(number):
    return jar_of({"a": f"build-{number}"})


@pytest.mark.parametrize("kind", ["installed", "deployed", "served"])
def test_a_rebuilt_snapshot_is_the_one_that_runs(project, company, kind):
    def publish(number, *dependencies):
        stamp = f"20260101.120000-{number}" if kind == "deployed" else ""
        company.publish("t:a:1-SNAPSHOT", *dependencies, jar=build(number), stamp=stamp)

    ask_for(project, "t:a:1-SNAPSHOT", company.url if kind == "served" else company.folder)
    publish(1)
    assert jars(project) == ["build-1"]
    assert ("Checking" in project.fatwood("--locked", "build").stderr) == (kind == "served")
    assert "Checking" not in project.fatwood("--locked", "--offline", "build").stderr

    company.publish("t:b:1", jar=build(9))
    publish(2, "t:b:1")
    assert "~ maven:t:a" in project.fatwood("--locked", "build", status=1).stderr
    assert jars(project) == ["build-2", "build-9"]


def test_a_release_rebuilt_in_a_folder_is_refused_until_it_is_accepted(project, company):
    ask_for(project, "t:a:1", company.folder)
    company.publish("t:a:1", jar=build(1))
    assert jars(project) == ["build-1"]
    company.publish("t:a:1", jar=build(2))
    assert "lock --upgrade t:a" in project.fatwood("build", status=1).stderr
    shutil.rmtree(project.cache / "grounds-v1")
    assert "lock --upgrade t:a" in project.fatwood("build", status=1).stderr
    project.lock("--upgrade", "t:a")
    assert jars(project, "--locked") == ["build-2"]


def test_a_local_jar_that_is_rebuilt_in_place_is_the_one_that_runs(project):
    project.manifest('[maven]\njars = ["own.jar"]\n')
    for number in (1, 2):
        (project.folder / "own.jar").write_bytes(build(number))
        assert jars(project) == [f"build-{number}"]


def test_a_package_rebuilt_in_a_folder_channel_is_refused_until_it_is_accepted(project, registry):
    project.want_conda("one", channels=[str(registry.folder / "tests")])
    registry.add_conda("one", "1.0", files={"share/one": "old"})
    project.fatwood("build")
    registry.add_conda("one", "1.0", files={"share/one": "new"})
    assert "lock --upgrade one" in project.fatwood("build", status=1).stderr
    project.lock("--upgrade", "one")
    assert project.shell('cat "$FATWOOD_PREFIX/share/one"') == "new"


def test_a_wheel_rebuilt_in_a_folder_index_is_refused_until_it_is_accepted(project, registry):
    def publish(word):
        registry.add_wheel("one", "1.0", files={"one.py": f"WORD = {word!r}"})
        page = registry.folder / "simple/one/index.html"
        page.write_text(page.read_text().replace('"/files', '"../../files'))

    project.want_pypi("one", more=f'[[python.index]]\nurl = "{registry.folder}/simple"')
    publish("old")
    assert project.python("import one; print(one.WORD)") == "old"
    publish("new")
    assert "lock --upgrade one" in project.fatwood("build", status=1).stderr
    project.lock("--upgrade", "one")
    assert project.python("import one; print(one.WORD)") == "new"


@pytest.mark.heavy
def test_executors_see_a_rebuilt_snapshot_a_rebuilt_package_and_a_new_requirement(project, registry, company, cluster):
    project.share_conda_cache()
    write_tree(project.folder, local_package("etl", requires='[text("requirements/base.txt")]'))
    write_tree(project.folder / "tool", local_package("tool", more='{"tool/taken.py": text("target/built")}'))
    maven = f'[maven]\npackages = ["t:a:1-SNAPSHOT"]\nrepositories = ["{company.folder}"]\n'
    project.manifest(f'{TARGET}[python]\nproject = "."\npackages = ["./tool"]\n{maven}')
    body = """
        import base, in_jar, tool.taken
        return [base.VERSION, in_jar.NUMBER, tool.taken.NUMBER]
    """
    for number in (1, 2):
        project.write("requirements/base.txt", f"base @ {registry.put(*wheel('base', str(number)))}?sig=token")
        project.write("tool/target/built", f"NUMBER = {number}")
        company.publish("t:a:1-SNAPSHOT", jar=jar_of({"in_jar.py": f"NUMBER = {number}"}))
        assert list(project.on_every_executor(cluster, body).seen.values()) == [[str(number), number, number]] * 3
