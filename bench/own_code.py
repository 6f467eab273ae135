"""A submit after an edit of one's own code, against one with nothing changed, on a cluster of two workers."""

import itertools
import tempfile

from harness import Sample, in_turn, measure, report
from support.cluster import Cluster
from support.project import FATWOOD, Project

MODULES = 200

PYPROJECT = """
    [project]
    name = "etl"
    version = "0.7.3"
    dependencies = ["numpy", "pillow"]

    [build-system]
    requires = ["setuptools"]
    build-backend = "setuptools.build_meta"
"""

# A barrier stage puts one task on each executor. The job fails unless both see the latest edit.
JOB = """
    import sys
    from pyspark import SparkContext

    def edition(_):
        import etl, numpy
        return [etl.EDITION]

    assert SparkContext().parallelize(range(2), 2).barrier().mapPartitions(edition).collect() == [int(sys.argv[1])] * 2
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster() as cluster:
        project = Project(folder)
        project.manifest('[python]\nproject = "."')
        project.write("pyproject.toml", PYPROJECT)
        project.write("job.py", JOB)
        for number in range(MODULES):
            functions = (f"def step_{i}(rows):\n    return [row * {number} + {i} for row in rows]\n" for i in range(60))
            project.write(f"src/etl/part_{number}.py", "\n".join(functions))
        editions = itertools.count()
        edition = 0

        def run(*arguments: str, edit: bool) -> Sample:
            nonlocal edition
            if edit:
                edition = next(editions)
                project.write("src/etl/__init__.py", f"EDITION = {edition}")
            return measure([FATWOOD, *arguments, edition], cwd=project.folder, env=project.variables)

        submit = ["submit", *cluster.options(), "job.py"]
        run(*submit, edit=True)
        jobs = in_turn({"edited": lambda: run(*submit, edit=True), "same": lambda: run(*submit, edit=False)})
        alone = in_turn(
            {"edited": lambda: run("run", "true", edit=True), "same": lambda: run("run", "true", edit=False)}
        )

    ratio = jobs["edited"].seconds / jobs["same"].seconds
    report(
        f"Submit after editing one of a project's {MODULES} modules",
        f"{jobs['edited'].seconds:.2f} s; unchanged {jobs['same'].seconds:.2f} s; {ratio:.2f} times",
    )
    report(
        "The same without Spark (`fatwood run true`)",
        f"{alone['edited'].seconds * 1000:.0f} ms; unchanged {alone['same'].seconds * 1000:.0f} ms",
    )


if __name__ == "__main__":
    main()
