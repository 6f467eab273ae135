"""Workers that join a job after it has run tasks."""

import contextlib
import os
import re
import shutil
import signal
import sys

import pytest

from support.cluster import Cluster, wait_until
from support.maven import jar_of
from support.project import Project
from support.running_job import RunningJob
from support.scripts import script

TROUBLE = script(
    "prepare",
    """
    case "${TROUBLE:-}" in
        full) echo data > /dev/full ;;
        slow) touch "$FATWOOD_STORE/waiting"; sleep 600 ;;
    esac
    """,
    on="executors",
)
DROPPED = "set-up failed, so it gets no tasks"
HEAVY = pytest.mark.heavy


@contextlib.contextmanager
def late_worker(cluster, **variables):
    worker = cluster.add_worker(variables)
    try:
        yield worker
    finally:
        cluster.remove_worker(worker)


def executors_on(worker):
    return len(list(worker.folder.glob("work/*/*")))


@pytest.mark.parametrize("route", ["submit", *(pytest.param(name, marks=HEAVY) for name in ("published", "session"))])
def test_a_worker_with_a_full_disk_is_named_and_gets_no_task(project, cluster, route):
    project.manifest(TROUBLE)
    healthy = [worker.name for worker in cluster.workers]
    with RunningJob(project, cluster, route) as job:
        assert job.value("on_each(2, worker)") == healthy
        with late_worker(cluster, TROUBLE="full") as late:
            job.wait_for("No space left on device")
            assert re.search(rf"warning: \S+ \(executor 2\): {DROPPED}: .*'prepare'", job.errors)
            assert job.value("on_any(12, worker)") == healthy
            job.finish()
            assert executors_on(late) == 1


@HEAVY
@pytest.mark.parametrize("has_run_a_task", [True, False])
def test_a_worker_that_is_terminated_during_a_script_is_named_and_the_job_goes_on(project, cluster, has_run_a_task):
    project.manifest(TROUBLE)
    healthy = [worker.name for worker in cluster.workers]
    with RunningJob(project, cluster, "submit") as job:
        assert job.value("len(on_each(2, worker))" if has_run_a_task else "2") == 2
        with late_worker(cluster, TROUBLE="slow") as late:
            wait_until((late.store / "waiting").exists, "the script")
            os.killpg(late.process.pid, signal.SIGTERM)
            job.wait_for("(executor 2): it left during its set-up")
        assert job.value("on_each(2, worker)") == healthy
        job.finish()
        assert "still running" not in job.errors


@HEAVY
@pytest.mark.parametrize("spark", ["3.5.5", "3.3.1", "4.1.2"])
def test_in_an_attached_session_such_a_worker_fails_no_task(tmp_path, cluster, spark):
    project = Project(tmp_path, spark)
    project.variables["GIVEN"] = "hunter2-hunter2"
    # PySpark 3.3 cannot pickle a function on Python 3.11.
    python = '[python]\nversion = "3.10"\n' if spark == "3.3.1" else ""
    project.manifest(python + TROUBLE + '[secrets]\nTOKEN = { env = "GIVEN" }')
    kernel = project.fatwood("run", "which", "python").stdout.strip() if python else sys.executable
    with contextlib.ExitStack() as stack:
        cluster = cluster if spark == cluster.version else stack.enter_context(Cluster(spark, workers=1))
        healthy = [worker.name for worker in cluster.workers]
        job = stack.enter_context(
            RunningJob(project, cluster, "attach", {"spark.task.maxFailures": "1"}, python=kernel)
        )
        assert job.value("on_any(1, lambda: os.environ['TOKEN'])") == ["hunter2-hunter2"]
        late = stack.enter_context(late_worker(cluster, TROUBLE="full"))
        job.wait_for_executors(len(healthy) + 1)
        wait_until(lambda: job.value("by_udf(6, worker)") != healthy or DROPPED in job.errors, "its first task")
        assert job.value("on_any(6, worker)") == healthy
        assert re.search(rf"warning: \S+ \(executor {len(healthy)}\): {DROPPED}: .*\n.*No space left", job.errors)
        assert job.errors.count(DROPPED) == 1
        job.finish()
        assert executors_on(late) == 1


@HEAVY
@pytest.mark.parametrize("route", ["submit", "attach"])
def test_a_stage_with_no_executor_left_gets_one_more_try_and_then_fails_with_the_cause(project, route):
    project.manifest(TROUBLE)
    patience = {"spark.scheduler.excludeOnFailure.unschedulableTaskSetTimeout": "2s"}
    with Cluster(workers=1) as cluster, RunningJob(project, cluster, route, patience) as job:
        (first,) = cluster.workers
        assert job.value("on_any(1, worker)") == [first.name]
        cluster.remove_worker(first)
        late = cluster.add_worker({"TROUBLE": "full"})
        failure = job.value("on_any(1, worker)")
        assert "too few executors are left" in failure and "No space left on device" in failure
        assert "so it is replaced, once" in job.errors
        assert executors_on(late) == 2

        healthy = cluster.add_worker()
        job.wait_for_executors(2)
        assert job.value("on_any(1, worker)") == [healthy.name]


@pytest.mark.parametrize("route", ["submit", *(pytest.param(name, marks=HEAVY) for name in ("session", "attach"))])
def test_a_worker_that_joins_after_the_cache_was_deleted_gets_everything(project, cluster, tmp_path, route):
    cache = tmp_path / "cache"
    project.variables.update(FATWOOD_CACHE=str(cache), FATWOOD_STORE=str(tmp_path / "store"))
    project.write("note", "as it was")
    (project.folder / "own.jar").write_bytes(jar_of({"in_jar.txt": "text"}))
    project.manifest(TROUBLE + '[files]\n"share/note" = "note"\n[maven]\njars = ["own.jar"]')
    look = "lambda: open(os.environ['FATWOOD_PREFIX'] + '/share/note').read()"
    with RunningJob(project, cluster, route) as job:
        assert job.value(f"on_each(2, {look})") == ["as it was"] * 2
        sent_by_spark = job.value("sc._jsc.sc().listJars().mkString(' ')")
        assert "fatwood-plugin.jar" in sent_by_spark and "own.jar" not in sent_by_spark
        project.fatwood("cache", "prune", "--all")
        shutil.rmtree(cache)
        project.write("note", "nothing could build the layer again")
        with late_worker(cluster):
            job.wait_for_executors(3)
            assert job.value(f"on_each(3, {look})") == ["as it was"] * 3
            if route != "submit":
                assert job.value("len(fatwood.doctor(spark).data['nodes'])") == 4
            job.finish()
