"""Which target a command uses, and the Spark and Java that fatwood fetches where there is none."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support.tools import spark_home


def without(project, tmp_path, *programs):
    """Leaves on the PATH everything but `programs`, and unsets the variables that point at them."""
    links = tmp_path / "bin"
    links.mkdir()
    for folder in map(Path, os.environ["PATH"].split(":")):
        for program in folder.iterdir() if folder.is_dir() else []:
            if not program.name.startswith(programs) and not (links / program.name).is_symlink():
                (links / program.name).symlink_to(program)
    project.variables["PATH"] = str(links)
    for name in ["SPARK_HOME", "JAVA_HOME"]:
        project.variables.pop(name, None)
    return links


def test_with_no_manifest_the_target_is_this_machine(project):
    project.variables["SPARK_HOME"] = str(spark_home("4.1.2"))
    target = project.json("target", "show")
    java = subprocess.run(["java", "--version"], text=True, capture_output=True).stdout.split()[1]
    assert (target["origin"], target["spark"], target["scala"]) == ("this-machine", "4.1.2", "2.13")
    assert (target["arch"], target["glibc"]) == (platform.machine(), platform.libc_ver()[1])
    assert target["java"] == java.split(".")[0]


def test_preset_is_the_same_whatever_this_machine_has(project):
    project.manifest("""
        target.runtime = "spark-3.3.1"
        profile.prod.target = { runtime = "databricks-12.1", arch = "arm64" }
    """)
    project.variables.update(SPARK_HOME="/absent", JAVA_HOME="/absent")
    shown = project.fatwood("target", "show").stdout
    assert "2.28 (assumed)" in shown
    assert "default python  3.10" in shown
    prod = project.json("--profile", "prod", "target", "show")
    assert (prod["spark"], prod["arch"], prod["glibc"], prod["assumed"]) == ("3.3.1", "aarch64", "2.31", [])
    assert "Apache's jars" in prod["notes"][0]


def test_spark_is_found_through_the_path_in_a_distribution_or_a_python_environment(project, tmp_path):
    links = without(project, tmp_path, "spark-submit")
    assert "no Spark" in project.json("target", "show")["notes"][0]
    (links / "spark-submit").symlink_to(spark_home("3.3.1") / "bin/spark-submit")
    assert project.json("target", "show")["spark"] == "3.3.1"

    (links / "spark-submit").unlink()
    shutil.copy(spark_home("4.1.2") / "bin/spark-submit", links)
    (tmp_path / "lib/python3.12/site-packages").mkdir(parents=True)
    (tmp_path / "lib/python3.12/site-packages/pyspark").symlink_to(spark_home("4.1.2"))
    assert project.json("target", "show")["spark"] == "4.1.2"


@pytest.mark.parametrize("name", ["SPARK_HOME", "JAVA_HOME"])
def test_home_that_holds_nothing_is_named(project, name):
    project.variables[name] = str(project.folder)
    assert name in project.fatwood("target", "show", status=1).stderr


def test_offline_with_no_spark_says_what_to_do(project, tmp_path):
    without(project, tmp_path, "spark-submit")
    project.variables["FATWOOD_CACHE"] = str(tmp_path / "cache")
    project.manifest("")
    project.write("job.py", "")
    said = project.fatwood("--offline", "submit", "job.py", status=1).stderr
    assert "Spark 3.5.5 is neither on this machine nor in the cache" in said


@pytest.mark.heavy
def test_machine_with_no_spark_java_or_python_runs_a_job(project, tmp_path):
    without(project, tmp_path, "spark", "pyspark", "java", "python")
    cache = tmp_path / "cache"
    project.variables.update(FATWOOD_CACHE=str(cache), FATWOOD_STORE=str(tmp_path / "store"))
    project.manifest('python.packages = ["six==1.16.0"]')
    project.write(
        "job.py",
        """
        import shutil, sys
        from pyspark import SparkContext
        for folder in sys.argv[1:]:
            shutil.rmtree(folder)
        sc = SparkContext()
        six = sc.parallelize([1]).map(lambda _: __import__("six").__version__).first()
        print(sc.version, six, sc._jvm.System.getProperty("java.home"))
        """,
    )
    first = project.fatwood("submit", "--master", "local[1]", "job.py")
    assert "3.5.5 1.16.0 /" in first.stdout and "/java-v1/17/" in first.stdout
    assert "Spark 3.5.5 is not on this machine: fetching" in first.stderr
    assert "Java 17 is not on this machine: fetching" in first.stderr
    # This job deletes the cache, from which its own Spark and Java came.
    again = project.fatwood("--offline", "submit", "--master", "local[1]", "job.py", cache)
    assert "fetching" not in again.stderr and "3.5.5 1.16.0 /" in again.stdout
