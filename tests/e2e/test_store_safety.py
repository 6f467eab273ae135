"""Kills, races, damage and bad disks. Whatever happens, the next run gets a whole environment."""

import json
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.node import Executor
from support.project import FATWOOD
from support.registry import PLACEHOLDER, Registry
from support.scripts import script
from support.tools import remove_store, spark_home

PACKAGES = ["alpha", "beta", "gamma", "delta"]


def files_of(name):
    chance = random.Random(name)
    files = {f"share/{name}/{n % 7}/{n}": chance.randbytes(chance.randrange(1, 3000)) for n in range(120)}
    files[f"lib/{name}.bin"] = chance.randbytes(500) * (10_000 if name == "alpha" else 10)
    return {**files, f"etc/{name}": f"{name} lives in {PLACEHOLDER}".encode()}


FILES = {name: files_of(name) for name in PACKAGES}


def assert_whole(prefix, names=PACKAGES):
    found = {str(path.relative_to(prefix)): path.read_bytes() for path in Path(prefix).rglob("*") if path.is_file()}
    relocated = {
        path: content.replace(PLACEHOLDER.encode(), str(prefix).encode())
        for name in names
        for path, content in FILES[name].items()
    }
    assert found.keys() == relocated.keys()
    assert [path for path in found if found[path] != relocated[path]] == []


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    with Registry(tmp_path_factory.mktemp("registry")) as registry:
        for name in PACKAGES:
            registry.add_conda(name, "1", files=FILES[name])
        yield registry.channel


class Site:
    """A project with a cache and a store of its own."""

    def __init__(self, project, channel, folder):
        self.project, self.channel, self.folder = project, channel, folder
        self.cache, self.store = folder / "cache", folder / "store"
        project.variables.update(FATWOOD_CACHE=str(self.cache), FATWOOD_STORE=str(self.store))
        self.choose(PACKAGES)

    def choose(self, names):
        self.project.manifest(f'[conda]\nchannels = ["{self.channel}"]\npackages = {json.dumps(list(names))}\n')

    def build(self):
        return self.project.json("build")["description"]

    def prefix(self):
        return Path(self.project.fatwood("run", "printenv", "FATWOOD_PREFIX").stdout.strip())

    def under_mount(self, mounting, status=0):
        """Runs a job where `mounting` has put a file system at $FATWOOD_STORE. Defaults land in a private /var/tmp."""
        self.build()
        self.store.mkdir(exist_ok=True)
        self.project.variables["SPARK_HOME"] = str(self.folder / "spark")
        (self.folder / "spark").mkdir()
        mounts = f'mount --rbind "$0" "$SPARK_HOME" && mount -t tmpfs none /var/tmp && {mounting} && exec "$@"'
        job = [FATWOOD, "run", "sh", "-c", 'cat "$FATWOOD_PREFIX/etc/alpha"']
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounts, spark_home(), *job]
        result = subprocess.run(
            command, cwd=self.project.folder, env=self.project.variables, capture_output=True, text=True
        )
        assert result.returncode == status, result.stderr
        return result


@pytest.fixture
def site(project, channel, tmp_path):
    return Site(project, channel, tmp_path)


def start_victim(site, phase, description):
    """Undoes the phase's work and starts it again. Returns its process, and a function that sees it to its end."""
    if phase in ("fetch", "assembly"):
        remove_store(site.store if phase == "fetch" else site.store / "v1/trees")
        executor = Executor(description, site.store, site.folder / "launcher")

        def finish():
            with executor:
                executor.set_up()

        return executor.process, finish
    if phase == "lock":
        (site.project.folder / "fatwood.lock").unlink()
        shutil.rmtree(site.cache / "conda-v1", ignore_errors=True)
    if phase == "build":
        shutil.rmtree(site.cache)
    arguments = ["cache", "prune", "--all"] if phase == "prune" else [phase]
    process = site.project.start("-q", *arguments, stdout=subprocess.DEVNULL)
    return process, process.wait


@pytest.mark.parametrize("points", [2, pytest.param(40, marks=pytest.mark.heavy)])
@pytest.mark.parametrize("phase", ["lock", "build", "fetch", "assembly", "prune"])
def test_the_run_after_a_kill_succeeds(site, phase, points):
    chance = random.Random(phase)
    description = site.build()
    site.prefix()
    kills, window = 0, 1.0
    while kills < points:
        process, finish = start_victim(site, phase, description)
        start = time.monotonic()
        killer = threading.Timer(chance.random() * window, process.kill)
        killer.start()
        finish()
        killer.cancel()
        if process.returncode == -signal.SIGKILL:
            kills += 1
        else:
            assert process.returncode == 0
            window = time.monotonic() - start
        assert_whole(site.prefix())
    site.project.fatwood("cache", "verify")


