"""Times fatwood and a peer in turn, in one run, and prints medians and ratios."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Any, Callable, Sequence


@dataclass
class Sample:
    seconds: float
    megabytes: float = 0.0  # the peak resident size of the largest process


def measure(command: Sequence[Any], statuses: Sequence[int] = (0,), **options: Any) -> Sample:
    """Runs a command to its end. Any other exit status is a failure: a crash must not pass for speed."""
    with tempfile.TemporaryFile() as log, tempfile.NamedTemporaryFile("r") as usage:
        # GNU time reports the command's own peak; a child of this process would start from ours.
        timed = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={usage.name}", *map(str, command)]
        start = time.perf_counter()
        status = subprocess.run(timed, **{"stdout": log, "stderr": log, **options}).returncode
        seconds = time.perf_counter() - start
        if status not in statuses:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
            raise RuntimeError(f"{command} ended with {status}\n{log.read().decode(errors='replace')}")
        return Sample(seconds, int(usage.read()) * 1024 / 1e6)


def in_turn(contenders: dict[str, Callable[[], Sample]], rounds: int = 3) -> dict[str, Sample]:
    """Each contender's median time and highest peak. Taking turns spreads the machine's drift over all of them."""
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(int(os.environ.get("BENCH_ROUNDS", rounds))):
        for name, contender in contenders.items():
            samples[name].append(contender())
    return {
        name: Sample(statistics.median(s.seconds for s in taken), max(s.megabytes for s in taken))
        for name, taken in samples.items()
    }


def report(work: str, figures: str) -> None:
    """Prints one row of the table in docs/performance.md."""
    print(f"| {work} | {figures} |", flush=True)
