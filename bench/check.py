"""`fatwood check` against `jdeps --missing-deps`: Spark 3.3.1's MLlib jar on Spark 3.5.5, with nothing cached."""

import shutil
import tempfile
from pathlib import Path

from harness import Sample, in_turn, measure, report
from support.project import FATWOOD, Project
from support.tools import spark_home

TARGET = '[target]\nruntime = "spark-3.5.5"\n'

# In Spark's usual order its own MLlib hides nearly all of the older jar, and there is little left to read. jdeps reads
# every class, so this setting, under which fatwood must too, is the fair comparison.
JAR_FIRST = f"""{TARGET}
[spark]
"spark.driver.userClassPathFirst" = "true"
"spark.executor.userClassPathFirst" = "true"
"""


def main() -> None:
    jar = next(spark_home("3.3.1").glob("jars/spark-mllib_*.jar"))
    class_path = ":".join(map(str, sorted(spark_home("3.5.5").glob("jars/*.jar"))))
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, spark="3.5.5")
        cache = Path(folder) / "cache"
        project.variables["FATWOOD_CACHE"] = str(cache)

        def check(manifest: str, *, cold: bool) -> Sample:
            project.manifest(manifest)
            if cold:
                shutil.rmtree(cache, ignore_errors=True)
                (project.folder / "fatwood.lock").unlink(missing_ok=True)
            return measure([FATWOOD, "check", jar], statuses=(0, 1), cwd=project.folder, env=project.variables)

        project.manifest(JAR_FIRST)
        found = project.json("check", jar, status=1)["findings"]
        assert any("missing method" in line for line in found[0]["evidence"]), found

        figures = in_turn(
            {
                "jdeps": lambda: measure(["jdeps", "--multi-release", "17", "--missing-deps", "-cp", class_path, jar]),
                "usual": lambda: check(TARGET, cold=True),
                "cold": lambda: check(JAR_FIRST, cold=True),
                "warm": lambda: check(JAR_FIRST, cold=False),
            },
            rounds=7,
        )

    jdeps = figures["jdeps"]
    for name, work in (("cold", "every class read"), ("usual", "in Spark's usual class-path order")):
        ours = figures[name]
        ratio = jdeps.seconds / ours.seconds
        report(
            f"Check MLlib 3.3.1 against Spark 3.5.5, nothing cached, {work}",
            f"{ours.seconds:.3f} s, {ours.megabytes:.0f} MB; jdeps {jdeps.seconds:.2f} s, {jdeps.megabytes:.0f} MB; "
            f"{ratio:.1f} times faster",
        )
    report("The same check again, unchanged", f"{figures['warm'].seconds * 1000:.0f} ms")


if __name__ == "__main__":
    main()
