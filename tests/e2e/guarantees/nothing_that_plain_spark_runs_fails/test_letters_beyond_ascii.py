"""Paths and values with an accent and a space, on machines that have no locale."""

import subprocess

import pytest

from support.cluster import Cluster
from support.maven import compiled, jar_of
from support.project import Project
from support.running_job import RunningJob
from support.tools import spark_home

AWKWARD = "josé maría"
JOB = """
import java.util.*;
import org.apache.spark.*;
import org.apache.spark.api.java.*;

public class Job {
    static native int answer();

    static String look() {
        System.loadLibrary("own");
        return answer() + " " + new Scanner(Job.class.getResourceAsStream("/in_jar.txt")).next();
    }

    public static void main(String[] arguments) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
            System.out.println(look() + ", " + spark.parallelize(Arrays.asList(1), 1).map(x -> look()).first());
        }
    }
}
"""


def project_at(home, **locale):
    """Its folder, its cache and its store all lie in that home."""
    project = Project(home)
    for name in [name for name in project.variables if name.startswith(("LC_", "LANG", "XDG_", "FATWOOD_"))]:
        del project.variables[name]
    project.variables.update(HOME=str(home), FATWOOD_STORE=str(home / "store"), **locale)
    (project.folder / "own.jar").write_bytes(jar_of({"in_jar.txt": "found", "in_jar.py": "WORD = 'found'"}))
    return project


@pytest.mark.parametrize(
    "route, locale",
    [
        ("submit", {}),
        pytest.param("submit", {"LANG": "xx_XX.UTF-8"}, marks=pytest.mark.heavy),
        pytest.param("published", {"LC_ALL": "C"}, marks=pytest.mark.heavy),
        pytest.param("session", {}, marks=pytest.mark.heavy),
        pytest.param("attach", {}, marks=pytest.mark.heavy),
    ],
)
def test_an_accent_in_any_path_or_value_needs_no_locale(tmp_path, cluster, route, locale):
    project = project_at(tmp_path / AWKWARD, **locale)
    project.variables.update(GIVEN=f"secret of {AWKWARD}", TOKEN=f"secret of {AWKWARD}")
    project.write("é.txt", "shipped")
    project.manifest(f"""
        [env]
        PLAIN = "{AWKWARD}"
        [secrets]
        TOKEN = {{ env = "GIVEN" }}
        [files]
        "share/é.txt" = "é.txt"
        [maven]
        jars = ["own.jar"]
    """)
    look = """lambda: [
        *(os.environb[name].decode() for name in (b"PLAIN", b"TOKEN")),
        open(os.environb[b"FATWOOD_PREFIX"] + "/share/é.txt".encode()).read(),
        os.environb[b"FATWOOD_PREFIX"].decode().split("/v1/")[0],
    ]"""
    expected = [AWKWARD, f"secret of {AWKWARD}", "shipped"]
    # A worker's own folder is the only one that its user can write, and a relative store lies in the executor's.
    with RunningJob(project, cluster, route, {"spark.fatwood.store": AWKWARD}, room=0) as job:
        assert job.value(f"({look})()")[:3] == expected
        for seen in job.value(f"on_each(2, {look})"):
            assert seen[:3] == expected and seen[3].endswith(f"/{AWKWARD}")
        job.finish()


@pytest.mark.heavy
@pytest.mark.parametrize("master", ["cluster", "local"])
def test_a_jvm_with_no_locale_loads_jars_and_native_libraries_from_such_a_store(tmp_path, master):
    project = project_at(tmp_path / AWKWARD)
    (project.folder / "job.jar").write_bytes(jar_of(compiled(tmp_path / "java", {"Job.java": JOB}, spark_home())))
    source = project.write("own.c", "int Java_Job_answer() { return 42; }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", project.folder / "libown.so", source], check=True)
    project.manifest('[maven]\njars = ["own.jar"]\n[files]\n"lib/libown.so" = "libown.so"')
    with Cluster(workers=0) as cluster:
        cluster.add_worker({"HOME": str(cluster.folder / AWKWARD), "FATWOOD_STORE": AWKWARD})
        options = cluster.options() if master == "cluster" else ["--master", "local[1]"]
        assert project.fatwood("submit", *options, "--class", "Job", "job.jar").stdout == "42 found, 42 found\n"
