"""Secrets' files, logins and version control's folders that lie among code and data."""

import pytest

from support.backend import local_package
from support.locking import TARGET, LockingProject
from support.registry import Registry, write_tree

PRIVATE = [".env", ".env.local", ".git/config", ".hg/hgrc", ".svn/wc.db", ".netrc", "deep/.ssh/id", ".aws/credentials"]
DATA = [".env.example", ".gitignore", "array/.zarray", ".cache/table", "app.env", "deep/key.txt"]
SECRETS = """
[secrets]
KEY = {{ file = "{0}/key.pem" }}
[profile.staging.secrets]
KEY = {{ file = "{0}/staging.pem" }}
"""
NAMED = [
    ".env",
    ".env.local",
    ".git",
    ".hg",
    ".svn",
    ".netrc",
    "deep/.ssh",
    ".aws",
    "copy",
    "alias",
    "settings",
    "cloud",
]


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def project(tmp_path, registry):
    return LockingProject(tmp_path / "a folder é", registry)


def fill(folder):
    write_tree(folder, {name: f"hunter2 in {name}" for name in [*PRIVATE, "key.pem", "staging.pem"]})
    write_tree(folder, dict.fromkeys(DATA, "data") | {"copy": "hunter2 in key.pem"})
    for link, target in {"alias": "key.pem", "settings": ".env", "cloud": ".aws"}.items():
        (folder / link).symlink_to(target)


def assert_all_is_named(errors):
    assert "key.pem (the secret KEY)" in errors and "staging.pem (the secret KEY)" in errors
    assert [name for name in NAMED if name not in errors] == []


def test_a_files_folder_ships_its_data_and_names_what_is_private(project):
    fill(project.folder / "conf")
    project.manifest('[files]\nconf = "conf"\n' + SECRETS.format("conf"))
    assert project.shipped("conf") == sorted(DATA)
    assert_all_is_named(project.fatwood("build").stderr)
    assert b"hunter2" not in project.stored_bytes()


def test_a_file_that_is_named_itself_ships_unless_it_is_a_secret_of_any_profile(project):
    fill(project.folder / "conf")
    project.manifest('[files]\n"etc/.env" = "conf/.env"\n"etc/ssh" = "conf/deep/.ssh"\n')
    assert project.shipped("etc") == [".env", "ssh/id"]
    for name in ("alias", "staging.pem"):
        project.manifest(f'[files]\nkey = "conf/{name}"\n' + SECRETS.format("conf"))
        assert "holds the secret KEY" in project.fatwood("build", status=2).stderr


@pytest.mark.parametrize("kind", ["application", "project", "package"])
def test_python_code_ships_its_data_and_names_what_is_private(project, kind):
    write_tree(project.folder / "code", local_package("etl"))
    if kind == "application":
        project.write("code/pyproject.toml", '[project]\nname = "etl"\nversion = "1"\n')
    fill(project.folder / "code/etl")
    packages, own = (["./code"], "") if kind == "package" else ([], 'project = "code"')
    project.want_pypi(*packages, more=own + SECRETS.format("code/etl"))
    assert project.shipped("lib/*/site-p*/etl") == sorted(["__init__.py", *DATA])
    assert_all_is_named(project.fatwood("build").stderr)
    stored = project.stored_bytes()
    assert b"hunter2" not in stored and b"key.pem" not in stored


def test_a_file_that_becomes_a_secret_leaves_the_layer(project):
    write_tree(project.folder, local_package("etl") | {"etl/word": "abc"})
    project.want_pypi(more='project = "."')
    assert project.shipped("lib/*/site-project/etl") == ["__init__.py", "word"]
    project.want_pypi(more='project = "."\n[secrets]\nWORD = { file = "etl/word" }')
    assert project.shipped("lib/*/site-project/etl") == ["__init__.py"]


@pytest.mark.heavy
def test_executors_get_the_data_and_the_linked_folders_and_nothing_private(project, cluster):
    project.share_conda_cache()
    project.write("pyproject.toml", '[project]\nname = "etl"\nversion = "1"\n')
    write_tree(project.folder, {"data/table": "", "src/etl/__init__.py": ""})
    for folder, outside in (("src/etl", "../../data"), ("conf", "../data")):
        fill(write_tree(project.folder / folder, {"v2/model": ""}))
        (project.folder / folder / "latest").symlink_to("v2")
        (project.folder / folder / "data").symlink_to(outside)
    project.manifest(f'{TARGET}[python]\nproject = "."\n[files]\nconf = "conf"\n' + SECRETS.format("src/etl"))
    body = """
        import etl
        roots = [os.path.dirname(etl.__file__), os.environ["FATWOOD_PREFIX"] + "/conf"]
        return [
            sorted(
                os.path.relpath(f"{top}/{name}", root)
                for top, _, names in os.walk(root, followlinks=True)
                for name in names
                if not name.startswith("__init__")
            )
            for root in roots
        ]
    """
    wanted = sorted([*DATA, "v2/model", "latest/model", "data/table"])
    assert list(project.on_every_executor(cluster, body).seen.values()) == [[wanted, wanted]] * 3
