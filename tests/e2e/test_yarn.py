"""Real jobs on a real YARN with two NodeManagers, and a real HDFS."""

import getpass
import re
import shutil
from pathlib import Path

import pytest

from support.project import Project
from support.reporting import (
    MANIFEST,
    SECRET,
    assert_jvm_job_ran,
    assert_python_job_ran,
    layers_fetched,
    write_jobs,
    write_project,
)
from support.scripts import files_holding, script
from support.yarn import Yarn

MODES = ["client", "cluster"]


@pytest.fixture(scope="module")
def yarn():
    with Yarn() as running:
        yield running


@pytest.fixture
def project(yarn, tmp_path):
    return yarn.connect(Project(tmp_path))


def on_yarn(mode):
    return ["--master", "yarn", "--deploy-mode", mode]


def drivers_output(yarn, result, mode):
    return result.stdout if mode == "client" else yarn.container_logs(result.stdout + (result.stderr or ""))


def layers_opened(yarn, action):
    start = len(yarn.operations())
    result = action()
    touched = [(verb, path) for verb, path in yarn.operations()[start:] if "/layers/" in path]
    return result, [path for verb, path in touched if verb != "getfileinfo"]


@pytest.mark.parametrize("mode", [pytest.param("client", marks=pytest.mark.heavy), "cluster"])
def test_a_python_job_has_its_environment_and_logs(project, yarn, mode):
    write_project(project)
    yarn.clear_stores()
    result = project.fatwood("submit", *on_yarn(mode), "job.py", 2)
    seen = assert_python_job_ran(drivers_output(yarn, result, mode))
    assert all(node["has_home"] for node in seen.values())
    assert seen["driver"]["prefix"].startswith(str(yarn.folder)) == (mode == "cluster")
    assert len(layers_fetched(result.stderr)) == 2

    application = re.search(r"application_\d+_\d+", result.stderr)[0]
    logs = project.json("logs", "--app", application)["logs"]
    assert sorted(run["output"] for run in logs) == [
        f"hello from the {role}\n" for role in ("driver", *["executor"] * 2)
    ]
    kept = [*yarn.folder.glob("data/*/*/*logDir*"), *yarn.folder.glob("data/*/*/*/usercache/*/filecache")]
    assert files_holding("export HOME=", *kept) and not files_holding(SECRET[:6], *kept, yarn.folder / "hdfs")


@pytest.mark.heavy
@pytest.mark.parametrize("mode", MODES)
def test_a_jvm_jobs_main_class_has_the_environments_jars(project, yarn, mode):
    (project.folder / "lib.jar").write_bytes(write_jobs(project))
    project.manifest('[maven]\njars = ["lib.jar"]')
    assert_jvm_job_ran(drivers_output(yarn, project.fatwood("submit", *on_yarn(mode), "job.jar", "driver"), mode))


@pytest.mark.heavy
@pytest.mark.parametrize(("mode", "side"), [("client", "executors"), ("cluster", "executors"), ("cluster", "driver")])
def test_a_failed_set_up_ends_the_application(project, mode, side):
    write_project(project).manifest(MANIFEST + script("broken", "echo out of luck; exit 3", on=side))
    errors = project.fatwood("submit", *on_yarn(mode), "job.py", 2, status=1).stderr
    node = "driver" if side == "driver" else r"executor \d+"
    assert re.search(
        rf"error\[init-script-failed\]: set-up failed on localhost \({node}\): .*'broken'.*\n.*out of luck", errors
    )
    assert "out of luck" in project.fatwood("logs", "--failed").stdout


@pytest.mark.heavy
def test_in_cluster_mode_a_set_up_that_fails_after_the_first_task_is_only_a_warning(project, yarn):
    signs = yarn.folder / "signs"
    signs.mkdir()
    signs.chmod(0o777)
    # The second node to come waits for a task to run on the first.
    text = f"""
        mkdir {signs}/first 2>/dev/null && exit
        until [ -e {signs}/task ]; do sleep 0.1; done
        echo out of luck; exit 3
    """
    write_project(project).manifest(MANIFEST + script("broken", text, on="executors"))
    project.write(
        "job.py",
        f"""
        import os, time, pyspark
        sc = pyspark.SparkContext()
        sc.parallelize([0], 1).foreach(lambda _: os.mkdir("{signs}/task"))
        scheduler, profile = sc._jsc.sc().schedulerBackend(), sc._jsc.sc().resourceProfileManager().defaultResourceProfile()
        while scheduler.maxNumConcurrentTasks(profile) > 1:
            time.sleep(0.1)
        assert sc.range(4, numSlices=4).sum() == 6
        sc.stop()
        """,
    )
    errors = project.fatwood("submit", *on_yarn("cluster"), "job.py").stderr
    assert re.search(
        r"warning: localhost \(executor \d+\): set-up failed, so it gets no tasks: .*\n.*out of luck", errors
    ), errors[-3000:]


