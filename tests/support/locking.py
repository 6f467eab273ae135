"""Projects that take their packages from a registry on loopback."""

import json
import shutil
import textwrap
from pathlib import Path

import tomllib

from support.project import Project
from support.tools import BUILD

TARGET = '[target]\nruntime = "spark-3.5.5"\n'


class LockingProject(Project):
    """Has a cold cache and a store of its own. The registry stands in for PyPI, as a user's mirror would."""

    def __init__(self, root, registry):
        super().__init__(root)
        self.registry = registry
        self.cache = Path(root) / "cache"
        self.variables.update(
            FATWOOD_CACHE=str(self.cache),
            FATWOOD_STORE=str(Path(root) / "store"),
            UV_DEFAULT_INDEX=registry.index,
            UV_HTTP_RETRIES="0",
        )

    def share_conda_cache(self):
        """Spares downloading Python."""
        shared = BUILD / "test-cache" / "conda-v1"
        shared.mkdir(parents=True, exist_ok=True)
        self.cache.mkdir(exist_ok=True)
        if not (self.cache / "conda-v1").exists():
            (self.cache / "conda-v1").symlink_to(shared)

    def want_pypi(self, *packages, more="", target=""):
        """For this machine's Python, which needs no conda solve and no layers of its own."""
        self.share_conda_cache()
        python = f'[python]\ninterpreter = "cluster"\nversion = "3.11"\npackages = {json.dumps(packages)}\n'
        self.manifest(f"{TARGET}{target}\n{python}{textwrap.dedent(more)}")

    def want_conda(self, *packages, channels=None, more="", target=""):
        channels = json.dumps(channels or [self.registry.channel])
        conda = f"[conda]\nchannels = {channels}\npackages = {json.dumps(packages)}\n"
        self.manifest(f"{TARGET}{target}\n{conda}{textwrap.dedent(more)}")

    @property
    def lock_text(self):
        return (self.folder / "fatwood.lock").read_text()

    def lock(self, *options):
        """Locks, and returns the packages by name."""
        self.fatwood("lock", *options)
        return {package["name"]: package for package in tomllib.loads(self.lock_text).get("package", [])}

    def versions(self, *options):
        return {name: package.get("version") for name, package in self.lock(*options).items()}

    def python(self, code, *options):
        return self.fatwood(*options, "run", "python", "-c", code).stdout.strip()

    def shell(self, script, *options):
        return self.fatwood(*options, "run", "sh", "-c", script).stdout.strip()

    def forget_layers(self):
        """Keeps only the downloads."""
        for entry in self.cache.iterdir():
            if entry.is_dir() and entry.name not in ("conda-v1", "pypi-v1"):
                shutil.rmtree(entry)

    def shipped(self, folder):
        """The files below a folder of the environment, which may be a glob, through links and without bytecode."""
        found = self.shell(f'cd "$FATWOOD_PREFIX"/{folder} && find -L . -type f ! -name "*.pyc" -printf "%P\\n"')
        return sorted(found.splitlines())

    def stored_bytes(self):
        """All that has come out of layers so far."""
        store = Path(self.variables["FATWOOD_STORE"])
        return b"\0".join(path.read_bytes() for path in store.rglob("*") if path.is_file() and not path.is_symlink())
