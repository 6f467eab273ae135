"""Building layers, and assembling them on a node, with no Spark involved."""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import Sample, in_turn, measure, report
from nodes.reference import SMALL_PACKAGE, WORK, Reference, read_into_memory, remove, run_fatwood
from support.node import NODE, Executor

STORE = WORK / "node-store"


def assemble(description: str, store: Path = STORE) -> tuple[Sample, dict]:
    with tempfile.TemporaryFile("w+") as output:
        variables = {"PATH": "/usr/bin:/bin", "FATWOOD_STORE": str(store)}
        sample = measure([NODE, "assemble", description], env=variables, stdout=output)
        output.seek(0)
        return sample, json.load(output)


def building(reference: Reference) -> None:
    bytecode_seconds = []

    def build_all() -> Sample:
        remove(reference.built)
        read_into_memory(WORK / "cache" / "conda-v1" / "packages")
        with tempfile.TemporaryFile("w+") as log:
            sample = run_fatwood(reference.project, "-v", "--locked", "--offline", "build", stderr=log)
            log.seek(0)
            bytecode_seconds.append(float(re.findall(r"bytecode took ([\d.]+) s", log.read())[0]))
        return Sample(sample.seconds - bytecode_seconds[-1], sample.megabytes)

    reference.grown.fatwood("build")  # downloads everything
    times = in_turn(
        {
            "conda-pack": reference.conda_pack,
            "all": build_all,
            "one more": lambda: run_fatwood(reference.grown, "--locked", "--offline", "build"),
        }
    )
    peer, whole, added = (sample.seconds for sample in times.values())
    figures = f"{whole:.1f} s against {peer:.1f} s: {peer / whole:.1f}x; bytecode {statistics.median(bytecode_seconds):.1f} s more"
    report("Build all layers, against `conda-pack -j 2`", figures)
    report(f"Rebuild after adding `{SMALL_PACKAGE}`, against packing again", f"{added:.2f} s: 1/{peer / added:.0f}")


def assembling(reference: Reference) -> None:
    first, second = (project.json("build")["description"] for project in (reference.project, reference.grown))
    archive, unpacked = reference.need_archive(), WORK / "unpacked"
    facts = {}

    def untar() -> Sample:
        remove(unpacked)
        unpacked.mkdir()
        read_into_memory(archive)
        sample = measure(["sh", "-c", 'tar xzf "$0" && bin/python bin/conda-unpack', archive], cwd=unpacked)
        remove(unpacked)
        return sample

    def cold() -> Sample:
        remove(STORE)
        read_into_memory(reference.built / "layers")
        sample, facts["cold"] = assemble(first)
        return sample

    def one_more() -> Sample:
        sample, facts["added"] = assemble(second)
        return sample

    peer, whole, added = in_turn({"tar": untar, "cold": cold, "one more": one_more}).values()
    ratio = peer.seconds / whole.seconds
    figures = f"{whole.seconds:.1f} s in {whole.megabytes:.0f} MB against {peer.seconds:.1f} s in {peer.megabytes:.0f} MB: {ratio:.1f}x"
    report("Assemble on a cold node, against `tar xzf` and `conda-unpack`", figures)

    files = (
        path.lstat() for path in Path(facts["added"]["prefix"]).rglob("*") if not path.is_symlink() and path.is_file()
    )
    rewritten = [status.st_size for status in files if status.st_nlink == 1]
    ratio = peer.seconds / added.seconds
    figures = f"{added.seconds:.2f} s: {ratio:.1f}x; {sum(rewritten) / 1e6:.0f} MB written, the largest file {max(rewritten) / 1e6:.0f} MB"
    report(f"Assemble after adding `{SMALL_PACKAGE}`, against unpacking again", figures)

    layers = reference.project.json("build")["layers"]
    sent, packed = sum(layer["packed_size"] for layer in layers), archive.stat().st_size
    report(
        "Bytes sent to a cold node, at most, against conda-pack's archive",
        f"{sent / 1e6:.0f} MB against {packed / 1e6:.0f} MB",
    )


def launching(reference: Reference) -> None:
    runs = 300

    def repeated(*command: object) -> Sample:
        loop = f'for _ in $(seq {runs}); do "$@" || exit; done'
        return Sample(measure(["sh", "-c", loop, "sh", *command], env={"PATH": "/usr/bin:/bin"}).seconds / runs)

    with Executor(reference.project.json("build")["description"], STORE, WORK / "launcher") as node:
        python = Path(node.set_up()["prefix"]) / "bin/python"
        subprocess.run([node.launcher / "python", "-c", "import pandas"], check=True)
        times = in_turn(
            {
                "python": lambda: repeated(python, "-c", "pass"),
                "true": lambda: repeated("/bin/true"),
                "launched": lambda: repeated(node.launcher / "run", "/bin/true"),
            }
        )
    own, start = times["launched"].seconds - times["true"].seconds, times["python"].seconds
    report("Launcher, against `python -c pass`", f"{own * 1e3:.2f} ms against {start * 1e3:.1f} ms: {own / start:.2f}")
