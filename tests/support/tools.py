"""Real tools that tests need, installed on first use."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("FATWOOD_DEV_TOOLS", "/var/tmp/fatwood-dev"))
BUILD = Path(os.environ.get("FATWOOD_BUILD_DIR", REPOSITORY / "build" / "release"))
DEFAULT_SPARK = "3.5.5"

# Short-lived JVMs on few cores spend half of their time in the optimising compiler.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


def installed(name, install):
    """The folder TOOLS/name, which `install(folder)` fills once, however many processes ask."""
    folder = TOOLS / name
    if not folder.exists():
        TOOLS.mkdir(parents=True, exist_ok=True)
        with open(TOOLS / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                partial = TOOLS / f"{name}.partial"
                shutil.rmtree(partial, ignore_errors=True)
                install(partial)
                partial.rename(folder)
    return folder


def spark_home(version=DEFAULT_SPARK):
    def install(folder):
        command = ["uv", "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target", folder]
        subprocess.run([*command, f"pyspark=={version}"], check=True)

    return installed(f"spark-{version}", install) / "pyspark"


def remove_store(folder):
    """For a store, or a folder that holds some: their trees are read-only."""
    if Path(folder).exists():
        subprocess.run(["find", folder, "-type", "d", "-exec", "chmod", "u+w", "{}", "+"], capture_output=True)
        shutil.rmtree(folder, ignore_errors=True)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