@pytest.mark.heavy
def test_a_second_application_from_hdfs_transfers_no_layer(project, yarn, tmp_path):
    # By way of a folder, as across an air gap.
    folder_address = write_project(project).fatwood("publish", "usb").stdout.strip()
    published = project.json("--env", folder_address, "publish", "hdfs:/user/" + Path(yarn.home).name + "/shared")
    address = published["address"]
    assert address == f"{yarn.home}/shared/publications/{Path(folder_address).name}"
    again, written = layers_opened(yarn, lambda: project.json("publish", f"{yarn.home}/shared"))
    assert again["address"] == address and written == []

    user = yarn.connect(Project(tmp_path / "user"))
    user.variables.update(FATWOOD_CACHE=str(tmp_path / "cache"), FATWOOD_STORE=str(tmp_path / "store"))
    write_jobs(user)

    def submit(mode):
        result, opened = layers_opened(
            yarn, lambda: user.fatwood("--env", address, "submit", *on_yarn(mode), "job.py", 2)
        )
        assert_python_job_ran(drivers_output(yarn, result, mode))
        return opened

    yarn.clear_stores()
    # This machine reads each layer, and so does each node.
    opened = submit("client")
    assert len(set(opened)) == published["layers"] and all(opened.count(path) >= 3 for path in opened)
    assert submit("client") == []
    assert submit("cluster") == []

    report = user.json("--env", address, "doctor", *on_yarn("cluster"))
    assert [finding for finding in report["findings"] if finding["severity"] != "note"] == []
    assert [node["executor"] for node in report["nodes"]] == ["driver", "1", "2"]


@pytest.mark.heavy
def test_plain_spark_submit_runs_in_the_exported_settings(project, yarn):
    address = write_project(project).fatwood("publish", f"{yarn.home}/shared").stdout
    with open(project.spark_conf / "spark-defaults.conf", "a") as defaults:
        defaults.write(project.fatwood("--env", address, "export", "conf").stdout)
    yarn.clear_stores()
    assert_python_job_ran(project.spark_submit(*on_yarn("client"), "job.py", 2).stdout)

    project.manifest(MANIFEST.replace('TOKEN = { env = "TOKEN" }', ""))
    address = project.fatwood("publish", f"{yarn.home}/shared").stdout
    settings = project.json("--env", address, "export", "conf")
    options = [*on_yarn("cluster"), *(word for key, value in settings.items() for word in ("--conf", f"{key}={value}"))]
    project.write(
        "python.py", "import six, pyspark\nprint(six, pyspark.SparkContext().range(1).map(lambda _: str(six)).first())"
    )
    result = project.spark_submit(*options, "--conf", "spark.pyspark.driver.python=/usr/bin/python3", "python.py")
    assert yarn.container_logs(result.stdout).count(f"<module 'six' from '{yarn.folder}/stores/") == 2


@pytest.mark.heavy
def test_pycuda_fails_under_plain_spark_and_passes_under_fatwood(project, yarn, tmp_path):
    project.copy_example("pycuda")
    # A Python with PyCUDA and nvcc that every node can run, as an administrator would have installed it.
    installer = Project(tmp_path / "administrator")
    installer.copy_example("pycuda")
    installer.variables["FATWOOD_STORE"] = str(yarn.folder / "installed")
    toolkit = Path(installer.fatwood("run", "printenv", "FATWOOD_PREFIX").stdout.strip())
    for folder in [toolkit, *toolkit.parents[:3]]:
        folder.chmod(0o755)
    options = []
    if not Path("/dev/nvidiactl").exists():
        # With no driver, the toolkit's stub lets PyCUDA be imported. It must never hide a real one.
        (yarn.folder / "stubs").mkdir()
        shutil.copy(next(toolkit.glob("targets/*/lib/stubs/libcuda.so")), yarn.folder / "stubs/libcuda.so.1")
        options = ["--conf", f"spark.executorEnv.LD_LIBRARY_PATH={yarn.folder}/stubs"]

    plain = [*on_yarn("client"), *options, "--conf", f"spark.pyspark.python={toolkit}/bin/python"]
    assert "No such file or directory: 'nvcc'" in project.spark_submit(*plain, "kernel.py", succeeds=False).stdout
    findings = project.json("doctor", "--plain", *plain, status=1)["findings"]
    finding = next(finding for finding in findings if "localhost (executor 2)" in finding["nodes"])
    assert finding["code"] == "command-not-found" and "localhost (executor 1)" in finding["nodes"]
    assert f"it is in {toolkit}/bin" in finding["summary"] and "spark.executorEnv.PATH" in finding["fix"]
    shutil.rmtree(yarn.folder / "installed")

    for mode in MODES:
        output = drivers_output(yarn, project.fatwood("submit", *on_yarn(mode), *options, "kernel.py"), mode)
        nodes = re.findall(rf"{yarn.folder}/stores/(\d+)/\S+/bin/nvcc compiled (?:a cubin|the kernel)", output)
        assert len(set(nodes)) == 2, output


@pytest.mark.heavy
def test_a_private_file_stays_private_in_hdfs_and_reaches_the_containers(project, yarn):
    keytab = project.write("job.keytab", "k3yt4b")
    keytab.chmod(0o600)
    project.manifest('[files]\n"etc/job.keytab" = "job.keytab"')
    project.write("job.py", "import os, pyspark\nprint(pyspark.SparkContext().range(1, numSlices=1).map("
                  "lambda _: open(os.environ['FATWOOD_PREFIX'] + '/etc/job.keytab').read()).first())")  # fmt: skip
    root = f"hdfs:///user/{getpass.getuser()}/private"
    address = project.fatwood("publish", root).stdout.strip()
    assert "-rw-------" in yarn.dfs("-ls", f"{root}/layers")
    assert "k3yt4b" in project.fatwood("--env", address, "submit", *on_yarn("client"), "job.py").stdout
    keytab.chmod(0o644)
    project.fatwood("publish", root)
    assert "-rw-------" not in yarn.dfs("-ls", "-R", root)
