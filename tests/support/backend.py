"""Local packages whose build backend is the test's own, so that it needs no index and may read what it likes."""

import textwrap

BACKEND = """\
import glob, os, subprocess, zipfile

def text(path):
    with open(path) as file:
        return file.read()

def metadata():
    lines = ["Metadata-Version: 2.1", "Name: NAME", "Version: 1.0", *("Requires-Dist: " + line for line in REQUIRES)]
    return "\\n".join(lines) + "\\n"

def prepare_metadata_for_build_wheel(folder, config_settings=None):
    os.mkdir(folder + "/NAME-1.0.dist-info")
    with open(folder + "/NAME-1.0.dist-info/METADATA", "w") as file:
        file.write(metadata())
    return "NAME-1.0.dist-info"

def build_wheel(folder, config_settings=None, metadata_directory=None):
    files = {os.path.join(top, name): None for top, _, names in os.walk("NAME", followlinks=True) for name in names}
    files = {path: text(path) for path in files} | MORE
    files["NAME-1.0.dist-info/METADATA"] = metadata()
    files["NAME-1.0.dist-info/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files["NAME-1.0.dist-info/RECORD"] = "".join(path + ",,\\n" for path in [*files, "NAME-1.0.dist-info/RECORD"])
    with zipfile.ZipFile(folder + "/NAME-1.0-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return "NAME-1.0-py3-none-any.whl"
"""

BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def local_package(name, requires="[]", more="{}", pyproject=""):
    """Its files. It ships all of the folder `name`, and `more`; that and `requires` are Python expressions."""
    return {
        "pyproject.toml": BUILD_SYSTEM + textwrap.dedent(pyproject),
        "backend.py": BACKEND.replace("NAME", name).replace("REQUIRES", requires).replace("MORE", more),
        f"{name}/__init__.py": "",
    }
