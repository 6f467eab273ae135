"""Whole jobs on a standalone cluster with two workers."""

from __future__ import annotations

import re
import subprocess
import zipfile
from pathlib import Path
from typing import Callable

from harness import Sample, in_turn, measure, report
from nodes.reference import WORK, Reference, make_project, read_into_memory, remove, run_fatwood
from support.cluster import Cluster

JOB = """
import os, pyspark
def look(_):
    import numpy
    return [os.environ["WORKER_NAME"]]
assert len(set(pyspark.SparkContext().parallelize(range(2), 2).barrier().mapPartitions(look).collect())) == 2
"""


def whole_jobs(reference: Reference) -> None:
    project = reference.project
    job = project.write("job.py", JOB)
    archive, python = reference.need_archive(), reference.installed / "bin/python"
    project.fatwood("check")  # the driver's machine has run the job before

    with Cluster() as cluster:

        def plain(workers_python: object, *options: str) -> Sample:
            variables = {
                **project.variables,
                "PYSPARK_PYTHON": str(workers_python),
                "PYSPARK_DRIVER_PYTHON": str(python),
            }
            return measure([cluster.home / "bin/spark-submit", *cluster.options(), *options, job], env=variables)

        def archives() -> Sample:
            read_into_memory(archive)
            sample = plain("./environment/bin/python", "--archives", f"{archive}#environment")
            remove(*(path for worker in cluster.workers for path in worker.folder.glob("work/*")))
            return sample

        def submit() -> Sample:
            return run_fatwood(project, "submit", *cluster.options(), job)

        def second_run(contender: Callable[[], Sample]) -> Sample:
            """The first brings what the job reads into the page cache."""
            remove()
            contender()
            return contender()

        def cold() -> Sample:
            remove(*(worker.store for worker in cluster.workers))
            read_into_memory(reference.built / "layers")
            return submit()

        plain(python)
        times = in_turn(
            {
                "archives": archives,
                "cold": cold,
                "warm": lambda: second_run(submit),
                "preinstalled": lambda: second_run(lambda: plain(python)),
            }
        )
    with_archives, from_cold, from_warm, base = (sample.seconds for sample in times.values())
    share = (from_cold - base) / (with_archives - base)
    figures = f"{from_cold:.1f} s; `--archives` {with_archives:.1f} s; preinstalled {base:.1f} s: {share:.3f} of the added time"
    report("Whole job, two cold workers", figures)
    report("Whole job, warm workers, against preinstalled", f"{from_warm:.1f} s: {from_warm / base:.2f}x")


def many_nodes(_: Reference) -> None:
    """An executor's threads stand in for nodes: each asks the real driver plugin for every byte of an environment."""
    project = make_project("swarm", '[python]\npackages = ["numpy"]\n')
    description = Path(project.json("build")["description"])
    layers = ",".join(re.findall(r'"id":"(\w+)"', description.read_text()))
    classes = WORK / "swarm" / "classes"
    with Cluster(workers=1) as cluster:
        subprocess.run(
            [
                "javac",
                "-proc:none",
                "-cp",
                f"{cluster.home}/jars/*",
                "-d",
                classes,
                Path(__file__).with_name("Swarm.java"),
            ],
            check=True,
        )
        with zipfile.ZipFile(project.folder / "swarm.jar", "w") as jar:
            for path in classes.glob("*.class"):
                jar.write(path, path.name)

        def fetch(nodes: int) -> Sample:
            return run_fatwood(
                project,
                "submit",
                *cluster.options(),
                "--driver-memory",
                "512m",
                "--class",
                "Swarm",
                "swarm.jar",
                nodes,
                layers,
            )

        one, fifty = in_turn({"one": lambda: fetch(1), "fifty": lambda: fetch(50)}, rounds=1).values()
    figures = f"peak {fifty.megabytes:.0f} MB against {one.megabytes:.0f} MB for one node, with a heap of 512 MB"
    report("Driver's memory, 50 simulated nodes fetching at once", figures)
