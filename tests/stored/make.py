"""Stores, with one release, the fixtures that tests/e2e/test_stored.py opens with every later one.

    PYTHONPATH=tests python tests/stored/make.py FOLDER_OF_THE_RELEASES_BINARIES

It writes tests/stored/VERSION. Commit that folder, and never make it again.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from stored.machine import SECRET, VOLUME, machine_in
from support.maven import compiled, jar_of
from support.registry import PLACEHOLDER, source_tree, write_tree
from support.tools import BUILD, REPOSITORY, TOOLS, remove_store, spark_home

MANIFEST = """
[target]
runtime = "spark-3.5.5"

[python]
interpreter = "cluster"
version = "3.11"
packages = ["stored-wheel", "./near"]

[conda]
channels = ["tests", "conda-forge"]
packages = ["stored-tool"]

[maven]
packages = ["example.stored:library:1.0"]
jars = ["own.jar"]

[files]
"share/note" = "note.txt"

[env]
NOTE = "${FATWOOD_PREFIX}/share/note"

[secrets]
TOKEN = { env = "TOKEN" }

[[init]]
name = "prepare"
run = '''
echo "preparing the $FATWOOD_ROLE"
echo made > "$FATWOOD_PREFIX/made"
echo "PREPARED_WITH=${#TOKEN}" >> "$FATWOOD_ENV"
'''

[expect]
imports = ["stored_wheel"]

[spark]
"spark.stored.team" = "blue"

