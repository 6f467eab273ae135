"""A token in the address of a package, an index, a channel or a repository."""

import json
import shutil

import pytest

from support.backend import local_package
from support.locking import LockingProject
from support.maven import Repository, mirror, write_settings
from support.registry import Registry, wheel, write_tree

TOKEN = "t0ps3cret"
SIGNED = f"?sv=2024-01-01&se=2030-01-01T00%3A00%3A00Z&sig={TOKEN}%2B%3D"


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def project(tmp_path, registry):
    return LockingProject(tmp_path / "a folder é", registry)


def test_a_signature_is_sent_to_the_server_and_goes_nowhere_else(project, registry):
    queries = {
        "typed": SIGNED,
        "sourced": f"?X-Amz-Signature={TOKEN}",
        "static": SIGNED,
        "listed": f"?v=2&token={TOKEN}",
    }
    urls = {name: registry.put(*wheel(name, "1.0")) + query for name, query in queries.items()}
    static = f'[project]\nname = "tool"\nversion = "1.0"\ndependencies = ["static @ {urls["static"]}"]\n'
    write_tree(project.folder / "tool", local_package("tool", pyproject=static))
    write_tree(project.folder, local_package("etl", requires='text("needs/base.txt").splitlines()'))
    project.write("needs/base.txt", f"listed @ {urls['listed']}\n")
    more = f'project = "."\n[python.sources]\nsourced = {{ url = "{urls["sourced"]}" }}'
    project.want_pypi(urls["typed"], "sourced", "./tool", more=more)

    results = [project.fatwood("-v", "lock")]
    shutil.rmtree(project.cache / "pypi-v1")
    results.append(project.fatwood("-v", "--locked", "run", "python", "-c", "import typed, sourced, static, listed"))
    results += [project.fatwood(*words) for words in (["export", "sbom"], ["export", "pylock"], ["tree"])]

    assert [path for path in registry.requests if ".whl" in path and TOKEN not in path] == []
    assert TOKEN not in project.lock_text + "".join(result.stdout + result.stderr for result in results)
    assert TOKEN.encode() not in project.stored_bytes()
    assert project.lock()["listed"]["source"] == f"{registry.url}/listed-1.0-py3-none-any.whl?v=2"


def test_a_new_signature_changes_no_lock_and_a_lock_that_holds_one_loses_it(project, registry):
    url = registry.put(*wheel("typed", "1.0"))
    project.want_pypi(url + SIGNED)
    project.lock()
    clean = project.lock_text
    project.want_pypi(url + "?sv=2025-01-01&se=2031-01-01&sig=another")
    assert project.python("import typed; print(typed.VERSION)", "--locked") == "1.0"

    project.write("fatwood.lock", clean.replace(url, url + SIGNED))
    result = project.fatwood("--locked", "export", "sbom")
    assert "holds a credential" in result.stderr and TOKEN not in result.stdout + result.stderr
    assert TOKEN not in project.fatwood("lock").stdout
    assert project.lock_text == clean


def test_an_index_that_signs_its_links_leaves_no_signature_in_a_pylock(project, registry):
    registry.add_wheel("one", "1.0")
    page = registry.folder / "simple/one/index.html"
    page.write_text(page.read_text().replace("#", f"?sig={TOKEN}#"))
    project.want_pypi("one", more=f'[[python.index]]\nurl = "{registry.index}?token={TOKEN}"')
    assert TOKEN not in project.fatwood("export", "pylock").stdout + project.lock_text
    assert project.python("import one; print(one.VERSION)") == "1.0"


def test_a_failure_shows_no_token(project, registry, tmp_path):
    with Repository(tmp_path / "central") as central:
        write_settings(project, mirror(central))
        address = f"{registry.url}/absent?sig={TOKEN}"
        repositories = f'[maven]\npackages = ["t:a:1"]\nrepositories = {json.dumps([address])}\n'
        for ask in (
            lambda: project.want_pypi(f"{registry.url}/absent-1.0-py3-none-any.whl{SIGNED}"),
            lambda: project.want_conda("one", channels=[address]),
            lambda: project.manifest(repositories),
        ):
            ask()
            result = project.fatwood("-v", "--json", "lock", status=1)
            assert "absent" in result.stderr and TOKEN not in result.stdout + result.stderr
