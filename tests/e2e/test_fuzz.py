"""A short run of each libFuzzer target from a fixed seed. FUZZ_SECONDS=600 makes it a long one from a random seed."""

import gzip
import hashlib
import io
import json
import os
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path

import pytest
import tomllib

from support.tools import BUILD, REPOSITORY, spark_home

SOURCES = REPOSITORY / "tests" / "fuzz"
TARGETS = sorted(path.name.removesuffix("_fuzz.cpp") for path in SOURCES.glob("*_fuzz.cpp"))
QUICK_RUNS = 20000
# Each of these runs takes milliseconds.
FEWER_RUNS = {"delivered_log": 500, "log": 1000, "manifest": 2000, "shell": 2000}


def real_classes():
    """Scala and Java classes with lambdas, switches, handlers and traits."""
    with zipfile.ZipFile(next(spark_home().glob("jars/spark-tags_*.jar"))) as tags:
        annotations = [tags.read(name) for name in tags.namelist() if name.endswith("Since.class")]
    with zipfile.ZipFile(next(spark_home().glob("jars/scala-library-*.jar"))) as scala:
        names = ["Product", "Equals", "Product1", "Tuple1", "util/control/NonFatal$", "util/Try$", "util/Failure$"]
        return [scala.read(f"scala/{name}.class") for name in names] + annotations


def jar_seeds():
    for compression in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", compression) as jar:
            entries = {
                "META-INF/MANIFEST.MF": "Multi-Release: true\r\nMain-Class: a.\r\n B\r\n",
                "META-INF/services/a.I": "# note\na.B\n",
                "META-INF/versions/11/a/B.class": real_classes()[1],
            }
            for name, content in entries.items():
                jar.writestr(zipfile.ZipInfo(name), content, compression)
        yield buffer.getvalue()


def class_index_seeds():
    def run(data):
        return bytes([len(data)]) + data

    strings = b"".join(map(run, [b"a/B", b"java/lang/Object", b"run", b"()V"]))
    record = bytes([8, 1, 1, 1, 1, 0, 1, 1, 2, 3])
    yield b"fatwood-classes 1\n\x01" + run(b"a.jar") + run(strings) + run(b"\x00" + run(record))


def module_image_seeds():
    content = real_classes()[1]
    packed = zlib.compress(content)
    strings = b"\0a\0B\0class\0zip\0"
    for resource in (content, struct.pack("<IQQIIB", 0xCAFEFAFA, len(packed), len(content), 11, 0, 1) + packed):
        attributes = {2: 1, 3: 3, 4: 5, 6: 0 if resource is content else len(resource), 7: len(content)}
        location = b"".join(struct.pack(">BH", kind << 3 | 1, value) for kind, value in attributes.items()) + b"\0"
        header = struct.pack("<9I", 0xCAFEDADA, 1 << 16, 0, 1, 1, len(location), len(strings), 0, 0)
        yield header + location + strings + resource


def elf_seeds():
    yield Path("/usr/bin/true").read_bytes()
    yield next(Path("/usr/lib").glob("*/libdl.so.2")).read_bytes()


def layer_seeds():
    def stored(data):
        """A zstd frame of one raw block."""
        return struct.pack("<IBB", 0xFD2FB528, 0x20, len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data

    content = b"in /old/lib"
    entries = b"\3\1a\2\1b" + b"\3a/c\1\0\1\4/old\1\3" + b"\1b\3"
    index = bytes([1, len(content)]) + hashlib.sha256(content).digest() + entries
    yield index
    header = struct.pack("<8sIIQII", b"FATLAYER", 1, 1, 32 + len(stored(content)), len(stored(index)), len(index))
    yield header + stored(content) + stored(index) + struct.pack("<QQ", 32, len(stored(content)))


def manifest_seeds():
    reference = (REPOSITORY / "docs/reference/manifest.md").read_text()
    yield from (block.split("```")[0].encode() for block in reference.split("```toml\n")[1:])
    yield from (path.read_bytes() for path in sorted(REPOSITORY.glob("examples/*/fatwood.toml")))


def shell_seeds():
    yield from (path.read_bytes() for path in sorted(REPOSITORY.glob("data/platforms/*.sh")))
    yield b"""export A="${B:-c}/$D" && pip install 'a>=1' \\\n b >/dev/null 2>&1\ncat <<-'END' |\n\tEND\nf() { (x); }\n"""


def log_seeds():
    """The ends of real logs, and each rule's own example."""
    yield from (path.read_bytes()[-2000:] for path in sorted(REPOSITORY.glob("tests/logs/captured/*.log")))
    for path in sorted(REPOSITORY.glob("data/explain/*.toml")):
        for sign in tomllib.loads(path.read_text()).get("sign", []):
            yield sign.get("example", "").encode()
    yield json.dumps({"msg": "\x1b[31mTraceback:\n\tImportError: \u00e9 \U0001f332"}).encode() + b"<br>&lt;&#39;&nbsp;"


def delivered_log_seeds():
    report = {"format": 1, "script": "a", "position": 1, "state": "failed", "exit_status": 2, "seconds": 0.5}
    report.update(application="", host="", executor="", started=1, earlier=False, output="")
    log = f"fatwood: began at 1769860800 as driver\nfatwood: script {json.dumps(report)}\n    | no\n"
    log += "fatwood: ended with status 1 after 3 s\n"
    yield log.encode()
    yield gzip.compress(log.encode(), mtime=0)
    yield b"2026-01-31T12:00:00.000Z ended with exit code 3\ntotal process run time: 4 seconds\n"


SEEDS = {
    "class": real_classes,
    "class_index": class_index_seeds,
    "delivered_log": delivered_log_seeds,
    "elf": elf_seeds,
    "jar": jar_seeds,
    "layer": layer_seeds,
    "linkage": lambda: [b"".join(real_classes()[:4]), b"".join(real_classes())],
    "log": log_seeds,
    "manifest": manifest_seeds,
    "module_image": module_image_seeds,
    "shell": shell_seeds,
}


@pytest.fixture(scope="module")
def fuzzers():
    folder = BUILD.parent / "fuzz"
    subprocess.run(["cmake", "-S", SOURCES, "-B", folder, "-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-16"], check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", str(os.cpu_count())], check=True)
    return folder


@pytest.mark.heavy
@pytest.mark.parametrize("target", TARGETS)
def test_no_input_crashes_a_parser(target, fuzzers, tmp_path):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / str(number)).write_bytes(seed)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else [f"-runs={FEWER_RUNS.get(target, QUICK_RUNS)}", "-seed=1"]
    limits = ["-timeout=20", "-malloc_limit_mb=512", f"-artifact_prefix={fuzzers}/{target}-"]
    # Clang 16's runtimes cannot start under the address randomisation of newer kernels.
    command = ["setarch", "--addr-no-randomize", fuzzers / f"{target}_fuzz", *length, *limits, corpus]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[-6000:]
    print(next(line for line in result.stderr.splitlines() if "DONE" in line))
