"""Whatever one job writes to its environment, the next finds the environment as it was declared."""

import pytest

from support.locking import TARGET
from support.project import Project
from support.scripts import script

PYTHON = TARGET + '[python]\nversion = "3.11"\npackages = ["certifi", "pip"]\n'
SETTINGS = '[files]\n"lib/python3.11/site-packages/settings.py" = "settings.txt"\n'
# Root needs no chmod.
APPEND = """
import certifi
try:
    roots = open(certifi.where(), "a")
except PermissionError:
    os.chmod(certifi.where(), 0o644)
    roots = open(certifi.where(), "a")
with roots:
    return roots.write("ROGUE")
"""
HAS_ROGUE = 'import certifi; return "ROGUE" in open(certifi.where()).read()'


def in_python(project, body):
    code = "import os\ndef look():\n" + "".join(f"    {line}\n" for line in body.splitlines()) + "print(look())"
    return project.fatwood("run", "python", "-c", code).stdout.strip()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture
def projects(tmp_path, store):
    pair = [Project(tmp_path / name) for name in ("ours", "theirs")]
    for project in pair:
        project.variables["FATWOOD_STORE"] = str(store)
        project.manifest(PYTHON)
    return pair


def test_modules_of_one_name_size_and_second_do_not_share_bytecode(projects):
    for project in projects:
        project.manifest(PYTHON + SETTINGS)
    for edit in range(6):
        projects[edit % 2].write("settings.txt", f"WORD = {edit}")
        assert in_python(projects[edit % 2], "import settings; return settings.WORD") == str(edit)


def test_pip_is_refused_with_a_hint_and_what_it_is_forced_to_add_is_seen_and_removed(projects):
    ours, theirs = projects
    ours.variables.update(PIP_CONFIG_FILE="/dev/null", PIP_BREAK_SYSTEM_PACKAGES="0")
    refusal = ours.fatwood("run", "python", "-m", "pip", "install", "--no-index", "six", status=1)
    assert "fatwood add" in refusal.stderr

    site = '"$FATWOOD_PREFIX/lib/python3.11/site-packages"'
    ours.fatwood("run", "sh", "-c", f"[ -w {site} ] || chmod u+w {site}; echo > {site}/forced.py")
    findings = ours.json("cache", "verify", status=1)["findings"]
    assert [finding["subject"].removesuffix("/forced.py") for finding in findings] == ["lib/python3.11/site-packages"]
    assert in_python(theirs, "import importlib.util as u; return u.find_spec('forced')") == "None"
    ours.fatwood("cache", "verify")


def test_a_line_appended_to_a_packages_file_reaches_no_later_job(projects):
    ours, theirs = projects
    theirs.write("settings.txt", "")
    theirs.manifest(PYTHON + SETTINGS)
    assert in_python(theirs, HAS_ROGUE) == "False"
    assert in_python(ours, APPEND) == "5"
    assert [in_python(project, HAS_ROGUE) for project in (theirs, ours)] == ["False", "False"]


@pytest.mark.heavy
def test_nor_does_it_on_the_cluster_where_nothing_can_be_added(project, cluster):
    project.manifest(PYTHON)
    assert set(project.on_every_executor(cluster, APPEND).seen.values()) == {5}
    body = HAS_ROGUE + ", os.getuid() != 0 and os.access(os.path.dirname(certifi.where()), os.W_OK)"
    assert list(project.on_every_executor(cluster, body).seen.values()) == [[False, False]] * 3


@pytest.mark.heavy
def test_a_script_may_still_call_pip(projects):
    projects[0].manifest(PYTHON + script("pip", "python -m pip install six"))
    assert in_python(projects[0], "import six; return six.PY3") == "True"
    assert in_python(projects[1], "import importlib.util as u; return u.find_spec('six')") == "None"
