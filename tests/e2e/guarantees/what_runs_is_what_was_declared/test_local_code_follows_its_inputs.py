"""Locks and layers of local Python code, against changes of the files that they were made from."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

from support.backend import local_package
from support.locking import TARGET, LockingProject
from support.registry import Registry, wheel, write_tree


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def project(tmp_path, registry):
    return LockingProject(tmp_path / "a folder é", registry)


def assert_outdated(project, evidence):
    before = project.lock_text
    for _ in range(2):
        errors = project.fatwood("lock", "--locked", status=1).stderr
        assert "out of date" in errors and evidence in errors
    assert project.lock_text == before


def starts_no_uv(project):
    return "uv pip" not in project.fatwood("-v", "--locked", "build").stderr


def test_a_change_in_dynamic_dependencies_outdates_the_lock(project, registry):
    for name, version in (("base", "1.0"), ("base", "2.0"), ("added", "1.0")):
        registry.add_wheel(name, version)
    write_tree(project.folder, local_package("etl", requires='text("requirements/base.txt").split()'))
    project.write("requirements/base.txt", "absent")
    project.want_pypi(more='project = "."')
    project.fatwood("lock", status=1)
    project.write("requirements/base.txt", "base<2")
    assert project.python("import base; print(base.VERSION)") == "1.0"
    project.write("etl/__init__.py", "EDITED = True")
    assert starts_no_uv(project)

    project.write("requirements/base.txt", "base>=2 added")
    assert_outdated(project, "base 1.0 -> 2.0")
    shutil.rmtree(project.cache)
    project.share_conda_cache()
    assert_outdated(project, "+ pypi:added")
    assert project.python("import base, added; print(base.VERSION)") == "2.0"

    project.write("requirements/base.txt", "added base>=2")
    project.fatwood("lock", "--locked")
    project.write("requirements/base.txt", "base>=2")
    assert "added" not in project.lock("--offline")


def test_a_change_in_a_path_dependency_outdates_the_lock(project, registry):
    registry.add_wheel("added", "1.0")
    head = '[project]\nname = "{}"\nversion = "1.0"\ndependencies = [{}]\n'
    project.write("pyproject.toml", head.format("etl", '"tool"') + '[tool.uv.sources]\ntool = { path = "../tool" }')
    tool = write_tree(project.folder.parent / "tool", local_package("tool", pyproject=head.format("tool", "")))
    project.want_pypi(more='project = "."')
    project.fatwood("build")
    assert starts_no_uv(project)
    shutil.rmtree(project.cache)
    project.share_conda_cache()
    project.fatwood("lock", "--locked")

    write_tree(tool, local_package("tool", pyproject=head.format("tool", '"added"')))
    assert_outdated(project, "+ pypi:added")
    assert project.lock()["tool"]["dependencies"] == ["pypi:added"]


@pytest.mark.parametrize("kind", ["project", "package"])
def test_local_code_is_built_again_when_anything_that_its_build_read_changes(project, kind):
    taken = """{
        "tool/taken": " ".join([
            text("target/built"),
            text("../outside"),
            text(".hidden/word"),
            subprocess.check_output(["sh", "-c", "cd ..; cat by-a-program"], text=True),
            *sorted(os.path.basename(path) for path in glob.glob("../listed/*")),
            str(os.path.exists("../optional")),
        ])
    }"""
    write_tree(project.folder / "tool", local_package("tool", more=taken))
    inputs = ["tool/target/built", "outside", "tool/.hidden/word", "by-a-program"]
    write_tree(project.folder, dict.fromkeys([*inputs, "listed/a"], "old"))
    project.want_pypi("./tool") if kind == "package" else project.want_pypi(more='project = "tool"')

    def seen():
        return project.shell('cat "$FATWOOD_PREFIX"/lib/*/site-p*/tool/taken').split()

    assert seen() == ["old"] * 4 + ["a", "False"]
    for count, name in enumerate(inputs, 1):
        project.write(name, "new")
        assert seen()[:4] == ["new"] * count + ["old"] * (4 - count)
    project.write("listed/b", "")
    assert seen()[4:] == ["a", "b", "False"]
    project.write("optional", "")
    assert seen()[4:] == ["a", "b", "True"]

    write_tree(project.folder, {"unread": "", "tool/target/unread": "", "tool/spark-warehouse/part": ""})
    assert starts_no_uv(project)


def test_a_file_that_decides_what_a_backend_copies_is_followed(project):
    chosen = '{path: text(path) for path in text("lists/shipped").split()}'
    write_tree(project.folder, local_package("etl", more=chosen) | {"one.py": "", "two.py": ""})
    project.want_pypi(more='project = "."')
    for name in ("one.py", "two.py"):
        project.write("lists/shipped", name)
        assert [path for path in project.shipped("lib/*/site-project") if "/" not in path] == [name]


def test_a_file_that_changes_while_it_is_built_from_is_not_taken_for_built(project):
    # The backend reads the file, and then waits on a pipe until the test has changed it.
    taken = '{"tool/taken": text("../outside") + (text("../pipe") if os.path.exists("../pipe") else "")}'
    write_tree(project.folder / "tool", local_package("tool", more=taken))
    project.write("outside", "old")
    project.want_pypi("./tool")
    project.lock()
    os.mkfifo(project.folder / "pipe")
    for _ in range(2):
        job = project.start("-q", "run", "sh", "-c", 'cat "$FATWOOD_PREFIX"/lib/*/*/tool/taken', stdout=subprocess.PIPE)
        deadline = time.monotonic() + 300
        while job.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                pipe = os.open(project.folder / "pipe", os.O_WRONLY | os.O_NONBLOCK)
                project.write("outside", "new")
                os.close(pipe)
                break
            time.sleep(0.02)
        seen = job.communicate(timeout=300)[0]
    assert seen == "new"


def test_a_local_wheel_that_is_rebuilt_in_place_is_installed_again(project):
    project.want_pypi("tool-1.0-py3-none-any.whl")
    for word in ("old", "new"):
        write_tree(project.folder, dict([wheel("tool", "1.0", files={"tool.py": f"WORD = {word!r}"})]))
        assert project.python("import tool; print(tool.WORD)") == word


@pytest.mark.heavy
def test_setuptools_and_the_compiler_are_followed_to_files_outside_the_package(tmp_path, registry):
    # An interpreter of its own: one that was unpacked under a path with a space cannot compile.
    project = LockingProject(tmp_path, registry)
    del project.variables["UV_DEFAULT_INDEX"]
    setup = """
        from setuptools import Extension, setup
        needs = open("requirements/base.txt").read().split()
        setup(name="tool", version="1", install_requires=needs, ext_modules=[Extension("tool", ["tool.c"])])
    """
    project.write("tool/setup.py", setup)
    project.write("tool/tool.c", '#include "../include/number.h"\nint number() { return NUMBER; }\n')
    project.write("tool/requirements/base.txt", "")
    project.manifest(f'{TARGET}[python]\ninterpreter = "cluster"\nversion = "3.11"\npackages = ["./tool"]\n')
    code = "import ctypes, importlib.util as u; print(ctypes.CDLL(u.find_spec('tool').origin).number())"
    for number in ("1", "2"):
        project.write("include/number.h", f"#define NUMBER {number}\n")
        assert project.python(code) == number
    assert starts_no_uv(project)
    project.write("tool/requirements/base.txt", "six")
    assert_outdated(project, "+ pypi:six")
