"""The machine on which a release stores its fixtures, and on which the current product opens them."""

import subprocess
from contextlib import contextmanager

from support.locking import LockingProject
from support.maven import Repository, mirror, write_settings
from support.project import FATWOOD
from support.registry import Registry

# Trees hold their own path, so a store works only where it was made. Each machine has its store mounted here.
MOUNT = "/mnt"
STORE = f"{MOUNT}/store"
VOLUME = "/Volumes/main/etl/files/fatwood"
SECRET = "given when the job starts"


class Machine(LockingProject):
    """Its mirrors of PyPI, a conda channel and Maven Central serve the folders `registry` and `maven` of `root`."""

    def __init__(self, root, registry, repository, program):
        super().__init__(root, registry)
        self.root, self.repository, self.program = root, repository, program
        self.store = root / "disk/store"
        self.store.parent.mkdir(exist_ok=True)
        self.share_conda_cache()
        write_settings(self, mirror(repository))
        (root / "condarc").write_text(f"custom_channels:\n  tests: {registry.url}\n")
        self.variables.update(FATWOOD_STORE=STORE, CONDARC=str(root / "condarc"), TOKEN=SECRET)

    def start_program(self, *command, **options):
        mounts = ["--dev-bind", "/", "/", "--bind", self.store.parent, MOUNT]
        sandbox = ["bwrap", "--die-with-parent", "--unshare-uts", "--hostname", "localhost", *mounts]
        words = [str(word) for word in (*sandbox, *command)]
        return subprocess.Popen(words, cwd=self.folder, env=self.variables, text=True, **options)

    def start(self, *arguments, **options):
        return self.start_program(self.program, *arguments, **options)


@contextmanager
def machine_in(root, program=FATWOOD):
    with Registry(root / "registry") as registry, Repository(root / "maven") as repository:
        yield Machine(root, registry, repository, program)
