"""A user's project folder, and the real `fatwood` run inside it."""

import json
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

from support.cluster import LOOPBACK
from support.tools import BUILD, DEFAULT_SPARK, QUICK_JVM, REPOSITORY, spark_home

FATWOOD = BUILD / "bin" / "fatwood"

SPARK_DEFAULTS = f"""\
spark.ui.enabled false
spark.ui.showConsoleProgress false
spark.sql.shuffle.partitions 2
spark.driver.extraJavaOptions {QUICK_JVM}
spark.executor.extraJavaOptions {QUICK_JVM}
"""


class Project:
    """Projects share one cache and one driver's store; set `variables["FATWOOD_CACHE"]` for a cold one."""

    def __init__(self, root, spark=DEFAULT_SPARK):
        self.folder = Path(root) / "project"
        self.spark_conf = Path(root) / "spark-conf"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.spark_conf.mkdir(exist_ok=True)
        (self.spark_conf / "spark-defaults.conf").write_text(SPARK_DEFAULTS)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SPARK_", "PYSPARK_", "PYTHON", "FATWOOD_"))
        }
        self.global_options = []
        self.variables = {
            **inherited,
            **LOOPBACK,
            "SPARK_HOME": str(spark_home(spark)),
            "SPARK_CONF_DIR": str(self.spark_conf),
            "FATWOOD_CACHE": str(BUILD / "test-cache"),
            "FATWOOD_STORE": str(BUILD / "test-store"),
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def manifest(self, text):
        return self.write("fatwood.toml", text)

    def copy_example(self, name):
        ignored = shutil.ignore_patterns("*.lock", "__pycache__")
        shutil.copytree(REPOSITORY / "examples" / name, self.folder, dirs_exist_ok=True, ignore=ignored)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [FATWOOD, *self.global_options, *map(str, arguments)],
            cwd=self.folder,
            env=self.variables,
            text=True,
            **options,
        )

    def fatwood(self, *arguments, status=0, stdin="", timeout=900):
        """Runs fatwood, and asserts its exit status unless `status` is None."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.start(*arguments, errors="replace", **pipes)
        try:
            output, errors = process.communicate(stdin, timeout=timeout)
        except BaseException:
            process.kill()
            raise
        assert status in (None, process.returncode), (
            f"fatwood {arguments} ended with {process.returncode}\n{output[-4000:]}\n{errors[-6000:]}"
        )
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def spark_submit(self, *arguments, succeeds=True):
        """Runs plain spark-submit, with no fatwood. The result's `stdout` holds both streams."""
        command = [Path(self.variables["SPARK_HOME"]) / "bin/spark-submit", *map(str, arguments)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        result = subprocess.run(command, cwd=self.folder, env=self.variables, text=True, timeout=900, **streams)
        assert (result.returncode == 0) == succeeds, re.sub(r"\n\tat .*", "", result.stdout)[-8000:]
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.fatwood("--json", *arguments, status=status).stdout)

    def on_every_executor(self, cluster, body, *options):
        """Submits a job that runs the function body `body` once on each executor.

        Returns fatwood's result with `.seen`, the returned values by worker name (and "driver"), and `.application`.
        """
        self.write("probe_job.py", PROBE_JOB.replace("BODY", textwrap.indent(textwrap.dedent(body), "    ")))
        result = self.fatwood("submit", *cluster.options(), *options, "probe_job.py", len(cluster.workers))
        line = next(line for line in result.stdout.splitlines() if line.startswith("SEEN "))
        result.application, result.seen = json.loads(line[len("SEEN ") :])
        return result


# A barrier stage runs all of its tasks at once, so each one-core executor gets exactly one.
PROBE_JOB = """\
import json, os, subprocess, sys
from pyspark import SparkContext

def look():
BODY

def on_executor(_):
    return [(os.environ["WORKER_NAME"], look())]

sc = SparkContext()
count = int(sys.argv[1])
seen = dict(sc.parallelize(range(count), count).barrier().mapPartitions(on_executor).collect())
print("SEEN", json.dumps([sc.applicationId, {**seen, "driver": look()}]))
"""
