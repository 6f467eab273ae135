"""fatwood merges spark-defaults.conf into a file of its own. Spark must find the same settings in both."""

import json
import random

PIECES = [
    *["spark.a", "b", "é", "1"] * 3,
    *["\n", "\r", "\r\n"] * 2,
    *[" ", "\t", "\f", "\x01", "\x0b", "\u00a0", "=", ":", "#", "!"],
    *["\\", "\\\\", "\\\n", "\\\r", "\\\r\n", "\\n", "\\t", "\\ ", "\\u00e9", "\\u0020", "x\\ud83d\\ude00"],
]

READER = """
import json, sys
from pyspark import SparkContext

SparkContext._ensure_initialized()
jvm = SparkContext._jvm

def read(path):
    settings = jvm.org.apache.spark.util.Utils.getPropertiesFromFile(path)
    return dict(jvm.scala.collection.JavaConverters.mapAsJavaMap(settings))

print(json.dumps([read(path) for path in sys.argv[1:]]))
"""


def test_any_text_gives_the_settings_that_spark_itself_reads(project):
    project.manifest("")
    names = []
    for seed in range(20):
        text = "spark.first 1\rspark.second 2\r" + "".join(random.Random(seed).choices(PIECES, k=150))
        for path in (project.spark_conf / "spark-defaults.conf", project.folder / f"typed-{seed}"):
            path.write_bytes(text.encode())
        project.fatwood("run", "sh", "-c", f'cp "$SPARK_CONF_DIR/spark-defaults.conf" merged-{seed}')
        names += [f"typed-{seed}", f"merged-{seed}"]
    (project.spark_conf / "spark-defaults.conf").unlink()
    project.write("reader.py", READER)
    output = project.spark_submit("reader.py", *names).stdout
    read = json.loads(next(line for line in output.splitlines() if line.startswith("[{")))
    for typed, merged in zip(read[::2], read[1::2], strict=True):
        ours = ("spark.fatwood.", "spark.jars", "spark.plugins.", "spark.driver.", "spark.pyspark.")
        assert typed["spark.second"] == "2"
        assert {name: value for name, value in merged.items() if not name.startswith(ours)} == typed
