"""How time and memory grow with the number of files."""

from __future__ import annotations

import random

from harness import Sample, in_turn, report
from nodes.packing import STORE, assemble
from nodes.reference import WORK, Reference, make_project, read_into_memory, remove, run_fatwood


def time_files(count: int) -> dict[str, Sample]:
    project = make_project("growth", '[files]\n"share/data" = "data"\n')
    project.variables["FATWOOD_CACHE"] = str(WORK / "growth" / "cache")
    remove(project.folder / "data")
    chance = random.Random(count)
    for number in range(count):
        project.write(f"data/{number // 50}/{number}.txt", chance.randbytes(500).hex())

    def build() -> Sample:
        remove(WORK / "growth" / "cache")
        read_into_memory(project.folder / "data")
        return run_fatwood(project, "build")

    def cold() -> Sample:
        remove(STORE)
        return assemble(project.json("build")["description"])[0]

    return in_turn({"Build": build, "Assemble": cold})


def growth(_: Reference) -> None:
    samples = [time_files(10_000), time_files(100_000)]
    remove(WORK / "growth", STORE)
    for work, few in samples[0].items():
        many = samples[1][work]
        time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
        figures = f"{many.seconds:.2f} s ({time:.1f}x) in {many.megabytes:.0f} MB ({memory:.1f}x)"
        report(f"{work} 100,000 files, against 10,000", figures)