[profile.captured.target]
file = "cluster.target"
"""

CLASSES = {
    "Library.java": 'public class Library { public static String word() { return "library"; } }',
    "Own.java": """
        public class Own implements org.apache.spark.sql.api.java.UDF0<String> {
            public String call() { return "own " + Library.word(); }
        }""",
}

TEXTS = ["fatwood.toml", "fatwood.lock", "fatwood.captured.lock"]
PACKED = ["project", "registry", "maven", "publication", "archive", "export", "disk"]


def write_sources(machine):
    registry = machine.registry
    registry.add_wheel("stored-base", "1.0")
    module = {"stored_wheel.py": "import stored_base\ndef main(): print('wheel', stored_base.VERSION)\n"}
    registry.add_wheel("stored-wheel", "1.0", ["stored-base"], module, scripts=["stored-wheel = stored_wheel:main"])
    tool = {
        "bin/stored-tool": f'#!/bin/sh\necho "$TOOL_MODE $(cat {PLACEHOLDER}/share/word)"\n',
        "share/word": "relocated",
        "etc/conda/activate.d/tool.sh": "export TOOL_MODE=activated\n",
    }
    registry.add_conda("stored-tool", "1.0", files=tool)

    classes = compiled(machine.root / "java", CLASSES, spark_home())
    machine.repository.publish("example.stored:base:1.0")
    library = jar_of({"Library.class": classes["Library.class"]})
    machine.repository.publish("example.stored:library:1.0", "example.stored:base:1.0", jar=library)

    write_tree(machine.folder, {"own.jar": jar_of({"Own.class": classes["Own.class"]}), "note.txt": "noted"})
    write_tree(machine.folder / "near", source_tree("near", "1.0"))
    machine.manifest(MANIFEST)


def small_java(root):
    """Returns its home, and the option that lends it java.desktop, which Spark needs."""
    modules = "java.sql,java.naming,java.management,java.security.jgss,jdk.security.auth,jdk.unsupported"
    subprocess.run(["jlink", "--add-modules", modules, "--output", root / "jdk"], check=True)
    image = Path(shutil.which("jlink")).resolve().parents[1] / "lib/modules"
    subprocess.run(["jimage", "extract", "--include=regex:/java.desktop/.*", "--dir", root, image], check=True)
    return root / "jdk", f"-Xbootclasspath/a:{root}/java.desktop"


def capture_target(machine):
    """To keep the file small, Java has few modules, and most of Spark's jars hide behind one jar's Class-Path."""
    java, java_option = small_java(machine.root)
    home = machine.root / "spark"
    shutil.copytree(spark_home() / "bin", home / "bin")
    (home / "jars").mkdir()
    jars = sorted(spark_home().glob("jars/*.jar"))
    for jar in jars:
        if jar.name.startswith(("spark-core_", "spark-sql-api_")):
            (home / "jars" / jar.name).symlink_to(jar)
    header = "Class-Path: " + " ".join(jar.as_uri() for jar in jars)
    manifest = "\n ".join(re.findall(".{1,70}", header)) + "\n"
    (home / "jars/rest.jar").write_bytes(jar_of({"META-INF/MANIFEST.MF": manifest}))
    (home / "python").symlink_to(spark_home() / "python")
    usual = dict(machine.variables)
    machine.variables.update(SPARK_HOME=str(home), JAVA_HOME=str(java), FATWOOD_STORE=str(machine.root / "other-store"))
    options = ["--conf", "spark.pyspark.python=/usr/bin/python3", "--driver-java-options", java_option]
    machine.fatwood("target", "capture", "cluster.target", "--master", "local[1]", *options)
    machine.variables = usual


def store_everything(machine):
    root = machine.root
    capture_target(machine)
    machine.fatwood("lock")
    machine.fatwood("--profile", "captured", "lock")
    address = machine.fatwood("publish", root / "publication").stdout.strip()
    machine.fatwood("export", "archive", "-o", root / "exported")
    (root / "archive").mkdir()
    shutil.move(root / "exported/environment.tar.gz", root / "archive")
    machine.fatwood("export", "databricks", "-o", root / "export", "--volume", VOLUME)
    shutil.rmtree(machine.folder / "near/__pycache__", ignore_errors=True)

    remove_store(machine.store)
    machine.fatwood("--env", address, "run", "stored-tool")
    (machine.store / "v1/boot").write_text("an earlier boot")


def unpacked(data):
    """The bytes, and all that is compressed in them."""
    yield data
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    elif data.startswith((b"FATLAYER", b"fatwood target")):
        frames = data[data.index(b"\x28\xb5\x2f\xfd") :]
        # zstd complains of a layer's frame table, after it has written all else.
        content = subprocess.run(["zstd", "-dc"], input=frames, capture_output=True).stdout
        assert content
        yield content


def traces_of_this_machine(root):
    traces = [root, REPOSITORY, TOOLS, BUILD, f"{Path.home()}/", "127.0.0.1:", SECRET]
    for path in (path for name in PACKED for path in (root / name).rglob("*")):
        if path.is_symlink() or path.is_file():
            data = bytes(path.readlink()) if path.is_symlink() else path.read_bytes()
            if found := {trace for part in unpacked(data) for trace in traces if str(trace).encode() in part}:
                yield f"{path.relative_to(root)} holds {found}"


def pack(root, folder):
    folder.mkdir()
    for name in TEXTS:
        shutil.move(root / "project" / name, folder)
    # The store reads its files' times to the microsecond, which only this format keeps.
    options = ["--format=posix", "--pax-option=delete=atime,delete=ctime", "--owner=0", "--group=0", "--numeric-owner"]
    subprocess.run(
        ["tar", *options, "--sort=name", "-Ixz -9", "-cf", folder / "files.tar.xz", *PACKED], cwd=root, check=True
    )


def main(binaries):
    program = Path(binaries).resolve() / "fatwood"
    folder = Path(__file__).resolve().parent / subprocess.check_output([program, "--version"], text=True).split()[-1]
    if folder.exists():
        sys.exit(f"{folder} exists, and what a release has stored must stay as it is")
    root = Path(tempfile.mkdtemp())
    try:
        with machine_in(root, program) as machine:
            write_sources(machine)
            store_everything(machine)
        if found := list(traces_of_this_machine(root)):
            sys.exit("\n".join(found))
        pack(root, folder)
    finally:
        remove_store(root)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
