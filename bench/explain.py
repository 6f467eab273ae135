"""Streams 1 GB logs through `fatwood explain`, beside `grep` looking for a few of the same messages."""

from __future__ import annotations

import json
import os
import random
import tempfile
from pathlib import Path
from typing import Callable, Iterator

from harness import Sample, in_turn, measure, report

REPOSITORY = Path(__file__).resolve().parents[1]
FATWOOD = Path(os.environ.get("FATWOOD_BUILD_DIR", REPOSITORY / "build" / "release")) / "bin" / "fatwood"
CAPTURED = REPOSITORY / "tests" / "logs" / "captured"
SIZE = int(os.environ.get("BENCH_LOG_BYTES", 10**9))
BLOCK = 16 * 10**6

# The cause comes last, so that finding it proves that the whole log was read.
LAST_LINE = b"\x1b[31mImportError\x1b[0m: /lib64/libm.so.6: version `GLIBC_2.77' not found (required by x.so)\r\n"
PEER = ["grep", "-acE", "ModuleNotFoundError|ClassNotFoundException|NoSuchMethodError|cannot open shared|GLIBC_"]


def dirtied(line: bytes, dice: random.Random) -> bytes:
    """Every line ends in CRLF; a third are coloured, and one in twenty holds invalid UTF-8."""
    if dice.random() < 1 / 3:
        line = b"\x1b[32m" + line[:22] + b"\x1b[0m" + line[22:]
    if dice.random() < 1 / 20:
        line += b" \xc3\x28\xff\xfe"
    return line + b"\r\n"


def logs_named(pattern: str, dice: random.Random) -> Iterator[bytes]:
    logs = [path.read_bytes().splitlines() for path in sorted(CAPTURED.glob(pattern))]
    while True:
        yield b"".join(dirtied(line, dice) for line in dice.choice(logs))


def busy_driver(dice: random.Random) -> Iterator[bytes]:
    """Mostly tasks starting and finishing on 500 executors, between whole real logs with no dependency problem."""
    for stage, log in enumerate(logs_named("lookalike-*.log", dice)):
        yield log
        for task in range(40):
            host, executor = f"10.0.{dice.randrange(2)}.{dice.randrange(250)}", dice.randrange(500)
            head = f"25/03/01 10:15:{task:02} INFO TaskSetManager:"
            name = f"task {task}.0 in stage {stage}.0 (TID {stage * 40 + task})"
            for line in (
                f"{head} Starting {name} ({host}, executor {executor}, partition {task}, PROCESS_LOCAL, 9006 bytes)",
                f"{head} Finished {name} in {dice.randrange(9000)} ms on {host} (executor {executor}) ({task + 1}/40)",
            ):
                yield dirtied(line.encode(), dice)


def failing_throughout(dice: random.Random) -> Iterator[bytes]:
    return logs_named("python-module-*.log", dice)


def one_json_line(dice: random.Random) -> Iterator[bytes]:
    return (json.dumps(piece.decode(errors="replace"))[1:-1].encode() for piece in busy_driver(dice))


def write_log(path: Path, pieces: Iterator[bytes]) -> None:
    block = bytearray()
    while len(block) < min(BLOCK, SIZE):
        block += next(pieces)
    with path.open("wb") as log:
        while log.tell() < SIZE:
            log.write(block)
        log.write(LAST_LINE)


def run(work: str, pieces: Callable[[random.Random], Iterator[bytes]], folder: Path) -> None:
    log, answer = folder / "log", folder / "answer.json"
    write_log(log, pieces(random.Random(1)))

    def explain() -> Sample:
        with answer.open("w") as output:
            return measure([FATWOOD, "explain", "--json", log], statuses=(1,), stdout=output, cwd=folder)

    results = in_turn({"explain": explain, "grep": lambda: measure([*PEER, log], env={**os.environ, "LC_ALL": "C"})})
    if "GLIBC_2.77" not in json.loads(answer.read_text())["findings"][0]["summary"]:
        raise RuntimeError(f"the cause at the end of the log was not found:\n{answer.read_text()}")
    ours, peer = results["explain"], results["grep"]
    speed = log.stat().st_size / 1e6 / ours.seconds
    figures = (
        f"{speed:.0f} MB/s in {ours.megabytes:.0f} MB; {ours.seconds / peer.seconds:.2f} of grep's time for 5 words"
    )
    report(f"`explain`, {SIZE / 1e9:g} GB: {work}", figures)


def main() -> None:
    logs = {
        "a busy driver's log": busy_driver,
        "a log that fails throughout": failing_throughout,
        "one line of JSON": one_json_line,
    }
    with tempfile.TemporaryDirectory() as folder:
        for work, pieces in logs.items():
            run(work, pieces, Path(folder))


if __name__ == "__main__":
    main()