@pytest.mark.parametrize("pruning", [[], ["--max-size", "0"]])
def test_sixteen_processes_assemble_while_the_store_is_pruned(site, pruning):
    choices = [PACKAGES, PACKAGES[:2], PACKAGES[1:], PACKAGES[::3]]
    descriptions = []
    for names in choices:
        site.choose(names)
        descriptions.append(site.build())
    all_ready = threading.Barrier(17, timeout=120)
    all_checked = threading.Event()

    def executor(number):
        with Executor(descriptions[number % 4], site.store, site.folder / f"launcher-{number}") as node:
            ready = node.set_up()
            all_ready.wait()
            all_checked.wait(120)
            assert_whole(ready["prefix"], choices[number % 4])
            return ready

    with ThreadPoolExecutor(16) as pool:
        results = [pool.submit(executor, number) for number in range(16)]
        while all_ready.n_waiting < 16 and not any(result.done() for result in results):
            site.project.fatwood("cache", "prune", *pruning)
        all_ready.wait()
        site.project.fatwood("cache", "prune", "--all")
        all_checked.set()
    fetched = [package for result in results for package in result.result()["fetched_packages"]]
    assert sorted(fetched) == sorted(f"conda:{name}" for name in PACKAGES)
    assert sum(not result.result()["warm"] for result in results) == len(choices)


@pytest.mark.parametrize("harm", [lambda data: data[: len(data) // 2], lambda data: data[:40] + b"?" + data[41:]])
def test_a_damaged_layer_in_the_cache_is_built_again(site, harm):
    site.build()
    for layer in (site.cache / "built-v1/layers").iterdir():
        layer.write_bytes(harm(layer.read_bytes()))
    assert_whole(site.prefix())


def test_verify_names_damaged_packages_and_the_next_job_repairs_them(site):
    prefix = site.prefix()
    assert site.project.json("cache", "verify") == {"findings": []}
    (prefix / "lib/beta.bin").chmod(0o644)
    (prefix / "lib/beta.bin").write_bytes(b"changed")
    gamma = next(layer["id"] for layer in site.project.json("build")["layers"] if layer["package"] == "conda:gamma")
    os.truncate(site.cache / f"built-v1/layers/{gamma}.layer", 100)

    findings = site.project.json("cache", "verify", status=1)["findings"]
    assert [finding["subject"] for finding in findings] == ["conda:gamma", "conda:beta"]
    assert_whole(site.prefix())
    site.project.fatwood("cache", "verify")


def test_a_store_heals_after_a_cleaner(site):
    chance = random.Random(1)
    for _ in range(5):
        site.prefix()
        subprocess.run(["find", site.store, "-type", "d", "-exec", "chmod", "u+w", "{}", "+"], check=True)
        for path in chance.sample(sorted(site.store.rglob("*")), 40):
            subprocess.run(["rm", "-rf", path], check=True)
        assert_whole(site.prefix())


def test_info_shows_what_takes_the_room_and_the_limit_drops_the_oldest(site):
    site.project.variables["FATWOOD_STORE_LIMIT"] = "6.5MB"
    prefixes = []
    for names in (["beta"], ["gamma"], ["alpha"]):
        site.choose(names)
        prefixes.append(site.prefix())
    store = site.project.json("cache", "info")["store"]
    assert [Path(entry["prefix"]) for entry in store["environments"]] == [prefixes[2], prefixes[1]]
    assert store["bytes"] <= store["limit"] and not prefixes[0].exists()
    assert "conda:alpha (5.5 MB)" in site.project.fatwood("cache", "info").stdout


def test_the_limit_counts_what_small_files_and_scripts_take_of_the_disk(site):
    for number in range(3000):
        site.project.write(f"small/{number % 300}/{number}", str(number))
    large = script("large", 'head -c 9000000 /dev/urandom > "$FATWOOD_PREFIX/large"')
    for manifest in ('[files]\nsmall = "small"\n', large):
        site.project.manifest(manifest)
        site.prefix()
        on_disk = int(subprocess.check_output(["du", "-sB1", site.store]).split()[0])
        assert 0.9 < site.project.json("cache", "info")["store"]["bytes"] / on_disk < 1.2


@pytest.mark.parametrize("options, reason", [("noexec", "mounted noexec"), ("ro", "Read-only file system")])
def test_an_unusable_file_system_gets_a_fallback(site, options, reason):
    result = site.under_mount(f'mount -t tmpfs -o {options} none "$FATWOOD_STORE"')
    assert reason in result.stderr and result.stdout.startswith("alpha lives in /var/tmp/fatwood-0/")


def test_a_store_whose_path_is_too_long_gets_a_fallback(site):
    result = site.under_mount(f'export FATWOOD_STORE="$FATWOOD_STORE/{"long" * 60}"')
    assert "too long" in result.stderr and result.stdout.startswith("alpha lives in /var/tmp/fatwood-0/")


def test_another_users_store_is_not_used(site):
    if os.geteuid() == 0:
        site.store.mkdir()
        os.chown(site.store, 1, 1)
    else:
        site.project.variables["FATWOOD_STORE"] = "/usr"
    assert "belongs to another user" in site.project.fatwood("cache", "info").stderr


def test_a_full_disk_gets_a_clear_error(site):
    result = site.under_mount('mount -t tmpfs -o size=2m none "$FATWOOD_STORE"', status=1)
    assert "No space left on device" in result.stderr and "FATWOOD_STORE" in result.stderr
