"""A PySpark job that stays up, and evaluates what a test gives it."""

import json
import os
import subprocess
import sys

from support.cluster import wait_until
from support.notebook import with_package
from support.project import FATWOOD

JOB = """
import glob, json, os, sys
sys.path += glob.glob(os.environ["SPARK_HOME"] + "/python/lib/*.zip")
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

route, settings = sys.argv[1], json.loads(sys.argv[2])
builder = SparkSession.builder
for key, value in settings.items():
    builder = builder.config(key, value)
if route in ("session", "attach"):
    import fatwood
spark = fatwood.session(builder=builder) if route == "session" else builder.getOrCreate()
if route == "attach":
    fatwood.attach(spark)
sc = spark.sparkContext

def on_each(count, look):
    return sorted(sc.parallelize(range(count), count).barrier().mapPartitions(lambda _: [look()]).collect())

def on_any(count, look):
    return sorted(set(sc.parallelize(range(count), count).map(lambda _: look()).collect()))

def by_udf(count, look):
    return sorted({row[0] for row in spark.range(0, count, 1, count).select(udf(look)()).collect()})

def worker():
    return os.environ["WORKER_NAME"]

# spark-submit gives a driver's Python no standard input.
for line in open(sys.argv[3]):
    try:
        print("VALUE", json.dumps(eval(json.loads(line))), flush=True)
    except Exception as error:
        print("VALUE", json.dumps(f"raised {error}"), flush=True)
"""


class RunningJob:
    """`route` is "submit", "published", "session" or "attach". It starts once every present worker has an executor."""

    def __init__(self, project, cluster, route, settings=None, room=1, python=sys.executable):
        """`room` is for that many workers that come later."""
        cores = len(cluster.workers) + room
        settings = {
            **dict(setting.split("=", 1) for setting in cluster.options()[3::2]),
            "spark.master": cluster.master,
            "spark.cores.max": str(cores),
            "spark.scheduler.minRegisteredResourcesRatio": str((len(cluster.workers) - 0.5) / cores),
            **(settings or {}),
        }
        project.write("running_job.py", JOB)
        command, variables = [FATWOOD, "submit"], project.variables
        if route == "published":
            command[1:1] = ["--env", project.fatwood("publish", "published").stdout.strip()]
        elif route != "submit":
            command, variables = [python], with_package(variables)
        self._errors = project.folder.parent / f"{route}.errors"
        orders = project.folder.parent / f"{route}.orders"
        os.mkfifo(orders)
        self._orders = os.open(orders, os.O_RDWR)
        with open(self._errors, "w") as errors:
            self._process = subprocess.Popen(
                [*command, "running_job.py", route, json.dumps(settings), orders],
                cwd=project.folder,
                env=variables,
                text=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._orders)
        self._process.terminate()
        self._process.wait(60)

    @property
    def errors(self):
        return self._errors.read_text(errors="replace")

    def value(self, expression):
        """What an expression raises comes back as the text "raised ..."."""
        os.write(self._orders, f"{json.dumps(expression)}\n".encode())
        line = next((line for line in self._process.stdout if line.startswith("VALUE ")), None)
        assert line, self.errors[-6000:]
        return json.loads(line[len("VALUE ") :])

    def wait_for(self, text):
        wait_until(lambda: text in self.errors or self._process.poll() is not None, repr(text))
        assert text in self.errors, self.errors[-6000:]

    def wait_for_executors(self, count):
        wait_until(lambda: self.value("sc._jsc.sc().getExecutorIds().size()") == count, f"{count} executors")

    def finish(self):
        os.write(self._orders, b'"sys.exit()"\n')
        self._process.communicate(timeout=120)
        assert self._process.returncode == 0, self.errors[-6000:]
