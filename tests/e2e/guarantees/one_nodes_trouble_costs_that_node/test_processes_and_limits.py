"""What scripts and jobs leave running, and manifests that would exhaust a node."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.cluster import wait_until
from support.scripts import is_running, script

AGENT = """
    nohup sh -c 'while echo tick; do echo tick >&3; sleep 0.05; done' 3> "$FATWOOD_PREFIX/ticks" &
    echo "AGENT=$!" >> "$FATWOOD_ENV"
"""


def assert_goes_on_ticking(prefix, pid):
    ticks = Path(prefix) / "ticks"
    try:
        size = ticks.stat().st_size
        wait_until(lambda: not is_running(pid) or ticks.stat().st_size > size + 20, "the agent's next ticks", 30)
        assert is_running(pid)
    finally:
        os.kill(int(pid), signal.SIGKILL)


def test_an_agent_that_a_script_starts_outlives_the_job_and_is_started_once(node):
    node.manifest(script("agent", AGENT))
    first, second = node.seen(), node.seen()
    assert_goes_on_ticking(first["FATWOOD_PREFIX"], first["AGENT"])
    assert second["AGENT"] == first["AGENT"]


@pytest.mark.heavy
def test_so_it_does_on_the_cluster(project, cluster):
    project.manifest(script("agent", AGENT, on="executors"))
    seen = project.on_every_executor(cluster, 'return [os.environ.get(n) for n in ("FATWOOD_PREFIX", "AGENT")]').seen
    for worker in cluster.workers:
        assert_goes_on_ticking(*seen[worker.name])


def test_a_jobs_orphans_do_not_pile_up_as_zombies(node):
    node.manifest("")
    text = "for i in $(seq 20); do (sleep 0.01 & echo $!); done; echo; cat"
    job = node.start("run", "sh", "-c", text, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        orphans = [int(line) for line in iter(job.stdout.readline, "\n")]
        assert len(orphans) == 20
        wait_until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in orphans), "the orphans to be reaped", 20)
    finally:
        job.communicate()
    assert job.returncode == 0


def test_variables_that_double_are_refused_at_a_stated_size(node):
    node.manifest('[env]\nV0 = "x"\n' + "".join(f'V{n + 1} = "$V{n}$V{n}"\n' for n in range(40)))
    assert "[env] V17: its value is longer than the limit of 130" in node.shell("true", status=1).stderr
    node.manifest(f'[env]\nV = "{"x" * 100_000}"\n' + "".join(f'V{n} = "$V"\n' for n in range(40)))
    assert "add up to more than the limit of 1" in node.shell("true", status=1).stderr
