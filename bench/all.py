"""`make bench`: runs every benchmark in turn, and prints the table of docs/performance.md."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
NOT_BENCHMARKS = {"all.py", "chart.py", "harness.py"}

variables = {**os.environ, "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent / "tests")])}
print("| Work | Result |\n|---|---|", flush=True)
for script in [HERE / "nodes", *sorted(path for path in HERE.glob("*.py") if path.name not in NOT_BENCHMARKS)]:
    subprocess.run([sys.executable, script], env=variables, check=True)
