"""A real standalone Spark cluster on loopback, whose workers have nothing."""

import json
import os
import pwd
import signal
import subprocess
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from support.tools import DEFAULT_SPARK, QUICK_JVM, free_port, remove_store, spark_home

LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return result


@dataclass
class Worker:
    name: str
    folder: Path
    process: subprocess.Popen

    @property
    def store(self):
        return self.folder / "store"

    def executor_log(self, application):
        return "".join(path.read_text() for path in sorted(self.folder.glob(f"work/{application}/*/stderr")))


class Cluster:
    """Each worker has one core, its own store, WORKER_NAME set and, when we are root, an unprivileged user."""

    def __init__(self, version=DEFAULT_SPARK, workers=2):
        self.version = version
        self.home = spark_home(version)
        self.folder = Path(tempfile.mkdtemp(prefix="cluster-", dir="/var/tmp"))
        self.folder.chmod(0o755)
        self.workers = []
        self._processes = []
        port, self._web_port = free_port(), free_port()
        self.master = f"spark://127.0.0.1:{port}"
        try:
            arguments = ["--port", str(port), "--webui-port", str(self._web_port)]
            self._start("master", "master.Master", arguments, {}, None)
            wait_until(self.state, "the master")
            for _ in range(workers):
                self._start_worker({})
            self._wait_for_workers()
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def add_worker(self, variables=None):
        worker = self._start_worker(variables or {})
        self._wait_for_workers()
        return worker

    def remove_worker(self, worker):
        self._end(worker.process)
        self.workers.remove(worker)
        self._wait_for_workers()

    def clear_stores(self):
        for worker in self.workers:
            remove_store(worker.store)

    def options(self):
        """spark-submit's options for a job that waits for an executor on every worker."""
        settings = [
            f"spark.cores.max={len(self.workers)}",
            # The workers share a host but not a user, so one cannot read the shuffle files of another.
            "spark.shuffle.readHostLocalDisk=false",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=120s",
        ]
        return ["--master", self.master, *(word for setting in settings for word in ("--conf", setting))]

    def state(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self._web_port}/json/", timeout=10) as reply:
                return json.load(reply)
        except (OSError, ValueError):
            return None

    def stop(self):
        for process in self._processes:
            self._end(process)
        remove_store(self.folder)

    def _end(self, process):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _wait_for_workers(self):
        def alive():
            return (self.state() or {}).get("aliveworkers") == len(self.workers)

        wait_until(alive, "the workers")

    def _start_worker(self, variables):
        number = len(self._processes)
        name = f"worker-{number}"
        folder = self.folder / name
        user = pwd.getpwnam("nobody" if number % 2 else "daemon") if os.geteuid() == 0 else None
        arguments = ["--cores", "1", "--memory", "4g", "--webui-port", "0", "--work-dir", folder / "work", self.master]
        variables = {"FATWOOD_STORE": str(folder / "store"), "WORKER_NAME": name, **variables}
        self.workers.append(Worker(name, folder, self._start(name, "worker.Worker", arguments, variables, user)))
        return self.workers[-1]

    def _start(self, name, main_class, arguments, variables, user):
        folder = self.folder / name
        folder.mkdir()
        identity = {}
        if user:
            os.chown(folder, user.pw_uid, user.pw_gid)
            identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        scala = next(self.home.glob("jars/spark-core_*")).name[len("spark-core_") :][:4]
        environment = {
            "PATH": "/usr/bin:/bin",
            "SPARK_HOME": str(self.home),
            "SPARK_SCALA_VERSION": scala,
            "SPARK_LOCAL_DIRS": str(folder),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
            **LOOPBACK,
            **variables,
        }
        command = [self.home / "bin/spark-class", f"org.apache.spark.deploy.{main_class}", "--host", "127.0.0.1"]
        with open(self.folder / f"{name}.log", "w") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command, *arguments],  # so that it never outlives the tests
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **identity,
            )
        self._processes.append(process)
        return process
