"""Two projects with the same manifest take turns on the same workers."""

import pytest

from support.locking import TARGET
from support.project import Project
from support.scripts import script

MANIFEST = """
[python]
version = "3.11"
packages = ["certifi", "pip"]
[files]
"lib/python3.11/site-packages/settings.py" = "settings.txt"
[secrets]
PW = { env = "GIVEN" }
"""
LOOK = """
import settings
variables = {**os.environ, "PIP_CONFIG_FILE": os.devnull, "PIP_BREAK_SYSTEM_PACKAGES": "0"}
command = [sys.executable, "-m", "pip", "install", "--no-index", "six"]
pip = subprocess.run(command, env=variables, capture_output=True, text=True)
return [settings.WORD, os.environ["WAREHOUSE"], "fatwood add" in pip.stderr]
"""


@pytest.mark.heavy
def test_each_has_its_own_module_and_export_and_neither_can_install(tmp_path, cluster):
    export = script("export", 'echo "WAREHOUSE=/data/spark-warehouse" >> "$FATWOOD_ENV"')
    for word, secret in [("a", "spark"), ("b", "other")]:
        project = Project(tmp_path / word)
        project.manifest(TARGET + MANIFEST + export)
        project.write("settings.txt", f"WORD = '{word}'")
        project.variables["GIVEN"] = secret
        seen = project.on_every_executor(cluster, LOOK).seen
        assert list(seen.values()) == [[word, "/data/spark-warehouse", True]] * 3
