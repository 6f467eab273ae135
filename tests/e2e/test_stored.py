"""What each earlier release stored still opens whole, and runs. tests/stored/make.py adds a release."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from stored.machine import SECRET, STORE, VOLUME, machine_in
from support.maven import compiled, jar_of
from support.platform_nodes import DatabricksNode
from support.registry import write_tree
from support.tools import BUILD, REPOSITORY, remove_store, spark_home

RELEASES = sorted(path.parent for path in (REPOSITORY / "tests/stored").glob("*/files.tar.xz"))

# One word from each thing that the manifest declares, but for its jars.
LOOK = """
stored-wheel; stored-tool; cat "$NOTE"; echo; cat "$FATWOOD_PREFIX/made"; echo "$PREPARED_WITH"
python3 -c 'import near; print("near", near.VERSION)'
"""
WHOLE = f"wheel 1.0\nactivated relocated\nnoted\nmade\n{len(SECRET)}\nnear 1.0\n"

JOB = f"""
import json, os, subprocess
import stored_wheel
from pyspark.sql import SparkSession, types

def look(_):
    return [[subprocess.check_output({LOOK!r}, shell=True, text=True), os.environ["TOKEN"], os.getenv("WORKER_NAME")]]

spark = SparkSession.builder.getOrCreate()
spark.udf.registerJavaFunction("own", "Own", types.StringType())
print("SEEN", json.dumps({{
    "nodes": look(None) + sorted(spark.sparkContext.range(2, numSlices=2).barrier().mapPartitions(look).collect()),
    "jars": spark.sql("select own() from range(1)").first()[0],
    "setting": spark.conf.get("spark.stored.team"),
}}))
"""


def unpack(archive, folder):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xpf", archive, "--no-same-owner", "-C", folder], check=True)
    return folder


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path_factory):
    """Its files, which a test copies before it changes them."""
    folder = unpack(request.param / "files.tar.xz", tmp_path_factory.mktemp("release"))
    shutil.copytree(request.param, folder / "project", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.xz"))
    return folder


@contextmanager
def machine_with(release, root):
    with machine_in(root) as machine:
        subprocess.run(["cp", "-a", f"{release}/.", root], check=True)
        yield machine
    remove_store(machine.store)


@pytest.fixture
def machine(release, tmp_path):
    """Has all that the release stored, and an empty cache."""
    with machine_with(release, tmp_path) as machine:
        yield machine


@pytest.fixture(scope="module")
def builder(release, tmp_path_factory):
    """Shared by the tests that build the stored project, and has no store at first."""
    with machine_with(release, tmp_path_factory.mktemp("builder")) as machine:
        remove_store(machine.store)
        yield machine


def address_in(publication):
    (address,) = (publication / "publications").iterdir()
    return address


def start_old_program(machine, script):
    """The archive holds the release's own fatwood-node."""
    folder = unpack(machine.root / "archive/environment.tar.gz", machine.root / "unpacked")
    return machine.start_program(folder / "bin/run", "sh", "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def seen_by_old_program(machine):
    return start_old_program(machine, LOOK).communicate(timeout=120)[0]


def objects_of(machine):
    return {path: path.stat().st_ino for path in machine.store.glob("v1/objects/*/*")}


def trees_of(machine):
    return {tree["prefix"]: tree for tree in machine.json("cache", "info")["store"]["environments"]}


def assert_job_ran(output, cluster):
    seen = json.loads(next(line for line in output.splitlines() if line.startswith("SEEN "))[len("SEEN ") :])
    names = [None, *sorted(worker.name for worker in cluster.workers)]
    assert seen == {"nodes": [[WHOLE, SECRET, name] for name in names], "jars": "own library", "setting": "blue"}


def test_a_lock_is_current_and_its_environment_runs(builder, release):
    builder.registry.add_wheel("stored-base", "2.0")
    assert builder.fatwood("--locked", "run", "sh", "-c", LOOK).stdout == WHOLE
    jars = builder.shell('find "$FATWOOD_PREFIX/" -name "*.jar" -printf "%f\\n"', "--locked").split()
    assert len(jars) == 3 and all(any(name in jar for jar in jars) for name in ("own", "library-1.0", "base-1.0"))
    builder.fatwood("lock")
    assert builder.lock_text == (release / "project/fatwood.lock").read_text()


def test_a_target_file_gives_its_facts_and_classes_and_its_lock_runs(builder):
    captured = ["--profile", "captured", "--locked"]
    target = builder.json(*captured, "target", "show")
    facts = {"origin": "captured", "spark": "3.5.5", "scala": "2.12", "java": "17", "glibc": "2.36", "assumed": []}
    assert {name: target[name] for name in facts} == facts
    assert builder.json(*captured, "check", "own.jar")["findings"] == []
    # A class that this machine's Spark has, and the captured one lacks.
    builder.write("other/fatwood.toml", '[target]\nfile = "../cluster.target"')
    source = {"Job.java": "public class Job extends org.apache.spark.ml.Pipeline {}"}
    (builder.folder / "other/job.jar").write_bytes(jar_of(compiled(builder.root / "java", source, spark_home())))
    assert (
        "ml.Pipeline"
        in builder.fatwood("--manifest", "other/fatwood.toml", "check", "other/job.jar", status=None).stdout
    )
    assert builder.fatwood(*captured, "run", "sh", "-c", LOOK).stdout == WHOLE


@pytest.fixture
def published(machine, cluster):
    """Where the workers can read it, for a machine with no manifest."""
    folder = shutil.copytree(machine.root / "publication", cluster.folder / "stored")
    (machine.folder / "fatwood.toml").unlink()
    machine.variables["FATWOOD_STORE"] = str(machine.root / "new-store")
    machine.write("job.py", JOB)
    yield address_in(folder)
    shutil.rmtree(folder)


def test_a_publication_runs_on_the_cluster(machine, published, cluster):
    cluster.clear_stores()
    assert_job_ran(machine.fatwood("--env", published, "submit", *cluster.options(), "job.py").stdout, cluster)
    logs = machine.json("--env", published, "logs")["logs"]
    assert sorted(log["output"] for log in logs) == ["preparing the driver\n"] + ["preparing the executor\n"] * 2


@pytest.mark.heavy
def test_a_publications_settings_run_under_plain_spark_submit(machine, published, cluster):
    settings = machine.json("--env", published, "export", "conf")
    options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
    assert_job_ran(machine.spark_submit(*cluster.options(), *options, "job.py").stdout, cluster)


def test_a_publication_can_be_copied_and_its_folder_published_to(machine):
    folder = machine.root / "publication"
    address = address_in(folder)
    copy = machine.fatwood("--env", address, "publish", machine.root / "copy").stdout.strip()
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    machine.manifest('[files]\n"share/note" = "note.txt"')
    machine.fatwood("publish", folder)
    assert all(path.read_bytes() == content for path, content in before.items())
    remove_store(machine.store)
    assert machine.fatwood("--env", copy, "run", "sh", "-c", LOOK).stdout == WHOLE


def test_an_archive_runs_in_a_store_that_the_current_product_made(machine):
    remove_store(machine.store)
    run = ["--env", address_in(machine.root / "publication"), "run", "sh", "-c", LOOK]
    assert machine.fatwood(*run).stdout == WHOLE
    objects = objects_of(machine)
    assert seen_by_old_program(machine) == WHOLE
    assert machine.fatwood(*run).stdout == WHOLE
    assert objects_of(machine) == objects and machine.json("cache", "verify")["findings"] == []


def test_a_platform_export_installs_and_can_be_upgraded_and_gone_back_to(machine, builder):
    storage = machine.root / "storage"
    uploaded = shutil.copytree(machine.root / "export", storage / VOLUME.lstrip("/"))
    node = DatabricksNode(machine.root / "node", storage, is_driver=True)

    def install(settings):
        return node.start({"init_scripts": settings["init_scripts"]}, variables={"TOKEN": SECRET})

    def seen():
        return node.run("/opt/fatwood/bin/run", "sh", "-c", LOOK).stdout

    old = json.loads((uploaded / "databricks-cluster.json").read_text())
    log = install(old).stdout
    assert seen() == WHOLE
    write_tree(machine.folder, {"logs/c/init_scripts/c_10_0_0_5/20260131_120000_00_fatwood.sh.stdout.log": log})
    logs = machine.json("logs", "--from", "logs")["logs"]
    assert [(log["script"], log["state"]) for log in logs] == [("fatwood", "succeeded"), ("prepare", "succeeded")]

    machine.write("note.txt", "edited")
    manifest = machine.folder / "fatwood.toml"
    builder.fatwood("--manifest", manifest, "--locked", "export", "databricks", "-o", uploaded, "--volume", VOLUME)
    install(json.loads((uploaded / "databricks-cluster.json").read_text()))
    assert seen() == WHOLE.replace("noted", "edited")
    install(old)
    assert seen() == WHOLE
    remove_store(node.root)


@pytest.mark.parametrize("has_restarted", [True, False], ids=["after a restart", "in the same boot"])
def test_a_stores_objects_are_used_and_nothing_is_fetched(machine, has_restarted):
    if not has_restarted:
        shutil.copyfile("/proc/sys/kernel/random/boot_id", machine.store / "v1/boot")
    objects = objects_of(machine)
    # The current fatwood-node, with the stored environment and none of its layers.
    folder = unpack(machine.root / "archive/environment.tar.gz", machine.root / "unpacked")
    shutil.rmtree(folder / "layers")
    (folder / "bin/python").unlink()
    shutil.copy(BUILD / "bin/fatwood-node", folder / "bin/python")
    running = machine.start_program(folder / "bin/run", "sh", "-c", LOOK, stdout=subprocess.PIPE)
    assert running.communicate(timeout=120)[0] == WHOLE
    assert objects and objects_of(machine) == objects


def test_cache_commands_understand_a_store(machine):
    trees = trees_of(machine)
    assert {Path(prefix).name for prefix in trees} == {path.stem for path in machine.store.glob("v1/trees/*.state")}
    assert all(tree["layers"] and not tree["in_use"] for tree in trees.values())
    assert machine.json("cache", "verify")["findings"] == []

    (word,) = (path for path in objects_of(machine) if path.read_bytes() == b"relocated")
    word.chmod(0o644)
    word.write_text("corrupted")
    assert machine.json("cache", "verify", status=1)["findings"]
    assert seen_by_old_program(machine) == WHOLE

    count = len(trees_of(machine))
    assert machine.json("cache", "prune", "--all")["environments"] == count
    assert not objects_of(machine) and not list(machine.store.glob("v1/trees/*"))


def test_old_and_new_programs_share_a_store(machine):
    waiting = f'echo "$FATWOOD_PREFIX"; read line; {LOOK}'
    stored = trees_of(machine)
    old = start_old_program(machine, waiting)
    assert old.stdout.readline().startswith(STORE)
    address = address_in(machine.root / "publication")
    new = machine.start("--env", address, "run", "sh", "-c", waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert new.stdout.readline().startswith(STORE)

    # Only the stored trees are idle.
    machine.fatwood("cache", "prune", "--all")
    left = trees_of(machine)
    assert not left.keys() & stored.keys() and all(tree["in_use"] for tree in left.values())
    assert machine.json("cache", "verify")["findings"] == []
    assert seen_by_old_program(machine) == WHOLE
    assert [running.communicate("\n", timeout=120)[0] for running in (old, new)] == [WHOLE, WHOLE]
