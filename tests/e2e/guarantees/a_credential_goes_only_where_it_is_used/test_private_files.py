"""A file that only its owner can read, shipped under [files]."""

import os
import re
import stat
from pathlib import Path

import pytest

from support.scripts import files_holding
from support.tools import REPOSITORY

KEYTAB = "k3yt4b-0f-th3-j0b"


@pytest.fixture
def project(project):
    project.write("job.keytab", KEYTAB).chmod(0o600)
    project.write("notes", "for everyone")
    project.manifest('[files]\n"etc/job.keytab" = "job.keytab"\n"etc/notes" = "notes"')
    return project


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_to_others(folder):
    """The files that a user who has reached the folder can read."""
    if not mode_of(folder) & 0o011:
        return []
    files = [path for path in folder.iterdir() if path.is_file() and mode_of(path) & 0o044]
    return files + [path for child in folder.iterdir() if child.is_dir() for path in open_to_others(child)]


@pytest.mark.parametrize("mode", [None, 0o755, 0o1777])
def test_no_other_user_can_read_the_cache_and_a_folder_that_was_there_keeps_its_mode(project, tmp_path, mode):
    cache = tmp_path / "cache"
    project.variables["FATWOOD_CACHE"] = str(cache)
    if mode:
        (cache / "theirs").mkdir(parents=True)
        (cache / "theirs").chmod(0o755)
        cache.chmod(mode)
    project.fatwood("publish", "shared")
    project.fatwood("run", "true")
    assert files_holding(KEYTAB, cache) and not open_to_others(cache)
    assert mode_of(cache) == (mode or 0o700) and (not mode or mode_of(cache / "theirs") == 0o755)


def test_every_folder_that_any_command_keeps_in_the_cache_is_closed_beforehand(project, tmp_path):
    cache = tmp_path / "cache"
    project.variables["FATWOOD_CACHE"] = str(cache)
    cache.mkdir()
    cache.chmod(0o755)
    project.fatwood("cache", "info")
    sources = "".join(path.read_text() for path in (REPOSITORY / "src").rglob("*.?pp"))
    names = set(re.findall(r'cache(?:\(\))?\)? / "([a-z]+-v\d+)"', sources))
    assert "built-v1" in names and names <= {path.name for path in cache.iterdir() if mode_of(path) == 0o700}


def test_an_open_cache_is_closed_and_still_used(project, tmp_path):
    cache = tmp_path / "cache"
    project.variables["FATWOOD_CACHE"] = str(cache)
    project.fatwood("build")
    for folder in [cache, *filter(Path.is_dir, cache.rglob("*"))]:
        folder.chmod(0o755)
    layers = {path: path.stat().st_ino for path in cache.rglob("*.layer")}
    assert layers.keys() <= set(open_to_others(cache))
    project.fatwood("build")
    assert not open_to_others(cache) and {path: path.stat().st_ino for path in cache.rglob("*.layer")} == layers


def test_a_folder_that_another_user_made_in_a_shared_cache_is_not_written_to(project, tmp_path):
    cache = tmp_path / "cache"
    project.variables["FATWOOD_CACHE"] = str(cache)
    theirs = cache / "built-v1"
    theirs.mkdir(parents=True)
    theirs.chmod(0o777)
    cache.chmod(0o1777)
    # Only root can give a folder away. To anyone else it is their own, and is closed instead.
    is_root = os.geteuid() == 0
    os.chown(theirs, 1 if is_root else -1, -1)
    project.fatwood("build")
    assert files_holding(KEYTAB, cache / ("fatwood-0" if is_root else "built-v1")) and not open_to_others(cache)
    assert mode_of(theirs) == (0o777 if is_root else 0o700)


@pytest.mark.parametrize("command", ["publish dist", "export emr -o dist", "export archive -o dist"])
def test_a_copy_is_private_for_as_long_as_its_source_is(project, command):
    dist = project.folder / "dist"

    def copies():
        return set(files_holding(KEYTAB, dist) + list(dist.glob("*.tar.gz")))

    errors = project.fatwood(*command.split()).stderr
    assert '[files] "etc/job.keytab" holds a file that only its owner can read' in errors and "notes" not in errors
    assert copies() and not copies() & set(open_to_others(dist))

    (project.folder / "job.keytab").chmod(0o644)
    assert "only its owner" not in project.fatwood(*command.split()).stderr
    assert set(open_to_others(dist)) == set(filter(Path.is_file, dist.rglob("*")))


def test_workers_of_other_users_still_get_the_file_from_a_private_publication(project, cluster):
    address = project.fatwood("publish", cluster.folder / "with-a-keytab").stdout.strip()
    project.write(
        "job.py",
        """
        import os
        from pyspark import SparkContext

        read = lambda _: [open(os.environ["FATWOOD_PREFIX"] + "/etc/job.keytab").read()]
        print(*SparkContext().range(2, numSlices=2).barrier().mapPartitions(read).collect())
        """,
    )
    assert f"{KEYTAB} {KEYTAB}" in project.fatwood("--env", address, "submit", *cluster.options(), "job.py").stdout
