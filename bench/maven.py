"""fatwood against Spark's --packages, both asking one repository on loopback that takes 30 ms over each request."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from harness import Sample, in_turn, measure, report
from support.ivy import Ivy
from support.maven import Repository, mirror, write_settings
from support.project import FATWOOD, Project
from support.tools import installed

DELAY = 0.03
WORKLOADS = {
    "SynapseML LightGBM, Delta and Kafka": [
        "com.microsoft.azure:synapseml-lightgbm_2.12:1.1.3",
        "io.delta:delta-spark_2.12:3.2.1",
        "org.apache.spark:spark-sql-kafka-0-10_2.12:3.5.5",
    ],
    "spark-avro alone": ["org.apache.spark:spark-avro_2.12:3.5.5"],
}


def ask_for(project: Project, packages: list[str]) -> None:
    project.manifest(f"[maven]\npackages = {json.dumps(packages)}")


def copy_from_central(folder: Path) -> None:
    """Fills a repository with all that either contender fetches for the workloads."""
    with tempfile.TemporaryDirectory() as scratch, Repository(folder) as repository:
        project, cache = Project(scratch), Path(scratch, "cache")
        project.variables["FATWOOD_CACHE"] = str(cache)
        ivy = Ivy(project, Path(scratch, "ivy"))
        for packages in WORKLOADS.values():
            ivy.resolve(packages)
            ask_for(project, packages)
            project.fatwood("lock")
        ivy.copy_to(repository)
        (downloads,) = cache.glob("maven-*/downloads/*")
        for file in [*downloads.rglob("*.pom"), *downloads.rglob("*.jar")]:
            repository.put(file.relative_to(downloads), file.read_bytes())


def compare(name: str, packages: list[str], repository: Repository, scratch: Path) -> None:
    project, cache = Project(scratch), scratch / "cache"
    project.variables.update(FATWOOD_CACHE=str(cache), FATWOOD_STORE=str(scratch / "store"))
    (project.spark_conf / "spark-defaults.conf").write_text("")
    write_settings(project, mirror(repository))
    ask_for(project, packages)
    ivy = Ivy(project, scratch / "ivy", repository.url)
    here = {"cwd": project.folder, "env": project.variables}
    requests = {}

    def first_lock() -> Sample:
        shutil.rmtree(cache, ignore_errors=True)
        (project.folder / "fatwood.lock").unlink(missing_ok=True)
        repository.requests.clear()
        sample = measure([FATWOOD, "lock"], **here)
        requests["fatwood"] = len(repository.requests)
        return sample

    # Ivy is given the time in its own report, which leaves out the JVM's start and the loading of Ivy itself.
    def first_ivy() -> Sample:
        shutil.rmtree(ivy.folder / "cache", ignore_errors=True)
        repository.requests.clear()
        sample = Sample(ivy.resolve(packages)[1])
        requests["ivy"] = len(repository.requests)
        return sample

    first = in_turn({"fatwood": first_lock, "ivy": first_ivy})
    ratio = first["ivy"].seconds / first["fatwood"].seconds
    figures = ", ".join(f"{who} {first[who].seconds:.2f} s in {requests[who]} requests" for who in first)
    report(f"First lock: {name}", f"{figures}: {ratio:.1f}x")

    # spark-env.sh is the first thing that Spark's own scripts read.
    started = scratch / "started"
    (project.spark_conf / "spark-env.sh").write_text(f"[ -e {started} ] || echo $EPOCHREALTIME >{started}\n")
    submit = [FATWOOD, "submit", "--class", "PrintsJars", ivy.application]

    def until_spark_starts() -> Sample:
        started.unlink(missing_ok=True)
        start = time.time()
        subprocess.run(submit, check=True, capture_output=True, **here)
        return Sample(float(started.read_text().replace(",", ".")) - start)

    until_spark_starts()
    warm = in_turn(
        {
            "fatwood": until_spark_starts,
            "ivy": lambda: Sample(ivy.resolve(packages)[1]),
            "whole submit": lambda: measure(submit, **here),
            "whole --packages": lambda: measure(ivy.command("--packages", ",".join(packages)), **here),
        }
    )
    ratio = warm["ivy"].seconds / warm["fatwood"].seconds
    figures = f"fatwood {warm['fatwood'].seconds * 1000:.0f} ms, Ivy {warm['ivy'].seconds * 1000:.0f} ms: {ratio:.1f}x"
    report(f"Command to Spark's start, warm: {name}", figures)
    whole = f"fatwood {warm['whole submit'].seconds:.2f} s, --packages {warm['whole --packages'].seconds:.2f} s"
    report(f"An application that ends at once, warm: {name}", whole)


def main() -> None:
    with Repository(installed("maven-benchmark-1", copy_from_central), delay=DELAY) as repository:
        for name, packages in WORKLOADS.items():
            with tempfile.TemporaryDirectory() as scratch:
                compare(name, packages, repository, Path(scratch))


if __name__ == "__main__":
    main()
