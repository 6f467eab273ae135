"""A real HDFS, and a real YARN with two NodeManagers, on loopback: Hadoop's minicluster."""

import getpass
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from support.cluster import LOOPBACK, wait_until
from support.tools import QUICK_JVM, free_port, installed, remove_store

SOURCES = Path(__file__).parent / "hadoop"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"


def hadoop_jars():
    def install(folder):
        goal = [f"{DEPENDENCY_PLUGIN}:copy-dependencies", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", "-f", SOURCES / "pom.xml", *goal], check=True)

    return installed("hadoop-minicluster-3.5.0", install)


def write_site(path, settings):
    rows = (f"<property><name>{k}</name><value>{escape(str(v))}</value></property>" for k, v in settings.items())
    path.parent.mkdir(exist_ok=True)
    path.write_text("<configuration>\n" + "\n".join(rows) + "\n</configuration>\n")


class Yarn:
    """Each node has its own store, a python3 that fails and, when we are root, no privileges."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="yarn-", dir="/var/tmp"))
        self.conf = self.folder / "conf"
        self.hdfs = f"hdfs://localhost:{free_port()}"
        self.home = f"{self.hdfs}/user/{getpass.getuser()}"
        self.python3 = self.folder / "bin" / "python3"
        self._process = None
        try:
            self._configure()
            self._start()
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def connect(self, project):
        """Makes the project's machine a client of this cluster, whose nodes have its Spark installed."""
        project.variables["HADOOP_CONF_DIR"] = str(self.conf)
        # A node has room for one executor and the application's master, so each gets an executor.
        with open(project.spark_conf / "spark-defaults.conf", "a") as defaults:
            defaults.write(
                f"spark.yarn.jars local:{project.variables['SPARK_HOME']}/jars/*\n"
                "spark.executor.instances 2\n"
                "spark.executor.memory 1100m\n"
                "spark.driver.memory 600m\n"
                f"spark.yarn.am.extraJavaOptions {QUICK_JVM}\n"
                "spark.yarn.maxAppAttempts 1\n"
                "spark.scheduler.minRegisteredResourcesRatio 1\n"
                "spark.scheduler.maxRegisteredResourcesWaitingTime 200s\n"
            )
            # The NodeManagers share one process, and only the launch script's shell can tell them apart.
            for side in ("executorEnv", "yarn.appMasterEnv"):
                defaults.write(f"spark.{side}.FATWOOD_STORE {self.folder}/stores/$NM_PORT\n")
        return project

    def clear_stores(self):
        remove_store(self.folder / "stores")

    def container_logs(self, output, stream="stdout"):
        """What the containers wrote, of the application that spark-submit's `output` names."""
        application = re.search(r"application_\d+_\d+", output)[0]
        return "".join(path.read_text() for path in sorted(self.folder.glob(f"data/*/*/*/{application}/*/{stream}")))

    def operations(self):
        """The NameNode's audit log so far, as pairs such as ("open", "/user/me/file")."""
        return re.findall(r"\tcmd=(\w+)[^\t]*\tsrc=([^\t]+)", (self.folder / "log").read_text())

    def dfs(self, *arguments):
        command = ["java", *QUICK_JVM.split(), "-cp", f"{self.conf}:{hadoop_jars()}/*", "org.apache.hadoop.fs.FsShell"]
        return subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    def stop(self):
        if self._process:
            # Containers have sessions of their own, and YARN keeps the id of each in a file.
            containers = [int(path.read_text()) for path in self.folder.glob("data/*/*/*/nmPrivate/*/*/*.pid")]
            for group in [self._process.pid, *containers]:
                working_folder = Path(f"/proc/{group}/cwd")
                if working_folder.exists() and working_folder.resolve().is_relative_to(self.folder):
                    os.killpg(group, signal.SIGKILL)
            self._process.wait()
        remove_store(self.folder)

    def _configure(self):
        write_site(self.conf / "core-site.xml", {"fs.defaultFS": self.hdfs, "dfs.replication": 1})
        services = ["address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.address"]
        write_site(
            self.conf / "yarn-site.xml",
            {
                **{f"yarn.resourcemanager.{name}": f"localhost:{free_port()}" for name in services},
                "yarn.resourcemanager.hostname": "localhost",
                "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
                "yarn.nodemanager.hostname": "localhost",
                "yarn.nodemanager.admin-env": ",".join(f"{name}={value}" for name, value in LOOPBACK.items()),
                "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
                "yarn.nodemanager.vmem-check-enabled": "false",
                "yarn.nodemanager.pmem-check-enabled": "false",
                "yarn.nodemanager.container-monitor.enabled": "false",
                "yarn.minicluster.fixed.ports": "true",
                "yarn.minicluster.yarn.nodemanager.resource.memory-mb": 2560,
                "yarn.scheduler.minimum-allocation-mb": 512,
                "yarn.scheduler.capacity.root.queues": "default",
                "yarn.scheduler.capacity.root.default.capacity": 100,
                "yarn.scheduler.capacity.maximum-am-resource-percent": 1,
            },
        )
        self.python3.parent.mkdir()
        self.python3.write_text("#!/bin/sh\necho this node has no Python >&2\nexit 127\n")
        self.python3.chmod(0o755)

    def _start(self):
        self.folder.chmod(0o755)
        class_path = f"{self.folder}:{self.conf}:{hadoop_jars()}/*"
        compiler = ["javac", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", class_path]
        subprocess.run([*compiler, "-d", self.folder, SOURCES / "Daemons.java"], check=True)
        identity = {}
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        java = Path(shutil.which("java")).resolve()
        options = [*QUICK_JVM.split(), "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xmx1g"]
        options += [f"-Djava.io.tmpdir={self.folder}", f"-Dtest.build.data={self.folder}/data"]
        with open(self.folder / "log", "w") as log:
            self._process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", java, *options, "-cp", class_path, "Daemons", getpass.getuser()],
                cwd=self.folder,
                env={"PATH": f"{self.python3.parent}:/usr/bin:/bin", "JAVA_HOME": str(java.parents[1])},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **identity,
            )
        wait_until(lambda: (self.folder / "ready").exists() or self._process.poll() is not None, "Hadoop", 300)
        assert self._process.returncode is None, (self.folder / "log").read_text()[-6000:]
